"""Find and place the headings that are set on end, as those of narrow columns often are."""

import math
from dataclasses import replace

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.lines import CAPTION, Line
from zotero_fulltext.extract.tables.cells import left_of, right_of
from zotero_fulltext.extract.tables.steps import is_long

_LETTER_HEIGHT_EMS = 0.7
_MIN_HEADINGS = 2
_ASIDE_EMS = 2
_NEAR_TOP_EMS = 3  # How far from the table's first line a turned heading may end or begin.
_NEXT_LEVEL_EMS = 2  # From the top of the turned headings to the baseline of one over them.
_OTHER_SIZE_SHARE = 0.25


def turned_header(table: list[Line], others: list[Line], turn: int) -> list[Line]:
    """Return those of the page's `others` that belong to a table's header, if that has headings on end.

    Such headings may be drawn at any time, and their height parts the level headings over them from the table.
    """
    level = [line for line in table if line.turn == turn]
    turned = [line for line in table + others if (line.turn - turn) % 2]
    if len(turned) < _MIN_HEADINGS or not level:
        return []
    first = min(level, key=lambda line: line.y)
    aside = _ASIDE_EMS * first.size
    near = _NEAR_TOP_EMS * first.size
    space = Rectangle(left_of(level), first.y - near, right_of(level) + aside, first.y + near)
    headings = _side_by_side([line for line in turned if _has_size_of(first, line)], space, turn)
    if len(headings) < _MIN_HEADINGS:
        return []

    candidates = [line for line in others if line.turn == turn and line.y < first.y and _has_size_of(first, line)]
    areas = [_area(line, turn) for line in headings]
    own_ids = set(map(id, headings + _level_headings(candidates, areas, space, aside)))
    header = [line for line in others if id(line) in own_ids]
    return sorted(header, key=lambda line: (line.turn != turn, line.y if line.turn == turn else 0))


def _level_headings(candidates: list[Line], turned: list[Rectangle], space: Rectangle, aside: float) -> list[Line]:
    """Return those of the level lines above a table that stand beside its turned headings, or just over them."""
    turned_top = min(area.y0 for area in turned)
    # A heading over the turned ones is over the values. A caption or the end of a paragraph starts further left.
    values_left = min(area.x0 for area in turned) - aside
    top = turned_top
    found = []
    for line in sorted(candidates, key=lambda line: -line.y):
        is_beside_them = line.y > turned_top and line.x0 > space.x0 - aside
        is_over_them = line.y > top - _NEXT_LEVEL_EMS * line.size and line.x0 > values_left
        is_other_text = line.x1 >= space.x1 or is_long(line) or CAPTION.match(line.text)
        if (is_beside_them or is_over_them) and not is_other_text:
            found.append(line)
            top = min(top, line.y - _LETTER_HEIGHT_EMS * line.size)
    return found


def _has_size_of(model: Line, line: Line) -> bool:
    return abs(line.size - model.size) < _OTHER_SIZE_SHARE * model.size


def _side_by_side(turned: list[Line], space: Rectangle, turn: int) -> list[Line]:
    """Return the turned lines that reach into the space, and those that stand beside them."""
    areas = [_area(line, turn) for line in turned]
    inside = [area for area in areas if area.meets(space)]
    if not inside:
        return []
    band = space._replace(y0=min(area.y0 for area in inside), y1=max(area.y1 for area in inside))
    return [line for line, area in zip(turned, areas, strict=True) if area.meets(band)]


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
