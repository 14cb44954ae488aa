"""The other direction: plain pages as a PDF, for the sample library. It is here because it needs PyMuPDF."""

import pymupdf

# All lengths are in points.
_LEFT = 72
_TOP = 100.0
_WIDTH = 451
_RUNNING_HEAD_PLACE = (_LEFT, 50)
_PAGE_NUMBER_PLACE = (290, 805)
_MARGIN_FONT_SIZE = 8
_TABLE_FONT_SIZE = 9
_ROW_HEIGHT = 16
_PARAGRAPH_GAP = 10
_LINE_SPACING = 1.25
_HEADING_STYLES = {"#": ("Helvetica-Bold", 17), "##": ("Helvetica-Bold", 12.5)}
_BODY_STYLE = ("Times-Roman", 10.5)


def typeset(pages: list[str], running_head: str = "", first_page: int = 1) -> bytes:
    """Return a PDF of these pages.

    Each line of a page is a title (`# `), a heading (`## `), a table row (cells parted by `|`) or a paragraph.
    """
    with pymupdf.open() as document:
        for number, content in enumerate(pages, first_page):
            page = document.new_page()
            writer = pymupdf.TextWriter(page.rect)
            margin_font = pymupdf.Font("Helvetica")
            writer.append(_RUNNING_HEAD_PLACE, running_head or " ", margin_font, _MARGIN_FONT_SIZE)
            y = _TOP
            for line in content.splitlines():
                if line.strip():
                    y = _write_block(writer, line.strip(), y)
            writer.append(_PAGE_NUMBER_PLACE, str(number), margin_font, _MARGIN_FONT_SIZE)
            writer.write_text(page)
        pdf: bytes = document.tobytes(deflate=True, garbage=3)
    return pdf


def _write_block(writer: pymupdf.TextWriter, block: str, y: float) -> float:
    """Write a heading, a table row or a paragraph at this height, and return the height of the next block."""
    marker, _, heading = block.partition(" ")
    font_name, size = _HEADING_STYLES.get(marker, _BODY_STYLE)
    font = pymupdf.Font(font_name)
    if "|" in block:
        cells = block.split("|")
        for column, cell in enumerate(cells):
            x = _LEFT + column * _WIDTH / len(cells)
            writer.append((x, y), cell.strip(), font, _TABLE_FONT_SIZE)
        return y + _ROW_HEIGHT
    text = heading if marker in _HEADING_STYLES else block
    for line in _wrapped(text, font, size):
        writer.append((_LEFT, y), line.rstrip(), font, size)
        y += _LINE_SPACING * size
    return y + _PARAGRAPH_GAP


def _wrapped(text: str, font: pymupdf.Font, size: float) -> list[str]:
    lines = [""]
    for word in text.split():
        if font.text_length(lines[-1] + word, size) > _WIDTH:
            lines.append("")
        lines[-1] += word + " "
    return lines
