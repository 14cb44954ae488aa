"""What a quote was checked against, and what the check found."""

from typing import Literal, TypedDict

from citeproof.model.flags import Flagged
from citeproof.model.sign_offs import SignOff
from citeproof.model.states import Identity

RecheckStatus = Literal[
    "unchanged",
    "found_again",
    "read_differently",
    "pdf_changed",
    "found_in_library",
    "supplied_only",
    "never_verified",
    "numbers_flagged",
    "quote_vanished",
    "paper_removed",
    "pdf_missing",
    "other_paper",
    "not_in_paper",
    "numbers_differ",
    "not_checked",
]
"""What became of a recorded quote when it was looked for again."""


class SuppliedSource(TypedDict):
    """Text that the caller gave. Only its length and hash are kept."""

    kind: Literal["supplied"]
    length: int
    sha256: str


class LibrarySource(TypedDict):
    """The converted text of a PDF. For a quote that failed, the place is that of the closest passage, if any."""

    kind: Literal["library"]
    length: int
    sha256: str
    attachment_key: str
    page: int | None
    page_label: str | None
    section: str | None
    zotero_url: str
    pdf_sha256: str
    identity: Identity
    model_read: bool


QuoteSource = SuppliedSource | LibrarySource


class ProofReply(TypedDict):
    """What a tool answers about the quote that it has just checked. Without a quote, there is no verdict."""

    quote_verified: bool | None
    quote_note: str
    source: QuoteSource | None
    skipped_text: list[str]
    closest_passage: str | None
    first_difference: str | None
    source_changed: bool
    warnings: list[str]


class ShownProof(TypedDict):
    """The stored proof of a quote. Without a quote, there is no verdict and no source."""

    quote: str | None
    quote_verified: bool | None
    quote_note: str | None
    quote_warnings: list[str]
    source_is_supplement: bool
    source: QuoteSource | None


class ExtraQuote(ShownProof):
    """A further quote of a result, with its own proof."""

    page: int | None
    spans: list[list[int]]
    """Where each of its parts starts and ends in the text of its source."""


class ShownFinding(ShownProof, Flagged):
    """What every kind of finding shows."""

    paper_ref: str
    updated_at: str
    sign_offs: list[SignOff]


class SourceChange(TypedDict):
    """A text or PDF that followed another for the same paper and attachment."""

    paper_ref: str
    kind: Literal["library", "supplied"]
    attachment_key: str | None
    previous_sha256: str
    sha256: str
    length: int
    first_seen_at: str
