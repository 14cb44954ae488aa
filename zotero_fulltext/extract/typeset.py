"""The other direction: plain pages as a PDF, for the sample library. It is here because it needs PyMuPDF."""

import pymupdf

_LEFT, _RIGHT, _TOP = 72, 523, 100
_STYLES = {"#": ("Helvetica-Bold", 17), "##": ("Helvetica-Bold", 12.5), "": ("Times-Roman", 10.5)}


def typeset(pages: list[str], running_head: str = "", first_page: int = 1) -> bytes:
    """Each line of a page is a title (`# `), a heading (`## `), a table row (cells parted by `|`) or a paragraph."""
    with pymupdf.open() as document:
        for number, content in enumerate(pages, first_page):
            page = document.new_page()
            writer = pymupdf.TextWriter(page.rect)
            writer.append((_LEFT, 50), running_head or " ", pymupdf.Font("Helvetica"), 8)
            y = float(_TOP)
            for block in filter(None, map(str.strip, content.splitlines())):
                y = _set_block(writer, block, y)
            writer.append((290, 805), str(number), pymupdf.Font("Helvetica"), 8)
            writer.write_text(page)
        pdf: bytes = document.tobytes(deflate=True, garbage=3)
    return pdf


def _set_block(writer: pymupdf.TextWriter, block: str, y: float) -> float:
    marker, _, heading = block.partition(" ")
    name, size = _STYLES.get(marker, _STYLES[""])
    font = pymupdf.Font(name)
    if "|" in block:
        cells = block.split("|")
        for column, cell in enumerate(cells):
            writer.append((_LEFT + column * (_RIGHT - _LEFT) / len(cells), y), cell.strip(), font, 9)
        return y + 16
    lines = [""]
    for word in (heading if marker in _STYLES else block).split():
        if font.text_length(lines[-1] + word, size) > _RIGHT - _LEFT:
            lines.append("")
        lines[-1] += word + " "
    for line in lines:
        writer.append((_LEFT, y), line.rstrip(), font, size)
        y += 1.25 * size
    return y + 10
