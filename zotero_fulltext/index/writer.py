"""The next generation: a copy of the current one that is changed, then published by swapping the pointer."""

import shutil
import sqlite3
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from citeproof_shared.database import connect, connect_immutable
from citeproof_shared.errors import UserError
from citeproof_shared.files import put_in_place
from citeproof_shared.folding import title_key
from citeproof_shared.stamps import now, sha256_file, sha256_text
from zotero_fulltext.index import fts_tables, inventory, parts
from zotero_fulltext.index.catalog import CATALOG, contents, read_catalog, read_catalog_inventory, write_catalog
from zotero_fulltext.index.generation import Generation, open_generation
from zotero_fulltext.index.labels import labels_of
from zotero_fulltext.index.papers import Failure, IndexedPdf, pack
from zotero_fulltext.index.pointer import (
    SCHEMA_VERSION,
    Pointer,
    generation_path,
    new_generation_id,
    quick_checksum,
    schema_version,
    write_pointer,
)
from zotero_fulltext.text.chunks import Span, chunk_spans
from zotero_fulltext.text.store import Conversion, ConversionStore
from zotero_fulltext.zotero.inventory import Inventory
from zotero_fulltext.zotero.items import Details

_UPGRADE_FROM_2 = f"""
    pragma user_version = {SCHEMA_VERSION};
    {inventory.SCHEMA}
"""
"""All that version 3 adds. The tables of version 2 stay as they are, so nothing is converted or indexed again."""
_SCHEMA = f"""
    create table tokenizer (version text not null);
    insert into tokenizer values ('{fts_tables.VERSION}');
    create table papers (
        id integer primary key, attachment_key text not null unique, parent_key text not null,
        citation_key text not null, doi text not null, pmid text not null, title_key text not null,
        year integer, record text not null
    );
    create index papers_by_parent on papers (parent_key);
    create index papers_by_citation_key on papers (citation_key);
    create index papers_by_doi on papers (doi);
    create index papers_by_pmid on papers (pmid);
    create index papers_by_title on papers (title_key);
    create index papers_by_year on papers (year);
    create table layouts (id integer primary key, layout blob not null);
    create table details (id integer primary key, details blob not null);
    create table labels (kind text, name text, id integer, primary key (kind, name, id)) without rowid;
    create table failures (attachment_key text primary key, reason text not null, pdf_state text not null);
    create table lost (attachment_key text primary key, record text not null, details blob not null);
    {fts_tables.SCHEMA}
    {parts.SCHEMA}
    {_UPGRADE_FROM_2}
"""
_COMPACT_AFTER_ONE_IN = 5
"""The index is compacted once one paper in this many has been written."""
_LARGE_PAGE_BYTES = 8192
"""Records of a kilobyte leave less of such a page unused than of SQLite's usual one."""
_PAPERS_FOR_LARGE_PAGES = 1000
"""In a smaller index, the many tables of a single page would outweigh that."""


class IndexWriter:
    """Builds the next generation. Use it only while holding the output folder's lock.

    Nothing is copied until something changes. If the current generation is not intact, or with `afresh`, the next one
    starts empty and is filled from the stored Markdown.
    """

    def __init__(self, root: Path, scratch: Path, *, afresh: bool = False) -> None:
        self._root = root
        self._working_file = scratch / "draft.sqlite"
        self._is_writing = False
        self._must_reindex = False
        self._written_since_compacting = 0
        self.was_restored = False
        self.papers: dict[str, IndexedPdf] = {}
        self.failures: dict[str, Failure] = {}
        newest = _newest_generation(root)
        self._previous = {newest.id: newest.sha256} if newest else {}
        """The generation that will be the previous one, with its checksum."""
        if newest and not newest.fallback and not afresh:
            self.contents = newest
            self.papers = newest.all_papers()
            self.failures = newest.failures()
            self._must_reindex = not newest.has_our_tokens()
            return
        self.contents = Generation(self._begin(_SCHEMA), ConversionStore(root))
        try:
            self._restore(newest)
        finally:
            if newest:
                newest.db.close()

    def close(self) -> None:
        """Close the database. What has not been published is lost."""
        self.contents.db.close()

    def put(
        self, paper: IndexedPdf, details: Details, markdown: str, conversion: Conversion, chunks: list[Span]
    ) -> None:
        """Add a paper, or replace the one with its key. Its words are indexed again only if they have changed."""
        db = self._writable_db()
        item = paper.item
        key = item.attachment_key
        old = self.papers.get(key)
        has_same_words = old is not None and _source_of_words(old) == _source_of_words(paper)
        row_id = self._delete(key, with_words=not has_same_words) if old else self._unused_id()
        lookups = (key, item.parent_key, item.citation_key, item.doi.lower(), item.pmid, title_key(item.title))
        year = int(item.year) if item.year else None
        db.execute("insert into papers values (?, ?, ?, ?, ?, ?, ?, ?, ?)", (row_id, *lookups, year, paper.to_json()))
        db.execute("insert into layouts values (?, ?)", (row_id, pack([conversion, chunks])))
        if details.fields.get("abstract") == inventory.abstract_of(db, item):
            # A second copy of each abstract would add a fiftieth to the index.
            other_fields = {name: text for name, text in details.fields.items() if name != "abstract"}
            details = replace(details, fields=other_fields)
        db.execute("insert into details values (?, ?)", (row_id, pack(details)))
        labels = [(kind, name, row_id) for kind, name in labels_of(item, details)]
        db.executemany("insert into labels values (?, ?, ?)", labels)
        if not has_same_words and not self._must_reindex:
            fts_tables.write_words(db, row_id, item, markdown)
            parts.write_parts(db, row_id, paper, markdown)
            self._written_since_compacting += 1
        db.execute("delete from lost where attachment_key = ?", (key,))
        self.papers[key] = paper

    def remove(self, key: str) -> None:
        """Take the paper with this attachment key out of the index."""
        self._delete(key, with_words=True)

    def set_aside(self, key: str) -> None:
        """Take out a paper whose text is lost, but remember it: the file may come back when its PDF does not."""
        self._record_lost(self.papers[key], self.contents.details(key))
        self._delete(key, with_words=True)

    def recover(self, listed: Container[str]) -> None:
        """Take back the papers whose text has returned, and forget those that Zotero no longer lists."""
        for paper, details in self.contents.lost():
            key = paper.item.attachment_key
            if key not in listed:
                self._writable_db().execute("delete from lost where attachment_key = ?", (key,))
            elif self._put_from_store(paper, details, None):
                other_failures = {other: failure for other, failure in self.failures.items() if other != key}
                self.set_failures(other_failures)

    def set_failures(self, failures: dict[str, Failure]) -> None:
        """Replace the recorded failures, which are given by attachment key."""
        if failures == self.failures:
            return
        db = self._writable_db()
        db.execute("delete from failures")
        rows = [(key, failure.reason, failure.pdf_state) for key, failure in failures.items()]
        db.executemany("insert into failures values (?, ?, ?)", rows)
        self.failures = dict(failures)

    def set_inventory(self, listed: Inventory) -> int:
        """Replace the library's items and notes, and return how many of them changed."""
        if self._must_reindex:
            # A record's words can be deleted only by the tokenizer that made them.
            for records in inventory.TABLES:
                records.reindex(self._writable_db())
        return inventory.write(self.contents.db, listed, self._writable_db)

    def compact(self) -> None:
        """Merge and vacuum the index if much has been written.

        It saves a twentieth of the size, for a thirtieth of the time of indexing.
        """
        if not self._is_writing or not self.papers:
            return
        if self._written_since_compacting < len(self.papers) / _COMPACT_AFTER_ONE_IN:
            return
        self._written_since_compacting = 0
        db = self.contents.db
        for table in [*fts_tables.TABLES, "part_words", *(f"{records.table}_words" for records in inventory.TABLES)]:
            db.execute(f"insert into {table} ({table}) values ('optimize')")
        db.execute("commit")
        if len(self.papers) >= _PAPERS_FOR_LARGE_PAGES:
            db.execute(f"pragma page_size = {_LARGE_PAGE_BYTES}")
        db.execute("vacuum")
        db.execute("begin")

    def publish(self) -> bool:
        """Publish the changes as a new generation, and return whether there were any.

        The writer can be used further, and its `contents` are then the current generation.
        """
        scratch = self._working_file.parent
        if not self._is_writing and not self._must_reindex:
            if not (self._root / CATALOG).exists():
                write_catalog(self._root, generation_path(self._root, self.contents.id), scratch)
            return False
        if self._must_reindex:
            self._reindex()
        inventory.mark_items_with_text(self.contents.db, self.papers)
        self.contents.db.execute("commit")
        self.close()
        sha256 = sha256_file(self._working_file)
        name = new_generation_id(sha256)
        pointer = Pointer(
            current_generation=name,
            previous_generation=next(iter(self._previous), None),
            published_at=now(),
            sha256={name: sha256} | self._previous,
            quick_checksum=quick_checksum(self._working_file),
        )
        target = generation_path(self._root, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_catalog(self._root, self._working_file, scratch)
        put_in_place(self._working_file, target)
        write_pointer(self._root, pointer)
        self._previous = {name: sha256}
        self._is_writing = False
        self.contents = replace(self.contents, db=connect_immutable(target), id=name, sha256=sha256)
        _delete_old_generations(target.parent, pointer)
        return True

    def _restore(self, newest: Generation | None) -> None:
        """Fill the empty index with the papers that the catalog lists, or failing that the newest generation.

        The catalog is written before each generation, so it is never the older of the two.
        """
        known = read_catalog(self._root)
        listed = read_catalog_inventory(self._root)
        if known is None and newest:
            known = contents(newest)
            listed = inventory.read_stored(newest.db)
        if known is None:
            return
        self.was_restored = True
        records, failures = known
        for paper, details in records:
            key = paper.item.attachment_key
            if not self._put_from_store(paper, details, newest):
                self._record_lost(paper, details)
                failures[key] = Failure("text_lost")
            elif failures.get(key) == Failure("text_lost"):
                del failures[key]
        self.set_failures(failures)
        if listed:
            self.set_inventory(listed)

    def _put_from_store(self, paper: IndexedPdf, details: Details, newest: Generation | None) -> bool:
        """Index a paper from its stored text, and return whether that text is there."""
        found = self._find_text(paper, newest)
        if found is None:
            return False
        markdown, conversion = found
        if sha256_text(markdown) != paper.content_sha256:
            return False
        chunks = chunk_spans(markdown)
        self.put(replace(paper, chunk_count=len(chunks)), details, markdown, conversion, chunks)
        return True

    def _find_text(self, paper: IndexedPdf, newest: Generation | None) -> tuple[str, Conversion] | None:
        """Return a paper's stored Markdown and conversion record. `newest` may have a record that the store lost."""
        store = self.contents.store
        if found := store.find(paper.pdf_sha256, paper.recipe):
            return found
        key = paper.item.attachment_key
        if newest is None or newest.papers("attachment_key", key) != [paper]:
            return None
        markdown = store.text(paper.content_sha256)
        if markdown is None:
            return None
        conversion, _ = newest.layout(key)
        return markdown, conversion

    def _record_lost(self, paper: IndexedPdf, details: Details) -> None:
        row = (paper.item.attachment_key, paper.to_json(), pack(details))
        self._writable_db().execute("insert or replace into lost values (?, ?, ?)", row)

    def _delete(self, key: str, *, with_words: bool) -> int:
        """Delete a paper's rows, and return the id that they had."""
        db = self._writable_db()
        paper = self.papers.pop(key)
        details = self.contents.stored_details(key)
        row_id: int = db.execute("select id from papers where attachment_key = ?", (key,)).fetchone()[0]
        if with_words and not self._must_reindex:
            markdown = self.contents.store.text(paper.content_sha256)
            if markdown is None:
                # A contentless row can be deleted only with the text that made it.
                self._must_reindex = True
            else:
                fts_tables.write_words(db, row_id, paper.item, markdown, deleting=True)
                parts.delete_parts(db, row_id, markdown)
        labels = [(kind, name, row_id) for kind, name in labels_of(paper.item, details)]
        db.executemany("delete from labels where kind = ? and name = ? and id = ?", labels)
        for table in ("papers", "layouts", "details"):
            db.execute(f"delete from {table} where id = ?", (row_id,))
        return row_id

    def _unused_id(self) -> int:
        row_id: int = self.contents.db.execute("select coalesce(max(id), 0) + 1 from papers").fetchone()[0]
        return row_id

    def _writable_db(self) -> sqlite3.Connection:
        """Return the working file's database. The first call copies the current generation into it."""
        if not self._is_writing:
            self.close()
            shutil.copyfile(generation_path(self._root, self.contents.id), self._working_file)
            upgrade = _UPGRADE_FROM_2 if schema_version(self._working_file) < SCHEMA_VERSION else ""
            self.contents = replace(self.contents, db=self._begin(upgrade))
        return self.contents.db

    def _begin(self, schema: str = "") -> sqlite3.Connection:
        """Open the working file and begin a transaction in it."""
        db = connect(self._working_file)
        # An unfinished working file is thrown away whole, so it needs no journal.
        db.executescript(f"pragma journal_mode = off; pragma synchronous = off; {schema}")
        db.execute("begin")
        self._is_writing = True
        return db

    def _reindex(self) -> None:
        """Empty the FTS5 tables and fill them again from the stored Markdown."""
        db = self._writable_db()
        for table in fts_tables.TABLES:
            db.execute(f"insert into {table} ({table}) values ('delete-all')")
        for records in inventory.TABLES:
            records.reindex(db)
        for table, statement in parts.TABLES.items():
            db.execute(f"drop table if exists {table}")
            db.execute(statement)
        db.execute("update tokenizer set version = ?", (fts_tables.VERSION,))
        for row_id, key in db.execute("select id, attachment_key from papers order by id").fetchall():
            paper = self.papers[key]
            markdown = self.contents.store.text(paper.content_sha256)
            if markdown is None:
                self.set_aside(key)
                self.set_failures({key: Failure("text_lost")} | self.failures)
            else:
                fts_tables.write_words(db, row_id, paper.item, markdown)
                parts.write_parts(db, row_id, paper, markdown)
        self._must_reindex = False


def _source_of_words(paper: IndexedPdf) -> tuple[str, ...]:
    """Return all that a paper's rows in the FTS5 tables are made from."""
    return paper.content_sha256, paper.item.title, paper.item.creators, paper.item.citation_key


def _delete_old_generations(folder: Path, pointer: Pointer) -> None:
    for path in folder.glob("*.sqlite"):
        if path.stem not in pointer.sha256:
            with suppress(OSError):  # Windows keeps a file that a reader has open; the next publication takes it.
                path.unlink()


def _newest_generation(root: Path) -> Generation | None:
    """Open the newest intact generation, or return None if there is none."""
    try:
        return open_generation(root)
    except UserError as error:
        if error.code not in ("index_not_published", "index_pointer_invalid", "index_unavailable"):
            raise
        return None
