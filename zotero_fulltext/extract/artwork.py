"""What a page can tell about its tables beyond its lines: the drawn rules, the shading, and where each word stands."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from zotero_fulltext.extract.spans import Shape

# MuPDF reports a stroke as twice as thick as it is drawn.
_THICKEST_RULE_POINTS = 4.5
# Many producers draw a rule in pieces, one for each cell. The rules under two spanning headings stand further apart.
_TOUCHING_POINTS = 1.0


class Rectangle(NamedTuple):
    """An area of a page, in points."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def is_level(self) -> bool:
        """Whether it is wider than it is high, as a rule between two rows is."""
        return self.x1 - self.x0 > self.y1 - self.y0

    def meets(self, other: "Rectangle") -> bool:
        """Return whether the two areas have a point in common."""
        return self.y0 <= other.y1 and other.y0 <= self.y1 and self.x0 <= other.x1 and other.x0 <= self.x1

    def turned(self, turn: int) -> "Rectangle":
        """Return this area of the upright page on the axes of the lines that have this `turn`."""
        if turn == 1:
            return Rectangle(-self.y1, self.x0, -self.y0, self.x1)
        if turn == 2:
            return Rectangle(-self.x1, -self.y1, -self.x0, -self.y0)
        if turn == 3:
            return Rectangle(self.y0, -self.x1, self.y1, -self.x0)
        return self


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
        self._joined_rules: dict[int, list[Rectangle]] = {}
        for shape in shapes:
            if shape["isrect"] and shape["alpha"]:
                self._add(Rectangle(*shape["bbox"]), is_stroked=shape["stroked"])

    @cached_property
    def words(self) -> list[Word]:
        """The page's words. The first use costs another run of the page, so ask only where the lines leave doubt."""
        return self._read_words()

    def rules_for(self, turn: int) -> list[Rectangle]:
        """Return the rules on the axes of the lines that have this `turn`, each made whole from its pieces.

        The level ones come first, from the top down, and have no height. The upright ones follow from the left, and
        have no width.
        """
        if turn not in self._joined_rules:
            pieces = [rule.turned(turn) for rule in self.rules]
            level = _joined([piece for piece in pieces if piece.is_level])
            upright = _joined([_mirrored(piece) for piece in pieces if not piece.is_level])
            self._joined_rules[turn] = level + [_mirrored(rule) for rule in upright]
        return self._joined_rules[turn]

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


def _mirrored(area: Rectangle) -> Rectangle:
    """Return the area with its axes exchanged, which makes an upright rule a level one."""
    return Rectangle(area.y0, area.x0, area.y1, area.x1)


def _joined(pieces: list[Rectangle]) -> list[Rectangle]:
    """Return the middle lines of the rules that these level pieces make. A dot that joins no rule is left out."""
    ends_by_height: dict[float, list[tuple[float, float]]] = {}
    height = -math.inf
    for y, left, right in sorted(((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in pieces):
        if y - height > _TOUCHING_POINTS:
            height = y
        ends_by_height.setdefault(height, []).append((left, right))

    rules = []
    for y, ends in ends_by_height.items():
        ends.sort()
        start, end = ends[0]
        for left, right in ends:
            if left - end > _TOUCHING_POINTS:
                rules.append(Rectangle(start, y, end, y))
                start = left
            end = max(end, right)
        rules.append(Rectangle(start, y, end, y))
    return [rule for rule in rules if rule.x1 - rule.x0 > _THICKEST_RULE_POINTS]
