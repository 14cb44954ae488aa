"""What Zotero records about the item that a PDF belongs to, for Zotero 6 to 10."""

import json
import re
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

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
# Field numbers differ between databases, and a case's name or a statute's date is stored under its own field.
_FIELDS = f"""
    select d.itemID, f.fieldName, cast(v.value as text)
    from itemData d
    join items i on i.itemID = d.itemID
    left join baseFieldMappingsCombined m on m.itemTypeID = i.itemTypeID and m.fieldID = d.fieldID
    join fieldsCombined f on f.fieldID = coalesce(m.baseFieldID, d.fieldID)
    join itemDataValues v on v.valueID = d.valueID
    where f.fieldName in {("title", "DOI", "PMID", "citationKey", "extra", *DETAIL_FIELDS)}
"""
_CREATORS = """
    select ic.itemID, coalesce(t.creatorType, 'author'), coalesce(c.firstName, ''), coalesce(c.lastName, '')
    from itemCreators ic join creators c on c.creatorID = ic.creatorID
    left join creatorTypes t on t.creatorTypeID = ic.creatorTypeID
    order by ic.itemID, ic.orderIndex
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
_ITEMS = """
    select i.itemID, i.key, i.libraryID, g.groupID, g.name, coalesce(t.typeName, ''), r.itemID is not null
    from items i
    left join groups g on g.libraryID = i.libraryID
    left join itemTypesCombined t on t.itemTypeID = i.itemTypeID
    left join retractedItems r on r.itemID = i.itemID
"""
_YEAR = re.compile(r"(?!0000)\d{4}(?!\d)")


@dataclass(frozen=True)
class Item:
    """What names one PDF. Missing values are empty strings; a standalone PDF has no `parent_key`."""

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
    retracted: bool = False

    def url(self, page: int) -> str:
        library = "library" if self.group_id is None else f"groups/{self.group_id}"
        return f"zotero://open-pdf/{library}/items/{self.attachment_key.partition('-')[0]}?page={page}"


@dataclass(frozen=True)
class Details:
    """The rest of an item's record, which only filters and `get_item_context` need."""

    item_type: str
    library: str
    fields: dict[str, str]
    """Those of DETAIL_FIELDS that have a value, under our names."""
    creators: list[tuple[str, str, str]]
    """Role, given name and family name."""
    tags: list[tuple[str, bool]]
    """Each with whether Zotero added it by itself."""
    collections: list[tuple[list[str], list[str]]]
    """The names and the keys on the way from the top down to each."""

    @property
    def fingerprint(self) -> str:
        return sha256_text(json.dumps(vars(self), sort_keys=True))[:12]


class Records:
    """Every item of an open copy of the database."""

    def __init__(self, database: sqlite3.Connection, better_bibtex: dict[tuple[int, str], str]) -> None:
        self._better_bibtex = better_bibtex
        self._items = {row[0]: row[1:] for row in database.execute(_ITEMS)}
        self._fields: dict[int, dict[str, str]] = defaultdict(dict)
        for item_id, name, value in database.execute(_FIELDS):
            self._fields[item_id][name] = (value or "").strip()
        self._creators, self._tags, self._collections = (
            _by_item(database, query) for query in (_CREATORS, _TAGS, _COLLECTIONS)
        )

    def item(self, item_id: int, attachment_key: str = "", *, standalone: bool = False) -> Item:
        key, library_id, group_id, _, _, retracted = self._items[item_id]
        own, names = self._fields[item_id], self._creators[item_id]
        return Item(
            attachment_key=attachment_key,
            parent_key="" if standalone else key,
            group_id=group_id,
            title=without_title_markup(own.get("title", "")),
            creators="; ".join([f"{given} {family}".strip() for _, given, family in names]),
            surnames=[family for _, _, family in names],
            year=year[0] if (year := _YEAR.match(own.get("date", ""))) else "",
            doi=doi_of(own),
            pmid=(own.get("PMID") or _extra(own, "PMID")).lstrip("0"),
            citation_key=own.get("citationKey")
            or _extra(own, "Citation Key")
            or self._better_bibtex.get((library_id, key), ""),
            retracted=bool(retracted),
        )

    def details(self, item_id: int, attachment_id: int | None = None) -> Details:
        """A tag may also sit on the attachment itself."""
        _, _, _, group_name, item_type, _ = self._items[item_id]
        fields = {DETAIL_FIELDS[name]: value for name, value in self._fields[item_id].items() if name in DETAIL_FIELDS}
        if "date" in fields:  # Stored as `2013-03-00`, a space, and what the user wrote.
            fields["date"] = fields["date"].partition(" ")[2] or fields["date"].replace("-00", "")
        tags = {*self._tags[item_id], *self._tags[attachment_id or item_id]}
        return Details(
            item_type,
            group_name or OWN_LIBRARY,
            fields,
            self._creators[item_id],
            sorted((name, bool(automatic)) for name, automatic in tags),
            sorted((path.split("\x1f"), keys.split()) for path, keys in self._collections[item_id]),
        )


def doi_of(fields: dict[str, str]) -> str:
    """Imports leave notes beside it, as in `10.1234/abc [doi]`."""
    written = fields.get("DOI", "")
    in_field = bare_doi(written) or next(filter(None, map(bare_doi, written.split())), None)
    return in_field or bare_doi(_extra(fields, "DOI")) or ""


def _by_item(database: sqlite3.Connection, query: str) -> dict[int, list[Any]]:
    rows = defaultdict(list)
    for row in database.execute(query):
        rows[row[0]].append(row[1:])
    return rows


def _extra(fields: dict[str, str], name: str) -> str:
    """Before Zotero had a field for it, a value went on a line of `extra`."""
    extra = fields.get("extra")
    line = re.search(rf"^\s*{name}\s*:[ \t]*(\S+)", extra, re.IGNORECASE | re.MULTILINE) if extra else None
    return line[1] if line else ""
