"""The pieces of the Word document, before python-docx writes them. They hold plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Note:
    """A highlighted remark in brackets, which the authors must resolve and remove."""

    text: str


@dataclass(frozen=True)
class Mention:
    """A cross-reference to the table or figure with this key, which reads `Table 2`."""

    key: str


@dataclass(frozen=True)
class Raised:
    """The mark of a table's footnote."""

    text: str


Inline = str | Note | Mention | Raised
Cell = str | Sequence[Inline]


@dataclass(frozen=True)
class Paragraph:
    """A paragraph in one of the document's styles."""

    parts: Sequence[Inline]
    style: Literal["Title", "Heading 1", "Heading 2", "Body Text", "List Bullet"] = "Body Text"


@dataclass(frozen=True)
class CaptionedTable:
    """A numbered table with one header row."""

    key: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    footnotes: Sequence[Cell] = ()


@dataclass(frozen=True)
class Picture:
    """An SVG drawing, and what it shows for someone who cannot see it."""

    svg: str
    alt_text: str


@dataclass(frozen=True)
class CaptionedFigure:
    """A numbered figure. A long one has several pictures, each of which fits a page."""

    key: str
    caption: Cell
    pictures: Sequence[Picture]


def heading(text: str) -> Paragraph:
    """Return the heading of a part of a chapter."""
    return Paragraph([text], "Heading 2")


def prose(*parts: Inline) -> Paragraph:
    """Return a paragraph of running text."""
    return Paragraph(parts)


def to_supply(what: str) -> Note:
    """Mark what the record does not hold, and the authors must write."""
    return Note(f"Authors: {what}")


def to_check(what: str) -> Note:
    """Mark what the record holds, but may be wrong or unfinished."""
    return Note(f"Check: {what}")


def counted(count: int, one: str, several: str = "") -> str:
    """Write `1 record` or `1,204 records`."""
    return f"1 {one}" if count == 1 else f"{count:,} {several or one + 's'}"


def sentence(text: str) -> str:
    """End a user's text with a full stop, unless it has its own ending."""
    return text if text.endswith((".", "?", "!")) else f"{text}."
