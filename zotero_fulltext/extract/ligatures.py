"""Repair the words that a ligature has spoilt, where the paper spells the same word out elsewhere."""

import re
from collections import Counter

from zotero_fulltext.extract.lines import Page
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_LIGATURES = ("fi", "fl", "ff", "ffi", "ffl", "ft", "ti", "tt", "tti", "tf", "Th")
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


def restore_ligatures(pages: list[Page], tokens: Counter[str]) -> None:
    """Fill in unmapped ligatures, and join words that are split after one.

    `tokens` counts what stands between the paper's spaces.
    """
    possible_fragments = [token for token in tokens if token.endswith(_LIGATURE_ENDINGS)]
    if not possible_fragments and UNMAPPED_GLYPH not in "".join(tokens):
        return
    fragments = [token for token in possible_fragments if token.endswith(("fi", "fl")) and token.islower()]
    splits_often = len(fragments) >= _FRAGMENTS_OF_A_HABIT

    def filled(match: re.Match[str]) -> str:
        spellings = [match[0].replace(UNMAPPED_GLYPH, ligature) for ligature in _LIGATURES]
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


def _occurs(word: str, tokens: Counter[str]) -> bool:
    """Return whether the paper has this word, also at the start of a sentence or before a comma or a full stop."""
    for form in (word, word.lower(), word.capitalize()):
        if tokens[form] or tokens[form + ","] or tokens[form + "."]:
            return True
    return False
