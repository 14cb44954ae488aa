"""Prove the whole record again: its history, its rows and its quotes."""

import re
from collections import Counter

from citeproof.library import Library
from citeproof.review.audit.history import HEAD_NOTE, edits
from citeproof.review.findings.recheck import Recheck, recheck_quotes
from citeproof.review.results import Cap, applying
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, ReviewFile
from citeproof_shared.errors import UserError


def verify_review(file: ReviewFile, library: Library, cap: Cap, head: str | None = None) -> Row:
    """`problems` are what does not hold. `notes` hold, but are not simply verified and unchanged."""
    head, pdfs = _head_hash(head), library.pdfs()
    with file.reading() as reader:
        problems = edits(reader)
        has_history = not any(problem["kind"] == "history" and problem["id"] is None for problem in problems)
        length, head_hash = reader.head() if has_history else (0, "")
        later = _entries_after(reader, head) if head and has_history else None
    is_intact, quotes, unreadable = not problems, [], None
    if head and later is None:
        note = "The history does not hold that head hash: it was rewritten or cut short, or is another review's."
        problems.append({"kind": "history", "id": None, "paper_ref": None, "status": "head_not_found", "note": note})
    try:
        with file.reading() as reader:
            quotes = [_shown(*checked) for paper in recheck_quotes(reader, library, pdfs) for checked in paper]
    except UserError as error:
        if is_intact:
            raise
        unreadable = error.message
    problems += [quote for quote in quotes if not quote["holds"]]
    notes = [quote for quote in quotes if quote["holds"] and (quote["status"] != "unchanged" or quote["warnings"])]
    warned = sum(bool(quote["warnings"]) for quote in quotes)
    counts = Counter(quote["status"] for quote in quotes)
    cautions = {
        f"{counts['never_verified']} quote(s) are recorded as NOT verified, and remain so.": counts["never_verified"],
        f"{counts['supplied_only']} quote(s) rest on supplied text only.": counts["supplied_only"],
        f"{counts['numbers_flagged']} row(s) have numbers that are not in their quote.": counts["numbers_flagged"],
        f"{warned} quote(s) carry a warning.": warned,
        f"No quote could be checked. {unreadable}": unreadable,
    }
    return {
        "holds": not problems,
        "history": {"intact": is_intact, "chain_length": length, "head_hash": head_hash},
        "head": head and {"hash": head, "found": later is not None, "entries_since": later},
        "quotes_checked": len(quotes),
        "counts_by_status": dict(counts),
        "problem_count": len(problems),
        "problems": cap(problems),
        "notes": cap(notes),
        "truncated": cap.truncated,
        "warnings": applying(cautions) + pdfs.warnings,
        "note": HEAD_NOTE,
    }


def _head_hash(given: str | None) -> str | None:
    if given is not None and not re.fullmatch("[0-9a-f]{64}", given := "".join(given.lower().split())):
        raise UserError(
            "invalid_head", "head must be the 64 hexadecimal digits of a head hash. Copy it from an export."
        )
    return given


def _entries_after(reader: Reader, head: str) -> int | None:
    """None if the chain never had this head."""
    query = "select (select count(*) from history later where later.id > own.id) from history own where hash = ?"
    return next(iter(reader.column(query, head)), None)


def _shown(kind: str, row: Row, recheck: Recheck) -> Row:
    source = recheck.proof.source if recheck.proof and recheck.proof.verified else {}
    return {
        "kind": kind,
        "id": row["id"],
        "paper_ref": row["paper_ref"],
        **{name: getattr(recheck, name) for name in ("status", "holds", "note")},
        **{name: source.get(name) for name in ("attachment_key", "page", "page_label")},
        "warnings": recheck.proof.warnings if recheck.proof and source else [],
    }
