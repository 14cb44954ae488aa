"""PDF to Markdown with a page map. Importing this package is cheap; its modules load PyMuPDF."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

Pdf = bytes | Path


@dataclass(frozen=True)
class Ocr:
    tessdata: Path
    languages: str


class Rectangle(NamedTuple):
    """On the physical page `page` as it is shown, in points from its top left."""

    page: int
    x0: float
    y0: float
    x1: float
    y1: float


class Highlight(NamedTuple):
    spans: list[tuple[int, int]]
    """In the Markdown."""
    tint: tuple[int, int, int]


class Image(NamedTuple):
    data: bytes
    mime_type: str
    width: int
    height: int


class Excerpt(NamedTuple):
    """A part of a page that shows a highlight, or the header of the table that holds it."""

    page: int
    is_header: bool
    image: Image
    line_pixels: float
    rectangles: list[Rectangle]


class UnreadablePdf(Exception):
    """The file's own bytes prevent conversion, so trying again is pointless until it changes."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
