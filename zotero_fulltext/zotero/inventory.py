"""What a library holds beside the text of its files."""

from dataclasses import dataclass
from pathlib import Path

from zotero_fulltext.zotero.attachments import Attachment
from zotero_fulltext.zotero.better_bibtex import read_citation_keys
from zotero_fulltext.zotero.items import Records
from zotero_fulltext.zotero.listed_items import ListedItem, read_items
from zotero_fulltext.zotero.locate import DATABASE
from zotero_fulltext.zotero.snapshot import snapshot


@dataclass(frozen=True)
class Inventory:
    """Every item of a library."""

    items: list[ListedItem]


def read_inventory(data_directory: Path, attachments: list[Attachment], scratch: Path | None = None) -> Inventory:
    """Read all that is outside the trash and the feeds. `attachments` are the files of every source."""
    with snapshot(data_directory / DATABASE, scratch) as database:
        records = Records(database, read_citation_keys(data_directory, scratch))
        return Inventory(read_items(database, records, attachments))
