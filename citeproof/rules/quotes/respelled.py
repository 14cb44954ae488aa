"""Find a passage of a PDF's earlier text in its present text, where only the reading of its words has improved.

Spaces and hyphens between letters may differ, and so may the letters of a ligature. Every number, sign and punctuation
mark must agree as it must for any quote. This is too lenient for a quote that a caller gives.
"""

import re
from functools import cached_property

from citeproof.rules.quotes.match import Match, Quote, Source
from citeproof.rules.quotes.skeleton import DASH, EDGE, SPACE, SPACE_AFTER, Skeleton, is_letter

_LIGATURE_TAIL = re.compile(
    r"""
    (?<=f)[filt]+                  # `signifcant` for `significant`
    |(?<=t)[hit]+                  # `Te` for `The`
    |(?<=ل)[اأإآ]+|[اأإآ]+(?=ل)    # The alef of lam-alef, on either side
    """,
    re.VERBOSE | re.IGNORECASE,
)
_INVISIBLE = "\u200b"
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
        return Match(self._source.text, match.spans, match.is_struck) if match else None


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
