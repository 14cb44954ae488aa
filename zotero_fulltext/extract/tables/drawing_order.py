"""Make a first guess at a table's rows from the order in which the PDF draws its lines.

A cell is drawn to its end, then the next one to its right. That tells a wrapped cell from a new row however the cells
are aligned.
"""

from itertools import pairwise

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Cell, baselines, is_value, reads_on
from zotero_fulltext.extract.tables.columns import column_of
from zotero_fulltext.extract.tables.ruling import Ruling
from zotero_fulltext.extract.tables.spacing import SparseRow

_Stack = tuple[int, Cell]
"""A column, and lines that were drawn in it one under the other."""

_MAX_STACKED_VALUES = 3
_MIN_CENTRED_LEADING_EMS = 0.6
_MAX_CENTRED_LEADING_EMS = 1.3
_MAX_RISE_EMS = 0.9
_MAX_DROP_EMS = 3

_SAME_ROW_EMS = 0.75
_MAX_CELLS_SPANNING_ROWS = 3
_RETURN_LOOKAHEAD_STACKS = 20
_COLUMN_LOOKAHEAD_STACKS = 300
_NOT_LOWER_EMS = 0.7
_BETWEEN_ROWS_EMS = 0.4


def rows_as_drawn(lines: list[Line], borders: list[float], ruling: Ruling) -> list[SparseRow]:
    """Return the runs of cells that were drawn from left to right."""
    stacks = _stacks(lines, borders, ruling)
    if _is_drawn_by_column(stacks):
        by_baseline = [line for level in baselines(lines) for line in level]
        stacks = _stacks(by_baseline, borders, ruling)
    return _left_to_right_runs(stacks)


def _stacks(lines: list[Line], borders: list[float], ruling: Ruling) -> list[_Stack]:
    stacks: list[_Stack] = []
    for line in lines:
        column = column_of(line, borders)
        if stacks:
            last_column, cell = stacks[-1]
            last = cell[-1]
            drop = line.y - last.y
            size = last.size
            is_under = column == last_column and -_MAX_RISE_EMS * size < drop < _MAX_DROP_EMS * size
            is_next_line = _MIN_CENTRED_LEADING_EMS * size < drop < _MAX_CENTRED_LEADING_EMS * size
            # The lines of a centred cell that spans columns start in different ones.
            is_centred = is_next_line and abs(last.x0 + last.x1 - line.x0 - line.x1) < size
            if (is_under or is_centred) and not ruling.parts(last, line):
                cell.append(line)
                continue
        stacks.append((column, [line]))
    return stacks


def _is_drawn_by_column(stacks: list[_Stack]) -> bool:
    """Return whether the table is drawn column by column, so that its order says nothing of its rows.

    One tall row is drawn alike, but is not full of numbers.
    """
    returns = sum(column < before for (before, _), (column, _) in pairwise(stacks))
    if returns > 1:
        return False
    stacked_values = 0
    for column, cell in stacks:
        if column > 0:
            stacked_values += sum(is_value(line) and not reads_on(above, line) for above, line in pairwise(cell))
    return stacked_values > _MAX_STACKED_VALUES


def _left_to_right_runs(stacks: list[_Stack]) -> list[SparseRow]:
    rows: list[SparseRow] = []
    last_column = 0
    top = 0.0
    bottom = 0.0
    for i, (column, cell) in enumerate(stacks):
        cell_top = cell[0].y
        cell_bottom = cell[-1].y
        slack = _SAME_ROW_EMS * cell[0].size
        if not rows or column <= last_column:
            is_same_row = False
        elif cell_top > bottom + slack:
            is_same_row = len(rows[-1]) > 1 and _hangs_below_row(stacks, i, bottom + slack)
        elif cell_bottom < top - slack:
            # Only a cell that spans rows is drawn before cells that stand above it.
            is_same_row = len(rows[-1]) <= _MAX_CELLS_SPANNING_ROWS and _leaves_column_free(stacks, i, last_column, top)
        else:
            is_same_row = True
        if is_same_row:
            rows[-1][column] = cell
            top = min(top, cell_top)
            bottom = max(bottom, cell_bottom)
        else:
            rows.append({column: cell})
            top = cell_top
            bottom = cell_bottom
        last_column = column
    return rows


def _hangs_below_row(stacks: list[_Stack], i: int, bottom: float) -> bool:
    """Return whether stack `i` spans rows: it stands lower than the row it is drawn with, and what follows goes up."""
    own_column, own_cell = stacks[i]
    height = own_cell[-1].y
    following = pairwise(stacks[i : i + _RETURN_LOOKAHEAD_STACKS])
    for cells_passed, ((last_column, _), (column, cell)) in enumerate(following):
        line = cell[0]
        if line.y >= bottom and column > last_column:
            continue
        if line.y < height + _NOT_LOWER_EMS * line.size:
            return True
        is_between_rows = height < bottom + _BETWEEN_ROWS_EMS * line.size
        return is_between_rows and column < own_column and cells_passed < 2
    return False


def _leaves_column_free(stacks: list[_Stack], i: int, column: int, height: float) -> bool:
    """Return whether the cells from `i` on come down to `height` without taking `column`."""
    for other_column, cell in stacks[i : i + _COLUMN_LOOKAHEAD_STACKS]:
        if other_column == column:
            return False
        if cell[-1].y > height - _SAME_ROW_EMS * cell[0].size:
            return True
    return False
