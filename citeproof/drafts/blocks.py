"""What every reader writes into: blocks of text, and tables of them."""

import re
from dataclasses import dataclass, field, replace

from citeproof.model.draft import CellPlace, Citation, NoteMark, Paragraph, ParagraphKind, WordText
from citeproof_shared.errors import UserError

MAX_CHARACTERS = 1_000_000
"""About 150,000 words."""
CODE = "[code]"
FORMULA = "[formula]"
CROSS_REFERENCE = "[ref]"
"""These three stand in for what is not prose, so that its digits are not taken for results."""

_RAISED = str.maketrans("0123456789+-−–abcdefgh", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻ᵃᵇᶜᵈᵉᶠᵍʰ")
_CAN_BE_RAISED = re.compile(r"(?:[\d\s,;+−–*†‡-]|\b[a-h]\b)+")


def raised(text: str) -> str:
    """Return numbers and footnote letters in raised characters of the same length. `th` or `[1]` stays as it is."""
    return text.translate(_RAISED) if _CAN_BE_RAISED.fullmatch(text) else text


def too_long() -> UserError:
    """Return the refusal of a draft with too much text."""
    return UserError(
        "draft_too_large", f"The draft has over {MAX_CHARACTERS:,} characters. Check it a chapter at a time."
    )


@dataclass
class Block:
    """A paragraph that is being written."""

    kind: ParagraphKind = "text"
    label: str = ""
    citations: list[Citation] = field(default_factory=list)
    notes: list[NoteMark] = field(default_factory=list)
    word_texts: list[WordText] = field(default_factory=list)
    wraps: list[int] = field(default_factory=list)
    """Where a line of the file ended inside the paragraph."""
    length: int = 0
    _pieces: list[str] = field(default_factory=list)
    _raised_spans: list[tuple[int, int]] = field(default_factory=list)

    @classmethod
    def of(cls, text: str, kind: ParagraphKind = "text") -> "Block":
        """Return a block that holds this text."""
        block = cls(kind)
        block.write(text)
        return block

    @property
    def text(self) -> str:
        """All that was written, without the white space at its end."""
        text = "".join(self._pieces)
        pieces = []
        done = 0
        for start, end in self._raised_spans:
            pieces += [text[done:start], raised(text[start:end])]
            done = end
        return "".join([*pieces, text[done:]]).rstrip()

    def write(self, text: str, *, is_raised: bool = False) -> None:
        """Add text exactly as it is."""
        if not text:
            return
        start = self.length
        self.length += len(text)
        if self.length > MAX_CHARACTERS:
            raise too_long()
        self._pieces.append(text)
        if is_raised:
            if self._raised_spans and self._raised_spans[-1][1] == start:
                start, _ = self._raised_spans.pop()
            self._raised_spans.append((start, self.length))

    def flow(self, text: str, *, is_raised: bool = False) -> None:
        """Add text in which any stretch of white space is one space, as in Markdown and LaTeX."""
        text = re.sub(r"[ \t\n]+", " ", text)
        if not self._pieces or self._pieces[-1].endswith((" ", "\n")):
            text = text.lstrip(" ")
        self.write(text, is_raised=is_raised)

    def wrap(self) -> None:
        """End a line of the file."""
        self.flow(" ")
        self.wraps.append(self.length)

    def mark_note(self, label: str) -> None:
        """Say that a footnote's mark stands here."""
        self.notes.append(NoteMark(self.length, label))

    def add_line(self, other: "Block") -> None:
        """Add another block as a new line of this one."""
        if self.length:
            self.write("\n")
        shift = self.length
        self.write(other.text.ljust(other.length))
        self.citations += [replace(each, start=each.start + shift, end=each.end + shift) for each in other.citations]
        self.notes += [each._replace(offset=each.offset + shift) for each in other.notes]
        self.word_texts += [each._replace(start=each.start + shift, end=each.end + shift) for each in other.word_texts]

    def paragraph(self, number: int, cell: CellPlace | None = None) -> Paragraph:
        """Return the finished paragraph."""
        text = self.text
        citations = [
            replace(each, start=min(each.start, len(text)), end=min(each.end, len(text))) for each in self.citations
        ]
        return Paragraph(
            number=number,
            kind="cell" if cell else self.kind,
            text=text,
            citations=tuple(citations),
            label=self.label,
            cell=cell,
            notes=tuple(self.notes),
            word_texts=tuple(self.word_texts),
        )


@dataclass
class Cell:
    """A cell of a table. One that is merged with the cell above it is empty."""

    block: Block
    columns: int = 1


@dataclass
class Table:
    """The rows of a table."""

    rows: list[list[Cell]] = field(default_factory=list)
    header_rows: int | None = None
    """How many rows the file marks as its header, if it can say."""


Content = list[Block | Table]


def joined(content: Content) -> Block:
    """Return paragraphs and tables as the lines of one block, as a cell or a footnote holds them."""
    whole = Block()
    for part in content:
        blocks = [part] if isinstance(part, Block) else [cell.block for row in part.rows for cell in row]
        for block in blocks:
            if block.text:
                whole.add_line(block)
    return whole


@dataclass
class Reading:
    """All that a reader has found in a file."""

    content: Content = field(default_factory=list)
    footnotes: dict[str, Block] = field(default_factory=dict)
    """By the label of their marks."""
    bibliographies: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
