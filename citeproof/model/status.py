"""Where a review stands, as `review_status` tells it."""

from typing import Literal, TypedDict

from citeproof.model.findings import BiasCounts, ClaimCounts, EvidenceCounts
from citeproof.model.flags import Flag, FlagCode
from citeproof.model.history import ChainState
from citeproof.model.identification import MergeConflict
from citeproof.model.numbers import NumberStatus
from citeproof.model.protocol import ProtocolCompleteness, ReviewDescription
from citeproof.model.results import Result
from citeproof.model.sign_offs import PeopleStatus
from citeproof.model.states import Stage
from citeproof.model.synthesis import Measure

Phase = Literal[
    "protocol",
    "searching",
    "deduplication",
    "title/abstract screening",
    "full-text screening",
    "data extraction",
    "risk of bias",
    "claim checking",
    "reporting",
]
"""The first step of a review that is not finished."""


class ProtocolStatus(ProtocolCompleteness):
    """What the protocol lacks, and how often it was amended."""

    amendments: int


class FlowStatus(TypedDict):
    """The main PRISMA counts."""

    reviewer_used: str | None
    records_identified: int
    duplicates_removed: int
    records_after_dedup: int
    records_screened: int
    records_awaiting_screening: int
    full_text_requested: int
    full_text_unavailable: int
    full_text_pending: int
    full_text_assessed: int
    studies_included: int
    reports_included: int
    invariants_valid: bool
    complete: bool
    unscreened_records: list[str]


class OpenConflict(TypedDict):
    """A paper on which the reviewers disagree, with no consensus yet."""

    paper_ref: str
    stage: Stage


class ScreeningStatus(TypedDict):
    """Where screening lacks a second vote or a consensus."""

    single_reviewer_stages: list[Stage]
    unsettled_conflicts_count: int
    unsettled_conflicts: list[OpenConflict]
    included_by_others_only_count: int
    included_by_others_only: list[str]
    assistant_cautions: list[str]
    """Where the votes of two reviewers both came through an assistant."""


class ExtractionStatus(EvidenceCounts):
    """How the evidence rows cover the included studies."""

    rows: int
    studies_with_rows: int
    included_without_rows_count: int
    included_without_rows: list[str]
    not_included_count: int
    not_included: list[str]
    rows_with_arms: int
    numbers_by_status: dict[NumberStatus, int]


class CharacteristicStatus(TypedDict):
    """How the recorded characteristics cover the included studies."""

    values: int
    values_not_reported: int
    studies_with_values: int
    included_without_values_count: int


class BiasStatus(BiasCounts):
    """How the risk-of-bias judgements cover the included studies."""

    papers_assessed: int
    included_without_rob_count: int
    included_without_rob: list[str]
    incomplete_count: int
    incomplete: list[str]
    included_incomplete_count: int
    not_included_count: int
    not_included: list[str]
    planned: bool
    judgements_not_reported: int


class DoiStatusCounts(TypedDict):
    """What the DOI checks found, and which included papers they do not cover."""

    checked: int
    retracted: list[str]
    expression_of_concern: list[str]
    not_found: list[str]
    retraction_unknown: list[str]
    unverified: int
    included_dois_unchecked: int
    unchecked: list[str]
    included_without_doi_count: int
    included_without_doi: list[str]


class SourceTextStatus(TypedDict):
    """How often a paper's quotes were checked against another text than before."""

    distinct_by_paper: int
    changes_count: int
    changed_papers: list[str]


class FlaggedRow(TypedDict):
    """A finding that needs checking."""

    kind: str
    id: int
    paper_ref: str
    flags: list[Flag]


class FlagStatus(TypedDict):
    """The findings of every kind that need checking. Only open flags are counted."""

    rows_needing_checking: int
    counts_by_code: dict[FlagCode, int]
    rows: list[FlaggedRow]


class LibraryState(TypedDict):
    """Whether the converted library can be read. The note says why not, or that an earlier index stands in."""

    connected: bool
    pdfs: int
    note: str | None


class AnalysisStatus(TypedDict):
    """One analysis in brief."""

    synthesis_id: int
    title: str
    measure: Measure
    k: int
    estimate: float
    ci_lower: float
    ci_upper: float
    studies_missing: int
    """How many included studies it lacks."""
    rows_needing_checking: int


class SynthesisStatus(TypedDict):
    """The analyses and their GRADE judgements. The lists of numbers hold ids of analyses."""

    analyses: int
    results: list[AnalysisStatus]
    failed: list[int]
    graded: int
    ungraded: list[int]
    """Only those that the Summary of Findings shows."""
    result_changed: list[int]
    warnings: list[str]


class StatusParts(TypedDict):
    """The facts from which the phase, the warnings and the next steps follow."""

    protocol: ProtocolStatus
    prisma: FlowStatus
    screening_reviewers: list[str]
    screening: ScreeningStatus
    included_studies: int
    extraction: ExtractionStatus
    characteristics: CharacteristicStatus
    risk_of_bias: BiasStatus
    synthesis: SynthesisStatus
    claims: ClaimCounts
    flagged: FlagStatus
    people: PeopleStatus
    dois: DoiStatusCounts
    source_texts: SourceTextStatus
    history: ChainState
    merge_conflicts: list[MergeConflict]


class Summary(StatusParts):
    """A review's status, as the audit bundle and the report use it too."""

    review: ReviewDescription
    phase: Phase
    warnings: list[str]
    next_steps: list[str]


class ReviewStatus(Result, Summary):
    """The result of `review_status`."""

    library: LibraryState
    truncated: bool
