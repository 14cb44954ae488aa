"""Whether a list of authors is named somewhere, in spite of accents, particles and slips."""

from collections.abc import Iterable

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from citeproof_shared.folding import normal_title
from citeproof_shared.people import is_organisation, is_particle

_MIN_LETTERS_WITH_SLIP = 6
"""Shorter names that are a letter apart are different people's, as `Wang` and `Yang` are."""
_NO_NAMES = frozenset(["anon", "anonymous", "unknown", "et"])


def name_words(surnames: Iterable[str]) -> set[str]:
    """Return the folded words that tell these people. An organisation has none, since its members may sign for it."""
    words = set()
    for surname in surnames:
        if is_organisation(surname):
            continue
        parts = normal_title(surname).split()
        telling = [part for part in parts if not is_particle(part) and not (part.isascii() and len(part) == 1)]
        words.update(telling or parts)
    return words - _NO_NAMES


def is_any_named(names: set[str], words: set[str]) -> bool:
    """Return whether one of the names is among the folded words. `Mueller` is `Muller`, but `Wang` is not `Yang`."""
    if not names.isdisjoint(words):
        return True
    for name in names:
        if not name.isascii():
            # Other scripts may set no space between the family name and the given one.
            if any(name in word for word in words):
                return True
        elif len(name) >= _MIN_LETTERS_WITH_SLIP and extractOne(name, words, scorer=OSA.distance, score_cutoff=1):
            return True
    return False
