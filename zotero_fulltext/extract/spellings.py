"""Decide whether a hyphen at a line's end belongs to its word, by how the paper spells its words."""

import re
from collections import Counter
from functools import cached_property
from itertools import filterfalse, pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_ASCII_NON_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha() and chr(code) != "-")
_NON_LETTERS_TO_SPACES = bytes.maketrans(_ASCII_NON_LETTERS, b" " * len(_ASCII_NON_LETTERS))
_LETTERS = re.compile(r"[^\W\d_]+")
_LAST_WORD_CHARS = 40
_SHORT_WORD_CHARS = 3
# After a whole word, eight letters are a word too, unless they begin as an ending does: `system-atically`.
_LONG_TAIL = re.compile(r"(?!a[bclnt]|en[ct]|i[bcfostvz]|ing|o[glu]|less|ness|ment|fully)\w{8}")
# A hyphen keeps these vowels apart, as in `anti-inflammatory` and `re-entry`.
_CLASHING_VOWELS = re.compile("(?:anti|multi)-i|p?re-e|(?:meta|intra|extra|ultra)-a")
# A paper that breaks words has most of them whole somewhere else.
_MIN_WHOLE_SHARE = 0.15
_BREAKS_OF_A_HABIT = 6


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These begin a compound, whatever follows.
_HYPHENATED_PREFIXES = _word_set("self well non half cross twenty thirty forty fifty sixty seventy eighty ninety")
# These begin a compound if a word follows.
_FIRST_PARTS = _word_set(
    """
    one two three four five six seven eight nine ten first second third single double low high long short large small
    full open real age sex semi
    """
)
# These end a compound if a word goes before.
_LAST_PARTS = _word_set(
    """
    adjusted associated based blind blinded centered centred controlled dependent derived dimensional directed driven
    effective free guided income induced known label level linked making matched mediated oriented related reported
    resistant reviewed sensitive sided specific tailed term treated weighted
    """
)
# These are words, but far more often the start or the end of a longer one.
_AFFIXES = _word_set(
    """
    in un re de dis mis pre pro con per sub non out for over under inter intra auto micro macro multi neuro there able
    ability ally ing ion ions less ment ness ship some
    """
)
# These stand inside a compound, such as `day-to-day`.
_LINKS = _word_set("a and as at by for in of on or the to")


class Spellings:
    """The words of one paper."""

    def __init__(self, lines: list[str]) -> None:
        self._words = _count_words(lines)
        self._hyphenated_pairs: Counter[tuple[str, str]] = Counter()
        self._part_counts: Counter[str] = Counter()
        compounds = [word for word in self._words if "-" in word]
        for compound in compounds:
            parts = compound.split("-")
            for part in parts:
                self._part_counts[part] += self._words[compound]
            for pair in pairwise(parts):
                self._hyphenated_pairs[pair] += self._words[compound]
        self._lines = lines

    def hyphenates(self, head: str, tail: str) -> bool | None:
        """Return whether the paper has these halves more often with a hyphen than as one word, or None if neither."""
        first = head.lower()
        second = tail.lower()
        times_whole = self._words[first + second]
        times_hyphenated = self._hyphenated_pairs[first, second]
        if not times_whole and not times_hyphenated:
            return None
        return times_hyphenated > times_whole

    def is_compound(self, head: str, tail: str, *, has_other_hyphen: bool) -> bool:
        """Return whether halves that the paper has nowhere else together are two words with a hyphen between them."""
        first = head.lower()
        second = tail.lower()
        has_capital_at_break = head[-1].isupper() or tail[0].isupper()
        if has_capital_at_break or len(first) == 1 or _CLASHING_VOWELS.fullmatch(f"{first}-{second[0]}"):
            return True
        if first in _HYPHENATED_PREFIXES or not self._breaks_words:
            return True
        if has_other_hyphen and self._is_part(first) and self._is_part(second):
            return True
        if first in _AFFIXES or second in _AFFIXES:
            return False
        if second in _LAST_PARTS and (len(first) > _SHORT_WORD_CHARS or first in _FIRST_PARTS):
            return True
        is_long = bool(_LONG_TAIL.match(second))
        if first in _FIRST_PARTS:
            return is_long or (len(second) >= _SHORT_WORD_CHARS and self._is_part(second))
        return self._is_word(first) and (is_long or self._is_word(second))

    @cached_property
    def _breaks(self) -> list[tuple[str, str]]:
        """The halves on both sides of each hyphen at a line's end, in lower case."""
        found = []
        for line, following in pairwise(self._lines):
            if line.endswith(("-", "‐", "- ", "‐ ")):
                head, tail = halves(line.rstrip(), following)
                if head and tail:
                    found.append((head.lower(), tail.lower()))
        return found

    @cached_property
    def _fragments(self) -> Counter[str]:
        """How often each half stands at such a break."""
        return Counter(half for pair in self._breaks for half in pair)

    @cached_property
    def _breaks_words(self) -> bool:
        """Whether the paper breaks words at all. A word processor mostly wraps only at the hyphens that were typed."""
        broken_words = [head for head, tail in self._breaks if self._words[head + tail]]
        return len(self._breaks) < _BREAKS_OF_A_HABIT or len(broken_words) >= _MIN_WHOLE_SHARE * len(self._breaks)

    def _is_word(self, half: str) -> bool:
        return len(half) > _SHORT_WORD_CHARS and self._stands_elsewhere(half)

    def _is_part(self, half: str) -> bool:
        return half in _LINKS or half in _FIRST_PARTS or self._stands_elsewhere(half)

    def _stands_elsewhere(self, half: str) -> bool:
        # The break in question is not among those counted if a float or a footnote is drawn between its lines.
        return self._words[half] + self._part_counts[half] > max(self._fragments[half], 1)


def halves(line: str, following: str) -> tuple[str, str]:
    """Return the letters before the hyphen that ends `line`, and those that begin `following`."""
    backwards = _LETTERS.match(line[-2:-_LAST_WORD_CHARS:-1])
    tail = _LETTERS.match(following)
    if not backwards or not tail:
        return "", ""
    return backwards[0][::-1], tail[0]


def _count_words(texts: list[str]) -> Counter[str]:
    """Count the words in lower case. A hyphenated one counts as one word."""
    text = " ".join(texts).lower().replace("‐", "-")
    # Splitting at the commonest punctuation is several times faster than a pattern, and leaves few odd tokens.
    tokens = text.encode().translate(_NON_LETTERS_TO_SPACES).decode().split()
    words = Counter(tokens)
    odd_tokens = list(filterfalse(str.isalpha, words))
    for token in odd_tokens:
        count = words.pop(token)
        for word in _WORD.findall(token):
            words[word] += count
    return words
