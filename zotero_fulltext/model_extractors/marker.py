"""The `marker` extractor: marker-pdf reads the whole paper, and writes its mathematics as LaTeX."""

import re
from contextlib import closing
from dataclasses import replace

from citeproof_shared.errors import UserError
from zotero_fulltext.index.document import Document
from zotero_fulltext.model_extractors.publish import PaperToReread, Reconversion
from zotero_fulltext.model_extractors.sanitize import sanitize_answer
from zotero_fulltext.subprocesses import ChildFailed, SubprocessRunner
from zotero_fulltext.text.quality import assess
from zotero_fulltext.text.store import BOX, IMAGE_LINK, MODEL_MARK, Extraction, LineBox, PageMap

TOOL = "marker"
_PAGE_START = re.compile(r"^\{(\d{1,6})\}-{48}[ \t]*$", re.MULTILINE)
"""The line with which marker begins a page: its index from 0 in braces, and 48 dashes, as in `{0}-----`."""
_PAGE_SEPARATOR = "\n\n"
_SETTINGS = {
    "paginate_output": True,
    "extract_images": False,
    "ocr_inline_math": True,
    "pdftext_workers": 1,  # A child process may not start a pool of its own.
    "disable_tqdm": True,
}


def reconvert(subject: PaperToReread, seconds: float) -> Reconversion:
    """Have marker read the paper within this time limit, and publish its text."""
    try:
        with closing(SubprocessRunner()) as runner:
            markdown = runner.call(seconds, _run_marker, str(subject.pdf))
    except ChildFailed as failure:
        advice = "Allow more with --timeout-seconds" if str(failure) == "timeout" else "Its own words are on stderr"
        raise _failed(f"marker failed ({failure}). {advice}.") from failure
    return subject.adopt("marker", _build_extraction(markdown, subject.document))


def _run_marker(pdf: str) -> str:
    """Return marker's Markdown of the PDF. This runs in the child."""
    from marker.converters.pdf import PdfConverter
    from marker.models import create_model_dict

    converter = PdfConverter(artifact_dict=create_model_dict(), config=dict(_SETTINGS))
    return str(converter(pdf).markdown)


def _build_extraction(markdown: str, earlier: Document) -> Extraction:
    """Turn marker's Markdown into our own. A page on which marker found nothing keeps the text that it had."""
    old = earlier.conversion
    page_count = len(old.page_map.labels)
    marker_pages = _split_pages(markdown, page_count)
    texts = []
    boxes = []
    offset = 0
    for page in range(1, page_count + 1):
        page_text = marker_pages[page] if page in marker_pages else _earlier_text(earlier, page)
        if page_text:
            texts.append(page_text)
            boxes.append(LineBox.whole_page(offset, offset + len(page_text), page))
            offset += len(page_text) + len(_PAGE_SEPARATOR)
    text = _PAGE_SEPARATOR.join(texts) + "\n"

    unread_pages = sorted(set(old.unread_pages) - marker_pages.keys())
    lost_pages = sorted(set(old.lost_pages) - marker_pages.keys())
    quality = assess(text, unread=len(unread_pages) / page_count, lost=len(lost_pages) / page_count)
    if quality.label == "unusable":
        raise _failed("marker's text does not read as language.")
    # If a model wrote any of the earlier text, that may be what a page has kept.
    model_boxes = boxes if old.model_spans else [box for box in boxes if box.page in marker_pages]
    conversion = replace(
        old,
        extraction_tool=TOOL,
        page_map=PageMap([box.start for box in boxes], [box.page for box in boxes], old.page_map.labels),
        unread_pages=unread_pages,
        lost_pages=lost_pages,
        quality=quality,
        model_spans=[(box.start, box.end) for box in model_boxes],
    )
    packed_boxes = b"".join(BOX.pack(*box) for box in boxes)
    return Extraction(text, conversion, packed_boxes, images={})


def _split_pages(markdown: str, page_count: int) -> dict[int, str]:
    """Return the sanitized text of each page on which marker found any, by its number from 1."""
    # After the first piece, a page's index and its text alternate.
    before_first_page, *pieces = _PAGE_START.split(markdown)
    numbers = [int(index) + 1 for index in pieces[::2]]
    is_ascending = numbers == sorted(set(numbers))
    if before_first_page.strip() or not numbers or not is_ascending or numbers[-1] > page_count:
        raise _failed("marker's text does not come in the PDF's pages. Check that marker-pdf is of version 2.")
    pages = {}
    for number, answer in zip(numbers, pieces[1::2], strict=True):
        if text := sanitize_answer(answer, headings=True):
            pages[number] = text
    if not pages:
        raise _failed("marker found no text.")
    return pages


def _earlier_text(document: Document, page: int) -> str:
    """Return the text that the page had, without image links and the marks around a model's readings."""
    page_map = document.conversion.page_map
    ends = [*page_map.offsets[1:], len(document.text)]
    parts = []
    for number, start, end in zip(page_map.pages, page_map.offsets, ends, strict=False):
        if number == page:
            parts.append(document.text[start:end].strip())
    without_images = IMAGE_LINK.sub("", "\n\n".join(parts))
    return MODEL_MARK.sub("", without_images).strip()


def _failed(why: str) -> UserError:
    return UserError("reconversion_failed", f"{why} The paper keeps its text.")
