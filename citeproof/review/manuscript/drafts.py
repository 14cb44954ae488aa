"""Checks of a draft that need no review."""

from collections.abc import Sequence

from citeproof.review.results import Cap
from citeproof.rules.dedup import Record
from citeproof.rules.manuscript.citation_syntax import find_mentions
from citeproof.rules.manuscript.citations import Work, resolve
from citeproof.rules.manuscript.prose import prose_issues
from citeproof.store.history import Row

_CANDIDATES_SHOWN = 10


def resolve_citations(draft: str, papers: Sequence[Record]) -> Row:
    mentions, cap = find_mentions(draft), Cap()
    found = resolve(mentions, [Work(paper.authors or paper.first_author, paper.year, paper.doi) for paper in papers])

    def shown(index: int) -> Row:
        paper = papers[index]
        year = int(paper.year) if len(paper.year) == 4 and paper.year.isdecimal() else paper.year or None
        return {"index": index, "title": paper.title[:300], "year": year, "doi": paper.doi or None}

    return {
        "citations_found": found.resolved + len(found.ambiguous) + len(found.unresolved),
        "resolved": found.resolved,
        "ambiguous": [
            {
                "citation": str(mention),
                "candidate_count": len(indices),
                "candidates": list(map(shown, indices[:_CANDIDATES_SHOWN])),
            }
            for mention, indices in cap(found.ambiguous)
        ],
        "unresolved": list(map(str, cap(found.unresolved))),
        "orphan_papers": list(map(shown, cap(found.uncited))),
        "doi_citations_checked": len(mentions.dois),
        "dois_not_in_papers": cap(found.unknown_dois),
        "numeric_citations_found": mentions.numeric,
        "truncated": cap.truncated,
        "note": "A resolved citation points at a paper in the list. Whether that paper bears it out was not checked.",
    }


def lint_prose(draft: str) -> Row:
    issues = [{"code": code, "note": note} for code, note in prose_issues(draft)]
    return {"issues": issues, "issue_count": len(issues), "advisory": True}
