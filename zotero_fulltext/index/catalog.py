"""The catalog says which text belongs to which paper.

It is kept outside the index, so that a lost index can be rebuilt without the PDFs.
"""

import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from citeproof_shared.database import connect, connect_immutable
from citeproof_shared.files import put_in_place
from zotero_fulltext.index import inventory
from zotero_fulltext.index.generation import Generation
from zotero_fulltext.index.papers import Failure, IndexedPdf
from zotero_fulltext.index.pointer import READABLE_VERSIONS, schema_version
from zotero_fulltext.text.store import ConversionStore
from zotero_fulltext.zotero.inventory import Inventory
from zotero_fulltext.zotero.items import Details

CATALOG = "catalog.sqlite"
Part = TypeVar("Part")
Contents = tuple[list[tuple[IndexedPdf, Details]], dict[str, Failure]]
"""Every known paper with its details, and the failures by attachment key."""


def write_catalog(root: Path, generation_file: Path, scratch: Path) -> None:
    """Replace the catalog with a copy of some of the generation's tables, under the same names and version."""
    partial = scratch / CATALOG
    with closing(connect(partial)) as db:
        db.execute("attach ? as generation", (str(generation_file),))
        db.executescript(f"""
            pragma main.journal_mode = off;
            pragma main.synchronous = off;
            pragma main.user_version = {schema_version(generation_file)};
            create table main.papers (id integer, attachment_key text primary key, record text);
            create table main.details (id integer primary key, details blob);
            insert into main.papers select id, attachment_key, record from generation.papers;
            insert into main.details select * from generation.details;
            create table main.failures as select * from generation.failures;
            create table main.lost as select * from generation.lost;
        """)
        if inventory.is_listed(db, "generation"):
            for name in inventory.CATALOG_TABLES:
                db.execute(f"create table main.{name} as select * from generation.{name}")
    put_in_place(partial, root / CATALOG)


def read_catalog(root: Path) -> Contents | None:
    """Return what the catalog lists, or None if it is missing or damaged."""
    return _read(root, contents)


def read_catalog_inventory(root: Path) -> Inventory | None:
    """Return the catalog's items and notes, or None if it is missing, damaged or has no list of them."""
    return _read(root, lambda catalog: inventory.read_stored(catalog.db))


def _read(root: Path, read: Callable[[Generation], Part]) -> Part | None:
    if schema_version(root / CATALOG) not in READABLE_VERSIONS:
        return None
    try:
        with closing(connect_immutable(root / CATALOG)) as db:
            if db.execute("pragma quick_check(1)").fetchone()[0] != "ok":
                return None
            return read(Generation(db, ConversionStore(root)))
    except (sqlite3.Error, zlib.error, ValueError, KeyError, TypeError):
        return None


def contents(generation: Generation) -> Contents:
    """Return a generation's papers, including those whose text is lost, and its failures."""
    indexed = [(paper, generation.stored_details(key)) for key, paper in generation.all_papers().items()]
    return indexed + generation.lost(), generation.failures()
