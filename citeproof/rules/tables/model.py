"""The parts of a table. Every span is of the whole text that the table stands in."""

from dataclasses import dataclass
from typing import NamedTuple

Span = tuple[int, int]


class Piece(NamedTuple):
    """A stretch of the text, such as one cell, a caption or a footnote."""

    text: str
    span: Span


@dataclass(frozen=True, eq=False)
class Cell:
    """One cell that holds a value, or is empty where a value could stand."""

    text: str
    span: Span
    row: int
    column: int
    labels: tuple[Piece, ...]
    """The labels to its left. One that spans several rows is repeated in each."""
    group: tuple[Piece, ...]
    """The labels of the rows that it is listed under. Markdown does not show where a group ends."""
    headings: tuple[Piece, ...]
    """The heading of its column, after those that span it."""
    is_heading_doubtful: bool = False
    """Whether the header is so irregular that the heading may be another column's."""
    below: Piece | None = None
    """The bracketed value under it, such as a standard error in a row of its own."""

    @property
    def label(self) -> str:
        return _joined(self.labels)

    @property
    def full_label(self) -> str:
        """The label of its row, after that of the group above it."""
        return _joined(self.group + self.labels)

    @property
    def heading(self) -> str:
        return _joined(self.headings)


@dataclass(frozen=True)
class Table:
    """A table with its surroundings."""

    span: Span
    """Where its rows stand, with the header."""
    caption: Piece | None
    notes: tuple[Piece, ...]
    """Each footnote, with the mark that it begins with."""
    corner: tuple[Piece, ...]
    """The headings of the columns of labels."""
    cells: tuple[Cell, ...]
    others: tuple[Piece, ...]
    """All else that stands in its rows: the headings and the labels."""
    header: tuple[list[Piece], ...] = ()
    """Its header's rows as they are written."""

    def row_of(self, cell: Cell) -> list[Cell]:
        return [other for other in self.cells if other.row == cell.row]

    def column_of(self, cell: Cell) -> list[Cell]:
        return [other for other in self.cells if other.column == cell.column]


def _joined(pieces: tuple[Piece, ...]) -> str:
    return " / ".join(piece.text for piece in pieces)
