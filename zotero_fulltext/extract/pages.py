"""Read every page of a PDF, and notice those that could not be read."""

import re

import pymupdf

from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.lines import Page
from zotero_fulltext.extract.reader import read_page
from zotero_fulltext.extract.spaces import restore_spaces

PDF_ERRORS = (RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase)

# MuPDF carries on past a broken stream or a missing object, and says so only in its warnings.
_DATA_LOST = re.compile(r"treating as end of file|non-page object|content stream is not|cannot load object")
_STAMP_CHARACTERS = 300


def read_pages(document: pymupdf.Document) -> list[Page]:
    try:
        count = document.page_count
    except PDF_ERRORS as error:
        raise UnreadablePdf("corrupt") from error
    pages = [_read(document, number) for number in range(1, count + 1)]
    restore_spaces(document, pages)
    return pages


def _read(document: pymupdf.Document, number: int) -> Page:
    pymupdf.TOOLS.mupdf_warnings(reset=True)
    try:
        source = document.load_page(number - 1)
        page = read_page(source, number)
        page.is_lost = bool(_DATA_LOST.search(pymupdf.TOOLS.mupdf_warnings(reset=True)))
        if sum(len(line.text) for line in page.lines) < _STAMP_CHARACTERS:
            page.is_picture = bool(source.get_images())
    except PDF_ERRORS:
        return Page(number, 1, 1, [], is_lost=True)
    return page
