"""What a reader should know of a quote that was found in a paper: its warnings and its flags."""

from dataclasses import dataclass, field

from citeproof.library import UNMAPPED_GLYPH, LibraryPdf
from citeproof.model.flags import FLAG_TEXTS, FlagCode
from citeproof.rules.quotes.match import Match, Span

_GLYPH_REACH = 3
"""An unreadable character this close to a quote may be the sign of its number."""


@dataclass
class Remarks:
    """A proof's warnings, and the flags that some of them raise."""

    warnings: list[str] = field(default_factory=list)
    flag_codes: list[FlagCode] = field(default_factory=list)

    def warn(self, warning: str) -> None:
        """Add a warning that raises no flag."""
        self.warnings.append(warning)

    def flag(self, code: FlagCode, warning: str | None = None) -> None:
        """Raise a flag, with its usual warning or this one."""
        self.flag_codes.append(code)
        self.warn(warning or FLAG_TEXTS[code].problem)


def remarks_on(pdf: LibraryPdf, match: Match, span: Span) -> Remarks:
    """Check the text in which a quote stands, the file, and the quote's cuts."""
    remarks = Remarks()
    if pdf.identity == "unconfirmed":
        remarks.warn(pdf.why)
    _check_text(pdf, span, remarks)
    _check_pdf(pdf, remarks)
    check_meaning(match, remarks)
    return remarks


def _check_text(pdf: LibraryPdf, span: Span, remarks: Remarks) -> None:
    """Flag a quote that is not of the paper's own findings, or whose text may differ from the print."""
    document = pdf.document
    start, end = span
    if document.outline.in_references(start):
        remarks.flag("reference_list")
    if document.is_ocr(start, end):
        remarks.flag("ocr_text")
    if document.is_model_read(start, end):
        remarks.flag(
            "model_read",
            f"The quote is from text that a model read ({document.paper.extraction_tool}), and a model can invent "
            "words and numbers. Check the page.",
        )
    if document.paper.recipe.method == "plain":
        remarks.flag("fallback_text")
    surroundings = document.text[max(start - _GLYPH_REACH, 0) : end + _GLYPH_REACH]
    if UNMAPPED_GLYPH in surroundings:
        remarks.flag("unmapped_glyph")


def _check_pdf(pdf: LibraryPdf, remarks: Remarks) -> None:
    paper = pdf.document.paper
    if paper.pdf_state is None:
        remarks.warn("The PDF is missing or unreadable at present; its earlier text was used.")
    if paper.item.retracted:
        remarks.flag("paper_retracted", "Zotero marks this paper as retracted.")
    for notice in pdf.document.notices:
        remarks.warn(notice)


def check_meaning(match: Match, remarks: Remarks) -> None:
    """Flag a quote whose words are the paper's, but that are struck out or whose cuts may turn their meaning."""
    if match.is_struck:
        remarks.flag("struck_text")
    if match.is_spliced:
        remarks.flag("spliced_quote")
    if match.skips_negation:
        remarks.flag("ellipsis_skips_negation")
    if match.skips_to_number:
        remarks.flag("ellipsis_skips_number")
    if match.follows_negation:
        remarks.flag("follows_negation")
