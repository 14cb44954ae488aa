"""The tools that give an item's record. The signatures are the contract."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi
from citeproof_shared.mcp_base import StrictServer
from zotero_fulltext.index.generation import Generation, Lookup, current_generation
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.server.replies import Record, check_response_size, record, shortened
from zotero_fulltext.text.quality import Label
from zotero_fulltext.zotero.items import DETAIL_FIELDS

_MOST_RECORDS, _MOST_LABELS, _MOST_CREATORS, _LONGEST_ABSTRACT, _LONGEST_NAME = 50, 30, 100, 2000, 300
_MOST_BYTES = 450_000


class ExtractionQuality(BaseModel):
    label: Label
    score: float
    signals: list[str]


class Tag(BaseModel):
    name: str
    type: str


class Creator(BaseModel):
    role: str
    first: str
    last: str
    order: int


class ItemContext(Record):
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

    @classmethod
    def of(cls, generation: Generation, paper: IndexedPdf) -> "ItemContext":
        document, details = generation.document(paper), generation.details(paper.item.attachment_key)
        fields: dict[str, Any] = {
            name: shortened(details.fields.get(name, ""), _LONGEST_ABSTRACT) for name in DETAIL_FIELDS.values()
        }
        # Zotero takes any address, also that of a file on this machine.
        fields["url"] = fields["url"] if fields["url"].lower().startswith(("http://", "https://")) else ""
        tags = sorted(details.tags, key=lambda tag: tag[1])[:_MOST_LABELS]
        return cls(
            **record(document) | fields,
            extraction_quality=ExtractionQuality(**asdict(document.conversion.quality)),
            markdown_sha256=paper.content_sha256,
            char_count=paper.char_count,
            word_count=paper.word_count,
            page_count=str(paper.page_count),
            chunk_count=paper.chunk_count,
            item_type=details.item_type,
            tags=[Tag(name=_name(name), type="automatic" if automatic else "manual") for name, automatic in tags],
            creators_structured=[
                Creator(role=role, first=_name(first), last=_name(last), order=order)
                for order, (role, first, last) in enumerate(details.creators[:_MOST_CREATORS])
            ],
            collections=[shortened("/".join(names)) for names, _ in details.collections[:_MOST_LABELS]],
            library=_name(details.library),
            retracted=paper.item.retracted,
        )


class ItemContexts(BaseModel):
    records: list[ItemContext]
    truncated: bool
    notices: list[str]

    @classmethod
    def of(cls, generation: Generation, papers: list[IndexedPdf]) -> "ItemContexts":
        records, room = [], _MOST_BYTES
        for paper in papers[:_MOST_RECORDS]:
            context = ItemContext.of(generation, paper)
            if (room := room - len(context.model_dump_json().encode("utf-8"))) < 0:
                break
            records.append(context)
        notices = generation.notices() + ([] if papers else generation.gaps(always=True))
        return cls(records=records, truncated=len(papers) > len(records), notices=notices)


class CitationKeyLookup(ItemContexts):
    citation_key: str
    found: bool
    parent_keys: list[str]
    ambiguous: bool


def offer(server: StrictServer, root: Path) -> None:
    @server.offer(read_only=True)
    def get_item_context(
        parent_key: str = "", attachment_key: str = "", doi: Annotated[str, Field(max_length=1000)] = ""
    ) -> ItemContexts:
        """The Zotero record (abstract, venue, tags, collections, retraction) and extraction facts of one PDF, or of
        each PDF of an item. Give exactly one argument.
        """
        by, value = _lookup(parent_key.strip(), attachment_key.strip(), doi.strip())
        with current_generation(root) as generation:
            return check_response_size(ItemContexts.of(generation, generation.papers(by, value)))

    @server.offer(read_only=True)
    def lookup_citation_key(citation_key: Annotated[str, Field(max_length=256)]) -> CitationKeyLookup:
        """Find the PDFs of the item with exactly this citation key, case included. A key that several items share
        gives them all, as ambiguous.
        """
        key = citation_key.strip()
        if not key:
            raise UserError("invalid_citation_key", "citation_key must not be blank.")
        with current_generation(root) as generation:
            papers = generation.papers("citation_key", key)
            contexts = ItemContexts.of(generation, papers)
        parents = list(dict.fromkeys((paper.item.parent_key, paper.item.group_id) for paper in papers))
        lookup = CitationKeyLookup(
            **dict(contexts),
            citation_key=key,
            found=bool(papers),
            parent_keys=[parent_key for parent_key, _ in parents[:_MOST_RECORDS]],
            ambiguous=len(parents) > 1,
        )
        return check_response_size(lookup)


def _lookup(parent_key: str, attachment_key: str, doi: str) -> tuple[Lookup, str]:
    if [parent_key, attachment_key, doi].count("") != 2 or len(parent_key + attachment_key) > 64:
        raise UserError(
            "invalid_context_key", "Give exactly one of parent_key, attachment_key (Zotero's keys) and doi."
        )
    if not doi:
        return ("parent_key", parent_key) if parent_key else ("attachment_key", attachment_key)
    if not (bare := bare_doi(doi)):
        raise UserError("invalid_doi", "doi must look like 10.1234/abc, with or without https://doi.org/ before it.")
    return "doi", bare.lower()


def _name(text: str) -> str:
    return shortened(text, _LONGEST_NAME)
