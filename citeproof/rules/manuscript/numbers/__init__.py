"""Check the numbers of a draft: list them, find each in the cited papers, and check their arithmetic."""

from citeproof.rules.manuscript.numbers.arithmetic import disagreements
from citeproof.rules.manuscript.numbers.direction import contrary_estimates
from citeproof.rules.manuscript.numbers.listing import listed_numbers
from citeproof.rules.manuscript.numbers.model import (
    Disagreement,
    ListedNumber,
    MatchStatus,
    NumberVerdict,
    Printed,
    Span,
    Statement,
)
from citeproof.rules.manuscript.numbers.paper import Paper
from citeproof.rules.manuscript.numbers.search import Draft, Search
from citeproof.rules.manuscript.numbers.values import is_rounding
from citeproof.rules.manuscript.numbers.verdicts import check_numbers

__all__ = [
    "Disagreement",
    "ListedNumber",
    "MatchStatus",
    "NumberVerdict",
    "Paper",
    "Printed",
    "Statement",
    "check_numbers",
    "closest_passage",
    "contrary_estimates",
    "disagreements",
    "is_rounding",
    "listed_numbers",
]


def closest_passage(statement: Statement, paper: Paper) -> Span | None:
    """Return the paper's sentence or row that shares most with the statement, or None if none shares a telling word."""
    return Search(Draft(statement), paper).closest()
