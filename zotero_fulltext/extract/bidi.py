"""Turn a line from the order in which it stands, left to right, into the order in which it is read.

This undoes what Unicode's bidirectional algorithm does to ordinary prose. The patterns work on a string with one kind
for each glyph: `R` for a right-to-left letter, `L` for another letter, `N` for a digit, and a sign for itself.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from zotero_fulltext.extract.units import UNIT

_KINDS_OF_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N"}
_KINDS_OF_SIGNS = {"[": "(", "]": ")", "٫": ".", "٬": ",", "٪": "%", "°": "%", "−": "-", "‐": "-"}

# Such as `SPSS version 22`, `p < 0.05`, `Smith (2010)` or `-0.42`.
_WORDS_AND_NUMBERS = re.compile(
    r"""
    (?: (?<![^ (]) [-+] (?=N) )? [LN]
    (?: (?! (?<=L) [ ][.,:]N )  # Not the punctuation that follows a number, and so stands on its left.
        [^RLN()]* (?: [LN] | \( [^R()]* \) )
    )*
    %?
    """,
    re.VERBOSE,
)
# A hyphen holds the numbers of a range together among Hebrew letters, but not among Arabic ones.
_NUMBER_IN_HEBREW = re.compile(r"(?:(?<![^ ()])[-+])?N+(?:[-.,/:]N+)*%?")
_NUMBER_IN_ARABIC = re.compile(r"(?:(?<![^ ()])[-+])?N+(?:[.,/:،]N+)*%?")
_HEBREW = re.compile("[\u05d0-\u05ea]")
_RIGHT_TO_LEFT_PHRASE = re.compile(r"R(?:[^RL]*R)*")
# `5 mg` is set as `mg 5`, just as `SPSS 22` is set as `SPSS 22`.
_UNIT_AND_NUMBER = re.compile(rf"(?P<unit> {UNIT} (?:/{UNIT})* ) [ ] \d[\d.,]*", re.VERBOSE)


class Step(NamedTuple):
    """The next glyph to read."""

    place: int
    """Its index, counted from the left."""
    is_leftward: bool
    """Whether it is read from right to left, so that a bracket or a `<` is drawn as its mirror image."""


def kinds_of(glyphs: list[str]) -> str:
    """Return the kind of each glyph. A glyph may stand for several characters."""
    return "".join([_kind(glyph[0]) for glyph in glyphs])


def reading_order(glyphs: list[str], *, is_right_to_left: bool) -> list[Step]:
    """Return the order in which to read these glyphs, which are given from left to right."""
    if is_right_to_left:
        return _from_the_right(glyphs, 0, len(glyphs))
    steps = [Step(place, is_leftward=False) for place in range(len(glyphs))]
    for phrase in _RIGHT_TO_LEFT_PHRASE.finditer(kinds_of(glyphs)):
        start, end = phrase.span()
        steps[start:end] = _from_the_right(glyphs, start, end)
    return steps


def _kind(character: str) -> str:
    if character in _KINDS_OF_SIGNS:
        return _KINDS_OF_SIGNS[character]
    return _KINDS_OF_CLASSES.get(unicodedata.bidirectional(character), character)


def _from_the_right(glyphs: list[str], start: int, end: int) -> list[Step]:
    """Return the order of a right-to-left stretch, in which numbers and Latin words still read from the left."""
    steps = [Step(place, is_leftward=True) for place in range(start, end)]
    for left, right in _rightward_spans(glyphs[start:end]):
        steps[left:right] = [Step(start + place, is_leftward=False) for place in reversed(range(left, right))]
    return steps[::-1]


def _rightward_spans(glyphs: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each number and each Latin phrase."""
    kinds = kinds_of(glyphs)
    number_pattern = _NUMBER_IN_HEBREW if _HEBREW.search("".join(glyphs)) else _NUMBER_IN_ARABIC
    for stretch in _WORDS_AND_NUMBERS.finditer(kinds):
        start, end = stretch.span()
        if "L" not in stretch[0]:
            for number in number_pattern.finditer(kinds, start, end):
                yield number.span()
            continue
        quantity = _UNIT_AND_NUMBER.fullmatch("".join([glyph[0] for glyph in glyphs[start:end]]))
        if quantity and len(quantity["unit"]) > 1:
            yield start, start + quantity.end("unit")
            yield start + quantity.end("unit") + 1, end
        else:
            yield start, end
