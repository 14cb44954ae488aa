"""How far the axis of an analysis's forest plot reaches, and what its sides are called."""

import statistics

from citeproof.formats.analysis_text import is_ratio
from citeproof.formats.figures.axis import Axis, scaled, unscaled
from citeproof.model.synthesis import Analysis

_LEAST_SIDE_SHARE = 0.2
"""The shorter side of the line of no effect is at least this share of the longer."""
_REACH_IN_SPANS = 0.75
"""How far beyond the estimates and the usual intervals the axis goes for a wide interval."""


def no_effect(analysis: Analysis) -> float:
    """Return the value that means no effect."""
    return 1.0 if is_ratio(analysis) else 0.0


def forest_axis(analysis: Analysis, left: int, width: int) -> Axis:
    """Return an axis that holds every estimate. It cuts an interval that would squeeze all the others."""
    ratio = is_ratio(analysis)
    studies = analysis["studies"]
    results = [*studies, *analysis["subgroups"], analysis]
    usual_variance = statistics.median_low(study["vi"] for study in studies)
    usual = [study for study in studies if study["vi"] <= usual_variance]

    needed = [no_effect(analysis), *(result["estimate"] for result in results)]
    needed += [limit for study in usual for limit in (study["ci_lower"], study["ci_upper"])]
    places = [scaled(value, is_ratio=ratio) for value in needed]
    reach = _REACH_IN_SPANS * (max(places) - min(places))
    lowest = min(places) - reach
    highest = max(places) + reach

    limits = [limit for result in results for limit in (result["ci_lower"], result["ci_upper"])]
    limits += [limit for limit in (analysis["pi_lower"], analysis["pi_upper"]) if limit is not None]
    places += [min(max(scaled(limit, is_ratio=ratio), lowest), highest) for limit in limits]

    # On the scale of the axis, no effect is always zero.
    low = min(*places, -_LEAST_SIDE_SHARE * max(places))
    high = max(*places, -_LEAST_SIDE_SHARE * min(places))
    ends = [unscaled(low, is_ratio=ratio), unscaled(high, is_ratio=ratio)]
    return Axis(ends, no_effect(analysis), is_ratio=ratio, left=left, width=width)


def side_names(analysis: Analysis) -> tuple[str, str]:
    """Return what the left side of the line of no effect means, and the right."""
    intervention = analysis["intervention"]
    comparator = analysis["comparator"]
    if analysis["higher_is_better"] is None:
        return f"Lower with {intervention}", f"Higher with {intervention}"
    if analysis["higher_is_better"]:
        return f"Favours {comparator}", f"Favours {intervention}"
    return f"Favours {intervention}", f"Favours {comparator}"
