"""Decide whether two records that were left apart are a possible duplicate, which a reviewer should compare."""

from citeproof.rules.dedup.entries import Entry, same_doi, same_first_author, same_pmid, same_year, title_likeness
from citeproof.rules.dedup.guards import obstacle, obstacle_in_sources
from citeproof.rules.dedup.pairs import agreement, matches
from citeproof.rules.dedup.sources import either_is_supplement, same_issue, same_journal, same_pages, same_volume
from citeproof.rules.dedup.titles import Likeness, extra_number, same_signs


def possible_duplicate(a: Entry, b: Entry, crowded_dois: frozenset[str]) -> tuple[float, str] | None:
    """Return a score and a reason if two records that were left apart may be one paper all the same.

    `crowded_dois` are known to name a whole collection, such as a supplement.
    """
    titles = title_likeness(a, b)
    in_common = _shared_identifier(a, b, titles, crowded_dois)
    if in_common is None:
        in_common = _shared_details(a, b, titles)
    if in_common is None:
        return None
    against = obstacle(a, b)
    if against is None:
        against = _why_not_merged(a, b, titles)
    return agreement(a, b), f"{in_common}, but {against}"


def _shared_identifier(a: Entry, b: Entry, titles: Likeness | None, crowded_dois: frozenset[str]) -> str | None:
    """Name the identifier that the two have in common. A collection's DOI alone does not count."""
    if same_pmid(a, b):
        return "the same PMID"
    if not same_doi(a, b):
        return None
    is_collection = a.doi in crowded_dois or either_is_supplement(a.source, b.source)
    if is_collection and titles is Likeness.UNRELATED and not same_first_author(a, b):
        return None
    return "the same DOI"


def _shared_details(a: Entry, b: Entry, titles: Likeness | None) -> str | None:
    """Say what else the two have in common, if it is enough to be worth a look."""
    has_long_titles = a.title.long and b.title.long
    is_common_title = a.title.recurring or not has_long_titles
    if is_common_title and _in_different_issues(a, b):
        return None

    first_author = same_first_author(a, b)
    is_same_page = _same_volume_and_page(a, b)
    if has_long_titles or first_author or is_same_page:
        if titles is Likeness.SAME:
            return "the same title"
        if titles is Likeness.RESPELLED:
            return "nearly the same title"
    if not first_author:
        return None
    if is_same_page:
        return "the same first author, volume and page"
    if has_long_titles and _similar_titles_in_one_year(a, b, titles):
        return "similar titles with the same year and first author"
    return None


def _in_different_issues(a: Entry, b: Entry) -> bool:
    return same_volume(a.source, b.source) is False or same_issue(a.source, b.source) is False


def _same_volume_and_page(a: Entry, b: Entry) -> bool:
    if not same_volume(a.source, b.source) or not same_pages(a.source, b.source):
        return False
    return same_journal(a.source, b.source) is not False


def _similar_titles_in_one_year(a: Entry, b: Entry, titles: Likeness | None) -> bool:
    """Return whether titles and years are alike, and neither the sources nor a number in a title says otherwise."""
    if titles in (None, Likeness.UNRELATED) or not same_year(a, b):
        return False
    return not obstacle_in_sources(a, b) and not extra_number(a.title, b.title)


def _why_not_merged(a: Entry, b: Entry, titles: Likeness | None) -> str:
    """Say why two records were left apart although no guard objects."""
    if same_doi(a, b) and titles is not Likeness.SAME:
        return "that DOI covers several papers"
    if matches(a, b, frozenset()):
        return "one of them also matches a different paper"
    year = same_year(a, b)
    first_author = same_first_author(a, b)
    if year is False:
        return "different years"
    if first_author is False:
        return "different first authors"
    if same_doi(a, b) is False:
        return "different DOIs"
    if titles is None:
        return "one has no title"
    if not same_signs(a.title, b.title):
        return "the titles differ in a sign"
    if titles < Likeness.RESPELLED:
        return "the wording of the titles differs"
    if year is None:
        return "a year is missing"
    if first_author is None:
        return "a first author is missing"
    return "too little else to go by"
