"""Cheap signs that a PDF, or Zotero's database, may have changed."""

import hashlib
import os
from pathlib import Path

from zotero_fulltext.config import Config
from zotero_fulltext.zotero.attachments import database_files


def zotero_state(config: Config) -> object:
    """Return a value that changes whenever what is read from Zotero may have, or the top of a folder has."""
    return config, [pdf_state(file) for file in source_files(config)]


def source_files(config: Config) -> list[Path]:
    """Return the files of Zotero's database, and the folders."""
    zotero = config.zotero_data_directory
    return [*(database_files(zotero) if zotero else []), *config.folders]


def pdf_state(path: Path | None) -> str | None:
    """Return a value that changes whenever the file may have, or None if there is no file.

    It is a hash, so that the index holds no path.
    """
    if path is None:
        return None
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    size_and_times = f" {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
    return hashlib.sha256(os.fsencode(path) + size_and_times).hexdigest()[:16]
