"""From pages of lines to the headings, paragraphs and tables of a paper."""

from zotero_fulltext.extract.headings import mark_headings
from zotero_fulltext.extract.lines import Page
from zotero_fulltext.extract.paragraphs import Block, Body, join_across, page_blocks
from zotero_fulltext.extract.tables.joining import join_continued, place_captions


def structure(pages: list[Page]) -> list[Block]:
    """The pages must be without their furniture."""
    body = Body.of(pages)
    blocks = [block for page in pages for block in place_captions(page_blocks(page, body))]
    mark_headings(blocks, body)
    return join_continued(join_across(blocks, body))
