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
    files = _files_by_item(attachments)
    items = []
    dates_of_files = {}
    for item_id, key, group_id, item_type, date_added in database.execute(query):
        name = unique_name(key, group_id)
        if item_type == "attachment":
            dates_of_files[name] = date_added
        elif name in files:
            items.append(_item_of(files.pop(name), date_added))
        else:
            items.append(ListedItem(records.item(item_id), records.details(item_id), date_added))
    for own_files in files.values():
        file = own_files[0].item
        zotero_key, _, _ = file.attachment_key.partition("-")
        items.append(_item_of(own_files, dates_of_files.get(unique_name(zotero_key, file.group_id), "")))
    return items


def items_of(attachments: list[Attachment]) -> list[ListedItem]:
    """Return the items that these files belong to."""
    return [_item_of(files, "") for files in _files_by_item(attachments).values()]


def _files_by_item(attachments: list[Attachment]) -> dict[str, list[Attachment]]:
    files = defaultdict(list)
    for attachment in attachments:
        files[item_name(attachment.item)].append(attachment)
    return files


def _item_of(files: list[Attachment], date_added: str) -> ListedItem:
    """Return the item that these files belong to, with the tags of them all. Each file has its item's record."""
    item = files[0].item
    details = files[0].details
    if item.parent_key:
        fields: dict[str, Any] = vars(item) | {"attachment_key": "", "file_name": ""}
        item = Item(**fields)  # `replace` takes three times as long.
    if len(files) > 1:
        details = replace(details, tags=sorted({tag for file in files for tag in file.details.tags}))
    return ListedItem(item, details, date_added, tuple(file.item.attachment_key for file in files))
