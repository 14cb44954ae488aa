"""The PRISMA 2020 flow of a review: its counts, its diagram, and a draft's account of it."""

from dataclasses import asdict, dataclass, replace

from citeproof.formats.figures.prisma import DiagramFormat, render
from citeproof.review.identification.imports import import_log
from citeproof.review.identification.searches import partial_warning, read_removals, search_log, searches
from citeproof.review.records import held_papers, kept_records
from citeproof.review.results import Cap, applying
from citeproof.review.screening.agreement import no_decisions_warning
from citeproof.review.screening.decisions import reviewers
from citeproof.review.studies import PRIMARY, Studies
from citeproof.rules.manuscript.checklist import check_items
from citeproof.rules.manuscript.stated_counts import stated_counts
from citeproof.rules.prisma import Column, Flow, Report
from citeproof.store.history import Row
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

    @property
    def no_consensus(self) -> str:
        return (
            f"Several reviewers have screened ({', '.join(self.reviewers)}) and none is primary. Name one as reviewer, "
            "or record the consensus on each paper with reviewer='primary' and consensus=true."
        )

    def required(self) -> "ReviewerFlow":
        if self.reviewer is None:
            raise UserError("invalid_reviewer", self.no_consensus)
        return self

    @property
    def warnings(self) -> list[str]:
        name, known = self.reviewer, self.reviewers
        return applying(
            {
                self.no_consensus: name is None,
                no_decisions_warning(name or "", known): name and name not in known and (known or name != PRIMARY),
                partial_warning(self.flow): self.flow.dedup_recorded and not self.flow.is_deduplicated,
                f"{self.flow.excused} imported record(s) may go unscreened, only because more removals are stated than "
                "records were merged. Check unscreened_records.": self.flow.excused,
            }
        )

    @property
    def next_steps(self) -> list[str]:
        flow, name = self.flow, self.reviewer or PRIMARY
        steps = {
            "Log each search with records_import or prisma_record_search.": not flow.search_count,
            "Deduplicate the whole set with dedup_papers, or give its count to prisma_record_dedup.": (
                not flow.is_deduplicated
            ),
            f"Record a title/abstract decision as {name} on {flow.awaiting} more record(s), with "
            f"{'screening_next and ' * bool(flow.unscreened)}screening_record_many.": flow.awaiting,
            f"Record a full-text decision as {name} on {len(flow.pending)} more report(s), with screening_record.": (
                flow.pending
            ),
        }
        return applying(steps) + flow.errors


def count_flow(reader: Reader, reviewer: str | None = None) -> ReviewerFlow:
    known = reviewers(reader)
    reviewer = reviewer or (PRIMARY if PRIMARY in known or not known else known[0] if len(known) == 1 else None)
    studies = Studies(reader, reviewer or PRIMARY)
    kinds = reader.pairs(
        "select paper_id, source_kind from current_screening where source_kind is not null order by position"
    )
    held, records = held_papers(reader), kept_records(reader)
    kinds |= {paper: "other" if held[kept] else "database" for paper, kept in records.items()}
    reports, clashing = _reports(reader, reviewer)
    reports = {
        paper: replace(
            report, study=studies.of(paper), by_other_methods=kinds.get(paper) == "other", has_record=paper in records
        )
        for paper, report in reports.items()
    }
    included = reader.pairs("select paper_id, paper_ref from current_screening where decision = 'include' order by id")
    overlooked = {paper: ref for paper, ref in included.items() if reviewer and paper not in reports}
    # No total says how many reports other methods owe a decision, so anyone's include makes one pending.
    pending = [
        Report(ref, studies.of(p), True)
        for p, ref in overlooked.items()
        if kinds.get(p) == "other" and p not in records
    ]
    decided = {
        records.get(paper) for paper, report in reports.items() if report.title_abstract or report.by_other_methods
    }
    waiting = {f"record:{kept}": is_other for kept, is_other in held.items() if kept not in decided}
    pending += [Report(name, name, True) for name, is_other in waiting.items() if is_other]
    unscreened = [name for name, is_other in waiting.items() if not is_other]
    flow = Flow(searches(reader), read_removals(reader), [*reports.values(), *pending], unscreened, clashing)
    return ReviewerFlow(flow, reviewer, known, studies, list(overlooked.values()), reports)


def _reports(reader: Reader, reviewer: str | None) -> tuple[dict[int, Report], list[str]]:
    """By paper; and the papers on which a merge has set two of the reviewer's decisions against each other."""
    reports: dict[int, Report] = {}
    clashing = []
    for row in reader.rows(
        "select paper_id, paper_ref, stage, decision, reason, min(id), count(distinct decision) as decisions "
        "from current_screening where reviewer = ? group by paper_id, stage order by min(id)",
        reviewer,
    ):
        report = reports.setdefault(row["paper_id"], Report(row["paper_ref"], row["paper_id"], False))
        if row["decisions"] > 1:
            clashing.append(row["paper_ref"])
        elif row["stage"] == "full_text":
            report.full_text, report.full_text_reason = row["decision"], row["reason"]
        else:
            report.title_abstract, report.title_abstract_reason = row["decision"], row["reason"]
    return reports, clashing


def prisma_status(reader: Reader, reviewer: str | None = None) -> Row:
    cap = Cap()
    counts = prisma_counts(count_flow(reader, reviewer).required(), cap)
    dedup_ids = reader.column("select id from current_dedup")
    log = cap([search | {"query": search["query"][:200]} for search in search_log(reader)])
    return counts | {
        "searches": log,
        "imports": cap(import_log(reader)),
        "dedup_id": next(iter(dedup_ids), None),
        "truncated": cap.truncated,
    }


def prisma_counts(counted: ReviewerFlow, cap: Cap) -> Row:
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
        "other_methods": _column_counts(flow.other, cap) | {"reports_included": len(flow.other.included)},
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


def _column_counts(column: Column, cap: Cap) -> Row:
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


def flow_diagram(reader: Reader, diagram_format: DiagramFormat, reviewer: str | None = None) -> Row:
    counted = count_flow(reader, reviewer).required()
    return {
        "format": diagram_format,
        "diagram": render(counted.flow, diagram_format),
        "complete": counted.flow.is_complete,
        "warnings": counted.warnings + [f"The counts are not final. {step}" for step in counted.next_steps],
    }


def check_report(reader: Reader, draft: str, reviewer: str | None = None) -> Row:
    counted, items, cap = count_flow(reader, reviewer), check_items(draft), Cap()
    numbers = list(stated_counts(draft, counted.flow)) if counted.reviewer else []
    notes = {
        "The draft has no sentence that was recognised as stating a PRISMA count.": counted.reviewer and not numbers,
        "The recorded counts are not complete; see prisma_status.": numbers and not counted.flow.is_complete,
    }
    return {
        "found_count": sum(item.found for item in items),
        "total": len(items),
        "items": list(map(asdict, items)),
        "missing": [item.topic for item in items if not item.found],
        "numbers": list(map(asdict, cap(numbers))),
        "number_mismatches": sum(not number.matches for number in numbers),
        "numbers_note": " ".join(counted.warnings + applying(notes)) or None,
        "truncated": cap.truncated,
        "note": "Items are found by keyword: a mention is not proof that an item is well reported.",
    }
