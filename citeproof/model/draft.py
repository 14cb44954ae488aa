"""A manuscript as its reader gives it: paragraphs with their citations. Offsets count characters of a paragraph."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

DraftFormat = Literal["word", "markdown", "latex", "text"]
ParagraphKind = Literal["text", "heading", "caption", "cell", "footnote", "reference"]


@dataclass(frozen=True)
class Cited:
    """One work that a citation names, with all that the draft says of it. What it does not say is empty."""

    label: str
    """How a message names it, such as `@smith2020`, `[12]` or `Smith et al. 2020`."""
    key: str = ""
    """A citation key, as in `[@smith2020]`."""
    number: int | None = None
    """Its number in the draft's reference list."""
    items: tuple[tuple[int | None, str], ...] = ()
    """The group, or None for a personal library, and the key of each Zotero item that a field code names."""
    doi: str = ""
    pmid: str = ""
    title: str = ""
    year: str = ""
    surnames: tuple[str, ...] = ()


@dataclass(frozen=True)
class Citation:
    """A stretch of a paragraph that cites works. One whose text is hidden has no length."""

    start: int
    end: int
    works: tuple[Cited, ...]


@dataclass(frozen=True)
class CellPlace:
    """Where a cell stands in its table. Rows and columns count from 1, with the header."""

    row: int
    column: int
    row_label: str
    heading: str
    """The heading of its column, after those that span it."""
    caption: str
    is_header: bool = False
    columns_spanned: int = 1


class NoteMark(NamedTuple):
    """The place of a footnote's mark, which is not part of the text."""

    offset: int
    label: str


class WordText(NamedTuple):
    """Says that a stretch of a paragraph is, character for character, one child of a run in a Word file."""

    start: int
    end: int
    part: str
    """The part of the package, such as `/word/document.xml`."""
    run: int
    """The index of the run among all `w:r` elements of that part, in document order."""
    child: int
    """The index of the `w:t`, `w:tab` or the like among the run's children."""


@dataclass(frozen=True)
class Paragraph:
    """A paragraph, a heading, an item of a list or a cell, as plain text. Raised digits are written as `¹²`."""

    number: int
    """From 1, in reading order. Empty paragraphs do not count, and all cells of a table share one number."""
    kind: ParagraphKind
    text: str
    citations: tuple[Citation, ...] = ()
    """Those that the file marks up: field codes and keys. Typed names and numbers are found later."""
    label: str = ""
    """What a footnote's marks call it, the number that a list gives it, or the key of a `\\bibitem`."""
    cell: CellPlace | None = None
    notes: tuple[NoteMark, ...] = ()
    word_texts: tuple[WordText, ...] = ()


@dataclass(frozen=True)
class Draft:
    """A whole manuscript. Its footnotes follow the rest."""

    format: DraftFormat
    paragraphs: tuple[Paragraph, ...]
    bibliographies: tuple[str, ...] = ()
    """The names of the files that hold its references, such as `refs.bib`."""
    warnings: tuple[str, ...] = ()
    """What was not read, and why."""
