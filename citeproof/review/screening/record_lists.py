"""The review's papers with their outcomes, for a reference manager or the report."""

from collections.abc import Container
from typing import Literal

from citeproof.library import Library
from citeproof.model.identification import DescribedRecord
from citeproof.model.screening import ListedRecord, ScreeningOutcome
from citeproof.review.papers import titles, with_all_names
from citeproof.review.records import described, held_papers, kept_records
from citeproof.review.screening.prisma import count_flow
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.prisma import Report
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError

Selection = Literal["included", "excluded", "all"]


def selected_records(
    reader: Reader, selection: Selection, reviewer: str | None
) -> tuple[list[ListedRecord], list[str]]:
    """Return a record for each selected paper, by the decisions that PRISMA counts, and warn if those are not final."""
    reviewer_flow = count_flow(reader, reviewer).required()
    reports = reviewer_flow.reports
    kept_ids = kept_records(reader)
    reports_by_record = {kept_ids[paper_id]: report for paper_id, report in reports.items() if paper_id in kept_ids}
    records: list[ListedRecord] = []
    for kept_id in held_papers(reader):
        outcome = _outcome(reports_by_record.get(kept_id))
        if selection in ("all", outcome["decision"]):
            records.append({**described(reader, kept_id), **outcome})
    for paper_id, record in _screened_without_record(reader, kept_ids).items():
        outcome = _outcome(reports.get(paper_id))
        if selection in ("all", outcome["decision"]):
            records.append({**record, **outcome})
    warnings = reviewer_flow.warnings
    if not reviewer_flow.flow.is_complete:
        warnings.append("The screening is not complete; see `citeproof status`.")
    return records, warnings


def included_but_lacking(
    reader: Reader, library: Library, reviewer: str | None
) -> tuple[list[ListedRecord], list[str]]:
    """Return the included papers of which the library has no PDF, and warnings."""
    records, warnings = selected_records(reader, "included", reviewer)
    try:
        refs = [with_all_names(reader, PaperRef.parse(record["paper_ref"])) for record in records]
        holdings = library.holdings(refs)
    except UserError as error:
        warnings.append(f"The library cannot be read, so every included paper is listed. {error.message}")
        return records, warnings
    lacking = [record for record, attachment_keys in zip(records, holdings, strict=True) if not attachment_keys]
    return lacking, warnings


def _screened_without_record(reader: Reader, papers_with_record: Container[int]) -> dict[int, DescribedRecord]:
    """Describe the papers that were screened but never imported, by id."""
    known_titles = titles(reader)
    screened = reader.pairs("select paper_id, paper_ref from current_screening order by paper_id")
    return {
        paper_id: _described_by_name(paper_ref, known_titles.get(paper_id))
        for paper_id, paper_ref in screened.items()
        if paper_id not in papers_with_record
    }


def _described_by_name(paper_ref: str, title: str | None) -> DescribedRecord:
    """Return the little that a paper's reference and a reviewer's title say of it."""
    ref = PaperRef.parse(paper_ref)
    title_in_ref = ref.value if ref.kind == "title" else None
    return {
        "journal": None,
        "volume": None,
        "issue": None,
        "pages": None,
        "abstract": None,
        "url": None,
        "record_id": None,
        "doi": ref.value if ref.kind == "doi" else None,
        "pmid": ref.value if ref.kind == "pmid" else None,
        "title": title or title_in_ref,
        "year": int(ref.year) if ref.year.isdigit() else None,
        "authors": [],
        "keywords": [],
        "sources": [],
        "ris_type": "JOUR",
        "paper_ref": paper_ref,
    }


def _outcome(report: Report | None) -> ScreeningOutcome:
    if report is None:
        return {"decision": "unscreened", "stage": None, "reason": None}
    if report.full_text == "include":
        return {"decision": "included", "stage": "full_text", "reason": report.full_text_reason}
    if report.full_text == "exclude":
        return {"decision": "excluded", "stage": "full_text", "reason": report.full_text_reason}
    if report.full_text == "not_retrieved":
        return {"decision": "not_retrieved", "stage": "full_text", "reason": report.full_text_reason}
    if report.title_abstract == "exclude":
        return {"decision": "excluded", "stage": "title_abstract", "reason": report.title_abstract_reason}
    return {"decision": "pending" if report.is_sought else "unscreened", "stage": None, "reason": None}
