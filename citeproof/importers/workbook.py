"""Excel workbooks. Every sheet that has a table of records is read."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import islice
from typing import TYPE_CHECKING

from citeproof.importers import archive, table
from citeproof.importers.decoding import tidied
from citeproof.importers.fields import Entry, reference
from citeproof.importers.table import Row
from citeproof_shared.errors import UserError

if TYPE_CHECKING:
    from openpyxl import Workbook

MAX_UNPACKED_BYTES = 100_000_000
"""All the texts of a workbook are in memory while it is read."""
_MAX_ROWS = 1_048_576
"""Excel's own limit."""


def read(data: bytes, strays: list[int], notes: list[str]) -> Iterator[Entry]:
    """Yield the entries of all sheets, and add to `notes` which were read. An entry's line is its row."""
    book = _open(data)
    names = [sheet.title for sheet in book.worksheets]
    openings = {name: list(islice(_rows(book, name), table.MAX_PREAMBLE_ROWS)) for name in names}
    headers = _find_headers(openings)
    for name, opening in openings.items():
        if name not in headers:
            if opening:
                notes.append(f'The sheet "{name}" has no header row with a Title column, and was not read.')
            continue
        count = 0
        try:
            for entry in table.read_below(headers[name], _rows(book, name), strays):
                reference(entry)  # A refusal must name the sheet.
                count += 1
                yield entry
        except UserError as error:
            raise UserError(error.code, f'Sheet "{name}": {error.message}') from error
        if len(headers) > 1:
            notes.append(f'The sheet "{name}" gave {count} of the records.')


def tables(data: bytes, find: Callable[[list[Row]], Row | None]) -> dict[str, Iterator[Row]]:
    """Return the rows of each sheet from the header that `find` accepts, by the names of the sheets that have one."""
    packed = archive.Archive(data)
    if not packed.is_workbook or packed.unpacked_bytes > MAX_UNPACKED_BYTES:
        raise UserError("invalid_export", "It is an archive, or a very large workbook. Give the table as a CSV file.")
    book = _open(data)
    found: dict[str, Iterator[Row]] = {}
    for sheet in book.worksheets:
        opening = list(islice(_rows(book, sheet.title), table.MAX_PREAMBLE_ROWS))
        if header := find(opening):
            found[sheet.title] = islice(_rows(book, sheet.title), opening.index(header), None)
    return found


def _find_headers(openings: dict[str, list[Row]]) -> dict[str, Row]:
    """Return the header of each sheet that has one. A title's heading alone counts only if no sheet has more."""
    for find in (table.find_full_header, table.find_title_header):
        if headers := {name: header for name, rows in openings.items() if (header := find(rows))}:
            return headers
    raise UserError("invalid_export", "No sheet of the workbook has a header row with a Title column. Add one.")


def _open(data: bytes) -> "Workbook":
    import openpyxl

    # It warns of styles and extensions that it would lose on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    with _refusing_damage():
        return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)


def _rows(book: "Workbook", name: str) -> Iterator[Row]:
    """Yield the rows that are not blank."""
    from openpyxl.utils.escape import unescape

    sheet = book[name]
    # Some programs state too small a size, and the rows beyond it would be left out.
    sheet.reset_dimensions()
    with _refusing_damage():
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _MAX_ROWS:
                raise ValueError(number)
            cells = [tidied(unescape(value)) if isinstance(value, str) else _as_text(value) for value in values]
            if any(map(str.strip, cells)):
                yield Row(number, cells)


def _as_text(value: object) -> str:
    """Return a cell's value, whatever its format shows of it."""
    if value is None:
        return ""
    if isinstance(value, date):
        return value.isoformat().partition("T")[0]
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    """Turn openpyxl's failures into a refusal. It has no class for them, and raises whatever the damage causes."""
    try:
        yield
    except (*archive.DAMAGE, SyntaxError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        message = "The workbook is damaged, or declares XML entities. Save it again in Excel, or as CSV UTF-8."
        raise UserError("invalid_export", message) from error
