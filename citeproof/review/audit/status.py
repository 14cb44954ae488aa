"""Where a review stands, and what it lacks."""

from typing import get_args

from citeproof.library import Library
from citeproof.model.states import Stage
from citeproof.review.audit.history import chain_state
from citeproof.review.findings.bias import assessments, bias_counts, stored_judgements
from citeproof.review.findings.claims import claim_counts, stored_claims
from citeproof.review.findings.evidence import check_counts, stored_evidence
from citeproof.review.findings.stored_proof import source_changes
from citeproof.review.manuscript.dois import doi_checks
from citeproof.review.papers import conflict_warnings, merge_conflicts
from citeproof.review.protocol import amendments, completeness, read_protocol
from citeproof.review.results import Cap, applying
from citeproof.review.reviews import describe_review
from citeproof.review.screening.agreement import HOW_TO_SETTLE, Votes, is_open_conflict, stage_votes
from citeproof.review.screening.prisma import ReviewerFlow, count_flow, prisma_counts
from citeproof.review.studies import Studies
from citeproof.rules.bias import INCOMPLETE
from citeproof.store.history import Row
from citeproof.store.review_file import Reader

_PAPERS_SHOWN = 20
_PRISMA_FIELDS = (
    *("reviewer_used", "records_identified", "duplicates_removed", "records_after_dedup", "records_screened"),
    *("records_awaiting_screening", "full_text_requested", "full_text_unavailable", "full_text_pending"),
    *("full_text_assessed", "studies_included", "reports_included", "invariants_valid", "complete"),
)


def review_status(reader: Reader, library: Library, reviewer: str | None = None) -> Row:
    cap = Cap(_PAPERS_SHOWN)
    status = summarise(reader, count_flow(reader, reviewer), cap)
    return status | {"library": library.status(), "truncated": cap.truncated}


def summarise(reader: Reader, counted: ReviewerFlow, cap: Cap) -> Row:
    protocol, counts, studies = read_protocol(reader), prisma_counts(counted, Cap(None)), counted.studies
    # While records await screening, it is no surprise that another reviewer is ahead.
    overlooked = [] if counted.flow.awaiting else counted.overlooked
    parts: Row = {
        "protocol": completeness(protocol) | {"amendments": len(amendments(reader))},
        "prisma": {name: counts[name] for name in _PRISMA_FIELDS}
        | {"unscreened_records": cap(counts["unscreened_records"])},
        "screening_reviewers": counted.reviewers,
        "screening": _screening(reader, cap) | _listed("included_by_others_only", overlooked, cap),
        "included_studies": counted.flow.studies_included,
        "extraction": _extraction(reader, studies, cap),
        "risk_of_bias": _bias(reader, studies, cap) | {"planned": protocol.get("rob_tool") != "none"},
        "claims": claim_counts(stored_claims(reader)),
        "dois": _dois(reader, studies, cap),
        "source_texts": _source_texts(reader, cap),
        "history": chain_state(reader, cap),
    }
    conflicts = merge_conflicts(reader)
    parts["merge_conflicts"] = cap(conflicts)
    phase, steps = _phase(parts, counted)
    return {
        "review": describe_review(reader),
        "phase": phase,
        **parts,
        "warnings": counted.warnings + counted.flow.errors + conflict_warnings(conflicts) + _warnings(parts),
        "next_steps": _repairs(parts) + steps if phase == "reporting" else steps + _repairs(parts),
    }


def _screening(reader: Reader, cap: Cap) -> Row:
    stages = {stage: stage_votes(reader, stage) for stage in get_args(Stage)}
    conflicts = [
        {"paper_ref": next(iter(votes.values()))["paper_ref"], "stage": stage}
        for stage, papers in stages.items()
        for votes in papers
        if is_open_conflict(votes)
    ]
    return {
        "single_reviewer_stages": [
            stage for stage, papers in stages.items() if papers and max(map(_voters, papers)) < 2
        ],
        "unsettled_conflicts_count": len(conflicts),
        "unsettled_conflicts": cap(conflicts),
    }


def _voters(votes: Votes) -> int:
    """What was recorded as a consensus from the start is nobody's vote."""
    return sum(vote["first_decision"] is not None for vote in votes.values())


def _extraction(reader: Reader, studies: Studies, cap: Cap) -> Row:
    rows = stored_evidence(reader)
    papers = {row["paper_id"] for row in rows}
    return {
        "rows": len(rows),
        "studies_with_rows": studies.count(papers),
        **_listed("included_without_rows", studies.lacking(papers), cap),
        **_listed("not_included", studies.outside(rows), cap),
        **check_counts(rows),
    }


def _bias(reader: Reader, studies: Studies, cap: Cap) -> Row:
    rows = stored_judgements(reader)
    papers, assessed = assessments(rows), {row["paper_id"] for row in rows}
    included = set(map(studies.of, studies.included))
    counting = {row["paper_ref"] for row in rows if studies.of(row["paper_id"]) in included}
    incomplete = {paper["paper_ref"] for paper in papers if paper["overall"] == INCOMPLETE}
    return {
        "papers_assessed": len(assessed),
        **_listed("included_without_rob", studies.lacking(assessed), cap),
        **_listed("incomplete", sorted(incomplete), cap),
        "included_incomplete_count": len(incomplete & counting),
        **_listed("not_included", studies.outside(rows), cap),
        **bias_counts(rows, papers, cap),
    }


def _dois(reader: Reader, studies: Studies, cap: Cap) -> Row:
    checks = doi_checks(reader)
    decided = {check["doi"] for check in checks if check["status"] != "unverified"}
    unchecked = [ref for ref in studies.included.values() if ref.startswith("10.") and ref not in decided]
    return {
        "checked": len(checks),
        **{flag: cap([c["doi"] for c in checks if c[flag]]) for flag in ("retracted", "expression_of_concern")},
        "not_found": cap([check["doi"] for check in checks if check["status"] == "not_found"]),
        "retraction_unknown": cap([c["doi"] for c in checks if c["status"] == "resolved" and c["retracted"] is None]),
        "unverified": len(checks) - len(decided),
        "included_dois_unchecked": len(unchecked),
        "unchecked": cap(unchecked),
    }


def _source_texts(reader: Reader, cap: Cap) -> Row:
    changes = source_changes(reader)
    return {
        "distinct_by_paper": reader.column("select count(*) from sources")[0],
        "changes_count": len(changes),
        "changed_papers": cap(sorted({change["paper_ref"] for change in changes})),
    }


def _listed(name: str, papers: list[str], cap: Cap) -> Row:
    return {f"{name}_count": len(papers), name: cap(papers)}


def _phase(parts: Row, counted: ReviewerFlow) -> tuple[str, list[str]]:
    """The first step that is not finished, and what would finish it."""
    flow, bias = counted.flow, parts["risk_of_bias"]
    missing, without_rows = parts["protocol"]["missing_required"], parts["extraction"]["included_without_rows_count"]
    unassessed = bias["included_without_rob_count"] + bias["included_incomplete_count"] if bias["planned"] else 0
    linked = " One report of a study is enough." * (flow.reports_included > flow.studies_included)
    phases = {
        "protocol": (missing, [f"Add with protocol_record: {', '.join(missing)}."]),
        "searching": (not flow.search_count, counted.next_steps[:1]),
        "deduplication": (not flow.is_deduplicated, counted.next_steps[:1]),
        "title/abstract screening": (not flow.is_screened or counted.reviewer is None, counted.next_steps),
        "full-text screening": (not flow.is_complete, counted.next_steps),
        "data extraction": (
            without_rows,
            [f"Record the results of {without_rows} paper(s) with evidence_record.{linked}"],
        ),
        "risk of bias": (unassessed, [f"Judge every domain for {unassessed} more paper(s) with rob_record.{linked}"]),
        "claim checking": (
            flow.studies_included and not parts["claims"]["total"],
            ["Record the report's key claims with claim_record."],
        ),
    }
    reporting = [
        "Check the draft with claim_report, resolve_citations and prisma_checklist.",
        "Run review_verify, draw the figure with prisma_flow_diagram, and save the record with export_bundle.",
    ]
    return next(((phase, steps) for phase, (is_open, steps) in phases.items() if is_open), ("reporting", reporting))


def _warnings(parts: Row) -> list[str]:
    evidence, bias, claims, dois = (parts[name] for name in ("extraction", "risk_of_bias", "claims", "dois"))
    counts = {
        "sign(s) that the review file was edited outside CiteProof; see review_history": parts["history"][
            "problem_count"
        ],
        "screening conflict(s) have no consensus": parts["screening"]["unsettled_conflicts_count"],
        "evidence row(s) have a quote that is not verified": evidence["rows_quote_not_verified"],
        "evidence row(s) have numbers that are not in their quote": evidence["rows_numbers_not_in_quote"],
        "paper(s) have evidence rows but are not included": evidence["not_included_count"],
        "paper(s) have bias judgements but are not included": bias["not_included_count"],
        "claim(s) are labelled supported or partial, but their quote is not verified": claims["suspicious_count"],
        "claim(s) are unsupported": claims["unsupported_count"],
        "quote(s) were checked against supplied text only, not against the paper": (
            evidence["rows_source_supplied"] + bias["quotes_source_supplied"] + claims["quotes_source_supplied"]
        ),
        "DOI check(s) reached no verdict": dois["unverified"],
        "time(s) a paper's source text changed between quotes": parts["source_texts"]["changes_count"],
    }
    lists = {
        "Retracted": dois["retracted"],
        "Under an expression of concern": dois["expression_of_concern"],
        "Registered, but not checked for retraction, as Crossref gave no record": dois["retraction_unknown"],
        "Included by another reviewer, but never decided by the one who is counted": (
            parts["screening"]["included_by_others_only"]
        ),
        "DOIs that are not registered": dois["not_found"],
        "Bias judgements with a quote that is not verified": bias["papers_with_unverified_quotes"],
        "Screened by a single reviewer, with no second vote on any paper": parts["screening"]["single_reviewer_stages"],
    }
    return [
        *(f"{count} {what}." for what, count in counts.items() if count),
        *(f"{what}: {', '.join(items)}." for what, items in lists.items() if items),
    ]


def _repairs(parts: Row) -> list[str]:
    """What can be put right in any phase."""
    evidence, dois = parts["extraction"], parts["dois"]
    return applying(
        {
            f"Settle the conflicts in screening.unsettled_conflicts. {HOW_TO_SETTLE}": (
                parts["screening"]["unsettled_conflicts_count"]
            ),
            "Record the flagged rows of evidence_table again with a true quote, or retract them.": (
                evidence["rows_quote_not_verified"] or evidence["rows_numbers_not_in_quote"]
            ),
            "Record again the bias judgements whose quote was not found.": (
                parts["risk_of_bias"]["papers_with_unverified_quotes"]
            ),
            "Mend the suspicious claims of claim_report.": parts["claims"]["suspicious_count"],
            f"Check {dois['included_dois_unchecked']} included DOI(s) with verify_dois and this review_id.": (
                dois["included_dois_unchecked"]
            ),
        }
    )
