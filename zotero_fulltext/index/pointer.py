"""`current.json`, which names the published generation. Messages here reach MCP clients, so they hold no path."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.files import retry_while_locked, write_atomically
from citeproof_shared.stamps import sha256_file

FORMAT = "citeproof-index"
SCHEMA_VERSION = 2
_GENERATION_ID = re.compile(r"[\w-]{1,64}")
_STAMP, _NAMED_DIGITS = "%Y%m%dT%H%M%S%fZ", 16
_OWN_NAME = re.compile(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)\d{6}Z-([0-9a-f]{16})")


@dataclass(frozen=True)
class Pointer:
    current_generation: str
    previous_generation: str | None
    published_at: str
    sha256: dict[str, str]
    """The checksum of each generation's file."""


def generation_path(root: Path, generation_id: str) -> Path:
    return root / "index" / "generations" / f"{generation_id}.sqlite"


def new_generation_id(sha256: str) -> str:
    """Names sort by time, and hold enough of the checksum to tell a whole file when the pointer is lost."""
    return f"{datetime.now(UTC):{_STAMP}}-{sha256[:_NAMED_DIGITS]}"


def read_pointer(root: Path) -> Pointer:
    try:
        content = json.loads(retry_while_locked((root / "index" / "current.json").read_bytes))
        if "format" not in content and "current_generation" in content:
            raise UserError(
                "index_schema_unsupported",
                "Another program made this index. Choose a new output_root and run `zotero-fulltext convert-new`.",
            )
        if content["format"] != FORMAT or content["schema_version"] > SCHEMA_VERSION:
            raise UserError("index_schema_unsupported", "A newer CiteProof made this index. Upgrade CiteProof.")
        if content["schema_version"] < SCHEMA_VERSION:
            raise UserError(
                "index_unavailable", "An earlier CiteProof made this index. Run `zotero-fulltext convert-new`."
            )
        pointer = Pointer(*(content[name] for name in Pointer.__dataclass_fields__))
        names = [*pointer.sha256, pointer.previous_generation or "none"]
        if not all(map(_GENERATION_ID.fullmatch, names)) or not pointer.sha256[pointer.current_generation]:
            raise ValueError("not a generation's name")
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
    return pointer


def write_pointer(root: Path, pointer: Pointer) -> None:
    content = {"format": FORMAT, "schema_version": SCHEMA_VERSION, **asdict(pointer)}
    write_atomically(root / "index" / "current.json", json.dumps(content, indent=2).encode("utf-8"))


def salvaged_pointer(root: Path) -> Pointer | None:
    """To the newest generation that has the checksum of its own name."""
    for path in sorted(generation_path(root, "any").parent.glob("*.sqlite"), reverse=True):
        name, sha256 = _OWN_NAME.fullmatch(path.stem), _checksum_now(path)
        if name and sha256 and sha256.startswith(name[7]) and schema_version(path) == SCHEMA_VERSION:
            return Pointer(path.stem, None, "{}-{}-{}T{}:{}:{}Z".format(*name.groups()), {path.stem: sha256})
    return None


def schema_version(database: Path) -> int:
    """SQLite's `user_version`, from the header. 0 if the file is no database."""
    try:
        with database.open("rb") as file:
            header = file.read(64)
    except OSError:
        return 0
    return int.from_bytes(header[60:]) if header.startswith(b"SQLite format 3\0") else 0


def whole_generations(root: Path, pointer: Pointer) -> Iterator[str]:
    """The current one and then the previous, if their files have their checksums. A process reads each only once."""
    for name in (pointer.current_generation, pointer.previous_generation):
        if name and name in pointer.sha256 and _checksum_now(generation_path(root, name)) == pointer.sha256[name]:
            yield name


def _checksum_now(path: Path) -> str | None:
    try:
        status = path.stat()
        return _checksum(path, status.st_size, status.st_mtime_ns)
    except OSError:
        return None


@lru_cache(maxsize=8)
def _checksum(path: Path, _size: int, _modified: int) -> str:
    return sha256_file(path)
