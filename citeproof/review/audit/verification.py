"""Prove the whole record again: its history, its rows and its quotes."""

import re
from collections import Counter
from collections.abc import Sequence

from citeproof.kinds import KINDS
from citeproof.kinds.base import RowContext
from citeproof.library import Library, Pdfs
from citeproof.model.history import CheckedRow, EarlierHead, FileProblem, Verification
from citeproof.model.synthesis import Syntheses
from citeproof.review.audit.history import HEAD_NOTE, edits
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.recheck import Recheck, recheck_quotes
from citeproof.review.people.oversight import count_sign_offs
from citeproof.review.results import Cap
from citeproof.review.synthesis.summary import all_syntheses
from citeproof.store.review_file import Reader, ReviewFile
from citeproof.store.rows import FindingRow
from citeproof_shared.errors import UserError

_HEAD_NOT_FOUND = "The history does not hold that head hash: it was rewritten or cut short, or is another review's."


def verify_review(file: ReviewFile, library: Library, cap: Cap, head: str | None = None) -> Verification:
    """Check that the history accounts for every row, and that each quote still stands in its paper.

    With `head`, the history must also have only grown since it had that hash.
    """
    if head is not None:
        head = _parse_head(head)
    with file.reading() as reader:
        file_problems = edits(reader)
        has_history = not any(problem["kind"] == "history" and problem["id"] is None for problem in file_problems)
        length, head_hash = reader.head() if has_history else (0, "")
        earlier_head = _find_head(reader, head, has_history=has_history) if head else None
    is_intact = not file_problems
    if earlier_head and not earlier_head["found"]:
        file_problems.append(
            FileProblem(kind="history", id=None, paper_ref=None, status="head_not_found", note=_HEAD_NOT_FOUND)
        )

    pdfs = library.pdfs()
    try:
        with file.reading() as reader:
            contexts = RowContexts(reader, library)
            rows = _check_findings(reader, library, pdfs, contexts)
            sign_offs = count_sign_offs(reader, [(row, row["sign_offs"]) for row in rows])
            syntheses = all_syntheses(reader, contexts, with_leave_one_out=False)
        analyses_computed = len(syntheses["analyses"])
        warnings = _warnings(rows) + _synthesis_warnings(syntheses, rows)
    except UserError as error:
        if is_intact:
            raise
        rows = []
        sign_offs = None
        analyses_computed = 0
        warnings = [f"No quote could be checked. {error.message}"]

    quotes = [row for row in rows if row["status"] != "no_quote"]
    problems: list[FileProblem | CheckedRow] = [*file_problems, *(row for row in rows if not row["holds"])]
    return {
        "holds": not problems,
        "history": {"intact": is_intact, "chain_length": length, "head_hash": head_hash},
        "head": earlier_head,
        "quotes_checked": len(quotes),
        "counts_by_status": dict(Counter(quote["status"] for quote in quotes)),
        "analyses_computed": analyses_computed,
        "rows_needing_checking": sum(row["needs_checking"] for row in rows),
        "sign_offs": sign_offs,
        "problem_count": len(problems),
        "problems": cap(problems),
        "notes": cap([row for row in rows if _is_worth_a_note(row)]),
        "truncated": cap.truncated,
        "warnings": warnings + pdfs.warnings,
        "note": HEAD_NOTE,
    }


def _parse_head(given: str) -> str:
    head = "".join(given.lower().split())
    if not re.fullmatch("[0-9a-f]{64}", head):
        raise UserError(
            "invalid_head", "head must be the 64 hexadecimal digits of a head hash. Copy it from an export."
        )
    return head


def _find_head(reader: Reader, head: str, *, has_history: bool) -> EarlierHead:
    query = "select (select count(*) from history later where later.id > own.id) from history own where hash = ?"
    entries_since = reader.column(query, head) if has_history else []
    if not entries_since:
        return {"hash": head, "found": False, "entries_since": None}
    return {"hash": head, "found": True, "entries_since": entries_since[0]}


def _check_findings(reader: Reader, library: Library, pdfs: Pdfs, row_contexts: RowContexts) -> list[CheckedRow]:
    """Check each finding that has a quote, then add those that have none."""
    stored = {name: kind.stored(reader) for name, kind in KINDS.items()}
    contexts = {name: row_contexts.of(kind, stored[name]) for name, kind in KINDS.items()}
    checked = []
    for paper in recheck_quotes(reader, library, pdfs):
        for name, row, recheck in paper:
            context = recheck.added_to(contexts[name][row["id"]])
            checked.append(_checked_row(name, row, context, recheck))
    for name, rows in stored.items():
        checked += [_checked_row(name, row, contexts[name][row["id"]], None) for row in rows if row["quote"] is None]
    return checked


def _checked_row(kind: str, row: FindingRow, context: RowContext, recheck: Recheck | None) -> CheckedRow:
    checked: CheckedRow = {
        "kind": kind,
        "id": row["id"],
        "paper_ref": row["paper_ref"],
        "status": recheck.status if recheck else "no_quote",
        "holds": recheck.holds if recheck else True,
        "note": recheck.note if recheck else "It has no quote.",
        "attachment_key": None,
        "page": None,
        "page_label": None,
        "warnings": [],
        "sign_offs": list(context.sign_offs),
        **KINDS[kind].flags(row, context),
    }
    proof = recheck.proof if recheck else None
    if proof and proof.verified and proof.source["kind"] == "library":
        checked["attachment_key"] = proof.source["attachment_key"]
        checked["page"] = proof.source["page"]
        checked["page_label"] = proof.source["page_label"]
        checked["warnings"] = proof.warnings
    return checked


def _is_worth_a_note(row: CheckedRow) -> bool:
    is_plainly_verified = row["status"] in ("unchanged", "no_quote") and not row["warnings"] and not row["flags"]
    return row["holds"] and not is_plainly_verified


def _warnings(rows: Sequence[CheckedRow]) -> list[str]:
    statuses = Counter(row["status"] for row in rows)
    counts = (
        (statuses["never_verified"], "quote(s) are recorded as NOT verified, and remain so."),
        (statuses["read_differently"], "row(s) rest on text that is now read differently, and are NOT verified in it."),
        (statuses["supplied_only"], "quote(s) rest on supplied text only."),
        (statuses["numbers_flagged"], "row(s) have numbers that are not in their quote."),
        (sum(bool(row["warnings"]) for row in rows), "quote(s) carry a warning."),
    )
    return [f"{count} {what}" for count, what in counts if count]


def _synthesis_warnings(syntheses: Syntheses, rows: Sequence[CheckedRow]) -> list[str]:
    """Name the analyses that have no result or an outdated grade, and those that pool a row which does not hold."""
    broken = {row["id"] for row in rows if row["kind"] == "evidence" and not row["holds"]}
    warnings = list(syntheses["warnings"])
    for analysis in syntheses["analyses"]:
        if ids := [str(study["evidence_id"]) for study in analysis["studies"] if study["evidence_id"] in broken]:
            name = f"Analysis {analysis['synthesis_id']} ({analysis['title']})"
            warnings.append(f"{name} pools evidence that does not hold: {', '.join(ids)}.")
    return warnings
