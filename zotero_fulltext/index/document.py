"""One indexed paper and its passages."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from citeproof_shared.errors import UserError
from citeproof_shared.locator import SourceLocator
from citeproof_shared.stamps import sha256_text
from citeproof_shared.struck import touches_struck
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.index.parts import Parts
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.outline import Outline
from zotero_fulltext.text.quality import UNMAPPED_GLYPH
from zotero_fulltext.text.store import Conversion, ConversionStore, LineBox, line_boxes

# Such as `−1,234.5`, `10<sup>6</sup>` or `1½`.
_NUMBER = re.compile(
    r"""
    [-−]? \d (?:[.,·]?\d)*
    (?: <sup>[^<]{0,10}</sup> | [⁰¹²³⁴-⁹⁻¼-¾]+ )?  # an exponent or a fraction
    """,
    re.VERBOSE,
)
_MAX_NUMBER_CHARACTERS = 40
_MAX_LEADING_SPACES = 9
"""How much white space is skipped at the start of a page."""


@dataclass(frozen=True)
class Place:
    """Where a stretch of text stands in the PDF. `page` is physical, from 1; `page_label` is what it prints.

    In a file without pages, both are None and the lists are empty.
    """

    page: int | None
    page_label: str | None
    pages: list[int]
    page_labels: list[str]
    section: str
    zotero_url: str


@dataclass
class Document:
    """An indexed paper with its chunks. Its text is read from the store on first use."""

    paper: IndexedPdf
    conversion: Conversion
    chunks: list[Span]
    store: ConversionStore
    notices: list[str]
    """What the user must be told if the generation stands in for a damaged one."""
    stored_parts: Parts | None = None

    @cached_property
    def _stored_text(self) -> str | None:
        return self.store.text(self.paper.content_sha256)

    @property
    def has_text(self) -> bool:
        """Whether the converted text is in the store, unedited."""
        return self._stored_text is not None

    @property
    def text(self) -> str:
        """The converted Markdown. A `UserError` is raised if it is missing or was edited."""
        text = self._stored_text
        if text is None:
            raise UserError(
                "index_unavailable",
                f"The converted text of {self.paper.item.attachment_key} is missing or was edited. "
                f"Run `zotero-fulltext convert-new --keys {self.paper.item.attachment_key}` to restore it.",
            )
        return text

    @cached_property
    def outline(self) -> Outline:
        """The sections and tables of the text."""
        return Outline(self.text, has_pages=self.paper.has_pages)

    @property
    def parts(self) -> Parts | Outline:
        """What knows the sections and parts: the index if it has them, which saves finding the floats."""
        return self.stored_parts or self.outline

    def part(self, name: str) -> list[Span]:
        """Return the stretches of text that are this part of the paper, such as `methods` or `references`."""
        return self.parts.part(name)

    def chunk_at(self, offset: int) -> int:
        """Return the index of the last chunk that starts at or before this offset, or else of the first chunk."""
        following = bisect_right(self.chunks, offset, key=lambda span: span[0])
        return max(following - 1, 0)

    def page_start(self, page: int) -> int:
        """Return the offset of a physical page's first text."""
        page_map = self.conversion.page_map
        if page in page_map.pages:
            offset = page_map.offsets[page_map.pages.index(page)]
            opening = self.text[offset : offset + _MAX_LEADING_SPACES]
            return offset + len(opening) - len(opening.lstrip())
        self.check_page(page)
        message = f"Page {page} has no text."
        nearest = min(page_map.pages, key=lambda other: abs(other - page), default=None)
        if nearest:
            message += f" The nearest that has is {nearest}."
        raise UserError("chunk_not_found", message)

    def check_has_pages(self) -> None:
        """Refuse a file that is no PDF."""
        if not self.paper.has_pages:
            raise UserError("invalid_page", "This file is no PDF, and has no pages. Read it by its chunks.")

    def check_page(self, page: int) -> None:
        """Refuse a page number past the end of the PDF."""
        self.check_has_pages()
        count = len(self.conversion.page_map.labels)
        if page > count:
            raise UserError(
                "invalid_page", f"This PDF has pages 1 to {count}. Give the physical page, not the printed one."
            )

    def place(self, start: int, end: int, focus: int | None = None) -> Place:
        """Return where a stretch of the text stands in the PDF.

        `focus` is the character whose page and section stand for the whole stretch.
        """
        page_map = self.conversion.page_map
        if focus is None:
            page = page_map.page_at(start)
            section = self.outline.section_of(start, end)
        else:
            page = page_map.page_at(focus)
            sections = self.stored_parts.section_map if self.stored_parts else self.outline
            section = sections.section_at(focus)
        if not self.paper.has_pages:
            return Place(None, None, [], [], section, self.paper.item.url(None))
        pages = page_map.pages_between(start, end)
        return Place(
            page=page,
            page_label=page_map.label(page),
            pages=pages,
            page_labels=[page_map.label(number) for number in pages],
            section=section,
            zotero_url=self.paper.item.url(page),
        )

    def locator(self, chunk_index: int | None, max_chars: int | None = None, focus: int | None = None) -> SourceLocator:
        """Return the locator of one chunk, or with None that of the opening of the text.

        A chunk that is longer than `max_chars` is given from `focus` on.
        """
        is_chunk = chunk_index is not None
        start, end = (0, len(self.text)) if chunk_index is None else self.chunks[chunk_index]
        shown_start = start
        if focus and max_chars and end - start > max_chars:
            shown_start = focus
        shown_end = end
        if max_chars is not None and end - shown_start > max_chars:
            shown_end = self._cut(shown_start, shown_start + max_chars)
        return SourceLocator(
            attachment_key=self.paper.item.attachment_key,
            content_sha256=self.paper.content_sha256,
            chunk_sha256=sha256_text(self.text[start:end]) if is_chunk else None,
            chunk_index=chunk_index,
            char_start=shown_start,
            char_end=shown_end,
            truncated=shown_start != start or shown_end != end,
            stored_chunk_char_start=start if is_chunk else None,
            stored_chunk_char_end=end if is_chunk else None,
        )

    def check(self, chunk_index: int | None, chunk_sha256: str | None, content_sha256: str | None) -> None:
        """Refuse a passage that is no longer what the hashes say. For a chunk, its own hash decides."""
        if chunk_sha256 and chunk_index is None:
            raise UserError("invalid_chunk_sha256", "chunk_sha256 needs the chunk_index that came with it.")
        exists = chunk_index is None or 0 <= chunk_index < len(self.chunks)
        if chunk_index is None:
            is_stale = content_sha256 is not None and content_sha256.lower() != self.paper.content_sha256
        else:
            current = self.locator(chunk_index).chunk_sha256 if exists else None
            is_stale = chunk_sha256 is not None and chunk_sha256.lower() != current
        if is_stale:
            raise UserError(
                "stale_locator", "The passage has changed since this locator was given. Search again for a current one."
            )
        if not exists:
            raise UserError("chunk_not_found", f"This attachment has chunks 0 to {len(self.chunks) - 1}.")

    def warnings(self, start: int, end: int) -> list[str]:
        """Return a code for each reason to read this stretch of the text with care."""
        paper = self.paper
        conversion = self.conversion
        flags = {
            "retracted": paper.item.retracted,
            "identity_unverified": paper.is_doubtful,
            "attachment_match_unverified": paper.is_doubtful,
            "math_extraction_may_be_lossy": conversion.has_math,
            "unmapped_glyphs": UNMAPPED_GLYPH in self.text[start:end],
            "struck_text": touches_struck(self.text, start, end),
            "ocr_text": self.is_ocr(start, end),
            "model_read_text": self.is_model_read(start, end),
            "source_pdf_unavailable": paper.pdf_state is None,
            "no_text_layer": paper.shortcoming in ("needs_ocr", "no_text"),
            "pdf_damaged": conversion.damaged,
            "plain_text_fallback": paper.recipe.method == "plain",
            f"extraction_{paper.quality}": paper.quality != "good",
            "previous_generation": bool(self.notices),
        }
        return [code for code, applies in flags.items() if applies]

    def line_boxes(self) -> list[LineBox]:
        """Return the box on its page of each line of the text."""
        stored_boxes = self.store.boxes(self.paper.pdf_sha256, self.paper.recipe)
        return list(line_boxes(stored_boxes))

    def is_ocr(self, start: int, end: int) -> bool:
        """Return whether any page of this stretch was read by OCR."""
        pages = self.conversion.page_map.pages_between(start, end)
        return not set(self.conversion.ocr_pages).isdisjoint(pages)

    def is_model_read(self, start: int, end: int) -> bool:
        """Return whether any of this stretch was transcribed by a model."""
        return any(first < end and start < last for first, last in self.conversion.model_spans)

    def _cut(self, start: int, limit: int) -> int:
        """Return where to cut the text: at `limit`, or before a number there, since half of one reads as another."""
        search_start = max(start, limit - _MAX_NUMBER_CHARACTERS)
        for number in _NUMBER.finditer(self.text, search_start, limit + _MAX_NUMBER_CHARACTERS):
            if start < number.start() < limit < number.end():
                return number.start()
        return limit
