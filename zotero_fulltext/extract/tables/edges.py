"""Set a table's top and foot by the rules that are drawn there, and leave out the note that it is continued."""

from itertools import chain, takewhile
from statistics import median_low

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.captioning import Captions, is_continued_note, is_note, is_panel_title
from zotero_fulltext.extract.tables.cells import OTHER_SIZE_POINTS, baselines, left_of, right_of
from zotero_fulltext.extract.tables.regions import Region
from zotero_fulltext.extract.tables.ruling import Ruling
from zotero_fulltext.extract.tables.steps import is_long

_MIN_BORDERS = 2
_MAX_HEADER_EMS = 6
_OVERHANG_EMS = 2


def own_lines(lines: list[Line], region: Region, earliest: int, captions: Captions, ruling: Ruling) -> tuple[int, int]:
    """Return where the lines of the region's table start and end. They start no sooner than `earliest`."""
    inside = lines[region.start : region.end]
    if any(line.turn != inside[0].turn for line in inside):
        return region.start, region.end
    own_start, own_end = _without_margins(inside, ruling)
    if own_start == 0:
        own_start = -_ruled_headings(lines[earliest : region.start], inside, captions, ruling)
    return region.start + own_start, region.start + own_end


def _ruled_headings(before: list[Line], lines: list[Line], captions: Captions, ruling: Ruling) -> int:
    """Return how many of the lines just before a table are headings: under its top rule, or underlined."""
    top = min(lines, key=lambda line: line.y)
    band = ruling.band_of(top)
    reach = _MAX_HEADER_EMS * top.size
    has_top_rule = ruling.is_closed(band) and top.y - ruling.borders[band - 1] < reach
    left = left_of(lines) - _OVERHANG_EMS * top.size
    right = right_of(lines) + _OVERHANG_EMS * top.size
    count = 0
    for line in reversed(before):
        is_inside = line.turn == top.turn and ruling.band_of(line) == band and left < line.x0 and line.x1 < right
        is_underlined = top.y - line.y < reach and ruling.parts(line, top)
        # Headings that stand close are read as one long line, but that leaves out the column of labels.
        is_prose = is_long(line) and line.x0 < left_of(lines) + _OVERHANG_EMS * top.size
        is_title = line in captions or is_prose or is_panel_title(line)
        if not is_inside or is_title or abs(line.size - top.size) > OTHER_SIZE_POINTS:
            break
        if not has_top_rule and not is_underlined:
            break
        count += 1
    return count


def _without_margins(lines: list[Line], ruling: Ruling) -> tuple[int, int]:
    """Return the start and the end of the table's own lines, without lone ones over its top rule or under its last."""
    levels = baselines(lines)
    outside = set(map(id, _outside_rules(levels, ruling)))
    for level in (levels[0], levels[-1]):
        if len(level) == 1 and is_continued_note(level[0].text):
            outside.add(id(level[0]))
    outside.update(map(id, _titles(levels)))
    own = [i for i, line in enumerate(lines) if id(line) not in outside]
    return (own[0], own[-1] + 1) if own else (0, 0)


def _outside_rules(levels: list[list[Line]], ruling: Ruling) -> list[Line]:
    """Return the text over a table's top rule and under its last."""
    if len(ruling.borders) < _MIN_BORDERS:
        return []
    over = [level for level in levels if level[0].y < ruling.borders[0]]
    under = [level for level in levels if level[0].y > ruling.borders[-1]]
    size = median_low([line.size for line in chain(*levels)])
    outside: list[Line] = []
    for outer in (over, under):
        if _is_other_text(outer, size):
            outside += chain(*outer)
    return outside


def _is_other_text(levels: list[list[Line]], table_size: float) -> bool:
    """Return whether levels outside a table's rules are no rows: all of them lone lines, or all in larger type."""
    if all(len(level) == 1 for level in levels):
        return True
    lines = [line for level in levels for line in level]
    return any(map(is_long, lines)) and all(line.size > table_size + OTHER_SIZE_POINTS for line in lines)


def _titles(levels: list[list[Line]]) -> list[Line]:
    """Return the lone lines over the first row, down to a panel's title or the note of the table above."""
    lone = [level[0] for level in takewhile(lambda level: len(level) == 1, levels)]
    while lone and not is_panel_title(lone[-1]) and not is_note(lone[-1]):
        lone.pop()
    return lone
