"""The claims of a report, each judged against one paper."""

import re
from collections.abc import Sequence
from typing import get_args

from citeproof.library import Library
from citeproof.model.states import ClaimLabel
from citeproof.review.findings.proof import QuoteRequest, prove
from citeproof.review.findings.stored_proof import note_source, proof_columns, proof_reply, shown_proof, source_counts
from citeproof.review.papers import ensure_paper
from citeproof.review.results import Cap, applying
from citeproof.rules.quotes.superscripts import DASHES
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, ReviewFile
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def record_claim(
    file: ReviewFile, library: Library, claim_text: str, label: ClaimLabel, reason: str, citation: QuoteRequest
) -> Row:
    if label != "unsupported" and not citation.quote:
        raise UserError("invalid_quote", f"quote is required for a {label} claim. Copy the passage that bears it out.")
    proof = prove(file, library, citation) if citation.quote else None
    values = {"claim_text": claim_text, "label": label, "reason": reason, "claim_key": _plain(claim_text).rstrip(".")}
    with file.writing() as writer:
        paper = ensure_paper(writer, citation.paper)
        earlier = writer.row(
            "select * from current_claims where paper_id = ? and claim_key = ?", paper.id, values["claim_key"]
        )
        saved = writer.record("claims", paper.columns | values | proof_columns(citation, proof), earlier)
        reply = proof_reply(proof, note_source(writer, paper.id, proof))
    return {"claim_id": saved["id"], "updated": earlier is not None, "paper_ref": paper.ref, **reply}


def _plain(text: str) -> str:
    """Signs and decimal points stay: a claim with another number is another claim."""
    unmarked = re.sub(r"[`\xad\u200b]|(?<!\d)[*_]|[*_](?!\d)", "", text.translate(_STRAIGHT_QUOTES))
    return normalize_name(re.sub(f"[{DASHES}]", "-", unmarked))


def stored_claims(reader: Reader) -> list[Row]:
    return reader.rows("select * from current_claims order by id")


def shown_claim(row: Row) -> Row:
    return _judged(row) | shown_proof(row) | {"updated_at": row["updated_at"]}


def _judged(row: Row) -> Row:
    named = {name: row[name] for name in ("claim_text", "paper_ref", "label", "reason", "source_kind")}
    return {"claim_id": row["id"], **named}


def _is_suspicious(row: Row) -> bool:
    return bool(row["label"] != "unsupported" and row["quote_verified"] != 1)


def claim_counts(rows: Sequence[Row]) -> Row:
    labels = [row["label"] for row in rows]
    return {
        "total": len(rows),
        "counts_by_label": {label: labels.count(label) for label in get_args(ClaimLabel)},
        "quotes_not_verified": sum(row["quote_verified"] == 0 for row in rows),
        "suspicious_count": sum(map(_is_suspicious, rows)),
        "unsupported_count": labels.count("unsupported"),
        **source_counts(rows, "quotes"),
    }


def claim_report(reader: Reader, draft: str | None = None) -> Row:
    rows, cap = stored_claims(reader), Cap()
    weak = [row for row in rows if _is_suspicious(row) or row["label"] == "unsupported"]
    text = _plain(draft or "")
    in_draft = [row for row in weak if _stands_in(text, row["claim_key"])]
    steps = {
        "Record the report's key claims with claim_record.": not rows,
        "Cut or reword the claims in weak_claims_in_report, or record each again with a quote that verifies.": in_draft,
        "Pass the draft as report_text, to see which weak claims it still makes.": weak and draft is None,
        "No weak claim stands in the draft word for word. Check that none is there in other words.": weak,
        "No claim is unsupported, and every supporting quote was found.": True,
    }
    return {
        **claim_counts(rows),
        "suspicious": cap([_judged(row) for row in weak if _is_suspicious(row)]),
        "unsupported": cap([_judged(row) for row in weak if not _is_suspicious(row)]),
        "weak_claims_in_report": None if draft is None else cap(list(map(_judged, in_draft))),
        "truncated": cap.truncated,
        "method": (
            "The labels are the caller's judgement, not an independent one. The server checked only that each quote "
            "stands in the library's copy of the paper or in supplied text."
        ),
        "next_step": applying(steps)[0],
    }


def _stands_in(text: str, claim: str) -> bool:
    return claim in text and bool(re.search(rf"(?<![a-z0-9]){re.escape(claim)}(?![a-z0-9]|[.,]\d)", text))
