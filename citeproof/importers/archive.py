"""ZIP archives, which are a workbook or the batches of a search."""

import io
import lzma
import re
import shutil
import zlib
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from citeproof_shared.errors import UserError

MAX_MEMBERS = 2000
DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError)
"""What `zipfile` raises for an archive that is damaged, has a password, or is packed in an unknown way."""
_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_LITTER = re.compile(r"__MACOSX|\.DS_Store|\._.*|~\$.*|Thumbs\.db|desktop\.ini", re.IGNORECASE)
"""What macOS, Windows and Office leave in a folder."""
_OTHER_DOCUMENT_PARTS = frozenset(["[Content_Types].xml", "META-INF/manifest.xml", "Index/Document.iwa"])


class Archive:
    """A ZIP archive in memory. Nothing of it is written to disk."""

    def __init__(self, data: bytes) -> None:
        try:
            self._file = ZipFile(io.BytesIO(data))
        except DAMAGE as error:
            raise UserError("invalid_export", "It is a damaged workbook or ZIP archive. Get it again.") from error
        names = set(self._file.namelist())
        self.is_workbook = "xl/workbook.xml" in names
        self.unpacked_bytes = sum(member.file_size for member in self._file.infolist())
        if not self.is_workbook and not names.isdisjoint(_OTHER_DOCUMENT_PARTS):
            message = "It is a document or a workbook of another kind. Save its table as .xlsx or as CSV UTF-8."
            raise UserError("invalid_export", message)

    def members(self) -> list[ZipInfo]:
        """Return the files in all its folders by name, without those that an operating system has added."""
        members = [member for member in self._file.infolist() if not _is_litter(member)]
        if not members:
            raise UserError("invalid_export", "The archive holds no file. Export the search's results again.")
        if len(members) > MAX_MEMBERS:
            raise UserError("import_too_large", f"An archive may hold at most {MAX_MEMBERS:,} files. Split it.")
        return sorted(members, key=lambda member: member.filename)

    def unpack(self, member: ZipInfo) -> bytes:
        """Return a file's bytes, and never more than the archive says that it has."""
        try:
            with self._file.open(member) as file:
                unpacked = io.BytesIO()
                shutil.copyfileobj(file, unpacked)
                return unpacked.getvalue()
        except DAMAGE as error:
            raise UserError("invalid_export", "It is damaged or has a password. Unpack the archive.") from error


def is_archive(data: bytes) -> bool:
    """Return whether the bytes start as a ZIP archive does."""
    return data.startswith(_SIGNATURES)


def _is_litter(member: ZipInfo) -> bool:
    name = member.filename.replace("\\", "/")
    return name.endswith("/") or any(map(_LITTER.fullmatch, PurePosixPath(name).parts))
