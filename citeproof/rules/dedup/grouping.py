"""From verdicts on pairs to clusters and doubts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from citeproof.rules.dedup.candidates import candidate_pairs
from citeproof.rules.dedup.entries import Entry, completeness, read_entry
from citeproof.rules.dedup.pairs import RULES, agreement, matches, obstacle, suspicion
from citeproof.rules.dedup.records import Cluster, Doubt, Duplicates, Record
from citeproof.rules.dedup.sources import read_source
from citeproof.rules.dedup.titles import Likeness, Title, likeness

_NO_SOURCE = read_source(Record())
_CROWD = 3
_WITNESSES = 32
"""Differing forms of one paper that a newcomer is checked against. The limit keeps a huge cluster linear."""
_DOUBTS_EACH = 2
"""A doubt is left out when both its papers already have this many likelier ones."""


class _Link(NamedTuple):
    first: int
    second: int
    rules: list[str]
    strength: tuple[int, float]


@dataclass(slots=True)
class _Paper:
    members: list[int]
    witnesses: list[Entry]
    rules: set[str] = field(default_factory=set)


def find_duplicates(records: Sequence[Record]) -> Duplicates:
    """Group the records of each paper. The groups are the same in whatever order the records come."""
    read = [read_entry(record) for record in records]
    entries = sorted(set(read), key=Entry.order)  # From here on, content alone breaks every tie.
    position = {entry: at for at, entry in enumerate(entries)}
    copies: list[list[int]] = [[] for _ in entries]
    for index, entry in enumerate(read):
        copies[position[entry]].append(index)
    pairs = sorted(candidate_pairs(entries))
    crowded_dois = _crowded_dois(entries)
    shared_dois = crowded_dois | _disputed_dois(entries, pairs)
    papers = _join(entries, _unambiguous(entries, _links(entries, pairs, shared_dois)))

    clusters = []
    for at, paper in enumerate(papers):
        if paper.members[0] != at:
            continue
        for member in paper.members:
            if len(copies[member]) > 1:
                paper.rules.update(matches(entries[member], entries[member], shared_dois))
        members = sorted(index for member in paper.members for index in copies[member])
        if paper.rules:
            kept = max(members, key=lambda index: completeness(records[index]))
            dois = {entries[member].doi for member in paper.members} - {""}
            clusters.append(Cluster(kept, members, [rule for rule in RULES if rule in paper.rules], len(dois) > 1))
    clusters.sort(key=lambda cluster: cluster.members[0])
    return Duplicates(clusters, _doubts(entries, pairs, papers, copies, clusters, crowded_dois))


def _crowded_dois(entries: list[Entry]) -> frozenset[str]:
    """DOIs with more unrelated titles than a paper and its translation would have, as a supplement's has."""
    titles: defaultdict[str, list[Title]] = defaultdict(list)
    for entry in entries:
        if entry.doi and entry.title.key and not entry.title.translated:
            seen = titles[entry.doi]
            if len(seen) < _CROWD and all(likeness(entry.title, title) is Likeness.UNRELATED for title in seen):
                seen.append(entry.title)
    return frozenset(doi for doi, seen in titles.items() if len(seen) == _CROWD)


def _disputed_dois(entries: list[Entry], pairs: list[tuple[int, int]]) -> frozenset[str]:
    """DOIs carried by two records that a guard keeps apart."""
    shared = set()
    for first, second in pairs:
        a, b = entries[first], entries[second]
        if a.doi and a.doi == b.doi and a.doi not in shared and obstacle(a, b):
            shared.add(a.doi)
    return frozenset(shared)


def _links(entries: list[Entry], pairs: list[tuple[int, int]], shared_dois: frozenset[str]) -> list[_Link]:
    """The matches that no guard blocks, strongest first."""
    links = []
    for first, second in pairs:
        a, b = entries[first], entries[second]
        if (rules := matches(a, b, shared_dois)) and not obstacle(a, b):
            links.append(_Link(first, second, rules, (rules[0] in ("doi", "pmid"), agreement(a, b))))
    return sorted(links, key=lambda link: link.strength, reverse=True)


def _unambiguous(entries: list[Entry], links: list[_Link]) -> list[_Link]:
    """Without the links of a record that fits two different papers equally well."""
    best: dict[int, tuple[int, float]] = {}
    partners = defaultdict(list)
    for link in links:
        for one, other in ((link.first, link.second), (link.second, link.first)):
            if best.setdefault(one, link.strength) == link.strength:
                partners[one].append(entries[other])
    torn = {one for one, (first, *others) in partners.items() if _clash([first], others)}
    return [link for link in links if link.first not in torn and link.second not in torn]


def _join(entries: list[Entry], links: list[_Link]) -> list[_Paper]:
    """Each entry's paper. A link is skipped if it would bring together two records that a guard keeps apart."""
    papers = [_Paper([at], [entry] if _testifies(entry) else []) for at, entry in enumerate(entries)]
    for link in links:
        large, small = sorted((papers[link.first], papers[link.second]), key=lambda paper: -len(paper.members))
        if large is not small:
            if _clash(large.witnesses, small.witnesses):
                continue
            large.members += small.members
            large.rules |= small.rules
            large.witnesses += small.witnesses
            if len(large.witnesses) > _WITNESSES:
                large.witnesses = _most_telling(large.witnesses)
            for member in small.members:
                papers[member] = large
        large.rules.update(link.rules)
    return papers


def _testifies(entry: Entry) -> bool:
    return bool(entry.title.key) or entry.source != _NO_SOURCE


def _clash(ours: Iterable[Entry], theirs: Sequence[Entry]) -> bool:
    return any(obstacle(a, b) for a in ours for b in theirs)


def _most_telling(witnesses: list[Entry]) -> list[Entry]:
    """One entry for each title and source, the fullest first."""
    ranked = sorted(witnesses, key=lambda entry: -agreement(entry, entry))
    forms: dict[object, Entry] = {}
    for entry in ranked:
        forms.setdefault((entry.title.key, entry.source), entry)
    return list(forms.values())[: _WITNESSES // 2]


def _doubts(
    entries: list[Entry],
    pairs: list[tuple[int, int]],
    papers: list[_Paper],
    copies: list[list[int]],
    clusters: list[Cluster],
    crowded_dois: frozenset[str],
) -> list[Doubt]:
    """At most one for each pair of papers, and at most `_DOUBTS_EACH` times as many as there are papers."""
    kept = {member: cluster.kept for cluster in clusters for member in cluster.members}
    suspects = [(copies[a][0], copies[b][0], a, b) for a, b in pairs if papers[a] is not papers[b]]
    # Identical records stay apart when they say too little for any rule.
    suspects += [(same[0], index, at, at) for at, same in enumerate(copies) for index in same[1:] if index not in kept]
    ranked = [(found, i, j) for i, j, a, b in suspects if (found := suspicion(entries[a], entries[b], crowded_dois))]
    ranked.sort(key=lambda suspect: -suspect[0][0])
    doubts: dict[tuple[int, int], Doubt] = {}
    mentions: Counter[int] = Counter()
    for (_, reason), i, j in ranked:
        low, high = sorted((kept.get(i, i), kept.get(j, j)))
        if (low, high) not in doubts and min(mentions[low], mentions[high]) < _DOUBTS_EACH:
            doubts[low, high] = Doubt((low, high), reason)
            mentions.update((low, high))
    return list(doubts.values())
