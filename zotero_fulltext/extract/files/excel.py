"""Excel workbooks, as they are shown: each sheet is a section, and hidden sheets, rows and columns are left out."""

import io
import warnings
from bisect import bisect_left, bisect_right
from datetime import datetime, time
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.files.blocks import Cell, Inline, Paragraph, Reading, Script, line_of
from zotero_fulltext.extract.files.number_formats import hides_text, shown_number
from zotero_fulltext.extract.files.opening import ARCHIVE_DAMAGE, open_archive, refuse_locked_office_file
from zotero_fulltext.extract.files.sheets import Row, blocks_of
from zotero_fulltext.extract.files.writing import MOST_CELLS

_Position = tuple[int, int]

_SCRIPTS: dict[str | None, Script] = {"superscript": "sup", "subscript": "sub"}
_DAMAGE = (*ARCHIVE_DAMAGE, SyntaxError, LookupError, TypeError, AttributeError, ArithmeticError)
"""openpyxl has no class for its failures, and raises whatever the damage causes."""
_SHEET_LEVEL = 2
_LAST_COLUMN = 16_384


def read(data: bytes) -> Reading:
    """Return the sheets of a workbook. A formula gives the result that was saved with it."""
    refuse_locked_office_file(data)
    open_archive(data)
    # It warns of styles and extensions that it would lose on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    reading = Reading()
    try:
        book = openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True
        )
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                reading.has_hidden_text = True
            elif rows := _Sheet(sheet, reading).rows():
                reading.blocks += [Paragraph(line_of(sheet.title), _SHEET_LEVEL), *blocks_of(rows)]
    except _DAMAGE as error:
        raise UnreadablePdf("corrupt") from error
    return reading


class _Sheet:
    """The texts of one sheet, by row and column.

    It is read with openpyxl's own parser. The public ways either lose merged cells, hidden rows and superscripts, or
    make an object for every empty place of the sheet.
    """

    def __init__(self, sheet: Any, reading: Reading) -> None:
        self._texts: dict[_Position, str] = {}
        self._reading = reading
        book = sheet.parent
        with sheet._get_source() as source:
            self._parser: Any = WorkSheetParser(
                source,
                sheet._shared_strings,
                data_only=True,
                epoch=book.epoch,
                date_formats=book._date_formats,
                timedelta_formats=book._timedelta_formats,
                rich_text=True,
            )
            for _, cells in self._parser.parse():
                for fields in cells:
                    if fields["value"] is not None:
                        self._texts[fields["row"], fields["column"]] = self._shown(ReadOnlyCell(sheet, **fields))

    def rows(self) -> list[Row]:
        """Return the rows and columns that are shown and not empty. One empty row stands for each gap."""
        hidden_rows = {int(row) for row, stated in self._parser.row_dimensions.items() if _is_hidden(stated, "ht")}
        hidden_columns: set[int] = set()
        for stated in self._parser.column_dimensions.values():
            if _is_hidden(stated, "width"):
                hidden_columns.update(range(int(stated["min"]), min(int(stated["max"]), _LAST_COLUMN) + 1))
        filled = [position for position, text in self._texts.items() if text]
        shown = [(row, column) for row, column in filled if row not in hidden_rows and column not in hidden_columns]
        self._reading.has_hidden_text |= len(shown) < len(filled)
        rows = sorted({row + below for row, _ in shown for below in (0, 1)} - hidden_rows)
        columns = sorted({column for _, column in shown})
        if len(rows) * len(columns) > MOST_CELLS:
            raise UnreadablePdf("too_large")

        cells = {(row, column): Cell(self._texts.get((row, column), "")) for row in rows for column in columns}
        for merged in self._parser.merged_cells.mergeCell if self._parser.merged_cells else []:
            own_rows = rows[bisect_left(rows, merged.min_row) : bisect_right(rows, merged.max_row)]
            own_columns = columns[bisect_left(columns, merged.min_col) : bisect_right(columns, merged.max_col)]
            places = [(row, column) for row in own_rows for column in own_columns]
            for place in places:
                cells.pop(place, None)
            if places:
                text = self._texts.get((merged.min_row, merged.min_col), "")
                cells[places[0]] = Cell(text, len(own_columns), len(own_rows))
        return [[cells[row, column] for column in columns if (row, column) in cells] for row in rows]

    def _shown(self, cell: Any) -> str:
        value = cell.value
        is_text = isinstance(value, str | CellRichText)
        if (_is_white(cell.font.color) and not cell.fill.fill_type) or (is_text and hides_text(cell.number_format)):
            self._reading.has_hidden_text = True
            return ""
        inline = Inline()
        for piece in value if isinstance(value, CellRichText) else [_as_text(value, cell.number_format)]:
            font = piece.font if isinstance(piece, TextBlock) else cell.font
            inline.write(unescape(str(piece)), _SCRIPTS.get(font.vertAlign, ""), is_struck=bool(font.strike))
        return inline.take()


def _is_hidden(stated: dict[str, str], size: str) -> bool:
    return stated.get("hidden") in ("1", "true") or float(stated.get(size, 1)) == 0


def _is_white(colour: Any) -> bool:
    if colour is None:
        return False
    if colour.type == "theme":
        return bool(colour.theme == 0 and colour.tint == 0)  # The theme's background.
    return bool(colour.type == "rgb" and colour.rgb.upper().endswith("FFFFFF"))


def _as_text(value: object, number_format: str) -> str:
    """Return a value as its format shows it. A date has its year first, since Excel's order varies by country."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return shown_number(value, number_format)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)
