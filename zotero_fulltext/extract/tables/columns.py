"""Find the columns of a table."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import pairwise
from operator import itemgetter
from statistics import mode

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import (
    SAME_BASELINE_EMS,
    Extent,
    Row,
    Step,
    is_list_marker,
    is_number,
    is_one_phrase,
    is_value,
    left_of,
    right_of,
)
from zotero_fulltext.extract.tables.gridlines import NO_GRIDLINES, Gridlines

_BULLETS = frozenset("•●▪■◦‣►▶·")
_BULLET_GAP_EMS = 2
_MIN_LIST_ITEM_CHARS = 4
_MIN_GAP_EMS = 0.2  # What stands closer is part of the same cell, such as an exponent over an index.
_MAX_GUTTERS = 400
_MIN_GUTTER_POINTS = 0.5
_GAPS_PER_CUT = 1.5  # A gutter must separate this many pairs of cells for each line that it cuts through.
_SPARSE_COLUMN_SHARE = 0.25
_RULED_SHARE = 0.2  # Of a table's baselines. Those of wrapped lines often have nothing on one side of a rule.
_RULE_OVERLAP_POINTS = 1
_DOUBLE_RULE_POINTS = 4
_MIN_FLUSH_CELLS = 3

_Neighbours = tuple[float, float, float, float]
"""Two cells side by side: the left edge of the first, both ends of the gap, and the right edge of the second."""


def column_borders(levels: list[list[Line]], steps: list[Step], gridlines: Gridlines = NO_GRIDLINES) -> list[float]:
    """Return the borders between columns.

    They are the upright rules, then the gutters that separate the most cells and cut through the fewest, and last
    those between cells that would still share a column.
    """
    pairs, spans = _find_neighbours(levels, steps)
    ruled = _ruled_borders(levels, gridlines)
    borders = _with_gutters(ruled, pairs, spans)
    borders += _borders_under_spanning_cells(levels, borders)
    words = [pair for level in levels for pair in pairwise(level) if _may_be_justified(*pair)]
    return sorted(x for x in borders if x in ruled or not _parts_justified_words(x, words, levels))


def _with_gutters(ruled: list[float], pairs: list[_Neighbours], spans: list[Extent]) -> list[float]:
    """Return the ruled borders, and each gutter that parts cells which a better border has not parted."""
    distinct = list(dict.fromkeys(pairs))
    left_edges = [pair[0] for pair in distinct]
    borders = list(ruled)
    for cuts, x in _gutters(pairs, spans):
        place = bisect_right(borders, x)
        low = borders[place - 1] if place else -math.inf
        high = borders[place] if place < len(borders) else math.inf
        nearby = distinct[bisect_right(left_edges, low) : bisect_left(left_edges, x)]
        # A border counts if some row has a whole cell on each side of it, or if it runs clear between two columns.
        is_border = any(gap_start <= x <= gap_end and right < high for _, gap_start, gap_end, right in nearby)
        if not is_border and cuts == 0 and place > 0:
            is_border = _holds_cells(spans, low, x) and _holds_cells(spans, x, high)
        if is_border:
            borders.insert(place, x)
    return borders


def _may_be_justified(line: Line, following: Line) -> bool:
    return following.text[0].islower() and not is_value(line)


def _parts_justified_words(x: float, words: list[tuple[Line, Line]], levels: list[list[Line]]) -> bool:
    """Return whether a border runs through a column of justified text, whose loose lines fall into words.

    The last word of such a line ends where the lines do that are still whole.
    """
    parted = [(line, following) for line, following in words if line.x1 <= x <= following.x0]
    if not parted or _have_straight_gutter(parted):
        return False
    lines = [line for level in levels for line in level]
    whole_ends = {round(line.x1) for line in lines if line.x0 < x < line.x1}
    if not whole_ends:
        return False
    right_edge = max(whole_ends) + 1
    inside = [line for line in lines if x < line.x0 and line.x1 < right_edge and line.text[0].islower()]
    others = [line for line in lines if x < line.x0 < right_edge and not line.text[0].islower()]
    is_flush = any(round(line.x1) + shift in whole_ends for line in inside for shift in (-1, 0, 1))
    return is_flush and len(inside) > len(others)


def _have_straight_gutter(pairs: list[tuple[Line, Line]]) -> bool:
    """Return whether most gaps begin at one place after lines of different widths, which are then set flush right."""
    edge = mode(round(line.x1) for line, _ in pairs)
    starts = [round(line.x0) for line, _ in pairs if round(line.x1) == edge]
    return len(set(starts)) >= _MIN_FLUSH_CELLS and 2 * len(starts) > len(pairs)


def _ruled_borders(levels: list[list[Line]], gridlines: Gridlines) -> list[float]:
    """Return the places at which upright rules pass between the lines of several baselines."""
    if not gridlines.upright:
        return []
    counts: Counter[float] = Counter()
    for level in levels:
        starts = [line.x0 for line in level]
        for x in gridlines.uprights_at(level[0]):
            following = bisect_right(starts, x)
            if 0 < following < len(level) and level[following - 1].x1 < x + _RULE_OVERLAP_POINTS:
                counts[x] += 1
    borders: list[float] = []
    for x in sorted(counts):
        is_doubled = bool(borders) and x - borders[-1] < _DOUBLE_RULE_POINTS
        if counts[x] >= max(_RULED_SHARE * len(levels), 2) and not is_doubled:
            borders.append(x)
    return borders


def _borders_under_spanning_cells(levels: list[list[Line]], borders: list[float]) -> list[float]:
    """Return borders between cells that stand side by side in several rows, however many others run across both."""
    pairs = [pair for level in levels for pair in pairwise(level) if _are_cells_in_one_column(*pair, borders)]
    starts = Counter(round(following.x0) for _, following in pairs)
    gaps: list[Extent] = []
    for line, following in pairs:
        is_flush = starts[round(following.x0)] >= _MIN_FLUSH_CELLS and following.x0 - line.x1 > line.size
        if is_flush or (is_number([line]) and is_number([following])):
            gaps.append((line.x1, following.x0))

    added = []
    gaps = sorted(gaps, key=itemgetter(1))[:_MAX_GUTTERS]
    while gaps:
        _, first_end = gaps[0]
        starts_before = [start for start, _ in gaps if start < first_end]
        if len(starts_before) > 1:
            added.append((max(starts_before) + first_end) / 2)
        gaps = [(start, end) for start, end in gaps if start >= first_end]
    return added


def _are_cells_in_one_column(line: Line, following: Line, borders: list[float]) -> bool:
    if bisect_right(borders, line.x0) != bisect_left(borders, following.x1) or following.x0 <= line.x1:
        return False
    counts_a_label = line.text.isdecimal() and bisect_right(borders, line.x0) == 0 and not is_number([following])
    return not counts_a_label and not is_list_marker(line.text) and not is_one_phrase(line.text, following.text)


def _find_neighbours(levels: list[list[Line]], steps: list[Step]) -> tuple[list[_Neighbours], list[Extent]]:
    """Return the pairs of neighbours that have a gap, and the extents of all lines with a neighbour, from the left."""
    pairs: list[_Neighbours] = []
    members: list[Line] = []
    for level in levels:
        if len(level) < 2:
            continue
        members += level
        for line, following in pairwise(level):
            if not _are_one_cell(line, following):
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


def _are_one_cell(line: Line, following: Line) -> bool:
    """Return whether two lines side by side nearly touch, or are a bullet and its text."""
    gap = following.x0 - line.x1
    if line.text in _BULLETS and len(following.text) >= _MIN_LIST_ITEM_CHARS:
        return gap < _BULLET_GAP_EMS * line.size
    return gap < _MIN_GAP_EMS * line.size


def _holds_cells(spans: list[Extent], low: float, high: float) -> bool:
    """Return whether at least two of the sorted extents lie wholly between `low` and `high`."""
    first = bisect_left(spans, (low,))
    end = bisect_left(spans, (high,))
    return sum(right < high for _, right in spans[first:end]) > 1


def _gutters(pairs: list[_Neighbours], spans: list[Extent]) -> list[tuple[int, float]]:
    """Return, for each gutter, how many lines it cuts through and where it is. The best come first."""
    gap_starts = Counter(map(itemgetter(1), pairs))
    gap_ends = Counter(map(itemgetter(2), pairs))
    line_starts = Counter(map(itemgetter(0), spans))
    line_ends = Counter(map(itemgetter(1), spans))
    candidates: list[tuple[int, int, float]] = []
    gaps = 0
    cuts = 0
    for x, next_x in pairwise(sorted({*gap_starts, *gap_ends, *line_starts, *line_ends})):
        gaps += gap_starts.get(x, 0) - gap_ends.get(x, 0)
        cuts += line_starts.get(x, 0) - line_ends.get(x, 0)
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
        if _are_one_column(rows, heads, column):
            for row in rows:
                row[column : column + 2] = [row[column] + row[column + 1]]
        else:
            column += 1


def _are_one_column(rows: list[Row], heads: int, column: int) -> bool:
    """Return whether a column and the next never have a value in the same row, and one of them is a stray."""
    body = rows[heads:]
    if any(row[column] and row[column + 1] for row in body):
        return False
    counts = [sum(1 for row in body if row[number]) for number in (column, column + 1)]
    if not all(counts):
        empty = column + counts.index(0)
        return not _is_headed_between_others(rows, heads, empty)
    # A sparse column is not merged with the row labels.
    if column == 0 or heads == 0 or min(counts) >= _SPARSE_COLUMN_SHARE * len(rows):
        return False
    sparse = column + counts.index(min(counts))
    return not any(row[sparse] for row in rows[:heads])


def _is_headed_between_others(rows: list[Row], heads: int, empty: int) -> bool:
    """Return whether a column without values has a heading of its own, in one row with those of its neighbours.

    A heading that is set left over values that are set right makes such a column too, but leaves a neighbour bare.
    """
    neighbours = [number for number in (empty - 1, empty + 1) if 0 < number < len(rows[0])]
    for row in rows[:heads]:
        if row[empty] and all(row[1:]):
            return True
        if row[empty] and all(row[number] for number in neighbours):
            return all(_is_over_own_values(row, rows[heads:], number, empty) for number in neighbours)
    return False


def _is_over_own_values(header: Row, body: list[Row], column: int, other: int) -> bool:
    """Return whether a column's values, if it has any, stand under its own heading and not under that of `other`."""
    values = [line for row in body for line in row[column]]
    if any(map(header[other][-1].overlaps, values)):
        return False
    return not values or any(map(header[column][-1].overlaps, values))
