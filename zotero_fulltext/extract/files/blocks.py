"""What every reader makes of a file: paragraphs, headings and tables, whose text is Markdown."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from zotero_fulltext.text.description import Description

Script = Literal["", "sup", "sub"]

# Spaces that do not break stay as they are, since one may stand within a number.
_SPACES = re.compile("[\x00-\x20\x7f-\x9f\u2028\u2029]+")
_INVISIBLE = re.compile("[\ufeff\ud800-\udfff]|(?<=[^\\W\\d])\xad(?=[^\\W\\d])")
_SECOND_TILDE = re.compile("(?<=~)~")


class Paragraph(NamedTuple):
    """A paragraph, or with a level a heading. Level 1 is the title."""

    text: str
    level: int = 0


class Cell(NamedTuple):
    """A cell, with how many columns and rows it spans."""

    text: str
    columns: int = 1
    rows: int = 1


class Table(NamedTuple):
    """Rows of cells as HTML has them: a place that another cell spans has no cell of its own."""

    rows: list[list[Cell]]
    header_rows: int = 0
    """How many rows the file marks as the header."""


Block = Paragraph | Table


@dataclass
class Reading:
    """All that a reader found in a file."""

    blocks: list[Block] = field(default_factory=list)
    description: Description = field(default_factory=Description)
    has_hidden_text: bool = False
    has_uncalculated_formulas: bool = False
    has_math: bool = False
    is_damaged: bool = False
    """Whether a part of the file could not be read."""


class _Run(NamedTuple):
    text: str
    script: Script
    is_struck: bool


class Inline:
    """Gathers the runs of one paragraph."""

    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._is_after_gap = False

    def write(self, text: str | None, script: Script = "", *, is_struck: bool = False) -> None:
        """Add some text, which may be raised, lowered or struck out."""
        if not text:
            return
        if self._is_after_gap and self._runs and self._runs[-1].text[-1].isdigit() and text[0].isdigit():
            text = f" {text}"
        self._is_after_gap = False
        self._runs.append(_Run(text, script, is_struck))

    def gap(self) -> None:
        """Note something that is not text, such as a picture, so that digits on its two sides stay two numbers."""
        self._is_after_gap = True

    def take(self) -> str:
        """Return the paragraph as one line of Markdown, and start the next."""
        parts = []
        for is_struck, stretch in groupby(self._runs, key=lambda run: run.is_struck):
            text = ""
            for script, runs in groupby(stretch, key=lambda run: run.script):
                piece = _escaped("".join(run.text for run in runs))
                text += _enclosed(piece, f"<{script}>", f"</{script}>") if script else piece
            parts.append(_enclosed(text, "~~", "~~") if is_struck else text)
        self._runs = []
        return _SPACES.sub(" ", "".join(parts)).strip()


def line_of(text: str) -> str:
    """Return plain text as one line of Markdown."""
    return _SPACES.sub(" ", _escaped(text)).strip()


def text_of(blocks: list[Block]) -> str:
    """Return the blocks as one line, for a cell or a footnote."""
    texts = []
    for block in blocks:
        if isinstance(block, Table):
            texts += [cell.text for row in block.rows for cell in row]
        else:
            texts.append(block.text)
    return " ".join(filter(None, texts))


def _escaped(text: str) -> str:
    return _SECOND_TILDE.sub(r"\\~", _INVISIBLE.sub("", text))


def _enclosed(text: str, opening: str, closing: str) -> str:
    """Put marks around the text, inside the spaces at its ends."""
    core = text.strip()
    return text.replace(core, f"{opening}{core}{closing}", 1) if core else text
