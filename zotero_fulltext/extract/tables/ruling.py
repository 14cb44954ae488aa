"""Find the borders between a table's rows that are drawn: as rules, or as the edges of shaded bands."""

from bisect import bisect_left
from collections import defaultdict

from zotero_fulltext.extract.artwork import Artwork, Rectangle
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Extent, left_of, right_of

_MIN_WIDTH_SHARE = 0.6  # A shorter rule underlines a heading or a word.
_FLUSH_EMS = 1
_TOUCHING_POINTS = 1.5
_MAX_SHADED_AREAS = 3000
# The middle of a line's small letters is this far above its baseline.
_MIDDLE_EMS = 0.25


class Ruling:
    """The borders that run across one table. A band is what lies between two of them."""

    def __init__(self, lines: list[Line], artwork: Artwork) -> None:
        turn = lines[0].turn
        left = left_of(lines)
        right = right_of(lines)
        edges = [rule for rule in artwork.rules_for(turn) if rule.is_level]
        edges += _edges_of_shading([area.turned(turn) for area in artwork.shading[:_MAX_SHADED_AREAS]], left, right)
        self._borders = _wide_borders(edges, left, right)
        self._heights = [border.y0 for border in self._borders]
        slack = _FLUSH_EMS * lines[0].size
        self._whole_heights = [
            border.y0 for border in self._borders if border.x0 < left + slack and border.x1 > right - slack
        ]

    def parts(self, above: Line, line: Line) -> bool:
        """Return whether a border runs between two lines of one column."""
        if not self._heights:
            return False
        first = bisect_left(self._heights, _middle(above))
        end = bisect_left(self._heights, _middle(line))
        return any(border.x0 < line.x1 and line.x0 < border.x1 for border in self._borders[first:end])

    def band_of(self, line: Line) -> int:
        """Return how many borders run across the whole table above the line."""
        return bisect_left(self._whole_heights, _middle(line))

    def is_closed(self, band: int) -> bool:
        """Return whether the band has a border above it and below it."""
        return 0 < band < len(self._whole_heights)


def _middle(line: Line) -> float:
    return line.y - _MIDDLE_EMS * line.size


def _edges_of_shading(areas: list[Rectangle], left: float, right: float) -> list[Rectangle]:
    """Return the top and the bottom of each shaded band. Word shades a cell line by line, so areas that touch are one."""
    bands: list[Rectangle] = []
    for area in sorted(areas, key=lambda area: area.y0):
        if area.x1 < left or area.x0 > right:
            continue
        if bands and area.y0 < bands[-1].y1 + _TOUCHING_POINTS:
            band = bands[-1]
            bands[-1] = Rectangle(min(band.x0, area.x0), band.y0, max(band.x1, area.x1), max(band.y1, area.y1))
        else:
            bands.append(area)
    tops = [band._replace(y1=band.y0) for band in bands]
    bottoms = [band._replace(y0=band.y1) for band in bands]
    return tops + bottoms


def _wide_borders(edges: list[Rectangle], left: float, right: float) -> list[Rectangle]:
    """Return, from the top down, a border for each height at which the edges cover most of the table's width."""
    pieces_at: dict[float, list[Extent]] = defaultdict(list)
    for edge in edges:
        if edge.x1 > left and edge.x0 < right:
            pieces_at[edge.y0].append((max(edge.x0, left), min(edge.x1, right)))
    borders = []
    for y, pieces in sorted(pieces_at.items()):
        if sum(end - start for start, end in pieces) > _MIN_WIDTH_SHARE * (right - left):
            borders.append(Rectangle(min(pieces)[0], y, max(end for _, end in pieces), y))
    return borders
