"""Keep a review whole in its one file, and refuse a write-ahead log that belongs to another file.

SQLite first saves each change in a log beside the file. Left to itself, it moves the changes into the file only when
the last program closes it. It also applies any log that it finds, whichever file that log was written for.
"""

import os
import sqlite3
import struct
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from citeproof.store import history
from citeproof_shared.database import connect_immutable, connect_read_only
from citeproof_shared.errors import UserError

_WAIT_FOR_READERS_SECONDS = 0.05
"""How long a write waits for readers to finish. That outlasts a lookup, but not a report."""
_WAIT_FOR_CHECKPOINT_SECONDS = 10.0
"""How long it waits for another program that is moving the log, and may have begun before this write."""
_PAUSE_SECONDS = 0.005
_OTHER_CHECKPOINT_RUNNING = -1

# The layout is that of https://www.sqlite.org/fileformat.html#the_write_ahead_log.
_LOG_HEADER = struct.Struct(">8xI20x")
_FRAME_HEADER = struct.Struct(">II16x")
_PAGE_WITH_THE_SIZE = 1


class _FileState(NamedTuple):
    """What changes when a file is written or replaced."""

    inode: int
    size: int
    modified: int
    changed: int


_fitting_states: dict[Path, _FileState] = {}
"""The state in which each file last fitted its log. While a file stays so, the dear check is not repeated."""


def log_of(path: Path) -> Path:
    """Return where SQLite keeps this file's log."""
    return path.with_name(f"{path.name}-wal")


def has_log(path: Path) -> bool:
    """Return whether a log with something in it lies beside the file."""
    try:
        return log_of(path).stat().st_size > 0
    except OSError:
        return False


def empty_log(connection: sqlite3.Connection, path: Path, *, wait: bool) -> None:
    """Move the log's changes into the file. Only a reader in the middle of a transaction holds them back.

    A failure is not raised, because the changes are safe in the log and the next call tries again.
    """
    started = time.monotonic()
    with suppress(sqlite3.DatabaseError, OSError):
        connection.execute("pragma busy_timeout = 0")
        while has_log(path):
            _, logged, moved = connection.execute("pragma wal_checkpoint(truncate)").fetchone()
            if logged == _OTHER_CHECKPOINT_RUNNING:
                patience = _WAIT_FOR_CHECKPOINT_SECONDS
            elif moved < logged:
                patience = _WAIT_FOR_READERS_SECONDS
            else:
                break
            if not wait or time.monotonic() - started > patience:
                break
            time.sleep(_PAUSE_SECONDS)
        _fitting_states[path] = _state(path)


def refuse_foreign_log(path: Path) -> None:
    """Refuse a file that was put in the place of another whose log is still there. Neither is changed."""
    if not has_log(path):
        return
    state = _state(path)
    if _fitting_states.get(path) == state:
        return
    # A file that changes during the check is being written by a program that is using this log.
    if _is_log_foreign(path) and _state(path) == state:
        log = log_of(path).name
        raise UserError(
            "review_unavailable",
            f"{path.name} was replaced, and {log} beside it is the leftover log of the file that was there before. "
            "Opening them together would mix two reviews, so both were left untouched. "
            f"To use the present file, close every program that has it open, and move {log} and {path.name}-shm "
            "to another folder. Keep the log if you still have the earlier file: it holds that file's last changes.",
        )
    _fitting_states[path] = state


def _state(path: Path) -> _FileState:
    stat = path.stat()
    return _FileState(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


def _is_log_foreign(path: Path) -> bool:
    """Return whether the file is a sound review alone, and its log does not go on from it."""
    try:
        with _database(connect_read_only(path)) as together, _database(connect_immutable(path)) as alone:
            if not _was_logged_for_larger_file(path) and _goes_on_from(together, alone):
                return False
    except sqlite3.DatabaseError as error:
        if not _is_damage(error):
            return False  # Opening the file names this fault.
    # A file that has taken in a part of its own log is not sound without the rest.
    return _is_sound_alone(path)


def _was_logged_for_larger_file(path: Path) -> bool:
    """Return whether the log's first transaction leaves the file's size alone, and yet states a larger one.

    No query shows this, because SQLite passes over the pages that lie beyond the file's end.
    """
    with suppress(FileNotFoundError, struct.error), log_of(path).open("rb") as log:
        (page_size,) = _LOG_HEADER.unpack(log.read(_LOG_HEADER.size))
        while True:
            page, pages_at_commit = _FRAME_HEADER.unpack(log.read(_FRAME_HEADER.size))
            if page == _PAGE_WITH_THE_SIZE:
                return False
            if pages_at_commit:
                return bool(pages_at_commit * page_size > path.stat().st_size)
            log.seek(page_size, os.SEEK_CUR)
    return False


def _goes_on_from(together: Database, alone: Database) -> bool:
    together.execute("begin")
    newest = history.head(together)
    own_newest = history.head(alone)
    if not together.execute("select 1 from history where id = ? and hash = ?", own_newest).fetchone():
        return False
    if not is_sound(together):
        return False
    # Entries that only the log has must come with their rows. Without such entries, a change is an edit.
    return newest == own_newest or _edited_rows(together) <= _edited_rows(alone)


def is_sound(db: Database) -> bool:
    """Return whether SQLite finds no damage in the file."""
    verdict: str = db.execute("pragma integrity_check(1)").fetchone()[0]
    return verdict == "ok"


def _is_sound_alone(path: Path) -> bool:
    try:
        with _database(connect_immutable(path)) as alone:
            return is_sound(alone) and history.head(alone)[0] > 0
    except sqlite3.DatabaseError:
        return False


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _edited_rows(db: Database) -> set[tuple[str, int]]:
    return {(found.table, found.row_id) for found in history.breaches(db) if found.row_id is not None}


@contextmanager
def _database(connection: sqlite3.Connection) -> Iterator[Database]:
    with closing(connection):
        yield Database(connection, execute_plugins=False)
