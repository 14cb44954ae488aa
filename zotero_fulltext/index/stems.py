"""English stems, under which British and American spellings are one."""

import re
import threading
from collections.abc import Callable

import Stemmer

VERSION = f"porter-{Stemmer.version().partition('.')[0]}"
# Each row has a pattern for a variant, the spelling that it becomes, and a pattern that finds either again.
_SPELLINGS = (
    (r"z(?<=[iy]z)(?=e|ing|ation|able)", "s", "[sz]"),  # randomized, randomised
    (r"our(?<=[a-z]{3}our)", "or", "ou?r"),  # tumour, tumor
    (r"[ao]e(?=[a-z]{3}|a$)", "e", "[ao]?e"),  # oedema, edema
)
_VARIANT = re.compile("|".join(f"({variant})" for variant, _, _ in _SPELLINGS))
_EITHER_SPELLING = {common: either for _, common, either in _SPELLINGS}
_COMMON_SPELLING = re.compile("(?<=[iy])s|(?<=...)or|(?<=.)e")
"""The letters of a stem that may have been a variant in the text."""
_MAX_CACHED_WORDS = 400_000
_stemmer = Stemmer.Stemmer("porter", 0)
_lock = threading.Lock()


class Memo(dict[str, str]):
    """A function of words as a dictionary, which `map` runs through several times faster than `functools.cache`."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, word: str) -> str:
        if len(self) > _MAX_CACHED_WORDS:
            self.clear()
        value = self._function(word)
        self[word] = value
        return value


def has_forms(word: str) -> bool:
    """Return whether the word is stemmed, which takes three or more ASCII letters and nothing else."""
    return len(word) > 2 and word.isascii() and word.isalpha()


def _common_spelling(variant: re.Match[str]) -> str:
    # `_VARIANT` has one group for each row, and groups count from 1.
    group = variant.lastindex or 1
    return _SPELLINGS[group - 1][1]


def _stem(word: str) -> str:
    if not has_forms(word):
        return word
    respelled = _VARIANT.sub(_common_spelling, word)
    with _lock:  # A stemmer keeps its working state, and tools run on several threads.
        return f"{_stemmer.stemWord(respelled)}_"


def _stored(word: str) -> str:
    if not has_forms(word):
        return word
    root = stem(word)[:-1]
    shared_letters = len(root)
    while not word.startswith(root[:shared_letters]):
        shared_letters -= 1
    ending = word[shared_letters:]
    dropped_letters = len(root) - shared_letters
    if dropped_letters:
        return f"{root}_{dropped_letters}{ending}"
    return f"{root}_{ending}"


stem = Memo(_stem).__getitem__
"""Return a word's stem. It ends in `_` if the word has forms, so that the stem of `ate` is not the word `at`."""
stored = Memo(_stored).__getitem__
"""Return a word as the index holds it: its stem and then the rest, so that `"run_"*` finds every form.

`running` is `run_ning`. `study` is `studi_1y`, where the 1 says to drop one letter of the stem.
"""


def forms_pattern(word: str) -> str:
    """Return a regular expression for every word with this one's stem, and for some others.

    It starts with a plain letter, which is searched for far faster, and so leaves out the `o` of `oedema`.
    """
    root = stem(word)[:-1]
    # The last letter of a stem may not be the word's: `studi`, `hope` for `hoping`, `sensibl` for `sensibility`.
    if len(root) > 1 and root[-1] in "eil":
        root = root[:-1]
    in_either_spelling = _COMMON_SPELLING.sub(lambda found: _EITHER_SPELLING[found[0]], root)
    return in_either_spelling + "[a-z]*"
