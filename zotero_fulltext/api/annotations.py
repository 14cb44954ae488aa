"""Notes, highlights and comments as the tools give them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel

from citeproof_shared.errors import UserError
from citeproof_shared.locator import SourceLocator
from zotero_fulltext.api.listing import ANY_OBJECT, listed_generation
from zotero_fulltext.api.replies import shortened
from zotero_fulltext.index.generation import Generation
from zotero_fulltext.index.inventory import ANNOTATIONS, READING_ORDER, item_named
from zotero_fulltext.index.tokens import source_offsets, stream
from zotero_fulltext.search.query import Query
from zotero_fulltext.zotero.annotations import Annotation, Kind

if TYPE_CHECKING:
    from zotero_fulltext.search.annotations import AnnotationSearch
    from zotero_fulltext.search.marked_passages import MarkedPassages

_CHARS_IN_LIST = 2000
_CHARS_ALONE = 80_000
"""So much of a note is given when it is asked for by its key."""
_CHARS_BEFORE_MATCH = 300
_MAX_TITLE_CHARS = 200
_MOST_TAGS = 30


class AnnotationRow(BaseModel):
    """A note or a mark, with its item."""

    key: str
    kind: Kind
    parent_key: str
    attachment_key: str
    title: str = ""
    year: str = ""
    citation_key: str = ""
    doi: str = ""
    text: str
    """The marked words as Zotero has them."""
    comment: str
    """The person's own words."""
    quote: str | None = None
    """The paper's own words at the marked place."""
    source_locator: SourceLocator | None = None
    page: int | None
    page_label: str
    section: str = ""
    color: str
    tags: list[str]
    author: str
    date_modified: str
    zotero_url: str
    warnings: list[str]


class AnnotationList(BaseModel):
    """One page of notes and marks."""

    annotations: list[Annotated[AnnotationRow, ANY_OBJECT]]
    total: int
    truncated: bool
    next_offset: int | None
    notices: list[str]


def list_annotations(root: Path, request: "AnnotationSearch", limit: int, offset: int) -> AnnotationList:
    """Return a page of the matching notes and marks."""
    with listed_generation(root) as generation:
        selection = request.select(generation.db)
        total = selection.count()
        rows = _Rows(generation, request.query, _CHARS_ALONE if request.key.strip() else _CHARS_IN_LIST)
        annotations = [rows.describe(row_id) for row_id in selection.ids(READING_ORDER, limit, offset)]
        notices = generation.notices()
        if not total:
            notices += _unknown_names(generation, request)
    truncated = total > offset + limit
    next_offset = offset + limit if truncated else None
    return AnnotationList(
        annotations=annotations, total=total, truncated=truncated, next_offset=next_offset, notices=notices
    )


class _Rows:
    """Describes the annotations of one page, and reads each of their papers once."""

    def __init__(self, generation: Generation, query: Query | None, most_chars: int) -> None:
        self._generation = generation
        self._query = query
        self._most_chars = most_chars
        self._papers: dict[str, MarkedPassages | None] = {}

    def describe(self, row_id: int) -> AnnotationRow:
        annotation = ANNOTATIONS.get(self._generation.db, row_id)
        row = AnnotationRow(
            **self._item_fields(annotation),
            key=annotation.key,
            kind=annotation.kind,
            parent_key=annotation.parent_key,
            attachment_key=annotation.attachment_key,
            text=self._excerpt(annotation.text),
            comment=self._excerpt(annotation.comment),
            page=annotation.page,
            page_label=shortened(annotation.page_label),
            color=annotation.color,
            tags=[shortened(name) for name, _ in annotation.details.tags[:_MOST_TAGS]],
            author=shortened(annotation.author),
            date_modified=annotation.date_modified,
            zotero_url=annotation.url,
            warnings=[],
        )
        if annotation.kind == "highlight":
            self._add_passage(row, annotation)
        if max(len(annotation.text), len(annotation.comment), len(row.quote or "")) > self._most_chars:
            row.warnings.append("shortened")
        if row.quote:
            row.quote = shortened(row.quote, self._most_chars)
        return row

    def _item_fields(self, annotation: Annotation) -> dict[str, Any]:
        listed = item_named(self._generation.db, annotation.item_name)
        if listed is None:
            return {}
        item = listed.item
        title = shortened(item.title, _MAX_TITLE_CHARS)
        return {"title": title, "year": item.year, "citation_key": item.citation_key, "doi": item.doi}

    def _add_passage(self, row: AnnotationRow, highlight: Annotation) -> None:
        """Add the paper's own words and their locator, or a warning that says why there are none."""
        paper = self._paper(highlight.attachment_key)
        passage = paper.find(highlight) if paper else None
        if paper is None or passage is None:
            row.warnings.append("not_found_in_text" if paper else "no_readable_text")
            return
        document = paper.document
        start, end = passage.span
        place = document.place(start, end, start)
        row.quote = document.text[start:end]
        row.source_locator = document.locator(document.chunk_at((start + end) // 2))
        row.section = place.section
        row.warnings += document.warnings(start, end)
        if not passage.is_exact:
            row.warnings.append("text_differs")
        if passage.is_first_of_several:
            row.warnings.append("repeated_in_text")
        if highlight.page and document.paper.has_pages and highlight.page not in place.pages:
            row.warnings.append("on_other_page")

    def _paper(self, attachment_key: str) -> "MarkedPassages | None":
        from zotero_fulltext.search.marked_passages import MarkedPassages

        if attachment_key not in self._papers:
            self._papers[attachment_key] = None
            for paper in self._generation.papers("attachment_key", attachment_key):
                document = self._generation.document(paper)
                if paper.has_text and document.has_text:
                    self._papers[attachment_key] = MarkedPassages(document)
        return self._papers[attachment_key]

    def _excerpt(self, text: str) -> str:
        """Return the text, or if it is long its beginning or the part where the query's rarest word first stands."""
        if len(text) <= self._most_chars or self._query is None:
            return shortened(text, self._most_chars)
        tokens = stream(text)
        places = min(filter(None, (term.find(tokens) for term in self._query.telling)), key=len, default=[(0, 0)])
        match = source_offsets(text)(places[0][0])
        if match < self._most_chars - _CHARS_BEFORE_MATCH:
            return shortened(text, self._most_chars)
        space = text.find(" ", match - _CHARS_BEFORE_MATCH, match)
        start = space + 1 if space >= 0 else match
        return shortened(f"…{text[start:]}", self._most_chars)


def _unknown_names(generation: Generation, request: "AnnotationSearch") -> list[str]:
    """Return a notice on each key or label of the request that the library does not have."""
    notices = request.unknown_names(generation.db)
    if attachment_key := request.attachment_key.strip():
        try:
            generation.paper(attachment_key)
        except UserError as error:
            notices.append(error.message)
    return notices
