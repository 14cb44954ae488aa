"""The review tools. The signatures are the contract."""

from typing import Annotated

from mcp.server.mcpserver import Context
from mcp_types import CallToolResult
from pydantic import Field, FiniteFloat

from citeproof.formats.evidence_table import TableFormat
from citeproof.library import Library
from citeproof.review import evidence, reviews
from citeproof.review.proof import Citation
from citeproof.rules.effects import Effect, measure_code
from citeproof.rules.identity import PaperRef
from citeproof.server.base import Filled, OptionalText, PaperRefText, ReviewServer, Text, author, success
from citeproof.store.home import Home
from citeproof_shared.locator import SourceLocator

INSTRUCTIONS = """
    Keeps the audit record of a systematic review, and checks each quote against the paper itself. It makes no
    judgement and searches for nothing.

    1. review_list finds an existing review; review_create starts one.
    2. Read a passage with the zotero-fulltext server's get_fulltext_chunk.
    3. Call evidence_record with a quote copied from that text and its source_locator, unchanged. Without a locator,
       the library's copy of paper_ref is searched. source_text counts only for a paper that the library lacks.
    4. If quote_verified is false or numbers_not_in_quote is not empty, the row is stored but flagged. Mend it from
       closest_passage and record it again. Never tell the user that such a row is verified.
    5. evidence_table shows all rows with their checks.

    A failure is {"ok": false, "error": ...} and writes nothing. Use one form of paper_ref for each paper.
"""

Year = Annotated[int | None, Field(ge=1800, le=3000)]
Number = FiniteFloat | None


def build_server(home: Home, library: Library) -> ReviewServer:
    server = ReviewServer("citeproof", INSTRUCTIONS)
    _offer_reviews(server, home)
    _offer_evidence(server, home, library)
    return server


def _offer_reviews(server: ReviewServer, home: Home) -> None:
    @server.offer(read_only=False)
    def review_create(
        context: Context,
        title: Annotated[str, Field(max_length=500), Filled],
        question: Annotated[str, Field(max_length=2000), Filled],
        year_min: Year = None,
        year_max: Year = None,
    ) -> CallToolResult:
        """Start a review. Every other tool needs the review_id that this returns."""
        return success(
            reviews.create_review(home, author(context, "review_create"), title, question, year_min, year_max)
        )

    @server.offer(read_only=True)
    def review_list(limit: Annotated[int, Field(ge=1, description="At most 200 are listed.")] = 50) -> CallToolResult:
        """List the reviews, newest first."""
        return success(reviews.list_reviews(home, limit))


def _offer_evidence(server: ReviewServer, home: Home, library: Library) -> None:
    @server.offer(read_only=False)
    def evidence_record(
        context: Context,
        review_id: str,
        paper_ref: PaperRefText,
        outcome: Text,
        study_design: Text,
        quote: Annotated[Text, Field(description="Holds every number entered. Mark a gap with ...")],
        source_locator: Annotated[SourceLocator | None, Field(description="As the full-text server gave it.")] = None,
        source_text: Annotated[OptionalText, Field(description="Used only if the library lacks the paper.")] = None,
        source_is_supplement: Annotated[bool, Field(description="source_text is from a supplement.")] = False,
        result_label: Annotated[OptionalText, Field(description="Tells apart results of one outcome.")] = None,
        sample_size: Annotated[int | None, Field(ge=0, le=10**12)] = None,
        population: OptionalText = None,
        intervention: OptionalText = None,
        comparator: OptionalText = None,
        timepoint: OptionalText = None,
        effect_measure: Annotated[
            OptionalText, Field(description="rr, or, hr, irr, rom, rd, md, smd or other.")
        ] = None,
        effect_estimate: Number = None,
        ci_lower: Number = None,
        ci_upper: Number = None,
        ci_level: Annotated[Number, Field(description="A percentage, such as 95.")] = None,
        notes: OptionalText = None,
    ) -> CallToolResult:
        """Record one result of a paper. The server checks that the quote stands in the paper and that it states
        every number entered, and answers with the page. The same paper, outcome and result_label replace the row.
        """
        finding = evidence.Finding(
            outcome, study_design, result_label, population, intervention, comparator, timepoint, notes
        )
        measure = effect_measure and measure_code(effect_measure)
        effect = Effect(sample_size, measure, effect_estimate, ci_lower, ci_upper, ci_level)
        citation = Citation(PaperRef.parse(paper_ref), quote, source_locator, source_text, source_is_supplement)
        by = author(context, "evidence_record")
        return success(evidence.record_evidence(home, library, by, review_id, finding, effect, citation))

    @server.offer(read_only=True)
    def evidence_table(
        review_id: str, format: TableFormat = "markdown", paper_ref: OptionalText = None
    ) -> CallToolResult:
        """The evidence rows of the review, or of one paper, each with what was checked and against what."""
        return success(
            evidence.evidence_table(home, review_id, format, PaperRef.parse(paper_ref) if paper_ref else None)
        )
