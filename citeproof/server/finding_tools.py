"""The tools that record something with a quote, and their summaries. The signatures are the contract."""

from typing import Annotated, Literal

from mcp_types import CallToolResult
from pydantic import Field, FiniteFloat

from citeproof.formats.evidence_table import TableFormat
from citeproof.library import Library
from citeproof.model import states
from citeproof.review.findings import bias, claims, evidence
from citeproof.review.findings.proof import QuoteRequest
from citeproof.review.results import Cap
from citeproof.rules.effects import Effect, measure_code
from citeproof.rules.paper_ref import PaperRef
from citeproof.server.arguments import (
    Choice,
    Count,
    IsSupplement,
    Limit,
    Locator,
    NumberAsText,
    OptionalText,
    PaperFilter,
    PaperRefText,
    SourceText,
    Text,
    paper,
    shown_as,
)
from citeproof.server.base import ReviewServer, success
from citeproof.store.home import Home

Number = FiniteFloat | None
_JUDGEMENTS = (
    "rob2: low, some_concerns, high. robins_i: low, moderate, serious, critical, no_information. "
    "nos: the number of stars."
)
_DOMAINS = "rob2: D1-D5, overall. robins_i (2016): D1-D7, overall. nos: selection, comparability, outcome or exposure."


def offer_evidence(server: ReviewServer, home: Home, library: Library) -> None:
    @server.offer(read_only=False)
    def evidence_record(
        review_id: str,
        paper_ref: PaperRefText,
        outcome: Text,
        study_design: Text,
        quote: Annotated[Text, Field(description="Holds every number entered. Mark a gap with ...")],
        source_locator: Locator = None,
        source_text: SourceText = None,
        source_is_supplement: IsSupplement = False,
        result_label: Annotated[OptionalText, Field(description="Tells apart results of one outcome.")] = None,
        sample_size: Count | None = None,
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
        citation = QuoteRequest(PaperRef.parse(paper_ref), quote, source_locator, source_text, source_is_supplement)
        return success(evidence.record_evidence(home.review(review_id), library, finding, effect, citation))

    @server.offer(read_only=True)
    def evidence_table(
        review_id: str,
        format: Annotated[TableFormat, Choice] = "markdown",
        paper_ref: PaperFilter = None,
        limit: Annotated[Limit | None, Field(description="Rows. Default: all.")] = None,
        offset: Count = 0,
    ) -> CallToolResult:
        """The evidence rows of the review, or of one paper, each with what was checked and against what."""
        with home.review(review_id).reading() as reader:
            return success(evidence.evidence_table(reader, format, paper(paper_ref), limit, offset))


def offer_claims(server: ReviewServer, home: Home, library: Library) -> None:
    @server.offer(read_only=False)
    def claim_record(
        review_id: str,
        claim_text: Text,
        paper_ref: PaperRefText,
        label: Annotated[states.ClaimLabel, Choice],
        reason: Text,
        quote: Annotated[OptionalText, Field(description="Required unless the label is unsupported.")] = None,
        source_locator: Locator = None,
        source_text: SourceText = None,
        source_is_supplement: IsSupplement = False,
    ) -> CallToolResult:
        """Record your judgement of whether a paper supports a claim of the report. The quote is checked as in
        evidence_record; the label is not. The same claim and paper replace the row.
        """
        citation = QuoteRequest(
            PaperRef.parse(paper_ref), quote or "", source_locator, source_text, source_is_supplement
        )
        return success(claims.record_claim(home.review(review_id), library, claim_text, label, reason, citation))

    @server.offer(read_only=True)
    def claim_report(review_id: str, report_text: OptionalText = None) -> CallToolResult:
        """Count the claims, list those that are unsupported or whose quote failed, and find them in a draft."""
        with home.review(review_id).reading() as reader:
            return success(claims.claim_report(reader, report_text))


def offer_bias(server: ReviewServer, home: Home, library: Library) -> None:
    @server.offer(read_only=False)
    def rob_record(
        review_id: str,
        paper_ref: PaperRefText,
        tool: Annotated[Literal["rob2", "robins_i", "nos", "nos_case_control"], Choice],
        domain: Annotated[Text, NumberAsText, shown_as("string"), Field(description=_DOMAINS)],
        judgement: Annotated[Text, NumberAsText, shown_as("string"), Field(description=_JUDGEMENTS)],
        quote: Annotated[OptionalText, Field(description="Not needed for overall, no_information or 0 stars.")] = None,
        source_locator: Locator = None,
        source_text: SourceText = None,
        source_is_supplement: IsSupplement = False,
        rationale: Annotated[OptionalText, Field(description="Required for overall.")] = None,
        outcome: Annotated[OptionalText, Field(description="To judge each result apart.")] = None,
    ) -> CallToolResult:
        """Record the risk of bias in one domain of a paper. The quote is checked as in evidence_record. The same
        paper, domain and outcome replace the row. A paper is judged with one tool.
        """
        citation = QuoteRequest(
            PaperRef.parse(paper_ref), quote or "", source_locator, source_text, source_is_supplement
        )
        grading = bias.Grading(tool, domain, judgement, rationale, outcome)
        return success(bias.record_judgement(home.review(review_id), library, grading, citation))

    @server.offer(read_only=True)
    def rob_summary(review_id: str) -> CallToolResult:
        """Each paper's domains, and its overall risk of bias by the tool's published rule."""
        with home.review(review_id).reading() as reader:
            return success(bias.bias_summary(reader, Cap()))
