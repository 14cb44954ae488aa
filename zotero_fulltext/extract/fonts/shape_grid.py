"""Draw a glyph on a small grid, and compare it with another."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, reduce

from pymupdf import mupdf

from zotero_fulltext.extract.artwork import Rectangle

Painter = Callable[[mupdf.FzDevice, mupdf.FzMatrix], None]
"""Paints something on a device, given the matrix from ems to the device's pixels."""

# A glyph is drawn on a square of this many cells a side, in the middle of a larger one.
_GRID = 24
_ROW_BITS = 32
_MIN_ASPECT_RATIO = 0.55
# A cell has ink if the glyph covers a quarter of it.
_COVERAGE_TO_BIT = b"0" * 64 + b"1" * 192
# Ink whose bounds are not known is first looked for on a square of this many pixels a side.
_SEARCH_PIXELS = 200
_AROUND_ANY_GLYPH = Rectangle(-0.4, -0.7, 1.6, 1.3)

# How much a cell of ink counts for lying on the other shape's ink, within one cell of it, and within two.
_ON_WEIGHT = 0.2
_NEAR_WEIGHT = 0.4
_AROUND_WEIGHT = 0.4

# What two glyphs of one character may differ by, and what a greater difference costs in likeness.
_FREE_SHIFT_EMS = 0.13
_FREE_LOG_SIZE_RATIO = 0.45
_PENALTY_PER_EM = 2
_PARTS_PENALTY = 0.1

# A stem is followed between these shares of the height.
_STEM_START_SHARE = 0.45
_STEM_TOP_SHARE = 0.92

_IDENTITY = mupdf.FzMatrix()
_PLAIN_IDENTITY = _IDENTITY.internal()
_NO_COLOUR = mupdf.FzColorspace()
_NO_SEPARATIONS = mupdf.FzSeparations()
_COLOUR_PARAMETERS = mupdf.FzColorParams()


@dataclass(frozen=True, slots=True)
class Shape:
    """Ink on a small grid, a bit for each cell, and how it sits on the line in ems."""

    ink: int
    near: int
    """The cells within one of the ink."""
    around: int
    """The cells within two of the ink."""
    parts: int
    """How many separate marks there are."""
    middle: float
    """The height of its centre above the baseline."""
    extent: float
    """Its width or its height, whichever is greater."""
    aspect: float = 1
    """Its width divided by its height."""

    @classmethod
    def of(cls, font: mupdf.FzFont, glyph: int) -> "Shape | None":
        """Return the shape of a font's glyph, or None if it has no ink."""
        return cls.of_row(font, [glyph])

    @classmethod
    def of_row(cls, font: mupdf.FzFont, glyphs: Sequence[int]) -> "Shape | None":
        """Return the shape of these glyphs side by side, or None if they have no ink."""
        outlines = []
        start = _IDENTITY
        for i, glyph in enumerate(glyphs):
            if i:
                start = mupdf.fz_translate(start.e + mupdf.fz_advance_glyph(font, glyphs[i - 1], 0), 0)
            outline = mupdf.fz_outline_glyph(font, glyph, start)
            if not outline.m_internal:
                raise mupdf.FzErrorFormat("The glyph cannot be loaded.")
            outlines.append(outline)
        boxes = [mupdf.ll_fz_bound_path(outline.m_internal, None, _PLAIN_IDENTITY) for outline in outlines]
        box = reduce(mupdf.ll_fz_union_rect, boxes)

        def paint(device: mupdf.FzDevice, matrix: mupdf.FzMatrix) -> None:
            for outline in outlines:
                fill(device, outline, matrix)

        return cls._of_painting(paint, Rectangle(box.x0, box.y0, box.x1, box.y1))

    @classmethod
    def of_type3(cls, font: mupdf.FzFont, glyph: int, to_ems: mupdf.FzMatrix) -> "Shape | None":
        """Return the shape of a Type 3 font's glyph, which may be a bitmap, or None if it has no ink."""

        def paint(device: mupdf.FzDevice, matrix: mupdf.FzMatrix) -> None:
            mupdf.fz_run_t3_glyph(font, glyph, mupdf.fz_concat(to_ems, matrix), device)

        return cls.of_ink(paint)

    @classmethod
    def of_ink(cls, paint: Painter) -> "Shape | None":
        """Return the shape of whatever is painted near the origin, or None if nothing is."""
        area = _AROUND_ANY_GLYPH
        scale = _SEARCH_PIXELS / max(area.x1 - area.x0, area.y1 - area.y0)
        matrix = mupdf.FzMatrix(scale, 0, 0, scale, -scale * area.x0, -scale * area.y0)
        pixels = _coverage(paint, matrix, _SEARCH_PIXELS).translate(_COVERAGE_TO_BIT)
        if b"1" not in pixels:
            return None
        rows = [pixels[start : start + _SEARCH_PIXELS] for start in range(0, len(pixels), _SEARCH_PIXELS)]
        inked = [row for row in rows if b"1" in row]
        left = min(row.find(b"1") for row in inked)
        right = max(row.rfind(b"1") for row in inked) + 1
        bottom = pixels.find(b"1") // _SEARCH_PIXELS
        top = pixels.rfind(b"1") // _SEARCH_PIXELS + 1
        box = Rectangle(
            area.x0 + left / scale, area.y0 + bottom / scale, area.x0 + right / scale, area.y0 + top / scale
        )
        return cls._of_painting(paint, box)

    @classmethod
    def of_bars(cls, bars: Sequence[Rectangle]) -> "Shape | None":
        """Return the shape that these rectangles make, which are given in ems."""
        path = mupdf.fz_new_path()
        for bar in bars:
            mupdf.fz_rectto(path, *bar)
        return cls.of_ink(lambda device, matrix: fill(device, path, matrix))

    @classmethod
    def _of_painting(cls, paint: Painter, box: Rectangle) -> "Shape | None":
        width = box.x1 - box.x0
        height = box.y1 - box.y0
        if width <= 0 or height <= 0:
            return None
        # Stretching evens out narrow and wide faces. Its limit keeps a bar from becoming a block.
        x_scale = _GRID / max(width, _MIN_ASPECT_RATIO * height)
        y_scale = _GRID / max(height, _MIN_ASPECT_RATIO * width)
        centre_x = (box.x0 + box.x1) / 2
        centre_y = (box.y0 + box.y1) / 2
        x_shift = _ROW_BITS / 2 - x_scale * centre_x
        y_shift = _ROW_BITS / 2 - y_scale * centre_y
        coverage = _coverage(paint, mupdf.fz_make_matrix(x_scale, 0, 0, y_scale, x_shift, y_shift), _ROW_BITS)
        ink = int(coverage.translate(_COVERAGE_TO_BIT), 2) or 1  # Likeness is divided by the amount of ink.
        near = _grown(ink)
        return cls(ink, near, _grown(near), _count_parts(ink), centre_y, max(width, height), width / height)

    def likeness(self, other: "Shape") -> float:
        """Return how alike the shapes are, from 0 to 1, whatever the size and the weight of the strokes."""
        return min(self._covered_by(other), other._covered_by(self))

    def likeness_in_place(self, other: "Shape") -> float:
        """Return the likeness, less penalties for another height, size or number of parts.

        A comma and a prime, or a degree sign and an o, differ only in height and size.
        """
        shift = abs(self.middle - other.middle) - _FREE_SHIFT_EMS
        growth = abs(math.log(self.extent / other.extent)) - _FREE_LOG_SIZE_RATIO
        likeness = self.likeness(other)
        if shift > 0:
            likeness -= _PENALTY_PER_EM * shift
        if growth > 0:
            likeness -= growth
        if self.parts != other.parts:
            likeness -= _PARTS_PENALTY
        return likeness

    def ends_in_a_tall_stem(self) -> bool:
        """Return whether the stem on the right rises unbroken to the top, as that of an l does and that of an i not."""
        row_mask = (1 << _ROW_BITS) - 1
        from_the_foot = [self.ink >> shift & row_mask for shift in range((_ROW_BITS - 1) * _ROW_BITS, -1, -_ROW_BITS)]
        inked = [i for i, row in enumerate(from_the_foot) if row]
        rows = from_the_foot[inked[0] : inked[-1] + 1]
        start = int(_STEM_START_SHARE * len(rows))
        stem = rows[start] & -rows[start]  # The lowest bit is the cell furthest to the right.
        for row in rows[start : int(_STEM_TOP_SHARE * len(rows))]:
            stem = row & (stem | stem << 1 | stem >> 1)
        return stem != 0

    def _covered_by(self, other: "Shape") -> float:
        """Return the share of this shape's ink that lies on or close to the other's."""
        ink = self.ink
        on = (ink & other.ink).bit_count()
        near = (ink & other.near).bit_count()
        around = (ink & other.around).bit_count()
        return (_ON_WEIGHT * on + _NEAR_WEIGHT * near + _AROUND_WEIGHT * around) / ink.bit_count()


def _coverage(paint: Painter, matrix: mupdf.FzMatrix, side: int) -> bytes:
    """Paint on a square of pixels, and return how far each is covered."""
    pixmap, samples = _canvas(side)
    mupdf.fz_clear_pixmap(pixmap)
    device = mupdf.fz_new_draw_device(_IDENTITY, pixmap)
    try:
        paint(device, matrix)
    finally:
        mupdf.fz_close_device(device)
    return bytes(samples)


@cache
def _canvas(side: int) -> tuple[mupdf.FzPixmap, memoryview]:
    """Return the one square of this size and its pixels. Making it costs as much as painting a glyph on it."""
    pixmap = mupdf.fz_new_pixmap(_NO_COLOUR, side, side, _NO_SEPARATIONS, 1)
    return pixmap, mupdf.fz_pixmap_samples_memoryview(pixmap)


def fill(device: mupdf.FzDevice, path: mupdf.FzPath, matrix: mupdf.FzMatrix, *, is_even_odd: bool = False) -> None:
    """Paint the inside of a path."""
    mupdf.fz_fill_path(device, path, is_even_odd, matrix, _NO_COLOUR, None, 1, _COLOUR_PARAMETERS)


def _count_parts(ink: int) -> int:
    """Count the separate marks: all that tells ≤ from < in some faces."""
    count = 0
    while ink:
        # Spread from the lowest bit until the part stops growing.
        part = ink & -ink
        before = 0
        while part not in (before, ink):
            before = part
            part = _grown(part) & ink
        ink ^= part
        count += 1
    return count


def _grown(ink: int) -> int:
    """Return the ink, spread by one cell in every direction."""
    ink |= ink << 1 | ink >> 1
    return ink | ink << _ROW_BITS | ink >> _ROW_BITS
