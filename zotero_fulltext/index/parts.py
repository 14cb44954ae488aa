"""Where the sections of each paper stand, and its usual parts, such as its methods.

Finding them takes longer than searching them, and a search in a section may look at hundreds of papers. They are
written with a paper's words, so `fts_tables.VERSION` covers them too.
"""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable

from zotero_fulltext.index.papers import IndexedPdf, pack, unpack
from zotero_fulltext.index.stems import has_forms, stem
from zotero_fulltext.index.stop_words import STOP_WORDS
from zotero_fulltext.index.tokens import stream
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.outline import PARTS, Outline, SectionMap
from zotero_fulltext.text.store import ConversionStore

TABLES = {
    "parts": "create table parts (id integer primary key, packed blob not null);",
    "part_words": "create virtual table part_words using fts5(tokens, content='', columnsize=0, detail=none);",
}
"""The statement that creates each table. `part_words` has the `word_tokens` of each of the `SHORT_PARTS`."""
SCHEMA = "".join(TABLES.values())
SHORT_PARTS = ("abstract", "introduction", "conclusion")
"""Of the papers that have a word, so few have it in these parts that a search would have to look at thousands."""

_BUCKETS = 4096
"""Stems share so many tokens, because a token for each rare one would take more room than all the common ones."""
_STOP_STEMS = frozenset(map(stem, STOP_WORDS))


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
    packed = pack([spans, *outline.section_map])
    db.execute("insert into parts values (?, ?)", (row_id, packed))
    db.execute("insert into part_words (rowid, tokens) values (?, ?)", (row_id, _tokens_of(Parts(packed), markdown)))


def delete_parts(db: sqlite3.Connection, row_id: int, markdown: str) -> None:
    """Delete what `write_parts` stored for this id and text."""
    (packed,) = db.execute("select packed from parts where id = ?", (row_id,)).fetchone()
    statement = "insert into part_words (part_words, rowid, tokens) values ('delete', ?, ?)"
    db.execute(statement, (row_id, _tokens_of(Parts(packed), markdown)))
    db.execute("delete from parts where id = ?", (row_id,))


def word_tokens(part: str, words: Iterable[str]) -> set[str]:
    """Return the tokens that a paper has if these words are in this short part. Other words may give them too."""
    stems = {stem(word) for word in words if has_forms(word)} - _STOP_STEMS
    return {f"{part}{zlib.crc32(root.encode()) % _BUCKETS}" for root in stems}


def _tokens_of(parts: Parts, markdown: str) -> str:
    tokens: set[str] = set()
    for part in SHORT_PARTS:
        for start, end in parts.part(part):
            tokens |= word_tokens(part, set(stream(markdown[start:end]).split()))
    return " ".join(sorted(tokens))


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
