"""The results of the tools that check a draft, its citations and its DOIs."""

from typing import TypedDict

from citeproof.model.results import Result
from citeproof.model.states import DoiStatus


class Notice(TypedDict):
    """A notice about a work, such as its retraction or an erratum."""

    type: str
    doi: str
    date: str | None


class DoiVerdict(TypedDict):
    """What the registries say of a DOI. The facts about the work are None unless Crossref has its record."""

    status: DoiStatus
    title: str | None
    year: int | None
    journal: str | None
    authors: str | None
    retracted: bool | None
    is_retraction_notice: bool | None
    expression_of_concern: bool | None
    corrected: bool | None
    updates: list[Notice] | None
    registry: str | None
    note: str | None


class _StoredDoi(TypedDict):
    check_id: int
    doi: str


class DoiCheck(_StoredDoi, DoiVerdict):
    """A verdict that a review keeps."""

    checked_at: str


class _GivenDoi(TypedDict):
    doi: str
    input: str


class VerifiedDoi(_GivenDoi, DoiVerdict):
    """The verdict on one DOI of a call. `input` is the DOI as it was typed."""

    prime_doi: str | None
    """The DOI that has replaced this one, if it is an alias."""


class DoiSummary(TypedDict):
    """How many DOIs of a call had each verdict."""

    checked: int
    resolved: int
    not_found: int
    unverified: int
    invalid: int
    retracted: int


class DoiVerification(Result):
    """The result of `verify_dois`. `offline` says that neither registry answered."""

    results: list[VerifiedDoi]
    summary: DoiSummary
    offline: bool
    saved: bool
    warnings: list[str]
    note: str


class ShownPaper(TypedDict):
    """A paper of the caller's list, by its position. A year such as `2020a` stays text."""

    index: int
    title: str
    year: int | str | None
    doi: str | None


class AmbiguousCitation(TypedDict):
    """A citation that fits several papers."""

    citation: str
    candidate_count: int
    candidates: list[ShownPaper]


class CitationResolution(Result):
    """The result of `resolve_citations`. `orphan_papers` are those that the draft never cites."""

    citations_found: int
    resolved: int
    ambiguous: list[AmbiguousCitation]
    unresolved: list[str]
    orphan_papers: list[ShownPaper]
    doi_citations_checked: int
    dois_not_in_papers: list[str]
    numeric_citations_found: int
    truncated: bool
    note: str


class ProseIssue(TypedDict):
    """One piece of advice on a draft's style."""

    code: str
    note: str


class ProseAdvice(Result):
    """The result of `lint_prose`."""

    issues: list[ProseIssue]
    issue_count: int
    advisory: bool
