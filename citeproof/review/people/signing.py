"""Confirm, correct or reject a finding, on the version of it that the person saw."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from citeproof.kinds import KINDS, AnyKind
from citeproof.kinds.base import RowContext
from citeproof.library import Library
from citeproof.model.flags import NEVER_CONFIRMED, Flag, flag_codes
from citeproof.model.people import RowsToCheck, RowToCheck, SignOffAction, SignOffResult
from citeproof.model.states import SignOffVerdict
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.proof import Correction
from citeproof.review.findings.sign_offs import lapse_sign_offs, row_sha256, shown_sign_off, stored_sign_offs
from citeproof.review.people.corrections import corrected_arguments, correction_of
from citeproof.review.results import paging
from citeproof.store.review_file import Reader, Writer, stored_list
from citeproof.store.rows import FindingRow, SignOffRow
from citeproof_shared.errors import UserError

ROW_CHANGED = "row_changed"
_VERSION_DIGITS = 20

Recorder = Callable[[Writer, str, Mapping[str, object], Correction], list[str]]
"""Calls the tool that records a kind of finding, in the writer's transaction, and returns its warnings."""


@dataclass(frozen=True)
class Signing:
    """What a person says of a row. `version` is the one that they saw, from `row_version`."""

    kind: str
    row_id: int
    version: str
    reviewer: str
    action: SignOffAction
    note: str | None = None
    changes: Mapping[str, object] = field(default_factory=dict)


def row_version(row: FindingRow, flags: list[Flag]) -> str:
    """Name a row's content and the flags that are shown with it, so that a later flag is not confirmed unseen."""
    return ".".join([row_sha256(row)[:_VERSION_DIGITS], *flag_codes(flags)])


def rows_to_check(
    reader: Reader, library: Library, kind_name: str | None, row_id: int | None, limit: int | None, offset: int
) -> RowsToCheck:
    """List the findings: first those with an open flag, then those that nobody has signed off, then the rest."""
    if row_id is not None and kind_name is None:
        raise UserError("invalid_kind", "kind is required with id, because each kind of row is numbered by itself.")
    contexts = RowContexts(reader, library)
    if kind_name and row_id is not None:
        rows = [_look_at(reader, library, KINDS[kind_name], row_id)]
    else:
        rows = []
        for kind in [KINDS[kind_name]] if kind_name else KINDS.values():
            stored = kind.stored(reader)
            by_id = contexts.of(kind, stored)
            rows += [_to_check(kind, row, by_id[row["id"]]) for row in stored]
    rows.sort(key=lambda each: (not each["row"]["needs_checking"], bool(each["row"]["sign_offs"])))
    shown = rows[offset:][:limit]
    return {"ok": True, "rows": shown, "count": len(shown), "total": len(rows), **paging(offset, len(shown), len(rows))}


def _to_check(kind: AnyKind, row: FindingRow, context: RowContext) -> RowToCheck:
    shown = kind.show(row, context)
    version = row_version(row, shown["flags"])
    return {"kind": kind.name, "id": row["id"], "version": version, "row": shown, "fields": kind.entered(row)}


def _look_at(reader: Reader, library: Library, kind: AnyKind, row_id: int) -> RowToCheck:
    row = _current_row(reader, kind, row_id)
    contexts = RowContexts(reader, library).of(kind, kind.stored_for(reader, row["paper_id"]))
    return _to_check(kind, row, contexts[row_id])


def _current_row(reader: Reader, kind: AnyKind, row_id: int) -> FindingRow:
    if row := reader.select_one(FindingRow, f"select * from current_{kind.table} where id = ?", row_id):
        return row
    withdrawn = reader.select_one(FindingRow, f"select * from {kind.table} where id = ?", row_id)
    if withdrawn is None:
        raise UserError("invalid_id", f"No row of kind {kind.name} has the id {row_id}.")
    raise UserError(ROW_CHANGED, f"{_name(kind, withdrawn)} has been withdrawn: {withdrawn['retraction_reason']}")


def _name(kind: AnyKind, row: FindingRow) -> str:
    summary = ", ".join(str(row.get(column)) for column in kind.summary_columns if row.get(column))
    return f"The {kind.name} row {row['id']} ({summary})"


def sign_off(writer: Writer, library: Library, signing: Signing, record: Recorder) -> SignOffResult:
    """Store a person's word on a row. A row that has changed since they saw it is refused."""
    _check(writer, signing)
    kind = KINDS[signing.kind]
    row = _current_row(writer, kind, signing.row_id)
    content, *seen_codes = signing.version.split(".")
    if content != row_sha256(row)[:_VERSION_DIGITS]:
        raise UserError(ROW_CHANGED, f"{_name(kind, row)} has changed since it was shown. Check it again.")
    if signing.action == "reject":
        return _reject(writer, signing, row)
    if signing.action == "correct":
        return _correct(writer, library, signing, row, seen_codes, record)

    if writer.is_edited(kind.table, row["id"]):
        raise UserError(ROW_CHANGED, f"{_name(kind, row)} was edited outside CiteProof. Reject it, and record it anew.")
    verdict: SignOffVerdict = "confirmed"
    if own := _own_sign_off(writer, kind, row["id"], signing.reviewer):
        verdict = own["verdict"]  # Whoever confirms their own correction has still corrected the row.
        seen_codes += stored_list(own["flag_codes"])
    _save(writer, signing, row, verdict, seen_codes)
    return _result(_look_at(writer, library, kind, row["id"]), verdict, [])


def _check(writer: Writer, signing: Signing) -> None:
    if writer.way_in == "mcp":
        raise UserError("invalid_input", "An assistant cannot sign off. A person does so in the workbench.")
    if signing.action == "reject" and not signing.note:
        raise UserError("invalid_note", "note is required to reject a row. Say what is wrong with it.")
    if signing.action == "correct" and not signing.changes:
        raise UserError("invalid_changes", "changes is required to correct a row. Give each field that is wrong.")
    if signing.action != "correct" and signing.changes:
        raise UserError("invalid_changes", "changes goes only with the action correct. Use that, or leave them out.")


def _reject(writer: Writer, signing: Signing, row: FindingRow) -> SignOffResult:
    kind = KINDS[signing.kind]
    writer.retract(kind.table, row, signing.note or "")
    warnings = lapse_sign_offs(writer, kind, row["id"], None)
    saved = _save(writer, signing, row, "rejected", [])
    return {
        "kind": kind.name,
        "id": row["id"],
        "verdict": "rejected",
        "version": None,
        "flags": [],
        "needs_checking": False,
        "sign_offs": [shown_sign_off(saved)],
        "warnings": warnings,
    }


def _correct(
    writer: Writer, library: Library, signing: Signing, row: FindingRow, seen_codes: list[str], record: Recorder
) -> SignOffResult:
    """Record the row again with the changes. A flag that they raise or alter is open, since nobody has seen it."""
    kind = KINDS[signing.kind]
    before = _look_at(writer, library, kind, row["id"])["row"]["flags"]
    seen_messages = {flag["message"] for flag in before if flag["code"] in seen_codes}
    arguments = corrected_arguments(writer, kind, row, signing.changes)
    warnings = record(writer, kind.name, arguments, correction_of(kind, row))
    after = _look_at(writer, library, kind, row["id"])["row"]["flags"]
    unchanged = [flag for flag in after if flag["message"] in seen_messages]
    _save(writer, signing, _current_row(writer, kind, row["id"]), "corrected", flag_codes(unchanged))
    return _result(_look_at(writer, library, kind, row["id"]), "corrected", warnings)


def _own_sign_off(reader: Reader, kind: AnyKind, row_id: int, reviewer: str) -> SignOffRow | None:
    return next((each for each in stored_sign_offs(reader, kind, row_id) if each["reviewer"] == reviewer), None)


def _save(
    writer: Writer, signing: Signing, row: FindingRow, verdict: SignOffVerdict, codes: Collection[str]
) -> SignOffRow:
    """Add a sign-off. It takes the place of the reviewer's earlier one, which stays in the table with its note."""
    query = "select * from current_sign_offs where kind = ? and row_id = ? and reviewer = ?"
    if earlier := writer.select_one(SignOffRow, query, signing.kind, row["id"], signing.reviewer):
        writer.retract("sign_offs", earlier, "The row was signed off anew.")
    values = {
        "paper_id": row["paper_id"],
        "paper_ref": row["paper_ref"],
        "kind": signing.kind,
        "row_id": row["id"],
        "reviewer": signing.reviewer,
        "verdict": verdict,
        "way_in": writer.way_in,
        "row_sha256": row_sha256(row),
        "flag_codes": sorted({code for code in codes if code not in NEVER_CONFIRMED}),
        "note": signing.note,
    }
    return writer.record_as(SignOffRow, "sign_offs", values)


def withdraw_sign_off(writer: Writer, library: Library, kind: AnyKind, row_id: int, reviewer: str) -> SignOffResult:
    """Take back a reviewer's sign-off of a row that still counts. What they corrected stays as it is."""
    row = _current_row(writer, kind, row_id)
    own = _own_sign_off(writer, kind, row_id, reviewer)
    if own is None:
        raise UserError("invalid_reviewer", f"{_name(kind, row)} has no sign-off from {reviewer}.")
    writer.retract("sign_offs", own, "The reviewer took it back.")
    return _result(_look_at(writer, library, kind, row_id), None, [])


def _result(checked: RowToCheck, verdict: SignOffVerdict | None, warnings: list[str]) -> SignOffResult:
    row = checked["row"]
    return {
        "kind": checked["kind"],
        "id": checked["id"],
        "verdict": verdict,
        "version": checked["version"],
        "flags": row["flags"],
        "needs_checking": row["needs_checking"],
        "sign_offs": row["sign_offs"],
        "warnings": warnings,
    }
