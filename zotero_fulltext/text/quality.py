"""Judge converted text by how it reads."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

UNMAPPED_GLYPH = "\ufffd"
Label = Literal["good", "degraded", "unusable"]
Notice = Literal["hidden_text_left_out", "struck_text", "formulas_left_out"]
"""A signal of something that the text shows rightly, and that a reader should still know of."""


class _Limits(NamedTuple):
    """The share of the text that a fault may spoil before the text is degraded, and before it is unusable."""

    degraded: float
    unusable: float


_LIMITS = {
    "no_text": _Limits(0, 0),
    "pages_need_ocr": _Limits(0, 0.65),
    "pages_lost": _Limits(0, 0.65),
    "garbled_text": _Limits(0, 0),
    "unmapped_glyphs": _Limits(0.005, 0.33),
    "words_run_together": _Limits(0.03, 0.6),
    "letters_spaced_out": _Limits(0.3, 0.8),
    "broken_reading_order": _Limits(0.35, 1),
    "columns_interleaved": _Limits(0.15, 1),
    "reading_order_unknown": _Limits(0, 1),
    "plain_text_fallback": _Limits(0, 1),
}
_PLAIN_PENALTY = 0.2
_UNORDERED_PENALTY = 0.5

_SAMPLE_CHARS = 12_000
_MIN_CHARS_TO_JUDGE = 500
_LONGEST_WORD = 24
# A very long word that is not a sequence of bases.
_RUN_TOGETHER = re.compile(r"(?![acgtun]{20})[A-Za-z][a-z]{24,}")

_MIN_ASCII_SHARE = 0.8  # Text in other scripts is not judged by its vowels.
_MIN_VOWEL_SHARE = 0.2
_SEQUENCE_BASE_SHARE = 0.55
_MAX_CHARACTERS_OF_A_DRAWING = 30  # Rules and text art repeat a few signs.


def _character_class(character: str) -> str:
    """Return `v` for a vowel, `c` for a consonant, `d` for a digit, a space for layout, and `p` for any other sign."""
    if character in "aeiouyAEIOUY":
        return "v"
    if character in string.ascii_letters:
        return "c"
    if character in string.digits:
        return "d"
    if character in " \n|._-":
        return " "
    return "p"


_CHARACTER_CLASSES = bytes(ord(_character_class(chr(code))) for code in range(128)).ljust(256)


@dataclass(frozen=True)
class Quality:
    """How well a paper's text reads."""

    label: Label
    score: float
    """From 0 to 1: roughly the share of the paper that no fault touches."""
    signals: list[str]
    """The faults that decided the label, and then any notices."""


def assess(
    markdown: str,
    *,
    unread: float = 0,
    lost: float = 0,
    interleaved: float = 0,
    is_plain: bool = False,
    unordered: float = 0,
    notices: Sequence[Notice] = (),
) -> Quality:
    """Return the quality of the text.

    `unread`, `lost` and `unordered` are shares of the pages, and `interleaved` is a share of the prose.
    """
    shares = {
        "no_text": float(not markdown),
        "pages_need_ocr": unread,
        "pages_lost": lost,
        "garbled_text": float(is_garbled(markdown)),
        "unmapped_glyphs": markdown.count(UNMAPPED_GLYPH) / max(len(markdown), 1),
        **_prose_faults(markdown),
        "columns_interleaved": interleaved,
        "reading_order_unknown": _UNORDERED_PENALTY * unordered,
        "plain_text_fallback": _PLAIN_PENALTY if is_plain else 0,
    }
    score = 1.0
    for share in shares.values():
        score *= 1 - min(share, 1)
    signals = [fault for fault, share in shares.items() if share > _LIMITS[fault].degraded]
    label: Label
    if any(shares[fault] > _LIMITS[fault].unusable for fault in signals):
        label = "unusable"
    elif signals:
        label = "degraded"
    else:
        label = "good"
    return Quality(label, round(score, 3), [*signals, *notices])


def _prose_faults(markdown: str) -> dict[str, float]:
    """Return the share of the prose that each fault of spacing or order spoils. Headings, tables and images are not."""
    blocks = _sample(markdown).split("\n\n")
    paragraphs = [block for block in blocks if block and block[0] not in "#|!"]
    length = max(sum(map(len, paragraphs)), _MIN_CHARS_TO_JUDGE)
    words = " ".join(paragraphs).split()
    run_together = [word for word in words if len(word) > _LONGEST_WORD and _RUN_TOGETHER.match(word)]
    lone_letters = [word for word in words if len(word) == 1 and word in string.ascii_letters]
    starting_mid_sentence = [paragraph for paragraph in paragraphs if paragraph[0].islower()]
    return {
        "words_run_together": sum(map(len, run_together)) / length,
        "letters_spaced_out": 2 * len(lone_letters) / length,  # Each with its space.
        "broken_reading_order": sum(map(len, starting_mid_sentence)) / length,
    }


def is_garbled(text: str) -> bool:
    """Return whether the text is mostly signs, or letters with hardly a vowel, as a wrong character map gives."""
    sample = _sample(text)
    classes = sample.encode("ascii", "ignore").translate(_CHARACTER_CLASSES)
    if len(classes) < _MIN_ASCII_SHARE * len(sample):
        return False
    vowels = classes.count(b"v")
    letters = vowels + classes.count(b"c")
    digits = classes.count(b"d")
    signs = classes.count(b"p")

    is_mostly_signs = signs > max(_MIN_CHARS_TO_JUDGE, 2 * (letters + digits))
    if is_mostly_signs and len(set(sample)) > _MAX_CHARACTERS_OF_A_DRAWING:
        return True
    is_mostly_letters = letters > max(_MIN_CHARS_TO_JUDGE, 2 * digits)
    if not is_mostly_letters or vowels >= _MIN_VOWEL_SHARE * letters:
        return False
    bases = sum(map(sample.upper().count, "ACGTU"))
    is_sequence = bases > _SEQUENCE_BASE_SHARE * letters
    return not is_sequence


def _sample(text: str) -> str:
    """Return whole paragraphs from past the front matter, so that a book costs no more to judge than a paper."""
    if len(text) <= _SAMPLE_CHARS:
        return text
    front_matter_end = min(len(text) // 10, len(text) - _SAMPLE_CHARS)
    blank_line = text.find("\n\n", front_matter_end)
    if 0 <= blank_line < len(text) - _SAMPLE_CHARS // 2:
        return text[blank_line + 2 : blank_line + _SAMPLE_CHARS]
    return text[:_SAMPLE_CHARS]
