"""Tell a scan's text layer from other text that cannot be seen: the page's picture has writing where it stands.

An em is the font's size.
"""

from itertools import groupby

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.placed import Character
from zotero_fulltext.extract.spans import PAINTED
from zotero_fulltext.extract.visibility.pixels import Picture

_LEAST_INK_CONTRAST = 40
# This much above and below a baseline holds a line of writing and some of the clear paper beside it.
_ABOVE_EMS = 1.1
_BELOW_EMS = 0.45
_ASCENT_EMS = 0.8
_DESCENT_EMS = 0.2
_WORD_GAP_EMS = 0.1
_STROKES_PER_CHARACTER = 0.4
_CLEAR_ROW_SHARE = 0.4
# Where this share of a layer's words have ink under them, the layer fits its picture, and the others are not on it.
_FITTING_SHARE = 0.9
# OCR may place a word as short as this beside its ink.
_SHORT_WORD_CHARS = 3
_PAPER = b"\0"
_INK = b"\1"


def scanned_text(unseen: list[Character], bare: Picture, page_characters: int) -> set[Character]:
    """Return those of the unseen characters that stand for writing in `bare`, the page without its text.

    A scanner leaves its text unpainted, or paints it and lays the picture on top. The second is believed only of a
    whole page, since a picture over some lines of a typeset page replaces them.
    """
    lines = [list(line) for _, line in groupby(unseen, key=lambda character: character.line)]
    on_writing = [character for line in lines if _is_on_writing(line, bare) for character in line]
    is_scan = 2 * len(unseen) > page_characters and 2 * len(on_writing) > len(unseen)
    if is_scan:
        return _without_words_on_blank_paper(unseen, bare)
    unpainted = [character for character in on_writing if not character.span["char_flags"] & PAINTED]
    return _without_words_on_blank_paper(unpainted, bare)


def _is_on_writing(line: list[Character], bare: Picture) -> bool:
    """Return whether a row of pixels crosses many strokes along the line, and another hardly any.

    A photograph or a pattern is as busy, or as calm, in every row.
    """
    rows = _rows_along(line, bare, _ABOVE_EMS, _BELOW_EMS)
    pixels = b"".join(rows)
    if _is_blank(pixels):
        return False
    middle = (min(pixels) + max(pixels)) // 2
    ink_or_paper = (_INK * (middle + 1)).ljust(256, _PAPER)
    strokes = [(_PAPER + row.translate(ink_or_paper)).count(_PAPER + _INK) for row in rows]
    busiest = max(strokes)
    return busiest >= _STROKES_PER_CHARACTER * len(line) and min(strokes) <= _CLEAR_ROW_SHARE * busiest


def _without_words_on_blank_paper(characters: list[Character], bare: Picture) -> set[Character]:
    """Return the characters, without the words that were painted out of the picture or never were in it."""
    words = _words(characters)
    inked = [word for word in words if not _is_blank(b"".join(_rows_along(word, bare, _ASCENT_EMS, _DESCENT_EMS)))]
    if len(inked) < _FITTING_SHARE * len(words):
        return set(characters)
    inked_lines = {word[0].line for word in inked}
    short = [word for word in words if len(word) <= _SHORT_WORD_CHARS and word[0].line in inked_lines]
    return {character for word in inked + short for character in word}


def _words(characters: list[Character]) -> list[list[Character]]:
    """Return the groups of characters that have no gap between them."""
    words: list[list[Character]] = []
    for character in characters:
        last = words[-1][-1] if words else None
        if last and last.line == character.line and character.x0 - last.x1 < _WORD_GAP_EMS * character.em:
            words[-1].append(character)
        else:
            words.append([character])
    return words


def _rows_along(characters: list[Character], bare: Picture, above_ems: float, below_ems: float) -> list[bytes]:
    """Return the rows of pixels that run along these characters of one line."""
    first = characters[0]
    x0 = min(character.x0 for character in characters)
    x1 = max(character.x1 for character in characters)
    area = Rectangle(x0, first.y - above_ems * first.em, x1, first.y + below_ems * first.em)
    rows = bare.grey_rows(area.turned(-first.turn % 4))
    if first.turn % 2:
        return [bytes(column) for column in zip(*rows, strict=True)]
    return rows


def _is_blank(pixels: bytes) -> bool:
    shades = set(pixels)
    return not shades or max(shades) - min(shades) < _LEAST_INK_CONTRAST
