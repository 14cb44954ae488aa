"""Draw a part of a page with its text and without, and measure what the text adds."""

import math
from collections.abc import Iterable
from functools import cached_property
from operator import sub

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.relay import Relay
from zotero_fulltext.extract.upright import UprightPage

Colour = tuple[int, int, int]
_LEAST_CONTRAST = 20
"""Two colours are told apart if one of their red, green and blue differs by this much, out of 255."""
_STRONG_CONTRAST = 128

# Shades from 0 for black to 255: of the middle and the edge of a stroke, each with the palest that it may be shown as.
_INK_AND_ITS_PALEST = ((64, 140), (170, 215))
_PAPER = 245
_DARKEST_PAPER = 140

_PIXELS_PER_POINT = 2
_MAX_PIXELS = 8_000_000
_CHANNELS = 3
_GREEN = 1
_WHITE = 255


class Picture:
    """A part of the upright page, drawn in colour."""

    def __init__(self, pixmap: pymupdf.Pixmap, zoom: float) -> None:
        self._samples: bytes = pixmap.samples
        self._bounds: tuple[int, int, int, int] = tuple(pixmap.irect)
        self._stride: int = pixmap.stride
        self._zoom = zoom

    def rows(self, area: Rectangle) -> list[bytes]:
        """Return the rows of pixels that touch this area, with three bytes to a pixel."""
        left, top, right, bottom = self._bounds
        x0 = max(math.floor(area.x0 * self._zoom), left) - left
        x1 = min(math.ceil(area.x1 * self._zoom), right) - left
        y0 = max(math.floor(area.y0 * self._zoom), top) - top
        y1 = min(math.ceil(area.y1 * self._zoom), bottom) - top
        if x1 <= x0:
            return []
        starts = range(y0 * self._stride, y1 * self._stride, self._stride)
        return [self._samples[start + _CHANNELS * x0 : start + _CHANNELS * x1] for start in starts]

    def grey_rows(self, area: Rectangle) -> list[bytes]:
        """Return those rows with one byte to a pixel, which says how light it is."""
        return [row[_GREEN::_CHANNELS] for row in self.rows(area)]

    def would_hide(self, area: Rectangle, colour: int, alpha: int) -> bool:
        """Return whether text of this colour and opacity could not be told from most of the area.

        The darker and the lighter quartile are asked, which a thin rule through the area does not reach.
        """
        pixels = b"".join(self.rows(area))
        if not pixels:
            return True
        red, green, blue = (sorted(pixels[channel::_CHANNELS]) for channel in range(_CHANNELS))
        quartiles = (len(red) // 4, 3 * len(red) // 4)
        return all(is_faint(colour, alpha, (red[index], green[index], blue[index])) for index in quartiles)


class PagePictures:
    """One area of a page, drawn on demand as it is shown and without its text."""

    def __init__(self, page: UprightPage, area: Rectangle) -> None:
        self._area = mupdf.fz_intersect_rect(mupdf.FzRect(*area), page.bounds)
        square_points = (self._area.x1 - self._area.x0) * (self._area.y1 - self._area.y0)
        self._zoom = min(_PIXELS_PER_POINT, math.sqrt(_MAX_PIXELS / max(square_points, 1)))
        self._drawing = mupdf.FzDisplayList(page.bounds)
        recorder = mupdf.fz_new_list_device(self._drawing)
        page.run(recorder)
        mupdf.fz_close_device(recorder)

    @cached_property
    def shown(self) -> Picture:
        """The area as a reader sees it."""
        return self._draw(Relay)

    @cached_property
    def without_text(self) -> Picture:
        """The area with only its shapes and pictures."""
        return self._draw(_WithoutText)

    def shows_all_text(self, area: Rectangle) -> bool:
        """Return whether the area is dark wherever its text alone is, and light wherever that leaves clear paper.

        One such look settles a line under a watermark, at a small share of the cost of a look at each character.
        """
        alone = b"".join(self._text_alone.grey_rows(area))
        shown = b"".join(self.shown.grey_rows(area))
        has_lost_ink = any(_darker(alone, ink) & ~_darker(shown, limit) for ink, limit in _INK_AND_ITS_PALEST)
        return not has_lost_ink and not ~_darker(alone, _PAPER) & _darker(shown, _DARKEST_PAPER)

    @cached_property
    def _text_alone(self) -> Picture:
        return self._draw(_TextAlone)

    def has_ink(self, area: Rectangle, contrast: float = 0) -> bool:
        """Return whether text makes any of this area look different, and by this much if that is more."""
        least = max(contrast, _LEAST_CONTRAST)
        return any(change >= least for change in self._changes(area))

    def strong_ink_share(self, area: Rectangle) -> float:
        """Return the share of this area that text makes look very different."""
        is_strong = [change >= _STRONG_CONTRAST for change in self._changes(area)]
        return sum(is_strong) / max(len(is_strong), 1)

    def _changes(self, area: Rectangle) -> Iterable[int]:
        """Return by how much text changes each colour of each pixel, or nothing if it changes none."""
        shown = b"".join(self.shown.rows(area))
        bare = b"".join(self.without_text.rows(area))
        return map(abs, map(sub, shown, bare)) if shown != bare else ()

    def _draw(self, relay: type[Relay]) -> Picture:
        matrix = mupdf.fz_scale(self._zoom, self._zoom)
        area = mupdf.fz_transform_rect(self._area, matrix)
        pixmap = pymupdf.Pixmap(pymupdf.csRGB, pymupdf.Rect(area).irect, False)
        pixmap.clear_with(_WHITE)
        device = relay(mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap.this))
        mupdf.fz_run_display_list(self._drawing, device, matrix, area, mupdf.FzCookie())
        device.close()
        return Picture(pixmap, self._zoom)


def _darker(pixels: bytes, shade: int) -> int:
    """Return a number with a bit set for each pixel that is darker than this shade."""
    return int.from_bytes(pixels.translate((b"\1" * shade).ljust(256, b"\0")))


class _TextAlone(Relay):
    def fill_path(self, *_: object) -> None:
        """Leave the shape out."""

    stroke_path = fill_shade = fill_image = fill_image_mask = fill_path


class _WithoutText(Relay):
    def fill_text(self, *_: object) -> None:
        """Leave the text out."""

    def stroke_text(self, *_: object) -> None:
        """Leave the text's outlines out."""

    def clip_text(self, *_: object) -> None:
        """Leave out what is painted through a stencil of text, by a stencil that is empty."""
        mupdf.fz_clip_path(self.target, mupdf.fz_new_path(), 0, mupdf.FzMatrix(), mupdf.FzRect(0, 0, 0, 0))


def is_faint(colour: int, alpha: int, background: Colour) -> bool:
    """Return whether text of this colour and opacity cannot be told from the background."""
    difference: int = max(map(abs, map(sub, channels(colour), background)))
    return difference * alpha < _LEAST_CONTRAST * _WHITE


def channels(colour: int) -> Colour:
    """Return the red, green and blue of a colour as MuPDF reports it."""
    return colour >> 16 & 255, colour >> 8 & 255, colour & 255
