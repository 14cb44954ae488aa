"""The citation keys that Better BibTeX keeps outside Zotero's own database."""

import json
import logging
from pathlib import Path

from citeproof_shared.errors import UserError
from zotero_fulltext.zotero.snapshot import snapshot

CitationKeys = dict[tuple[int, str], str]
"""Citation keys, by the library's id and the item's key."""

_OWN_DATABASE = "better-bibtex.sqlite"
"""Holds all keys, in releases from before Zotero had a field for them."""
_READ_ONLY_KEYS = "better-bibtex/read-only.json"
"""Holds the keys of groups that the user cannot write to, where that field cannot be filled."""


def key_files(data_directory: Path) -> list[Path]:
    """Return the files of which one must change for a key to change."""
    return [data_directory / name for name in (_OWN_DATABASE, f"{_OWN_DATABASE}-wal", _READ_ONLY_KEYS)]


def read_citation_keys(data_directory: Path, scratch: Path | None) -> CitationKeys:
    """Return the keys in both of the plugin's files. Where they disagree, that of its later releases holds."""
    return _database_keys(data_directory / _OWN_DATABASE, scratch) | _read_only_keys(data_directory / _READ_ONLY_KEYS)


def _database_keys(path: Path, scratch: Path | None) -> CitationKeys:
    if not path.is_file():
        return {}
    try:
        with snapshot(path, scratch) as database:
            # Its oldest releases use the same file name for another layout.
            has_keys = database.execute("select 1 from sqlite_master where name = 'citationkey'").fetchone()
            if not has_keys:
                return {}
            rows = database.execute("select libraryID, itemKey, citationKey from citationkey").fetchall()
    except UserError:
        _warn_unreadable(path)
        return {}
    return {(library_id, key): citation_key for library_id, key, citation_key in rows}


def _read_only_keys(path: Path) -> CitationKeys:
    keys = {}
    try:
        for entry in json.loads(path.read_bytes()):
            citation_key = entry.get("citationKey")
            if citation_key and isinstance(citation_key, str):
                keys[entry["libraryID"], entry["itemKey"]] = citation_key
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        _warn_unreadable(path)
        return {}
    return keys


def _warn_unreadable(path: Path) -> None:
    logging.getLogger(__name__).warning("%s cannot be read, so its citation keys are left out of this run.", path)
