"""Turn one evidence row into the effect that is pooled, from its arms or from the estimate that it reports."""

import math
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple

from citeproof.kinds.evidence import EVIDENCE
from citeproof.model.findings import ShownEvidence
from citeproof.model.numbers import ShownArm
from citeproof.model.states import ArmRole
from citeproof.model.synthesis import MODELS_OF_COUNTS, EffectSource, LeftOutCode, RoleNumbers
from citeproof.review.synthesis.evidence_base import Candidate
from citeproof.review.synthesis.plans import MEASURES_OF_COUNTS, Plan
from citeproof.rules.arm_effects import Counts, Estimate, Sample
from citeproof.rules.conversions import se_from_interval, se_from_p
from citeproof.rules.effects import Effect
from citeproof.rules.numbers import read_numbers
from citeproof.rules.pooling.effects import Method, binary_effect, continuous_effect
from citeproof.rules.pooling.groups import Group, group_of
from citeproof.rules.results.derivations import USUAL_LEVEL
from citeproof.rules.results.risk_difference import rescaled
from citeproof.rules.results.sheet import Passage
from citeproof_shared.folding import normalize_name

_LARGEST = 1e30
"""An effect or a standard error beyond this, or a standard error below its inverse, would overflow in the sums."""
_MOST_LOPSIDED = 0.1
"""How far an estimate may lie from the middle of its interval without a remark, as a share of the width."""


class Unusable(NamedTuple):
    """Why a row is not pooled."""

    code: LeftOutCode
    reason: str


@dataclass(frozen=True)
class Line:
    """A row with its effect. A ratio is a logarithm."""

    candidate: Candidate
    effect: Estimate
    source: EffectSource
    participants: int | None
    intervention: RoleNumbers | None = None
    comparator: RoleNumbers | None = None
    counts: Counts | None = None
    is_reversed: bool = False
    has_combined_arms: bool = False
    remarks: list[str] = field(default_factory=list)
    """What a reader should know of how the effect was got. Each is followed by the names of its studies."""

    @property
    def row(self) -> ShownEvidence:
        """The evidence row."""
        return self.candidate.row

    @property
    def study(self) -> str:
        """What its study is called."""
        return self.candidate.study


def line_of(candidate: Candidate, plan: Plan, *, is_reversed: bool) -> Line | Unusable:
    """Return the row's effect. Its arms go first, unless it reports an adjusted estimate or the plan says otherwise."""
    method = plan.method
    arms = [*_chosen_arms(candidate.row, plan, "intervention"), *_chosen_arms(candidate.row, plan, "comparator")]
    of_arms = _in_range(_of_arms(candidate, arms, method, is_reversed=is_reversed))
    if of_arms is not None and len(arms) < len(candidate.row["arms"]):
        return of_arms  # Nothing says which of the arms a reported estimate is for.
    reported = _in_range(_reported(candidate, arms, method, is_reversed=is_reversed))
    if of_arms is None:
        if isinstance(reported, Line) and method.model in MODELS_OF_COUNTS:
            reason = (
                f"The model {method.model} needs n and events of each arm. To pool its estimate, use reml or common."
            )
            return Unusable("needs_counts", reason)
        return reported or _why_neither(candidate.row, method)
    if not isinstance(reported, Line) or method.model in MODELS_OF_COUNTS or plan.rows["prefer"] == "arms":
        return of_arms
    if plan.rows["prefer"] == "reported":
        return reported
    if candidate.row["adjusted"]:
        remark = 'The adjusted estimate is pooled in place of the arms (prefer "arms" changes that)'
        return replace(reported, remarks=[*reported.remarks, remark])
    return of_arms


def _chosen_arms(row: ShownEvidence, plan: Plan, role: ArmRole) -> list[ShownArm]:
    """Return the arms of a role that the plan names, or all of them if it names none."""
    arms = [arm for arm in row["arms"] if arm["role"] == role]
    wanted = set(map(normalize_name, plan.rows[role]))
    return [arm for arm in arms if normalize_name(arm["name"]) in wanted] or arms


def _in_range(line: Line | Unusable | None) -> Line | Unusable | None:
    if not isinstance(line, Line):
        return line
    if abs(line.effect.value) < _LARGEST and 1 / _LARGEST < math.sqrt(line.effect.variance) < _LARGEST:
        return line
    return Unusable("no_variance", "Its variance is zero, or its numbers are too extreme to weigh. Check them.")


def _why_neither(row: ShownEvidence, method: Method) -> Unusable:
    needed = f"a reported {method.measure} with its interval or p"
    if method.measure in MEASURES_OF_COUNTS:
        needed = f"n and events of an intervention and a comparator arm, or {needed}"
    elif method.measure in ("md", "smd"):
        needed = f"n, mean and SD of an intervention and a comparator arm, or {needed}"
    if row["effect"] and row["effect_measure"] != method.measure:
        return Unusable("other_measure", f"It reports {row['effect']}, and the analysis needs {needed}.")
    return Unusable("missing_numbers", f"The analysis needs {needed}.")


def _of_arms(
    candidate: Candidate, arms: list[ShownArm], method: Method, *, is_reversed: bool
) -> Line | Unusable | None:
    """Return the effect of the arms, or None if they lack the numbers for this measure."""
    treated = group_of(arms, "intervention")
    control = group_of(arms, "comparator")
    is_binary = method.measure in MEASURES_OF_COUNTS
    first = _role_numbers(treated, is_binary=is_binary, is_reversed=is_reversed)
    second = _role_numbers(control, is_binary=is_binary, is_reversed=is_reversed)
    if first is None or second is None or not (is_binary or method.measure in ("md", "smd")):
        return None

    counts = None
    if is_binary:
        counts = Counts.of(first["events"] or 0, first["n"], second["events"] or 0, second["n"])
        effect = binary_effect(counts, method)
        if effect is None:
            who = "Everybody" if treated.events else "Nobody"
            return Unusable("no_events", f"{who} had the event in both groups, which gives no ratio. An rd keeps it.")
    else:
        effect = continuous_effect(_sample(first), _sample(second), method)
        if effect is None:
            return Unusable("no_variance", "Its groups have no spread, or too few people, to standardise by.")

    remarks = []
    is_combined = len(treated.names) > 1 or len(control.names) > 1
    if is_combined:
        remarks.append("Arms that share a role are combined into one group")
    if not is_binary and any("mean_from_median" in arm["derived"].values() for arm in arms):
        remarks.append("Means and SDs are estimated from medians")
    participants = first["n"] + second["n"]
    return Line(candidate, effect, "arms", participants, first, second, counts, is_reversed, is_combined, remarks)


def _role_numbers(group: Group, *, is_binary: bool, is_reversed: bool) -> RoleNumbers | None:
    if group.n is None:
        return None
    numbers = RoleNumbers(name=" + ".join(group.names), n=group.n, events=None, mean=None, sd=None)
    if is_binary and group.events is not None:
        numbers["events"] = group.n - group.events if is_reversed else group.events
    elif not is_binary and group.mean is not None and group.sd is not None:
        numbers["mean"] = -group.mean if is_reversed else group.mean
        numbers["sd"] = group.sd
    else:
        return None
    return numbers


def _sample(numbers: RoleNumbers) -> Sample:
    return Sample(numbers["n"], numbers["mean"] or 0, numbers["sd"] or 0)


def _reported(
    candidate: Candidate, arms: list[ShownArm], method: Method, *, is_reversed: bool
) -> Line | Unusable | None:
    """Return the reported estimate, or None if the row has none of this measure."""
    row = candidate.row
    if row["effect_measure"] != method.measure:
        return None
    effect, remarks = _as_proportion(candidate)
    values = {name: math.log(value) if effect.is_ratio else value for name, value in effect.values.items()}
    if "effect_estimate" not in values:
        return None
    estimate = values["effect_estimate"]
    participants = _participants(row, arms)
    if len(row["arms"]) > len({arm["role"] for arm in row["arms"]}):
        remarks.append("The row has several arms of one role. Check which of them its reported estimate is for")
    if is_reversed and effect.is_ratio and method.measure != "or":
        remarks.append(
            "The reported ratio is inverted. That exchanges the groups, and is not the ratio of the opposite outcome"
        )
    # Only a difference of means comes from a t test.
    freedom = participants - 2 if method.measure == "md" and participants and participants > 2 else None

    if "ci_lower" in values and values["ci_lower"] < values["ci_upper"]:
        se = se_from_interval(values["ci_lower"], values["ci_upper"], effect.ci_level or USUAL_LEVEL, freedom)
        remarks += _remarks_on_interval(estimate, values["ci_lower"], values["ci_upper"], effect.ci_level)
    elif row["p_value"] and row["p_value"] < 1 and estimate and not _is_p_printed_with(row, ">≥"):
        se = se_from_p(estimate, row["p_value"], freedom)
        if _is_p_printed_with(row, "<≤"):
            remarks.append("The standard error is from an upper bound of p, so the weight is too small")
        else:
            remarks.append("The standard error is from the p value")
    else:
        return Unusable("no_variance", "Its estimate has no interval and no exact p that give a standard error.")
    pooled = Estimate(-estimate if is_reversed else estimate, se * se)
    return Line(candidate, pooled, "reported", participants, is_reversed=is_reversed, remarks=remarks)


def _as_proportion(candidate: Candidate) -> tuple[Effect, list[str]]:
    """Return the row's effect. Up to format 5, a risk difference was stored on whatever scale it was entered on."""
    stored = candidate.stored
    effect = Effect.of(stored)
    if effect.effect_measure != "rd" or stored["entered_per"]:
        return effect, []
    per = EVIDENCE.check_numbers(stored, [Passage.as_typed(0, str(stored["quote"]))]).entered_per or 1
    scale = "a proportion" if per == 1 else f"per {per}"
    remark = f"The risk difference was stored without its scale, and is read as {scale}. Check it, and record it again"
    return rescaled(effect, 1 / Decimal(per)), [remark]


def _participants(row: ShownEvidence, arms: list[ShownArm]) -> int | None:
    treated = group_of(arms, "intervention")
    control = group_of(arms, "comparator")
    return treated.n + control.n if treated.n and control.n else row["sample_size"] or None


def _remarks_on_interval(estimate: float, lower: float, upper: float, level: float | None) -> list[str]:
    remarks = []
    if level is None:
        remarks.append(f"The interval has no recorded level, and is taken as {USUAL_LEVEL}%")
    if abs((lower + upper) / 2 - estimate) > _MOST_LOPSIDED * (upper - lower):
        remarks.append("The interval is not symmetric, so the standard error is doubtful")
    return remarks


def _is_p_printed_with(row: ShownEvidence, comparisons: str) -> bool:
    """Return whether a quote has the row's p after one of these signs, as in `p < 0.05`."""
    for proof in (row, *row["extra_quotes"]):
        quote = proof["quote"] or ""
        for reading in read_numbers(quote, 0, len(quote)):
            if float(reading.value) == row["p_value"] and reading.comparison in comparisons:
                return True
    return False
