"""Open a Word file, or refuse it."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from functools import cache

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.opc.part import Part, XmlPart
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml
from docx.package import Package
from lxml.etree import XMLSyntaxError
from lxml.etree import _Element as Element

from citeproof_shared.errors import UserError

__all__ = ["Element", "WordFile", "WordPart", "find", "is_on", "open_word", "value"]

_MEGABYTE = 10**6
_MAX_UNPACKED_BYTES = 300 * _MEGABYTE
_MAX_XML_BYTES = 40 * _MEGABYTE
"""Parsed XML takes many times its size in memory, which pictures do not."""
_MAX_PARTS = 10_000
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError),
    *(OpcError, XMLSyntaxError, KeyError, ValueError, AttributeError),
)
"""What the zip and XML readers raise on a broken package."""


@dataclass(frozen=True)
class WordPart:
    """An XML part of the package."""

    name: str
    root: Element


@dataclass(frozen=True)
class WordFile:
    """The parts that hold or describe a document's text."""

    document: WordPart
    footnotes: WordPart | None
    endnotes: WordPart | None
    styles: WordPart | None
    numbering: WordPart | None


def open_word(data: bytes) -> WordFile:
    """Return the parts of a Word file. Its unpacked size is checked before anything is unpacked."""
    try:
        _check_archive(data)
        main = Package.open(io.BytesIO(data)).main_document_part
        document = _parsed(main)
        if document.root.find(qn("w:body")) is None:
            raise _not_word()
        return WordFile(
            document,
            footnotes=_related(main, RELATIONSHIP_TYPE.FOOTNOTES),
            endnotes=_related(main, RELATIONSHIP_TYPE.ENDNOTES),
            styles=_related(main, RELATIONSHIP_TYPE.STYLES),
            numbering=_related(main, RELATIONSHIP_TYPE.NUMBERING),
        )
    except _DAMAGE as error:
        raise UserError(
            "invalid_draft",
            "The file is damaged, cut short or in Word's Strict format. Open it in Word and save it again as a "
            "Word Document (.docx).",
        ) from error


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise UserError("draft_encrypted", "The file is encrypted. Save a copy without a password.")
    if "[Content_Types].xml" not in (member.filename for member in members):
        raise _not_word()
    unpacked = sum(member.file_size for member in members)
    xml = sum(member.file_size for member in members if "/media/" not in member.filename and _is_xml(member.filename))
    if unpacked > _MAX_UNPACKED_BYTES or xml > _MAX_XML_BYTES or len(members) > _MAX_PARTS:
        raise UserError(
            "draft_too_large",
            f"Unpacked, the file has over {_MAX_UNPACKED_BYTES // _MEGABYTE} MB, over {_MAX_XML_BYTES // _MEGABYTE} MB "
            f"of XML or over {_MAX_PARTS:,} parts. Check a copy without its pictures, or a chapter at a time.",
        )


def _is_xml(name: str) -> bool:
    return name.lower().endswith((".xml", ".rels"))


def _not_word() -> UserError:
    return UserError("invalid_draft", "The file is an archive, but no Word document. Save the draft as .docx.")


def _related(main: Part, relationship: str) -> WordPart | None:
    for related in main.rels.values():
        if related.reltype == relationship and not related.is_external:
            return _parsed(related.target_part)
    return None


def _parsed(part: Part) -> WordPart:
    root = part.element if isinstance(part, XmlPart) else parse_xml(part.blob)
    return WordPart(str(part.partname), root)


def find(element: Element, path: str) -> Element | None:
    """Return the element at a path such as `w:pPr/w:pStyle`, if there is one."""
    return element.find(_with_namespaces(path))


@cache
def _with_namespaces(path: str) -> str:
    return "/".join(map(qn, path.split("/")))


def value(element: Element, path: str) -> str | None:
    """Return the `w:val` of the element at a path such as `w:pPr/w:pStyle`, if there is one."""
    found = find(element, path)
    return None if found is None else found.get(qn("w:val"))


def is_on(element: Element, path: str) -> bool:
    """Return whether the element at this path exists and is not switched off."""
    found = find(element, path)
    return found is not None and found.get(qn("w:val")) not in ("0", "false", "off")
