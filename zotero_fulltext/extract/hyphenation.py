"""Join a line to the next without changing a word or a number."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import filterfalse, pairwise

from citeproof_shared.folding import UNSPACED

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PUNCTUATION_TO_SPACE = bytes(b if b > 127 or chr(b).isalpha() or chr(b) == "-" else 32 for b in range(256))
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_NO_SPACE = re.compile(f"[{UNSPACED}\u3001-\u303f\uff01-\uff20]")
_BROKEN_ADDRESS = re.compile(r"(?:https?://|www\.|\b10\.\d{4,9}/)\S*[/._=]$|https?://$")
# A loose hyphen before a number is its sign only where a value is due; elsewhere it is a range or a pause.
_OPEN_SIGN = re.compile(r"(?:[^\d\s] ?−|(?:[(=,;:<>]|\b(?:to|was|were|is|of|from|and|at|by|CI)) ?[-–‐‑])$")
_CONJUNCTIONS = frozenset({"and", "or", "to", "und", "oder", "ou"})
_PREFIXES = frozenset(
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
        # Splitting at the commonest punctuation is several times faster than a pattern, and leaves few odd tokens.
        text = " ".join(texts).lower().replace("‐", "-").encode().translate(_PUNCTUATION_TO_SPACE).decode()
        self._words = words = Counter(text.split())
        for token in list(filterfalse(str.isalpha, words)):
            count = words.pop(token)
            for word in _WORD.findall(token):
                words[word] += count
        self._pairs: Counter[tuple[str, str]] = Counter()
        for word in [word for word in words if "-" in word]:
            for pair in pairwise(word.split("-")):
                self._pairs[pair] += words[word]

    def ending(self, line: str, following: str) -> str:
        """`line` as it must stand directly before `following`."""
        last, before = line[-1:], line[-2:-1]
        if last == "\xad":
            return line[:-1] + ("-" if following[:1].isdigit() else "")
        if last in ("-", "‐") and before.isalpha():
            return self._hyphenated(line, following)
        if last in ("-", "‐", "‑", "–", "—", "−", "/"):
            is_sign = following[:1].isdigit() and _OPEN_SIGN.search(line[-12:])
            return line if is_sign or before not in (" ", "") else line + " "
        if following[:1] == "—" and following[1:2].isalpha() and last.isalpha():
            return line
        if last > "\u2fff" or following[:1] > "\u2fff":
            # Figures and Latin words stand in such text without spaces too.
            touches = _NO_SPACE.match(last) or _NO_SPACE.match(following)
            if touches and _NO_SPACE.search(line) and _NO_SPACE.search(following):
                return line
        if last == "." and before.isdigit() and following[:1].isdigit() and _NO_SPACE.search(line):
            return line  # Text without spaces is wrapped anywhere, also at a decimal point.
        if last in "._=" and not following[:1].isupper() and _BROKEN_ADDRESS.search(line):
            return line
        return line + " "

    def join(self, lines: list[str]) -> str:
        return "".join(map(self.ending, lines, lines[1:])) + lines[-1] if lines else ""

    def _hyphenated(self, line: str, following: str) -> str:
        head, tail = _LAST_WORD.search(line[-40:-1]), _FIRST_WORD.match(following)
        if not head or not tail:
            return line
        first, second = head[0].lower(), tail[0].lower()
        whole, hyphenated = self._words[first + second], self._pairs[first, second]
        if whole or hyphenated:
            return line[:-1] if whole >= hyphenated else line
        if second in _CONJUNCTIONS:
            return line + " "
        # Each half has been counted once, here at the break.
        both_are_words = min(self._words[first], self._words[second]) > 1 and min(len(first), len(second)) > 3
        case_changes = head[0][-1].isupper() != tail[0][0].isupper() and (len(first) != 1 or first == head[0])
        return line if both_are_words or case_changes or len(first) == 1 or first in _PREFIXES else line[:-1]
