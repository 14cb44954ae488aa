"""The key to Zotero's local API, kept for later runs if the user has told Zotero to remember CiteProof."""

import json
import os
from contextlib import suppress
from pathlib import Path

from zotero_fulltext.config import user_config_path

FORMAT_VERSION = 1


def _file() -> Path:
    return user_config_path().with_name("zotero-key.json")


def _stored() -> dict[str, object]:
    try:
        return dict(json.loads(_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def remembered(server_id: str) -> str:
    stored = _stored()
    is_ours = (stored.get("format_version"), stored.get("server_id")) == (FORMAT_VERSION, server_id)
    return str(stored.get("key", "")) if is_ours else ""


def remember(server_id: str, key: str) -> None:
    """A key that cannot be kept costs only another question. A newer release's file is left as it is."""
    if _stored().get("format_version", FORMAT_VERSION) == FORMAT_VERSION:
        with suppress(OSError):
            _file().parent.mkdir(parents=True, exist_ok=True)
            with os.fdopen(
                os.open(_file(), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="ascii"
            ) as file:
                json.dump({"format_version": FORMAT_VERSION, "server_id": server_id, "key": key}, file)
