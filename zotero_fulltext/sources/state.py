"""Cheap signs that a PDF, or Zotero's database, may have changed."""

import hashlib
import os
from pathlib import Path

from zotero_fulltext.config import Config
from zotero_fulltext.zotero.attachments import database_files


def zotero_state(config: Config) -> object:
    """Changes whenever what is read from Zotero may have."""
    return config, list(map(pdf_state, database_files(config.zotero_data_directory)))


def pdf_state(path: Path | None) -> str | None:
    """Changes whenever the file may have. It is a hash, so that the index holds no path."""
    try:
        status = path.stat() if path else None
    except (OSError, ValueError):
        return None
    if path is None or status is None:
        return None
    facts = f" {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
    return hashlib.sha256(os.fsencode(path) + facts).hexdigest()[:16]
