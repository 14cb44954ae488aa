"""The `fast` extractor: a layout pass of our own over PyMuPDF's spans."""

import pymupdf

from zotero_fulltext.conversions import Conversion
from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.furniture import printed_labels, remove_furniture
from zotero_fulltext.extract.joining import Joiner
from zotero_fulltext.extract.markdown import write_markdown
from zotero_fulltext.extract.pages import PDF_ERRORS, read_pages
from zotero_fulltext.extract.structure import structure

EXTRACTION_TOOL = "citeproof.fast"


def convert(pdf: bytes) -> tuple[str, Conversion]:
    """The Markdown of a PDF and what else is known of it. Raises UnreadablePdf."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.unset_quad_corrections(True)  # They mend only the heights of boxes, at a quarter of the reading time.
    pymupdf.mupdf.fz_disable_icc()  # No colour is looked at, and loading profiles takes another fifth.
    with _open(pdf) as document:
        pages = read_pages(document)
        lost_pages = [page.number for page in pages if page.is_lost]
        declared = _declared_labels(document)
        # MuPDF mends harmless faults in many sound files; a file without its end has lost something.
        damaged = bool(lost_pages) or (bool(document.is_repaired) and b"%%EOF" not in pdf[-2048:])
    if not pages or (damaged and not any(page.lines for page in pages)):
        raise UnreadablePdf("corrupt")
    furniture = remove_furniture(pages)
    joiner = Joiner(line.text for page in pages for line in page.lines)
    labels = _page_labels(declared, printed_labels(furniture))
    markdown, page_map = write_markdown(structure(pages), joiner, labels)
    return markdown, Conversion(
        extraction_tool=EXTRACTION_TOOL,
        page_map=page_map,
        margin_text="\n".join(dict.fromkeys(line.text for lines in furniture[:3] for line in lines)),
        has_math=any(page.has_math for page in pages),
        ocr_pages=[page.number for page in pages if page.is_ocr],
        picture_pages=[page.number for page in pages if page.is_picture],
        lost_pages=lost_pages,
        damaged=damaged,
    )


def _open(pdf: bytes) -> pymupdf.Document:
    if not pdf:
        raise UnreadablePdf("empty")
    try:
        document = pymupdf.open(stream=pdf, filetype="pdf")
    except PDF_ERRORS as error:
        raise UnreadablePdf("corrupt") from error
    # MuPDF goes by content, and would gladly read a publisher's login page saved under a PDF's name.
    if not document.is_pdf or document.needs_pass:
        reason = "encrypted" if document.is_pdf else "corrupt"
        document.close()
        raise UnreadablePdf(reason)
    return document


def _declared_labels(document: pymupdf.Document) -> list[str]:
    try:
        if not (rules := document.get_page_labels()):
            return []
        if rules == [{"startpage": 0, "prefix": "", "firstpagenum": 1, "style": "D"}]:
            return [str(number) for number in range(1, document.page_count + 1)]  # Saves loading each page again.
        return [page.get_label() for page in document.pages()]
    except PDF_ERRORS:
        return []


def _page_labels(declared: list[str], printed: list[str | None]) -> list[str | None]:
    """Typesetters often leave the PDF's labels at 1, 2, 3 while the pages show their place in the volume."""
    if not declared:
        return printed
    if all(label == str(number) for number, label in enumerate(declared, 1)):
        return [shown or label for label, shown in zip(declared, printed, strict=True)]
    return [label or shown for label, shown in zip(declared, printed, strict=True)]
