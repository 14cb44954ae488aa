"""The rules that match two records, and how well two records agree. `guards` may still keep a match apart."""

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
    pages_overlap,
    same_issue,
    same_journal,
    same_page_range,
    same_pages,
    same_volume,
)
from citeproof.rules.dedup.titles import Likeness, same_signs

RULES = (
    "doi",
    "pmid",
    "title_year_author",
    "title_journal_pages",
    "similar_title_year_author",
    "title_year_journal",
    "author_journal_pages",
    "most_fields",
)
"""The names in `matched_on`, strongest first."""

_DISAGREEMENT_WEIGHT = 2
"""A field that disagrees cancels this many that agree."""


def matches(a: Entry, b: Entry, shared_dois: frozenset[str]) -> list[str]:
    """Return the rules that join the two unless a guard objects. `shared_dois` are known to cover several papers."""
    titles = title_likeness(a, b)
    rules = []
    if same_doi(a, b) and (a.doi not in shared_dois or _same_paper_in_collection(a, b, titles)):
        rules.append("doi")
    if same_pmid(a, b):
        rules.append("pmid")
    if _has_unexplained_sign(a, b, titles):
        return rules
    if titles is Likeness.SAME and _same_year_and_author_for_long_title(a, b):
        rules.append("title_year_author")
    if rules:
        return rules
    if near_rule := _near_match(a, b, titles):
        return [near_rule]
    return ["most_fields"] if agree_in_most_fields(a, b) else []


def _has_unexplained_sign(a: Entry, b: Entry, titles: Likeness | None) -> bool:
    """Return whether the titles differ in a sign, and nothing shows that a database merely lost or changed it."""
    if titles is None or same_signs(a.title, b.title):
        return False
    return not (same_doi(a, b) or same_pmid(a, b) or same_pages(a.source, b.source))


def _same_paper_in_collection(a: Entry, b: Entry, titles: Likeness | None) -> bool:
    """Return whether these are the same one of the several papers that share a DOI."""
    if titles is None:
        return False
    if not same_signs(a.title, b.title) and not same_pages(a.source, b.source):
        return False
    if titles is Likeness.SHORTENED:
        return bool(same_first_author(a, b))
    return titles >= Likeness.RESPELLED and same_team(a, b) is not False


def _same_year_and_author_for_long_title(a: Entry, b: Entry) -> bool:
    if not (a.title.long or b.title.long) or not same_year(a, b):
        return False
    author = a.author
    return bool(author) and author == b.author


def _near_match(a: Entry, b: Entry, titles: Likeness | None) -> str | None:
    """Return the rule that joins two records that no exact rule does, if there is one."""
    if same_doi(a, b) is False or same_pmid(a, b) is False or a.title.kinds != b.title.kinds:
        return None
    if titles is None or titles < Likeness.RESPELLED:
        return "author_journal_pages" if _fits_author_journal_pages(a, b, titles) else None

    # The titles agree.
    first_author = same_first_author(a, b)
    if _fits_title_journal_pages(a, b, first_author):
        return "title_journal_pages"
    if not same_year(a, b):
        return None
    if first_author and _fits_similar_title_year_author(a, b):
        return "similar_title_year_author"
    if first_author is None and _fits_title_year_journal(a, b):
        return "title_year_journal"
    return None


def _fits_title_journal_pages(a: Entry, b: Entry, first_author: bool | None) -> bool:
    """Return whether two records whose titles agree were printed in the same place."""
    has_long_titles = a.title.long and b.title.long
    if _same_place(a, b):
        # Several letters about one paper share its title and their page, but not their authors.
        if same_team(a, b):
            return True
        if has_long_titles and (first_author is None or same_page_range(a.source, b.source)):
            return True
    if not first_author or not has_long_titles:
        return False
    return pages_overlap(a.source, b.source) and _same_journal_and_volume(a, b)


def _fits_similar_title_year_author(a: Entry, b: Entry) -> bool:
    """Return whether the title, year and first author, which agree, are enough. A short title needs a source too."""
    if a.title.long and b.title.long:
        return True
    if not same_journal(a.source, b.source):
        return False
    return bool(same_volume(a.source, b.source) or same_pages(a.source, b.source))


def _fits_title_year_journal(a: Entry, b: Entry) -> bool:
    """Return whether one issue of a journal makes up for a missing author, given that title and year agree."""
    if not (a.title.long and b.title.long and _same_journal_and_volume(a, b)):
        return False
    are_supplements = a.source.supplement and b.source.supplement
    return are_supplements or bool(same_issue(a.source, b.source))


def _fits_author_journal_pages(a: Entry, b: Entry, titles: Likeness | None) -> bool:
    """Return whether the first author and the place join two records whose titles do not agree."""
    if not _same_place(a, b) or not same_first_author(a, b) or same_year(a, b) is False:
        return False
    # One author often has two abstracts on one page, under related titles.
    is_erratum = titles is Likeness.RELATED and "erratum" in a.title.kinds
    return is_erratum or titles is Likeness.SHORTENED or same_page_range(a.source, b.source)


def _same_place(a: Entry, b: Entry) -> bool:
    """Return whether the volume and pages agree, and the journals do not disagree."""
    if not same_pages(a.source, b.source) or same_journal(a.source, b.source) is False:
        return False
    volume = same_volume(a.source, b.source)
    if volume is None:
        # Proceedings have no volume; there the year and a whole range of pages stand in for it.
        return bool(same_year(a, b)) and same_page_range(a.source, b.source)
    return volume


def _same_journal_and_volume(a: Entry, b: Entry) -> bool:
    return bool(same_volume(a.source, b.source) and same_journal(a.source, b.source))


def agreement(a: Entry, b: Entry) -> float:
    """Return a score for ranking pairs: the fields that agree, less those that disagree."""
    fields = (
        same_doi(a, b),
        same_pmid(a, b),
        same_year(a, b),
        same_first_author(a, b),
        same_volume(a.source, b.source),
        same_issue(a.source, b.source),
        same_pages(a.source, b.source),
        same_journal(a.source, b.source),
    )
    score = fields.count(True) - _DISAGREEMENT_WEIGHT * fields.count(False)
    titles = title_likeness(a, b)
    if titles is not None:
        score += titles - Likeness.RELATED
    return score
