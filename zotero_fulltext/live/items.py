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

CHILD_TYPES = ("attachment", "note", "annotation")
"""The types of item that are not papers, and can have no attachments."""
ItemJson = dict[str, Any]
"""An item as Zotero's API writes it: `itemType`, `creators`, and whichever fields its type has."""

_MIN_SAME_TITLE_SCORE = 70  # Out of 100, for the best match of the shorter title within the longer.
_SEARCHABLE_WORD = re.compile("[A-Za-z]{4,}")
_PDF_CONTENT_TYPES = ("application/pdf", "application/x-pdf")


@dataclass(frozen=True)
class LibraryItem:
    """An item in Zotero."""

    key: str
    item_type: str
    title: str = ""
    doi: str = ""
    year: str = ""
    surnames: tuple[str, ...] = ()


@dataclass(frozen=True)
class WantedPaper:
    """A paper to be added. `item` is its record, where that is known without looking the DOI up."""

    doi: str
    item: ItemJson | None = None
    despite: tuple[str, ...] = ()
    """Keys of items with its title, which the user has said are other papers."""

    @property
    def search_texts(self) -> list[str]:
        """What to search Zotero for: the DOI, which may be stored URL-encoded, or else the title's longest word."""
        if self.doi or not self.item:
            encoded = quote(self.doi, safe="/")
            return [self.doi] if encoded == self.doi else [self.doi, encoded]
        title = self.item["title"]
        return [max(_SEARCHABLE_WORD.findall(title), key=len, default=title)]

    def among(self, items: Iterable[LibraryItem]) -> list[LibraryItem]:
        """Return the items that are this paper: by DOI, or else by title, unless the year or the authors differ."""
        if self.doi or not self.item:
            return [item for item in items if item.doi.lower() == self.doi.lower()]
        paper = read_item(self.item | {"key": ""})
        title = title_key(paper.title)
        same_title = [item for item in items if title_key(item.title) == title]
        return [item for item in same_title if item.key not in self.despite and not _are_other_papers(paper, item)]


def _are_other_papers(one: LibraryItem, other: LibraryItem) -> bool:
    """Return whether the years differ, or no author is shared. What either item lacks says nothing."""
    if one.year and other.year and one.year != other.year:
        return True
    names = name_words(one.surnames)
    other_names = name_words(other.surnames)
    return bool(names and other_names) and names.isdisjoint(other_names)


@dataclass(frozen=True)
class AttachedFile:
    """An attachment, which is stored in Zotero or linked. `path` is None where the file's place is not known."""

    key: str
    is_pdf: bool
    is_linked: bool
    path: Path | None


@dataclass(frozen=True)
class Parent:
    """An item and its files outside the trash."""

    key: str
    item_type: str
    files: list[AttachedFile] = field(default_factory=list)
    moves_files: bool = False
    """ZotMoov is known to be about to replace a new stored file by a link."""

    @property
    def pdfs(self) -> list[AttachedFile]:
        """The item's files that are PDFs."""
        return [file for file in self.files if file.is_pdf]

    @property
    def takes_files(self) -> bool:
        """Whether a file can be attached to it."""
        return self.item_type not in CHILD_TYPES


def read_item(item: ItemJson) -> LibraryItem:
    """Return what identifies the paper in an item's JSON."""
    year = re.search("[0-9]{4}", item.get("date", ""))
    creators = item.get("creators", ())
    return LibraryItem(
        key=item["key"],
        item_type=item["itemType"],
        title=item.get("title", ""),
        doi=doi_of(item),
        year=year[0] if year else "",
        surnames=tuple(creator.get("lastName") or creator.get("name", "") for creator in creators),
    )


def name_words(surnames: Iterable[str]) -> set[str]:
    """Return the folded words of all the surnames, so that half of a double name still matches."""
    return set(normal_title(" ".join(surnames)).split())


def titles_differ(one: str, other: str) -> bool:
    """Return whether two titles cannot be one paper's, even with a subtitle left off. A missing one says nothing."""
    if not one or not other:
        return False
    return fuzz.partial_ratio(title_key(one), title_key(other)) < _MIN_SAME_TITLE_SCORE


def is_pdf(content_type: str | None, path: str | None) -> bool:
    """Return whether an attachment is a PDF, by its content type or by its file's name."""
    if content_type and content_type.lower() in _PDF_CONTENT_TYPES:
        return True
    return path is not None and path.lower().endswith(".pdf")
