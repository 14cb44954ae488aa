"""Pool the effects of some studies under one model. A ratio is a logarithm throughout."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr, stdtr

from citeproof.model.synthesis import RANDOM_EFFECTS, Model
from citeproof.rules.arm_effects import Counts, Estimate
from citeproof.rules.conversions import t_of_level, z_of_level
from citeproof.rules.pooling import heterogeneity, mantel_haenszel
from citeproof.rules.pooling.effects import LEVEL, Method, corrected
from citeproof.rules.pooling.heterogeneity import Array, cochran_q, weighted_mean
from citeproof.rules.pooling.mantel_haenszel import Weighted

_LEAST_SPREAD = 1e-18
"""Below this Q the effects are all equal, and a Hartung-Knapp interval would have no width."""


@dataclass(frozen=True)
class Effects:
    """The effects of some studies, with their variances."""

    y: Array
    v: Array
    cells: Array
    """The two-by-two tables, as Mantel-Haenszel sums them. It has no columns unless every study has a table."""

    @classmethod
    def of(cls, estimates: Sequence[Estimate], tables: Sequence[Counts], method: Method) -> "Effects":
        """Gather the studies. RevMan corrects a table with an empty cell inside the sums of a ratio too."""
        if method.conventions == "revman" and method.measure != "rd":
            tables = [corrected(counts) for counts in tables]
        cells = np.array(tables, dtype=float) if len(tables) == len(estimates) else np.empty((len(estimates), 0))
        y, v = np.array(estimates, dtype=float).T.copy()
        return cls(y, v, cells)

    def only(self, indexes: Sequence[int]) -> "Effects":
        """Return these of the studies."""
        chosen = np.array(indexes)
        return Effects(self.y[chosen], self.v[chosen], self.cells[chosen])


@dataclass(frozen=True)
class Fit:
    """A pooled effect. The weights and `i2` are percentages."""

    estimate: float
    se: float
    weights: Array
    tau2: float | None
    q: float
    i2: float
    t_freedom: int | None
    """The degrees of freedom of a Hartung-Knapp interval. Any other interval is normal."""

    @property
    def statistic(self) -> float:
        """The z or t of the test of no effect."""
        return self.estimate / self.se

    @property
    def p(self) -> float:
        """The two-sided p of the test of no effect."""
        return two_sided_p(self.statistic, self.t_freedom)

    @property
    def q_p(self) -> float:
        """The p of the test of heterogeneity."""
        return p_of_q(self.q, len(self.weights) - 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The confidence interval."""
        return self._around_estimate(self.se)

    @property
    def prediction_interval(self) -> tuple[float, float] | None:
        """Where the true effect of a further study is expected. It needs random effects and two studies."""
        if self.tau2 is None or len(self.weights) == 1:
            return None
        return self._around_estimate(math.sqrt(self.tau2 + self.se**2))

    def _around_estimate(self, spread: float) -> tuple[float, float]:
        reach = t_of_level(LEVEL, self.t_freedom) if self.t_freedom else z_of_level(LEVEL)
        return self.estimate - reach * spread, self.estimate + reach * spread


def two_sided_p(statistic: float, freedom: int | None) -> float:
    """Return the p of a t statistic, or without degrees of freedom of a z."""
    tail = stdtr(freedom, -abs(statistic)) if freedom else ndtr(-abs(statistic))
    return 2 * float(tail)


def p_of_q(q: float, freedom: int) -> float:
    """Return the p of a chi-squared statistic."""
    return float(chdtrc(freedom, q)) if freedom else 1.0


def i2_of_q(q: float, freedom: int) -> float:
    """Return the percentage of Q that is beyond chance."""
    return 100 * (q - freedom) / q if q > freedom else 0.0


def pool(effects: Effects, method: Method) -> Fit | None:
    """Pool one study or more. It is None where Mantel-Haenszel's sums give no estimate."""
    is_mantel_haenszel = method.model in ("mh", "mh_random")
    common = _mantel_haenszel(effects, method) if is_mantel_haenszel else _inverse_variance(effects.y, effects.v)
    if common is None:
        return None
    freedom = len(effects.y) - 1
    q = cochran_q(effects.y, effects.v, common.estimate) if freedom else 0.0
    if method.model in RANDOM_EFFECTS:
        return _random_effects(effects, method, q)
    return Fit(
        common.estimate, math.sqrt(common.variance), _percent(common.weights), None, q, i2_of_q(q, freedom), None
    )


def _random_effects(effects: Effects, method: Method, q: float) -> Fit:
    freedom = len(effects.y) - 1
    tau2 = _tau2(effects, method.model, q) if freedom else 0.0
    pooled = _inverse_variance(effects.y, effects.v + tau2)
    i2 = 0.0
    if tau2:
        typical_variance = freedom / float(heterogeneity.q_slope(1 / effects.v))
        i2 = 100 * tau2 / (tau2 + typical_variance)

    variance = pooled.variance
    t_freedom = None
    spread = cochran_q(effects.y, effects.v + tau2)
    if method.hartung_knapp and freedom and spread > _LEAST_SPREAD:
        variance *= spread / freedom
        t_freedom = freedom
    return Fit(pooled.estimate, math.sqrt(variance), _percent(pooled.weights), tau2, q, i2, t_freedom)


def _tau2(effects: Effects, model: Model, q: float) -> float:
    if model == "reml":
        return heterogeneity.reml(effects.y, effects.v)
    if model == "pm":
        return heterogeneity.paule_mandel(effects.y, effects.v)
    return heterogeneity.dersimonian_laird(effects.v, q)


def _inverse_variance(y: Array, v: Array) -> Weighted:
    weights = 1 / v
    return Weighted(weighted_mean(y, weights), 1 / weights.sum(), weights)


def _mantel_haenszel(effects: Effects, method: Method) -> Weighted | None:
    if method.measure == "rr":
        return mantel_haenszel.risk_ratio(effects.cells)
    if method.measure == "or":
        return mantel_haenszel.odds_ratio(effects.cells)
    return mantel_haenszel.risk_difference(effects.cells, effects.v if method.conventions == "revman" else None)


def _percent(weights: Array) -> Array:
    shares: Array = 100 * weights / weights.sum()
    return shares
