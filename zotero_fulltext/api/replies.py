"""Hits and passages as the tools give them. No reply has a field that could hold a local path."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from citeproof_shared.errors import UserError
from citeproof_shared.locator import SourceLocator
from zotero_fulltext.api.arguments import Detail
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.papers import CLASSIFICATIONS, IdentityStatus
from zotero_fulltext.search.query import LibraryMode
from zotero_fulltext.text.chunks import table_header
from zotero_fulltext.text.store import IMAGE_LINK
from zotero_fulltext.zotero.items import Item

if TYPE_CHECKING:
    from zotero_fulltext.search.run import Excerpt, Hit, Page

MAX_RESPONSE_BYTES = 500_000
_MAX_FIELD_CHARS = 1000
_MAX_NAME_CHARS = 300
_BRIEF_TITLE_BYTES = 120
_BRIEF_NAME_BYTES = 40
"""The room for the first creator, and for the heading of a section."""

Reply = TypeVar("Reply", bound=BaseModel)


class Provenance(BaseModel):
    """Says where a text comes from, and whether its PDF is known to be the item's paper."""

    content_trust: Literal["untrusted_source"]
    source_kind: Literal["converted_pdf", "converted_file"]
    attachment_key: str
    extraction_tool: str
    classification: str
    identity_status: IdentityStatus

    @classmethod
    def of(cls, document: Document) -> "Provenance":
        """Describe an indexed PDF."""
        status = document.paper.identity_status
        return cls(
            content_trust="untrusted_source",
            source_kind="converted_pdf" if document.paper.has_pages else "converted_file",
            attachment_key=document.paper.item.attachment_key,
            extraction_tool=document.conversion.extraction_tool,
            classification=CLASSIFICATIONS[status],
            identity_status=status,
        )


class Reference(BaseModel):
    """The keys of a PDF and its item, and what is needed to cite it."""

    attachment_key: str
    parent_key: str
    title: str
    creators: str
    year: str
    doi: str
    citation_key: str


class Record(Reference):
    """A reference to an indexed PDF, with how its text was made."""

    has_math: bool
    provenance: Provenance


class Located(Record):
    """A place in an indexed PDF."""

    page: int | None
    """Physical page, from 1. Null unless the file is a PDF."""
    page_label: str | None
    """The number printed on that page."""
    pages: list[int]
    page_labels: list[str]
    section: str
    zotero_url: str
    warnings: list[str]
    source_locator: SourceLocator


class ListedPassage(BaseModel):
    """One of the passages that a hit lists. `get_fulltext_chunk` gives its text, warnings and locator."""

    chunk_index: int
    page: int | None
    section: str
    """The nearest heading alone."""
    snippet: str

    @classmethod
    def of(cls, document: Document, excerpt: "Excerpt") -> "ListedPassage":
        """Describe a passage of this paper."""
        place = document.place(*document.chunks[excerpt.chunk_index], excerpt.focus)
        section = _nearest_heading(place.section)
        return cls(chunk_index=excerpt.chunk_index, page=place.page, section=section, snippet=excerpt.snippet)


ListedPassages = Annotated[list[ListedPassage] | None, Field(exclude_if=lambda passages: passages is None)]
"""The field is left out of a hit unless passages were asked for."""


class SearchHit(Located):
    """A passage that matches a search."""

    snippet: str
    score: float
    """Lower is better."""
    matched_fields: list[str]
    passages: ListedPassages = None

    @classmethod
    def of(cls, hit: "Hit") -> "SearchHit":
        """Describe a hit."""
        locator = hit.document.locator(hit.chunk_index)
        located = _located(hit.document, locator, hit.focus)
        return cls(
            **located,
            snippet=hit.snippet,
            score=hit.score,
            matched_fields=hit.matched_fields,
            passages=_listed_passages(hit),
        )


class BriefLocator(BaseModel):
    """The least of a `SourceLocator` that names a chunk and vouches for its text."""

    attachment_key: str
    chunk_index: int
    chunk_sha256: str


class BriefHit(BaseModel):
    """What is needed to choose a hit and to read it. Each field is one of `SearchHit`, but may be shortened."""

    attachment_key: str
    title: str
    creators: str
    year: str
    page: int | None
    section: str
    warnings: list[str]
    source_locator: BriefLocator
    snippet: str
    matched_fields: list[str]
    passages: ListedPassages = None

    @classmethod
    def of(cls, hit: "Hit") -> "BriefHit":
        """Describe a hit briefly."""
        full = SearchHit.of(hit)
        shorter = {
            "title": _shortened_to_bytes(full.title, _BRIEF_TITLE_BYTES),
            "creators": _first_creator(full.creators),
            "section": _nearest_heading(full.section),
        }
        return cls.model_validate(full.model_dump() | shorter)


class SearchResults(BaseModel):
    """One page of hits."""

    search_mode: LibraryMode
    no_results: bool
    results: list[SearchHit | SkipJsonSchema[BriefHit]]
    """No field is required by a tool's output schema, so that of the full hit also describes the brief one."""
    total: int | None
    truncated: bool
    next_offset: int | None
    notices: list[str]
    question_results: Annotated[
        list[BriefHit],
        Field(exclude_if=lambda hits: not hits),
        WithJsonSchema({"type": "array", "items": {"type": "object"}}),
    ] = []
    """Left out unless `all_terms` finds nothing and `question` does. The schema does not spell out a hit again."""

    @classmethod
    def of(cls, mode: LibraryMode, page: "Page", detail: Detail = "full") -> "SearchResults":
        """Describe a page of hits."""
        describe = BriefHit.of if detail == "brief" else SearchHit.of
        return cls(
            search_mode=mode,
            no_results=not page.hits,
            results=[describe(hit) for hit in page.hits],
            total=page.total,
            truncated=page.next_offset is not None,
            next_offset=page.next_offset,
            notices=page.notices,
            question_results=[BriefHit.of(hit) for hit in page.question_hits],
        )


class Chunk(Located):
    """A passage's text, with the way to the chunks before and after it."""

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
        """Read the chunk `index`, the chunk in which `page` begins, or with neither the opening text."""
        focus = None
        if page is not None:
            if index is not None:
                raise UserError("invalid_page", "Give a page or a chunk index, not both.")
            focus = document.page_start(page)
            index = document.chunk_at(focus)
        return cls.at(document, document.locator(index, max_chars, focus), focus)

    @classmethod
    def at(cls, document: Document, locator: SourceLocator, focus: int | None = None) -> "Chunk":
        """Read the passage that a locator names. `focus` is the character whose page and section stand for it."""
        index = locator.chunk_index
        start, end = _span(locator)
        text = document.text[start:end]
        first_unread = _first_chunk_past(document, end)
        return cls(
            **_located(document, locator, focus),
            text=text,
            chunk_index=index,
            start_char=start,
            end_char=end,
            total_chars=len(document.text),
            chunk_count=len(document.chunks),
            previous_chunk_index=index - 1 if index else None,
            next_chunk_index=first_unread if index is None else _chunk_after(document, index),
            has_more=first_unread is not None,
            table_header=table_header(document.text, start),
            image_links=IMAGE_LINK.findall(text),
            notices=document.notices,
        )


def json_size(reply: BaseModel) -> int:
    """Return the size of a reply as JSON, in bytes."""
    return len(reply.model_dump_json().encode("utf-8"))


def check_response_size(reply: Reply) -> Reply:
    """Return the reply, unless it is too large for an MCP client."""
    if json_size(reply) > MAX_RESPONSE_BYTES:
        raise UserError("response_too_large", "The reply would pass 500,000 bytes. Ask for fewer results.")
    return reply


def shortened_name(name: str) -> str:
    """Cut the name of a person, tag, collection or journal to the length that a reply allows it."""
    return shortened(name, _MAX_NAME_CHARS)


def shortened(text: str, most: int = _MAX_FIELD_CHARS) -> str:
    """Cut a text to `most` characters, at a space where there is one, since half a number reads as another number."""
    if len(text) <= most:
        return text
    last_space = text.rfind(" ", most // 2, most)
    end = last_space if last_space > 0 else most - 1
    return text[:end] + "…"


def reference(item: Item) -> dict[str, Any]:
    """Return the fields of `Reference`, as keyword arguments for a model that extends it."""
    creators = item.creators
    # A collaboration can have thousands of authors; all are searchable, but a reply has to fit.
    if len(creators) > _MAX_FIELD_CHARS:
        whole_names = creators[:_MAX_FIELD_CHARS].rpartition(";")[0]
        creators = f"{whole_names}; et al."
    return {
        "attachment_key": item.attachment_key,
        "parent_key": item.parent_key,
        "year": item.year,
        "doi": item.doi,
        "citation_key": item.citation_key,
        "title": shortened(item.title),
        "creators": creators,
    }


def record(document: Document) -> dict[str, Any]:
    """Return the fields of `Record`, as keyword arguments for a model that extends it."""
    return {
        **reference(document.paper.item),
        "has_math": document.conversion.has_math,
        "provenance": Provenance.of(document),
    }


def _listed_passages(hit: "Hit") -> list[ListedPassage] | None:
    if hit.passages is None:
        return None
    return [ListedPassage.of(hit.document, excerpt) for excerpt in hit.passages]


def _shortened_to_bytes(text: str, most: int) -> str:
    characters_that_fit = len(text.encode("utf-8")[:most].decode("utf-8", "ignore"))
    return shortened(text, characters_that_fit)


def _first_creator(creators: str) -> str:
    first, _, others = creators.partition(";")
    name = _shortened_to_bytes(first, _BRIEF_NAME_BYTES)
    return f"{name} et al." if others else name


def _nearest_heading(section: str) -> str:
    _, _, heading = section.rpartition(" > ")
    return _shortened_to_bytes(heading, _BRIEF_NAME_BYTES)


def _located(document: Document, locator: SourceLocator, focus: int | None) -> dict[str, Any]:
    """Return the fields of `Located`. `focus` is the character whose page and section stand for the passage."""
    start, end = _span(locator)
    return {
        **record(document),
        **vars(document.place(start, end, focus)),
        "warnings": document.warnings(start, end),
        "source_locator": locator,
    }


def _span(locator: SourceLocator) -> tuple[int, int]:
    return locator.char_start or 0, locator.char_end or 0


def _first_chunk_past(document: Document, offset: int) -> int | None:
    for index, (_, end) in enumerate(document.chunks):
        if end > offset:
            return index
    return None


def _chunk_after(document: Document, index: int) -> int | None:
    following = index + 1
    return following if following < len(document.chunks) else None
