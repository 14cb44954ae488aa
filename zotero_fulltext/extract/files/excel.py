"""Excel workbooks, as they are shown: each sheet is a section, and hidden sheets, rows and columns are left out."""

import io
import re
import warnings
from bisect import bisect_left, bisect_right
from datetime import datetime, time, timedelta
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.packaging.relationship import get_dependents
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange

from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.files.blocks import Cell, Inline, Paragraph, Reading, Script, line_of
from zotero_fulltext.extract.files.colours import BLACK, WHITE, Colour, blends_in, from_hex
from zotero_fulltext.extract.files.number_formats import hides_text, shown_date, shown_number, shown_time
from zotero_fulltext.extract.files.opening import ARCHIVE_DAMAGE, open_archive, parse_xml, refuse_locked_office_file
from zotero_fulltext.extract.files.sheets import Row, blocks_of
from zotero_fulltext.extract.files.writing import MOST_CELLS

_Position = tuple[int, int]

_SCRIPTS: dict[str | None, Script] = {"superscript": "sup", "subscript": "sub"}
_DAMAGE = (*ARCHIVE_DAMAGE, SyntaxError, LookupError, TypeError, AttributeError, ArithmeticError)
"""openpyxl has no class for its failures, and raises whatever the damage causes."""
_SHEET_LEVEL = 2
_LAST_COLUMN = 16_384
_SMALLEST_TEXT_POINTS = 2.5
_THEME_COLOURS = {0: WHITE, 1: BLACK}
_NO_COLOUR = "00000000"
"""What openpyxl gives for a fill that states no colour."""
_NOT_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")


def read(data: bytes) -> Reading:
    """Return the sheets of a workbook. A formula gives the result that was saved with it."""
    refuse_locked_office_file(data)
    archive = open_archive(data)
    # It warns of styles and extensions that it would lose on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    reading = Reading()
    try:
        book = openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True
        )
        parts = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        is_calculated = not any(_NOT_CALCULATED.search(archive.read(name)) for name in parts)
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                reading.has_hidden_text = True
            elif rows := _Sheet(sheet, reading, is_calculated=is_calculated).rows():
                reading.blocks += [Paragraph(line_of(sheet.title), _SHEET_LEVEL), *blocks_of(rows)]
    except _DAMAGE as error:
        raise UnreadablePdf("corrupt") from error
    return reading


class _Parser(WorkSheetParser):
    """Says of each cell whether it is a formula."""

    def parse_cell(self, element: Any) -> Any:
        return super().parse_cell(element), element.find(FORMULA_TAG) is not None


class _Sheet:
    """The texts of one sheet, by row and column.

    It is read with openpyxl's own parser. The public ways either lose merged cells, hidden rows and superscripts, or
    make an object for every empty place of the sheet.
    """

    def __init__(self, sheet: Any, reading: Reading, *, is_calculated: bool) -> None:
        self._reading = reading
        book = sheet.parent
        self._palette = book._colors
        filled = []
        with sheet._get_source() as source:
            self._parser: Any = _Parser(
                source,
                sheet._shared_strings,
                data_only=True,
                epoch=book.epoch,
                date_formats=book._date_formats,
                timedelta_formats=book._timedelta_formats,
                rich_text=True,
            )
            for _, cells in self._parser.parse():
                for fields, is_formula in cells:
                    # A script saves 0 or nothing as a formula's result, and asks Excel to calculate on opening.
                    if is_formula and not is_calculated and not fields["value"]:
                        reading.has_uncalculated_formulas = True
                    elif fields["value"] is not None:
                        filled.append(ReadOnlyCell(sheet, **fields))
        self._styled_ranges = _tables(sheet) + [each for rule in self._parser.formatting for each in rule.sqref.ranges]
        """Where a table's style or a condition may colour the cells."""
        self._texts: dict[_Position, str] = {(cell.row, cell.column): self._shown(cell) for cell in filled}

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
        if is_text and hides_text(cell.number_format):
            self._reading.has_hidden_text = True
            return ""
        inline = Inline()
        for piece in value if isinstance(value, CellRichText) else [_as_text(value, cell.number_format)]:
            font = piece.font if isinstance(piece, TextBlock) else cell.font
            if self._is_invisible(font, cell):
                self._reading.has_hidden_text = True
                inline.write(" ")
            else:
                inline.write(unescape(str(piece)), _SCRIPTS.get(font.vertAlign, ""), is_struck=bool(font.strike))
        return inline.take()

    def _is_invisible(self, font: Any, cell: Any) -> bool:
        """Return whether text in this font is tiny, or has the colour of the cell."""
        if font.sz is not None and font.sz < _SMALLEST_TEXT_POINTS:
            return True
        colour = BLACK if font.color is None else self._colour(font.color)
        if cell.fill.fill_type == "solid" and cell.fill.fgColor.value != _NO_COLOUR:
            blends = font.color == cell.fill.fgColor or blends_in(colour, self._colour(cell.fill.fgColor))
        else:
            blends = not cell.fill.fill_type and blends_in(colour, WHITE)
        return blends and not any(cell.coordinate in each for each in self._styled_ranges)

    def _colour(self, stated: Any) -> Colour | None:
        if stated.tint:
            return None
        if stated.type == "theme":
            return _THEME_COLOURS.get(stated.theme)
        if stated.type == "indexed" and stated.indexed < len(self._palette):
            return from_hex(self._palette[stated.indexed])
        return from_hex(stated.rgb) if stated.type == "rgb" else None


def _tables(sheet: Any) -> list[CellRange]:
    """Return the ranges that are formatted as tables."""
    archive = sheet.parent._archive
    folder, _, name = sheet._worksheet_path.rpartition("/")
    path = f"{folder}/_rels/{name}.rels"
    related = get_dependents(archive, path) if path in archive.namelist() else []
    parts = [each.target for each in related if each.Type.endswith("/table")]
    return [CellRange(parse_xml(archive.read(part)).attrib["ref"]) for part in parts]


def _is_hidden(stated: dict[str, str], size: str) -> bool:
    return stated.get("hidden") in ("1", "true") or float(stated.get(size, 1)) == 0


def _as_text(value: object, number_format: str) -> str:
    """Return a value as its format shows it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return shown_number(value, number_format)
    if isinstance(value, datetime):
        return shown_date(value, number_format)
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    if isinstance(value, timedelta):
        return shown_time(value, number_format)
    return str(value)
