"""The verdict on two records: what joins them, what keeps them apart, and what leaves a doubt."""

from citeproof.rules.dedup.entries import Entry, same_first_author, same_team, same_year
from citeproof.rules.dedup.sources import (
    FRONT_PAGES,
    next_page,
    pages_overlap,
    same_issue,
    same_journal,
    same_pages,
    same_volume,
)
from citeproof.rules.dedup.titles import Likeness, extra_number, likeness, other_number, plainly_english

RULES = (
    "doi",
    "pmid",
    "title_year_author",
    "title_journal_pages",
    "similar_title_year_author",
    "title_year_journal",
    "author_journal_pages",
)
"""The names in `matched_on`, strongest first."""


def matches(a: Entry, b: Entry, shared_dois: frozenset[str]) -> list[str]:
    """The rules that join the two unless a guard objects. `shared_dois` are known to cover several papers."""
    alike = _likeness(a, b)
    rules = []
    if _same(a.doi, b.doi) and (a.doi not in shared_dois or _same_abstract(a, b, alike)):
        rules.append("doi")
    if _same(a.pmid, b.pmid):
        rules.append("pmid")
    if alike is Likeness.SAME and (a.title.long or b.title.long) and same_year(a, b) and _same(a.author, b.author):
        rules.append("title_year_author")
    if not rules and (near := _near_match(a, b, alike)):
        rules.append(near)
    return rules


def _same_abstract(a: Entry, b: Entry, alike: Likeness | None) -> bool:
    """Among the papers that share one DOI."""
    if alike is Likeness.SHORTENED:
        return bool(same_first_author(a, b))
    return alike is not None and alike >= Likeness.RESPELLED and same_team(a, b) is not False


def _near_match(a: Entry, b: Entry, alike: Likeness | None) -> str | None:
    if False in (_same(a.doi, b.doi), _same(a.pmid, b.pmid)) or a.title.kinds != b.title.kinds:
        return None
    ours, theirs = a.source, b.source
    volume, pages, journal = same_volume(ours, theirs), same_pages(ours, theirs), same_journal(ours, theirs)
    author, year, long = same_first_author(a, b), same_year(a, b), a.title.long and b.title.long
    # Proceedings have no volume; there the year and a whole range of pages stand in for it.
    placed = (volume or (volume is None and year and _same_range(a, b))) and pages and journal is not False
    if alike is not None and alike >= Likeness.RESPELLED:
        # Several letters about one paper share its title and their page, but not their authors.
        if placed and (same_team(a, b) or (long and (author is None or _same_range(a, b)))):
            return "title_journal_pages"
        if author and long and volume and journal and pages_overlap(ours, theirs):
            return "title_journal_pages"
        if author and year and (long or (journal and (volume or pages))):
            return "similar_title_year_author"
        issue = same_issue(ours, theirs) or (ours.supplement and theirs.supplement)
        if author is None and year and long and journal and volume and issue:
            return "title_year_journal"
    elif placed and author and year is not False:
        # One author often has two abstracts on one page, under related titles.
        erratum = alike is Likeness.RELATED and "erratum" in a.title.kinds
        if _same_range(a, b) or alike is Likeness.SHORTENED or erratum:
            return "author_journal_pages"
    return None


def obstacle(a: Entry, b: Entry) -> str | None:
    """Positive evidence that these are different papers, as a reviewer would be told it."""
    alike = _likeness(a, b)
    if _same(a.doi, b.doi) or _same(a.pmid, b.pmid):
        return None if alike is None else _despite_identifier(a, b, alike)
    return (None if alike is None else _in_titles(a, b, alike)) or _in_sources(a, b)


def _despite_identifier(a: Entry, b: Entry, alike: Likeness) -> str | None:
    pages, team = same_pages(a.source, b.source), same_team(a, b)
    if alike >= Likeness.RESPELLED:
        return "different authors and pages" if team is False and pages is False else None
    if _same(a.pmid, b.pmid):
        return "different titles and authors" if alike is Likeness.UNRELATED and team is False else None
    if alike is Likeness.UNRELATED:
        return "different titles" if _other_papers(a, b) else None
    if other_number(a.title, b.title):
        return "the titles differ in a number"
    kinds = (a.title.kinds ^ b.title.kinds) & {"erratum", "retraction", "reply", "comment"}
    if kinds and not (pages and team):
        return f"only one title marks it as {_a(min(kinds))}"
    if alike is Likeness.RELATED and _shares_pages(a, b) and not _same_range(a, b):
        return "differently worded abstracts in one supplement"
    if alike is Likeness.RELATED and team is False:
        return "different titles and authors"
    return None


def _other_papers(a: Entry, b: Entry) -> bool:
    """Unrelated titles may be translations of each other, so they need a second witness."""
    if False in (same_team(a, b), same_pages(a.source, b.source), _same(a.pmid, b.pmid)):
        return True
    if a.title.translated or b.title.translated:
        return False
    return _shares_pages(a, b) or (plainly_english(a.title) and plainly_english(b.title))


def _in_titles(a: Entry, b: Entry, alike: Likeness) -> str | None:
    if alike is Likeness.UNRELATED:
        return "different titles" if _other_papers(a, b) else None
    if other_number(a.title, b.title):
        return "the titles differ in a number or sign"
    if a.title.recurring and b.title.recurring and _same(a.doi, b.doi) is False:
        return "different DOIs for a title that journals reuse"
    if alike is Likeness.SAME or same_pages(a.source, b.source):
        return None
    kinds = a.title.kinds ^ b.title.kinds
    if _same(a.doi, b.doi) is not False:
        kinds -= {"protocol", "update"}  # These words are often lost with a subtitle.
    if kinds:
        return f"only one title marks it as {_a(min(kinds))}"
    return None


def _in_sources(a: Entry, b: Entry) -> str | None:
    ours, theirs = a.source, b.source
    volume, pages, journal = same_volume(ours, theirs), same_pages(ours, theirs), same_journal(ours, theirs)
    two_dois = _same(a.doi, b.doi) is False
    if pages is False and (volume is False or not next_page(ours, theirs) or not same_first_author(a, b)):
        return "different pages"
    if two_dois and not pages and ours.first_page and theirs.first_page:
        return "different pages"
    # Agreeing pages outweigh one slip elsewhere, except the first few, where every issue prints its editorial.
    telling = pages and ours.first_page > FRONT_PAGES and not two_dois
    if volume is False and not (telling and journal is not False and same_year(a, b)):
        return "different volumes"
    if same_issue(ours, theirs) is False and not telling:
        return "different issues"
    if journal is False and not (telling or (volume and not two_dois) or (volume and pages)):
        return "different journals"
    if two_dois and _same(a.pmid, b.pmid) is False and a.title.key and b.title.key:
        return "different DOIs and PMIDs"
    return None


def suspicion(a: Entry, b: Entry, crowded_dois: frozenset[str]) -> tuple[float, str] | None:
    """For two records left apart: how likely they are one paper all the same, and what they have in common."""
    alike, author, year = _likeness(a, b), same_first_author(a, b), same_year(a, b)
    ours, theirs = a.source, b.source
    placed = same_volume(ours, theirs) and same_pages(ours, theirs) and same_journal(ours, theirs) is not False
    long = a.title.long and b.title.long
    collection = a.doi in crowded_dois or _shares_pages(a, b)
    if _same(a.pmid, b.pmid):
        common = "the same PMID"
    elif _same(a.doi, b.doi) and (alike is not Likeness.UNRELATED or author or not collection):
        common = "the same DOI"
    elif (a.title.recurring or not long) and False in (same_volume(ours, theirs), same_issue(ours, theirs)):
        return None
    elif alike is Likeness.SAME and (long or author or placed):
        common = "the same title"
    elif alike is Likeness.RESPELLED and (long or author or placed):
        common = "nearly the same title"
    elif author and placed:
        common = "the same first author, volume and page"
    elif author and year and alike and long and not _in_sources(a, b) and not extra_number(a.title, b.title):
        common = "similar titles with the same year and first author"
    else:
        return None
    return agreement(a, b), f"{common}, but {obstacle(a, b) or _shortfall(a, b, alike)}"


def _shortfall(a: Entry, b: Entry, alike: Likeness | None) -> str:
    year, author = same_year(a, b), same_first_author(a, b)
    findings = (
        (_same(a.doi, b.doi) and alike is not Likeness.SAME, "that DOI covers several papers"),
        (bool(matches(a, b, frozenset())), "one of them also matches a different paper"),
        (year is False, "different years"),
        (author is False, "different first authors"),
        (_same(a.doi, b.doi) is False, "different DOIs"),
        (alike is not None and alike < Likeness.RESPELLED, "the wording of the titles differs"),
        (alike is None, "one has no title"),
        (year is None, "a year is missing"),
        (author is None, "a first author is missing"),
    )
    return next((reason for found, reason in findings if found), "too little else to go by")


def agreement(a: Entry, b: Entry) -> float:
    """Fields that agree less fields that disagree, for ranking."""
    alike = _likeness(a, b)
    sources = (compare(a.source, b.source) for compare in (same_volume, same_issue, same_pages, same_journal))
    findings = (_same(a.doi, b.doi), _same(a.pmid, b.pmid), same_year(a, b), same_first_author(a, b), *sources)
    return sum(1 if found else -2 for found in findings if found is not None) + (0 if alike is None else alike - 1)


def _likeness(a: Entry, b: Entry) -> Likeness | None:
    return likeness(a.title, b.title) if a.title.key and b.title.key else None


def _same(a: str, b: str) -> bool | None:
    return a == b if a and b else None


def _same_range(a: Entry, b: Entry) -> bool:
    """Three or more pages, which two papers cannot both fill unless each is paged from 1."""
    start = max(a.source.first_page, b.source.first_page)
    return start > 1 and a.source.last_page == b.source.last_page > start + 1


def _shares_pages(a: Entry, b: Entry) -> bool:
    return a.source.supplement or b.source.supplement


def _a(kind: str) -> str:
    return f"an {kind}" if kind[0] in "aeiou" else f"a {kind}"
