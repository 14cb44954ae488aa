"""The tools that pool a review's results and grade their certainty."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from citeproof.api.arguments import Choice, Filled, Limit, Name, NumberAsText, OneAsList, Text, shown_as
from citeproof.api.base import ReviewBase, tool
from citeproof.api.inputs import JudgementItem
from citeproof.model.synthesis import (
    Conventions,
    EffectSource,
    GradedDesign,
    GradeResult,
    Measure,
    Model,
    RowChoices,
    SynthesisResult,
    SynthesisTable,
)
from citeproof.review.synthesis.analyses import record_synthesis
from citeproof.review.synthesis.grading import Grading, record_grade
from citeproof.review.synthesis.plans import Plan, grouping
from citeproof.review.synthesis.summary import synthesis_table
from citeproof.rules.pooling.effects import Method

MAX_CHOICES = 2000


def _number_as_list(value: object) -> object:
    return [value] if isinstance(value, int) else value


def _british(value: object) -> object:
    return value.replace("randomized", "randomised") if isinstance(value, str) else value


def _list_shown_as(kind: str) -> WithJsonSchema:
    return shown_as("array", items={"type": kind})


# The schemas leave out the limits, which no real call comes near, because the tool list has to stay small.
_Id = Annotated[Limit, shown_as("integer")]
_Name = Annotated[Name, shown_as("string")]
_OneOrMore = BeforeValidator(_number_as_list)
_Names = Annotated[
    list[Annotated[str, Field(max_length=4000), NumberAsText, Filled]] | None,
    Field(max_length=MAX_CHOICES),
    _OneOrMore,
    OneAsList,
    _list_shown_as("string"),
]
_Ids = Annotated[list[Limit] | None, Field(max_length=MAX_CHOICES), _OneOrMore, OneAsList, _list_shown_as("integer")]
_Risk = Annotated[float | None, Field(gt=0, lt=1000), shown_as("number")]


class SynthesisTools(ReviewBase):
    """A review's pooled analyses, their GRADE judgements and its Summary of Findings."""

    @tool
    def synthesis_record(
        self,
        outcome: Annotated[Text, shown_as("string")],
        measure: Annotated[Measure, Choice],
        model: Annotated[Model, Choice] = "reml",
        hartung_knapp: bool = False,
        timepoint: _Names = None,
        result_label: _Names = None,
        intervention: _Names = None,
        comparator: _Names = None,
        evidence_ids: Annotated[_Ids, Field(description="Win over rival rows.")] = None,
        exclude: Annotated[_Names, Field(description="paper_refs or evidence ids.")] = None,
        reverse: Annotated[_Names, Field(description="Those with an opposite scale.")] = None,
        prefer: Annotated[EffectSource | None, Choice] = None,
        subgroup_by: Annotated[_Name, Field(description="subgroup, risk_of_bias or a study_record field.")] = None,
        conventions: Annotated[Conventions, Choice] = "metafor",
        higher_is_better: bool | None = None,
        title: _Name = None,
    ) -> SynthesisResult:
        """Pool an outcome's evidence rows, each study once. timepoint to comparator choose rows by name. A variant
        needs its own title, or replaces the analysis.
        """
        rows: RowChoices = {
            "timepoint": timepoint or [],
            "result_label": result_label or [],
            "intervention": intervention or [],
            "comparator": comparator or [],
            "evidence_ids": evidence_ids or [],
            "exclude": exclude or [],
            "reverse": reverse or [],
            "prefer": prefer,
        }
        method = Method(measure, model, hartung_knapp, conventions)
        plan = Plan(outcome, method, rows, grouping(subgroup_by), higher_is_better, title)
        return record_synthesis(self._file(), self._library, plan)

    @tool
    def grade_record(
        self,
        synthesis_id: _Id,
        design: Annotated[GradedDesign, BeforeValidator(_british), Choice],
        judgements: Annotated[list[JudgementItem], Field(max_length=20), OneAsList],
        comparator_risk_per_1000: _Risk = None,
        comment: _Name = None,
    ) -> GradeResult:
        """Record your GRADE judgements: the first five domains, and any upgrade. non_randomised starts low."""
        grading = Grading(design, [item.judgement() for item in judgements], comparator_risk_per_1000, comment)
        return record_grade(self._file(), self._library, synthesis_id, grading)

    @tool
    def synthesis_table(
        self,
        format: Annotated[Literal["markdown", "json"], Choice] = "markdown",
        synthesis_id: Annotated[_Id | None, Field(description="Gives its studies too.")] = None,
    ) -> SynthesisTable:
        """The analyses, their grade_facts and the Summary of Findings."""
        with self._reading() as reader:
            return synthesis_table(reader, self._library, format, synthesis_id)
