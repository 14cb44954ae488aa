"""Where the records of an import come from: files, a text, or a Zotero collection."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from citeproof.importers import MAX_BYTES, MAX_RECORDS, Entry, Export, read_export, reference
from citeproof.library import Library
from citeproof.review.identification.imports import ZOTERO
from citeproof_shared.errors import UserError
from citeproof_shared.folding import storable
from citeproof_shared.stamps import sha256_text

FOLDERS_VARIABLE = "CITEPROOF_IMPORT_FOLDERS"
Named = tuple[str, Export]


def allowed_file(given: str, inbox: Path) -> Path:
    """For a client, which may name only what is in the inbox or an allowed folder. Other paths are not looked at."""
    named = [Path(os.path.expanduser(folder)) for folder in os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep)]
    folders = [inbox, *(folder for folder in named if folder.is_absolute())]
    roots = [Path(os.path.realpath(folder)) for folder in folders]
    if "\0" not in given:
        path = Path(os.path.expanduser(given.strip()))
        for candidate in (Path(os.path.normpath(folder / path)) for folder in (*folders, inbox.parent)):
            if any(map(candidate.is_relative_to, folders + roots)):
                real = Path(os.path.realpath(candidate))
                if any(map(real.is_relative_to, roots)) and os.path.isfile(real):
                    return real
    raise UserError(
        "file_not_allowed",
        f"There is no such file in the inbox folder of CITEPROOF_MCP_HOME, or in a folder named by {FOLDERS_VARIABLE}, "
        "and no other place is read. Ask the user to put it in the inbox, or to run `citeproof import`.",
    )


def read_files(paths: Sequence[Path]) -> list[Named]:
    """Their size is checked before any is read."""
    if sum(map(_size, paths)) > MAX_BYTES:
        raise UserError("import_too_large", f"One import takes at most {MAX_BYTES // 10**9} GB. Import it in parts.")
    exports: list[Named] = []
    for path in paths:
        room = MAX_RECORDS - sum(len(export.references) for _, export in exports)
        try:
            exports.append(read_named(path.name, path.read_bytes(), room))
        except OSError as error:
            raise _unavailable(path, error.strerror) from error
    return exports


def read_named(name: str, content: bytes | str, most: int = MAX_RECORDS) -> Named:
    name = storable(name)
    try:
        return name, read_export(content, most)
    except UserError as error:
        raise UserError(error.code, f"{name}: {error.message} Nothing was imported.") from error


def read_collection(library: Library, collection: str) -> Named:
    """A record's `line` is its place in the collection."""
    name, items = library.collection(collection)
    references = [reference(Entry(number, values)) for number, values in enumerate(items, 1)]
    return name, Export(ZOTERO, references, sha256_text(repr(references)), [])


def _size(path: Path) -> int:
    try:
        status = path.stat()
    except OSError as error:
        raise _unavailable(path, error.strerror) from error
    if not stat.S_ISREG(status.st_mode):
        raise _unavailable(path, "it is not a plain file")
    return status.st_size


def _unavailable(path: Path, why: str | None) -> UserError:
    return UserError("file_unavailable", f"{path.name} cannot be read ({why}). Check its name. Nothing was imported.")
