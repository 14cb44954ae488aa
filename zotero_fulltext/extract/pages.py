"""Read every page of a PDF, and notice those that could not be read."""

import gc
import re
from collections.abc import Callable
from functools import partial

import pymupdf

from zotero_fulltext.extract import Ocr
from zotero_fulltext.extract.lines import CAPTION, Line, Page
from zotero_fulltext.extract.ocr import recognise
from zotero_fulltext.extract.pdf import PDF_ERRORS
from zotero_fulltext.extract.reader import read_page
from zotero_fulltext.extract.spaces import restore_spaces
from zotero_fulltext.text.quality import UNMAPPED_GLYPH, is_garbled

# MuPDF carries on past a broken stream or a missing object, and says so only in its warnings.
_DATA_LOST = re.compile(r"treating as end of file|non-page object|content stream is not|cannot load object")
_STAMP = re.compile(r"download|copyright|©|permission|digiti[sz]ed|scanned|https?:|www\.", re.IGNORECASE)
_STAMP_CHARACTERS = 300
_OUTLINED_TEXT_BYTES = 50_000
_PAGES_BETWEEN_SWEEPS = 50


def read_pages(document: pymupdf.Document, ocr: Ocr | None = None) -> list[Page]:
    pages = [read_one(document, number, read_page) for number in range(1, document.page_count + 1)]
    restore_spaces(document, pages)
    sampled = pages[:: len(pages) // 8 + 1]
    if is_garbled("\n".join(line.text for page in sampled for line in page.lines[:100])):
        for page in pages:
            page.needs_ocr = page.needs_ocr or is_garbled("\n".join(line.text for line in page.lines))
    return _with_ocr(document, pages, ocr) if ocr else pages


def _with_ocr(document: pymupdf.Document, pages: list[Page], ocr: Ocr) -> list[Page]:
    read = {p.number: read_one(document, p.number, partial(recognise, ocr=ocr)) for p in pages if p.needs_ocr}
    if read and all(page.is_lost and not page.lines for page in read.values()):
        raise RuntimeError("OCR read no page. Tesseract's language data may be damaged.")
    return [read.get(page.number, page) for page in pages]


def read_one(document: pymupdf.Document, number: int, read: Callable[[pymupdf.Page, int], Page]) -> Page:
    """A page that MuPDF cannot read costs that page alone."""
    pymupdf.TOOLS.mupdf_warnings(reset=True)
    try:
        source = document.load_page(number - 1)
        page = read(source, number)
        page.is_lost = bool(_DATA_LOST.search(pymupdf.TOOLS.mupdf_warnings(reset=True)))
        if not page.is_recognised:
            page.rotation = source.rotation
            _judge_text_layer(page, source)
    except PDF_ERRORS:
        return lost_page(number)
    if page.is_recognised or number % _PAGES_BETWEEN_SWEEPS == 0:
        free_memory()
    return page


def free_memory() -> None:
    """MuPDF would keep up to 256 MB of fonts and pictures, and a worker does not collect its garbage by itself."""
    gc.collect(0)
    pymupdf.TOOLS.store_shrink(100)


def lost_page(number: int) -> Page:
    return Page(number, 1, 1, [], is_lost=True)


def _judge_text_layer(page: Page, source: pymupdf.Page) -> None:
    """A captioned figure, or a slide on a background, has a text layer. A scan with a library's stamp has none."""
    text = "".join([line.text for line in page.lines])
    if 3 * text.count(UNMAPPED_GLYPH) > len(text):
        page.needs_ocr = True
    elif len(text) < _STAMP_CHARACTERS:
        pictures = [pymupdf.Rect(image["bbox"]) for image in source.get_image_info()]
        covered = sum(picture.get_area() for picture in pictures) / (page.width * page.height)
        page.is_picture = bool(pictures)
        is_outlined = not text and len(source.read_contents()) > _OUTLINED_TEXT_BYTES
        has_own_text = not all(_is_stamp(line, page) for line in page.lines)
        page.needs_ocr = (covered > (0.75 if text else 0.2) and not has_own_text) or is_outlined


def _is_stamp(line: Line, page: Page) -> bool:
    is_in_margin = line.turn or not 0.1 < line.y / page.height < 0.9
    return bool(_STAMP.search(line.text) or (is_in_margin and line.size < 14 and not CAPTION.match(line.text)))
