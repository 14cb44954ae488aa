"""What the review and the library know about a paper, whichever reference it goes by."""

from collections.abc import Mapping
from dataclasses import dataclass

from citeproof.library import Item, Library
from citeproof.review.papers import names_of_paper
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader


@dataclass(frozen=True)
class PaperFacts:
    """A paper's DOI, its items in Zotero, and whether it is retracted."""

    doi: str | None
    """It is in lower case, and comes from the reference, an imported record or Zotero."""
    items: list[Item]
    is_retracted: bool
    """A DOI check or Zotero has said so."""


def paper_facts(reader: Reader, library: Library | None, papers: Mapping[int, str]) -> dict[int, PaperFacts]:
    """Look up papers, which are given and returned by id. Without a library, only the review's own record counts."""
    if not papers:
        return {}
    names = [names_of_paper(reader, paper_id) for paper_id in papers]
    all_items = library.items(names) if library else [[] for _ in names]
    retracted = set(reader.column("select doi from current_doi_checks where retracted"))
    facts = {}
    for (paper_id, reference), name, items in zip(papers.items(), names, all_items, strict=True):
        dois = [form.value for form in (PaperRef.parse(reference), *name.forms) if form.kind == "doi"]
        dois += [item.doi.lower() for item in items if item.doi]
        doi = dois[0] if dois else None
        is_retracted = doi in retracted or any(item.retracted for item in items)
        facts[paper_id] = PaperFacts(doi, items, is_retracted)
    return facts
