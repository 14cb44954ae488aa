"""Turn a file's bytes into text, XML or an archive, or refuse them."""

import io
import re
import zipfile
import zlib
from html.entities import html5

from lxml import etree
from lxml.etree import _Element as Element

from citeproof_shared.files import decode_user_text
from zotero_fulltext.extract import UnreadablePdf

__all__ = ["ARCHIVE_DAMAGE", "Element", "decoded", "open_archive", "parse_xml", "refuse_locked_office_file"]

ARCHIVE_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, KeyError, ValueError)
MOST_TEXT_BYTES = 40_000_000
"""Of text or XML, which takes many times its size in memory. Pictures do not count."""
_MOST_UNPACKED_BYTES = 300_000_000
_MOST_MEMBERS = 10_000
_PICTURE_OR_FONT = re.compile(r"\.(?:png|jpe?g|gif|tiff?|bmp|webp|svg|[ew]mf|[ot]tf|woff2?|mp[34]|bin)$", re.IGNORECASE)
_OLD_OFFICE_FILE = b"\xd0\xcf\x11\xe0"
_NOT_TEXT = (b"PK\x03\x04", b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", _OLD_OFFICE_FILE)
_NAMED_CHARACTER = re.compile(rb"&([A-Za-z][A-Za-z0-9]{1,31};)")


def decoded(data: bytes, most_bytes: int = MOST_TEXT_BYTES) -> str:
    """Return the text of a file."""
    if len(data) > most_bytes:
        raise UnreadablePdf("too_large")
    if data.startswith(_NOT_TEXT):
        raise UnreadablePdf("corrupt")
    try:
        text = decode_user_text(data)
    except ValueError as error:
        raise UnreadablePdf("not_text") from error
    if "\0" in text:
        raise UnreadablePdf("not_text")
    return text.removeprefix("\ufeff")


def parse_xml(data: bytes) -> Element:
    """Return the root, with no namespaces on its tags. Nothing outside the file is fetched."""
    if len(data) > MOST_TEXT_BYTES:
        raise UnreadablePdf("too_large")
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True)
    try:
        # Names such as `&minus;` are declared in a DTD, which is not read.
        root = etree.fromstring(_NAMED_CHARACTER.sub(_by_number, data.lstrip()), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadablePdf("corrupt") from error
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    return root


def _by_number(reference: re.Match[bytes]) -> bytes:
    characters = html5.get(reference[1].decode())
    return b"".join(b"&#%d;" % ord(character) for character in characters) if characters else reference[0]


def refuse_locked_office_file(data: bytes) -> None:
    """Refuse a file in Office's old container, which also holds every file that has a password."""
    if data.startswith(_OLD_OFFICE_FILE):
        has_password = "EncryptedPackage".encode("utf-16-le") in data
        raise UnreadablePdf("encrypted" if has_password else "unsupported_type")


def open_archive(data: bytes) -> zipfile.ZipFile:
    """Open a ZIP archive if its stated sizes are within the limits. No member unpacks to more than it states."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except ARCHIVE_DAMAGE as error:
        raise UnreadablePdf("corrupt") from error
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise UnreadablePdf("encrypted")
    unpacked = sum(member.file_size for member in members)
    text = sum(member.file_size for member in members if not _PICTURE_OR_FONT.search(member.filename))
    if unpacked > _MOST_UNPACKED_BYTES or text > MOST_TEXT_BYTES or len(members) > _MOST_MEMBERS:
        raise UnreadablePdf("too_large")
    return archive
