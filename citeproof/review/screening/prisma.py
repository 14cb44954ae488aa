"""The PRISMA 2020 flow of a review: its counts, its diagram, and a draft's account of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypedDict

from citeproof.formats.figures.prisma import render
from citeproof.model.prisma import (
    CheckedCount,
    ChecklistItem,
    ChecklistResult,
    ColumnCounts,
    DiagramFormat,
    FlowDiagram,
    PrismaCounts,
    PrismaStatus,
)
from citeproof.model.results import Result
from citeproof.model.states import Stage, Verdict
from citeproof.review.identification.imports import import_log
from citeproof.review.identification.searches import (
    partial_warning,
    read_removals,
    search_log,
    searches,
    with_short_query,
)
from citeproof.review.records import held_papers, kept_records, record_ref
from citeproof.review.results import Cap
from citeproof.review.screening.agreement import no_decisions_warning
from citeproof.review.screening.decisions import reviewers
from citeproof.review.studies import PRIMARY, Studies
from citeproof.rules.manuscript.checklist import Item, check_items
from citeproof.rules.manuscript.stated_counts import StatedCount, stated_counts
from citeproof.rules.prisma import Column, Flow, Report
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError


@dataclass(frozen=True)
class ReviewerFlow:
    """The flow by one reviewer's decisions."""

    flow: Flow
    reviewer: str | None
    """None where there are several and none is `primary`. The flow then holds no decision."""
    reviewers: list[str]
    studies: Studies
    overlooked: list[str]
    """Papers that another reviewer includes, and on which this one has decided nothing."""
    reports: dict[int, Report]
    """What the reviewer has decided, by paper."""

    @property
    def no_consensus(self) -> str:
        """What to tell the user when it is not clear whose decisions count."""
        return (
            f"Several reviewers have screened ({', '.join(self.reviewers)}) and none is primary. Name one as reviewer, "
            "or record the consensus on each paper with reviewer='primary' and consensus=true."
        )

    def required(self) -> "ReviewerFlow":
        """Return this flow, or refuse if it is not clear whose decisions count."""
        if self.reviewer is None:
            raise UserError("invalid_reviewer", self.no_consensus)
        return self

    @property
    def warnings(self) -> list[str]:
        """The reasons why the counts may mislead."""
        warnings = []
        screening_is_yet_to_begin = self.reviewer == PRIMARY and not self.reviewers
        if self.reviewer is None:
            warnings.append(self.no_consensus)
        elif self.reviewer not in self.reviewers and not screening_is_yet_to_begin:
            warnings.append(no_decisions_warning(self.reviewer, self.reviewers))
        if self.flow.dedup_recorded and not self.flow.is_deduplicated:
            warnings.append(partial_warning(self.flow))
        if self.flow.excused:
            warnings.append(
                f"{self.flow.excused} imported record(s) may go unscreened, only because more removals are stated "
                "than records were merged. Check unscreened_records."
            )
        return warnings

    @property
    def next_steps(self) -> list[str]:
        """What must still be done before the counts are final."""
        flow = self.flow
        name = self.reviewer or PRIMARY
        steps = []
        if not flow.search_count:
            steps.append("Log each search with records_import or prisma_record_search.")
        if not flow.is_deduplicated:
            steps.append("Deduplicate the whole set with dedup_papers, or give its count to prisma_record_dedup.")
        if flow.awaiting:
            tools = "screening_next and screening_record_many" if flow.unscreened else "screening_record_many"
            steps.append(f"Record a title/abstract decision as {name} on {flow.awaiting} more record(s), with {tools}.")
        if flow.pending:
            count = len(flow.pending)
            steps.append(f"Record a full-text decision as {name} on {count} more report(s), with screening_record.")
        return steps + flow.errors


def count_flow(reader: Reader, reviewer: str | None = None) -> ReviewerFlow:
    """Count the flow by one reviewer's decisions: by default those of `primary`, or of the only reviewer."""
    known = reviewers(reader)
    if not reviewer:
        reviewer = _default_reviewer(known)
    studies = Studies(reader, reviewer or PRIMARY)
    held = held_papers(reader)
    kept_ids = kept_records(reader)
    by_other_methods = _papers_by_other_methods(reader, held, kept_ids)

    reports, conflicting = _reports(reader, reviewer)
    for paper_id, report in reports.items():
        report.study = studies.of(paper_id)
        report.by_other_methods = paper_id in by_other_methods
        report.has_record = paper_id in kept_ids

    overlooked = _overlooked(reader, reports) if reviewer else {}
    # No total says how many reports other methods owe a decision, so anyone's include makes one pending.
    pending = []
    for paper_id, paper_ref in overlooked.items():
        if paper_id in by_other_methods and paper_id not in kept_ids:
            pending.append(Report(paper_ref, studies.of(paper_id), by_other_methods=True))
    unscreened, pending_records = _undecided_records(reports, held, kept_ids)

    all_reports = [*reports.values(), *pending, *pending_records]
    flow = Flow(searches(reader), read_removals(reader), all_reports, unscreened, conflicting)
    return ReviewerFlow(flow, reviewer, known, studies, list(overlooked.values()), reports)


def _default_reviewer(known: list[str]) -> str | None:
    if PRIMARY in known or not known:
        return PRIMARY
    if len(known) == 1:
        return known[0]
    return None


def _papers_by_other_methods(reader: Reader, held: Mapping[int, bool], kept_ids: Mapping[int, int]) -> set[int]:
    """Return the papers that other methods alone found. A paper's records tell, or else the last decision on it."""
    stated_kinds = reader.pairs(
        "select paper_id, source_kind from current_screening where source_kind is not null order by position"
    )
    without_record = {paper_id for paper_id, kind in stated_kinds.items() if kind == "other"} - kept_ids.keys()
    with_record = {paper_id for paper_id, kept_id in kept_ids.items() if held[kept_id]}
    return without_record | with_record


class _StageDecision(TypedDict):
    paper_id: int
    paper_ref: str
    stage: Stage
    decision: Verdict
    reason: str | None
    first_id: int
    different_decisions: int


def _reports(reader: Reader, reviewer: str | None) -> tuple[dict[int, Report], list[str]]:
    """Return a reviewer's decisions by paper, and the papers on which a merge has set two against each other."""
    # With `min`, SQLite takes the other columns from the oldest row.
    rows = reader.select(
        _StageDecision,
        """
        select paper_id, paper_ref, stage, decision, reason, min(id) as first_id,
            count(distinct decision) as different_decisions
        from current_screening where reviewer = ? group by paper_id, stage order by min(id)
        """,
        reviewer,
    )
    reports: dict[int, Report] = {}
    conflicting = []
    for row in rows:
        paper_id = row["paper_id"]
        if paper_id not in reports:
            reports[paper_id] = Report(row["paper_ref"], paper_id, by_other_methods=False)
        report = reports[paper_id]
        if row["different_decisions"] > 1:
            conflicting.append(row["paper_ref"])
        elif row["stage"] == "full_text":
            report.full_text = row["decision"]
            report.full_text_reason = row["reason"]
        else:
            report.title_abstract = row["decision"]
            report.title_abstract_reason = row["reason"]
    return reports, conflicting


def _overlooked(reader: Reader, reports: Mapping[int, Report]) -> dict[int, str]:
    """Return the references of the papers that someone includes and that are not among these reports, by id."""
    included = reader.pairs("select paper_id, paper_ref from current_screening where decision = 'include' order by id")
    return {paper_id: paper_ref for paper_id, paper_ref in included.items() if paper_id not in reports}


def _undecided_records(
    reports: Mapping[int, Report], held: Mapping[int, bool], kept_ids: Mapping[int, int]
) -> tuple[list[str], list[Report]]:
    """Return the imported papers that await screening, and those from other methods, which await their full text."""
    decided = set()
    for paper_id, report in reports.items():
        if report.title_abstract or report.by_other_methods:
            decided.add(kept_ids.get(paper_id))
    unscreened = []
    pending = []
    for kept_id, is_by_other_methods in held.items():
        if kept_id in decided:
            continue
        paper_ref = record_ref(kept_id)
        if is_by_other_methods:
            pending.append(Report(paper_ref, paper_ref, by_other_methods=True))
        else:
            unscreened.append(paper_ref)
    return unscreened, pending


def prisma_status(reader: Reader, reviewer: str | None = None) -> PrismaStatus:
    """Return the counts of the flow, with the searches and imports that they come from."""
    cap = Cap()
    counts = prisma_counts(count_flow(reader, reviewer).required(), cap)
    dedup_ids = reader.column("select id from current_dedup")
    return {
        # mypy lets `ok` be left out only if something that is unpacked could have given it.
        **Result(),
        **counts,
        "searches": cap([with_short_query(search) for search in search_log(reader)]),
        "imports": cap(import_log(reader)),
        "dedup_id": dedup_ids[0] if dedup_ids else None,
        "truncated": cap.truncated,
    }


def prisma_counts(counted: ReviewerFlow, cap: Cap) -> PrismaCounts:
    """Return the counts of a flow, whether they add up, and what is still missing."""
    flow = counted.flow
    return {
        "reviewer_used": counted.reviewer,
        **_column_counts(flow.main, cap),
        "records_from_databases": sum(flow.main.by_source("database").values()),
        "records_from_registers": sum(flow.main.by_source("register").values()),
        "duplicates_removed": flow.removals.duplicates_removed,
        "records_after_dedup": flow.after_dedup,
        "removed_by_automation": flow.removals.removed_by_automation,
        "removed_for_other_reasons": flow.removals.removed_for_other_reasons,
        "records_to_screen": flow.to_screen,
        "records_screened": flow.main.screened,
        "records_awaiting_screening": flow.awaiting,
        "records_imported": sum(search.imported for search in flow.main.searches),
        "unscreened_records": cap(flow.unscreened),
        "screened_without_record": cap(flow.without_record if flow.held else []),
        "excluded_title_abstract": flow.main.excluded_title_abstract,
        "exclusion_reasons_title_abstract": cap.counts(flow.main.title_abstract_reasons),
        "other_methods": {**_column_counts(flow.other, cap), "reports_included": len(flow.other.included)},
        "studies_included": flow.studies_included,
        "reports_included": flow.reports_included,
        "full_text_pending_papers": cap(flow.pending),
        "full_text_without_title_abstract_include": cap(flow.unsought),
        "included_by_others_only": cap(counted.overlooked),
        "searches_recorded": flow.search_count,
        "dedup_recorded": flow.dedup_recorded,
        "dedup_method": flow.removals.method or None,
        "invariants_valid": not flow.errors,
        "invariant_errors": flow.errors,
        "warnings": counted.warnings,
        "complete": flow.is_complete,
        "next_steps": counted.next_steps or ["The counts are complete. Draw them with prisma_flow_diagram."],
    }


def _column_counts(column: Column, cap: Cap) -> ColumnCounts:
    return {
        "records_identified": column.identified,
        "records_by_source": cap.counts(column.by_source()),
        "full_text_requested": column.sought,
        "full_text_unavailable": column.not_retrieved,
        "full_text_pending": len(column.pending),
        "full_text_assessed": column.assessed,
        "excluded_full_text": column.excluded,
        "exclusion_reasons": cap.counts(column.reasons),
    }


def flow_diagram(reader: Reader, diagram_format: DiagramFormat, reviewer: str | None = None) -> FlowDiagram:
    """Draw the flow, with a warning for each step that is still to be done."""
    reviewer_flow = count_flow(reader, reviewer).required()
    unfinished = [f"The counts are not final. {step}" for step in reviewer_flow.next_steps]
    return {
        "format": diagram_format,
        "diagram": render(reviewer_flow.flow, diagram_format),
        "complete": reviewer_flow.flow.is_complete,
        "warnings": reviewer_flow.warnings + unfinished,
    }


def check_report(reader: Reader, draft: str, reviewer: str | None = None) -> ChecklistResult:
    """Say which items of the PRISMA checklist a draft mentions, and whether its counts are the recorded ones."""
    reviewer_flow = count_flow(reader, reviewer)
    items = check_items(draft)
    notes = reviewer_flow.warnings
    numbers: list[StatedCount] = []
    if reviewer_flow.reviewer:
        numbers = list(stated_counts(draft, reviewer_flow.flow))
        if not numbers:
            notes.append("The draft has no sentence that was recognised as stating a PRISMA count.")
        elif not reviewer_flow.flow.is_complete:
            notes.append("The recorded counts are not complete; see prisma_status.")
    missing = [item.topic for item in items if not item.found]
    cap = Cap()
    return {
        "found_count": len(items) - len(missing),
        "total": len(items),
        "items": [_checklist_item(item) for item in items],
        "missing": missing,
        "numbers": [_checked_count(number) for number in cap(numbers)],
        "number_mismatches": sum(1 for number in numbers if not number.matches),
        "numbers_note": " ".join(notes) or None,
        "truncated": cap.truncated,
        "note": "Items are found by keyword: a mention is not proof that an item is well reported.",
    }


def _checklist_item(item: Item) -> ChecklistItem:
    return {
        "item": item.item,
        "section": item.section,
        "topic": item.topic,
        "found": item.found,
        "matched": item.matched,
    }


def _checked_count(number: StatedCount) -> CheckedCount:
    return {
        "field": number.field,
        "reported": number.reported,
        "recorded": number.recorded,
        "matches": number.matches,
        "snippet": number.snippet,
    }
