"""Read search exports. The format is told from the content, and no refusal repeats any of it.

A reader gives every record of a file or refuses the file, naming the line.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from citeproof.importers import workbook
from citeproof.importers.archive import Archive, is_archive
from citeproof.importers.decoding import Encoded, Text, check_encoding, encoded, sha256_stripped, tidied
from citeproof.importers.export import Export, gather
from citeproof.importers.fields import MAX_RECORDS, Entry, Reference, reference, too_many
from citeproof.importers.recognition import Reader, read_entries
from citeproof_shared.errors import UserError

__all__ = [
    "MAX_BYTES",
    "MAX_RECORDS",
    "Allowance",
    "Entry",
    "Export",
    "Reader",
    "Reference",
    "read_export",
    "read_exports",
    "reference",
    "too_many",
]

MAX_BYTES = 300_000_000
"""This limit keeps an import within 1.5 GB of address space, which `benchmarks/import_memory.py` checks."""
_MEGABYTE = 10**6


@dataclass
class Allowance:
    """What one import may still take in. A packed file counts with its unpacked size."""

    records: int = MAX_RECORDS
    size: int = MAX_BYTES

    def take_bytes(self, size: int) -> None:
        """Count so many bytes, or refuse them."""
        self.size -= size
        if self.size < 0:
            limit = f"{MAX_BYTES // _MEGABYTE} MB"
            raise UserError("import_too_large", f"One import takes at most {limit}, unpacked. Import it in parts.")


def read_export(content: bytes | str, most: int = MAX_RECORDS, encoding: str | None = None) -> Export:
    """Read every record of one export into a list, or raise a `UserError`. It may have at most `most`."""
    exports = read_exports(content, Allowance(records=most), encoding)
    if len(exports) > 1:
        raise UserError("invalid_export", "It is a ZIP archive of several exports. Read it with read_exports.")
    _, export = exports[0]
    return replace(export, references=list(export.references))


def read_exports(content: bytes | str, allowance: Allowance, encoding: str | None = None) -> list[tuple[str, Export]]:
    """Read an export, or all in a ZIP archive. Each comes after its name in the archive, which is otherwise empty."""
    if encoding:
        check_encoding(encoding)
    try:
        if isinstance(content, bytes) and is_archive(content) and not (archive := Archive(content)).is_workbook:
            return list(_read_batches(archive, allowance, encoding))
        return [("", _read_one(content, allowance, encoding))]
    except (MemoryError, RecursionError):
        # No export comes to this, but a file can be made to: a workbook with millions of styles, say.
        raise UserError("import_too_large", "A part of it is too large to be read. Export it as RIS or CSV.") from None


def _read_batches(archive: Archive, allowance: Allowance, encoding: str | None) -> Iterator[tuple[str, Export]]:
    members = archive.members()
    # Every size is checked before any file is unpacked.
    replace(allowance).take_bytes(sum(member.file_size for member in members))
    for member in members:
        try:
            yield member.filename, _read_one(archive.unpack(member), allowance, encoding)
        except UserError as error:
            message = f"{member.filename}: {error.message} If it is no export, take it out of the archive."
            raise UserError(error.code, message) from error


def _read_one(content: bytes | str, allowance: Allowance, encoding: str | None) -> Export:
    if isinstance(content, bytes) and is_archive(content):
        export = _read_workbook(content, allowance)
    else:
        allowance.take_bytes(len(content))
        export = _read_text(encoded(content, encoding) if isinstance(content, bytes) else tidied(content), allowance)
    allowance.records -= len(export.references)
    return export


def _read_text(text: Text, allowance: Allowance) -> Export:
    sha256 = sha256_stripped(text)
    strays: list[int] = []
    format_name, entries = read_entries(text, strays, allowance.records)
    export = gather(format_name, sha256, entries, strays, allowance.records)
    if isinstance(text, Encoded) and text.is_guessed:
        export.warnings.append(
            f"It is not UTF-8, and was read as {text.encoding}. Check a name or title with other letters than A to Z. "
            "If they are wrong, retract this import and repeat it with the right encoding."
        )
    return export


def _read_workbook(data: bytes, allowance: Allowance) -> Export:
    archive = Archive(data)
    if not archive.is_workbook:
        raise UserError("invalid_export", "It is an archive inside an archive. Unpack it.")
    if archive.unpacked_bytes > workbook.MAX_UNPACKED_BYTES:
        limit = f"{workbook.MAX_UNPACKED_BYTES // _MEGABYTE} MB"
        raise UserError("import_too_large", f"A workbook may unpack to at most {limit}. Save it as CSV UTF-8.")
    allowance.take_bytes(archive.unpacked_bytes)
    strays: list[int] = []
    notes: list[str] = []
    entries = workbook.read(data, strays, notes)
    export = gather("xlsx", hashlib.sha256(data).hexdigest(), entries, strays, allowance.records)
    export.warnings.extend(notes)
    return export
