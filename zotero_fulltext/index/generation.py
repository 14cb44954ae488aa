"""Read the published generation. Messages here reach MCP clients, so they hold no path."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from citeproof_shared.database import connect_immutable
from citeproof_shared.errors import UserError
from citeproof_shared.folding import storable
from zotero_fulltext.index import fts_tables, inventory
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.papers import REASONS, Failure, IndexedPdf, unpack
from zotero_fulltext.index.parts import read_parts
from zotero_fulltext.index.pointer import Pointer, generation_path, read_pointer, salvaged_pointer, whole_generations
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.store import Conversion, ConversionStore
from zotero_fulltext.zotero.items import Details

Lookup = Literal["id", "attachment_key", "parent_key", "citation_key", "doi", "pmid", "title_key"]
_REPAIR_ADVICE = "Run `zotero-fulltext rebuild-index` to repair it."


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
        """Return what the user must be told if this generation stands in for a damaged one."""
        return [self.fallback] if self.fallback else []

    def gaps(self, *, always: bool) -> list[str]:
        """Return a notice on the PDFs that a search could not see.

        It is given if any still wait to be converted, and with `always` also if they only cannot be read.
        """
        query = """select count(*), total(reason = 'pending') from failures
            where attachment_key not in (select attachment_key from papers)"""
        unindexed, waiting = self.db.execute(query).fetchone()
        if waiting or (unindexed and always):
            return [f"Not in the index, and so not searched: {unindexed} of Zotero's PDFs. library_status says why."]
        return []

    def has_our_tokens(self) -> bool:
        """Return whether this generation was indexed with the present version of the tokenizer."""
        return self._tokenizer_version() == fts_tables.VERSION

    def is_searchable(self) -> bool:
        """Return whether this generation finds all that it found when it was made."""
        return self._tokenizer_version() in fts_tables.SEARCHABLE_VERSIONS

    def _tokenizer_version(self) -> str:
        version: str = self.db.execute("select version from tokenizer").fetchone()[0]
        return version

    def all_papers(self) -> dict[str, IndexedPdf]:
        """Return every indexed paper, by its attachment key."""
        rows = self.db.execute("select attachment_key, record from papers")
        return {key: IndexedPdf.from_json(record) for key, record in rows}

    def failures(self) -> dict[str, Failure]:
        """Return why each PDF's present file is not indexed, by its attachment key."""
        rows = self.db.execute("select * from failures")
        return {key: Failure(*columns) for key, *columns in rows}

    def lost(self) -> list[tuple[IndexedPdf, Details]]:
        """Return the papers that are not indexed because their text is gone."""
        rows = self.db.execute("select record, details from lost")
        return [(IndexedPdf.from_json(record), Details(**unpack(details))) for record, details in rows]

    def details(self, attachment_key: str) -> Details:
        """Return an indexed paper's further metadata, such as its collections and tags."""
        details = self.stored_details(attachment_key)
        if abstract := inventory.abstract_of(self.db, self.paper(attachment_key).item):
            return replace(details, fields={"abstract": abstract} | details.fields)
        return details

    def stored_details(self, attachment_key: str) -> Details:
        """Return the paper's details as they are stored: without the abstract, if its item's record has that."""
        query = "select details from details join papers using (id) where attachment_key = ?"
        packed = self.db.execute(query, (attachment_key,)).fetchone()[0]
        return Details(**unpack(packed))

    def layout(self, attachment_key: str) -> tuple[Conversion, list[Span]]:
        """Return an indexed paper's conversion record and the spans of its chunks."""
        query = "select layout from layouts join papers using (id) where attachment_key = ?"
        packed = self.db.execute(query, (attachment_key,)).fetchone()[0]
        conversion, chunks = unpack(packed)
        return Conversion.from_dict(conversion), [(start, end) for start, end in chunks]

    def papers(self, by: Lookup, value: str | int) -> list[IndexedPdf]:
        """Return the papers that have this value in the column `by`. A `doi` must be in lower case."""
        comparison = "in (?1, upper(?1))" if by in ("attachment_key", "parent_key") else "= ?1"
        query = f"select record from papers where {by} {comparison} order by parent_key, attachment_key"
        return self._select_papers(query, value)

    def paper_count(self) -> int:
        """Return the number of indexed PDFs."""
        count: int = self.db.execute("select count(*) from papers").fetchone()[0]
        return count

    def papers_with_title_from(self, title_key: str) -> list[IndexedPdf]:
        """Return the papers whose title key starts with this one."""
        # No character sorts after number 1114111, the last of Unicode.
        query = "select record from papers where title_key between ?1 and ?1 || char(1114111) order by attachment_key"
        return self._select_papers(query, title_key)

    def papers_with_pdf(self, pdf_sha256: str) -> list[IndexedPdf]:
        """Return the papers that were converted from the PDF with this hash."""
        query = "select record from papers where json_extract(record, '$.pdf_sha256') = ? order by attachment_key"
        return self._select_papers(query, pdf_sha256)

    def paper(self, attachment_key: str) -> IndexedPdf:
        """Return the paper with this key, or raise a `UserError` that says why it is not indexed."""
        if found := self.papers("attachment_key", attachment_key):
            return found[0]
        failure = self.db.execute("select reason from failures where attachment_key = ?", (attachment_key,)).fetchone()
        if failure:
            remedy = REASONS[failure[0]].replace("KEY", attachment_key)
        else:
            remedy = "Take the key from a search hit, or run `zotero-fulltext convert-new` if the PDF is new."
        sentences = ["That attachment is not in the index.", remedy, *self.notices()]
        raise UserError("attachment_not_found", " ".join(sentences))

    def document(self, paper: IndexedPdf) -> Document:
        """Return the paper with its chunks. The document can be used after the generation is closed."""
        conversion, chunks = self.layout(paper.item.attachment_key)
        return Document(paper, conversion, chunks, self.store, self.notices())

    def document_to_search(self, paper: IndexedPdf) -> Document:
        """Return the document with its stored parts, if this generation has them."""
        document = self.document(paper)
        if self.has_our_tokens():
            document.stored_parts = read_parts(self.db, paper.item.attachment_key)
        return document

    def _select_papers(self, query: str, value: str | int) -> list[IndexedPdf]:
        return [IndexedPdf.from_json(record) for (record,) in self.db.execute(query, (value,))]


@contextmanager
def current_generation(root: Path) -> Iterator[Generation]:
    """Open the published generation for the length of a `with` block.

    `current.json` is read anew each time, so a running server sees a publication at its next call.
    """
    generation = open_generation(root)
    with closing(generation.db):
        try:
            yield generation
        except sqlite3.DatabaseError as error:
            raise UserError("index_unavailable", f"The index file cannot be read. {_REPAIR_ADVICE}") from error


def open_document(root: Path, attachment_key: str) -> Document:
    """Return the document with this attachment key from the published generation."""
    key = storable(attachment_key.strip())
    with current_generation(root) as generation:
        return generation.document(generation.paper(key))


def open_generation(root: Path) -> Generation:
    """Open the newest generation that is intact. The caller closes its `db`."""
    pointer, problem = _read_or_salvage_pointer(root)
    tried = None
    # A generation is deleted two publications later, which can fall between reading the pointer and opening it.
    while pointer != tried:
        newest_intact = next(whole_generations(root, pointer), None)
        if newest_intact == pointer.current_generation:
            with suppress(sqlite3.OperationalError):
                return _open(root, pointer, pointer.current_generation, problem)
        tried = pointer
        pointer, problem = _read_or_salvage_pointer(root)
    problem = "The current index generation is missing or damaged, so the previous generation answers."
    for name in whole_generations(root, pointer):
        with suppress(sqlite3.OperationalError):
            return _open(root, pointer, name, problem)
    raise UserError("index_unavailable", f"The index file is missing or fails its checksum. {_REPAIR_ADVICE}")


def _read_or_salvage_pointer(root: Path) -> tuple[Pointer, str | None]:
    """Return the pointer, and a sentence for the user if it had to be salvaged."""
    try:
        return read_pointer(root), None
    except UserError as error:
        if error.code not in ("index_not_published", "index_pointer_invalid"):
            raise
        pointer = salvaged_pointer(root)
        if pointer is None:
            raise
        return pointer, "The index's current.json is missing or damaged, so the last whole previous generation answers."


def _open(root: Path, pointer: Pointer, name: str, problem: str | None) -> Generation:
    return Generation(
        db=connect_immutable(generation_path(root, name)),
        store=ConversionStore(root),
        id=name,
        sha256=pointer.sha256[name],
        published_at=pointer.published_at if name == pointer.current_generation else None,
        fallback=f"{problem} It may lack the latest changes. {_REPAIR_ADVICE}" if problem else None,
    )
