"""The tables of every item, with or without text, and of the notes and marks that readers have made."""

import sqlite3
from collections.abc import Callable, Mapping
from typing import Any

from zotero_fulltext.index.labels import LabelKind, label_key, labels_in
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.index.record_tables import RecordTable
from zotero_fulltext.index.stems import stored
from zotero_fulltext.index.tokens import stream
from zotero_fulltext.zotero.annotations import Annotation
from zotero_fulltext.zotero.inventory import Collection, Inventory
from zotero_fulltext.zotero.items import Item
from zotero_fulltext.zotero.listed_items import ListedItem, item_name, unique_name

_WORDS_LOOKED_UP = 20
_WORDS_IN_A_RUN = 5
"""So many words in a row are taken to be copied."""
_MOST_COPIED_SHARE = 0.75


class ItemTable(RecordTable[ListedItem]):
    """Every item. `has_text` follows the indexed papers, and is brought up to date at each publication."""

    table = "items"
    columns = """
        key text not null, item_type text not null, citation_key text not null, doi text not null, pmid text not null,
        year integer, date_added text not null, has_file integer not null, has_text integer not null default 0
    """
    word_columns = ("title", "creators", "citation_key", "abstract")

    def name(self, record: ListedItem) -> str:
        return record.name

    def column_values(self, record: ListedItem) -> dict[str, object]:
        item = record.item
        return {
            "key": record.key,
            "item_type": record.details.item_type,
            "citation_key": item.citation_key,
            "doi": item.doi.lower(),
            "pmid": item.pmid,
            "year": int(item.year) if item.year else None,
            "date_added": record.date_added,
            "has_file": bool(record.attachment_keys),
        }

    def labels(self, record: ListedItem) -> set[tuple[LabelKind, str]]:
        return labels_in(record.item.group_id, record.details)

    def texts(self, record: ListedItem) -> tuple[str, ...]:
        return record.item.title, record.item.creators, record.item.citation_key, record.abstract

    def from_dict(self, fields: dict[str, Any]) -> ListedItem:
        return ListedItem.from_dict(fields)


class AnnotationTable(RecordTable[Annotation]):
    """Every note and mark. No search of the papers looks here, and no quote is proven from here."""

    table = "annotations"
    columns = """
        key text not null, kind text not null, item_name text not null, attachment_key text not null,
        color text not null, sort_index text not null
    """
    word_columns = ("text", "comment")

    def name(self, record: Annotation) -> str:
        return unique_name(record.key, record.group_id)

    def column_values(self, record: Annotation) -> dict[str, object]:
        names = ("key", "kind", "item_name", "attachment_key", "color", "sort_index")
        return {name: getattr(record, name) for name in names}

    def labels(self, record: Annotation) -> set[tuple[LabelKind, str]]:
        return labels_in(record.group_id, record.details)

    def texts(self, record: Annotation) -> tuple[str, ...]:
        return record.text, record.comment

    def from_dict(self, fields: dict[str, Any]) -> Annotation:
        return Annotation.from_dict(fields)


ITEMS = ItemTable()
ANNOTATIONS = AnnotationTable()
TABLES = (ITEMS, ANNOTATIONS)
SCHEMA = f"""
    create table inventory (is_listed integer not null);
    insert into inventory values (0);
    {ITEMS.schema}
    create index items_without_text on items (id) where not has_text;
    {ANNOTATIONS.schema}
    create index annotations_by_item on annotations (item_name);
    create table collections (key text not null, path text not null, library text not null);
    create table tags (label text primary key, name text not null) without rowid;
"""
"""`is_listed` stays 0 until a sync has filled the tables, which `rebuild-index` cannot do from a catalog of 0.1.0."""
NEWEST_FIRST = "date_added desc"
READING_ORDER = """
    (select date_added from items where name = item_name) desc, item_name, attachment_key, sort_index
"""
"""The newest item comes first. Within it the notes come before the marks, which follow the text."""
CATALOG_TABLES = ("inventory", "items_records", "annotations_records", "collections")
"""The tables that `read_stored` needs."""


def is_listed(db: sqlite3.Connection, schema: str = "main") -> bool:
    """Return whether this generation or catalog knows the library's items. One that 0.1.0 made does not."""
    has_table = db.execute(f"select 1 from {schema}.sqlite_master where name = 'annotations_records'").fetchone()
    return bool(has_table and db.execute(f"select is_listed from {schema}.inventory").fetchone()[0])


def read_stored(db: sqlite3.Connection) -> Inventory | None:
    """Return the inventory of a generation or a catalog, or None if it has none."""
    if not is_listed(db):
        return None
    return Inventory(list(ITEMS.all(db).values()), list(ANNOTATIONS.all(db).values()), stored_collections(db))


def stored_collections(db: sqlite3.Connection) -> list[Collection]:
    """Return every collection, also the empty ones."""
    return list(map(Collection._make, db.execute("select key, path, library from collections")))


def item_named(db: sqlite3.Connection, name: str) -> ListedItem | None:
    """Return the item with this `ListedItem.name`, if the generation lists one."""
    found = is_listed(db) and db.execute("select id from items where name = ?", (name,)).fetchone()
    return ITEMS.get(db, found[0]) if found else None


def abstract_of(db: sqlite3.Connection, file: Item) -> str:
    """Return the abstract of a file's item, or "" if the generation lists none."""
    listed = item_named(db, item_name(file))
    return listed.abstract if listed else ""


def textless_ids(db: sqlite3.Connection, by: str, value: str) -> list[int]:
    """Return the ids of the items without readable text that have this value, as `Generation.papers` takes it."""
    if not is_listed(db):
        return []
    if by == "attachment_key":
        rows = db.execute("select id from items where not has_text and has_file").fetchall()
        return [row_id for (row_id,) in rows if value.upper() in ITEMS.get(db, row_id).attachment_keys]
    condition = "key = upper(?)" if by == "parent_key" else f"{by} = ?"
    return [row_id for (row_id,) in db.execute(f"select id from items where not has_text and {condition}", (value,))]


def is_from_annotations(db: sqlite3.Connection, text: str, quoted: str) -> bool:
    """Return whether the quoted words stand in a note or a mark, and most of their text in those of the same item.

    So a label before a note, or several notes in a row, do not pass for the paper. A passage of the paper still does,
    when a reader has copied one sentence of it.
    """
    quoted_words = stream(quoted).split()
    if not quoted_words or not is_listed(db):
        return False
    opening = " AND ".join(f'"{stored(word)}"' for word in quoted_words[:_WORDS_LOOKED_UP])
    query = """
        with found as (select rowid as id from annotations_words where annotations_words match ?)
        select id from annotations
        where id in found or item_name in (select item_name from annotations where id in found and item_name != '')
    """
    words = stream(text).split()
    length = min(_WORDS_IN_A_RUN, len(words))
    own_runs = set()
    for (row_id,) in db.execute(query, (opening,)).fetchall():
        annotation = ANNOTATIONS.get(db, row_id)
        own_runs.update(_runs(stream(f"{annotation.text} {annotation.comment}").split(), length))
    starts = [start for start, run in enumerate(_runs(words, length)) if run in own_runs]
    copied = {place for start in starts for place in range(start, start + length)}
    return len(copied) > _MOST_COPIED_SHARE * len(words)


def _runs(words: list[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + length]) for start in range(len(words) - length + 1)]


def write(db: sqlite3.Connection, inventory: Inventory, writable: Callable[[], sqlite3.Connection]) -> int:
    """Store the inventory, and return how many items and annotations were added, changed or removed.

    `writable` is called only if anything differs. It may close `db`.
    """
    if not is_listed(db):
        db = writable()
        db.execute("update inventory set is_listed = 1")
    item_changes = ITEMS.changes(db, inventory.items)
    annotation_changes = ANNOTATIONS.changes(db, inventory.annotations)
    collections = _all_collections(inventory)
    if not item_changes and not annotation_changes and collections == set(stored_collections(db)):
        return 0
    db = writable()
    ITEMS.apply(db, item_changes)
    ANNOTATIONS.apply(db, annotation_changes)
    db.execute("delete from collections")
    db.executemany("insert into collections values (?, ?, ?)", sorted(collections))
    # Tags that differ only in case are one, under the first of their spellings.
    tags = sorted({name for listed in inventory.items for name, _ in listed.details.tags})
    db.execute("delete from tags")
    db.executemany("insert or ignore into tags values (?, ?)", [(label_key("tag", name), name) for name in tags])
    return len(item_changes) + len(annotation_changes)


def count_changes(db: sqlite3.Connection, inventory: Inventory) -> int:
    """Return how many items and annotations `write` would add, change or remove."""
    if not is_listed(db):
        return len(inventory.items) + len(inventory.annotations)
    return len(ITEMS.changes(db, inventory.items)) + len(ANNOTATIONS.changes(db, inventory.annotations))


def mark_items_with_text(db: sqlite3.Connection, papers: Mapping[str, IndexedPdf]) -> None:
    """Record which items have a file with readable text among these papers."""
    with_text = {item_name(paper.item) for paper in papers.values() if paper.has_text}
    marked = {name for (name,) in db.execute("select name from items where has_text")}
    changes = [(name in with_text, name) for name in with_text ^ marked]
    db.executemany("update items set has_text = ? where name = ?", changes)


def _all_collections(inventory: Inventory) -> set[Collection]:
    """Return the collections that the inventory lists, and any others that its items are in."""
    collections = set(inventory.collections)
    known_keys = {collection.key for collection in collections}
    for listed in inventory.items:
        for names, keys in listed.details.collections:
            for depth, key in enumerate(keys, 1):
                if key not in known_keys:
                    collections.add(Collection(key, "/".join(names[:depth]), listed.details.library))
    return collections
