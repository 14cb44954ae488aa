"""The unit that all layout rules work on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from zotero_fulltext.extract.artwork import NO_ARTWORK, Artwork
from zotero_fulltext.extract.character_places import CharacterPlaces
from zotero_fulltext.text import captions

MARKUP = re.compile(r"</?su[bp]>")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Such as `Table 2`, `Fig. S1`, `Table-II` or `Supplementary Table IV`.
CAPTION = re.compile(
    rf"(?:(?:{captions.PREFIXES}) )?"
    rf"(?:{captions.TABLE_WORDS}|{captions.TABLE_STEMS}|{captions.FIGURE_WORDS})"
    r"\.?\s*(?:[-–]\s?)?[AS]?(?:\d+|[IVX]+\b)",
    re.IGNORECASE,
)
# Such as `Results`, `2. Materials and Methods` or `IV | DISCUSSION:`.
MAIN_SECTION = re.compile(
    r"""
    (?: [\dIVX]{1,4} \.? \s* \|? \s* | ■ \s* )?  # A number or a bullet.
    (?: abstract | introduction | background
      | (?: (?:materials?|patients|subjects) [ ]and[ ] )? methods? | methodology
      | results? (?:[ ]and[ ]discussion)? | discussion | conclusions?
      | references (?: [ ]cited | [ ]and[ ]notes )? | bibliography | reference[ ]list
      | literatura[ ]citada | literature[ ]cited | works[ ]cited
      | introdução | introducción | (?:material[ ]e[ ])? métodos?
      | resultados (?:[ ]e[ ]discussão)? | discussão | discusión
      | referências (?:[ ]bibliográficas)? | referencias | bibliografía | références | literatur | 参考文献
    )
    :?
    """,
    re.IGNORECASE | re.VERBOSE,
)
SAME_BASELINE_EMS = 0.35
"""How far apart two baselines may be and still be one, as a share of the font's size."""


@dataclass(slots=True)
class Run:
    """Text in one font and size on one baseline, made of one or more spans."""

    text: str
    font: str
    flags: int
    size: float
    x0: float
    x1: float
    y: float


@dataclass(slots=True)
class Line:
    """Text on one baseline with no wide gap in it: a line of prose, or a line of one table cell.

    Coordinates are in points, on axes turned by `turn` quarter turns so that the text reads left to right.
    """

    text: str
    page: int
    turn: int
    x0: float
    x1: float
    y: float
    """The baseline."""
    size: float
    font: str
    """The font of most of the line."""
    bold: bool
    italic: bool
    mixed: bool
    """Whether another font also sets words of the line."""
    runs: Sequence[Run] = field(default=(), compare=False, repr=False)
    """The runs that it was made of, if there were several. Later repairs of its text do not reach them."""
    ends_in_space: bool = False
    """Whether the PDF draws a space after its last word."""

    @property
    def width(self) -> float:
        """The distance from its left end to its right."""
        return self.x1 - self.x0

    @property
    def first_word_width(self) -> float:
        """The width of its first word, estimated from that word's share of the characters."""
        first_word, _, _ = self.text.partition(" ")
        return self.width * len(first_word) / len(self.text)

    def overlaps(self, other: "Line") -> bool:
        """Return whether the two lines share some of their horizontal extent."""
        return self.x0 < other.x1 and other.x0 < self.x1

    def beside(self, other: "Line") -> bool:
        """Return whether the two lines stand side by side on one baseline."""
        is_level = self.turn == other.turn and abs(self.y - other.y) < SAME_BASELINE_EMS * self.size
        return is_level and not self.overlaps(other)


@dataclass(slots=True)
class Page:
    """The lines of one page, and what was noticed in reading it. Pages are numbered from 1."""

    number: int
    width: float
    height: float
    lines: list[Line]
    is_ocr: bool = False
    """Its lines come from OCR: a scanner's or our own."""
    has_math: bool = False
    is_picture: bool = False
    """Whether the page has an image and next to no text, as a scan or a full-page figure has."""
    needs_ocr: bool = False
    is_recognised: bool = False
    """Its lines come from our own OCR."""
    rotation: int = 0
    """Degrees clockwise from the axes of its lines to the page as it is shown."""
    is_lost: bool = False
    """Some or all of its content could not be read."""
    artwork: Artwork = NO_ARTWORK
    has_hidden_text: bool = False
    """Whether text that nobody can see was left out of its lines."""
    has_struck_text: bool = False
    is_order_unknown: bool = False
    """Whether the order in which its words are to be read could not be had."""
    places: CharacterPlaces | None = field(default=None, compare=False, repr=False)
    """Where its characters stand, if its lines were read from the PDF's own text."""
