"""Read a page's spans into lines, in the order in which the PDF draws them.

The loops here run for every span of every page, so they avoid function calls. An em is the font's size.
"""

import re
from collections.abc import Iterable
from itertools import groupby

import pymupdf

from zotero_fulltext.extract import struck
from zotero_fulltext.extract.actual_text import contradicts_glyphs
from zotero_fulltext.extract.artwork import Artwork
from zotero_fulltext.extract.cell_borders import mark_cell_borders
from zotero_fulltext.extract.character_places import CharacterPlaces
from zotero_fulltext.extract.characters import escaped_tildes
from zotero_fulltext.extract.fonts.glyphs import GlyphRepair
from zotero_fulltext.extract.justified import close_loose_lines
from zotero_fulltext.extract.lines import Line, Page, Run
from zotero_fulltext.extract.overlays import mark_overlays, pieces_in_order
from zotero_fulltext.extract.placed import Place, PlacedText, turned_place
from zotero_fulltext.extract.runs import line_from_runs
from zotero_fulltext.extract.spans import (
    HAS_CODES,
    HIDDEN,
    INFERRED_SPACE,
    STARTS_CELL,
    STRUCK,
    UNDERLINED_SIGN,
    Span,
    SpanLine,
)
from zotero_fulltext.extract.strokes import UNDERLINED_SIGNS, mark_strokes
from zotero_fulltext.extract.text_layer import WITH_CODES, WITH_SHAPES, WITHOUT_CODES, TextLayer, text_page
from zotero_fulltext.extract.visibility import mark_hidden

_MATH_FONT = re.compile(r"CMEX|Maths?_?Extension|AdvP4C4E46|MTEX|CambriaMath|MathExt|STIXSize", re.IGNORECASE)

_MIN_SLANT = 0.1  # The product of its sine and cosine, at about 6 degrees from an axis.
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


def plain_text(page: pymupdf.Page, stretch: float) -> str:
    """Return the page's characters as they come, at a fraction of the cost of its lines."""
    text: str = text_page(page, WITHOUT_CODES, stretch).extractText()
    return text


def read_page(page: pymupdf.Page, number: int) -> Page:
    """Read the text that the page shows into lines."""
    layer = TextLayer(page, WITH_CODES | WITH_SHAPES)
    is_misleading = False
    if layer.has_actual_text:
        glyphs_only = TextLayer(page, WITH_CODES | WITH_SHAPES, with_actual_text=False)
        is_misleading = contradicts_glyphs(layer, glyphs_only)
        if is_misleading:
            layer = glyphs_only

    text = PlacedText(layer)
    is_ocr = mark_hidden(text)
    mark_strokes(text)
    mark_cell_borders(text)
    tangles = mark_overlays(text)
    text.apply_marks()
    places = CharacterPlaces.of(layer, text.marks)

    def read_without_codes() -> list[SpanLine]:
        return TextLayer(page, WITHOUT_CODES | WITH_SHAPES, with_actual_text=not is_misleading).lines

    has_struck_text = bool(text.marks & STRUCK)
    glyphs = GlyphRepair(page, layer.lines, read_without_codes, layer.shapes, places)
    lines, fonts = _lines_and_fonts(pieces_in_order(text, tangles), glyphs, number, has_struck_text)
    if has_struck_text:
        for line in lines:
            line.text = struck.set_apart(line.text)
    return Page(
        number,
        layer.upright.bounds.x1,
        layer.upright.bounds.y1,
        close_loose_lines(lines),
        is_ocr=is_ocr,
        has_math=any(map(_MATH_FONT.search, fonts)),
        artwork=Artwork(layer.shapes, places.words),
        places=places,
        has_hidden_text=is_misleading or bool(text.marks & HIDDEN),
        has_struck_text=has_struck_text,
    )


def _lines_and_fonts(
    pieces: Iterable[tuple[SpanLine, list[Span], Place]], glyphs: GlyphRepair, page: int, has_struck_text: bool
) -> tuple[list[Line], set[str]]:
    """Return the lines of a page, and the fonts that they use."""
    lines: list[Line] = []
    fonts: set[str] = set()
    open_runs: list[Run] = []
    open_turn = 0
    runs_of = _runs_with_struck_text if has_struck_text else _runs
    for span_line, spans, place in pieces:
        turn = place.turn
        if open_runs and spans[0]["char_flags"] & STARTS_CELL:
            lines.append(line_from_runs(open_runs, page, open_turn))
            open_runs = []
        for run in runs_of(span_line, spans, turn, glyphs):
            if open_runs and (turn != open_turn or not _is_next_on_line(open_runs[-1], run)):
                lines.append(line_from_runs(open_runs, page, open_turn))
                open_runs = []
            open_runs.append(run)
            open_turn = turn
            fonts.add(run.font)
    if open_runs:
        lines.append(line_from_runs(open_runs, page, open_turn))
    return lines, fonts


def _runs_with_struck_text(line: SpanLine, spans: list[Span], turn: int, glyphs: GlyphRepair) -> list[Run]:
    """Return the runs of these spans, with the struck text in runs of its own, between its marks."""
    runs = []
    for is_struck, group in groupby(spans, key=lambda span: span["char_flags"] & STRUCK):
        for run in _runs(line, list(group), turn, glyphs):
            if is_struck:
                run.text = struck.marked(run.text)
            runs.append(run)
    return runs


def _runs(line: SpanLine, spans: list[Span], turn: int, glyphs: GlyphRepair) -> list[Run]:
    """Repair the spans and join those of one style. Many PDFs make a span of every word and every space."""
    runs: list[Run] = []
    last = None
    last_span_ends_in_ink = False
    for span in spans:
        text = span["text"]
        flags = span["char_flags"]
        if flags & INFERRED_SPACE and text == " ":
            if last:
                last.text += text
            continue
        if flags & HAS_CODES:
            text = glyphs.decode(line, span)
        elif text != " " and (span["font"] not in glyphs.text_fonts or not text.isprintable()):
            text = glyphs.repair(text, span["font"])
        if not text.strip():
            if last:
                last.text += text
            continue
        if flags & UNDERLINED_SIGN:
            text = text.translate(UNDERLINED_SIGNS)

        left, _, right, _ = span["bbox"]
        _, y = span["origin"]
        if turn:
            left, right, y = turned_place(span, turn)
            if last and abs(line["dir"][0] * line["dir"][1]) > _MIN_SLANT:
                # Each word of a slanted line starts further aside, but none of them is raised or lowered.
                y = last.y
                left = last.x1
                last_span_ends_in_ink = False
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
    for run in runs:
        if "~" in run.text:
            run.text = escaped_tildes(run.text)
    return runs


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
