"""The whole sentences in which a quote stands, each with its printed results."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from citeproof.rules.numbers import Reading, Role, read_numbers
from citeproof.rules.quotes.match import Span
from citeproof_shared.struck import without_struck

_REACH = 700
"""How many characters beyond a quote its sentence is followed."""
_LONGEST_SENTENCE = 2000
"""In characters. Text that runs on for longer is a list, which is taken in pieces."""
_BREAK = re.compile(
    r"""
    (?<!\bvs) (?<!\bal) (?<!\b[a-z]) (?<!\b[A-Z]\.[A-Z]) (?<!\bFig) (?<!\b[Nn]o) (?<!\bresp) (?<!\bapprox)
    [.!?] [*_"”]{0,3}
    (?: <sup>[^<]{0,60}</sup> | \ ?\[[\d,–\ -]{1,40}\] )?  # A citation may follow the full stop.
    \s{1,9} (?=[*_"“(]{0,3}[A-Z\d])
    | 。 | \n[ \t]{0,9}(?=\n|[-*\#|]\ )
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Result:
    """A printed value with the numbers that belong to it, such as its limits."""

    value: Reading
    readings: tuple[Reading, ...]

    @property
    def is_bare(self) -> bool:
        """Whether nothing says what the value is, and it has no spread or interval. It may be part of a name."""
        return all(reading.role in ("quantity", "unknown", "p") for reading in self.readings)

    def has(self, *roles: Role) -> bool:
        """Return whether one of its numbers has one of these roles."""
        return any(reading.role in roles for reading in self.readings)


@dataclass(frozen=True)
class Sentence:
    """One sentence, whose spans are of the text that it stands in."""

    start: int
    words: str
    """The sentence, with spaces for what is struck out."""
    results: tuple[Result, ...]

    @property
    def end(self) -> int:
        return self.start + len(self.words)

    def between(self, start: int, end: int) -> str:
        """Return a stretch of the sentence."""
        return self.words[max(start - self.start, 0) : end - self.start]


def sentences_around(text: str, spans: Sequence[Span]) -> Iterator[Sentence]:
    """Yield each sentence that a span reaches into, once."""
    for start, end in _passages(text, spans):
        words = without_struck(text[start:end])
        results = results_of(read_numbers(text, start, end))
        for first, last in sentence_spans(text, start, end):
            own = tuple(result for result in results if first <= result.value.span[0] < last)
            yield Sentence(first, words[first - start : last - start], own)


def _passages(text: str, spans: Sequence[Span]) -> list[Span]:
    """Return the spans widened to whole sentences, and joined where they then meet."""
    passages: list[Span] = []
    for start, end in sorted(spans):
        earliest = max(start - _REACH, 0)
        latest = min(end + _REACH, len(text))
        breaks = [each.end() for each in _BREAK.finditer(text, earliest, latest)]
        first = max((each for each in breaks if each <= start), default=start if earliest else 0)
        last = min((each for each in breaks if each >= end), default=end if latest < len(text) else latest)
        if passages and first < passages[-1][1]:
            first = passages.pop()[0]
        passages.append((first, last))
    return passages


def sentence_spans(text: str, start: int, end: int) -> list[Span]:
    """Return where each sentence of a passage stands."""
    found = [each.end() for each in _BREAK.finditer(text, start, end)]
    breaks: list[int] = []
    for first, last in pairwise([start, *found, end]):
        breaks += range(first, last, _LONGEST_SENTENCE)
    return list(pairwise([start, *breaks[1:], end]))


def results_of(readings: list[Reading]) -> list[Result]:
    """Return the results that these numbers make, in their order."""
    grouped: dict[int, list[Reading]] = {}
    for reading in readings:
        grouped.setdefault(reading.result, []).append(reading)
    results = []
    for start, members in sorted(grouped.items()):
        value = next(reading for reading in members if reading.span[0] == start)
        results.append(Result(value, tuple(members)))
    return results
