"""What a cell such as `Yes`, `0` or `Excluded: wrong population` says of a record."""

import re
from typing import Literal

from citeproof.model.states import Verdict

WrittenVote = Literal[Verdict, "maybe", "blank"]

_WORDS: dict[WrittenVote, str] = {
    "include": "include, included, yes, y, true, 1, relevant, eligible",
    "exclude": "exclude, excluded, no, n, false, 0, irrelevant, ineligible, not relevant, not eligible",
    "not_retrieved": "not retrieved",
    "maybe": "maybe, unsure, unclear, uncertain, undecided, ?",
    "blank": "-1, -, na, n/a, nan, not seen, unscreened, pending",
}
_VOTE_OF_WORD = {word: vote for vote, words in _WORDS.items() for word in words.split(", ")}
_DECIMAL_ZEROS = re.compile(r"(?<=\d)[.,]0+$")
_EXCLUSION_WITH_REASON = re.compile(r"excluded?\s*[-–—:,;]\s*(\S.*)", re.IGNORECASE | re.DOTALL)


def read_vote(cell: str) -> tuple[WrittenVote, str] | None:
    """Return the vote and any reason that follows it, or None if the cell says something else."""
    word = _DECIMAL_ZEROS.sub("", " ".join(cell.replace("_", " ").replace("−", "-").lower().split()))
    if not word:
        return "blank", ""
    if word in _VOTE_OF_WORD:
        return _VOTE_OF_WORD[word], ""
    if found := _EXCLUSION_WITH_REASON.fullmatch(cell.strip()):
        return "exclude", found[1]
    return None
