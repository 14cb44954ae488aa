"""The unit that all layout rules work on."""

import re
from dataclasses import dataclass

from zotero_fulltext.text import captions

MARKUP = re.compile(r"</?su[bp]>")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Such as `Table 2`, `Fig. S1` or `Supplementary Table IV`.
CAPTION = re.compile(
    rf"(?:(?:{captions.PREFIXES}) )?"
    rf"(?:{captions.TABLE_WORDS}|{captions.TABLE_STEMS}|{captions.FIGURE_WORDS})"
    r"\.?\s*[AS]?(?:\d+|[IVX]+\b)",
    re.IGNORECASE,
)
MAIN_SECTION = re.compile(
    r"(?:[\dIVX]{1,4}\.?\s*\|?\s*|■\s*)?(?:abstract|introduction|background|(?:(?:materials?|patients|subjects) and )?"
    r"methods?|methodology|results?(?: and discussion)?|discussion|conclusions?|references(?: cited| and notes)?"
    r"|bibliography|reference list|literatura citada"
    r"|literature cited|works cited|introdução|introducción|(?:material e )?métodos?|resultados(?: e discussão)?"
    r"|discussão|discusión|referências(?: bibliográficas)?|referencias|bibliografía|références|literatur|参考文献):?",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Line:
    """Text on one baseline with no wide gap in it: a line of prose, or a line of one table cell.

    Coordinates are in points, in a frame turned by `turn` quarter turns so that the text reads left to right.
    """

    text: str
    page: int
    turn: int
    x0: float
    x1: float
    y: float
    size: float
    font: str
    """The font of most of the line."""
    bold: bool
    italic: bool
    mixed: bool
    """Whether another font also sets words of the line."""

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def first_word_width(self) -> float:
        """Roughly: its share of the characters."""
        return self.width * len(self.text.split(" ", 1)[0]) / len(self.text)

    def overlaps(self, other: "Line") -> bool:
        return self.x0 < other.x1 and other.x0 < self.x1

    def beside(self, other: "Line") -> bool:
        return self.turn == other.turn and abs(self.y - other.y) < 0.35 * self.size and not self.overlaps(other)


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    lines: list[Line]
    is_ocr: bool = False
    has_math: bool = False
    is_picture: bool = False
    """It has an image and next to no text: a scan, or a full-page figure."""
    needs_ocr: bool = False
    is_recognised: bool = False
    """Its lines come from our own OCR."""
    rotation: int = 0
    """Degrees clockwise from the frame of its lines to the page as it is shown."""
    is_lost: bool = False
    """Some or all of its content could not be read."""
