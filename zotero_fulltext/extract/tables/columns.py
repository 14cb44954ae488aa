"""Find the columns of a table."""

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise
from operator import itemgetter

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import SAME_BASELINE_EMS, Extent, Row, Step, left_of, right_of

_BULLETS = frozenset("•●▪■◦‣►▶·")
_BULLET_GAP_EMS = 2
_MIN_LIST_ITEM_CHARS = 4
_MAX_GUTTERS = 400
_MIN_GUTTER_POINTS = 0.5
_GAPS_PER_CUT = 1.5  # A gutter must separate this many pairs of cells for each line that it cuts through.
_SPARSE_COLUMN_SHARE = 0.25

_Neighbours = tuple[float, float, float, float]
"""Two cells side by side: the left edge of the first, both ends of the gap, and the right edge of the second."""


def column_borders(levels: list[list[Line]], steps: list[Step]) -> list[float]:
    """Return the borders between columns: the gutters that separate the most cells and cut through the fewest."""
    pairs, spans = _find_neighbours(levels, steps)
    left_edges = [pair[0] for pair in pairs]
    borders: list[float] = []
    for cuts, x in _gutters(pairs, spans):
        place = bisect_right(borders, x)
        low = borders[place - 1] if place else -math.inf
        high = borders[place] if place < len(borders) else math.inf
        nearby = pairs[bisect_right(left_edges, low) : bisect_left(left_edges, x)]
        # A border counts if some row has a whole cell on each side of it, or if it runs clear between two columns.
        is_border = any(gap_start <= x <= gap_end and right < high for _, gap_start, gap_end, right in nearby)
        if not is_border and cuts == 0 and place > 0:
            is_border = _holds_cells(spans, low, x) and _holds_cells(spans, x, high)
        if is_border:
            borders.insert(place, x)
    return borders


def _find_neighbours(levels: list[list[Line]], steps: list[Step]) -> tuple[list[_Neighbours], list[Extent]]:
    """Return the pairs of neighbours that have a gap, and the extents of all lines with a neighbour, from the left."""
    pairs: list[_Neighbours] = []
    members: list[Line] = []
    for level in levels:
        if len(level) < 2:
            continue
        members += level
        for line, following in pairwise(level):
            if line.text not in _BULLETS or not _is_list_item(line, following):
                pairs.append((line.x0, line.x1, following.x0, following.x1))
    for left, right in steps:
        last = left[-1]
        height = right[0].y
        if len(left) + len(right) <= 2 and abs(last.y - height) <= SAME_BASELINE_EMS * last.size:
            continue  # Two single lines on one baseline were counted above.
        members += [last, *right]
        if all(abs(line.y - height) > SAME_BASELINE_EMS * line.size for line in left):
            pairs.append((last.x0, last.x1, left_of(right), right_of(right)))
    with_gap = [pair for pair in pairs if pair[1] < pair[2]]
    spans = {id(line): (line.x0, line.x1) for line in members}
    return sorted(with_gap, key=itemgetter(0)), sorted(spans.values())


def _is_list_item(bullet: Line, following: Line) -> bool:
    """Return whether the line after a bullet is its text, and not the next cell."""
    is_close = following.x0 - bullet.x1 < _BULLET_GAP_EMS * bullet.size
    return is_close and len(following.text) >= _MIN_LIST_ITEM_CHARS


def _holds_cells(spans: list[Extent], low: float, high: float) -> bool:
    """Return whether at least two of the sorted extents lie wholly between `low` and `high`."""
    first = bisect_left(spans, (low,))
    end = bisect_left(spans, (high,))
    return sum(right < high for _, right in spans[first:end]) > 1


def _gutters(pairs: list[_Neighbours], spans: list[Extent]) -> list[tuple[int, float]]:
    """Return, for each gutter, how many lines it cuts through and where it is. The best come first."""
    # Each event is a place, and how the numbers of open gaps and of open lines change there.
    events: list[tuple[float, int, int]] = []
    for _, gap_start, gap_end, _ in pairs:
        events.append((gap_start, 1, 0))
        events.append((gap_end, -1, 0))
    for left, right in spans:
        events.append((left, 0, 1))
        events.append((right, 0, -1))
    events.sort()

    candidates: list[tuple[int, int, float]] = []
    gaps = 0
    cuts = 0
    for (x, gap_change, cut_change), (next_x, _, _) in pairwise(events):
        gaps += gap_change
        cuts += cut_change
        if next_x - x > _MIN_GUTTER_POINTS and gaps > _GAPS_PER_CUT * cuts:
            candidates.append((cuts, -gaps, (x + next_x) / 2))
    candidates.sort()
    return [(cuts, x) for cuts, _, x in candidates[:_MAX_GUTTERS]]


def column_of(line: Line, borders: list[float]) -> int:
    """Return the line's column. A cell that spans columns goes in the first."""
    half_width = (line.x1 - line.x0) / 2
    return bisect_right(borders, line.x0 + min(half_width, line.size))


def merge_strays(rows: list[Row], heads: int) -> None:
    """Merge into its neighbour each column that only a heading or a value centred over several columns has made.

    `heads` is the number of header rows.
    """
    column = 0
    while column + 1 < len(rows[0]):
        left = [i for i, row in enumerate(rows) if row[column]]
        right = [i for i, row in enumerate(rows) if row[column + 1]]
        has_stray = any(_is_stray(filled, len(rows), heads, column) for filled in (left, right))
        if has_stray and set(left).isdisjoint(right):
            for row in rows:
                row[column : column + 2] = [row[column] + row[column + 1]]
        else:
            column += 1


def _is_stray(filled_rows: list[int], row_count: int, header_rows: int, pair_start: int) -> bool:
    """Return whether a column has nothing under the header, or is sparse and has no heading.

    A sparse column is not merged with the row labels, and so does not count in the first pair of columns.
    """
    if not filled_rows or filled_rows[-1] < header_rows:
        return True
    lacks_heading = 0 < header_rows <= filled_rows[0]
    is_sparse = len(filled_rows) < _SPARSE_COLUMN_SHARE * row_count
    return pair_start > 0 and lacks_heading and is_sparse
