"""A paper's sections and tables as `get_outline` gives them."""

from typing import Any

from pydantic import BaseModel

from zotero_fulltext.index.document import Document
from zotero_fulltext.search.snippets import prose
from zotero_fulltext.server.replies import shortened

_MOST_ENTRIES, _LONGEST_NAME = 500, 200


class Entry(BaseModel):
    page: int
    page_label: str
    last_page: int
    chunk_index: int
    last_chunk_index: int


class SectionEntry(Entry):
    title: str
    level: int


class TableEntry(Entry):
    caption: str
    section: str


class PaperOutline(BaseModel):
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
        outline = document.outline
        sections, tables = outline.extents(), outline.tables()
        # A book gives up its deepest headings rather than its last chapters.
        shallowest = sorted(sections, key=lambda section: len(section[0].path))[:_MOST_ENTRIES]
        return cls(
            attachment_key=document.paper.item.attachment_key,
            title=shortened(document.paper.item.title),
            page_count=document.paper.page_count,
            chunk_count=len(document.chunks),
            sections=[
                SectionEntry(title=_name(path[-1]), level=len(path), **_place(document, start, end))
                for (start, path), end in sorted(shallowest)
            ],
            tables=[
                TableEntry(
                    caption=_name(caption), section=_name(outline.section_at(start)), **_place(document, start, end)
                )
                for start, end, caption in tables[:_MOST_ENTRIES]
            ],
            truncated=max(len(sections), len(tables)) > _MOST_ENTRIES,
            warnings=document.warnings(0, 0),
        )


def _name(markdown: str) -> str:
    return shortened(prose(markdown), _LONGEST_NAME)


def _place(document: Document, start: int, end: int) -> dict[str, Any]:
    page_map = document.conversion.page_map
    page = page_map.page_at(start)
    return {
        "page": page,
        "page_label": page_map.label(page),
        "last_page": page_map.pages_between(start, end)[-1],
        "chunk_index": document.chunk_at(start),
        "last_chunk_index": document.chunk_at(end - 1),
    }
