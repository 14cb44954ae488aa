"""Ask MuPDF for the text and shapes of a page, on the axes of the upright page."""

from dataclasses import dataclass

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.artwork import Rectangle, Word
from zotero_fulltext.extract.spans import Shape, SpanLine

# Never TEXT_DEHYPHENATE: it turns a range broken at the line's end into one number.
WITHOUT_CODES = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP
WITH_CODES = WITHOUT_CODES | pymupdf.TEXT_USE_CID_FOR_UNKNOWN_UNICODE
# A lazily collected shape waits for the end of its line of text, and so does not break the line.
WITH_SHAPES = mupdf.FZ_STEXT_COLLECT_VECTORS | mupdf.FZ_STEXT_LAZY_VECTORS


@dataclass
class TextLayer:
    """The lines and shapes of a page, each in the order of drawing."""

    lines: list[SpanLine]
    shapes: list[Shape]


def read_layer(page: pymupdf.Page, flags: int) -> TextLayer:
    """Run the page with these of MuPDF's options."""
    layer = TextLayer([], [])
    for block in text_page(page, flags).extractDICT()["blocks"]:
        if block["type"] == mupdf.FZ_STEXT_BLOCK_TEXT:
            layer.lines += [line for line in block["lines"] if line["spans"]]
        elif block["type"] == mupdf.FZ_STEXT_BLOCK_VECTOR:
            layer.shapes.append(block)
    return layer


def read_words(document: pymupdf.Document, index: int) -> list[Word]:
    """Return the words of the page with this index."""
    words = text_page(document.load_page(index), WITH_CODES).extractWORDS()
    return [Word(text, Rectangle(x0, y0, x1, y1)) for x0, y0, x1, y1, text, *_ in words]


def upright(page: pymupdf.Page, stretch: float = 1) -> tuple[pymupdf.Rect, pymupdf.Matrix]:
    """Return the page's area without its rotation, and the matrix that takes it there and widens it."""
    if not page.rotation:
        return page.rect, pymupdf.Matrix(stretch, 0, 0, 1 / stretch, 0, 0)
    unrotate = pymupdf.Matrix(-page.rotation)
    area = page.rect * unrotate
    widen = pymupdf.Matrix(stretch, 0, 0, 1 / stretch, -area.x0 * stretch, -area.y0 / stretch)
    return area, unrotate * widen


def text_page(page: pymupdf.Page, flags: int, stretch: float = 1) -> pymupdf.TextPage:
    """Return the page's content and form fields. `get_textpage` would add what a reader has typed as an annotation."""
    _, matrix = upright(page, stretch)
    transform = mupdf.FzMatrix(matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f)
    bounds = mupdf.fz_transform_rect(mupdf.fz_bound_page(page.this), transform)
    text = mupdf.FzStextPage(bounds)
    device = mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(flags))
    mupdf.fz_run_page_contents(page.this, device, transform, mupdf.FzCookie())
    mupdf.fz_run_page_widgets(page.this, device, transform, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return pymupdf.TextPage(text)
