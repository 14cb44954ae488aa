"""Where a review stands, and what it lacks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import get_args

from citeproof.kinds import KINDS
from citeproof.kinds.bias import BIAS
from citeproof.kinds.characteristics import CHARACTERISTICS
from citeproof.kinds.claims import CLAIMS
from citeproof.kinds.evidence import EVIDENCE
from citeproof.kinds.stored_numbers import arms_of
from citeproof.library import Library
from citeproof.model.flags import Flagged, open_flags
from citeproof.model.numbers import NumberStatus
from citeproof.model.states import Stage
from citeproof.model.status import (
    BiasStatus,
    CharacteristicStatus,
    DoiStatusCounts,
    ExtractionStatus,
    FlaggedRow,
    FlagStatus,
    FlowStatus,
    OpenConflict,
    ReviewStatus,
    ScreeningStatus,
    SourceTextStatus,
    StatusParts,
    Summary,
)
from citeproof.model.synthesis import Syntheses
from citeproof.review.audit.advice import current_phase, repairs, status_warnings
from citeproof.review.audit.history import chain_state
from citeproof.review.findings.bias import assessments, bias_counts
from citeproof.review.findings.claims import claim_counts
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.evidence import check_counts
from citeproof.review.findings.stored_proof import source_changes
from citeproof.review.manuscript.dois import doi_checks
from citeproof.review.papers import conflict_warnings, merge_conflicts
from citeproof.review.people.oversight import Standing, people_status
from citeproof.review.protocol import amendments, completeness, read_protocol
from citeproof.review.results import Cap
from citeproof.review.reviews import describe_review
from citeproof.review.screening.agreement import Votes, assistant_cautions, is_open_conflict, stage_votes
from citeproof.review.screening.prisma import ReviewerFlow, count_flow, prisma_counts
from citeproof.review.studies import Studies
from citeproof.review.synthesis.summary import all_syntheses, synthesis_status
from citeproof.rules.bias import INCOMPLETE
from citeproof.store.review_file import Reader
from citeproof.store.rows import CharacteristicRow, EvidenceRow, FindingRow, JudgementRow

_PAPERS_SHOWN = 20


def review_status(reader: Reader, library: Library, reviewer: str | None = None) -> ReviewStatus:
    """Return a review's phase, counts, warnings and next steps. Each list is cut to its first few items."""
    cap = Cap(_PAPERS_SHOWN)
    summary = summarise(reader, count_flow(reader, reviewer), cap, RowContexts(reader, library))
    return {"ok": True, **summary, "library": library.status(), "truncated": cap.truncated}


def summarise(
    reader: Reader,
    counted: ReviewerFlow,
    cap: Cap,
    contexts: RowContexts | None = None,
    syntheses: Syntheses | None = None,
) -> Summary:
    """Sum up a review by one reviewer's decisions. Without `contexts`, Zotero adds no DOI and no retraction.

    A caller that has computed the analyses gives them as `syntheses`.
    """
    contexts = contexts or RowContexts(reader)
    syntheses = syntheses or all_syntheses(reader, contexts, counted.reviewer, with_leave_one_out=False)
    protocol = read_protocol(reader)
    studies = counted.studies
    conflicts = merge_conflicts(reader)
    rows = {name: kind.stored(reader) for name, kind in KINDS.items()}
    flags, standings = _flags_and_sign_offs(rows, contexts)
    is_bias_planned = protocol.get("rob_tool") != "none"
    parts: StatusParts = {
        "protocol": {**completeness(protocol), "amendments": len(amendments(reader))},
        "prisma": _flow(counted, cap),
        "screening_reviewers": counted.reviewers,
        "screening": _screening(reader, counted, cap),
        "included_studies": counted.flow.studies_included,
        "extraction": _extraction(rows[EVIDENCE.name], contexts, flags[EVIDENCE.name], studies, cap),
        "characteristics": _characteristics(rows[CHARACTERISTICS.name], studies),
        "risk_of_bias": _bias(rows[BIAS.name], flags[BIAS.name], studies, cap, is_planned=is_bias_planned),
        "synthesis": synthesis_status(syntheses, cap),
        "claims": claim_counts(rows[CLAIMS.name], flags[CLAIMS.name]),
        "flagged": _flagged(rows, flags, cap),
        "people": people_status(reader, standings, cap),
        "dois": _dois(reader, contexts, studies, cap),
        "source_texts": _source_texts(reader, cap),
        "history": chain_state(reader, cap),
        "merge_conflicts": cap(conflicts),
    }
    phase, steps = current_phase(parts, counted)
    # The steps of the last phase hand the review over, so what is wrong comes before them.
    next_steps = repairs(parts) + steps if phase == "reporting" else steps + repairs(parts)
    return {
        "review": describe_review(reader),
        "phase": phase,
        **parts,
        "warnings": counted.warnings + counted.flow.errors + conflict_warnings(conflicts) + status_warnings(parts),
        "next_steps": next_steps,
    }


def _flags_and_sign_offs(
    rows: Mapping[str, Sequence[FindingRow]], contexts: RowContexts
) -> tuple[dict[str, dict[int, Flagged]], list[Standing]]:
    """Return the flags of each row by its kind and id, and each row's flags with its sign-offs."""
    flags = {}
    standings: list[Standing] = []
    for name, kind in KINDS.items():
        by_id = contexts.of(kind, rows[name])
        flags[name] = {row["id"]: kind.flags(row, by_id[row["id"]]) for row in rows[name]}
        standings += [(flags[name][row_id], context.sign_offs) for row_id, context in by_id.items()]
    return flags, standings


def _flow(counted: ReviewerFlow, cap: Cap) -> FlowStatus:
    counts = prisma_counts(counted, Cap(None))
    return {
        "reviewer_used": counts["reviewer_used"],
        "records_identified": counts["records_identified"],
        "duplicates_removed": counts["duplicates_removed"],
        "records_after_dedup": counts["records_after_dedup"],
        "records_screened": counts["records_screened"],
        "records_awaiting_screening": counts["records_awaiting_screening"],
        "full_text_requested": counts["full_text_requested"],
        "full_text_unavailable": counts["full_text_unavailable"],
        "full_text_pending": counts["full_text_pending"],
        "full_text_assessed": counts["full_text_assessed"],
        "studies_included": counts["studies_included"],
        "reports_included": counts["reports_included"],
        "invariants_valid": counts["invariants_valid"],
        "complete": counts["complete"],
        "unscreened_records": cap(counts["unscreened_records"]),
    }


def _screening(reader: Reader, counted: ReviewerFlow, cap: Cap) -> ScreeningStatus:
    single_reviewer_stages: list[Stage] = []
    conflicts: list[OpenConflict] = []
    cautions = []
    for stage in get_args(Stage):
        papers = stage_votes(reader, stage)
        cautions += assistant_cautions(reader, stage, papers)
        if papers and max(map(_count_voters, papers)) < 2:
            single_reviewer_stages.append(stage)
        for votes in filter(is_open_conflict, papers):
            any_vote = next(iter(votes.values()))
            conflicts.append({"paper_ref": any_vote["paper_ref"], "stage": stage})
    # While records await screening, it is no surprise that another reviewer is ahead.
    overlooked = [] if counted.flow.awaiting else counted.overlooked
    return {
        "single_reviewer_stages": single_reviewer_stages,
        "unsettled_conflicts_count": len(conflicts),
        "unsettled_conflicts": cap(conflicts),
        "included_by_others_only_count": len(overlooked),
        "included_by_others_only": cap(overlooked),
        "assistant_cautions": cap(cautions),
    }


def _count_voters(votes: Votes) -> int:
    """Count a paper's voters. What was recorded as a consensus from the start is nobody's vote."""
    return sum(vote["first_decision"] is not None for vote in votes.values())


def _extraction(
    rows: Sequence[EvidenceRow], contexts: RowContexts, flags: Mapping[int, Flagged], studies: Studies, cap: Cap
) -> ExtractionStatus:
    papers = {row["paper_id"] for row in rows}
    without_rows = studies.lacking(papers)
    not_included = studies.outside(rows)
    by_id = contexts.of(EVIDENCE, rows)
    statuses = Counter(number["status"] for row in rows for number in EVIDENCE.numbers(row, by_id[row["id"]]).numbers)
    return {
        "rows": len(rows),
        "studies_with_rows": studies.count(papers),
        "included_without_rows_count": len(without_rows),
        "included_without_rows": cap(without_rows),
        "not_included_count": len(not_included),
        "not_included": cap(not_included),
        **check_counts(rows, flags),
        "rows_with_arms": sum(bool(arms_of(row)) for row in rows),
        "numbers_by_status": {status: statuses[status] for status in get_args(NumberStatus)},
    }


def _characteristics(rows: Sequence[CharacteristicRow], studies: Studies) -> CharacteristicStatus:
    papers = {row["paper_id"] for row in rows}
    return {
        "values": len(rows),
        "values_not_reported": sum(bool(row["not_reported"]) for row in rows),
        "studies_with_values": studies.count(papers),
        "included_without_values_count": len(studies.lacking(papers)),
    }


def _bias(
    rows: Sequence[JudgementRow], flags: Mapping[int, Flagged], studies: Studies, cap: Cap, *, is_planned: bool
) -> BiasStatus:
    papers = assessments(rows, flags)
    assessed = {row["paper_id"] for row in rows}
    unassessed = studies.lacking(assessed)
    not_included = studies.outside(rows)
    incomplete = {paper["paper_ref"] for paper in papers if paper["overall"] == INCOMPLETE}
    included_studies = {studies.of(paper_id) for paper_id in studies.included}
    of_included_studies = {row["paper_ref"] for row in rows if studies.of(row["paper_id"]) in included_studies}
    return {
        "papers_assessed": len(assessed),
        "included_without_rob_count": len(unassessed),
        "included_without_rob": cap(unassessed),
        "incomplete_count": len(incomplete),
        "incomplete": cap(sorted(incomplete)),
        "included_incomplete_count": len(incomplete & of_included_studies),
        "not_included_count": len(not_included),
        "not_included": cap(not_included),
        **bias_counts(rows, papers, cap),
        "planned": is_planned,
        "judgements_not_reported": sum(bool(row["not_reported"]) for row in rows),
    }


def _flagged(
    rows: Mapping[str, Sequence[FindingRow]], flags: Mapping[str, Mapping[int, Flagged]], cap: Cap
) -> FlagStatus:
    flagged: list[FlaggedRow] = []
    for kind, rows_of_kind in rows.items():
        for row in rows_of_kind:
            own = flags[kind][row["id"]]
            if own["needs_checking"]:
                flagged.append({"kind": kind, "id": row["id"], "paper_ref": row["paper_ref"], "flags": own["flags"]})
    codes = Counter(flag["code"] for row in flagged for flag in open_flags(row["flags"]))
    return {"rows_needing_checking": len(flagged), "counts_by_code": dict(codes), "rows": cap(flagged)}


def _dois(reader: Reader, contexts: RowContexts, studies: Studies, cap: Cap) -> DoiStatusCounts:
    checks = doi_checks(reader)
    decided = {check["doi"] for check in checks if check["status"] != "unverified"}
    resolved = [check for check in checks if check["status"] == "resolved"]
    facts = contexts.papers(studies.included)
    included_dois = dict.fromkeys(paper.doi for paper in facts.values() if paper.doi)
    unchecked = [doi for doi in included_dois if doi not in decided]
    without_doi = [ref for paper_id, ref in studies.included.items() if facts[paper_id].doi is None]
    return {
        "checked": len(checks),
        "retracted": cap([check["doi"] for check in checks if check["retracted"]]),
        "expression_of_concern": cap([check["doi"] for check in checks if check["expression_of_concern"]]),
        "not_found": cap([check["doi"] for check in checks if check["status"] == "not_found"]),
        "retraction_unknown": cap([check["doi"] for check in resolved if check["retracted"] is None]),
        "unverified": len(checks) - len(decided),
        "included_dois_unchecked": len(unchecked),
        "unchecked": cap(unchecked),
        "included_without_doi_count": len(without_doi),
        "included_without_doi": cap(without_doi),
    }


def _source_texts(reader: Reader, cap: Cap) -> SourceTextStatus:
    changes = source_changes(reader)
    (distinct,) = reader.column("select count(*) from sources")
    return {
        "distinct_by_paper": distinct,
        "changes_count": len(changes),
        "changed_papers": cap(sorted({change["paper_ref"] for change in changes})),
    }
