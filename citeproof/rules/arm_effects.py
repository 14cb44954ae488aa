"""Compute the effect that two arms give, with its large-sample standard error."""

import math
from dataclasses import dataclass

from citeproof.rules.entry import Arm

FIELDS_OF_MEASURE = {
    "rr": ("n", "events"),
    "or": ("n", "events"),
    "rd": ("n", "events"),
    "md": ("mean",),
    "smd": ("n", "mean", "sd"),
}
"""The numbers of each arm that the estimate of a measure rests on."""


@dataclass(frozen=True)
class ArmEffect:
    """An effect of the intervention against the comparator."""

    estimate: float
    se: float | None
    """For a ratio, it is the standard error of the logarithm."""
    is_ratio: bool = False

    def limit(self, standard_errors: float) -> float | None:
        """Return the value that lies this many standard errors above the estimate."""
        if self.se is None:
            return None
        distance = standard_errors * self.se
        return self.estimate * math.exp(distance) if self.is_ratio else self.estimate + distance


def effect_of_arms(measure: str | None, treated: Arm, control: Arm) -> ArmEffect | None:
    """Return the effect, or None if the arms do not give it. No ratio is given for a table with an empty cell."""
    if measure in ("md", "smd"):
        return _difference_of_means(treated, control, is_standardised=measure == "smd")
    if treated.events is None or control.events is None or not treated.n or not control.n:
        return None
    risk = treated.events / treated.n
    control_risk = control.events / control.n
    if measure == "rd":
        variance = risk * (1 - risk) / treated.n + control_risk * (1 - control_risk) / control.n
        return ArmEffect(risk - control_risk, math.sqrt(variance))

    cells = (treated.events, treated.n - treated.events, control.events, control.n - control.events)
    if 0 in cells:
        return None
    if measure == "rr":
        variance = (1 - risk) / treated.events + (1 - control_risk) / control.events
        return ArmEffect(risk / control_risk, math.sqrt(variance), is_ratio=True)
    if measure == "or":
        odds_ratio = risk / (1 - risk) * (1 - control_risk) / control_risk
        return ArmEffect(odds_ratio, math.sqrt(sum(1 / cell for cell in cells)), is_ratio=True)
    return None


def _difference_of_means(treated: Arm, control: Arm, *, is_standardised: bool) -> ArmEffect | None:
    """Return the mean difference, or Hedges' g."""
    if treated.mean is None or control.mean is None:
        return None
    difference = treated.mean - control.mean
    if not (treated.sd and control.sd and treated.n and control.n):
        return None if is_standardised else ArmEffect(difference, None)
    if not is_standardised:
        return ArmEffect(difference, math.sqrt(treated.sd**2 / treated.n + control.sd**2 / control.n))

    total = treated.n + control.n
    freedom = total - 2
    squares = (treated.n - 1) * treated.sd**2 + (control.n - 1) * control.sd**2
    if freedom <= 1 or not squares:
        return None
    correction = math.exp(math.lgamma(freedom / 2) - math.lgamma((freedom - 1) / 2)) / math.sqrt(freedom / 2)
    g = correction * difference / math.sqrt(squares / freedom)
    return ArmEffect(g, math.sqrt(1 / treated.n + 1 / control.n + g * g / (2 * total)))
