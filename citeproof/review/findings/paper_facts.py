"""What the review and the library know about a paper, whichever reference it goes by."""

from collections.abc import Mapping
from dataclasses import dataclass

from citeproof.library import Item, Library
from citeproof.review.papers import names_of_paper
from citeproof.review.records import members, named_records
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader


@dataclass(frozen=True)
class PaperFacts:
    """A paper's DOI, its items in Zotero, and whether it is retracted."""

    doi: str | None
    """The DOI in lower case, taken from the paper's reference, an imported record or Zotero."""
    items: list[Item]
    is_retracted: bool
    """A DOI check or Zotero has said so."""


def paper_facts(reader: Reader, library: Library | None, papers: Mapping[int, str]) -> dict[int, PaperFacts]:
    """Look up papers, which are given and returned by id. Without a library, only the review's own record counts."""
    if not papers:
        return {}
    names = [_all_names(reader, paper_id) for paper_id in papers]
    all_items = _items_by_paper(library, names)
    retracted = set(reader.column("select doi from current_doi_checks where retracted"))
    facts = {}
    for (paper_id, paper_ref), own_names, items in zip(papers.items(), names, all_items, strict=True):
        forms = [PaperRef.parse(paper_ref)]
        for name in own_names:
            forms += [name, *name.forms]
        dois = [form.value for form in forms if form.kind == "doi"]
        dois += [item.doi.lower() for item in items if item.doi]
        if retracted:
            dois += _dois_of_duplicates(reader, own_names[0])
        is_retracted = not retracted.isdisjoint(dois) or any(item.retracted for item in items)
        facts[paper_id] = PaperFacts(dois[0] if dois else None, items, is_retracted)
    return facts


def _all_names(reader: Reader, paper_id: int) -> list[PaperRef]:
    """Return a paper's name, and then those of the papers that are merged into it."""
    merged = reader.column("select id from papers where merged_into = ? order by id", paper_id)
    return [names_of_paper(reader, each) for each in (paper_id, *merged)]


def _items_by_paper(library: Library | None, names: list[list[PaperRef]]) -> list[list[Item]]:
    """Return Zotero's items under any of each paper's names. The index is opened once for all."""
    if library is None:
        return [[] for _ in names]
    found = iter(library.items([name for own_names in names for name in own_names]))
    return [[item for _ in own_names for item in next(found)] for own_names in names]


def _dois_of_duplicates(reader: Reader, name: PaperRef) -> list[str]:
    """Return the DOI of every record of a paper, since a merge can join records that have different ones."""
    if name.kind != "record":
        return []
    records = [record for kept_id in named_records(reader, name) for record in members(reader, kept_id)]
    return [record["doi"] for record in records if record["doi"]]
