"""Open a PDF, and learn what it says about itself."""

import os
import re

import pymupdf

from citeproof_shared.folding import DOI_PREFIX, storable
from zotero_fulltext.extract import Pdf, UnreadablePdf
from zotero_fulltext.text.description import Description

PDF_ERRORS = (RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase)
_LONGEST_FIELD = 400
_STATED_DOI = re.compile(
    rf"""(?:prism:doi|pdfx:doi|crossmark:doi)(?:>|=["'])\s*({DOI_PREFIX}/[^\s<"']{{1,200}})""", re.I
)
_TAIL_BYTES = 2048
_SAMPLED_PAGES = 50


def opened(pdf: Pdf) -> pymupdf.Document:
    """Open a PDF that has pages and needs no password, or raise UnreadablePdf."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.unset_quad_corrections(True)  # They fix only the heights of boxes, at a quarter of the reading time.
    pymupdf.mupdf.fz_disable_icc()  # No colour needs to be exact, and loading profiles takes another fifth.
    if not pdf:
        raise UnreadablePdf("empty")
    try:
        if isinstance(pdf, bytes):
            document = pymupdf.open(stream=pdf, filetype="pdf")
        else:
            document = pymupdf.open(pdf, filetype="pdf")
        reason = _why_unreadable(document)
    except PDF_ERRORS as error:
        raise UnreadablePdf("corrupt") from error
    if reason:
        document.close()
        raise UnreadablePdf(reason)
    return document


def _why_unreadable(document: pymupdf.Document) -> str | None:
    # MuPDF goes by content, and would gladly read a publisher's login page saved under a PDF's name.
    if not document.is_pdf:
        return "corrupt"
    if document.needs_pass:
        return "encrypted"
    if not document.page_count:
        return "corrupt"
    return None


def stated_description(document: pymupdf.Document) -> Description:
    """Return what a PDF's metadata says of its work. Its date is too often that of a download."""
    try:
        doi = _STATED_DOI.search(document.get_xml_metadata())
    except PDF_ERRORS:
        doi = None
    metadata = document.metadata or {}
    title, authors = (
        storable(" ".join(metadata.get(name, "").split()))[:_LONGEST_FIELD] for name in ("title", "author")
    )
    return Description(title, storable(doi[1]) if doi else "", [authors] if authors else [])


def is_cut_short(document: pymupdf.Document) -> bool:
    """Return whether the file lacks its end. That MuPDF repaired it is not enough: many sound files need that."""
    if not document.is_repaired:
        return False
    if document.stream:
        return b"%%EOF" not in bytes(document.stream[-_TAIL_BYTES:])
    with open(document.name, "rb") as file:  # noqa: PTH123  (The name is PyMuPDF's own string.)
        file.seek(-_TAIL_BYTES, os.SEEK_END)
        return b"%%EOF" not in file.read()


def drawing_density(document: pymupdf.Document) -> float:
    """Return the kilobytes of stored drawing instructions per page.

    Nothing is decoded, so this cannot hang as drawing can.
    """
    step = document.page_count // _SAMPLED_PAGES + 1
    indices = range(0, document.page_count, step)
    streams: set[int] = set()
    try:
        for index in indices:
            page = document.load_page(index)
            streams.update(page.get_contents())
            streams.update(xref for xref, *_ in page.get_xobjects())
        size = sum(len(document.xref_stream_raw(xref) or b"") for xref in streams)
    except PDF_ERRORS:
        return 0.0
    return round(size / 1000 / len(indices), 1)
