"""A review's history, the rows that were withdrawn, and the proof that the record still holds."""

from typing import Literal, TypedDict

from citeproof.model.flags import Flagged
from citeproof.model.proofs import RecheckStatus
from citeproof.model.results import Page, Result
from citeproof.model.sign_offs import SignOff, SignOffCounts
from citeproof.model.states import KnownWayIn


class Retraction(TypedDict):
    """A withdrawn row. `record` has the columns that tell a person which row it was."""

    kind: str
    id: int
    record: dict[str, object]
    reason: str
    retracted_at: str


class RetractionResult(Result, Retraction):
    """The result of `record_retract`."""

    warnings: list[str]


class ChainProblem(TypedDict):
    """A sign of an edit outside CiteProof. `row_id` is None where it is about the whole table."""

    table: str
    row_id: int | None
    problem: str


class ChainState(TypedDict):
    """Whether the history is whole, and accounts for every row."""

    chain_length: int
    head_hash: str
    intact: bool
    problem_count: int
    problems: list[ChainProblem]


class EntrySubject(TypedDict, total=False):
    """What a history entry is about, as far as its row has these columns."""

    paper_ref: str
    doi: str
    stage: str
    reviewer: str


class HistoryEntry(EntrySubject):
    """One change. `before` and `after` hold the columns that changed."""

    entry: int
    at: str
    tool: str
    client: str
    way_in: KnownWayIn
    way_in_recorded: bool
    """False for an entry of format 7 or earlier, whose way in is inferred from its tool and its client."""
    action: Literal["added", "changed", "retracted"]
    kind: str
    id: int
    before: dict[str, object] | None
    after: dict[str, object]
    hash: str


class HistoryPage(Result, ChainState, Page):
    """The result of `review_history`."""

    entries: list[HistoryEntry]
    count: int
    total: int
    note: str


class Contribution(TypedDict):
    """The entries of one kind that a client recorded under one reviewer's name."""

    client: str
    way_in: KnownWayIn
    reviewer: str | None
    what: str
    entries: int
    first_at: str
    last_at: str


class FileProblem(TypedDict):
    """Something in the review file that its history does not account for."""

    kind: str
    id: int | None
    paper_ref: str | None
    status: Literal["edited", "head_not_found"]
    note: str


class CheckedRow(Flagged):
    """A finding that was checked again. The place is given only for a quote that was found."""

    kind: str
    id: int
    paper_ref: str
    status: Literal[RecheckStatus, "no_quote"]
    holds: bool
    note: str
    attachment_key: str | None
    page: int | None
    page_label: str | None
    warnings: list[str]
    sign_offs: list[SignOff]


class VerifiedChain(TypedDict):
    """The history, as a verification found it."""

    intact: bool
    chain_length: int
    head_hash: str


class EarlierHead(TypedDict):
    """Whether the history holds the head hash of an earlier export."""

    hash: str
    found: bool
    entries_since: int | None


class Verification(Result):
    """The result of `review_verify`. `notes` hold, but are not simply verified and unchanged."""

    holds: bool
    history: VerifiedChain
    head: EarlierHead | None
    quotes_checked: int
    counts_by_status: dict[str, int]
    analyses_computed: int
    rows_needing_checking: int
    sign_offs: SignOffCounts | None
    problem_count: int
    problems: list[FileProblem | CheckedRow]
    notes: list[CheckedRow]
    truncated: bool
    warnings: list[str]
    note: str


class Backup(Result):
    """A backup that was written."""

    output: str
    bytes: int
    chain_length: int
    head_hash: str


class Restored(Result):
    """A backup that has become a review."""

    review_id: str
    original_review_id: str
    """The id that the review was created with."""
    title: str
    chain_length: int
    head_hash: str
    warnings: list[str]
