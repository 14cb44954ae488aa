"""Whether a quote stands in a source. It may differ in typography and leave out citation marks, and nothing else."""

import re
from dataclasses import dataclass
from functools import cached_property

from citeproof.rules.quotes.numerals import splits_a_number
from citeproof.rules.quotes.skeleton import DASH, Skeleton
from citeproof.rules.quotes.superscripts import DASHES
from citeproof.rules.quotes.typography import ends_cleanly, same_gap, starts_cleanly

MIN_CHARACTERS = 12
MAX_SKIPPED = 1500
ELLIPSIS_SKIPS = "The ellipsis skips"
"""How each stored warning about one begins."""
Span = tuple[int, int]

_ELLIPSIS = re.compile(r"[\[(] ?(?:\.{3}|\. \. \.|…) ?[\])]|\.{3,}|\. \. \.(?!\d)|…")
_WRAPPED = re.compile(r"[\"“‘'«](.*)[\"”’'»]\.?", re.DOTALL)
_DASH = re.compile(f"[{DASHES}]")
_NEGATION = re.compile(
    r"\b(?:no|not|non|nor|neither|never|none|without|cannot|fail(?:ed|s)?|lack(?:ed|s|ing)?|unable|unlikely|except"
    r"|não|nem|sem|sin|nicht|keine?[mnrs]?|ohne|pas|sans|aucune?)\b|n['’]t\b|[不无未没]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Match:
    text: str
    spans: list[Span]
    """Where each part of the quote stands in `text`."""

    @property
    def found(self) -> str:
        """The quote as the source writes it."""
        return " … ".join(self.text[start:end] for start, end in self.spans)

    @property
    def skipped(self) -> list[str]:
        return [self.text[a[1] : b[0]].strip() for a, b in zip(self.spans, self.spans[1:], strict=False)]

    @property
    def skips_negation(self) -> bool:
        return any(_NEGATION.search(text.replace("_", " ")) for text in self.skipped)

    @property
    def skips_to_number(self) -> bool:
        """Past another, as in `deaths were [30% with tea and] 12% without`, where it may pass for that one."""
        openings = (" ".join(self.text[start:end].split()[:3]) for start, end in self.spans[1:])
        return any(all(re.search(r"\d", text) for text in pair) for pair in zip(self.skipped, openings, strict=True))

    @property
    def follows_negation(self) -> bool:
        start = self.spans[0][0]
        before = re.sub(r"(?: to)?[ *_]*$", "", self.text[max(start - 25, 0) : start].replace("_", " "))
        return any(match.end() == len(before) for match in _NEGATION.finditer(before))


class Quote:
    def __init__(self, text: str) -> None:
        text = text.strip()
        # Quotation marks around it and a full stop that closes it belong to the quoting, not to the paper.
        text = wrapped[1] if (wrapped := _WRAPPED.fullmatch(text)) else text
        parts = [part.strip() for part in _ELLIPSIS.split(text) if part.strip()]
        self.texts = [*parts[:-1], *(last.removesuffix(".") for last in parts[-1:] if last != ".")]
        self.parts = [Skeleton(part) for part in self.texts]

    @cached_property
    def bare_parts(self) -> list[Skeleton]:
        return [Skeleton(part, without_marks=True) for part in self.texts]

    @property
    def is_too_short(self) -> bool:
        return _length(self.parts) < MIN_CHARACTERS


class Source:
    """A text to look for quotes in."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.whole = Skeleton(text)

    @cached_property
    def bare(self) -> Skeleton:
        return Skeleton(self.text, without_marks=True)

    def find(self, quote: Quote, start: int = 0) -> Match | None:
        """The first place where the quote stands, from the offset `start` on."""
        if quote.is_too_short:
            return None
        spans = _Search(self.whole, quote.parts, start).run()
        if not spans and self.bare.marks and _length(quote.bare_parts) >= MIN_CHARACTERS:
            spans = _Search(self.bare, quote.bare_parts, start).run()
        return Match(self.text, spans) if spans else None


def _length(parts: list[Skeleton]) -> int:
    return sum(len(part.chars) + sum(map(bool, part.gaps[1:-1])) for part in parts)


def first_misfit(source: Skeleton, start: int, part: Skeleton) -> int | None:
    """Given that the characters agree from `start`, the position in `part` of the first gap that does not."""
    length = len(part.chars)
    if not starts_cleanly(source, start, part.gaps[0]):
        return 0
    written, quoted = source.gaps[start + 1 : start + length], part.gaps[1:length]
    if written != quoted:
        for i, (mine, theirs) in enumerate(zip(quoted, written, strict=True)):
            if mine != theirs and not same_gap(mine, theirs, part.chars[i], part.chars[i + 1]):
                return i + 1
    wrong_marks = (i for i, mark in part.marks.items() if source.marks.get(start + i) != mark)
    if (misfit := next(wrong_marks, None)) is not None:
        return misfit
    if not ends_cleanly(source, start + length, part.gaps[length]):
        return length
    edges = zip((0, length), source.span(start, start + length), strict=True)
    return next((position for position, offset in edges if splits_a_number(source.text, offset)), None)


class _Search:
    """Depth first, and no place is tried twice for one part.

    A text made to repeat itself could still cost its length for every part. The budget keeps the time linear; a
    search that spends it has found nothing.
    """

    def __init__(self, source: Skeleton, parts: list[Skeleton], start: int) -> None:
        self.source = source
        self.parts = parts
        self.untried = [source.position_after(start - 1)] * len(parts)
        self.budget = 100_000 + 5 * len(source.text) + 30 * sum(len(part.chars) for part in parts)

    def run(self) -> list[Span]:
        if not all(part.chars for part in self.parts):
            return []
        starts: list[int] = []
        while len(starts) < len(self.parts):
            start = self._next_place(starts)
            if start is not None:
                starts.append(start)
            elif starts and self.budget > 0:
                starts.pop()
            else:
                return []
        return [self._span(start, part) for start, part in zip(starts, self.parts, strict=True)]

    def _next_place(self, starts: list[int]) -> int | None:
        source, level = self.source, len(starts)
        part, first, limit = self.parts[level], 0, len(source.chars)
        if starts:
            first = starts[-1] + len(self.parts[level - 1].chars)
            limit = source.position_after(source.span(starts[-1], first)[1] + MAX_SKIPPED)
        while self.budget > 0:
            begin = max(first, self.untried[level])
            start = source.chars.find(part.chars, begin, limit - 1 + len(part.chars))
            self.budget -= 10 + len(part.chars)
            self.untried[level] = start + 1 if start >= 0 else max(begin, limit)
            if start < 0:
                break
            if first_misfit(source, start, part) is None:
                return start
        return None

    def _span(self, start: int, part: Skeleton) -> Span:
        """With the sign that the part opens with, which lies in the gap before its first character."""
        begin, end = self.source.span(start, start + len(part.chars))
        if part.gaps[0] >= DASH:
            floor = self.source.span(start - 1, start)[1] if start else 0
            begin = max((dash.start() for dash in _DASH.finditer(self.source.text, floor, begin)), default=begin)
        return begin, end
