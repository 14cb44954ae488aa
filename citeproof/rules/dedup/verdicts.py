"""What a reviewer has said about pairs of records outranks every rule."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from citeproof.rules.dedup.entries import completeness, read_entry
from citeproof.rules.dedup.pairs import agreement
from citeproof.rules.dedup.records import Cluster, Record

BY_REVIEWER = "reviewer"


class Verdict(NamedTuple):
    first: int
    second: int
    is_same: bool


class _Groups:
    """Joins numbers into groups, but never two that are to stay apart."""

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        self._groups: dict[int, set[int]] = {}
        self._apart: dict[int, set[int]] = {}
        for first, second, is_same in verdicts:
            if not is_same:
                self._apart.setdefault(first, set()).add(second)
                self._apart.setdefault(second, set()).add(first)

    def of(self, member: int) -> set[int]:
        return self._groups.setdefault(member, {member})

    def join(self, first: int, second: int) -> bool:
        small, large = sorted((self.of(first), self.of(second)), key=len)
        if any(not large.isdisjoint(self._apart.get(member, ())) for member in small):
            return False
        large |= small
        self._groups.update(dict.fromkeys(small, large))
        return True


def are_consistent(verdicts: Sequence[Verdict]) -> bool:
    groups = _Groups(verdicts)
    return all(groups.join(first, second) for first, second, is_same in verdicts if is_same)


def apply_reviewer_decisions(
    verdicts: Sequence[Verdict], clusters: Sequence[Cluster], records: Mapping[int, Record]
) -> list[Cluster]:
    """When a cluster is split, each of its other members goes with the side that it is more like.

    `records` must have those that the verdicts name, and the members of their clusters.
    """
    named = {number for verdict in verdicts for number in verdict[:2]}
    touched = [cluster for cluster in clusters if not named.isdisjoint(cluster.members)]
    groups, rules = _Groups(verdicts), dict[int, set[str]]()
    for first, second, is_same in verdicts:
        if is_same and groups.join(first, second):
            rules.setdefault(first, set()).add(BY_REVIEWER)
    for cluster in touched:
        entries = {member: read_entry(records[member]) for member in cluster.members}
        pairs = [
            (member, anchor) for anchor in sorted(named.intersection(entries)) for member in entries if member != anchor
        ]
        for member, anchor in sorted(
            pairs, key=lambda p: (entries[p[0]] != entries[p[1]], -agreement(entries[p[0]], entries[p[1]]))
        ):
            if groups.join(member, anchor):
                rules.setdefault(anchor, set()).update(set(cluster.matched_on) - {BY_REVIEWER})
    result = [cluster for cluster in clusters if named.isdisjoint(cluster.members)]
    for members in map(list, {tuple(sorted(groups.of(number))) for number in named}):
        if len(members) > 1:
            kept = max(members, key=lambda member: completeness(records[member]))
            matched_on = sorted({rule for member in members for rule in rules.get(member, ())})
            result.append(Cluster(kept, members, matched_on, len({records[m].doi for m in members} - {""}) > 1))
    return sorted(result, key=lambda cluster: cluster.members[0])
