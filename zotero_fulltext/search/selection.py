"""Choose and order the rows of a table of short records, such as items or notes."""

import sqlite3

from zotero_fulltext.index.labels import LabelKind, label_key
from zotero_fulltext.search.filters import unknown_label
from zotero_fulltext.search.query import Query

_NO_LIMIT = -1


class Selection:
    """The rows of a `RecordTable` that meet some conditions. In a condition, the table is called `r`."""

    def __init__(self, db: sqlite3.Connection, table: str, weights: tuple[int, ...]) -> None:
        """`weights` says what a match in each column of words counts for."""
        self._db = db
        self._table = table
        self._weights = ", ".join(map(str, weights))
        self._conditions = ["1"]
        self._parameters: list[object] = []
        self._expressions: list[str] = []

    def where(self, condition: str, *parameters: object) -> None:
        """Keep only the rows for which this SQL holds."""
        self._conditions.append(f"({condition})")
        self._parameters += parameters

    def matching(self, query: Query, *columns: str) -> None:
        """Keep only the rows whose words in these columns match, and rank by them."""
        self._expressions.append(f"({query.expression('{' + ' '.join(columns) + '}')})")

    def count(self) -> int:
        """Return the number of rows."""
        rows, parameters = self.rows()
        count: int = self._db.execute(f"select count(*) from {rows}", parameters).fetchone()[0]
        return count

    def ids(self, order: str, limit: int = _NO_LIMIT, offset: int = 0) -> list[int]:
        """Return the ids of a page of rows: the best matches first, and equal ones in this SQL `order`."""
        rows, parameters = self.rows()
        if self._expressions:
            order = f"bm25({self._table}_words, {self._weights}), {order}"
        query = f"select r.id from {rows} order by {order}, r.id limit ? offset ?"
        return [row_id for (row_id,) in self._db.execute(query, [*parameters, limit, offset])]

    def rows(self) -> tuple[str, list[object]]:
        """Return the SQL that follows `from`, and its parameters."""
        conditions = " and ".join(self._conditions)
        if not self._expressions:
            return f"{self._table} r where {conditions}", self._parameters
        words = f"{self._table}_words"
        # A cross join makes SQLite search the words once, and not again for each row.
        rows = f"{words} cross join {self._table} r on r.id = {words}.rowid where {words} match ? and {conditions}"
        return rows, [" AND ".join(self._expressions), *self._parameters]


def unknown_labels(db: sqlite3.Connection, labels: dict[LabelKind, str], *tables: str) -> list[str]:
    """Return a notice on each collection, tag or library that no record of these tables has."""
    notices = []
    for kind, name in labels.items():
        query = " union ".join(f"select name from {table}_labels where kind = :kind" for table in tables)
        known_keys = list(dict.fromkeys(known for (known,) in db.execute(query, {"kind": kind})))
        notices += unknown_label(label_key(kind, name), known_keys, f"Nothing has that {kind}.")
    return notices
