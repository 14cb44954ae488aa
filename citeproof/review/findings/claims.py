"""Record the claims of a report, each judged against one paper, and find the weak ones in a draft."""

import re
from collections.abc import Mapping, Sequence
from typing import get_args

from citeproof.kinds.claims import CLAIMS
from citeproof.kinds.stored_proof import count_sources
from citeproof.library import Library
from citeproof.model.findings import ClaimCounts, ClaimReport, ClaimResult, ListedClaim
from citeproof.model.flags import Flagged
from citeproof.model.states import ClaimLabel
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.proof import QuoteRequest, prove
from citeproof.review.findings.recording import save_finding
from citeproof.review.results import Cap
from citeproof.rules.quotes.superscripts import DASHES
from citeproof.rules.results.statements import statement_flags
from citeproof.store.review_file import Reader, ReviewFile
from citeproof.store.rows import ClaimRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_MARKUP = re.compile(
    r"""
    [`\xad\u200b]                    # A backtick, a soft hyphen or a space of no width.
    | (?<!\d) [*_] | [*_] (?!\d)     # Emphasis, but not the star of 2*3.
    """,
    re.VERBOSE,
)
_METHOD = (
    "The labels are the caller's judgement, not an independent one. The server checked only that each quote "
    "stands in the library's copy of the paper or in supplied text, and that it bears out the claim's numbers."
)


def record_claim(
    file: ReviewFile, library: Library, claim_text: str, label: ClaimLabel, reason: str, citation: QuoteRequest
) -> ClaimResult:
    """Check a claim's quote and store the claim. Its label is the caller's judgement, and is not checked."""
    if label != "unsupported" and not citation.quote:
        raise UserError("invalid_quote", f"quote is required for a {label} claim. Copy the passage that bears it out.")
    proof = prove(file, library, citation) if citation.quote else None
    supporting = proof.match if proof and label != "unsupported" else None
    values = {
        "claim_text": claim_text,
        "label": label,
        "reason": reason,
        "number_flags": statement_flags(claim_text, supporting),
        "claim_key": _without_typography(claim_text).rstrip("."),
    }
    with file.writing() as writer:
        saved = save_finding(writer, library, CLAIMS, values, citation, proof)
    return {"claim_id": saved.row["id"], **saved.reply, "paper_ref": saved.row["paper_ref"]}


def _without_typography(text: str) -> str:
    """Normalize case, spacing and marks. Signs and decimal points stay: with another number it is another claim."""
    unmarked = _MARKUP.sub("", text.translate(_STRAIGHT_QUOTES))
    return normalize_name(re.sub(f"[{DASHES}]", "-", unmarked))


def stored_claims(reader: Reader) -> list[ClaimRow]:
    """Return the claims that are not withdrawn, oldest first."""
    return CLAIMS.stored(reader)


def _is_suspicious(row: ClaimRow) -> bool:
    """Return whether the claim is said to be borne out by a quote that failed."""
    return row["label"] != "unsupported" and row["quote_verified"] != 1


def claim_counts(rows: Sequence[ClaimRow], flags: Mapping[int, Flagged] | None = None) -> ClaimCounts:
    """Count the claims by label and by their checks. Without `flags`, a row has those that it can tell by itself."""
    flags = flags or {row["id"]: CLAIMS.flags(row) for row in rows}
    labels = [row["label"] for row in rows]
    return {
        "total": len(rows),
        "counts_by_label": {label: labels.count(label) for label in get_args(ClaimLabel)},
        "quotes_not_verified": sum(row["quote_verified"] == 0 for row in rows),
        "suspicious_count": sum(map(_is_suspicious, rows)),
        "unsupported_count": labels.count("unsupported"),
        **count_sources(rows),
        "rows_needing_checking": sum(flags[row["id"]]["needs_checking"] for row in rows),
    }


def claim_report(reader: Reader, draft: str | None = None, library: Library | None = None) -> ClaimReport:
    """List the weak claims and the flagged ones, and find the weak ones that a draft still makes."""
    rows = stored_claims(reader)
    flags = RowContexts(reader, library).flags(CLAIMS, rows)
    flagged = [row for row in rows if flags[row["id"]]["needs_checking"]]
    weak = [row for row in rows if _is_suspicious(row) or row["label"] == "unsupported"]
    text = _without_typography(draft or "")
    in_draft = [row for row in weak if _stands_in(text, row["claim_key"])]
    cap = Cap()

    def listed(claims: list[ClaimRow]) -> list[ListedClaim]:
        return [_listed(row, flags[row["id"]]) for row in cap(claims)]

    if not rows:
        next_step = "Record the report's key claims with claim_record."
    elif weak:
        next_step = _advice_on_weak_claims(has_draft=draft is not None, is_any_in_draft=bool(in_draft))
    else:
        next_step = "No claim is unsupported, and every supporting quote was found."
        if flagged:
            next_step += f" Check the {len(flagged)} claim(s) in flagged."
    return {
        "ok": True,
        **claim_counts(rows, flags),
        "suspicious": listed([row for row in weak if _is_suspicious(row)]),
        "unsupported": listed([row for row in weak if not _is_suspicious(row)]),
        "flagged": listed(flagged),
        "weak_claims_in_report": None if draft is None else listed(in_draft),
        "truncated": cap.truncated,
        "method": _METHOD,
        "next_step": next_step,
    }


def _advice_on_weak_claims(*, has_draft: bool, is_any_in_draft: bool) -> str:
    if is_any_in_draft:
        return "Cut or reword the claims in weak_claims_in_report, or record each again with a quote that verifies."
    if not has_draft:
        return "Pass the draft as report_text, to see which weak claims it still makes."
    return "No weak claim stands in the draft word for word. Check that none is there in other words."


def _listed(row: ClaimRow, flags: Flagged) -> ListedClaim:
    return {
        "claim_id": row["id"],
        "claim_text": row["claim_text"],
        "paper_ref": row["paper_ref"],
        "label": row["label"],
        "reason": row["reason"],
        "source_kind": row["source_kind"],
        **flags,
    }


def _stands_in(text: str, claim: str) -> bool:
    """Return whether the text has the claim as whole words and numbers."""
    if claim not in text:
        return False
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(claim)}(?![a-z0-9]|[.,]\d)", text))
