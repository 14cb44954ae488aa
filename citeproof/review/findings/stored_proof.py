"""How a proof is stored, answered and shown. Evidence rows, claims and bias judgements all do it this way."""

import re
from collections.abc import Sequence

from citeproof.library import Document
from citeproof.review.findings.proof import Proof, QuoteRequest
from citeproof.review.results import applying
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, Writer, stored_list
from citeproof_shared.stamps import now

SOURCE_CHANGED = "source_changed: this paper's source text differs from the one used before."
_SOURCE_COLUMNS = {"kind": "source_kind", "length": "source_length", "sha256": "source_sha256"} | {
    name: name
    for name in (
        "attachment_key",
        "page",
        "page_label",
        "section",
        "zotero_url",
        "pdf_sha256",
        "identity",
        "model_read",
    )
}


def proof_columns(citation: QuoteRequest, proof: Proof | None) -> Row:
    """Without a proof every column is emptied, so that a replaced row keeps nothing of its old quote."""
    return {
        "quote": proof and citation.quote,
        "source_locator": proof and citation.locator and citation.locator.model_dump(),
        "source_is_supplement": proof and citation.is_supplement,
        "quote_verified": proof and proof.verified,
        "quote_note": proof and proof.note,
        "quote_spans": proof and proof.match and list(proof.match.spans),
        "quote_warnings": proof and proof.warnings,
        **{column: proof and proof.source.get(name) for name, column in _SOURCE_COLUMNS.items()},
    }


def note_source(writer: Writer, paper_id: int, proof: Proof | None) -> bool:
    """Whether this paper was checked before against other supplied text, or another file of this attachment."""
    if proof is None:
        return False
    key, sha256 = proof.source.get("attachment_key", ""), proof.source.get("pdf_sha256", proof.source["sha256"])
    seen = writer.column(
        "select sha256 from sources join papers p on p.id = paper_id "
        "where coalesce(merged_into, p.id) = ? and attachment_key = ?",
        paper_id,
        key,
    )
    if sha256 in seen:
        return False
    facts = {"attachment_key": key, "sha256": sha256, "length": proof.source["length"], "first_seen_at": now()}
    writer.save("sources", {"paper_id": paper_id, **facts})
    return bool(seen)


def proof_reply(proof: Proof | None, source_changed: bool) -> Row:
    # It is usual to supply another excerpt for each quote, so only a changed PDF is always worth a warning.
    pdf_changed = source_changed and proof and proof.source["kind"] == "library"
    cautions = {
        "The quote is not verified; the row was stored and flagged.": proof and not proof.verified,
        SOURCE_CHANGED: pdf_changed,
    }
    return {
        "quote_verified": proof and proof.verified,
        "quote_note": proof.note if proof else "No quote was given, so nothing was checked.",
        "source": proof and proof.source,
        "skipped_text": proof.match.skipped if proof and proof.match else [],
        "closest_passage": proof and proof.miss and proof.miss.passage,
        "first_difference": proof and proof.miss and proof.miss.difference,
        "source_changed": source_changed,
        "warnings": [*(proof.warnings if proof else []), *applying(cautions)],
    }


def shown_proof(row: Row) -> Row:
    """`quote_verified` and `source` are None where there is no quote."""
    source = {name: row[column] for name, column in _SOURCE_COLUMNS.items()}
    if source["kind"] != "library":
        source = {name: value for name, value in source.items() if value is not None}
    else:
        source["model_read"] = bool(source["model_read"])
    return {
        "quote": row["quote"],
        "quote_verified": None if row["quote"] is None else row["quote_verified"] == 1,
        "quote_note": row["quote_note"],
        "quote_warnings": stored_list(row["quote_warnings"]),
        "source_is_supplement": bool(row["source_is_supplement"]),
        "source": source or None,
    }


def recorded_start(row: Row, document: Document) -> int:
    """Where to start looking for a stored quote: at its place, or in other text at its page."""
    if row["source_sha256"] == document.paper.content_sha256:
        return int(first[0]) if (first := re.search("[0-9]{1,9}", str(row["quote_spans"]))) else 0
    page_map = document.conversion.page_map
    return page_map.offsets[page_map.pages.index(row["page"])] if row["page"] in page_map.pages else 0


def source_counts(rows: Sequence[Row], prefix: str) -> Row:
    """How many of these stored rows were checked against the library, and how many against supplied text."""
    kinds = [row["source_kind"] for row in rows]
    return {f"{prefix}_source_{kind}": kinds.count(kind) for kind in ("library", "supplied")}


def source_changes(reader: Reader) -> list[Row]:
    """Each text or PDF that followed another for the same paper and attachment."""
    rows = reader.rows(
        """
        select paper_ref, case attachment_key when '' then 'supplied' else 'library' end as kind,
            nullif(attachment_key, '') as attachment_key,
            lag(sha256) over (partition by paper_id, attachment_key order by sources.id) as previous_sha256,
            sha256, length, first_seen_at
        from sources join papers on papers.id = paper_id order by sources.id
        """
    )
    return [row for row in rows if row["previous_sha256"]]
