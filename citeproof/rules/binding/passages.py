"""Gather what all the quotes of a result say of each of its numbers."""

from collections.abc import Iterator
from decimal import Decimal

from citeproof.rules.binding.verdicts import Verdict
from citeproof.rules.entry import EnteredNumber, Entry
from citeproof.rules.quotes.match import Match
from citeproof.rules.quotes.numerals import numerals

_PRECEDENCE = {"bound": 0, "conflict": 1, "printed": 2}
"""A number that is bound in one place may stand as something else in another. Digits that nothing explains do not
excuse a conflict."""


def bind(entry: Entry, matches: list[Match]) -> dict[EnteredNumber, tuple[int, Verdict]]:
    """Return the best verdict on each entered number, with the index of the quote that gives it.

    A number that no quote states is left out.
    """
    found = [(index, verdict) for index, match in enumerate(matches) for verdict in _verdicts(entry, match)]
    found.sort(key=lambda each: _PRECEDENCE[each[1].status])
    best: dict[EnteredNumber, tuple[int, Verdict]] = {}
    for index, verdict in found:
        best.setdefault(verdict.number, (index, verdict))
    return best


def _verdicts(entry: Entry, match: Match) -> Iterator[Verdict]:
    for start, end in match.spans:
        unused = numerals(match.text[start:end])
        for number in entry.numbers:
            for numeral in unused:
                if numeral.size * (numeral.sign or 1) == Decimal(repr(number.value)):
                    unused.remove(numeral)
                    yield Verdict(number, "printed", (start, end))
                    break
