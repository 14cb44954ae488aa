"""Put a table's lines in row order by where they stand: row by row, from left to right, and each cell to its end."""

import math
from itertools import pairwise, product

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import (
    Cell,
    baselines,
    is_unfinished,
    is_value,
    left_of,
    reads_on,
    right_of,
    shape,
)
from zotero_fulltext.extract.tables.ruling import Ruling
from zotero_fulltext.extract.tables.steps import is_under

# Two cells whose baselines come closer than this are in one row.
_SAME_ROW_EMS = 0.8
_SAME_LEADING_EMS = 0.12
_ODD_LINES_SHARE = 0.1
_COMPARED_VALUES = 12
_MAX_VALUES_IN_CELL = 3
_MOSTLY_STACKED_SHARE = 0.6


def in_row_order(lines: list[Line], ruling: Ruling) -> list[Line]:
    """Return the lines of a table in row order. Only the lines within each cell need have been drawn in order."""
    ordered: list[Line] = []
    for row in _level_cells(_cells(lines, ruling)):
        for column in _stacked_cells(row):
            for cell in sorted(column, key=lambda cell: (cell[0].y, cell[0].x0)):
                ordered += cell
    return ordered


def _cells(lines: list[Line], ruling: Ruling) -> list[Cell]:
    """Return the runs of lines that were drawn one under the other and are set or worded as one cell."""
    leading = _leading_within_cells(lines)
    cells = [[lines[0]]]
    for above, line in pairwise(lines):
        if is_under(above, line) and not ruling.parts(above, line) and _wraps(above, line, leading):
            cells[-1].append(line)
        else:
            cells.append([line])
    return cells


def _wraps(above: Line, line: Line, leading: float) -> bool:
    if leading:
        return line.y - above.y < leading + _SAME_LEADING_EMS * line.size
    if is_value(above) and is_value(line):
        return is_unfinished(above)
    return reads_on(above, line)


def _leading_within_cells(lines: list[Line]) -> float:
    """Return the distance between the lines of a cell, or 0 unless the rows are seen to stand further apart."""
    drops = sorted(line.y - above.y for above, line in pairwise(lines) if is_under(above, line))
    if not drops:
        return 0
    leading = drops[int(_ODD_LINES_SHARE * len(drops))]
    limit = leading + _SAME_LEADING_EMS * lines[0].size
    is_evenly_spaced = drops[-1] < limit and len(drops) > _MOSTLY_STACKED_SHARE * len(lines)
    if is_evenly_spaced or _runs_down_values(lines, limit):
        return 0
    for above, level in pairwise(baselines(lines)):
        if level[0].y - above[0].y < limit and _are_rows_of_values(above, level):
            return 0
    return leading


def _are_rows_of_values(above: list[Line], level: list[Line]) -> bool:
    """Return whether two levels have values of one kind, one under the other."""
    uppers = list(filter(is_value, above))[:_COMPARED_VALUES]
    lowers = list(filter(is_value, level))[:_COMPARED_VALUES]
    return any(upper.overlaps(lower) and _are_like_values(upper, lower) for upper, lower in product(uppers, lowers))


def _runs_down_values(lines: list[Line], limit: float) -> bool:
    """Return whether more values than a cell holds are drawn one under the other, closer than `limit`."""
    run = 1
    for above, line in pairwise(lines):
        is_next_value = is_value(above) and is_value(line) and 0 < line.y - above.y < limit and above.overlaps(line)
        run = run + 1 if is_next_value else 1
        if run > _MAX_VALUES_IN_CELL:
            return True
    return False


def _are_like_values(above: Line, line: Line) -> bool:
    return is_value(above) and is_value(line) and shape(above.text) == shape(line.text)


def _level_cells(cells: list[Cell]) -> list[list[Cell]]:
    """Group the cells that share some of their height, from the top down."""
    rows: list[list[Cell]] = []
    bottom = -math.inf
    for cell in sorted(cells, key=lambda cell: cell[0].y):
        if cell[0].y - bottom >= _SAME_ROW_EMS * cell[0].size:
            rows.append([])
        rows[-1].append(cell)
        bottom = max(bottom, cell[-1].y)
    return rows


def _stacked_cells(cells: list[Cell]) -> list[list[Cell]]:
    """Group the cells that share some of their width, from the left."""
    columns: list[list[Cell]] = []
    right = -math.inf
    for cell in sorted(cells, key=left_of):
        if left_of(cell) >= right - 1:
            columns.append([])
        columns[-1].append(cell)
        right = max(right, right_of(cell))
    return columns
