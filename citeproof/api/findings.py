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
    OneAsList,
    OptionalText,
    PaperFilter,
    PaperRefText,
    PValue,
    Region,
    SourceText,
    Text,
    paper,
    shown_as,
)
from citeproof.api.base import ReviewBase, tool
from citeproof.api.inputs import ArmItem, CharacteristicItem
from citeproof.model.findings import (
    BiasSummaryResult,
    CharacteristicsResult,
    ClaimReport,
    ClaimResult,
    EvidenceResult,
    EvidenceTable,
    JudgementResult,
    TableFormat,
)
from citeproof.model.states import BiasTool, ClaimLabel, ValueKind
from citeproof.review.findings import bias, claims, evidence
from citeproof.review.findings.characteristics import record_characteristics
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.proof import Correction, QuoteRequest
from citeproof.review.results import Cap
from citeproof.rules.effects import Effect, measure_code
from citeproof.rules.paper_ref import PaperRef
from citeproof_shared.locator import SourceLocator

_JUDGEMENTS = (
    "rob2: low, some_concerns, high. robins_i: low, moderate, serious, critical, no_information. "
    "nos: the number of stars."
)
_DOMAINS = "rob2: D1-D5, overall. robins_i (2016): D1-D7, overall. nos: selection, comparability, outcome or exposure."
_ARMS = "Each group, named as in the paper. n is those analysed. Give only what is printed: the rest is derived."
_EXTRA_QUOTES = "For an n or a footnote that stands elsewhere."
MAX_ARMS = 20
MAX_EXTRA_QUOTES = 10
MAX_CHARACTERISTICS = 50
_BIAS_QUOTE = '"not reported" if the paper is silent. Not needed for overall, no_information or 0 stars.'


class FindingTools(ReviewBase):
    """A review's evidence, study characteristics, claims and risk-of-bias judgements."""

    _correction: Correction | None = None

    def _request(
        self, paper_ref: str, quote: str, locator: SourceLocator | None, source_text: str | None, is_supplement: bool
    ) -> QuoteRequest:
        return QuoteRequest(PaperRef.parse(paper_ref), quote, locator, source_text, is_supplement, self._correction)

    @tool
    def evidence_record(
        self,
        paper_ref: PaperRefText,
        outcome: Text,
        study_design: Text,
        quote: Annotated[Text, Field(description="The whole sentence or table row. Mark a gap with ...")],
        source_locator: Locator = None,
        source_text: SourceText = None,
        source_is_supplement: IsSupplement = False,
        result_label: Annotated[OptionalText, Field(description="Tells an outcome's results apart.")] = None,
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
        ci_level: Annotated[Number, Field(description="Such as 95.")] = None,
        notes: OptionalText = None,
        arms: Annotated[list[ArmItem] | None, Field(max_length=MAX_ARMS, description=_ARMS), OneAsList] = None,
        extra_quotes: Annotated[
            list[Text] | None, Field(max_length=MAX_EXTRA_QUOTES, description=_EXTRA_QUOTES), OneAsList
        ] = None,
        p_value: PValue = None,
        unit: OptionalText = None,
        value_kind: Annotated[ValueKind | None, Choice] = None,
        adjusted: bool | None = None,
        subgroup: OptionalText = None,
        figure_page: Annotated[int | None, Field(ge=1, le=100_000, description="If read off a plot.")] = None,
        figure_region: Region = None,
    ) -> EvidenceResult:
        """Record one result: its arms, its effect, or both. Enter numbers as printed; each is checked in its place. A
        quoted table row brings its header and footnotes. The same paper, outcome, result_label and subgroup replace the
        row.
        """
        finding = evidence.Finding(
            outcome=outcome,
            study_design=study_design,
            result_label=result_label,
            population=population,
            intervention=intervention,
            comparator=comparator,
            timepoint=timepoint,
            notes=notes,
            subgroup=subgroup,
            unit=unit,
            value_kind=value_kind,
            adjusted=adjusted,
        )
        measure = measure_code(effect_measure) if effect_measure else None
        effect = Effect(sample_size, measure, effect_estimate, ci_lower, ci_upper, ci_level)
        request = self._request(paper_ref, quote, source_locator, source_text, source_is_supplement)
        entered_arms = tuple(item.arm() for item in arms or ())
        extraction = evidence.Extraction(entered_arms, p_value, tuple(extra_quotes or ()), figure_page, figure_region)
        return evidence.record_evidence(self._file(), self._library, finding, effect, request, extraction)

    @tool
    def evidence_table(
        self,
        format: Annotated[TableFormat, Choice] = "markdown",
        paper_ref: PaperFilter = None,
        limit: Limit | None = None,
        offset: Count = 0,
    ) -> EvidenceTable:
        """The evidence rows, each with what was checked."""
        with self._reading() as reader:
            return evidence.evidence_table(reader, format, paper(paper_ref), limit, offset, self._library)

    @tool
    def study_record(
        self,
        paper_ref: PaperRefText,
        characteristics: Annotated[
            list[CharacteristicItem], Field(min_length=1, max_length=MAX_CHARACTERISTICS), OneAsList
        ],
        source_text: SourceText = None,
        source_is_supplement: IsSupplement = False,
    ) -> CharacteristicsResult:
        """Record a study's characteristics, such as country or dose. Each needs a quote, unless its value is "not
        reported". The same paper and field replace the row.
        """
        source = self._request(paper_ref, "", None, source_text, source_is_supplement)
        items = [item.characteristic() for item in characteristics]
        return record_characteristics(self._file(), self._library, items, source)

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
        """Record whether a paper supports a claim. The quote and the claim's numbers are checked; your label is not.
        The same claim and paper replace the row.
        """
        request = self._request(paper_ref, quote or "", source_locator, source_text, source_is_supplement)
        return claims.record_claim(self._file(), self._library, claim_text, label, reason, request)

    @tool
    def claim_report(self, report_text: OptionalText = None) -> ClaimReport:
        """List unsupported and flagged claims, and find them in a draft."""
        with self._reading() as reader:
            return claims.claim_report(reader, report_text, self._library)

    @tool
    def rob_record(
        self,
        paper_ref: PaperRefText,
        tool: Annotated[BiasTool, Choice],
        domain: Annotated[Text, NumberAsText, shown_as("string"), Field(description=_DOMAINS)],
        judgement: Annotated[Text, NumberAsText, shown_as("string"), Field(description=_JUDGEMENTS)],
        quote: Annotated[OptionalText, Field(description=_BIAS_QUOTE)] = None,
        source_locator: Locator = None,
        source_text: SourceText = None,
        source_is_supplement: IsSupplement = False,
        rationale: Annotated[OptionalText, Field(description='Required for overall or "not reported".')] = None,
        outcome: Annotated[OptionalText, Field(description="To judge each result apart.")] = None,
    ) -> JudgementResult:
        """Record one domain's risk of bias, with one tool for a paper. The same paper, domain and outcome replace the
        row.
        """
        request = self._request(paper_ref, quote or "", source_locator, source_text, source_is_supplement)
        grading = bias.Grading(tool, domain, judgement, rationale, outcome)
        return bias.record_judgement(self._file(), self._library, grading, request)

    @tool
    def rob_summary(self) -> BiasSummaryResult:
        """Each paper's risk of bias, by domain and overall."""
        with self._reading() as reader:
            return {"ok": True, **bias.bias_summary(reader, Cap(), RowContexts(reader, self._library))}
