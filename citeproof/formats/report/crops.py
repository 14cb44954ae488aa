"""The pictures of a card, and the marks that are laid over them."""

import base64
import json
from collections.abc import Sequence
from typing import NamedTuple

from citeproof.formats.figures.svg import showable

_PIXELS_OF_A_LINE = 14
_WIDEST_NARROW_CROP = 38
"""In lines of its text. On paper, a wider picture needs the whole width of its card."""


class Mark(NamedTuple):
    """The mark of a number, or of its column's heading, which is laid over a picture."""

    style: str
    title: str
    edges: tuple[float, float, float, float]
    """Left, top, right and bottom, in fractions of the picture."""
    rectangle: list[float]
    """The same in points, from the top left of the page as it is shown."""

    @property
    def attributes(self) -> dict[str, object]:
        """The attributes of its element."""
        left, top, right, bottom = self.edges
        return {
            "class": f"mark {self.style}",
            "title": showable(self.title),
            "style": f"left:{left:.2%};top:{top:.2%};width:{right - left:.2%};height:{bottom - top:.2%}",
            "data-box": json.dumps(self.rectangle, separators=(",", ":")),
        }


class Crop(NamedTuple):
    """A picture of the part of a page that holds a quote, or the header of its table."""

    page: int
    page_label: str
    is_header: bool
    png: bytes
    size: tuple[float, float]
    """Its width and height, in lines of its text."""
    rectangles: list[list[float]]
    """The highlight, in points from the top left of the page as it is shown."""
    marks: Sequence[Mark] = ()
    mime_type: str = "image/png"
    """The type of `png`. A figure that would be too large as a PNG is a JPEG."""

    @property
    def is_broad(self) -> bool:
        """Whether its text would be too small on paper if it stood beside its row."""
        return self.size[0] > _WIDEST_NARROW_CROP

    @property
    def attributes(self) -> dict[str, object]:
        """The attributes of its `img` element."""
        width, height = self.size
        return {
            "src": f"data:{self.mime_type};base64,{base64.b64encode(self.png).decode('ascii')}",
            "width": max(round(width * _PIXELS_OF_A_LINE), 1),
            "height": max(round(height * _PIXELS_OF_A_LINE), 1),
            "data-page": self.page,
            "data-rectangles": json.dumps(self.rectangles, separators=(",", ":")),
        }
