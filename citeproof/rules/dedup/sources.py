"""Read where a record was published, and decide whether two such places can be the same.

A comparison that can return None does so when a record does not say, or cannot be trusted to.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from citeproof.rules.dedup.records import Record
from citeproof_shared.folding import fold, normal_title

FRONT_PAGES = 20
"""Page numbers up to this recur in every issue and every separately paged paper, so they say little."""
_HIGHEST_USUAL_ISSUE = 12
_LOWEST_ARTICLE_NUMBER = 50
"""A single page from here up may be an article number, and a lower one may be a count of pages."""
_MIN_ACRONYM_LETTERS = 3
_MAX_JOURNAL_LENGTH = 300
_MAX_PAGES_LENGTH = 100
_NO_PAGES = ("", 0, 0)

_SUPPLEMENT = re.compile(r"suppl|abstr|meeting|\bconference:|congress", re.IGNORECASE)
_SUPPLEMENT_NUMBER = re.compile(r"suppl[a-z]*[. _]*(\d+)", re.IGNORECASE)
_SUPPLEMENT_PAGE_PREFIXES = ("s", "a")
_DIGIT_LIKE = {"s": "5", "i": "1"}
_JOURNAL_NOTE = re.compile(r"\bconference:.*|\([^()]*\)|\[[^\[\]]*\]", re.IGNORECASE)
_JOURNAL_STOP_WORD = re.compile(
    r"\b(?:the|of|and|for|in|on|de|la|le|des|du|et|der|und|fur|di|y|amp|annual|\d+(?:st|nd|rd|th)|\d{4})\b"
)
_GARBLED_PAGES = re.compile(
    r"""
    jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec  # Spreadsheets turn `3-10` into a date,
    |\de\+\d                                         # and a long number into `1.2E+06`.
    |^\d{1,4}([-/.])\d\d?\1\d{1,4}\b                 # The date may be in digits: `2021-03-10`.
    |^[a-z]+-\d+$                                    # Some exports lose the first page: `Suppl-6`.
    """,
    re.VERBOSE,
)
_PAGES = re.compile(
    r"""
    (?P<prefix>[a-z]*)(?P<first>\d{1,12})(?P<suffix>[a-z]?)  # s412 or 412s
    (?:\s*[-‐‑‒–—−]+\s*[a-z]*(?P<last>\d{1,12}))?            # -s419 or -9
    """,
    re.VERBOSE,
)
_ARTICLE_NUMBER = re.compile(r"[a-rt-z]\d{3,}")  # e1004, but not the supplement's page s104
_VOLUME = re.compile(r"(?:vol(?:ume)?\.? ?)?0*(\d+)(?![\d)]|-[a-z]{3}\b)")  # `01-Feb` was `1-2`.
_ISSUE = re.compile(r"(?:no\.? ?|issue )?0*(\d+)(?: ?[-/–] ?0*(\d+))?")


@dataclass(frozen=True, slots=True, order=True)
class Source:
    """Where a record was published. A missing value is empty, or zero."""

    volume: str
    first_page: int
    last_page: int
    """Zero unless the record gives a range."""
    page_prefix: str
    article_number: bool
    issues: tuple[str, ...]
    supplement_number: str
    journal: tuple[str, ...]
    supplement: bool
    """A supplement or a book of abstracts, where one DOI or one page may hold several papers."""


def read_source(record: Record) -> Source:
    """Return where the record was published."""
    volume = _VOLUME.match(record.volume.strip().lower())
    issue = _ISSUE.fullmatch(record.issue.strip().lower())
    page_prefix, first_page, last_page = _read_pages(record.pages)
    is_article_number = _ARTICLE_NUMBER.fullmatch(record.pages.strip()) is not None

    supplement_number = _SUPPLEMENT_NUMBER.search(f"{record.volume} {record.issue}")
    is_called_supplement = bool(_SUPPLEMENT.search(f"{record.journal} {record.volume} {record.issue} {record.pages}"))
    is_paged_as_supplement = page_prefix in _SUPPLEMENT_PAGE_PREFIXES and not is_article_number
    return Source(
        volume=volume[1] if volume else "",
        first_page=first_page,
        last_page=last_page,
        page_prefix=page_prefix,
        article_number=is_article_number,
        issues=tuple(filter(None, issue.groups())) if issue else (),
        supplement_number=supplement_number[1] if supplement_number else "",
        journal=_journal_words(record.journal[:_MAX_JOURNAL_LENGTH]),
        supplement=is_called_supplement or is_paged_as_supplement,
    )


def _read_pages(raw: str) -> tuple[str, int, int]:
    """Return the prefix and the first and last page: `s`, 412 and 419 for `S412-9`."""
    text = fold(raw.strip()[:_MAX_PAGES_LENGTH])
    if _GARBLED_PAGES.search(text):
        return _NO_PAGES
    found = _PAGES.search(text)
    if not found:
        return _NO_PAGES
    following = text[found.end() :]
    if following[:1].isdigit():  # In `13S22`, either number may be the page.
        return _NO_PAGES

    prefix, first, suffix, last = found.groups("")
    prefix = prefix.removeprefix("pp")
    if not prefix:
        prefix = suffix
    omitted_digits = max(len(first) - len(last), 0)
    first_page = int(first)
    last_page = int(first[:omitted_digits] + last)
    if last_page == first_page:
        return prefix, first_page, 0
    return prefix, first_page, last_page


@lru_cache(maxsize=4096)
def _journal_words(raw: str) -> tuple[str, ...]:
    """Return the words of a journal's name, without notes and stop words. A web address has none."""
    if "://" in raw:
        return ()
    name = normal_title(_JOURNAL_NOTE.sub(" ", raw))
    return tuple(_JOURNAL_STOP_WORD.sub(" ", name).split())


def same_volume(a: Source, b: Source) -> bool | None:
    """Return whether the volumes agree."""
    if not a.volume or not b.volume:
        return None
    if a.volume == b.volume:
        return True
    if a.volume == b.supplement_number or b.volume == a.supplement_number:
        return None  # Some exports put the number of the supplement where the volume belongs.
    return False


def same_issue(a: Source, b: Source) -> bool | None:
    """Return whether the issues agree."""
    if not a.issues or not b.issues:
        return None
    if not set(a.issues).isdisjoint(b.issues):
        return True
    if _has_article_number_as_issue(a, b) or _has_article_number_as_issue(b, a):
        return None
    if _has_shifted_fields(a, b) or _has_shifted_fields(b, a):
        return None
    return False


def _has_article_number_as_issue(a: Source, b: Source) -> bool:
    """Return whether `a` holds the article number of `b` where its issue belongs, as some exports do."""
    return not a.first_page and b.first_page > _HIGHEST_USUAL_ISSUE and str(b.first_page) in a.issues


def _has_shifted_fields(a: Source, b: Source) -> bool:
    """Return whether `a` holds the volume and the issue of `b`, each one field too far along."""
    return not a.volume and a.issues == (b.volume,) and (str(a.first_page),) == b.issues


def same_pages(a: Source, b: Source) -> bool | None:
    """Return whether the first pages agree, or else the last."""
    if not a.first_page or not b.first_page:
        return None
    if _has_shifted_fields(a, b) or _has_shifted_fields(b, a):
        return None
    if a.first_page == b.first_page or _has_misread_prefix(a, b) or _has_misread_prefix(b, a):
        return True
    if a.last_page == b.last_page and a.last_page > FRONT_PAGES:
        return True
    if pages_overlap(a, b) or _numbered_otherwise(a, b) or _numbered_otherwise(b, a):
        return None
    return False


def _has_misread_prefix(a: Source, b: Source) -> bool:
    """Return whether `a` has a digit for the letter before the page of `b`: `5212` for `S212`."""
    digit = _DIGIT_LIKE.get(b.page_prefix)
    return digit is not None and b.first_page > FRONT_PAGES and str(a.first_page) == f"{digit}{b.first_page}"


def same_page_range(a: Source, b: Source) -> bool:
    """Return whether both end on one page and share three or more.

    Two papers cannot both fill those, unless each is paged from 1.
    """
    start = max(a.first_page, b.first_page)
    return start > 1 and a.last_page == b.last_page and a.last_page > start + 1


def same_extent(a: Source, b: Source) -> bool:
    """Return whether the pages agree, and the last ones too where both give them."""
    ends_differ = a.last_page and b.last_page and a.last_page != b.last_page
    return bool(same_pages(a, b)) and not ends_differ


def pages_overlap(a: Source, b: Source) -> bool:
    """Return whether the two have a page in common, and both start after the front pages."""
    if not _have_telling_pages(a, b):
        return False
    start = max(a.first_page, b.first_page)
    return start <= _final_page(a) and start <= _final_page(b)


def next_page(a: Source, b: Source) -> bool:
    """Return whether these are two single pages in a row: an abstract that runs over, or one printed twice."""
    if a.last_page or b.last_page:
        return False
    return abs(a.first_page - b.first_page) == 1 and _have_telling_pages(a, b)


def _have_telling_pages(a: Source, b: Source) -> bool:
    """Return whether both are paged in one series, and start after the front pages."""
    return a.page_prefix == b.page_prefix and a.first_page > FRONT_PAGES and b.first_page > FRONT_PAGES


def _final_page(source: Source) -> int:
    return source.last_page if source.last_page else source.first_page


def _numbered_otherwise(a: Source, b: Source) -> bool:
    """Return whether `a` gives an article number where `b` gives its pages in print, pages 1 to N, or just N."""
    if a.supplement or a.last_page:
        return False
    if a.article_number and not b.page_prefix and not b.supplement:
        return True
    if a.first_page < _LOWEST_ARTICLE_NUMBER:
        return False
    may_be_page_count = b.first_page < _LOWEST_ARTICLE_NUMBER and not b.last_page and not b.page_prefix
    return b.first_page == 1 or may_be_page_count


def either_is_supplement(a: Source, b: Source) -> bool:
    """Return whether either is in a supplement, where one DOI or one page may hold several papers."""
    return a.supplement or b.supplement


def is_cochrane_review(source: Source) -> bool:
    """Return whether it is a Cochrane review, whose updates keep its title, authors and article number."""
    return source.page_prefix == "cd" or source.journal[:2] == ("cochrane", "database")


def same_journal(a: Source, b: Source) -> bool | None:
    """Return whether the journals agree, in full or abbreviated."""
    if not a.journal or not b.journal:
        return None
    return _same_journal_name(a.journal, b.journal)


@lru_cache(maxsize=4096)
def _same_journal_name(a: tuple[str, ...], b: tuple[str, ...]) -> bool | None:
    """Compare the words of two names.

    It returns None when one has only some of the other's words, which may be a dropped subtitle or a sister journal.
    """
    if "".join(a) == "".join(b):
        return True
    short, long = sorted((a, b), key=lambda words: (len(words), words))
    if all(map(_abbreviates, short, long)):
        return True if len(short) == len(long) else None
    if _is_acronym(a[0], b) or _is_acronym(b[0], a):
        return True
    remaining = iter(long)  # Each search goes on where the last one stopped, so the words must come in order.
    for word in short:
        if not any(_abbreviates(word, other) for other in remaining):
            return False
    return None


def _is_acronym(word: str, name: tuple[str, ...]) -> bool:
    """Return whether the word is the initials that the name begins with, as `bmj` is."""
    initials = "".join(each[0] for each in name)
    return len(word) >= _MIN_ACRONYM_LETTERS and initials.startswith(word)


def _abbreviates(a: str, b: str) -> bool:
    """Return whether either word abbreviates the other, as `natl` does `national`."""
    short, long = sorted((a, b), key=len)
    remaining = iter(long)
    return short[0] == long[0] and all(letter in remaining for letter in short)
