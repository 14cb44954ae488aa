"""The `marker` extractor: marker-pdf reads the whole paper, and writes its mathematics as LaTeX."""

import re
from contextlib import closing
from dataclasses import replace
from itertools import accumulate

from citeproof_shared.errors import UserError
from zotero_fulltext.index.document import Document
from zotero_fulltext.model_extractors.publish import Reconversion, Subject
from zotero_fulltext.model_extractors.sanitize import tidied
from zotero_fulltext.subprocesses import ChildFailed, SubprocessRunner
from zotero_fulltext.text.quality import assess
from zotero_fulltext.text.store import BOX, IMAGE_LINK, MODEL_MARK, Extraction, LineBox, PageMap

TOOL = "marker"
_PAGE_START = re.compile(r"^\{(\d{1,6})\}-{48}[ \t]*$", re.MULTILINE)
_SETTINGS = {
    "paginate_output": True,
    "extract_images": False,
    "ocr_inline_math": True,
    "pdftext_workers": 1,  # A child process may not start a pool of its own.
    "disable_tqdm": True,
}


def reconvert(subject: Subject, seconds: float) -> Reconversion:
    try:
        with closing(SubprocessRunner()) as isolation:
            markdown = isolation.call(seconds, _run_marker, str(subject.pdf))
    except ChildFailed as failure:
        advice = "Allow more with --timeout-seconds" if str(failure) == "timeout" else "Its own words are on stderr"
        raise _failed(f"marker failed ({failure}). {advice}.") from failure
    return subject.adopt("marker", _extraction(markdown, subject.document))


def _run_marker(pdf: str) -> str:
    from marker.converters.pdf import PdfConverter
    from marker.models import create_model_dict

    return str(PdfConverter(artifact_dict=create_model_dict(), config=dict(_SETTINGS))(pdf).markdown)


def _extraction(markdown: str, earlier: Document) -> Extraction:
    """A page on which marker found nothing keeps the text that it had."""
    labels, (before, *rest) = earlier.conversion.page_map.labels, _PAGE_START.split(markdown)
    numbers = [int(index) + 1 for index in rest[::2]]
    if before.strip() or not numbers or numbers != sorted(set(numbers)) or numbers[-1] > len(labels):
        raise _failed("marker's text does not come in the PDF's pages. Check that marker-pdf is of version 2.")
    read = {page: text for page, raw in zip(numbers, rest[1::2], strict=True) if (text := tidied(raw, headings=True))}
    if not read:
        raise _failed("marker found no text.")
    pages = {page: text for page in range(1, len(labels) + 1) if (text := read.get(page) or _text_of(earlier, page))}
    text, offsets = (
        "\n\n".join(pages.values()) + "\n",
        list(accumulate((len(own) + 2 for own in pages.values()), initial=0)),
    )
    spans = {page: (start, start + len(pages[page])) for page, start in zip(pages, offsets, strict=False)}
    unread, lost = (
        sorted(set(own) - read.keys()) for own in (earlier.conversion.unread_pages, earlier.conversion.lost_pages)
    )
    # It may have been a model's that a page keeps.
    by_model = [span for page, span in spans.items() if page in read or earlier.conversion.model_spans]
    conversion = replace(
        earlier.conversion,
        extraction_tool=TOOL,
        page_map=PageMap(offsets[:-1], list(pages), labels),
        unread_pages=unread,
        lost_pages=lost,
        quality=assess(text, unread=len(unread) / len(labels), lost=len(lost) / len(labels)),
        model_spans=by_model,
    )
    if conversion.quality.label == "unusable":
        raise _failed("marker's text does not read as language.")
    return Extraction(
        text, conversion, b"".join(BOX.pack(*LineBox.whole_page(*spans[page], page)) for page in pages), {}
    )


def _text_of(document: Document, page: int) -> str:
    page_map = document.conversion.page_map
    runs = zip(page_map.pages, page_map.offsets, [*page_map.offsets[1:], len(document.text)], strict=False)
    own = "\n\n".join(document.text[start:end].strip() for number, start, end in runs if number == page)
    return MODEL_MARK.sub("", IMAGE_LINK.sub("", own)).strip()


def _failed(why: str) -> UserError:
    return UserError("reconversion_failed", f"{why} The paper keeps its text.")
