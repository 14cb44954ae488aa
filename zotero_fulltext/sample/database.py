"""A data directory with just those of Zotero's tables and columns that CiteProof reads."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from zotero_fulltext.zotero.locate import DATABASE

_TABLES = """
    create table libraries (libraryID integer primary key, type);
    create table groups (groupID integer primary key, libraryID, name);
    create table items (itemID integer primary key, itemTypeID, libraryID, key);
    create table itemAttachments (itemID integer primary key, parentItemID, linkMode, contentType, path);
    create table deletedItems (itemID integer primary key);
    create table fieldsCombined (fieldID integer primary key, fieldName unique);
    create table baseFieldMappingsCombined (itemTypeID, baseFieldID, fieldID);
    create table itemDataValues (valueID integer primary key, value);
    create table itemData (itemID, fieldID, valueID);
    create table creators (creatorID integer primary key, firstName, lastName);
    create table itemCreators (itemID, creatorID, orderIndex, creatorTypeID);
    create table creatorTypes (creatorTypeID integer primary key, creatorType);
    create table itemTypesCombined (itemTypeID integer primary key, typeName);
    create table tags (tagID integer primary key, name unique);
    create table itemTags (itemID, tagID, type);
    create table collections (collectionID integer primary key, collectionName, parentCollectionID, key);
    create table collectionItems (collectionID, itemID);
    create table deletedCollections (collectionID integer primary key);
    create table retractedItems (itemID integer primary key, data, flag);
    insert into creatorTypes values (1, 'author');
    insert into itemTypesCombined values (1, 'journalArticle'), (2, 'attachment');
    insert into libraries values (1, 'user');
"""


class SampleLibrary:
    """A new, empty data directory, to which papers can be added."""

    def __init__(self, data_directory: Path) -> None:
        self.data_directory = data_directory
        self.database = data_directory / DATABASE
        data_directory.mkdir(parents=True)
        with closing(sqlite3.connect(self.database)) as db:
            db.executescript(_TABLES)

    def add(self, key: str, pdf: bytes, fields: dict[str, str], authors: Sequence[tuple[str, str]] = ()) -> Path:
        """Add an item with one stored PDF, whose attachment key is `key`. Return the PDF's path."""
        with closing(sqlite3.connect(self.database)) as db, db:
            db.execute("pragma synchronous = off")
            parent_key = key[::-1]
            parent = db.execute("insert into items values (null, 1, 1, ?)", (parent_key,)).lastrowid
            attachment = db.execute("insert into items values (null, 2, 1, ?)", (key,)).lastrowid
            db.execute(
                "insert into itemAttachments values (?, ?, 1, 'application/pdf', 'storage:paper.pdf')",
                (attachment, parent),
            )
            for name, value in fields.items():
                db.execute("insert or ignore into fieldsCombined values (null, ?)", (name,))
                value_id = db.execute("insert into itemDataValues values (null, ?)", (value,)).lastrowid
                db.execute(
                    "insert into itemData select ?, fieldID, ? from fieldsCombined where fieldName = ?",
                    (parent, value_id, name),
                )
            for order, author in enumerate(authors):
                creator = db.execute("insert into creators values (null, ?, ?)", author).lastrowid
                db.execute("insert into itemCreators values (?, ?, ?, 1)", (parent, creator, order))
        path = self.data_directory / "storage" / key / "paper.pdf"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pdf)
        return path
