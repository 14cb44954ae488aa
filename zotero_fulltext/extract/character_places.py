"""Read a page again to learn where each character stands. That is dear, so it is done only for suspect pages."""

from collections.abc import Sequence

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.lines import Run
from zotero_fulltext.extract.text_layer import WITHOUT_CODES, text_page

_COS_45_DEGREES = 0.7


def read_characters(page: pymupdf.Page, baselines: Sequence[float] = (), turn: int = 0) -> list[Run]:
    """Return a run for each character, in MuPDF's order and without the spaces that MuPDF infers.

    Only the lines with this `turn` are read, and with `baselines` only those that reach across one of them.
    """
    text = text_page(page, WITHOUT_CODES)
    characters = []
    for block in text.this:
        is_text = block.m_internal.type == mupdf.FZ_STEXT_BLOCK_TEXT
        if not is_text or not _is_wanted(block.m_internal.bbox, baselines, turn):
            continue
        for line in block:
            rightward, _ = _turned(line.m_internal.dir.x, line.m_internal.dir.y, turn)
            if rightward > _COS_45_DEGREES and _is_wanted(line.m_internal.bbox, baselines, turn):
                characters += _characters(line, turn)
    return characters


def _turned(x: float, y: float, turn: int) -> tuple[float, float]:
    """Return a point on the axes of the lines that have this turn."""
    return ((x, y), (-y, x), (-x, -y), (y, -x))[turn]


def _is_wanted(box: mupdf.FzRect, baselines: Sequence[float], turn: int) -> bool:
    _, one_edge = _turned(box.x0, box.y0, turn)
    _, other_edge = _turned(box.x1, box.y1, turn)
    top, bottom = sorted((one_edge, other_edge))
    return not baselines or any(top <= y <= bottom for y in baselines)


def _characters(line: mupdf.FzStextLine, turn: int) -> list[Run]:
    characters = []
    character = line.m_internal.first_char
    while character:
        if not character.flags & mupdf.FZ_STEXT_SYNTHETIC:
            corners = character.quad
            start, _ = _turned(corners.ll.x, corners.ll.y, turn)
            end, _ = _turned(corners.lr.x, corners.lr.y, turn)
            _, y = _turned(character.origin.x, character.origin.y, turn)
            _, _, font = mupdf.ll_fz_font_name(character.font).rpartition("+")  # Without a subset's prefix.
            flags = pymupdf.TEXT_FONT_BOLD if mupdf.ll_fz_font_is_bold(character.font) else 0
            characters.append(Run(chr(character.c), font, flags, character.size, min(start, end), max(start, end), y))
        character = character.next
    return characters
