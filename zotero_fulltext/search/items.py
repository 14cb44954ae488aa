"""Find items by their Zotero records, whether or not they have text, and count their collections and tags."""

import re
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from citeproof_shared.errors import UserError
from zotero_fulltext.index import inventory
from zotero_fulltext.index.inventory import ITEMS, NEWEST_FIRST
from zotero_fulltext.index.labels import label_key
from zotero_fulltext.search.filters import Filters
from zotero_fulltext.search.query import Query
from zotero_fulltext.search.selection import Selection, unknown_labels
from zotero_fulltext.zotero.inventory import Collection

_WEIGHTS = {"title": 5, "creators": 3, "citation_key": 5, "abstract": 1}
_DATE = re.compile("([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?")
_TITLES_IN_NOTICE = 3
_MAX_TITLE_CHARS = 120
_QUERY_ADVICE = (
    "Every word of query must be in an item's title, creators, abstract or citation key. For a year use year_from and "
    "year_to, for a DOI get_item_context, and for the text search_fulltext."
)


@dataclass(frozen=True)
class ItemSearch:
    """The conditions on an item. One that is blank or None is ignored."""

    query: Query | None = None
    filters: Filters = field(default_factory=Filters)
    item_type: str = ""
    added_from: str = ""
    """A year, a month or a day, such as `2024-01`."""
    added_to: str = ""
    has_file: bool | None = None
    has_text: bool | None = None

    def __post_init__(self) -> None:
        _check_date("added_from", self.added_from)
        _check_date("added_to", self.added_to)
        if self.added_to and self.added_from[: len(self.added_to)] > self.added_to:
            raise UserError("invalid_added_from", "added_from must not be later than added_to.")

    def select(self, db: sqlite3.Connection) -> Selection:
        """Return the items that meet every condition."""
        selection = Selection(db, ITEMS.table, tuple(_WEIGHTS[column] for column in ITEMS.word_columns))
        if self.query:
            selection.matching(self.query, *ITEMS.word_columns)
        for column, query in self.filters.by_field.items():
            selection.matching(query, column)
        for kind, name in self.filters.labels().items():
            labelled = "r.id in (select id from items_labels where kind = ? and name = ?)"
            selection.where(labelled, kind, label_key(kind, name))
        conditions = {
            "r.year >= ?": self.filters.year_from,
            "r.year <= ?": self.filters.year_to,
            "r.date_added >= ?": self.added_from or None,
            f"r.date_added != '' and substr(r.date_added, 1, {len(self.added_to)}) <= ?": self.added_to or None,
            "lower(r.item_type) = ?": _type_key(self.item_type) if self.item_type.strip() else None,
            "r.has_file = ?": self.has_file,
        }
        for condition, value in conditions.items():
            if value is not None:
                selection.where(condition, value)
        if self.has_text is not None:
            selection.where("r.has_text" if self.has_text else "not r.has_text")
        return selection

    def unknown_names(self, db: sqlite3.Connection) -> list[str]:
        """Return a notice on each collection, tag, library or type that no item has, or else on the query."""
        notices = unknown_labels(db, self.filters.labels(), ITEMS.table)
        types = [name for (name,) in db.execute("select distinct item_type from items order by 1")]
        if self.item_type.strip() and _type_key(self.item_type) not in map(_type_key, types):
            notices.append(f"No item has that item_type. The library has: {', '.join(types)}.")
        if self.query and not notices:
            notices.append(_QUERY_ADVICE)
        return notices

    def collections(self, db: sqlite3.Connection) -> list[tuple[Collection, int]]:
        """Return the collections of the matching items by their paths, each with how many are in it or below it.

        Empty collections are among them, unless something other than a library was asked for.
        """
        counts = self._label_counts(db, "collection")
        library = self.filters.library
        is_unfiltered = self == ItemSearch(filters=Filters(library=library))
        stored = inventory.stored_collections(db)
        counted = [(each, counts.get(label_key("collection", each.key), 0)) for each in stored]
        libraries = {each.library for each, count in counted if count}
        kept = []
        for collection, count in counted:
            if count or (is_unfiltered and (not library.strip() or collection.library in libraries)):
                kept.append((collection, count))
        return sorted(kept, key=lambda pair: (pair[0].library, pair[0].path.casefold().split("/")))

    def tags(self, db: sqlite3.Connection) -> list[tuple[str, int]]:
        """Return the tags of the matching items, each with how many have it. The commonest comes first."""
        names = dict(db.execute("select label, name from tags"))
        counts = self._label_counts(db, "tag")
        return [(names[label], counts[label]) for label in sorted(counts, key=lambda label: (-counts[label], label))]

    def _label_counts(self, db: sqlite3.Connection, kind: str) -> dict[str, int]:
        rows, parameters = self.select(db).rows()
        # The plus makes SQLite go through the labels once, and not look each one up for every item.
        query = f"""select name, count(*) from items_labels
            where kind = ? and +id in (select r.id from {rows}) group by name"""
        return dict(db.execute(query, [kind, *parameters]))


def textless_notices(
    db: sqlite3.Connection, query: Query | None, filters: Filters, how: str = "also match"
) -> list[str]:
    """Return a notice on the items that a search of the text cannot see, but whose records match it."""
    if not inventory.is_listed(db) or not db.execute("select 1 from items where not has_text").fetchone():
        return []
    # To count them apart would take a second search.
    ids = ItemSearch(query, filters, has_text=False).select(db).ids(NEWEST_FIRST)
    if not ids:
        return []
    titles = titles_of(db, ids, len(ids))
    return [f"Items without readable text {how}: {titles}. list_items gives their records."]


def titles_of(db: sqlite3.Connection, ids: list[int], count: int) -> str:
    """Name the first few of these items by title and key, and say how many more of `count` there are."""
    named = []
    for row_id in ids[:_TITLES_IN_NOTICE]:
        listed = ITEMS.get(db, row_id)
        title = listed.item.title
        if len(title) > _MAX_TITLE_CHARS:
            title = f"{title[:_MAX_TITLE_CHARS]}…"
        named.append(f"“{title}” ({listed.key})")
    if count > len(named):
        named.append(f"and {count - len(named)} more")
    return "; ".join(named)


def _check_date(argument: str, written: str) -> None:
    """Refuse what is not blank, and not a year, a month or a day of the calendar."""
    if not written:
        return
    if found := _DATE.fullmatch(written):
        with suppress(ValueError):
            date(*map(int, found.groups(default="1")))
            return
    raise UserError(f"invalid_{argument}", f"{argument} must be a date such as 2024-01-31, 2024-01 or 2024.")


def _type_key(item_type: str) -> str:
    """Return the form in which types are compared. `Journal Article` and `journalArticle` are one."""
    return "".join(filter(str.isalnum, item_type)).lower()
