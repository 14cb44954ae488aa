"""Tables of short records, such as items, that are found by their columns, their labels and their words.

A table `T` comes with `T_records`, `T_labels` and the contentless FTS5 table `T_words`. A record keeps its `id` while
it is listed, and a later record may get the id of one that is gone.
"""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from zotero_fulltext.index import stems, tokens
from zotero_fulltext.index.labels import LabelKind
from zotero_fulltext.index.papers import fingerprint_of, pack, unpack

Record = TypeVar("Record")


@dataclass(frozen=True)
class Change(Generic[Record]):
    """A new record has no `row_id`, and a row that is to be removed has no `record`."""

    row_id: int | None
    record: Record | None


class RecordTable(ABC, Generic[Record]):
    """How one kind of record is stored."""

    table: str
    columns: str
    """The definitions of the columns that `column_values` fills."""
    word_columns: tuple[str, ...]

    @abstractmethod
    def name(self, record: Record) -> str:
        """Return what tells the record from every other."""

    @abstractmethod
    def column_values(self, record: Record) -> dict[str, object]:
        """Return the values by which the record is filtered and sorted."""

    @abstractmethod
    def labels(self, record: Record) -> set[tuple[LabelKind, str]]:
        """Return the kind and key of each label that finds the record."""

    @abstractmethod
    def texts(self, record: Record) -> tuple[str, ...]:
        """Return the text for each of the `word_columns`."""

    @abstractmethod
    def from_dict(self, fields: dict[str, Any]) -> Record:
        """Make a record of its stored fields."""

    @property
    def schema(self) -> str:
        """The statements that create the tables. The records stand apart, so that a filter reads few pages."""
        return f"""
            create table {self.table} (
                id integer primary key, name text not null unique, fingerprint text not null, {self.columns}
            );
            create table {self.table}_records (id integer primary key, record blob not null);
            create table {self.table}_labels (
                kind text, name text, id integer, primary key (kind, name, id)
            ) without rowid;
            create virtual table {self.table}_words using fts5(
                {", ".join(self.word_columns)}, content='', tokenize="ascii tokenchars '_'"
            );
        """

    def get(self, db: sqlite3.Connection, row_id: int) -> Record:
        """Return the record with this id."""
        (packed,) = db.execute(f"select record from {self.table}_records where id = ?", (row_id,)).fetchone()
        return self.from_dict(unpack(packed))

    def all(self, db: sqlite3.Connection) -> dict[int, Record]:
        """Return every record, by its id."""
        rows = db.execute(f"select id, record from {self.table}_records order by id")
        return {row_id: self.from_dict(unpack(packed)) for row_id, packed in rows}

    def changes(self, db: sqlite3.Connection, records: Iterable[Record]) -> list[Change[Record]]:
        """Return what must change for the table to hold just these records."""
        rows = db.execute(f"select name, id, fingerprint from {self.table}")
        stored = {name: (row_id, fingerprint) for name, row_id, fingerprint in rows}
        changes: list[Change[Record]] = []
        for record in records:
            row_id, fingerprint = stored.pop(self.name(record), (None, ""))
            if fingerprint != fingerprint_of(record):
                changes.append(Change(row_id, record))
        return changes + [Change(row_id, None) for row_id, _ in stored.values()]

    def apply(self, db: sqlite3.Connection, changes: list[Change[Record]]) -> None:
        """Make these changes."""
        for change in changes:
            if change.row_id is not None:
                self._delete(db, change.row_id)
            if change.record is not None:
                self._insert(db, change.row_id, change.record)

    def reindex(self, db: sqlite3.Connection) -> None:
        """Index the words of every record again, with the present tokenizer."""
        db.execute(f"insert into {self.table}_words ({self.table}_words) values ('delete-all')")
        for row_id, record in self.all(db).items():
            self._write_words(db, row_id, record, command=None)

    def _insert(self, db: sqlite3.Connection, row_id: int | None, record: Record) -> None:
        values = self.column_values(record)
        values |= {"id": row_id, "name": self.name(record), "fingerprint": fingerprint_of(record)}
        placeholders = ", ".join(f":{column}" for column in values)
        statement = f"insert into {self.table} ({', '.join(values)}) values ({placeholders})"
        new_id = db.execute(statement, values).lastrowid
        db.execute(f"insert into {self.table}_records values (?, ?)", (new_id, pack(record)))
        labels = [(kind, name, new_id) for kind, name in self.labels(record)]
        db.executemany(f"insert into {self.table}_labels values (?, ?, ?)", labels)
        self._write_words(db, new_id, record, command=None)

    def _delete(self, db: sqlite3.Connection, row_id: int) -> None:
        record = self.get(db, row_id)
        self._write_words(db, row_id, record, command="delete")
        labels = [(kind, name, row_id) for kind, name in self.labels(record)]
        db.executemany(f"delete from {self.table}_labels where kind = ? and name = ? and id = ?", labels)
        db.execute(f"delete from {self.table}_records where id = ?", (row_id,))
        db.execute(f"delete from {self.table} where id = ?", (row_id,))

    def _write_words(self, db: sqlite3.Connection, row_id: int | None, record: Record, command: str | None) -> None:
        words = [" ".join(map(stems.stored, tokens.stream(text).split())) for text in self.texts(record)]
        table = f"{self.table}_words"
        placeholders = ", ".join("?" for _ in words)
        db.execute(
            f"insert into {table} ({table}, rowid, {', '.join(self.word_columns)}) values (?, ?, {placeholders})",
            (command, row_id, *words),
        )
