"""The text of a page as PyMuPDF reports it. Only the keys that extraction reads are declared."""

from typing import TypedDict


class Span(TypedDict):
    """Characters that follow each other in one font, size and colour."""

    text: str
    font: str
    size: float
    flags: int
    """PyMuPDF's `TEXT_FONT_*` bits."""
    char_flags: int
    """MuPDF's `FZ_STEXT_*` bits."""
    origin: tuple[float, float]
    """The start of the baseline."""
    bbox: tuple[float, float, float, float]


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
