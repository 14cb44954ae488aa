"""The `fast` extractor: a layout pass of our own over PyMuPDF's spans."""

import pymupdf

from zotero_fulltext.extract import Ocr, Pdf
from zotero_fulltext.extract.assembly import assemble
from zotero_fulltext.extract.pages import read_pages
from zotero_fulltext.extract.pdf import opened
from zotero_fulltext.extract.running_heads import remove_running_heads
from zotero_fulltext.extract.structure import structure
from zotero_fulltext.text.store import Extraction


def extract(document: pymupdf.Document, ocr: Ocr | None = None) -> Extraction:
    """Convert an open document. With `ocr`, pages that have no usable text layer are read from their picture."""
    pages = read_pages(document, ocr)
    running_heads = remove_running_heads(pages)
    return assemble(document, "citeproof.fast", pages, structure(pages, reorder=True), running_heads)


def convert(pdf: Pdf, ocr: Ocr | None = None) -> Extraction:
    """Open and convert a PDF, or raise UnreadablePdf."""
    with opened(pdf) as document:
        return extract(document, ocr)
