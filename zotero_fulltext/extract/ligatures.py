"""Mend the words that a ligature has spoilt, where the paper spells the same word out elsewhere."""

import re
from collections import Counter

from zotero_fulltext.extract.lines import Page
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_LIGATURES = ("fi", "fl", "ff", "ffi", "ffl", "ft", "ti", "tt", "tti", "tf", "Th")
_ENDINGS = ("ff", "fi", "fl")
# Three letters at least, and no digit beside it: the glyph between `n` and `5` is a sign.
_HOLED = re.compile(rf"(?<![\w{UNMAPPED_GLYPH}])(?=[a-zA-Z{UNMAPPED_GLYPH}]{{4}})[A-Za-z]*{UNMAPPED_GLYPH}[a-z]+\b")
_SPLIT = re.compile(r"\b([A-Za-z]*(?:ff|fi|fl)) ([a-z]+)\b")
_STUMP = re.compile(r"[A-Za-z]*f[il] |(?i:e|a|di|su|ine|coe|bu)ff |[Oo]ff er")


def restore_ligatures(pages: list[Page], tokens: Counter[str]) -> None:
    """`tokens` counts what stands between the paper's spaces."""
    stumps = {token for token in tokens if token.endswith(_ENDINGS)}
    if not stumps and UNMAPPED_GLYPH not in "".join(tokens):
        return

    def count(word: str) -> int:
        forms = {word, word.lower(), word.capitalize()}
        return sum(tokens[form + mark] for form in forms for mark in ("", ",", "."))

    def filled(match: re.Match[str]) -> str:
        words = [word for ligature in _LIGATURES if count(word := match[0].replace(UNMAPPED_GLYPH, ligature))]
        return words[0] if len(words) == 1 else match[0]

    def joined(match: re.Match[str]) -> str:
        # `staff` and `off` are words, so only a habit of splitting vouches for a word that is not found whole.
        head, whole = match[1], match[1] + match[2]
        return whole if (splits_often and _STUMP.match(match[0])) or (count(whole) and head != "off") else match[0]

    splits_often = sum(token.endswith(("fi", "fl")) and token.islower() for token in stumps) >= 4
    for line in (line for page in pages for line in page.lines):
        if UNMAPPED_GLYPH in line.text:
            line.text = _HOLED.sub(filled, line.text)
        if "ff " in line.text or "fi " in line.text or "fl " in line.text:
            line.text = _SPLIT.sub(joined, line.text)
