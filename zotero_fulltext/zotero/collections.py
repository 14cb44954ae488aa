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
    """Return every item that is in some collection. A file without an item counts, by its name if it has no title."""
    with snapshot(data_directory / DATABASE, None) as database:
        rows = database.execute(_COLLECTED).fetchall()
        records = Records(database, {})
    collected = []
    for item_id, recorded_path in rows:
        item = records.item(item_id)
        if not item.title:
            item = replace(item, title=file_name(recorded_path))
        collected.append((item, records.details(item_id)))
    return collected
