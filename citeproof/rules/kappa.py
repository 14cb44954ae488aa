"""Cohen's kappa for two reviewers who each include or exclude."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

# Landis and Koch's bands. Each includes its upper edge, and is applied to the rounded figure that is shown.
_BANDS = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"), (1.0, "almost perfect"))
_CELLS = {
    "both_include": ("include", "include"),
    "a_include_b_exclude": ("include", "exclude"),
    "a_exclude_b_include": ("exclude", "include"),
    "both_exclude": ("exclude", "exclude"),
}


@dataclass(frozen=True)
class Agreement:
    """How far two reviewers agree. A figure that is undefined is None."""

    shared: int
    """How many papers both decided."""
    agree: int
    table: dict[str, int]
    po: float | None
    """The observed share of agreement."""
    pe: float | None
    """The share of agreement that chance would give."""
    kappa: float | None
    interpretation: str


def agreement(pairs: Iterable[tuple[str, str]]) -> Agreement:
    """Return the agreement between pairs of decisions. A pair with any but include or exclude is left out."""
    counts = Counter(pairs)
    table = {name: counts[pair] for name, pair in _CELLS.items()}
    shared = sum(table.values())
    if not shared:
        return Agreement(0, 0, table, None, None, None, "undefined")

    both_include, only_a_includes, only_b_includes, both_exclude = table.values()
    agree = both_include + both_exclude
    observed = Fraction(agree, shared)
    a_includes = Fraction(both_include + only_a_includes, shared)
    b_includes = Fraction(both_include + only_b_includes, shared)
    expected = a_includes * b_includes + (1 - a_includes) * (1 - b_includes)
    kappa = None
    if expected != 1:
        kappa = _rounded((observed - expected) / (1 - expected))
    return Agreement(shared, agree, table, _rounded(observed), _rounded(expected), kappa, _band(kappa))


def _rounded(value: Fraction) -> float:
    """Round to three decimals, and never to -0.0."""
    rounded = round(float(value), 3)
    return 0.0 if rounded == 0 else rounded


def _band(kappa: float | None) -> str:
    if kappa is None:
        return "undefined"
    if kappa < 0:
        return "poor"
    return next(name for upper_edge, name in _BANDS if kappa <= upper_edge)
