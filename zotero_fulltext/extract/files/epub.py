"""EPUB books: the pages of their spine, in order."""

import posixpath
import zipfile
from urllib.parse import unquote

from citeproof_shared.folding import bare_doi
from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.files.blocks import Reading
from zotero_fulltext.extract.files.opening import ARCHIVE_DAMAGE, Element, decoded, open_archive, parse_xml
from zotero_fulltext.extract.files.web_pages import add_page, parse_html, year_in
from zotero_fulltext.text.description import Description

_ENCRYPTION = "META-INF/encryption.xml"


def read(data: bytes) -> Reading:
    """Return the text of a book, and the work that its package describes."""
    archive = open_archive(data)
    try:
        container = parse_xml(archive.read("META-INF/container.xml"))
        package_name = next((file.get("full-path", "") for file in container.iter("rootfile")), "")
        package = parse_xml(archive.read(package_name))
        pages = _spine(package, package_name)
        _refuse_protected(archive, pages)
    except ARCHIVE_DAMAGE as error:
        raise UnreadablePdf("corrupt") from error
    reading = Reading(description=_description(package))
    for name in pages:
        try:
            _add_page(archive, name, reading)
        except ARCHIVE_DAMAGE:
            reading.is_damaged = True
    return reading


def _spine(package: Element, package_name: str) -> list[str]:
    """Return the names of the pages, each once."""
    items = {item.get("id"): item for item in package.iter("item")}
    listed = [items[reference.get("idref")] for reference in package.iter("itemref")]
    pages = [item.get("href", "") for item in listed if not item.get("media-type", "").startswith("image/")]
    return list(dict.fromkeys(_beside(package_name, address) for address in pages))


def _refuse_protected(archive: zipfile.ZipFile, pages: list[str]) -> None:
    """Refuse a book whose pages are encrypted. Many that are not protected encrypt their fonts."""
    if _ENCRYPTION in archive.namelist():
        references = parse_xml(archive.read(_ENCRYPTION)).iter("CipherReference")
        if any(unquote(reference.get("URI", "")) in pages for reference in references):
            raise UnreadablePdf("encrypted")


def _add_page(archive: zipfile.ZipFile, name: str, reading: Reading) -> None:
    def linked_sheet(address: str) -> str:
        try:
            return decoded(archive.read(_beside(name, address)))
        except (KeyError, UnreadablePdf):
            return ""

    data = archive.read(name)
    try:
        root = parse_xml(data)
    except UnreadablePdf:
        root = parse_html(decoded(data), reading)  # Many books hold HTML that is no XML.
    add_page(root, reading, linked_sheet)


def _beside(name: str, address: str) -> str:
    """Return the name of the member to which an address in another member leads."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(address.partition("#")[0])))


def _description(package: Element) -> Description:
    def texts(name: str) -> list[str]:
        return [" ".join(element.text.split()) for element in package.iterfind(f"metadata//{name}") if element.text]

    dois = [bare_doi(identifier.removeprefix("urn:")) for identifier in texts("identifier")]
    return Description(
        title=next(iter(texts("title")), ""),
        doi=next(filter(None, dois), ""),
        authors=texts("creator"),
        year=year_in(" ".join(texts("date"))),
    )
