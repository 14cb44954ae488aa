"""Look for each number of a statement in the papers that are cited for it."""

from collections.abc import Sequence
from dataclasses import replace

from citeproof.rules.manuscript.numbers.decision import LEAST_TO_MATCH, decide
from citeproof.rules.manuscript.numbers.findings import Finding
from citeproof.rules.manuscript.numbers.listing import listed_numbers
from citeproof.rules.manuscript.numbers.messages import verdict_on
from citeproof.rules.manuscript.numbers.model import NumberVerdict, Span, Statement
from citeproof.rules.manuscript.numbers.pairings import Pairing, pairings
from citeproof.rules.manuscript.numbers.paper import Paper
from citeproof.rules.manuscript.numbers.search import Draft, Search
from citeproof.rules.numbers import Reading


def check_numbers(
    statement: Statement, papers: Sequence[Paper], *, has_unread: bool = False, cited_at: Sequence[Span] = ()
) -> list[NumberVerdict]:
    """Return a verdict for each of `listed_numbers(statement)`, from all the papers that the statement cites.

    `has_unread` says that it also cites a work whose text is not at hand, which may be the source of any number.
    `cited_at` gives for each paper the span of its citation. A number is then looked for in the papers cited beside it.
    """
    numbers = {number.reading: number for number in listed_numbers(statement)}
    if not numbers:
        return []
    draft = Draft(statement)
    searches = [Search(draft, paper) for paper in papers]

    def ranked(ours: Finding, sources: Sequence[int]) -> list[Pairing]:
        found = [each for index in sources for each in pairings(searches[index], index, ours)]
        return sorted(found, key=lambda pairing: -pairing.score)

    verdicts: dict[Reading, NumberVerdict] = {}
    for finding in draft.findings:
        listed = [numbers[reading] for reading in finding.readings if reading in numbers]
        if not listed:
            continue
        sources = _cited_beside(finding, draft, cited_at) or range(len(papers))
        found = ranked(finding, sources)
        for number in listed:
            verdict = decide(number, _usable(number.reading, found), has_unread=has_unread)
            if verdict.status == "unknown" and _may_stand_apart(number.reading, finding, found):
                alone = replace(finding, readings=(number.reading,), value=number.reading)
                apart = decide(number, ranked(alone, sources), has_unread=True)
                verdict = apart if apart.status == "matched" else verdict
            verdicts[number.reading] = verdict
    return [verdicts.get(reading) or verdict_on(number, "unknown", "not_found") for reading, number in numbers.items()]


def _cited_beside(finding: Finding, draft: Draft, cited_at: Sequence[Span]) -> list[int]:
    """Return the papers that are cited for one result, or none if the sentence leaves that open.

    It is plain where citations and results take turns: `12% [1] and 31% [2]`, or `Ng [1] found 12% and Li [2] 31%`.
    """
    starts = sorted({start for start, _ in draft.statement.citations})
    values = [each.value.span[0] for each in draft.findings if each.kind != "setting"]
    if not cited_at or not starts or not values:
        return []
    own = finding.value.span[0]
    if values[0] < starts[0] and values[-1] < starts[-1]:
        first = min((start for start in starts if start > own), default=own)
        last = min((value for value in values if value > first), default=len(draft.statement.text))
    elif starts[0] < values[0] and starts[-1] < values[-1]:
        last = max((start for start in starts if start < own), default=own)
        first = max((value for value in values if value < last), default=0)
    else:
        return []
    return [index for index, (start, _) in enumerate(cited_at) if first <= start <= last]


def _usable(reading: Reading, found: list[Pairing]) -> list[Pairing]:
    """Return the pairings that have a counterpart of a number. A limit counts only with its own estimate."""
    best = found[0] if found else None
    usable = []
    for pairing in found:
        if best and reading in pairing.links:
            settled = [each for each in best.links if best.links[each].agreement == "same" and each is not reading]
            is_another = any(each in pairing.links and not pairing.evidence_of(each) for each in settled)
            if not is_another or best.score < LEAST_TO_MATCH:
                usable.append(pairing)
    return usable


def _may_stand_apart(reading: Reading, finding: Finding, found: list[Pairing]) -> bool:
    """Return whether a paper may print a part of a result elsewhere, as it does a total, or a p in its own column."""
    is_linked = bool(found) and reading in found[0].links
    return len(finding.readings) > 1 and not is_linked and reading.role in ("p", "denominator")
