"""Record GRADE judgements, and give the facts that bear on them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from citeproof.library import Library
from citeproof.model.synthesis import (
    RATIOS,
    AbsoluteEffect,
    Analysis,
    GradedDesign,
    GradedResult,
    GradeFacts,
    GradeJudgement,
    GradeResult,
    IndirectnessFacts,
    SummaryRow,
)
from citeproof.review.findings.context import RowContexts
from citeproof.review.synthesis.analyses import analyse
from citeproof.review.synthesis.cautions import missing_studies
from citeproof.review.synthesis.evidence_base import EvidenceBase
from citeproof.review.synthesis.plans import Plan, stored_plans
from citeproof.review.synthesis.selection import MOST_NAMED, listed, role_names, select
from citeproof.rules import grade
from citeproof.store.review_file import Reader, ReviewFile, stored_json, stored_objects
from citeproof.store.rows import GradeRow
from citeproof_shared.errors import UserError

_SAME_RESULT = 1e-7
"""Results that differ by a smaller share differ only by the arithmetic of another machine."""


@dataclass(frozen=True)
class Grading:
    """What a reviewer says of the certainty of one analysis."""

    design: GradedDesign
    judgements: Sequence[GradeJudgement]
    comparator_risk: float | None = None
    """Per 1,000 people."""
    comment: str | None = None


def record_grade(file: ReviewFile, library: Library, synthesis_id: int, grading: Grading) -> GradeResult:
    """Store the judgements with the result that they were made on."""
    judgements = grade.checked_judgements(grading.judgements)
    with file.reading() as reader:
        base = EvidenceBase(reader, RowContexts(reader, library))
        plan = find_plan(reader, synthesis_id)
        analysis = analyse(base, plan, synthesis_id, select(base, plan), with_leave_one_out=False)
        facts = grade_facts(base, analysis)
    if grading.comparator_risk is not None and analysis["measure"] not in grade.MEASURES_OF_RISK:
        raise UserError(
            "invalid_comparator_risk", "A comparator's risk goes only with rr, or, rd and hr. Leave it out."
        )
    values = {
        "synthesis_id": synthesis_id,
        "outcome": analysis["title"],
        "design": grading.design,
        "judgements": judgements,
        "comparator_risk": grading.comparator_risk,
        "comment": grading.comment,
        "graded_result": {**_graded_result(analysis), "weight_at_high_risk": _weight_at_high_risk(analysis)},
    }
    with file.writing() as writer:
        find_plan(writer, synthesis_id)  # It may have been withdrawn meanwhile.
        earlier = stored_grades(writer).get(synthesis_id)
        saved = writer.record_as(GradeRow, "grades", values, earlier)
    row = summary_row(analysis, saved)
    return {"ok": True, **row, "updated": earlier is not None, "facts": facts, "warnings": _warnings(row)}


def _warnings(row: SummaryRow) -> list[str]:
    warnings = []
    levels = [judgement["levels"] for judgement in row["judgements"]]
    if max(levels) > 0 and (min(levels) < 0 or row["design"] == "randomised"):
        warnings.append("GRADE seldom raises the certainty of randomised trials, or of evidence that is also lowered.")
    if row["absolute"] is None and row["measure"] in grade.MEASURES_OF_RISK:
        warnings.append("No study gives the comparator's risk. For absolute effects, give comparator_risk_per_1000.")
    if row["absolute"] and row["absolute"]["is_assumed"] and row["absolute"]["comparator_risk"] < 1:
        warnings.append("The comparator's risk is below 1 per 1000. For a risk of 20%, give 200.")
    if row["studies_needing_checking"]:
        warnings.append(f"The result rests on {row['studies_needing_checking']} row(s) that need checking.")
    return warnings


def find_plan(reader: Reader, synthesis_id: int) -> Plan:
    """Return the plan with this id. An unknown or withdrawn one is refused."""
    plans = stored_plans(reader)
    if synthesis_id not in plans:
        known = listed(f"{plan_id} ({plan.title})" for plan_id, plan in plans.items())
        remedy = f"It has: {known}." if known else "Record one with synthesis_record."
        raise UserError("invalid_synthesis_id", f"The review has no analysis {synthesis_id}. {remedy}")
    return plans[synthesis_id]


def stored_grades(reader: Reader) -> dict[int, GradeRow]:
    """Return the judgements that are not withdrawn, by the id of their analysis."""
    return {row["synthesis_id"]: row for row in reader.select(GradeRow, "select * from current_grades")}


def summary_row(analysis: Analysis, row: GradeRow | None) -> SummaryRow:
    """Return today's result of an analysis, with its GRADE judgement if it has one."""
    judgements = cast("list[GradeJudgement]", stored_objects(row["judgements"])) if row else []
    graded = cast(GradedResult, stored_json(row["graded_result"])) if row else None
    return {
        "synthesis_id": analysis["synthesis_id"],
        "grade_id": row["id"] if row else None,
        "outcome": analysis["title"],
        "intervention": analysis["intervention"],
        "comparator": analysis["comparator"],
        "measure": analysis["measure"],
        "unit": analysis["unit"],
        "k": analysis["study_count"],
        "participants": analysis["participants"],
        "estimate": analysis["estimate"],
        "ci_lower": analysis["ci_lower"],
        "ci_upper": analysis["ci_upper"],
        "absolute": _absolute_effect(analysis, row["comparator_risk"] if row else None),
        "design": row["design"] if row else None,
        "certainty": grade.certainty(row["design"], judgements) if row else None,
        "judgements": judgements,
        "comment": row["comment"] if row else None,
        "result_changed": row is not None and _differ(graded or {}, _graded_result(analysis)),
        "graded_result": graded,
        "studies_needing_checking": sum(study["needs_checking"] for study in analysis["studies"]),
    }


def _absolute_effect(analysis: Analysis, assumed_risk: float | None) -> AbsoluteEffect | None:
    if analysis["measure"] not in grade.MEASURES_OF_RISK:
        return None
    if assumed_risk is not None:
        return grade.absolute_effect(analysis["measure"], analysis, assumed_risk, is_assumed=True)
    controls = [study["comparator"] for study in analysis["studies"] if study["comparator"]]
    if not controls:
        return None
    risk = grade.PER * sum(group["events"] or 0 for group in controls) / sum(group["n"] for group in controls)
    return grade.absolute_effect(analysis["measure"], analysis, risk, is_assumed=False)


def _graded_result(analysis: Analysis) -> GradedResult:
    return {
        "k": analysis["k"],
        "participants": analysis["participants"],
        "estimate": analysis["estimate"],
        "ci_lower": analysis["ci_lower"],
        "ci_upper": analysis["ci_upper"],
        "i2": analysis["i2"],
    }


def _weight_at_high_risk(analysis: Analysis) -> float:
    return math.fsum(study["weight"] for study in analysis["studies"] if study["is_high_risk"])


def has_bias_changed(analysis: Analysis, row: SummaryRow) -> bool:
    """Return whether the weight at high risk of bias is another than when the analysis was graded."""
    graded = row["graded_result"]
    if graded is None or "weight_at_high_risk" not in graded:
        return False
    return _differ(graded, {"weight_at_high_risk": _weight_at_high_risk(analysis)})


def _differ(then: Mapping[str, object], now: Mapping[str, object]) -> bool:
    for name, value in now.items():
        earlier = then.get(name)
        if isinstance(value, float) and isinstance(earlier, float):
            if not math.isclose(value, earlier, rel_tol=_SAME_RESULT, abs_tol=_SAME_RESULT**2):
                return True
        elif value != earlier:
            return True
    return False


def grade_facts(base: EvidenceBase, analysis: Analysis) -> GradeFacts:
    """Return what bears on each of the five judgements. Nothing here is a judgement."""
    studies = analysis["studies"]
    weights: dict[str, float] = defaultdict(float)
    for study in studies:
        weights[study["risk_of_bias"] or "not_judged"] += study["weight"]
    without_high_risk = analysis["without_high_risk"]
    groups = [study[role] for study in studies for role in ("intervention", "comparator")]
    events = [group["events"] if group else None for group in groups]
    no_effect = 1 if analysis["measure"] in RATIOS else 0
    return {
        "risk_of_bias": {
            "weight_at_high_risk": _weight_at_high_risk(analysis),
            "weight_by_judgement": dict(weights),
            "estimate_without_high_risk": without_high_risk["estimate"] if without_high_risk else None,
        },
        "inconsistency": {
            "i2": analysis["i2"],
            "tau2": analysis["tau2"],
            "q_p": analysis["q_p"],
            "pi_lower": analysis["pi_lower"],
            "pi_upper": analysis["pi_upper"],
            "studies_below_no_effect": sum(study["yi"] < 0 for study in studies),
            "studies_above_no_effect": sum(study["yi"] > 0 for study in studies),
            "subgroup_p": analysis["subgroup_test"]["p"] if analysis["subgroup_test"] else None,
        },
        "indirectness": _what_was_studied(base, analysis),
        "imprecision": {
            "ci_lower": analysis["ci_lower"],
            "ci_upper": analysis["ci_upper"],
            "includes_no_effect": analysis["ci_lower"] <= no_effect <= analysis["ci_upper"],
            "participants": analysis["participants"],
            "events": None if None in events else sum(count or 0 for count in events),
        },
        "publication_bias": {
            "k": analysis["k"],
            "egger_p": analysis["egger"]["p"] if analysis["egger"] else None,
            "included_studies_missing": len(missing_studies(analysis)),
        },
    }


def _what_was_studied(base: EvidenceBase, analysis: Analysis) -> IndirectnessFacts:
    pooled_ids = {study["evidence_id"] for study in analysis["studies"]}
    rows = [candidate.row for candidate in base.candidates([row for row in base.rows if row["id"] in pooled_ids])]
    return {
        "designs": _commonest(row["study_design"] for row in rows),
        "populations": _commonest(row["population"] for row in rows),
        "interventions": _commonest(name for row in rows for name in role_names(row, "intervention")),
        "comparators": _commonest(name for row in rows for name in role_names(row, "comparator")),
        "timepoints": _commonest(row["timepoint"] for row in rows),
    }


def _commonest(names: Iterable[str | None]) -> list[str]:
    return [name for name, _ in Counter(filter(None, names)).most_common(MOST_NAMED)]
