"""Pictures of pages, and of passages with a highlight. Annotations are left out, as they are from the text."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import pymupdf

from zotero_fulltext.extract import Pdf
from zotero_fulltext.extract.pdf import opened
from zotero_fulltext.page_images.highlights import Finder
from zotero_fulltext.page_images.png import highlighted_png
from zotero_fulltext.page_images.regions import PageRegion, frames
from zotero_fulltext.page_images.types import Excerpt, Highlight, Image, Rectangle
from zotero_fulltext.text.store import LineBox

_LONGEST_SIDE, _MOST_ZOOM = 1568, 5
"""Models scale a larger picture down."""
_QUALITIES = ((20, 8), (20, 4), (17, 4), (14, 4), (12, 4))
"""The pixels of a line's height, and the number of greys. The first that fits is taken."""
_MARGIN, _LEADING = 0.6, 0.2
"""Beside and above a frame, in lines."""


def excerpts(
    pdf: Pdf, markdown: str, boxes: list[LineBox], highlights: Sequence[Highlight], most_bytes: int
) -> list[list[Excerpt]]:
    """For each highlight. Its pictures together keep to `most_bytes`, unless they could then not be read."""
    with opened(pdf) as document:
        finder = Finder(document, markdown, boxes)
        drawing = lru_cache(4)(lambda page: document[page - 1].get_displaylist(annots=False))
        results = []
        for highlight in highlights:
            marks = [mark for span in highlight.spans for mark in finder.rectangles(*span)]
            parts, drawn = frames(markdown, boxes, highlight.spans), []
            for quality in _QUALITIES:
                drawn = [_excerpt(drawing(part.page), part, marks, highlight, *quality) for part in parts]
                if sum(len(excerpt.image.data) for excerpt in drawn) <= most_bytes:
                    break
            results.append(drawn)
        return results


def _excerpt(
    drawing: pymupdf.DisplayList,
    frame: PageRegion,
    marks: list[Rectangle],
    highlight: Highlight,
    line: int,
    levels: int,
) -> Excerpt:
    area = _shown(frame, _MARGIN, _LEADING) & drawing.rect
    zoom = min(line / frame.line_height, 2 * _LONGEST_SIDE / max(area.width, area.height, 1))
    matrix = pymupdf.Matrix(zoom, zoom).prerotate(90 * frame.direction)
    picture = drawing.get_pixmap(matrix=matrix, colorspace=pymupdf.csGRAY, clip=area)
    greys = np.frombuffer(picture.samples, np.uint8).reshape(picture.height, picture.width)
    marked, own = np.zeros(greys.shape, np.bool_), []
    for mark in marks:
        if mark.page == frame.page and area.contains(pymupdf.Point((mark.x0 + mark.x1) / 2, (mark.y0 + mark.y1) / 2)):
            x0, y0, x1, y1 = (pymupdf.Rect(mark[1:]) * matrix).irect + pymupdf.IRect(0, -1, 0, 1)
            marked[max(y0 - picture.y, 0) : y1 - picture.y, max(x0 - picture.x, 0) : x1 - picture.x] = True
            own.append(mark)
    image = Image(highlighted_png(greys, marked, highlight.tint, levels), "image/png", picture.width, picture.height)
    return Excerpt(frame.page, frame.is_header, image, zoom * frame.line_height, own)


def _shown(frame: PageRegion, beside: float, above: float) -> pymupdf.Rect:
    """With margins, on the page as it is shown."""
    margins = pymupdf.Rect(-beside, -above, beside, above) * frame.line_height
    upright = pymupdf.Rect(frame.left, frame.top, frame.right, frame.bottom) + margins
    area: pymupdf.Rect = upright * pymupdf.Matrix(-90 * frame.direction)
    return area


def page_image(pdf: Pdf, number: int, region: Sequence[float], parts: Sequence[PageRegion], most_bytes: int) -> Image:
    """What holds all of `parts`, turned upright. Without any, `region`, in fractions of the page."""
    with opened(pdf) as document:
        drawing = document[number - 1].get_displaylist(annots=False)
        area = pymupdf.Rect(region) * pymupdf.Matrix(drawing.rect.width, drawing.rect.height)
        if parts:
            area = pymupdf.EMPTY_RECT()
            for part in parts:
                area |= _shown(part, 1, 1)
            area &= drawing.rect
        directions = {part.direction for part in parts}
        turn = 90 * directions.pop() if len(directions) == 1 else 0
        zoom = min((_LONGEST_SIDE - 2) / max(area.width, area.height, 1), _MOST_ZOOM)
        return _fitted(
            lambda scale: drawing.get_pixmap(
                matrix=pymupdf.Matrix(zoom * scale, zoom * scale).prerotate(turn), clip=area, alpha=False
            ),
            most_bytes,
        )


def shrunk(png: bytes, most_bytes: int) -> Image:
    picture = pymupdf.Pixmap(png)
    return _fitted(
        lambda scale: pymupdf.Pixmap(picture, round(picture.width * scale), round(picture.height * scale)), most_bytes
    )


def _fitted(draw: Callable[[float], pymupdf.Pixmap], most_bytes: int) -> Image:
    """Lossless if that fits. A JPEG is made smaller rather than coarser, because its noise can look like a sign."""
    scale = 1.0
    while True:
        picture = draw(scale)
        for kind, quality in (("png", 0), ("jpeg", 85), ("jpeg", 70)):
            if len(data := picture.tobytes(kind, jpg_quality=quality)) <= most_bytes:
                return Image(data, f"image/{kind}", picture.width, picture.height)
        scale *= 0.85
