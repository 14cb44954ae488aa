"""Withdraw a mistaken row, and read the history."""

from typing import Literal, NamedTuple, cast

from citeproof.kinds import KINDS, KindName
from citeproof.model.history import (
    ChainProblem,
    ChainState,
    EntrySubject,
    FileProblem,
    HistoryEntry,
    HistoryPage,
    Retraction,
    RetractionResult,
)
from citeproof.model.states import KnownWayIn
from citeproof.review.findings.sign_offs import lapse_sign_offs
from citeproof.review.identification.imports import after_withdrawal
from citeproof.review.identification.searches import clear_removals
from citeproof.review.papers import find_paper_id
from citeproof.review.results import Cap, paging
from citeproof.review.screening.ways_in import override_warnings
from citeproof.review.synthesis.grading import stored_grades
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.history import KNOWN_WAY_IN, IntegrityViolation, Row, changed_columns, parsed
from citeproof.store.review_file import Reader, ReviewFile
from citeproof.store.rows import HistoryRow, RetractableRow, ScreeningRow
from citeproof_shared.errors import UserError

Retractable = Literal[
    "search",
    "import",
    "dedup",
    "dedup_decision",
    "screening",
    "study_link",
    KindName,
    "doi_check",
    "synthesis",
    "grade",
]
Kind = Literal[Retractable, "duplicate", "review", "protocol", "sign_off"]
HEAD_NOTE = "Keep the head hash elsewhere: only such a copy can show that the whole chain was rewritten."


class _RetractableTable(NamedTuple):
    table: str
    where_id_is_shown: str
    summary_columns: tuple[str, ...]
    """The columns that tell a person which row is meant."""


_RETRACTABLE = {
    "search": _RetractableTable("searches", "search_id from prisma_status", ("source", "date_run", "hits")),
    "dedup": _RetractableTable("dedup", "dedup_id from prisma_status", ("duplicates_removed", "method")),
    "import": _RetractableTable("imports", "import_id from prisma_status", ("name", "format", "records")),
    "dedup_decision": _RetractableTable(
        "dedup_decisions", "id from review_history", ("record_a", "record_b", "decision")
    ),
    "screening": _RetractableTable(
        "screening", "decision_id from screening_list", ("paper_ref", "stage", "reviewer", "decision")
    ),
    "study_link": _RetractableTable("study_links", "link_id from study_link or review_history", ("paper_ref", "study")),
    **{
        name: _RetractableTable(kind.table, kind.where_id_is_shown, kind.summary_columns)
        for name, kind in KINDS.items()
    },
    "doi_check": _RetractableTable("doi_checks", "id from review_history", ("doi", "status", "retracted")),
    "synthesis": _RetractableTable("syntheses", "synthesis_id from synthesis_table", ("outcome", "measure", "model")),
    "grade": _RetractableTable("grades", "grade_id from synthesis_table as json", ("synthesis_id", "outcome")),
}
_TABLE_OF_KIND = {
    **{kind: retractable.table for kind, retractable in _RETRACTABLE.items()},
    "duplicate": "duplicates",
    "review": "review",
    "protocol": "protocol",
    "sign_off": "sign_offs",
}
_KIND_OF_TABLE = {table: kind for kind, table in _TABLE_OF_KIND.items()}
_INTERNAL_COLUMNS = {
    "id",
    "paper_id",
    "position",
    "decision_position",
    "updated_at",
    "quote_spans",
    "quote_flags",
    "numbers",
    "number_flags",
    "source_locator",
    "source_key",
    "synthesis_key",
    "row_sha256",
    *(column for kind in KINDS.values() for column in kind.internal_columns),
}


def retract(file: ReviewFile, kind: Retractable, row_id: int, reason: str) -> RetractionResult:
    """Withdraw a row. It no longer counts, but stays in the file and in the history."""
    table, where_id_is_shown, _ = _RETRACTABLE[kind]
    with file.writing() as writer:
        row = writer.select_one(RetractableRow, f"select * from {table} where id = ?", row_id)
        if row is None:
            raise UserError("invalid_id", f"No row of kind {kind} has the id {row_id}. Take the {where_id_is_shown}.")
        if row["retracted_at"]:
            raise UserError(
                "already_retracted",
                f"id {row_id} was retracted at {row['retracted_at']}. To restore it, record it anew.",
            )
        withdrawn = writer.retract(table, row, reason)
        warnings = []
        if kind in ("search", "import"):
            warnings = after_withdrawal(writer, kind, withdrawn)
        elif kind == "screening":
            warnings = override_warnings(writer, [cast(ScreeningRow, row)], "withdrew")
        elif kind in KINDS:
            warnings = lapse_sign_offs(writer, KINDS[kind], row_id, None)
        elif kind == "dedup_decision":
            warnings = clear_removals(writer, "a decision on duplicates was withdrawn")
        elif kind == "synthesis" and (grade := stored_grades(writer).get(row_id)):
            writer.retract("grades", grade, reason)
            warnings = ["Its GRADE judgement was withdrawn with it. The history keeps both."]
    return {"ok": True, **_retraction(kind, withdrawn), "warnings": warnings}


def retractions(reader: Reader) -> list[Retraction]:
    """Return every withdrawn row, by kind."""
    found = []
    for kind, retractable in _RETRACTABLE.items():
        rows = reader.rows(f"select * from {retractable.table} where retracted_at is not null order by id")
        found += [_retraction(kind, row) for row in rows]
    return found


def _retraction(kind: str, row: Row) -> Retraction:
    return {
        "kind": kind,
        "id": row["id"],
        "record": {column: row[column] for column in _RETRACTABLE[kind].summary_columns},
        "reason": row["retraction_reason"],
        "retracted_at": row["retracted_at"],
    }


def chain_state(reader: Reader, cap: Cap) -> ChainState:
    """Replay the history, and say whether it is whole and accounts for every row."""
    length, head_hash = reader.head()
    violations = reader.breaches()
    return {
        "chain_length": length,
        "head_hash": head_hash,
        "intact": not violations,
        "problem_count": len(violations),
        "problems": [
            ChainProblem(table=each.table, row_id=each.row_id, problem=each.problem) for each in cap(violations)
        ],
    }


def edits(reader: Reader) -> list[FileProblem]:
    """Return each sign of an edit outside CiteProof, with the paper that its row was recorded for."""
    return [
        {
            "kind": _KIND_OF_TABLE.get(violation.table, violation.table),
            "id": violation.row_id,
            "paper_ref": _recorded_paper(reader, violation),
            "status": "edited",
            "note": f"In the review file, {violation}.",
        }
        for violation in reader.breaches()
    ]


def _recorded_paper(reader: Reader, violation: IntegrityViolation) -> str | None:
    if not violation.row_id:
        return None
    query = "select after from history where table_name = ? and row_id = ? order by id desc limit 1"
    states = reader.column(query, violation.table, violation.row_id)
    return parsed(states[0]).get("paper_ref") if states else None


class _EntryRow(HistoryRow):
    known_way_in: KnownWayIn


def read_history(
    reader: Reader, kind: Kind | None, row_id: int | None, ref: PaperRef | None, limit: int, offset: int
) -> HistoryPage:
    """List the changes, newest first, without those that only number papers, note sources or link duplicates."""
    if row_id is not None and kind is None:
        raise UserError("invalid_kind", "kind is required with id, because each kind of row is numbered by itself.")
    tables = [_TABLE_OF_KIND[kind]] if kind else [table for table in _KIND_OF_TABLE if table != "duplicates"]
    quoted_tables = ", ".join(f"'{table}'" for table in tables)
    matching = f"""
        history where table_name in ({quoted_tables}) and (?1 is null or row_id = ?1)
        and (?2 is null or json_valid(after) and (
            json_extract(after, '$.paper_id') in (select id from papers where coalesce(merged_into, id) = ?2)
            or json_extract(after, '$.doi') = ?3
        ))
    """
    parameters = (row_id, find_paper_id(reader, ref), str(ref)) if ref else (row_id, None, None)
    (total,) = reader.column(f"select count(*) from {matching}", *parameters)
    query = f"select *, {KNOWN_WAY_IN} as known_way_in from {matching} order by id desc limit ?4 offset ?5"
    rows = reader.select(_EntryRow, query, *parameters, limit, offset)
    page = paging(offset, len(rows), total)
    cap = Cap()
    return {
        "ok": True,
        "entries": [_entry(row) for row in rows],
        "count": len(rows),
        "total": total,
        **chain_state(reader, cap),
        **page,
        "truncated": page["truncated"] or cap.truncated,
        "note": HEAD_NOTE,
    }


def _entry(row: _EntryRow) -> HistoryEntry:
    before = parsed(row["before"])
    after = parsed(row["after"])
    changed = [column for column in changed_columns(before, after) if column not in _INTERNAL_COLUMNS]
    subject = {column: after[column] for column in EntrySubject.__annotations__ if column in after}
    return {
        "entry": row["id"],
        "at": row["at"],
        "tool": row["tool"],
        "client": row["client"],
        "way_in": row["known_way_in"],
        "way_in_recorded": row["way_in"] is not None,
        "action": _action(before, after),
        "kind": _KIND_OF_TABLE[row["table_name"]],
        "id": row["row_id"],
        **cast(EntrySubject, subject),
        "before": {column: before.get(column) for column in changed} if before else None,
        "after": {column: after[column] for column in changed},
        "hash": row["hash"],
    }


def _action(before: Row, after: Row) -> Literal["added", "changed", "retracted"]:
    if after.get("retracted_at"):
        return "retracted"
    return "changed" if before else "added"
