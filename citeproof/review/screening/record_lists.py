"""The review's papers with their outcomes, for a reference manager or the report."""

from collections.abc import Iterator
from typing import Literal

from citeproof.library import Library
from citeproof.review.papers import titles, with_all_names
from citeproof.review.records import described, held_papers, kept_records
from citeproof.review.screening.prisma import count_flow
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.prisma import Report
from citeproof.store.history import Row
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError

Selection = Literal["included", "excluded", "all"]
_UNKNOWN = dict.fromkeys(("journal", "volume", "issue", "pages", "abstract", "url", "record_id"))


def selected_records(reader: Reader, selection: Selection, reviewer: str | None) -> tuple[list[Row], list[str]]:
    """One for each paper, by the decisions that PRISMA counts. Also gives a warning if those are not final."""
    counted, records = count_flow(reader, reviewer).required(), kept_records(reader)
    by_record = {records[paper]: report for paper, report in counted.reports.items() if paper in records}

    def is_wanted(report: Report | None) -> bool:
        return selection in ("all", _outcome(report)["decision"])

    rows = [
        described(reader, kept) | _outcome(by_record.get(kept))
        for kept in held_papers(reader)
        if is_wanted(by_record.get(kept))
    ]
    rows += [
        row
        for paper, row in _without_records(reader, records, counted.reports)
        if is_wanted(counted.reports.get(paper))
    ]
    return rows, counted.warnings + ["The screening is not complete; see `citeproof status`."] * (
        not counted.flow.is_complete
    )


def included_but_lacking(reader: Reader, library: Library, reviewer: str | None) -> tuple[list[Row], list[str]]:
    """The included papers of which the library has no PDF, and warnings."""
    rows, warnings = selected_records(reader, "included", reviewer)
    try:
        held = library.holdings([with_all_names(reader, PaperRef.parse(row["paper_ref"])) for row in rows])
    except UserError as error:
        return rows, [*warnings, f"The library cannot be read, so every included paper is listed. {error.message}"]
    return [row for row, keys in zip(rows, held, strict=True) if not keys], warnings


def _without_records(reader: Reader, records: dict[int, int], reports: dict[int, Report]) -> Iterator[tuple[int, Row]]:
    known = titles(reader)
    for paper, name in reader.pairs("select paper_id, paper_ref from current_screening order by paper_id").items():
        if paper not in records:
            ref = PaperRef.parse(name)
            names = {kind: ref.value if ref.kind == kind else None for kind in ("doi", "pmid", "title")}
            facts = {"title": known.get(paper) or names["title"], "year": int(ref.year) if ref.year.isdigit() else None}
            lists: Row = {"authors": [], "keywords": [], "sources": [], "ris_type": "JOUR", "paper_ref": name}
            yield paper, _UNKNOWN | names | facts | lists | _outcome(reports.get(paper))


def _outcome(report: Report | None) -> Row:
    if report and report.full_text:
        decision = {"include": "included", "exclude": "excluded"}.get(report.full_text, report.full_text)
        return {"decision": decision, "stage": "full_text", "reason": report.full_text_reason}
    if report and report.title_abstract == "exclude":
        return {"decision": "excluded", "stage": "title_abstract", "reason": report.title_abstract_reason}
    return {"decision": "pending" if report and report.is_sought else "unscreened", "stage": None, "reason": None}
