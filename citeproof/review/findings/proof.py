"""Check a quote against the paper itself, and against text from the caller only where the library has none."""

from dataclasses import dataclass, field, replace
from typing import Any

from citeproof.library import UNMAPPED_GLYPH, Library, LibraryPdf
from citeproof.review.papers import with_all_names
from citeproof.review.results import applying
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.quotes.closest import Miss, closest
from citeproof.rules.quotes.match import ELLIPSIS_SKIPS, MIN_CHARACTERS, Match, Quote, Source, Span
from citeproof.store.review_file import ReviewFile
from citeproof_shared.errors import UserError
from citeproof_shared.locator import SourceLocator
from citeproof_shared.stamps import sha256_text

SUPPLIED_ONLY = "Checked against supplied text only, not against the paper."
_NO_LIBRARY = "No library is connected."


@dataclass(frozen=True)
class QuoteRequest:
    """A quote and where the caller says that it is from."""

    paper: PaperRef
    quote: str
    """Empty for a judgement that needs none."""
    locator: SourceLocator | None = None
    source_text: str | None = None
    is_supplement: bool = False


@dataclass(frozen=True)
class Proof:
    verified: bool
    note: str
    source: dict[str, Any]
    """Always `kind`, `length` and `sha256`; for the library also the attachment, the page and the identity."""
    match: Match | None = None
    miss: Miss | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def likeness(self) -> float:
        return self.miss.similarity if self.miss else 0


def prove(file: ReviewFile, library: Library, citation: QuoteRequest) -> Proof:
    """The text comes from the locator, else from the library's copy of the paper, else from the caller."""
    with file.reading() as reader:
        citation = replace(citation, paper=with_all_names(reader, citation.paper))
    quote = Quote(citation.quote)
    if citation.locator:
        return _by_locator(library, citation.locator, citation.paper, quote)
    copies, absence = _copies(library, citation.paper)
    sources = [(copy, Source(copy.document.text)) for copy in copies]
    for copy, source in sources:
        if match := source.find(quote):
            return _found_in_library(copy, match)
    is_held = any(copy.is_readable and copy.identity != "mismatch" for copy in copies)
    if citation.source_text and (citation.is_supplement or not is_held):
        why = "It was declared a supplement." if citation.is_supplement else absence
        return _by_supplied_text(citation.source_text, quote, why)
    if not any(copy.is_readable for copy in copies):
        raise UserError(
            "source_required", f"{absence} Pass the source_locator of the passage, or its text as source_text."
        )
    proof = max((_not_in_copy(copy, source, quote) for copy, source in sources), key=lambda proof: proof.likeness)
    ignored = "source_text was ignored, because the library has this paper. For a supplement, set source_is_supplement."
    return replace(proof, warnings=[*proof.warnings, ignored]) if citation.source_text else proof


def prove_in_copy(copy: LibraryPdf, source: Source, quote: Quote, start: int) -> Proof:
    """A sentence that is repeated is cited from the first place after `start`."""
    match = source.find(quote, start) or (source.find(quote) if start else None)
    return _found_in_library(copy, match) if match else _not_in_copy(copy, source, quote)


def _not_in_copy(copy: LibraryPdf, source: Source, quote: Quote) -> Proof:
    return _not_in_library(copy, closest(source, quote), quote, "the library's copy")


def _copies(library: Library, ref: PaperRef) -> tuple[list[LibraryPdf], str]:
    """The copies that have any text, and what to say if they are of no use."""
    try:
        held = library.copies(ref)
    except UserError as error:
        unpublished = error.code == "index_not_published"
        return [], _NO_LIBRARY if unpublished else f"The library could not be read. {error.message}"
    readable, absence = [], "The library has no readable text of this paper."
    for copy in held:
        try:
            readable += [copy] if copy.document.text else []
        except UserError as error:
            absence = error.message
    return readable, absence if held else "The library has no paper with this paper_ref."


def _by_locator(library: Library, locator: SourceLocator, ref: PaperRef, quote: Quote) -> Proof:
    try:
        copy, chunks = library.passage(locator, ref)
        text, spans = copy.document.text, copy.document.chunks
    except UserError as error:
        raise UserError(error.code, f"source_locator cannot be used ({error.code}). {error.message}") from error
    own_start, own_end = spans[chunks[0]][0], spans[chunks[-1]][1]
    start, end = spans[max(chunks[0] - 1, 0)][0], spans[min(chunks[-1] + 1, len(spans) - 1)][1]
    source = Source(text[start:end])
    if match := source.find(quote):
        # A sentence that is repeated is cited from the passage that was read.
        own = source.find(quote, own_start - start)
        match = own if own and start + own.spans[0][0] < own_end else match
        return _found_in_library(copy, Match(text, [(a + start, b + start) for a, b in match.spans]))
    miss = closest(source, quote)
    miss = miss and replace(miss, span=(miss.span[0] + start, miss.span[1] + start))
    proof = _not_in_library(copy, miss, quote, "the passage or its neighbours", (own_start, own_end))
    if copy.identity != "mismatch" and (elsewhere := Source(text).find(quote)):
        chunk = copy.document.chunk_at(elsewhere.spans[0][0])
        return replace(proof, note=f"{proof.note} It stands in chunk {chunk}: use that chunk's source_locator.")
    return proof


def _found_in_library(copy: LibraryPdf, match: Match) -> Proof:
    document = copy.document
    start, end = match.spans[0][0], match.spans[-1][1]
    source = _library_source(copy, (start, end))
    if copy.identity == "mismatch":
        return Proof(False, f"Quote not verified. {copy.why}", source, warnings=[copy.why])
    cautions = {
        copy.why: copy.identity == "unconfirmed",
        "The PDF could not be matched to its Zotero item by DOI or title. Check that it is that paper.": (
            copy.identity == "confirmed" and document.paper.identity_status == "unverified"
        ),
        "The quote is from the reference list, so it is about another work.": document.outline.in_references(start),
        "The quote is from OCR text, which can misread digits. Check the page.": document.is_ocr(start, end),
        f"The quote is from text that a model read ({document.paper.extraction_tool}), and a model can invent words "
        "and numbers. Check the page.": source["model_read"],
        "The quote is from fallback text, which can misread signs and exponents. Check the page.": (
            document.paper.recipe.method == "plain"
        ),
        "An unmapped glyph (\ufffd) stands in or beside the quote, and may be a sign. Check the page.": (
            UNMAPPED_GLYPH in document.text[max(start - 3, 0) : end + 3]
        ),
        "The PDF is missing or unreadable at present; its earlier text was used.": document.paper.pdf_state is None,
        "Zotero marks this paper as retracted.": document.paper.item.retracted,
        **dict.fromkeys(document.notices, True),
    }
    warnings = applying(cautions) + _meaning_warnings(match)
    return Proof(
        True, f"Quote found in the library's copy, on page {source['page_label']}.", source, match, None, warnings
    )


def _not_in_library(
    copy: LibraryPdf, miss: Miss | None, quote: Quote, where: str, passage: Span | None = None
) -> Proof:
    """The page given is that of the closest passage, or else of the passage that was named."""
    note = f"{_failure_note(quote, miss, where)} {copy.why if copy.identity == 'mismatch' else ''}".strip()
    source = _library_source(copy, miss.span if miss else passage)
    return Proof(False, note, source, miss=miss, warnings=[copy.why] if copy.why else [])


def _library_source(copy: LibraryPdf, span: Span | None) -> dict[str, Any]:
    paper = copy.document.paper
    place = copy.document.place(*span, focus=span[0]) if span else None
    return {
        "kind": "library",
        "length": paper.char_count,
        "sha256": paper.content_sha256,
        "attachment_key": paper.item.attachment_key,
        "page": place and place.page,
        "page_label": place and place.page_label,
        "section": place and place.section,
        "zotero_url": place.zotero_url if place else paper.item.url(1),
        "pdf_sha256": paper.pdf_sha256,
        "identity": copy.identity,
        "model_read": bool(span and copy.document.is_model_read(*span)),
    }


def _by_supplied_text(text: str, quote: Quote, why: str) -> Proof:
    facts = {"kind": "supplied", "length": len(text), "sha256": sha256_text(text)}
    # With no library every quote is of this kind, and the note and the source say so.
    warnings = applying({f"{SUPPLIED_ONLY} {why}": why != _NO_LIBRARY})
    source = Source(text)
    if match := source.find(quote):
        return Proof(
            True, "Quote found in the supplied source text.", facts, match, None, warnings + _meaning_warnings(match)
        )
    miss = closest(source, quote)
    return Proof(False, _failure_note(quote, miss, "the supplied source text"), facts, None, miss, warnings)


def _failure_note(quote: Quote, miss: Miss | None, where: str) -> str:
    if quote.is_too_short:
        return f"Quote not verified: it must have at least {MIN_CHARACTERS} characters. Quote the whole sentence."
    return f"Quote not found in {where}. {miss.difference if miss else 'Nothing there is like it.'}"


def _meaning_warnings(match: Match) -> list[str]:
    cautions = {
        f"{ELLIPSIS_SKIPS} a negation. Check that the quote keeps the paper's meaning.": match.skips_negation,
        f"{ELLIPSIS_SKIPS} from one number to another. Check that the quoted one is meant.": match.skips_to_number,
        "The quote starts just after a negation. Check that it keeps the paper's meaning.": match.follows_negation,
    }
    return applying(cautions)
