"""The files of a Zotero library, each with its item and its place on disk."""

import os
import sqlite3
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from citeproof_shared.folding import without_title_markup
from zotero_fulltext.zotero.better_bibtex import key_files, read_citation_keys
from zotero_fulltext.zotero.items import Details, Item, Records
from zotero_fulltext.zotero.locate import DATABASE
from zotero_fulltext.zotero.paths import file_name, resolve
from zotero_fulltext.zotero.snapshot import snapshot

# Trashing a parent leaves no row for its children. The user's own library comes first, so it keeps a shared key.
_FILES = """
    select a.itemID, p.itemID, i.key, g.groupID, coalesce(a.path, ''), lower(coalesce(a.contentType, '')),
        exists (select 1 from deletedItems d where d.itemID in (a.itemID, a.parentItemID))
    from itemAttachments a
    join items i on i.itemID = a.itemID
    join libraries l on l.libraryID = i.libraryID
    left join groups g on g.libraryID = i.libraryID
    left join items p on p.itemID = a.parentItemID
    where l.type != 'feed' and a.linkMode in (0, 1, 2)
    order by g.groupID, i.key
"""
_PDF = "application/pdf"
_REGULAR_ITEMS = """
    select i.itemID from items i
    join libraries l on l.libraryID = i.libraryID
    join itemTypesCombined t on t.itemTypeID = i.itemTypeID
    where l.type != 'feed' and t.typeName not in ('attachment', 'note', 'annotation')
      and i.itemID not in (select itemID from deletedItems)
"""


class _FileRow(NamedTuple):
    """A row of the query `_FILES`."""

    item_id: int
    parent_id: int | None
    key: str
    group_id: int | None
    recorded_path: str
    content_type: str
    is_trashed: int

    @property
    def is_pdf(self) -> bool:
        return self.content_type in (_PDF, "application/x-pdf") or self.recorded_path.lower().endswith(".pdf")


@dataclass(frozen=True)
class Attachment:
    """A file with its item's record. Its `path` is None where this machine cannot know it."""

    item: Item
    details: Details
    path: Path | None
    file_name: str
    content_type: str = _PDF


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
    """Return the files of which one must change for anything that is read here to change."""
    return [data_directory / DATABASE, data_directory / f"{DATABASE}-wal", *key_files(data_directory)]


def read_attachments(data_directory: Path, linked: Path | None, scratch: Path | None = None) -> list[Attachment]:
    """Return every PDF outside the trash and the feeds. `scratch` takes a temporary copy of the database."""
    return [file for file in read_files(data_directory, linked, scratch) if file.content_type == _PDF]


def read_files(data_directory: Path, linked: Path | None, scratch: Path | None = None) -> list[Attachment]:
    """Return every file outside the trash and the feeds, the PDFs first."""
    with snapshot(data_directory / DATABASE, scratch) as database:
        records = Records(database, read_citation_keys(data_directory, scratch))
        return files_in(database, records, data_directory, linked)


def files_in(
    database: sqlite3.Connection, records: Records, data_directory: Path, linked: Path | None
) -> list[Attachment]:
    """Return what `read_files` does, from a copy of the database that is already open."""
    attachments: dict[str, Attachment] = {}
    for file in sorted(_read_files(database), key=lambda file: not file.is_pdf):
        if file.is_trashed:
            continue
        unique_key = f"{file.key}-{file.group_id or 0}" if file.key in attachments else file.key
        described_id = file.parent_id if file.parent_id else file.item_id
        item = records.item(described_id, unique_key, standalone=not file.parent_id)
        name = file_name(file.recorded_path)
        if item.title in ("", without_title_markup(file.recorded_path)):
            item = replace(item, title=name)
        if not file.is_pdf:
            item = replace(item, file_name=name)
        details = records.details(described_id, file.item_id)
        path = resolve(file.recorded_path, file.key, data_directory, linked)
        attachments[unique_key] = Attachment(item, details, path, name, _PDF if file.is_pdf else file.content_type)
    return list(attachments.values())


def read_bare_items_and_paths(
    data_directory: Path, linked: Path | None, scratch: Path
) -> tuple[list[BareItem], list[Path]]:
    """Return the items that lack a PDF, and the path of every PDF that Zotero knows of, in the trash or not."""
    with snapshot(data_directory / DATABASE, scratch) as database:
        pdfs = _read_pdfs(database)
        records = Records(database, read_citation_keys(data_directory, scratch))
        item_ids = _read_regular_item_ids(database)
    known_paths = []
    with_file = set()
    with_missing_file = set()
    for pdf in pdfs:
        path = resolve(pdf.recorded_path, pdf.key, data_directory, linked)
        if path:
            known_paths.append(path)
        if pdf.is_trashed:
            continue
        if path and os.path.isfile(path):
            with_file.add(pdf.parent_id)
        else:
            with_missing_file.add(pdf.parent_id)
    bare_items = []
    for item_id in item_ids:
        if item_id not in with_file:
            item_type = records.details(item_id).item_type
            bare_items.append(BareItem(records.item(item_id), item_type, item_id in with_missing_file))
    return bare_items, known_paths


def read_holdings(data_directory: Path) -> list[Holding]:
    """Return every item and PDF outside the trash and the feeds, My Library first."""
    with snapshot(data_directory / DATABASE, None) as database:
        pdfs = _read_pdfs(database)
        records = Records(database, {})
        item_ids = _read_regular_item_ids(database)
    pdfs_by_owner: dict[int, dict[str, str]] = {item_id: {} for item_id in item_ids}
    for pdf in pdfs:
        if pdf.is_trashed:
            continue
        for owner_id in (pdf.item_id, pdf.parent_id):
            if owner_id:
                pdfs_by_owner.setdefault(owner_id, {})[pdf.key] = pdf.recorded_path
    holdings = [
        Holding(records.item(owner_id), records.details(owner_id).item_type, own_pdfs)
        for owner_id, own_pdfs in pdfs_by_owner.items()
    ]
    return sorted(holdings, key=lambda holding: holding.item.group_id or 0)


def _read_files(database: sqlite3.Connection) -> list[_FileRow]:
    return list(map(_FileRow._make, database.execute(_FILES)))


def _read_pdfs(database: sqlite3.Connection) -> list[_FileRow]:
    return [file for file in _read_files(database) if file.is_pdf]


def _read_regular_item_ids(database: sqlite3.Connection) -> list[int]:
    return [item_id for (item_id,) in database.execute(_REGULAR_ITEMS)]
