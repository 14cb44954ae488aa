"""Check a quote against the paper itself, and against text from the caller only where the library has none."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from citeproof.library import Document, Library, LibraryPdf, place_in_words
from citeproof.model.flags import FlagCode
from citeproof.model.proofs import LibrarySource, QuoteSource, SuppliedSource
from citeproof.review.findings.remarks import Remarks, check_meaning, remarks_on
from citeproof.review.papers import with_all_names
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.quotes.closest import Miss, closest
from citeproof.rules.quotes.match import MIN_CHARACTERS, Match, Quote, Source, Span
from citeproof.rules.results.sheet import Passage
from citeproof.store.review_file import ReviewFile
from citeproof_shared.errors import UserError
from citeproof_shared.locator import SourceLocator
from citeproof_shared.stamps import sha256_text

SUPPLIED_ONLY = "Checked against supplied text only, not against the paper."
_FROM_ANNOTATION = (
    "Quote not verified: source_text is from a note, a comment or a highlight in Zotero, which a reader can write "
    "freely. Quote from the paper itself."
)
_TEXT_IGNORED = (
    "source_text was ignored, because the library has this paper. For a supplement, set source_is_supplement."
)
_MOST_LATER_PLACES = 2


@dataclass(frozen=True)
class Correction:
    """The stored row that a person is correcting."""

    row_id: int
    supplied_proofs: Mapping[str, "Proof"]
    """The proof of each of its quotes that was checked against supplied text, which is not kept."""


@dataclass(frozen=True)
class QuoteRequest:
    """A quote, and where the caller says that it is from."""

    paper: PaperRef
    quote: str
    """The quoted words. A judgement that needs no quote has an empty text."""
    locator: SourceLocator | None = None
    source_text: str | None = None
    is_supplement: bool = False
    correction: Correction | None = None


@dataclass(frozen=True)
class Proof:
    """What the search for a quote found."""

    verified: bool
    note: str
    source: QuoteSource
    match: Match | None = None
    miss: Miss | None = None
    """For a quote that failed, the passage that is most like it."""
    warnings: list[str] = field(default_factory=list)
    """The warnings are sentences for people. Logic goes by `flag_codes`."""
    flag_codes: list[FlagCode] = field(default_factory=list)
    """The flags that only the paper's text can tell, such as that the quote follows a negation."""
    document: Document | None = None
    """The converted PDF in which the quote was found."""

    def passage(self, quote_index: int) -> Passage | None:
        """Return the quote in its text, if it is verified."""
        if self.match is None:
            return None
        has_pages = self.document is not None and self.document.paper.has_pages
        page_at = self.document.conversion.page_map.page_at if self.document and has_pages else None
        return Passage(quote_index, self.match, page_at)

    @property
    def likeness(self) -> float:
        """How like the quote its closest passage is."""
        return self.miss.similarity if self.miss else 0

    @property
    def where(self) -> str:
        """Where a quote that was found in the library stands, such as `on page 4`."""
        if self.source["kind"] != "library" or self.document is None:
            return ""
        return place_in_words(self.document, self.source["page_label"], self.source["section"])

    @property
    def page_label(self) -> str | None:
        """The printed number of the page, for a source in the library."""
        return self.source["page_label"] if self.source["kind"] == "library" else None


@dataclass(frozen=True)
class _Holdings:
    """The library's PDFs of a paper that have any text."""

    pdfs: list[LibraryPdf]
    absence: str
    """What to say if they are of no use."""
    has_library: bool = True


def prove(file: ReviewFile, library: Library, citation: QuoteRequest) -> Proof:
    """Look for a quote: in the passage of its locator, else in the library's PDFs, else in the caller's text."""
    return Prover(file, library, citation).prove()


class Prover:
    """Looks for the quotes of one call, and reads each of the paper's PDFs once."""

    def __init__(self, file: ReviewFile, library: Library, citation: QuoteRequest) -> None:
        self._library = library
        self._citation = citation
        with file.reading() as reader:
            self._paper = with_all_names(reader, citation.paper)

    def prove(self) -> Proof:
        """Look for the request's own quote, near its locator if it has one."""
        if self._located:
            return _in_passage(*self._located, Quote(self._citation.quote))
        return self.prove_anywhere(self._citation.quote)

    def later_places(self, proof: Proof) -> Iterator[Proof]:
        """Yield the next few places of the request's quote in the same PDF, unless a locator chose its place."""
        if self._located or proof.match is None:
            return
        quote = Quote(self._citation.quote)
        for pdf, source in self._sources:
            match: Match | None = proof.match if pdf.document is proof.document else None
            for _ in range(_MOST_LATER_PLACES):
                match = match and source.find(quote, match.spans[-1][1])
                if match:
                    yield proof_of_match(pdf, match)

    def prove_anywhere(self, text: str) -> Proof:
        """Look for a quote in the whole of the paper's PDFs, and else in the caller's text."""
        quote = Quote(text)
        if found := _first_found(self._sources, quote):
            return found

        holdings = self._holdings
        supplied = self._citation.source_text
        readable = [pdf for pdf in holdings.pdfs if pdf.is_readable]
        has_paper = any(pdf.identity != "mismatch" and pdf.is_whole_paper for pdf in readable)
        correction = self._citation.correction
        kept_proof = correction.supplied_proofs.get(text) if correction and not supplied else None
        if kept_proof and (self._citation.is_supplement or not has_paper):
            return kept_proof
        if supplied and self._citation.is_supplement:
            return self._by_supplied(quote, "It was declared a supplement.")
        if supplied and not has_paper:
            # With no library every quote is of this kind, and its flag says enough.
            return self._by_supplied(quote, holdings.absence if holdings.has_library else None)
        if not readable and not self._located:
            remedy = "Pass the source_locator of the passage, or its text as source_text."
            raise UserError("source_required", f"{holdings.absence} {remedy}")

        failures = [_not_in_pdf(pdf, source, quote) for pdf, source in self._sources]
        proof = max(failures, key=lambda failure: failure.likeness)
        return replace(proof, warnings=[*proof.warnings, _TEXT_IGNORED]) if supplied else proof

    def _by_supplied(self, quote: Quote, why_not_the_library: str | None) -> Proof:
        """Look for a quote in the caller's text, unless that is a reader's own."""
        proof = _by_supplied_text(self._supplied, quote, why_not_the_library)
        if proof.match is None:
            return proof
        text = self._supplied.text
        start, end = proof.match.spans[0]
        if self._library.is_from_annotations(text, text[start:end]):
            return Proof(False, _FROM_ANNOTATION, proof.source)
        return proof

    @cached_property
    def _located(self) -> tuple[LibraryPdf, range] | None:
        if self._citation.locator is None:
            return None
        try:
            return _locate(self._library, self._citation.locator, self._paper)
        except UserError:
            if self._citation.correction:
                return None  # A stored locator does not outlast a new conversion, and the quote may.
            raise

    @cached_property
    def _holdings(self) -> _Holdings:
        holdings = _holdings(self._library, self._paper)
        if self._located is None:
            return holdings
        located, _ = self._located
        return replace(holdings, pdfs=[located, *(pdf for pdf in holdings.pdfs if pdf.key != located.key)])

    @cached_property
    def _sources(self) -> list[tuple[LibraryPdf, Source]]:
        return [(pdf, Source(pdf.document.text)) for pdf in self._holdings.pdfs]

    @cached_property
    def _supplied(self) -> Source:
        return Source(self._citation.source_text or "")


def prove_in_copy(copy: LibraryPdf, source: Source, quote: Quote, start: int) -> Proof:
    """Look for a quote in one PDF. A sentence that is repeated is cited from its first place after `start`."""
    match = source.find_near(quote, start) or source.find(quote, start)
    if start and (match is None or match.is_struck):
        first = source.find(quote)
        match = _unless_struck(first, match) if match else first
    return proof_of_match(copy, match) if match else _not_in_pdf(copy, source, quote)


def _unless_struck(match: Match | None, other: Match) -> Match:
    """Return the match, unless it is missing or struck out. Then return the other."""
    return match if match and not match.is_struck else other


def _first_found(sources: list[tuple[LibraryPdf, Source]], quote: Quote) -> Proof | None:
    """Return the proof from the first PDF that has the quote. One that strikes it out comes last."""
    struck = None
    for pdf, source in sources:
        match = source.find(quote)
        if match is None:
            continue
        proof = proof_of_match(pdf, match)
        if match.is_struck:
            struck = struck or proof
        elif proof.verified or struck is None:
            return proof
    return struck


def _holdings(library: Library, paper: PaperRef) -> _Holdings:
    try:
        pdfs = library.copies(paper)
        if not pdfs and library.has_item_without_text(paper):
            return _Holdings([], "The library has this paper's item, but no readable text of it.")
    except UserError as error:
        if error.code == "index_not_published":
            return _Holdings([], "No library is connected.", has_library=False)
        return _Holdings([], f"The library could not be read. {error.message}")
    if not pdfs:
        return _Holdings([], "The library has no paper with this paper_ref.")
    with_text = []
    absence = "The library has no readable text of this paper."
    for pdf in pdfs:
        try:
            if pdf.document.text:
                with_text.append(pdf)
        except UserError as error:
            absence = error.message
    return _Holdings(with_text, absence)


def _locate(library: Library, locator: SourceLocator, paper: PaperRef) -> tuple[LibraryPdf, range]:
    """Return the PDF that a locator leads to, and the numbers of its chunks."""
    try:
        pdf, chunk_numbers = library.passage(locator, paper)
        _ = pdf.document.text, pdf.document.chunks  # Reading them refuses a text that is damaged or gone.
    except UserError as error:
        raise UserError(error.code, f"source_locator cannot be used ({error.code}). {error.message}") from error
    return pdf, chunk_numbers


def _in_passage(pdf: LibraryPdf, chunk_numbers: range, quote: Quote) -> Proof:
    """Look in a locator's passage and in the chunk on either side of it."""
    text = pdf.document.text
    chunks = pdf.document.chunks
    first = chunk_numbers[0]
    last = chunk_numbers[-1]
    passage_start = chunks[first][0]
    passage_end = chunks[last][1]
    start = chunks[max(first - 1, 0)][0]
    end = chunks[min(last + 1, len(chunks) - 1)][1]
    source = Source(text[start:end])

    if match := source.find(quote):
        # A sentence that is repeated is cited from the passage that was read.
        in_passage = source.find(quote, passage_start - start)
        if in_passage and start + in_passage.spans[0][0] < passage_end:
            match = in_passage if match.is_struck else _unless_struck(in_passage, match)
        match = Match(text, [_shifted(span, start) for span in match.spans], match.is_struck)
        if match.is_struck:
            match = _unless_struck(Source(text).find(quote), match)
        return proof_of_match(pdf, match)

    miss = closest(source, quote)
    if miss:
        miss = replace(miss, span=_shifted(miss.span, start))
    proof = _not_in_library(pdf, miss, quote, "the passage or its neighbours", (passage_start, passage_end))
    elsewhere = None if pdf.identity == "mismatch" else Source(text).find(quote)
    if elsewhere is None:
        return proof
    chunk = pdf.document.chunk_at(elsewhere.spans[0][0])
    return replace(proof, note=f"{proof.note} It stands in chunk {chunk}: use that chunk's source_locator.")


def _shifted(span: Span, offset: int) -> Span:
    return span[0] + offset, span[1] + offset


def proof_of_match(pdf: LibraryPdf, match: Match) -> Proof:
    """Return the proof of a quote whose place in the PDF's text is known."""
    span = (match.spans[0][0], match.spans[-1][1])
    source = _library_source(pdf, span)
    if pdf.identity == "mismatch":
        return Proof(False, f"Quote not verified. {pdf.why}", source, warnings=[pdf.why])
    remarks = remarks_on(pdf, match, span)
    where = place_in_words(pdf.document, source["page_label"], source["section"])
    note = f"Quote found in the library's copy, {where}."
    return Proof(True, note, source, match, None, remarks.warnings, remarks.flag_codes, pdf.document)


def _not_in_pdf(pdf: LibraryPdf, source: Source, quote: Quote) -> Proof:
    return _not_in_library(pdf, closest(source, quote), quote, "the library's copy")


def _not_in_library(pdf: LibraryPdf, miss: Miss | None, quote: Quote, where: str, passage: Span | None = None) -> Proof:
    """Return a failed proof. Its page is that of the closest passage, or else of the passage that was named."""
    note = _failure_note(quote, miss, where)
    if pdf.identity == "mismatch":
        note += f" {pdf.why}"
    source = _library_source(pdf, miss.span if miss else passage)
    return Proof(False, note.strip(), source, miss=miss, warnings=[pdf.why] if pdf.why else [])


def _library_source(pdf: LibraryPdf, span: Span | None) -> LibrarySource:
    paper = pdf.document.paper
    source: LibrarySource = {
        "kind": "library",
        "length": paper.char_count,
        "sha256": paper.content_sha256,
        "attachment_key": paper.item.attachment_key,
        "page": None,
        "page_label": None,
        "section": None,
        "zotero_url": paper.item.url(1 if paper.has_pages else None),
        "pdf_sha256": paper.pdf_sha256,
        "identity": pdf.identity,
        "model_read": False,
    }
    if span:
        place = pdf.document.place(*span, focus=span[0])
        source["page"] = place.page
        source["page_label"] = place.page_label
        source["section"] = place.section
        source["zotero_url"] = place.zotero_url
        source["model_read"] = bool(pdf.document.is_model_read(*span))
    return source


def _by_supplied_text(source: Source, quote: Quote, why_not_the_library: str | None) -> Proof:
    supplied: SuppliedSource = {"kind": "supplied", "length": len(source.text), "sha256": sha256_text(source.text)}
    remarks = Remarks()
    if why_not_the_library:
        remarks.warn(f"{SUPPLIED_ONLY} {why_not_the_library}")
    if match := source.find(quote):
        check_meaning(match, remarks)
        note = "Quote found in the supplied source text."
        return Proof(True, note, supplied, match, None, remarks.warnings, remarks.flag_codes)
    miss = closest(source, quote)
    return Proof(False, _failure_note(quote, miss, "the supplied source text"), supplied, None, miss, remarks.warnings)


def _failure_note(quote: Quote, miss: Miss | None, where: str) -> str:
    if quote.is_too_short:
        return f"Quote not verified: it must have at least {MIN_CHARACTERS} characters. Quote the whole sentence."
    difference = miss.difference if miss else "Nothing there is like it."
    return f"Quote not found in {where}. {difference}"
