"""Compare the numbers of a draft with a review's record.

The words decide which fact a number states. Only then is its value looked at, so that none matches by chance.
"""

from collections.abc import Iterator
from itertools import pairwise

from citeproof.rules.manuscript.numbers.model import Span
from citeproof.rules.manuscript.record.agreement import agreement_claims
from citeproof.rules.manuscript.record.bias_counts import bias_claims
from citeproof.rules.manuscript.record.entries import Entries
from citeproof.rules.manuscript.record.facts import Claim, Comparison, compare, weakened
from citeproof.rules.manuscript.record.flow import flow_claims
from citeproof.rules.manuscript.record.model import Record, Study
from citeproof.rules.manuscript.record.pooled import LEFT_OUT, pooled_claims
from citeproof.rules.manuscript.record.said import Clause, Said, clauses
from citeproof.rules.manuscript.record.statistics import result_fields
from citeproof.rules.manuscript.record.unrecorded import POOLED

__all__ = ["Comparison", "Record", "Said", "Study", "compare_with_record"]


def compare_with_record(said: Said, record: Record) -> dict[Span, Comparison]:
    """Return how each number that states a fact of the record stands to it."""
    comparisons: dict[Span, Comparison] = {}
    for claim in _claims(said, record) if said.numbers else ():
        comparison = compare(claim, said.before(claim.number))
        earlier = comparisons.get(claim.number.span)
        if earlier is None or (earlier.agreement == "open" and comparison.agreement != "open"):
            comparisons[claim.number.span] = comparison
    return comparisons


def _claims(said: Said, record: Record) -> Iterator[Claim]:
    """Yield the claims. Where several are about one number, the first that settles it counts."""
    of_review = [*agreement_claims(said, record), *bias_claims(said, record)]
    taken = {claim.number for claim in of_review}
    fields = {number: field for number, field in result_fields(said).items() if number not in taken}
    of_analyses = []
    of_studies: list[Span] = []
    for clause in _divided(said, clauses(said, fields), record):
        if study := _study_of(said, clause, record):
            of_studies.append(clause.span)
            yield from Entries(said, clause, study, record).claims()
        else:
            of_analyses += pooled_claims(said, clause, record)
    of_flow = [claim for claim in flow_claims(said, record) if claim.number not in taken]
    for claim in (*of_review, *of_flow, *of_analyses):
        owner = said.owner(claim.number)
        if owner != "others" and not any(start <= claim.number.span[0] < end for start, end in of_studies):
            yield from [claim] if owner == "ours" else weakened([claim])


def _divided(said: Said, found: list[Clause], record: Record) -> Iterator[Clause]:
    """Yield the clauses, and divide them again where the citation changes, or where a further study is named."""
    changes = [start - said.sentence.start for start, _ in said.sentence.scopes[1:]]
    named = sorted(name.start() for study in record.studies.values() for name in study.pattern.finditer(said.text))
    for earlier, later in pairwise(named):
        if any(earlier < number.span[0] < later and number.role != "unknown" for number in said.numbers):
            changes.append(later)
    for clause in found or [Clause((0, len(said.text)), said.text, {})]:
        first, last = clause.span
        starts = [first, *(start for start in sorted(changes) if first < start < last)]
        for start, end in zip(starts, [*starts[1:], last], strict=True):
            fields = {number: field for number, field in clause.fields.items() if start <= number.span[0] < end}
            yield Clause((start, end), said.text[start:end], fields) if len(starts) > 1 else clause


def _study_of(said: Said, clause: Clause, record: Record) -> Study | None:
    """Return the one study that a clause is about, if it is about no analysis."""
    text = f"{clause.text} {said.labels}"
    fields = set(clause.fields.values())
    has_several = any(field == "k" and number.value > 1 for number, field in clause.fields.items())
    is_left_out = LEFT_OUT.search(text) and "estimate" in fields
    if POOLED.search(text) or fields & {"i2", "tau2"} or has_several or is_left_out:
        return None
    numbers = [each for each in said.numbers if clause.span[0] <= each.span[0] < clause.span[1]]
    cited = set(said.studies_cited(numbers[-1])) if numbers else set()
    named = set(record.studies_named(f"{said.statement.text[slice(*clause.span)]} {said.row_label}"))
    names = named or cited or set(record.studies_named(said.statement.text[: clause.span[0]]))
    return record.studies.get(names.pop() or "") if len(names) == 1 else None
