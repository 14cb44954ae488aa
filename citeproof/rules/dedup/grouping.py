"""Turn the verdicts on pairs into clusters and possible duplicates.

Identical records share one entry. A *position* counts the sorted entries, and an *index* the records as they came.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from citeproof.rules.dedup.candidates import candidate_pairs
from citeproof.rules.dedup.entries import Entry, completeness, read_entry, same_doi
from citeproof.rules.dedup.guards import obstacle
from citeproof.rules.dedup.pairs import RULES, agreement, matches
from citeproof.rules.dedup.possible import possible_duplicate
from citeproof.rules.dedup.records import Cluster, Duplicates, PossibleDuplicate, Record
from citeproof.rules.dedup.sources import read_source
from citeproof.rules.dedup.titles import Likeness, Title, likeness

_NO_SOURCE = read_source(Record())
_TITLES_OF_A_COLLECTION = 3
"""A DOI with this many unrelated titles names a collection. A paper and its translation have only two."""
_MAX_VARIANTS = 32
"""Differing forms of one paper that a newcomer is checked against. The limit keeps a huge cluster linear."""
_POSSIBLE_DUPLICATES_PER_PAPER = 2
"""A possible duplicate is left out when both its papers already have this many likelier ones."""

_Pair = tuple[int, int]
_Strength = tuple[bool, float]
"""Whether an identifier matches, and then how well the fields agree."""


class _Link(NamedTuple):
    """A match between the entries at two positions."""

    first: int
    second: int
    rules: list[str]
    strength: _Strength


@dataclass(slots=True)
class _Paper:
    """The entries that have been joined so far."""

    members: list[int]
    """Their positions."""
    variants: list[Entry]
    """The entries that the guards compare with those of another paper before the two are joined."""
    rules: set[str] = field(default_factory=set)


def find_duplicates(records: Sequence[Record]) -> Duplicates:
    """Group the records of each paper. The groups are the same in whatever order the records come."""
    entries, indices = _distinct_entries(records)
    pairs = sorted(candidate_pairs(entries))
    crowded_dois = _crowded_dois(entries)
    shared_dois = crowded_dois | _disputed_dois(entries, pairs)
    links = _without_ambiguous(entries, _links(entries, pairs, shared_dois))
    papers = _join(entries, links)

    # Identical records, too, are merged only if a rule matches them.
    for entry, same_records, paper in zip(entries, indices, papers, strict=True):
        if len(same_records) > 1:
            paper.rules.update(matches(entry, entry, shared_dois))

    clusters = []
    for position, paper in enumerate(papers):
        is_first_member = paper.members[0] == position
        if is_first_member and paper.rules:
            clusters.append(_make_cluster(paper, entries, indices, records))
    clusters.sort(key=lambda cluster: cluster.members[0])

    left_apart = _pairs_left_apart(pairs, papers, indices, clusters)
    return Duplicates(clusters, _possible_duplicates(entries, left_apart, crowded_dois))


def _distinct_entries(records: Sequence[Record]) -> tuple[list[Entry], list[list[int]]]:
    """Return the distinct entries, and for each the indices of its records.

    They are sorted, so that from here on content alone breaks every tie.
    """
    entry_of_record = [read_entry(record) for record in records]
    entries = sorted(set(entry_of_record), key=Entry.order)
    indices: dict[Entry, list[int]] = {entry: [] for entry in entries}
    for index, entry in enumerate(entry_of_record):
        indices[entry].append(index)
    return entries, list(indices.values())


def _crowded_dois(entries: list[Entry]) -> frozenset[str]:
    """Return the DOIs that have more unrelated titles than one paper can, as a supplement's has."""
    unrelated_titles: defaultdict[str, list[Title]] = defaultdict(list)
    crowded = set()
    for entry in entries:
        if not entry.doi or not entry.title.key or entry.title.translated or entry.doi in crowded:
            continue
        seen = unrelated_titles[entry.doi]
        if all(likeness(entry.title, title) is Likeness.UNRELATED for title in seen):
            seen.append(entry.title)
        if len(seen) == _TITLES_OF_A_COLLECTION:
            crowded.add(entry.doi)
    return frozenset(crowded)


def _disputed_dois(entries: list[Entry], pairs: list[_Pair]) -> frozenset[str]:
    """Return the DOIs carried by two records that a guard keeps apart."""
    disputed = set()
    for first, second in pairs:
        a = entries[first]
        b = entries[second]
        if same_doi(a, b) and a.doi not in disputed and obstacle(a, b):
            disputed.add(a.doi)
    return frozenset(disputed)


def _links(entries: list[Entry], pairs: list[_Pair], shared_dois: frozenset[str]) -> list[_Link]:
    """Return the matches that no guard blocks, strongest first."""
    links = []
    for first, second in pairs:
        a = entries[first]
        b = entries[second]
        rules = matches(a, b, shared_dois)
        if rules and not obstacle(a, b):
            by_identifier = rules[0] in ("doi", "pmid")
            links.append(_Link(first, second, rules, (by_identifier, agreement(a, b))))
    return sorted(links, key=lambda link: link.strength, reverse=True)


def _without_ambiguous(entries: list[Entry], links: list[_Link]) -> list[_Link]:
    """Drop the links of each entry that fits two different papers equally well. The strongest must come first."""
    best_strength: dict[int, _Strength] = {}
    best_partners = defaultdict(list)
    for link in links:
        for position, partner in ((link.first, link.second), (link.second, link.first)):
            best_strength.setdefault(position, link.strength)
            if link.strength == best_strength[position]:
                best_partners[position].append(entries[partner])

    ambiguous = set()
    for position, partners in best_partners.items():
        if _any_obstacle(partners[:1], partners[1:]):
            ambiguous.add(position)
    return [link for link in links if link.first not in ambiguous and link.second not in ambiguous]


def _join(entries: list[Entry], links: list[_Link]) -> list[_Paper]:
    """Return each entry's paper. A link is skipped if it would bring together two records that a guard keeps apart."""
    papers = []
    for position, entry in enumerate(entries):
        guards_can_use_it = entry.title.key or entry.source != _NO_SOURCE
        papers.append(_Paper([position], [entry] if guards_can_use_it else []))

    for link in links:
        large, small = sorted((papers[link.first], papers[link.second]), key=lambda paper: -len(paper.members))
        if large is not small:
            if _any_obstacle(large.variants, small.variants):
                continue
            _absorb(large, small)
            for member in small.members:
                papers[member] = large
        large.rules.update(link.rules)
    return papers


def _absorb(paper: _Paper, other: _Paper) -> None:
    """Add all that the other paper has to this one."""
    paper.members += other.members
    paper.rules |= other.rules
    paper.variants += other.variants
    if len(paper.variants) > _MAX_VARIANTS:
        paper.variants = _fullest_variants(paper.variants)


def _any_obstacle(ours: Iterable[Entry], theirs: Sequence[Entry]) -> bool:
    return any(obstacle(a, b) for a in ours for b in theirs)


def _fullest_variants(variants: list[Entry]) -> list[Entry]:
    """Return one entry for each title and source, the fullest first, up to half of the limit."""
    fullest_first = sorted(variants, key=lambda entry: -agreement(entry, entry))
    distinct: dict[object, Entry] = {}
    for entry in fullest_first:
        distinct.setdefault((entry.title.key, entry.source), entry)
    return list(distinct.values())[: _MAX_VARIANTS // 2]


def _make_cluster(paper: _Paper, entries: list[Entry], indices: list[list[int]], records: Sequence[Record]) -> Cluster:
    members = sorted(index for position in paper.members for index in indices[position])
    dois = {entries[position].doi for position in paper.members} - {""}
    return Cluster(
        kept=max(members, key=lambda index: completeness(records[index])),
        members=members,
        matched_on=[rule for rule in RULES if rule in paper.rules],
        conflicting_dois=len(dois) > 1,
    )


def _pairs_left_apart(
    pairs: list[_Pair], papers: list[_Paper], indices: list[list[int]], clusters: list[Cluster]
) -> Iterator[tuple[_Pair, _Pair]]:
    """Yield each pair that was not merged: the positions of its entries, and the indices of the records kept."""
    kept = {member: cluster.kept for cluster in clusters for member in cluster.members}
    for first, second in pairs:
        if papers[first] is not papers[second]:
            ours = indices[first][0]
            theirs = indices[second][0]
            yield (first, second), (kept.get(ours, ours), kept.get(theirs, theirs))

    # Identical records stay apart when they say too little for any rule.
    for position, same_records in enumerate(indices):
        for index in same_records[1:]:
            if index not in kept:
                yield (position, position), (same_records[0], index)


def _possible_duplicates(
    entries: list[Entry], left_apart: Iterable[tuple[_Pair, _Pair]], crowded_dois: frozenset[str]
) -> list[PossibleDuplicate]:
    """Return the possible duplicates, likeliest first.

    There is at most one for each pair of papers, and their number grows no faster than that of the papers.
    """
    scored = []
    for (first, second), kept_records in left_apart:
        if found := possible_duplicate(entries[first], entries[second], crowded_dois):
            score, reason = found
            scored.append((score, kept_records, reason))
    scored.sort(key=lambda item: -item[0])

    chosen: dict[_Pair, PossibleDuplicate] = {}
    times_listed: Counter[int] = Counter()
    for _, kept_records, reason in scored:
        low, high = sorted(kept_records)
        has_room = min(times_listed[low], times_listed[high]) < _POSSIBLE_DUPLICATES_PER_PAPER
        if has_room and (low, high) not in chosen:
            chosen[low, high] = PossibleDuplicate((low, high), reason)
            times_listed.update((low, high))
    return list(chosen.values())
