"""Mark the text whose meaning a drawn line changes: what is struck out, and a sign that is underlined, as > for ≥.

An em is the font's size.
"""

from dataclasses import dataclass

from zotero_fulltext.extract.annotations import mark_annotated
from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.placed import Character, Place, PlacedText, mark_with_followers
from zotero_fulltext.extract.spans import HIDDEN, STRUCK, UNDERLINED_SIGN, Shape

UNDERLINED_SIGNS = str.maketrans("<>+＜＞", "≤≥±≤≥")

_THICKEST_POINTS = 2.5
_STEEPEST_POINTS = 12
_SHORTEST_POINTS = 1.5
_DASH_GAP_POINTS = 2.4
_SAME_HEIGHT_POINTS = 0.1
_PALEST_CHANNEL = 220
_GREY_SPREAD = 32
# How high above the baseline a line strikes text out, where it underlines it, and where a sloping one stays.
_STRIKE_EMS = (0.14, 0.5)
_UNDERLINE_EMS = (-0.3, 0.1)
_SLOPE_EMS = (-0.1, 0.85)
_SHORTEST_SLOPE_EMS = 0.9
_LONGEST_SIGN_EMS = 1.4
# How far the end of a stroke may be from the end of what it strikes: a whole word, or a part of one.
_WORD_END_EMS = 0.6
_LETTER_END_EMS = 0.08
# A stroke that is drawn over a line as long as this strikes it out, however far it runs on. Labels are shorter.
_SENTENCE_EMS = 10


@dataclass(slots=True)
class _Stroke:
    """A line on the axes of some text, whole although it may be drawn as dots or dashes."""

    x0: float
    y0: float
    x1: float
    y1: float
    colour: int
    lines_before: int

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2


def mark_strokes(text: PlacedText) -> None:
    """Mark the page's struck characters and underlined signs."""
    mark_annotated(text)
    shapes = [shape for shape in text.layer.shapes if _may_be_stroke(shape)]
    if not shapes:
        return
    for direction in text.directions:
        largest = direction.largest_size
        for stroke in _strokes(shapes, direction.turn):
            length = stroke.x1 - stroke.x0
            if length < max(stroke.y1 - stroke.y0, _SHORTEST_POINTS):
                continue
            y = stroke.y
            highest_baseline = y + _UNDERLINE_EMS[0] * largest if length < _LONGEST_SIGN_EMS * largest else y
            near = direction.lines_within(stroke.x0, highest_baseline, stroke.x1, y + _STRIKE_EMS[1] * largest)
            if near:
                _mark_by_stroke(stroke, near, text)


def _may_be_stroke(shape: Shape) -> bool:
    left, top, right, bottom = shape["bbox"]
    may_slope = shape["stroked"] and not shape["isrect"]
    limit = _STEEPEST_POINTS if may_slope else _THICKEST_POINTS
    if right - left > limit and bottom - top > limit:
        return False
    return min(shape["color"].to_bytes(3)) < _PALEST_CHANNEL


def _strokes(shapes: list[Shape], turn: int) -> list[_Stroke]:
    """Return the shapes on the axes of this turn, with those joined that follow each other closely on one level."""
    strokes: list[_Stroke] = []
    last = None
    for shape in shapes:
        left, top, right, bottom = Rectangle(*shape["bbox"]).turned(turn) if turn else shape["bbox"]
        is_level_with_last = last and abs(top - last.y0) < _SAME_HEIGHT_POINTS and shape["color"] == last.colour
        if last and is_level_with_last and last.x0 < left < last.x1 + _DASH_GAP_POINTS:
            last.x1 = max(right, last.x1)
        else:
            last = _Stroke(left, top, right, bottom, shape["color"], shape["lines_before"])
            strokes.append(last)
    return strokes


def _mark_by_stroke(stroke: _Stroke, near: list[Place], text: PlacedText) -> None:
    crossed = []
    for place in near:
        if _crosses(stroke, place):
            crossed.append(place)
        elif _may_underline_sign(stroke, place, text):
            _mark_underlined_sign(stroke, text.characters([place.line]), text)
    if not crossed:
        return
    slack = _WORD_END_EMS * crossed[0].size
    left = min(place.x0 for place in crossed)
    right = max(place.x1 for place in crossed)
    runs_on = stroke.x0 < left - slack or right + slack < stroke.x1
    is_over_sentence = any(_is_over_sentence(stroke, place) for place in crossed)
    if runs_on and not is_over_sentence:
        return
    characters = text.characters(place.line for place in crossed)
    along = _along(stroke, characters)
    # The bar of a fraction is level with its line too, but runs between the characters of its two halves.
    struck = [each for each in along if _STRIKE_EMS[0] < (each.y - stroke.y) / each.em < _STRIKE_EMS[1]]
    if 2 * len(struck) > len(along) and (runs_on or _ends_with(stroke, along, characters)):
        mark_with_followers(characters, set(along), STRUCK)


def _crosses(stroke: _Stroke, place: Place) -> bool:
    """Return whether the stroke runs through the letters of this line. A ring around them reaches further."""
    if not _is_at_height(stroke.y, place, _STRIKE_EMS):
        return False
    if stroke.y1 - stroke.y0 <= _THICKEST_POINTS:
        return True
    is_within = _is_at_height(stroke.y0, place, _SLOPE_EMS) and _is_at_height(stroke.y1, place, _SLOPE_EMS)
    return is_within and stroke.x1 - stroke.x0 > _SHORTEST_SLOPE_EMS * place.size


def _is_over_sentence(stroke: _Stroke, place: Place) -> bool:
    shared = min(stroke.x1, place.x1) - max(stroke.x0, place.x0)
    return place.line < stroke.lines_before and shared > _SENTENCE_EMS * place.size


def _is_at_height(y: float, place: Place, limits: tuple[float, float]) -> bool:
    lowest, highest = limits
    return lowest * place.size < place.y - y < highest * place.size


def _may_underline_sign(stroke: _Stroke, place: Place, text: PlacedText) -> bool:
    is_short = stroke.x1 - stroke.x0 <= _LONGEST_SIGN_EMS * place.size and stroke.y1 - stroke.y0 <= _THICKEST_POINTS
    if not is_short or not _is_at_height(stroke.y, place, _UNDERLINE_EMS):
        return False
    texts = [span["text"].strip() for span in text.layer.lines[place.line]["spans"]]
    # A symbol font may report a sign as any other character.
    return any(len(each) == 1 or each.translate(UNDERLINED_SIGNS) != each for each in texts)


def _mark_underlined_sign(stroke: _Stroke, line: list[Character], text: PlacedText) -> None:
    """Mark the character above the stroke, if there is only one. Whether it is a sign is known once it is repaired."""
    above = _along(stroke, line)
    # A tracked insertion is underlined too, and has a colour of its own.
    if len(above) == 1 and _is_colour_of_text(above[0], text):
        above[0].marks |= UNDERLINED_SIGN


def _is_colour_of_text(sign: Character, text: PlacedText) -> bool:
    """Return whether the sign is black or grey, or in the colour of most of the page's lines."""
    colour = sign.span["color"]
    channels = colour.to_bytes(3)
    if max(channels) - min(channels) < _GREY_SPREAD:
        return True
    lines = text.layer.lines
    return 2 * sum(line["spans"][0]["color"] == colour for line in lines) > len(lines)


def _ends_with(stroke: _Stroke, struck: list[Character], characters: list[Character]) -> bool:
    """Return whether the stroke starts and ends with these characters, as a chart's line that crosses them does not."""
    first = min(struck, key=lambda character: character.x0)
    last = max(struck, key=lambda character: character.x1)
    others = [each for each in set(characters).difference(struck) if each.has_own_ink]
    starts_word = not any(abs(other.x1 - first.x0) < _LETTER_END_EMS * first.em for other in others)
    ends_word = not any(abs(other.x0 - last.x1) < _LETTER_END_EMS * last.em for other in others)
    start_fits = _fits(stroke.x0 - first.x0, first, stroke, at_word_end=starts_word)
    return start_fits and _fits(stroke.x1 - last.x1, last, stroke, at_word_end=ends_word)


def _fits(distance: float, character: Character, stroke: _Stroke, *, at_word_end: bool) -> bool:
    """Return whether a stroke that ends this far from the character's end was drawn to end there."""
    if at_word_end:
        return abs(distance) < _WORD_END_EMS * character.em
    has_own_colour = stroke.colour == character.span["color"]
    limit_ems = 2 * _LETTER_END_EMS if has_own_colour else _LETTER_END_EMS
    return abs(distance) < limit_ems * character.em


def _along(stroke: _Stroke, characters: list[Character]) -> list[Character]:
    """Return the visible characters whose middle lies between the ends of the stroke."""
    return [
        character
        for character in characters
        if stroke.x0 < character.middle < stroke.x1 and character.has_own_ink and not character.marks & HIDDEN
    ]
