"""Mark the text that an annotation strikes out or paints over.

An annotation may be a reader's as well as the publisher's, so the text stays. But a viewer shows it as cancelled.
"""

from collections.abc import Iterator
from itertools import islice

import pymupdf

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.placed import Character, PlacedText, mark_with_followers
from zotero_fulltext.extract.spans import STRUCK

_FILLED_KINDS = (pymupdf.PDF_ANNOT_SQUARE, pymupdf.PDF_ANNOT_CIRCLE, pymupdf.PDF_ANNOT_FREE_TEXT)
_NOT_SHOWN = pymupdf.PDF_ANNOT_IS_HIDDEN | pymupdf.PDF_ANNOT_IS_NO_VIEW
_COVERING_OPACITY = 0.9
_CORNERS = 4
_MAX_AREAS = 200


def mark_annotated(text: PlacedText) -> None:
    """Mark as struck each character whose middle lies under a strike-out or an opaque box."""
    page = text.layer.page
    if not page.first_annot:
        return
    for area in islice(_cancelled_areas(page), _MAX_AREAS):
        lines = [index for index, line in enumerate(text.layer.lines) if pymupdf.Rect(area).intersects(line["bbox"])]
        characters = text.characters(lines)
        mark_with_followers(characters, {each for each in characters if _lies_in(each, area)}, STRUCK)


def _cancelled_areas(page: pymupdf.Page) -> Iterator[Rectangle]:
    for annotation in page.annots((pymupdf.PDF_ANNOT_STRIKE_OUT, *_FILLED_KINDS)):
        if annotation.flags & _NOT_SHOWN:
            continue
        kind, *_ = annotation.type
        if kind == pymupdf.PDF_ANNOT_STRIKE_OUT:
            corners = annotation.vertices or []
            for start in range(0, len(corners) - _CORNERS + 1, _CORNERS):
                yield Rectangle(*pymupdf.Quad(corners[start : start + _CORNERS]).rect)
        elif _is_opaque(annotation, kind):
            yield Rectangle(*annotation.rect)


def _is_opaque(annotation: pymupdf.Annot, kind: int) -> bool:
    # What PyMuPDF calls the stroke of a box of text is its background.
    has_fill = annotation.colors["stroke" if kind == pymupdf.PDF_ANNOT_FREE_TEXT else "fill"]
    is_translucent = 0 <= annotation.opacity < _COVERING_OPACITY or annotation.blendmode not in (None, "Normal")
    return bool(has_fill) and not is_translucent


def _lies_in(character: Character, area: Rectangle) -> bool:
    core = character.core
    x = (core.x0 + core.x1) / 2
    y = (core.y0 + core.y1) / 2
    return character.has_own_ink and area.x0 < x < area.x1 and area.y0 < y < area.y1
