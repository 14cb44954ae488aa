"""Mark the text whose meaning a drawn line changes: what is struck out, and a sign that is underlined, as > for ≥.

An em is the font's size.
"""

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.placed import Character, Place, PlacedText, mark_with_followers
from zotero_fulltext.extract.spans import HIDDEN, STRUCK, UNDERLINED_SIGN, Shape

UNDERLINED_SIGNS = str.maketrans("<>+＜＞", "≤≥±≤≥")

_THICKEST_POINTS = 2.5
_SHORTEST_POINTS = 1.5
_PALEST_CHANNEL = 220
# How high above the baseline a line strikes text out, and where it underlines it.
_STRIKE_EMS = (0.14, 0.5)
_UNDERLINE_EMS = (-0.3, 0.1)
_LONGEST_SIGN_EMS = 1.4
# How far the end of a stroke may be from the end of what it strikes: a whole word, or a part of one.
_WORD_END_EMS = 0.6
_LETTER_END_EMS = 0.08


def mark_strokes(text: PlacedText) -> None:
    """Mark the page's struck characters and underlined signs."""
    strokes = [shape for shape in text.layer.shapes if _is_thin_and_dark(shape)]
    if not strokes:
        return
    for direction in text.directions:
        turn = direction.turn
        largest = direction.largest_size
        for shape in strokes:
            left, top, right, bottom = Rectangle(*shape["bbox"]).turned(turn) if turn else shape["bbox"]
            if right - left < max(bottom - top, _SHORTEST_POINTS):
                continue
            y = (top + bottom) / 2
            may_underline = right - left < _LONGEST_SIGN_EMS * largest
            highest_baseline = y + _UNDERLINE_EMS[0] * largest if may_underline else y
            near = direction.lines_within(left, highest_baseline, right, y + _STRIKE_EMS[1] * largest)
            if near:
                _mark_by_stroke(Rectangle(left, top, right, bottom), shape, near, text)


def _is_thin_and_dark(shape: Shape) -> bool:
    left, top, right, bottom = shape["bbox"]
    if right - left > _THICKEST_POINTS and bottom - top > _THICKEST_POINTS:
        return False
    return shape["alpha"] > 0 and min(shape["color"].to_bytes(3)) < _PALEST_CHANNEL


def _mark_by_stroke(stroke: Rectangle, shape: Shape, near: list[Place], text: PlacedText) -> None:
    y = (stroke.y0 + stroke.y1) / 2
    crossed = []
    for place in near:
        if _is_at_height(y, place.y, place.size, _STRIKE_EMS):
            crossed.append(place)
        elif _may_underline_sign(stroke, place, text):
            _mark_underlined_sign(stroke, text.characters([place.line]))
    if not crossed:
        return
    slack = _WORD_END_EMS * crossed[0].size
    left = min(place.x0 for place in crossed)
    right = max(place.x1 for place in crossed)
    if left - slack < stroke.x0 and stroke.x1 < right + slack:
        _mark_struck(stroke, shape, text.characters(place.line for place in crossed))


def _is_at_height(y: float, baseline: float, em: float, limits: tuple[float, float]) -> bool:
    lowest, highest = limits
    return lowest * em < baseline - y < highest * em


def _may_underline_sign(stroke: Rectangle, place: Place, text: PlacedText) -> bool:
    if stroke.x1 - stroke.x0 > _LONGEST_SIGN_EMS * place.size:
        return False
    if not _is_at_height((stroke.y0 + stroke.y1) / 2, place.y, place.size, _UNDERLINE_EMS):
        return False
    texts = [span["text"].strip() for span in text.layer.lines[place.line]["spans"]]
    # A symbol font may report a sign as any other character.
    return any(len(each) == 1 or each.translate(UNDERLINED_SIGNS) != each for each in texts)


def _mark_underlined_sign(stroke: Rectangle, line: list[Character]) -> None:
    """Mark the character above the stroke, if there is only one. Whether it is a sign is known once it is repaired."""
    above = _along(stroke, line)
    if len(above) == 1:
        above[0].marks |= UNDERLINED_SIGN


def _mark_struck(stroke: Rectangle, shape: Shape, characters: list[Character]) -> None:
    """Mark the characters that the stroke runs through, if it starts and ends with them.

    A line of a chart or a table that happens to cross some text does not.
    """
    y = (stroke.y0 + stroke.y1) / 2
    struck = [each for each in _along(stroke, characters) if _is_at_height(y, each.y, each.em, _STRIKE_EMS)]
    if not struck:
        return
    first = min(struck, key=lambda character: character.x0)
    last = max(struck, key=lambda character: character.x1)
    others = [each for each in set(characters).difference(struck) if each.has_own_ink]
    starts_word = not any(abs(other.x1 - first.x0) < _LETTER_END_EMS * first.em for other in others)
    ends_word = not any(abs(other.x0 - last.x1) < _LETTER_END_EMS * last.em for other in others)
    start_fits = _fits(stroke.x0 - first.x0, first, shape, at_word_end=starts_word)
    end_fits = _fits(stroke.x1 - last.x1, last, shape, at_word_end=ends_word)
    if start_fits and end_fits:
        mark_with_followers(characters, set(_along(stroke, characters)), STRUCK)


def _fits(distance: float, character: Character, shape: Shape, *, at_word_end: bool) -> bool:
    """Return whether a stroke that ends this far from the character's end was drawn to end there."""
    if at_word_end:
        return abs(distance) < _WORD_END_EMS * character.em
    has_own_colour = shape["color"] == character.span["color"]
    limit_ems = 2 * _LETTER_END_EMS if has_own_colour else _LETTER_END_EMS
    return abs(distance) < limit_ems * character.em


def _along(stroke: Rectangle, characters: list[Character]) -> list[Character]:
    """Return the visible characters whose middle lies between the ends of the stroke."""
    return [
        character
        for character in characters
        if stroke.x0 < character.middle < stroke.x1 and character.has_own_ink and not character.marks & HIDDEN
    ]
