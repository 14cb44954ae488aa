"""Tell a table that has no caption from what is also set in pieces: formulas, a figure's labels and loose prose."""

import re
from itertools import pairwise

from zotero_fulltext.extract.lines import RIGHT_TO_LEFT, Line
from zotero_fulltext.extract.tables.cells import SAME_SIZE_POINTS, Cell, Row, filled_count, is_number, is_value

# Such as `(3)`, `(A.2)` or `(4.1b)`.
_EQUATION_NUMBER = re.compile(r"\([A-Z]?\.?\d{1,3}(?:\.\d{1,2})?[a-z]?\)")
_FORMULA_PIECE = re.compile(
    r"""
      [\u239b-\u23b3∑∏∫√]   # a part of a tall bracket, or a large operator
    | ^[(){}\[\]=]$         # a bracket or an equals sign alone
    | ^=[ ] | [ ]=$         # one side of an equation, such as `= a + b`
    """,
    re.VERBOSE,
)
_FORMULA_SAMPLE_LINES = 60
_FORMULA_PIECE_SHARE = 0.12
_MAX_LINES_PER_EQUATION = 12
_EQUATION_NUMBER_GAP_EMS = 2

_MIN_FULL_ROW_SHARE = 0.3
_MIN_FILLED_CELL_SHARE = 0.4
_MIN_ALIGNED_SHARE = 0.6
_MIN_STACKED_SHARE = 0.4
_ALIGNED_EMS = 0.2


def is_formula(lines: list[Line]) -> bool:
    """Return whether the lines are numbered equations, or the pieces of a displayed formula."""
    sample = lines[:_FORMULA_SAMPLE_LINES]
    numbered = _count_equation_numbers(sample)
    if len(lines) < _MAX_LINES_PER_EQUATION * numbered:
        with_equals_sign = sum("=" in line.text for line in sample)
        if 2 * with_equals_sign >= numbered:
            return True
    pieces = sum(1 for line in sample if _may_be_formula_piece(line.text) and _FORMULA_PIECE.search(line.text))
    return pieces > _FORMULA_PIECE_SHARE * len(sample)


def _may_be_formula_piece(text: str) -> bool:
    """Return whether the text is worth the pattern's search, which is slow."""
    return len(text) == 1 or "=" in text or not text.isascii()


def has_right_to_left_text(lines: list[Line]) -> bool:
    """Return whether there is such text, which falls into pieces at every number that a grid would set in reverse."""
    text = "".join([line.text for line in lines])
    return not text.isascii() and bool(RIGHT_TO_LEFT.search(text))


def _count_equation_numbers(lines: list[Line]) -> int:
    count = 0
    for before, line in pairwise(lines):
        stands_apart = line.x0 - before.x1 > _EQUATION_NUMBER_GAP_EMS * line.size
        if stands_apart and _EQUATION_NUMBER.fullmatch(line.text) and not is_value(before):
            count += 1
    return count


def looks_tabular(rows: list[Row], step_count: int, body_size: float) -> bool:
    """Return whether the grid is regular enough to be taken for a table without a caption."""
    column_count = len(rows[0])
    full_rows = [row for row in rows if filled_count(row) > 1]
    if len(full_rows) < _MIN_FULL_ROW_SHARE * len(rows):
        return False
    cells = [cell for row in full_rows for cell in row if cell]
    if len(cells) < _MIN_FILLED_CELL_SHARE * column_count * len(full_rows):
        return False

    numeric_rows = sum(any(map(is_number, row[1:])) for row in full_rows)
    # Two columns of paragraphs or references are level too, but are drawn one after the other.
    if 2 * step_count < len(full_rows) and 2 * numeric_rows < len(full_rows):
        return False
    # A grid of words needs more rows, the fewer columns it has.
    rows_needed = 6 - min(column_count + numeric_rows, 4)
    if numeric_rows < 2 and len(full_rows) < rows_needed:
        return False
    if _is_loose_prose(cells, len(full_rows), body_size):
        return False
    return _has_aligned_columns(full_rows, len(cells))


def _is_loose_prose(cells: list[Cell], row_count: int, body_size: float) -> bool:
    """Return whether the cells are pieces of loosely justified prose, which mostly start in mid-sentence."""
    lower_case_starts = sum(cell[0].text[0].islower() for cell in cells)
    if 2 * lower_case_starts <= len(cells) and row_count > 2:
        return False
    return all(abs(cell[0].size - body_size) < SAME_SIZE_POINTS for cell in cells)


def _has_aligned_columns(rows: list[Row], cell_count: int) -> bool:
    """Return whether most cells line up with the one above them."""
    stacked: list[tuple[Line, Line]] = []
    for column in zip(*rows, strict=True):
        stacked += pairwise(cell[0] for cell in column if cell)
    aligned = sum(_are_aligned(above, below) for above, below in stacked)
    return aligned >= _MIN_ALIGNED_SHARE * max(len(stacked), _MIN_STACKED_SHARE * cell_count)


def _are_aligned(above: Line, below: Line) -> bool:
    """Return whether two lines share an edge or a centre. A value, set by its decimal point, need only overlap."""
    return lines_up(above, below) or (above.overlaps(below) and (is_value(above) or is_value(below)))


def lines_up(line: Line, other: Line) -> bool:
    """Return whether two lines share their left edge, their right edge or their centre."""
    left_offset = line.x0 - other.x0
    right_offset = line.x1 - other.x1
    centre_offset = (left_offset + right_offset) / 2
    return min(abs(left_offset), abs(right_offset), abs(centre_offset)) < _ALIGNED_EMS * line.size
