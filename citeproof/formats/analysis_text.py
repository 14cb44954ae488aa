"""An analysis in words and rounded numbers, as its plots and the documents state it."""

import math

from citeproof.model.synthesis import (
    RATIOS,
    Analysis,
    AnalysisChoices,
    Egger,
    Model,
    Pooled,
    StudyEffect,
    SubgroupTest,
    SummaryRow,
)
from citeproof.rules.effects import measure_name

_MODEL_NAMES: dict[Model, str] = {
    "reml": "random effects, REML",
    "dl": "random effects, DerSimonian-Laird",
    "pm": "random effects, Paule-Mandel",
    "common": "common effect, inverse variance",
    "mh": "common effect, Mantel-Haenszel",
    "peto": "common effect, Peto",
    "mh_random": "random effects, Mantel-Haenszel",
}
_USUAL_DECIMALS = 2
_MOST_DECIMALS = 12
_LARGEST_IN_FULL = 1e7
_SMALLEST_P = 0.001


def is_ratio(analysis: AnalysisChoices | SummaryRow) -> bool:
    """Return whether the analysis is of a ratio, for which 1 means no effect."""
    return analysis["measure"] in RATIOS


def analysis_name(analysis: AnalysisChoices) -> str:
    """Name an analysis, as in `Analysis 1 (Mortality)`."""
    return f"Analysis {analysis['synthesis_id']} ({analysis['title']})"


def measure_with_unit(analysis: Analysis) -> str:
    """Name the measure, as in `mean difference (minutes)`. Only a mean difference has a unit."""
    name = measure_name(analysis["measure"])
    return f"{name} ({analysis['unit']})" if analysis["measure"] == "md" and analysis["unit"] else name


def model_name(analysis: AnalysisChoices) -> str:
    """Name the model, as in `random effects, REML, Hartung-Knapp`."""
    name = _MODEL_NAMES[analysis["model"]]
    return f"{name}, Hartung-Knapp" if analysis["hartung_knapp"] else name


def count_studies(k: int) -> str:
    """Write `1 study` or `5 studies`."""
    return "1 study" if k == 1 else f"{k} studies"


def rounded(value: float, decimals: int = _USUAL_DECIMALS) -> str:
    """Write a computed number with a true minus sign."""
    value = value or 0.0  # Exactly zero has no sign.
    text = f"{value:.2e}" if abs(value) >= _LARGEST_IN_FULL else f"{value:.{decimals}f}"
    return text.replace("-", "−")


def effect_text(analysis: Analysis | SummaryRow, value: float) -> str:
    """Write an effect or a limit. All of an analysis have the same decimals, but a ratio is never shown as zero."""
    decimals = _decimals(analysis)
    if is_ratio(analysis) and round(value, decimals) == 0:
        return f"{value:.1g}".replace("-", "−")
    return rounded(value, decimals)


def _decimals(analysis: Analysis | SummaryRow) -> int:
    """Return enough decimals to tell the pooled estimate from its limits."""
    width = analysis["ci_upper"] - analysis["ci_lower"]
    if not 0 < width < math.inf:
        return _USUAL_DECIMALS
    # Journals keep to two decimals for a ratio as long as they can. A small difference needs two digits.
    least_step = width / 2 if is_ratio(analysis) else width / 10
    needed = math.ceil(-math.log10(least_step))
    return min(max(needed, _USUAL_DECIMALS), _MOST_DECIMALS)


def limits_text(analysis: Analysis | SummaryRow, lower: float, upper: float) -> str:
    """Write an interval, as in `0.34 to 0.70`."""
    return f"{effect_text(analysis, lower)} to {effect_text(analysis, upper)}"


def estimate_text(analysis: Analysis | SummaryRow, result: Pooled | StudyEffect | SummaryRow) -> str:
    """Write an estimate of an analysis with its interval, as in `0.49 (0.34 to 0.70)`."""
    limits = limits_text(analysis, result["ci_lower"], result["ci_upper"])
    return f"{effect_text(analysis, result['estimate'])} ({limits})"


def p_text(p: float) -> str:
    """Write `p = 0.028` or `p < 0.001`."""
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p:.3f}"


def heterogeneity_text(pooled: Pooled) -> str:
    """Write τ², Q and I², or return an empty text for a single study."""
    if pooled["k"] == 1:
        return ""
    parts = []
    if (tau2 := pooled["tau2"]) is not None:
        is_small = 0 < tau2 < 10**-_USUAL_DECIMALS
        parts.append(f"τ² = {tau2:.2g}" if is_small else f"τ² = {rounded(tau2)}")
    if pooled["q"] is not None and pooled["q_p"] is not None:
        parts.append(f"Q = {rounded(pooled['q'])}, df = {pooled['k'] - 1}, {p_text(pooled['q_p'])}")
    if pooled["i2"] is not None:
        parts.append(f"I² = {pooled['i2']:.0f}%")
    return "; ".join(parts)


def effect_test_text(pooled: Pooled) -> str:
    """Write the test of no effect, as in `z = −3.97, p < 0.001`."""
    statistic = rounded(pooled["statistic"])
    if pooled["t_df"]:
        return f"t = {statistic}, df = {pooled['t_df']}, {p_text(pooled['p'])}"
    return f"z = {statistic}, {p_text(pooled['p'])}"


def subgroup_test_text(test: SubgroupTest) -> str:
    """Write the test for differences between subgroups."""
    return f"Q = {rounded(test['q'])}, df = {test['df']}, {p_text(test['p'])}; I² = {test['i2']:.0f}%"


def egger_text(test: Egger) -> str:
    """Write Egger's test."""
    return f"intercept {rounded(test['intercept'])}, t = {rounded(test['t'])}, df = {test['df']}, {p_text(test['p'])}"
