"""All the analyses of a review, and its Summary of Findings."""

from collections.abc import Mapping, Sequence
from typing import Literal, cast

from citeproof.formats.summary_of_findings import summary_markdown
from citeproof.library import Library
from citeproof.model.status import AnalysisStatus, SynthesisStatus
from citeproof.model.synthesis import (
    Analysis,
    AnalysisWithFacts,
    FailedAnalysis,
    GradeFacts,
    ListedAnalysis,
    SummaryRow,
    Syntheses,
    SynthesisTable,
)
from citeproof.review.findings.context import RowContexts
from citeproof.review.results import Cap
from citeproof.review.studies import Studies
from citeproof.review.synthesis.analyses import analyse
from citeproof.review.synthesis.cautions import missing_studies
from citeproof.review.synthesis.evidence_base import EvidenceBase
from citeproof.review.synthesis.grading import find_plan, grade_facts, has_bias_changed, stored_grades, summary_row
from citeproof.review.synthesis.plans import Plan, stored_plans
from citeproof.review.synthesis.selection import Selection, select
from citeproof.store.review_file import Reader
from citeproof.store.rows import GradeRow
from citeproof_shared.errors import UserError

_MOST_OUTCOMES = 7
"""The Cochrane Handbook's limit for one Summary of Findings table."""
_OTHER_REVIEWER = (
    "The chosen reviewer includes other papers than the review does. An analysis always pools the review's."
)


def all_syntheses(
    reader: Reader, contexts: RowContexts, reviewer: str | None = None, *, with_leave_one_out: bool = True
) -> Syntheses:
    """Compute every stored analysis and the Summary of Findings. The status and every export ask this function.

    `reviewer` is the one whose counts they are shown beside. That changes no result, and a warning says so.
    """
    base = EvidenceBase(reader, contexts)
    computed = _compute(reader, base, stored_plans(reader), with_leave_one_out=with_leave_one_out)
    if computed["analyses"] and reviewer and Studies(reader, reviewer).included != Studies(reader).included:
        for each in (computed, *computed["analyses"]):
            each["warnings"].insert(0, _OTHER_REVIEWER)
    return computed


def _compute(reader: Reader, base: EvidenceBase, plans: Mapping[int, Plan], *, with_leave_one_out: bool) -> Syntheses:
    analyses = []
    failed = []
    warnings = []
    for synthesis_id, plan in plans.items():
        selection = Selection()
        try:
            selection = select(base, plan)
            analyses.append(analyse(base, plan, synthesis_id, selection, with_leave_one_out=with_leave_one_out))
        except UserError as error:
            choices = plan.shown(synthesis_id)
            failed.append(FailedAnalysis(**choices, code=error.code, error=error.message, left_out=selection.left_out))
        if selection.stale_choices:
            warnings.append(
                f"Analysis {synthesis_id} ({plan.title}) chooses, excludes or reverses what the review no longer has, "
                "so its result may be wrong. Record the analysis again."
            )
    grades = stored_grades(reader)
    rows = _summary_rows(analyses, plans, grades)
    warnings += [f"Analysis {each['synthesis_id']} ({each['title']}) has no result. {each['error']}" for each in failed]
    for synthesis_id in plans:
        grade = grades.get(synthesis_id)
        if reader.is_edited("syntheses", synthesis_id) or (grade and reader.is_edited("grades", grade["id"])):
            warnings.append(f"Analysis {synthesis_id} or its GRADE judgement was edited outside CiteProof.")
    by_id = {analysis["synthesis_id"]: analysis for analysis in analyses}
    for row in rows:
        if row["result_changed"]:
            warnings.append(
                f"The result of analysis {row['synthesis_id']} ({row['outcome']}) has changed since it was graded. "
                "Look at it again, and repeat grade_record."
            )
        elif has_bias_changed(by_id[row["synthesis_id"]], row):
            warnings.append(
                f"The weight at high risk of bias in analysis {row['synthesis_id']} ({row['outcome']}) has changed "
                "since it was graded. Look at it again, and repeat grade_record."
            )
    if len(rows) > _MOST_OUTCOMES:
        warnings.append(f"The Summary of Findings has {len(rows)} outcomes, and should have {_MOST_OUTCOMES} at most.")
    return {"analyses": analyses, "failed": failed, "summary_of_findings": rows, "warnings": warnings}


def _summary_rows(
    analyses: Sequence[Analysis], plans: Mapping[int, Plan], grades: Mapping[int, GradeRow]
) -> list[SummaryRow]:
    """Give a row to each graded analysis, and to the first analysis of each question that has no graded one."""
    answered = {plans[each["synthesis_id"]].question for each in analyses if each["synthesis_id"] in grades}
    rows = []
    for analysis in analyses:
        synthesis_id = analysis["synthesis_id"]
        question = plans[synthesis_id].question
        if synthesis_id in grades or question not in answered:
            rows.append(summary_row(analysis, grades.get(synthesis_id)))
            answered.add(question)
    return rows


def synthesis_status(computed: Syntheses, cap: Cap) -> SynthesisStatus:
    """Sum the analyses up for a review's status and its verification."""
    rows = computed["summary_of_findings"]
    results: list[AnalysisStatus] = [
        {
            "synthesis_id": analysis["synthesis_id"],
            "title": analysis["title"],
            "measure": analysis["measure"],
            "k": analysis["k"],
            "estimate": analysis["estimate"],
            "ci_lower": analysis["ci_lower"],
            "ci_upper": analysis["ci_upper"],
            "studies_missing": len(missing_studies(analysis)),
            "rows_needing_checking": sum(study["needs_checking"] for study in analysis["studies"]),
        }
        for analysis in computed["analyses"]
    ]
    return {
        "analyses": len(results) + len(computed["failed"]),
        "results": cap(results),
        "failed": cap([each["synthesis_id"] for each in computed["failed"]]),
        "graded": sum(row["certainty"] is not None for row in rows),
        "ungraded": cap([row["synthesis_id"] for row in rows if row["certainty"] is None]),
        "result_changed": cap([row["synthesis_id"] for row in rows if row["result_changed"]]),
        "warnings": cap(computed["warnings"]),
    }


def synthesis_table(
    reader: Reader, library: Library, table_format: Literal["markdown", "json"], synthesis_id: int | None
) -> SynthesisTable:
    """List the analyses with the facts for GRADE, and the Summary of Findings. With an id, give that one in full."""
    base = EvidenceBase(reader, RowContexts(reader, library))
    plans = {synthesis_id: find_plan(reader, synthesis_id)} if synthesis_id else stored_plans(reader)
    computed = _compute(reader, base, plans, with_leave_one_out=bool(synthesis_id))
    shown: list[ListedAnalysis | AnalysisWithFacts] = []
    for analysis in computed["analyses"]:
        facts = grade_facts(base, analysis)
        shown.append(AnalysisWithFacts(**analysis, grade_facts=facts) if synthesis_id else _listed(analysis, facts))
    rows = computed["summary_of_findings"]
    return {
        "format": table_format,
        "summary_of_findings": rows if table_format == "json" else summary_markdown(rows),
        "warnings": computed["warnings"],
        "failed": computed["failed"],
        "syntheses": shown,
    }


def _listed(analysis: Analysis, facts: GradeFacts) -> ListedAnalysis:
    kept = {name: value for name, value in analysis.items() if name in ListedAnalysis.__annotations__}
    return cast(ListedAnalysis, {**kept, "left_out_count": len(analysis["left_out"]), "grade_facts": facts})
