"""Judge converted text by how it reads."""

import re
from dataclasses import dataclass
from typing import Literal

UNMAPPED_GLYPH = "\ufffd"
Label = Literal["good", "degraded", "unusable"]

_SAMPLE, _ENOUGH = 12_000, 500
_RUN_TOGETHER = re.compile(r"(?![acgtun]{20})[A-Za-z][a-z]{24,}")
_CLASSES = bytes(
    ord("v" if c in "aeiouyAEIOUY" else "c" if c.isalpha() else "d" if c.isdigit() else " " if c in " \n|._-" else "p")
    for c in map(chr, range(128))
).ljust(256)
# The share of the text that each fault may spoil before the text is degraded, and before it is unusable.
_LIMITS = {
    "no_text": (0, 0),
    "pages_need_ocr": (0, 0.65),
    "pages_lost": (0, 0.65),
    "garbled_text": (0, 0),
    "unmapped_glyphs": (0.005, 0.33),
    "words_run_together": (0.03, 0.6),
    "letters_spaced_out": (0.3, 0.8),
    "broken_reading_order": (0.35, 1),
    "columns_interleaved": (0.15, 1),
    "plain_text_fallback": (0, 1),
}
_PLAIN_PENALTY = 0.2


@dataclass(frozen=True)
class Quality:
    label: Label
    score: float
    """From 0 to 1: roughly the share of the paper that no fault touches."""
    signals: list[str]
    """The faults that decided the label."""


def assess(
    markdown: str, *, unread: float = 0, lost: float = 0, interleaved: float = 0, is_plain: bool = False
) -> Quality:
    """`unread` and `lost` are shares of the pages, and `interleaved` of the prose."""
    paragraphs = [p for p in _sample(markdown).split("\n\n") if p and p[0] not in "#|!"]
    length, words = max(sum(map(len, paragraphs)), _ENOUGH), " ".join(paragraphs).split()
    shares = {
        "no_text": float(not markdown),
        "pages_need_ocr": unread,
        "pages_lost": lost,
        "garbled_text": float(is_garbled(markdown)),
        "unmapped_glyphs": markdown.count(UNMAPPED_GLYPH) / max(len(markdown), 1),
        "words_run_together": sum(len(w) for w in words if len(w) > 24 and _RUN_TOGETHER.match(w)) / length,
        "letters_spaced_out": 2 * sum(len(w) == 1 and w.isascii() and w.isalpha() for w in words) / length,
        "broken_reading_order": sum(len(p) for p in paragraphs if p[0].islower()) / length,
        "columns_interleaved": interleaved,
        "plain_text_fallback": _PLAIN_PENALTY * is_plain,
    }
    score = 1.0
    for share in shares.values():
        score *= 1 - min(share, 1)
    signals = [name for name, share in shares.items() if share > _LIMITS[name][0]]
    is_unusable = any(shares[name] > _LIMITS[name][1] for name in signals)
    return Quality("unusable" if is_unusable else "degraded" if signals else "good", round(score, 3), signals)


def is_garbled(text: str) -> bool:
    """A font with a wrong character map gives letters with hardly a vowel, or a soup of signs."""
    sample = _sample(text)
    classes = sample.encode("ascii", "ignore").translate(_CLASSES)
    vowels, consonants, digits, signs = map(classes.count, (b"v", b"c", b"d", b"p"))
    letters = vowels + consonants
    if len(classes) < 0.8 * len(sample):
        return False
    is_soup = signs > _ENOUGH and signs > 2 * (letters + digits) and len(set(sample)) > 30
    is_sequence = sum(map(sample.upper().count, "ACGTU")) > 0.55 * letters if vowels < 0.2 * letters else False
    return is_soup or (letters > max(_ENOUGH, 2 * digits) and vowels < 0.2 * letters and not is_sequence)


def _sample(text: str) -> str:
    """Whole paragraphs from past the front matter, so that judging a book costs no more than judging a paper."""
    if len(text) <= _SAMPLE:
        return text
    start = text.find("\n\n", min(len(text) // 10, len(text) - _SAMPLE))
    return text[start + 2 : start + _SAMPLE] if 0 <= start < len(text) - _SAMPLE // 2 else text[:_SAMPLE]
