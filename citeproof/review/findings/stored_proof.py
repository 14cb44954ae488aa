"""Store a quote's proof in its row, and keep track of the texts that a paper's quotes were checked against."""

import json

from citeproof.kinds.stored_proof import SOURCE_COLUMNS
from citeproof.library import Document
from citeproof.model.proofs import ProofReply, SourceChange
from citeproof.review.findings.proof import Proof, QuoteRequest
from citeproof.store.review_file import Reader, Writer
from citeproof.store.rows import FindingRow
from citeproof_shared.stamps import now

SOURCE_CHANGED = "source_changed: this paper's source text differs from the one used before."
_OPENING_CHARACTERS = 40
"""This much of a quote is enough to tell its place on a page."""
_QUOTE_COLUMNS = (
    "quote",
    "source_locator",
    "source_is_supplement",
    "quote_verified",
    "quote_note",
    "quote_spans",
    "quote_warnings",
    "quote_flags",
)


def proof_columns(citation: QuoteRequest, proof: Proof | None) -> dict[str, object]:
    """Return the cells that store a proof. Without one they are all emptied, so a replaced row keeps no old quote."""
    if proof is None:
        return dict.fromkeys([*_QUOTE_COLUMNS, *SOURCE_COLUMNS.values()])
    return {
        "quote": citation.quote,
        "source_locator": citation.locator.model_dump() if citation.locator else None,
        "source_is_supplement": citation.is_supplement,
        "quote_verified": proof.verified,
        "quote_note": proof.note,
        "quote_spans": list(proof.match.spans) if proof.match else None,
        "quote_warnings": proof.warnings,
        "quote_flags": proof.flag_codes,
        **{column: proof.source.get(name) for name, column in SOURCE_COLUMNS.items()},
    }


def note_source(writer: Writer, paper_id: int, proof: Proof | None) -> bool:
    """Remember a proof's source. Return whether it follows other supplied text, or another file of its attachment."""
    if proof is None:
        return False
    source = proof.source
    if source["kind"] == "library":
        attachment_key = source["attachment_key"]
        sha256 = source["pdf_sha256"]
    else:
        attachment_key = ""
        sha256 = source["sha256"]
    earlier_hashes = writer.column(
        "select sha256 from sources join papers p on p.id = paper_id "
        "where coalesce(merged_into, p.id) = ? and attachment_key = ?",
        paper_id,
        attachment_key,
    )
    if sha256 in earlier_hashes:
        return False
    values = {
        "paper_id": paper_id,
        "attachment_key": attachment_key,
        "sha256": sha256,
        "length": source["length"],
        "first_seen_at": now(),
    }
    writer.save("sources", values)
    return bool(earlier_hashes)


def proof_reply(proof: Proof | None, source_changed: bool) -> ProofReply:
    """Return what a tool answers about the quote that it has just checked."""
    if proof is None:
        return {
            "quote_verified": None,
            "quote_note": "No quote was given, so nothing was checked.",
            "source": None,
            "skipped_text": [],
            "closest_passage": None,
            "first_difference": None,
            "source_changed": source_changed,
            "warnings": [],
        }
    warnings = list(proof.warnings)
    if not proof.verified:
        warnings.append("The quote is not verified; the row was stored and flagged.")
    # It is usual to supply another excerpt for each quote, so only a changed PDF is always worth a warning.
    if source_changed and proof.source["kind"] == "library":
        warnings.append(SOURCE_CHANGED)
    return {
        "quote_verified": proof.verified,
        "quote_note": proof.note,
        "source": proof.source,
        "skipped_text": proof.match.skipped if proof.match else [],
        "closest_passage": proof.miss.passage if proof.miss else None,
        "first_difference": proof.miss.difference if proof.miss else None,
        "source_changed": source_changed,
        "warnings": warnings,
    }


def recorded_start(row: FindingRow, document: Document) -> int:
    """Return where to start looking for a stored quote: at its place, or in another text at its page."""
    if row["source_sha256"] == document.paper.content_sha256:
        return first_offset(row["quote_spans"])
    page_map = document.conversion.page_map
    page = row["page"]
    if page is None or page not in page_map.pages:
        return 0
    page_start = page_map.offsets[page_map.pages.index(page)]
    opening = document.text.find(str(row["quote"])[:_OPENING_CHARACTERS], page_start)
    return opening if opening >= 0 and page_map.page_at(opening) == page else page_start


def first_offset(stored_spans: str | None) -> int:
    """Return where a stored quote starts in the text that it was checked against."""
    try:
        return max(int(json.loads(stored_spans or "")[0][0]), 0)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return 0  # A failed quote has no spans, and an edit outside CiteProof can leave anything in the cell.


def source_changes(reader: Reader) -> list[SourceChange]:
    """Return each text or PDF that followed another for the same paper and attachment."""
    rows = reader.select(
        SourceChange,
        """
        select paper_ref, case attachment_key when '' then 'supplied' else 'library' end as kind,
            nullif(attachment_key, '') as attachment_key,
            lag(sha256) over (partition by paper_id, attachment_key order by sources.id) as previous_sha256,
            sha256, length, first_seen_at
        from sources join papers on papers.id = paper_id order by sources.id
        """,
    )
    return [row for row in rows if row["previous_sha256"]]
