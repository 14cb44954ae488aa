"""Find the single row with which a table may end at the top of a page."""

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.captioning import Captions
from zotero_fulltext.extract.tables.cells import Row, is_number, right_of
from zotero_fulltext.extract.tables.grid import Table
from zotero_fulltext.extract.tables.steps import is_under

_MAX_LINES = 60
_MIN_NUMBERS = 2
_ROW_HEIGHT_EMS = 8


def with_lone_row(pieces: list[Line | Table], captions: Captions) -> list[Line | Table]:
    """Return a page's pieces with a table in place of the first lines after any caption, if those are a row."""
    start = 0
    while start < len(pieces) and pieces[start] in captions:
        start += 1
    row = _first_row(pieces[start : start + _MAX_LINES])
    if sum(map(is_number, row[1:])) < _MIN_NUMBERS:
        return pieces
    end = start + sum(map(len, row))
    return [*pieces[:start], Table(row[0][0].page, [row], starts_with_values=True), *pieces[end:]]


def _first_row(pieces: list[Line | Table]) -> Row:
    """Return the cells that the first lines make, as long as each is drawn to the right of the last."""
    row: Row = []
    for line in pieces:
        if isinstance(line, Table):
            break
        if not row:
            row.append([line])
            continue
        first = row[0][0]
        last = row[-1][-1]
        if line.turn != first.turn or abs(line.y - first.y) > _ROW_HEIGHT_EMS * first.size:
            break
        is_clear_of_others = len(row) == 1 or line.x0 > right_of(row[-2])
        if line.x0 > right_of(row[-1]):
            row.append([line])
        elif is_clear_of_others and is_under(last, line):
            row[-1].append(line)
        else:
            break
    return row
