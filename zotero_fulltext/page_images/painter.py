"""Ask a child process for pictures of a PDF, so that the asker neither loads PyMuPDF nor shares its fate."""

import hashlib
import struct
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

from citeproof_shared.errors import UserError
from zotero_fulltext.index.document import Document
from zotero_fulltext.page_images.regions import PageRegion, Span, page_regions
from zotero_fulltext.page_images.types import Excerpt, Highlight, Image
from zotero_fulltext.subprocesses import ChildFailed, SubprocessRunner, available_cores
from zotero_fulltext.text.store import IMAGE_LINK, LineBox

MOST_BYTES = 360_000
"""The size of an image for a client. In base64 it stays under the 500,000 of any reply."""
WHOLE_PAGE = (0, 0, 1, 1)

_TIMEOUT_SECONDS = 45
_SECONDS_PER_HIGHLIGHT = 5
_MAX_PROCESSES = 8
_PNG_SIZE_OFFSET = 16

_RenderingFunction = Literal["excerpts", "page_image", "shrunk"]
"""The functions of `rendering` go by name, because only the child may import that module."""


class Painter:
    """Draws the passages of many PDFs, on every core. Close it."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(min(available_cores(), _MAX_PROCESSES))
        self._per_thread = threading.local()
        self._runners: list[SubprocessRunner] = []

    def excerpts(
        self, pdf: Path, document: Document, highlights: Sequence[Highlight], most_bytes: int
    ) -> Future[list[list[Excerpt]]]:
        """Start to draw the pictures of each highlight, which together should keep to `most_bytes`."""
        return self._threads.submit(self._draw, pdf, document, highlights, most_bytes)

    def region(self, pdf: Path, page: int, region: Sequence[float] | None, most_bytes: int) -> Future[Image]:
        """Start to draw a part of a page in colour. It is given in fractions of the page, and None is the whole."""
        return self._threads.submit(self._draw_region, pdf, page, region or WHOLE_PAGE, most_bytes)

    def close(self) -> None:
        """Drop the work that has not started, wait for the rest, and end the child processes."""
        self._threads.shutdown(cancel_futures=True)
        for runner in self._runners:
            runner.close()

    def _draw(
        self, pdf: Path, document: Document, highlights: Sequence[Highlight], most_bytes: int
    ) -> list[list[Excerpt]]:
        seconds = _TIMEOUT_SECONDS + _SECONDS_PER_HIGHLIGHT * len(highlights)
        arguments = (pdf, document.text, _line_boxes(document), highlights, most_bytes)
        drawn: list[list[Excerpt]] = _render_in_child(self._own_runner(), seconds, "excerpts", *arguments)
        return drawn

    def _draw_region(self, pdf: Path, page: int, region: Sequence[float], most_bytes: int) -> Image:
        arguments = (pdf, page, region, (), most_bytes)
        image: Image = _render_in_child(self._own_runner(), _TIMEOUT_SECONDS, "page_image", *arguments)
        return image

    def _own_runner(self) -> SubprocessRunner:
        """Return this thread's runner, since a runner serves one thread."""
        runner: SubprocessRunner | None = getattr(self._per_thread, "runner", None)
        if runner is None:
            runner = SubprocessRunner()
            self._per_thread.runner = runner
            self._runners.append(runner)
        return runner


def passage_regions(document: Document, span: Span) -> list[PageRegion]:
    """Return the regions of the PDF's pages that show a passage, in reading order."""
    return page_regions(document.text, _line_boxes(document), [span])


def page_image(pdf: Path, page: int, region: Sequence[float] = WHOLE_PAGE, parts: Sequence[PageRegion] = ()) -> Image:
    """Return a picture of the area that holds `parts`, or without any of `region`, in fractions of the page."""
    return _render_in_new_child("page_image", pdf, page, region, parts, MOST_BYTES)


def linked_image(document: Document, link: str) -> Image:
    """Return a crop that the paper's Markdown links to."""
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
        return _render_in_new_child("shrunk", png, MOST_BYTES)
    width, height = struct.unpack_from(">2I", png, _PNG_SIZE_OFFSET)
    return Image(png, "image/png", width, height)


def _line_boxes(document: Document) -> list[LineBox]:
    boxes = document.line_boxes()
    if not boxes:
        raise UserError(
            "images_unavailable",
            "The places of this paper's lines are missing. "
            f"Run `zotero-fulltext convert-new --keys {document.paper.item.attachment_key} --force`.",
        )
    return boxes


def _render_in_new_child(function: _RenderingFunction, *arguments: object) -> Image:
    with closing(SubprocessRunner()) as runner:
        image: Image = _render_in_child(runner, _TIMEOUT_SECONDS, function, *arguments)
        return image


def _render_in_child(runner: SubprocessRunner, seconds: float, function: _RenderingFunction, *arguments: object) -> Any:
    try:
        return runner.call(seconds, _render, function, *arguments)
    except ChildFailed as failure:
        raise UserError("images_unavailable", f"The page could not be drawn ({failure}). Open the PDF.") from failure


def _render(function: _RenderingFunction, *arguments: object) -> object:
    from zotero_fulltext.page_images import rendering

    return getattr(rendering, function)(*arguments)
