"""Apply what a reviewer has said about pairs of records, which outranks every rule."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from citeproof.rules.dedup.entries import completeness, read_entry
from citeproof.rules.dedup.pairs import agreement
from citeproof.rules.dedup.records import Cluster, Record

BY_REVIEWER = "reviewer"
"""The name in `matched_on` for records that a reviewer merged."""


class Verdict(NamedTuple):
    """A reviewer's decision that two records, given by number, are one paper or two."""

    first: int
    second: int
    is_same: bool


class _Groups:
    """Joins record numbers into groups, but never two that the reviewer keeps apart."""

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
        """Join the groups of these two if that is allowed, and return whether it was."""
        small, large = sorted((self.of(first), self.of(second)), key=len)
        for member in small:
            if not large.isdisjoint(self._apart.get(member, ())):
                return False
        large |= small
        for member in small:
            self._groups[member] = large
        return True


def are_consistent(verdicts: Sequence[Verdict]) -> bool:
    """Return whether the merges can all be made without joining two records that were split."""
    groups = _Groups(verdicts)
    return all(groups.join(first, second) for first, second, is_same in verdicts if is_same)


def apply_reviewer_decisions(
    verdicts: Sequence[Verdict], clusters: Sequence[Cluster], records: Mapping[int, Record]
) -> list[Cluster]:
    """Return the clusters, merged and split as the reviewer decided.

    When a cluster is split, each of its other members goes with the side that it is more like. `records` must have
    those that the verdicts name, and the members of their clusters.
    """
    groups = _Groups(verdicts)
    rules: defaultdict[int, set[str]] = defaultdict(set)
    named: set[int] = set()
    for first, second, is_same in verdicts:
        named.update((first, second))
        if is_same and groups.join(first, second):
            rules[first].add(BY_REVIEWER)

    result = []
    for cluster in clusters:
        if named.isdisjoint(cluster.members):
            result.append(cluster)
            continue
        for member, anchor in _most_alike_first(cluster, named, records):
            if groups.join(member, anchor):
                rules[anchor] |= set(cluster.matched_on) - {BY_REVIEWER}

    for group in {frozenset(groups.of(number)) for number in named}:
        if len(group) > 1:
            result.append(_make_cluster(sorted(group), rules, records))
    return sorted(result, key=lambda cluster: cluster.members[0])


def _most_alike_first(cluster: Cluster, named: set[int], records: Mapping[int, Record]) -> list[tuple[int, int]]:
    """Pair each member of the cluster with each other one that a verdict names. Identical records come first."""
    entries = {member: read_entry(records[member]) for member in cluster.members}
    anchors = sorted(named.intersection(entries))
    pairs = [(member, anchor) for anchor in anchors for member in entries if member != anchor]

    def unlikeness(pair: tuple[int, int]) -> tuple[bool, float]:
        member, anchor = pair
        return entries[member] != entries[anchor], -agreement(entries[member], entries[anchor])

    return sorted(pairs, key=unlikeness)


def _make_cluster(members: list[int], rules: Mapping[int, set[str]], records: Mapping[int, Record]) -> Cluster:
    matched_on: set[str] = set()
    for member in members:
        matched_on.update(rules.get(member, ()))
    kept = max(members, key=lambda member: completeness(records[member]))
    dois = {records[member].doi for member in members} - {""}
    return Cluster(kept, members, sorted(matched_on), conflicting_dois=len(dois) > 1)
