"""Compute the effect that two arms give, with its large-sample standard error."""

import math
from dataclasses import dataclass
from typing import NamedTuple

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


class Counts(NamedTuple):
    """The four cells of a two-by-two table."""

    events: float
    non_events: float
    control_events: float
    control_non_events: float

    @classmethod
    def of(cls, events: int, n: int, control_events: int, control_n: int) -> "Counts":
        """Return the table of two groups' events and sizes."""
        return cls(events, n - events, control_events, control_n - control_events)


class Sample(NamedTuple):
    """The size, mean and SD of one group."""

    n: int
    mean: float
    sd: float


class Estimate(NamedTuple):
    """An effect with its variance. For a ratio, both are those of the logarithm."""

    value: float
    variance: float


def effect_of_arms(measure: str | None, treated: Arm, control: Arm) -> ArmEffect | None:
    """Return the effect, or None if the arms do not give it. No ratio is given for a table with an empty cell."""
    if measure in ("md", "smd"):
        return _difference_of_means(treated, control, is_standardised=measure == "smd")
    if treated.events is None or control.events is None or not treated.n or not control.n:
        return None
    counts = Counts.of(treated.events, treated.n, control.events, control.n)
    if measure == "rd":
        difference = effect_of_counts(measure, counts)
        return ArmEffect(difference.value, math.sqrt(difference.variance))
    if measure not in ("rr", "or") or 0 in counts:
        return None
    ratio = effect_of_counts(measure, counts)
    return ArmEffect(math.exp(ratio.value), math.sqrt(ratio.variance), is_ratio=True)


def _difference_of_means(treated: Arm, control: Arm, *, is_standardised: bool) -> ArmEffect | None:
    """Return the mean difference, or Hedges' g."""
    if treated.mean is None or control.mean is None:
        return None
    if not (treated.sd and control.sd and treated.n and control.n):
        return None if is_standardised else ArmEffect(treated.mean - control.mean, None)
    samples = (Sample(treated.n, treated.mean, treated.sd), Sample(control.n, control.mean, control.sd))
    effect = hedges_g(*samples) if is_standardised else mean_difference(*samples)
    return None if effect is None else ArmEffect(effect.value, math.sqrt(effect.variance))


def effect_of_counts(measure: str, counts: Counts) -> Estimate:
    """Return the effect `rd`, `rr` or `or`. For a ratio, no cell may be empty."""
    n = counts.events + counts.non_events
    control_n = counts.control_events + counts.control_non_events
    risk = counts.events / n
    control_risk = counts.control_events / control_n
    if measure == "rd":
        variance = risk * (1 - risk) / n + control_risk * (1 - control_risk) / control_n
        return Estimate(risk - control_risk, variance)
    if measure == "rr":
        variance = (1 - risk) / counts.events + (1 - control_risk) / counts.control_events
        return Estimate(math.log(risk / control_risk), variance)
    odds_ratio = counts.events * counts.control_non_events / (counts.non_events * counts.control_events)
    return Estimate(math.log(odds_ratio), sum(1 / cell for cell in counts))


def mean_difference(treated: Sample, control: Sample) -> Estimate:
    """Return the difference of two means, whose SDs need not be equal."""
    return Estimate(treated.mean - control.mean, treated.sd**2 / treated.n + control.sd**2 / control.n)


def cohens_d(treated: Sample, control: Sample) -> float | None:
    """Return the difference in pooled SDs, or None if there are too few people or no spread."""
    freedom = treated.n + control.n - 2
    squares = (treated.n - 1) * treated.sd**2 + (control.n - 1) * control.sd**2
    if freedom <= 1 or not squares:
        return None
    return (treated.mean - control.mean) / math.sqrt(squares) * math.sqrt(freedom)


def hedges_g(treated: Sample, control: Sample) -> Estimate | None:
    """Return the standardised mean difference, with the exact correction for small samples."""
    d = cohens_d(treated, control)
    if d is None:
        return None
    total = treated.n + control.n
    freedom = total - 2
    correction = math.exp(math.lgamma(freedom / 2) - math.lgamma((freedom - 1) / 2)) / math.sqrt(freedom / 2)
    g = correction * d
    return Estimate(g, 1 / treated.n + 1 / control.n + g * g / (2 * total))
