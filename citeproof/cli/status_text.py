"""Reviews and their status, for a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from citeproof.model.flags import flag_labels
from citeproof.model.history import CheckedRow, FileProblem, Verification
from citeproof.model.identification import ImportResult
from citeproof.model.protocol import ReviewList
from citeproof.model.sign_offs import describe_sign_off_counts, describe_sign_offs, describe_ways_in
from citeproof.model.status import ReviewStatus
from citeproof_shared.commands import printable


def describe_reviews(listed: ReviewList, folder: Path) -> str:
    """List the reviews, and the files that cannot be read."""
    lines = [f"{review['review_id']}  {review['created_at'][:10]}  {review['title']}" for review in listed["reviews"]]
    lines += [f"{review['review_id']}  cannot be read: {review['error']}" for review in listed["unreadable"]]
    lines += [f"{copy['file']}  is a stray copy. {copy['note']}" for copy in listed["stray_copies"]]
    return _text(lines or [f"There are no reviews in {folder}. CITEPROOF_MCP_HOME names another folder."])


def describe_import(result: ImportResult) -> str:
    """Say what was imported from each file, and which search is logged."""
    lines = []
    for file in result["files"]:
        lines.append(f"{file['name']}: {file['imported']} of {file['records']} records ({file['format']})")
        if file["columns_used"]:
            lines.append(f"  Columns used: {'; '.join(file['columns_used'])}")
            lines.append(f"  Columns not used: {'; '.join(file['columns_not_used']) or 'none'}")
    lines.append(f"Imported {result['imported']}; the review now has {result['records_in_review']}.")
    if search := result["search"]:
        lines.append(f"Search {search['search_id']}, of {search['source']}, is logged with {search['hits']} hits.")
    lines += [f"Warning: {warning}" for warning in result["warnings"]]
    return _text(lines)


def describe_status(state: ReviewStatus) -> str:
    """Show a line for each part of a review, then its warnings and next steps."""
    review = state["review"]
    lines = [f"{review['title']} ({review['review_id']})", ""]
    for name, text in (_progress(state) | _checks(state)).items():
        lines.append(f"{name:<14}{text}")
    lines += _section("Warnings", state["warnings"])
    lines += _section("Agreement", state["screening"]["assistant_cautions"])
    lines += _section("Next steps", state["next_steps"])
    return _text(lines)


def _progress(state: ReviewStatus) -> dict[str, str]:
    protocol = state["protocol"]
    prisma = state["prisma"]
    completeness = "complete" if protocol["complete"] else "incomplete"
    return {
        "Phase": state["phase"],
        "Protocol": f"{completeness}, {protocol['amendments']} amendment(s)",
        "Records": f"{prisma['records_identified']} identified, {prisma['duplicates_removed']} duplicates, "
        f"{prisma['records_screened']} screened, {prisma['records_awaiting_screening']} awaiting",
        "Reports": f"{prisma['full_text_requested']} sought, {prisma['full_text_unavailable']} not retrieved, "
        f"{prisma['full_text_assessed']} assessed, {prisma['full_text_pending']} pending",
        "Included": f"{prisma['studies_included']} studies in {prisma['reports_included']} reports",
        "Reviewers": ", ".join(state["screening_reviewers"]) or "none yet",
        "Votes": describe_ways_in(state["people"]["votes_by_way_in"]),
    }


def _checks(state: ReviewStatus) -> dict[str, str]:
    evidence = state["extraction"]
    described = state["characteristics"]
    dois = state["dois"]
    library = state["library"]
    history = state["history"]
    doi_text = f"{dois['checked']} checked, {dois['included_dois_unchecked']} still to check"
    if dois["included_without_doi_count"]:
        doi_text += f"; {dois['included_without_doi_count']} included paper(s) have no known DOI"
    return {
        "Evidence": f"{evidence['rows']} rows: {evidence['rows_source_library']} checked against the library, "
        f"{evidence['rows_source_supplied']} against supplied text, {evidence['rows_quote_not_verified']} not verified",
        "Numbers": f"{_counts(evidence['numbers_by_status'])}; {evidence['rows_with_arms']} row(s) have arms",
        "Study table": f"{described['values']} value(s) of {described['studies_with_values']} studies",
        "Risk of bias": _counts(state["risk_of_bias"]["counts_by_overall"]),
        "Syntheses": f"{state['synthesis']['analyses']} recorded, {state['synthesis']['graded']} graded",
        "Claims": _counts(state["claims"]["counts_by_label"]),
        "Flags": f"{state['flagged']['rows_needing_checking']} row(s) need checking",
        "Signed off": describe_sign_off_counts(state["people"]),
        "DOIs": doi_text,
        "Library": f"{library['pdfs']} PDFs" if library["connected"] else f"not connected. {library['note']}",
        "History": _describe_chain(history["chain_length"], history["intact"]),
        "Head hash": history["head_hash"],
    }


def describe_verification(result: Verification) -> str:
    """Show what a verification found, with the verdict last."""
    history = result["history"]
    head = result["head"]
    lines = [
        f"History    {_describe_chain(history['chain_length'], history['intact'])}",
        f"Head hash  {history['head_hash']}",
    ]
    if head and head["found"]:
        lines.append(f"           The given one is in the history, {head['entries_since']} entries back.")
    lines.append(f"Quotes     {_counts(result['counts_by_status'])}")
    if result["sign_offs"]:
        lines.append(f"Signed off {describe_sign_off_counts(result['sign_offs'])}")
    if result["analyses_computed"]:
        lines.append(f"Analyses   {result['analyses_computed']} computed again from their rows")
    lines += _section("Notes", [_describe_row(row) for row in result["notes"]])
    lines += _section("Problems", [_describe_row(row) for row in result["problems"]])
    if result["holds"]:
        lines += ["", "The record holds."]
    else:
        lines += ["", f"The record does NOT hold: {result['problem_count']} problem(s)."]
    return _text(lines + result["warnings"])


def _describe_chain(length: int, is_intact: bool) -> str:
    return f"{length} entries, {'intact' if is_intact else 'NOT intact'}"


def _describe_row(row: FileProblem | CheckedRow) -> str:
    name = row["kind"]
    if row["id"]:
        name += f" {row['id']}"
    if row["paper_ref"]:
        name += f" ({row['paper_ref']})"
    sentences = [f"{name}: {row['status']}.", row["note"]]
    if row["status"] != "edited" and row["status"] != "head_not_found":
        sentences += row["warnings"]
        if row["needs_checking"]:
            sentences.append(f"Needs checking: {', '.join(flag_labels(row['flags']))}.")
        elif row["flags"]:
            sentences.append(f"Flags: {', '.join(flag_labels(row['flags']))}.")
        if row["sign_offs"]:
            sentences.append(f"It was {describe_sign_offs(row['sign_offs'])}.")
    return " ".join(sentences)


def _section(heading: str, items: Sequence[str]) -> list[str]:
    if not items:
        return []
    return ["", f"{heading}:", *(f"  - {item}" for item in items)]


def _counts(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "none yet"


def _text(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))
