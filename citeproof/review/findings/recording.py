"""Save a finding of any kind with the proof of its quote."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic

from citeproof.kinds.base import FindingKind, Shown, Stored
from citeproof.library import Library
from citeproof.model.findings import RecordedFinding
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.proof import Proof, QuoteRequest
from citeproof.review.findings.sign_offs import SignOffs, lapse_sign_offs
from citeproof.review.findings.stored_proof import note_source, proof_columns, proof_reply
from citeproof.review.papers import ensure_paper
from citeproof.store.review_file import Writer
from citeproof_shared.errors import UserError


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
    replaced = _row_to_replace(kind, kind.stored_for(writer, paper.id), values, request)
    cells = {**paper.columns, **values, **proof_columns(request, proof)}
    written = writer.record(kind.table, cells, replaced)
    row_id = written["id"]
    source_changed = note_source(writer, paper.id, proof)

    rows = kind.stored_for(writer, paper.id)
    saved = next(row for row in rows if row["id"] == row_id)
    lapses = lapse_sign_offs(writer, kind, row_id, saved)
    flags = RowContexts(writer, library).flags(kind, _with_key(kind, rows, values))
    reply: RecordedFinding = {
        "ok": True,
        "updated": replaced is not None,
        "paper_ref": written["paper_ref"],
        **flags[row_id],
        **proof_reply(proof, source_changed),
    }
    reply["warnings"] += [*paper.warnings, *lapses]
    if request.correction is None:
        reply["warnings"] += SignOffs(writer, kind).rejection_warnings(saved)
    return SavedFinding(saved, replaced, rows, reply)


def _row_to_replace(
    kind: FindingKind[Stored, Shown], rows: list[Stored], values: Mapping[str, object], request: QuoteRequest
) -> Stored | None:
    """Return the paper's row with the key of these values, or the row that a person is correcting."""
    same_key = _with_key(kind, rows, values)
    if request.correction is None:
        return same_key[0] if same_key else None
    corrected = next(row for row in rows if row["id"] == request.correction.row_id)
    if same_key and corrected not in same_key:
        raise UserError(
            "invalid_changes",
            f"The paper has such a row already, with the id {same_key[0]['id']}. Correct that one, and reject this.",
        )
    return corrected


def _with_key(kind: FindingKind[Stored, Shown], rows: list[Stored], values: Mapping[str, object]) -> list[Stored]:
    """Return the rows that have the key of these values. Only a merge can leave a paper with several."""
    return [row for row in rows if all(row.get(column) == values[column] for column in kind.key_columns)]
