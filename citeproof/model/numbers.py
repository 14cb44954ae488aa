"""The numbers of an extracted result, each with what the paper prints it as."""

from typing import Literal, TypedDict

from citeproof.model.states import ArmRole

NumberStatus = Literal["bound", "printed", "derived", "conflict", "missing", "from_figure"]
"""Review files store these, so none is ever renamed."""


class CheckedNumber(TypedDict):
    """One number that was entered or derived."""

    field: str
    arm: str | None
    """The name of its arm, or None for a number of the result as a whole."""
    value: float
    """As it was entered or derived. A risk difference is on the scale that it was entered on."""
    status: NumberStatus
    message: str
    """What a reader should know beyond the status. It is empty where there is nothing to add."""
    rule: str | None
    """The name of the rule by which it is derived."""
    page: int | None
    row: str | None
    column: str | None
    quote_index: int | None
    """The quote that states it: 0 for the main quote, 1 for the first of `extra_quotes`, and so on."""
    span: list[int] | None
    """Where it starts and ends in the whole text in which that quote was found."""
    heading_span: list[int] | None
    """Where the heading of its column starts and ends in that text."""
    sign_inferred: bool
    """Whether it was entered with a minus that the print does not have."""


class ShownArm(TypedDict):
    """One group of a study, with the numbers that were entered for it and those that were derived."""

    name: str
    role: ArmRole
    n: int | None
    events: int | None
    percent: float | None
    mean: float | None
    sd: float | None
    se: float | None
    ci_lower: float | None
    ci_upper: float | None
    median: float | None
    q1: float | None
    q3: float | None
    min: float | None
    max: float | None
    derived: dict[str, str]
    """The rule of each field that is derived."""
