"""Read the published generation. Messages here reach MCP clients, so they hold no path."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from citeproof_shared.database import connect_immutable
from citeproof_shared.errors import UserError
from zotero_fulltext.conversions import Conversion, ConversionStore
from zotero_fulltext.index.chunks import Span
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.papers import REASONS, Paper
from zotero_fulltext.index.pointer import generation_path, is_whole, read_pointer

Lookup = Literal["id", "attachment_key", "parent_key", "citation_key", "doi", "pmid", "title_key"]


class Generation:
    """One unchanging state of the index."""

    def __init__(self, db: sqlite3.Connection, store: ConversionStore) -> None:
        self.db = db
        self._store = store

    def papers(self, by: Lookup, value: str | int) -> list[Paper]:
        """A `doi` must be in lower case."""
        query = f"select record from papers where {by} = ? order by parent_key, attachment_key"
        return [Paper.from_json(record) for (record,) in self.db.execute(query, (value,))]

    def paper_count(self) -> int:
        count: int = self.db.execute("select count(*) from papers").fetchone()[0]
        return count

    def papers_with_title_from(self, title_key: str) -> list[Paper]:
        query = "select record from papers where title_key between ?1 and ?1 || char(1114111) order by attachment_key"
        return [Paper.from_json(record) for (record,) in self.db.execute(query, (title_key,))]

    def paper(self, attachment_key: str) -> Paper:
        if found := self.papers("attachment_key", attachment_key):
            return found[0]
        failure = self.db.execute("select reason from failures where attachment_key = ?", (attachment_key,)).fetchone()
        remedy = "Take the key from a search hit, or run `zotero-fulltext convert-new` if the PDF is new."
        raise UserError(
            "attachment_not_found", f"That attachment is not in the index. {REASONS[failure[0]] if failure else remedy}"
        )

    def document(self, paper: Paper) -> Document:
        return Document(paper, *read_layout(self.db, paper.item.attachment_key), self._store)


def read_layout(db: sqlite3.Connection, attachment_key: str) -> tuple[Conversion, list[Span]]:
    query = "select layout from layouts join papers using (id) where attachment_key = ?"
    layout = json.loads(zlib.decompress(db.execute(query, (attachment_key,)).fetchone()[0]))
    return Conversion.from_dict(layout["conversion"]), [(start, end) for start, end in layout["chunks"]]


@contextmanager
def current_generation(root: Path) -> Iterator[Generation]:
    """Follows `current.json` anew each time, so a running server sees a publication at its next call."""
    with closing(_connect(root)) as db:
        yield Generation(db, ConversionStore(root))


def _connect(root: Path) -> sqlite3.Connection:
    pointer, tried = read_pointer(root), None
    # A generation is deleted two publications later, which can fall between reading the pointer and opening it.
    while pointer != tried:
        if is_whole(root, pointer, pointer.current_generation):
            try:
                return connect_immutable(generation_path(root, pointer.current_generation))
            except sqlite3.OperationalError:
                pass
        pointer, tried = read_pointer(root), pointer
    raise UserError(
        "index_unavailable",
        "The index file is missing or fails its checksum. Run `zotero-fulltext convert-new` to build it again.",
    )
