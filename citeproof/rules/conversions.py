"""Turn what a paper prints of one group into what a meta-analysis needs.

The formulae for an SD are those of the Cochrane Handbook, chapter 6. Those for a median are Luo's (2018), Wan's (2014)
and Shi's (2020, 2023), as metafor's `conv.fivenum` combines them.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from statistics import NormalDist

Interval = tuple[float, float]

FEWEST_FOR_A_MEDIAN = 5
"""The formulae for a median need a group of at least this size."""


def normal_quantile(probability: float) -> float:
    """Return the value below which this share of the standard normal distribution lies."""
    return NormalDist().inv_cdf(probability)


def z_of_level(level: float) -> float:
    """Return how many standard errors the limits of a normal interval lie from its middle. `level` is in percent."""
    return normal_quantile(0.5 + level / 200)


def t_of_level(level: float, degrees_of_freedom: int) -> float:
    """Return how many standard errors the limits of a t interval lie from its middle. `level` is in percent."""
    from scipy.special import stdtrit  # SciPy would slow the server's start.

    return float(stdtrit(degrees_of_freedom, 0.5 + level / 200))


def counts_with_percent(percent: float, rounding: float, n: int) -> range:
    """Return the counts whose share of `n` lies within `rounding` of this percentage."""
    printed = Decimal(repr(percent))
    margin = Decimal(repr(rounding))
    fewest = math.ceil((printed - margin) * n / 100)
    most = math.floor((printed + margin) * n / 100)
    return range(max(fewest, 0), min(most, n) + 1)


def sd_from_se(se: float, n: int) -> float:
    """Return a group's SD from the standard error of its mean."""
    return se * math.sqrt(n)


def sd_from_interval(lower: float, upper: float, n: int, level: float) -> float:
    """Return a group's SD from the confidence interval of its mean. `level` is in percent."""
    return sd_from_se(se_from_interval(lower, upper, level, n - 1), n)


def se_from_interval(lower: float, upper: float, level: float, degrees_of_freedom: int | None = None) -> float:
    """Return the standard error behind a t interval, or without degrees of freedom a normal one."""
    reach = t_of_level(level, degrees_of_freedom) if degrees_of_freedom else z_of_level(level)
    return (upper - lower) / (2 * reach)


def se_from_p(estimate: float, p: float, degrees_of_freedom: int | None = None) -> float:
    """Return the standard error behind a two-sided t test of no effect, or without degrees of freedom a z test."""
    from scipy.special import ndtri, stdtrit  # SciPy would slow the server's start.

    # The lower tail keeps the digits of a very small p.
    statistic = stdtrit(degrees_of_freedom, p / 2) if degrees_of_freedom else ndtri(p / 2)
    return abs(estimate / float(statistic))


@dataclass(frozen=True)
class MeanAndSd:
    """The estimates of a mean and an SD. They assume a normal distribution, so they are poor if `is_skewed`."""

    mean: float
    sd: float
    is_skewed: bool


def from_median_and_range(median: float, extremes: Interval, n: int) -> MeanAndSd:
    """Estimate a mean and an SD from a median, a minimum and a maximum."""
    weight = 4 / (4 + n**0.75)
    mean = weight * _middle(extremes) + (1 - weight) * median
    is_skewed = _skew(median, extremes) > 1 / math.log(n + 9) + 2.5 / (n + 1)
    return MeanAndSd(mean, _sd_of_range(extremes, n), is_skewed)


def from_median_and_quartiles(median: float, quartiles: Interval, n: int) -> MeanAndSd:
    """Estimate a mean and an SD from a median and the quartiles."""
    weight = 0.7 + 0.39 / n
    mean = weight * _middle(quartiles) + (1 - weight) * median
    is_skewed = _skew(median, quartiles) > 2.65 / math.sqrt(n) - 6 / n**2
    return MeanAndSd(mean, _sd_of_quartiles(quartiles, n), is_skewed)


def from_five_numbers(median: float, quartiles: Interval, extremes: Interval, n: int) -> MeanAndSd:
    """Estimate a mean and an SD from a median, the quartiles, a minimum and a maximum."""
    range_weight = 2.2 / (2.2 + n**0.75)
    quartile_weight = 0.7 - 0.72 / n**0.55
    median_weight = 1 - range_weight - quartile_weight
    mean = range_weight * _middle(extremes) + quartile_weight * _middle(quartiles) + median_weight * median

    range_share = 1 / (1 + 0.07 * n**0.6)
    sd = range_share * _sd_of_range(extremes, n) + (1 - range_share) * _sd_of_quartiles(quartiles, n)

    skew_of_range = 2.65 * math.log(0.6 * n) / math.sqrt(n) * _skew(median, extremes)
    is_skewed = max(skew_of_range, _skew(median, quartiles)) > 3 / math.sqrt(n) - 40 / n**3
    return MeanAndSd(mean, sd, is_skewed)


def _middle(interval: Interval) -> float:
    return sum(interval) / 2


def _skew(median: float, interval: Interval) -> float:
    """Return how far the median lies from the middle of the interval: 0 at the middle, 1 at an end."""
    low, high = interval
    return abs(low + high - 2 * median) / (high - low) if high > low else 0


def _sd_of_range(extremes: Interval, n: int) -> float:
    low, high = extremes
    return (high - low) / (2 * normal_quantile((n - 0.375) / (n + 0.25)))


def _sd_of_quartiles(quartiles: Interval, n: int) -> float:
    low, high = quartiles
    return (high - low) / (2 * normal_quantile((0.75 * n - 0.125) / (n + 0.25)))
