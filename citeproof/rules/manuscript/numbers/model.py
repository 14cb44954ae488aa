"""What a draft says, the numbers that are listed in it, and the verdict on each."""

from dataclasses import dataclass
from typing import Literal

from citeproof.rules.numbers import Reading, Role

Span = tuple[int, int]
MatchStatus = Literal["matched", "differs", "unknown"]
Reason = Literal[
    "",
    "not_found",
    "too_many_numbers",
    "other_context",  # The number is printed, but nothing shows that it is about the same thing.
    "not_as_printed",  # It may follow from what is printed, as `p < 0.05` does from `p = 0.03`.
    "other_value",
    "other_sign",
    "other_comparison",  # `<` for `>`, or for `=`.
    "other_role",  # A limit as the estimate, or a median as the mean.
    "other_measure",  # An odds ratio as a risk ratio.
    "other_unit",
    "other_label",  # The number is that of another arm, row or time.
]


@dataclass(frozen=True)
class Statement:
    """One sentence of a draft, or one cell of its tables."""

    text: str
    """Plain text or Markdown. Raised text is written `<sup>2</sup>`."""
    citations: tuple[Span, ...] = ()
    """Where citations stand in the text. Nothing within them is read."""
    row: str = ""
    """For a cell, the label of its row, without citations."""
    column: str = ""
    """For a cell, the heading of its column, after those that span it."""
    caption: str = ""
    """For a cell, the table's caption. Its footnotes may follow, one a line."""

    @property
    def is_cell(self) -> bool:
        return bool(self.row or self.column)


@dataclass(frozen=True)
class ListedNumber:
    """A number of a draft that states something."""

    text: str
    """As the draft writes it, with its sign and without its unit."""
    reading: Reading

    @property
    def span(self) -> Span:
        """Where it stands in its statement's text."""
        return self.reading.span

    @property
    def role(self) -> Role:
        return self.reading.role


@dataclass(frozen=True)
class Printed:
    """A number of a cited paper. Its spans are of the paper's Markdown."""

    source: int
    """The paper's index among those that the statement was checked against."""
    text: str
    span: Span
    passage: Span
    """Its sentence, or its row of a table."""
    row: str = ""
    column: str = ""
    is_second_hand: bool = False
    """Whether the paper gives it only as the finding of a work that it cites."""


@dataclass(frozen=True)
class NumberVerdict:
    """What a source says of one number of a draft."""

    number: ListedNumber
    status: MatchStatus
    reason: Reason = ""
    """Why it is not matched."""
    message: str = ""
    """The reason as a sentence."""
    printed: Printed | None = None
    """The number that it matches, or from which it differs."""


@dataclass(frozen=True)
class Disagreement:
    """Numbers of one statement that cannot all be right."""

    code: Literal["count_above_total", "wrong_percentage", "outside_interval", "lopsided_interval", "wrong_p"]
    numbers: tuple[ListedNumber, ...]
    message: str
