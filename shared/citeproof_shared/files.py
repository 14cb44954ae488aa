"""Files that appear whole or not at all, and files as people save them."""

import itertools
import os
import re
import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
PARTIAL_SUFFIX = ".partial"
"""Ends the name of a file that is still being written."""

_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be",
    "cp1252", "gb18030", "big5", "cp932", "euc-jp", "cp949",
)  # fmt: skip
"""Windows-1252 is the only one-byte code page here. Beside another, an English text with one `ü` is often misread."""
_WINDOWS_RETRIES = 8
_FIRST_PAUSE_SECONDS = 0.01
"""Each pause is twice the one before, so that all the retries take about two seconds."""


def retry_while_locked(action: Callable[[], T]) -> T:
    """Call `action` and return its result, trying again for a moment if the file is locked.

    Windows refuses a file while a reader, a renamer or a virus scanner holds it.
    """
    retries = _WINDOWS_RETRIES if os.name == "nt" else 0
    for attempt in range(retries):
        try:
            return action()
        except PermissionError:
            time.sleep(_FIRST_PAUSE_SECONDS * 2**attempt)
    return action()


def expanded(typed: Path | str) -> Path:
    """Return the absolute path, with `~/` or `~\\` as the home folder. An unknown `~name` stays as it is."""
    with_slash = re.sub(r"^~\\", "~/", str(typed))
    return Path(os.path.expanduser(with_slash)).absolute()


def path_in_variable(name: str) -> Path | None:
    """Return the path that an environment variable holds, or None if it is unset or empty."""
    # No shell has read a client's settings, so quotes and `${HOME}` are still in them.
    value = os.environ.get(name, "").strip().strip('"')
    return expanded(os.path.expandvars(value)) if value else None


def is_same_place(one: Path, other: Path) -> bool:
    """Return whether two paths lead to the same place once links are followed."""
    return os.path.realpath(one) == os.path.realpath(other)


def encoding_of(data: bytes) -> str:
    """Return the name of the likeliest encoding of a text that a person has saved."""
    if data.isascii() and b"\0" not in data:
        return "utf-8"  # This spares every start that reads a plain config the 0.15 s that chardet takes to load.
    import chardet

    found = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


def read_user_text(path: Path, most_bytes: int) -> str:
    """Return the text of a file that a person has saved, or raise ValueError if it is too large or not text."""
    with path.open("rb") as file:
        data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise ValueError("it is far too large for one. Check the path.")
    return decode_user_text(data)


def decode_user_text(data: bytes) -> str:
    """Return the text that a person has saved as these bytes, or raise ValueError if they are not text."""
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} is not text. Save it as UTF-8.") from None


def partial_name(target: Path) -> Path:
    """Return a new name beside the target, under which to write it until it is whole."""
    return target.with_name(f"{target.name}.{secrets.token_hex(4)}{PARTIAL_SUFFIX}")


def put_in_place(partial: Path, target: Path) -> None:
    """Rename a finished file so that not even a power cut leaves the name without its bytes."""
    with partial.open("rb+") as file:
        os.fsync(file.fileno())
    retry_while_locked(lambda: partial.replace(target))
    if os.name != "nt":
        _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError:
        pass  # Some network file systems cannot sync a folder; the rename itself has succeeded.
    finally:
        os.close(descriptor)


def write_atomically(target: Path, data: bytes) -> None:
    """Write a file, and any folder that it needs, so that a reader sees the old bytes or all of the new."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_name(target)
    try:
        partial.write_bytes(data)
        put_in_place(partial, target)
    finally:
        partial.unlink(missing_ok=True)


def write_new(wanted: Path, data: bytes) -> Path:
    """Write a file that replaces none, and return its path. If `a.md` exists, it is `a-2.md`, and so on."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    target = wanted
    for number in itertools.count(2):
        try:
            target.touch(exist_ok=False)  # This takes the name, even from another process that wants it now.
            break
        except FileExistsError:
            target = wanted.with_stem(f"{wanted.stem}-{number}")
    try:
        write_atomically(target, data)
    except OSError:
        target.unlink(missing_ok=True)
        raise
    return target
