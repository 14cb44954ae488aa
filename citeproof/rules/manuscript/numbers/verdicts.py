"""Decide for each number of a statement whether the cited papers state it, state another, or neither."""

from collections.abc import Sequence
from dataclasses import replace

from citeproof.rules.manuscript.numbers.findings import Finding
from citeproof.rules.manuscript.numbers.links import link
from citeproof.rules.manuscript.numbers.listing import listed_numbers
from citeproof.rules.manuscript.numbers.messages import verdict_on
from citeproof.rules.manuscript.numbers.model import ListedNumber, NumberVerdict, Span, Statement
from citeproof.rules.manuscript.numbers.pairings import Pairing, pairings
from citeproof.rules.manuscript.numbers.paper import Paper
from citeproof.rules.manuscript.numbers.search import Draft, Search
from citeproof.rules.manuscript.numbers.values import is_rounding
from citeproof.rules.numbers import Reading

_LEAST_TO_MATCH = 4.75
"""The evidence, in the unit of `pairings`, from which a number is matched."""
_LEAST_CONTEXT = 1.0
"""How much of that must come from other things than the number itself."""
_LEAD_TO_OVERRULE = 1.0
"""A passage that says otherwise must fit better by this much to keep a number from being matched."""
_LEAST_TO_DIFFER = 6.0
_LEAST_COVERAGE_TO_DIFFER = 0.65
"""The share of a draft's words that make it the same statement, where no other numbers do."""
_LEAST_NUMBERS_TO_DIFFER = 4.0
_LEAD_TO_DIFFER = 0.35
"""How much better than any other result one must fit to be named as the right one."""
_LEAD_OF_OWN_FINDING = 3.0
"""A paper's own finding is preferred to one that it cites, unless that fits better by this much."""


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
    candidates = [search.candidates() for search in searches]

    def ranked(ours: Finding, sources: Sequence[int]) -> list[Pairing]:
        found = [each for index in sources for each in pairings(searches[index], index, candidates[index], ours)]
        return sorted(found, key=lambda pairing: -pairing.score)

    verdicts: dict[Reading, NumberVerdict] = {}
    for finding in draft.findings:
        listed = [numbers[reading] for reading in finding.readings if reading in numbers]
        if not listed:
            continue
        sources = _cited_beside(finding, draft, cited_at) or range(len(papers))
        found = ranked(finding, sources)
        for number in listed:
            verdict = _verdict(number, _usable(number.reading, found), has_unread=has_unread)
            if verdict.status == "unknown" and _may_stand_apart(number.reading, finding, found):
                alone = replace(finding, readings=(number.reading,), value=number.reading)
                apart = _verdict(number, ranked(alone, sources), has_unread=True)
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
            if not is_another or best.score < _LEAST_TO_MATCH:
                usable.append(pairing)
    return usable


def _may_stand_apart(reading: Reading, finding: Finding, found: list[Pairing]) -> bool:
    """Return whether a paper may print a part of a result elsewhere, as it does a total, or a p in its own column."""
    is_linked = bool(found) and reading in found[0].links
    return len(finding.readings) > 1 and not is_linked and reading.role in ("p", "denominator")


def _verdict(number: ListedNumber, found: list[Pairing], *, has_unread: bool) -> NumberVerdict:
    reading = number.reading
    equal = [each for each in found if each.links[reading].agreement == "same"]
    supported = [each for each in equal if _is_enough(each, reading)]
    match = next((each for each in supported if not each.objection), None)
    floor = match.score + _LEAD_TO_OVERRULE if match else 0
    against = [each for each in found if each.score > floor and _speaks_against(each, reading)]
    objected = [each for each in supported if each.objection and (not match or each.score > match.score)]

    if match and not against and not objected:
        return verdict_on(number, "matched", "", _first_hand(match, supported))
    best = max([*against[:1], *objected[:1]], key=lambda each: each.score, default=None)
    if best and not match and (difference := _difference(number, best, against, has_unread=has_unread)):
        return difference
    if best and _is_enough(best, reading) and best.links[reading].agreement == "doubtful":
        return verdict_on(number, "unknown", "not_as_printed", best)
    return verdict_on(number, "unknown", "other_context" if equal else "not_found")


def _is_enough(pairing: Pairing, reading: Reading) -> bool:
    return pairing.score >= _LEAST_TO_MATCH and pairing.score - pairing.evidence_of(reading) >= _LEAST_CONTEXT


def _first_hand(match: Pairing, supported: list[Pairing]) -> Pairing:
    """Return the match, or if the paper only cites it there, a place where it is the paper's own."""
    close = (each for each in supported if each.score >= match.score - _LEAD_OF_OWN_FINDING and not each.objection)
    return next((each for each in close if not each.is_second_hand), match)


def _speaks_against(pairing: Pairing, reading: Reading) -> bool:
    """Return whether the paper's result stands where the draft's does, and is not what the draft says."""
    printed, agreement = pairing.links[reading]
    if agreement == "same":
        return False
    if agreement == "doubtful" and not pairing.evidence_of(reading):
        return False
    if agreement == "other_value":
        # The draft may have this result too, in a place of its own.
        others = [each for each in pairing.search.draft.readings if each not in pairing.ours.readings]
        if any(is_rounding(each.value, printed.value) for each in others) and not pairing.numbers:
            return False
    return not pairing.objection


def _difference(
    number: ListedNumber, best: Pairing, against: list[Pairing], *, has_unread: bool
) -> NumberVerdict | None:
    """Return that the number differs, if the paper plainly makes the same statement."""
    printed, agreement = best.links[number.reading]
    has_numbers = best.numbers + best.companions >= _LEAST_NUMBERS_TO_DIFFER
    has_words = best.coverage >= _LEAST_COVERAGE_TO_DIFFER and not has_unread
    if best.score < _LEAST_TO_DIFFER or not (has_numbers or has_words) or agreement == "doubtful":
        return None
    if agreement == "same":
        return _of_another_label(number, best)
    if agreement == "other_value":
        if not best.numbers and not (best.place and _is_same_kind(best, number.reading)):
            return None
        others = [each for each in against if each.links[number.reading].printed.value != printed.value]
        if others and others[0].score > best.score - _LEAD_TO_DIFFER:
            return None
    return verdict_on(number, "differs", agreement, best)


def _is_same_kind(pairing: Pairing, reading: Reading) -> bool:
    """Return whether a number that shares nothing with its counterpart is at least written as the same thing."""
    printed = pairing.links[reading].printed
    units = (pairing.ours.units.get(reading), pairing.theirs.units.get(printed))
    if pairing.theirs.cell:
        return printed.role in (reading.role, "unknown") or reading.role in ("unknown", "quantity")
    return printed.role == reading.role and printed.measure == reading.measure and units[0] == units[1]


def _of_another_label(number: ListedNumber, pairing: Pairing) -> NumberVerdict | None:
    """Return that the number differs from that of the arm, row or time that the draft names."""
    if not pairing.objection or not pairing.objection.rival:
        return None
    rival, passage = pairing.objection
    links = link(pairing.search.draft.sentence, pairing.ours, rival, passage)
    if number.reading not in links:
        return None
    named = replace(pairing, entry=pairing.search.paper.entry_at(passage.span[0]), theirs=rival, links=links)
    if links[number.reading].agreement == "same":  # Two arms may be of one size.
        return verdict_on(number, "matched", "", named)
    return verdict_on(number, "differs", "other_label", named)
