"""Write blocks in the Markdown that a PDF gives: one title, and tables with one header row."""

import re
from collections.abc import Iterator
from itertools import pairwise

from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.files.blocks import Block, Cell, Paragraph, Table

MOST_CELLS = 1_000_000
"""In one table, with the empty ones."""
_MOST_CHARACTERS = 6_000_000
"""The check of a quote that fails takes some hundred bytes of memory for each character of its paper's files."""
_DEEPEST_HEADING = 6
_MOST_HEADER_ROWS = 5
# A longer table is written in parts that each repeat the header, so that every row has its headings within reach.
_ROWS_IN_A_PART = 100
_MOST_ROWS_IN_A_PART = 140
_LOOKS_LIKE_MARKUP = re.compile(r"^(?=[#|>]|```|!\[|<!--)", re.MULTILINE)
# Such as `12`, `−0.4 (1.2)` or `<0.001`, but not `12 weeks`.
_VALUE = re.compile(r"[\W_]*\d(?:[\W\d_]|to|[eE](?=[-+]?\d)|<sup>[^<]*</sup>)*+")

_Position = tuple[int, int]


def to_markdown(blocks: list[Block]) -> str:
    """Return the blocks with an empty line between them."""
    levels = [block.level for block in blocks if isinstance(block, Paragraph) and block.text and block.level]
    # Only a title has level 1, so chapters of that level move down with all that is under them.
    shift = 1 if 1 in levels[1:] else 0
    parts = []
    length = 0
    for block in blocks:
        for part in _table_parts(block) if isinstance(block, Table) else [_paragraph(block, shift)]:
            length += len(part)
            if length > _MOST_CHARACTERS:
                raise UnreadablePdf("too_large")
            parts.append(part)
    markdown = "\n\n".join(filter(None, parts))
    return f"{markdown}\n" if markdown else ""


def is_value(text: str) -> bool:
    """Return whether a cell holds numbers and no words."""
    return bool(_VALUE.fullmatch(text))


def _paragraph(paragraph: Paragraph, shift: int = 0) -> str:
    if paragraph.level and paragraph.text:
        return "#" * min(paragraph.level + shift, _DEEPEST_HEADING) + f" {paragraph.text}"
    return _LOOKS_LIKE_MARKUP.sub(r"\\", paragraph.text)


class _Grid:
    """The cells of a table by the row and column at which each begins."""

    def __init__(self, table: Table) -> None:
        self.cells: dict[_Position, Cell] = {}
        self.origins: dict[_Position, _Position] = {}
        """For every place, where the cell begins that covers it."""
        for row, cells in enumerate(table.rows):
            column = 0
            for cell in cells:
                while (row, column) in self.origins:
                    column += 1
                self._put(cell, row, column, min(cell.rows, len(table.rows) - row))
                column += cell.columns
        filled = [position for position, cell in self.cells.items() if cell.text]
        self.rows = sorted({row for row, _ in filled})
        self.columns = sorted({column for _, column in filled})
        if len(self.rows) * len(self.columns) > MOST_CELLS:
            raise UnreadablePdf("too_large")

    def _put(self, cell: Cell, row: int, column: int, height: int) -> None:
        if len(self.origins) + height * cell.columns > MOST_CELLS:
            raise UnreadablePdf("too_large")
        self.cells[row, column] = cell
        for covered_row in range(row, row + height):
            for covered_column in range(column, column + cell.columns):
                self.origins[covered_row, covered_column] = (row, column)

    def texts(self, row: int) -> list[str]:
        """Return a row's texts. A merged cell's stands once, in its first place."""
        return [self.cells.get((row, column), Cell("")).text for column in self.columns]

    def heading(self, rows: list[int], column: int) -> str:
        """Return the texts of all the cells over a column, from the top down."""
        origins = dict.fromkeys(self.origins[row, column] for row in rows if (row, column) in self.origins)
        return " ".join(self.cells[origin].text for origin in origins if self.cells[origin].text)

    def spans_columns(self, row: int) -> bool:
        """Return whether a text of this row stands over several columns."""
        origins = [self.origins.get((row, column)) for column in self.columns]
        return any(left and left == right and self.cells[left].text for left, right in pairwise(origins))

    def is_banner(self, row: int) -> bool:
        """Return whether the row is one cell across the whole table."""
        return len({self.origins.get((row, column)) for column in self.columns}) == 1

    def has_values(self, row: int) -> bool:
        """Return whether most of the row's texts after the first are numbers."""
        texts = list(filter(None, self.texts(row)[1:]))
        return sum(map(is_value, texts)) > len(texts) / 2


def _table_parts(table: Table) -> Iterator[str]:
    """Yield the table. Cells across its top and its foot are its caption and notes, and become paragraphs."""
    grid = _Grid(table)
    inner = [index for index, row in enumerate(grid.rows) if not grid.is_banner(row)]
    first, end = (inner[0], inner[-1] + 1) if inner else (0, 0)
    for row in grid.rows[:first]:
        yield _paragraph(Paragraph(grid.texts(row)[0]))
    if inner:
        yield from _with_header(grid, grid.rows[first:end], table.header_rows)
    for row in grid.rows[end:]:
        yield _paragraph(Paragraph(grid.texts(row)[0]))


def _with_header(grid: _Grid, rows: list[int], marked_rows: int) -> Iterator[str]:
    depth = _header_depth(grid, rows, marked_rows)
    is_header = rows[0] < marked_rows or depth > 1 or not grid.has_values(rows[0])
    headings = [grid.heading(rows[:depth], column) for column in grid.columns] if is_header else grid.texts(rows[0])
    head = [_row(headings), "|" + "---|" * len(headings)]
    lines: list[str] = []
    is_long = is_header and len(rows) > _MOST_ROWS_IN_A_PART
    for row in rows[depth:]:
        texts = grid.texts(row)
        # A row without a label belongs to the one above it.
        if is_long and len(lines) >= (_ROWS_IN_A_PART if texts[0] else _MOST_ROWS_IN_A_PART):
            yield "\n".join(head + lines)
            lines = []
        lines.append(_row(texts))
    yield "\n".join(head + lines)


def _header_depth(grid: _Grid, rows: list[int], marked_rows: int) -> int:
    """Return how many rows make the header: the first, and each that tells apart the columns under a heading."""
    depth = 1
    while depth < min(len(rows) - 1, _MOST_HEADER_ROWS):
        row = rows[depth]
        label, *others = grid.texts(row)
        if not any(others) or (label and grid.has_values(row)):
            break
        # A heading may also go on in a further row, if the file counts that to the header.
        goes_on = depth > 1 and row < marked_rows and not label and not grid.spans_columns(row)
        if not goes_on and not grid.spans_columns(rows[depth - 1]):
            break
        depth += 1
    return depth


def _row(texts: list[str]) -> str:
    return "| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |"
