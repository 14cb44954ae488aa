"""Find the review's record that a row of another program's file means, or say why none can be chosen."""

from collections.abc import Collection
from contextlib import suppress
from typing import Literal

from citeproof.importers.decisions import DecisionRow
from citeproof.review.records import members, named_records
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError
from citeproof_shared.folding import title_key


def match_record(reader: Reader, row: DecisionRow) -> int | Literal["unmatched", "ambiguous"]:
    """Return the id of the one kept record that fits every name of the row which the review knows."""
    fitting = {name: _kept_ids(reader, name, row) for name in _names(row)}
    known = [kept_ids for kept_ids in fitting.values() if kept_ids]
    if not known:
        return "unmatched"
    candidates = set.intersection(*known)
    if len(candidates) != 1:
        return "ambiguous"
    (kept_id,) = candidates
    matched_by = {name.kind for name, kept_ids in fitting.items() if kept_ids}
    return "unmatched" if _is_another_paper(reader, row, kept_id, matched_by) else kept_id


def _kept_ids(reader: Reader, name: PaperRef, row: DecisionRow) -> set[int]:
    """Return the kept records that go by one of a row's names. A title needs no year where either side has none."""
    found = set(named_records(reader, name))
    if name.kind != "title" or (row.year and found):
        return found
    without_year, _, _ = name.alias.rpartition("|")
    query = "select distinct year from current_records where title_alias between ?1 || '|' and ?1 || '|~'"
    years = [None] if row.year else reader.column(query, without_year)
    for year in years:
        if title := PaperRef.of_title(row.title, year):
            found.update(named_records(reader, title))
    return found


def _names(row: DecisionRow) -> list[PaperRef]:
    names = []
    if row.paper_ref:
        with suppress(UserError):
            names.append(PaperRef.parse(row.paper_ref))
    if row.doi:
        names.append(PaperRef("doi", row.doi))
    if row.pmid:
        names.append(PaperRef("pmid", row.pmid))
    if title := PaperRef.of_title(row.title, row.year):
        names.append(title)
    return names


def _is_another_paper(reader: Reader, row: DecisionRow, kept_id: int, matched_by: Collection[str]) -> bool:
    """Return whether the row contradicts a record that it shares only a title with, or a number of another review."""
    if "doi" in matched_by or "pmid" in matched_by:
        return False
    records = members(reader, kept_id)
    has_other_doi = bool(row.doi) and any(record["doi"] for record in records)
    has_other_pmid = bool(row.pmid) and any(record["pmid"] for record in records)
    titles = [title_key(record["title"]) for record in records]
    has_other_title = "title" not in matched_by and not any(title.startswith(title_key(row.title)) for title in titles)
    return has_other_doi or has_other_pmid or has_other_title
