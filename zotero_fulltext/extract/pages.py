"""Read every page of a PDF, and notice those that could not be read."""

import re
from collections.abc import Callable
from functools import partial

import pymupdf

from zotero_fulltext.extract import Ocr
from zotero_fulltext.extract.fonts.glyph_outlines import unload_fonts
from zotero_fulltext.extract.lines import CAPTION, Line, Page
from zotero_fulltext.extract.memory import PAGES_BETWEEN_SWEEPS, free_memory
from zotero_fulltext.extract.ocr import recognise
from zotero_fulltext.extract.pdf import PDF_ERRORS
from zotero_fulltext.extract.placed_repairs import repair_by_places
from zotero_fulltext.extract.reader import read_page
from zotero_fulltext.extract.right_to_left import put_in_reading_order
from zotero_fulltext.extract.spaces import restore_spaces
from zotero_fulltext.text.quality import UNMAPPED_GLYPH, is_garbled

# MuPDF carries on past a broken stream or a missing object, and says so only in its warnings.
_DATA_LOST = re.compile(r"treating as end of file|non-page object|content stream is not|cannot load object")
_SAMPLED_PAGES = 8
_SAMPLED_LINES = 100

# A library or a publisher stamps a few small lines on a scan, mostly in its margins.
_STAMP = re.compile(r"download|copyright|©|permission|digiti[sz]ed|scanned|https?:|www\.", re.IGNORECASE)
_STAMP_MAX_CHARS = 300
_STAMP_MAX_POINTS = 14
_TOP_MARGIN_SHARE = 0.1
_BOTTOM_MARGIN_SHARE = 0.9
# The share of a page that pictures must cover for it to be a scan.
_STAMPED_SCAN_SHARE = 0.75
_BARE_SCAN_SHARE = 0.2
# A page with this many drawing instructions and no text has had its letters turned into outlines.
_OUTLINED_TEXT_BYTES = 50_000


def read_pages(document: pymupdf.Document, ocr: Ocr | None = None) -> list[Page]:
    """Read every page into lines. With `ocr`, a page that has no usable text layer is read from its picture."""
    pages = [read_one(document, number, _read_in_order) for number in range(1, document.page_count + 1)]
    restore_spaces(document, pages)
    repair_by_places(pages)
    _mark_garbled_pages(pages)
    if ocr:
        return _with_ocr(document, pages, ocr)
    return pages


def _read_in_order(source: pymupdf.Page, number: int) -> Page:
    page = read_page(source, number)
    put_in_reading_order(page, source)
    return page


def _mark_garbled_pages(pages: list[Page]) -> None:
    """Mark the pages whose text is garbled as needing OCR. They are judged one by one only if a sample is garbled."""
    step = len(pages) // _SAMPLED_PAGES + 1
    sample = [line.text for page in pages[::step] for line in page.lines[:_SAMPLED_LINES]]
    if not is_garbled("\n".join(sample)):
        return
    for page in pages:
        if not page.needs_ocr:
            page.needs_ocr = is_garbled("\n".join(line.text for line in page.lines))


def _with_ocr(document: pymupdf.Document, pages: list[Page], ocr: Ocr) -> list[Page]:
    """Return the pages, with those that need OCR replaced by what it reads."""
    read = partial(recognise, ocr=ocr)
    recognised = {page.number: read_one(document, page.number, read) for page in pages if page.needs_ocr}
    if recognised and all(page.is_lost and not page.lines for page in recognised.values()):
        raise RuntimeError("OCR read no page. Tesseract's language data may be damaged.")
    return [recognised.get(page.number, page) for page in pages]


def read_one(document: pymupdf.Document, number: int, read: Callable[[pymupdf.Page, int], Page]) -> Page:
    """Read one page with `read`. A page that MuPDF cannot read is marked as lost, and costs that page alone."""
    pymupdf.TOOLS.mupdf_warnings(reset=True)
    try:
        source = document.load_page(number - 1)
        page = read(source, number)
        warnings = pymupdf.TOOLS.mupdf_warnings(reset=True)
        page.is_lost = bool(_DATA_LOST.search(warnings))
        if not page.is_recognised:
            page.rotation = source.rotation
            _judge_text_layer(page, source)
    except PDF_ERRORS:
        return lost_page(number)
    if page.is_recognised or number % PAGES_BETWEEN_SWEEPS == 0:
        unload_fonts(document)
        free_memory()
    return page


def lost_page(number: int) -> Page:
    """Return an empty page that stands for one which could not be read."""
    return Page(number, 1, 1, [], is_lost=True)


def _judge_text_layer(page: Page, source: pymupdf.Page) -> None:
    """Note whether the page is a picture, and whether it needs OCR.

    A captioned figure, or a slide on a background, has a text layer. A scan with a library's stamp has none.
    """
    text = "".join([line.text for line in page.lines])
    is_a_third_unmapped = 3 * text.count(UNMAPPED_GLYPH) > len(text)
    if is_a_third_unmapped:
        page.needs_ocr = True
        return
    if len(text) >= _STAMP_MAX_CHARS:
        return
    pictures = [pymupdf.Rect(image["bbox"]) for image in source.get_image_info()]
    page.is_picture = bool(pictures)
    covered_share = sum(picture.get_area() for picture in pictures) / (page.width * page.height)
    scan_share = _STAMPED_SCAN_SHARE if text else _BARE_SCAN_SHARE
    is_scan = covered_share > scan_share and all(_is_stamp(line, page) for line in page.lines)
    is_outlined = not text and len(source.read_contents()) > _OUTLINED_TEXT_BYTES
    page.needs_ocr = is_scan or is_outlined


def _is_stamp(line: Line, page: Page) -> bool:
    if _STAMP.search(line.text):
        return True
    is_in_margin = line.turn != 0 or not _TOP_MARGIN_SHARE < line.y / page.height < _BOTTOM_MARGIN_SHARE
    return is_in_margin and line.size < _STAMP_MAX_POINTS and not CAPTION.match(line.text)
