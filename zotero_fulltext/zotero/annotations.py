"""A reader's notes, highlights and comments. They are that person's words, and are kept apart from the papers' text."""

import json
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlencode

from zotero_fulltext.zotero.attachments import Attachment
from zotero_fulltext.zotero.items import Details, Records
from zotero_fulltext.zotero.listed_items import library_path, unique_name
from zotero_fulltext.zotero.note_text import note_text

Kind = Literal["note", "highlight", "comment", "image", "ink"]
COLORS = {
    "#ffd400": "yellow",
    "#ff6666": "red",
    "#5fb236": "green",
    "#2ea8e5": "blue",
    "#a28ae5": "purple",
    "#e56eee": "magenta",
    "#f19837": "orange",
    "#aaaaaa": "gray",
    "#000000": "black",
}
"""The names of the colours that Zotero's reader offers."""

_KINDS: dict[int, Kind] = {1: "highlight", 2: "comment", 3: "image", 4: "ink", 5: "highlight", 6: "comment"}
"""By Zotero's type. An underline counts as a highlight, and a sticky note or typed text as a comment."""
# Trashing a parent leaves no row for its children, so each step of the chain is tested.
_NOTES = """
    select i.itemID, i.key, i.dateModified, g.groupID, p.key as parentKey, u.name as userName, n.note
    from itemNotes n
    join items i on i.itemID = n.itemID
    join itemTypesCombined t on t.itemTypeID = i.itemTypeID
    join libraries l on l.libraryID = i.libraryID
    left join groups g on g.libraryID = i.libraryID
    left join items p on p.itemID = n.parentItemID
    left join groupItems made on made.itemID = i.itemID
    left join users u on u.userID = made.createdByUserID
    where t.typeName = 'note' and l.type != 'feed'
      and not exists (select 1 from deletedItems d where d.itemID in (n.itemID, n.parentItemID))
    order by i.itemID
"""
_MARKS = """
    select m.*, i.key, i.dateModified, g.groupID, p.key as parentKey, u.name as userName, f.key as fileKey
    from itemAnnotations m
    join items i on i.itemID = m.itemID
    join itemAttachments a on a.itemID = m.parentItemID
    join items f on f.itemID = a.itemID
    join libraries l on l.libraryID = i.libraryID
    left join groups g on g.libraryID = i.libraryID
    left join items p on p.itemID = a.parentItemID
    left join groupItems made on made.itemID = i.itemID
    left join users u on u.userID = made.createdByUserID
    where l.type != 'feed'
      and not exists (select 1 from deletedItems d where d.itemID in (m.itemID, a.itemID, a.parentItemID))
    order by i.itemID
"""
_STYLE_TAG = re.compile("</?[ib]>")
_PDF_SORT_INDEX = re.compile(r"\d+ \| \d+ \| (?P<top>\d{1,9})", re.VERBOSE)


@dataclass(frozen=True)
class Annotation:
    """A note, or a mark in a file. Missing values are empty strings."""

    key: str
    group_id: int | None
    kind: Kind
    parent_key: str
    """The key of its item. A standalone note has none, nor has a mark in a file that belongs to no item."""
    details: Details
    """Its library, and its own tags and collections."""
    comment: str
    """The person's own words: all of a note, or what is written beside a mark."""
    author: str
    date_modified: str
    attachment_key: str = ""
    text: str = ""
    """The marked words as Zotero has them. They can be edited there, so they are no proof of what the paper says."""
    color: str = ""
    """One of the names in COLORS, or else `#rrggbb`."""
    page_label: str = ""
    sort_index: str = ""
    """Sorts the marks of one file in reading order."""
    position: dict[str, Any] = field(default_factory=dict)
    """The `page` (physical, from 1) and `left` edge in a PDF, the `cfi` in an EPUB or the `sel` in a web page."""

    @property
    def item_name(self) -> str:
        """The `ListedItem.name` of its item, or "" if it is a standalone note."""
        key = self.parent_key or self.attachment_key
        return unique_name(key, self.group_id) if key else ""

    @property
    def page(self) -> int | None:
        """The physical page, from 1, if it is a mark in a PDF."""
        return self.position.get("page")

    @property
    def corner(self) -> tuple[float, float] | None:
        """Where a mark in a PDF begins, in points from the top left of its page."""
        sort_index = _PDF_SORT_INDEX.fullmatch(self.sort_index)
        if sort_index is None or "left" not in self.position:
            return None
        return self.position["left"], int(sort_index["top"])

    @property
    def url(self) -> str:
        """The link that shows it in Zotero. The place in the file serves if the mark has since been deleted."""
        library = library_path(self.group_id)
        if not self.attachment_key:
            return f"zotero://select/{library}/items/{self.key}"
        zotero_key, _, _ = self.attachment_key.partition("-")
        place = {name: value for name, value in self.position.items() if name != "left"}
        query = urlencode(place | {"annotation": self.key}).replace("+", "%20")
        return f"zotero://open-pdf/{library}/items/{zotero_key}?{query}"

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Annotation":
        """Read an annotation that was stored as JSON."""
        arguments = dict(fields)
        arguments["details"] = Details(**fields["details"])
        return cls(**arguments)


def read_annotations(database: sqlite3.Connection, records: Records, attachments: list[Attachment]) -> list[Annotation]:
    """Return every note and mark outside the trash and the feeds."""
    attachment_keys = {}
    for attachment in attachments:
        zotero_key, _, _ = attachment.item.attachment_key.partition("-")
        attachment_keys[zotero_key, attachment.item.group_id] = attachment.item.attachment_key
    annotations = [_note(row, records) for row in _rows(database, "itemNotes", _NOTES)]
    for row in _rows(database, "itemAnnotations", _MARKS):
        attachment_key = attachment_keys.get((row["fileKey"], row["groupID"]), row["fileKey"])
        annotations.append(_mark(row, records, attachment_key))
    return annotations


def color_name(color: str) -> str:
    """Return the form in which a colour is stored and compared."""
    lower = color.strip().lower().replace("grey", "gray")
    return COLORS.get(lower, lower)


def _rows(database: sqlite3.Connection, table: str, query: str) -> Iterator[dict[str, Any]]:
    """Yield the query's rows by the names of their columns. The sample library has neither of the tables."""
    if not database.execute("select 1 from sqlite_master where name = ?", (table,)).fetchone():
        return
    cursor = database.execute(query)
    names = [column[0] for column in cursor.description]
    for row in cursor:
        yield dict(zip(names, row, strict=True))


def _note(row: dict[str, Any], records: Records) -> Annotation:
    return Annotation(
        key=row["key"],
        group_id=row["groupID"],
        kind="note",
        parent_key=_string(row["parentKey"]),
        details=records.details(row["itemID"]),
        comment=note_text(_string(row["note"])),
        author=_string(row["userName"]),
        date_modified=_string(row["dateModified"]),
    )


def _mark(row: dict[str, Any], records: Records, attachment_key: str) -> Annotation:
    return Annotation(
        key=row["key"],
        group_id=row["groupID"],
        kind=_KINDS.get(row["type"], "comment"),
        parent_key=_string(row["parentKey"]),
        details=records.details(row["itemID"]),
        comment=_STYLE_TAG.sub("", _string(row["comment"])),
        author=_string(row.get("authorName") or row["userName"]),
        date_modified=_string(row["dateModified"]),
        attachment_key=attachment_key,
        text=_STYLE_TAG.sub("", _string(row["text"])),
        color=color_name(_string(row["color"])),
        page_label=_string(row["pageLabel"]),
        sort_index=_string(row["sortIndex"]),
        position=_position(_string(row["position"])),
    )


def _position(stored: str) -> dict[str, Any]:
    """Return what `Annotation.position` keeps of Zotero's JSON. A position that cannot be read gives nothing."""
    try:
        position = json.loads(stored)
        if "pageIndex" not in position:
            parameter = {"FragmentSelector": "cfi", "CssSelector": "sel"}[position["type"]]
            return {parameter: str(position["value"])}
        place: dict[str, Any] = {"page": max(int(position["pageIndex"]), 0) + 1}
        if position.get("rects"):
            place["left"] = round(position["rects"][0][0])
        return place
    except (ValueError, LookupError, TypeError, OverflowError):
        return {}


def _string(value: object) -> str:
    return "" if value is None else str(value).strip()
