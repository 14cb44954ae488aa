"""Combine the arms of a result into the two groups that are compared."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from citeproof.model.numbers import ShownArm
from citeproof.model.states import ArmRole


class Group(NamedTuple):
    """All the arms of one role, taken together. A number that any of them lacks is None."""

    names: list[str]
    n: int | None
    events: int | None
    mean: float | None
    sd: float | None

    @property
    def has_counts(self) -> bool:
        """Whether it has what a risk needs."""
        return self.n is not None and self.events is not None

    @property
    def has_means(self) -> bool:
        """Whether it has what a difference of means needs."""
        return None not in (self.n, self.mean, self.sd)


def group_of(arms: Sequence[ShownArm], role: ArmRole) -> Group:
    """Combine the arms of a role as if they had been one, so that the other role's people are counted once."""
    own = [arm for arm in arms if arm["role"] == role]
    names = [arm["name"] for arm in own]
    if len(own) == 1:
        (arm,) = own
        return Group(names, arm["n"], arm["events"], arm["mean"], arm["sd"])
    mean = _combined_mean(own)
    return Group(
        names=names,
        n=_total([arm["n"] for arm in own]),
        events=_total([arm["events"] for arm in own]),
        mean=mean,
        sd=None if mean is None else _combined_sd(own, mean),
    )


def _total(counts: list[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known and known == counts else None


def _combined_mean(arms: Sequence[ShownArm]) -> float | None:
    total = 0.0
    people = 0
    for arm in arms:
        if not arm["n"] or arm["mean"] is None:
            return None
        total += arm["n"] * arm["mean"]
        people += arm["n"]
    return total / people if people else None


def _combined_sd(arms: Sequence[ShownArm], mean: float) -> float | None:
    """Return the SD of all the arms' people, from the squares within each arm and those between the arms."""
    squares = 0.0
    people = 0
    for arm in arms:
        if arm["n"] is None or arm["mean"] is None or arm["sd"] is None:
            return None
        distance = arm["mean"] - mean
        squares += (arm["n"] - 1) * arm["sd"] * arm["sd"] + arm["n"] * distance * distance
        people += arm["n"]
    return math.sqrt(squares / (people - 1))
