"""Decide whether a line of Korean ends inside a word. Korean has spaces, but may be wrapped after any syllable."""

import re
from collections import Counter
from itertools import pairwise

_SYLLABLE = re.compile("[가-힣]")
# Each pair of neighbouring syllables, and the space between them if there is one.
_NEIGHBOURS = re.compile("(?=([가-힣])( ?)([가-힣]))")
# A particle or an ending that is no word by itself, such as `에서` or `하였다`.
_ENDING = re.compile(
    """
    (?: [을를은는의와과로며고서게다도가] | 에[서게]?[는도]? | 으로[서써]?[는도]?
      | 부터 | 까지 | 들[은이을의] | 적[인으]로?
      | [하되이]?[였었았](?:다|고|으며|으나) | 으며 | [하되이]며 | 이다 | 하여 | 습?니다
    )
    (?![가-힣])
    """,
    re.VERBOSE,
)
# What is known of these syllables before a paper's own text is counted.
_USUALLY_LAST = "을를은는의에와과로고며서게가도한된할인해"
_USUALLY_INSIDE = "을를은는의에와과로고며서게하되된였었았으적들"
_PRIOR_WEIGHT = 3
_PRIOR_SHARE = 0.85
# About this share of the steps from one syllable to the next pass over a space.
_SPACE_SHARE = 0.35
# A shorter line is a heading or a cell, which its author may have broken by hand.
_FULL_LINE_CHARS = 15
# Where lines are wrapped anywhere, about `_SPACE_SHARE` of them end between words.
_MIN_MARKED_SHARE = 0.1
_MAX_MARKED_SHARE = 0.9
_SURE_ODDS = 10
_MIN_SURE_SHARE = 0.1


class KoreanBreaks:
    """Judges the line ends of one paper, by the spaces that its lines carry or else by how it spaces its syllables."""

    def __init__(self, lines: list[str]) -> None:
        self._steps = Counter(_NEIGHBOURS.findall("\n".join(lines)))
        self._after: Counter[tuple[str, str]] = Counter()
        self._before: Counter[tuple[str, str]] = Counter()
        for (first, space, second), count in self._steps.items():
            self._after[first, space] += count
            self._before[space, second] += count

        breaks = [pair for pair in pairwise(lines) if _is_full_line_of_korean(*pair)]
        marked = [line for line, _ in breaks if line.endswith(" ")]
        self._marks_word_ends = _MIN_MARKED_SHARE * len(breaks) < len(marked) < _MAX_MARKED_SHARE * len(breaks)
        sure = [line for line, following in breaks if self._odds_of_one_word(line.rstrip(), following) > _SURE_ODDS]
        self._wraps_inside_words = self._marks_word_ends or len(sure) > _MIN_SURE_SHARE * len(breaks)

    def is_inside_word(self, line: str, following: str, *, ends_in_space: bool) -> bool:
        """Return whether the word that ends `line` goes on in `following`, which begins with a syllable or a digit."""
        if not line[-1:].isalnum() and not line.endswith((")", "%")):
            return False
        if self._marks_word_ends and (ends_in_space or len(line) >= _FULL_LINE_CHARS):
            return not ends_in_space
        if not _is_syllable(following):
            return False
        return self._wraps_inside_words and self._odds_of_one_word(line, following) > 1

    def _odds_of_one_word(self, line: str, following: str) -> float:
        """Return how many times likelier the break is inside a word than between two."""
        if _ENDING.match(following):
            return float("inf")
        first = line[-1]
        second = following[0]
        if not _is_syllable(first):
            return _SURE_ODDS if first.isdigit() else 1  # A counting word follows its number at once.
        after_prior = _PRIOR_SHARE if first in _USUALLY_LAST else _SPACE_SHARE
        before_prior = 1 - _PRIOR_SHARE if second in _USUALLY_INSIDE else _SPACE_SHARE
        after = _odds(self._after[first, ""], self._after[first, " "], after_prior, _PRIOR_WEIGHT)
        before = _odds(self._before["", second], self._before[" ", second], before_prior, _PRIOR_WEIGHT)
        # Each of the two holds the odds of any step, which must count only once.
        apart = after * before * _SPACE_SHARE / (1 - _SPACE_SHARE)
        return _odds(self._steps[first, "", second], self._steps[first, " ", second], 1 / (1 + apart), weight=1)


def may_be_inside_korean_word(line: str, following: str) -> bool:
    """Return whether the break is before a syllable, or between digits in a line of Korean."""
    if _is_syllable(following):
        return True
    return following[:1].isdigit() and line[-1:].isdigit() and bool(_SYLLABLE.search(line))


def _is_syllable(text: str) -> bool:
    """Return whether the text begins with a Korean syllable."""
    return bool(_SYLLABLE.match(text))


def _is_full_line_of_korean(line: str, following: str) -> bool:
    return len(line) >= _FULL_LINE_CHARS and _is_syllable(following) and _is_syllable(line.rstrip()[-1:])


def _odds(joined: int, spaced: int, expected_space_share: float, weight: int) -> float:
    """Return the odds against a space, from these counts and an expectation that weighs as much as `weight` counts."""
    return (joined + weight * (1 - expected_space_share)) / (spaced + weight * expected_space_share)
