"""Read a page's spans into lines, in the order in which the PDF draws them.

The loops here run for every span of every page, so they avoid function calls. An em is the font's size.
"""

import re
from collections.abc import Iterable
from functools import partial

import pymupdf

from zotero_fulltext.extract.artwork import Artwork
from zotero_fulltext.extract.fonts.glyphs import GlyphRepair
from zotero_fulltext.extract.justified import close_loose_lines
from zotero_fulltext.extract.lines import Line, Page, Run
from zotero_fulltext.extract.runs import line_from_runs
from zotero_fulltext.extract.spans import Span, SpanLine
from zotero_fulltext.extract.text_layer import (
    WITH_CODES,
    WITH_SHAPES,
    WITHOUT_CODES,
    read_layer,
    read_words,
    text_page,
    upright,
)

# Bits of a span's char_flags.
_INFERRED_SPACE = 4 | 512
_PAINTED = 16 | 32
_HAS_CODES = 128

_MATH_FONT = re.compile(r"CMEX|Maths?_?Extension|AdvP4C4E46|MTEX|CambriaMath|MathExt|STIXSize", re.IGNORECASE)

_COS_45_DEGREES = 0.7
_CELL_GAP_EMS = 0.75
_NO_GAP_EMS = 0.07

# How far the baselines of two runs on one line may differ.
_SCRIPT_SHIFT_EMS = 0.7
_WORD_SHIFT_EMS = 0.3
_SAME_SIZE_EMS = 0.1
_SYMBOL_CHARS = 3
# How small a run may be beside its neighbour on the line.
_MIN_DIGIT_SIZE_SHARE = 0.3
_MIN_TEXT_SIZE_SHARE = 0.4

_OVERPRINT_MIN_EMS = 0.2
_OVERPRINT_SHIFT_EMS = 0.1
_OVERPRINT_MAX_CHARS = 200
_NARROWEST_CHAR_EMS = 0.2
_WIDEST_CHAR_EMS = 1.1


def plain_text(page: pymupdf.Page, stretch: float) -> str:
    """Return the page's characters as they come, at a fraction of the cost of its lines."""
    text: str = text_page(page, WITHOUT_CODES, stretch).extractText()
    return text


def read_page(page: pymupdf.Page, number: int) -> Page:
    """Read the page's text layer into lines."""
    area, _ = upright(page)
    layer = read_layer(page, WITH_CODES | WITH_SHAPES)
    glyphs = GlyphRepair(page, layer.lines, lambda: read_layer(page, WITHOUT_CODES).lines)
    lines, fonts = _lines_and_fonts(layer.lines, glyphs, number)
    # A scanner lays its reading over the page's picture as text that is never painted.
    unpainted = [line for line in layer.lines if not line["spans"][0]["char_flags"] & _PAINTED]
    return Page(
        number,
        area.width,
        area.height,
        close_loose_lines(lines),
        is_ocr=2 * len(unpainted) > len(lines) > 0,
        has_math=any(map(_MATH_FONT.search, fonts)),
        artwork=Artwork(layer.shapes, partial(read_words, page.parent, page.number)),
    )


def _lines_and_fonts(span_lines: Iterable[SpanLine], glyphs: GlyphRepair, page: int) -> tuple[list[Line], set[str]]:
    """Return the lines of a page, without any text that is drawn twice, and the fonts that they use."""
    lines: list[Line] = []
    fonts: set[str] = set()
    latest_by_text: dict[str, Run] = {}
    open_runs: list[Run] = []
    open_turn = 0
    for span_line in span_lines:
        direction = span_line["dir"]
        turn = 0 if direction[0] > _COS_45_DEGREES else _turn_of_rotated_text(*direction)
        for run in _runs(span_line, turn, glyphs):
            twin = latest_by_text.get(run.text)
            latest_by_text[run.text] = run
            if twin and -run.size < twin.y - run.y < run.size and not _trim_overprint(run, twin):
                continue
            if open_runs:
                previous = open_runs[-1]
                if -run.size < previous.y - run.y < run.size and not _trim_overprint(run, previous):
                    continue
                if turn != open_turn or not _is_next_on_line(previous, run):
                    lines.append(line_from_runs(open_runs, page, open_turn))
                    open_runs = []
            open_runs.append(run)
            open_turn = turn
            fonts.add(run.font)
    if open_runs:
        lines.append(line_from_runs(open_runs, page, open_turn))
    return lines, fonts


def _turn_of_rotated_text(dx: float, dy: float) -> int:
    """Return by how many quarter turns anticlockwise text is turned, given that it does not run to the right."""
    if dy < -_COS_45_DEGREES:
        return 1
    if dx < -_COS_45_DEGREES:
        return 2
    return 3


def _runs(line: SpanLine, turn: int, glyphs: GlyphRepair) -> list[Run]:
    """Repair the spans and join those of one style. Many PDFs make a span of every word and every space."""
    runs: list[Run] = []
    last = None
    last_span_ends_in_ink = False
    for span in line["spans"]:
        text = span["text"]
        flags = span["char_flags"]
        if flags & _HAS_CODES:
            if text != " " or not flags & _INFERRED_SPACE:
                text = glyphs.decode(line, span)
        elif text != " " and (span["font"] not in glyphs.text_fonts or not text.isprintable()):
            text = glyphs.repair(text, span["font"])
        if not text.strip():
            if last:
                last.text += text
            continue

        left, _, right, _ = span["bbox"]
        _, y = span["origin"]
        if turn:
            left, right, y = _turned_place(span, turn)
        font = span["font"]
        size = span["size"]
        is_same_run = False
        if last:
            gap = left - last.x1
            if last_span_ends_in_ink and abs(gap) < _NO_GAP_EMS * size:
                last.text = last.text.rstrip()  # A space that takes no room: it would make `30 0 0` of 3000.
            is_same_run = last.font == font and last.size == size and last.y == y and gap < _CELL_GAP_EMS * size
        if last and is_same_run:
            last.text += text
            last.x1 = right
        else:
            last = Run(text, font, span["flags"], size, left, right, y)
            runs.append(last)
        last_span_ends_in_ink = not text[-1].isspace()
    return runs


def _turned_place(span: Span, turn: int) -> tuple[float, float, float]:
    """Return the left end, right end and baseline of a rotated span, turned so that it reads left to right."""
    left, top, right, bottom = span["bbox"]
    x, y = span["origin"]
    if turn == 1:
        return -bottom, -top, x
    if turn == 2:
        return -right, -left, -y
    return top, bottom, -x


def _trim_overprint(run: Run, earlier: Run) -> str:
    """Cut what `run` draws again on top of `earlier`, and return the rest. Faked bold must not make 1515 of 15."""
    overlap = earlier.x1 - run.x0
    if overlap > _OVERPRINT_MIN_EMS * run.size:
        shift = _OVERPRINT_SHIFT_EMS * run.size
        if abs(earlier.y - run.y) < shift and run.x1 > earlier.x1 - shift:
            repeated = _repeated_length(earlier.text.rstrip(), run.text)
            length = len(run.text.rstrip())
            repeats_all = repeated == length and run.x1 < earlier.x1 + shift
            repeats_start = 0 < repeated < length and (
                _NARROWEST_CHAR_EMS < overlap / repeated / run.size < _WIDEST_CHAR_EMS
            )
            if repeats_all or repeats_start:
                run.text = run.text[repeated:]
                run.x0 = earlier.x1
    return run.text.strip()


def _repeated_length(earlier: str, later: str) -> int:
    """Return how many characters at the start of `later` repeat the end of `earlier`."""
    for length in range(min(len(later), _OVERPRINT_MAX_CHARS), 0, -1):
        if earlier.endswith(later[:length]):
            return length
    return 0


def _is_next_on_line(previous: Run, run: Run) -> bool:
    """Return whether `run` continues the line that `previous` is on."""
    size = previous.size if previous.size > run.size else run.size
    shift = abs(run.y - previous.y)
    gap = run.x0 - previous.x1
    if shift >= _SCRIPT_SHIFT_EMS * size or gap >= _CELL_GAP_EMS * size:
        return False
    is_near = gap > -size or previous.x0 <= run.x0 < previous.x1 <= run.x1 + size
    if not is_near:
        return False
    if shift >= _WORD_SHIFT_EMS * size:
        is_same_size = abs(previous.size - run.size) < _SAME_SIZE_EMS * size
        if is_same_size and min(len(previous.text), len(run.text)) > _SYMBOL_CHARS:
            return False
    # A tiny exponent belongs to its line. The line beside a drop capital is as much smaller, and does not.
    smaller = run if run.size < previous.size else previous
    if smaller.size > _MIN_TEXT_SIZE_SHARE * size:
        return True
    return smaller.size > _MIN_DIGIT_SIZE_SHARE * size and smaller.text.strip().isdigit()
