"""A finding of any kind, with what stands beside it in the report."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, cast
from urllib.parse import quote

from citeproof import kinds
from citeproof.formats.blocks import named
from citeproof.formats.evidence_table import is_not_reported
from citeproof.formats.labels import STAGE_NAMES, Label
from citeproof.formats.report import numbers
from citeproof.formats.report.crops import Crop as Crop
from citeproof.formats.report.crops import Mark as Mark
from citeproof.formats.report.differences import Words, mark_differences
from citeproof.formats.report.quotes import Surroundings, TableExcerpt
from citeproof.formats.wording import FOR_READERS
from citeproof.kinds.base import CardText
from citeproof.kinds.bias import grade_name
from citeproof.kinds.claims import CLAIMS
from citeproof.kinds.evidence import EVIDENCE
from citeproof.model.findings import Assessment, ShownEvidence
from citeproof.model.flags import Flag, FlagCode, flag_codes, make_flag, open_flags
from citeproof.model.proofs import ExtraQuote, LibrarySource, QuoteSource, RecheckStatus, ShownFinding
from citeproof.model.sign_offs import describe_sign_offs
from citeproof.model.states import Stage

Tone = numbers.Tone
CardStatus = Literal[RecheckStatus, "no_quote"]

TOPICS = {
    "edited": "Rows edited outside CiteProof",
    "not_found": "Quotes not found",
    "broken": "Quotes that no longer hold",
    "corrected": "Quotes of text that is now read differently",
    "extra_not_found": "Extra quotes not found",
    "conflict": "Numbers printed as something else",
    "numbers": "Numbers not in their quote",
    "arithmetic": "Numbers that do not fit together",
    "figure": "Numbers read from a figure",
    "signs": "Inferred signs",
    "supplied": "Sources that were only supplied",
    "unsupported": "Unsupported claims",
    "partial": "Partly supported claims",
    "overruled": "Overall judgements that are not used",
    "pdf_missing": "Quotes whose PDF is missing",
    "not_checked": "Quotes that could not be checked again",
    "changed": "Quotes whose proof has changed",
    "caution": "Quotes with a warning",
    "unconfirmed": "Quotes with a note",
    "no_picture": "Quotes whose page could not be shown",
}
"""The headings under which the report lists cards, and by which a reader filters them."""
_TOPIC_OF_FLAG: dict[FlagCode, str] = {
    "edited_outside": "edited",
    "quote_not_verified": "not_found",
    "other_paper": "not_found",
    "text_corrected": "corrected",
    "recheck_failed": "broken",
    "numbers_not_in_quote": "numbers",
    "extra_quote_not_verified": "extra_not_found",
    "number_conflict": "conflict",
    "unsupported_number": "numbers",
    "numbers_disagree": "arithmetic",
    "sd_may_be_se": "arithmetic",
    "arm_size_differs": "arithmetic",
    "from_figure": "figure",
    "sign_inferred": "signs",
    "supplied_source": "supplied",
    "not_rechecked": "not_checked",
}
"""Any other flag is listed under `caution`."""
_TOPICS_OF_THE_RECHECK = ("not_found", "broken", "corrected", "supplied", "pdf_missing", "not_checked")
"""Under these, the card's note says more than its flags do."""
_FLAGS_AGAINST_NUMBERS: tuple[FlagCode, ...] = ("number_conflict", "numbers_not_in_quote", "unsupported_number")
_FLAGS_AGAINST_VERIFIED: tuple[FlagCode, ...] = (
    "edited_outside",
    *_FLAGS_AGAINST_NUMBERS,
    "from_figure",
    "extra_quote_not_verified",
    "model_read",
    "struck_text",
)
_ZOTERO_LINK = re.compile(r"zotero://open-pdf/(?:library|groups/\d+)/items/\w+(?:\?page=\d+)?")
_PDF_MISSING = "The PDF is missing, so the quote could not be checked again."
_ROW_NAMES = {"evidence": "Evidence", "rob": "Bias judgement"}


class Badge(NamedTuple):
    """The verdict at the top of a card."""

    tone: Tone
    text: str


_BADGES: dict[CardStatus, Badge] = {
    "unchanged": Badge("good", "Verified in {source}"),
    "found_again": Badge("good", "Verified in {source}"),
    "read_differently": Badge("bad", "PDF now read differently"),
    "numbers_flagged": Badge("good", "Verified in {source}"),
    "pdf_changed": Badge("doubt", "PDF changed"),
    "found_in_library": Badge("doubt", "Found in {source} since"),
    "supplied_only": Badge("doubt", "Supplied text only"),
    "not_checked": Badge("doubt", "Not checked again"),
    "pdf_missing": Badge("doubt", "PDF missing"),
    "never_verified": Badge("bad", "Not verified"),
    "quote_vanished": Badge("bad", "Quote vanished"),
    "paper_removed": Badge("bad", "Paper no longer in the library"),
    "other_paper": Badge("bad", "Quote is from another paper"),
    "not_in_paper": Badge("bad", "Not in the paper"),
    "numbers_differ": Badge("bad", "Numbers not in the paper's quote"),
    "no_quote": Badge("plain", "No quote"),
}


class Exclusion(NamedTuple):
    """Where and why a paper was excluded."""

    stage: Stage
    reason: str | None


@dataclass
class ExtraCard:
    """A further quote of a result, with its own pictures."""

    row: ExtraQuote
    is_found: bool = False
    """Whether it stands in the library's text as it is now."""
    page_label: str | None = None
    closest: str | None = None
    crops: list[Crop] = field(default_factory=list)
    no_picture: str = ""
    excerpt: TableExcerpt | None = None
    file_name: str = ""
    surroundings: Surroundings | None = None

    @property
    def verdict(self) -> Badge:
        """The badge."""
        source = self.row["source"]
        if not self.row["quote_verified"]:
            return Badge("bad", "Not verified")
        if self.is_found:
            return Badge("good", f"Found in {self.file_name}" if self.file_name else f"Found on p. {self.page_label}")
        if source and source["kind"] == "supplied":
            return Badge("doubt", "Supplied text only")
        return Badge("doubt", "Not found again")


@dataclass
class FindingCard:
    """One finding. The fields from `status` on tell what the library says of its quote now."""

    kind: str
    id: int
    row: ShownFinding
    paper: Label
    status: CardStatus = "no_quote"
    holds: bool = True
    has_pdf: bool = False
    note: str = ""
    source: QuoteSource | None = None
    warnings: list[str] = field(default_factory=list)
    """The warnings that neither the note nor a flag gives."""
    skipped: list[str] = field(default_factory=list)
    closest: str | None = None
    crops: list[Crop] = field(default_factory=list)
    no_picture: str = ""
    """Why a quote that was found has no picture."""
    extras: list[ExtraCard] = field(default_factory=list)
    figure: Crop | None = None
    no_figure: str = ""
    """Why the figure that its numbers were read from has no picture."""
    excerpt: TableExcerpt | None = None
    """The quoted rows of a table under their header, which stand in for a picture."""
    file_name: str = ""
    """The name of the quote's file, if that has no pages."""
    surroundings: Surroundings | None = None
    """The quote within its paragraph in such a file."""
    exclusion: Exclusion | None = None
    assessment: Assessment | None = None
    """For an overall judgement of bias, what follows from all the domains."""

    @property
    def result(self) -> ShownEvidence | None:
        """The row, if it is an evidence row."""
        return cast(ShownEvidence, self.row) if self.kind == EVIDENCE.name else None

    @property
    def figure_page(self) -> int | None:
        """The page of the figure that its numbers were read from. An edit could have put anything there."""
        return self.result["figure_page"] if self.result and not self.is_edited else None

    @property
    def number_lines(self) -> list[numbers.NumberLine]:
        """The lines of its table of numbers."""
        if self.result is None:
            return []
        found_quotes = []
        if self.is_found and not self.is_edited:
            found_quotes = [0, *(index for index, extra in enumerate(self.extras, 1) if extra.is_found)]
        return numbers.number_lines(self.result, found_quotes)

    @property
    def table_row(self) -> str | None:
        """The label of the one row of a table that its numbers are from."""
        return numbers.common_row(self.result) if self.result else None

    @property
    def anchor(self) -> str:
        """The id of its element in the page."""
        return f"{self.kind}-{self.id}"

    @property
    def name(self) -> str:
        """What the rest of the page calls the row, such as `Evidence 4`."""
        return f"{_ROW_NAMES.get(self.kind, self.kind.capitalize())} {self.id}"

    @property
    def pmid(self) -> str:
        """Its paper's reference, if that is a PMID which the paper's name does not show."""
        ref = self.row["paper_ref"]
        return ref if ref.startswith("pmid:") and ref != self.paper.name else ""

    @property
    def standing(self) -> list[str]:
        """Why the row does not count, although it may be right."""
        return [text for text in (self._why_not_included, self._why_overruled) if text]

    @property
    def _why_not_included(self) -> str:
        if self.exclusion:
            stage, reason = self.exclusion
            return f"This paper was excluded at {STAGE_NAMES[stage]}" + (f": {reason}" if reason else ".")
        # A claim may well cite a paper that was never screened.
        if self.paper.is_included or self.kind == CLAIMS.name:
            return ""
        return "This paper is not included in the review."

    @property
    def _why_overruled(self) -> str:
        assessment = self.assessment
        if assessment is None or assessment["overall"] == assessment["overall_recorded"]:
            return ""
        if assessment["missing_domains"]:
            return f"This judgement is not used until these are judged: {', '.join(assessment['missing_domains'])}."
        return f"This judgement is not used. By the tool's rule, the domains give: {grade_name(assessment['overall'])}."

    def flag_text(self, flag: Flag) -> str:
        """Word one of its flags for a reader."""
        return _PDF_MISSING if self._is_about_missing_pdf(flag) else FOR_READERS.message(flag["message"])

    @property
    def row_for_figures(self) -> ShownFinding:
        """The row as figures and tables mark it. With its PDF missing, it is only not checked again."""
        flags = [make_flag("not_rechecked") if self._is_about_missing_pdf(each) else each for each in self.row["flags"]]
        return cast(ShownFinding, {**self.row, "flags": flags})

    def _is_about_missing_pdf(self, flag: Flag) -> bool:
        return flag["code"] == "recheck_failed" and self.status == "pdf_missing"

    @cached_property
    def _text(self) -> CardText:
        return kinds.KINDS[self.kind].card_text(self.row)

    @property
    def heading(self) -> str:
        """What the finding is about: an outcome, a claim or a domain."""
        return self._text.heading

    @property
    def finding(self) -> str:
        """What was found: an effect, a label or a grade."""
        return self._text.finding

    @property
    def facts(self) -> list[tuple[str, str]]:
        """The row's other fields, each with its name."""
        if self.result is None:
            return named(self._text.facts)
        return named(self._text.facts | numbers.kind_of_values(self.result))

    @property
    def place(self) -> LibrarySource | None:
        """The source, if it is a PDF of the library."""
        return self.source if self.source and self.source["kind"] == "library" else None

    @property
    def verdict(self) -> Badge:
        """The badge. It is never reassuring on a row that needs checking."""
        if self.is_edited:
            return Badge("bad", "Edited outside CiteProof")
        if self.is_found and self._has_flag("struck_text"):
            return Badge("bad", "Struck out in the paper")
        if self.is_found and self._has_flag(*_FLAGS_AGAINST_NUMBERS):
            return Badge("bad", "Quote verified, numbers not")
        if self.is_found and self._has_flag("model_read"):
            return Badge("doubt", "Found in a model's reading")
        if self.is_found and self._has_flag("extra_quote_not_verified"):
            return Badge("bad", "Extra quote not verified")
        if self.is_found and self._has_flag("from_figure"):
            return Badge("doubt", "Quote verified, numbers read from a figure")
        tone, text = Badge("plain", "Not reported") if is_not_reported(self.row) else _BADGES[self.status]
        if tone != "bad" and self.row["needs_checking"]:
            tone = "doubt"
        if self.file_name:
            return Badge(tone, text.replace("PDF", "File").format(source="the file" if self.has_pdf else "its text"))
        return Badge(tone, text.format(source="the PDF" if self.has_pdf else "the converted text"))

    @property
    def signed_off(self) -> str:
        """Who has signed the row off and how, or an empty text."""
        return describe_sign_offs(self.row["sign_offs"])

    @property
    def is_edited(self) -> bool:
        """Whether the row was edited outside CiteProof."""
        return self._has_flag("edited_outside")

    @property
    def is_found(self) -> bool:
        """Whether the quote stands in the library's text as it is now."""
        return self.holds and self.status not in ("no_quote", "supplied_only", "never_verified", "read_differently")

    @property
    def is_verified(self) -> bool:
        """Whether its words and its numbers stand in the paper's own text as it is now."""
        return self.is_found and not self._has_flag(*_FLAGS_AGAINST_VERIFIED)

    @cached_property
    def topics(self) -> dict[str, str]:
        """Each of `TOPICS` under which the card is listed, with what is said of it there."""
        said: dict[str, str] = {}
        for flag in open_flags(self.row["flags"]):
            topic = self._topic(flag)
            if topic in _TOPICS_OF_THE_RECHECK:
                said[topic] = self.note
            else:
                said[topic] = f"{said.get(topic, '')} {flag['message']}".strip()
        if self.holds and self.status in ("pdf_changed", "found_in_library"):
            said["changed"] = self.note
        said["unconfirmed"] = " ".join(self.warnings)
        said["no_picture"] = self.no_picture or self.no_figure
        said = {topic: FOR_READERS.message(text) for topic, text in said.items()}
        said |= self._text.remarks
        said["overruled"] = self._why_overruled
        return {topic: said[topic] for topic in TOPICS if said.get(topic)}

    def _topic(self, flag: Flag) -> str:
        if self._is_about_missing_pdf(flag):
            return "pdf_missing"
        topic = _TOPIC_OF_FLAG.get(flag["code"], "caution")
        if topic in _TOPICS_OF_THE_RECHECK and self.status == "found_in_library":
            return "changed"
        if topic in _TOPICS_OF_THE_RECHECK and self.status == "not_in_paper":
            return "not_found"
        return topic

    @property
    def link(self) -> str | None:
        """The link into Zotero. An edit outside CiteProof could have put any address in the row, so it is checked."""
        address = str(self.place["zotero_url"]) if self.place else ""
        return address if _ZOTERO_LINK.fullmatch(address) else None

    @property
    def doi_link(self) -> str:
        """The address of the paper's DOI."""
        return f"https://doi.org/{quote(self.paper.doi, safe='/()')}"

    @property
    def comparison(self) -> tuple[Words, Words]:
        """The quote and its closest passage, with the words marked in which they differ."""
        return mark_differences(str(self.row["quote"]), str(self.closest))

    def _has_flag(self, *codes: FlagCode) -> bool:
        return any(code in codes for code in flag_codes(self.row["flags"]))


QuotePictures = FindingCard | ExtraCard
"""What holds the pictures of one quote."""
