"""Checks of a draft that need no review."""

from collections.abc import Sequence

from citeproof.model.manuscript import AmbiguousCitation, CitationResolution, ProseAdvice, ProseIssue, ShownPaper
from citeproof.review.results import Cap
from citeproof.rules.dedup import Record
from citeproof.rules.manuscript.citation_syntax import find_mentions
from citeproof.rules.manuscript.citations import Work, resolve
from citeproof.rules.manuscript.prose import prose_issues

_CANDIDATES_SHOWN = 10
_TITLE_CHARACTERS_SHOWN = 300
_DIGITS_IN_A_YEAR = 4


def resolve_citations(draft: str, papers: Sequence[Record]) -> CitationResolution:
    """Match a draft's author-year and DOI citations with a list of papers, and name the papers never cited."""
    mentions = find_mentions(draft)
    works = [Work(paper.authors or paper.first_author, paper.year, paper.doi) for paper in papers]
    found = resolve(mentions, works)
    cap = Cap()
    return {
        "citations_found": found.resolved + len(found.ambiguous) + len(found.unresolved),
        "resolved": found.resolved,
        "ambiguous": [_ambiguous(str(mention), indices, papers) for mention, indices in cap(found.ambiguous)],
        "unresolved": [str(mention) for mention in cap(found.unresolved)],
        "orphan_papers": [_shown_paper(index, papers) for index in cap(found.uncited)],
        "doi_citations_checked": len(mentions.dois),
        "dois_not_in_papers": cap(found.unknown_dois),
        "numeric_citations_found": mentions.numeric,
        "truncated": cap.truncated,
        "note": "A resolved citation points at a paper in the list. Whether that paper bears it out was not checked.",
    }


def _ambiguous(citation: str, indices: Sequence[int], papers: Sequence[Record]) -> AmbiguousCitation:
    return {
        "citation": citation,
        "candidate_count": len(indices),
        "candidates": [_shown_paper(index, papers) for index in indices[:_CANDIDATES_SHOWN]],
    }


def _shown_paper(index: int, papers: Sequence[Record]) -> ShownPaper:
    paper = papers[index]
    return {
        "index": index,
        "title": paper.title[:_TITLE_CHARACTERS_SHOWN],
        "year": _shown_year(paper.year),
        "doi": paper.doi or None,
    }


def _shown_year(year: str) -> int | str | None:
    """Return a plain year as a number, and anything else, such as `2020a`, as it was given."""
    if len(year) == _DIGITS_IN_A_YEAR and year.isdecimal():
        return int(year)
    return year or None


def lint_prose(draft: str) -> ProseAdvice:
    """Give advice on a Markdown draft's style."""
    issues: list[ProseIssue] = [{"code": code, "note": note} for code, note in prose_issues(draft)]
    return {"issues": issues, "issue_count": len(issues), "advisory": True}
