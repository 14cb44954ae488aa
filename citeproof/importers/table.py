"""The rows of a table, from a CSV file, a sheet or a web page: which is a header, a record or neither."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from typing import NamedTuple

from citeproof.importers.fields import FILLER, Entry, another_format, unreadable
from citeproof.importers.headings import (
    Layout,
    is_known,
    known_headings,
    layout_of,
    names_citation,
    names_title_and_more,
)
from citeproof.importers.spreadsheet_columns import filled_cells, row_as_entry
from citeproof.importers.tagged import DIALECTS

MAX_PREAMBLE_ROWS = 200
_MAX_ROWS_ABOVE_LONE_TITLE = 10
_MIN_CELLS_OF_RECORD = 3
_MIN_ROWS_OF_TABLE = 3
_MIN_WORDS_OF_TITLE = 3
_MIN_LABELS = 2
_TOTAL = re.compile(r"(?:grand )?(?:total|sum|summe|count)\W*", re.IGNORECASE)
_LISTS_FIELDS = re.compile(r":|field|search|export|column|query", re.IGNORECASE)
"""Marks a line of the preamble that only looks like a header, such as `Searched in: Abstract, Title`."""
_SURELY_FILLER = re.compile(r"\d+\.|```\w*|link to .*https?://.*", re.IGNORECASE)
"""The filler that cannot be a title or a PMID."""
_MARKUP = re.compile(r'[<>{}\[\]%@=]|^\s*#|[-"]\s*$')
"""Shows that a line such as `<title>` or `TI  -` belongs to another format."""
_DATA = re.compile(r"\s*(?:[\d\W]*\d[\d\W]*$|10\.\d{4}|https?://)")
"""A number, a date, a DOI or a link, which no heading is."""
_ABSTRACKR_DIVIDER = "citations that are not yet labeled by anyone"
"""The rows after it lack the columns of the labels."""
_NO_YEAR = "table(s) have no column that is known to hold the year. If one does, call it Year and import them anew"


class Row(NamedTuple):
    """The cells of a row, with the line on which it starts."""

    line: int
    cells: list[str]
    doubts: tuple[str, ...] = ()

    def filled(self) -> list[str]:
        """Return the cells that are not blank, without the space around them."""
        return list(filter(None, map(str.strip, self.cells)))


def find_full_header(rows: list[Row]) -> Row | None:
    """Return the first row with a title's heading and another. One with a number or a date is the last choice."""
    candidates = []
    widest_above = 0
    for row in rows:
        if not known_headings(row.cells) or _lists_fields(row):
            continue
        # Under `Title,Database,Stage`, the row `Yoga,PubMed,Title` has more known headings than its header.
        may_be_record = len(row.cells) <= widest_above and not names_citation(row.cells)
        if names_title_and_more(row.cells) and not may_be_record:
            candidates.append(row)
        widest_above = max(widest_above, len(row.cells))
    return min(candidates, key=_has_data, default=None)


def find_title_header(rows: list[Row]) -> Row | None:
    """Return a row near the top with a title's heading, where no row is surely a header.

    It is none if more headings follow below it, since these are then the labels of some other format.
    """
    filled_rows = [row for row in rows if row.filled()]
    for index, row in enumerate(filled_rows[:_MAX_ROWS_ABOVE_LONE_TITLE]):
        if not known_headings([cell for cell in row.cells if not _MARKUP.search(cell)]):
            continue
        labels = [below for below in filled_rows[index:] if is_known(below.cells[0]) and below.cells != row.cells]
        return row if len(labels) < _MIN_LABELS else None
    return None


def _lists_fields(row: Row) -> bool:
    return not is_known(row.cells[0]) and bool(_LISTS_FIELDS.search(row.cells[0]))


def _has_data(row: Row) -> bool:
    return any(map(_DATA.match, row.cells))


def note_rows_above(rows_above_header: list[Row], strays: list[int]) -> None:
    """Add to `strays` the start of what looks like another table above the header."""
    wide_rows = [row for row in rows_above_header if len(row.filled()) >= _MIN_CELLS_OF_RECORD]
    if len(wide_rows) >= _MIN_ROWS_OF_TABLE:
        strays.append(wide_rows[0].line)


def read_below(header: Row, rows: Iterable[Row], strays: list[int]) -> Iterator[Entry]:
    """Return the entries of a sheet or a page, whose rows start above the header."""
    remaining = iter(rows)
    note_rows_above(list(takewhile(lambda row: row != header, remaining)), strays)
    return read(chain([header], remaining), strays, is_grid=True)


def read(
    rows: Iterable[Row], strays: list[int], *, has_line_end: bool = True, is_grid: bool = False
) -> Iterator[Entry]:
    """Yield an entry for each row after the first, and add to `strays` the line of any unknown text between them.

    Files may have been joined, so each further header starts a new table. In a grid no delimiter can go astray, so
    its rows may be of any width.
    """
    filled_rows = (row for row in rows if any(map(str.strip, row.cells)))
    table = _Table(next(filled_rows), strays, is_grid=is_grid)
    held = None
    for row in filled_rows:
        is_header = table.is_followed_by_header(row)
        if held:
            yield from table.entries(held, is_last=is_header, has_line_end=True)
        held = None if is_header else row
        if is_header:
            table = _Table(row, strays, is_grid=is_grid)
    if held:
        yield from table.entries(held, is_last=True, has_line_end=has_line_end)


class _Table:
    """The rows under one header."""

    def __init__(self, header: Row, strays: list[int], *, is_grid: bool) -> None:
        self._is_grid = is_grid
        self._header = header.cells
        self._layout = layout_of(tuple(header.cells))
        self._strays = strays
        self._has_short_rows = False
        self._doubts = (_NO_YEAR,) if _may_hide_year(self._layout) else ()
        """They go with the first record."""

    def is_followed_by_header(self, row: Row) -> bool:
        """Return whether the row is a header. A record too may have cells such as `Title` and `PubMed`."""
        if row.cells == self._header:
            return True
        if _has_data(row) or not names_title_and_more(row.cells):
            return False
        title = "".join(filled_cells(row.cells, self._layout.columns["title"])[:1])
        if is_known(title) or names_citation(row.cells):
            return True
        if len(title.split()) >= _MIN_WORDS_OF_TITLE:
            return False
        raise unreadable(row.line, "the row may be a record or a second header", "Add its year, or split the file")

    def entries(self, row: Row, *, is_last: bool, has_line_end: bool) -> Iterator[Entry]:
        """Yield the row's entry, unless it is filler. Refuse a row that does not fit the header."""
        filled = row.filled()
        if self._is_grid:
            row = row._replace(cells=row.cells + [""] * (self._layout.width - len(row.cells)))
        is_short = len(row.cells) < self._layout.width
        if len(filled) == 1 and self._is_filler(row, filled[0]):
            return
        if is_last and _is_total(filled):
            raise unreadable(row.line, "the row seems to be a total, and no record", "Delete it")
        if not self._is_grid and any(map(str.strip, row.cells[len(self._header) :])):
            raise unreadable(row.line, "the row has more cells than the header. A quotation mark may be missing")
        may_be_cut = not has_line_end and not self._has_short_rows
        if is_short and (len(filled) == 1 or may_be_cut):
            remedy = "Complete it, or delete it if it is no record"
            raise unreadable(row.line, "the row has fewer cells than the header", remedy)
        self._has_short_rows |= is_short
        entry = row_as_entry(row.line, row.cells, self._layout)
        yield entry._replace(doubts=(*self._doubts, *row.doubts, *entry.doubts))
        self._doubts = ()

    def _is_filler(self, row: Row, only_cell: str) -> bool:
        """Return whether a row with one filled cell is no record. One that might be is added to the strays."""
        if only_cell.lower() == _ABSTRACKR_DIVIDER:
            self._has_short_rows = True
            return True
        for name, dialect in DIALECTS.items():
            if dialect.start.match(only_cell):
                raise another_format(row.line, name)
        if self._layout.width == 1 or not FILLER.fullmatch(only_cell):
            return False
        if _SURELY_FILLER.fullmatch(only_cell):
            return True
        # In a whole row, `1984` may be a title or a PMID.
        columns = self._layout.columns
        if len(row.cells) >= self._layout.width and filled_cells(row.cells, columns["title"] + columns["pmid"]):
            return False
        self._strays.append(row.line)
        return True


def _may_hide_year(layout: Layout) -> bool:
    """Return whether no column is known to be the year's, while some are not known at all."""
    return not layout.columns["year"] and not all(map(is_known, layout.headings))


def _is_total(filled: list[str]) -> bool:
    """Return whether a row's filled cells are a word such as `Total` and then no more letters."""
    label, *others = filled
    has_letters = any(map(str.isalpha, "".join(others)))
    return bool(_TOTAL.fullmatch(label)) and not has_letters
