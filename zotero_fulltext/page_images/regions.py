"""Which parts of which pages show a passage: its lines and their neighbours, or its table rows under their header."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from zotero_fulltext.text.chunks import block_start
from zotero_fulltext.text.store import AREA, LineBox

Span = tuple[int, int]

_USUAL_LINE_POINTS = 10
# How far off the next piece may stand and still be in the same region.
_MAX_GAP_LINES = 2.5
_MAX_GAP_UNDER_HEADER_LINES = 6
_MAX_GAP_BESIDE_LINES = 3


@dataclass(frozen=True)
class PageRegion:
    """A rectangle of a page. Its edges are in points, on the page turned so that the text reads to the right."""

    page: int
    direction: int
    left: float
    top: float
    right: float
    bottom: float
    line_height: float
    is_header: bool = False

    @classmethod
    def of(cls, box: LineBox) -> "PageRegion":
        """Return the region that a line, or a crop, takes up."""
        _, _, page, direction, x0, y0, x1, y1 = box
        if direction == AREA:
            return cls(page, 0, x0, y0, x1, y1, _USUAL_LINE_POINTS)
        edges_by_direction = (
            (x0, y0, x1, y1),
            (-y1, x0, -y0, x1),
            (-x1, -y1, -x0, -y0),
            (y0, -x1, y1, -x0),
        )
        left, top, right, bottom = edges_by_direction[direction]
        return cls(page, direction, left, top, right, bottom, max(bottom - top, 1))

    def covers(self, other: "PageRegion") -> bool:
        """Return whether the middle of the other lies in this region."""
        x = (other.left + other.right) / 2
        y = (other.top + other.bottom) / 2
        return self._is_on_page_of(other) and self.left < x < self.right and self.top < y < self.bottom

    def takes(self, other: "PageRegion") -> bool:
        """Return whether the other goes on where this ends: below it in its column, or beside its last line."""
        if not self._is_on_page_of(other) or other.bottom < self.top:
            return False
        max_gap_lines = _MAX_GAP_UNDER_HEADER_LINES if self.is_header else _MAX_GAP_LINES
        if other.top - self.bottom > max_gap_lines * self.line_height:
            return False
        gap_beside = max(self.left, other.left) - min(self.right, other.right)
        if gap_beside < 0:
            return True
        is_level = abs(other.bottom - self.bottom) < self.line_height / 2
        return is_level and gap_beside < _MAX_GAP_BESIDE_LINES * self.line_height

    def _is_on_page_of(self, other: "PageRegion") -> bool:
        """Return whether both are on one page and read in one direction, so that their edges can be compared."""
        return self.page == other.page and self.direction == other.direction


def page_regions(markdown: str, boxes: Sequence[LineBox], spans: Sequence[Span]) -> list[PageRegion]:
    """Return the regions that show these spans of the Markdown, in reading order."""
    pieces = [piece for start, end in spans for piece in _pieces(markdown, boxes, start, end)]
    regions: list[PageRegion] = []
    for piece in dict.fromkeys(pieces):
        region = piece
        if regions and regions[-1].takes(piece):
            region = _union([regions.pop(), piece])
        # A wide line under two columns makes a region reach back over the column before.
        while regions and region.covers(regions[-1]):
            region = _union([regions.pop(), region])
        regions.append(region)
    return regions


def _pieces(markdown: str, boxes: Sequence[LineBox], start: int, end: int) -> Iterator[PageRegion]:
    """Yield the lines of a span with one line on either side, and for a table its whole rows and their header."""
    touched = [i for i, box in enumerate(boxes) if box.start < end and start < box.end]
    rows_done = set()
    for i in touched:
        own = PageRegion.of(boxes[i])
        row = _table_row(markdown, boxes[i].start)
        if boxes[i].direction == AREA:
            yield own
        elif row is None:
            before = _line_of_prose(markdown, boxes, i - 1) if i == touched[0] else None
            after = _line_of_prose(markdown, boxes, i + 1) if i == touched[-1] else None
            if before and before.takes(own):
                yield before
            yield own
            if after and own.takes(after):
                yield after
        elif row not in rows_done:
            rows_done.add(row)
            yield from _header_and_row(markdown, boxes, row)


def _line_of_prose(markdown: str, boxes: Sequence[LineBox], i: int) -> PageRegion | None:
    """Return the region of box `i`, unless there is no such box or it is a crop or in a table."""
    if not 0 <= i < len(boxes):
        return None
    box = boxes[i]
    if box.direction == AREA or _table_row(markdown, box.start):
        return None
    return PageRegion.of(box)


def _table_row(markdown: str, offset: int) -> Span | None:
    start = markdown.rfind("\n", 0, offset) + 1
    if not markdown.startswith("|", start):
        return None
    return start, _find_or_end(markdown, "\n", offset)


def _find_or_end(markdown: str, ending: str, offset: int) -> int:
    found = markdown.find(ending, offset)
    return len(markdown) if found < 0 else found


def _header_and_row(markdown: str, boxes: Sequence[LineBox], row: Span) -> Iterator[PageRegion]:
    """Yield a table's header and one of its rows, both with the table's width and scale so that columns line up."""
    row_start, _ = row
    table_start = block_start(markdown, row_start)
    table_end = _find_or_end(markdown, "\n\n", row_start)
    header = (table_start, _find_or_end(markdown, "\n", table_start))
    table_boxes = [box for box in boxes if table_start <= box.start < table_end]
    table = _merge_by_page(table_boxes)
    for start, end in dict.fromkeys([header, row]):
        own_boxes = [box for box in table_boxes if start <= box.start < end]
        for place, region in _merge_by_page(own_boxes).items():
            yield replace(table[place], top=region.top, bottom=region.bottom, is_header=start != row_start)


def _merge_by_page(boxes: Iterable[LineBox]) -> dict[tuple[int, int], PageRegion]:
    """Merge the boxes into one region per page and text direction."""
    groups: dict[tuple[int, int], list[PageRegion]] = {}
    for box in boxes:
        groups.setdefault((box.page, box.direction), []).append(PageRegion.of(box))
    return {place: _union(parts) for place, parts in groups.items()}


def _union(parts: list[PageRegion]) -> PageRegion:
    return PageRegion(
        parts[0].page,
        parts[0].direction,
        min(part.left for part in parts),
        min(part.top for part in parts),
        max(part.right for part in parts),
        max(part.bottom for part in parts),
        median(part.line_height for part in parts),
    )
