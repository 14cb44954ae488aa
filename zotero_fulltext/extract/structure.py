"""From pages of lines to the headings, paragraphs and tables of a paper."""

from zotero_fulltext.extract.body import Body
from zotero_fulltext.extract.continuations import join_across
from zotero_fulltext.extract.headings import mark_headings
from zotero_fulltext.extract.lines import Page
from zotero_fulltext.extract.memory import with_sweeps
from zotero_fulltext.extract.paragraphs import Block, page_blocks
from zotero_fulltext.extract.run_ins import split_run_ins
from zotero_fulltext.extract.tables.joining import join_continued, place_captions
from zotero_fulltext.extract.tables.notes import place_notes


def structure(pages: list[Page], *, reorder: bool = False) -> list[Block]:
    """Return the blocks of a paper in reading order. The running heads must already be off its pages.

    With `reorder` the lines are as the PDF draws them, and a page that is drawn out of order is put right.
    """
    body = Body.of(pages)
    blocks: list[Block] = []
    for page in with_sweeps(pages):
        blocks += place_notes(place_captions(page_blocks(page, body, reorder=reorder)))
    mark_headings(blocks, body)
    blocks = join_across(blocks, body)
    blocks = split_run_ins(blocks, body)
    return join_continued(blocks)
