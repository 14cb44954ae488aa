"""Where the usual parts of each paper stand, such as its methods.

Finding them takes longer than searching them, and a search in a section may read a hundred papers. They are written
with a paper's words, so `fts_tables.VERSION` covers them too.
"""

import json
import sqlite3

from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.outline import PARTS, Outline
from zotero_fulltext.text.store import ConversionStore

Parts = dict[str, list[Span]]
SCHEMA = "create table if not exists parts (id integer primary key, spans text not null);"


def write_parts(db: sqlite3.Connection, row_id: int, paper: IndexedPdf, markdown: str) -> None:
    """Store the parts of the paper with this id."""
    outline = Outline(markdown, has_pages=paper.has_pages)
    spans = json.dumps([outline.part(name) for name in PARTS], separators=(",", ":"))
    db.execute("insert or replace into parts values (?, ?)", (row_id, spans))


def glance_at_part(db: sqlite3.Connection, store: ConversionStore, row_id: int, name: str) -> str | None:
    """Return a text that holds this part of the paper and perhaps more, or None if its file may have changed."""
    query = """select json_extract(record, '$.content_sha256', '$.text_state', '$.char_count'), json_extract(spans, ?)
        from parts join papers using (id) where id = ?"""
    file, spans = db.execute(query, (f"$[{PARTS.index(name)}]", row_id)).fetchone()
    content_sha256, state, char_count = json.loads(file)
    return store.glance(content_sha256, state, char_count, json.loads(spans))


def read_parts(db: sqlite3.Connection, attachment_key: str) -> Parts:
    """Return an indexed paper's parts by their names."""
    query = "select spans from parts join papers using (id) where attachment_key = ?"
    stored = json.loads(db.execute(query, (attachment_key,)).fetchone()[0])
    return {name: [(start, end) for start, end in spans] for name, spans in zip(PARTS, stored, strict=True)}
