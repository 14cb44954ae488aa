"""Decide whether two records are one paper although one field disagrees.

Databases and spreadsheets damage single fields. Two publications under one title, such as an abstract and its
article or a column in two issues, differ in at least two, or say too little to reach `_MIN_SUPPORT`.
"""

import re
from collections.abc import Callable

from rapidfuzz.distance import OSA

from citeproof.rules.dedup.entries import (
    Entry,
    same_doi,
    same_first_author,
    same_pmid,
    same_team,
    same_year,
    title_likeness,
)
from citeproof.rules.dedup.sources import (
    FRONT_PAGES,
    Source,
    either_is_supplement,
    same_extent,
    same_issue,
    same_journal,
    same_pages,
    same_volume,
)
from citeproof.rules.dedup.titles import Likeness, extra_number, is_specific

_MIN_SUPPORT = 5
"""So many things must agree besides the title. `_support` counts them."""
_MIN_ARTICLE_PAGES = 3
"""What is shorter may be an abstract, a letter or an erratum."""
_HIGHEST_USUAL_PAGE = 9999
_PUNCTUATION = re.compile(r"[\W_]")


def agree_in_most_fields(a: Entry, b: Entry) -> bool:
    """Return whether at most one field disagrees, in a way that damage explains, and enough others agree."""
    titles = title_likeness(a, b)
    if titles is None or titles is Likeness.UNRELATED or not _are_comparable(a, b):
        return False
    fields = {
        "title": titles >= Likeness.RESPELLED,
        "first_author": same_first_author(a, b),
        "year": same_year(a, b),
        "journal": same_journal(a.source, b.source),
        "volume": same_volume(a.source, b.source),
        "issue": same_issue(a.source, b.source),
        "pages": same_pages(a.source, b.source),
        "doi": same_doi(a, b),
    }
    disagreeing = [name for name, agrees in fields.items() if agrees is False]
    if len(disagreeing) > 1 or _support(a, b, fields) < _MIN_SUPPORT:
        return False
    return all(_MAY_BE_DAMAGED[name](a, b) for name in disagreeing)


def _are_comparable(a: Entry, b: Entry) -> bool:
    """Return whether the titles can identify a paper, and nothing marks the two as different kinds of publication."""
    if not (a.title.long and b.title.long) or a.title.recurring or b.title.recurring:
        return False
    if a.title.kinds != b.title.kinds or same_pmid(a, b) is False:
        return False
    return a.source.supplement == b.source.supplement or bool(same_pages(a.source, b.source))


def _support(a: Entry, b: Entry, fields: dict[str, bool | None]) -> int:
    """Count what speaks for one paper, besides the title."""
    evidence = (
        fields["first_author"],
        _share_coauthors(a, b),
        is_specific(a.title) and is_specific(b.title),
        fields["year"],
        # One name is often the other with a subtitle, which `same_journal` leaves open.
        a.source.journal and b.source.journal and fields["journal"] is not False,
        fields["volume"] or _is_ahead_of_print(a, b) or _is_ahead_of_print(b, a),
        fields["issue"],
        fields["pages"] and a.source.first_page > FRONT_PAGES,
    )
    return sum(map(bool, evidence))


def _share_coauthors(a: Entry, b: Entry) -> bool:
    """Return whether two or more authors are in both lists, and they are most of the shorter one."""
    shared = len(set(a.authors) & set(b.authors))
    return shared > 1 and 2 * shared > min(len(a.authors), len(b.authors))


def _is_ahead_of_print(early: Entry, printed: Entry) -> bool:
    """Return whether one is an article in print, and the other has no place yet and is of the year before."""
    has_place = early.source.volume or early.source.issues or early.source.first_page > 1
    if has_place or early.year + 1 != printed.year:
        return False
    return bool(printed.source.volume) and _is_article(printed.source)


def _is_article(source: Source) -> bool:
    return source.last_page - source.first_page + 1 >= _MIN_ARTICLE_PAGES


def _title_may_be_damaged(a: Entry, b: Entry) -> bool:
    """Two papers cannot start on one page if the first of them runs on, unless each is paged from 1."""
    if either_is_supplement(a.source, b.source) or extra_number(a.title, b.title):
        return False
    starts_alike = same_extent(a.source, b.source) and a.source.first_page > FRONT_PAGES
    return starts_alike and (_is_article(a.source) or _is_article(b.source))


def _first_author_may_be_damaged(a: Entry, b: Entry) -> bool:
    """The authors may be in another order, but a letter and its reply have different ones."""
    return bool(same_team(a, b))


def _year_may_be_damaged(a: Entry, b: Entry) -> bool:
    """A paper is often online in the year before it is printed."""
    return abs(a.year - b.year) == 1


def _journal_may_be_damaged(a: Entry, b: Entry) -> bool:
    """A name may be translated, but two journals hardly have the same volume in one year."""
    return bool(same_volume(a.source, b.source))


def _volume_may_be_damaged(a: Entry, b: Entry) -> bool:
    """Some journals have several volumes a year, so it takes the same place in them, or another field's value."""
    if same_pages(a.source, b.source) or same_issue(a.source, b.source):
        return not either_is_supplement(a.source, b.source)
    return a.source.volume in (str(b.year), *b.source.issues) or b.source.volume in (str(a.year), *a.source.issues)


def _issue_may_be_damaged(a: Entry, b: Entry) -> bool:
    """A page or two in another issue may be the erratum or the abstract of an article whose pages are not given."""
    if same_pages(a.source, b.source) or (a.source.supplement and b.source.supplement):
        return True
    paged = [source for source in (a.source, b.source) if source.first_page]
    return all(_is_article(source) or _is_electronic(source) for source in paged)


def _pages_may_be_damaged(a: Entry, b: Entry) -> bool:
    """One volume may hold an article with its abstract, its erratum or its second part, all under one title."""
    first, second = sorted((a.source, b.source), key=lambda source: source.first_page)
    runs_on = first.last_page and 0 <= second.first_page - first.last_page <= 2  # A blank page may come between.
    if runs_on or either_is_supplement(first, second):
        return False
    if _is_electronic(first) != _is_electronic(second):
        return True
    if same_issue(first, second):
        return _is_article(first) or _is_article(second)
    if not (_is_article(first) and _is_article(second)):
        return False
    is_mistyped = OSA.distance(str(first.first_page), str(second.first_page)) == 1
    return is_mistyped or first.first_page <= FRONT_PAGES


def _is_electronic(source: Source) -> bool:
    """Return whether it is numbered as papers are online, and not by its pages in print."""
    is_long_number = source.first_page > _HIGHEST_USUAL_PAGE and not source.last_page
    return source.page_prefix == "e" or source.article_number or is_long_number


def _doi_may_be_damaged(a: Entry, b: Entry) -> bool:
    """A DOI may be cut short, run into other text or lose its punctuation. One other digit makes another paper's."""
    short, long = sorted((_PUNCTUATION.sub("", a.doi), _PUNCTUATION.sub("", b.doi)), key=len)
    return long.startswith(short) and bool(same_pages(a.source, b.source))


_MAY_BE_DAMAGED: dict[str, Callable[[Entry, Entry], bool]] = {
    "title": _title_may_be_damaged,
    "first_author": _first_author_may_be_damaged,
    "year": _year_may_be_damaged,
    "journal": _journal_may_be_damaged,
    "volume": _volume_may_be_damaged,
    "issue": _issue_may_be_damaged,
    "pages": _pages_may_be_damaged,
    "doi": _doi_may_be_damaged,
}
"""For each field, whether its two values can come from one paper, given that no other field disagrees."""
