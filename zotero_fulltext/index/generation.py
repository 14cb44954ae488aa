"""Read the published generation. Messages here reach MCP clients, so they hold no path."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from citeproof_shared.database import connect_immutable
from citeproof_shared.errors import UserError
from citeproof_shared.folding import storable
from zotero_fulltext.index import fts_tables
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.papers import REASONS, Failure, IndexedPdf, unpack
from zotero_fulltext.index.pointer import Pointer, generation_path, read_pointer, salvaged_pointer, whole_generations
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.store import Conversion, ConversionStore
from zotero_fulltext.zotero.items import Details

Lookup = Literal["id", "attachment_key", "parent_key", "citation_key", "doi", "pmid", "title_key"]
_MEND = "Run `zotero-fulltext rebuild-index` to mend it."


@dataclass(frozen=True)
class Generation:
    """One unchanging state of the index."""

    db: sqlite3.Connection
    store: ConversionStore
    id: str = ""
    sha256: str = ""
    published_at: str | None = None
    fallback: str | None = None
    """Why this is not the generation that `current.json` should name."""

    def notices(self) -> list[str]:
        return [self.fallback] if self.fallback else []

    def gaps(self, *, always: bool) -> list[str]:
        """What a search could not see: PDFs that still wait, and `always` also those that cannot be read."""
        query = """select count(*), total(reason = 'pending') from failures
            where attachment_key not in (select attachment_key from papers)"""
        unindexed, waiting = self.db.execute(query).fetchone()
        if waiting or (unindexed and always):
            return [f"Not in the index, and so not searched: {unindexed} of Zotero's PDFs. library_status says why."]
        return []

    def has_our_tokens(self) -> bool:
        return bool(self.db.execute("select version from tokenizer").fetchone()[0] == fts_tables.VERSION)

    def all_papers(self) -> dict[str, IndexedPdf]:
        return {
            key: IndexedPdf.from_json(text)
            for key, text in self.db.execute("select attachment_key, record from papers")
        }

    def failures(self) -> dict[str, Failure]:
        return {key: Failure(*rest) for key, *rest in self.db.execute("select * from failures")}

    def lost(self) -> list[tuple[IndexedPdf, Details]]:
        """The papers that are not indexed because their text is gone."""
        rows = self.db.execute("select record, details from lost")
        return [(IndexedPdf.from_json(record), Details(**unpack(details))) for record, details in rows]

    def details(self, attachment_key: str) -> Details:
        query = "select details from details join papers using (id) where attachment_key = ?"
        return Details(**unpack(self.db.execute(query, (attachment_key,)).fetchone()[0]))

    def layout(self, attachment_key: str) -> tuple[Conversion, list[Span]]:
        query = "select layout from layouts join papers using (id) where attachment_key = ?"
        conversion, chunks = unpack(self.db.execute(query, (attachment_key,)).fetchone()[0])
        return Conversion.from_dict(conversion), [(start, end) for start, end in chunks]

    def papers(self, by: Lookup, value: str | int) -> list[IndexedPdf]:
        """A `doi` must be in lower case."""
        wanted = "in (?1, upper(?1))" if by in ("attachment_key", "parent_key") else "= ?1"
        query = f"select record from papers where {by} {wanted} order by parent_key, attachment_key"
        return [IndexedPdf.from_json(record) for (record,) in self.db.execute(query, (value,))]

    def paper_count(self) -> int:
        count: int = self.db.execute("select count(*) from papers").fetchone()[0]
        return count

    def papers_with_title_from(self, title_key: str) -> list[IndexedPdf]:
        query = "select record from papers where title_key between ?1 and ?1 || char(1114111) order by attachment_key"
        return [IndexedPdf.from_json(record) for (record,) in self.db.execute(query, (title_key,))]

    def papers_with_pdf(self, pdf_sha256: str) -> list[IndexedPdf]:
        query = "select record from papers where json_extract(record, '$.pdf_sha256') = ? order by attachment_key"
        return [IndexedPdf.from_json(record) for (record,) in self.db.execute(query, (pdf_sha256,))]

    def paper(self, attachment_key: str) -> IndexedPdf:
        if found := self.papers("attachment_key", attachment_key):
            return found[0]
        failure = self.db.execute("select reason from failures where attachment_key = ?", (attachment_key,)).fetchone()
        remedy = "Take the key from a search hit, or run `zotero-fulltext convert-new` if the PDF is new."
        why = [REASONS[failure[0]].replace("KEY", attachment_key) if failure else remedy, *self.notices()]
        raise UserError("attachment_not_found", " ".join(["That attachment is not in the index.", *why]))

    def document(self, paper: IndexedPdf) -> Document:
        return Document(paper, *self.layout(paper.item.attachment_key), self.store, self.notices())


@contextmanager
def current_generation(root: Path) -> Iterator[Generation]:
    """Follows `current.json` anew each time, so a running server sees a publication at its next call."""
    generation = open_generation(root)
    with closing(generation.db):
        try:
            yield generation
        except sqlite3.DatabaseError as error:
            raise UserError("index_unavailable", f"The index file cannot be read. {_MEND}") from error


def open_document(root: Path, attachment_key: str) -> Document:
    with current_generation(root) as generation:
        return generation.document(generation.paper(storable(attachment_key.strip())))


def open_generation(root: Path) -> Generation:
    """The newest whole one. The caller closes its `db`."""
    (pointer, trouble), tried = _pointer(root), None
    # A generation is deleted two publications later, which can fall between reading the pointer and opening it.
    while pointer != tried:
        if next(whole_generations(root, pointer), None) == pointer.current_generation:
            with suppress(sqlite3.OperationalError):
                return _opened(root, pointer, pointer.current_generation, trouble)
        (pointer, trouble), tried = _pointer(root), pointer
    for name in whole_generations(root, pointer):
        with suppress(sqlite3.OperationalError):
            trouble = "The current index generation is missing or damaged, so the previous generation answers."
            return _opened(root, pointer, name, trouble)
    raise UserError("index_unavailable", f"The index file is missing or fails its checksum. {_MEND}")


def _pointer(root: Path) -> tuple[Pointer, str | None]:
    try:
        return read_pointer(root), None
    except UserError as error:
        if error.code in ("index_not_published", "index_pointer_invalid") and (pointer := salvaged_pointer(root)):
            return (
                pointer,
                "The index's current.json is missing or damaged, so the last whole previous generation answers.",
            )
        raise


def _opened(root: Path, pointer: Pointer, name: str, trouble: str | None) -> Generation:
    fallback = trouble and f"{trouble} It may lack the latest changes. {_MEND}"
    published_at = pointer.published_at if name == pointer.current_generation else None
    db = connect_immutable(generation_path(root, name))
    return Generation(db, ConversionStore(root), name, pointer.sha256[name], published_at, fallback)
