"""Find a passage of a PDF's earlier text in its present text, where only the reading of its words has improved.

Spaces and hyphens between letters may differ, and so may the letters of a ligature. A table's cell may have gained
words. Every number, sign and punctuation mark must agree as it must for any quote. This is too lenient for a quote that
a caller gives.
"""

import re
from functools import cached_property

from citeproof.rules.quotes.match import Match, Quote, Source
from citeproof.rules.quotes.negations import has_negation
from citeproof.rules.quotes.skeleton import DASH, EDGE, SPACE, SPACE_AFTER, Skeleton, is_letter
from citeproof.rules.quotes.superscripts import DASHES

_LIGATURE_TAIL = re.compile(
    r"""
    (?<=f)[filt]+                  # `signifcant` for `significant`
    |(?<=t)[hit]+                  # `Te` for `The`
    |(?<=ل)[اأإآ]+|[اأإآ]+(?=ل)    # The alef of lam-alef, on either side
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WITHIN_A_ROW = re.compile(r"(?<!\\)\||(?<=[^\W\d]) (?=[^\W\d])")
"""A cell's border, or a space between two words."""
_WORDS_AND_BORDERS = re.compile(rf"(?:[^\W\d]|[ |.,:;()/{DASHES}])*")
_INVISIBLE = "\u200b"
_MOST_ROWS_TRIED = 20
_WITHIN_A_WORD = (0, SPACE, DASH, DASH | SPACE_AFTER)
"""The gaps that a misreading puts between two letters, or takes away."""


class RespelledSource:
    """A present text in which to look for passages of an earlier one."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def _without_ligatures(self) -> Source:
        return Source(_drop_ligature_tails(self._source.text))

    def find(self, passage: str) -> Match | None:
        """Return the first place that has the same words and numbers as the passage."""
        match = self._source.find(_loosely_spaced(passage))
        if match is None:
            match = self._without_ligatures.find(_loosely_spaced(_drop_ligature_tails(passage)))
        if match is None:
            return self._find_row(passage)
        return Match(self._source.text, match.spans, match.is_struck)

    def _find_row(self, passage: str) -> Match | None:
        """Return the row of a table that has all of the passage in order, with only more words between."""
        if "|" not in passage:
            return None
        pieces = [piece for piece in _WITHIN_A_ROW.split(passage) if Skeleton(piece).chars]
        quote = Quote(" … ".join(pieces))
        start = 0
        for _ in range(_MOST_ROWS_TRIED):
            match = self._source.find(quote, start)
            if match is None:
                break
            first, _ = match.spans[0]
            _, last = match.spans[-1]
            is_one_row = "\n" not in match.text[first:last]
            adds_only_words = all(_WORDS_AND_BORDERS.fullmatch(skipped) for skipped in match.skipped)
            if is_one_row and adds_only_words and not any(map(has_negation, match.skipped)):
                return Match(match.text, [(first, last)], match.is_struck)
            start = first + 1
        return None


def _drop_ligature_tails(text: str) -> str:
    """Return the text with only the first letter of each possible ligature. Every offset stays the same."""
    return _LIGATURE_TAIL.sub(lambda tail: _INVISIBLE * len(tail[0]), text)


def _loosely_spaced(passage: str) -> Quote:
    quote = Quote(passage)
    for part in (*quote.parts, *quote.bare_parts):
        _loosen(part)
    return quote


def _loosen(part: Skeleton) -> None:
    """Make each gap between two letters an edge, which matches a space, a hyphen or nothing."""
    for position in range(1, len(part.chars)):
        is_between_letters = is_letter(part.chars[position - 1]) and is_letter(part.chars[position])
        if is_between_letters and part.gaps[position] in _WITHIN_A_WORD:
            part.gaps[position] = EDGE
