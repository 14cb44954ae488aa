"""What is asked of the renderer, and what it gives back."""

from collections.abc import Sequence
from typing import NamedTuple


class Rectangle(NamedTuple):
    """An area of the physical page `page` as it is shown, in points from its top left."""

    page: int
    x0: float
    y0: float
    x1: float
    y1: float


class Highlight(NamedTuple):
    """A passage to be marked, and the colour of its mark."""

    spans: list[tuple[int, int]]
    """In the Markdown."""
    tint: tuple[int, int, int]
    boxed: Sequence[tuple[int, int]] = ()
    """Further spans whose places in the pictures are wanted. The pictures take them in, wherever they stand."""


class Box(NamedTuple):
    """Where one line of a highlight's `boxed` spans stands."""

    position: int
    """The index of its span."""
    rectangle: Rectangle
    edges: tuple[float, float, float, float]
    """Left, top, right and bottom, in fractions of the picture."""


class Image(NamedTuple):
    """An encoded picture, with its size in pixels."""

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
    """The height of a line of text in the image."""
    rectangles: list[Rectangle]
    boxes: Sequence[Box] = ()
