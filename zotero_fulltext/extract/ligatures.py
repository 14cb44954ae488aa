"""Repair the words that a ligature has spoilt, by the page's spacing or by the same word elsewhere in the paper."""

import re
from collections import Counter
from itertools import pairwise

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.fonts.ligature_shapes import LIGATURES
from zotero_fulltext.extract.lines import Page
from zotero_fulltext.extract.memory import with_sweeps
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_LIGATURE_ENDINGS = ("ff", "fi", "fl")
# Such as `bene?t`, where ? is the mark of an unmapped glyph.
_WORD_WITH_UNMAPPED_GLYPH = re.compile(
    rf"""
    (?<![\w{UNMAPPED_GLYPH}])
    (?=[a-zA-Z{UNMAPPED_GLYPH}]{{4}})     # Three letters at least,
    [A-Za-z]* {UNMAPPED_GLYPH} [a-z]+ \b  # and no digit beside it: the glyph between `n` and `5` is a sign.
    """,
    re.VERBOSE,
)
_SPLIT_AFTER_LIGATURE = re.compile(r"\b([A-Za-z]*(?:ff|fi|fl)) ([a-z]+)\b")
# The first half of a split word that is no word itself: `signifi cant`, `eff ect`, `off er`.
_WORD_FRAGMENT = re.compile(r"[A-Za-z]*f[il] |(?i:e|a|di|su|ine|coe|bu)ff |[Oo]ff er")
_FRAGMENTS_OF_A_HABIT = 4
# A token that ends in a ligature and is hardly a word. One is enough to have the paper's spacing looked at.
_UNLIKELY_WORD = re.compile(r"\W*(?:[A-Za-z]*f[il]|(?i:e|a|di|su|ine|coe|bu)ff)")
_SPLIT_AFTER_ANY_LIGATURE = re.compile(rf"(?:{'|'.join(LIGATURES)}) [a-z]")
_WORD_GAP_SHARE = 0.06  # Of the height of a word's box. The narrowest real spaces are twice as wide.


def restore_ligatures(pages: list[Page], tokens: Counter[str]) -> None:
    """Fill in unmapped ligatures, and join words that are split after one.

    `tokens` counts what stands between the paper's spaces.
    """
    possible_fragments = [token for token in tokens if "f" in token and token.endswith(_LIGATURE_ENDINGS)]
    if tokens["Th"] or any(map(_UNLIKELY_WORD.fullmatch, possible_fragments)):
        for page in with_sweeps(pages):
            _close_spaces_without_width(page)
    if possible_fragments or UNMAPPED_GLYPH in "".join(tokens):
        _restore_by_vocabulary(pages, tokens, possible_fragments)


def _restore_by_vocabulary(pages: list[Page], tokens: Counter[str], possible_fragments: list[str]) -> None:
    fragments = [token for token in possible_fragments if token.endswith(("fi", "fl")) and token.islower()]
    splits_often = len(fragments) >= _FRAGMENTS_OF_A_HABIT

    def filled(match: re.Match[str]) -> str:
        spellings = [match[0].replace(UNMAPPED_GLYPH, ligature) for ligature in LIGATURES]
        known = [word for word in spellings if _occurs(word, tokens)]
        return known[0] if len(known) == 1 else match[0]

    def joined(match: re.Match[str]) -> str:
        head, tail = match.groups()
        # `staff` and `off` are words, so only a habit of splitting vouches for a word that is not found whole.
        if splits_often and _WORD_FRAGMENT.match(match[0]):
            return head + tail
        if head != "off" and _occurs(head + tail, tokens):
            return head + tail
        return match[0]

    for page in pages:
        for line in page.lines:
            if UNMAPPED_GLYPH in line.text:
                line.text = _WORD_WITH_UNMAPPED_GLYPH.sub(filled, line.text)
            if "ff " in line.text or "fi " in line.text or "fl " in line.text:
                line.text = _SPLIT_AFTER_LIGATURE.sub(joined, line.text)


def _close_spaces_without_width(page: Page) -> None:
    """Join the words that are split after a ligature by a space that takes no room on the page."""
    lines = [line for line in page.lines if _SPLIT_AFTER_ANY_LIGATURE.search(line.text)]
    if not lines or not page.places:
        return
    is_closed: dict[tuple[str, str], bool] = {}
    for head, tail in pairwise(page.places.words()):
        if head.text.endswith(LIGATURES) and tail.text[0].islower():
            pair = head.text, tail.text
            is_closed[pair] = is_closed.get(pair, True) and _touch(head.box, tail.box)
    for line in lines:
        words = line.text.split(" ")
        pieces = [head if is_closed.get((head, tail)) else head + " " for head, tail in pairwise(words)]
        line.text = "".join(pieces) + words[-1]


def _touch(head: Rectangle, tail: Rectangle) -> bool:
    """Return whether the second word begins where the first ends, whichever way their line is turned."""
    for turn in range(4):
        first = head.turned(turn)
        second = tail.turned(turn)
        tolerance = _WORD_GAP_SHARE * (first.y1 - first.y0)
        is_on_one_line = abs(first.y1 - second.y1) < 2 * tolerance
        if is_on_one_line and first.x0 < second.x0 < first.x1 + tolerance:
            return True
    return False


def _occurs(word: str, tokens: Counter[str]) -> bool:
    """Return whether the paper has this word, also at the start of a sentence or before a comma or a full stop."""
    for form in (word, word.lower(), word.capitalize()):
        if tokens[form] or tokens[form + ","] or tokens[form + "."]:
            return True
    return False
