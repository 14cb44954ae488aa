"""Ask MuPDF for the text and shapes of a page, on the axes of the upright page."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.relay import Relay
from zotero_fulltext.extract.spans import Shape, SpanLine
from zotero_fulltext.extract.upright import UprightPage

# Never TEXT_DEHYPHENATE: it turns a range broken at the line's end into one number.
WITHOUT_CODES = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP
WITH_CODES = WITHOUT_CODES | pymupdf.TEXT_USE_CID_FOR_UNKNOWN_UNICODE
WITH_SHAPES = mupdf.FZ_STEXT_COLLECT_VECTORS

_WITH_CORNERS = 2  # `extractRAWDICT` asks for 1, which gives only a box. That is too wide for a slanted letter.
_BLACK = mupdf.new_floats(1)
_HAIRLINE = mupdf.FzStrokeState()
_HAIRLINE.m_internal.linewidth = 0.1
_HAIRLINE.m_internal.linejoin = mupdf.FZ_LINEJOIN_ROUND  # A mitre would widen the box of a path by two points.
_MARKER_POINTS = 4  # A stroke that is this thick can hide text.
_FAINT_OPACITY = 0.3
# Spaces, control and format characters, and accents.
_UNWORDED_CATEGORIES = ("Z", "C", "M")


class TextLayer:
    """The lines and shapes of a page, each in the order of drawing.

    Every stroke is reported as a hairline. A picture, gradient, pattern or thick stroke is among the shapes as a
    rectangle without `alpha`. Unless `with_actual_text`, words that a PDF offers in place of its glyphs are ignored.
    """

    def __init__(self, page: pymupdf.Page, flags: int, *, with_actual_text: bool = True) -> None:
        self.page = page
        self.with_actual_text = with_actual_text
        self.upright = UprightPage(page)
        text = mupdf.FzStextPage(self.upright.bounds)
        device = mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(flags))
        watcher = _Watcher(device, with_actual_text=with_actual_text)
        self.upright.run(watcher)
        watcher.close()
        self.text_page = pymupdf.TextPage(text)
        self.has_actual_text = watcher.has_actual_text
        """Whether the PDF offers words in place of some glyphs."""
        self.outlined = watcher.outlined
        """The areas of text whose outlines are drawn. A span has only the colour of its filling."""
        self.veiled = watcher.veiled
        """The areas in which things are painted faintly, through a mask, or blended with what lies under them."""
        self.lines: list[SpanLine] = []
        self.shapes: list[Shape] = []
        for block in self.text_page.extractDICT()["blocks"]:
            if block["type"] == mupdf.FZ_STEXT_BLOCK_TEXT:
                self.lines += [line for line in block["lines"] if line["spans"]]
            elif block["type"] == mupdf.FZ_STEXT_BLOCK_VECTOR:
                block["lines_before"] = len(self.lines)
                self.shapes.append(block)

    def with_chars(self, indices: list[int]) -> list[SpanLine]:
        """Return the lines with these indices, with the place of each character.

        For a whole page that costs more than its run, so only the area around them is read if it gives them whole.
        """
        wanted = [
            (self.lines[index]["bbox"], [span["text"] for span in self.lines[index]["spans"]]) for index in indices
        ]
        area = bounding_box([box for box, _ in wanted], margin=1)
        nearby = {line["bbox"]: line for line in lines_with_chars(self.text_page, area)}
        if all(box in nearby and _texts_of_chars(nearby[box]) == texts for box, texts in wanted):
            return [nearby[box] for box, _ in wanted]
        return [self._all_with_chars[index] for index in indices]

    @cached_property
    def _all_with_chars(self) -> list[SpanLine]:
        return lines_with_chars(self.text_page)


def lines_with_chars(text: pymupdf.TextPage, area: Rectangle | None = None) -> list[SpanLine]:
    """Return the lines with the place of each character. With `area`, only the characters that touch it are read."""
    # PyMuPDF reports only what lies within the bounds of the text page.
    page = text.this.m_internal
    whole = mupdf.FzRect(page.mediabox)
    if area:
        part = mupdf.fz_intersect_rect(mupdf.FzRect(*area), whole)
        page.mediabox = part.internal()
    found: dict[str, list[dict[str, list[SpanLine]]]] = {}
    pymupdf.JM_make_textpage_dict(text.this, found, _WITH_CORNERS)
    page.mediabox = whole.internal()
    return [line for block in found["blocks"] for line in block.get("lines", ()) if line["spans"]]


def _texts_of_chars(line: SpanLine) -> list[str]:
    return ["".join([char["c"] for char in span["chars"]]) for span in line["spans"]]


def bounding_box(boxes: Iterable[tuple[float, float, float, float]], margin: float = 0) -> Rectangle:
    """Return the smallest area that holds all the boxes, with this margin around it."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Rectangle(min(lefts) - margin, min(tops) - margin, max(rights) + margin, max(bottoms) + margin)


def overlap(area: Rectangle, box: tuple[float, float, float, float]) -> bool:
    """Return whether two areas share some of their extent."""
    left, top, right, bottom = box
    return area.x0 < right and left < area.x1 and area.y0 < bottom and top < area.y1


class _Watcher(Relay):
    """Notes what MuPDF's text device passes over: pictures, masks, outlines, and words that replace glyphs."""

    def __init__(self, target: mupdf.FzDevice, *, with_actual_text: bool) -> None:
        super().__init__(target)
        self.has_actual_text = False
        self.outlined: list[Rectangle] = []
        self.veiled: list[Rectangle] = []
        self._with_actual_text = with_actual_text
        self._target_device = target.m_internal

    def fill_image(self, _context: object, _image: object, matrix: mupdf.fz_matrix, *_: object) -> None:
        self._add_stand_in(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, matrix))

    def fill_image_mask(self, _context: object, _image: object, matrix: mupdf.fz_matrix, *_: object) -> None:
        self._add_stand_in(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, matrix))

    def fill_shade(self, _context: object, shade: mupdf.fz_shade, matrix: mupdf.fz_matrix, *_: object) -> None:
        scissor = mupdf.ll_fz_device_current_scissor(self._target_device)
        self._add_stand_in(mupdf.ll_fz_intersect_rect(mupdf.ll_fz_bound_shade(shade, matrix), scissor))

    def begin_tile(self, _context: object, *arguments: object) -> int:
        self._add_stand_in(mupdf.ll_fz_device_current_scissor(self._target_device))
        is_cached: int = mupdf.ll_fz_begin_tile_tid(self._target_device, *arguments)
        return is_cached

    def stroke_path(
        self, _context: object, path: object, pen: mupdf.fz_stroke_state, matrix: mupdf.fz_matrix, *paint: object
    ) -> None:
        # The text device widens a rule by its pen without scaling that, which makes Ghostscript's rules into boxes.
        mupdf.ll_fz_stroke_path(self._target_device, path, _HAIRLINE.m_internal, matrix, *paint)
        if pen.linewidth * mupdf.ll_fz_matrix_expansion(matrix) >= _MARKER_POINTS:
            self._add_stand_in(mupdf.ll_fz_bound_path(path, pen, matrix))

    def stroke_text(
        self, _context: object, text: mupdf.fz_text, pen: mupdf.fz_stroke_state, matrix: mupdf.fz_matrix, *paint: object
    ) -> None:
        self.outlined.append(_rectangle(mupdf.ll_fz_bound_text(text, None, matrix)))
        mupdf.ll_fz_stroke_text(self._target_device, text, pen, matrix, *paint)

    def begin_mask(self, _context: object, area: mupdf.fz_rect, *arguments: object) -> None:
        self.veiled.append(_rectangle(area))
        mupdf.ll_fz_begin_mask(self._target_device, area, *arguments)

    def begin_group(self, _context: object, area: mupdf.fz_rect, *arguments: float) -> None:
        *_, blend_mode, opacity = arguments
        if blend_mode not in (mupdf.FZ_BLEND_NORMAL, mupdf.FZ_BLEND_MULTIPLY) or opacity < _FAINT_OPACITY:
            self.veiled.append(_rectangle(area))
        mupdf.ll_fz_begin_group(self._target_device, area, *arguments)

    def begin_metatext(self, _context: object, kind: int, text: str | None) -> None:
        if kind == mupdf.FZ_METATEXT_ACTUALTEXT and _is_worded(text or ""):
            self.has_actual_text = True
            if not self._with_actual_text:
                kind = mupdf.FZ_METATEXT_TITLE  # The text device passes over a title.
        mupdf.ll_fz_begin_metatext(self._target_device, kind, _encodable(text or ""))

    def _add_stand_in(self, area: mupdf.fz_rect) -> None:
        """Fill the area with no opacity, which gives it a place among the shapes."""
        path = mupdf.fz_new_path()
        mupdf.fz_rectto(path, area.x0, area.y0, area.x1, area.y1)
        grey = mupdf.fz_device_gray()
        mupdf.fz_fill_path(self.target, path, 0, mupdf.FzMatrix(), grey, _BLACK, 0, mupdf.FzColorParams())


def _rectangle(area: mupdf.fz_rect) -> Rectangle:
    return Rectangle(area.x0, area.y0, area.x1, area.y1)


def _is_worded(actual_text: str) -> bool:
    """Return whether this could change what a page says. Most only name a kind of space, a soft hyphen or a letter."""
    marks = [mark for mark in actual_text if not unicodedata.category(mark).startswith(_UNWORDED_CATEGORIES)]
    if marks:
        return len(marks) > 1 or not marks[0].isalpha()
    return not actual_text


def _encodable(text: str) -> str:
    return text.encode("utf-8", "replace").decode("utf-8")


def text_page(page: pymupdf.Page, flags: int, stretch: float = 1) -> pymupdf.TextPage:
    """Return all the text of the page, whether or not it can be seen."""
    upright = UprightPage(page, stretch)
    text = mupdf.FzStextPage(upright.bounds)
    device = mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(flags))
    upright.run(device)
    mupdf.fz_close_device(device)
    return pymupdf.TextPage(text)
