"""CSV and TSV, whose columns are known by their headings."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from citeproof.importers.fields import FILLER, Entry, too_many, unreadable
from citeproof.importers.spreadsheet_columns import filled_cells, find_columns, is_header, known_headings, row_as_entry
from citeproof_shared.errors import UserError
from citeproof_shared.folding import title_key

_DELIMITERS = ",\t;|"
_MAX_PREAMBLE_LINES = 200
_MAX_CELL_CHARACTERS = 2**31 - 1
"""The highest limit that the `csv` module takes on every platform."""
_LINE = re.compile(r".*\n|.+")
_TOTAL = re.compile(r"(?:grand )?(?:total|sum|summe|count)\W*", re.IGNORECASE)
_LISTS_FIELDS = re.compile(r":|field|search|export|column|query", re.IGNORECASE)
"""Marks a line of the preamble that only looks like a header, such as `Searched in: Abstract, Title`."""
_SURELY_FILLER = re.compile(r"\d+\.|```\w*|link to .*https?://.*", re.IGNORECASE)
"""The filler that cannot be a title or a PMID."""

Rows = list[tuple[int, list[str]]]
"""The cells of each row, after the line on which it starts."""


class Header(NamedTuple):
    """Where a table starts, and how it is laid out."""

    line: int
    delimiter: str
    is_sideways: bool = False
    """Embase can write a row for each field."""


def find_header(opening: str) -> Header | None:
    """Return the first line with a title's heading and another.

    Failing that, return the first that lists fields or has only the title's heading.
    """
    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    lines = opening.split("\n")[:_MAX_PREAMBLE_LINES]
    fallback = None
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            known = known_headings(cells)
            if not known:
                continue
            is_preamble = title_key(cells[0]) not in known and _LISTS_FIELDS.search(cells[0])
            if len(known) > 1 and not is_preamble:
                return Header(number, delimiter)
            if fallback is None:
                fallback = Header(number, delimiter, _is_sideways(lines[number:], delimiter))
    return fallback


def _is_sideways(lines_after_title: list[str], delimiter: str) -> bool:
    """Return whether a heading starts a row, as when Embase writes a row for each field."""
    authors_row = re.compile(f'"?AUTHOR NAMES"?{re.escape(delimiter)}')
    return any(map(authors_row.match, lines_after_title))


def read(text: str, header: Header, most: int, strays: list[int]) -> Iterator[Entry]:
    """Yield an entry for each row, and add to `strays` the line of any unknown text between them.

    Files may have been joined, so each further header starts a new table.
    """
    rows = [(line, row) for line, row in _split_rows(text, header, most) if any(map(str.strip, row))]
    if header.is_sideways:
        rows = _transpose(rows)
    _, first_header = rows[0]
    table_starts = [i for i, (_, row) in enumerate(rows) if row == first_header or is_header(row)]
    for start, end in pairwise([*table_starts, len(rows)]):
        _, headings = rows[start]
        has_line_end = end < len(rows) or text.endswith("\n")
        yield from _read_table(headings, rows[start + 1 : end], strays, has_line_end=has_line_end)


def _read_table(headings: list[str], body: Rows, strays: list[int], *, has_line_end: bool) -> Iterator[Entry]:
    """Yield the entries under one header. `has_line_end` says whether a line end follows the last row."""
    heading_keys = list(map(title_key, headings))
    columns = find_columns(heading_keys)
    width = max(i for i, key in enumerate(heading_keys) if key) + 1
    for line, row in body:
        filled = list(filter(None, map(str.strip, row)))
        is_short = len(row) < width
        if len(filled) == 1 and width > 1 and FILLER.fullmatch(filled[0]):
            if _SURELY_FILLER.fullmatch(filled[0]):
                continue
            # In a whole row, `1984` may be a title or a PMID.
            if is_short or not filled_cells(row, columns["title"] + columns["pmid"]):
                strays.append(line)
                continue
        is_last = line == body[-1][0]
        if is_last and _is_total(filled):
            raise unreadable(line, "the row seems to be a total, and no record", "Delete it")
        if any(map(str.strip, row[len(headings) :])):
            raise unreadable(line, "the row has more cells than the header. A quotation mark may be missing")
        may_be_cut = is_last and not has_line_end and _are_all_whole(body[:-1], width)
        if is_short and (len(filled) == 1 or may_be_cut):
            raise unreadable(
                line, "the row has fewer cells than the header", "Complete it, or delete it if it is no record"
            )
        yield row_as_entry(line, row, columns)


def _is_total(filled: list[str]) -> bool:
    """Return whether a row's filled cells are a word such as `Total` and then no more letters."""
    label, *others = filled
    has_letters = any(map(str.isalpha, "".join(others)))
    return bool(_TOTAL.fullmatch(label)) and not has_letters


def _are_all_whole(rows: Rows, width: int) -> bool:
    return all(len(row) >= width for _, row in rows)


def _table_lines(text: str, header: Header) -> Iterator[str]:
    """Return the lines from the header on, with their line ends, and without copying the whole text."""
    lines = (match[0] for match in _LINE.finditer(text))
    return islice(lines, header.line - 1, None)


def _split_rows(text: str, header: Header, most: int) -> Rows:
    """Split the text into rows of cells, from the header on."""
    if header.delimiter == "\t" and _is_unquoted_tsv(text, header):
        if text.count("\n") > most + header.line:
            raise too_many()
        numbered_lines = enumerate(_table_lines(text, header), header.line)
        return [(number, line.rstrip("\n").split("\t")) for number, line in numbered_lines]
    try:
        return _parse_csv(text, header, most, strict=True)
    except UserError:
        # Some databases do not double their quotation marks, which is harmless while each row keeps its shape.
        with suppress(UserError):
            rows = [(line, row) for line, row in _parse_csv(text, header, most, strict=False) if row]
            if _rows_keep_their_shape(rows, text, header):
                return rows
        raise


def _parse_csv(text: str, header: Header, most: int, *, strict: bool) -> Rows:
    reader = csv.reader(_table_lines(text, header), delimiter=header.delimiter, strict=strict, skipinitialspace=True)
    rows: Rows = []
    line = header.line
    max_filled_rows = most + 1  # The header is one of them.
    filled_rows = 0
    try:
        for row in reader:
            rows.append((line, row))
            line = header.line + reader.line_num
            if any(row):
                filled_rows += 1
            if filled_rows > max_filled_rows and not header.is_sideways:
                raise too_many()
    except csv.Error:
        raise unreadable(line, "a quotation mark in this row is not closed or not doubled") from None
    return rows


def _rows_keep_their_shape(rows: Rows, text: str, header: Header) -> bool:
    """Return whether all rows are equally wide, each is one line, and the last one is ended."""
    widths = {len(row) for _, row in rows}
    line_count = sum(1 for line in _table_lines(text, header) if line.strip("\n"))
    return len(widths) == 1 and len(rows) == line_count and text.endswith("\n")


def _is_unquoted_tsv(text: str, header: Header) -> bool:
    """Return whether each line is a whole row, and quotation marks are plain text.

    Web of Science quotes nothing, so that a title may start with a quotation mark.
    """
    header_tabs = next(_table_lines(text, header)).rstrip().count("\t")
    if any(line.count("\t") < header_tabs for line in _table_lines(text, header) if line.strip()):
        return False
    for line in _table_lines(text, header):
        if '"' not in line:
            continue
        for cell in line.rstrip("\n").split("\t"):
            if cell.startswith('"') and not _is_quoted_as_csv(cell):
                return True
    return False


def _is_quoted_as_csv(cell: str) -> bool:
    """Return whether a cell that starts with a quotation mark ends with another, and doubles those in between."""
    inside = cell[1:-1]
    return len(cell) > 1 and cell.endswith('"') and '"' not in inside.replace('""', "")


def _transpose(rows: Rows) -> Rows:
    """Turn a row for each field into a header and a row for each record."""
    _, first_row = rows[0]
    first_field = first_row[0]
    records: list[tuple[int, dict[str, str]]] = []
    for line, (field, *cells) in rows:
        if field == first_field:
            records.append((line, {}))
        _, record = records[-1]
        record[field] = "; ".join(filter(None, cells))
    headings = list(dict.fromkeys(row[0] for _, row in rows))
    table = [(0, headings)]
    for line, record in records:
        table.append((line, [record.get(heading, "") for heading in headings]))
    return table
