"""Decide whether a quote stands in a source. It may differ in typography and omit citation marks, and nothing else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from citeproof.rules.quotes.cuts import Cut
from citeproof.rules.quotes.gap_marks import first_misplaced_mark
from citeproof.rules.quotes.negations import negates_left, negates_right, skips_negation
from citeproof.rules.quotes.number_words import splits_a_number
from citeproof.rules.quotes.rows import folded_rows
from citeproof.rules.quotes.skeleton import DASH, Skeleton
from citeproof.rules.quotes.skipped_numbers import skips_to_number
from citeproof.rules.quotes.splices import is_spliced
from citeproof.rules.quotes.superscripts import DASHES
from citeproof.rules.quotes.typography import ends_cleanly, same_gap, starts_cleanly
from citeproof_shared.struck import touches_struck, without_struck

MIN_CHARACTERS = 12
"""A shorter quote proves nothing."""
MAX_SKIPPED = 1500
"""The most characters that one ellipsis may stand for."""
ELLIPSIS_SKIPS = "The ellipsis skips"
"""How each stored warning about an ellipsis begins."""
Span = tuple[int, int]

_MOST_PARTS_COMPARED = 40
"""A quote may stand in several places. They are compared until this many of its parts have been read."""
_CONTEXT_CHARACTERS = 300
"""Nothing further than this from a quote bears on whether it stands there."""

# The budget of a search is counted in characters compared.
_BASE_BUDGET = 100_000
_BUDGET_PER_SOURCE_CHARACTER = 5
_BUDGET_PER_QUOTE_CHARACTER = 30
_COST_PER_ATTEMPT = 10

_ELLIPSIS = re.compile(
    r"""
    [\[(]\ ?(?:\.{3}|\.\ \.\ \.|…)\ ?[\])]  # [...] or (…)
    |\.{3,}
    |\.(?:\ \.){2,3}(?!\d)                  # The last point of `. . .5` belongs to the number.
    |…
    """,
    re.VERBOSE,
)
_IN_QUOTATION_MARKS = re.compile(r"[\"“‘'«](.*)[\"”’'»]\.?", re.DOTALL)
_DASH = re.compile(f"[{DASHES}]")
_SPACES = re.compile(" +")


@dataclass(frozen=True)
class Match:
    """The place where a quote stands in a text."""

    text: str
    spans: list[Span]
    """Where each part of the quote stands in `text`."""
    is_struck: bool = False
    """Whether the quote has words that the source strikes out."""

    @cached_property
    def _accepted(self) -> str:
        return without_struck(self.text)

    @property
    def found(self) -> str:
        """The quote as the source writes it, without what is struck out."""
        return " … ".join(self._accepted_between(start, end) for start, end in self.spans)

    def _accepted_between(self, start: int, end: int) -> str:
        accepted = self._accepted[start:end]
        if accepted == self.text[start:end]:
            return accepted
        return _SPACES.sub(" ", accepted)

    @property
    def skipped(self) -> list[str]:
        """The text that each ellipsis stands for."""
        return [self.text[end:next_start].strip() for (_, end), (next_start, _) in pairwise(self.spans)]

    @cached_property
    def _cuts(self) -> list[Cut]:
        return [Cut.of(self._accepted, left, right) for left, right in pairwise(self.spans)]

    @cached_property
    def is_spliced(self) -> bool:
        """Whether the quote joins pieces of different sentences or table rows so that they read as one."""
        return is_spliced(self._accepted, self.spans, self._cuts)

    @cached_property
    def skips_negation(self) -> bool:
        """Whether an ellipsis leaves out a negation that bears on what is kept."""
        return any(skips_negation(cut) for cut in self._cuts)

    @cached_property
    def skips_to_number(self) -> bool:
        """Whether an ellipsis skips one number, so that another may pass for it.

        An example is `deaths were [30% with tea and] 12% without`.
        """
        neighbours = zip(pairwise(self.spans), self._cuts, strict=True)
        return any(skips_to_number(self._accepted, left, right, cut) for (left, right), cut in neighbours)

    @cached_property
    def follows_negation(self) -> bool:
        """Whether the quote begins within the reach of a negation, or ends just before one that bears on it."""
        if negates_right(Cut.before(self._accepted, self.spans[0])):
            return True
        return negates_left(Cut.after(self._accepted, self.spans[-1]))

    @property
    def may_mislead(self) -> bool:
        """Whether the cuts of the quote may change what the text says."""
        return self.is_spliced or self.skips_negation or self.follows_negation or self.skips_to_number


class Quote:
    """A quote, split into the parts between its ellipses."""

    def __init__(self, text: str) -> None:
        self.texts = _split_at_ellipses(text)
        self.parts = [Skeleton(part) for part in self.texts]

    @cached_property
    def bare_parts(self) -> list[Skeleton]:
        """The parts without their citation marks."""
        return [Skeleton(part, without_marks=True) for part in self.texts]

    @property
    def is_too_short(self) -> bool:
        """Whether the quote has fewer than `MIN_CHARACTERS`."""
        return _length(self.parts) < MIN_CHARACTERS


class Source:
    """A text to look for quotes in."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def whole(self) -> Skeleton:
        """The text with its citation marks."""
        return Skeleton(self.text)

    @cached_property
    def bare(self) -> Skeleton:
        """The text without its citation marks."""
        return Skeleton(self.text, without_marks=True)

    @cached_property
    def _accepted(self) -> "Source | None":
        """The text with spaces in place of what is struck out, or None if nothing is."""
        text = without_struck(self.text)
        return None if text == self.text else Source(text)

    def find(self, quote: Quote, start: int = 0) -> Match | None:
        """Return the first place where the quote stands, from the offset `start` on.

        A place that needs struck-out words, or where the quote may mislead, counts only if there is no other.
        """
        if quote.is_too_short:
            return None
        if self._accepted and (match := self._accepted.find(quote, start)):
            return Match(self.text, match.spans)
        spans = self._best_place(_Search(self.whole, quote.parts, start))
        if not spans and self.bare.marks and _length(quote.bare_parts) >= MIN_CHARACTERS:
            spans = self._best_place(_Search(self.bare, quote.bare_parts, start))
        if not spans:
            spans = self._place_when_folded(quote, start)
        if self._accepted is None:
            return Match(self.text, spans) if spans else None
        is_struck = any(touches_struck(self.text, *span) for span in spans)
        return Match(self.text, spans, is_struck=True) if is_struck else None

    def _best_place(self, search: "_Search") -> list[Span]:
        """Return the first place where the quote's cuts cannot mislead, or else the one where it skips least."""
        places = list(islice(search.places(), max(_MOST_PARTS_COMPARED // len(search.parts), 1)))
        if len(places) > 1:
            for spans in places:
                if not Match(self.text, spans).may_mislead:
                    return spans
        return min(places, key=_skipped_length, default=[])

    def _place_when_folded(self, quote: Quote, start: int) -> list[Span]:
        """Return the place of a row whose bracketed values stand on a second line in only the text or the quote."""
        if len(quote.parts) > 1:
            return []
        if quote.texts[0].count("\n") == 1:
            for folded, _, _ in folded_rows(quote.texts[0]):
                return next(_Search(self.bare, Quote(folded).bare_parts, start).places(), [])
        for folded, first, last in folded_rows(self.text):
            row = Skeleton(folded, without_marks=True)
            if first >= start and next(_Search(row, quote.bare_parts, 0).places(), None):
                return [(first, last)]
        return []

    def find_near(self, quote: Quote, start: int) -> Match | None:
        """Return the quote's place if it begins at or soon after this offset. Only that part of the text is read."""
        if "~~" in self.text:
            return None  # A part of the text may have only one of two marks.
        longest = 2 * sum(map(len, quote.texts))
        window_start = max(start - _CONTEXT_CHARACTERS, 0)
        latest_end = start + longest
        window = Source(self.text[window_start : latest_end + _CONTEXT_CHARACTERS])
        match = window.find(quote, start - window_start)
        if match is None or window_start + match.spans[-1][1] > latest_end:
            return None
        return Match(self.text, [(window_start + begin, window_start + end) for begin, end in match.spans])


def _split_at_ellipses(text: str) -> list[str]:
    """Return the parts of a quote.

    Quotation marks around it and a full stop that closes it belong to the quoting, not to the paper.
    """
    text = text.strip()
    if wrapped := _IN_QUOTATION_MARKS.fullmatch(text):
        text = wrapped[1]
    # A cell of dots may end a row, or mark that its last cells are left out. The bar after it is no part.
    parts = [part.strip() for part in _ELLIPSIS.split(text) if part.strip("| \t\r\n")]
    if parts:
        last = parts.pop()
        if last != ".":
            parts.append(last.removesuffix("."))
    return parts


def _skipped_length(spans: list[Span]) -> int:
    return sum(next_start - end for (_, end), (next_start, _) in pairwise(spans))


def _length(parts: list[Skeleton]) -> int:
    """Count the characters of the parts. Each gap within a part counts as one."""
    length = 0
    for part in parts:
        inner_gaps = part.gaps[1:-1]
        length += len(part.chars) + len(inner_gaps) - inner_gaps.count(0)
    return length


def first_misfit(source: Skeleton, start: int, part: Skeleton) -> int | None:
    """Return the position in `part` of the first gap that does not fit the source, or None if all do.

    The characters must be known to agree from `start` on.
    """
    if not starts_cleanly(source, start, part.gaps[0]):
        return 0

    length = len(part.chars)
    end = start + length
    written_gaps = source.gaps[start + 1 : end]
    quoted_gaps = part.gaps[1:length]
    if written_gaps != quoted_gaps:
        for i, (quoted, written) in enumerate(zip(quoted_gaps, written_gaps, strict=True)):
            if quoted != written and not same_gap(quoted, written, part.chars[i], part.chars[i + 1]):
                return i + 1
    for position, mark in part.marks.items():
        if source.marks.get(start + position) != mark:
            return position
    if not ends_cleanly(source, end, part.gaps[length]):
        return length
    misplaced = first_misplaced_mark(source, start, part)
    if misplaced is not None:
        return misplaced

    start_offset, end_offset = source.span(start, end)
    if splits_a_number(source.text, start_offset):
        return 0
    if splits_a_number(source.text, end_offset):
        return length
    return None


class _Search:
    """A depth-first search for the parts of a quote, which tries no place twice for one part.

    A text made to repeat itself could still cost its length for every part. The budget keeps the time linear; a
    search that spends it has found nothing.
    """

    def __init__(self, source: Skeleton, parts: list[Skeleton], start: int) -> None:
        self.source = source
        self.parts = parts
        self.first_untried = [source.position_after(start - 1)] * len(parts)
        """For each part, the position at which the search for it goes on."""
        quote_length = sum(len(part.chars) for part in parts)
        self.budget = (
            _BASE_BUDGET + _BUDGET_PER_SOURCE_CHARACTER * len(source.text) + _BUDGET_PER_QUOTE_CHARACTER * quote_length
        )

    def places(self) -> Iterator[list[Span]]:
        """Yield where each part stands in the text, once for each place of the first part."""
        if not all(part.chars for part in self.parts):
            return
        starts: list[int] = []
        while self.budget > 0:
            start = self._next_place(starts)
            if start is not None:
                starts.append(start)
            elif starts:
                starts.pop()
            else:
                return
            if len(starts) == len(self.parts):
                yield [self._span(start, part) for start, part in zip(starts, self.parts, strict=True)]
                self.first_untried[1:] = starts[1:]
                starts = []

    def _next_place(self, starts: list[int]) -> int | None:
        """Return the next position that fits the first part that has no start yet."""
        source = self.source
        index = len(starts)
        part = self.parts[index]
        length = len(part.chars)

        # The part must start at `earliest` or later, and before `limit`.
        earliest = 0
        limit = len(source.chars)
        if starts:
            earliest = starts[-1] + len(self.parts[index - 1].chars)
            _, previous_end = source.span(starts[-1], earliest)
            limit = source.position_after(previous_end + MAX_SKIPPED)

        while self.budget > 0:
            begin = max(earliest, self.first_untried[index])
            start = source.chars.find(part.chars, begin, limit - 1 + length)
            self.budget -= _COST_PER_ATTEMPT + length
            if start < 0:
                self.first_untried[index] = max(begin, limit)
                return None
            self.first_untried[index] = start + 1
            if first_misfit(source, start, part) is None:
                return start
        return None

    def _span(self, start: int, part: Skeleton) -> Span:
        """Return where a part stands in the text, with any sign that it opens with.

        Such a sign lies in the gap before the part's first character.
        """
        source = self.source
        begin, end = source.span(start, start + len(part.chars))
        if part.gaps[0] < DASH:
            return begin, end
        gap_start = source.span(start - 1, start)[1] if start else 0
        dashes = [dash.start() for dash in _DASH.finditer(source.text, gap_start, begin)]
        return max(dashes, default=begin), end
