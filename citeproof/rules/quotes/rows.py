"""Read single rows of a Markdown table, as far as the matching of quotes needs them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citeproof.rules.tables.grid import BAR, is_value, line_at, split_cells

_BRACKETED = re.compile(r"[(\[][^|]*[)\]](?:[*†‡\\]|<sup>[^<]*</sup>)*")
_PAIR_OF_ROWS = re.compile(r"^(?=(\|.*)\n(\|[^|\n]*\|[ |]*[(\[].*))", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """The text between two bars, without the spaces around it."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_value(self) -> bool:
        """Whether it holds numbers, and is no label such as `12 weeks`."""
        return is_value(self.text)


@dataclass(frozen=True)
class Row:
    """One line of a table."""

    cells: list[Cell]
    start: int
    end: int

    @property
    def values(self) -> list[Cell]:
        """The cells that hold numbers. The first cell is a label, whatever it holds."""
        return [cell for cell in self.cells[1:] if cell.is_value]

    @property
    def labels(self) -> list[Cell]:
        """The filled cells before the first value, or the first cell in a row of words."""
        values = self.values
        leading = [cell for cell in self.cells if cell.start < values[0].start] if values else self.cells[:1]
        return [cell for cell in leading if cell.text]

    @property
    def is_rule(self) -> bool:
        return all("---" in cell.text for cell in self.cells)

    @property
    def is_group_label(self) -> bool:
        """Whether it has a label and nothing else. A label that goes on from the row above does not count."""
        label, *others = (cell.text for cell in self.cells)
        return bool(label) and not label[0].islower() and label[0] != "(" and not any(others)


def row_at(text: str, offset: int) -> Row | None:
    """Return the row that this offset lies in, or None if its line is no row."""
    line = line_at(text, offset)
    if line is None or not line.text.lstrip().startswith("|"):
        return None
    return Row([Cell(piece.text, piece.span[0]) for piece in split_cells(line, BAR)], *line.span)


def rows_between(text: str, first: Row, last: Row) -> list[Row]:
    """Return the rows that stand between two others."""
    rows = []
    offset = first.end + 1
    while offset < last.start:
        if row := row_at(text, offset):
            rows.append(row)
        offset = text.index("\n", offset) + 1
    return rows


def folded_rows(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each row that has bracketed values in the row under it as one row, with the start and end of the two.

    `| Pain | 5.2 |` over `| | (1.1) |` becomes `| Pain | 5.2 (1.1) |`.
    """
    for pair in _PAIR_OF_ROWS.finditer(text):
        upper = row_at(text, pair.start(1))
        lower = row_at(text, pair.start(2))
        if upper and lower and _goes_on_in(upper, lower):
            cells = [f"{above.text} {below.text}" for above, below in zip(upper.cells, lower.cells, strict=True)]
            filled = [cell for cell in upper.cells + lower.cells if cell.text]
            yield f"| {' | '.join(cells)} |", filled[0].start, filled[-1].end


def _goes_on_in(upper: Row, lower: Row) -> bool:
    """Return whether the lower row has only the rest of a label, and brackets under values."""
    if len(upper.cells) != len(lower.cells) or lower.cells[0].text[:1].isupper():
        return False
    pairs = zip(upper.cells[1:], lower.cells[1:], strict=True)
    return all(above.is_value and _BRACKETED.fullmatch(below.text) for above, below in pairs if below.text)
