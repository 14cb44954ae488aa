"""Read which sign-offs stand, and let them lapse when their row changes. `review/people/` makes them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from citeproof.kinds import AnyKind
from citeproof.kinds.base import RowContext
from citeproof.model.flags import FLAG_TEXTS, FlagCode, make_flag
from citeproof.model.sign_offs import SignOff, describe_sign_offs
from citeproof.store.review_file import Reader, Writer, stored_list
from citeproof.store.rows import FindingRow, SignOffRow
from citeproof_shared.stamps import sha256_text

_NOT_CONTENT = ("paper_id", "paper_ref", "updated_at", "retracted_at", "retraction_reason")
"""A merge, or a call that is only repeated, changes these and leaves the finding as it was."""
_FREE_TEXT = ("notes", "rationale", "reason")
"""A rejected row is the same thing still, if only these are worded anew."""


def row_sha256(row: FindingRow) -> str:
    """Hash what a row says. Empty cells are left out, so that a migration which adds a column changes nothing."""
    content = {column: cell for column, cell in row.items() if cell is not None and column not in _NOT_CONTENT}
    return sha256_text(json.dumps(content, sort_keys=True, default=repr))


def shown_sign_off(row: SignOffRow) -> SignOff:
    """Return a sign-off as tools and exports give it."""
    return {
        "reviewer": row["reviewer"],
        "verdict": row["verdict"],
        "way_in": row["way_in"],
        "at": row["updated_at"],
        "note": row["note"],
    }


def stored_sign_offs(reader: Reader, kind: AnyKind, row_id: int) -> list[SignOffRow]:
    """Return a row's sign-offs that are not withdrawn, less any that the history does not account for."""
    query = "select * from current_sign_offs where kind = ? and row_id = ? order by id"
    rows = reader.select(SignOffRow, query, kind.name, row_id)
    return [row for row in rows if not reader.is_edited("sign_offs", row["id"])]


class SignOffs:
    """What people, or one `reviewer` alone, have said of the rows of one kind, in one state of a review."""

    def __init__(self, reader: Reader, kind: AnyKind, reviewer: str | None = None) -> None:
        self._reviewer = reviewer
        self._reader = reader
        self._kind = kind
        self._signed_ids = set(reader.column("select row_id from current_sign_offs where kind = ?", kind.name))
        self._rejected: dict[int, list[FindingRow]] = defaultdict(list)
        query = f"""
            select t.*, coalesce(p.merged_into, p.id) as head from {kind.table} t join papers p on p.id = t.paper_id
            where t.id in (select row_id from current_sign_offs where kind = ? and verdict = 'rejected')
        """
        for row in reader.select(_RejectedRow, query, kind.name):
            self._rejected[row["head"]].append(row)

    def added_to(self, context: RowContext, row: FindingRow) -> RowContext:
        """Return the row's context with its sign-offs, and with a flag if it repeats a row that was rejected."""
        for rejected in self._rejected[row["paper_id"]]:
            if self._substance(rejected) == self._substance(row):
                flag = make_flag("rejected_before", f"{self._rejection(rejected)} It was recorded again.")
                context = replace(context, sibling_flags=(*context.sibling_flags, flag))
        if row["id"] not in self._signed_ids or context.is_edited:
            return context
        sha256 = row_sha256(row)
        stored = stored_sign_offs(self._reader, self._kind, row["id"])
        wanted = [each for each in stored if self._reviewer in (None, each["reviewer"])]
        standing = [each for each in wanted if each["row_sha256"] == sha256]
        return replace(context, sign_offs=tuple(map(shown_sign_off, standing)), confirmed_flags=_confirmed(standing))

    def rejection_warnings(self, row: FindingRow) -> list[str]:
        """Tell of each rejected row that had the paper and the key of this one."""
        return [
            f"{self._rejection(rejected)} Tell the user, and do not rely on the new row until a person has seen it."
            for rejected in self._rejected[row["paper_id"]]
            if all(rejected.get(column) == row.get(column) for column in self._kind.key_columns)
        ]

    def _substance(self, row: FindingRow) -> dict[str, object]:
        fields = self._kind.entered(row)
        return {name: value for name, value in fields.items() if name not in _FREE_TEXT}

    def _rejection(self, row: FindingRow) -> str:
        stored = stored_sign_offs(self._reader, self._kind, row["id"])
        who = describe_sign_offs(shown_sign_off(each) for each in stored if each["verdict"] == "rejected")
        return f'As id {row["id"]}, this row was {who}, with the reason "{row["retraction_reason"]}".'


class _RejectedRow(FindingRow):
    head: int
    """The paper that it would show under now."""


def _confirmed(sign_offs: Sequence[SignOffRow]) -> dict[FlagCode, list[str]]:
    people: dict[FlagCode, list[str]] = {}
    for sign_off in sign_offs:
        codes = stored_list(sign_off["flag_codes"])
        for code in FLAG_TEXTS:
            if code in codes:
                people.setdefault(code, []).append(sign_off["reviewer"])
    return people


def lapse_sign_offs(writer: Writer, kind: AnyKind, row_id: int, present: FindingRow | None) -> list[str]:
    """Withdraw the sign-offs of a row that has changed, or that is gone if `present` is None. Return a warning."""
    sha256 = row_sha256(present) if present else None
    lapsed = [each for each in stored_sign_offs(writer, kind, row_id) if each["row_sha256"] != sha256]
    if not lapsed:
        return []
    for sign_off in lapsed:
        writer.retract("sign_offs", sign_off, "The row was changed." if present else "The row was withdrawn.")
    return [f"The row had been {describe_sign_offs(map(shown_sign_off, lapsed))}. That sign-off has lapsed."]
