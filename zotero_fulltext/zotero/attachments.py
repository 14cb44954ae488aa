"""The PDFs of a library, each with its item and its place on disk."""

import logging
import os
from dataclasses import dataclass, replace
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.folding import without_title_markup
from zotero_fulltext.zotero.items import Details, Item, Records
from zotero_fulltext.zotero.locate import DATABASE
from zotero_fulltext.zotero.paths import file_name, resolve
from zotero_fulltext.zotero.snapshot import snapshot

_BETTER_BIBTEX = "better-bibtex.sqlite"
# Trashing a parent leaves no row for its children. The user's own library comes first, so it keeps a shared key.
_PDFS = """
    select a.itemID, p.itemID, i.key, g.groupID, coalesce(a.path, ''),
        exists (select 1 from deletedItems d where d.itemID in (a.itemID, a.parentItemID))
    from itemAttachments a
    join items i on i.itemID = a.itemID
    join libraries l on l.libraryID = i.libraryID
    left join groups g on g.libraryID = i.libraryID
    left join items p on p.itemID = a.parentItemID
    where l.type != 'feed' and a.linkMode in (0, 1, 2)
      and (lower(a.contentType) in ('application/pdf', 'application/x-pdf') or a.path like '%.pdf')
    order by g.groupID, i.key
"""
_REGULAR_ITEMS = """
    select i.itemID from items i
    join libraries l on l.libraryID = i.libraryID
    join itemTypesCombined t on t.itemTypeID = i.itemTypeID
    where l.type != 'feed' and t.typeName not in ('attachment', 'note', 'annotation')
      and i.itemID not in (select itemID from deletedItems)
"""


@dataclass(frozen=True)
class Attachment:
    item: Item
    details: Details
    path: Path | None
    file_name: str


@dataclass(frozen=True)
class BareItem:
    """An item that has no PDF on disk."""

    item: Item
    item_type: str
    has_stale_attachment: bool


@dataclass(frozen=True)
class Holding:
    """An item, or an attachment, whose key is `item.parent_key`."""

    item: Item
    item_type: str
    pdfs: dict[str, str]
    """The path that Zotero records for each, by its key."""


def database_files(data_directory: Path) -> list[Path]:
    """What is read here can change only if one of these does."""
    return [data_directory / f"{name}{suffix}" for name in (DATABASE, _BETTER_BIBTEX) for suffix in ("", "-wal")]


def read_attachments(data_directory: Path, linked: Path | None, scratch: Path | None = None) -> list[Attachment]:
    """Every PDF outside the trash and the feeds. `scratch` takes a temporary copy of the database."""
    with snapshot(data_directory / DATABASE, scratch) as database:
        pdfs, records = (
            database.execute(_PDFS).fetchall(),
            Records(database, _better_bibtex_keys(data_directory, scratch)),
        )
    attachments: dict[str, Attachment] = {}
    for item_id, parent_id, key, group_id, recorded, is_trashed in pdfs:
        if is_trashed:
            continue
        own_key, name = f"{key}-{group_id}" if key in attachments else key, file_name(recorded)
        item = records.item(parent_id or item_id, own_key, standalone=not parent_id)
        if item.title in ("", without_title_markup(recorded)):
            item = replace(item, title=name)
        path = resolve(recorded, key, data_directory, linked)
        attachments[own_key] = Attachment(item, records.details(parent_id or item_id, item_id), path, name)
    return list(attachments.values())


def read_loose_ends(data_directory: Path, linked: Path | None, scratch: Path) -> tuple[list[BareItem], list[Path]]:
    """The items that lack a PDF, and every PDF that Zotero knows of, in the trash or not."""
    with snapshot(data_directory / DATABASE, scratch) as database:
        pdfs, records = (
            database.execute(_PDFS).fetchall(),
            Records(database, _better_bibtex_keys(data_directory, scratch)),
        )
        item_ids = [item_id for (item_id,) in database.execute(_REGULAR_ITEMS)]
    known, served, stale = [], set[int](), set[int]()
    for _, parent_id, key, _, recorded, is_trashed in pdfs:
        path = resolve(recorded, key, data_directory, linked)
        known += [path] if path else []
        if not is_trashed:
            (served if path and os.path.isfile(path) else stale).add(parent_id)
    bare = [BareItem(records.item(i), records.details(i).item_type, i in stale) for i in item_ids if i not in served]
    return bare, known


def read_holdings(data_directory: Path) -> list[Holding]:
    """Everything outside the trash and the feeds, My Library first."""
    with snapshot(data_directory / DATABASE, None) as database:
        pdfs, records = database.execute(_PDFS).fetchall(), Records(database, {})
        files: dict[int, dict[str, str]] = {item_id: {} for (item_id,) in database.execute(_REGULAR_ITEMS)}
    for item_id, parent_id, key, _, recorded, is_trashed in pdfs:
        for owner in () if is_trashed else filter(None, (item_id, parent_id)):
            files.setdefault(owner, {})[key] = recorded
    holdings = (Holding(records.item(i), records.details(i).item_type, own) for i, own in files.items())
    return sorted(holdings, key=lambda held: held.item.group_id or 0)


def _better_bibtex_keys(data_directory: Path, scratch: Path | None) -> dict[tuple[int, str], str]:
    path = data_directory / _BETTER_BIBTEX
    if not path.is_file():
        return {}
    try:
        with snapshot(path, scratch) as database:
            # Its oldest releases use the same file name for another layout.
            has_keys = database.execute("select 1 from sqlite_master where name = 'citationkey'").fetchone()
            rows = list(database.execute("select libraryID, itemKey, citationKey from citationkey")) if has_keys else []
    except UserError:
        logging.getLogger(__name__).warning("%s cannot be read, so its citation keys are left out of this run.", path)
        return {}
    return {(library_id, key): citation_key for library_id, key, citation_key in rows}
