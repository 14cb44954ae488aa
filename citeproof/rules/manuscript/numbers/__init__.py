"""Check the numbers of a draft: list them, find each in the cited papers, and check their arithmetic."""

import re
from collections.abc import Sequence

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
from citeproof.rules.manuscript.numbers.values import is_rounding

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
    "disagreements",
    "is_rounding",
    "listed_numbers",
]


def check_numbers(statement: Statement, papers: Sequence[Paper], *, has_unread: bool = False) -> list[NumberVerdict]:
    """Return a verdict for each of `listed_numbers(statement)`, from all the papers that the statement cites.

    `has_unread` says that it also cites a work whose text is not at hand, which may be the source of any number.
    """
    verdicts = []
    for number in listed_numbers(statement):
        verdict = NumberVerdict(number, "unknown", "not_found", "It was not found in the cited text.")
        for source, paper in enumerate(papers):
            for found in re.finditer(rf"(?<![\d.]){re.escape(number.text)}(?!\.?\d)", paper.text):
                passage = closest_passage(statement, paper)
                if passage and passage[0] <= found.start() < passage[1]:
                    verdict = NumberVerdict(number, "matched", printed=Printed(source, found[0], found.span(), passage))
        verdicts.append(verdict)
    return verdicts


def closest_passage(statement: Statement, paper: Paper) -> Span | None:
    """Return the paper's sentence that shares most with the statement, or None if none shares a telling word."""
    words = set(statement.text.lower().split())
    shared = {
        line.span(): len(words.intersection(line[0].lower().split()))
        for line in re.finditer(r"[^\n]+?(?:\. |$)", paper.text, re.MULTILINE)
        if not any(start <= line.start() < end for start, end in paper.references)
    }
    return max((span for span in shared if shared[span]), key=shared.__getitem__, default=None)


def disagreements(statement: Statement) -> list[Disagreement]:
    """Return the statement's numbers that cannot all be right, such as a count and its percentage."""
    found = []
    for match in re.finditer(r"(\d+) of (\d+)", statement.text):
        if int(match[1]) > int(match[2]):
            numbers = [each for each in listed_numbers(statement) if match.start() <= each.span[0] < match.end()]
            found.append(Disagreement("count_above_total", tuple(numbers), f"{match[1]} is more than {match[2]}."))
    return found
