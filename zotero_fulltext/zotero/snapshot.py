"""Read a database that Zotero may hold locked, by way of a copy.

Opening the original read-only fails on the lock or leaves side files behind, and opening it as immutable misses the
commits in its write-ahead log.
"""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from citeproof_shared.errors import UserError

_SUFFIXES = ("", "-wal", "-journal")
_ATTEMPTS = 8
_FIRST_WAIT_SECONDS = 0.05
_WAIT_GROWTH = 1.8
_HEADER_BYTES = 100

_FileState = tuple[int, int, bytes] | None
"""A file's size, time and header, or None if it is not there."""


@contextmanager
def snapshot(database: Path, scratch: Path | None) -> Iterator[sqlite3.Connection]:
    """Open a checked copy of the database, made in `scratch` or else in the system's temporary folder."""
    if not os.path.isfile(database):
        raise UserError("zotero_unreadable", f"{database} is not there. Check zotero_data_directory, and its drive.")
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        copy = Path(folder) / database.name
        _copy_while_unchanged(database, copy)
        try:
            with closing(sqlite3.connect(copy)) as connection:
                connection.text_factory = lambda data: data.decode("utf-8", "replace")
                verdict = connection.execute("pragma quick_check(1)").fetchone()[0]
                if verdict != "ok":
                    raise sqlite3.DatabaseError(verdict)
                yield connection
        except sqlite3.DatabaseError as error:
            raise UserError(
                "zotero_unreadable",
                f"{database} is damaged or is not Zotero's database ({error}). "
                "Run Check Database Integrity in Zotero's Advanced settings.",
            ) from error


def _copy_while_unchanged(database: Path, copy: Path) -> None:
    """Copy the database with its log or journal, and again if any of them changed meanwhile."""
    for attempt in range(_ATTEMPTS):
        before = _state(database)
        for suffix in _SUFFIXES:
            Path(f"{copy}{suffix}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{database}{suffix}", f"{copy}{suffix}")
        if copy.exists() and _state(database) == before:
            return
        time.sleep(_FIRST_WAIT_SECONDS * _WAIT_GROWTH**attempt)
    raise UserError(
        "zotero_busy", f"{database} kept changing while it was read. Wait until Zotero has synced, then run this again."
    )


def _state(database: Path) -> list[_FileState]:
    return [_file_state(Path(f"{database}{suffix}")) for suffix in _SUFFIXES]


def _file_state(path: Path) -> _FileState:
    try:
        with path.open("rb") as file:
            status = path.stat()
            # The header holds SQLite's change counters, which also move when the clock is too coarse to show a write.
            return status.st_size, status.st_mtime_ns, file.read(_HEADER_BYTES)
    except FileNotFoundError:
        return None
