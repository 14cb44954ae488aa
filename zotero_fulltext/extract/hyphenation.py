"""Join a line to the next without changing a word or a number."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import filterfalse, pairwise

from citeproof_shared.folding import DOI_PREFIX, UNSPACED

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_ASCII_NON_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha() and chr(code) != "-")
_NON_LETTERS_TO_SPACES = bytes.maketrans(_ASCII_NON_LETTERS, b" " * len(_ASCII_NON_LETTERS))
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_NO_SPACE = re.compile(f"[{UNSPACED}\u3001-\u303f\uff01-\uff20]")
_BEFORE_UNSPACED_SCRIPTS = "\u2fff"
# A web address or a DOI that breaks off after a sign, such as `https://example.` or `10.1000/`.
_BROKEN_ADDRESS = re.compile(
    rf"""
    (?: https?:// | www\.
      | \b (?=10\.\d+/) {DOI_PREFIX} /  # Only an undivided prefix. Taking more would change converted text.
    )
    \S* [/._=] $
    | https?:// $
    """,
    re.VERBOSE,
)
# A loose hyphen before a number is its sign only where a value is due; elsewhere it is a range or a pause.
# Such as `was -`, `(–` or `x = −`.
_OPEN_SIGN = re.compile(
    r"""
    (?: [^\d\s] [ ]? −  # A true minus, unless it follows a digit.
      | (?: [(=,;:<>] | \b(?:to|was|were|is|of|from|and|at|by|CI) ) [ ]? [-–‐‑]
    ) $
    """,
    re.VERBOSE,
)
_OPEN_SIGN_CHARS = 12
_LAST_WORD_CHARS = 40
_SHORT_WORD_CHARS = 3
_HYPHENS = ("-", "‐")
_DASHES_AND_SLASH = (*_HYPHENS, "‑", "–", "—", "−", "/")
_CONJUNCTIONS = frozenset({"and", "or", "to", "und", "oder", "ou"})
_HYPHENATED_PREFIXES = frozenset(
    {
        "self",
        "well",
        "non",
        "half",
        "cross",
        "twenty",
        "thirty",
        "forty",
        "fifty",
        "sixty",
        "seventy",
        "eighty",
        "ninety",
    }
)


class Joiner:
    """Settles a hyphen at a line's end by how the paper spells the word elsewhere."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._words = _count_words(texts)
        self._hyphenated_pairs: Counter[tuple[str, str]] = Counter()
        compounds = [word for word in self._words if "-" in word]
        for compound in compounds:
            for pair in pairwise(compound.split("-")):
                self._hyphenated_pairs[pair] += self._words[compound]

    def ending(self, line: str, following: str) -> str:
        """Return `line` as it must stand directly before `following`."""
        last = line[-1:]
        if last == "\xad":
            hyphen = "-" if following[:1].isdigit() else ""
            return line[:-1] + hyphen
        if last in _DASHES_AND_SLASH:
            before = line[-2:-1]
            if last in _HYPHENS and before.isalpha():
                return self._hyphenated(line, following)
            stands_alone = before in (" ", "")
            if stands_alone and not _ends_in_sign(line, following):
                return line + " "
            return line
        if _joins_without_space(line, following):
            return line
        return line + " "

    def join(self, lines: list[str]) -> str:
        """Return the lines as one text."""
        if not lines:
            return ""
        leading = [self.ending(line, following) for line, following in pairwise(lines)]
        return "".join(leading) + lines[-1]

    def _hyphenated(self, line: str, following: str) -> str:
        """Return a line that ends in a letter and a hyphen, without the hyphen if that only breaks a word."""
        head = _LAST_WORD.search(line[-_LAST_WORD_CHARS:-1])
        tail = _FIRST_WORD.match(following)
        if not head or not tail:
            return line
        first = head[0].lower()
        second = tail[0].lower()
        times_whole = self._words[first + second]
        times_hyphenated = self._hyphenated_pairs[first, second]
        if times_whole or times_hyphenated:
            return line[:-1] if times_whole >= times_hyphenated else line
        if second in _CONJUNCTIONS:
            return line + " "
        if len(first) == 1 or first in _HYPHENATED_PREFIXES:
            return line
        case_changes = head[0][-1].isupper() != tail[0][0].isupper()
        if case_changes or (self._is_word(first) and self._is_word(second)):
            return line
        return line[:-1]

    def _is_word(self, half: str) -> bool:
        # Each half has been counted once, at the break itself.
        return len(half) > _SHORT_WORD_CHARS and self._words[half] > 1


def _count_words(texts: Iterable[str]) -> Counter[str]:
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


def _ends_in_sign(line: str, following: str) -> bool:
    """Return whether the line ends in the minus sign of a number that begins the next."""
    return following[:1].isdigit() and bool(_OPEN_SIGN.search(line[-_OPEN_SIGN_CHARS:]))


def _joins_without_space(line: str, following: str) -> bool:
    """Return whether the break is before a dash, within text that has no spaces, or within an address."""
    last = line[-1:]
    first = following[:1]
    if first == "—" and following[1:2].isalpha() and last.isalpha():
        return True
    if (last > _BEFORE_UNSPACED_SCRIPTS or first > _BEFORE_UNSPACED_SCRIPTS) and _is_unspaced_break(line, following):
        return True
    if last not in "._=":
        return False
    if last == "." and line[-2:-1].isdigit() and first.isdigit() and _NO_SPACE.search(line):
        return True  # Text without spaces is wrapped anywhere, also at a decimal point.
    return not first.isupper() and bool(_BROKEN_ADDRESS.search(line))


def _is_unspaced_break(line: str, following: str) -> bool:
    """Return whether both lines are in a script without spaces, and one of its characters touches the break.

    Figures and Latin words stand in such text without spaces too.
    """
    if not _NO_SPACE.match(line[-1:]) and not _NO_SPACE.match(following):
        return False
    return bool(_NO_SPACE.search(line) and _NO_SPACE.search(following))
