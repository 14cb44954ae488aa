"""A review's description and its protocol, and the results of the tools that set them down."""

from typing import Literal, TypedDict

from citeproof.model.results import Result
from citeproof.model.states import PlannedBiasTool

ProtocolField = Literal[
    "population",
    "intervention",
    "comparator",
    "outcomes",
    "study_designs",
    "inclusion_criteria",
    "exclusion_criteria",
    "databases",
    "search_strategy",
    "languages",
    "registration",
    "synthesis_method",
    "rob_tool",
    "year_min",
    "year_max",
]
"""The keys of `Protocol`, in their order."""

ProtocolValue = str | int | list[str]
"""What one field of a protocol holds."""


class ReviewDescription(TypedDict):
    """What a review was created with."""

    review_id: str
    title: str
    question: str
    year_min: int | None
    year_max: int | None
    created_at: str


class ReviewCreated(Result):
    """The result of `review_create`."""

    review_id: str
    next_step: str


class UnreadableReview(TypedDict):
    """A review file that could not be opened, and why."""

    review_id: str
    error: str


class StrayCopy(TypedDict):
    """A file among the reviews that no id leads to, and what to do about it."""

    file: str
    note: str


class ReviewList(Result):
    """The result of `review_list`."""

    reviews: list[ReviewDescription]
    count: int
    truncated: bool
    unreadable: list[UnreadableReview]
    stray_copies: list[StrayCopy]


class Protocol(TypedDict, total=False):
    """The fields of a protocol that have a value."""

    population: str
    intervention: str
    comparator: str
    outcomes: list[str]
    study_designs: list[str]
    inclusion_criteria: list[str]
    exclusion_criteria: list[str]
    databases: list[str]
    search_strategy: str
    languages: list[str]
    registration: str
    synthesis_method: str
    rob_tool: PlannedBiasTool
    year_min: int
    year_max: int


class ProtocolCompleteness(TypedDict):
    """The fields that a protocol still lacks. It is complete when it has all the required ones."""

    complete: bool
    missing_required: list[str]
    missing_recommended: list[str]


class Amendment(TypedDict):
    """A change to a field of the protocol that had a value. `after` is None if the field was cleared."""

    field: str
    before: ProtocolValue
    after: ProtocolValue | None
    reason: str | None
    at: str
    after_screening_began: bool


class ProtocolResult(Result):
    """The result of `protocol_record`. Its log has the newest amendment first."""

    protocol: Protocol
    updated_fields: list[str]
    amended_fields: list[str]
    complete: bool
    missing_required: list[str]
    missing_recommended: list[str]
    amendments: int
    amendment_log: list[Amendment]
    truncated: bool
    next_step: str
