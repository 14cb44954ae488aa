"""The tools that record something with a quote, and their summaries."""

from typing import Annotated

from pydantic import Field

from citeproof.api.arguments import (
    Choice,
    Count,
    IsSupplement,
    Limit,
    Locator,
    Number,
    NumberAsText,
    OptionalText,
    PaperFilter,
    PaperRefText,
    SourceText,
    Text,
    paper,
    shown_as,
)
from citeproof.api.base import ReviewBase, tool
from citeproof.model.findings import (
    BiasSummaryResult,
    ClaimReport,
    ClaimResult,
    EvidenceResult,
    EvidenceTable,
    JudgementResult,
    TableFormat,
)
from citeproof.model.states import BiasTool, ClaimLabel
from citeproof.review.findings import bias, claims, evidence
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.proof import QuoteRequest
from citeproof.review.results import Cap
from citeproof.rules.effects import Effect, measure_code
from citeproof.rules.paper_ref import PaperRef

_JUDGEMENTS = (
    "rob2: low, some_concerns, high. robins_i: low, moderate, serious, critical, no_information. "
    "nos: the number of stars."
)
_DOMAINS = "rob2: D1-D5, overall. robins_i (2016): D1-D7, overall. nos: selection, comparability, outcome or exposure."


class FindingTools(ReviewBase):
    """A review's evidence, claims and risk-of-bias judgements."""

    @tool
    def evidence_record(
        self,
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
    ) -> EvidenceResult:
        """Record one result of a paper. The server checks that the quote stands in the paper and that it states
        every number entered, and answers with the page and any flags. The same paper, outcome and result_label
        replace the row.
        """
        finding = evidence.Finding(
            outcome, study_design, result_label, population, intervention, comparator, timepoint, notes
        )
        measure = measure_code(effect_measure) if effect_measure else None
        effect = Effect(sample_size, measure, effect_estimate, ci_lower, ci_upper, ci_level)
        request = QuoteRequest(PaperRef.parse(paper_ref), quote, source_locator, source_text, source_is_supplement)
        return evidence.record_evidence(self._file(), self._library, finding, effect, request)

    @tool
    def evidence_table(
        self,
        format: Annotated[TableFormat, Choice] = "markdown",
        paper_ref: PaperFilter = None,
        limit: Annotated[Limit | None, Field(description="Rows. Default: all.")] = None,
        offset: Count = 0,
    ) -> EvidenceTable:
        """The evidence rows of the review, or of one paper, each with what was checked and against what."""
        with self._reading() as reader:
            return evidence.evidence_table(reader, format, paper(paper_ref), limit, offset, self._library)

    @tool
    def claim_record(
        self,
        claim_text: Text,
        paper_ref: PaperRefText,
        label: Annotated[ClaimLabel, Choice],
        reason: Text,
        quote: Annotated[OptionalText, Field(description="Required unless the label is unsupported.")] = None,
        source_locator: Locator = None,
        source_text: SourceText = None,
        source_is_supplement: IsSupplement = False,
    ) -> ClaimResult:
        """Record your judgement of whether a paper supports a claim of the report. The quote is checked as in
        evidence_record; the label is not. The same claim and paper replace the row.
        """
        ref = PaperRef.parse(paper_ref)
        request = QuoteRequest(ref, quote or "", source_locator, source_text, source_is_supplement)
        return claims.record_claim(self._file(), self._library, claim_text, label, reason, request)

    @tool
    def claim_report(self, report_text: OptionalText = None) -> ClaimReport:
        """Count the claims, list those that are unsupported or flagged, and find the weak ones in a draft."""
        with self._reading() as reader:
            return claims.claim_report(reader, report_text, self._library)

    @tool
    def rob_record(
        self,
        paper_ref: PaperRefText,
        tool: Annotated[BiasTool, Choice],
        domain: Annotated[Text, NumberAsText, shown_as("string"), Field(description=_DOMAINS)],
        judgement: Annotated[Text, NumberAsText, shown_as("string"), Field(description=_JUDGEMENTS)],
        quote: Annotated[OptionalText, Field(description="Not needed for overall, no_information or 0 stars.")] = None,
        source_locator: Locator = None,
        source_text: SourceText = None,
        source_is_supplement: IsSupplement = False,
        rationale: Annotated[OptionalText, Field(description="Required for overall.")] = None,
        outcome: Annotated[OptionalText, Field(description="To judge each result apart.")] = None,
    ) -> JudgementResult:
        """Record the risk of bias in one domain of a paper. The quote is checked as in evidence_record. The same
        paper, domain and outcome replace the row. A paper is judged with one tool.
        """
        ref = PaperRef.parse(paper_ref)
        request = QuoteRequest(ref, quote or "", source_locator, source_text, source_is_supplement)
        grading = bias.Grading(tool, domain, judgement, rationale, outcome)
        return bias.record_judgement(self._file(), self._library, grading, request)

    @tool
    def rob_summary(self) -> BiasSummaryResult:
        """Each paper's domains, and its overall risk of bias by the tool's published rule."""
        with self._reading() as reader:
            return {"ok": True, **bias.bias_summary(reader, Cap(), RowContexts(reader, self._library))}
