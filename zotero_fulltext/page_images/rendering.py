"""Draw pictures of pages, and of passages with a highlight. Annotations are left out, as they are from the text."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pymupdf

from zotero_fulltext.extract import Pdf
from zotero_fulltext.extract.pdf import opened
from zotero_fulltext.page_images.highlights import Finder
from zotero_fulltext.page_images.png import Colour, highlighted_png
from zotero_fulltext.page_images.regions import PageRegion, page_regions
from zotero_fulltext.page_images.types import Box, Excerpt, Highlight, Image, Rectangle
from zotero_fulltext.text.store import LineBox


class _Resolution(NamedTuple):
    line_pixels: int
    grey_levels: int


# The first that fits is taken, of each.
_RESOLUTIONS = (_Resolution(20, 8), _Resolution(20, 4), _Resolution(17, 4), _Resolution(14, 4), _Resolution(12, 4))
_FORMATS_AND_QUALITIES = (("png", 0), ("jpeg", 85), ("jpeg", 70))

_MAX_SIDE_PIXELS = 1568  # Models scale a larger picture down.
_MAX_EXCERPT_SIDE_PIXELS = 2 * _MAX_SIDE_PIXELS
_ROUNDING_PIXELS = 2  # A picture grows to whole pixels at both edges.
_MAX_ZOOM = 5
_SHRINK_FACTOR = 0.85
_CACHED_PAGES = 4
_MARGIN_BESIDE_LINES = 0.6
_MARGIN_ABOVE_LINES = 0.2


def excerpts(
    pdf: Pdf, markdown: str, boxes: list[LineBox], highlights: Sequence[Highlight], most_bytes: int
) -> list[list[Excerpt]]:
    """Return the pictures of each highlight, which together keep to `most_bytes` unless they could then not be read."""
    with opened(pdf) as document:
        finder = Finder(document, markdown, boxes)

        @lru_cache(_CACHED_PAGES)
        def drawing_of(page: int) -> pymupdf.DisplayList:
            return _drawing(document, page)

        results = []
        for highlight in highlights:
            marks = [mark for start, end in highlight.spans for mark in finder.rectangles(start, end)]
            boxed = [finder.rectangles(start, end) for start, end in highlight.boxed]
            regions = _regions(markdown, boxes, highlight, boxed)
            for resolution in _RESOLUTIONS:
                drawn = [
                    _excerpt(drawing_of(region.page), region, marks, boxed, highlight.tint, resolution)
                    for region in regions
                ]
                if sum(len(excerpt.image.data) for excerpt in drawn) <= most_bytes:
                    break
            results.append(drawn)
        return results


def _regions(
    markdown: str, boxes: list[LineBox], highlight: Highlight, boxed: list[list[Rectangle]]
) -> list[PageRegion]:
    """Return the regions of the passage, and of each boxed span that they leave out, such as a lower heading."""
    regions = page_regions(markdown, boxes, highlight.spans)
    left_out = []
    for span, rectangles in zip(highlight.boxed, boxed, strict=True):
        if not all(any(_shows(region, rectangle) for region in regions) for rectangle in rectangles):
            left_out.append(span)
    return page_regions(markdown, boxes, sorted([*highlight.spans, *left_out])) if left_out else regions


def _shows(region: PageRegion, mark: Rectangle) -> bool:
    area = _area_as_shown(region, _MARGIN_BESIDE_LINES, _MARGIN_ABOVE_LINES)
    return mark.page == region.page and bool(area.contains(_middle(mark)))


def _drawing(document: pymupdf.Document, page: int) -> pymupdf.DisplayList:
    drawing: pymupdf.DisplayList = document[page - 1].get_displaylist(annots=False)
    return drawing


def _excerpt(
    drawing: pymupdf.DisplayList,
    region: PageRegion,
    marks: list[Rectangle],
    boxed: list[list[Rectangle]],
    tint: Colour,
    resolution: _Resolution,
) -> Excerpt:
    """Draw the region upright, with those of the marks tinted that lie in it."""
    area = _area_as_shown(region, _MARGIN_BESIDE_LINES, _MARGIN_ABOVE_LINES) & drawing.rect
    wanted_zoom = resolution.line_pixels / region.line_height
    zoom = min(wanted_zoom, _MAX_EXCERPT_SIDE_PIXELS / _longest_side(area))
    matrix = pymupdf.Matrix(zoom, zoom).prerotate(90 * region.direction)
    picture = drawing.get_pixmap(matrix=matrix, colorspace=pymupdf.csGRAY, clip=area)
    greys = np.frombuffer(picture.samples, np.uint8).reshape(picture.height, picture.width)

    own_marks = [mark for mark in marks if _shows(region, mark)]
    is_marked = np.zeros(greys.shape, np.bool_)
    for mark in own_marks:
        pixels = (pymupdf.Rect(mark.x0, mark.y0, mark.x1, mark.y1) * matrix).irect
        left, top, right, bottom = pixels + pymupdf.IRect(0, -1, 0, 1)  # One pixel more above and below.
        rows = slice(max(top - picture.y, 0), bottom - picture.y)
        columns = slice(max(left - picture.x, 0), right - picture.x)
        is_marked[rows, columns] = True

    png = highlighted_png(greys, is_marked, tint, resolution.grey_levels)
    image = Image(png, "image/png", picture.width, picture.height)
    own_boxes = []
    for position, rectangles in enumerate(boxed):
        for rectangle in rectangles:
            if _shows(region, rectangle):
                own_boxes.append(Box(position, rectangle, _in_fractions(rectangle, matrix, picture)))
    return Excerpt(region.page, region.is_header, image, zoom * region.line_height, own_marks, own_boxes)


def _in_fractions(
    mark: Rectangle, matrix: pymupdf.Matrix, picture: pymupdf.Pixmap
) -> tuple[float, float, float, float]:
    """Return the edges of a mark in fractions of the picture that the matrix has made."""
    pixels = pymupdf.Rect(mark.x0, mark.y0, mark.x1, mark.y1) * matrix
    return (
        (pixels.x0 - picture.x) / picture.width,
        (pixels.y0 - picture.y) / picture.height,
        (pixels.x1 - picture.x) / picture.width,
        (pixels.y1 - picture.y) / picture.height,
    )


def _middle(mark: Rectangle) -> pymupdf.Point:
    return pymupdf.Point((mark.x0 + mark.x1) / 2, (mark.y0 + mark.y1) / 2)


def _longest_side(area: pymupdf.Rect) -> float:
    """Return it in points, and at least 1, so that it can be divided by."""
    return float(max(area.width, area.height, 1))


def _area_as_shown(region: PageRegion, beside: float, above: float) -> pymupdf.Rect:
    """Return the region on the page as it is shown, with margins of so many lines beside it and above and below it."""
    margins = pymupdf.Rect(-beside, -above, beside, above) * region.line_height
    upright = pymupdf.Rect(region.left, region.top, region.right, region.bottom) + margins
    area: pymupdf.Rect = upright * pymupdf.Matrix(-90 * region.direction)
    return area


def page_image(pdf: Pdf, number: int, region: Sequence[float], parts: Sequence[PageRegion], most_bytes: int) -> Image:
    """Draw the area that holds all of `parts`, turned upright. Without any, draw `region`, in fractions of the page."""
    with opened(pdf) as document:
        drawing = _drawing(document, number)
        if parts:
            area = pymupdf.EMPTY_RECT()
            for part in parts:
                area |= _area_as_shown(part, beside=1, above=1)
            area &= drawing.rect
        else:
            area = pymupdf.Rect(region) * pymupdf.Matrix(drawing.rect.width, drawing.rect.height)
        directions = {part.direction for part in parts}
        degrees = 90 * directions.pop() if len(directions) == 1 else 0
        zoom = min((_MAX_SIDE_PIXELS - _ROUNDING_PIXELS) / _longest_side(area), _MAX_ZOOM)

        def draw(scale: float) -> pymupdf.Pixmap:
            matrix = pymupdf.Matrix(zoom * scale, zoom * scale).prerotate(degrees)
            picture: pymupdf.Pixmap = drawing.get_pixmap(matrix=matrix, clip=area, alpha=False)
            return picture

        return _encode_to_fit(draw, most_bytes)


def shrunk(png: bytes, most_bytes: int) -> Image:
    """Return the picture in no more than `most_bytes`."""
    picture = pymupdf.Pixmap(png)

    def draw(scale: float) -> pymupdf.Pixmap:
        return pymupdf.Pixmap(picture, round(picture.width * scale), round(picture.height * scale))

    return _encode_to_fit(draw, most_bytes)


def _encode_to_fit(draw: Callable[[float], pymupdf.Pixmap], most_bytes: int) -> Image:
    """Return a PNG if that fits, and else a JPEG.

    A JPEG is made smaller rather than coarser, because its noise can look like a sign.
    """
    scale = 1.0
    while True:
        picture = draw(scale)
        for file_format, quality in _FORMATS_AND_QUALITIES:
            data = picture.tobytes(file_format, jpg_quality=quality)
            if len(data) <= most_bytes:
                return Image(data, f"image/{file_format}", picture.width, picture.height)
        scale *= _SHRINK_FACTOR
