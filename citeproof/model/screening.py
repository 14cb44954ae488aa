"""Screening decisions, agreement, the queue and studies, and the results of the tools for them."""

from typing import Literal, NotRequired, TypedDict

from citeproof.model.identification import DescribedRecord, MergeConflict
from citeproof.model.protocol import ProtocolValue
from citeproof.model.results import Result
from citeproof.model.states import KnownWayIn, SourceKind, Stage, Verdict

QueueOrder = Literal["imported", "likely"]


class ListedDecision(TypedDict):
    """One reviewer's decision on a paper at one stage."""

    decision_id: int
    paper_ref: str
    stage: Stage
    reviewer: str
    decision: Verdict
    reason: str | None
    title: str | None
    source_kind: SourceKind | None
    consensus: bool
    first_decision: Verdict | None
    updated_at: str
    way_in: KnownWayIn


class DecisionList(Result):
    """The result of `screening_list`."""

    records: list[ListedDecision]
    count: int
    total: int
    truncated: bool
    next_offset: int | None


class DecisionResult(Result):
    """The result of `screening_record`. `stage_counts` has the reviewer's papers at this stage, by decision."""

    decision_id: int
    updated: bool
    paper_ref: str
    stage: Stage
    reviewer: str
    decision: Verdict
    previous_decision: Verdict | None
    stage_counts: dict[Verdict, int]
    warnings: list[str]


class DecisionsResult(Result):
    """The result of `screening_record_many`."""

    count: int
    inserted_count: int
    updated_count: int
    warning_count: int
    warnings: list[str]
    truncated: bool


class Disagreement(TypedDict):
    """A paper that one of two reviewers includes and the other excludes."""

    paper_ref: str
    title: str | None
    a: Verdict
    b: Verdict
    reason_a: str | None
    reason_b: str | None
    settled: bool


class PairAgreement(TypedDict):
    """How far two reviewers agree at one stage. The `_initial` figures are from their first votes.

    `po` is the observed agreement, and `pe` the agreement that chance would give.
    """

    stage: Stage
    reviewer_a: str
    reviewer_b: str
    shared: int
    agree: int
    table: dict[str, int]
    po: float | None
    pe: float | None
    kappa: float | None
    interpretation: str
    kappa_initial: float | None
    interpretation_initial: str
    table_initial: dict[str, int]
    disagreement_count: int
    unsettled_count: int
    disagreements: list[Disagreement]
    truncated: bool
    only_a: int
    only_b: int
    not_judged: int
    ways_in_a: dict[KnownWayIn, int]
    """How the reviewer's present decisions on the shared papers came."""
    ways_in_b: dict[KnownWayIn, int]
    both_by_mcp: int
    """On so many papers, both first votes or both present ones came through an assistant."""
    caution: str | None
    next_step: str


class AgreementResult(Result, PairAgreement):
    """The result of `screening_agreement`."""

    warnings: list[str]


class ShownVote(TypedDict):
    """One reviewer's side of a conflict."""

    reviewer: str
    decision: Verdict
    reason: str | None


class QueuedRecord(TypedDict):
    """A paper that waits for a decision. One that was never imported has only the required keys."""

    paper_ref: str
    record_id: int | None
    title: str | None
    authors: NotRequired[list[str]]
    year: NotRequired[int | None]
    journal: NotRequired[str | None]
    volume: NotRequired[str | None]
    issue: NotRequired[str | None]
    pages: NotRequired[str | None]
    doi: NotRequired[str | None]
    pmid: NotRequired[str | None]
    abstract: str | None
    keywords: NotRequired[list[str]]
    sources: NotRequired[list[str]]
    abstract_truncated: NotRequired[bool]
    votes: NotRequired[list[ShownVote]]
    """Only in the queue of conflicts."""
    in_library: NotRequired[bool | None]
    """Only at full text. It is None if the library cannot be read."""
    attachment_keys: NotRequired[list[str]]


class PaperToFind(TypedDict):
    """A paper whose full text is needed, and of which the library has no PDF."""

    paper_ref: str
    title: str | None
    year: int | None
    doi: str | None


class LibraryHoldings(TypedDict):
    """How many of the waiting papers the library holds. The counts are None if it cannot be read."""

    connected: bool
    note: str
    held_count: int | None
    to_find_count: int | None
    to_find: list[PaperToFind]


class StoppingAdvice(TypedDict):
    """The test of whether recall has reached its target. `p` is for the hypothesis that it has not."""

    recall_target: float
    p: float
    met: bool
    note: str


class ScreeningProgress(TypedDict):
    """How far one reviewer has come at one stage. The `recent_` counts are of their last fifty decisions."""

    screened: int
    total: int
    included: int
    recent_screened: int
    recent_included: int
    stopping: NotRequired[StoppingAdvice]
    """Only at title and abstract."""


class ScreeningQueue(Result):
    """The result of `screening_next`. `criteria` has those fields of the protocol that decide eligibility."""

    reviewer: str
    stage: Stage
    criteria: dict[str, ProtocolValue]
    records: list[QueuedRecord]
    count: int
    remaining: int
    truncated: bool
    next_offset: int | None
    warnings: list[str]
    next_step: str
    merge_conflicts: NotRequired[list[MergeConflict]]
    """Only in the queue of conflicts."""
    library: NotRequired[LibraryHoldings]
    """Only at full text."""
    progress: NotRequired[ScreeningProgress]
    """Only in the order `likely`."""


class ScreeningOutcome(TypedDict):
    """Where screening has left a paper. `stage` is the one at which that was decided."""

    decision: Literal["included", "excluded", "not_retrieved", "pending", "unscreened"]
    stage: Stage | None
    reason: str | None


class ListedRecord(DescribedRecord, ScreeningOutcome):
    """A paper with its outcome, for a reference manager or the report."""


class StudyLink(TypedDict):
    """A paper that is marked as a report of a study."""

    link_id: int
    study: str
    paper_ref: str


class LinkedPaper(TypedDict):
    """One report of the study that a result names."""

    link_id: int
    paper_ref: str


class StudyLinkResult(Result):
    """The result of `study_link`."""

    study: str
    papers: list[LinkedPaper]
    studies_included: int
    reports_included: int
    warnings: list[str]
