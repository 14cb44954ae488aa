"""The PRISMA 2020 counts, and the results of the tools that report, draw and check them."""

from typing import Literal, TypedDict

from citeproof.model.identification import LoggedImport, LoggedSearch
from citeproof.model.results import Result

DiagramFormat = Literal["mermaid", "svg", "markdown"]


class ColumnCounts(TypedDict):
    """The counts that both columns of the flow diagram have."""

    records_identified: int
    records_by_source: dict[str, int]
    full_text_requested: int
    full_text_unavailable: int
    full_text_pending: int
    full_text_assessed: int
    excluded_full_text: int
    exclusion_reasons: dict[str, int]


class OtherMethodsCounts(ColumnCounts):
    """The column for what was found by other methods, such as citation searching."""

    reports_included: int


class _ReviewerUsed(TypedDict):
    """Whose decisions were counted. It is None if several have screened and none is `primary`."""

    reviewer_used: str | None


class PrismaCounts(_ReviewerUsed, ColumnCounts):
    """All the counts of the flow, whether they add up, and what is still missing.

    The keys of `ColumnCounts` are those of the column for databases and registers.
    """

    records_from_databases: int
    records_from_registers: int
    duplicates_removed: int
    records_after_dedup: int
    removed_by_automation: int
    removed_for_other_reasons: int
    records_to_screen: int
    records_screened: int
    records_awaiting_screening: int
    records_imported: int
    unscreened_records: list[str]
    screened_without_record: list[str]
    excluded_title_abstract: int
    exclusion_reasons_title_abstract: dict[str, int]
    other_methods: OtherMethodsCounts
    studies_included: int
    reports_included: int
    full_text_pending_papers: list[str]
    full_text_without_title_abstract_include: list[str]
    included_by_others_only: list[str]
    searches_recorded: int
    dedup_recorded: bool
    dedup_method: str | None
    invariants_valid: bool
    invariant_errors: list[str]
    warnings: list[str]
    complete: bool
    next_steps: list[str]


class PrismaStatus(Result, PrismaCounts):
    """The result of `prisma_status`."""

    searches: list[LoggedSearch]
    imports: list[LoggedImport]
    dedup_id: int | None
    truncated: bool


class FlowDiagram(Result):
    """The result of `prisma_flow_diagram`."""

    format: DiagramFormat
    diagram: str
    complete: bool
    warnings: list[str]


class ChecklistItem(TypedDict):
    """One of the 27 items of the checklist, with the words of the draft that mention it."""

    item: int
    section: str
    topic: str
    found: bool
    matched: str | None


class CheckedCount(TypedDict):
    """A count that a draft states, beside the one that is recorded."""

    field: str
    reported: int
    recorded: int
    matches: bool
    snippet: str


class ChecklistResult(Result):
    """The result of `prisma_checklist`."""

    found_count: int
    total: int
    items: list[ChecklistItem]
    missing: list[str]
    numbers: list[CheckedCount]
    number_mismatches: int
    numbers_note: str | None
    truncated: bool
    note: str
