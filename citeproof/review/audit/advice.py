"""What follows from a review's status: its phase, its warnings, and what to do next."""

from citeproof.model.flags import FLAG_TEXTS, FlagCode
from citeproof.model.status import Phase, StatusParts
from citeproof.review.screening.agreement import HOW_TO_SETTLE
from citeproof.review.screening.prisma import ReviewerFlow

_WITH_OWN_WARNING: set[FlagCode] = {"quote_not_verified", "numbers_not_in_quote", "supplied_source"}
"""The other flags share one wording in the warnings."""


def current_phase(parts: StatusParts, counted: ReviewerFlow) -> tuple[Phase, list[str]]:
    """Return the first step of the review that is not finished, and what would finish it."""
    flow = counted.flow
    if missing := parts["protocol"]["missing_required"]:
        return "protocol", [f"Add with protocol_record: {', '.join(missing)}."]
    if not flow.search_count:
        return "searching", counted.next_steps[:1]
    if not flow.is_deduplicated:
        return "deduplication", counted.next_steps[:1]
    if not flow.is_screened or counted.reviewer is None:
        return "title/abstract screening", counted.next_steps
    if not flow.is_complete:
        return "full-text screening", counted.next_steps

    has_linked_reports = flow.reports_included > flow.studies_included
    hint = " One report of a study is enough." if has_linked_reports else ""
    if without_rows := parts["extraction"]["included_without_rows_count"]:
        return "data extraction", [f"Record the results of {without_rows} paper(s) with evidence_record.{hint}"]
    bias = parts["risk_of_bias"]
    unassessed = bias["included_without_rob_count"] + bias["included_incomplete_count"]
    if bias["planned"] and unassessed:
        return "risk of bias", [f"Judge every domain for {unassessed} more paper(s) with rob_record.{hint}"]
    if flow.studies_included and not parts["claims"]["total"]:
        return "claim checking", ["Record the report's key claims with claim_record."]
    return "reporting", [
        "Check the draft with claim_report, resolve_citations and prisma_checklist.",
        "Run review_verify, draw the figure with prisma_flow_diagram, and save the record with export_bundle.",
    ]


def status_warnings(parts: StatusParts) -> list[str]:
    """Return a sentence for each kind of thing that is wrong or doubtful."""
    return _counted_warnings(parts) + _listed_warnings(parts) + _flag_warnings(parts) + parts["synthesis"]["warnings"]


def _counted_warnings(parts: StatusParts) -> list[str]:
    evidence = parts["extraction"]
    claims = parts["claims"]
    edit_count = parts["history"]["problem_count"]
    overridden = parts["people"]["votes_overridden_count"]
    supplied = parts["flagged"]["counts_by_code"].get("supplied_source", 0)
    counts = (
        (edit_count, "sign(s) that the review file was edited outside CiteProof; see review_history"),
        (parts["screening"]["unsettled_conflicts_count"], "screening conflict(s) have no consensus"),
        (overridden, "vote(s) that a person gave by hand were changed or withdrawn by another way; see people"),
        (evidence["rows_quote_not_verified"], "evidence row(s) have a quote that is not verified"),
        (evidence["rows_numbers_not_in_quote"], "evidence row(s) have numbers that are not in their quote"),
        (evidence["not_included_count"], "paper(s) have evidence rows but are not included"),
        (parts["risk_of_bias"]["not_included_count"], "paper(s) have bias judgements but are not included"),
        (claims["suspicious_count"], "claim(s) are labelled supported or partial, but their quote is not verified"),
        (claims["unsupported_count"], "claim(s) are unsupported"),
        (supplied, "quote(s) were checked against supplied text only, not against the paper"),
        (parts["dois"]["unverified"], "DOI check(s) reached no verdict"),
        (parts["source_texts"]["changes_count"], "time(s) a paper's source text changed between quotes"),
    )
    return [f"{count} {what}." for count, what in counts if count]


def _listed_warnings(parts: StatusParts) -> list[str]:
    dois = parts["dois"]
    screening = parts["screening"]
    overlooked = screening["included_by_others_only"]
    lists = (
        ("Retracted", dois["retracted"]),
        ("Under an expression of concern", dois["expression_of_concern"]),
        ("Registered, but not checked for retraction, as Crossref gave no record", dois["retraction_unknown"]),
        ("Included by another reviewer, but never decided by the one who is counted", overlooked),
        ("DOIs that are not registered", dois["not_found"]),
        ("Bias judgements with a quote that is not verified", parts["risk_of_bias"]["papers_with_unverified_quotes"]),
        ("Screened by a single reviewer, with no second vote on any paper", screening["single_reviewer_stages"]),
    )
    return [f"{what}: {', '.join(items)}." for what, items in lists if items]


def _flag_warnings(parts: StatusParts) -> list[str]:
    warnings = []
    for code, count in parts["flagged"]["counts_by_code"].items():
        if code not in _WITH_OWN_WARNING:
            warnings.append(f"{count} row(s) need checking: {FLAG_TEXTS[code].label} ({code}).")
    return warnings


def repairs(parts: StatusParts) -> list[str]:
    """Return what can be put right in any phase."""
    evidence = parts["extraction"]
    steps = []
    if parts["screening"]["unsettled_conflicts_count"]:
        steps.append(f"Settle the conflicts in screening.unsettled_conflicts. {HOW_TO_SETTLE}")
    has_unproved_rows = evidence["rows_quote_not_verified"] or evidence["rows_numbers_not_in_quote"]
    if has_unproved_rows and evidence["rows_needing_checking"]:
        steps.append("Record the flagged rows of evidence_table again with a true quote, or retract them.")
    conflicts = evidence["numbers_by_status"]["conflict"]
    if conflicts and evidence["rows_needing_checking"]:
        steps.append(f"Compare {conflicts} number(s) in conflict with their page, and record those rows again.")
    bias = parts["risk_of_bias"]
    if bias["papers_with_unverified_quotes"] and bias["papers_needing_checking"]:
        steps.append("Record again the bias judgements whose quote was not found.")
    if parts["claims"]["suspicious_count"] and parts["claims"]["rows_needing_checking"]:
        steps.append("Correct the suspicious claims of claim_report.")
    synthesis = parts["synthesis"]
    if synthesis["failed"]:
        steps.append("Record the analyses in synthesis.failed again with synthesis_record, or retract them.")
    if to_grade := synthesis["ungraded"] + synthesis["result_changed"]:
        steps.append(f"Judge the certainty with grade_record, for synthesis_id {', '.join(map(str, to_grade))}.")
    if unchecked := parts["dois"]["included_dois_unchecked"]:
        steps.append(f"Check {unchecked} included DOI(s) with verify_dois and this review_id.")
    return steps
