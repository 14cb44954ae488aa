"""The one door to a review file: every read sees one state, and every write is whole and in the history."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from citeproof.model.states import WayIn
from citeproof.store import history
from citeproof.store.history import Author, Row
from citeproof_shared.stamps import now

if TYPE_CHECKING:
    from sqlite_utils import Database

R = TypeVar("R", bound=Mapping[str, object])
"""The type of a query's rows: one from `citeproof.store.rows`, or the query's own `TypedDict`."""
_PAPER_COLUMNS = ("paper_id", "paper_ref")


class Reader:
    """Reads one state of a review file."""

    def __init__(self, db: Database, review_id: str) -> None:
        self._db = db
        self.review_id = review_id
        """The file's name, which is right for a copied file too."""

    def select(self, row_type: type[R], sql: str, *parameters: object) -> list[R]:
        """Return the rows of a query whose columns are the fields of `row_type`."""
        return cast("list[R]", self.rows(sql, *parameters))

    def select_one(self, row_type: type[R], sql: str, *parameters: object) -> R | None:
        """Return the first row of a query whose columns are the fields of `row_type`."""
        return cast("R | None", self.row(sql, *parameters))

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        """Return the rows of a query whose columns are not known beforehand."""
        return list(self._db.query(sql, parameters))

    def row(self, sql: str, *parameters: object) -> Row | None:
        """Return the first row of a query whose columns are not known beforehand."""
        rows = self.rows(sql, *parameters)
        return rows[0] if rows else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """Return the first column of a query."""
        return [row[0] for row in self._db.execute(sql, parameters)]

    def pairs(self, sql: str, *parameters: object) -> dict[Any, Any]:
        """Return a query's second column by its first. Of rows with one key, the last counts."""
        return dict(self._db.execute(sql, parameters).fetchall())

    def head(self) -> tuple[int, str]:
        """Return the id and the hash of the newest history entry."""
        return history.head(self._db)

    def breaches(self) -> list[history.IntegrityViolation]:
        """Return every sign that the file was edited outside CiteProof."""
        return list(history.breaches(self._db))

    def is_edited(self, table: str, row_id: int) -> bool:
        """Return whether one row was edited outside CiteProof. It is cheap, however long the history is."""
        return history.is_row_edited(self._db, table, row_id)


class Writer(Reader):
    """Changes a review file, and enters each change in its history."""

    def __init__(self, db: Database, review_id: str, author: Author) -> None:
        super().__init__(db, review_id)
        self._author = author

    @property
    def way_in(self) -> WayIn:
        """The channel by which these changes come."""
        return self._author.way_in

    def save(self, table: str, values: Mapping[str, object], replacing: Mapping[str, object] | None = None) -> Row:
        """Add a row, or change the row `replacing`, and return it. Lists and dicts are stored as JSON."""
        before = None
        if replacing:
            before = self.row(f"select * from {table} where id = ?", replacing["id"])
        if before:
            row_id = before["id"]
            self._update(table, row_id, values)
        else:
            row_id = self._insert(table, values)
        (saved,) = self.rows(f"select * from {table} where id = ?", row_id)
        history.append(self._db, self._author, table, before, saved)
        if replacing:
            # The caller read the row through a view, which shows the paper that it is merged into.
            saved |= {column: replacing[column] for column in _PAPER_COLUMNS if column in replacing}
        return saved

    def record(self, table: str, values: Mapping[str, object], replacing: Mapping[str, object] | None = None) -> Row:
        """Save a row that carries the time of its last change."""
        return self.save(table, {**values, "updated_at": now()}, replacing)

    def record_as(self, row_type: type[R], table: str, values: Mapping[str, object], replacing: R | None = None) -> R:
        """Do as `record` does, and give the saved row its type."""
        return cast(R, self.record(table, values, replacing))

    def retract(self, table: str, row: Mapping[str, object], reason: str) -> Row:
        """Withdraw a row. It stays in its table, and leaves the view `current_<table>`."""
        return self.save(table, {"retracted_at": now(), "retraction_reason": reason}, row)

    def add_records(self, values: Mapping[str, object], records: Iterable[Mapping[str, object]]) -> Row:
        """Save an import with its records, which are never changed."""
        (import_id,) = self.column("select coalesce(max(id), 0) + 1 from imports")
        for record in records:
            statement = f"insert into records (import_id, {', '.join(record)}) values (?{', ?' * len(record)})"
            self._db.conn.execute(statement, [import_id, *as_cells(record)])
        records_sha256 = history.records_hash(self._db, import_id)
        return self.record("imports", {**values, "id": import_id, "records_sha256": records_sha256})

    def _insert(self, table: str, values: Mapping[str, object]) -> int | None:
        columns = ", ".join(values)
        marks = ", ".join("?" * len(values))
        return self._db.execute(f"insert into {table} ({columns}) values ({marks})", as_cells(values)).lastrowid

    def _update(self, table: str, row_id: int, values: Mapping[str, object]) -> None:
        # A row stays with the paper that it was recorded for, so that a merge can be undone.
        changes = {column: value for column, value in values.items() if column not in _PAPER_COLUMNS}
        columns = ", ".join(changes)
        marks = ", ".join("?" * len(changes))
        self._db.execute(f"update {table} set ({columns}) = ({marks}) where id = ?", [*as_cells(changes), row_id])


def as_cells(values: Mapping[str, object]) -> list[object]:
    """Return the values as a table stores them, with lists and dicts as JSON."""
    return [json.dumps(v, ensure_ascii=False) if isinstance(v, list | dict) else v for v in values.values()]


def stored_list(cell: str | None) -> list[str]:
    """Return the list that a cell holds as JSON. A cell that was edited into something else is given as it stands."""
    items = stored_json(cell or "[]")
    return [str(item) for item in items] if isinstance(items, list) else [str(cell)]


def stored_objects(cell: str | None) -> list[Row]:
    """Return the objects of the list that a cell holds as JSON. A cell that was edited into something else has none."""
    items = stored_json(cell)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def stored_json(cell: str | None) -> object:
    """Return what a cell holds as JSON, or None if it is empty or was edited into something else."""
    try:
        return json.loads(cell or "null")
    except ValueError:
        return None


@dataclass(frozen=True)
class ReviewFile:
    """A review's file, and who is about to use it.

    sqlite-utils loads numpy, which would add a tenth to the server's start, so it is imported when a file is opened.
    """

    path: Path
    author: Author

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """Open the file to read one state of it."""
        from citeproof.store.transactions import read_transaction

        with read_transaction(self.path) as db:
            yield Reader(db, self.path.stem)

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[Writer]:
        """Open the file for changes that are all saved, or none of them."""
        from citeproof.store.transactions import write_transaction

        with write_transaction(self.path, create=create) as db:
            yield Writer(db, self.path.stem, self.author)


@dataclass(frozen=True)
class OpenReviewFile(ReviewFile):
    """A file that is open for writing already. Operations that are given it become part of that one transaction."""

    writer: Writer

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        yield self.writer

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[Writer]:
        yield self.writer
