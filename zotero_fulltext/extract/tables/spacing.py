"""Measure how a table's rows are set, which tells a wrapped cell from the next row."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Cell, is_number, is_unfinished, reads_on
from zotero_fulltext.extract.tables.ruling import Ruling

SparseRow = dict[int, Cell]
"""The cells of a row that are not empty, by column."""

SAME_LINE_EMS = 0.6
BLANK_STRIP_EMS = 1.6

_MIN_ROW_GAP_EMS = 0.8
_DEFAULT_ROW_GAP_EMS = 1.3
_FULL_LINE_SHARE = 0.9
# Two lines of one cell are tight if they are closer than rows by this much, and no further apart than the second.
_TIGHT_MARGIN_EMS = 0.12
_MAX_TIGHT_EMS = 1.75
_LEVEL_EMS = 0.25


@dataclass
class Spacing:
    """How a table is set, by which a wrapped cell can be told from the next row."""

    row_gap: float
    """The usual distance from the last baseline of a row to the first of the next."""
    widths: dict[int, float]
    """The widest line of each column."""
    ruling: Ruling
    is_bottom_aligned: bool
    """Whether a row's short cells stand level with the last line of its tall ones."""
    has_bracketed_rows: bool
    """Whether standard errors or intervals have rows of their own."""

    def is_full(self, above: Line, line: Line, column: int) -> bool:
        """Return whether the first word of `line` had no room on the line above."""
        return above.width + line.first_word_width + line.size > _FULL_LINE_SHARE * self.widths[column]

    def opens_bracketed_row(self, line: Line) -> bool:
        """Return whether the line is a value in brackets, in a table that gives those their own rows."""
        return self.has_bracketed_rows and _is_bracketed([line])

    def wraps(self, above: Line, line: Line, column: int) -> bool:
        """Return whether `line` continues the cell of the line above."""
        drop = line.y - above.y
        size = line.size
        if drop < SAME_LINE_EMS * size:
            return True
        if self.ruling.parts(above, line):
            return False
        is_tight = drop < min(self.row_gap - _TIGHT_MARGIN_EMS * size, _MAX_TIGHT_EMS * size)
        may_be_under_heading = above.bold != line.bold or above.text[-1] == ":"
        if may_be_under_heading:
            return is_tight and reads_on(above, line)
        if is_tight or is_unfinished(above):
            return True
        if column > 0 and self.opens_bracketed_row(line):
            return False
        return reads_on(above, line) and self.is_full(above, line, column)


def measure_spacing(rows: list[SparseRow], size: float, ruling: Ruling) -> Spacing:
    """Return the spacing of a table from its rows as they were drawn."""
    widths: dict[int, float] = {}
    for row in rows:
        for column, cell in row.items():
            measured = cell if len(row) > 1 else cell[-1:]
            for line in measured:
                widths[column] = max(widths.get(column, 0), line.x1 - line.x0)
    gaps = [top_of(row) - bottom_of(above) for above, row in pairwise(rows)]
    row_gaps = sorted(gap for gap in gaps if gap > _MIN_ROW_GAP_EMS * size)
    row_gap = row_gaps[len(row_gaps) // 3] if row_gaps else _DEFAULT_ROW_GAP_EMS * size
    return Spacing(row_gap, widths, ruling, _is_bottom_aligned(rows, size), _has_bracketed_rows(rows, gaps, size))


def _has_bracketed_rows(rows: list[SparseRow], gaps: list[float], size: float) -> bool:
    """Return whether lines of bracketed values stand as far from the line above as other rows do, and no closer."""
    over_brackets = []
    over_others = []
    for gap, row in zip(gaps, rows[1:], strict=True):
        if bracketed_count(row) > 1:
            over_brackets.append(gap)
        elif len(row) > 1:
            over_others.append(gap)
    if not over_brackets or not over_others:
        return False
    return median_low(over_brackets) > median_low(over_others) - _TIGHT_MARGIN_EMS * size


def bracketed_count(row: SparseRow) -> int:
    """Return how many values the row has after its label, or 0 unless all of them are in brackets."""
    for column, cell in row.items():
        if column > 0 and not _is_bracketed(cell):
            return 0
    return len(row.keys() - {0})


def _is_bracketed(cell: Cell) -> bool:
    return cell[0].text[0] in "([" and is_number(cell)


def _is_bottom_aligned(rows: list[SparseRow], size: float) -> bool:
    """Return whether wrapped cells mostly rise above their neighbours, and seldom hang below them."""
    rising = 0
    hanging = 0
    slack = _LEVEL_EMS * size
    # Headings are often set at the foot of their cells where the rest is not.
    for row in rows[1:]:
        short_cells = [cell for cell in row.values() if len(cell) == 1]
        if not 0 < len(short_cells) < len(row):
            continue
        level = short_cells[-1][0].y
        for cell in row.values():
            if len(cell) > 1 and reads_on(cell[-2], cell[-1]):
                rising += abs(cell[-1].y - level) < slack
                hanging += abs(cell[-2].y - level) < slack
    return rising > 2 * hanging + 1


def top_of(row: SparseRow) -> float:
    """Return the row's highest baseline."""
    return min([cell[0].y for cell in row.values()])


def bottom_of(row: SparseRow) -> float:
    """Return the row's lowest baseline."""
    return max([cell[-1].y for cell in row.values()])


def height_of(row: SparseRow) -> float:
    """Return a height within the row, even if some of its cells span further rows."""
    return min([cell[-1].y for cell in row.values()])


def font_size_of(row: SparseRow) -> float:
    """Return the size of the row's first cell."""
    first_cell = next(iter(row.values()))
    return first_cell[0].size


def append_cells(row: SparseRow, other: SparseRow) -> None:
    """Add each cell of `other` to the end of the row's cell in its column."""
    for column, cell in other.items():
        row.setdefault(column, []).extend(cell)
