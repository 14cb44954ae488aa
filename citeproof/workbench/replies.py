"""What the page is sent. No reply for screening holds another reviewer's vote."""

from typing import Literal, NotRequired, TypedDict

from citeproof.model.protocol import ProtocolValue
from citeproof.model.screening import QueuedRecord, ScreeningProgress, ShownVote
from citeproof.model.states import PairDecision, Stage, Verdict
from citeproof.model.status import Phase


class Overridden(TypedDict):
    """One of the reviewer's own votes that was changed by another way. `now` is None if it was withdrawn."""

    title: str
    stage: Stage
    by_hand: Verdict
    now: Verdict | None


class Overview(TypedDict):
    """Where the review stands, and what waits for the reviewer."""

    phase: Phase
    phases: list[Phase]
    question: str
    counts: dict[str, int]
    """The PRISMA counts by their headings. While it is not clear whose decisions count, the reviewer's own."""
    counted_reviewer: str | None
    is_deduplicated: bool
    pairs: int | None
    """None where the records are too many to compare in passing."""
    to_screen: dict[Stage, int]
    conflicts: int
    agreed: int
    """The papers on which all votes agree, and which have no consensus yet."""
    flagged_rows: int
    unsigned_rows: int
    is_history_intact: bool
    not_by_hand: dict[str, int]
    """The number of decisions under the reviewer's name that came by each other way, which is given in words."""
    overridden: list[Overridden]


class Term(TypedDict):
    """The beginning of a word to highlight, and whether it speaks against a record."""

    stem: str
    is_against: bool


class Queue(TypedDict):
    """The next records of one stage, with all that is needed to decide on them."""

    records: list[QueuedRecord]
    remaining: int
    decided: int
    criteria: dict[str, ProtocolValue]
    terms: list[Term]
    reasons: list[str]
    progress: ScreeningProgress | None


class ShownChoice(TypedDict):
    """A decision with its reason."""

    decision: Verdict
    reason: str | None


class OwnDecision(TypedDict):
    """A decision under the reviewer's name."""

    record: QueuedRecord
    choice: ShownChoice
    came: str | None
    """Its way in, in words, unless it was made by hand."""


class ComparedField(TypedDict):
    """One field of two records. Each side is runs of words, with whether the run differs."""

    name: str
    sides: list[list[tuple[bool, str]]]


class Pair(TypedDict):
    """Two records that may be one paper."""

    ids: tuple[int, int]
    title: str
    reason: str


class Pairs(TypedDict):
    """The possible duplicates that wait."""

    has_records: bool
    is_deduplicated: bool
    pairs: list[Pair]


class Comparison(TypedDict):
    """Two records side by side, and what has been decided about them."""

    fields: list[ComparedField]
    decision: PairDecision | None


class Conflicts(TypedDict):
    """The first of the open conflicts at one stage."""

    records: list[QueuedRecord]
    came: dict[str, dict[str, str]]
    """How each vote came that was not made by hand, by its paper_ref and its reviewer."""
    remaining: int
    criteria: dict[str, ProtocolValue]
    terms: list[Term]
    reasons: list[str]


class Saved(TypedDict):
    """The reply to a write. A settled conflict comes with the decisions that its paper has now."""

    warnings: list[str]
    votes: NotRequired[list[ShownVote]]


class FormField(TypedDict):
    """A field that a correction may change."""

    name: str
    label: str
    type: Literal["text", "long_text", "number", "count", "choice"]
    is_required: bool
    choices: list[tuple[object, str]]


class ListedRow(TypedDict):
    """A finding in the list beside its card."""

    kind: str
    id: int
    paper: str
    heading: str
    is_flagged: bool
    verdict: str | None
    """The reviewer's own sign-off."""


class Card(ListedRow):
    """A finding as it is checked. `version` names exactly what `html` shows."""

    html: str
    version: str
    paper_ref: str
    attachment_key: str | None
    page: int | None
    fields: dict[str, object]
    form: list[FormField]
    arm_form: list[FormField]


class PaperPage(TypedDict):
    """A page of a paper's PDF, with the PDFs that the paper has."""

    image: str
    """A `data:` address."""
    page: int
    page_count: int
    attachment_key: str
    attachment_keys: list[str]
    caution: str
    """Why the PDF is not confirmed to be this paper, if it is not."""


class Results(TypedDict):
    """The report's figures and Summary of Findings, and whose decisions could be counted."""

    html: str
    reviewers: list[str]


class Download(TypedDict):
    """A file for the browser to save."""

    name: str
    base64: str
    warnings: list[str]
