"""Decide for each number of a statement whether the cited papers state it, state another, or neither."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from citeproof.rules.manuscript.numbers.findings import Finding
from citeproof.rules.manuscript.numbers.links import link
from citeproof.rules.manuscript.numbers.listing import listed_numbers
from citeproof.rules.manuscript.numbers.messages import verdict_on
from citeproof.rules.manuscript.numbers.model import ListedNumber, NumberVerdict, Span, Statement
from citeproof.rules.manuscript.numbers.pairings import Pairing, pairings
from citeproof.rules.manuscript.numbers.paper import Entry, Paper
from citeproof.rules.manuscript.numbers.search import Draft, Search
from citeproof.rules.manuscript.numbers.words import label_words
from citeproof.rules.numbers import Reading

_LEAST_TO_MATCH = 4.75
"""The evidence, in the unit of `pairings`, from which a number is matched."""
_LEAST_CONTEXT = 1.0
"""How much of that must come from other things than the number itself."""
_LEAD_TO_OVERRULE = 1.0
"""A passage that says otherwise must fit better by this much to keep a number from being matched."""
_LEAST_WORDS = 0.25
_NUMBERS_WITHOUT_WORDS = 6.0
"""The evidence from which a result's own numbers need no shared word, as an estimate with its interval does not."""
_LEAD_IN_COVERAGE = 0.35
_LEAD_TO_DENY_A_MATCH = 3.0
"""By how much a passage that says otherwise must fit better for a number to differ that is also printed elsewhere."""
_CONTRARY_RESULTS = 3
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
    """Return the verdict of the pairings that have a counterpart of the number, which come best first."""
    reading = number.reading
    equal = [each for each in found if each.links[reading].agreement == "same"]
    supported = [each for each in equal if _is_enough(each, reading)]
    match = next((each for each in supported if not each.objection and not _names_another_row(each)), None)
    objected = next((each for each in supported if (not match or each.score >= match.score) and each.objection), None)
    floor = _score_to_overrule(match, reading) if match else _LEAST_TO_MATCH
    contrary = (each for each in found if each.score > floor and _speaks_against(each, reading))
    against = list(islice(contrary, _CONTRARY_RESULTS))

    if match and not against and not objected and not any(_fits_words_better(each, match, reading) for each in found):
        return verdict_on(number, "matched", "", _first_hand(match, supported))
    best = max(filter(None, [*against[:1], objected]), key=lambda each: each.score, default=None)
    if best and (not match or best.score > match.score + _LEAD_TO_DENY_A_MATCH):
        if difference := _difference(number, best, against, has_unread=has_unread):
            return difference
    near = next((each for each in found if each.links[reading].agreement == "doubtful"), None)
    if near and _is_enough(near, reading):
        return verdict_on(number, "unknown", "not_as_printed", near)
    return verdict_on(number, "unknown", "other_context" if equal else "not_found")


def _is_enough(pairing: Pairing, reading: Reading) -> bool:
    """Return whether there is enough evidence, and not all of it from numbers that may meet by chance."""
    has_words = pairing.words >= _LEAST_WORDS or pairing.numbers >= _NUMBERS_WITHOUT_WORDS
    context = pairing.score - pairing.evidence_of(reading)
    return has_words and pairing.score >= _LEAST_TO_MATCH and context >= _LEAST_CONTEXT


def _score_to_overrule(match: Pairing, reading: Reading) -> float:
    """Return the score above which a contrary result stands against a match. A number that is written twice and
    printed once is no evidence for the place that it fits less well."""
    if any(match.place_of(other) > match.place for other in match.claimants(match.links[reading].printed)):
        return match.score - match.evidence_of(reading)
    return match.score + _LEAD_TO_OVERRULE


def _fits_words_better(other: Pairing, match: Pairing, reading: Reading) -> bool:
    """Return whether the draft's words are plainly those of another result, though its numbers are the match's."""
    has_more_words = (
        other.coverage >= max(match.coverage + _LEAD_IN_COVERAGE, _LEAST_COVERAGE_TO_DIFFER)
        and other.words >= match.words + _LEAD_TO_OVERRULE
        and other.ours.kind == other.theirs.kind
    )
    return has_more_words and _speaks_against(other, reading)


def _names_another_row(match: Pairing) -> bool:
    """Return whether the draft has the whole label of a row, in any table, and less of the label of the match's."""
    if not match.theirs.cell:
        return False
    search = match.search
    weight = search.paper.weight
    own = sum(map(weight, match.named_row_words))
    for entry in search.candidates:
        cell = next((each.cell for each in search.paper.passage(entry).findings if each.cell), None)
        words = label_words(cell.label) if cell and entry is not match.entry else frozenset()
        if words <= match.ours.label and sum(map(weight, words - match.theirs.label)) > _LEAST_WORDS:
            if sum(map(weight, words)) > own and not _has_number(match, entry):
                return True
    return False


def _has_number(pairing: Pairing, entry: Entry) -> bool:
    shared = pairing.search.shared_numbers(pairing.search.paper.passage(entry))
    return set(pairing.links) <= {reading for reading, _ in shared}


def _first_hand(match: Pairing, supported: list[Pairing]) -> Pairing:
    """Return the match, or if the paper only cites it there, a place where it is the paper's own."""
    close = (each for each in supported if each.score >= match.score - _LEAD_OF_OWN_FINDING and not each.objection)
    return next((each for each in close if not each.is_second_hand), match)


def _speaks_against(pairing: Pairing, reading: Reading) -> bool:
    """Return whether the paper's result stands where the draft's does, and is not what the draft says."""
    printed, agreement = pairing.links[reading]
    if agreement == "same":
        return False
    if agreement == "other_value" and not pairing.numbers:
        # The draft may have this result too, in a place of its own.
        if any(pairing.place_of(other) + _LEAD_TO_OVERRULE > pairing.place for other in pairing.claimants(printed)):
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
