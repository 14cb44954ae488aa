"""The arms of a result as the two groups that metafor's `escalc` compares."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from citeproof.model.findings import ShownEvidence
from citeproof.model.numbers import ShownArm
from citeproof.model.states import ArmRole
from citeproof.rules.pooling.groups import Group, group_of
from citeproof_shared.folding import normalize_name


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
