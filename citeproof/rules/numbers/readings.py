"""A number of a passage, with what it is printed as."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

Role = Literal[
    "estimate",
    "lower",  # The limits of a confidence interval.
    "upper",
    "level",
    "p",
    "count",  # A number of events: the 12 of `12/150` or of `12 (8%)`.
    "denominator",  # The 150 of `12/150`.
    "n",  # A number of people, who may be a group or those with an event: `n = 150`, `150 patients`.
    "percent",
    "mean",
    "sd",
    "se",
    "spread",  # The 1.1 of `5.2 ± 1.1`, where nothing says which spread it is.
    "bracketed",  # The 8 of `12 (8)`, where nothing says whether it is a spread or a percentage.
    "median",
    "q1",
    "q3",
    "iqr",  # The distance between the quartiles.
    "min",
    "max",
    "low",  # The ends of an interval, where nothing says which interval it is.
    "high",
    "statistic",  # Of a test: `t = 2.1`.
    "year",
    "dose",
    "quantity",  # Any other number with a unit.
    "time",  # A time point: `at 12 weeks`.
    "citation",
    "label",  # `Table 2` or `type 2`.
    "unknown",
]
Direction = Literal["", "down", "up"]


@dataclass(frozen=True)
class Reading:
    """One number as a passage prints it."""

    span: tuple[int, int]
    """Where its digits stand, with their sign."""
    value: Decimal
    role: Role
    result: int
    """Where the value of its result stands. An estimate shares it with its own limits and p."""
    is_signed: bool = False
    is_result_signed: bool = False
    """Whether any number of its result has a written sign."""
    measure: str | None = None
    """That of its result: the code of an effect measure, or `ratio` or `difference` if the words say no more."""
    is_carried_over: bool = False
    """Whether the name of its result's value (mean, odds ratio) was printed for an earlier value of the sentence."""
    comparison: str = "="
    """One of `=`, `<`, `>`, `≤` and `≥`."""
    is_percent: bool = False
    """Whether it is in percent or percentage points, as the limits of `3% (1 to 5)` are."""
    direction: Direction = ""
    """What the words say of its result: `fell by 24` is down."""
