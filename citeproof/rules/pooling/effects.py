"""The effect of one study as it is pooled, by metafor's conventions or by RevMan's."""

import math
from dataclasses import dataclass

from citeproof.model.synthesis import RATIOS, Conventions, Measure, Model
from citeproof.rules.arm_effects import Counts, Estimate, Sample, cohens_d, effect_of_counts, hedges_g, mean_difference

LEVEL = 95
"""Of every interval of an analysis, in percent."""
_CONTINUITY_CORRECTION = 0.5
_LARGEST_LOGARITHM = 700
"""The exponential of a number much above it would overflow."""


@dataclass(frozen=True)
class Method:
    """How the studies of an analysis are pooled."""

    measure: Measure
    model: Model = "reml"
    hartung_knapp: bool = False
    conventions: Conventions = "metafor"

    def natural(self, value: float) -> float:
        """Return a pooled value as a reader sees it, which for a ratio undoes the logarithm."""
        if self.measure not in RATIOS:
            return value
        return math.exp(max(-_LARGEST_LOGARITHM, min(value, _LARGEST_LOGARITHM)))


def corrected(counts: Counts) -> Counts:
    """Add a half to each cell of a table that has an empty one."""
    if 0 not in counts:
        return counts
    return Counts(*(cell + _CONTINUITY_CORRECTION for cell in counts))


def binary_effect(counts: Counts, method: Method) -> Estimate | None:
    """Return the effect of a table, or None for a ratio where nobody or everybody had the event."""
    is_revman = method.conventions == "revman"
    effect = effect_of_counts(method.measure, corrected(counts))
    if method.measure == "rd":
        # RevMan corrects only the variance of a risk difference.
        return Estimate(effect_of_counts("rd", counts).value, effect.variance) if is_revman else effect
    if counts.events == counts.control_events == 0:
        return None
    if counts.non_events == counts.control_non_events == 0:
        return Estimate(0.0, effect.variance) if is_revman and method.measure == "rr" else None
    return _peto_effect(counts) if method.model == "peto" else effect


def _peto_effect(counts: Counts) -> Estimate:
    """Return Peto's log odds ratio. Pooling these by inverse variance is his method."""
    total = sum(counts)
    n = counts.events + counts.non_events
    events = counts.events + counts.control_events
    information = n * (total - n) * events * (total - events) / (total * total * (total - 1))
    expected = n * events / total
    return Estimate((counts.events - expected) / information, 1 / information)


def continuous_effect(treated: Sample, control: Sample, method: Method) -> Estimate | None:
    """Return the mean difference or Hedges' g, or None if the groups have no spread to standardise by."""
    if method.measure == "md":
        return mean_difference(treated, control)
    if method.conventions == "metafor":
        return hedges_g(treated, control)
    d = cohens_d(treated, control)
    if d is None:
        return None
    total = treated.n + control.n
    g = d * (1 - 3 / (4 * total - 9))
    return Estimate(g, total / (treated.n * control.n) + g * g / (2 * (total - 3.94)))
