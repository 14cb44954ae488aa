"""The rows of a review file's tables, as SQLite gives them.

A boolean is 0 or 1, and a list is JSON text. An edit outside CiteProof can leave anything in a cell, and
`ReviewFile` turns the error that follows into a refusal that names the row.
"""

from typing import TypedDict

from citeproof.model.states import (
    BiasTool,
    ClaimLabel,
    DoiStatus,
    Identity,
    PairDecision,
    QuoteSourceKind,
    SignOffVerdict,
    SourceKind,
    Stage,
    ValueKind,
    Verdict,
    WayIn,
)
from citeproof.model.synthesis import Conventions, GradedDesign, Measure, Model


class StoredRow(TypedDict):
    """Every row has an id."""

    id: int


class RetractableRow(StoredRow):
    """A row that `record_retract` can withdraw."""

    updated_at: str
    retracted_at: str | None
    retraction_reason: str | None


class RowOfPaper(RetractableRow):
    """A row about one paper. The `current_` views show it under the paper that this one is merged into."""

    paper_id: int
    paper_ref: str


class PaperRow(StoredRow):
    """A row of `papers`."""

    paper_ref: str
    record_id: int | None
    merged_into: int | None


class SearchRow(RetractableRow):
    """A row of `searches`."""

    source: str
    query: str
    date_run: str
    hits: int
    source_kind: SourceKind
    source_key: str


class ImportRow(RetractableRow):
    """A row of `imports`."""

    search_id: int
    name: str
    format: str
    sha256: str
    records: int
    sets_hits: int
    records_sha256: str


class RecordRow(StoredRow):
    """A row of `records`."""

    import_id: int
    line: int
    doi: str
    pmid: str
    year: int | None
    title_alias: str
    title: str
    authors: str
    journal: str
    volume: str
    issue: str
    pages: str
    ris_type: str
    accession: str
    url: str
    keywords: str
    abstract: str


class CurrentRecordRow(RecordRow):
    """A row of `current_records`, which adds the record that is kept for its paper, and its search."""

    kept_id: int
    source: str
    source_kind: SourceKind


class DedupRow(RetractableRow):
    """A row of `dedup`."""

    duplicates_removed: int
    method: str
    records_checked: int | None
    removed_by_automation: int
    removed_for_other_reasons: int


class DuplicateRow(RetractableRow):
    """A row of `duplicates`."""

    record_id: int
    kept_id: int
    matched_on: str | None


class DedupDecisionRow(RetractableRow):
    """A row of `dedup_decisions`."""

    record_a: int
    record_b: int
    decision: PairDecision
    reason: str | None


class ScreeningRow(RowOfPaper):
    """A row of `screening`. Its positions are the history entries that last changed the row, and its decision."""

    stage: Stage
    reviewer: str
    decision: Verdict
    reason: str | None
    title: str | None
    source_kind: SourceKind | None
    consensus: int
    first_decision: Verdict | None
    position: int
    decision_position: int


class StudyLinkRow(RowOfPaper):
    """A row of `study_links`."""

    study: str


class DoiCheckRow(RetractableRow):
    """A row of `doi_checks`."""

    doi: str
    status: DoiStatus
    registry: str | None
    title: str | None
    year: int | None
    journal: str | None
    authors: str | None
    retracted: int | None
    is_retraction_notice: int | None
    expression_of_concern: int | None
    corrected: int | None
    updates: str | None
    note: str | None


class FindingRow(RowOfPaper):
    """The proof of a quote, which every kind of finding stores. Without a quote, all of it is None."""

    quote: str | None
    source_locator: str | None
    source_is_supplement: int | None
    quote_verified: int | None
    quote_note: str | None
    quote_spans: str | None
    quote_warnings: str | None
    quote_flags: str | None
    source_kind: QuoteSourceKind | None
    source_length: int | None
    source_sha256: str | None
    attachment_key: str | None
    page: int | None
    page_label: str | None
    section: str | None
    zotero_url: str | None
    pdf_sha256: str | None
    identity: Identity | None
    model_read: int | None


class EvidenceRow(FindingRow):
    """A row of `evidence`. Up to format 5, the columns from `subgroup` on are empty."""

    outcome: str
    result_label: str | None
    study_design: str
    sample_size: int | None
    population: str | None
    intervention: str | None
    comparator: str | None
    timepoint: str | None
    effect_measure: str | None
    effect_estimate: float | None
    ci_lower: float | None
    ci_upper: float | None
    ci_level: float | None
    notes: str | None
    numbers_not_in_quote: str
    signs_inferred: str
    result_key: str
    subgroup: str | None
    unit: str | None
    value_kind: ValueKind | None
    adjusted: int | None
    p_value: float | None
    arms: str | None
    extra_quotes: str | None
    """Each has the columns of a `FindingRow`'s proof."""
    figure_page: int | None
    figure_region: str | None
    entered_per: int | None
    """What a risk difference was divided by to store it as a proportion: 100 if it was entered as a percentage."""
    numbers: str | None
    number_flags: str | None


class ClaimRow(FindingRow):
    """A row of `claims`."""

    claim_text: str
    label: ClaimLabel
    reason: str
    claim_key: str
    number_flags: str | None


class JudgementRow(FindingRow):
    """A row of `risk_of_bias`."""

    tool: BiasTool
    tool_version: str
    outcome: str | None
    domain: str
    judgement: str
    rationale: str | None
    outcome_key: str
    not_reported: int | None


class CharacteristicRow(FindingRow):
    """A row of `characteristics`."""

    field: str
    value: str
    not_reported: int
    number_flags: str | None
    field_key: str


class SynthesisRow(RetractableRow):
    """A row of `syntheses`."""

    outcome: str
    measure: Measure
    model: Model
    hartung_knapp: int
    conventions: Conventions
    subgroup_by: str | None
    higher_is_better: int | None
    title: str | None
    row_choices: str
    synthesis_key: str


class GradeRow(RetractableRow):
    """A row of `grades`."""

    synthesis_id: int
    outcome: str
    design: GradedDesign
    judgements: str
    comparator_risk: float | None
    """Per 1,000 people."""
    comment: str | None
    graded_result: str


class SignOffRow(RowOfPaper):
    """A row of `sign_offs`. It is about the finding `row_id` of `kind`, as that was when it had `row_sha256`."""

    kind: str
    row_id: int
    reviewer: str
    verdict: SignOffVerdict
    way_in: WayIn
    row_sha256: str
    flag_codes: str
    """The flags that the person saw and confirmed."""
    note: str | None


class HistoryRow(StoredRow):
    """A row of `history`. `before` and `after` are the changed row as JSON."""

    at: str
    tool: str
    client: str
    table_name: str
    row_id: int
    before: str | None
    after: str
    hash: str
    way_in: WayIn | None
