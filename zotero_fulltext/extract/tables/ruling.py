"""Find the borders between a table's rows that are drawn: as rules, or as the edges of shaded bands."""

import math
from bisect import bisect_left
from collections import defaultdict
from operator import attrgetter

from zotero_fulltext.extract.artwork import Artwork, Rectangle
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Extent, left_of, right_of

_MIN_WIDTH_SHARE = 0.6  # A shorter rule underlines a heading or a word.
_REACH_EMS = 6
_FLUSH_EMS = 1
_TOUCHING_POINTS = 1.5
_MAX_SHADED_AREAS = 2000
_SMALL_LETTER_EMS = 0.5
_HEIGHT = attrgetter("y0")


class Ruling:
    """The borders that run across one table. A band is what lies between two of them."""

    def __init__(self, lines: list[Line], artwork: Artwork) -> None:
        turn = lines[0].turn
        left = left_of(lines)
        right = right_of(lines)
        edges = level_rules_near(lines, artwork)
        edges += _edges_of_shading(artwork.shading_for(turn)[:_MAX_SHADED_AREAS], left, right)
        self._pieces_at = _wide_borders(edges, left, right)
        self._heights = sorted(self._pieces_at)
        self._drop_those_through(lines)
        slack = _FLUSH_EMS * lines[0].size
        self.borders = [y for y in self._heights if _reach(self._pieces_at[y], left + slack, right - slack)]
        """The heights of those that run across the whole table, from the top down."""

    def _drop_those_through(self, lines: list[Line]) -> None:
        """Drop each border that runs through a line of text. It is hidden behind a cell that spans rows."""
        heights = self._heights
        if not heights:
            return
        hidden = set()
        for line in lines:
            above = bisect_left(heights, line.y) - 1
            top = line.y - _SMALL_LETTER_EMS * line.size
            if above >= 0 and heights[above] > top:
                hidden.update(self._crossing(line, top, line.y))
        self._heights = [y for y in self._heights if y not in hidden]

    def _crossing(self, line: Line, top: float, bottom: float) -> list[float]:
        """Return the heights of the borders between `top` and `bottom` that share some of the line's width."""
        first = bisect_left(self._heights, top)
        end = bisect_left(self._heights, bottom)
        heights = []
        for y in self._heights[first:end]:
            if any(left < line.x1 and line.x0 < right for left, right in self._pieces_at[y]):
                heights.append(y)
        return heights

    def parts(self, above: Line, line: Line) -> bool:
        """Return whether a border runs between two lines of one column. It may leave out a cell that spans rows."""
        if bisect_left(self._heights, above.y) == bisect_left(self._heights, line.y):
            return False
        return bool(self._crossing(line, above.y, line.y))

    def band_of(self, line: Line) -> int:
        """Return how many borders run across the whole table above the line."""
        return bisect_left(self.borders, line.y)

    def is_closed(self, band: int) -> bool:
        """Return whether the band has a border above it and below it."""
        return 0 < band < len(self.borders)


def level_rules_near(lines: list[Line], artwork: Artwork) -> list[Rectangle]:
    """Return the level rules from a little above the lines to a little below them, from the top down."""
    rules = artwork.level_rules_for(lines[0].turn)
    heights = [line.y for line in lines]
    reach = _REACH_EMS * lines[0].size
    first = bisect_left(rules, min(heights) - reach, key=_HEIGHT)
    end = bisect_left(rules, max(heights) + reach, key=_HEIGHT)
    return rules[first:end]


def _edges_of_shading(areas: list[Rectangle], left: float, right: float) -> list[Rectangle]:
    """Return the top and bottom of each shaded band. Areas that touch are one: Word shades line by line."""
    bands: list[list[Rectangle]] = []
    bottom = -math.inf
    for area in sorted(areas, key=_HEIGHT):
        if area.x1 < left or area.x0 > right:
            continue
        if area.y0 >= bottom + _TOUCHING_POINTS:
            bands.append([])
        bands[-1].append(area)
        if area.y1 > bottom:
            bottom = area.y1
    edges = []
    for band in bands:
        lefts, tops, rights, bottoms = zip(*band, strict=True)
        for y in (tops[0], max(bottoms)):
            edges.append(Rectangle(min(lefts), y, max(rights), y))
    return edges


def _wide_borders(edges: list[Rectangle], left: float, right: float) -> dict[float, list[Extent]]:
    """Return the pieces of each border by its height, if together they cover most of the table's width."""
    pieces_at: dict[float, list[Extent]] = defaultdict(list)
    for edge in edges:
        if edge.x1 > left and edge.x0 < right:
            pieces_at[edge.y0].append((max(edge.x0, left), min(edge.x1, right)))
    min_width = _MIN_WIDTH_SHARE * (right - left)
    return {y: pieces for y, pieces in pieces_at.items() if sum(end - start for start, end in pieces) > min_width}


def _reach(pieces: list[Extent], left: float, right: float) -> bool:
    return any(start < left for start, _ in pieces) and any(end > right for _, end in pieces)
