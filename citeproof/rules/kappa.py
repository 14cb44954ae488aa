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
    shared: int
    agree: int
    table: dict[str, int]
    po: float | None
    pe: float | None
    kappa: float | None
    interpretation: str


def agreement(pairs: Iterable[tuple[str, str]]) -> Agreement:
    """A pair with any other decision than include or exclude is left out."""
    counted = Counter(pairs)
    table = {name: counted[pair] for name, pair in _CELLS.items()}
    both, only_a, only_b, neither = table.values()
    shared = sum(table.values())
    if not shared:
        return Agreement(0, 0, table, None, None, None, "undefined")
    observed = Fraction(both + neither, shared)
    expected = Fraction((both + only_a) * (both + only_b) + (neither + only_b) * (neither + only_a), shared**2)
    kappa = None if expected == 1 else _rounded((observed - expected) / (1 - expected))
    return Agreement(shared, both + neither, table, _rounded(observed), _rounded(expected), kappa, _band(kappa))


def _rounded(value: Fraction) -> float:
    return round(float(value), 3) or 0.0


def _band(kappa: float | None) -> str:
    if kappa is None:
        return "undefined"
    return "poor" if kappa < 0 else next(name for edge, name in _BANDS if kappa <= edge)
