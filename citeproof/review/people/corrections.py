"""Turn a stored row and a person's changes into a call of the tool that records it."""

from collections.abc import Mapping

from citeproof.kinds import AnyKind
from citeproof.kinds.stored_proof import shown_proof, stored_codes
from citeproof.review.findings.proof import Correction, Proof
from citeproof.review.papers import names_of_paper
from citeproof.rules.results.sheet import Passage
from citeproof.store.review_file import Reader, stored_json
from citeproof.store.rows import FindingRow
from citeproof_shared.errors import UserError

_SOURCE_ARGUMENTS = ("source_text", "source_is_supplement")


def corrected_arguments(
    reader: Reader, kind: AnyKind, row: FindingRow, changes: Mapping[str, object]
) -> dict[str, object]:
    """Return the arguments that the row was recorded with, and the changes in their place. None empties a field."""
    fields = kind.entered(row)
    known = [*fields, *_SOURCE_ARGUMENTS]
    if unknown := [name for name in changes if name not in known]:
        raise UserError("invalid_changes", f"{', '.join(unknown)} cannot be corrected. Choose of: {', '.join(known)}.")
    arguments = {
        "paper_ref": str(names_of_paper(reader, row["paper_id"])),
        "source_is_supplement": bool(row["source_is_supplement"]),
        **fields,
        **changes,
    }
    # A locator leads to the old quote's passage, and another quote may stand anywhere.
    if row["source_locator"] and arguments["quote"] == row["quote"]:
        arguments["source_locator"] = stored_json(row["source_locator"])
    return arguments


def correction_of(kind: AnyKind, row: FindingRow) -> Correction:
    """Return what the recording of a correction has to know of the stored row."""
    proofs = {}
    for quoted in (row, *kind.extra_quotes(row)):
        stored = shown_proof(quoted)
        source = stored["source"]
        if stored["quote"] is None or source is None or source["kind"] != "supplied":
            continue
        is_verified = bool(stored["quote_verified"])
        proofs[stored["quote"]] = Proof(
            is_verified,
            stored["quote_note"] or "",
            source,
            match=Passage.as_typed(0, stored["quote"]).match if is_verified else None,
            warnings=stored["quote_warnings"],
            flag_codes=stored_codes(quoted),
        )
    return Correction(row["id"], proofs)
