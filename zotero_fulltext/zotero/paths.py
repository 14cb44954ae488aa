"""Where on this machine the file of an attachment lies."""

import os
import re
import unicodedata
from pathlib import Path

STORED, RELATIVE = "storage:", "attachments:"


def file_name(recorded: str) -> str:
    return _parts(recorded.removeprefix(STORED).removeprefix(RELATIVE))[-1]


def resolve(recorded: str, key: str, data_directory: Path, linked: Path | None) -> Path | None:
    """The existing file, or else the place where it should be. None when that cannot be known."""
    # In strings, because making a Path takes longer than asking the disk.
    if recorded.startswith(STORED):
        places = [_joined(data_directory, ["storage", key, file_name(recorded)])]
    elif recorded.startswith(RELATIVE):
        places = [_joined(linked, _parts(recorded.removeprefix(RELATIVE)))] if linked else []
    elif Path(recorded).is_absolute():
        places = [recorded]
    else:
        # Linked on another operating system: the same folder may be synced here under another root.
        parts = _parts(recorded)
        tails = [_joined(linked, parts[i:]) for i in range(1, len(parts))] if linked else []
        places = [recorded, *tails] if recorded else []
    forms = [form for place in places for form in _spellings(place)]
    if len(forms) > 1:
        return Path(next(filter(os.path.isfile, forms), forms[0]))
    return Path(forms[0]) if forms else None


def _joined(folder: Path, parts: list[str]) -> str:
    return os.path.join(folder, *parts)  # noqa: PTH118


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", path) if part] or [""]


def _spellings(path: str) -> list[str]:
    """Zotero records names composed; a disk, or just the last part of a path, may hold them decomposed."""
    if path.isascii():
        return [path]
    folder, name = os.path.split(path)
    decomposed_name = folder + os.sep + unicodedata.normalize("NFD", name)
    return [path, decomposed_name, unicodedata.normalize("NFD", path), unicodedata.normalize("NFC", path)]
