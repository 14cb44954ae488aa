"""Test whether subgroups differ, and whether small studies differ from large ones."""

import math
from collections.abc import Sequence

import numpy as np

from citeproof.model.synthesis import Egger, SubgroupTest
from citeproof.rules.pooling.heterogeneity import cochran_q
from citeproof.rules.pooling.models import Effects, Fit, i2_of_q, p_of_q, two_sided_p

_LEAST_SHARE = 1e-20
"""A sum of squares that is a smaller share of the values' own is only rounding."""


def subgroup_test(fits: Sequence[Fit]) -> SubgroupTest | None:
    """Return Q over the estimates of subgroups that were each pooled alone. It needs two."""
    freedom = len(fits) - 1
    if freedom < 1:
        return None
    q = cochran_q(np.array([fit.estimate for fit in fits]), np.array([fit.se**2 for fit in fits]))
    return {"q": q, "df": freedom, "p": p_of_q(q, freedom), "i2": i2_of_q(q, freedom)}


def egger_test(effects: Effects) -> Egger | None:
    """Regress the standardised effects of three or more studies on their precisions, and test the intercept.

    It is None if all have the same precision, or lie exactly on the line.
    """
    precision = 1 / np.sqrt(effects.v)
    standardised = effects.y * precision
    centred = precision - precision.mean()
    spread = centred @ centred
    if spread <= _LEAST_SHARE * (precision @ precision):
        return None
    slope = centred @ standardised / spread
    intercept = float(standardised.mean() - slope * precision.mean())
    residuals = standardised - intercept - slope * precision
    squares = residuals @ residuals
    if squares <= _LEAST_SHARE * (standardised @ standardised):
        return None
    k = len(precision)
    freedom = k - 2
    se = math.sqrt(squares / freedom * (1 / k + precision.mean() ** 2 / spread))
    t = intercept / se
    return {"intercept": intercept, "se": se, "t": t, "df": freedom, "p": two_sided_p(t, freedom)}
