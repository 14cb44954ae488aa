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


@contextmanager
def snapshot(database: Path, scratch: Path | None) -> Iterator[sqlite3.Connection]:
    """The copy is made in `scratch`, or else in the system's temporary folder."""
    if not os.path.isfile(database):
        raise UserError("zotero_unreadable", f"{database} is not there. Check zotero_data_directory, and its drive.")
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        copy = Path(folder) / database.name
        _copy_when_still(database, copy)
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


def _copy_when_still(database: Path, copy: Path) -> None:
    for attempt in range(_ATTEMPTS):
        before = _state(database)
        for suffix in _SUFFIXES:
            Path(f"{copy}{suffix}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{database}{suffix}", f"{copy}{suffix}")
        if copy.exists() and _state(database) == before:
            return
        time.sleep(0.05 * 1.8**attempt)
    raise UserError(
        "zotero_busy", f"{database} kept changing while it was read. Wait until Zotero has synced, then run this again."
    )


def _state(database: Path) -> list[tuple[int, int, bytes] | None]:
    """The headers hold SQLite's change counters, which also move when the clock is too coarse to show a write."""
    state: list[tuple[int, int, bytes] | None] = []
    for path in (Path(f"{database}{suffix}") for suffix in _SUFFIXES):
        try:
            with path.open("rb") as file:
                status = path.stat()
                state.append((status.st_size, status.st_mtime_ns, file.read(100)))
        except FileNotFoundError:
            state.append(None)
    return state
