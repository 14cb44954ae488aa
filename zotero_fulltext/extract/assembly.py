"""The last step of every extractor: from pages of lines to Markdown and its record."""

from collections.abc import Sequence

import pymupdf

from zotero_fulltext.conversions import Conversion, Extraction
from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.document import is_cut_short, page_labels
from zotero_fulltext.extract.flow import Block
from zotero_fulltext.extract.furniture import printed_labels
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.markdown import Crop, Writer
from zotero_fulltext.quality import assess

PLAIN_TOOL = "pymupdf.get_text"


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
    shares = {"unread": len(unread) / len(pages), "lost": len(lost) / len(pages)}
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
