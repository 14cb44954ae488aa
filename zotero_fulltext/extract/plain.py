"""The fallback for a PDF on which the `fast` extractor times out or crashes: MuPDF's blocks, with no layout rule."""

from collections.abc import Callable, Collection

import pymupdf

from zotero_fulltext.extract.assembly import PLAIN_TOOL, assemble
from zotero_fulltext.extract.fonts.glyphs import GlyphRepair
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.pages import lost_page, read_one
from zotero_fulltext.extract.paragraphs import Paragraph
from zotero_fulltext.extract.runs import escaped
from zotero_fulltext.extract.spans import Span, SpanLine
from zotero_fulltext.text.store import Extraction

_TEXT_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP
_DESCENT_SHARE = 0.2


def extract(document: pymupdf.Document, without: Collection[int], starting: Callable[[int], None]) -> Extraction:
    """Convert the document, leaving out the pages whose numbers are in `without`.

    `starting` is told of each page, so that one which kills the process can be left out the next time. It is told 0
    after the last.
    """
    pages: list[Page] = []
    paragraphs: list[Paragraph] = []

    def read(source: pymupdf.Page, number: int) -> Page:
        on_page = _paragraphs(source, number)
        paragraphs.extend(on_page)
        lines = [line for paragraph in on_page for line in paragraph.lines]
        upright = source.rect * source.derotation_matrix
        return Page(number, upright.width, upright.height, lines)

    for number in range(1, document.page_count + 1):
        starting(number)
        if number in without:
            pages.append(lost_page(number))
        else:
            pages.append(read_one(document, number, read))
    starting(0)
    return assemble(document, PLAIN_TOOL, pages, paragraphs, [[] for _ in pages])


def _paragraphs(source: pymupdf.Page, number: int) -> list[Paragraph]:
    """Return a paragraph for each of MuPDF's blocks that has text."""
    while annotation := source.first_annot:  # From this copy in memory: a reader's notes are not the paper's text.
        source.delete_annot(annotation)
    blocks = source.get_text("dict", flags=_TEXT_FLAGS)["blocks"]
    # Given no lines, it repairs by its tables alone and does not study the page's fonts.
    glyphs = GlyphRepair(source, lines=[], read_without_codes=list)
    paragraphs = []
    for block in blocks:
        lines = [_line(span_line, number, glyphs) for span_line in block.get("lines", ())]
        with_text = [line for line in lines if line.text]
        if with_text:
            paragraphs.append(Paragraph(with_text))
    return paragraphs


def _line(span_line: SpanLine, number: int, glyphs: GlyphRepair) -> Line:
    words = "".join([_span_text(span, glyphs) for span in span_line["spans"]]).split()
    x0, y0, x1, y1 = span_line["bbox"]
    size = y1 - y0
    baseline = y1 - _DESCENT_SHARE * size
    return Line(" ".join(words), number, 0, x0, x1, baseline, size, "", bold=False, italic=False, mixed=False)


def _span_text(span: Span, glyphs: GlyphRepair) -> str:
    text = escaped(glyphs.repair(span["text"], span["font"]))
    inner = text.strip()
    if inner and span["flags"] & pymupdf.TEXT_FONT_SUPERSCRIPT:
        return text.replace(inner, f"<sup>{inner}</sup>")
    return text
