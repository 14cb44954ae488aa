"""Gather what all the quotes of a result say of each of its numbers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from citeproof.rules.binding.prose import bind_in_prose
from citeproof.rules.binding.tables import bind_in_table
from citeproof.rules.binding.verdicts import Verdict
from citeproof.rules.entry import EnteredNumber, Entry
from citeproof.rules.quotes.match import Match, Span
from citeproof.rules.tables.grid import grid_at

_SIZES = ("n", "sample_size")


class _Found(NamedTuple):
    quote: int
    verdict: Verdict
    place: tuple[str, Span]
    """The text, and where the number stands in it."""


@dataclass
class _Passage:
    """The quoted parts of one table, or the prose of one quote."""

    text: str
    is_table: bool
    parts: list[tuple[int, Span]] = field(default_factory=list)
    """Each with the index of its quote."""

    def quote_of(self, span: Span) -> int:
        """Return the quote that a number stands in, or else the first that brings it along."""
        holding = (quote for quote, (start, end) in self.parts if start < span[1] and span[0] < end)
        return next(holding, self.parts[0][0])


def bind(entry: Entry, matches: list[Match]) -> dict[EnteredNumber, tuple[int, Verdict]]:
    """Return the best verdict on each entered number, with the index of the quote that gives it.

    A number that is bound in one place may stand as something else in another. But digits that nothing explains do
    not excuse a conflict. Each printed number vouches for one entered number, and one that has none is left out.
    """
    found = [each for passage in _passages(matches) for each in _read(entry, passage)]
    bound = _assign([each for each in found if each.verdict.status == "bound"], {})
    vouched = _assign([each for each in found if each.verdict.status == "printed"], bound)

    best = vouched | _conflicts([each for each in found if each.verdict.number not in bound], vouched)
    return {number: (best[number].quote, best[number].verdict) for number in entry.numbers if number in best}


def _conflicts(found: list[_Found], vouched: dict[EnteredNumber, _Found]) -> dict[EnteredNumber, _Found]:
    """Return each number's first conflict. One that is printed too has none at the place of another number."""
    taken = {each.place: number for number, each in vouched.items()}
    conflicts: dict[EnteredNumber, _Found] = {}
    for each in found:
        number = each.verdict.number
        is_coincidence = each.verdict.may_be_coincidence or taken.get(each.place, number) != number
        if each.verdict.status == "conflict" and not (number in vouched and is_coincidence):
            conflicts.setdefault(number, each)
    return conflicts


def _assign(found: list[_Found], assigned: dict[EnteredNumber, _Found]) -> dict[EnteredNumber, _Found]:
    """Give each further number a place of its own. Those with the fewest places choose first."""
    assigned = dict(assigned)
    choices = Counter(each.verdict.number for each in found)
    for each in sorted(found, key=lambda each: choices[each.verdict.number]):
        number = each.verdict.number
        if number in assigned:
            continue
        holders = [other for other in assigned if assigned[other].place == each.place]
        if all(_may_share(number, other) for other in holders):
            assigned[number] = each
    return assigned


def _may_share(one: EnteredNumber, other: EnteredNumber) -> bool:
    """Return whether one printed number may state both, as `20 in each group` does."""
    return one.field in _SIZES and other.field in _SIZES


def _passages(matches: list[Match]) -> list[_Passage]:
    """Return the quotes' prose and tables. Quotes of one table are read together."""
    passages: dict[tuple[str, Span | int], _Passage] = {}
    for quote, match in enumerate(matches):
        for span in match.spans:
            for part, table in _split_at_tables(match.text, span):
                passage = passages.setdefault((match.text, table or quote), _Passage(match.text, table is not None))
                passage.parts.append((quote, part))
    return list(passages.values())


def _split_at_tables(text: str, span: Span) -> Iterator[tuple[Span, Span | None]]:
    """Yield each stretch of the span, with the span of the table that it lies in, if it lies in one."""
    start, end = span
    position = start
    while position < end:
        grid = grid_at(text, position)
        if grid is None:
            position = text.find("\n", position, end) + 1 or end
            continue
        if text[start:position].strip():
            yield (start, position), None
        yield (position, min(grid.span[1], end)), grid.span
        position = grid.span[1] + 1
        start = position
    if start < end:
        yield (start, end), None


def _read(entry: Entry, passage: _Passage) -> Iterator[_Found]:
    binder = bind_in_table if passage.is_table else bind_in_prose
    for verdict in binder(entry, passage.text, [span for _, span in passage.parts]):
        yield _Found(passage.quote_of(verdict.span), verdict, (passage.text, verdict.span))
