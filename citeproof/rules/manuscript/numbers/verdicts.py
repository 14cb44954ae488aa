"""Look for each number of a statement in the papers that are cited for it."""

from collections.abc import Sequence
from dataclasses import replace

from citeproof.rules.manuscript.numbers.decision import LEAST_TO_MATCH, decide
from citeproof.rules.manuscript.numbers.findings import Finding
from citeproof.rules.manuscript.numbers.listing import listed_numbers
from citeproof.rules.manuscript.numbers.messages import verdict_on
from citeproof.rules.manuscript.numbers.model import NumberVerdict, Statement
from citeproof.rules.manuscript.numbers.pairings import Pairing, pairings
from citeproof.rules.manuscript.numbers.paper import Paper
from citeproof.rules.manuscript.numbers.search import Draft, Search
from citeproof.rules.numbers import Reading

_MOST_NUMBERS = 80
"""Each number of a statement is set against each other, so a longer list would take too long."""


def check_numbers(statement: Statement, papers: Sequence[Paper], *, has_unread: bool = False) -> list[NumberVerdict]:
    """Return a verdict for each of `listed_numbers(statement)`. Each number may come from any of the papers.

    `has_unread` says that it also cites a work whose text is not at hand, which may be the source of any number.
    """
    numbers = {number.reading: number for number in listed_numbers(statement)}
    if not numbers or len(numbers) > _MOST_NUMBERS:
        return [verdict_on(number, "unknown", "too_many_numbers") for number in numbers.values()]
    draft = Draft(statement)
    searches = [Search(draft, paper) for paper in papers]
    verdicts: dict[Reading, NumberVerdict] = {}
    for finding in draft.findings:
        listed = [numbers[reading] for reading in finding.readings if reading in numbers]
        found = _ranked(searches, finding) if listed else []
        for number in listed:
            verdict = decide(number, _usable(number.reading, found), has_unread=has_unread)
            if verdict.status == "unknown" and _may_stand_apart(number.reading, finding, found):
                alone = replace(finding, readings=(number.reading,), value=number.reading)
                apart = decide(number, _ranked(searches, alone), has_unread=has_unread)
                verdict = apart if apart.status == "matched" else verdict
            verdicts[number.reading] = verdict
    return [verdicts.get(reading) or verdict_on(number, "unknown", "not_found") for reading, number in numbers.items()]


def _ranked(searches: list[Search], ours: Finding) -> list[Pairing]:
    """Return the pairings of a draft's result with those of all the papers, the best first."""
    found = [each for source, search in enumerate(searches) for each in pairings(search, source, ours)]
    return sorted(found, key=lambda pairing: -pairing.score)


def _usable(reading: Reading, found: list[Pairing]) -> list[Pairing]:
    """Return the pairings that have a counterpart of a number. A limit counts only with its own estimate."""
    linked = [pairing for pairing in found if reading in pairing.links]
    if not found or found[0].score < LEAST_TO_MATCH:
        return linked
    settled = [each for each, link in found[0].links.items() if link.agreement == "same" and each is not reading]

    def is_of_another_result(pairing: Pairing) -> bool:
        is_apart = any(each in pairing.links and not pairing.evidence_of(each) for each in settled)
        return is_apart and pairing.evidence_of(reading) > 0

    return [pairing for pairing in linked if not is_of_another_result(pairing)]


def _may_stand_apart(reading: Reading, finding: Finding, found: list[Pairing]) -> bool:
    """Return whether a paper may print a part of a result elsewhere, as it does a total, or a p in its own column."""
    is_linked = bool(found) and reading in found[0].links
    return len(finding.readings) > 1 and not is_linked and reading.role in ("p", "denominator")
