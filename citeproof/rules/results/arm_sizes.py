"""Compare the sizes of a result's arms with those in the paper's other results."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

_MOST_GROWTH = 2
"""Fewer people may be analysed for one outcome than for another, but hardly less than half as many."""


class ArmSize(NamedTuple):
    """The n of one arm in one result."""

    name: str
    n: int
    is_bound: bool
    """Whether the paper prints it as that arm's n."""


Sizes = Mapping[str, ArmSize]
"""The sizes of a result's arms, by their names without case and spacing."""


def size_conflict(own: Sizes, others: Iterable[Sizes]) -> str | None:
    """Say how sizes that the paper does not tie to their arms contradict those of its other results, if they do."""
    unbound = [name for name, size in own.items() if not size.is_bound]
    if not unbound:
        return None
    largest: dict[str, int] = {}
    for other in others:
        shared = [name for name in unbound if name in other]
        for one, two in combinations(shared, 2):
            if own[one].n == other[two].n != own[two].n == other[one].n:
                return (
                    f"Another row of this paper has the n of {own[one].name} and {own[two].name} the other way round."
                )
        for name in shared:
            largest[name] = max(largest.get(name, 0), other[name].n)
    for name, n in largest.items():
        if own[name].n >= _MOST_GROWTH * n:
            return f"{own[name].name} has an n of {own[name].n} here, and of at most {n} in this paper's other rows."
    return None
