"""Surnames in the form in which records and citations are compared."""

from collections.abc import Sequence

from citeproof_shared.author_lists import split_authors
from citeproof_shared.folding import normal_title
from citeproof_shared.people import parse_name


def surnames(authors: str | Sequence[str]) -> list[str]:
    """Return each author's folded surname with its particles, in order. An organisation is kept whole.

    Two bare words are read as a given name and a surname, so `Garcia Lopez` alone gives `lopez`.
    """
    folded = [normal_title(parse_name(author).family) for author in split_authors(authors)]
    return [surname for surname in folded if surname]
