"""The stopping test of Callaghan and Müller-Hansen (Systematic Reviews 2020;9:273)."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln


def stopping_p(is_included: Sequence[bool], waiting: int, recall_target: float) -> float:
    """Return the p-value of the hypothesis that recall is still below the target.

    `is_included` has the decisions in the order of screening. Each run of the latest decisions is taken as a random
    sample of the records that were unseen when it began. The result is the smallest chance that such a run would
    hold so few includes, if enough were left to miss the target.
    """
    include_positions = np.flatnonzero(is_included)
    found = len(include_positions)
    left_if_missed = math.floor(found / recall_target) + 1 - found
    if left_if_missed > waiting:
        return 0.0
    # Of the runs with the same includes, the longest has the smallest chance. It begins just after an include.
    starts = np.concatenate([[0], include_positions + 1])
    lengths = len(is_included) - starts
    includes_in_run = found - np.arange(found + 1)
    return float(_chances(includes_in_run, lengths, left_if_missed, waiting).min())


def _chances(includes: NDArray[np.intp], lengths: NDArray[np.intp], left: int, waiting: int) -> NDArray[np.float64]:
    """Return, for each run, the chance that at least `left` of `includes + left` fall among the waiting records.

    This is the hypergeometric distribution, summed from its short side. `scipy.stats.hypergeom.cdf` gives the same,
    but takes 0.1 s for a thousand runs.
    """
    log_factorials = gammaln(np.arange(1, waiting + lengths.max() + 2))

    def log_choose(n: ArrayLike, k: ArrayLike) -> NDArray[np.float64]:
        possible_k = np.minimum(k, n)
        ways = log_factorials[n] - log_factorials[possible_k] - log_factorials[n - possible_k]
        return np.where(possible_k == k, ways, -np.inf)

    total = includes + left
    all_ways = log_choose(waiting + lengths, total)
    chance_of_fewer = np.zeros(len(lengths))
    for among_waiting in range(left):
        ways = log_choose(waiting, among_waiting) + log_choose(lengths, total - among_waiting)
        chance_of_fewer += np.exp(ways - all_ways)
    return np.clip(1 - chance_of_fewer, 0, 1)
