"""Mantel and Haenszel's pooled risk ratio, odds ratio and risk difference.

`cells` has a row for each study: a and b are the intervention's events and non-events, c and d the comparator's.
"""

import math
from typing import NamedTuple

from citeproof.rules.pooling.heterogeneity import Array, weighted_mean


class Weighted(NamedTuple):
    """A pooled effect, which for a ratio is the logarithm, with its variance and each study's weight."""

    estimate: float
    variance: float
    weights: Array


def risk_ratio(cells: Array) -> Weighted | None:
    """Pool with the variance of Greenland and Robins. It is None if one side has no event in any study."""
    a, b, c, d = cells.T
    total = cells.sum(axis=1)
    above = a * (c + d) / total
    below = c * (a + b) / total
    if not above.any() or not below.any():
        return None
    spread = ((a + b) * (c + d) * (a + c) / total - a * c) / total
    return Weighted(math.log(above.sum() / below.sum()), spread.sum() / (above.sum() * below.sum()), below)


def odds_ratio(cells: Array) -> Weighted | None:
    """Pool with the variance of Robins, Breslow and Greenland. It is None if the ratio is zero or infinite."""
    a, b, c, d = cells.T
    total = cells.sum(axis=1)
    above = a * d / total
    below = b * c / total
    if not above.any() or not below.any():
        return None
    concordant = (a + d) / total
    discordant = (b + c) / total
    variance = (
        concordant @ above / above.sum() ** 2
        + (concordant @ below + discordant @ above) / (above.sum() * below.sum())
        + discordant @ below / below.sum() ** 2
    ) / 2
    return Weighted(math.log(above.sum() / below.sum()), variance, below)


def risk_difference(cells: Array, variances: Array | None = None) -> Weighted | None:
    """Pool with Sato's variance or, given the studies' own `variances`, with that of Greenland and Robins.

    It is None if the variance is zero, as it is where no study has an event.
    """
    a, b, c, d = cells.T
    n1 = a + b
    n2 = c + d
    total = n1 + n2
    weights = n1 * n2 / total
    estimate = weighted_mean(a / n1 - c / n2, weights)
    if variances is None:
        imbalance = (c * n1**2 - a * n2**2 + n1 * n2 * (n2 - n1) / 2) / total**2
        spread = estimate * imbalance.sum() + ((a * d + b * c) / total).sum() / 2
    else:
        spread = weights**2 @ variances
    return Weighted(estimate, spread / weights.sum() ** 2, weights) if spread > 0 else None
