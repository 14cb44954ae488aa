"""Judge a result that fits no recorded analysis: it is either said to be pooled, or may be anyone's."""

import re
from collections.abc import Collection
from decimal import Decimal

from citeproof.rules.manuscript.numbers.values import is_rounding
from citeproof.rules.manuscript.record.facts import Claim
from citeproof.rules.manuscript.record.model import Record
from citeproof.rules.manuscript.record.results import Result
from citeproof.rules.manuscript.record.said import Clause, Said
from citeproof.rules.manuscript.record.statistics import EFFECT
from citeproof.rules.numbers import Reading

NO_ANALYSIS = "No such analysis is recorded."
POOLED = re.compile(r"(?i)\b(?:pool|meta-?analy|combin|summary|random.effect|(?:fixed|common).effect|heterogen)")

_SURELY_POOLED = re.compile(
    r"(?i)\b(?:pool|meta-?analy|(?:summary|combined) (?:\w+ )?(?:estimate|effect|ratio|difference|(?-i:[A-Z]{2,3})\b))"
)
_INVENTED = "It is given as a pooled result, but no recorded analysis has it. Record one, or correct the draft."
_ENOUGH_TO_BE_THE_SAME = 2


def unrecorded(
    said: Said, clause: Clause, fields: dict[Reading, str], record: Record, named: Collection[str], *, is_of_all: bool
) -> list[Claim]:
    """Return the claims of a result that the record lacks. `is_of_all` says that it names no subgroup or other part.

    `named` are the recorded outcomes that the clause itself names.
    A review without any analysis was pooled elsewhere, and so contradicts nothing.
    """
    estimate = next((number for number, field in fields.items() if field == "estimate"), None)
    if estimate is None:
        return [Claim(number, [], objection=NO_ANALYSIS) for number in fields if "i2" in fields.values()]
    is_invented = is_of_all and bool(record.analyses) and _is_said_to_be_pooled(said, clause, fields, estimate)
    if alike := resembled(fields, record):
        fact = alike[0].facts("estimate")[0].name
        if is_invented and named and not any(_pools(each, named, record) for each in alike):
            objection = f"{' or '.join(named)} has no analysis. These numbers resemble the {fact}."
            return [
                Claim(number, [], objection=objection, must_be_recorded=fields[number] in EFFECT) for number in fields
            ]
        objection = f"It resembles the {fact}, but the words do not name that. Check that they mean it."
        return [Claim(number, [], objection=objection) for number in fields]
    return [
        Claim(number, [], objection=_INVENTED, must_be_recorded=True)
        if is_invented and field in EFFECT
        else Claim(number, [], objection=NO_ANALYSIS)
        for number, field in fields.items()
    ]


def resembled(fields: dict[Reading, str], record: Record) -> list[Result]:
    """Return the recorded results with this estimate. The draft may have its own word for their outcome.

    One of three numbers may be mistyped, and a sign may be in words.
    """
    written = [abs(number.value) for number, field in fields.items() if field in EFFECT]
    alike = []
    for result in record.results:
        facts = [fact for field in EFFECT for fact in result.facts(field)]
        recorded = [abs(Decimal(str(fact.value))) for fact in facts[: len(written)]]
        same = sum(any(is_rounding(number, value) for value in recorded) for number in written)
        if same and result.part != "without_study" and same >= min(len(written), _ENOUGH_TO_BE_THE_SAME):
            alike.append(result)
    return alike


def _pools(result: Result, outcomes: Collection[str], record: Record) -> bool:
    """Return whether a result rests on an entry of one of these outcomes, whatever its analysis is called."""
    pooled = {study["evidence_id"] for study in result.analysis["studies"]}
    rows = (row for study in record.studies.values() for row in study.evidence)
    return any(row["evidence_id"] in pooled and row["outcome"] in outcomes for row in rows)


def _is_said_to_be_pooled(said: Said, clause: Clause, fields: dict[Reading, str], estimate: Reading) -> bool:
    """Return whether words say so, or its heterogeneity or a count of studies follows it."""
    following = {field for number, field in fields.items() if number.span > estimate.span}
    counts = [number for number, field in fields.items() if field == "k" and number.value > 1]
    has_several = any(each.span > estimate.span or said.before(each).lower().endswith("across ") for each in counts)
    is_in_summary = "summary of findings" in f"{said.statement.caption} {said.heading}".lower() and said.is_cell
    return (
        has_several or is_in_summary or "i2" in following or bool(_SURELY_POOLED.search(f"{clause.text} {said.labels}"))
    )
