"""Reviews and their status, for a terminal."""

from pathlib import Path

from citeproof.store.history import Row
from citeproof_shared.commands import printable


def describe_reviews(listed: Row, folder: Path) -> str:
    lines = [f"{r['review_id']}  {r['created_at'][:10]}  {r['title']}" for r in listed["reviews"]]
    lines += [f"{r['review_id']}  cannot be read: {r['error']}" for r in listed["unreadable"]]
    return _text(lines or [f"There are no reviews in {folder}. CITEPROOF_MCP_HOME names another folder."])


def describe_import(result: Row) -> str:
    lines = [
        f"{file['name']}: {file['imported']} of {file['records']} records ({file['format']})"
        for file in result["files"]
    ]
    lines.append(f"Imported {result['imported']}; the review now has {result['records_in_review']}.")
    if search := result["search"]:
        lines.append(f"Search {search['search_id']}, of {search['source']}, is logged with {search['hits']} hits.")
    return _text(lines + [f"Warning: {warning}" for warning in result["warnings"]])


def describe_status(state: Row) -> str:
    review, prisma, evidence, library = state["review"], state["prisma"], state["extraction"], state["library"]
    bias, claims, history = state["risk_of_bias"], state["claims"], state["history"]
    rows = {
        "Phase": state["phase"],
        "Protocol": ("complete" if state["protocol"]["complete"] else "incomplete")
        + f", {state['protocol']['amendments']} amendment(s)",
        "Records": f"{prisma['records_identified']} identified, {prisma['duplicates_removed']} duplicates, "
        f"{prisma['records_screened']} screened, {prisma['records_awaiting_screening']} awaiting",
        "Reports": f"{prisma['full_text_requested']} sought, {prisma['full_text_unavailable']} not retrieved, "
        f"{prisma['full_text_assessed']} assessed, {prisma['full_text_pending']} pending",
        "Included": f"{prisma['studies_included']} studies in {prisma['reports_included']} reports",
        "Reviewers": ", ".join(state["screening_reviewers"]) or "none yet",
        "Evidence": f"{evidence['rows']} rows: {evidence['rows_source_library']} checked against the library, "
        f"{evidence['rows_source_supplied']} against supplied text, {evidence['rows_quote_not_verified']} not verified",
        "Risk of bias": _counts(bias["counts_by_overall"]),
        "Claims": _counts(claims["counts_by_label"]),
        "DOIs": f"{state['dois']['checked']} checked, {state['dois']['included_dois_unchecked']} still to check",
        "Library": f"{library['pdfs']} PDFs" if library["connected"] else f"not connected. {library['note']}",
        "History": f"{history['chain_length']} entries, {'intact' if history['intact'] else 'NOT intact'}",
        "Head hash": history["head_hash"],
    }
    lines = [f"{review['title']} ({review['review_id']})", "", *(f"{name:<14}{text}" for name, text in rows.items())]
    for heading, items in (("Warnings", state["warnings"]), ("Next steps", state["next_steps"])):
        lines += ["", f"{heading}:", *(f"  - {item}" for item in items)] if items else []
    return _text(lines)


def describe_verification(result: Row) -> str:
    history, head = result["history"], result["head"]
    lines = [
        f"History    {history['chain_length']} entries, {'intact' if history['intact'] else 'NOT intact'}",
        f"Head hash  {history['head_hash']}",
        *(
            [f"           The given one is in the history, {head['entries_since']} entries back."]
            if head and head["found"]
            else []
        ),
        f"Quotes     {_counts(result['counts_by_status'])}",
    ]
    for heading, rows in (("Notes", result["notes"]), ("Problems", result["problems"])):
        lines += (
            [
                "",
                f"{heading}:",
                *(" ".join([f"  - {_row_name(r)}: {r['status']}.", r["note"], *r.get("warnings", ())]) for r in rows),
            ]
            if rows
            else []
        )
    verdict = (
        "The record holds." if result["holds"] else f"The record does NOT hold: {result['problem_count']} problem(s)."
    )
    return _text([*lines, "", verdict, *result["warnings"]])


def _row_name(row: Row) -> str:
    return " ".join(
        str(part) for part in (row["kind"], row["id"], row["paper_ref"] and f"({row['paper_ref']})") if part
    )


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "none yet"


def _text(lines: list[str]) -> str:
    return "\n".join(map(printable, lines))
