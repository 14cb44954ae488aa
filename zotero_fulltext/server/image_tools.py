"""The tools that give pictures. The signatures are the contract."""

import base64
import json
import re
from pathlib import Path
from typing import Annotated

from mcp_types import CallToolResult, ImageContent, TextContent
from pydantic import Field

from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.generation import open_document
from zotero_fulltext.page_images import painter
from zotero_fulltext.page_images.regions import PageRegion
from zotero_fulltext.page_images.types import Image
from zotero_fulltext.server.replies import AttachmentKey, ChunkIndex, Sha256
from zotero_fulltext.sources.pdf_files import PdfLocator

Region = Annotated[
    list[Annotated[float, Field(ge=0, le=1)]] | None,
    Field(min_length=4, max_length=4, description="Left, top, right and bottom, as fractions of the page."),
]
_SMALLEST_REGION = 0.01


def offer(server: StrictServer, root: Path, config: Path | None) -> None:
    originals = PdfLocator(root, config)

    @server.offer(read_only=True)
    def get_page_image(
        attachment_key: AttachmentKey,
        page: Annotated[int | None, Field(ge=1, description="Physical page.")] = None,
        chunk_index: ChunkIndex = None,
        chunk_sha256: Sha256 = None,
        text: Annotated[str, Field(max_length=6000, description="Copied exactly from a chunk.")] = "",
        region: Region = None,
    ) -> CallToolResult:
        """See a page of the PDF, to read a figure, a hard table or a marked glyph. With chunk_index or text, only
        where that passage stands: on page, or else on the first of its pages. region enlarges a part of a page.
        """
        document, is_passage = open_document(root, attachment_key), chunk_index is not None or bool(text.strip())
        document.check(chunk_index, chunk_sha256 or None, None)
        if region and (is_passage or min(region[2] - region[0], region[3] - region[1]) < _SMALLEST_REGION):
            raise UserError(
                "invalid_region", "region goes with page alone, and its right and bottom lie past its left and top."
            )
        parts = _passage(document, chunk_index, text, page) if is_passage else []
        pages = list(dict.fromkeys(part.page for part in parts))
        if (page := page or next((part.page for part in parts if not part.is_header), None)) is None:
            raise UserError("invalid_page", "Give a page, a chunk_index or a text.")
        document.check_page(page)
        shown = [part for part in parts if part.page == page]
        image = painter.page_image(originals.pdf(document.paper), page, region or painter.WHOLE_PAGE, shown)
        label, url = document.conversion.page_map.label(page), document.paper.item.url(page)
        place = {"page": page, "page_label": label, "pages": pages or [page], "zotero_url": url}
        return _reply(document, image, place | {"page_count": document.paper.page_count})

    @server.offer(read_only=True)
    def get_passage_image(
        attachment_key: AttachmentKey, image_link: Annotated[str, Field(min_length=1, max_length=500)]
    ) -> CallToolResult:
        """See a figure or equation, by an entry of a chunk's image_links."""
        document, link = open_document(root, attachment_key), image_link.strip()
        return _reply(document, painter.linked_image(document, link), {"image_link": link})


def _passage(document: Document, chunk_index: int | None, text: str, page: int | None) -> list[PageRegion]:
    """Of several places with this text, the first that touches the page."""
    start, end = (0, len(document.text)) if chunk_index is None else document.chunks[chunk_index]
    words = re.compile(r"\s+".join(map(re.escape, text.split())))
    spans = [found.span() for found in words.finditer(document.text, start, end)] if text.strip() else [(start, end)]
    if not spans:
        raise UserError("invalid_text", "text is not in that chunk or paper. Copy it exactly, with its markup.")
    page_map = document.conversion.page_map
    span = next((span for span in spans if page in page_map.pages_between(*span)), spans[0])
    parts = painter.passage_frames(document, span)
    pages = sorted({part.page for part in parts})
    if not parts or page not in (None, *pages):
        where = f"stands on page {', '.join(map(str, pages))}" if parts else "has no printed line"
        raise UserError("invalid_page", f"That passage {where}. Give page alone to see a whole page.")
    return parts


def _reply(document: Document, image: Image, fields: dict[str, object]) -> CallToolResult:
    """Without structured content, beside which some clients drop the image."""
    facts = {
        "attachment_key": document.paper.item.attachment_key,
        **fields,
        **{name: getattr(image, name) for name in ("mime_type", "width", "height")},
        "byte_count": len(image.data),
        "content_trust": "untrusted_source",
    }
    picture = ImageContent(type="image", data=base64.b64encode(image.data).decode("ascii"), mime_type=image.mime_type)
    return CallToolResult(content=[picture, TextContent(type="text", text=json.dumps(facts, ensure_ascii=False))])
