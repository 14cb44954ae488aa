"""What one quoted passage says of an entered number."""

from dataclasses import dataclass
from typing import Literal

from citeproof.rules.entry import EnteredNumber
from citeproof.rules.quotes.match import Span

PrintedStatus = Literal["bound", "printed", "conflict"]
"""Printed in that role and for that arm; printed with nothing to say what it is; or printed as something else."""


@dataclass(frozen=True)
class Verdict:
    """Where an entered number is printed, and as what. A number that a passage does not state gets no verdict.

    Every span is of the whole text in which the quote was found.
    """

    number: EnteredNumber
    status: PrintedStatus
    span: Span
    """Where its digits stand, with their sign."""
    message: str = ""
    """For a conflict, a sentence that says what the number is printed as, or for which arm, row or time."""
    row: str | None = None
    """In a table, the label of its row, after that of the group above it."""
    column: str | None = None
    """In a table, the heading of its column, with those that span it."""
    heading_span: Span | None = None
    """In a table, where that heading stands."""
    is_sign_inferred: bool = False
    """Whether it was entered with a minus that the print does not have. The status says if the words give one."""
    printed_value: float | None = None
    """The printed number, where it is on another scale than the entry, as 12% is beside 0.12."""
    may_be_coincidence: bool = False
    """Whether a conflict gives way to the same digits in another quote, as that of a size in a row of results does."""
