"""`current.json`, which names the published generation. Messages here reach MCP clients, so they hold no path."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import xxhash

from citeproof_shared.errors import UserError
from citeproof_shared.files import retry_while_locked, write_atomically
from citeproof_shared.stamps import sha256_file

FORMAT = "citeproof-index"
SCHEMA_VERSION = 3
READABLE_VERSIONS = (2, SCHEMA_VERSION)
"""Version 2 is served as it is, and upgraded when it is next written to."""
_GENERATION_ID = re.compile(r"[\w-]{1,64}")
_TIME_FORMAT = "%Y%m%dT%H%M%S%fZ"
_CHECKSUM_DIGITS_IN_NAME = 16
# A name from `new_generation_id`, such as `20250131T235959123456Z-0123456789abcdef`.
_GENERATED_NAME = re.compile(
    r"""
    (\d{4}) (\d\d) (\d\d)            # the date
    T (\d\d) (\d\d) (\d\d) \d{6} Z   # the time, with microseconds
    - (?P<checksum>[0-9a-f]{16})
    """,
    re.VERBOSE,
)
_SQLITE_MAGIC = b"SQLite format 3\0"
_USER_VERSION_BYTES = slice(60, 64)
"""Where SQLite's file header holds the `user_version`."""


@dataclass(frozen=True)
class Pointer:
    """What `current.json` says: which generation is published, and which one to fall back on."""

    current_generation: str
    previous_generation: str | None
    published_at: str
    sha256: dict[str, str]
    """The checksum of each generation's file."""
    quick_checksum: str = ""
    """A second one of the current generation's file, by which it is checked faster. Version 2 has none."""


def generation_path(root: Path, generation_id: str) -> Path:
    """Return the path of a generation's SQLite file."""
    return root / "index" / "generations" / f"{generation_id}.sqlite"


def new_generation_id(sha256: str) -> str:
    """Return a name for a new generation whose file has this checksum.

    Names sort by time, and hold enough of the checksum to tell an intact file when the pointer is lost.
    """
    return f"{datetime.now(UTC):{_TIME_FORMAT}}-{sha256[:_CHECKSUM_DIGITS_IN_NAME]}"


def read_pointer(root: Path) -> Pointer:
    """Read `current.json`, or raise a `UserError` whose code says why it cannot be used."""
    path = root / "index" / "current.json"
    try:
        return _parse_pointer(retry_while_locked(path.read_bytes))
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(
            "index_not_published", "No index has been published yet. Run `zotero-fulltext convert-new`."
        ) from None
    except OSError as error:
        raise UserError("database_unavailable", "The index folder cannot be read. Check its permissions.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            "index_pointer_invalid", "The index's current.json is damaged. Run `zotero-fulltext rebuild-index`."
        ) from error


def _parse_pointer(data: bytes) -> Pointer:
    """Parse the content of `current.json`. Damage raises a ValueError, KeyError or TypeError."""
    content = json.loads(data)
    if "format" not in content and "current_generation" in content:
        raise UserError(
            "index_schema_unsupported",
            "Another program made this index. Choose a new output_root and run `zotero-fulltext convert-new`.",
        )
    if content["format"] != FORMAT or content["schema_version"] > SCHEMA_VERSION:
        raise UserError("index_schema_unsupported", "A newer CiteProof made this index. Upgrade CiteProof.")
    if content["schema_version"] not in READABLE_VERSIONS:
        raise UserError("index_unavailable", "An earlier CiteProof made this index. Run `zotero-fulltext convert-new`.")
    pointer = Pointer(
        current_generation=content["current_generation"],
        previous_generation=content["previous_generation"],
        published_at=content["published_at"],
        sha256=content["sha256"],
        quick_checksum=content.get("quick_checksum", ""),
    )
    names = list(pointer.sha256)
    if pointer.previous_generation:
        names.append(pointer.previous_generation)
    if not all(map(_GENERATION_ID.fullmatch, names)) or not pointer.sha256[pointer.current_generation]:
        raise ValueError("not a generation's name")
    return pointer


def write_pointer(root: Path, pointer: Pointer) -> None:
    """Replace `current.json` in one step, which publishes the generation that it names."""
    content = {"format": FORMAT, "schema_version": SCHEMA_VERSION, **asdict(pointer)}
    write_atomically(root / "index" / "current.json", json.dumps(content, indent=2).encode("utf-8"))


def salvaged_pointer(root: Path) -> Pointer | None:
    """Return a pointer to the newest generation whose file has the checksum that its name gives, if there is one."""
    folder = generation_path(root, "any").parent
    for path in sorted(folder.glob("*.sqlite"), reverse=True):
        name = _GENERATED_NAME.fullmatch(path.stem)
        sha256 = _current_checksum(path, sha256_file)
        if not name or not sha256:
            continue
        if sha256.startswith(name["checksum"]) and schema_version(path) in READABLE_VERSIONS:
            published_at = "{}-{}-{}T{}:{}:{}Z".format(*name.groups())
            return Pointer(path.stem, None, published_at, {path.stem: sha256})
    return None


def schema_version(database: Path) -> int:
    """Return SQLite's `user_version` from the file's header, or 0 if the file is not a database."""
    try:
        with database.open("rb") as file:
            header = file.read(_USER_VERSION_BYTES.stop)
    except OSError:
        return 0
    if not header.startswith(_SQLITE_MAGIC):
        return 0
    return int.from_bytes(header[_USER_VERSION_BYTES])


def whole_generations(root: Path, pointer: Pointer) -> Iterator[str]:
    """Yield the name of the current generation and then of the previous one, each only if its file is intact.

    A process checks each file only once.
    """
    for name in (pointer.current_generation, pointer.previous_generation):
        if not name or name not in pointer.sha256:
            continue
        path = generation_path(root, name)
        has_quick_checksum = name == pointer.current_generation and pointer.quick_checksum
        is_intact = has_quick_checksum and _current_checksum(path, quick_checksum) == pointer.quick_checksum
        if is_intact or _current_checksum(path, sha256_file) == pointer.sha256[name]:
            yield name


def quick_checksum(path: Path) -> str:
    """Return the file's XXH3-128, which shows damage as surely as its SHA-256 does, in a sixth of the time."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def _current_checksum(path: Path, checksum: Callable[[Path], str]) -> str | None:
    """Return the file's checksum, or None if it cannot be read."""
    try:
        status = path.stat()
        return _cached_checksum(path, checksum, status.st_size, status.st_mtime_ns)
    except OSError:
        return None


@lru_cache(maxsize=8)
def _cached_checksum(path: Path, checksum: Callable[[Path], str], _size: int, _modified: int) -> str:
    """Hash the file. Its size and time are part of the cache's key, so a changed file is read again."""
    return checksum(path)
