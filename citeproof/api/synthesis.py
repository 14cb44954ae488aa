"""The tools that pool a review's results and grade their certainty."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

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


_Choice = Annotated[str, Field(max_length=4000), NumberAsText, Filled, shown_as("string")]
_Choices = Annotated[list[_Choice] | None, Field(max_length=MAX_CHOICES), BeforeValidator(_number_as_list), OneAsList]
_Ids = Annotated[list[Limit] | None, Field(max_length=MAX_CHOICES), BeforeValidator(_number_as_list), OneAsList]
_DESIGNS = "non_randomised starts low. robins_i: non-randomised, judged by ROBINS-I; starts high."


class SynthesisTools(ReviewBase):
    """A review's pooled analyses, their GRADE judgements and its Summary of Findings."""

    @tool
    def synthesis_record(
        self,
        outcome: Text,
        measure: Annotated[Measure, Choice],
        model: Annotated[Model, Choice] = "reml",
        hartung_knapp: bool = False,
        timepoint: Annotated[
            _Choices, Field(description="Only rows with one of these. Likewise the next three.")
        ] = None,
        result_label: _Choices = None,
        intervention: _Choices = None,
        comparator: _Choices = None,
        evidence_ids: Annotated[_Ids, Field(description="The rows to use for their own studies.")] = None,
        exclude: Annotated[_Choices, Field(description="paper_refs or evidence ids.")] = None,
        reverse: Annotated[_Choices, Field(description="Those whose scale runs the other way.")] = None,
        prefer: Annotated[EffectSource | None, Choice, Field(description="Default: arms, unless adjusted.")] = None,
        subgroup_by: Annotated[Name, Field(description="subgroup, risk_of_bias or a study_record field.")] = None,
        conventions: Annotated[Conventions, Choice] = "metafor",
        higher_is_better: bool | None = None,
        title: Annotated[Name, Field(description="Keeps a variant apart.")] = None,
    ) -> SynthesisResult:
        """Pool the evidence rows of an outcome, from arms or reported estimates, each study once. Only the choices are
        stored. Report left_out and warnings. The same outcome, measure, row names, subgroup_by and title replace it.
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
        synthesis_id: Limit,
        design: Annotated[GradedDesign, BeforeValidator(_british), Choice, Field(description=_DESIGNS)],
        judgements: Annotated[
            list[JudgementItem], Field(max_length=20, description="The first five domains, and any upgrade."), OneAsList
        ],
        comparator_risk_per_1000: Annotated[
            float | None, Field(gt=0, lt=1000, description="Default: that of the studies.")
        ] = None,
        comment: Name = None,
    ) -> GradeResult:
        """Record your GRADE judgements of an analysis, after reading its grade_facts in synthesis_table. The server
        computes the certainty and absolute effects.
        """
        grading = Grading(design, [item.judgement() for item in judgements], comparator_risk_per_1000, comment)
        return record_grade(self._file(), self._library, synthesis_id, grading)

    @tool
    def synthesis_table(
        self,
        format: Annotated[Literal["markdown", "json"], Choice] = "markdown",
        synthesis_id: Annotated[Limit | None, Field(description="Only this one, with its studies.")] = None,
    ) -> SynthesisTable:
        """The analyses as today's rows give them, the facts for GRADE, and the Summary of Findings."""
        with self._reading() as reader:
            return synthesis_table(reader, self._library, format, synthesis_id)
