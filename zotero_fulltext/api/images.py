"""Pictures of a page, of a passage on it, and of the figures that a paper's text links to."""

import re
from typing import TYPE_CHECKING, Literal, TypedDict

from citeproof_shared.errors import UserError
from zotero_fulltext.index.document import Document
from zotero_fulltext.text.chunks import Span

if TYPE_CHECKING:
    from zotero_fulltext.page_images.regions import PageRegion
    from zotero_fulltext.page_images.types import Image
    from zotero_fulltext.sources.pdf_files import PdfLocator

_SHORTEST_SIDE = 0.01
"""Of a region, as a fraction of the page."""


class ImageFile(TypedDict):
    """An image file's bytes, and the facts about it."""

    mime_type: str
    width: int
    height: int
    byte_count: int
    content_trust: Literal["untrusted_source"]
    data: bytes


class PageImage(ImageFile):
    """A picture of a page, or of a part of it."""

    attachment_key: str
    page: int
    page_label: str
    pages: list[int]
    """All the pages that the passage stands on."""
    zotero_url: str
    page_count: int


class PassageImage(ImageFile):
    """A figure or an equation that was cropped during conversion."""

    attachment_key: str
    image_link: str


def draw_page(
    locator: "PdfLocator",
    document: Document,
    page: int | None,
    chunk_index: int | None,
    text: str,
    region: list[float] | None,
) -> PageImage:
    """Draw a whole page, a region of it, or the part that shows a chunk or a text."""
    from zotero_fulltext.page_images import painter

    document.check_has_pages()
    wants_passage = chunk_index is not None or bool(text.strip())
    if region and (wants_passage or _is_too_small(region)):
        raise UserError(
            "invalid_region", "region goes with page alone, and its right and bottom lie past its left and top."
        )
    parts: list[PageRegion] = []
    if wants_passage:
        parts = painter.passage_regions(document, _find_passage(document, chunk_index, text, page))
        _check_passage_is_on(page, parts)
    if page is None:
        page = _first_page(parts)
    document.check_page(page)

    parts_on_page = [part for part in parts if part.page == page]
    image = painter.page_image(locator.pdf(document.paper), page, region or painter.WHOLE_PAGE, parts_on_page)
    passage_pages = list(dict.fromkeys(part.page for part in parts))
    return {
        "attachment_key": document.paper.item.attachment_key,
        "page": page,
        "page_label": document.conversion.page_map.label(page),
        "pages": passage_pages or [page],
        "zotero_url": document.paper.item.url(page),
        "page_count": document.paper.page_count,
        **_image_file(image),
    }


def read_linked_image(document: Document, link: str) -> PassageImage:
    """Read a crop that the paper's text links to."""
    from zotero_fulltext.page_images import painter

    image = painter.linked_image(document, link)
    return {"attachment_key": document.paper.item.attachment_key, "image_link": link, **_image_file(image)}


def _is_too_small(region: list[float]) -> bool:
    left, top, right, bottom = region
    return min(right - left, bottom - top) < _SHORTEST_SIDE


def _find_passage(document: Document, chunk_index: int | None, text: str, page: int | None) -> Span:
    """Return the span of a chunk, or of a text. Of several places with the text, the first on the page is taken."""
    chunk = (0, len(document.text)) if chunk_index is None else document.chunks[chunk_index]
    words = text.split()
    if not words:
        return chunk
    pattern = re.compile(r"\s+".join(map(re.escape, words)))
    spans = [match.span() for match in pattern.finditer(document.text, *chunk)]
    if not spans:
        raise UserError("invalid_text", "text is not in that chunk or paper. Copy it exactly, with its markup.")
    for span in spans:
        if page in document.conversion.page_map.pages_between(*span):
            return span
    return spans[0]


def _check_passage_is_on(page: int | None, parts: "list[PageRegion]") -> None:
    remedy = "Give page alone to see a whole page."
    if not parts:
        raise UserError("invalid_page", f"That passage has no printed line. {remedy}")
    pages = sorted({part.page for part in parts})
    if page is not None and page not in pages:
        listed = ", ".join(map(str, pages))
        raise UserError("invalid_page", f"That passage stands on page {listed}. {remedy}")


def _first_page(parts: "list[PageRegion]") -> int:
    """Return the page on which a passage begins. The header of its table may stand on an earlier one."""
    for part in parts:
        if not part.is_header:
            return part.page
    raise UserError("invalid_page", "Give a page, a chunk_index or a text.")


def _image_file(image: "Image") -> ImageFile:
    return {
        "mime_type": image.mime_type,
        "width": image.width,
        "height": image.height,
        "byte_count": len(image.data),
        "content_trust": "untrusted_source",
        "data": image.data,
    }
