"""Which of the papers that wait for a full-text decision the library holds, and which must be found."""

from collections.abc import Sequence

from citeproof.library import Library
from citeproof.model.screening import LibraryHoldings, PaperToFind, QueuedRecord
from citeproof.review.papers import with_all_names
from citeproof.review.records import members
from citeproof.review.results import Cap
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError


def check_holdings(
    reader: Reader, library: Library, waiting: Sequence[QueuedRecord], page: Sequence[QueuedRecord], cap: Cap
) -> LibraryHoldings:
    """Add its PDFs to each record of the page, and list the papers that have none.

    The list is of all that wait, not just this page, so that the missing papers can be looked for at once.
    """
    try:
        keys_by_paper = _attachment_keys(reader, library, waiting)
    except UserError as error:
        for record in page:
            record["in_library"] = None
            record["attachment_keys"] = []
        return {"connected": False, "note": error.message, "held_count": None, "to_find_count": None, "to_find": []}
    for record in page:
        keys = keys_by_paper[record["paper_ref"]]
        record["in_library"] = bool(keys)
        record["attachment_keys"] = keys
    missing = [_to_find(paper) for paper in waiting if not keys_by_paper[paper["paper_ref"]]]
    return {
        "connected": True,
        "note": "A paper is held if its PDF is indexed. After adding some, run `zotero-fulltext convert-new`.",
        "held_count": len(waiting) - len(missing),
        "to_find_count": len(missing),
        "to_find": cap(missing),
    }


def _attachment_keys(reader: Reader, library: Library, papers: Sequence[QueuedRecord]) -> dict[str, list[str]]:
    """Return the keys of each paper's PDFs, by its paper_ref. The library is asked once, for every record of each."""
    paper_refs = []
    names = []
    for paper in papers:
        for ref in _own_refs(reader, paper):
            try:
                names.append(with_all_names(reader, ref))
            except UserError:
                # A name that fits several records, or a withdrawn one, must not stop the whole queue.
                continue
            paper_refs.append(paper["paper_ref"])
    keys_by_paper: dict[str, list[str]] = {paper["paper_ref"]: [] for paper in papers}
    for paper_ref, keys in zip(paper_refs, library.holdings(names), strict=True):
        known_keys = keys_by_paper[paper_ref]
        known_keys += [key for key in keys if key not in known_keys]
    return keys_by_paper


def _own_refs(reader: Reader, paper: QueuedRecord) -> list[PaperRef]:
    """Return a reference to each of the paper's records, or its paper_ref if it has none."""
    if paper["record_id"] is None:
        return [PaperRef.parse(paper["paper_ref"])]
    return [PaperRef("record", str(record["id"])) for record in members(reader, paper["record_id"])]


def _to_find(paper: QueuedRecord) -> PaperToFind:
    return {
        "paper_ref": paper["paper_ref"],
        "title": paper["title"],
        "year": paper.get("year"),
        "doi": paper.get("doi"),
    }
