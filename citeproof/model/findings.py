"""Evidence, claims and risk-of-bias judgements, as the tools answer with them."""

from typing import Literal, TypedDict

from citeproof.model.flags import Flagged
from citeproof.model.numbers import CheckedNumber, ShownArm
from citeproof.model.proofs import ExtraQuote, ProofReply, ShownFinding
from citeproof.model.results import Page, Result
from citeproof.model.states import BiasTool, ClaimLabel, QuoteSourceKind, ValueKind

TableFormat = Literal["markdown", "csv", "json"]


class RecordedFinding(Result, ProofReply, Flagged):
    """What every tool that records a finding answers."""

    updated: bool
    paper_ref: str


class QuoteSourceCounts(TypedDict):
    """How many quotes were checked against the library, and how many against supplied text."""

    quotes_source_library: int
    quotes_source_supplied: int


class ResultDetails(TypedDict):
    """A result's arms, further quotes and checked numbers, and what kind of values they are."""

    subgroup: str | None
    unit: str | None
    value_kind: ValueKind | None
    adjusted: bool | None
    p_value: float | None
    arms: list[ShownArm]
    extra_quotes: list[ExtraQuote]
    figure_page: int | None
    figure_region: list[float] | None
    numbers: list[CheckedNumber]


class ShownEvidence(ShownFinding, ResultDetails):
    """One extracted result."""

    evidence_id: int
    study: str | None
    outcome: str
    study_design: str
    result_label: str | None
    population: str | None
    intervention: str | None
    comparator: str | None
    timepoint: str | None
    notes: str | None
    sample_size: int | None
    effect_measure: str | None
    effect_estimate: float | None
    ci_lower: float | None
    ci_upper: float | None
    ci_level: float | None
    effect: str
    numbers_not_in_quote: list[str]
    signs_inferred: list[str]


class EvidenceResult(RecordedFinding, ResultDetails):
    """The result of `evidence_record`."""

    evidence_id: int
    outcome: str
    result_label: str | None
    numbers_not_in_quote: list[str]
    signs_inferred: list[str]
    effect: str
    rows_for_paper: int


class EvidenceCounts(TypedDict):
    """What the checks of some evidence rows found."""

    rows_quote_not_verified: int
    rows_numbers_not_in_quote: int
    rows_signs_inferred: int
    rows_source_library: int
    rows_source_supplied: int
    rows_needing_checking: int


class EvidenceTable(Result, EvidenceCounts, Page):
    """The result of `evidence_table`. The table is a list in the format `json`, and otherwise text."""

    format: TableFormat
    row_count: int
    total: int
    table: str | list[ShownEvidence]
    included_without_rows: list[str]
    included_without_rows_count: int


class ShownCharacteristic(ShownFinding):
    """One characteristic of a study. One that is `not_reported` rests on the reviewer's word."""

    characteristic_id: int
    study: str | None
    field: str
    value: str
    not_reported: bool


class RecordedCharacteristic(Flagged):
    """What `study_record` answers about one characteristic."""

    characteristic_id: int
    field: str
    value: str
    not_reported: bool
    updated: bool
    quote_verified: bool | None
    quote_note: str
    page: int | None
    closest_passage: str | None


class CharacteristicsResult(Result):
    """The result of `study_record`."""

    paper_ref: str
    characteristics: list[RecordedCharacteristic]
    rows_needing_checking: int
    rows_for_paper: int
    warnings: list[str]


class ListedClaim(Flagged):
    """A claim and its label, without its quote."""

    claim_id: int
    claim_text: str
    paper_ref: str
    label: ClaimLabel
    reason: str
    source_kind: QuoteSourceKind | None


class ShownClaim(ListedClaim, ShownFinding):
    """A claim of the report, judged against one paper."""


class ClaimResult(RecordedFinding):
    """The result of `claim_record`."""

    claim_id: int


class ClaimCounts(QuoteSourceCounts):
    """The claims by their label, and by what their checks found."""

    total: int
    counts_by_label: dict[ClaimLabel, int]
    quotes_not_verified: int
    suspicious_count: int
    unsupported_count: int
    rows_needing_checking: int


class ClaimReport(Result, ClaimCounts):
    """The result of `claim_report`."""

    suspicious: list[ListedClaim]
    unsupported: list[ListedClaim]
    flagged: list[ListedClaim]
    weak_claims_in_report: list[ListedClaim] | None
    truncated: bool
    method: str
    next_step: str


class ShownJudgement(ShownFinding):
    """The risk of bias in one domain. The judgement is a grade, or a number of stars."""

    judgement_id: int
    tool: BiasTool
    tool_version: str
    outcome: str | None
    domain: str
    rationale: str | None
    judgement: str | int
    not_reported: bool
    """Whether it rests on the reviewer's word that the paper is silent, in place of a quote."""


class JudgementResult(RecordedFinding):
    """The result of `rob_record`."""

    judgement_id: int
    tool: BiasTool
    tool_version: str
    outcome: str | None
    domain: str
    domain_name: str
    judgement: str | int
    not_reported: bool
    domains_recorded: int
    domains_missing: list[str]


class Assessment(QuoteSourceCounts, Flagged):
    """All the judgements on one paper and outcome, with the flags of any of them."""

    paper_ref: str
    tool: BiasTool
    tool_version: str
    outcome: str | None
    domains: dict[str, str | int]
    missing_domains: list[str]
    overall: str
    overall_by_rule: str
    overall_recorded: str | int | None
    notes: list[str]
    judgement_ids: dict[str, int]


class BiasCounts(QuoteSourceCounts):
    """The assessments by their overall judgement, and what the checks of their quotes found."""

    counts_by_overall: dict[str, int]
    papers_with_unverified_quotes: list[str]
    papers_needing_checking: list[str]


class BiasSummary(BiasCounts):
    """Every assessment. A line of `table` has a key for each domain of its tool."""

    papers: list[Assessment]
    table: list[dict[str, str | int]]
    overall_rule: str
    truncated: bool


class BiasSummaryResult(Result, BiasSummary):
    """The result of `rob_summary`."""
