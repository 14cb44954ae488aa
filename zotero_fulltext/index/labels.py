"""The names by which a paper's collections, tags and library can be asked for."""

import re
from typing import Literal

from citeproof_shared.folding import normalize_name, storable
from zotero_fulltext.zotero.items import Details, Item

LabelKind = Literal["collection", "tag", "library"]
_STEP = re.compile(r" ?[/>] ?")


def label_key(kind: LabelKind, name: str) -> str:
    key = storable(normalize_name(name))
    return _STEP.sub("/", key) if kind == "collection" else key


def labels_of(item: Item, details: Details) -> set[tuple[LabelKind, str]]:
    """A paper is also in every collection above its own, and each goes by its name, its key or its path."""
    collections = [
        name
        for names, keys in details.collections
        for name in (*keys, *("/".join(names[i:j]) for j in range(1, len(names) + 1) for i in range(j)))
    ]
    names: dict[LabelKind, list[str]] = {
        "collection": collections,
        "tag": [name for name, _ in details.tags],
        "library": [details.library, "user" if item.group_id is None else str(item.group_id)],
    }
    return {(kind, label_key(kind, name)) for kind, own in names.items() for name in own}
