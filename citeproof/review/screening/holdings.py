"""Which of the papers that wait for a full-text decision the library holds, and which must be found."""

from collections.abc import Sequence
from typing import NamedTuple

from citeproof.library import Library
from citeproof.model.screening import LibraryHoldings, PaperToFind, QueuedRecord
from citeproof.review.papers import with_all_names
from citeproof.review.records import members
from citeproof.review.results import Cap
from citeproof.review.screening.backlog import Waiting, queued_record
from citeproof.review.screening.memory import Memory, records_version
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError

_REVIEWS_REMEMBERED = 2


class _Holding(NamedTuple):
    """The keys of a paper's PDFs, and how the paper is listed if it has none."""

    attachment_keys: list[str]
    listed: PaperToFind


_known_holdings: Memory[dict[int | None, _Holding]] = Memory(_REVIEWS_REMEMBERED)


def check_holdings(
    reader: Reader, library: Library, waiting: Sequence[Waiting], page: Sequence[QueuedRecord], cap: Cap
) -> LibraryHoldings:
    """Add its PDFs to each record of the page, and list the papers that have none.

    The list is of all that wait, not just this page, so that the missing papers can be looked for at once.
    """
    try:
        holdings = _holdings(reader, library, waiting)
    except UserError as error:
        for record in page:
            record["in_library"] = None
            record["attachment_keys"] = []
        return {"connected": False, "note": error.message, "held_count": None, "to_find_count": None, "to_find": []}
    keys_by_paper = {holding.listed["paper_ref"]: holding.attachment_keys for holding in holdings}
    for record in page:
        keys = keys_by_paper[record["paper_ref"]]
        record["in_library"] = bool(keys)
        record["attachment_keys"] = list(keys)
    missing = [holding.listed for holding in holdings if not holding.attachment_keys]
    return {
        "connected": True,
        "note": "A paper is held if its PDF is indexed. After adding some, run `zotero-fulltext convert-new`.",
        "held_count": len(waiting) - len(missing),
        "to_find_count": len(missing),
        "to_find": [paper.copy() for paper in cap(missing)],
    }


def _holdings(reader: Reader, library: Library, waiting: Sequence[Waiting]) -> list[_Holding]:
    """Look each paper up. What is found for an imported one is kept until the records or the index change."""
    by_record = _known_holdings.get((records_version(reader), library.index_version()), dict)
    unknown = [paper for paper in waiting if paper.kept_id not in by_record]
    records = [queued_record(reader, paper) for paper in unknown]
    keys_by_paper = _attachment_keys(reader, library, records)
    by_paper = {}
    for paper, record in zip(unknown, records, strict=True):
        holding = _Holding(keys_by_paper[record["paper_ref"]], _to_find(record))
        by_paper[paper.paper_id] = holding
        if paper.kept_id:
            by_record[paper.kept_id] = holding
    return [by_record.get(paper.kept_id) or by_paper[paper.paper_id] for paper in waiting]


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
