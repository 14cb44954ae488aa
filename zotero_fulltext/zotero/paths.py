"""Where on this machine the file of an attachment lies."""

import os
import unicodedata
from pathlib import Path

STORED = "storage:"
"""Opens the recorded path of a file in Zotero's own storage."""
RELATIVE = "attachments:"
"""Opens the recorded path of a file under the linked-files folder."""


def file_name(recorded: str) -> str:
    """Return the last part of a path as Zotero records it, on any operating system."""
    path = recorded.removeprefix(STORED).removeprefix(RELATIVE)
    return _parts(path)[-1]


def resolve(recorded: str, key: str, data_directory: Path, linked: Path | None) -> Path | None:
    """Return the existing file, or else the place where it should be, or None when that cannot be known."""
    if recorded.startswith(STORED) and recorded.isascii() and str(data_directory).isascii():
        return data_directory.joinpath(f"storage/{key}/{file_name(recorded)}")  # Most files have just this spelling.
    # These are strings, because making a Path takes longer than asking the disk.
    candidates: list[str] = []
    for place in _places(recorded, key, data_directory, linked):
        candidates += _spellings(place)
    if not candidates:
        return None
    if len(candidates) > 1:
        for candidate in candidates:
            if os.path.isfile(candidate):
                return Path(candidate)
    return Path(candidates[0])


def _places(recorded: str, key: str, data_directory: Path, linked: Path | None) -> list[str]:
    """Return where the file may be, likeliest first."""
    if not recorded:
        return []
    if recorded.startswith(STORED):
        return [_joined(data_directory, ["storage", key, file_name(recorded)])]
    if recorded.startswith(RELATIVE):
        parts = _parts(recorded.removeprefix(RELATIVE))
        return [_joined(linked, parts)] if linked else []
    if not linked or Path(recorded).is_absolute():
        return [recorded]
    # It was linked on another operating system: the same folder may be synced here under another root.
    parts = _parts(recorded)
    tails = [_joined(linked, parts[i:]) for i in range(1, len(parts))]
    return [recorded, *tails]


def _joined(folder: Path, parts: list[str]) -> str:
    return os.path.join(folder, *parts)  # noqa: PTH118


def _parts(path: str) -> list[str]:
    """Split a path at either kind of slash. There is always a last part, if only an empty one."""
    parts = [part for part in path.replace("\\", "/").split("/") if part]
    return parts if parts else [""]


def _spellings(path: str) -> list[str]:
    """Return the path's Unicode forms.

    Zotero records names composed; a disk, or just the last part of a path, may hold them decomposed.
    """
    if path.isascii():
        return [path]
    folder, name = os.path.split(path)
    decomposed_name = folder + os.sep + unicodedata.normalize("NFD", name)
    return [path, decomposed_name, unicodedata.normalize("NFD", path), unicodedata.normalize("NFC", path)]
