"""Every item of a library, whether or not it has a file."""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from zotero_fulltext.zotero.attachments import Attachment
from zotero_fulltext.zotero.items import Details, Item, Records

# The sample library has no dates.
_LIVE_ITEMS = """
    select i.itemID, i.key, g.groupID, t.typeName, {date_added} from items i
    join libraries l on l.libraryID = i.libraryID
    join itemTypesCombined t on t.itemTypeID = i.itemTypeID
    left join groups g on g.libraryID = i.libraryID
    where l.type != 'feed' and t.typeName not in ('note', 'annotation')
      and i.itemID not in (select itemID from deletedItems)
    order by i.itemID
"""


@dataclass(frozen=True)
class ListedItem:
    """An item with the keys of its files. A file that belongs to no item is an item itself."""

    item: Item
    """Its `attachment_key` is empty, unless it is such a file."""
    details: Details
    date_added: str = ""
    """In UTC, as `2024-01-31 23:59:00`. It is empty where the source does not say."""
    attachment_keys: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The item's key, which is unique only within its library."""
        return self.item.parent_key or self.item.attachment_key

    @property
    def name(self) -> str:
        """What tells the item from every other."""
        return item_name(self.item)

    @property
    def abstract(self) -> str:
        """The abstract, or "" if there is none."""
        return self.details.fields.get("abstract", "")

    @property
    def url(self) -> str:
        """The link that selects the item in Zotero. A folder's item has an empty one."""
        if self.item.in_folder:
            return ""
        zotero_key, _, _ = self.key.partition("-")
        return f"zotero://select/{library_path(self.item.group_id)}/items/{zotero_key}"

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "ListedItem":
        """Read an item that was stored as JSON."""
        item = Item(**fields["item"])
        return cls(item, Details(**fields["details"]), fields["date_added"], tuple(fields["attachment_keys"]))


def item_name(item: Item) -> str:
    """Return the `ListedItem.name` of this item, or of the item that this file belongs to."""
    return unique_name(item.parent_key or item.attachment_key, item.group_id)


def unique_name(key: str, group_id: int | None) -> str:
    """Return a name for a key that is unique across libraries."""
    return key if group_id is None else f"{key}@{group_id}"


def library_path(group_id: int | None) -> str:
    """Return the part of a `zotero://` link that names the library."""
    return "library" if group_id is None else f"groups/{group_id}"


def read_items(database: sqlite3.Connection, records: Records, attachments: list[Attachment]) -> list[ListedItem]:
    """Return every item outside the trash and the feeds, and an item for each attachment that has none among them."""
    has_dates = database.execute("select 1 from pragma_table_info('items') where name = 'dateAdded'").fetchone()
    query = _LIVE_ITEMS.format(date_added="coalesce(i.dateAdded, '')" if has_dates else "''")
    items = []
    dates_of_files = {}
    for item_id, key, group_id, item_type, date_added in database.execute(query):
        if item_type == "attachment":
            dates_of_files[key, group_id] = date_added
        else:
            items.append(ListedItem(records.item(item_id), records.details(item_id), date_added))
    dated = []
    for listed in with_files(items, attachments):
        zotero_key, _, _ = listed.item.attachment_key.partition("-")
        date_added = dates_of_files.get((zotero_key, listed.item.group_id))
        dated.append(replace(listed, date_added=date_added) if date_added else listed)
    return dated


def with_files(items: list[ListedItem], attachments: list[Attachment]) -> list[ListedItem]:
    """Give each item the keys and the tags of its attachments, and make an item for those that have none."""
    by_name = {listed.name: listed for listed in items}
    files: dict[str, list[Attachment]] = defaultdict(list)
    for attachment in attachments:
        files[item_name(attachment.item)].append(attachment)
    for name, own_files in files.items():
        listed = by_name.get(name, ListedItem(own_files[0].item, own_files[0].details))
        tags = set(listed.details.tags).union(*(file.details.tags for file in own_files))
        by_name[name] = replace(
            listed,
            details=replace(listed.details, tags=sorted(tags)),
            attachment_keys=tuple(file.item.attachment_key for file in own_files),
        )
    return list(by_name.values())
