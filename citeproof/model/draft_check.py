"""The result of `manuscript_check`."""

from typing import Literal, TypedDict

from citeproof.model.draft import DraftFormat, ParagraphKind
from citeproof.model.flags import FlagCode
from citeproof.model.results import Page, Result

NumberStatus = Literal["matched", "differs", "unknown"]
NumberReason = Literal[
    "stated",
    "other_value",
    "arithmetic",
    "not_found",
    "no_citation",
    "citation_not_followed",
    "doubtful_text",
    "not_recorded",
    "doubtful_entry",
]
"""Why a number has its status."""
CitationProblem = Literal[
    "no_library",
    "not_in_library",
    "ambiguous",
    "no_reference",
    "other_paper",
    "no_text",
]
"""Why a citation leads to no text."""
Caution = Literal[
    "second_hand",
    "paper_retracted",
    "identity_unconfirmed",
    "citation_carried",
    "ocr_text",
    "model_read",
    "struck_text",
    "fallback_text",
    "unmapped_glyph",
    "entry_flagged",
    "sources_disagree",
    "numbers_do_not_fit",
    "contrary_wording",
]
"""What a person should know before relying on a verdict."""
CAUTION_TEXTS: dict[Caution, str] = {
    "second_hand": "Second-hand: the paper gives it only where it cites another work.",
    "paper_retracted": "The paper is retracted.",
    "identity_unconfirmed": "The file could not be confirmed to be this paper.",
    "citation_carried": "The sentence has no citation, and was taken to go on about the study before it.",
    "ocr_text": "The page was read by OCR, which can misread digits. Check the page.",
    "model_read": "A model read this text, and a model can invent numbers. Check the page.",
    "struck_text": "The paper strikes this out.",
    "fallback_text": "The paper was converted as plain text, without its tables. Check the page.",
    "unmapped_glyph": "A character beside it could not be read, and may be a sign. Check the page.",
    "entry_flagged": "This rests on an entry that needs checking.",
    "sources_disagree": "The record and the paper disagree. Check the entry against the page.",
    "numbers_do_not_fit": "So the source itself may be wrong, or the numbers may be of different results.",
    "contrary_wording": "The words before it say the opposite direction. Check which group is compared with which.",
}
FactKind = Literal["prisma", "participants", "agreement", "bias", "entry", "analysis"]
"""The part of a review's record that holds a fact."""


class DraftPlace(TypedDict):
    """A stretch of the draft."""

    text: str
    paragraph: int
    """From 1, as an author counts. All cells of a table share one number."""
    paragraph_index: int
    """The index in `Draft.paragraphs`, where each cell has its own."""
    start: int
    end: int
    """Offsets in that paragraph's text."""
    paragraph_kind: ParagraphKind


class PaperSource(TypedDict):
    """A place in a cited paper."""

    kind: Literal["library"]
    citation: str
    title: str
    doi: str | None
    attachment_key: str
    page: int | None
    page_label: str | None
    section: str
    zotero_url: str
    passage: str
    """The sentence or the row of a table."""
    value: str | None
    """The number as the paper prints it."""
    char_start: int
    char_end: int
    """Where the number, or else the passage, stands in the converted text."""


class RecordSource(TypedDict):
    """A fact of the review's record."""

    kind: Literal["record"]
    fact_kind: FactKind
    fact: str
    """What it is, in words, such as `records screened`."""
    value: str
    row_kind: str | None
    row_id: int | None
    """The row behind it, if there is one. Its kind is `evidence`, `characteristic` or `synthesis`."""
    paper_ref: str | None
    page: int | None
    """For an entry, its paper and the page of the PDF."""
    flags: list[FlagCode]
    """The open flags of the entries that it rests on."""


class ArithmeticSource(TypedDict):
    """The draft's own other numbers."""

    kind: Literal["arithmetic"]
    value: str | None
    """What they give."""


NumberSource = PaperSource | RecordSource | ArithmeticSource


class CheckedNumber(DraftPlace):
    """One number of the draft. Where it differs, its source has the other value."""

    sentence: str
    status: NumberStatus
    reason: NumberReason
    note: str
    source: NumberSource | None
    cautions: list[Caution]


class UnfollowedCitation(DraftPlace):
    """A cited work that leads to no text in the library, at its first citation."""

    citation: str
    reason: CitationProblem
    note: str
    candidates: list[str]
    """The papers that an ambiguous one fits."""
    times_cited: int


class CheckedQuotation(DraftPlace):
    """Words in quotation marks before a citation. Where they differ, the source is the closest passage."""

    status: NumberStatus
    note: str
    source: PaperSource | None
    warnings: list[str]


class RetractedPaper(DraftPlace):
    """A cited paper that is known to be retracted, at its first citation."""

    citation: str
    title: str
    doi: str | None
    known_from: Literal["zotero", "doi_check"]


class OfferedPassage(DraftPlace):
    """A cited sentence without a number, and the paper's passage that is most like it. It is never a match."""

    source: PaperSource
    cautions: list[Caution]


class DraftCounts(TypedDict):
    """The totals of the whole draft, even where its lists are cut."""

    paragraphs: int
    numbers: int
    matched: int
    differs: int
    unknown: int
    second_hand: int
    papers_cited: int
    citations_not_followed: int
    quotations: int
    quotations_differ: int
    retracted: int


class ManuscriptCheck(Result, Page):
    """What was found of a draft's numbers, citations and quotations. Each list is in the draft's order."""

    format: DraftFormat
    library_connected: bool
    anything_differs: bool
    counts: DraftCounts
    numbers: list[CheckedNumber]
    citations_not_followed: list[UnfollowedCitation]
    quotations: list[CheckedQuotation]
    retracted: list[RetractedPaper]
    passages: list[OfferedPassage]
    warnings: list[str]
    note: str


class MarkedDraft(ManuscriptCheck):
    """A check, with the bytes of its page or of the Word copy as `content`."""

    content: bytes
