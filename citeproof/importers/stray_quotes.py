"""Rows that two stray quotation marks have fused. To a CSV parser they are one row, with line ends in a cell."""

import re
from collections.abc import Iterator

from citeproof.importers.headings import Layout, layout_of
from citeproof.importers.spreadsheet_columns import filled_cells
from citeproof.importers.table import Row

_YEAR = re.compile(r"\s*(?:19|20)\d\d\b")
_TAKEN_APART = "row(s) were joined to others by stray quotation marks, and were taken apart"
_MAY_BE_FUSED = "row(s) have a cell with lines that look like rows. A stray quotation mark may have joined records"


def unfused(rows: Iterator[Row], delimiter: str) -> Iterator[Row]:
    """Yield a header and its rows. Fused rows are taken apart if each has its year, and else they get a doubt."""
    header = next(rows)
    yield header
    layout = layout_of(tuple(header.cells))
    for row in rows:
        yield from _taken_apart(row, layout, len(header.cells), delimiter)


def _taken_apart(row: Row, layout: Layout, width: int, delimiter: str) -> list[Row]:
    for position, cell in enumerate(row.cells):
        if "\n" not in cell:
            continue
        parts = [line.split(delimiter) for line in f'"{cell}"'.split("\n")]
        parts[0] = row.cells[:position] + parts[0]
        parts[-1] += row.cells[position + 1 :]
        rows = [Row(line, cells, (_TAKEN_APART,)) for line, cells in enumerate(parts, row.line) if any(cells)]
        are_whole = [len(part.cells) == width for part in rows]
        if all(are_whole) and all(_has_year(part, layout) for part in rows):
            return rows
        has_lost_shape = len(row.cells) != width and are_whole[0]
        is_prose = f"{delimiter} " in cell
        if has_lost_shape or (are_whole[0] and are_whole[-1] and not is_prose) or _hides_a_record(rows, layout, width):
            return [row._replace(doubts=(_MAY_BE_FUSED,))]
    return [row]


def _hides_a_record(rows: list[Row], layout: Layout, width: int) -> bool:
    """Return whether two or more of the lines are whole rows with a year."""
    return sum(1 for row in rows if len(row.cells) == width and _has_year(row, layout)) > 1


def _has_year(row: Row, layout: Layout) -> bool:
    return any(map(_YEAR.match, filled_cells(row.cells, layout.columns["year"])))
