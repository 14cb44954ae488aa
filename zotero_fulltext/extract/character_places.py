"""Read a page again to learn where each character stands. That is dear, so it is done only for suspect pages."""

from collections.abc import Sequence

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.lines import Run
from zotero_fulltext.extract.text_layer import WITHOUT_CODES, text_page

_COS_45_DEGREES = 0.7


def read_characters(page: pymupdf.Page, baselines: Sequence[float] = ()) -> list[Run]:
    """Return a run for each upright character, in MuPDF's order and without the spaces that MuPDF infers.

    With `baselines`, only the lines that reach across one of them are read.
    """
    text = text_page(page, WITHOUT_CODES)
    characters = []
    for block in text.this:
        if block.m_internal.type != mupdf.FZ_STEXT_BLOCK_TEXT or not _is_wanted(block.m_internal.bbox, baselines):
            continue
        for line in block:
            if line.m_internal.dir.x > _COS_45_DEGREES and _is_wanted(line.m_internal.bbox, baselines):
                characters += _characters(line)
    return characters


def _is_wanted(box: mupdf.FzRect, baselines: Sequence[float]) -> bool:
    top = box.y0
    bottom = box.y1
    return not baselines or any(top <= y <= bottom for y in baselines)


def _characters(line: mupdf.FzStextLine) -> list[Run]:
    characters = []
    character = line.m_internal.first_char
    while character:
        if not character.flags & mupdf.FZ_STEXT_SYNTHETIC:
            corners = character.quad
            left, right = sorted((corners.ll.x, corners.lr.x))
            _, _, font = mupdf.ll_fz_font_name(character.font).rpartition("+")  # Without a subset's prefix.
            flags = pymupdf.TEXT_FONT_BOLD if mupdf.ll_fz_font_is_bold(character.font) else 0
            characters.append(Run(chr(character.c), font, flags, character.size, left, right, character.origin.y))
        character = character.next
    return characters
