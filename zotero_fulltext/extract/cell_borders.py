"""Mark where an upright rule parts a line into cells, however close to it their text stands.

An em is the font's size.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.placed import Character, Direction, PlacedText
from zotero_fulltext.extract.spans import LEFT_OUT, STARTS_CELL, SURPLUS

_THICKEST_POINTS = 2
_SHORTEST_POINTS = 5
_LETTER_HEIGHT_EMS = 0.7
# A rule may reach this far into a character's width, and must lie this far inside a line.
_EDGE_EMS = 0.1
_LEAST_GAP_EMS = 0.03
# A lone rule is a frame or a margin, and a short one in a single line is the bar of an absolute value.
_MIN_BORDERS = 3
_MIN_ROWS = 2
_SHORTEST_BORDER_EMS = 2.2


@dataclass
class _Border:
    """The pieces of an upright rule: their whole length, and the indices of the lines that they run through."""

    length: float = 0
    lines: set[int] = field(default_factory=set)


def mark_cell_borders(text: PlacedText) -> None:
    """Mark each character that follows a table's upright rule on its line."""
    if len(text.layer.shapes) < _MIN_BORDERS:
        return
    for direction in text.directions:
        borders = _borders(text, direction)
        if len(borders) < _MIN_BORDERS:
            continue
        for x, border in borders.items():
            if len(border.lines) >= _MIN_ROWS or border.length > _SHORTEST_BORDER_EMS * direction.largest_size:
                _mark_after(x, text.characters(border.lines))


def _borders(text: PlacedText, direction: Direction) -> dict[float, _Border]:
    """Return the rules that are upright to these lines, by their places."""
    borders: dict[float, _Border] = defaultdict(_Border)
    turn = direction.turn
    for shape in text.layer.shapes:
        left, top, right, bottom = Rectangle(*shape["bbox"]).turned(turn) if turn else shape["bbox"]
        if right - left > _THICKEST_POINTS or bottom - top < _SHORTEST_POINTS or not shape["alpha"]:
            continue
        x = round((left + right) / 2, 1)
        borders[x].length += bottom - top
        for place in direction.lines_within(x, top, x, bottom):
            edge = _EDGE_EMS * place.size
            if place.x0 + edge < x < place.x1 - edge and top < place.y - _LETTER_HEIGHT_EMS * place.size:
                borders[x].lines.add(place.line)
    return borders


def _mark_after(x: float, characters: list[Character]) -> None:
    """Mark the first character after this place in each line, and leave out the spaces before it."""
    inked = [index for index, each in enumerate(characters) if each.has_own_ink and not each.marks & LEFT_OUT]
    if any(_is_cut(characters[index], x) for index in inked):
        return  # A line of a chart runs through the letters of its labels.
    for start, end in pairwise(inked):
        before = characters[start]
        after = characters[end]
        is_one_word = after.x0 - before.x1 < _LEAST_GAP_EMS * before.em
        if before.line == after.line and not is_one_word and before.middle < x < after.middle:
            after.marks |= STARTS_CELL
            for between in characters[start:end]:
                if between.text.isspace():
                    between.marks |= SURPLUS


def _is_cut(character: Character, x: float) -> bool:
    edge = _EDGE_EMS * character.em
    return character.x0 + edge < x < character.x1 - edge
