"""Describe a place where a quote leaves text out, and find the ends of sentences and clauses around it."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from citeproof.rules.quotes.superscripts import citation_marks

_REACH = 300
"""How many characters on each side of a cut are read."""

_MARKUP = re.compile(r"</?[a-z]{1,6} ?/?>|[*_`\\\r\t\xa0]")
_OPENS_BLOCK = re.compile(r" {0,8}(?:[#|•●▪■]|[-+] |\d{1,2}\. [A-Z])")
"""The start of a heading, a row or an item of a list."""
_PARAGRAPH_IN_SENTENCE = re.compile(r"^[^#|\n].*[\w,] ?\n ?\n(?=[a-z]{2})", re.MULTILINE)
_SPACES = re.compile(" +")
_SENTENCE_END = re.compile(
    r"""
    (?<!\bvs)(?<!\bal)(?<!\b[Ff]ig)(?<!\b[Nn]o)(?<!\bapprox)(?<!\b[DM]r)(?<!\bSt)(?<!\.[A-Za-z])  # No abbreviation
    [.!?]["”’)]?
    (?:(?<![\d ]\.)\d{1,3}(?:[,–-]\d{1,3}){0,9})?  # A citation that is not raised: `fell.12,13 Pain`
    (?=\ ["“‘(¿]?[^\W_a-zß-ÿа-я]|\ ?\n)
    |[。！？]
    |\n
    """,
    re.VERBOSE,
)
BRACKETS = re.compile(r"[(\[（](?:[^()\[\]（）\n]|[(\[][^()\[\]\n]*[)\]])*[)\]）]")
"""A remark in brackets, which may hold another."""
WORD = re.compile(r"[^\W_]+(?:['’.-][^\W_]+)*")

AUXILIARY = "is|are|was|were|has|have|had|did|does|do|can|could|may|might|will|would|should"
PREPOSITION = "in|on|at|of|for|with|by|to|from|among|after|before|during|between|than|versus|vs"
CONJUNCTION = "but|whereas|while|whilst|although|though|because|however"
"""Words that open a clause of its own. `and` often joins only two nouns, and so is not among them."""


@dataclass(frozen=True)
class Cut:
    """Text that a quote leaves out, with what it keeps on each side.

    All three are without markup and citation marks. Only the end of a block, such as a paragraph, is a line break.
    """

    left: str
    skipped: str
    right: str

    @classmethod
    def of(cls, text: str, left: tuple[int, int], right: tuple[int, int]) -> "Cut":
        """Return the cut between two spans of the text."""
        start = max(left[0], left[1] - _REACH)
        end = min(right[1], right[0] + _REACH)
        window = _blanked(text[start:end])
        skip_start = len(window[: left[1] - start].rstrip(" "))
        skip_end = right[0] - start
        pieces = (window[:skip_start], window[skip_start:skip_end], window[skip_end:])
        return cls(*(_SPACES.sub(" ", piece) for piece in pieces))

    @classmethod
    def before(cls, text: str, span: tuple[int, int]) -> "Cut":
        """Return the cut that a quote makes by beginning with this span."""
        start = max(span[0] - _REACH, 0)
        return cls.of(text, (start, start), span)

    @classmethod
    def after(cls, text: str, span: tuple[int, int]) -> "Cut":
        """Return the cut that a quote makes by ending with this span."""
        end = min(span[1] + _REACH, len(text))
        return cls.of(text, span, (end, end))

    @cached_property
    def _sentence_ends(self) -> list[int]:
        """Where each sentence ends, counted from the start of `skipped`."""
        whole = self.left + self.skipped + self.right
        outside_brackets = BRACKETS.sub(lambda remark: remark[0].replace(".", ","), whole)
        return [end.end() - len(self.left) for end in _SENTENCE_END.finditer(outside_brackets)]

    @cached_property
    def _skipped_ends(self) -> list[int]:
        return [end for end in self._sentence_ends if 0 <= end <= len(self.skipped)]

    @property
    def crosses_sentences(self) -> bool:
        return bool(self._skipped_ends)

    @property
    def left_sentence(self) -> str:
        """What the quote keeps of the sentence in which the cut begins."""
        start = max((end for end in self._sentence_ends if end < 0), default=-len(self.left))
        return self.left[start:]

    @property
    def right_sentence(self) -> str:
        """What the quote keeps of the sentence in which the cut ends."""
        later_ends = (end - len(self.skipped) for end in self._sentence_ends if end > len(self.skipped))
        return self.right[: min(later_ends, default=None)]

    @property
    def skipped_ending(self) -> str:
        """What is left out of the sentence in which the cut begins."""
        return self.skipped[: min(self._skipped_ends, default=None)]

    @property
    def skipped_opening(self) -> str:
        """What is left out of the sentence in which the cut ends."""
        return self.skipped[max(self._skipped_ends, default=0) :]


def without_brackets(text: str) -> str:
    """Return the text without its remarks in brackets."""
    return _SPACES.sub(" ", BRACKETS.sub(" ", text))


def _blanked(text: str) -> str:
    """Return the text with spaces for its markup, its citation marks and the breaks of wrapped lines."""
    pieces = []
    copied = 0
    for start, end, _ in citation_marks(text):
        pieces += [text[copied:start], " " * (end - start)]
        copied = end
    unmarked = "".join(pieces) + text[copied:]
    plain = _MARKUP.sub(lambda markup: " " * len(markup[0]), unmarked)
    plain = _PARAGRAPH_IN_SENTENCE.sub(lambda broken: broken[0].replace("\n", " "), plain)
    lines = plain.split("\n")
    breaks = [" " if _is_wrapped(line, following) else "\n" for line, following in pairwise(lines)]
    return "".join(line + line_break for line, line_break in zip(lines, [*breaks, ""], strict=True))


def _is_wrapped(line: str, following: str) -> bool:
    """Return whether a block goes on from one line to the next."""
    if not following.strip() or _OPENS_BLOCK.match(following):
        return False
    return not line.startswith(("#", "|"))
