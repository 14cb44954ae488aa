"""The fallback for a PDF that defeats the `fast` extractor: MuPDF's own blocks, with no layout rule of ours."""

from collections.abc import Callable, Collection
from typing import Any

import pymupdf

from zotero_fulltext.extract.assembly import PLAIN_TOOL, assemble
from zotero_fulltext.extract.fonts.glyphs import GlyphRepair
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.pages import lost_page, read_one
from zotero_fulltext.extract.paragraphs import Paragraph
from zotero_fulltext.extract.reader import escaped
from zotero_fulltext.text.store import Extraction


def extract(document: pymupdf.Document, without: Collection[int], starting: Callable[[int], None]) -> Extraction:
    """`starting` is told of each page, so that one which kills the process can be left out the next time.

    It is told 0 after the last.
    """
    pages: list[Page] = []
    paragraphs: list[Paragraph] = []

    def read(source: pymupdf.Page, number: int) -> Page:
        own = _paragraphs(source, number)
        paragraphs.extend(own)
        upright = source.rect * source.derotation_matrix
        return Page(number, upright.width, upright.height, [line for paragraph in own for line in paragraph.lines])

    for number in range(1, document.page_count + 1):
        starting(number)
        pages.append(lost_page(number) if number in without else read_one(document, number, read))
    starting(0)
    return assemble(document, PLAIN_TOOL, pages, paragraphs, [[] for _ in pages])


def _paragraphs(source: pymupdf.Page, number: int) -> list[Paragraph]:
    while annotation := source.first_annot:  # From this copy in memory: a reader's notes are not the paper's text.
        source.delete_annot(annotation)
    blocks = source.get_text("dict", flags=pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP)["blocks"]
    # Given no lines, it repairs by its tables alone and does not study the page's fonts.
    glyphs = GlyphRepair(source, [], list)
    found = ([_line(line, number, glyphs) for line in block.get("lines", ())] for block in blocks)
    return [Paragraph(kept) for lines in found if (kept := [line for line in lines if line.text])]


def _line(line: dict[str, Any], number: int, glyphs: GlyphRepair) -> Line:
    parts = []
    for span in line["spans"]:
        text = escaped(glyphs.repair(span["text"], span["font"]))
        is_raised = span["flags"] & pymupdf.TEXT_FONT_SUPERSCRIPT and text.strip()
        parts.append(text.replace(text.strip(), f"<sup>{text.strip()}</sup>") if is_raised else text)
    x0, y0, x1, y1 = line["bbox"]
    text, size = " ".join("".join(parts).split()), y1 - y0
    return Line(text, number, 0, x0, x1, y1 - 0.2 * size, size, "", bold=False, italic=False, mixed=False)
