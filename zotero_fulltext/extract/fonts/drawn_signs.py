"""Restore the decimal points and signs that a page draws as paths, between the characters of its text.

Distiller does that with a glyph that it cannot put into a font. All places are on the axes of the text's own lines.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.fonts.glyph_shapes import SIGNS, read_shape
from zotero_fulltext.extract.fonts.shape_grid import Shape as GlyphShape
from zotero_fulltext.extract.fonts.shape_grid import fill
from zotero_fulltext.extract.fonts.span_edits import PlacedCharacters, SpanEdits
from zotero_fulltext.extract.fonts.turned_signs import baseline_of, turn_of
from zotero_fulltext.extract.spans import LEFT_OUT, STARTS_CELL, STRUCK, Shape, Span, SpanLine
from zotero_fulltext.extract.upright import UprightPage
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_top = attrgetter("y0")
_DIGIT = re.compile(r"\d")
_IN_NUMBERS = SIGNS + ".,/%()[]"
_BEFORE_NUMBERS = "<>≤≥±−∼≈."
_LIGHT_COLOUR_BITS = 0x808080  # Text is dark. A mark in another colour belongs to an icon or a chart.
_MAX_MARK_POINTS = 14
_MAX_MARKS = 2000  # More are a scatter plot, or text that is drawn as outlines.
_MAX_SHAPES_AROUND_A_LEADING_SIGN = 2000

# Where a sign's ink lies, and how large it is.
_ABOVE_BASELINE_EMS = 0.8
_BELOW_BASELINE_EMS = 0.28
_MAX_MARK_EMS = 0.9
_MIN_POINT_EMS = 0.05
_MAX_POINT_EMS = 0.2
_POINT_SHIFT_EMS = 0.05
# How far a sign's ink is from the characters beside it.
_OVERLAP_EMS = 0.06
_SPACE_EMS = 0.2
_MAX_GAP_EMS = 0.6


class _Placed(NamedTuple):
    """One character of a span, and where it begins and ends."""

    x0: float
    x1: float
    text: str
    span: Span
    position: int


@dataclass
class _Row:
    """The spans on one baseline that have small shapes in or beside them, and those shapes."""

    turn: int
    baseline: float
    size: float
    spans: list[Span] = field(default_factory=list)
    marks: set[Rectangle] = field(default_factory=set)


class DrawnSigns:
    """Finds the signs among the shapes of one page."""

    def __init__(self, page: pymupdf.Page, shapes: Sequence[Shape], placed: PlacedCharacters, edits: SpanEdits) -> None:
        self._page = page
        self._shapes = shapes
        self._placed = placed
        self._edits = edits

    def restore(self, lines: list[SpanLine]) -> None:
        """Add each sign that stands beside a digit to the span next to it."""
        inked = [shape for shape in self._shapes if not shape["color"] & _LIGHT_COLOUR_BITS and shape["alpha"]]
        filled = [Rectangle(*shape["bbox"]) for shape in inked if not shape["stroked"]]
        marks = [box for box in filled if box.x1 - box.x0 < _MAX_MARK_POINTS and box.y1 - box.y0 < _MAX_MARK_POINTS]
        if not 0 < len(marks) <= _MAX_MARKS:
            return
        for row in _rows_with_marks(lines, marks):
            if any(_DIGIT.search(span["text"]) for span in row.spans):
                self._restore_in(row)

    def _restore_in(self, row: _Row) -> None:
        characters = sorted(self._characters(row), key=lambda character: character.x0)
        inked = [character for character in characters if not character.text.isspace()]
        starts = [character.x0 for character in inked]
        overlap = _OVERLAP_EMS * row.size
        max_gap = _MAX_GAP_EMS * row.size
        for mark in _merged(row.marks):
            i = bisect_left(starts, mark.x1 - overlap)
            left = inked[i - 1] if i and mark.x0 - inked[i - 1].x1 < max_gap else None
            right = inked[i] if i < len(inked) and inked[i].x0 - mark.x1 < max_gap else None
            if (
                right is None
                or right.span["char_flags"] & (STRUCK | STARTS_CELL)
                or (left and left.x1 > mark.x0 + overlap)
            ):
                continue
            sign = self._read_between(left, mark, right, row)
            if sign:
                self._insert(sign, left, mark, right, row)

    def _characters(self, row: _Row) -> Iterator[_Placed]:
        for span in row.spans:
            for i, character in enumerate(self._placed.of(span)):
                box = Rectangle(*character["bbox"]).turned(row.turn)
                yield _Placed(box.x0, box.x1, character["c"], span, i)

    def _read_between(self, left: _Placed | None, mark: Rectangle, right: _Placed, row: _Row) -> str:
        """Return the sign that a mark is, or nothing if it is no part of the text."""
        if left is None:
            # Before a number there may also be the tick of an axis, or the key of a legend.
            if not right.text.isdigit() or not self._stands_alone(mark, row):
                return ""
            sign = self._read(mark, row)
            is_close = right.x0 - mark.x1 < _SPACE_EMS * row.size
            return sign if sign in _BEFORE_NUMBERS and (is_close or sign not in "−.") else ""
        if not left.text.isdigit() and not right.text.isdigit():
            return ""
        sign = self._read(mark, row)
        if sign in _IN_NUMBERS:
            return sign
        may_be_a_key = left.text in "([,;"  # As in a caption's `(■ 10 mg)`.
        is_unread_sign = sign == UNMAPPED_GLYPH and right.text.isdigit() and not may_be_a_key
        return sign if is_unread_sign else ""

    def _stands_alone(self, mark: Rectangle, row: _Row) -> bool:
        """Return whether no shape that is larger than a mark ends near this one. A shaded cell goes on around it."""
        if len(self._shapes) > _MAX_SHAPES_AROUND_A_LEADING_SIGN:
            return False
        around = _around(mark, row).turned(-row.turn % 4)
        for shape in self._shapes:
            x0, y0, x1, y1 = shape["bbox"]
            if x0 > around.x1 or x1 < around.x0 or y0 > around.y1 or y1 < around.y0:
                continue
            box = Rectangle(x0, y0, x1, y1)
            if not _is_within(box, around) and not _is_within(around, box):
                return False
        return True

    def _read(self, mark: Rectangle, row: _Row) -> str:
        sides = ((mark.x1 - mark.x0) / row.size, (mark.y1 - mark.y0) / row.size)
        is_small = min(sides) > _MIN_POINT_EMS and max(sides) < _MAX_POINT_EMS
        if is_small and abs(mark.y1 - row.baseline) < _POINT_SHIFT_EMS * row.size:
            return "."
        around = _around(mark, row)
        paths = [path for path in self._paths if _is_within(path.box.turned(row.turn), around)]
        to_line = mupdf.fz_concat(mupdf.fz_rotate(90 * row.turn), mupdf.fz_translate(-mark.x0, -row.baseline))
        to_ems = mupdf.fz_concat(to_line, mupdf.fz_scale(1 / row.size, -1 / row.size))

        def paint(device: mupdf.FzDevice, matrix: mupdf.FzMatrix) -> None:
            for path in paths:
                path.paint(device, mupdf.fz_concat(to_ems, matrix))

        shape = GlyphShape.of_ink(paint)
        return read_shape(shape, None) if shape else " "

    def _insert(self, sign: str, left: _Placed | None, mark: Rectangle, right: _Placed, row: _Row) -> None:
        """Put the sign before the character on its right, with the spaces that the page shows around it."""
        space = _SPACE_EMS * row.size
        if right.x0 - mark.x1 > space:
            sign += " "
        if left and mark.x0 - left.x1 > space:
            sign = " " + sign
        pieces = self._edits.pieces(right.span)
        i = right.position
        pieces[i] = pieces[i].removesuffix(right.text) + sign + right.text
        while i and pieces[i - 1].isspace():
            i -= 1
            pieces[i] = ""
        box = Rectangle(*right.span["bbox"]).turned(row.turn)
        start = left.x1 if left else mark.x0
        right.span["bbox"] = box._replace(x0=min(box.x0, start)).turned(-row.turn % 4)

    @cached_property
    def _paths(self) -> list["_Path"]:
        """The small paths that the page fills. This runs it again."""
        collector = _PathCollector()
        UprightPage(self._page).run(collector)
        mupdf.fz_close_device(collector)
        return collector.paths


def _rows_with_marks(lines: list[SpanLine], marks: list[Rectangle]) -> list[_Row]:
    """Return the baselines on which a mark of a sign's size lies in or beside the text."""
    rows: dict[tuple[int, int], _Row] = {}
    by_turn: dict[int, list[Rectangle]] = {}
    for line in lines:
        turn = turn_of(line)
        if turn is None:
            continue
        if turn not in by_turn:
            by_turn[turn] = sorted((mark.turned(turn) for mark in marks), key=_top)
        _, top, _, bottom = Rectangle(*line["bbox"]).turned(turn) if turn else line["bbox"]
        if not _with_top_between(by_turn[turn], top, bottom):
            continue
        for span in line["spans"]:
            baseline = baseline_of(span, turn)
            near = _marks_near(span, turn, baseline, by_turn[turn])
            if near and not span["char_flags"] & LEFT_OUT:
                row = rows.setdefault((turn, round(baseline)), _Row(turn, baseline, span["size"]))
                row.spans.append(span)
                row.marks.update(near)
    return list(rows.values())


def _marks_near(span: Span, turn: int, baseline: float, marks: list[Rectangle]) -> list[Rectangle]:
    size = span["size"]
    box = Rectangle(*span["bbox"]).turned(turn)
    bottom = baseline + _BELOW_BASELINE_EMS * size
    reach = _MAX_GAP_EMS * size
    near = []
    for mark in _with_top_between(marks, baseline - _ABOVE_BASELINE_EMS * size, baseline):
        is_small = mark.y1 < bottom and mark.x1 - mark.x0 < _MAX_MARK_EMS * size
        if is_small and box.x0 - reach < mark.x1 and mark.x0 < box.x1 + reach:
            near.append(mark)
    return near


def _with_top_between(marks: list[Rectangle], top: float, bottom: float) -> list[Rectangle]:
    return marks[bisect_left(marks, top, key=_top) : bisect_left(marks, bottom, key=_top)]


def _merged(marks: set[Rectangle]) -> list[Rectangle]:
    """Return the marks from left to right, with those that stand above each other made one, as the bars of = are."""
    merged: list[Rectangle] = []
    for mark in sorted(marks):
        if merged and mark.x0 < merged[-1].x1:
            last = merged.pop()
            merged.append(Rectangle(last.x0, min(last.y0, mark.y0), max(last.x1, mark.x1), max(last.y1, mark.y1)))
        else:
            merged.append(mark)
    return merged


def _around(mark: Rectangle, row: _Row) -> Rectangle:
    margin = _OVERLAP_EMS * row.size
    return Rectangle(mark.x0 - margin, mark.y0 - margin, mark.x1 + margin, mark.y1 + margin)


def _is_within(inner: Rectangle, outer: Rectangle) -> bool:
    return outer.x0 <= inner.x0 and inner.x1 <= outer.x1 and outer.y0 <= inner.y0 and inner.y1 <= outer.y1


class _Path(NamedTuple):
    """A filled path, and its place on the upright page."""

    outline: mupdf.FzPath
    is_even_odd: bool
    to_page: mupdf.FzMatrix
    box: Rectangle

    def paint(self, device: mupdf.FzDevice, from_page: mupdf.FzMatrix) -> None:
        fill(device, self.outline, mupdf.fz_concat(self.to_page, from_page), is_even_odd=self.is_even_odd)


class _PathCollector(mupdf.FzDevice2):  # type: ignore[misc]
    """A MuPDF device that keeps the small paths that a page fills."""

    def __init__(self) -> None:
        super().__init__()
        self.use_virtual_fill_path()
        self.paths: list[_Path] = []

    def fill_path(self, _context: object, path: object, is_even_odd: int, matrix: mupdf.fz_matrix, *_: object) -> None:
        box = mupdf.ll_fz_bound_path(path, None, matrix)
        if max(box.x1 - box.x0, box.y1 - box.y0) < _MAX_MARK_POINTS:
            outline = mupdf.FzPath(mupdf.ll_fz_keep_path(path))
            place = Rectangle(box.x0, box.y0, box.x1, box.y1)
            self.paths.append(_Path(outline, bool(is_even_odd), mupdf.FzMatrix(matrix), place))
