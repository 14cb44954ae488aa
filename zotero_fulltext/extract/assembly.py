"""The last step of every extractor: from pages of lines to Markdown and its record."""

from collections.abc import Sequence
from itertools import pairwise

import pymupdf

from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.markdown import Crop, Writer
from zotero_fulltext.extract.page_labels import page_labels, printed_labels
from zotero_fulltext.extract.paragraphs import Block
from zotero_fulltext.extract.pdf import is_cut_short
from zotero_fulltext.text.quality import Notice, assess
from zotero_fulltext.text.store import Conversion, Extraction

PLAIN_TOOL = "pymupdf.get_text"
_MARGIN_TEXT_PAGES = 3
_PROSE_LINE_CHARS = 30
_MIN_PROSE_LINES = 30
# Where columns are interleaved, about one line in three is seen to run into the line beside it.
_LINES_PER_CROSSING = 3


def assemble(
    document: pymupdf.Document,
    tool: str,
    pages: list[Page],
    blocks: Sequence[Block | Crop],
    furniture: list[list[Line]],
) -> Extraction:
    """Write the blocks as Markdown and record how the conversion went, or raise UnreadablePdf if nothing is left.

    `furniture` holds the running heads that were taken off each page.
    """
    lost = [page.number for page in pages if page.is_lost]
    unread = [page.number for page in pages if page.needs_ocr]
    damaged = bool(lost) or is_cut_short(document)
    if damaged and not blocks and not unread:
        raise UnreadablePdf("corrupt")
    labels = page_labels(document, printed_labels(furniture))
    writer = Writer(pages, labels)
    markdown = writer.write(blocks)
    quality = assess(
        markdown,
        unread=len(unread) / len(pages),
        lost=len(lost) / len(pages),
        interleaved=_interleaved_share(pages),
        is_plain=tool == PLAIN_TOOL,
        unordered=sum(page.is_order_unknown for page in pages) / len(pages),
        notices=_notices(pages),
    )
    conversion = Conversion(
        extraction_tool=_with_ocr_engine(tool, pages),
        page_map=writer.page_map,
        margin_text=_margin_text(furniture),
        has_math=any(page.has_math for page in pages),
        ocr_pages=[page.number for page in pages if page.is_ocr],
        unread_pages=unread,
        lost_pages=lost,
        damaged=damaged,
        quality=quality,
    )
    images = {block.name: block.png for block in blocks if isinstance(block, Crop)}
    return Extraction(markdown, conversion, bytes(writer.boxes), images)


def _notices(pages: list[Page]) -> list[Notice]:
    notices: list[Notice] = []
    if any(page.has_hidden_text for page in pages):
        notices.append("hidden_text_left_out")
    if any(page.has_struck_text for page in pages):
        notices.append("struck_text")
    return notices


def _with_ocr_engine(tool: str, pages: list[Page]) -> str:
    """Return the tool's name, with that of Tesseract if it read a page."""
    if any(page.is_recognised for page in pages):
        return tool + "+tesseract"
    return tool


def _margin_text(running_heads: list[list[Line]]) -> str:
    """Return the running heads of the first pages, each once."""
    texts = [line.text for lines in running_heads[:_MARGIN_TEXT_PAGES] for line in lines]
    return "\n".join(dict.fromkeys(texts))


def _interleaved_share(pages: list[Page]) -> float:
    """Estimate the share of the prose that runs from a column into the line beside it."""
    prose_lines = 0
    crossings = 0
    for page in pages:
        prose = [line for line in page.lines if len(line.text) > _PROSE_LINE_CHARS]
        prose_lines += len(prose)
        for line, following in pairwise(prose):
            is_beside = following.x0 > line.x1 and abs(following.y - line.y) < line.size
            if is_beside and following.text[0].islower():
                crossings += 1
    share = _LINES_PER_CROSSING * crossings / max(prose_lines, _MIN_PROSE_LINES)
    return min(share, 1)
