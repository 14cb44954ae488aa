"""The chain of changes. Each entry's hash covers the entry and the hash before it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from citeproof.model.states import WayIn
from citeproof_shared.stamps import now, sha256_text

if TYPE_CHECKING:
    from sqlite_utils import Database

Row = dict[str, Any]
"""A row of any table. `citeproof.store.rows` has the type of each."""

_RECORD_COLUMNS = """
    id, line, doi, pmid, year, title_alias, title, authors, journal, volume, issue, pages, ris_type, accession, url,
    keywords, abstract
"""
KNOWN_WAY_IN = """
    coalesce(way_in, case when client not like 'citeproof %' then 'mcp' when tool = 'import' then 'command'
        else 'unknown' end)
"""
"""SQL for an entry's way in. Where none was recorded, only the server gave a client another name than ours, and no
tool is called `import`. Any client could take our name, so that name alone tells nothing.
"""
_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"), default=repr).encode


@dataclass(frozen=True)
class Author:
    """The tool or command that makes a change, and the client that called it."""

    tool: str
    client: str
    way_in: WayIn = "python"
    """The server, the command or the page sets it. No argument of a call, and no client's name, bears on it."""


@dataclass(frozen=True)
class IntegrityViolation:
    """A sign that the file was edited outside CiteProof."""

    table: str
    row_id: int | None
    """The id of the edited row, or None if the whole table was changed."""
    problem: str

    def __str__(self) -> str:
        row = "" if self.row_id is None else f"row {self.row_id} of "
        return f"{row}{self.table} {self.problem}"


def head(db: Database) -> tuple[int, str]:
    """Return the id and the hash of the newest entry."""
    newest: tuple[int, str] | None = db.execute("select id, hash from history order by id desc limit 1").fetchone()
    return newest or (0, "")


def append(db: Database, author: Author, table: str, before: Row | None, after: Row) -> None:
    """Add the entry for one changed row."""
    last_id, last_hash = head(db)
    earlier_state = _json(before) if before else None
    entry = [last_id + 1, now(), author.tool, author.client, table, after["id"], earlier_state, _json(after)]
    own_hash = _entry_hash(last_hash, entry, author.way_in)
    db.execute("insert into history values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [*entry, own_hash, author.way_in])


def _entry_hash(last_hash: str, entry: list[object], way_in: str | None) -> str:
    """Hash an entry. One of format 7 or earlier has no way in, and keeps the hash that it had."""
    covered = [last_hash, *entry]
    if way_in is not None:
        covered.append(way_in)
    return sha256_text(_json(covered))


def breaches(db: Database) -> Iterator[IntegrityViolation]:
    """Replay the chain, then compare every row of the file with the state in which the chain leaves it."""
    from citeproof.store.schema import RECORDED_TABLES, definitions  # It loads sqlite-utils; see `ReviewFile`.

    present = dict(db.execute("select name, sql from sqlite_master").fetchall())
    yield from _changed_definitions(definitions(), present)
    if not present.keys() >= {"history", "imports", "records"}:
        return
    states: dict[str, dict[int, str]] = {}
    last_hash = ""
    for *entry, own_hash, way_in in db.execute("select * from history order by id"):
        entry_id, _, _, _, table, row_id, before, after = entry
        if _entry_hash(last_hash, entry, way_in) != own_hash:
            yield IntegrityViolation("history", entry_id, "was changed, or the entry before it was changed or removed")
        rows = states.setdefault(table, {})
        if _differ(before, rows.get(row_id)):
            yield IntegrityViolation(table, row_id, f"was edited outside CiteProof before history entry {entry_id}")
        rows[row_id] = after
        last_hash = own_hash
    for table in RECORDED_TABLES:
        yield from _changed_rows(db, table, states.get(table, {}))
    yield from _changed_imports(db)


def is_row_edited(db: Database, table: str, row_id: int) -> bool:
    """Return whether `breaches` would name this row. Only the row's own entries are replayed."""
    state = None
    query = "select before, after from history where table_name = ? and row_id = ? order by id"
    for before, after in db.execute(query, [table, row_id]):
        if _differ(before, state):
            return True
        state = after
    (row,) = db.query(f"select * from {table} where id = ?", [row_id])
    return _row_problem(row, state) is not None


def _changed_definitions(
    expected: Mapping[str, str | None], present: Mapping[str, str]
) -> Iterator[IntegrityViolation]:
    for name, view in expected.items():
        if name not in present:
            yield IntegrityViolation(name, None, "was dropped outside CiteProof")
        elif view not in (None, present[name]):
            yield IntegrityViolation(name, None, "was redefined outside CiteProof")


def _changed_rows(db: Database, table: str, recorded: dict[int, str]) -> Iterator[IntegrityViolation]:
    for row in db.table(table).rows:
        if problem := _row_problem(row, recorded.pop(row["id"], None)):
            yield IntegrityViolation(table, row["id"], problem)
    for row_id in recorded:
        yield IntegrityViolation(table, row_id, "was deleted")


def _row_problem(row: Row, state: str | None) -> str | None:
    """Say how a row differs from the state in which the history leaves it."""
    if state is None:
        return "was added outside CiteProof"
    if state == _json(row):
        return None
    changed = changed_columns(parsed(state), row)
    return f"was edited outside CiteProof: {', '.join(changed)}" if changed else None


def _changed_imports(db: Database) -> Iterator[IntegrityViolation]:
    recorded = dict(db.execute("select id, records_sha256 from imports").fetchall())
    with_records = [row[0] for row in db.execute("select distinct import_id from records")]
    for import_id in sorted({*recorded, *with_records}):
        if records_hash(db, import_id) != recorded.get(import_id):
            problem = "has records that were edited, added or deleted outside CiteProof"
            yield IntegrityViolation("imports", import_id, problem)


def records_hash(db: Database, import_id: int) -> str:
    """Hash the records of an import. It may have half a million, which are too many for an entry each."""
    digest = hashlib.sha256()
    for row in db.execute(f"select {_RECORD_COLUMNS} from records where import_id = ? order by id", [import_id]):
        digest.update(_json(row).encode("utf-8") + b"\n")
    return digest.hexdigest()


def _differ(one: str | None, other: str | None) -> bool:
    """Return whether two states of a row differ. A column that a migration has added is empty in the earlier one."""
    if one == other:
        return False
    filled = _filled_columns(one)
    return not filled or filled != _filled_columns(other)


def _filled_columns(state: str | None) -> Row:
    return {column: value for column, value in parsed(state).items() if value is not None}


def changed_columns(before: Row, after: Row) -> list[str]:
    """Return the columns of `after` that had another value, or none."""
    return [column for column in after if before.get(column) != after[column]]


def parsed(state: str | None) -> Row:
    """Return an entry's `before` or `after`. It is empty where there is none, or an edit has left no JSON object."""
    try:
        row = json.loads(state or "{}")
    except (ValueError, TypeError):
        return {}
    return row if isinstance(row, dict) else {}
