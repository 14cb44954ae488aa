"""Gather a table's lines into rows.

The order of drawing is the best evidence. Heights and wording then correct what is drawn in another order.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from zotero_fulltext.extract.artwork import NO_ARTWORK, Artwork
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import (
    CONTINUATION_SIGNS,
    SAME_BASELINE_EMS,
    Cell,
    Row,
    baselines,
    is_unfinished,
    is_value,
    reads_on,
    shape,
)
from zotero_fulltext.extract.tables.drawing_order import SparseRow, rows_as_drawn

_MIN_ROW_GAP_EMS = 0.8
_DEFAULT_ROW_GAP_EMS = 1.3
_SAME_LINE_EMS = 0.6
_FULL_LINE_SHARE = 0.9
# Two lines of one cell are tight if they are closer than rows by this much, and no further apart than the second.
_TIGHT_MARGIN_EMS = 0.12
_MAX_TIGHT_EMS = 1.75
# The same, for two lines that were drawn as different rows.
_TIGHT_ROW_MARGIN_EMS = 0.15
_MAX_TIGHT_ROW_EMS = 2.1

_BLANK_STRIP_EMS = 1.6
_NEW_VALUES_SHARE = 0.4
_LEVEL_WITH_ROW_EMS = 0.2
_NEARLY_LEVEL_EMS = 0.7
_BACK_UP_EMS = 0.8
_FULL_ROW_SHARE = 0.7
# A table is drawn cell by cell if more rows than this share, or than this number, show it.
_CELL_BY_CELL_SHARE = 0.1
_CELL_BY_CELL_ROWS = 2


@dataclass
class _Spacing:
    """How a table is set, by which a wrapped cell can be told from the next row."""

    row_gap: float
    """The usual distance from the last baseline of a row to the first of the next."""
    widths: dict[int, float]
    """The widest line of each column."""

    def is_full(self, above: Line, line: Line, column: int) -> bool:
        """Return whether the first word of `line` had no room on the line above."""
        return above.width + line.first_word_width + line.size > _FULL_LINE_SHARE * self.widths[column]

    def wraps(self, above: Line, line: Line, column: int) -> bool:
        """Return whether `line` continues the cell of the line above."""
        drop = line.y - above.y
        size = line.size
        if drop < _SAME_LINE_EMS * size:
            return True
        is_tight = drop < min(self.row_gap - _TIGHT_MARGIN_EMS * size, _MAX_TIGHT_EMS * size)
        may_be_under_heading = above.bold != line.bold or above.text[-1] == ":"
        if may_be_under_heading:
            return is_tight and reads_on(above, line)
        if is_tight or is_unfinished(above):
            return True
        return reads_on(above, line) and self.is_full(above, line, column)


def group_rows(lines: list[Line], borders: list[float], artwork: Artwork = NO_ARTWORK) -> list[Row]:
    """Return the lines as rows of cells, from the top down. `borders` are those between the columns."""
    drawn = rows_as_drawn(lines, borders)
    spacing = _measure_spacing(drawn, lines[0].size)
    rows = [part for row in drawn for part in _split_stacked_rows(row, spacing)]
    heights = sorted(map(_height, rows))
    rows = [part for row in rows for part in _split_strays(row, spacing, heights)]
    rows = _merge_level_rows(rows)
    rows = _merge_wrapped_rows(rows, spacing)
    columns = range(len(borders) + 1)
    return [[row.get(column, []) for column in columns] for row in rows]


def _measure_spacing(rows: list[SparseRow], size: float) -> _Spacing:
    widths: dict[int, float] = {}
    for row in rows:
        for column, cell in row.items():
            measured = cell if len(row) > 1 else cell[-1:]
            for line in measured:
                widths[column] = max(widths.get(column, 0), line.x1 - line.x0)
    gaps = [_top(row) - _bottom(above) for above, row in pairwise(rows)]
    row_gaps = sorted(gap for gap in gaps if gap > _MIN_ROW_GAP_EMS * size)
    if not row_gaps:
        return _Spacing(_DEFAULT_ROW_GAP_EMS * size, widths)
    return _Spacing(row_gaps[len(row_gaps) // 3], widths)


def _top(row: SparseRow) -> float:
    return min([cell[0].y for cell in row.values()])


def _bottom(row: SparseRow) -> float:
    return max([cell[-1].y for cell in row.values()])


def _height(row: SparseRow) -> float:
    """Return a height within the row, even if some of its cells span further rows."""
    return min([cell[-1].y for cell in row.values()])


def _font_size(row: SparseRow) -> float:
    first_cell = next(iter(row.values()))
    return first_cell[0].size


def _append_cells(row: SparseRow, other: SparseRow) -> None:
    for column, cell in other.items():
        row.setdefault(column, []).extend(cell)


def _split_stacked_rows(drawn: SparseRow, spacing: _Spacing) -> list[SparseRow]:
    """Split what was drawn as one row, if it is several rows drawn column by column."""
    if not _may_be_several_rows(drawn):
        return [drawn]
    lines = [line for cell in drawn.values() for line in cell]
    column_by_id = {id(line): column for column, cell in drawn.items() for line in cell}
    first_column = min(drawn)
    rows: list[SparseRow] = []
    for level in baselines(lines):
        row: SparseRow = {}
        for line in level:
            row.setdefault(column_by_id[id(line)], []).append(line)
        if not rows or _has_own_values(row, rows[-1], first_column, spacing) or _is_set_off(row, rows[-1], len(drawn)):
            rows.append(row)
        else:
            _append_cells(rows[-1], row)

    drawing_order = {line_id: i for i, line_id in enumerate(column_by_id)}
    for row in rows:
        for cell in row.values():
            cell.sort(key=lambda line: drawing_order[id(line)])
    return rows


def _may_be_several_rows(row: SparseRow) -> bool:
    """Return whether several cells have further lines: either all of them, or with a value among those lines."""
    tall_cells = [cell for cell in row.values() if len(cell) > 1]
    if len(tall_cells) < 2:
        return False
    if len(tall_cells) == len(row):
        return True
    return any(is_value(line) for cell in tall_cells for line in cell[1:])


def _is_set_off(row: SparseRow, above: SparseRow, column_count: int) -> bool:
    """Return whether every column starts afresh on one baseline, below a blank strip."""
    if len(row) < column_count or _top(row) - _bottom(above) < _BLANK_STRIP_EMS * _font_size(row):
        return False
    return all(column in above and not reads_on(above[column][-1], cell[0]) for column, cell in row.items())


def _has_own_values(row: SparseRow, above: SparseRow, first_column: int, spacing: _Spacing) -> bool:
    """Return whether the lines of one baseline are a new row by their values.

    Numbers under numbers make a new row, unless they are of another kind and have no label: an interval, say.
    """
    pairs = _values_under_values(row, above)
    has_label = first_column in row
    if has_label and first_column in above:
        has_label = not spacing.wraps(above[first_column][-1], row[first_column][0], first_column)
    is_under_lone_label = len(above) == 1 and first_column in above
    if has_label and is_under_lone_label and not pairs:
        others = [cell[0] for column, cell in row.items() if column != first_column]
        return bool(others) and all(map(is_value, others))
    if len(pairs) <= _NEW_VALUES_SHARE * len(row):
        return False
    return has_label or any(shape(upper.text) == shape(lower.text) for upper, lower in pairs)


def _values_under_values(row: SparseRow, above: SparseRow) -> list[tuple[Line, Line]]:
    """Return each finished value of the row above, paired with the new value that stands under it."""
    pairs = []
    for column, cell in row.items():
        lower = cell[0]
        if column not in above or not is_value(lower):
            continue
        upper = above[column][-1]
        if is_value(upper) and not reads_on(upper, lower) and not upper.text[-1].isalpha():
            pairs.append((upper, lower))
    return pairs


def _split_strays(row: SparseRow, spacing: _Spacing, heights: list[float]) -> list[SparseRow]:
    """Make rows of what only happens to stand above or below a cell, such as the label of a group of rows.

    `row` loses those lines, and is returned last. `heights` are those of all the table's rows, in order.
    """
    strays: list[SparseRow] = []
    for column, cell in list(row.items()):
        if len(cell) == 1:
            continue
        pieces = _split_unwrapped(cell, column, spacing)
        if len(pieces) == 1:
            continue
        if len(row) == 1:
            return [{column: piece} for piece in pieces]
        start, end = _pieces_in_row(pieces, row, column, heights)
        for piece in pieces[:start] + pieces[end:]:
            strays.append({column: piece})
        row[column] = [line for piece in pieces[start:end] for line in piece]
    return [*strays, row]


def _split_unwrapped(cell: Cell, column: int, spacing: _Spacing) -> list[Cell]:
    """Split the cell before each line that does not continue the line above."""
    pieces = [[cell[0]]]
    for above, line in pairwise(cell):
        if spacing.wraps(above, line, column):
            pieces[-1].append(line)
        else:
            pieces.append([line])
    return pieces


def _pieces_in_row(pieces: list[Cell], row: SparseRow, column: int, heights: list[float]) -> tuple[int, int]:
    """Return the start and the end of those pieces of the cell in `column` that belong with the row's other cells."""
    cell = row[column]
    others = dict(row)
    del others[column]
    top = _top(others)
    bottom = _bottom(others)
    slack = _SAME_LINE_EMS * cell[0].size
    is_centred = abs(cell[0].y + cell[-1].y - top - bottom) < slack

    start = 0
    if column == min(row) and not is_centred:
        while start < len(pieces) - 1 and pieces[start][-1].y < top - slack:
            start += 1
    for end in range(start + 1, len(pieces)):
        line = pieces[end][0]
        if line.y > bottom + slack and _starts_row(pieces[end - 1][-1], line, heights):
            return start, end
    return start, len(pieces)


def _starts_row(above: Line, line: Line, heights: list[float]) -> bool:
    """Return whether the line stands level with another row, or is a second value like the one above."""
    slack = _LEVEL_WITH_ROW_EMS * line.size
    nearest = bisect_left(heights, line.y - slack)
    is_level_with_row = nearest < len(heights) and heights[nearest] < line.y + slack
    if is_level_with_row and not reads_on(above, line):
        return True
    return is_value(above) and shape(above.text) == shape(line.text)


def _merge_level_rows(rows: list[SparseRow]) -> list[SparseRow]:
    """Sort the rows from the top down, and merge the parts of one row that were drawn at different times."""
    merged: list[SparseRow] = []
    last_height = -math.inf
    heights = [_height(row) for row in rows]
    for height, row in sorted(zip(heights, rows, strict=True), key=lambda pair: pair[0]):
        size = _font_size(row)
        is_same_row = height - last_height < SAME_BASELINE_EMS * size
        if not is_same_row and merged and merged[-1].keys().isdisjoint(row):
            is_same_row = _top(row) - last_height < _NEARLY_LEVEL_EMS * size
        if is_same_row:
            _append_cells(merged[-1], row)
        else:
            merged.append(row)
            last_height = height
    return merged


def _merge_wrapped_rows(rows: list[SparseRow], spacing: _Spacing) -> list[SparseRow]:
    """Merge each row that only continues the cells above it.

    Some PDFs draw a table baseline by baseline, so that each further line of a row looks like a row.
    """
    rows_drawn_by_cell = sum(map(_goes_back_up, rows[1:]))
    is_drawn_by_cell = rows_drawn_by_cell > min(_CELL_BY_CELL_SHARE * len(rows), _CELL_BY_CELL_ROWS)
    gaps = _gaps_over_full_rows(rows)
    if gaps:
        spacing = _Spacing(gaps[len(gaps) // 2], spacing.widths)
    merged = rows[:1]
    for row in rows[1:]:
        may_continue = len(row) == 1 or not is_drawn_by_cell
        if may_continue and _continues(merged[-1], row, spacing):
            _append_cells(merged[-1], row)
        else:
            merged.append(row)
    return merged


def _gaps_over_full_rows(rows: list[SparseRow]) -> list[float]:
    """Return, sorted, the gap above each row that has a label and nearly all its cells, and so is surely a row."""
    nearly_all = _FULL_ROW_SHARE * max(map(len, rows))
    return sorted(_top(row) - _bottom(above) for above, row in pairwise(rows) if 0 in row and len(row) > nearly_all)


def _goes_back_up(row: SparseRow) -> bool:
    """Return whether a wrapped cell was drawn to its end before the next cell, which starts higher."""
    for cell, following in pairwise(row.values()):
        if len(cell) > 1 and cell[-1].y > following[0].y + _BACK_UP_EMS * following[0].size:
            return True
    return False


def _continues(above: SparseRow, row: SparseRow, spacing: _Spacing) -> bool:
    """Return whether the row holds only further lines of the cells above it."""
    if not row.keys() <= above.keys():
        return False
    likely_cells = 0
    certain_cells = 0
    for column, cell in row.items():
        last = above[column][-1]
        line = cell[0]
        drop = line.y - last.y
        is_tight = drop < spacing.row_gap - _TIGHT_ROW_MARGIN_EMS * line.size
        max_drop_ems = _MAX_TIGHT_ROW_EMS if is_tight else _BLANK_STRIP_EMS
        if not 0 < drop < max_drop_ems * line.size:
            return False
        must_go_on = line.text[0] in CONTINUATION_SIGNS or is_unfinished(last)
        if is_value(line) and _is_new_value(last, line, must_go_on, is_tight):
            return False
        follows = must_go_on or _overflows(last, line, column, spacing)
        if follows or is_tight:
            likely_cells += 1
        elif column == 0:
            return False
        if must_go_on or (follows and is_tight):
            certain_cells += 1
    if 2 * likely_cells < len(row):
        return False
    return len(row) < len(above) or certain_cells >= max(len(row) - 1, 1)


def _is_new_value(above: Line, value: Line, must_go_on: bool, is_tight: bool) -> bool:
    """Return whether a value is a cell of its own, and not the end of the one above."""
    may_continue = must_go_on or (is_tight and not is_value(above))
    return not may_continue or shape(above.text) == shape(value.text)


def _overflows(above: Line, line: Line, column: int, spacing: _Spacing) -> bool:
    """Return whether the line goes on, in lower case, with a phrase that had filled the line above."""
    return line.text[0].islower() and " " in above.text and spacing.is_full(above, line, column)
