"""A paper's sections and tables as `get_outline` gives them."""

from pydantic import BaseModel

from zotero_fulltext.api.replies import shortened
from zotero_fulltext.index.document import Document

_MOST_ENTRIES = 500
_MAX_NAME_CHARS = 200


class Entry(BaseModel):
    """The pages and the chunks that hold a part of a paper."""

    page: int | None
    page_label: str | None
    last_page: int | None
    chunk_index: int
    last_chunk_index: int


class SectionEntry(Entry):
    """A section, with its heading and how deeply that is nested."""

    title: str
    level: int


class TableEntry(Entry):
    """A table, with its caption and the section that first cites it."""

    caption: str
    section: str


class PaperOutline(BaseModel):
    """A paper's sections and tables, in the order of its text."""

    attachment_key: str
    title: str
    page_count: int
    chunk_count: int
    sections: list[SectionEntry]
    tables: list[TableEntry]
    truncated: bool
    warnings: list[str]

    @classmethod
    def of(cls, document: Document) -> "PaperOutline":
        """Describe the outline of an indexed PDF."""
        outline = document.outline
        all_sections = outline.extents()
        all_tables = outline.tables()

        # A book gives up its deepest headings rather than its last chapters.
        shallowest_first = sorted(all_sections, key=lambda extent: len(extent[0].path))
        sections = []
        for (start, path), end in sorted(shallowest_first[:_MOST_ENTRIES]):
            place = _place(document, start, end)
            sections.append(SectionEntry(**dict(place), title=_name(path[-1]), level=len(path)))

        tables = []
        for start, end, caption in all_tables[:_MOST_ENTRIES]:
            place = _place(document, start, end)
            section = outline.section_at(start)
            tables.append(TableEntry(**dict(place), caption=_name(caption), section=_name(section)))

        return cls(
            attachment_key=document.paper.item.attachment_key,
            title=shortened(document.paper.item.title),
            page_count=document.paper.page_count,
            chunk_count=len(document.chunks),
            sections=sections,
            tables=tables,
            truncated=len(all_sections) > _MOST_ENTRIES or len(all_tables) > _MOST_ENTRIES,
            warnings=document.warnings(0, 0),
        )


def _name(markdown: str) -> str:
    """Return a heading or a caption as short plain text."""
    from zotero_fulltext.search.snippets import prose

    return shortened(prose(markdown), _MAX_NAME_CHARS)


def _place(document: Document, start: int, end: int) -> Entry:
    page_map = document.conversion.page_map
    page = page_map.page_at(start) if document.paper.has_pages else None
    return Entry(
        page=page,
        page_label=page_map.label(page) if page else None,
        last_page=page_map.pages_between(start, end)[-1] if page else None,
        chunk_index=document.chunk_at(start),
        last_chunk_index=document.chunk_at(end - 1),
    )
