"""The one door to a review file: every read sees one state, and every write is whole and in the history."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from citeproof.store import history
from citeproof.store.history import Author, Row
from citeproof.store.schema import APPLICATION_ID, FORMAT_VERSION, migrations
from citeproof_shared.database import connect, connect_immutable
from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now


class Reader:
    def __init__(self, db: Database, review_id: str) -> None:
        self._db = db
        self.review_id = review_id
        """The file's name, which is right for a copied file too."""

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return list(self._db.query(sql, parameters))

    def row(self, sql: str, *parameters: object) -> Row | None:
        return next(iter(self.rows(sql, *parameters)), None)

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._db.execute(sql, parameters)]

    def pairs(self, sql: str, *parameters: object) -> dict[Any, Any]:
        """The second column by the first. Of rows with one key, the last counts."""
        return dict(self._db.execute(sql, parameters).fetchall())

    def head(self) -> tuple[int, str]:
        return history.head(self._db)

    def breaches(self) -> list[history.IntegrityViolation]:
        return list(history.breaches(self._db))


class Writer(Reader):
    def __init__(self, db: Database, review_id: str, author: Author) -> None:
        super().__init__(db, review_id)
        self._author = author

    def save(self, table: str, values: Row, replacing: Row | None = None) -> Row:
        """Add a row, or change the row `replacing`. Lists and dicts are stored as JSON."""
        before = replacing and self.row(f"select * from {table} where id = ?", replacing["id"])
        if before:
            # A row stays with the paper that it was recorded for, so that a merge can be undone.
            values = {column: value for column, value in values.items() if column not in ("paper_id", "paper_ref")}
        columns, marks = ", ".join(values), ", ".join("?" * len(values))
        if before:
            row_id = before["id"]
            self._db.execute(f"update {table} set ({columns}) = ({marks}) where id = ?", [*_cells(values), row_id])
        else:
            row_id = self._db.execute(f"insert into {table} ({columns}) values ({marks})", _cells(values)).lastrowid
        (saved,) = self.rows(f"select * from {table} where id = ?", row_id)
        history.append(self._db, self._author, table, before, saved)
        return saved | {
            column: replacing[column] for column in ("paper_id", "paper_ref") if replacing and column in replacing
        }

    def add_records(self, values: Row, records: Iterable[Row]) -> Row:
        """Save an import with its records, which are never changed."""
        (import_id,) = self.column("select coalesce(max(id), 0) + 1 from imports")
        for record in records:
            statement = f"insert into records (import_id, {', '.join(record)}) values (?{', ?' * len(record)})"
            self._db.conn.execute(statement, [import_id, *_cells(record)])
        return self.record(
            "imports", values | {"id": import_id, "records_sha256": history.records_hash(self._db, import_id)}
        )

    def record(self, table: str, values: Row, replacing: Row | None = None) -> Row:
        """Save a row that carries the time of its last change."""
        return self.save(table, values | {"updated_at": now()}, replacing)

    def retract(self, table: str, row: Row, reason: str) -> Row:
        """The row stays in its table and leaves the view `current_<table>`."""
        return self.save(table, {"retracted_at": now(), "retraction_reason": reason}, row)


def _cells(values: Row) -> list[object]:
    return [json.dumps(v, ensure_ascii=False) if isinstance(v, list | dict) else v for v in values.values()]


def stored_list(cell: str | None) -> list[str]:
    """A cell that was edited by hand into something else is shown as it stands."""
    try:
        items = json.loads(cell or "[]")
    except ValueError:
        items = None
    return [str(item) for item in items] if isinstance(items, list) else [str(cell)]


@dataclass(frozen=True)
class ReviewFile:
    path: Path
    author: Author

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        with _opened(self.path, to_read=True) as db, _transaction(db, "deferred"), _blaming_edits(db):
            yield Reader(db, self.path.stem)

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[Writer]:
        # A transaction that starts as a reader and then writes fails at once under contention, whatever the timeout.
        with _opened(self.path, create=create) as db, _transaction(db, "immediate"), _blaming_edits(db):
            yield Writer(db, self.path.stem, self.author)


@contextmanager
def _blaming_edits(db: Database) -> Iterator[None]:
    """An SQLite browser can put anything in any cell. That is the user's to mend, not a crash to report."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, sqlite3.OperationalError) as error:
        if _remedy(error) or (breach := next(history.breaches(db), None)) is None:
            raise
        raise UserError(
            "review_edited",
            f"The review holds a value that cannot be used: {breach}. "
            "review_history shows every such row and what it held. Put that back, or restore a backup.",
        ) from error


@contextmanager
def _transaction(db: Database, mode: str) -> Iterator[None]:
    """Closing the connection rolls back whatever was not committed."""
    db.execute(f"begin {mode}")
    yield
    db.execute("commit")


@contextmanager
def _opened(path: Path, *, create: bool = False, to_read: bool = False) -> Iterator[Database]:
    try:
        with closing(_copy_in_memory(path) if to_read and _is_archived(path) else connect(path)) as connection:
            db = Database(connection, execute_plugins=False)
            if create:
                db.execute(f"pragma application_id = {APPLICATION_ID}")
                db.enable_wal()
            if _version(db) < FORMAT_VERSION:
                with _transaction(db, "immediate"):
                    _version(db)  # A newer release may have upgraded the file while this one waited.
                    migrations.apply(db)
                    db.execute(f"pragma user_version = {FORMAT_VERSION}")
            yield db
    except sqlite3.DatabaseError as error:
        if (remedy := _remedy(error)) is None:
            raise
        raise UserError("review_unavailable", f"Nothing was saved or changed. {remedy}") from error


def _is_archived(path: Path) -> bool:
    """Even a reader of a file in WAL mode has to write beside it."""
    return not os.access(path.parent, os.W_OK) and not os.path.exists(f"{path}-wal")


def _copy_in_memory(path: Path) -> sqlite3.Connection:
    """A copy, because a file of an earlier version has to be upgraded to be read."""
    with closing(connect_immutable(path)) as original:
        original.backup(copy := connect(Path(":memory:")))
    return copy


def _remedy(error: Exception) -> str | None:
    return _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)


def _version(db: Database) -> int:
    if db.execute("pragma application_id").fetchone()[0] != APPLICATION_ID:
        raise UserError("review_unavailable", "The file is not a CiteProof review, and was left untouched.")
    version: int = db.execute("pragma user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise UserError(
            "review_unavailable", "A newer CiteProof wrote this review, and it was left untouched. Upgrade CiteProof."
        )
    return version


_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Another program is holding the review file. Close it there, then try again.",
    sqlite3.SQLITE_FULL: "The disk is full. Free some space, then try again.",
    sqlite3.SQLITE_IOERR: "The disk reported an error. Check it and its free space, then try again.",
    **dict.fromkeys(
        (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM),
        "The review file cannot be opened for writing. Check the permissions of CITEPROOF_MCP_HOME.",
    ),
    **dict.fromkeys(
        (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB), "The review file is damaged. Restore it from a backup."
    ),
}
