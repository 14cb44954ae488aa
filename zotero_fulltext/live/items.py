"""What is asked of Zotero and what it answers, whichever route is taken."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from citeproof_shared.folding import title_key
from zotero_fulltext.zotero.items import doi_of

ItemJson = dict[str, Any]
"""As Zotero's API writes an item: `itemType`, `creators` and its fields."""


@dataclass(frozen=True)
class Known:
    """An item in Zotero."""

    key: str
    item_type: str
    title: str = ""
    doi: str = ""


@dataclass(frozen=True)
class Wanted:
    """A paper to be added. `item` is its record, where that is known without looking the DOI up."""

    doi: str
    item: ItemJson | None = None
    despite: tuple[str, ...] = ()
    """Keys of items with its title, which the user has said are other papers."""

    @property
    def title(self) -> str:
        return "" if self.doi or not self.item else str(self.item["title"])

    def is_held_as(self, known: Known) -> bool:
        if self.doi:
            return known.doi.lower() == self.doi.lower()
        return known.key not in self.despite and title_key(known.title) == title_key(self.title)


@dataclass(frozen=True)
class File:
    key: str
    is_pdf: bool
    is_linked: bool
    path: Path | None


@dataclass(frozen=True)
class Parent:
    """An item and its files outside the trash."""

    key: str
    item_type: str
    files: list[File] = field(default_factory=list)
    moves_files: bool = False
    """ZotMoov is known to be about to replace a new stored file by a link."""

    @property
    def pdfs(self) -> list[File]:
        return [file for file in self.files if file.is_pdf]

    @property
    def takes_files(self) -> bool:
        return self.item_type not in ("attachment", "note", "annotation")


def known(item: ItemJson) -> Known:
    return Known(item["key"], item["itemType"], item.get("title", ""), doi_of(item))


def is_pdf(content_type: str | None, path: str | None) -> bool:
    return (content_type or "").lower() in ("application/pdf", "application/x-pdf") or (path or "").lower().endswith(
        ".pdf"
    )
