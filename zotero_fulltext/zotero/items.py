"""What Zotero records about the item that a PDF belongs to, for Zotero 6 to 10."""

import json
import re
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from citeproof_shared.folding import bare_doi, without_title_markup
from citeproof_shared.stamps import sha256_text

OWN_LIBRARY = "My Library"
DETAIL_FIELDS = {
    "abstractNote": "abstract",
    "publicationTitle": "venue",
    "journalAbbreviation": "journal_abbreviation",
    "ISBN": "isbn",
    "ISSN": "issn",
    **{name: name for name in ("volume", "issue", "pages", "date", "publisher", "place", "url", "language")},
}
"""Our name for each field of `Details`, by Zotero's."""

# Field numbers differ between databases, and a case's name or a statute's date is stored under its own field.
_FIELDS = f"""
    select d.itemID, f.fieldName, cast(v.value as text)
    from itemData d
    join items i on i.itemID = d.itemID
    left join baseFieldMappingsCombined m on m.itemTypeID = i.itemTypeID and m.fieldID = d.fieldID
    join fieldsCombined f on f.fieldID = coalesce(m.baseFieldID, d.fieldID)
    join itemDataValues v on v.valueID = d.valueID
    where f.fieldName in {("title", "DOI", "PMID", "archiveLocation", "citationKey", "extra", *DETAIL_FIELDS)}
"""
_CREATORS = """
    select ic.itemID, coalesce(t.creatorType, 'author'), coalesce(c.firstName, ''), coalesce(c.lastName, '')
    from itemCreators ic join creators c on c.creatorID = ic.creatorID
    left join creatorTypes t on t.creatorTypeID = ic.creatorTypeID
    order by ic.itemID, ic.orderIndex
"""
_MAIN_ROLES = """
    select typeName, creatorType from itemTypeCreatorTypes
    join itemTypesCombined using (itemTypeID) join creatorTypes using (creatorTypeID)
    where primaryField = 1
"""
_TAGS = "select itemID, cast(name as text), type = 1 from itemTags join tags using (tagID)"
# A collection in the trash takes those below it along.
_COLLECTIONS = """
    with recursive kept as (
        select * from collections where collectionID not in (select collectionID from deletedCollections)
    ),
    paths (collectionID, path, keys) as (
        select collectionID, cast(collectionName as text), key from kept where parentCollectionID is null
        union all
        select c.collectionID, p.path || char(31) || c.collectionName, p.keys || ' ' || c.key
        from kept c join paths p on p.collectionID = c.parentCollectionID
    )
    select itemID, path, keys from collectionItems join paths using (collectionID)
"""
# Flag 1 is the user's word that the item is the version that replaced the retracted one. Flag 2 only spares a dialog.
_ITEMS = """
    select i.itemID, i.key, i.libraryID, g.groupID, g.name, coalesce(t.typeName, ''), r.itemID is not null
    from items i
    left join groups g on g.libraryID = i.libraryID
    left join itemTypesCombined t on t.itemTypeID = i.itemTypeID
    left join retractedItems r on r.itemID = i.itemID and r.flag is not 1
"""
_PATH_SEPARATOR = "\x1f"  # The `char(31)` between the names of collections.
_LABELLED_PMID = re.compile(r"PMID\s*:?\s*([0-9]+)", re.IGNORECASE)  # A bare number may be any database's.
_YEAR = re.compile(r"(?!0000)\d{4}(?!\d)")
_ENCODER = json.JSONEncoder(sort_keys=True, check_circular=False)
"""`json.dumps` would make one for each item."""


class _ItemRow(NamedTuple):
    """A row of the query `_ITEMS`."""

    item_id: int
    key: str
    library_id: int
    group_id: int | None
    group_name: str | None
    item_type: str
    is_retracted: int


@dataclass
class Item:
    """What names one PDF. Missing values are empty strings; a standalone PDF has no `parent_key`.

    It is never changed. It is not frozen only because a sync makes three for each file, and that is slow.
    """

    attachment_key: str
    """Zotero's key. Keys are unique per library only, so a second use of one gets its group's number appended."""
    parent_key: str
    group_id: int | None
    title: str
    creators: str
    surnames: list[str]
    """Those by whom Zotero names the item come first: its authors, or else its editors."""
    year: str
    doi: str
    pmid: str
    citation_key: str
    retracted: bool = False
    file_name: str = ""
    """The name of a file that is no PDF or lies in a folder, by which an item's files are told apart."""
    in_folder: bool = False
    """Whether it is a file of a plain folder, which Zotero does not know."""

    def url(self, page: int | None) -> str:
        """Return the link that opens the file in Zotero, at a physical page. A folder's file has an empty one."""
        if self.in_folder:
            return ""
        library = "library" if self.group_id is None else f"groups/{self.group_id}"
        zotero_key, _, _ = self.attachment_key.partition("-")
        link = f"zotero://open-pdf/{library}/items/{zotero_key}"
        return link if page is None else f"{link}?page={page}"


@dataclass(frozen=True)
class Details:
    """The rest of an item's record, which only filters and `get_item_context` need."""

    item_type: str
    library: str
    fields: dict[str, str]
    """The fields of DETAIL_FIELDS that have a value, under our names."""
    creators: list[tuple[str, str, str]]
    """Role, given name and family name."""
    tags: list[tuple[str, bool]]
    """Each with whether Zotero added it by itself."""
    collections: list[tuple[list[str], list[str]]]
    """The names and the keys on the way from the top down to each."""

    @property
    def fingerprint(self) -> str:
        """Return a short hash that changes when any of the details does."""
        return sha256_text(_ENCODER.encode(vars(self)))[:12]


class Records:
    """Every item of an open copy of the database."""

    def __init__(self, database: sqlite3.Connection, better_bibtex: dict[tuple[int, str], str]) -> None:
        self._better_bibtex = better_bibtex
        self._items = {row[0]: _ItemRow._make(row) for row in database.execute(_ITEMS)}
        self._fields: dict[int, dict[str, str]] = defaultdict(dict)
        for item_id, name, value in database.execute(_FIELDS):
            self._fields[item_id][name] = value.strip() if value else ""
        self._creators: dict[int, list[tuple[str, str, str]]] = _rows_by_item(database, _CREATORS)
        self._main_roles = _read_main_roles(database)
        self._tags: dict[int, list[tuple[str, int | None]]] = _rows_by_item(database, _TAGS)
        self._collections: dict[int, list[tuple[str, str]]] = _rows_by_item(database, _COLLECTIONS)

    def item(self, item_id: int, attachment_key: str = "", *, standalone: bool = False) -> Item:
        """Return what names the item. It is `standalone` if it is itself an attachment, and has no parent."""
        row = self._items[item_id]
        fields = self._fields[item_id]
        creators = self._creators[item_id]
        full_names = [f"{given} {family}".strip() for _, given, family in creators]
        year = _YEAR.match(fields.get("date", ""))
        citation_key = _field_or_extra(fields, "citationKey", "Citation Key")
        if not citation_key:
            citation_key = self._better_bibtex.get((row.library_id, row.key), "")
        return Item(
            attachment_key=attachment_key,
            parent_key="" if standalone else row.key,
            group_id=row.group_id,
            title=without_title_markup(fields.get("title", "")),
            creators="; ".join(full_names),
            surnames=_surnames(creators, self._main_roles.get(row.item_type, "author")),
            year=year[0] if year else "",
            doi=doi_of(fields),
            pmid=_pmid_of(fields),
            citation_key=citation_key,
            retracted=bool(row.is_retracted),
        )

    def details(self, item_id: int, attachment_id: int | None = None) -> Details:
        """Return the rest of the item's record, with the tags that sit on its attachment."""
        row = self._items[item_id]
        fields = {DETAIL_FIELDS[name]: value for name, value in self._fields[item_id].items() if name in DETAIL_FIELDS}
        if "date" in fields:
            fields["date"] = _date_as_written(fields["date"])
        tags = set(self._tags[item_id])
        if attachment_id:
            tags.update(self._tags[attachment_id])
        collections = [(path.split(_PATH_SEPARATOR), keys.split()) for path, keys in self._collections[item_id]]
        return Details(
            item_type=row.item_type,
            library=row.group_name if row.group_name else OWN_LIBRARY,
            fields=fields,
            creators=self._creators[item_id],
            tags=sorted([(name, bool(is_automatic)) for name, is_automatic in tags]),
            collections=sorted(collections),
        )


def doi_of(fields: dict[str, str]) -> str:
    """Return the DOI among an item's fields, or "". Imports leave notes beside it, as in `10.1234/abc [doi]`."""
    written = fields.get("DOI", "")
    if written:
        for candidate in (written, *written.split()):
            if doi := bare_doi(candidate):
                return doi
    in_extra = _from_extra(fields, "DOI")
    if in_extra:
        return bare_doi(in_extra) or ""
    return ""


def _read_main_roles(database: sqlite3.Connection) -> dict[str, str]:
    """Return the main role of each item type, such as a patent's inventor. The sample library has no such table."""
    has_roles = database.execute("select 1 from sqlite_master where name = 'itemTypeCreatorTypes'").fetchone()
    return dict(database.execute(_MAIN_ROLES)) if has_roles else {}


def _surnames(creators: list[tuple[str, str, str]], main_role: str) -> list[str]:
    """Return the family names in the order of the roles by which Zotero names an item, and then as they are listed."""
    ranks = {"contributor": 2, "editor": 1, main_role: 0}
    last_rank = max(ranks.values()) + 1
    ranked = sorted(creators, key=lambda creator: ranks.get(creator[0], last_rank))
    return [family for _, _, family in ranked]


def _pmid_of(fields: dict[str, str]) -> str:
    """Return the PMID among an item's fields, or "". Zotero imports the `AN` of a RIS file as the archive location."""
    pmid = _field_or_extra(fields, "PMID", "PMID")
    if not pmid and (labelled := _LABELLED_PMID.fullmatch(fields.get("archiveLocation", ""))):
        pmid = labelled[1]
    return pmid.lstrip("0")


def _date_as_written(stored: str) -> str:
    """Return the date as the user wrote it. Zotero stores `2013-03-00`, a space, and then that."""
    _, _, written = stored.partition(" ")
    return written if written else stored.replace("-00", "")


def _rows_by_item(database: sqlite3.Connection, query: str) -> dict[int, list[Any]]:
    """Group the query's rows by their first column. An item without rows has an empty list."""
    rows = defaultdict(list)
    for row in database.execute(query):
        rows[row[0]].append(row[1:])
    return rows


def _field_or_extra(fields: dict[str, str], field: str, label: str) -> str:
    value = fields.get(field)
    return value if value else _from_extra(fields, label)


def _from_extra(fields: dict[str, str], label: str) -> str:
    """Return the value on a line of `extra`, such as `PMID: 77`, where it went before Zotero had a field for it."""
    extra = fields.get("extra")
    if not extra:
        return ""
    line = re.search(rf"^\s*{label}\s*:[ \t]*(\S+)", extra, re.IGNORECASE | re.MULTILINE)
    return line[1] if line else ""
