"""Hits and passages as the tools give them. No reply has a field that could hold a local path."""

from dataclasses import asdict
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field

from citeproof_shared.errors import UserError
from citeproof_shared.locator import SourceLocator
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.papers import CLASSIFICATIONS, IdentityStatus
from zotero_fulltext.search.query import Mode
from zotero_fulltext.search.run import Hit, Page
from zotero_fulltext.text.chunks import table_header
from zotero_fulltext.text.store import IMAGE_LINK
from zotero_fulltext.zotero.items import Item

AttachmentKey = Annotated[str, Field(pattern=r"^\s*[\w-]{1,64}\s*$")]
ChunkIndex = Annotated[int | None, Field(ge=0, le=100_000)]
Sha256 = Annotated[str | None, Field(pattern=r"^(?:[0-9a-fA-F]{64})?$", description="From the source_locator.")]
MAX_CHARS, MAX_RESPONSE_BYTES = 12_000, 500_000
Reply = TypeVar("Reply", bound=BaseModel)
_MAX_FIELD = 1000


class Provenance(BaseModel):
    content_trust: Literal["untrusted_source"]
    source_kind: Literal["converted_pdf"]
    attachment_key: str
    extraction_tool: str
    classification: str
    identity_status: IdentityStatus

    @classmethod
    def of(cls, document: Document) -> "Provenance":
        status = document.paper.identity_status
        return cls(
            content_trust="untrusted_source",
            source_kind="converted_pdf",
            attachment_key=document.paper.item.attachment_key,
            extraction_tool=document.conversion.extraction_tool,
            classification=CLASSIFICATIONS[status],
            identity_status=status,
        )


class Reference(BaseModel):
    attachment_key: str
    parent_key: str
    title: str
    creators: str
    year: str
    doi: str
    citation_key: str


class Record(Reference):
    has_math: bool
    provenance: Provenance


class Located(Record):
    page: int
    """Physical page, from 1."""
    page_label: str
    """The number printed on that page."""
    pages: list[int]
    page_labels: list[str]
    section: str
    zotero_url: str
    warnings: list[str]
    source_locator: SourceLocator


class SearchHit(Located):
    snippet: str
    score: float
    """Lower is better."""
    matched_fields: list[str]

    @classmethod
    def of(cls, hit: Hit) -> "SearchHit":
        located = _located(hit.document, hit.document.locator(hit.chunk_index), hit.focus)
        return cls(**located, snippet=hit.snippet, score=hit.score, matched_fields=hit.matched_fields)


class SearchResults(BaseModel):
    search_mode: Mode
    no_results: bool
    results: list[SearchHit]
    total: int | None
    truncated: bool
    next_offset: int | None
    notices: list[str]

    @classmethod
    def of(cls, mode: Mode, page: Page) -> "SearchResults":
        return cls(
            search_mode=mode,
            no_results=not page.hits,
            results=list(map(SearchHit.of, page.hits)),
            total=page.total,
            truncated=page.next_offset is not None,
            next_offset=page.next_offset,
            notices=page.notices,
        )


class Chunk(Located):
    text: str
    chunk_index: int | None
    start_char: int
    end_char: int
    total_chars: int
    chunk_count: int
    previous_chunk_index: int | None
    next_chunk_index: int | None
    has_more: bool
    table_header: str | None
    """The header row, when the text starts inside a table."""
    image_links: list[str]
    """The figure and equation crops that the text links to."""
    notices: list[str]

    @classmethod
    def of(cls, document: Document, index: int | None, max_chars: int, page: int | None = None) -> "Chunk":
        """With `page`, it is the chunk in which that page begins."""
        if page is not None and index is not None:
            raise UserError("invalid_page", "Give a page or a chunk index, not both.")
        focus = None if page is None else document.page_start(page)
        index = index if focus is None else document.chunk_at(focus)
        locator = document.locator(index, max_chars, focus)
        start, end = locator.char_start or 0, locator.char_end or 0
        unread = next((i for i, (_, chunk_end) in enumerate(document.chunks) if chunk_end > end), None)
        following = unread if index is None else index + 1 if index + 1 < len(document.chunks) else None
        return cls(
            **_located(document, locator, focus),
            text=document.text[start:end],
            chunk_index=index,
            start_char=start,
            end_char=end,
            total_chars=len(document.text),
            chunk_count=len(document.chunks),
            previous_chunk_index=index - 1 if index else None,
            next_chunk_index=following,
            has_more=unread is not None,
            table_header=table_header(document.text, start),
            image_links=IMAGE_LINK.findall(document.text[start:end]),
            notices=document.notices,
        )


def check_response_size(reply: Reply) -> Reply:
    if len(reply.model_dump_json().encode("utf-8")) > MAX_RESPONSE_BYTES:
        raise UserError("response_too_large", "The reply would pass 500,000 bytes. Ask for fewer results.")
    return reply


def shortened(text: str, most: int = _MAX_FIELD) -> str:
    """It ends at a space where there is one, since half a number reads as another number."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most // 2, most)
    return text[: space if space > 0 else most - 1] + "…"


def reference(item: Item) -> dict[str, Any]:
    # A collaboration can have thousands of authors; all are searchable, but a reply has to fit.
    creators = item.creators
    creators = creators if len(creators) <= _MAX_FIELD else creators[:_MAX_FIELD].rpartition(";")[0] + "; et al."
    return {
        **{name: getattr(item, name) for name in ("attachment_key", "parent_key", "year", "doi", "citation_key")},
        "title": shortened(item.title),
        "creators": creators,
    }


def record(document: Document) -> dict[str, Any]:
    facts = {"has_math": document.conversion.has_math, "provenance": Provenance.of(document)}
    return reference(document.paper.item) | facts


def _located(document: Document, locator: SourceLocator, focus: int | None) -> dict[str, Any]:
    start, end = locator.char_start or 0, locator.char_end or 0
    place = asdict(document.place(start, end, focus))
    return record(document) | place | {"warnings": document.warnings(start, end), "source_locator": locator}
