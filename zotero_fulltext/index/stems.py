"""English stems, under which British and American spellings are one."""

import re
import threading
from collections.abc import Callable

import Stemmer

VERSION = f"porter-{Stemmer.version().partition('.')[0]}"
# Each spelling, what it becomes, and a pattern that finds either again.
_SPELLINGS = (
    (r"z(?<=[iy]z)(?=e|ing|ation|able)", "s", "[sz]"),
    (r"our(?<=[a-z]{3}our)", "or", "ou?r"),
    (r"[ao]e(?=[a-z]{3}|a$)", "e", "[ao]?e"),
)
_VARIANT = re.compile("|".join(f"({variant})" for variant, _, _ in _SPELLINGS))
_EITHER = {common: either for _, common, either in _SPELLINGS}
_COMMON = re.compile("(?<=[iy])s|(?<=...)or|(?<=.)e")
_MOST_REMEMBERED = 400_000
_stemmer, _lock = Stemmer.Stemmer("porter", 0), threading.Lock()


class Memo(dict[str, str]):
    """A function of words as a dictionary, which `map` runs through several times faster than `functools.cache`."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, word: str) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        value = self[word] = self._function(word)
        return value


def has_forms(word: str) -> bool:
    return len(word) > 2 and word.isascii() and word.isalpha()


def _stem(word: str) -> str:
    if not has_forms(word):
        return word
    common = _VARIANT.sub(lambda found: _SPELLINGS[(found.lastindex or 1) - 1][1], word)
    with _lock:  # A stemmer keeps its working state, and tools run on several threads.
        return f"{_stemmer.stemWord(common)}_"


def _stored(word: str) -> str:
    if not has_forms(word):
        return word
    root = stem(word)[:-1]
    shared = len(root)
    while not word.startswith(root[:shared]):
        shared -= 1
    return f"{root}_{len(root) - shared or ''}{word[shared:]}"


stem = Memo(_stem).__getitem__
"""Ends in `_` for a word that has forms, so that the stem of `ate` is not the word `at`."""
stored = Memo(_stored).__getitem__
"""A word as the index holds it: `run_ning`, or `studi_1y`, which takes one letter back. `"run_"*` finds every form."""


def forms_pattern(word: str) -> str:
    """A regular expression for every word with this one's stem, and for some others.

    It starts with a plain letter, which is searched for far faster, and so leaves out the `o` of `oedema`.
    """
    root = stem(word)[:-1]
    # The last letter of a stem may not be the word's: `studi`, `hope` for `hoping`, `sensibl` for `sensibility`.
    certain = root[:-1] if len(root) > 1 and root[-1] in "eil" else root
    return _COMMON.sub(lambda found: _EITHER[found[0]], certain) + "[a-z]*"
