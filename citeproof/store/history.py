"""The chain of changes. Each entry's hash covers the entry and the hash before it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from citeproof.store.schema import RECORDED_TABLES, definitions
from citeproof_shared.stamps import now, sha256_text

Row = dict[str, Any]
_RECORD_COLUMNS = """
    id, line, doi, pmid, year, title_alias, title, authors, journal, volume, issue, pages, ris_type, accession, url,
    keywords, abstract
"""


@dataclass(frozen=True)
class Author:
    tool: str
    client: str


@dataclass(frozen=True)
class IntegrityViolation:
    """A sign that the file was edited outside CiteProof."""

    table: str
    row_id: int | None
    """None where it is about the whole table."""
    problem: str

    def __str__(self) -> str:
        row = "" if self.row_id is None else f"row {self.row_id} of "
        return f"{row}{self.table} {self.problem}"


def head(db: Database) -> tuple[int, str]:
    """The id and hash of the newest entry."""
    newest: tuple[int, str] | None = db.execute("select id, hash from history order by id desc limit 1").fetchone()
    return newest or (0, "")


def append(db: Database, author: Author, table: str, before: Row | None, after: Row) -> None:
    last_id, last_hash = head(db)
    entry = [last_id + 1, now(), author.tool, author.client, table, after["id"], before and _json(before), _json(after)]
    db.execute(
        "insert into history values (?, ?, ?, ?, ?, ?, ?, ?, ?)", [*entry, sha256_text(_json([last_hash, *entry]))]
    )


def breaches(db: Database) -> Iterator[IntegrityViolation]:
    """Replays the chain, then compares every row of the file with the state in which the chain leaves it."""
    present = dict(db.execute("select name, sql from sqlite_master").fetchall())
    for name, view in definitions().items():
        if name not in present or view not in (None, present[name]):
            yield IntegrityViolation(
                name, None, f"was {'redefined' if name in present else 'dropped'} outside CiteProof"
            )
    if not present.keys() >= {"history", "imports", "records"}:
        return
    states: dict[str, dict[int, str]] = {}
    last_hash = ""
    for *entry, own_hash in db.execute("select * from history order by id"):
        entry_id, _, _, _, table, row_id, before, after = entry
        if sha256_text(_json([last_hash, *entry])) != own_hash:
            yield IntegrityViolation("history", entry_id, "was changed, or the entry before it was changed or removed")
        rows = states.setdefault(table, {})
        if before != rows.get(row_id) and _differ(before, rows.get(row_id)):
            yield IntegrityViolation(table, row_id, f"was edited outside CiteProof before history entry {entry_id}")
        rows[row_id], last_hash = after, own_hash
    for table in RECORDED_TABLES:
        yield from _differences(db, table, states.get(table, {}))
    recorded = dict(db.execute("select id, records_sha256 from imports").fetchall())
    for import_id in sorted({*recorded, *(row[0] for row in db.execute("select distinct import_id from records"))}):
        if records_hash(db, import_id) != recorded.get(import_id):
            yield IntegrityViolation(
                "imports", import_id, "has records that were edited, added or deleted outside CiteProof"
            )


def records_hash(db: Database, import_id: int) -> str:
    """An import may have half a million records, too many for an entry each."""
    digest = hashlib.sha256()
    for row in db.execute(f"select {_RECORD_COLUMNS} from records where import_id = ? order by id", [import_id]):
        digest.update(_json(row).encode("utf-8") + b"\n")
    return digest.hexdigest()


def _differ(one: str | None, other: str | None) -> bool:
    """A column that a migration has added is empty in the earlier state."""
    first, second = (
        {column: value for column, value in parsed(state).items() if value is not None} for state in (one, other)
    )
    return first != second or not first


def _differences(db: Database, table: str, recorded: dict[int, str]) -> Iterator[IntegrityViolation]:
    for row in db.table(table).rows:
        state = recorded.pop(row["id"], None)
        if state is None:
            yield IntegrityViolation(table, row["id"], "was added outside CiteProof")
        elif state != _json(row) and (changed := changed_columns(parsed(state), row)):
            yield IntegrityViolation(table, row["id"], f"was edited outside CiteProof: {', '.join(changed)}")
    yield from (IntegrityViolation(table, row_id, "was deleted") for row_id in recorded)


def changed_columns(before: Row, after: Row) -> list[str]:
    return [column for column in after if before.get(column) != after[column]]


def parsed(state: str | None) -> Row:
    """An entry's `before` or `after`. Empty where there is none, or an edit has left no JSON object."""
    try:
        row = json.loads(state or "{}")
    except (ValueError, TypeError):
        return {}
    return row if isinstance(row, dict) else {}


_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"), default=repr).encode
