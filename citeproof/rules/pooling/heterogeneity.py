"""Estimate τ², the variance between studies. `y` are the effects of two or more studies, and `v` their variances."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import chdtri

Array = NDArray[np.float64]

_GRID_STEPS_IN_A_DECADE = 6
_GRID_MARGIN = 10
"""The search for τ² goes this many times beyond the smallest and the largest variance in the data."""
_RELATIVE_TOLERANCE = 1e-13
_MOST_ITERATIONS = 2000


def weighted_mean(y: Array, weights: Array) -> float:
    """Return the mean of the effects under these weights."""
    return float(weights @ y / weights.sum())


def cochran_q(y: Array, v: Array, centre: float | None = None) -> float:
    """Return the weighted squares of the effects around `centre`, or else around their weighted mean."""
    weights = 1 / v
    if centre is None:
        centre = weighted_mean(y, weights)
    return float(weights @ (y - centre) ** 2)


def q_slope(weights: Array) -> Array:
    """Return Σw − Σw²/Σw along the last axis, which is how much the expected Q grows for each unit of τ².

    It is summed over pairs of studies, because the difference loses its digits where one study has all the weight.
    """
    running = weights.cumsum(axis=-1)
    slope: Array = 2 * (weights[..., 1:] * running[..., :-1]).sum(axis=-1) / running[..., -1]
    return slope


def dersimonian_laird(v: Array, q: float) -> float:
    """Return the τ² at which this Q is the expected one."""
    return max(0.0, (q - len(v) + 1) / float(q_slope(1 / v)))


def paule_mandel(y: Array, v: Array) -> float:
    """Return the τ² at which Q, with τ² in its weights, equals its degrees of freedom."""
    return _tau2_at_q(y, v, len(y) - 1)


def q_profile_interval(y: Array, v: Array) -> tuple[float, float]:
    """Return the 95% interval of τ². Both limits are 0 where the studies agree more than any τ² explains."""
    freedom = len(y) - 1
    return _tau2_at_q(y, v, chdtri(freedom, 0.025)), _tau2_at_q(y, v, chdtri(freedom, 0.975))


def _tau2_at_q(y: Array, v: Array, target: float) -> float:
    if cochran_q(y, v) <= target:
        return 0.0
    # Q falls as τ² grows, and is always below the unweighted squares over τ².
    highest = 2 * len(y) * y.var() / target
    return _root(lambda tau2: cochran_q(y, v + tau2) - target, 0, highest, v)


def reml(y: Array, v: Array) -> float:
    """Return the τ² with the highest restricted likelihood.

    The likelihood can have several peaks, so its slope is scanned over the whole range and each peak is compared.
    """
    lowest = v.min() / _GRID_MARGIN
    highest = (v.max() + np.ptp(y) ** 2) * _GRID_MARGIN
    steps = int(np.log10(highest / lowest) * _GRID_STEPS_IN_A_DECADE)
    grid = np.append(0, np.geomspace(lowest, highest, steps))
    slopes = _reml_slope(y, v + grid[:, np.newaxis])
    peaks = [0.0] if slopes[0] <= 0 else []
    for before, after in pairwise(range(len(grid))):
        if slopes[before] > 0 >= slopes[after]:
            peaks.append(_root(lambda tau2: float(_reml_slope(y, v + tau2)), grid[before], grid[after], v))
    return max(peaks, key=lambda tau2: _reml_likelihood(y, v + tau2))


def _reml_slope(y: Array, variances: Array) -> Array:
    """Return twice the slope in τ² of the restricted log likelihood, for each row of total variances."""
    weights = 1 / variances
    means = (weights * y).sum(axis=-1, keepdims=True) / weights.sum(axis=-1, keepdims=True)
    slope: Array = ((weights * (y - means)) ** 2).sum(axis=-1) - q_slope(weights)
    return slope


def _reml_likelihood(y: Array, variances: Array) -> float:
    """Return twice the restricted log likelihood, less a constant."""
    return -float(np.log(variances).sum() + np.log((1 / variances).sum()) + cochran_q(y, variances))


def _root(function: Callable[[float], float], low: float, high: float, v: Array) -> float:
    """Find a τ² to a precision that does not depend on the unit of the effects."""
    return float(brentq(function, low, high, xtol=v.min() * _RELATIVE_TOLERANCE, maxiter=_MOST_ITERATIONS))
