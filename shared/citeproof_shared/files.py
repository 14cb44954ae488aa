"""Files that appear whole or not at all, and files as people save them."""

import codecs
import json
import os
import re
import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
PARTIAL_SUFFIX = ".partial"


def retry_while_locked(action: Callable[[], T]) -> T:
    """Retry for about two seconds: Windows refuses a file while a reader, a renamer or a virus scanner holds it."""
    for attempt in range(8 if os.name == "nt" else 0):
        try:
            return action()
        except PermissionError:
            time.sleep(0.01 * 2**attempt)
    return action()


def expanded(typed: Path | str) -> Path:
    """The full path. An unknown `~name` stays as it is."""
    return Path(os.path.expanduser(re.sub(r"^~\\", "~/", str(typed)))).absolute()


def path_in_variable(name: str) -> Path | None:
    """No shell has read a client's settings, so quotes and `${HOME}` are still in them."""
    value = os.environ.get(name, "").strip().strip('"')
    return expanded(os.path.expandvars(value)) if value else None


def is_same_place(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def read_typed(path: Path, most_bytes: int) -> str:
    """JSON as people save it. Notepad and PowerShell write UTF-8 with a mark, UTF-16, or the Western code page."""
    with path.open("rb") as file:
        data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise ValueError("it is far too large for one. Check the path.")
    encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def partial_name(target: Path) -> Path:
    return target.with_name(f"{target.name}.{secrets.token_hex(4)}{PARTIAL_SUFFIX}")


def put_in_place(partial: Path, target: Path) -> None:
    """Rename a finished file so that not even a power cut leaves the name without its bytes."""
    with partial.open("rb+") as file:
        os.fsync(file.fileno())
    retry_while_locked(lambda: partial.replace(target))
    if os.name != "nt":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        except OSError:
            pass  # Some network file systems cannot sync a folder; the rename itself has succeeded.
        finally:
            os.close(folder)


def write_atomically(target: Path, data: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_name(target)
    try:
        partial.write_bytes(data)
        put_in_place(partial, target)
    finally:
        partial.unlink(missing_ok=True)
