"""What a page can tell about its tables beyond its lines: the drawn rules, the shading, and where each word stands."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from zotero_fulltext.extract.spans import Shape

# MuPDF reports a stroke as twice as thick as it is drawn.
_THICKEST_RULE_POINTS = 4.5


class Rectangle(NamedTuple):
    """An area of the upright page, in points."""

    x0: float
    y0: float
    x1: float
    y1: float


class Word(NamedTuple):
    """Characters between two spaces, as the PDF reports them before any repair."""

    text: str
    box: Rectangle


class Artwork:
    """The rules and shaded areas of one page, on the axes of the upright page."""

    def __init__(self, shapes: Iterable[Shape] = (), read_words: Callable[[], list[Word]] = list) -> None:
        self.rules: list[Rectangle] = []
        """The level and the upright lines. A drawn frame gives its four sides."""
        self.shading: list[Rectangle] = []
        """The filled rectangles that are too thick to be rules."""
        self._read_words = read_words
        for shape in shapes:
            if shape["isrect"] and shape["alpha"]:
                self._add(Rectangle(*shape["bbox"]), is_stroked=shape["stroked"])

    @cached_property
    def words(self) -> list[Word]:
        """The page's words. The first use costs another run of the page, so ask only where the lines leave doubt."""
        return self._read_words()

    def _add(self, area: Rectangle, *, is_stroked: bool) -> None:
        thickness = min(area.x1 - area.x0, area.y1 - area.y0)
        if thickness <= _THICKEST_RULE_POINTS:
            self.rules.append(area)
        elif is_stroked:
            self.rules += _sides(area)
        else:
            self.shading.append(area)


NO_ARTWORK = Artwork()


def _sides(frame: Rectangle) -> list[Rectangle]:
    return [
        frame._replace(y1=frame.y0),
        frame._replace(y0=frame.y1),
        frame._replace(x1=frame.x0),
        frame._replace(x0=frame.x1),
    ]
