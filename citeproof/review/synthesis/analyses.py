"""Compute an analysis from the rows as they are now, and record its choices."""

import math
from collections.abc import Sequence

from citeproof.kinds.bias import grade_name
from citeproof.library import Library
from citeproof.model.findings import Assessment
from citeproof.model.states import ArmRole
from citeproof.model.synthesis import Analysis, StudyEffect, SynthesisResult
from citeproof.review.findings.context import RowContexts
from citeproof.review.synthesis.cautions import NOT_GIVEN, cautions
from citeproof.review.synthesis.evidence_base import EvidenceBase
from citeproof.review.synthesis.lines import Line
from citeproof.review.synthesis.plans import BY_BIAS, BY_ROW, Plan
from citeproof.review.synthesis.selection import Selection, listed, role_names, select, with_lasting_names
from citeproof.rules.bias import INCOMPLETE
from citeproof.rules.conversions import z_of_level
from citeproof.rules.pooling.effects import LEVEL, Method
from citeproof.store.review_file import ReviewFile
from citeproof.store.rows import SynthesisRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

_HIGH_RISK = {"high", "serious", "critical", "poor"}
"""The judgements of RoB 2, ROBINS-I and the Newcastle-Ottawa scale that count as a high risk of bias."""
_UNSAVED = 0


def record_synthesis(file: ReviewFile, library: Library, plan: Plan) -> SynthesisResult:
    """Compute an analysis and store its choices. One that cannot be computed is refused, and nothing is written."""
    plan.validate()
    with file.reading() as reader:
        base = EvidenceBase(reader, RowContexts(reader, library))
        plan = with_lasting_names(base, plan)
        selection = select(base, plan)
        for argument, items in selection.stale_choices.items():
            raise UserError(
                f"invalid_{argument}",
                f"{argument} names no row of this outcome and no study: {listed(items)}. See evidence_table.",
            )
        analysis = analyse(base, plan, _UNSAVED, selection, with_leave_one_out=True)
    with file.writing() as writer:
        query = "select * from current_syntheses where synthesis_key = ?"
        earlier = writer.select_one(SynthesisRow, query, plan.key)
        analysis["synthesis_id"] = writer.record("syntheses", plan.columns, earlier)["id"]
        is_graded = writer.column("select 1 from current_grades where synthesis_id = ?", analysis["synthesis_id"])
    if earlier and Plan.of(earlier) != plan:
        analysis["warnings"].append(
            f"This replaced an analysis that had other choices. Its model was {earlier['model']}. "
            "To keep both, give each its own title."
        )
        if is_graded:
            analysis["warnings"].append("Its GRADE judgement was made on the earlier choices. See synthesis_table.")
    return {"ok": True, **analysis, "updated": earlier is not None}


def analyse(
    base: EvidenceBase, plan: Plan, synthesis_id: int, selection: Selection, *, with_leave_one_out: bool
) -> Analysis:
    """Pool the selected rows. If they give no result, a `UserError` says why."""
    from citeproof.review.synthesis.pooled import Pool  # It loads numpy and SciPy, which would slow the server's start.

    _require_lines(base, selection)
    lines = selection.lines
    pool = Pool(lines, plan.method)
    subgroup_names = _subgroup_names(base, plan, lines)
    studies = [
        _study_effect(line, plan.method, float(weight), subgroup, base.bias(line.candidate))
        for line, weight, subgroup in zip(lines, pool.fit.weights, subgroup_names, strict=True)
    ]
    subgroups, subgroup_test = pool.subgroups(subgroup_names, untested=NOT_GIVEN)
    tau2_interval = pool.tau2_interval()
    units = [line.row["unit"] for line in lines]
    analysis: Analysis = {
        **plan.shown(synthesis_id),
        **pool.result,
        "intervention": _role_name(plan, lines, "intervention"),
        "comparator": _role_name(plan, lines, "comparator"),
        "unit": _shared(units) if plan.method.measure == "md" else None,
        "study_count": len({line.candidate.study_key for line in lines}),
        "tau2_ci_lower": tau2_interval[0] if tau2_interval else None,
        "tau2_ci_upper": tau2_interval[1] if tau2_interval else None,
        "warnings": [],
        "left_out": selection.left_out,
        "subgroups": subgroups,
        "subgroup_test": subgroup_test,
        "without_high_risk": pool.without([index for index, study in enumerate(studies) if study["is_high_risk"]]),
        "without_flagged": pool.without([index for index, study in enumerate(studies) if study["needs_checking"]]),
        "egger": pool.egger(),
        "studies": studies,
        "leave_one_out": pool.leave_one_out() if with_leave_one_out else [],
    }
    analysis["warnings"] = cautions(analysis, plan, selection)
    return analysis


def _require_lines(base: EvidenceBase, selection: Selection) -> None:
    if selection.lines:
        return
    rows = [each for each in selection.left_out if each["evidence_id"]]
    if rows:
        reasons = listed(f"{each['study']}: {each['reason'].removesuffix('.')}" for each in rows)
        raise UserError("nothing_to_pool", f"No row of this outcome can be pooled. {reasons}.")
    known = listed(row["outcome"] for row in base.rows) or "none; record some with evidence_record"
    raise UserError("invalid_outcome", f"No evidence row has that outcome. The review has: {known}.")


def _subgroup_names(base: EvidenceBase, plan: Plan, lines: Sequence[Line]) -> list[str | None]:
    """Return each line's subgroup. Names that differ only in case and spacing take the first spelling."""
    if plan.subgroup_by is None:
        return [None for _ in lines]
    if plan.subgroup_by not in (BY_ROW, BY_BIAS) and normalize_name(plan.subgroup_by) not in base.characteristic_fields:
        choices = listed([BY_ROW, BY_BIAS, *base.characteristic_fields.values()])
        raise UserError("invalid_subgroup_by", f"No study has that characteristic. subgroup_by can be: {choices}.")
    spellings = {normalize_name(NOT_GIVEN): NOT_GIVEN}
    names: list[str | None] = []
    for line in lines:
        name = _subgroup_name(base, plan.subgroup_by, line) or NOT_GIVEN
        names.append(spellings.setdefault(normalize_name(name), name))
    return names


def _subgroup_name(base: EvidenceBase, subgroup_by: str, line: Line) -> str | None:
    if subgroup_by == BY_ROW:
        return line.row["subgroup"]
    if subgroup_by != BY_BIAS:
        return base.characteristic(line.candidate, subgroup_by)
    bias = base.bias(line.candidate)
    return grade_name(bias["overall"]) if bias and bias["overall"] != INCOMPLETE else None


def _study_effect(
    line: Line, method: Method, weight: float, subgroup: str | None, bias: Assessment | None
) -> StudyEffect:
    row = line.row
    value, variance = line.effect
    reach = z_of_level(LEVEL) * math.sqrt(variance)
    domains = {domain: str(judgement) for domain, judgement in bias["domains"].items()} if bias else {}
    return {
        "study": line.study,
        "paper_ref": row["paper_ref"],
        "evidence_id": row["evidence_id"],
        "page": line.candidate.stored["page"],
        "source": line.source,
        "arms_combined": line.has_combined_arms,
        "reversed": line.is_reversed,
        "intervention": line.intervention,
        "comparator": line.comparator,
        "participants": line.participants,
        "estimate": method.natural(value),
        "ci_lower": method.natural(value - reach),
        "ci_upper": method.natural(value + reach),
        "yi": value,
        "vi": variance,
        "weight": weight,
        "subgroup": subgroup,
        "risk_of_bias": bias["overall"] if bias else None,
        "bias_tool": bias["tool"] if bias else None,
        "bias_domains": domains,
        # One domain at high risk settles the overall judgement, even while others are still to be judged.
        "is_high_risk": bias is not None and not _HIGH_RISK.isdisjoint([bias["overall"], *domains.values()]),
        "flags": row["flags"],
        "needs_checking": row["needs_checking"],
    }


def _role_name(plan: Plan, lines: Sequence[Line], role: ArmRole) -> str:
    """Return what the plan or else all the rows call the intervention or the comparator."""
    if plan.rows[role]:
        return " or ".join(plan.rows[role])
    names = [line.row[role] or " + ".join(role_names(line.row, role)) for line in lines]
    return _shared(names) or role.capitalize()


def _shared(names: Sequence[str | None]) -> str | None:
    """Return the name that all have, but for those that have none."""
    given = [name for name in names if name]
    return given[0] if len(set(map(normalize_name, given))) == 1 else None
