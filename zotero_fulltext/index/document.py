"""One indexed paper and its passages."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from citeproof_shared.errors import UserError
from citeproof_shared.locator import SourceLocator
from citeproof_shared.stamps import sha256_text
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.outline import Outline
from zotero_fulltext.text.quality import UNMAPPED_GLYPH
from zotero_fulltext.text.store import Conversion, ConversionStore, LineBox, line_boxes

_NUMBER = re.compile(r"[-−]?\d(?:[.,·]?\d)*(?:<sup>[^<]{0,10}</sup>|[⁰¹²³⁴-⁹⁻¼-¾]+)?")


@dataclass(frozen=True)
class Place:
    """Where a stretch of text stands in the PDF. `page` is physical, from 1; `page_label` is what it prints."""

    page: int
    page_label: str
    pages: list[int]
    page_labels: list[str]
    section: str
    zotero_url: str


@dataclass
class Document:
    paper: IndexedPdf
    conversion: Conversion
    chunks: list[Span]
    store: ConversionStore
    notices: list[str]
    """Of the generation, if it stands in for a damaged one."""

    @cached_property
    def _stored_text(self) -> str | None:
        return self.store.text(self.paper.content_sha256)

    @property
    def has_text(self) -> bool:
        return self._stored_text is not None

    @property
    def text(self) -> str:
        if (text := self._stored_text) is None:
            raise UserError(
                "index_unavailable",
                f"The converted text of {self.paper.item.attachment_key} is missing or was edited. "
                f"Run `zotero-fulltext convert-new --keys {self.paper.item.attachment_key}` to restore it.",
            )
        return text

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text)

    def chunk_at(self, offset: int) -> int:
        return max(bisect_right(self.chunks, offset, key=lambda span: span[0]) - 1, 0)

    def page_start(self, page: int) -> int:
        """The offset of a physical page's first text."""
        page_map = self.conversion.page_map
        if page in page_map.pages:
            offset = page_map.offsets[page_map.pages.index(page)]
            return offset + len(rest := self.text[offset : offset + 9]) - len(rest.lstrip())
        self.check_page(page)
        nearest = min(page_map.pages, key=lambda other: abs(other - page), default=None)
        raise UserError(
            "chunk_not_found", f"Page {page} has no text." + f" The nearest that has is {nearest}." * bool(nearest)
        )

    def check_page(self, page: int) -> None:
        if page > (count := len(self.conversion.page_map.labels)):
            raise UserError(
                "invalid_page", f"This PDF has pages 1 to {count}. Give the physical page, not the printed one."
            )

    def place(self, start: int, end: int, focus: int | None = None) -> Place:
        """`focus` is the character whose page and section stand for the whole stretch."""
        page_map = self.conversion.page_map
        page, pages = page_map.page_at(start if focus is None else focus), page_map.pages_between(start, end)
        section = self.outline.section_of(start, end) if focus is None else self.outline.section_at(focus)
        labels = [page_map.label(number) for number in pages]
        return Place(page, page_map.label(page), pages, labels, section, self.paper.item.url(page))

    def locator(self, chunk_index: int | None, max_chars: int | None = None, focus: int | None = None) -> SourceLocator:
        """For one chunk, or with None for the opening of the text. A chunk that is too long is given from `focus`."""
        start, end = (0, len(self.text)) if chunk_index is None else self.chunks[chunk_index]
        first = focus if focus and max_chars and end - start > max_chars else start
        cut = end if max_chars is None or end - first <= max_chars else self._cut(first, first + max_chars)
        stored = chunk_index is not None
        return SourceLocator(
            attachment_key=self.paper.item.attachment_key,
            content_sha256=self.paper.content_sha256,
            chunk_sha256=sha256_text(self.text[start:end]) if stored else None,
            chunk_index=chunk_index,
            char_start=first,
            char_end=cut,
            truncated=(first, cut) != (start, end),
            stored_chunk_char_start=start if stored else None,
            stored_chunk_char_end=end if stored else None,
        )

    def check(self, chunk_index: int | None, chunk_sha256: str | None, content_sha256: str | None) -> None:
        """Refuse a passage that is no longer what the hashes say. For a chunk, its own hash decides."""
        if chunk_sha256 and chunk_index is None:
            raise UserError("invalid_chunk_sha256", "chunk_sha256 needs the chunk_index that came with it.")
        exists = chunk_index is None or 0 <= chunk_index < len(self.chunks)
        if chunk_index is None:
            stale = content_sha256 is not None and content_sha256.lower() != self.paper.content_sha256
        else:
            current = self.locator(chunk_index).chunk_sha256 if exists else None
            stale = chunk_sha256 is not None and chunk_sha256.lower() != current
        if stale:
            raise UserError(
                "stale_locator", "The passage has changed since this locator was given. Search again for a current one."
            )
        if not exists:
            raise UserError("chunk_not_found", f"This attachment has chunks 0 to {len(self.chunks) - 1}.")

    def warnings(self, start: int, end: int) -> list[str]:
        paper, conversion = self.paper, self.conversion
        flags = {
            "retracted": paper.item.retracted,
            "identity_unverified": paper.is_doubtful,
            "attachment_match_unverified": paper.is_doubtful,
            "math_extraction_may_be_lossy": conversion.has_math,
            "unmapped_glyphs": UNMAPPED_GLYPH in self.text[start:end],
            "ocr_text": self.is_ocr(start, end),
            "model_read_text": self.is_model_read(start, end),
            "source_pdf_unavailable": paper.pdf_state is None,
            "no_text_layer": paper.shortcoming in ("needs_ocr", "no_text"),
            "pdf_damaged": conversion.damaged,
            "plain_text_fallback": paper.recipe.method == "plain",
            f"extraction_{paper.quality}": paper.quality != "good",
            "previous_generation": bool(self.notices),
        }
        return [name for name, applies in flags.items() if applies]

    def line_boxes(self) -> list[LineBox]:
        return list(line_boxes(self.store.boxes(self.paper.pdf_sha256, self.paper.recipe)))

    def is_ocr(self, start: int, end: int) -> bool:
        return not set(self.conversion.ocr_pages).isdisjoint(self.conversion.page_map.pages_between(start, end))

    def is_model_read(self, start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in self.conversion.model_spans)

    def _cut(self, start: int, limit: int) -> int:
        """Half a number reads as another number, so the cut goes before it."""
        for number in _NUMBER.finditer(self.text, max(start, limit - 40), limit + 40):
            if start < number.start() < limit < number.end():
                return number.start()
        return limit
