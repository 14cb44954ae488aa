"""Whether a PDF is the paper that a Zotero item describes. The answer is a warning, never a reason to skip."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz

from citeproof_shared.authorship import is_any_named, name_words
from citeproof_shared.folding import DOI_PREFIX, UNSPACED, fold, normal_title, normalize_name
from zotero_fulltext.config import Config
from zotero_fulltext.index.papers import IdentityStatus
from zotero_fulltext.sources import front_matter, titles
from zotero_fulltext.sources.titles import letters, spaced_words
from zotero_fulltext.text.outline import Outline
from zotero_fulltext.text.store import Conversion
from zotero_fulltext.zotero.attachments import Attachment
from zotero_fulltext.zotero.items import Item

RULES_VERSION = 3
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
_SCRIPT_SAMPLE_CHARS = 600
_LONG_WORD_CHARS = 5

_DOI_START = re.compile(DOI_PREFIX)
# In Markdown a DOI ends at a space, a cell's border or a tag, and without the punctuation that follows it.
_DOI = re.compile(rf"\b{DOI_PREFIX}/[^\s|<]*[^\s|<.,;)\]]")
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
        if not page_map.labels:
            return cls([markdown[: config.max_page_chars]], conversion.margin_text)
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
        return spaced_words(self.text)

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
        title = letters(item.title)
        if not 0 < len(title) < len(self.words):
            return 0
        return fuzz.partial_ratio(title[:_COMPARED_TITLE_CHARS], self.words.replace(" ", ""))

    def has_author(self, item: Item) -> bool:
        """Return whether one of the item's first authors is named on the first page or in the margins."""
        first_page = spaced_words(f"{self.pages[0]} {self.margins}")
        for surname in item.surnames[:_COMPARED_AUTHORS]:
            as_word = spaced_words(surname)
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
        return _Comparison(self, item).status()


class _Comparison:
    """Weighs a PDF's title, DOI and authors against an item's.

    The title page speaks for the PDF. Its prose and its footnotes may name the item only because they cite it.
    """

    def __init__(self, opening: Opening, item: Item) -> None:
        self._opening = opening
        self._item = item
        self._names = name_words(item.surnames)
        self._title_letters = letters(item.title)[:_COMPARED_TITLE_CHARS]
        self._page = front_matter.TitlePage.among(opening.pages)

    def status(self) -> IdentityStatus:
        if self._is_notice():
            return "possible_mismatch"
        if front_matter.is_supplement(self._opening.pages[0]):
            return "verified" if self._is_item_named() else "unverified"
        if self._has_own_doi():
            return "verified"
        if self._like_title or self._front.title_score(self._item) >= SAME_TITLE:
            return self._status_with_like_title()
        if self._opening.has_doi(self._item) or self._opening.title_score(self._item) >= OTHER_TITLE:
            return self._status_when_cited()
        return "possible_mismatch" if self._is_unrelated_paper() else "unverified"

    def _is_notice(self) -> bool:
        """Return whether the PDF is an erratum, a comment or a reply, and the item is not."""
        title = self._item.title
        page = self._page
        has_title_of_notice = titles.is_notice(page.title, title)
        has_label_of_notice = any(titles.is_label_of_notice(label, title) for label in page.labels)
        if not title or not (has_title_of_notice or has_label_of_notice) or self._has_doi_in_margins:
            return False
        # A page of letters may begin with the reply to another, and an item's title may lack the word.
        is_about_item = has_title_of_notice and bool(self._like_title)
        if not is_about_item and self._has_doi_first() and self._has_own_doi():
            return False
        # Some journals bind a correction in front of the paper.
        later_pages = "\n\n".join(self._opening.pages[page.index + 1 :])
        return not any(map(self._starts_with_title, front_matter.paragraphs(later_pages)))

    def _has_own_doi(self) -> bool:
        """Return whether the PDF prints the item's DOI as its own, and nothing speaks against that."""
        if self._has_doi_first():
            return not self._has_other_authors or self._has_title_in(self._front)
        # A paper may have two DOIs, for two editions or versions.
        if not self._front.has_doi(self._item) or self._has_other_authors or self._is_other_title:
            return False
        return self._is_signed or self._has_title_in(self._front)

    def _status_with_like_title(self) -> IdentityStatus:
        """Decide on a PDF that shows the item's title, or one like it, but not the item's DOI as its own."""
        if self._is_plan_of_other and not self._has_other_doi:
            return "unverified"  # A trial's protocol is often attached as its supplement.
        if self._has_other_authors or titles.is_other_part(self._like_title, self._item.title):
            return "possible_mismatch"
        if self._has_other_doi and not self._is_signed and self._page.is_letter:
            return "possible_mismatch"
        if self._is_published_apart and (self._is_plan_of_other or self._differs_in_a_word()):
            return "possible_mismatch"
        return "verified" if self._has_title_in(self._front) else "unverified"

    def _status_when_cited(self) -> IdentityStatus:
        """Decide on a PDF that has the item's DOI or title, but perhaps only as that of another paper."""
        if self._has_doi_first():
            return "unverified"  # One DOI may cover a whole supplement of abstracts.
        if self._has_other_authors or (self._page.is_letter and not self._is_signed):
            return "possible_mismatch"
        if not _is_title_of_a_paper(self._page.title):
            # Nothing tells the front matter from the rest.
            is_other_paper = self._has_other_doi and self._opening.has_doi(self._item)
            return "verified" if self._is_item_named() and not is_other_paper else "unverified"
        is_other_paper = self._is_published_apart and not self._front.has_doi(self._item)
        return "possible_mismatch" if is_other_paper else "unverified"

    def _is_unrelated_paper(self) -> bool:
        """Return whether there is a sign of another paper. A translation lacks the title too."""
        item = self._item
        first_page = self._opening.pages[0]
        if _script(item.title) != _script(first_page):
            return False
        lacks_authors = bool(item.surnames) and not self._opening.has_author(item)
        if _DOI.search(f"{first_page} {self._opening.margins}"):
            return lacks_authors or (bool(item.doi) and not (self._is_early_version and self._is_signed))
        if not lacks_authors or not _is_title_of_a_paper(self._page.title):
            return False
        pieces = distinctive_words(item.title)
        shared = sum(piece in self._opening.words for piece in pieces)
        return shared < len(pieces) / 2

    @cached_property
    def _front(self) -> Opening:
        """The opening without what may speak of other papers."""
        pages = []
        for page in self._opening.pages:
            parts = []
            for text in front_matter.paragraphs(page):
                parts.append(text if self._starts_with_title(text) else front_matter.own_part(text))
            pages.append("\n\n".join(parts))
        return Opening(pages, self._opening.margins)

    def _starts_with_title(self, paragraph: str) -> bool:
        title = self._item.title.lower()
        start = paragraph.lstrip("# ")[: len(title)].lower()
        return bool(title) and fuzz.ratio(start, title) >= SAME_TITLE

    def _is_item_named(self) -> bool:
        return self._opening.has_doi(self._item) or self._has_title_in(self._opening)

    def _has_title_in(self, opening: Opening) -> bool:
        """Return whether this text has the item's title, and the PDF's own is not a variation of it."""
        if opening.title_score(self._item) < SAME_TITLE or self._is_other_title:
            return False
        is_long = len(self._title_letters) >= _LONG_TITLE_CHARS
        return is_long or self._opening.has_year(self._item) or self._opening.has_author(self._item)

    @cached_property
    def _like_title(self) -> str:
        """The PDF's own title with its subtitle, or nothing if it is not like the item's, as a journal's name is."""
        title = f"{self._page.title} {self._page.subtitle}"
        is_like = fuzz.partial_ratio(letters(title), self._title_letters) >= OTHER_TITLE
        return title if is_like and len(letters(title)) > len(self._title_letters) / 2 else ""

    @cached_property
    def _is_printed_exactly(self) -> bool:
        return spaced_words(self._item.title) in self._front.words

    @cached_property
    def _is_plan_of_other(self) -> bool:
        """Whether one of the two is the protocol of the study that the other reports."""
        if not self._like_title:
            return False
        if titles.is_plan(self._item.title):
            return not any(map(titles.is_plan, [self._like_title, *self._page.labels]))
        return titles.is_plan(self._like_title)

    @cached_property
    def _is_other_title(self) -> bool:
        """Whether the PDF's own title is like the item's, but says something else."""
        title = self._item.title
        if self._is_plan_of_other or titles.is_other_part(self._like_title, title):
            return True
        if not self._like_title or self._is_printed_exactly:
            return False
        return titles.replaces_a_word(self._page.title, title) and titles.replaces_a_word(self._like_title, title)

    def _differs_in_a_word(self) -> bool:
        if not self._like_title:
            return False
        if self._is_printed_exactly and not spaced_words(self._page.title).startswith(spaced_words(self._item.title)):
            return False
        return all(titles.differs_in_a_word(text, self._item.title) for text in (self._page.title, self._like_title))

    def _has_doi_first(self) -> bool:
        """Return whether the item's DOI is in the margins, or else the first in the front matter."""
        return self._has_doi_in_margins or (self._front.has_doi(self._item) and not self._has_other_doi)

    @cached_property
    def _has_doi_in_margins(self) -> bool:
        return Opening([""], self._opening.margins).has_doi(self._item)

    @cached_property
    def _has_other_doi(self) -> bool:
        """Whether the item has a DOI, and the first that the PDF gives as its own is another."""
        doi = self._item.doi.lower()
        text = "\n".join([self._opening.margins, *self._front.pages[: self._page.index + 1]])
        first = _DOI.search(text)
        if not doi or not first or self._has_doi_in_margins:
            return False
        # A line's end may have left a space in it.
        printed = text[first.start() : first.end() + len(doi)]
        return not Opening([printed], "").has_doi(self._item)

    @property
    def _is_published_apart(self) -> bool:
        """Whether the DOIs differ, and not because one is a preprint's, whose title may have changed since."""
        return self._has_other_doi and not self._is_early_version

    @cached_property
    def _is_early_version(self) -> bool:
        """Whether the PDF or the item is a preprint or an author manuscript."""
        return front_matter.is_early_version(f"{self._item.doi} {self._page.text} {self._opening.margins}".lower())

    @cached_property
    def _is_signed(self) -> bool:
        """Whether the front matter names one of the item's authors."""
        # The byline is quicker to read, and mostly enough.
        in_byline = is_any_named(self._names, set(spaced_words(self._page.byline).split()))
        return in_byline or is_any_named(self._names, set(self._front.words.split()))

    @cached_property
    def _has_other_authors(self) -> bool:
        """Whether people are known on both sides, and none of the item's is an author of the PDF."""
        if not self._names or self._is_signed:
            return False
        if _script("".join(sorted(self._names))) != _script(self._page.byline or self._page.text):
            return False
        if self._page.byline:
            return True
        is_named = is_any_named(self._names, set(self._opening.words.split()))
        return self._is_published_apart and not is_named


def check_identity(attachment: Attachment, markdown: str, conversion: Conversion, config: Config) -> IdentityStatus:
    """Return whether the converted PDF is its item's paper. The user's word in the config outranks the text."""
    if _is_accepted_by_user(attachment, config):
        return "manual_accepted"
    if not attachment.item.parent_key or not markdown:
        return "unverified"
    if attachment.item.in_folder and attachment.item.title == attachment.item.file_name and not attachment.item.doi:
        return "unverified"
    status = Opening.of(markdown, conversion, config).status(attachment.item)
    # A folder's item is made from the file, so the two cannot be different papers.
    if status == "possible_mismatch" and (attachment.item.in_folder or not presents_a_work(markdown, conversion)):
        return "unverified"
    return status


def presents_a_work(markdown: str, conversion: Conversion) -> bool:
    """Return whether a file is a work in its own right. A table of data may well name other papers and their DOIs."""
    description = conversion.description
    if description is None or conversion.page_map.labels or conversion.extraction_tool == "jats":
        return True
    if conversion.extraction_tool in ("csv", "xlsx"):
        return False
    is_described = bool(description.doi or (description.title and description.authors))
    return is_described or bool(Outline(markdown).part("abstract"))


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
            pieces.append(spaced_words(word))
    return pieces


def _is_title_of_a_paper(title: str) -> bool:
    """Return whether this is a whole title, and not that of a protocol or a checklist that goes with a paper."""
    title = fold(title)
    return len(title.encode("utf-8", "replace")) >= _MIN_TITLE_BYTES and not _COMPANION.search(title)


def _script(text: str) -> str:
    """Return the script of most of the first letters, such as `LATIN`."""
    names = [unicodedata.name(letter, "?") for letter in text[:_SCRIPT_SAMPLE_CHARS] if letter.isalpha()]
    scripts = Counter(name.split()[0] for name in names)
    return max(scripts, key=scripts.__getitem__, default="")
