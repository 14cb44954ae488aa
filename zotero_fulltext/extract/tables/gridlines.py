"""The rules and shaded cells of one table, on the axes of its lines."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from zotero_fulltext.extract.artwork import Artwork, Rectangle
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Extent

_MARGIN_EMS = 3  # How far outside its text a table's rules may lie.
_MAX_SHAPES = 6000  # A page with more holds a chart or a map, whose strokes are no rules.
_MAX_UPRIGHTS = 600
_LETTER_MIDDLE_EMS = 0.3  # Above the baseline.
_OVERHANG_EMS = 0.3  # How far a line may stick out of its cell.
_NEAR_RULE_EMS = 1.3
_PLACE = attrgetter("x0")
_HEIGHT = attrgetter("y0")


@dataclass(frozen=True)
class Gridlines:
    """What is drawn in and around a table."""

    level: Sequence[Rectangle] = ()
    """The level rules, from the top down."""
    upright: Sequence[Rectangle] = ()
    """The upright rules, from the left."""
    pieces: Sequence[Rectangle] = ()
    """The page's shaded areas and the unjoined pieces of its rules. Word processors draw one for each cell."""

    @classmethod
    def around(cls, lines: list[Line], artwork: Artwork) -> "Gridlines":
        """Return those of the table that these lines make. They all have the same turn."""
        shapes = artwork.rules + artwork.shading
        if not lines or not shapes or len(shapes) > _MAX_SHAPES:
            return cls()
        turn = lines[0].turn
        margin = _MARGIN_EMS * lines[0].size
        heights = [line.y for line in lines]
        left = min([line.x0 for line in lines]) - margin
        right = max([line.x1 for line in lines]) + margin
        area = Rectangle(left, min(heights) - margin, right, max(heights) + margin)

        rules = [rule for rule in artwork.rules_for(turn) if rule.meets(area)]
        if turn:
            shapes = [shape.turned(turn) for shape in shapes]
        return cls(
            level=[rule for rule in rules if rule.is_level],
            upright=[rule for rule in rules if not rule.is_level][:_MAX_UPRIGHTS],
            pieces=shapes,
        )

    def level_between(self, top: float, bottom: float) -> Sequence[Rectangle]:
        """Return the level rules between two heights."""
        return self.level[bisect_right(self.level, top, key=_HEIGHT) : bisect_left(self.level, bottom, key=_HEIGHT)]

    def underlines(self, line: Line, table_left: float) -> bool:
        """Return whether a rule that leaves out the table's first column runs just under the line."""
        middle = (line.x0 + line.x1) / 2
        rules = self.level_between(line.y, line.y + line.size)
        return any(table_left + line.size < rule.x0 < middle < rule.x1 for rule in rules)

    def uprights_at(self, line: Line) -> list[float]:
        """Return where the upright rules are that pass the height of the line, from the left."""
        y = line.y - _LETTER_MIDDLE_EMS * line.size
        return [rule.x0 for rule in self.upright if rule.y0 < y < rule.y1]

    def runs_through(self, line: Line) -> bool:
        """Return whether an upright rule passes through a line of several words."""
        if not self.upright or " " not in line.text:
            return False
        overhang = _OVERHANG_EMS * line.size
        first = bisect_right(self.upright, line.x0 + overhang, key=_PLACE)
        end = bisect_left(self.upright, line.x1 - overhang, key=_PLACE)
        y = line.y - _LETTER_MIDDLE_EMS * line.size
        return any(rule.y0 < y < rule.y1 for rule in self.upright[first:end])

    def walls(self, line: Line) -> Extent:
        """Return the nearest upright rule on each side of the line. A side that has none is open without end."""
        places = [-math.inf, *self.uprights_at(line), math.inf]
        after = bisect_right(places, (line.x0 + line.x1) / 2, hi=len(places) - 1)
        return places[after - 1], places[after]

    def pieces_at(self, line: Line) -> list[Extent]:
        """Return the shaded areas that hold the line, and the pieces of rule that run along it above or below."""
        y = line.y - _LETTER_MIDDLE_EMS * line.size
        left = line.x0 + _OVERHANG_EMS * line.size
        right = line.x1 - _OVERHANG_EMS * line.size
        found = []
        for x0, y0, x1, y1 in self.pieces:
            if x0 < left and right < x1:
                reach = _NEAR_RULE_EMS * line.size if y1 - y0 < line.size / 2 else 0
                if y0 - reach < y < y1 + reach:
                    found.append((x0, x1))
        return found


NO_GRIDLINES = Gridlines()
