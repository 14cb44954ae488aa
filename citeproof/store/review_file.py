"""The one door to a review file: every read sees one state, and every write is whole and in the history."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from citeproof.store import history
from citeproof.store.history import Author, Row
from citeproof.store.schema import APPLICATION_ID, FORMAT_VERSION, migrations
from citeproof_shared.database import connect
from citeproof_shared.errors import UserError


class Reader:
    def __init__(self, db: Database) -> None:
        self._db = db

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return list(self._db.query(sql, parameters))

    def row(self, sql: str, *parameters: object) -> Row | None:
        return next(iter(self.rows(sql, *parameters)), None)


class Writer(Reader):
    def __init__(self, db: Database, author: Author) -> None:
        super().__init__(db)
        self._author = author

    def save(self, table: str, values: Row, replacing: Row | None = None) -> Row:
        """Add a row, or change the row `replacing`. Lists and dicts are stored as JSON."""
        rows = self._db.table(table)
        if replacing:
            rows.update(replacing["id"], values)
        saved: Row = rows.get(replacing["id"] if replacing else rows.insert(values).last_rowid or 0)
        history.append(self._db, self._author, table, replacing, saved)
        return saved


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    with _opened(path) as db, _transaction(db, "deferred"):
        yield Reader(db)


@contextmanager
def writing(path: Path, author: Author, *, create: bool = False) -> Iterator[Writer]:
    # A transaction that starts as a reader and then writes fails at once under contention, whatever the timeout.
    with _opened(path, create=create) as db, _transaction(db, "immediate"):
        yield Writer(db, author)


@contextmanager
def _transaction(db: Database, mode: str) -> Iterator[None]:
    """Closing the connection rolls back whatever was not committed."""
    db.execute(f"begin {mode}")
    yield
    db.execute("commit")


@contextmanager
def _opened(path: Path, *, create: bool = False) -> Iterator[Database]:
    try:
        with closing(connect(path)) as connection:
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
        remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if remedy is None:
            raise
        raise UserError("review_unavailable", f"Nothing was saved or changed. {remedy}") from error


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
