"""The text of a page as PyMuPDF reports it. Only the keys that extraction reads are declared."""

from typing import NotRequired, TypedDict

from pymupdf import mupdf

# MuPDF's bits of a span's `char_flags`.
INFERRED_SPACE: int = mupdf.FZ_STEXT_SYNTHETIC | mupdf.FZ_STEXT_SYNTHETIC_LARGE
PAINTED: int = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
CLIPS: int = mupdf.FZ_STEXT_CLIPPED
"""The letters are a stencil for what is painted next, such as a pattern or a gradient."""
HAS_CODES: int = mupdf.FZ_STEXT_UNICODE_IS_CID

WHITE = 0xFFFFFF
OPAQUE = 255
"""The `alpha` of what nothing shows through."""

# The bits that we add.
HIDDEN = 1 << 16
"""Nobody can see it."""
COVERED = 1 << 17
"""The reason why it is hidden is that something was painted over it."""
SURPLUS = 1 << 18
"""The same characters were drawn here before, or it is a gap into which other text was drawn."""
AFTER_INSERT = 1 << 19
"""Other text was drawn into the gap before it."""
STRUCK = 1 << 20
UNDERLINED_SIGN = 1 << 21
STARTS_CELL = 1 << 22
"""An upright rule parts it from the text before it."""
LEFT_OUT = HIDDEN | SURPLUS


class Char(TypedDict):
    """One character of a span."""

    c: str
    origin: tuple[float, float]
    bbox: tuple[float, float, float, float]
    quad: tuple[tuple[float, float], ...]
    """Its upper left, upper right, lower left and lower right corners."""
    synthetic: bool
    """Whether it is a space that MuPDF infers from a gap."""


class Span(TypedDict):
    """Characters that follow each other in one font, size and colour."""

    text: str
    font: str
    size: float
    flags: int
    """PyMuPDF's `TEXT_FONT_*` bits."""
    char_flags: int
    """The bits above."""
    color: int
    """Red, green and blue, a byte each."""
    alpha: int
    """From 0 for transparent to 255."""
    origin: tuple[float, float]
    """The start of the baseline."""
    bbox: tuple[float, float, float, float]
    chars: NotRequired[list[Char]]
    """Only in a reading of single characters, which has no `text`."""


class SpanLine(TypedDict):
    """What MuPDF takes for one line."""

    spans: list[Span]
    dir: tuple[float, float]
    """The direction of writing, as a unit vector."""
    bbox: tuple[float, float, float, float]


class Shape(TypedDict):
    """A path that is filled or stroked. MuPDF reports each straight piece of a path of rules apart."""

    bbox: tuple[float, float, float, float]
    stroked: bool
    isrect: bool
    """Whether it is an upright rectangle, or a level or upright line."""
    color: int
    alpha: int
    """From 0 for transparent to 255."""
    lines_before: int
    """How many of the page's lines were drawn before it."""
