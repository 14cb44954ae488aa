"""Which parts of which pages show a passage: its lines and their neighbours, or its table rows under their header."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from zotero_fulltext.text.store import AREA, LineBox

Span = tuple[int, int]
_USUAL_LINE = 10
_REACH, _HEADER_REACH = 2.5, 6
"""In lines: how far down the next piece may stand and still be in the same frame."""


@dataclass(frozen=True)
class PageRegion:
    """Its edges are in points, on the page turned so that the text reads to the right."""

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
        x0, y0, x1, y1 = box[4:]
        if box.direction == AREA:
            return cls(box.page, 0, x0, y0, x1, y1, _USUAL_LINE)
        edges = ((x0, y0, x1, y1), (-y1, x0, -y0, x1), (-x1, -y1, -x0, -y0), (y0, -x1, y1, -x0))[box.direction]
        return cls(box.page, box.direction, *edges, max(edges[3] - edges[1], 1))

    def covers(self, other: "PageRegion") -> bool:
        """At least its middle."""
        x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        is_same_page = (self.page, self.direction) == (other.page, other.direction)
        return is_same_page and self.left < x < self.right and self.top < y < self.bottom

    def takes(self, other: "PageRegion") -> bool:
        """Whether the other goes on where this ends: below it in its column, or beside its last line."""
        if (self.page, self.direction) != (other.page, other.direction):
            return False
        line, apart = self.line_height, max(self.left, other.left) - min(self.right, other.right)
        if other.top - self.bottom > line * (_HEADER_REACH if self.is_header else _REACH) or other.bottom < self.top:
            return False
        return apart < 0 or (apart < 3 * line and abs(other.bottom - self.bottom) < line / 2)


def frames(markdown: str, boxes: Sequence[LineBox], spans: Sequence[Span]) -> list[PageRegion]:
    """In reading order."""
    pieces = [piece for start, end in spans for piece in _pieces(markdown, boxes, start, end)]
    joined: list[PageRegion] = []
    for piece in dict.fromkeys(pieces):
        grown = _union([joined.pop(), piece]) if joined and joined[-1].takes(piece) else piece
        # A wide line under two columns makes a frame reach back over the column before.
        while joined and grown.covers(joined[-1]):
            grown = _union([joined.pop(), grown])
        joined.append(grown)
    return joined


def _pieces(markdown: str, boxes: Sequence[LineBox], start: int, end: int) -> Iterator[PageRegion]:
    touched = [i for i, box in enumerate(boxes) if box.start < end and start < box.end]
    rows = set()
    for i in touched:
        own, row = PageRegion.of(boxes[i]), _table_row(markdown, boxes[i].start)
        if boxes[i].direction == AREA:
            yield own
        elif row is None:
            before = _neighbour(markdown, boxes, i - 1) if i == touched[0] else None
            after = _neighbour(markdown, boxes, i + 1) if i == touched[-1] else None
            yield from [before] if before and before.takes(own) else []
            yield own
            yield from [after] if after and own.takes(after) else []
        elif row not in rows:
            rows.add(row)
            yield from _row_and_header(markdown, boxes, row)


def _neighbour(markdown: str, boxes: Sequence[LineBox], i: int) -> PageRegion | None:
    is_prose = 0 <= i < len(boxes) and boxes[i].direction != AREA and not _table_row(markdown, boxes[i].start)
    return PageRegion.of(boxes[i]) if is_prose else None


def _table_row(markdown: str, offset: int) -> Span | None:
    start = markdown.rfind("\n", 0, offset) + 1
    return (start, _next(markdown, "\n", offset)) if markdown.startswith("|", start) else None


def _next(markdown: str, ending: str, offset: int) -> int:
    return markdown.find(ending, offset) % (len(markdown) + 1)


def _row_and_header(markdown: str, boxes: Sequence[LineBox], row: Span) -> Iterator[PageRegion]:
    """Both with the width and the scale of the table, so that their columns line up."""
    before = markdown.rfind("\n\n", 0, row[0])
    start, end = before + 2 if before >= 0 else 0, _next(markdown, "\n\n", row[0])
    cells = [box for box in boxes if start <= box.start < end]
    whole = _by_page(cells)
    for first, last in dict.fromkeys([(start, _next(markdown, "\n", start)), row]):
        for place, frame in _by_page(cell for cell in cells if first <= cell.start < last).items():
            yield replace(whole[place], top=frame.top, bottom=frame.bottom, is_header=first != row[0])


def _by_page(boxes: Iterable[LineBox]) -> dict[tuple[int, int], PageRegion]:
    """And by direction."""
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
