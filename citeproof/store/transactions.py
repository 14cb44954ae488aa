"""Open a review file for one transaction: upgrade it if need be, and turn SQLite's errors into refusals."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from citeproof.store import history
from citeproof.store.schema import APPLICATION_ID, FORMAT_VERSION, migrations
from citeproof.store.write_ahead_log import empty_log, log_of, refuse_foreign_log
from citeproof_shared.database import connect, connect_immutable
from citeproof_shared.errors import UserError

_DAMAGED = "The review file is damaged. Restore it from a backup."


@contextmanager
def read_transaction(path: Path) -> Iterator[Database]:
    """Give the file in one unchanging state."""
    with _opened(path, to_read=True) as db, _transaction(db, "deferred"), _blaming_edits(db):
        yield db


@contextmanager
def write_transaction(path: Path, *, create: bool) -> Iterator[Database]:
    """Give the file for changes that are committed together."""
    # A transaction that starts as a reader and then writes fails at once under contention, whatever the timeout.
    with _opened(path, create=create) as db, _transaction(db, "immediate"), _blaming_edits(db):
        yield db


@contextmanager
def _blaming_edits(db: Database) -> Iterator[None]:
    """Turn an error that an edited cell has caused into a refusal. An SQLite browser can put anything in any cell."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, sqlite3.OperationalError) as error:
        if _remedy(error):
            raise
        violation = next(history.breaches(db), None)
        if violation is None:
            raise
        raise UserError(
            "review_edited",
            f"The review holds a value that cannot be used: {violation}. "
            "review_history shows every such row and what it held. Put that back, or restore a backup.",
        ) from error


@contextmanager
def _transaction(db: Database, mode: str) -> Iterator[None]:
    """Commit at the end. After an error, `_opened` rolls everything back."""
    db.execute(f"begin {mode}")
    yield
    db.execute("commit")


@contextmanager
def _opened(path: Path, *, create: bool = False, to_read: bool = False) -> Iterator[Database]:
    with refusing_sqlite_errors():
        refuse_foreign_log(path)
        connection = _copy_in_memory(path) if to_read and is_archived(path) else connect(path)
        with closing(connection):
            db = Database(connection, execute_plugins=False)
            if create:
                db.execute(f"pragma application_id = {APPLICATION_ID}")
                db.enable_wal()
            if stored_version(db) < FORMAT_VERSION:
                _upgrade(db)
            try:
                yield db
            finally:
                # A reader does it too, because it may have held back what was written meanwhile.
                connection.rollback()
                empty_log(connection, path, wait=not to_read)


@contextmanager
def refusing_sqlite_errors(if_damaged: str = _DAMAGED) -> Iterator[None]:
    """Turn an error that the user can mend, such as a full disk, into a refusal."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        remedy = _remedy(error)
        if remedy is None:
            raise
        if remedy == _DAMAGED:
            remedy = if_damaged
        raise UserError("review_unavailable", f"Nothing was saved or changed. {remedy}") from error


def _upgrade(db: Database) -> None:
    with _transaction(db, "immediate"):
        stored_version(db)  # A newer release may have upgraded the file while this one waited.
        migrations.apply(db)
        db.execute(f"pragma user_version = {FORMAT_VERSION}")


def is_archived(path: Path) -> bool:
    """Return whether the file is in a read-only folder. Even a reader of a file in WAL mode has to write beside it."""
    return not os.access(path.parent, os.W_OK) and not os.path.exists(log_of(path))


def _copy_in_memory(path: Path) -> sqlite3.Connection:
    """Return a copy, because a file of an earlier version has to be upgraded to be read."""
    copy = connect(Path(":memory:"))
    with closing(connect_immutable(path)) as original:
        original.backup(copy)
    return copy


def _remedy(error: Exception) -> str | None:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return _REMEDIES.get(primary_code)


def stored_version(db: Database) -> int:
    """Return the file's format version. Another program's file, or a newer one, is refused."""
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
    **dict.fromkeys((sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB), _DAMAGED),
}
