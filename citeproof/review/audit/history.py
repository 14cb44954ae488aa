"""Withdraw a mistaken row, and read the history."""

from dataclasses import asdict
from typing import Literal

from citeproof.review.identification.imports import after_withdrawal
from citeproof.review.identification.searches import clear_removals
from citeproof.review.papers import find_paper_id
from citeproof.review.results import Cap, paging
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.history import Row, changed_columns, parsed
from citeproof.store.review_file import Reader, ReviewFile
from citeproof_shared.errors import UserError

Retractable = Literal[
    "search", "import", "dedup", "dedup_decision", "screening", "study_link", "evidence", "claim", "rob", "doi_check"
]
Kind = Literal[Retractable, "duplicate", "review", "protocol"]

# A kind's table, where its id is shown, and the columns that tell a person which row is meant.
_RETRACTABLE = {
    "search": ("searches", "search_id from prisma_status", ("source", "date_run", "hits")),
    "dedup": ("dedup", "dedup_id from prisma_status", ("duplicates_removed", "method")),
    "import": ("imports", "import_id from prisma_status", ("name", "format", "records")),
    "dedup_decision": ("dedup_decisions", "id from review_history", ("record_a", "record_b", "decision")),
    "screening": ("screening", "decision_id from screening_list", ("paper_ref", "stage", "reviewer", "decision")),
    "study_link": ("study_links", "link_id from study_link or review_history", ("paper_ref", "study")),
    "evidence": ("evidence", "evidence_id from evidence_table as json", ("paper_ref", "outcome", "result_label")),
    "claim": ("claims", "claim_id from claim_record or review_history", ("paper_ref", "claim_text", "label")),
    "rob": ("risk_of_bias", "judgement_ids from rob_summary", ("paper_ref", "outcome", "domain", "judgement")),
    "doi_check": ("doi_checks", "id from review_history", ("doi", "status", "retracted")),
}
_TABLES = {kind: table for kind, (table, _, _) in _RETRACTABLE.items()} | {
    "duplicate": "duplicates",
    "review": "review",
    "protocol": "protocol",
}
_KINDS = {table: kind for kind, table in _TABLES.items()}
_BOOKKEEPING = frozenset(
    [
        *("id", "paper_id", "position", "decision_position", "updated_at", "quote_spans", "source_locator"),
        *("source_key", "result_key", "claim_key", "outcome_key"),
    ]
)
HEAD_NOTE = "Keep the head hash elsewhere: only such a copy can show that the whole chain was rewritten."


def retract(file: ReviewFile, kind: Retractable, row_id: int, reason: str) -> Row:
    table, where, _ = _RETRACTABLE[kind]
    with file.writing() as writer:
        row = writer.row(f"select * from {table} where id = ?", row_id)
        if row is None:
            raise UserError("invalid_id", f"No row of kind {kind} has the id {row_id}. Take the {where}.")
        if row["retracted_at"]:
            raise UserError(
                "already_retracted",
                f"id {row_id} was retracted at {row['retracted_at']}. To restore it, record it anew.",
            )
        row = writer.retract(table, row, reason)
        warnings = after_withdrawal(writer, kind, row) if kind in ("search", "import") else []
        warnings += clear_removals(writer, "a decision on duplicates was withdrawn") if kind == "dedup_decision" else []
    return _retraction(kind, row) | {"warnings": warnings}


def retractions(reader: Reader) -> list[Row]:
    return [
        _retraction(kind, row)
        for kind, (table, _, _) in _RETRACTABLE.items()
        for row in reader.rows(f"select * from {table} where retracted_at is not null order by id")
    ]


def _retraction(kind: str, row: Row) -> Row:
    return {
        "kind": kind,
        "id": row["id"],
        "record": {name: row[name] for name in _RETRACTABLE[kind][2]},
        "reason": row["retraction_reason"],
        "retracted_at": row["retracted_at"],
    }


def chain_state(reader: Reader, cap: Cap) -> Row:
    length, head_hash = reader.head()
    breaches = reader.breaches()
    return {
        "chain_length": length,
        "head_hash": head_hash,
        "intact": not breaches,
        "problem_count": len(breaches),
        "problems": list(map(asdict, cap(breaches))),
    }


def edits(reader: Reader) -> list[Row]:
    """Each sign of an edit outside CiteProof, with the paper that its row was recorded for."""
    found = []
    for breach in reader.breaches():
        query = "select after from history where table_name = ? and row_id = ? order by id desc limit 1"
        state = parsed(next(iter(reader.column(query, breach.table, breach.row_id)), None) if breach.row_id else None)
        named = {"kind": _KINDS.get(breach.table, breach.table), "id": breach.row_id}
        found.append(
            named | {"paper_ref": state.get("paper_ref"), "status": "edited", "note": f"In the review file, {breach}."}
        )
    return found


def read_history(
    reader: Reader, kind: Kind | None, row_id: int | None, ref: PaperRef | None, limit: int, offset: int
) -> Row:
    """Newest first, and without the entries that only number papers, note their sources or link duplicates."""
    if row_id is not None and kind is None:
        raise UserError("invalid_kind", "kind is required with id, because each kind of row is numbered by itself.")
    tables = [_TABLES[kind]] if kind else [table for table in _KINDS if table != "duplicates"]
    matching = f"""
        history where table_name in ({", ".join(f"'{table}'" for table in tables)}) and (?1 is null or row_id = ?1)
        and (?2 is null or json_valid(after) and (
            json_extract(after, '$.paper_id') in (select id from papers where coalesce(merged_into, id) = ?2)
            or json_extract(after, '$.doi') = ?3
        ))
    """
    parameters, cap = (row_id, ref and find_paper_id(reader, ref), ref and str(ref)), Cap()
    (total,) = reader.column(f"select count(*) from {matching}", *parameters)
    rows = reader.rows(f"select * from {matching} order by id desc limit ?4 offset ?5", *parameters, limit, offset)
    page = paging(offset, len(rows), total)
    return {
        "entries": list(map(_entry, rows)),
        "count": len(rows),
        "total": total,
        **chain_state(reader, cap),
        **page,
        "truncated": page["truncated"] or cap.truncated,
        "note": HEAD_NOTE,
    }


def _entry(row: Row) -> Row:
    """`before` and `after` hold the columns that changed."""
    before, after = parsed(row["before"]), parsed(row["after"])
    changed = [column for column in changed_columns(before, after) if column not in _BOOKKEEPING]
    return {
        "entry": row["id"],
        **{name: row[name] for name in ("at", "tool", "client")},
        "action": "retracted" if after.get("retracted_at") else "changed" if before else "added",
        "kind": _KINDS[row["table_name"]],
        "id": row["row_id"],
        **{name: after[name] for name in ("paper_ref", "doi", "stage", "reviewer") if name in after},
        "before": {column: before.get(column) for column in changed} if before else None,
        "after": {column: after[column] for column in changed},
        "hash": row["hash"],
    }
