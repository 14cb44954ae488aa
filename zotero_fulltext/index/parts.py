"""Where the sections of each paper stand, and its usual parts, such as its methods.

Finding them takes longer than searching them, and a search in a section may look at hundreds of papers. They are
written with a paper's words, so `fts_tables.VERSION` covers them too.
"""

import json
import sqlite3
from collections.abc import Callable

from zotero_fulltext.index.papers import IndexedPdf, pack, unpack
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.outline import PARTS, Outline, SectionMap
from zotero_fulltext.text.store import ConversionStore

SCHEMA = "create table parts (id integer primary key, packed blob not null);"


class Parts:
    """A paper's sections and usual parts, as the index has them."""

    def __init__(self, packed: bytes) -> None:
        self._spans, self._borders, self._names = unpack(packed)

    def part(self, name: str) -> list[Span]:
        """Return the stretches of text that are this part of the paper, as `Outline.part` does."""
        return [(start, end) for start, end in self._spans[PARTS.index(name)]]

    @property
    def section_map(self) -> SectionMap:
        """The section of each stretch of the text."""
        return SectionMap(self._borders, self._names)


def write_parts(db: sqlite3.Connection, row_id: int, paper: IndexedPdf, markdown: str) -> None:
    """Store the sections and parts of the paper with this id."""
    outline = Outline(markdown, has_pages=paper.has_pages)
    spans = [outline.part(name) for name in PARTS]
    db.execute("insert or replace into parts values (?, ?)", (row_id, pack([spans, *outline.section_map])))


def glance_at(
    db: sqlite3.Connection, store: ConversionStore, row_id: int, choose: Callable[[Parts], list[Span]]
) -> str | None:
    """Return a text that holds the chosen stretches and perhaps more, or None if the file may have changed."""
    query = """select json_extract(record, '$.content_sha256', '$.text_state', '$.char_count'), packed
        from parts join papers using (id) where id = ?"""
    file, packed = db.execute(query, (row_id,)).fetchone()
    content_sha256, state, char_count = json.loads(file)
    return store.glance(content_sha256, state, char_count, choose(Parts(packed)))


def read_parts(db: sqlite3.Connection, attachment_key: str) -> Parts:
    """Return an indexed paper's sections and parts."""
    query = "select packed from parts join papers using (id) where attachment_key = ?"
    return Parts(db.execute(query, (attachment_key,)).fetchone()[0])
