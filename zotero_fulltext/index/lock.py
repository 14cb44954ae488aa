"""The right to write in an output folder: it must be ours, and one run has it at a time."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from citeproof_shared.errors import UserError
from zotero_fulltext.index.catalog import CATALOG
from zotero_fulltext.index.pointer import SCHEMA_VERSION, read_pointer, schema_version

_FOREIGN_PATHS = ("index/versions", "index/zotero_text_index.sqlite", "mapping-runs", "conversion-runs")
"""What another program leaves in its output folder."""


@contextmanager
def writing_to(root: Path) -> Iterator[Path]:
    """Hold the folder's lock and yield an empty scratch folder in it."""
    try:
        with _locked(root) as scratch:
            yield scratch
    except (OSError, sqlite3.OperationalError) as error:
        place = getattr(error, "filename", None) or root
        cause = getattr(error, "strerror", None) or error
        raise UserError(
            "file_unavailable",
            f"{place}: {cause}. The published index is whole. "
            "Check free space, permissions and the config's output_root, then run this again.",
        ) from error


@contextmanager
def _locked(root: Path) -> Iterator[Path]:
    refuse_foreign(root)
    root.mkdir(parents=True, exist_ok=True)
    # The operating system holds this lock for the process, so a killed run leaves none behind.
    lock = FileLock(root / ".pipeline.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(
            "already_running", f"Another command is already running and holds the lock on {root}. Wait for it."
        ) from None
    scratch = root / ".citeproof-scratch"
    try:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(exist_ok=True)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()


def refuse_foreign(root: Path) -> None:
    """Refuse an output folder that is unreadable, or that another program or a newer CiteProof wrote."""
    try:
        read_pointer(root)
    except UserError as error:
        if error.code in ("index_schema_unsupported", "database_unavailable"):
            raise UserError(error.code, f"output_root {root} was left untouched. {error.message}") from error
        generations = root / "index" / "generations"
        databases = [root / CATALOG, *generations.glob("*.sqlite")]
        if any(schema_version(path) > SCHEMA_VERSION for path in databases):
            raise UserError(
                "index_schema_unsupported",
                f"output_root {root} was left untouched. A newer CiteProof wrote it. Upgrade.",
            ) from error
        has_our_files = os.path.exists(generations) or os.path.exists(root / CATALOG)
        has_stray_pointer = error.code == "index_pointer_invalid" and not has_our_files
        if has_stray_pointer or any((root / name).exists() for name in _FOREIGN_PATHS):
            raise UserError(
                "index_schema_unsupported",
                f"output_root {root} holds another program's index and was left untouched. "
                "Set output_root to a new folder.",
            ) from error
