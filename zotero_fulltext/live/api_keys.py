"""The key to Zotero's local API, kept for later runs if the user has told Zotero to remember CiteProof."""

import json
import os
from contextlib import suppress
from pathlib import Path

from zotero_fulltext.config import user_settings_file

FORMAT_VERSION = 1
_OWNER_ONLY = 0o600


def load_key(server_id: str) -> str:
    """Return the key that this Zotero granted, or an empty string."""
    stored = _read_file()
    if stored.get("format_version") != FORMAT_VERSION or stored.get("server_id") != server_id:
        return ""
    return str(stored.get("key", ""))


def save_key(server_id: str, key: str) -> None:
    """Store the key where only this user can read it. A newer release's file is left as it is."""
    if _read_file().get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        return
    path = _key_file()
    with suppress(OSError):  # A key that cannot be kept costs only another question.
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, _OWNER_ONLY)
        with os.fdopen(descriptor, "w", encoding="ascii") as file:
            json.dump({"format_version": FORMAT_VERSION, "server_id": server_id, "key": key}, file)


def _key_file() -> Path:
    return user_settings_file("zotero-key.json")


def _read_file() -> dict[str, object]:
    try:
        return dict(json.loads(_key_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
