"""Open a PDF, and learn what it says about itself."""

import os

import pymupdf

from zotero_fulltext.extract import Pdf, UnreadablePdf

PDF_ERRORS = (RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase)
_TAIL = 2048


def opened(pdf: Pdf) -> pymupdf.Document:
    """Raises UnreadablePdf."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.unset_quad_corrections(True)  # They mend only the heights of boxes, at a quarter of the reading time.
    pymupdf.mupdf.fz_disable_icc()  # No colour needs to be exact, and loading profiles takes another fifth.
    if not pdf:
        raise UnreadablePdf("empty")
    try:
        document = (
            pymupdf.open(stream=pdf, filetype="pdf") if isinstance(pdf, bytes) else pymupdf.open(pdf, filetype="pdf")
        )
        # MuPDF goes by content, and would gladly read a publisher's login page saved under a PDF's name.
        reason = "corrupt" if not document.is_pdf else "encrypted" if document.needs_pass else ""
        if not reason and document.page_count:
            return document
    except PDF_ERRORS as error:
        raise UnreadablePdf("corrupt") from error
    document.close()
    raise UnreadablePdf(reason or "corrupt")


def is_cut_short(document: pymupdf.Document) -> bool:
    """MuPDF mends harmless faults in many sound files; a file without its end has lost something."""
    if not document.is_repaired:
        return False
    if document.stream:
        return b"%%EOF" not in bytes(document.stream[-_TAIL:])
    with open(document.name, "rb") as file:  # noqa: PTH123  (The name is PyMuPDF's own string.)
        file.seek(-_TAIL, os.SEEK_END)
        return b"%%EOF" not in file.read()


def drawing_density(document: pymupdf.Document) -> float:
    """Kilobytes of stored drawing instructions per page. Nothing is decoded, so this cannot hang as drawing can."""
    numbers = range(0, document.page_count, document.page_count // 50 + 1)
    try:
        pages = [document.load_page(number) for number in numbers]
        streams = {xref for page in pages for xref in (*page.get_contents(), *(x[0] for x in page.get_xobjects()))}
        return round(sum(len(document.xref_stream_raw(xref) or b"") for xref in streams) / 1000 / len(pages), 1)
    except PDF_ERRORS:
        return 0.0


def page_labels(document: pymupdf.Document, printed: list[str | None]) -> list[str | None]:
    """Typesetters often leave the PDF's labels at 1, 2, 3 while the pages show their place in the volume."""
    declared = _declared_labels(document)
    if not declared:
        return printed
    pairs = zip(declared, printed, strict=True)
    if all(label == str(number) for number, label in enumerate(declared, 1)):
        return [shown or label for label, shown in pairs]
    # They also leave out the letter of a supplement's pages: 276 for S276.
    return [shown if shown and shown[1:] == label and shown[0].isalpha() else label or shown for label, shown in pairs]


def _declared_labels(document: pymupdf.Document) -> list[str]:
    try:
        if not (rules := document.get_page_labels()):
            return []
        if rules == [{"startpage": 0, "prefix": "", "firstpagenum": 1, "style": "D"}]:
            return [str(number) for number in range(1, document.page_count + 1)]  # Saves loading each page again.
        return [page.get_label() for page in document.pages()]
    except PDF_ERRORS:
        return []
