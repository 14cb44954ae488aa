"""Whether a PDF is the paper that a Zotero item describes. The answer is a warning, never a reason to skip."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz

from citeproof_shared.folding import DOI_PREFIX, UNSPACED, fold, normal_title, normalize_name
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
SAME_TITLE = 88
"""From this title score on, the PDF shows the item's title."""
OTHER_TITLE = 70
"""Below this title score, it does not."""

_COMPARED_TITLE_CHARS = 200
_LONG_TITLE_CHARS = 30  # A shorter title may occur by chance, so it needs the year or an author too.
_MIN_TITLE_BYTES = 25  # In UTF-8, since scripts of several bytes a character have shorter titles.
_COMPARED_AUTHORS = 3
_SUPPLEMENT_WITHIN_CHARS = 200
_SCRIPT_SAMPLE_CHARS = 600
_LONG_WORD_CHARS = 5

_NOT_WORDS = re.compile(r"<sup>[^<]*</sup>|</?sub>|[\W_]+")
_DOI_START = re.compile(DOI_PREFIX)
# In Markdown a DOI ends at a space, a cell's border or a tag, and without the punctuation that follows it.
_DOI = re.compile(rf"\b{DOI_PREFIX}/[^\s|<]*[^\s|<.,;)\]]")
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
        """Return as much of a converted paper as the config says to compare."""
        for start, end in Outline(markdown).references:
            markdown = markdown[:start] + " " * (end - start) + markdown[end:]
        page_map = conversion.page_map
        page_count = max(min(config.early_pages, len(page_map.labels)), 1)
        pages = [""] * page_count
        ends = [*page_map.offsets[1:], len(markdown)]
        for page, start, end in zip(page_map.pages, page_map.offsets, ends, strict=False):
            if page <= page_count:
                pages[page - 1] += markdown[start:end]
        return cls([page[: config.max_page_chars] for page in pages], conversion.margin_text)

    @cached_property
    def text(self) -> str:
        """Return the pages and the margins in lower case."""
        return "\n".join([*self.pages, self.margins]).lower()

    @cached_property
    def words(self) -> str:
        """Return the same as folded words, each between spaces."""
        return _words(self.text)

    def dois(self) -> list[str]:
        """Return each DOI once, in the order in which they occur."""
        return list(dict.fromkeys(_DOI.findall(self.text)))

    def has_doi(self, item: Item) -> bool:
        """Return whether the item's DOI occurs whole, and not as the start of a longer one.

        A line's end may have left a space in it.
        """
        doi = item.doi.lower()
        if not doi:
            return False
        as_many_characters = re.compile(rf"(?: ?\S){{{len(doi)}}}(?![a-z0-9])")
        prefix = _DOI_START.search(self.text)
        while prefix:
            start = prefix.start()
            found = as_many_characters.match(self.text, start, start + 2 * len(doi))
            if found and found[0].replace(" ", "") == doi:
                return True
            # A DOI may start within what looked like a prefix, as after the date in `21.10.2014.10.1136/...`.
            prefix = _DOI_START.search(self.text, start + 1)
        return False

    def title_score(self, item: Item) -> float:
        """Return how well the item's title is found, from 0 to 100."""
        title = _letters(item.title)
        if not 0 < len(title) < len(self.words):
            return 0
        return fuzz.partial_ratio(title[:_COMPARED_TITLE_CHARS], self.words.replace(" ", ""))

    def has_author(self, item: Item) -> bool:
        """Return whether one of the item's first authors is named on the first page or in the margins."""
        first_page = _words(f"{self.pages[0]} {self.margins}")
        for surname in item.surnames[:_COMPARED_AUTHORS]:
            as_word = _words(surname)
            # Other scripts may set no spaces around a name.
            sought = as_word if as_word.isascii() else as_word.strip()
            if sought.strip() and sought in first_page:
                return True
        return False

    def has_year(self, item: Item) -> bool:
        """Return whether the item has a year, and it occurs."""
        return bool(item.year) and item.year in self.words

    def status(self, item: Item) -> IdentityStatus:
        """Return whether this is the item's paper, may be another one, or cannot be told."""
        if self.has_doi(item):
            return "verified"
        title_score = self.title_score(item)
        if title_score >= SAME_TITLE:
            is_long = len(_letters(item.title)) >= _LONG_TITLE_CHARS
            if is_long or self.has_year(item) or self.has_author(item):
                return "verified"
        if title_score < OTHER_TITLE and self._is_another_paper(item):
            return "possible_mismatch"
        return "unverified"

    def _is_another_paper(self, item: Item) -> bool:
        """Return whether there is a sign of another paper. A supplement and a translation lack the title too."""
        first_page = self.pages[0]
        if _SUPPLEMENT.search(fold(first_page[:_SUPPLEMENT_WITHIN_CHARS])):
            return False
        if _script(item.title) != _script(first_page):
            return False
        lacks_authors = bool(item.surnames) and not self.has_author(item)
        if _DOI.search(f"{first_page} {self.margins}"):
            return bool(item.doi) or lacks_authors
        if not lacks_authors or not _has_title_of_a_paper(first_page):
            return False
        pieces = distinctive_words(item.title)
        shared = sum(piece in self.words for piece in pieces)
        return shared < len(pieces) / 2


def check_identity(attachment: Attachment, markdown: str, conversion: Conversion, config: Config) -> IdentityStatus:
    """Return whether the converted PDF is its item's paper. The user's word in the config outranks the text."""
    if _is_accepted_by_user(attachment, config):
        return "manual_accepted"
    if not attachment.item.parent_key or not markdown:
        return "unverified"
    return Opening.of(markdown, conversion, config).status(attachment.item)


def _is_accepted_by_user(attachment: Attachment, config: Config) -> bool:
    key = attachment.item.attachment_key
    if any(accepted.strip().upper() == key for accepted in config.manually_accepted_attachment_keys):
        return True
    for mapping in config.manually_accepted_mappings:
        is_for_key = mapping.attachment_key.strip().upper() == key
        if is_for_key and normalize_name(mapping.source_name) == normalize_name(attachment.file_name):
            return True
    return False


def distinctive_words(title: str) -> list[str]:
    """Return the title's long words, or in a script without spaces each run of three characters."""
    pieces = []
    for word in normal_title(title).split():
        if re.search(f"[{UNSPACED}]", word):
            pieces += [word[i : i + 3] for i in range(len(word) - 2)]
        elif len(word) >= _LONG_WORD_CHARS:
            pieces.append(_words(word))
    return pieces


def _has_title_of_a_paper(page: str) -> bool:
    """Return whether the page has a title, and not that of a protocol or a checklist that goes with a paper."""
    heading = _OWN_TITLE.search(page)
    if not heading:
        return False
    title = fold(heading[1])
    return len(title.encode("utf-8", "replace")) >= _MIN_TITLE_BYTES and not _COMPANION.search(title)


def _words(text: str) -> str:
    """Return the folded words with a space on either side of each, so that a search finds only whole words."""
    words = _NOT_WORDS.sub(" ", fold(text)).strip()
    return f" {words} "


def _letters(text: str) -> str:
    return _words(text).replace(" ", "")


def _script(text: str) -> str:
    """Return the script of most of the first letters, such as `LATIN`."""
    names = [unicodedata.name(letter, "?") for letter in text[:_SCRIPT_SAMPLE_CHARS] if letter.isalpha()]
    scripts = Counter(name.split()[0] for name in names)
    return max(scripts, key=scripts.__getitem__, default="")
