"""What a library holds beside the text of its files."""

import sqlite3
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from zotero_fulltext.zotero.annotations import Annotation, read_annotations
from zotero_fulltext.zotero.attachments import Attachment, files_in
from zotero_fulltext.zotero.better_bibtex import read_citation_keys
from zotero_fulltext.zotero.items import OWN_LIBRARY, Records
from zotero_fulltext.zotero.listed_items import ListedItem, read_items
from zotero_fulltext.zotero.locate import DATABASE
from zotero_fulltext.zotero.snapshot import snapshot

# A collection in the trash takes those below it along.
_COLLECTIONS = """
    with recursive kept as (
        select * from collections where collectionID not in (select collectionID from deletedCollections)
    ),
    paths (collectionID, path) as (
        select collectionID, cast(collectionName as text) from kept where parentCollectionID is null
        union all
        select c.collectionID, p.path || '/' || c.collectionName
        from kept c join paths p on p.collectionID = c.parentCollectionID
    )
    select c.key, p.path, g.name from paths p join kept c using (collectionID)
    left join groups g on g.libraryID = {library_id}
"""


class Collection(NamedTuple):
    """A collection, with the names from the top down to it in its `path`."""

    key: str
    path: str
    library: str


@dataclass(frozen=True)
class Inventory:
    """Every item of a library, with the notes and marks that its readers have made."""

    items: list[ListedItem]
    annotations: list[Annotation] = field(default_factory=list)
    collections: list[Collection] = field(default_factory=list)
    """Zotero's, also the empty ones."""


def read_library(
    data_directory: Path, linked: Path | None, scratch: Path | None = None
) -> tuple[list[Attachment], Inventory]:
    """Read the files and all else that is outside the trash and the feeds, from one copy of the database."""
    with snapshot(data_directory / DATABASE, scratch) as database:
        records = Records(database, read_citation_keys(data_directory, scratch))
        attachments = files_in(database, records, data_directory, linked)
        return attachments, Inventory(
            items=read_items(database, records, attachments),
            annotations=read_annotations(database, records, attachments),
            collections=_read_collections(database),
        )


def _read_collections(database: sqlite3.Connection) -> list[Collection]:
    # The collections of the sample library do not say which library they are in.
    has_libraries = database.execute(
        "select 1 from pragma_table_info('collections') where name = 'libraryID'"
    ).fetchone()
    rows = database.execute(_COLLECTIONS.format(library_id="c.libraryID" if has_libraries else "null"))
    return [Collection(key, path, group_name or OWN_LIBRARY) for key, path, group_name in rows]
