"""Zotero's record of a paper, found by a key or a DOI."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel

from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi
from zotero_fulltext.api.listing import ANY_OBJECT, ItemRow, items_without_text
from zotero_fulltext.api.replies import Record, json_size, record, shortened, shortened_name
from zotero_fulltext.index import inventory
from zotero_fulltext.index.generation import Generation, Lookup, current_generation
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.text.quality import Label
from zotero_fulltext.zotero.items import DETAIL_FIELDS, Details

_MOST_RECORDS = 50
_MOST_LABELS = 30
"""Of an item's tags, and of its collections."""
_MOST_CREATORS = 100
_MAX_DETAIL_CHARS = 2000
_MAX_KEY_CHARS = 64
_MAX_RECORDS_BYTES = 450_000
"""This limit leaves room in a reply for the fields beside the records."""
_TEXTLESS_NOTICE = (
    "The library has this item, but without readable text: {titles}. Its record is in items_without_text; found, "
    "ambiguous and records count only indexed files."
)


class ExtractionQuality(BaseModel):
    """How well a PDF's text was read, and the signs of trouble in it."""

    label: Label
    score: float
    signals: list[str]


class Tag(BaseModel):
    """A Zotero tag, of the type manual or automatic."""

    name: str
    type: str


class Creator(BaseModel):
    """An author, editor or other creator of an item."""

    role: str
    first: str
    last: str
    order: int


class ItemContext(Record):
    """The Zotero record and the extraction facts of one PDF."""

    extraction_quality: ExtractionQuality
    markdown_sha256: str
    char_count: int
    word_count: int
    page_count: str
    chunk_count: int
    item_type: str
    abstract: str
    venue: str
    journal_abbreviation: str
    volume: str
    issue: str
    pages: str
    date: str
    publisher: str
    place: str
    isbn: str
    issn: str
    url: str
    language: str
    tags: list[Tag]
    creators_structured: list[Creator]
    collections: list[str]
    library: str
    retracted: bool
    file_name: str = ""

    @classmethod
    def of(cls, generation: Generation, paper: IndexedPdf) -> "ItemContext":
        """Describe an indexed PDF and its item."""
        document = generation.document(paper)
        details = generation.details(paper.item.attachment_key)
        return cls(
            **record(document) | _detail_fields(details),
            extraction_quality=ExtractionQuality(**asdict(document.conversion.quality)),
            markdown_sha256=paper.content_sha256,
            char_count=paper.char_count,
            word_count=paper.word_count,
            file_name=shortened(paper.item.file_name),
            page_count=str(paper.page_count),
            chunk_count=paper.chunk_count,
            item_type=details.item_type,
            tags=_tags(details),
            creators_structured=_creators(details),
            collections=[shortened("/".join(names)) for names, _ in details.collections[:_MOST_LABELS]],
            library=shortened_name(details.library),
            retracted=paper.item.retracted,
        )


class ItemContexts(BaseModel):
    """The records of the PDFs that a key or a DOI names."""

    records: list[ItemContext]
    items_without_text: list[Annotated[ItemRow, ANY_OBJECT]] = []
    truncated: bool
    notices: list[str]

    @classmethod
    def of(cls, generation: Generation, papers: list[IndexedPdf]) -> "ItemContexts":
        """Describe as many of these PDFs as fit in a reply."""
        records = []
        total_bytes = 0
        for paper in papers[:_MOST_RECORDS]:
            context = ItemContext.of(generation, paper)
            total_bytes += json_size(context)
            if total_bytes > _MAX_RECORDS_BYTES:
                break
            records.append(context)
        notices = generation.notices()
        if not papers:
            notices = notices + generation.gaps(always=True)
        return cls(records=records, truncated=len(papers) > len(records), notices=notices)

    def with_textless(self, generation: Generation, by: Lookup, value: str) -> "ItemContexts":
        """Return these records with the items that the same lookup names, but that have no readable text."""
        items = items_without_text(generation.db, by, value, _MAX_DETAIL_CHARS)
        if not items:
            return self
        titles = "; ".join(f"“{shortened_name(item.title)}” ({item.key})" for item in items)
        notices = [_TEXTLESS_NOTICE.format(titles=titles), *self.notices]
        return self.model_copy(update={"items_without_text": items, "notices": notices})


class CitationKeyLookup(ItemContexts):
    """The records with a citation key, and whether several items share it."""

    citation_key: str
    found: bool
    in_library: bool | None = None
    parent_keys: list[str]
    ambiguous: bool


def find_item(root: Path, parent_key: str, attachment_key: str, doi: str) -> ItemContexts:
    """Return the records that one of these three names. The other two must be empty."""
    column, value = _lookup(parent_key, attachment_key, doi)
    with current_generation(root) as generation:
        return ItemContexts.of(generation, generation.papers(column, value)).with_textless(generation, column, value)


def find_by_citation_key(root: Path, citation_key: str) -> CitationKeyLookup:
    """Return the records of every item that has exactly this citation key."""
    if not citation_key:
        raise UserError("invalid_citation_key", "citation_key must not be blank.")
    with current_generation(root) as generation:
        papers = generation.papers("citation_key", citation_key)
        contexts = ItemContexts.of(generation, papers).with_textless(generation, "citation_key", citation_key)
        is_listed = inventory.is_listed(generation.db)
    # An item's key is unique only within its library.
    items = list(dict.fromkeys((paper.item.parent_key, paper.item.group_id) for paper in papers))
    keys = {parent_key for parent_key, _ in items} | {item.key for item in contexts.items_without_text}
    if contexts.items_without_text and len(keys) > 1:
        contexts.notices.insert(0, f"{len(keys)} items have this citation key. Ask the user which one is meant.")
    # An index that does not list its items cannot rule out one without text.
    is_known = is_listed or bool(keys)
    return CitationKeyLookup(
        **dict(contexts),
        citation_key=citation_key,
        found=bool(papers),
        in_library=bool(keys) if is_known else None,
        parent_keys=[parent_key for parent_key, _ in items[:_MOST_RECORDS]],
        ambiguous=len(items) > 1,
    )


def _lookup(parent_key: str, attachment_key: str, doi: str) -> tuple[Lookup, str]:
    """Return the column of the index to look in, and the value to look for."""
    given = [value for value in (parent_key, attachment_key, doi) if value]
    if len(given) != 1 or len(parent_key or attachment_key) > _MAX_KEY_CHARS:
        raise UserError(
            "invalid_context_key", "Give exactly one of parent_key, attachment_key (Zotero's keys) and doi."
        )
    if parent_key:
        return "parent_key", parent_key
    if attachment_key:
        return "attachment_key", attachment_key
    bare = bare_doi(doi)
    if not bare:
        raise UserError("invalid_doi", "doi must look like 10.1234/abc, with or without https://doi.org/ before it.")
    return "doi", bare.lower()


def _detail_fields(details: Details) -> dict[str, Any]:
    """Return the abstract, the venue and the other plain fields of `ItemContext`, as keyword arguments."""
    fields = {}
    for name in DETAIL_FIELDS.values():
        fields[name] = shortened(details.fields.get(name, ""), _MAX_DETAIL_CHARS)
    # Zotero takes any address, also that of a file on this machine.
    if not fields["url"].lower().startswith(("http://", "https://")):
        fields["url"] = ""
    return fields


def _tags(details: Details) -> list[Tag]:
    """Return the user's own tags before the automatic ones."""
    manual_first = sorted(details.tags, key=lambda tag: tag[1])
    return [
        Tag(name=shortened_name(name), type="automatic" if is_automatic else "manual")
        for name, is_automatic in manual_first[:_MOST_LABELS]
    ]


def _creators(details: Details) -> list[Creator]:
    return [
        Creator(role=role, first=shortened_name(first), last=shortened_name(last), order=order)
        for order, (role, first, last) in enumerate(details.creators[:_MOST_CREATORS])
    ]
