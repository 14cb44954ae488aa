"""Find the characters that were painted over, also where a correction or a watermark has put new ink in their place.

An em is the font's size.
"""

from collections import defaultdict

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.placed import Character, PlacedText
from zotero_fulltext.extract.spans import OPAQUE, PAINTED, WHITE, Shape
from zotero_fulltext.extract.text_layer import overlap
from zotero_fulltext.extract.visibility.suspects import Backdrop, is_faint_on

_SAME_PLACE_EMS = 0.8
_LIKE_SIZE_RATIO = 2
# A watermark may put ink in the place of all the others.
_VANISHED_SHARE = 0.25


def covered_characters(
    text: PlacedText, backdrop: Backdrop, characters: list[Character], unseen: set[Character]
) -> set[Character]:
    """Return those of the characters that lie under an opaque shape or picture. `unseen` have left no ink.

    A shape's own opacity does not tell, since a highlighter's is opaque and blended. So it is judged by the characters
    under it that nothing was written over.
    """
    covered: set[Character] = set()
    for shape, under in _characters_under_shapes(backdrop, characters):
        later = _lines_written_on(shape, text)
        overwritten = {character for character in under if _is_overwritten(character, later, text)}
        witnesses = set(under) - overwritten
        if not _is_opaque(shape, seen=witnesses - unseen, unseen=witnesses & unseen):
            continue
        is_solid = shape["isrect"] and shape["alpha"] == OPAQUE
        covered.update(under if is_solid else overwritten | (witnesses & unseen))
    return covered


def _is_opaque(shape: Shape, seen: set[Character], unseen: set[Character]) -> bool:
    # White text is unseen under a highlight too.
    vanished = [each for each in unseen if not is_faint_on(each.span["color"], each.span["alpha"], WHITE)]
    if seen or vanished:
        return len(vanished) >= _VANISHED_SHARE * (len(vanished) + len(seen))
    # The box of a curve says little about what it covers, unless it is in the colour of the paper.
    return shape["isrect"] or shape["color"] == WHITE


def _characters_under_shapes(backdrop: Backdrop, characters: list[Character]) -> list[tuple[Shape, list[Character]]]:
    """Return each shape that was drawn over the middle of some painted characters, with those characters."""
    shapes = {}
    under = defaultdict(list)
    for character in characters:
        if character.line not in backdrop.over or not character.span["char_flags"] & PAINTED:
            continue
        core = character.core
        x = (core.x0 + core.x1) / 2
        y = (core.y0 + core.y1) / 2
        for shape in backdrop.over[character.line]:
            left, top, right, bottom = shape["bbox"]
            if left < x < right and top < y < bottom:
                shapes[id(shape)] = shape
                under[id(shape)].append(character)
    return [(shape, under[key]) for key, shape in shapes.items()]


def _lines_written_on(shape: Shape, text: PlacedText) -> list[int]:
    """Return the indices of the lines that were drawn after the shape, and touch it."""
    area = Rectangle(*shape["bbox"])
    lines = text.layer.lines
    return [index for index in range(shape["lines_before"], len(lines)) if overlap(area, lines[index]["bbox"])]


def _is_overwritten(character: Character, later_lines: list[int], text: PlacedText) -> bool:
    """Return whether one of these lines runs through the character's place, in a like size and direction."""
    for index in later_lines:
        place = text.places[index]
        is_alike = place.turn == character.turn and place.size < _LIKE_SIZE_RATIO * character.em
        is_level = abs(place.y - character.y) < _SAME_PLACE_EMS * character.em
        if is_alike and is_level and place.x0 < character.x1 and character.x0 < place.x1:
            return True
    return False
