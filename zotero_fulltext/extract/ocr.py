"""Read a page's picture with the Tesseract engine that is built into MuPDF."""

import math
import re
from collections import Counter
from dataclasses import dataclass

import pymupdf
from pymupdf import mupdf

from citeproof_shared.folding import UNSPACED
from zotero_fulltext.extract import Ocr
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.reader import escaped

_DPI, _MOST_PIXELS = 300, 16_000_000
_FIND_COLUMNS = "tessedit_pageseg_mode=3"
"""By default MuPDF has the page read as one block, straight across its columns."""
_CELL_GAP = 1.5
_LETTER_WIDTH = 0.5
_OPERATOR = re.compile(r"(?P<size>[\d.]+) Tf|(?P<scale>[\d.]+) Tz|(?P<x>\S+) (?P<y>\S+) Td|<(?P<text>[0-9a-f]*)> ?Tj")
_JOINT = re.compile(f"[{UNSPACED}]{{2}}")


@dataclass
class _Word:
    text: str
    x0: float
    x1: float
    y: float
    size: float
    is_sideways: bool = False


def recognise(source: pymupdf.Page, number: int, ocr: Ocr) -> Page:
    words, rotation = _words(source, 0, ocr), 0
    if 2 * sum(len(word.text) for word in words if word.is_sideways) > sum(len(word.text) for word in words):
        turned = ((_words(source, degrees, ocr), degrees) for degrees in (90, 270))
        words, rotation = max(turned, key=lambda reading: _sense(reading[0]))
    lines, upright = _lines(words, number), source.rect * pymupdf.Matrix(-rotation)
    _level_sizes(lines)
    return Page(number, upright.width, upright.height, lines, is_ocr=True, is_recognised=True, rotation=rotation)


def _sense(words: list[_Word]) -> int:
    """Text in any language repeats its words. Text that was read upside down hardly does."""
    counts = Counter(word.text for word in words if len(word.text) > 3 and word.text[1:].islower())
    return sum(count**2 for count in counts.values())


def _words(source: pymupdf.Page, rotation: int, ocr: Ocr) -> list[_Word]:
    """From the instructions of the text layer that MuPDF writes. Reading that layer back would fuse close words."""
    dpi = max(int(min(_DPI, 72 * math.sqrt(_MOST_PIXELS / source.rect.get_area()))), 1)
    # Without annotations, because what a reader typed on a scan is not the paper's text.
    picture = source.get_pixmap(matrix=pymupdf.Matrix(dpi / 72, dpi / 72).prerotate(-rotation), annots=False)
    picture.set_dpi(dpi, dpi)
    with pymupdf.open(stream=_with_text_layer(picture, ocr)) as pdf:
        instructions, height = pdf[0].read_contents().decode("latin-1"), pdf[0].rect.height
    words: list[_Word] = []
    x = y = size = 0.0
    scale, is_stacked = 1.0, False
    for step in _OPERATOR.finditer(instructions):
        if step["size"]:
            size = float(step["size"])
        elif step["scale"]:
            scale = float(step["scale"]) / 100
        elif step["x"]:
            dx, dy = float(step["x"]), float(step["y"])
            # A sideways word is written a letter at a time.
            x, y, is_stacked = x + dx, y + dy, dx == 0 and abs(dy - size) < 0.01
        elif text := bytes.fromhex(step["text"]).decode("utf-16-be", "replace").strip():
            if is_stacked and words:
                words[-1].text, words[-1].is_sideways = words[-1].text + text, True
            else:
                words.append(_Word(text, x, x + len(text) * _LETTER_WIDTH * size * scale, height - y, size))
    return words


def _with_text_layer(picture: pymupdf.Pixmap, ocr: Ocr) -> bytes:
    settings, options = mupdf.fz_new_options(_FIND_COLUMNS), mupdf.FzPdfocrOptions()
    options.language_set2(ocr.languages)
    options.datadir_set2(str(ocr.tessdata))
    options.compress, options.options = 0, settings.m_internal
    buffer = mupdf.fz_new_buffer(1024)
    output = mupdf.FzOutput(buffer)
    mupdf.fz_write_pixmap_as_pdfocr(output, picture.this, options)
    output.fz_close_output()
    return bytes(mupdf.fz_buffer_extract(buffer))


def _lines(words: list[_Word], number: int) -> list[Line]:
    """Sizes and baselines are guesses that say nothing of raised text, so none is tagged."""
    lines: list[Line] = []
    for word in words:
        last = lines[-1] if lines else None
        size = max(word.size, last.size) if last else 0
        if last and abs(word.y - last.y) < 0.5 * size and -size < word.x0 - last.x1 < _CELL_GAP * size:
            space = "" if _JOINT.fullmatch(last.text[-1] + word.text[0]) else " "
            last.text, last.x1 = last.text + space + word.text, word.x1
        else:
            place = word.x0, word.x1, word.y - 0.2 * word.size, word.size
            lines.append(Line(word.text, number, 0, *place, "OCR", bold=False, italic=False, mixed=False))
    for line in lines:
        line.text = escaped(line.text)
    return lines


def _level_sizes(lines: list[Line]) -> None:
    """The layout rules take a change of size for a change of role, so the engine's jitter is taken out."""
    sizes = sorted(line.size for line in lines if len(line.text) > 30) or [10]
    usual = sizes[len(sizes) // 2]
    for line in lines:
        line.size = 10.0 if line.size < 1.4 * usual else round(10 * line.size / usual)
