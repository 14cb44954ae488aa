"""The texts that a draft's citations lead to. Each paper is read once."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from citeproof.library import Library, LibraryPdf
from citeproof.model.draft import Cited
from citeproof.model.draft_check import Caution, PaperSource
from citeproof.review.manuscript.draft_files import LoadedDraft
from citeproof.rules.manuscript.citing.catalogue import Catalogue, LibraryPaper
from citeproof.rules.manuscript.citing.following import Citations, Lead
from citeproof.rules.manuscript.numbers import Paper
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.quotes.match import Source, Span
from citeproof_shared.errors import UserError

_CAUTIONS: dict[str, Caution] = {
    "ocr_text": "ocr_text",
    "model_read_text": "model_read",
    "struck_text": "struck_text",
    "plain_text_fallback": "fallback_text",
    "unmapped_glyphs": "unmapped_glyph",
}
"""The caution for each of a document's warnings that bears on a number."""
_LONGEST_PASSAGE = 1500
_GLYPH_REACH = 3
"""An unreadable character this close to a number may be its sign."""


@dataclass(eq=False)
class CitedText:
    """The text of one PDF of a cited paper."""

    pdf: LibraryPdf
    is_retracted: bool

    @cached_property
    def for_numbers(self) -> Paper:
        """The text as numbers are looked up in it."""
        document = self.pdf.document
        return Paper(document.text, document.outline.references)

    @cached_property
    def for_quotes(self) -> Source:
        """The text as quotations are looked up in it."""
        return Source(self.pdf.document.text)

    def source(self, cited: Cited, passage: Span, value: Span | None = None) -> PaperSource:
        """Return the place of a passage, or of a number within it."""
        document = self.pdf.document
        item = document.paper.item
        start, end = value or passage
        place = document.place(start, end, focus=start)
        shown_start = max(passage[0], start - _LONGEST_PASSAGE // 2)
        return {
            "kind": "library",
            "citation": cited.label,
            "title": item.title,
            "doi": item.doi or None,
            "attachment_key": item.attachment_key,
            "page": place.page,
            "page_label": place.page_label,
            "section": place.section,
            "zotero_url": place.zotero_url,
            "passage": document.text[shown_start : min(passage[1], shown_start + _LONGEST_PASSAGE)].strip(),
            "value": document.text[start:end] if value else None,
            "char_start": start,
            "char_end": end,
        }

    def cautions(self, span: Span) -> list[Caution]:
        """Return each reason to take this stretch of the text with care."""
        start, end = span
        document = self.pdf.document
        near = document.warnings(max(start - _GLYPH_REACH, 0), end + _GLYPH_REACH)
        if "struck_text" in near and "struck_text" not in document.warnings(start, end):
            near.remove("struck_text")
        cautions = [_CAUTIONS[code] for code in near if code in _CAUTIONS]
        if self.pdf.identity == "unconfirmed":
            cautions.append("identity_unconfirmed")
        if self.is_retracted:
            cautions.append("paper_retracted")
        return cautions


@dataclass
class Sources:
    """What some cited works come to."""

    texts: list[tuple[Cited, CitedText]] = field(default_factory=list)
    unread: list[tuple[Cited, Lead]] = field(default_factory=list)
    """The works that lead to no text, each with the reason."""

    @property
    def why_unread(self) -> str:
        """A sentence on the first work that leads to no text."""
        return " ".join(f"{cited.label} could not be followed. {lead.note}" for cited, lead in self.unread[:1])


class CitedTexts:
    """Follows the citations of one draft into the library."""

    def __init__(self, loaded: LoadedDraft, library: Library, retracted_dois: set[str]) -> None:
        """`retracted_dois` are those that a review's DOI checks have found retracted."""
        self._library = library
        self._retracted_dois = retracted_dois
        self.no_library: str | None = None
        """Why no library can be read, if that is so."""
        try:
            items = library.all_items()
        except UserError as error:
            items = []
            self.no_library = f"No library is connected. {error.message}"
        self.citations = Citations(loaded.draft, Catalogue(items), loaded.bibliography)
        self._opened: dict[LibraryPaper, tuple[list[CitedText], Lead]] = {}

    def follow(self, cited: Cited) -> tuple[list[CitedText], Lead]:
        """Return the texts of a cited work. If it has none, the lead says why."""
        lead = self.citations.lead(cited)
        if self.no_library:
            return [], replace(lead, problem="no_library", note="No library is connected.", candidates=())
        if lead.paper is None:
            return [], lead
        if lead.paper not in self._opened:
            self._opened[lead.paper] = self._open(lead.paper)
        return self._opened[lead.paper]

    def sources(self, works: Iterable[Cited]) -> Sources:
        """Return the texts of these works, each once."""
        sources = Sources()
        seen: set[CitedText] = set()
        for cited in works:
            texts, lead = self.follow(cited)
            sources.texts += [(cited, text) for text in texts if text not in seen]
            seen.update(texts)
            if not texts:
                sources.unread.append((cited, lead))
        return sources

    def is_retracted_by_doi(self, lead: Lead) -> bool:
        """Return whether a DOI check has found the work retracted, even if the library lacks it."""
        dois = [item.doi.lower() for item in lead.paper.items] if lead.paper else [lead.doi]
        return not self._retracted_dois.isdisjoint(dois)

    def _open(self, paper: LibraryPaper) -> tuple[list[CitedText], Lead]:
        """Read a paper's PDFs, the surest first. One that is plainly another paper is never used."""
        is_retracted = paper.is_retracted or self.is_retracted_by_doi(Lead(paper))
        lead = Lead(paper, "no_text", "The library has no readable text of this paper.")
        texts: dict[str, CitedText] = {}
        for pdf in sorted(self._pdfs(paper), key=lambda pdf: pdf.identity != "confirmed"):
            if pdf.identity == "mismatch":
                lead = Lead(paper, "other_paper", pdf.why)
            elif pdf.is_readable and pdf.document.has_text:
                texts.setdefault(pdf.document.paper.content_sha256, CitedText(pdf, is_retracted))
        return list(texts.values()), Lead(paper) if texts else lead

    def _pdfs(self, paper: LibraryPaper) -> list[LibraryPdf]:
        pdfs = []
        for item in paper.items:
            # Each PDF is compared with its own item, since the citation has already chosen the items.
            own = PaperRef("doi", item.doi.lower()) if item.doi else paper.ref_by_title
            if pdf := self._library.attachment(item.attachment_key, "", own):
                pdfs.append(pdf)
        return pdfs
