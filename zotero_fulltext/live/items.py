"""What is asked of Zotero and what it answers, whichever route is taken."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rapidfuzz import fuzz

from citeproof_shared.folding import normal_title, title_key
from zotero_fulltext.zotero.items import doi_of

_ONE_PAPER = 70
ItemJson = dict[str, Any]
"""As Zotero's API writes an item: `itemType`, `creators` and its fields."""


@dataclass(frozen=True)
class Known:
    """An item in Zotero."""

    key: str
    item_type: str
    title: str = ""
    doi: str = ""
    year: str = ""
    surnames: tuple[str, ...] = ()


@dataclass(frozen=True)
class Wanted:
    """A paper to be added. `item` is its record, where that is known without looking the DOI up."""

    doi: str
    item: ItemJson | None = None
    despite: tuple[str, ...] = ()
    """Keys of items with its title, which the user has said are other papers."""

    @property
    def search_texts(self) -> list[str]:
        """An item that is this paper has one of these in its DOI, which may be URL-encoded, or else in its title."""
        if self.doi or not self.item:
            return list(dict.fromkeys([self.doi, quote(self.doi, safe="/")]))
        return [max(re.findall("[A-Za-z]{4,}", self.item["title"]), key=len, default=self.item["title"])]

    def among(self, items: Iterable[Known]) -> list[Known]:
        """Those that are this paper: by its DOI, or else by its title, unless the year or the authors differ."""
        if self.doi or not self.item:
            return [item for item in items if item.doi.lower() == self.doi.lower()]
        own = known(self.item | {"key": ""})
        title = title_key(own.title)
        namesakes = (item for item in items if item.key not in self.despite and title_key(item.title) == title)
        return [item for item in namesakes if not _differ(own, item)]


def _differ(one: Known, other: Known) -> bool:
    ours, theirs = name_words(one.surnames), name_words(other.surnames)
    return bool((one.year and other.year and one.year != other.year) or (ours and theirs and not ours & theirs))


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
    year = re.search("[0-9]{4}", item.get("date", ""))
    surnames = tuple(each.get("lastName") or each.get("name", "") for each in item.get("creators", ()))
    return Known(item["key"], item["itemType"], item.get("title", ""), doi_of(item), year[0] if year else "", surnames)


def name_words(surnames: Iterable[str]) -> set[str]:
    return {word for surname in surnames for word in normal_title(surname).split()}


def are_other_titles(one: str, other: str) -> bool:
    """Too unlike to be one paper's, even with a subtitle left off. A missing title says nothing."""
    return bool(one and other) and fuzz.partial_ratio(title_key(one), title_key(other)) < _ONE_PAPER


def is_pdf(content_type: str | None, path: str | None) -> bool:
    return (content_type or "").lower() in ("application/pdf", "application/x-pdf") or (path or "").lower().endswith(
        ".pdf"
    )
