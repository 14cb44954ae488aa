"""Check an estimate against its interval and its p value. Each number comes as the least and the most it can be."""

import math
import re
from dataclasses import dataclass

from citeproof.rules.conversions import Interval, normal_quantile, z_of_level

_MOST_LOPSIDED = 2.5
"""How many times further one limit may lie from the estimate than the other. Exact intervals come close to this."""
_Z_FACTOR = 1.3
_Z_MARGIN = 0.4
"""The z of a p value and that of an interval may differ by that factor and this margin, as different tests do."""
_LARGEST_Z = 3.3
"""That of p = 0.001. Beyond it, tests differ widely and papers print a bound."""

ANOTHER_TEST = re.compile(r"inferior|equivalen|one-(?:sided|tailed)|interaction|trend|heterogen|correct", re.IGNORECASE)
"""Near these words, a p value may not be that of the estimate."""


@dataclass(frozen=True)
class RoundedEstimate:
    """An estimate with its confidence interval. Those of a ratio must be positive."""

    lower: Interval
    estimate: Interval
    upper: Interval
    is_ratio: bool
    level: float

    @property
    def is_lopsided(self) -> bool:
        """Whether the estimate lies far from the middle of its interval. For a ratio, either scale will do."""
        numbers = (self.lower, self.estimate, self.upper)
        lean = _lean(*numbers)
        return bool(lean) and lean == _lean(*map(self._on_normal_scale, numbers))

    @property
    def standard_errors(self) -> Interval:
        """The least and the most standard error that the interval allows."""
        lower = self._on_normal_scale(self.lower)
        upper = self._on_normal_scale(self.upper)
        z = z_of_level(self.level)
        return max(upper[0] - lower[1], 0) / (2 * z), (upper[1] - lower[0]) / (2 * z)

    def other_p(self, z_of_p: Interval) -> float | None:
        """Return the p value that the estimate and its interval give, if it is far from the one with this z."""
        least, most = self._on_normal_scale(self.estimate)
        nearest = 0 if least < 0 < most else min(abs(least), abs(most))
        least_se, most_se = self.standard_errors
        if not least_se:
            return None
        z_of_interval = (nearest / most_se, max(abs(least), abs(most)) / least_se)
        if _is_far_above(z_of_p[0], z_of_interval[1]) or _is_far_above(z_of_interval[0], z_of_p[1]):
            return math.erfc(sum(z_of_interval) / 2 / math.sqrt(2))
        return None

    def _on_normal_scale(self, bounds: Interval) -> Interval:
        return (math.log(bounds[0]), math.log(bounds[1])) if self.is_ratio else bounds


def two_sided_z(p: float) -> float:
    """Return the z that a two-sided p value stands for."""
    return -normal_quantile(min(p, 1) / 2) if p > 0 else math.inf


def _lean(lower: Interval, estimate: Interval, upper: Interval) -> int:
    """Return -1 if the estimate is much nearer to the lower limit however they were rounded, 1 for the upper, or 0."""
    if upper[0] - estimate[1] > _MOST_LOPSIDED * (estimate[1] - lower[0]):
        return -1
    return 1 if estimate[0] - lower[1] > _MOST_LOPSIDED * (upper[1] - estimate[0]) else 0


def _is_far_above(z: float, other: float) -> bool:
    return min(z, _LARGEST_Z) > other * _Z_FACTOR + _Z_MARGIN
