"""Whether a PDF is the paper that a Zotero item describes. The answer is a warning, never a reason to skip."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz

from citeproof_shared.folding import UNSPACED, fold, normal_title, normalize_name
from zotero_fulltext.config import Config
from zotero_fulltext.index.papers import IdentityStatus
from zotero_fulltext.text.outline import Outline
from zotero_fulltext.text.store import Conversion
from zotero_fulltext.zotero.attachments import Attachment
from zotero_fulltext.zotero.items import Item

RULES_VERSION = 2
"""Raise it when the check changes, so that every paper is checked again."""
IDENTITY_SETTINGS = {"early_pages", "max_page_chars", "manually_accepted_attachment_keys", "manually_accepted_mappings"}
"""The config keys that the check reads."""
SAME_TITLE, OTHER_TITLE = 88, 70

_NOT_WORDS = re.compile(r"<sup>[^<]*</sup>|</?sub>|[\W_]+")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s|<]*[^\s|<.,;)\]]")
_OWN_TITLE = re.compile(r"^# (.+)", re.MULTILINE)
_SUPPLEMENT = re.compile(r"\bsupplement(?:ary|al)?\b|appendix|supporting information|additional file")
_COMPANION = re.compile(r"protocol|checklist|analysis plan")


@dataclass(frozen=True)
class Opening:
    """A PDF's first pages and their margins, without the reference list, which names other papers."""

    pages: list[str]
    margins: str

    @classmethod
    def of(cls, markdown: str, conversion: Conversion, config: Config) -> "Opening":
        for start, end in Outline(markdown).references:
            markdown = markdown[:start] + " " * (end - start) + markdown[end:]
        page_map = conversion.page_map
        pages = [""] * max(min(config.early_pages, len(page_map.labels)), 1)
        for page, start, end in zip(
            page_map.pages, page_map.offsets, [*page_map.offsets[1:], len(markdown)], strict=False
        ):
            if page <= len(pages):
                pages[page - 1] += markdown[start:end]
        return cls([page[: config.max_page_chars] for page in pages], conversion.margin_text)

    @cached_property
    def text(self) -> str:
        return "\n".join([*self.pages, self.margins]).lower()

    @cached_property
    def words(self) -> str:
        return _words(self.text)

    def dois(self) -> list[str]:
        return list(dict.fromkeys(_DOI.findall(self.text)))

    def has_doi(self, item: Item) -> bool:
        """Whole, not as the start of a longer one. A line's end may have left a space in it."""
        doi = item.doi.lower()
        for start in re.finditer(r"10\.\d{4}", self.text) if doi else ():
            stretch = self.text[start.start() : start.start() + 2 * len(doi)]
            found = re.match(rf"(?: ?\S){{{len(doi)}}}(?![a-z0-9])", stretch)
            if found and found[0].replace(" ", "") == doi:
                return True
        return False

    def title_score(self, item: Item) -> float:
        """From 0 to 100."""
        title = _words(item.title).replace(" ", "")
        return fuzz.partial_ratio(title[:200], self.words.replace(" ", "")) if 0 < len(title) < len(self.words) else 0

    def has_author(self, item: Item) -> bool:
        first_page = _words(f"{self.pages[0]} {self.margins}")
        names = (_words(surname) for surname in item.surnames[:3])
        return any(name.strip() and (name if name.isascii() else name.strip()) in first_page for name in names)

    def has_year(self, item: Item) -> bool:
        return bool(item.year) and item.year in self.words

    def status(self, item: Item) -> IdentityStatus:
        if self.has_doi(item):
            return "verified"
        title_score, is_long = self.title_score(item), len(_words(item.title).replace(" ", "")) >= 30
        if title_score >= SAME_TITLE and (is_long or self.has_year(item) or self.has_author(item)):
            return "verified"
        return "possible_mismatch" if title_score < OTHER_TITLE and self._is_another_paper(item) else "unverified"

    def _is_another_paper(self, item: Item) -> bool:
        """Lacking the item's title is not enough: so do a supplement and a translation."""
        first_page, has_author = self.pages[0], self.has_author(item)
        own_title = _OWN_TITLE.search(first_page)
        heading = fold(own_title[1] if own_title else "")
        if _SUPPLEMENT.search(fold(first_page[:200])) or _script(item.title) != _script(first_page):
            return False
        if _DOI.search(f"{first_page} {self.margins}"):
            return bool(item.doi) or (bool(item.surnames) and not has_author)
        if _COMPANION.search(heading):
            return False
        telling = telling_pieces(item.title)
        shared = sum(piece in self.words for piece in telling)
        is_title = len(heading.encode("utf-8", "replace")) >= 25
        return is_title and bool(item.surnames) and not has_author and shared < 0.5 * len(telling)


def check_identity(attachment: Attachment, markdown: str, conversion: Conversion, config: Config) -> IdentityStatus:
    item = attachment.item
    keys = {key.strip().upper() for key in config.manually_accepted_attachment_keys}
    files = {
        (m.attachment_key.strip().upper(), normalize_name(m.source_name)) for m in config.manually_accepted_mappings
    }
    if item.attachment_key in keys or (item.attachment_key, normalize_name(attachment.file_name)) in files:
        return "manual_accepted"
    return Opening.of(markdown, conversion, config).status(item) if item.parent_key and markdown else "unverified"


def telling_pieces(title: str) -> list[str]:
    """Its long words, or in a script without spaces each three characters."""
    pieces = []
    for word in normal_title(title).split():
        if re.search(f"[{UNSPACED}]", word):
            pieces += [word[i : i + 3] for i in range(len(word) - 2)]
        elif len(word) > 4:
            pieces.append(_words(word))
    return pieces


def _words(text: str) -> str:
    return f" {_NOT_WORDS.sub(' ', fold(text)).strip()} "


def _script(text: str) -> str:
    scripts = Counter(unicodedata.name(c, "?").split()[0] for c in text[:600] if c.isalpha())
    return max(scripts, key=scripts.__getitem__, default="")
