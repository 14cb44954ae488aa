"""What goes into the search for duplicates, and what comes out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Record:
    """One exported record. Values are raw, as the database wrote them."""

    doi: str = ""
    pmid: str = ""
    title: str = ""
    year: str = ""
    first_author: str = ""
    journal: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    abstract: str = ""
    authors: str | tuple[str, ...] = ""


@dataclass(frozen=True)
class Cluster:
    """Records of one paper, by their positions in the input. `members` ascends and includes `kept`."""

    kept: int
    members: list[int]
    matched_on: list[str]
    conflicting_dois: bool


@dataclass(frozen=True)
class PossibleDuplicate:
    """A possible duplicate: two records that were not merged, but that a reviewer should compare."""

    indices: tuple[int, int]
    reason: str


@dataclass(frozen=True)
class Duplicates:
    """The result of a search for duplicates."""

    clusters: list[Cluster]
    """Each has two or more records. They are in order of their first member."""
    doubts: list[PossibleDuplicate]
    """The possible duplicates, with the likeliest first."""
