"""The sample library with the tables in which Zotero keeps dates, notes and marks."""

import json
import sqlite3
from contextlib import closing

from harness import Library, sql

_TABLES = """
    create table itemNotes (itemID integer primary key, parentItemID, note, title);
    create table itemAnnotations (
        itemID integer primary key, parentItemID, type, authorName, text, comment, color, pageLabel, sortIndex, position
    );
    create table groupItems (itemID integer primary key, createdByUserID);
    create table users (userID integer primary key, name);
    alter table items add dateAdded default '2020-01-01 00:00:00';
    alter table items add dateModified default '2020-01-01 00:00:00';
    insert into itemTypesCombined values (3, 'note'), (4, 'annotation'), (5, 'book');
    insert into libraries values (2, 'group'), (3, 'feed');
    insert into groups values (77, 2, 'Night Shift');
"""


class AnnotatedLibrary(Library):
    """Papers can be added only before `open_notebook`."""

    def open_notebook(self):
        with closing(sqlite3.connect(self.database)) as db:
            db.executescript(_TABLES)

    def add_row(self, key, item_type, library=1, added="2020-01-01 00:00:00"):
        statement = "insert into items select null, itemTypeID, ?, ?, ?, ? from itemTypesCombined where typeName = ?"
        return sql(self.database, f"{statement} returning itemID", library, key, added, added, item_type)[0][0]

    def add_item(self, key, item_type="journalArticle", library=1, added="2020-01-01 00:00:00", **fields):
        item = self.add_row(key, item_type, library, added)
        for name, value in fields.items():
            sql(self.database, "insert or ignore into fieldsCombined values (null, ?)", name)
            value_id = sql(self.database, "insert into itemDataValues values (null, ?) returning valueID", value)[0][0]
            statement = "insert into itemData select ?, fieldID, ? from fieldsCombined where fieldName = ?"
            sql(self.database, statement, item, value_id, name)

    def add_note(self, key, parent_key, html, library=1):
        parent = self.item_id(parent_key) if parent_key else None
        note = f'<div class="zotero-note znv1">{html}</div>'
        sql(
            self.database,
            "insert into itemNotes values (?, ?, ?, '')",
            self.add_row(key, "note", library),
            parent,
            note,
        )

    def add_mark(self, key, attachment_key, text, comment="", page=1, color="#ffd400", kind=1, top=0, position=None):
        position = position or json.dumps({"pageIndex": page - 1, "rects": [[72, 700, 300, 712]]})
        values = (kind, text, comment, color, str(page), f"{page - 1:05}|000000|{top:05}", position)
        statement = "insert into itemAnnotations values (?, ?, ?, null, ?, ?, ?, ?, ?, ?)"
        sql(self.database, statement, self.add_row(key, "annotation"), self.item_id(attachment_key), *values)

    def add_collection(self, number, name, *keys, inside=None):
        sql(self.database, "insert into collections values (?, ?, ?, ?)", number, name, inside, f"COLL000{number}")
        for key in keys:
            sql(self.database, "insert into collectionItems values (?, ?)", number, self.item_id(key))
