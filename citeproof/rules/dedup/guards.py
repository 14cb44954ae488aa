"""Find positive evidence that two records are different papers, which overrules any match.

Each reason is worded as a reviewer is told it.
"""

from citeproof.rules.dedup.books import are_parts_of_a_book
from citeproof.rules.dedup.damage import agree_in_most_fields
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
    either_is_supplement,
    is_cochrane_review,
    next_page,
    same_extent,
    same_issue,
    same_journal,
    same_page_range,
    same_pages,
    same_volume,
)
from citeproof.rules.dedup.titles import (
    Likeness,
    opposite_signs,
    other_number,
    plainly_english,
    same_signs,
    seem_in_two_languages,
)

_KINDS_ABOUT_ANOTHER_PAPER = frozenset(["erratum", "retraction", "reply", "comment"])
_KINDS_LOST_WITH_SUBTITLE = frozenset(["protocol", "update"])
"""These words often stand in a subtitle, which a database may drop."""


def obstacle(a: Entry, b: Entry) -> str | None:
    """Return why these are different papers, or None if nothing shows that they are."""
    titles = title_likeness(a, b)
    shares_identifier = same_doi(a, b) or same_pmid(a, b)
    if titles is None:
        return None if shares_identifier else obstacle_in_sources(a, b)
    if shares_identifier:
        return _obstacle_despite_identifier(a, b, titles) or _obstacle_in_book(a, b, titles)
    if reason := _obstacle_in_titles(a, b, titles):
        return reason
    if _are_versions_of_a_review(a, b):
        return "they may be two versions of a Cochrane review"
    reason = obstacle_in_sources(a, b)
    if reason and agree_in_most_fields(a, b):
        return None
    return reason


def _are_versions_of_a_review(a: Entry, b: Entry) -> bool:
    if not is_cochrane_review(a.source) and not is_cochrane_review(b.source):
        return False
    return False in (same_year(a, b), same_doi(a, b), same_pmid(a, b))


def _obstacle_despite_identifier(a: Entry, b: Entry, titles: Likeness) -> str | None:
    """Return why two records with the same DOI or PMID are different papers all the same."""
    if not same_pmid(a, b) and opposite_signs(a.title, b.title):
        return "the titles differ in a sign"
    if titles >= Likeness.RESPELLED:
        if same_team(a, b) is False and same_pages(a.source, b.source) is False:
            return "different authors and pages"
        return None
    if same_pmid(a, b):
        if titles is Likeness.UNRELATED and same_team(a, b) is False:
            return "different titles and authors"
        return None
    if titles is Likeness.UNRELATED:
        return _obstacle_in_unrelated_titles(a, b)
    return _obstacle_in_related_titles(a, b, titles)


def _obstacle_in_book(a: Entry, b: Entry, titles: Likeness) -> str | None:
    """Return why two records with the same DOI, and titles that are at least related, are different chapters."""
    if titles is Likeness.UNRELATED or same_pmid(a, b) or not are_parts_of_a_book(a, b, titles):
        return None
    return "they may be different parts of one book or issue"


def _obstacle_in_related_titles(a: Entry, b: Entry, titles: Likeness) -> str | None:
    """Return why two records with the same DOI, and titles that agree in part, are different papers."""
    if other_number(a.title, b.title):
        return "the titles differ in a number"
    team = same_team(a, b)
    kinds = (a.title.kinds ^ b.title.kinds) & _KINDS_ABOUT_ANOTHER_PAPER
    if kinds and not (team and same_pages(a.source, b.source)):
        return _only_one_is(kinds)
    if titles is Likeness.SHORTENED:
        return None
    if either_is_supplement(a.source, b.source) and not same_page_range(a.source, b.source):
        return "differently worded abstracts in one supplement"
    if team is False:
        return "different titles and authors"
    return None


def _obstacle_in_unrelated_titles(a: Entry, b: Entry) -> str | None:
    return None if _may_be_translation(a, b) else "different titles"


def _may_be_translation(a: Entry, b: Entry) -> bool:
    """Return whether two unrelated titles may be one paper's, in two languages."""
    if same_team(a, b) is False or same_pages(a.source, b.source) is False or same_pmid(a, b) is False:
        return False
    if a.title.translated or b.title.translated:
        return True
    if either_is_supplement(a.source, b.source):
        return False
    if same_extent(a.source, b.source):
        return not (plainly_english(a.title) and plainly_english(b.title))
    return seem_in_two_languages(a.title, b.title)


def _obstacle_in_titles(a: Entry, b: Entry, titles: Likeness) -> str | None:
    """Return what the titles of two records with no identifier in common say against a match."""
    if titles is Likeness.UNRELATED:
        return _obstacle_in_unrelated_titles(a, b)
    if other_number(a.title, b.title):
        return "the titles differ in a number or sign"
    has_two_dois = same_doi(a, b) is False
    if has_two_dois and not same_signs(a.title, b.title):
        return "different DOIs, and the titles differ in a sign"
    if has_two_dois and a.title.recurring and b.title.recurring:
        return "different DOIs for a title that journals reuse"
    if titles is Likeness.SAME or same_pages(a.source, b.source):
        return None
    kinds = a.title.kinds ^ b.title.kinds
    if not has_two_dois:
        kinds -= _KINDS_LOST_WITH_SUBTITLE
    return _only_one_is(kinds) if kinds else None


def obstacle_in_sources(a: Entry, b: Entry) -> str | None:
    """Return what the pages, volumes, issues, journals or identifiers say against a match."""
    volume = same_volume(a.source, b.source)
    pages = same_pages(a.source, b.source)
    has_two_dois = same_doi(a, b) is False
    if not pages and _pages_differ(a, b, pages, volume, has_two_dois):
        return "different pages"

    # Agreeing pages outweigh one error elsewhere, except the first few, where every issue prints its editorial.
    pages_outweigh = pages and a.source.first_page > FRONT_PAGES and not has_two_dois
    if pages_outweigh:
        if volume is False and (same_journal(a.source, b.source) is False or not same_year(a, b)):
            return "different volumes"
        return None
    if volume is False:
        return "different volumes"
    if same_issue(a.source, b.source) is False:
        return "different issues"
    if _journals_differ(a, b, pages, volume, has_two_dois):
        return "different journals"
    if has_two_dois and same_pmid(a, b) is False and _both_have_titles(a, b):
        return "different DOIs and PMIDs"
    return None


def _pages_differ(a: Entry, b: Entry, pages: bool | None, volume: bool | None, has_two_dois: bool) -> bool:
    """Return whether pages that are not known to agree count as different."""
    if has_two_dois:
        return bool(a.source.first_page and b.source.first_page)
    if pages is None:
        return False
    may_run_over = volume is not False and next_page(a.source, b.source) and same_first_author(a, b)
    return not may_run_over


def _journals_differ(a: Entry, b: Entry, pages: bool | None, volume: bool | None, has_two_dois: bool) -> bool:
    """Return whether the journals disagree, and too little else agrees to put that down to their names."""
    if volume and (pages or not has_two_dois):
        return False
    return same_journal(a.source, b.source) is False


def _both_have_titles(a: Entry, b: Entry) -> bool:
    return bool(a.title.key and b.title.key)


def _only_one_is(kinds: frozenset[str]) -> str:
    kind = min(kinds)
    article = "an" if kind[0] in "aeiou" else "a"
    return f"only one title marks it as {article} {kind}"
