"""Place the headings that are set on end, as those of narrow columns often are."""

import math
from dataclasses import replace

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.lines import Line

_LETTER_HEIGHT_EMS = 0.7


def stand_ins(turned: list[Line], turn: int) -> list[Line]:
    """Return a narrow line with this `turn` for each turned one. Those that stand side by side share their foot."""
    areas = [_area(line, turn) for line in turned]
    feet = [0.0] * len(areas)
    foot = math.inf
    top = math.inf
    for number in sorted(range(len(areas)), key=lambda number: -areas[number].y1):
        area = areas[number]
        if area.y1 <= top:
            foot = area.y1
        top = min(top, area.y0)
        feet[number] = foot
    return [
        replace(line, turn=turn, x0=area.x0, x1=area.x1, y=y) for line, area, y in zip(turned, areas, feet, strict=True)
    ]


def _area(line: Line, turn: int) -> Rectangle:
    """Return the area of the line's letters, on the axes of the lines that have this `turn`."""
    own = Rectangle(line.x0, line.y - _LETTER_HEIGHT_EMS * line.size, line.x1, line.y)
    return own.turned((turn - line.turn) % 4)
