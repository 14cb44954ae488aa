"""A pooled analysis and its GRADE judgement, as the tools answer with them and as the outputs show them.

No number here is rounded. A ratio and its limits are on their natural scale, and `i2` and weights are percentages.
"""

from typing import Literal, NotRequired, TypedDict

from citeproof.model.flags import Flag
from citeproof.model.results import Result

Measure = Literal["rr", "or", "rd", "md", "smd", "hr", "irr", "rom"]
Model = Literal["reml", "dl", "pm", "common", "mh", "peto", "mh_random"]
Conventions = Literal["metafor", "revman"]
Certainty = Literal["high", "moderate", "low", "very_low"]
GradeDomain = Literal["risk_of_bias", "inconsistency", "indirectness", "imprecision", "publication_bias"]
Upgrade = Literal["large_effect", "dose_response", "opposing_confounding"]
GradedDesign = Literal["randomised", "non_randomised", "robins_i"]
"""`robins_i` is for non-randomised studies that were judged with ROBINS-I, which start at high certainty."""
EffectSource = Literal["arms", "reported"]
LeftOutCode = Literal[
    "quote_not_verified",
    "paper_not_included",
    "paper_retracted",
    "excluded",
    "not_chosen",
    "no_row",
    "other_measure",
    "missing_numbers",
    "needs_counts",
    "no_events",
    "no_variance",
    "subgroup_row",
    "whole_study_row",
]

RATIOS: tuple[Measure, ...] = ("rr", "or", "hr", "irr", "rom")
RANDOM_EFFECTS: tuple[Model, ...] = ("reml", "dl", "pm", "mh_random")
MODELS_OF_COUNTS: tuple[Model, ...] = ("mh", "mh_random", "peto")


class Pooled(TypedDict):
    """What some studies give together."""

    k: int
    participants: int | None
    """The total of participants is None unless the size of every study is known."""
    estimate: float
    ci_lower: float
    ci_upper: float
    se: float
    """For a ratio, it is the standard error of the logarithm."""
    statistic: float
    """The z of the test of no effect, or its t under Hartung-Knapp."""
    t_df: int | None
    """The degrees of freedom of that t. A z has none."""
    p: float
    tau2: float | None
    """Only a random-effects model has it."""
    i2: float | None
    q: float | None
    q_p: float | None
    pi_lower: float | None
    """The lower limit of the prediction interval."""
    pi_upper: float | None


class RoleNumbers(TypedDict):
    """The numbers of all the arms of one study that share a role."""

    name: str
    n: int
    events: int | None
    mean: float | None
    sd: float | None


class StudyEffect(TypedDict):
    """One study's line of an analysis."""

    study: str
    paper_ref: str
    evidence_id: int
    page: int | None
    """The page of the PDF on which the row's quote stands."""
    intervention: RoleNumbers | None
    """The arms' numbers are None where the study enters with the estimate that it reports."""
    comparator: RoleNumbers | None
    participants: int | None
    estimate: float
    ci_lower: float
    ci_upper: float
    yi: float
    """The effect as it is pooled, which for a ratio is the logarithm."""
    vi: float
    """The variance of `yi`."""
    weight: float
    subgroup: str | None
    risk_of_bias: str | None
    """The overall judgement, as `rob_summary` gives it."""
    bias_tool: str | None
    bias_domains: dict[str, str]
    """The judgement of each domain that has one, in the tool's order."""
    flags: list[Flag]
    needs_checking: bool
    source: EffectSource
    arms_combined: bool
    """Whether a group is made of several arms."""
    reversed: bool
    """Whether its scale was turned round. Its means then have the other sign, and its events are the non-events."""
    is_high_risk: bool


class LeftOut(TypedDict):
    """A row or an included study that is not in an analysis."""

    study: str
    paper_ref: str
    evidence_id: int | None
    """The id is None for an included study that has no row for the analysis."""
    code: LeftOutCode
    reason: str


class Subgroup(Pooled):
    """The studies of one subgroup, pooled alone."""

    name: str


class SubgroupTest(TypedDict):
    """The test for differences between subgroups."""

    q: float
    df: int
    p: float
    i2: float


class Without(Pooled):
    """The result once some studies are taken out."""

    omitted: list[str]


class Egger(TypedDict):
    """Egger's regression test for small-study effects."""

    intercept: float
    se: float
    t: float
    df: int
    p: float


class RowChoices(TypedDict):
    """What chooses the rows of an analysis, beside its outcome. An empty list chooses nothing."""

    timepoint: list[str]
    result_label: list[str]
    intervention: list[str]
    comparator: list[str]
    evidence_ids: list[int]
    exclude: list[str]
    reverse: list[str]
    prefer: EffectSource | None


class AnalysisChoices(TypedDict):
    """What a review stores of an analysis."""

    synthesis_id: int
    title: str
    """The outcome, with whatever chooses its rows, such as `Mortality, at 28 days`."""
    outcome: str
    measure: Measure
    model: Model
    hartung_knapp: bool
    conventions: Conventions
    subgroup_by: str | None
    higher_is_better: bool | None
    """Whether more of the outcome is good. If nobody has said, no side of a plot is said to favour anything."""
    rows: RowChoices


class Analysis(AnalysisChoices, Pooled):
    """An analysis with its result, computed from the rows as they are now."""

    intervention: str
    """What the intervention is called, such as `Moonberry tea`."""
    comparator: str
    unit: str | None
    study_count: int
    """The count of studies is below `k` where a study has a line in several subgroups."""
    tau2_ci_lower: float | None
    """The lower limit of the Q-profile interval."""
    tau2_ci_upper: float | None
    studies: list[StudyEffect]
    left_out: list[LeftOut]
    subgroups: list[Subgroup]
    subgroup_test: SubgroupTest | None
    leave_one_out: list[Without]
    without_high_risk: Without | None
    without_flagged: Without | None
    egger: Egger | None
    warnings: list[str]


class SynthesisResult(Result, Analysis):
    """The result of `synthesis_record`."""

    updated: bool


class FailedAnalysis(AnalysisChoices):
    """A stored analysis that today's rows do not allow, such as one whose rows were all withdrawn."""

    code: str
    error: str
    left_out: NotRequired[list[LeftOut]]


class GradeJudgement(TypedDict):
    """A reviewer's judgement of one reason to lower or raise the certainty."""

    domain: str
    levels: int
    """The change in certainty is negative for a downgrade, and positive for an upgrade."""
    reason: str


class AbsoluteEffect(TypedDict):
    """A relative effect applied to the comparator's risk. All are per 1,000 people."""

    comparator_risk: float
    intervention_risk: float
    intervention_lower: float
    intervention_upper: float
    difference: float
    difference_lower: float
    difference_upper: float
    is_assumed: bool
    """Whether the reviewer gave the comparator's risk. Otherwise it is that of the studies' comparators together."""


class GradedResult(TypedDict):
    """What a GRADE judgement remembers of the result that it was made on."""

    k: int
    participants: int | None
    estimate: float
    ci_lower: float
    ci_upper: float
    i2: float | None
    weight_at_high_risk: NotRequired[float]


class SummaryRow(TypedDict):
    """One outcome of the Summary of Findings table."""

    synthesis_id: int
    outcome: str
    intervention: str
    comparator: str
    measure: Measure
    unit: str | None
    k: int
    participants: int | None
    estimate: float
    ci_lower: float
    ci_upper: float
    absolute: AbsoluteEffect | None
    certainty: Certainty | None
    """This is None until the outcome is graded."""
    judgements: list[GradeJudgement]
    comment: str | None
    result_changed: bool
    """Whether the result is no longer the one that was graded."""
    grade_id: int | None
    design: GradedDesign | None
    graded_result: GradedResult | None
    studies_needing_checking: int


class BiasFacts(TypedDict):
    """What bears on the risk of bias. Weights are percentages."""

    weight_at_high_risk: float
    weight_by_judgement: dict[str, float]
    estimate_without_high_risk: float | None


class InconsistencyFacts(TypedDict):
    """What bears on inconsistency."""

    i2: float | None
    tau2: float | None
    q_p: float | None
    pi_lower: float | None
    pi_upper: float | None
    studies_below_no_effect: int
    studies_above_no_effect: int
    subgroup_p: float | None


class IndirectnessFacts(TypedDict):
    """What the pooled rows say that they studied, to be compared with the review's question."""

    designs: list[str]
    populations: list[str]
    interventions: list[str]
    comparators: list[str]
    timepoints: list[str]


class ImprecisionFacts(TypedDict):
    """What bears on imprecision."""

    ci_lower: float
    ci_upper: float
    includes_no_effect: bool
    participants: int | None
    events: int | None


class PublicationBiasFacts(TypedDict):
    """What bears on publication bias."""

    k: int
    egger_p: float | None
    included_studies_missing: int


class GradeFacts(TypedDict):
    """The facts that bear on each of the five judgements."""

    risk_of_bias: BiasFacts
    inconsistency: InconsistencyFacts
    indirectness: IndirectnessFacts
    imprecision: ImprecisionFacts
    publication_bias: PublicationBiasFacts


class GradeResult(Result, SummaryRow):
    """The result of `grade_record`."""

    updated: bool
    facts: GradeFacts
    warnings: list[str]


class ListedAnalysis(AnalysisChoices, Pooled):
    """An analysis without its lines, and with the facts for GRADE."""

    left_out_count: int
    warnings: list[str]
    grade_facts: GradeFacts


class AnalysisWithFacts(Analysis):
    """A whole analysis, with the facts for GRADE."""

    grade_facts: GradeFacts


class Syntheses(TypedDict):
    """All the analyses of a review, and its Summary of Findings."""

    analyses: list[Analysis]
    failed: list[FailedAnalysis]
    summary_of_findings: list[SummaryRow]
    warnings: list[str]


class SynthesisTable(Result):
    """The result of `synthesis_table`. The Summary of Findings is a list in the format `json`, and otherwise text."""

    format: Literal["markdown", "json"]
    syntheses: list[ListedAnalysis | AnalysisWithFacts]
    failed: list[FailedAnalysis]
    summary_of_findings: str | list[SummaryRow]
    warnings: list[str]
