"""Ask a child process for pictures of a PDF, so that the asker neither loads PyMuPDF nor shares its fate."""

import hashlib
import struct
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from citeproof_shared.errors import UserError
from zotero_fulltext.index.document import Document
from zotero_fulltext.page_images.regions import PageRegion, Span, frames
from zotero_fulltext.page_images.types import Excerpt, Highlight, Image
from zotero_fulltext.subprocesses import ChildFailed, SubprocessRunner, available_cores
from zotero_fulltext.text.store import IMAGE_LINK, LineBox

MOST_BYTES = 360_000
"""Of an image for a client. In base64 it stays under the 500,000 of any reply."""
WHOLE_PAGE = (0, 0, 1, 1)
_SECONDS, _MOST_PROCESSES = 45, 8


class Painter:
    """Draws the passages of many PDFs, on every core. Close it."""

    def __init__(self) -> None:
        self._threads, self._local = ThreadPoolExecutor(min(available_cores(), _MOST_PROCESSES)), threading.local()
        self._isolations: list[SubprocessRunner] = []

    def excerpts(
        self, pdf: Path, document: Document, highlights: Sequence[Highlight], most_bytes: int
    ) -> Future[list[list[Excerpt]]]:
        return self._threads.submit(self._draw, pdf, document, highlights, most_bytes)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for isolation in self._isolations:
            isolation.close()

    def _draw(self, pdf: Path, document: Document, highlights: Sequence[Highlight], most_bytes: int) -> Any:
        if not hasattr(self._local, "isolation"):
            self._local.isolation = SubprocessRunner()
            self._isolations.append(self._local.isolation)
        arguments = pdf, document.text, _boxes(document), highlights, most_bytes
        return _ask(self._local.isolation, _SECONDS + 5 * len(highlights), "excerpts", *arguments)


def passage_frames(document: Document, span: Span) -> list[PageRegion]:
    return frames(document.text, _boxes(document), [span])


def page_image(pdf: Path, page: int, region: Sequence[float] = WHOLE_PAGE, parts: Sequence[PageRegion] = ()) -> Image:
    return _ask_once("page_image", pdf, page, region, parts, MOST_BYTES)


def linked_image(document: Document, link: str) -> Image:
    """A crop that the paper's Markdown links to."""
    if link not in IMAGE_LINK.findall(document.text):
        raise UserError(
            "image_not_found",
            "This paper's text has no such link. Take one from a chunk's image_links, or use get_page_image.",
        )
    name = link.rpartition("/")[2]
    try:
        png = (document.store.root / "images" / name).read_bytes()
    except OSError:
        png = b""
    if not hashlib.sha256(png).hexdigest().startswith(name.removesuffix(".png")):
        raise UserError("images_unavailable", "The crop's file is missing or was edited. Use get_page_image.")
    if len(png) > MOST_BYTES:
        return _ask_once("shrunk", png, MOST_BYTES)
    return Image(png, "image/png", *struct.unpack(">2I", png[16:24]))


def _boxes(document: Document) -> list[LineBox]:
    if not (boxes := document.line_boxes()):
        raise UserError(
            "images_unavailable",
            "The places of this paper's lines are missing. "
            f"Run `zotero-fulltext convert-new --keys {document.paper.item.attachment_key} --force`.",
        )
    return boxes


def _ask_once(function: str, *arguments: object) -> Image:
    with closing(SubprocessRunner()) as isolation:
        image: Image = _ask(isolation, _SECONDS, function, *arguments)
        return image


def _ask(isolation: SubprocessRunner, seconds: float, function: str, *arguments: object) -> Any:
    try:
        return isolation.call(seconds, _render, function, *arguments)
    except ChildFailed as failure:
        raise UserError("images_unavailable", f"The page could not be drawn ({failure}). Open the PDF.") from failure


def _render(function: str, *arguments: object) -> object:
    from zotero_fulltext.page_images import rendering

    return getattr(rendering, function)(*arguments)
