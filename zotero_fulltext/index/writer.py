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
from zotero_fulltext.index import fts_tables
from zotero_fulltext.index.catalog import CATALOG, contents, read_catalog, write_catalog
from zotero_fulltext.index.generation import Generation, open_generation
from zotero_fulltext.index.labels import labels_of
from zotero_fulltext.index.papers import Failure, IndexedPdf, pack
from zotero_fulltext.index.pointer import (
    SCHEMA_VERSION,
    Pointer,
    generation_path,
    new_generation_id,
    write_pointer,
)
from zotero_fulltext.text.chunks import Span, chunk_spans
from zotero_fulltext.text.store import Conversion, ConversionStore
from zotero_fulltext.zotero.items import Details

_SCHEMA = f"""
    pragma user_version = {SCHEMA_VERSION};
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
"""


class IndexWriter:
    """Use it only while holding the output folder's lock. Nothing is copied until something changes.

    If the current generation is not whole, or with `afresh`, it starts empty and is filled from the stored Markdown.
    """

    def __init__(self, root: Path, scratch: Path, *, afresh: bool = False) -> None:
        self._root, self._path = root, scratch / "draft.sqlite"
        self._writing = self._must_reindex = self.was_restored = False
        self._written = 0
        self.papers: dict[str, IndexedPdf] = {}
        self.failures: dict[str, Failure] = {}
        newest = _newest_generation(root)
        self._base = {newest.id: newest.sha256} if newest else {}
        """The generation that will be the previous one, with its checksum."""
        if newest and not newest.fallback and not afresh:
            self.contents = newest
            self.papers, self.failures = newest.all_papers(), newest.failures()
            self._must_reindex = not newest.has_our_tokens()
            return
        self.contents = Generation(self._begin(_SCHEMA), ConversionStore(root))
        try:
            self._restore(newest)
        finally:
            if newest:
                newest.db.close()

    def close(self) -> None:
        self.contents.db.close()

    def put(
        self, paper: IndexedPdf, details: Details, markdown: str, conversion: Conversion, chunks: list[Span]
    ) -> None:
        db, item, key = self._writer(), paper.item, paper.item.attachment_key
        old = self.papers.get(key)
        has_words = old is not None and _source_of_words(old) == _source_of_words(paper)
        row_id = self._take_out(key, with_words=not has_words) if old else self._unused_id()
        lookups = (key, item.parent_key, item.citation_key, item.doi.lower(), item.pmid, title_key(item.title))
        db.execute(
            "insert into papers values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (row_id, *lookups, int(item.year) if item.year else None, paper.to_json()),
        )
        db.execute("insert into layouts values (?, ?)", (row_id, pack([conversion, chunks])))
        db.execute("insert into details values (?, ?)", (row_id, pack(details)))
        db.executemany("insert into labels values (?, ?, ?)", [(*label, row_id) for label in labels_of(item, details)])
        if not has_words and not self._must_reindex:
            fts_tables.write_words(db, row_id, item, markdown)
            self._written += 1
        db.execute("delete from lost where attachment_key = ?", (key,))
        self.papers[key] = paper

    def remove(self, key: str) -> None:
        self._take_out(key, with_words=True)

    def set_aside(self, key: str) -> None:
        """Take out a paper whose text is lost, but remember it: the file may come back when its PDF does not."""
        self._remember(self.papers[key], self.contents.details(key))
        self._take_out(key, with_words=True)

    def recover(self, listed: Container[str]) -> None:
        """Take back the papers whose text has returned, and forget those that Zotero no longer lists."""
        for paper, details in self.contents.lost():
            if (key := paper.item.attachment_key) not in listed:
                self._writer().execute("delete from lost where attachment_key = ?", (key,))
            elif self._put_back(paper, details, None):
                self.set_failures({other: failure for other, failure in self.failures.items() if other != key})

    def set_failures(self, failures: dict[str, Failure]) -> None:
        if failures != self.failures:
            db = self._writer()
            db.execute("delete from failures")
            rows = [(key, failure.reason, failure.pdf_state) for key, failure in failures.items()]
            db.executemany("insert into failures values (?, ?, ?)", rows)
            self.failures = dict(failures)

    def compact(self) -> None:
        """After much has been written. It saves a twentieth of the size, for a thirtieth of the time of indexing."""
        if self._writing and self._written >= len(self.papers) / 5 > 0:
            db, self._written = self.contents.db, 0
            for table in fts_tables.TABLES:
                db.execute(f"insert into {table} ({table}) values ('optimize')")
            for statement in ("commit", "vacuum", "begin"):
                db.execute(statement)

    def publish(self) -> bool:
        """Whether anything had to be. The draft can go on, and its `contents` are then the current generation."""
        if not self._writing and not self._must_reindex:
            if not (self._root / CATALOG).exists():
                write_catalog(self._root, generation_path(self._root, self.contents.id), self._path.parent)
            return False
        if self._must_reindex:
            self._reindex()
        self.contents.db.execute("commit")
        self.close()
        name = new_generation_id(sha256 := sha256_file(self._path))
        pointer = Pointer(name, next(iter(self._base), None), now(), {name: sha256} | self._base)
        target = generation_path(self._root, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_catalog(self._root, self._path, self._path.parent)
        put_in_place(self._path, target)
        write_pointer(self._root, pointer)
        self._base, self._writing = {name: sha256}, False
        self.contents = replace(self.contents, db=connect_immutable(target), id=name, sha256=sha256)
        for old in target.parent.glob("*.sqlite"):
            if old.stem not in pointer.sha256:
                with suppress(OSError):  # Windows keeps a file that a reader has open; the next publication takes it.
                    old.unlink()
        return True

    def _restore(self, newest: Generation | None) -> None:
        """The catalog is written before each generation, so it is never the older of the two."""
        known = read_catalog(self._root) or (newest and contents(newest))
        self.was_restored = known is not None
        records, failures = known or ([], {})
        for paper, details in records:
            key = paper.item.attachment_key
            if not self._put_back(paper, details, newest):
                self._remember(paper, details)
                failures[key] = Failure("text_lost")
            elif failures.get(key) == Failure("text_lost"):
                del failures[key]
        self.set_failures(failures)

    def _put_back(self, paper: IndexedPdf, details: Details, newest: Generation | None) -> bool:
        """Whether its text is there. `newest` may know the pages of a text whose conversion record is gone."""
        store, key = self.contents.store, paper.item.attachment_key
        found = store.find(paper.pdf_sha256, paper.recipe)
        if not found and newest and newest.papers("attachment_key", key) == [paper]:
            markdown = store.text(paper.content_sha256)
            found = None if markdown is None else (markdown, newest.layout(key)[0])
        if not found or sha256_text(found[0]) != paper.content_sha256:
            return False
        chunks = chunk_spans(found[0])
        self.put(replace(paper, chunk_count=len(chunks)), details, *found, chunks)
        return True

    def _remember(self, paper: IndexedPdf, details: Details) -> None:
        row = paper.item.attachment_key, paper.to_json(), pack(details)
        self._writer().execute("insert or replace into lost values (?, ?, ?)", row)

    def _take_out(self, key: str, *, with_words: bool) -> int:
        db = self._writer()
        paper, details = self.papers.pop(key), self.contents.details(key)
        row_id: int = db.execute("select id from papers where attachment_key = ?", (key,)).fetchone()[0]
        if with_words and not self._must_reindex:
            if (markdown := self.contents.store.text(paper.content_sha256)) is None:
                self._must_reindex = True
            else:
                fts_tables.write_words(db, row_id, paper.item, markdown, deleting=True)
        labels = [(*label, row_id) for label in labels_of(paper.item, details)]
        db.executemany("delete from labels where kind = ? and name = ? and id = ?", labels)
        for table in ("papers", "layouts", "details"):
            db.execute(f"delete from {table} where id = ?", (row_id,))
        return row_id

    def _unused_id(self) -> int:
        return int(self.contents.db.execute("select coalesce(max(id), 0) + 1 from papers").fetchone()[0])

    def _writer(self) -> sqlite3.Connection:
        if not self._writing:
            self.close()
            shutil.copyfile(generation_path(self._root, self.contents.id), self._path)
            self.contents = replace(self.contents, db=self._begin())
        return self.contents.db

    def _begin(self, schema: str = "") -> sqlite3.Connection:
        db = connect(self._path)
        # An unfinished draft is thrown away whole, so it needs no journal.
        db.executescript(f"pragma journal_mode = off; pragma synchronous = off; {schema}")
        db.execute("begin")
        self._writing = True
        return db

    def _reindex(self) -> None:
        db = self._writer()
        for table in fts_tables.TABLES:
            db.execute(f"insert into {table} ({table}) values ('delete-all')")
        db.execute("update tokenizer set version = ?", (fts_tables.VERSION,))
        for row_id, key in db.execute("select id, attachment_key from papers order by id").fetchall():
            paper = self.papers[key]
            if (markdown := self.contents.store.text(paper.content_sha256)) is None:
                self.set_aside(key)
                self.set_failures({key: Failure("text_lost")} | self.failures)
            else:
                fts_tables.write_words(db, row_id, paper.item, markdown)
        self._must_reindex = False


def _source_of_words(paper: IndexedPdf) -> tuple[str, ...]:
    return paper.content_sha256, paper.item.title, paper.item.creators, paper.item.citation_key


def _newest_generation(root: Path) -> Generation | None:
    try:
        return open_generation(root)
    except UserError as error:
        if error.code not in ("index_not_published", "index_pointer_invalid", "index_unavailable"):
            raise
        return None
