"""The items of a collection, whether or not they have a PDF."""

from dataclasses import replace
from pathlib import Path

from zotero_fulltext.zotero.items import Details, Item, Records
from zotero_fulltext.zotero.locate import DATABASE
from zotero_fulltext.zotero.paths import file_name
from zotero_fulltext.zotero.snapshot import snapshot

_COLLECTED = """
    select i.itemID, coalesce(a.path, '') from items i
    join itemTypesCombined t on t.itemTypeID = i.itemTypeID
    left join itemAttachments a on a.itemID = i.itemID
    where t.typeName not in ('note', 'annotation') and i.itemID in (select itemID from collectionItems)
      and i.itemID not in (select itemID from deletedItems)
    order by i.itemID
"""


def read_collected(data_directory: Path) -> list[tuple[Item, Details]]:
    """Every item that is in some collection. A file without an item counts, under its name if it has no title."""
    with snapshot(data_directory / DATABASE, None) as database:
        collected, records = database.execute(_COLLECTED).fetchall(), Records(database, {})
    items = [(records.item(item_id), file_name(path), records.details(item_id)) for item_id, path in collected]
    return [(replace(item, title=item.title or name), details) for item, name, details in items]
