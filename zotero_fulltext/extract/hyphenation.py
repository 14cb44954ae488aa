"""Join a line to the next without changing a word or a number."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from citeproof_shared.folding import DOI_PREFIX, UNSPACED
from zotero_fulltext.extract.korean import KoreanBreaks, may_be_inside_korean_word
from zotero_fulltext.extract.parted_numbers import ends_in_decimal_point, wraps_after_sign
from zotero_fulltext.extract.spellings import Spellings, halves

_NO_SPACE = re.compile(f"[{UNSPACED}\u3001-\u303f\uff01-\uff20]")
_BEFORE_UNSPACED_SCRIPTS = "\u2fff"
_ADDRESS_START = rf"(?:https?://|www\.|\b{DOI_PREFIX}/)"
# A web address or a DOI that breaks off after a sign, such as `https://example.` or `10.1000/`.
_BROKEN_ADDRESS = re.compile(rf"{_ADDRESS_START}\S*[/._=]$|https?://$")
_ADDRESS = re.compile(_ADDRESS_START)
_HYPHENS = ("-", "‐")
_DASHES = (*_HYPHENS, "‑", "–", "−")
_DASHES_AND_SLASH = (*_DASHES, "—", "/")
_CONJUNCTIONS = frozenset({"and", "or", "to", "und", "oder", "ou"})


class Joiner:
    """Settles each line's end by how the paper spells and spaces its words elsewhere."""

    def __init__(self, texts: Iterable[str]) -> None:
        """Learn from the paper's lines. Each ends in a space if the PDF draws one there."""
        self._lines = list(texts)
        self._spellings = Spellings(self._lines)

    def ending(self, line: str, following: str, *, ends_in_space: bool = False) -> str:
        """Return `line` as it must stand directly before `following`."""
        last = line[-1:]
        if last == "\xad":
            # Some PDFs report every hyphen as a soft one.
            is_hyphen = following[:1].isdigit() or self._is_known_compound(line, following)
            return line[:-1] + "-" if is_hyphen else line[:-1]
        if last in _DASHES_AND_SLASH:
            before = line[-2:-1]
            if last in _HYPHENS and before.isalpha():
                return self._hyphenated(line, following)
            stands_alone = before in (" ", "")
            if stands_alone and not self._ends_in_sign(line, following, ends_in_space):
                return line + " "
            return line
        if _joins_without_space(line, following):
            return line
        is_korean = not following.isascii() and may_be_inside_korean_word(line, following)
        if is_korean and self._korean.is_inside_word(line, following, ends_in_space=ends_in_space):
            return line
        return line + " "

    def join(self, lines: list[str]) -> str:
        """Return the lines as one text."""
        if not lines:
            return ""
        leading = [self.ending(line, following) for line, following in pairwise(lines)]
        return "".join(leading) + lines[-1]

    @cached_property
    def _korean(self) -> KoreanBreaks:
        return KoreanBreaks(self._lines)

    @cached_property
    def _pauses(self) -> set[str]:
        """The dashes that the paper sets between a word and a number, with a space on each side."""
        return set(re.findall(r" ([-‐‑–])(?<=[^\W\d] .) \d", "\n".join(self._lines)))

    def _ends_in_sign(self, line: str, following: str, ends_in_space: bool) -> bool:
        if not line.endswith(_DASHES) or following[:1].isalpha():
            return False
        may_follow_any_word = not ends_in_space and line[-1] not in self._pauses
        return wraps_after_sign(line, following, may_follow_any_word=may_follow_any_word)

    def _is_known_compound(self, line: str, following: str) -> bool:
        head, tail = halves(line, following)
        return bool(head and self._spellings.hyphenates(head, tail))

    def _hyphenated(self, line: str, following: str) -> str:
        """Return a line that ends in a letter and a hyphen, without the hyphen if that only breaks a word."""
        head, tail = halves(line, following)
        if not head:
            return line
        keeps_hyphen = self._spellings.hyphenates(head, tail)
        if keeps_hyphen is None:
            _, _, last_token = line.rpartition(" ")
            goes_on = following.startswith(_HYPHENS, len(tail))
            if _ADDRESS.search(last_token):
                return line
            if tail.lower() in _CONJUNCTIONS and not goes_on:
                return line + " "
            has_other_hyphen = goes_on or last_token[: -len(head) - 1].endswith(_HYPHENS)
            keeps_hyphen = self._spellings.is_compound(head, tail, has_other_hyphen=has_other_hyphen)
        return line if keeps_hyphen else line[:-1]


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
    if ends_in_decimal_point(line, following):
        return True
    return not first.isupper() and bool(_BROKEN_ADDRESS.search(line))


def _is_unspaced_break(line: str, following: str) -> bool:
    """Return whether both lines are in a script without spaces, and one of its characters touches the break.

    Figures and Latin words stand in such text without spaces too.
    """
    if not _NO_SPACE.match(line[-1:]) and not _NO_SPACE.match(following):
        return False
    return bool(_NO_SPACE.search(line) and _NO_SPACE.search(following))
