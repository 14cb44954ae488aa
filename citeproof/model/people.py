"""The rows that people check, and the results of what they do by hand."""

from typing import Literal, TypedDict

from citeproof.model.flags import Flagged
from citeproof.model.proofs import ShownFinding
from citeproof.model.results import Page, Result
from citeproof.model.sign_offs import SignOff
from citeproof.model.states import SignOffVerdict, Stage

SignOffAction = Literal["confirm", "correct", "reject"]


class RowToCheck(TypedDict):
    """A finding as a person checks it."""

    kind: str
    id: int
    version: str
    """Names the row's content and the flags that are shown. A sign-off gives it back unchanged."""
    row: ShownFinding
    """The row as the tables give it, with its `flags`, `needs_checking` and `sign_offs`."""
    fields: dict[str, object]
    """What was entered, as the arguments of the tool that records it. A correction changes some of these."""


class RowsToCheck(Result, Page):
    """The result of `rows_to_check`."""

    rows: list[RowToCheck]
    count: int
    total: int


class SignOffResult(Result, Flagged):
    """The result of `sign_off`. The flags are those that the row has afterwards. A rejected row has no version."""

    kind: str
    id: int
    verdict: SignOffVerdict | None
    """None if the sign-off was withdrawn."""
    version: str | None
    sign_offs: list[SignOff]
    warnings: list[str]


class AgreedPaper(TypedDict):
    """A paper that all voters exclude, but for different reasons."""

    paper_ref: str
    reason: str | None
    """The reason that the consensus was given."""
    other_reasons: list[str]


class AcceptedAgreement(Result):
    """The result of `screening_accept_agreed`. The counts of what was left are of papers at a stage."""

    accepted_count: int
    accepted_by_stage: dict[Stage, int]
    already_decided_count: int
    """These have a decision under `primary`, which counts and is never overwritten."""
    conflict_count: int
    single_vote_count: int
    reasons_differ: list[AgreedPaper]
    """Only at full text, where PRISMA reports the reasons."""
    truncated: bool
    warnings: list[str]


class PacketHeader(TypedDict):
    """What a packet's answer file must repeat. Its `votes` and `sign_offs` go beside these."""

    format: Literal["citeproof-answers"]
    format_version: int
    review_id: str
    head_hash: str
    reviewer: str


class ChangedRow(TypedDict):
    """An answer that was not taken, because the review has changed since its packet was written."""

    kind: str
    """`screening` for a vote, or else the kind of finding."""
    id: int | None
    paper_ref: str
    why: str


class AnswersResult(Result):
    """The result of `import_answers`."""

    reviewer: str
    votes_recorded: int
    sign_offs_recorded: int
    already_imported: int
    changed_since: list[ChangedRow]
    warnings: list[str]


WhyLeftOut = Literal[
    "unmatched", "ambiguous", "contradictory", "decided_here", "other_stage", "other_reviewer", "maybe", "blank"
]


class RowLeftOut(TypedDict):
    """A row of another program's file that gave no decision. `record` is its title, or what else it has."""

    line: int
    record: str
    why: WhyLeftOut


class ImportedDecisions(Result):
    """The result of `import_decisions`. Each of the `rows` is recorded, changed, already recorded or left out."""

    reviewer: str
    stage: Stage
    name_in_file: str | None
    """The name or the heading under which the decisions stood."""
    rows: int
    recorded: int
    changed: int
    already_recorded: int
    without_reason: int
    """So many of the exclusions that were written have no reason in the file."""
    left_out_counts: dict[WhyLeftOut, int]
    left_out: list[RowLeftOut]
