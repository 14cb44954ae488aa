"""SQLite connections. Tools run on worker threads, so each call opens its own."""

import sqlite3
from pathlib import Path

BUSY_SECONDS = 30
"""How long a connection waits for another writer."""
_MEMORY_MAP_BYTES = 1 << 30


def connect(path: Path) -> sqlite3.Connection:
    """Open a connection that begins no transaction by itself, waits for other writers and enforces foreign keys."""
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
    connection.execute("pragma foreign_keys = on")
    return connection


def connect_immutable(path: Path) -> sqlite3.Connection:
    """Open a file that is never changed, for reading. The connection takes no locks and leaves no side files."""
    connection = sqlite3.connect(f"{_uri(path)}?mode=ro&immutable=1", uri=True)
    connection.execute(f"pragma mmap_size = {_MEMORY_MAP_BYTES}")
    return connection


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Open a file together with its write-ahead log, and change neither, not even on closing."""
    return sqlite3.connect(f"{_uri(path)}?mode=ro", uri=True, timeout=BUSY_SECONDS, isolation_level=None)


def _uri(path: Path) -> str:
    address = path.absolute().as_uri().removeprefix("file:")
    if not address.startswith("///"):
        # The empty authority keeps a UNC path's server out of the URI's host part, where SQLite refuses it.
        address = f"//{address}"
    return f"file:{address}"
