"""The arms of a result as the two groups that metafor's `escalc` compares."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, get_args

from citeproof.model.findings import ShownEvidence
from citeproof.model.numbers import ShownArm
from citeproof.model.states import ArmRole
from citeproof_shared.folding import normalize_name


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


def can_be_compared(intervention: Group, comparator: Group) -> bool:
    """Return whether `escalc` can make an effect of the two groups."""
    return (intervention.has_counts and comparator.has_counts) or (intervention.has_means and comparator.has_means)


def arm_caveats(arms: Sequence[ShownArm]) -> list[str]:
    """Say which arms were combined, and why `escalc` can make nothing of the arms if it cannot."""
    if not arms:
        return []
    groups = {role: group_of(arms, role) for role in get_args(ArmRole)}
    caveats = []
    for role, group in groups.items():
        if not group.names:
            caveats.append(f"no {role} arm")
        elif len(group.names) > 1:
            caveats.append(f"the {role} arms are combined into one group: {', '.join(group.names)}")
    has_both_roles = all(group.names for group in groups.values())
    if has_both_roles and not can_be_compared(*groups.values()):
        caveats.append("escalc needs n and events, or n, mean and SD, of every arm")
    return caveats


def rows_sharing_an_arm(evidence: Sequence[ShownEvidence]) -> dict[int, list[int]]:
    """Return for each row's id those of the other rows that hold one of its arms, for the same study and result."""
    ids_by_arm = defaultdict(list)
    for row in evidence:
        for arm in row["arms"]:
            ids_by_arm[_arm_key(row, arm)].append(row["evidence_id"])
    sharing = {}
    for row in evidence:
        ids = {other for arm in row["arms"] for other in ids_by_arm[_arm_key(row, arm)]}
        sharing[row["evidence_id"]] = sorted(ids - {row["evidence_id"]})
    return sharing


def _arm_key(row: ShownEvidence, arm: ShownArm) -> tuple[str, ...]:
    names = (row["study"] or row["paper_ref"], row["outcome"], row["timepoint"], row["subgroup"], arm["name"])
    return tuple(map(normalize_name, names))
