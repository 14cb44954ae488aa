"""The last step of every extractor: from pages of lines to Markdown and its record."""

from collections.abc import Sequence
from itertools import pairwise

import pymupdf

from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.markdown import Crop, Writer
from zotero_fulltext.extract.paragraphs import Block
from zotero_fulltext.extract.pdf import is_cut_short, page_labels
from zotero_fulltext.extract.running_heads import printed_labels
from zotero_fulltext.text.quality import assess
from zotero_fulltext.text.store import Conversion, Extraction

PLAIN_TOOL = "pymupdf.get_text"
_LONG_LINE = 30


def assemble(
    document: pymupdf.Document,
    tool: str,
    pages: list[Page],
    blocks: Sequence[Block | Crop],
    furniture: list[list[Line]],
) -> Extraction:
    lost = [page.number for page in pages if page.is_lost]
    unread = [page.number for page in pages if page.needs_ocr]
    damaged = bool(lost) or is_cut_short(document)
    if damaged and not blocks and not unread:
        raise UnreadablePdf("corrupt")
    writer = Writer(pages, page_labels(document, printed_labels(furniture)))
    markdown = writer.write(blocks)
    shares = {"unread": len(unread) / len(pages), "lost": len(lost) / len(pages), "interleaved": _interleaved(pages)}
    conversion = Conversion(
        extraction_tool=tool + "+tesseract" * any(page.is_recognised for page in pages),
        page_map=writer.page_map,
        margin_text="\n".join(dict.fromkeys(line.text for lines in furniture[:3] for line in lines)),
        has_math=any(page.has_math for page in pages),
        ocr_pages=[page.number for page in pages if page.is_ocr],
        unread_pages=unread,
        lost_pages=lost,
        damaged=damaged,
        quality=assess(markdown, **shares, is_plain=tool == PLAIN_TOOL),
    )
    images = {block.name: block.png for block in blocks if isinstance(block, Crop)}
    return Extraction(markdown, conversion, bytes(writer.boxes), images)


def _interleaved(pages: list[Page]) -> float:
    """The share of the prose that runs from a column into the line beside it. A third of such lines show it."""
    long = crossings = 0
    for page in pages:
        lines = [line for line in page.lines if len(line.text) > _LONG_LINE]
        long += len(lines)
        crossings += sum(b.x0 > a.x1 and abs(b.y - a.y) < a.size and b.text[0].islower() for a, b in pairwise(lines))
    return min(3 * crossings / max(long, _LONG_LINE), 1)
