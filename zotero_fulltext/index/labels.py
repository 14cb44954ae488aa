"""The names by which a paper's collections, tags and library can be asked for."""

import re
from typing import Literal

from citeproof_shared.folding import normalize_name, storable
from zotero_fulltext.zotero.items import Details, Item

LabelKind = Literal["collection", "tag", "library"]
_PATH_SEPARATOR = re.compile(r" ?[/>] ?")


def label_key(kind: LabelKind, name: str) -> str:
    """Return the form in which a name is stored and compared. `Review > Kept` and `review/kept` are one collection."""
    key = storable(normalize_name(name))
    if kind == "collection":
        return _PATH_SEPARATOR.sub("/", key)
    return key


def labels_of(item: Item, details: Details) -> set[tuple[LabelKind, str]]:
    """Return the kind and key of each label that finds this paper."""
    return labels_in(item.group_id, details)


def labels_in(group_id: int | None, details: Details) -> set[tuple[LabelKind, str]]:
    """Return the kind and key of each label that finds a paper, an item or a note in this group.

    A paper is also in every collection above its own, and each goes by its name, its key or its path.
    """
    collections: list[str] = []
    for path, keys in details.collections:
        collections += keys
        collections += _subpaths(path)
    library_id = "user" if group_id is None else str(group_id)
    names_by_kind: dict[LabelKind, list[str]] = {
        "collection": collections,
        "tag": [name for name, _ in details.tags],
        "library": [details.library, library_id],
    }
    return {(kind, label_key(kind, name)) for kind, names in names_by_kind.items() for name in names}


def _subpaths(path: list[str]) -> list[str]:
    """Return every unbroken part of a collection's path: `A`, `A/B` and `B` for B inside A."""
    subpaths = []
    for end in range(1, len(path) + 1):
        for start in range(end):
            subpaths.append("/".join(path[start:end]))
    return subpaths
