"""Find notes, highlights and comments by their words, their item, their labels and their colour."""

import re
import sqlite3
from dataclasses import dataclass

from citeproof_shared.errors import UserError
from zotero_fulltext.index.inventory import ANNOTATIONS, ITEMS, is_listed
from zotero_fulltext.index.labels import label_key
from zotero_fulltext.search.filters import Filters
from zotero_fulltext.search.query import Query
from zotero_fulltext.search.selection import Selection, unknown_labels
from zotero_fulltext.zotero.annotations import COLORS, color_name

_LABELLED = """
    r.id in (select id from annotations_labels where kind = ? and name = ?)
    or r.item_name in (select i.name from items_labels l join items i using (id) where l.kind = ? and l.name = ?)
"""
_HEX_COLOR = re.compile("#[0-9a-f]{6}")


@dataclass(frozen=True)
class AnnotationSearch:
    """The conditions on a note or a mark. One that is blank is ignored."""

    query: Query | None
    filters: Filters
    """A label may be its own, or its item's."""
    parent_key: str
    attachment_key: str
    key: str
    kind: str | None
    color: str

    def __post_init__(self) -> None:
        color = color_name(self.color)
        if color and color not in COLORS.values() and not _HEX_COLOR.fullmatch(color):
            raise UserError("invalid_color", f"color must be #rrggbb, or one of {', '.join(COLORS.values())}.")

    def select(self, db: sqlite3.Connection) -> Selection:
        """Return the annotations that meet every condition."""
        selection = Selection(db, ANNOTATIONS.table, (1, 1))
        if self.query:
            selection.matching(self.query, *ANNOTATIONS.word_columns)
        for kind, name in self.filters.labels().items():
            label = (kind, label_key(kind, name))
            selection.where(_LABELLED, *label, *label)
        conditions = {
            "r.item_name in (select name from items where key = ?)": self.parent_key.strip().upper(),
            "r.attachment_key = ?": self.attachment_key.strip().upper(),
            "r.key = ?": self.key.strip().upper(),
            "r.kind = ?": self.kind,
            "r.color = ?": color_name(self.color),
        }
        for condition, value in conditions.items():
            if value:
                selection.where(condition, value)
        return selection

    def unknown_names(self, db: sqlite3.Connection) -> list[str]:
        """Return a notice on each label that nothing has, and on a `parent_key` that no item has."""
        notices = unknown_labels(db, self.filters.labels(), ITEMS.table, ANNOTATIONS.table)
        parent_key = self.parent_key.strip().upper()
        if parent_key and not db.execute("select 1 from items where key = ?", (parent_key,)).fetchone():
            notices.append("No item has that parent_key. Take it from a search hit, or the key from list_items.")
        return notices


def annotation_notices(db: sqlite3.Connection, query: Query | None, filters: Filters) -> list[str]:
    """Return a notice on the notes and marks that have the words of a search, which does not look in them."""
    if query is None or not is_listed(db):
        return []
    count = AnnotationSearch(query, filters, "", "", "", None, "").select(db).count()
    return [f"The user's notes and highlights were not searched. get_annotations finds {count}."] if count else []
