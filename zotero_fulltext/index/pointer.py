"""`current.json`, which names the published generation. Messages here reach MCP clients, so they hold no path."""

import json
import re
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.files import patiently, write_atomically
from citeproof_shared.stamps import sha256_file

FORMAT = "citeproof-index"
SCHEMA_VERSION = 1
_GENERATION_ID = re.compile(r"[\w-]{1,64}")


@dataclass(frozen=True)
class Pointer:
    current_generation: str
    previous_generation: str | None
    published_at: str
    sha256: dict[str, str]
    """The checksum of each generation's file."""


def generation_path(root: Path, generation_id: str) -> Path:
    return root / "index" / "generations" / f"{generation_id}.sqlite"


def read_pointer(root: Path) -> Pointer:
    try:
        content = json.loads(patiently((root / "index" / "current.json").read_bytes))
        if "format" not in content and "current_generation" in content:
            raise UserError(
                "index_schema_unsupported",
                "Another program made this index. Choose a new output_root and run `zotero-fulltext convert-new`.",
            )
        if content["format"] != FORMAT or content["schema_version"] > SCHEMA_VERSION:
            raise UserError("index_schema_unsupported", "A newer CiteProof made this index. Upgrade CiteProof.")
        pointer = Pointer(*(content[name] for name in Pointer.__dataclass_fields__))
        if not all(map(_GENERATION_ID.fullmatch, pointer.sha256)) or not pointer.sha256[pointer.current_generation]:
            raise ValueError("not a generation's name")
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(
            "index_not_published", "No index has been published yet. Run `zotero-fulltext convert-new`."
        ) from None
    except OSError as error:
        raise UserError("database_unavailable", "The index folder cannot be read. Check its permissions.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            "index_pointer_invalid", "The index's current.json is damaged. Run `zotero-fulltext convert-new`."
        ) from error
    return pointer


def write_pointer(root: Path, pointer: Pointer) -> None:
    content = {"format": FORMAT, "schema_version": SCHEMA_VERSION, **asdict(pointer)}
    write_atomically(root / "index" / "current.json", json.dumps(content, indent=2).encode("utf-8"))


def is_whole(root: Path, pointer: Pointer, generation_id: str) -> bool:
    """Whether the generation's file has its checksum. A process reads each file for this only once."""
    path = generation_path(root, generation_id)
    try:
        status = path.stat()
        return _checksum(path, status.st_size, status.st_mtime_ns) == pointer.sha256.get(generation_id)
    except OSError:
        return False


@lru_cache(maxsize=8)
def _checksum(path: Path, _size: int, _modified: int) -> str:
    return sha256_file(path)
