"""The next generation: a copy of the current one that is changed, then published by swapping the pointer."""

import json
import secrets
import shutil
import sqlite3
import zlib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from citeproof_shared.database import connect, connect_immutable
from citeproof_shared.errors import UserError
from citeproof_shared.files import put_in_place
from citeproof_shared.folding import title_key
from citeproof_shared.stamps import now, sha256_file
from zotero_fulltext.conversions import Conversion, ConversionStore
from zotero_fulltext.index import tokens
from zotero_fulltext.index.chunks import chunk_spans
from zotero_fulltext.index.generation import read_layout
from zotero_fulltext.index.papers import Failure, Paper
from zotero_fulltext.index.pointer import (
    SCHEMA_VERSION,
    Pointer,
    generation_path,
    is_whole,
    read_pointer,
    write_pointer,
)

# `words` has a row per paper and decides what matches. `fields` repeats the few words of metadata, so that
# filters need not walk the text's long position lists and a match in a title is weighed apart from the body's.
_SCHEMA = f"""
    pragma user_version = {SCHEMA_VERSION};
    create table tokenizer (version text not null);
    insert into tokenizer values ('{tokens.VERSION}');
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
    create table failures (attachment_key text primary key, reason text not null, pdf_state text not null);
    create virtual table words using fts5(
        title, creators, citation_key, text, content='', tokenize="ascii tokenchars '_'"
    );
    create virtual table fields using fts5(title, creators, citation_key, content='', tokenize="ascii tokenchars '_'");
"""


class Draft:
    """Use it only while holding the output folder's lock. Nothing is copied until something changes."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self._root = root
        self._store = ConversionStore(root)
        self._path = scratch / "draft.sqlite"
        self._pointer, self._base = _newest_whole_generation(root)
        self._writing = False
        self._db = connect_immutable(generation_path(root, self._base)) if self._base else self._begin()
        self.papers = {k: Paper.from_json(r) for k, r in self._db.execute("select attachment_key, record from papers")}
        self.failures = {key: Failure(*rest) for key, *rest in self._db.execute("select * from failures")}
        self._must_reindex = self._db.execute("select version from tokenizer").fetchone()[0] != tokens.VERSION

    def close(self) -> None:
        self._db.close()

    def conversion(self, key: str) -> Conversion:
        return read_layout(self._db, key)[0]

    def put(self, paper: Paper, markdown: str, conversion: Conversion) -> None:
        item = paper.item
        if item.attachment_key in self.papers:
            self.remove(item.attachment_key)
        lookups = (item.attachment_key, item.parent_key, item.citation_key, item.doi.lower(), item.pmid)
        row = self._writer().execute(
            "insert into papers values (null, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*lookups, title_key(item.title), int(item.year) if item.year else None, paper.to_json()),
        )
        layout = json.dumps({"conversion": asdict(conversion), "chunks": chunk_spans(markdown)})
        self._db.execute("insert into layouts values (?, ?)", (row.lastrowid, zlib.compress(layout.encode("utf-8"))))
        self._write_words(None, row.lastrowid, paper, markdown)
        self.papers[item.attachment_key] = paper

    def remove(self, key: str) -> None:
        paper = self.papers.pop(key)
        (row_id,) = self._writer().execute("select id from papers where attachment_key = ?", (key,)).fetchone()
        markdown = self._store.text(paper.content_sha256)
        self._must_reindex = self._must_reindex or markdown is None
        self._write_words("delete", row_id, paper, markdown or "")
        self._db.execute("delete from papers where id = ?", (row_id,))
        self._db.execute("delete from layouts where id = ?", (row_id,))

    def set_failures(self, failures: dict[str, Failure]) -> None:
        if failures != self.failures:
            self._writer().execute("delete from failures")
            rows = [(key, failure.reason, failure.pdf_state) for key, failure in failures.items()]
            self._db.executemany("insert into failures values (?, ?, ?)", rows)
            self.failures = failures

    def publish(self) -> tuple[bool, str]:
        """Whether anything had to be published, and the generation that is now current. The draft can go on."""
        pointer, base = self._pointer, self._base
        if pointer and base == pointer.current_generation and not self._writing and not self._must_reindex:
            return False, pointer.current_generation
        self._writer()
        if self._must_reindex:
            self._reindex()
        self._db.execute("commit")
        self._db.close()
        published_at = now()
        generation_id = f"{published_at.replace('-', '').replace(':', '')}-{secrets.token_hex(4)}"
        checksums = {generation_id: sha256_file(self._path)} | (
            {base: pointer.sha256[base]} if pointer and base else {}
        )
        target = generation_path(self._root, generation_id)
        target.parent.mkdir(parents=True, exist_ok=True)
        put_in_place(self._path, target)
        self._pointer, self._base = Pointer(generation_id, base, published_at, checksums), generation_id
        write_pointer(self._root, self._pointer)
        self._db, self._writing = connect_immutable(target), False
        for old in target.parent.glob("*.sqlite"):
            if old.stem not in checksums:
                with suppress(OSError):  # Windows keeps a file that a reader has open; the next publication takes it.
                    old.unlink()
        return True, generation_id

    def _writer(self) -> sqlite3.Connection:
        if not self._writing:
            self._db.close()
            self._db = self._begin()
        return self._db

    def _begin(self) -> sqlite3.Connection:
        if self._base:
            shutil.copyfile(generation_path(self._root, self._base), self._path)
        db = connect(self._path)
        # An unfinished draft is thrown away whole, so it needs no journal.
        db.executescript(f"pragma journal_mode = off; pragma synchronous = off; {'' if self._base else _SCHEMA}")
        db.execute("begin")
        self._writing = True
        return db

    def _write_words(self, command: str | None, row_id: int | None, paper: Paper, markdown: str) -> None:
        if self._must_reindex:
            return
        fields = [tokens.stream(value) for value in (paper.item.title, paper.item.creators, paper.item.citation_key)]
        self._db.execute(
            "insert into fields (fields, rowid, title, creators, citation_key) values (?, ?, ?, ?, ?)",
            (command, row_id, *fields),
        )
        self._db.execute(
            "insert into words (words, rowid, title, creators, citation_key, text) values (?, ?, ?, ?, ?, ?)",
            (command, row_id, *fields, tokens.stream(markdown)),
        )

    def _reindex(self) -> None:
        self._must_reindex = False
        self._db.execute("insert into words (words) values ('delete-all')")
        self._db.execute("insert into fields (fields) values ('delete-all')")
        self._db.execute("update tokenizer set version = ?", (tokens.VERSION,))
        for row_id, key in self._db.execute("select id, attachment_key from papers").fetchall():
            paper = self.papers[key]
            markdown = self._store.text(paper.content_sha256)
            if markdown is None:
                raise UserError("index_unavailable", f"The text of {key} vanished during the run. Run it again.")
            self._write_words(None, row_id, paper, markdown)


def _newest_whole_generation(root: Path) -> tuple[Pointer | None, str | None]:
    """Without one, the index is built afresh; finished conversions are still found by their hashes."""
    try:
        pointer = read_pointer(root)
    except UserError as error:
        if error.code not in ("index_not_published", "index_pointer_invalid"):
            raise
        return None, None
    candidates = (pointer.current_generation, pointer.previous_generation)
    return pointer, next((name for name in candidates if name and is_whole(root, pointer, name)), None)
