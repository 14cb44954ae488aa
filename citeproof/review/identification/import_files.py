"""Where the records of an import come from: files, a text, or a Zotero collection."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from citeproof.importers import MAX_RECORDS, Allowance, Entry, Export, read_export, read_exports, reference
from citeproof.importers.decisions import DecisionRow, read_decisions
from citeproof.library import Library
from citeproof.review.identification.imports import ZOTERO
from citeproof_shared.errors import UserError
from citeproof_shared.folding import storable
from citeproof_shared.stamps import sha256_text

FOLDERS_VARIABLE = "CITEPROOF_IMPORT_FOLDERS"
Named = tuple[str, Export]
"""An export with the name of its file or collection."""


def allowed_file(given: str, inbox: Path, command: str = "import") -> Path:
    """Return the file that a client names, which must be in the inbox or an allowed folder.

    Other paths are not looked at. A refusal names `command` as the way to read one.
    """
    if "\0" in given:
        raise _not_allowed(command)
    folders = [inbox, *_allowed_folders()]
    real_folders = [Path(os.path.realpath(folder)) for folder in folders]
    path = Path(os.path.expanduser(given.strip()))
    # The inbox's parent is tried too, so that `inbox/export.ris` is found.
    for start in (*folders, inbox.parent):
        candidate = Path(os.path.normpath(start / path))
        if not _is_within(candidate, folders + real_folders):
            continue
        # A link in an allowed folder may lead out of it.
        real = Path(os.path.realpath(candidate))
        if _is_within(real, real_folders) and os.path.isfile(real):
            return real
    raise _not_allowed(command)


def _allowed_folders() -> list[Path]:
    """Return the folders that the user has named, but for relative ones."""
    names = os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep)
    folders = [Path(os.path.expanduser(name)) for name in names]
    return [folder for folder in folders if folder.is_absolute()]


def _is_within(path: Path, folders: Sequence[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _not_allowed(command: str) -> UserError:
    return UserError(
        "file_not_allowed",
        f"There is no such file in the inbox folder of CITEPROOF_MCP_HOME, or in a folder named by {FOLDERS_VARIABLE}, "
        f"and no other place is read. Ask the user to put it in the inbox, or to run `citeproof {command}`.",
    )


def read_files(paths: Sequence[Path], encoding: str | None = None) -> list[Named]:
    """Read export files, and those in ZIP archives. Their total size is checked before any is read."""
    Allowance().take_bytes(sum(map(_size, paths)))
    allowance = Allowance()
    exports: list[Named] = []
    for path in paths:
        try:
            with _naming(path.name):
                found = read_exports(path.read_bytes(), allowance, encoding)
        except OSError as error:
            raise _unavailable(path, error.strerror) from error
        for member, export in found:
            name = f"{path.name}/{member}" if member else path.name
            exports.append((storable(name), export))
    return exports


def read_decision_file(path: Path, column: str, encoding: str | None = None) -> list[DecisionRow]:
    """Read another program's screening decisions. `column` is a heading under which a table may have them."""
    Allowance().take_bytes(_size(path))
    try:
        with _naming(path.name):
            return read_decisions(path.read_bytes(), column, encoding)
    except OSError as error:
        raise _unavailable(path, error.strerror) from error


def read_named(name: str, content: bytes | str, most: int = MAX_RECORDS) -> Named:
    """Read one export of at most so many records. A refusal begins with its name."""
    with _naming(name):
        return storable(name), read_export(content, most)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Put the file's name before a refusal."""
    try:
        yield
    except UserError as error:
        raise UserError(error.code, storable(f"{name}: {error.message} Nothing was imported.")) from error


def read_collection(library: Library, collection: str) -> Named:
    """Read a Zotero collection as an export. A record's `line` is its place in the collection."""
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
