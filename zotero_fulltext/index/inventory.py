"""The tables that version 3 of the index added: every item, with or without text."""

import sqlite3
from collections.abc import Callable, Mapping
from typing import Any

from zotero_fulltext.index.labels import LabelKind, labels_of
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.index.record_tables import RecordTable
from zotero_fulltext.zotero.inventory import Inventory
from zotero_fulltext.zotero.listed_items import ListedItem, item_name


class ItemTable(RecordTable[ListedItem]):
    """Every item. `has_text` follows the indexed papers, and is brought up to date at each publication."""

    table = "items"
    columns = """
        key text not null, item_type text not null, citation_key text not null, doi text not null, year integer,
        date_added text not null, has_file integer not null, has_text integer not null default 0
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
            "year": int(item.year) if item.year else None,
            "date_added": record.date_added,
            "has_file": bool(record.attachment_keys),
        }

    def labels(self, record: ListedItem) -> set[tuple[LabelKind, str]]:
        return labels_of(record.item, record.details)

    def texts(self, record: ListedItem) -> tuple[str, ...]:
        return record.item.title, record.item.creators, record.item.citation_key, record.abstract

    def from_dict(self, fields: dict[str, Any]) -> ListedItem:
        return ListedItem.from_dict(fields)


ITEMS = ItemTable()
TABLES = (ITEMS,)
SCHEMA = f"""
    create table inventory (is_listed integer not null);
    insert into inventory values (0);
    {ITEMS.schema}
"""
"""`is_listed` stays 0 until a sync has filled the tables, which `rebuild-index` cannot do from a catalog of 0.1.0."""


def is_listed(db: sqlite3.Connection, schema: str = "main") -> bool:
    """Return whether this generation or catalog knows the library's items. One that 0.1.0 made does not."""
    has_table = db.execute(f"select 1 from {schema}.sqlite_master where name = 'inventory'").fetchone()
    return bool(has_table and db.execute(f"select is_listed from {schema}.inventory").fetchone()[0])


def read_stored(db: sqlite3.Connection) -> Inventory | None:
    """Return the inventory of a generation or a catalog, or None if it has none."""
    if not is_listed(db):
        return None
    return Inventory(list(ITEMS.all(db).values()))


def write(db: sqlite3.Connection, inventory: Inventory, writable: Callable[[], sqlite3.Connection]) -> int:
    """Store the inventory, and return how many records changed. `writable` is called only if anything did."""
    if not is_listed(db):
        db = writable()
        db.execute("update inventory set is_listed = 1")
    return ITEMS.replace_all(db, inventory.items, writable)


def mark_items_with_text(db: sqlite3.Connection, papers: Mapping[str, IndexedPdf]) -> None:
    """Record which items have a file with readable text among these papers."""
    with_text = {item_name(paper.item) for paper in papers.values() if paper.has_text}
    marked = {name for (name,) in db.execute("select name from items where has_text")}
    changes = [(name in with_text, name) for name in with_text ^ marked]
    db.executemany("update items set has_text = ? where name = ?", changes)
