"""Every result that an analysis gives, as facts: the whole, its subgroups, its sensitivity analyses and its tests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from citeproof.model.flags import is_open
from citeproof.model.synthesis import RATIOS, AbsoluteEffect, Analysis, Pooled
from citeproof.rules.effects import measure_name
from citeproof.rules.manuscript.record.facts import Fact, Origin

Part = Literal["whole", "subgroup", "without_high_risk", "without_flagged", "without_study", "subgroup_test", "egger"]

FIELD_NAMES = {
    "ci_lower": "lower confidence limit",
    "ci_upper": "upper confidence limit",
    "p": "p",
    "k": "number of studies",
    "participants": "number of participants",
    "i2": "I²",
    "tau2": "τ²",
    "q": "Q",
    "df": "degrees of freedom",
    "q_p": "p for heterogeneity",
    "statistic": "test statistic",
    "intercept": "intercept",
    "weight": "weight",
    "pi_lower": "lower prediction limit",
    "pi_upper": "upper prediction limit",
    "relative_change": "relative change in percent",
    "min": "lowest estimate with one study left out",
    "max": "highest estimate with one study left out",
    "comparator_risk": "risk per 1,000 with the comparator",
    "intervention_risk": "risk per 1,000 with the intervention",
    "intervention_lower": "lower limit of the risk per 1,000",
    "intervention_upper": "upper limit of the risk per 1,000",
    "difference": "difference per 1,000",
    "difference_lower": "lower limit of the difference per 1,000",
    "difference_upper": "upper limit of the difference per 1,000",
}
_EITHER = {
    "either_p": ("q_p", "p"),
    "difference_lower": ("difference_lower", "difference_upper"),
    "difference_upper": ("difference_upper", "difference_lower"),
}
"""A p after I² may be either test's. Authors give the limits of `52 fewer` in either order."""


@dataclass(frozen=True)
class Result:
    """One result of an analysis."""

    analysis: Analysis
    part: Part
    name: str
    """That of the subgroup, or of the study that is left out."""
    values: Mapping[str, object]

    def facts(self, field: str) -> list[Fact]:
        """Return the fact in this field, if the result has one."""
        analysis = self.analysis
        flags = dict.fromkeys(flag["code"] for study in analysis["studies"] for flag in study["flags"] if is_open(flag))
        origin = Origin("analysis", "synthesis", analysis["synthesis_id"], flags=tuple(flags))
        part = {
            "whole": "",
            "subgroup": f", subgroup {self.name}",
            "without_high_risk": ", without the studies at high risk of bias",
            "without_flagged": ", without the rows that need checking",
            "without_study": f", without {self.name}",
            "subgroup_test": ", test for subgroup differences",
            "egger": ", Egger's test",
        }[self.part]
        facts = []
        for each in _EITHER.get(field, (field,)):
            value = self.values.get(each)
            if isinstance(value, int | float):
                what = FIELD_NAMES.get(each) or f"pooled {measure_name(analysis['measure'])}"
                facts += origin.fact(f"{what} of analysis {origin.row_id} ({analysis['title']}){part}", value)
        return facts


def results_of(analysis: Analysis, absolute: AbsoluteEffect | None) -> Iterator[Result]:
    """Yield the whole result first, and then its parts."""
    whole = {**_values(analysis, analysis), **(absolute or {}), "k": analysis["study_count"]}
    if estimates := [each["estimate"] for each in analysis["leave_one_out"]]:
        whole |= {"min": min(estimates), "max": max(estimates)}
    yield Result(analysis, "whole", "", whole)
    for subgroup in analysis["subgroups"]:
        yield Result(analysis, "subgroup", subgroup["name"], _values(analysis, subgroup))
    if without := analysis["without_high_risk"]:
        yield Result(analysis, "without_high_risk", "", _values(analysis, without))
    if without := analysis["without_flagged"]:
        yield Result(analysis, "without_flagged", "", _values(analysis, without))
    for without in analysis["leave_one_out"]:
        yield Result(analysis, "without_study", without["omitted"][0], _values(analysis, without))
    if test := analysis["subgroup_test"]:
        yield Result(analysis, "subgroup_test", "", {**test, "q_p": test["p"]})
    if egger := analysis["egger"]:
        yield Result(analysis, "egger", "", {**egger, "statistic": egger["t"], "q_p": egger["p"]})


def _values(analysis: Analysis, pooled: Pooled) -> dict[str, object]:
    values: dict[str, object] = {**pooled, "df": pooled["k"] - 1}
    if analysis["measure"] in RATIOS:
        values["relative_change"] = 100 * abs(pooled["estimate"] - 1)
    return values
