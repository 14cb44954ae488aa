"""Save a finding of any kind with the proof of its quote."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic

from citeproof.kinds.base import FindingKind, Shown, Stored
from citeproof.library import Library
from citeproof.model.findings import RecordedFinding
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.proof import Proof, QuoteRequest
from citeproof.review.findings.stored_proof import note_source, proof_columns, proof_reply
from citeproof.review.papers import ensure_paper
from citeproof.store.review_file import Writer


@dataclass(frozen=True)
class SavedFinding(Generic[Stored]):
    """A row that was just saved."""

    row: Stored
    replaced: Stored | None
    rows_of_paper: list[Stored]
    """All of this kind that its paper now has."""
    reply: RecordedFinding
    """What the tool answers for every kind."""


def save_finding(
    writer: Writer,
    library: Library,
    kind: FindingKind[Stored, Shown],
    values: Mapping[str, object],
    request: QuoteRequest,
    proof: Proof | None,
) -> SavedFinding[Stored]:
    """Add a row, or replace the paper's row that has the same key. A quote that failed is stored and flagged."""
    paper = ensure_paper(writer, request.paper)
    earlier = _with_key(kind, kind.stored_for(writer, paper.id), values)
    replaced = earlier[0] if earlier else None
    cells = {**paper.columns, **values, **proof_columns(request, proof)}
    written = writer.record(kind.table, cells, replaced)
    row_id = written["id"]
    source_changed = note_source(writer, paper.id, proof)

    rows = kind.stored_for(writer, paper.id)
    saved = next(row for row in rows if row["id"] == row_id)
    flags = RowContexts(writer, library).flags(kind, _with_key(kind, rows, values))
    reply: RecordedFinding = {
        "ok": True,
        "updated": replaced is not None,
        "paper_ref": written["paper_ref"],
        **flags[row_id],
        **proof_reply(proof, source_changed),
    }
    reply["warnings"] += paper.warnings
    return SavedFinding(saved, replaced, rows, reply)


def _with_key(kind: FindingKind[Stored, Shown], rows: list[Stored], values: Mapping[str, object]) -> list[Stored]:
    """Return the rows that have the key of these values. Only a merge can leave a paper with several."""
    return [row for row in rows if all(row.get(column) == values[column] for column in kind.key_columns)]
