"""A table in HTML, which is what CNKI's `.xls` file is."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import islice

from citeproof.importers import table
from citeproof.importers.decoding import Text, blocks, tidied
from citeproof.importers.fields import MAX_RECORD_CHARACTERS, Entry, too_long, unreadable
from citeproof.importers.table import Row
from citeproof_shared.errors import UserError

START = re.compile(r"\A\s*<(?:!doctype html|html|head|meta|style|body|table)\b", re.IGNORECASE)


def read(text: Text, strays: list[int]) -> Iterator[Entry]:
    """Return an entry for each row under the header."""
    header = table.find_full_header(list(islice(_rows(text, []), table.MAX_PREAMBLE_ROWS)))
    if header is None:
        raise UserError("invalid_export", "It is a web page with no table of records. Export the search as RIS or CSV.")
    return table.read_below(header, _rows(text, strays), strays)


def _rows(text: Text, strays: list[int]) -> Iterator[Row]:
    parser = _RowParser(strays)
    characters_in_row = 0
    for block in blocks(text):
        parser.feed(block)
        characters_in_row = 0 if parser.rows else characters_in_row + len(block)
        if characters_in_row > MAX_RECORD_CHARACTERS:
            raise too_long(parser.line)
        yield from parser.rows
        parser.rows.clear()
    parser.close()
    if parser.open_tables:
        raise unreadable(parser.line, "the table is not closed, so the file seems to be cut short")


class _RowParser(HTMLParser):
    """Collects the rows of all tables. The end tags of rows and cells may be left out."""

    def __init__(self, strays: list[int]) -> None:
        super().__init__()
        self._strays = strays
        self._has_had_row = False
        self.rows: list[Row] = []
        self.open_tables = 0
        self.line = 1
        """Where the present row starts."""
        self._cells: list[list[str]] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "table":
            self.open_tables += 1
        elif tag == "tr":
            self._end_row()
            self.line, _ = self.getpos()
        elif tag in ("td", "th"):
            self._cells.append([])
        elif tag in ("br", "p"):
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == "table" and self.open_tables:
            self.open_tables -= 1
        if tag in ("tr", "table"):
            self._end_row()

    def handle_data(self, data: str) -> None:
        if self._cells:
            self._cells[-1].append(data)
        elif self._has_had_row and data.strip():
            line, _ = self.getpos()
            self._strays.append(line)

    def _end_row(self) -> None:
        if self._cells:
            self._has_had_row = True
            self.rows.append(Row(self.line, [tidied("".join(parts)).strip() for parts in self._cells]))
        self._cells = []
