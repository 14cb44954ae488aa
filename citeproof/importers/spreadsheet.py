"""CSV and TSV: where the table starts, and how its text is split into rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from citeproof.importers import table
from citeproof.importers.decoding import Text, ends_with_line_end, lines
from citeproof.importers.fields import MAX_RECORD_CHARACTERS, Entry, too_many, unreadable
from citeproof.importers.spreadsheet_columns import labelled_entry
from citeproof.importers.stray_quotes import unfused
from citeproof.importers.table import Row
from citeproof_shared.errors import UserError

_DELIMITERS = ",\t;|"

Rows = list[tuple[int, list[str]]]
"""The cells of each row, after the line on which it starts."""


class Header(NamedTuple):
    """Where a table starts, and how it is laid out."""

    line: int
    delimiter: str
    is_sideways: bool = False
    """Embase can write a row for each field."""


def find_header(opening: str) -> Header | None:
    """Return the first line with a title's heading and another. Failing that, return one with the title's alone."""
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    opening_lines = opening.split("\n")[: table.MAX_PREAMBLE_ROWS]
    rows_by_delimiter = {delimiter: _each_as_row(opening_lines, delimiter) for delimiter in _DELIMITERS}
    return (
        _first_header(rows_by_delimiter, table.find_full_header)
        or _sideways_header(opening)
        or _first_header(rows_by_delimiter, table.find_title_header)
    )


def rows_from_header(text: Text, find: Callable[[list[Row]], Row | None], most: int) -> Iterator[Row] | None:
    """Return the rows of a table that is no search export, from the header that `find` accepts, if there is one."""
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    opening_lines = [line.rstrip("\n") for line in islice(lines(text), table.MAX_PREAMBLE_ROWS)]
    header = _first_header({delimiter: _each_as_row(opening_lines, delimiter) for delimiter in _DELIMITERS}, find)
    return _split_rows(text, header, most) if header else None


def _first_header(rows_by_delimiter: dict[str, list[Row]], find: Callable[[list[Row]], Row | None]) -> Header | None:
    """Return the earliest header that `find` accepts, with the delimiter that gives it most cells."""
    found = {delimiter: row for delimiter, rows in rows_by_delimiter.items() if (row := find(rows))}
    if not found:
        return None
    delimiter = min(found, key=lambda delimiter: (found[delimiter].line, -len(found[delimiter].cells)))
    return Header(found[delimiter].line, delimiter)


def _sideways_header(opening: str) -> Header | None:
    """Return where Embase's table with a row for each field starts, if the text has one."""
    title_row = re.search(r'^"?(?:ORIGINAL )?TITLE"?([,\t;|])', opening, re.MULTILINE | re.IGNORECASE)
    if not title_row:
        return None
    delimiter = title_row[1]
    if not re.search(f'^"?AUTHOR NAMES"?{re.escape(delimiter)}', opening[title_row.end() :], re.MULTILINE):
        return None
    return Header(opening.count("\n", 0, title_row.start()) + 1, delimiter, is_sideways=True)


def has_rows(opening: str, header: Header) -> bool:
    """Return whether a table follows the header, which may otherwise be a line that lists the exported fields."""
    first, *below = _each_as_row(opening.split("\n")[header.line - 1 :], header.delimiter)
    widths = {len(row.cells) for row in below if row.filled()}
    return bool(widths) if table.find_full_header([first]) else len(first.cells) in widths


def _each_as_row(text_lines: list[str], delimiter: str) -> list[Row]:
    """Split each line by itself, since a preamble need not pair its quotation marks."""
    rows = []
    for number, line in enumerate(text_lines, 1):
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        rows.append(Row(number, cells))
    return rows


def read(text: Text, header: Header, most: int, strays: list[int]) -> Iterator[Entry]:
    """Yield an entry for each row, and add to `strays` the line of any unknown text between them."""
    preamble = list(islice(lines(text), header.line - 1))
    table.note_rows_above(_each_as_row(preamble, header.delimiter), strays)
    rows = _split_rows(text, header, most)
    if header.is_sideways:
        return _read_sideways(rows)
    return table.read(unfused(rows, header.delimiter), strays, has_line_end=ends_with_line_end(text))


def _table_lines(text: Text, header: Header) -> Iterator[str]:
    """Return the lines from the header on, with their line ends."""
    return islice(lines(text), header.line - 1, None)


def _split_rows(text: Text, header: Header, most: int) -> Iterator[Row]:
    """Return the rows from the header on, once a first pass has shown how they are quoted."""
    if header.delimiter == "\t" and _is_unquoted_tsv(text, header):
        numbered_lines = enumerate(_table_lines(text, header), header.line)
        return (Row(number, line.rstrip("\n").split("\t")) for number, line in numbered_lines)
    try:
        filled_rows = sum(1 for row in _parse_csv(text, header, strict=True) if any(row.cells))
    except UserError:
        # Some databases do not double their quotation marks, which is harmless while each row keeps its shape.
        with suppress(UserError):
            if _rows_keep_their_shape(text, header):
                return _parse_csv(text, header, strict=False)
        raise
    if filled_rows - 1 > most and not header.is_sideways:
        raise too_many()
    return _parse_csv(text, header, strict=True)


def _parse_csv(text: Text, header: Header, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(_table_lines(text, header), delimiter=header.delimiter, strict=strict, skipinitialspace=True)
    line = header.line
    try:
        for cells in reader:
            yield Row(line, cells)
            line = header.line + reader.line_num
    except csv.Error:
        raise unreadable(line, "a quotation mark in this row is not closed or not doubled") from None


def _rows_keep_their_shape(text: Text, header: Header) -> bool:
    """Return whether all rows are equally wide, each is one line, and the last one is ended."""
    widths = Counter(len(row.cells) for row in _parse_csv(text, header, strict=False) if row.cells)
    line_count = sum(1 for line in _table_lines(text, header) if line.strip("\n"))
    return len(widths) == 1 and widths.total() == line_count and ends_with_line_end(text)


def _is_unquoted_tsv(text: Text, header: Header) -> bool:
    """Return whether each line is a whole row, and quotation marks are plain text.

    Web of Science quotes nothing, so that a title may start with a quotation mark.
    """
    header_tabs = next(_table_lines(text, header)).rstrip().count("\t")
    has_plain_quote = False
    for line in _table_lines(text, header):
        if line.strip() and line.count("\t") < header_tabs:
            return False
        if '"' in line and not has_plain_quote:
            cells = line.rstrip("\n").split("\t")
            has_plain_quote = any(cell.startswith('"') and not _is_quoted_as_csv(cell) for cell in cells)
    return has_plain_quote


def _is_quoted_as_csv(cell: str) -> bool:
    """Return whether a cell that starts with a quotation mark ends with another, and doubles those in between."""
    inside = cell[1:-1]
    return len(cell) > 1 and cell.endswith('"') and '"' not in inside.replace('""', "")


def _read_sideways(rows: Iterator[Row]) -> Iterator[Entry]:
    """Yield the entries of a table with a row for each field. Its first field opens each record."""
    first_line = 0
    record: dict[str, list[str]] = {}
    for row in rows:
        if not row.filled():
            continue
        field, *cells = row.cells
        if field == next(iter(record), None):
            yield labelled_entry(first_line, record)
            record = {}
        if not record:
            first_line = row.line
        record[field] = list(filter(None, cells))
    yield labelled_entry(first_line, record)
