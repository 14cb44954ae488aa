"""The PDFs of a library with their bibliographic records, for Zotero 6 to 10."""

import logging
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi, without_title_markup
from zotero_fulltext.zotero.locate import DATABASE
from zotero_fulltext.zotero.paths import file_name, resolve
from zotero_fulltext.zotero.snapshot import snapshot

# Trashing a parent leaves no row for its children. The user's own library comes first, so it keeps a shared key.
_PDFS = """
    select a.itemID, a.parentItemID, i.key, coalesce(p.key, ''), i.libraryID, g.groupID, coalesce(a.path, '')
    from itemAttachments a
    join items i on i.itemID = a.itemID
    join libraries l on l.libraryID = i.libraryID
    left join groups g on g.libraryID = i.libraryID
    left join items p on p.itemID = a.parentItemID
    where l.type != 'feed' and a.linkMode in (0, 1, 2)
      and (lower(a.contentType) in ('application/pdf', 'application/x-pdf') or a.path like '%.pdf')
      and not exists (select 1 from deletedItems d where d.itemID in (a.itemID, a.parentItemID))
    order by g.groupID, i.key
"""
# Field numbers differ between databases, and a case's name or a statute's date is stored under its own field.
_FIELDS = """
    select d.itemID, f.fieldName, cast(v.value as text)
    from itemData d
    join items i on i.itemID = d.itemID
    left join baseFieldMappingsCombined m on m.itemTypeID = i.itemTypeID and m.fieldID = d.fieldID
    join fieldsCombined f on f.fieldID = coalesce(m.baseFieldID, d.fieldID)
    join itemDataValues v on v.valueID = d.valueID
    where f.fieldName in ('title', 'date', 'DOI', 'PMID', 'citationKey', 'extra')
"""
_CREATORS = """
    select ic.itemID, coalesce(c.firstName, ''), coalesce(c.lastName, '')
    from itemCreators ic join creators c on c.creatorID = ic.creatorID
    order by ic.itemID, ic.orderIndex
"""


@dataclass(frozen=True)
class Item:
    """What Zotero says about one PDF. Missing values are empty strings; a standalone PDF has no `parent_key`."""

    attachment_key: str
    """Zotero's key. Keys are unique per library only, so a second use of one gets its group's number appended."""
    parent_key: str
    group_id: int | None
    title: str
    creators: str
    surnames: list[str]
    year: str
    doi: str
    pmid: str
    citation_key: str

    def url(self, page: int) -> str:
        library = "library" if self.group_id is None else f"groups/{self.group_id}"
        return f"zotero://open-pdf/{library}/items/{self.attachment_key.partition('-')[0]}?page={page}"


@dataclass(frozen=True)
class Attachment:
    item: Item
    path: Path | None
    file_name: str


def read_attachments(data_directory: Path, linked: Path | None, scratch: Path) -> list[Attachment]:
    """Every PDF outside the trash and the feeds. `scratch` takes a temporary copy of the database."""
    fields: dict[int, dict[str, str]] = defaultdict(dict)
    creators: dict[int, list[tuple[str, str]]] = defaultdict(list)
    with snapshot(data_directory / DATABASE, scratch) as database:
        pdfs = database.execute(_PDFS).fetchall()
        for item_id, name, value in database.execute(_FIELDS):
            fields[item_id][name] = (value or "").strip()
        for item_id, given, family in database.execute(_CREATORS):
            creators[item_id].append((given, family))
    better_bibtex = _better_bibtex_keys(data_directory, scratch)
    attachments: dict[str, Attachment] = {}
    for item_id, parent_id, key, parent_key, library_id, group_id, recorded in pdfs:
        own, names = fields[parent_id or item_id], creators[parent_id]
        title = own.get("title", "")
        item = Item(
            attachment_key=f"{key}-{group_id}" if key in attachments else key,
            parent_key=parent_key,
            group_id=group_id,
            title=without_title_markup(title) if title and title != recorded else file_name(recorded),
            creators="; ".join(f"{given} {family}".strip() for given, family in names),
            surnames=[family for _, family in names],
            year=year[0] if (year := re.match(r"(?!0000)\d{4}(?!\d)", own.get("date", ""))) else "",
            doi=bare_doi(own.get("DOI", "")) or bare_doi(_extra(own, "DOI")) or "",
            pmid=(own.get("PMID") or _extra(own, "PMID")).lstrip("0"),
            citation_key=own.get("citationKey")
            or _extra(own, "Citation Key")
            or better_bibtex.get((library_id, parent_key), ""),
        )
        path = resolve(recorded, key, data_directory, linked)
        attachments[item.attachment_key] = Attachment(item, path, file_name(recorded))
    return list(attachments.values())


def _extra(fields: dict[str, str], name: str) -> str:
    """Before Zotero had a field for it, a value went on a line of `extra`."""
    line = re.search(rf"^\s*{name}\s*:[ \t]*(\S+)", fields.get("extra", ""), re.IGNORECASE | re.MULTILINE)
    return line[1] if line else ""


def _better_bibtex_keys(data_directory: Path, scratch: Path) -> dict[tuple[int, str], str]:
    path = data_directory / "better-bibtex.sqlite"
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
