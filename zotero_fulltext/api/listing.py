"""Items as the tools give them, whether or not they have text."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, WithJsonSchema

from citeproof_shared.errors import UserError
from zotero_fulltext.api.replies import reference, shortened, shortened_name
from zotero_fulltext.index import inventory
from zotero_fulltext.index.generation import Generation, Lookup, current_generation
from zotero_fulltext.index.inventory import ITEMS, NEWEST_FIRST

if TYPE_CHECKING:
    from zotero_fulltext.search.items import ItemSearch

Show = Literal["items", "collections", "tags"]
ANY_OBJECT = WithJsonSchema({"type": "object"})
"""Leaves a row's fields out of a tool's output schema, which keeps the tool list small. The manual names them."""

_ABSTRACT_CHARS_IN_LIST = 300
_MOST_NAMES = 30
"""Of an item's tags, its collections and its files."""
_LABELS_BESIDE_ITEMS = 20
_MOST_LOOKED_UP = 10


class ItemRow(BaseModel):
    """An item's record."""

    key: str
    title: str
    creators: str
    year: str
    doi: str
    citation_key: str
    item_type: str
    venue: str
    abstract: str
    library: str
    date_added: str
    tags: list[str]
    collections: list[str]
    retracted: bool
    attachment_keys: list[str]
    has_file: bool
    has_text: bool
    annotation_count: int
    zotero_url: str

    @classmethod
    def of(cls, db: sqlite3.Connection, row_id: int, abstract_chars: int) -> "ItemRow":
        """Describe the item with this id."""
        listed = ITEMS.get(db, row_id)
        details = listed.details
        query = "select has_text, (select count(*) from annotations where item_name = i.name) from items i where id = ?"
        has_text, annotation_count = db.execute(query, (row_id,)).fetchone()
        manual_first = sorted(details.tags, key=lambda tag: tag[1])
        return cls(
            **reference(listed.item),
            key=listed.key,
            item_type=details.item_type,
            venue=shortened_name(details.fields.get("venue", "")),
            abstract=shortened(listed.abstract, abstract_chars),
            library=shortened_name(details.library),
            date_added=listed.date_added,
            tags=list(dict.fromkeys(shortened_name(name) for name, _ in manual_first[:_MOST_NAMES])),
            collections=[shortened_name("/".join(names)) for names, _ in details.collections[:_MOST_NAMES]],
            retracted=listed.item.retracted,
            attachment_keys=list(listed.attachment_keys[:_MOST_NAMES]),
            has_file=bool(listed.attachment_keys),
            has_text=has_text,
            annotation_count=annotation_count,
            zotero_url=listed.url,
        )


class CollectionRow(BaseModel):
    """A collection, and how many of the matching items are in it or below it."""

    path: str
    key: str
    library: str
    count: int


class TagRow(BaseModel):
    """A tag, and how many of the matching items have it."""

    name: str
    count: int


class ItemList(BaseModel):
    """One page of items, of collections or of tags."""

    items: list[Annotated[ItemRow, ANY_OBJECT]] = []
    collections: list[Annotated[CollectionRow, ANY_OBJECT]] = []
    tags: list[Annotated[TagRow, ANY_OBJECT]] = []
    total: int
    truncated: bool = False
    next_offset: int | None = None
    notices: list[str] = []


class ItemCounts(BaseModel):
    """How many items and annotations the index lists."""

    total: int
    without_text: int
    without_file: int
    annotations: int

    @classmethod
    def of(cls, generation: Generation) -> "ItemCounts | None":
        """Count them, unless the generation does not list its items."""
        if not inventory.is_listed(generation.db):
            return None
        query = """select count(*), total(not has_text), total(not has_file), (select count(*) from annotations)
            from items"""
        total, without_text, without_file, annotations = generation.db.execute(query).fetchone()
        return cls(total=total, without_text=without_text, without_file=without_file, annotations=annotations)

    def notices(self) -> list[str]:
        """Return a notice on the items that a search of the text cannot see."""
        if not self.without_text:
            return []
        return [
            f"Items without readable text: {self.without_text} of {self.total}, of which {self.without_file} have no "
            "file. Only their records can be searched: list_items with has_text=false lists them."
        ]


@contextmanager
def listed_generation(root: Path) -> Iterator[Generation]:
    """Open the published generation, and refuse it if it does not list items and notes."""
    with current_generation(root) as generation:
        if not inventory.is_listed(generation.db):
            advice = "This index does not list items and notes yet. Run `zotero-fulltext convert-new` to add them."
            raise UserError("index_unavailable", " ".join([advice, *generation.notices()]))
        yield generation


def items_without_text(db: sqlite3.Connection, by: Lookup, value: str, abstract_chars: int) -> list[ItemRow]:
    """Return the first of the items without readable text that a lookup names."""
    row_ids = inventory.textless_ids(db, by, value)[:_MOST_LOOKED_UP]
    return [ItemRow.of(db, row_id, abstract_chars) for row_id in row_ids]


def list_items(root: Path, request: "ItemSearch", show: Show, limit: int, offset: int) -> ItemList:
    """Return a page of the matching items, or of their collections or tags."""
    with listed_generation(root) as generation:
        db = generation.db
        if show == "collections":
            collections = _collections(db, request)
            page = ItemList(collections=collections[offset : offset + limit], total=len(collections))
        elif show == "tags":
            tags = _tags(db, request)
            page = ItemList(tags=tags[offset : offset + limit], total=len(tags))
        else:
            page = _items(db, request, limit, offset)
        page.notices += generation.notices()
        if not page.total:
            page.notices += request.unknown_names(db)
    page.truncated = page.total > offset + limit
    page.next_offset = offset + limit if page.truncated else None
    return page


def _items(db: sqlite3.Connection, request: "ItemSearch", limit: int, offset: int) -> ItemList:
    """Return a page of items. The first also has the beginning of their collections and tags."""
    selection = request.select(db)
    row_ids = selection.ids(NEWEST_FIRST, limit, offset)
    page = ItemList(items=[ItemRow.of(db, each, _ABSTRACT_CHARS_IN_LIST) for each in row_ids], total=selection.count())
    if offset:
        return page
    collections = _collections(db, request)
    tags = _tags(db, request)
    page.collections = collections[:_LABELS_BESIDE_ITEMS]
    page.tags = tags[:_LABELS_BESIDE_ITEMS]
    for name, count in (("collections", len(collections)), ("tags", len(tags))):
        if count > _LABELS_BESIDE_ITEMS:
            page.notices.append(f'There are {count} {name}. show="{name}" lists them all.')
    return page


def _collections(db: sqlite3.Connection, request: "ItemSearch") -> list[CollectionRow]:
    return [
        CollectionRow(path=shortened(collection.path), key=collection.key, library=collection.library, count=count)
        for collection, count in request.collections(db)
    ]


def _tags(db: sqlite3.Connection, request: "ItemSearch") -> list[TagRow]:
    return [TagRow(name=shortened_name(name), count=count) for name, count in request.tags(db)]
