"""Find the columns of a table."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Cell, Row, left_of, right_of

_BULLETS = frozenset("•●▪■◦‣►▶·")
_MOST_CANDIDATES = 400
# Two neighbours: the left edge of the first, the gap between them, and the right edge of the second.
_Pair = tuple[float, float, float, float]


def column_borders(levels: list[list[Line]], steps: list[tuple[Cell, Cell]]) -> list[float]:
    """Gutters: the places that separate the most cells and cut through the fewest."""
    pairs: list[_Pair] = []
    members: dict[int, Line] = {}
    for row in levels:
        if len(row) > 1:
            members.update((id(line), line) for line in row)
            pairs += [(a.x0, a.x1, b.x0, b.x1) for a, b in pairwise(row) if len(a.text) > 1 or not _is_bullet(a, b)]
    for left, right in steps:
        if len(left) + len(right) > 2 or abs(left[0].y - right[0].y) > 0.4 * left[0].size:
            members.update((id(line), line) for line in (left[-1], *right))
            if all(abs(line.y - right[0].y) > 0.4 * line.size for line in left):
                pairs.append((left[-1].x0, left[-1].x1, left_of(right), right_of(right)))
    pairs = sorted((pair for pair in pairs if pair[1] < pair[2]), key=lambda pair: pair[0])
    starts = [pair[0] for pair in pairs]
    borders: list[float] = []
    spans = sorted((line.x0, line.x1) for line in members.values())
    for cuts, x in _gutters(pairs, spans):
        place = bisect_right(borders, x)
        low = borders[place - 1] if place else float("-inf")
        high = borders[place] if place < len(borders) else float("inf")
        # A border counts if some row has a whole cell on each side of it, or if it runs clear between two columns.
        nearby = pairs[bisect_right(starts, low) : bisect_left(starts, x)]
        if any(a1 <= x <= b0 and b1 < high for _, a1, b0, b1 in nearby) or (
            not cuts and place and _holds_cells(spans, low, x) and _holds_cells(spans, x, high)
        ):
            borders.insert(place, x)
    return borders


def _holds_cells(spans: list[tuple[float, float]], low: float, high: float) -> bool:
    return sum(x1 < high for _, x1 in spans[bisect_left(spans, (low,)) : bisect_left(spans, (high,))]) > 1


def _is_bullet(line: Line, following: Line) -> bool:
    return line.text in _BULLETS and following.x0 - line.x1 < 2 * line.size and len(following.text) > 3


def _gutters(pairs: list[_Pair], spans: list[tuple[float, float]]) -> list[tuple[int, float]]:
    """How many lines each cuts through, and where it is. The best come first."""
    events = [event for _, a1, b0, _ in pairs for event in ((a1, 1, 0), (b0, -1, 0))]
    events += [event for x0, x1 in spans for event in ((x0, 0, 1), (x1, 0, -1))]
    events.sort()
    candidates: list[tuple[int, int, float]] = []
    gaps = cuts = 0
    for (x, gap, cut), (following, _, _) in pairwise(events):
        gaps, cuts = gaps + gap, cuts + cut
        if following - x > 0.5 and gaps > 1.5 * cuts:
            candidates.append((cuts, -gaps, (x + following) / 2))
    return [(cuts, x) for cuts, _, x in sorted(candidates)[:_MOST_CANDIDATES]]


def column_of(line: Line, borders: list[float]) -> int:
    """A cell that spans columns goes in the first."""
    return bisect_right(borders, line.x0 + min((line.x1 - line.x0) / 2, line.size))


def merge_strays(rows: list[Row], heads: int) -> None:
    """A heading or a value that is centred over several columns must not make a column of its own."""
    k = 0
    while k + 1 < len(rows[0]):
        filled = [[i for i, row in enumerate(rows) if row[column]] for column in (k, k + 1)]
        only_heading = any(not found or found[-1] < heads for found in filled)
        unnamed = (
            k > 0 and heads > 0 and any(found and found[0] >= heads and 4 * len(found) < len(rows) for found in filled)
        )
        if (only_heading or unnamed) and set(filled[0]).isdisjoint(filled[1]):
            for row in rows:
                row[k : k + 2] = [row[k] + row[k + 1]]
        else:
            k += 1
