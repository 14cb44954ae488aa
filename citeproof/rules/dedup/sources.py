"""Where a record was published, and whether two such places can be the same.

Every comparison gives True, False, or None when a record does not say.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from citeproof.rules.dedup.records import Record
from citeproof_shared.folding import fold, normal_title

FRONT_PAGES = 20
"""Page numbers up to this recur in every issue and every separately paged paper, so they say little."""
_SUPPLEMENT = re.compile(r"suppl|abstr|meeting|\bconference:|congress", re.IGNORECASE)
_SUPPLEMENT_NUMBER = re.compile(r"suppl[a-z]*[. _]*(\d+)", re.IGNORECASE)
_JOURNAL_NOTE = re.compile(r"\bconference:.*|\([^()]*\)|\[[^\[\]]*\]", re.IGNORECASE)
_JOURNAL_FILLERS = re.compile(
    r"\b(?:the|of|and|for|in|on|de|la|le|des|du|et|der|und|fur|di|y|amp|annual|\d+(?:st|nd|rd|th)|\d{4})\b"
)
# Spreadsheets turn `3-10` into a date and a long number into `1.2E+06`; some exports lose the first page: `Suppl-6`.
_GARBLED_PAGES = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|\de\+\d|^[a-z]+-\d+$")
_PAGES = re.compile(r"([a-z]*)(\d{1,12})([a-z]?)(?:\s*[-‐‑‒–—−]+\s*[a-z]*(\d{1,12}))?")
_ARTICLE_NUMBER = re.compile(r"[a-rt-z]\d{3,}")
_VOLUME = re.compile(r"(?:vol(?:ume)?\.? ?)?0*(\d+)(?![\d)])")
_ISSUE = re.compile(r"(?:no\.? ?|issue )?0*(\d+)(?: ?[-/–] ?0*(\d+))?")


@dataclass(frozen=True, slots=True, order=True)
class Source:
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
    volume = _VOLUME.match(record.volume.strip().lower())
    issue = _ISSUE.fullmatch(record.issue.strip().lower())
    prefix, first, last = _pages(record.pages)
    marked = _SUPPLEMENT.search(f"{record.journal} {record.volume} {record.issue}")
    numbered = _SUPPLEMENT_NUMBER.search(f"{record.volume} {record.issue}")
    article_number = _ARTICLE_NUMBER.fullmatch(record.pages.strip()) is not None
    return Source(
        volume=volume[1] if volume else "",
        first_page=first,
        last_page=last,
        page_prefix=prefix,
        article_number=article_number,
        issues=tuple(filter(None, issue.groups())) if issue else (),
        supplement_number=numbered[1] if numbered else "",
        journal=_journal(record.journal[:300]),
        supplement=bool(marked) or (prefix in ("s", "a") and not article_number),
    )


def _pages(raw: str) -> tuple[str, int, int]:
    text = fold(raw.strip()[:100])
    if _GARBLED_PAGES.search(text) or not (found := _PAGES.search(text)):
        return "", 0, 0
    if text[found.end() :][:1].isdigit():  # In `13S22`, either number may be the page.
        return "", 0, 0
    first, last = found[2], found[4] or ""
    end = int(first[: max(0, len(first) - len(last))] + last)
    return found[1].removeprefix("pp") or found[3], int(first), end if last and end != int(first) else 0


@lru_cache(maxsize=4096)
def _journal(raw: str) -> tuple[str, ...]:
    if "://" in raw:
        return ()
    return tuple(_JOURNAL_FILLERS.sub(" ", normal_title(_JOURNAL_NOTE.sub(" ", raw))).split())


def same_volume(a: Source, b: Source) -> bool | None:
    if not a.volume or not b.volume:
        return None
    if a.volume == b.volume:
        return True
    # Some exports put the number of the supplement where the volume belongs.
    return None if a.volume == b.supplement_number or b.volume == a.supplement_number else False


def same_issue(a: Source, b: Source) -> bool | None:
    if not a.issues or not b.issues:
        return None
    if not set(a.issues).isdisjoint(b.issues):
        return True
    # Others put the article number where the issue belongs.
    misplaced = any(
        not x.first_page and y.first_page > 12 and str(y.first_page) in x.issues for x, y in ((a, b), (b, a))
    )
    return None if misplaced or _shifted(a, b) or _shifted(b, a) else False


def _shifted(a: Source, b: Source) -> bool:
    """Whether `a` holds the volume and the issue of `b`, each one field too far along."""
    return not a.volume and a.issues == (b.volume,) and (str(a.first_page),) == b.issues


def same_pages(a: Source, b: Source) -> bool | None:
    if not a.first_page or not b.first_page or _shifted(a, b) or _shifted(b, a):
        return None
    if a.first_page == b.first_page or (a.last_page > FRONT_PAGES and a.last_page == b.last_page):
        return True
    if pages_overlap(a, b) or _numbered_otherwise(a, b) or _numbered_otherwise(b, a):
        return None
    return False


def pages_overlap(a: Source, b: Source) -> bool:
    start, end = max(a.first_page, b.first_page), min(a.last_page or a.first_page, b.last_page or b.first_page)
    return start <= end and a.page_prefix == b.page_prefix and min(a.first_page, b.first_page) > FRONT_PAGES


def next_page(a: Source, b: Source) -> bool:
    """Two single pages in a row: an abstract that runs over, or one printed twice."""
    single = not a.last_page and not b.last_page and a.page_prefix == b.page_prefix
    return single and abs(a.first_page - b.first_page) == 1 and min(a.first_page, b.first_page) > FRONT_PAGES


def _numbered_otherwise(a: Source, b: Source) -> bool:
    """Whether `a` gives an article number where `b` gives its pages in print, pages 1 to N, or just N."""
    if a.supplement or a.last_page:
        return False
    if a.article_number and not b.page_prefix and not b.supplement:
        return True
    return a.first_page >= 50 and (b.first_page == 1 or (b.first_page < 50 and not b.last_page and not b.page_prefix))


def same_journal(a: Source, b: Source) -> bool | None:
    return _same_name(a.journal, b.journal) if a.journal and b.journal else None


@lru_cache(maxsize=4096)
def _same_name(a: tuple[str, ...], b: tuple[str, ...]) -> bool | None:
    """None when one name only begins the other, which may be a dropped subtitle or a sister journal."""
    if "".join(a) == "".join(b):
        return True
    short, long = sorted((a, b), key=lambda words: (len(words), words))
    if all(map(_abbreviates, short, long)):
        return len(short) == len(long) or None
    for one, other in ((a, b), (b, a)):
        if len(one[0]) > 2 and "".join(word[0] for word in other).startswith(one[0]):
            return True
    remaining = iter(long)
    return None if all(any(_abbreviates(word, other) for other in remaining) for word in short) else False


def _abbreviates(a: str, b: str) -> bool:
    """`natl` and `national`, in either order."""
    short, long = sorted((a, b), key=len)
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)
