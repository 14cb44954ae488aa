"""Give each right-to-left glyph all the characters that it stands for, in the order in which they are written.

MuPDF reports the second letter of a ligature, and any vowel mark, with no width and at the edge of some glyph.
An em is the font's size.
"""

import math
import unicodedata
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import pymupdf

from zotero_fulltext.extract.lines import RIGHT_TO_LEFT, Run

ALEF = "\N{ARABIC LETTER ALEF}"
_LAM = "\N{ARABIC LETTER LAM}"
_ALEFS = ALEF + "أإآ"
_NO_WIDTH_EMS = 0.01
_SAME_PLACE_EMS = 0.06
_ALEF_WIDTH_EMS = 0.15
_LETTER_WIDTH_EMS = 0.5
_WIDEST_LETTER_EMS = 1.5


class Clusters:
    """Gathers the characters of one page into glyphs."""

    def __init__(self, characters: list[Run], source: pymupdf.Page) -> None:
        self._source = source
        # In some fonts the alef of a lam-alef is at the ligature's left edge, and in others at its right.
        self._left_edge_votes: Counter[str] = Counter()
        for before, character, after in zip(characters, characters[1:], characters[2:], strict=False):
            if character.text in _ALEFS and _has_no_width(character) and (before.text == _LAM) != (after.text == _LAM):
                lam = before if before.text == _LAM else after
                is_at_left_edge = character.x0 < (lam.x0 + lam.x1) / 2
                self._left_edge_votes[character.font] += 1 if is_at_left_edge else -1

    def from_the_left(self, row: list[Run]) -> list[Run]:
        """Return the glyphs of one row from left to right. What is drawn twice for boldness comes once."""
        row = _with_marked_letters_widened(_with_marked_lam_alefs_joined(row))
        glyphs: list[Run] = []
        for character in sorted(row, key=lambda run: run.x0 + run.x1):
            if not _has_no_width(character) and not (glyphs and _is_overprint(character, glyphs[-1])):
                glyphs.append(replace(character))
        if not glyphs:
            return []
        middles = [(glyph.x0 + glyph.x1) / 2 for glyph in glyphs]
        # MuPDF has turned those that share a place round. Letters come first, as a mark follows the whole ligature.
        for character in sorted(filter(_has_no_width, reversed(row)), key=_is_mark):
            right = bisect_left(middles, character.x0)
            self._attach(character, glyphs[max(right - 1, 0)], glyphs[min(right, len(glyphs) - 1)])
        return self._with_dropped_alefs(glyphs)

    def _attach(self, character: Run, left: Run, right: Run) -> None:
        """Add a character without width to one of the glyphs on its two sides."""
        if character.text.isspace():
            return
        if character.text == _LAM and left.text in _ALEFS:
            left.text = _LAM + left.text  # The font's map is written backwards, for readers that turn it round.
            return
        if character.text in _ALEFS and right.text == _LAM:
            is_on_right = left.text != _LAM or self._left_edge_votes[character.font] >= 0
        else:
            is_on_right = not character.text.isalpha() and bool(RIGHT_TO_LEFT.match(right.text))
        owner = right if is_on_right else left
        if not _is_mark(character) or character.text not in owner.text:
            owner.text += character.text

    def _with_dropped_alefs(self, glyphs: list[Run]) -> list[Run]:
        """Put back an alef that is drawn right beside a lam-alef. MuPDF takes it for a repeat of the ligature's."""
        whole = []
        for glyph, following in zip(glyphs, [*glyphs[1:], None], strict=True):
            whole.append(glyph)
            has_room = following is None or following.x0 - glyph.x1 > _ALEF_WIDTH_EMS * glyph.size
            if glyph.text.startswith(_LAM + ALEF) and has_room:
                right = self._right_edges_of_alefs.get((round(glyph.x1), round(glyph.y)))
                if right is not None:
                    whole.append(replace(glyph, text=ALEF, x0=glyph.x1, x1=right))
        return whole

    @cached_property
    def _right_edges_of_alefs(self) -> dict[tuple[int, int], float]:
        """The right edge of each alef that has a glyph of its own, by its rounded origin."""
        edges = {}
        for span in self._source.get_texttrace():
            for code, glyph, (x, y), (_, _, right, _) in span["chars"]:
                if glyph >= 0 and unicodedata.normalize("NFKC", chr(code)) == ALEF:
                    edges[round(x), round(y)] = right
        return edges


def _with_marked_lam_alefs_joined(row: list[Run]) -> list[Run]:
    """Make one glyph of each lam-alef whose mark is drawn first. Its lam has the place and width of that mark."""
    joined: list[Run] = []
    for character in row:
        if character.text == _LAM and _has_no_width(character) and len(joined) > 1:
            mark, alef = joined[-2:]
            if _is_mark(mark) and alef.text in _ALEFS and not _has_no_width(alef):
                joined[-2:] = [replace(alef, text=_LAM + alef.text + mark.text)]
                continue
        joined.append(character)
    return joined


def _with_marked_letters_widened(row: list[Run]) -> list[Run]:
    """Make one glyph of each letter and its marks that have no width, but room between their neighbours.

    Browsers draw a vowel mark before its letter, and MuPDF then gives the letter the place and width of the mark.
    """
    groups = [list(group) for _, group in groupby(row, key=_has_no_width)]
    widened: list[Run] = []
    for index, group in enumerate(groups):
        first = group[0]
        if not (_has_no_width(first) and _is_mark(first) and group[-1].text.isalpha()):
            widened += group
            continue
        # The row runs from right to left here, unless it has just passed a number.
        reach = _LETTER_WIDTH_EMS * first.size
        right = widened[-1].x0 if widened else math.inf
        left = groups[index + 1][0].x1 if index + 1 < len(groups) else -math.inf
        if not -reach < right - first.x0 < _WIDEST_LETTER_EMS * first.size:
            right = first.x0 + reach
        if abs(left - group[-1].x0) > reach:
            left = group[-1].x0
        if right - left > _ALEF_WIDTH_EMS * first.size:
            widened.append(replace(first, text=_in_written_order(group), x0=left, x1=right))
        else:
            widened += group
    return widened


def _in_written_order(group: list[Run]) -> str:
    """Return letters that each follow their marks as letters that each precede them."""
    text = ""
    marks = ""
    for character in group:
        if _is_mark(character):
            marks = character.text + marks
        else:
            text += character.text + marks
            marks = ""
    return text


def _is_mark(character: Run) -> bool:
    return unicodedata.category(character.text[0]) == "Mn"


def _has_no_width(character: Run) -> bool:
    return character.x1 - character.x0 < _NO_WIDTH_EMS * character.size


def _is_overprint(character: Run, earlier: Run) -> bool:
    return character.text == earlier.text and abs(character.x0 - earlier.x0) < _SAME_PLACE_EMS * character.size
