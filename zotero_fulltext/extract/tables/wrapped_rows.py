"""Join the further lines of a row to its first, where they were drawn as if they were rows."""

from dataclasses import replace
from itertools import pairwise

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import CONTINUATION_SIGNS, is_unfinished, is_value, shape
from zotero_fulltext.extract.tables.spacing import (
    BLANK_STRIP_EMS,
    Spacing,
    SparseRow,
    append_cells,
    bottom_of,
    bracketed_count,
    top_of,
)

# Two lines that were drawn as different rows are tight if they are closer than rows by this much, and no further
# apart than the second.
_TIGHT_ROW_MARGIN_EMS = 0.15
_MAX_TIGHT_ROW_EMS = 2.1
_BACK_UP_EMS = 0.8
_FULL_ROW_SHARE = 0.7
# A table is drawn cell by cell if more rows than this share, or than this number, show it.
_CELL_BY_CELL_SHARE = 0.1
_CELL_BY_CELL_ROWS = 2


def merge_wrapped_rows(rows: list[SparseRow], spacing: Spacing) -> list[SparseRow]:
    """Merge each row that only continues the cells above it.

    Some PDFs draw a table baseline by baseline, so that each further line of a row looks like a row.
    """
    rows_drawn_by_cell = sum(map(_goes_back_up, rows[1:]))
    is_drawn_by_cell = rows_drawn_by_cell > min(_CELL_BY_CELL_SHARE * len(rows), _CELL_BY_CELL_ROWS)
    gaps = _gaps_over_full_rows(rows)
    if gaps:
        spacing = replace(spacing, row_gap=gaps[len(gaps) // 2])
    merged = rows[:1]
    for row in rows[1:]:
        may_continue = len(row) == 1 or not is_drawn_by_cell
        if spacing.has_bracketed_rows and bracketed_count(row):
            may_continue = False
        if may_continue and _continues(merged[-1], row, spacing):
            append_cells(merged[-1], row)
        else:
            merged.append(row)
    return merged


def _gaps_over_full_rows(rows: list[SparseRow]) -> list[float]:
    """Return, sorted, the gap above each row that has a label and nearly all its cells, and so is surely a row."""
    nearly_all = _FULL_ROW_SHARE * max(map(len, rows))
    return sorted(top_of(row) - bottom_of(above) for above, row in pairwise(rows) if 0 in row and len(row) > nearly_all)


def _goes_back_up(row: SparseRow) -> bool:
    """Return whether a wrapped cell was drawn to its end before the next cell, which starts higher."""
    for cell, following in pairwise(row.values()):
        if len(cell) > 1 and cell[-1].y > following[0].y + _BACK_UP_EMS * following[0].size:
            return True
    return False


def _continues(above: SparseRow, row: SparseRow, spacing: Spacing) -> bool:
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
        max_drop_ems = _MAX_TIGHT_ROW_EMS if is_tight else BLANK_STRIP_EMS
        if not 0 < drop < max_drop_ems * line.size or spacing.ruling.parts(last, line):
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


def _overflows(above: Line, line: Line, column: int, spacing: Spacing) -> bool:
    """Return whether the line goes on, in lower case, with a phrase that had filled the line above."""
    return line.text[0].islower() and " " in above.text and spacing.is_full(above, line, column)
