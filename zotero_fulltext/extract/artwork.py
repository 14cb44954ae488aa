"""What a page can tell about its tables beyond its lines: the drawn rules, the shading, and where each word stands."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from zotero_fulltext.extract.spans import Shape

_THICKEST_RULE_POINTS = 4.5
_SHORTEST_RULE_POINTS = 4.5
# A cell's border with mitred ends is no rectangle. A thicker shape of that kind is part of a drawing.
_THICKEST_MITRED_POINTS = 2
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
        self._level_rules: dict[int, list[Rectangle]] = {}
        for shape in shapes:
            if shape["alpha"] and (shape["isrect"] or _is_mitred_border(shape)):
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
        # With its axes exchanged, an upright rule is a level one.
        upright = _joined([(y0, x0, y1, x1) for x0, y0, x1, y1 in _turned(self.rules, turn) if x1 - x0 <= y1 - y0])
        return self.level_rules_for(turn) + [Rectangle(y0, x0, y1, x1) for x0, y0, x1, y1 in upright]

    def level_rules_for(self, turn: int) -> list[Rectangle]:
        """Return the level ones among `rules_for(turn)`."""
        if turn not in self._level_rules:
            pieces = _turned(self.rules, turn)
            self._level_rules[turn] = _joined([(x0, y0, x1, y1) for x0, y0, x1, y1 in pieces if x1 - x0 > y1 - y0])
        return self._level_rules[turn]

    def shading_for(self, turn: int) -> list[Rectangle]:
        """Return the shaded areas on the axes of the lines that have this `turn`."""
        return _turned(self.shading, turn)

    def _add(self, area: Rectangle, *, is_stroked: bool) -> None:
        thickness = min(area.x1 - area.x0, area.y1 - area.y0)
        if thickness <= _THICKEST_RULE_POINTS:
            self.rules.append(area)
        elif is_stroked:
            self.rules += _sides(area)
        else:
            self.shading.append(area)


NO_ARTWORK = Artwork()


def _is_mitred_border(shape: Shape) -> bool:
    x0, y0, x1, y1 = shape["bbox"]
    thickness, length = sorted((x1 - x0, y1 - y0))
    return not shape["stroked"] and thickness <= _THICKEST_MITRED_POINTS and length > _SHORTEST_RULE_POINTS


def _sides(frame: Rectangle) -> list[Rectangle]:
    return [
        frame._replace(y1=frame.y0),
        frame._replace(y0=frame.y1),
        frame._replace(x1=frame.x0),
        frame._replace(x0=frame.x1),
    ]


def _turned(areas: list[Rectangle], turn: int) -> list[Rectangle]:
    return [area.turned(turn) for area in areas] if turn else areas


def _joined(pieces: list[tuple[float, float, float, float]]) -> list[Rectangle]:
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
    return [rule for rule in rules if rule.x1 - rule.x0 > _SHORTEST_RULE_POINTS]
