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
    if recorded.startswith(STORED):
        places = [data_directory / "storage" / key / file_name(recorded)]
    elif recorded.startswith(RELATIVE):
        places = [linked.joinpath(*_parts(recorded.removeprefix(RELATIVE)))] if linked else []
    elif Path(recorded).is_absolute():
        places = [Path(recorded)]
    else:
        # Linked on another operating system: the same folder may be synced here under another root.
        parts = _parts(recorded)
        tails = [linked.joinpath(*parts[i:]) for i in range(1, len(parts))] if linked else []
        places = [Path(recorded), *tails] if recorded else []
    forms = (Path(form) for place in places for form in _spellings(str(place)))
    return next((path for path in forms if os.path.isfile(path)), places[0] if places else None)


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", path) if part] or [""]


def _spellings(path: str) -> list[str]:
    """Zotero records names composed; a disk, or just the last part of a path, may hold them decomposed."""
    if path.isascii():
        return [path]
    folder, name = os.path.split(path)
    decomposed_name = folder + os.sep + unicodedata.normalize("NFD", name)
    return [path, decomposed_name, unicodedata.normalize("NFD", path), unicodedata.normalize("NFC", path)]
