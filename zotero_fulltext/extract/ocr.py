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
from zotero_fulltext.extract.runs import escaped

_DPI = 300
_POINTS_PER_INCH = 72
_MAX_PIXELS = 16_000_000
_FIND_COLUMNS = "tessedit_pageseg_mode=3"
"""By default MuPDF has the page read as one block, straight across its columns."""

# An instruction of the text layer, such as `9.5 Tf`, `104 Tz`, `12 -14 Td` or `<00680069> Tj`.
_INSTRUCTION = re.compile(
    r"""
      (?P<size>[\d.]+) [ ]Tf
    | (?P<scale>[\d.]+) [ ]Tz           # The width of the letters, in per cent.
    | (?P<x>\S+) [ ] (?P<y>\S+) [ ]Td   # A move from the start of the previous word.
    | <(?P<text>[0-9a-f]*)> [ ]?Tj      # UTF-16, in hexadecimal.
    """,
    re.VERBOSE,
)
_TWO_UNSPACED = re.compile(f"[{UNSPACED}]{{2}}")
_ROUNDING_POINTS = 0.01
_SHORT_WORD_CHARS = 3

# An em is the font's size.
_CELL_GAP_EMS = 1.5
_LETTER_WIDTH_EMS = 0.5
_SAME_BASELINE_EMS = 0.5
_DESCENT_EMS = 0.2

_PROSE_LINE_CHARS = 30
_BODY_POINTS = 10.0
_HEADING_SIZE_RATIO = 1.4


@dataclass
class _Word:
    text: str
    x0: float
    x1: float
    y: float
    size: float
    is_sideways: bool = False


def recognise(source: pymupdf.Page, number: int, ocr: Ocr) -> Page:
    """Read the page's picture into lines. A page that lies on its side is read both ways, and the better is kept."""
    rotation = 0
    words = _read_words(source, rotation, ocr)
    if _is_mostly_sideways(words):
        readings = {degrees: _read_words(source, degrees, ocr) for degrees in (90, 270)}
        rotation = max(readings, key=lambda degrees: _repetition(readings[degrees]))
        words = readings[rotation]
    lines = _lines(words, number)
    _level_sizes(lines)
    upright = source.rect * pymupdf.Matrix(-rotation)
    return Page(number, upright.width, upright.height, lines, is_ocr=True, is_recognised=True, rotation=rotation)


def _is_mostly_sideways(words: list[_Word]) -> bool:
    letters = sum(len(word.text) for word in words)
    sideways_letters = sum(len(word.text) for word in words if word.is_sideways)
    return 2 * sideways_letters > letters


def _repetition(words: list[_Word]) -> int:
    """Score how often words recur. Text in any language repeats them, but hardly if it was read upside down."""
    counts = Counter(word.text for word in words if len(word.text) > _SHORT_WORD_CHARS and word.text[1:].islower())
    return sum(count**2 for count in counts.values())


def _read_words(source: pymupdf.Page, rotation: int, ocr: Ocr) -> list[_Word]:
    """Return the words that Tesseract finds on the page, turned back by this many degrees."""
    highest_dpi = _POINTS_PER_INCH * math.sqrt(_MAX_PIXELS / source.rect.get_area())
    dpi = max(int(min(_DPI, highest_dpi)), 1)
    zoom = dpi / _POINTS_PER_INCH
    # Without annotations, because what a reader typed on a scan is not the paper's text.
    picture = source.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom).prerotate(-rotation), annots=False)
    picture.set_dpi(dpi, dpi)
    with pymupdf.open(stream=_with_text_layer(picture, ocr)) as pdf:
        instructions = pdf[0].read_contents().decode("latin-1")
        height = pdf[0].rect.height
    return _parse_words(instructions, height)


def _parse_words(instructions: str, page_height: float) -> list[_Word]:
    """Return the words in the instructions of MuPDF's text layer. Reading that layer back would fuse close words."""
    words: list[_Word] = []
    x = y = size = 0.0
    scale = 1.0
    is_stacked = False
    for instruction in _INSTRUCTION.finditer(instructions):
        if instruction["size"]:
            size = float(instruction["size"])
        elif instruction["scale"]:
            scale = float(instruction["scale"]) / 100
        elif instruction["x"]:
            dx = float(instruction["x"])
            dy = float(instruction["y"])
            x += dx
            y += dy
            # A sideways word is written a letter at a time.
            is_stacked = dx == 0 and abs(dy - size) < _ROUNDING_POINTS
        else:
            text = bytes.fromhex(instruction["text"]).decode("utf-16-be", "replace").strip()
            if not text:
                continue
            if is_stacked and words:
                words[-1].text += text
                words[-1].is_sideways = True
            else:
                width = len(text) * _LETTER_WIDTH_EMS * size * scale
                words.append(_Word(text, x, x + width, page_height - y, size))
    return words


def _with_text_layer(picture: pymupdf.Pixmap, ocr: Ocr) -> bytes:
    """Return a PDF of the picture, with what Tesseract reads in it."""
    settings = mupdf.fz_new_options(_FIND_COLUMNS)
    options = mupdf.FzPdfocrOptions()
    options.language_set2(ocr.languages)
    options.datadir_set2(str(ocr.tessdata))
    options.compress = 0
    options.options = settings.m_internal
    buffer = mupdf.fz_new_buffer(1024)
    output = mupdf.FzOutput(buffer)
    mupdf.fz_write_pixmap_as_pdfocr(output, picture.this, options)
    output.fz_close_output()
    return bytes(mupdf.fz_buffer_extract(buffer))


def _lines(words: list[_Word], number: int) -> list[Line]:
    """Join the words into lines. Sizes and baselines are guesses that say nothing of raised text, so none is tagged."""
    lines: list[Line] = []
    for word in words:
        if lines and _is_next_word(lines[-1], word):
            line = lines[-1]
            if not _TWO_UNSPACED.fullmatch(line.text[-1] + word.text[0]):
                line.text += " "
            line.text += word.text
            line.x1 = word.x1
        else:
            y = word.y - _DESCENT_EMS * word.size
            line = Line(
                word.text, number, 0, word.x0, word.x1, y, word.size, "OCR", bold=False, italic=False, mixed=False
            )
            lines.append(line)
    for line in lines:
        line.text = escaped(line.text)
    return lines


def _is_next_word(line: Line, word: _Word) -> bool:
    size = max(word.size, line.size)
    gap = word.x0 - line.x1
    return abs(word.y - line.y) < _SAME_BASELINE_EMS * size and -size < gap < _CELL_GAP_EMS * size


def _level_sizes(lines: list[Line]) -> None:
    """Take the engine's jitter out of the sizes, since the layout rules take a change of size for a change of role."""
    sizes = sorted(line.size for line in lines if len(line.text) > _PROSE_LINE_CHARS)
    usual = sizes[len(sizes) // 2] if sizes else _BODY_POINTS
    for line in lines:
        if line.size < _HEADING_SIZE_RATIO * usual:
            line.size = _BODY_POINTS
        else:
            line.size = round(_BODY_POINTS * line.size / usual)
