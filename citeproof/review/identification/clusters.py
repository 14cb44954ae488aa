"""The clusters of a review's imported records: how they are stored, counted and shown."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from citeproof.model.identification import ImportedCluster, ImportedPossibleDuplicate
from citeproof.review.identification.dedup_supplied import TITLE_CHARACTERS_SHOWN
from citeproof.review.records import record_ref
from citeproof.rules.dedup import Cluster, PossibleDuplicate, Record
from citeproof.store.review_file import Reader, Writer, stored_list
from citeproof.store.rows import DuplicateRow

_AUTHORS_SHOWN = 3
_FIELD_CHARACTERS_SHOWN = 300
# What other methods have found again is no duplicate in PRISMA's first column.
_COUNT_RECORDS = "select count(*), count(distinct kept_id) from current_records where source_kind != 'other'"


def stored_clusters(links: Sequence[DuplicateRow]) -> list[Cluster]:
    """Return the clusters that these rows of `duplicates` stand for."""
    clusters: dict[int, Cluster] = {}
    for link in links:
        kept_id = link["kept_id"]
        if kept_id not in clusters:
            clusters[kept_id] = Cluster(kept_id, [kept_id], stored_list(link["matched_on"]), conflicting_dois=False)
        clusters[kept_id].members.append(link["record_id"])
    return list(clusters.values())


def save_clusters(writer: Writer, clusters: Sequence[Cluster], links: Sequence[DuplicateRow]) -> None:
    """Save the clusters in place of `links`. Only what differs is written."""
    unused_links = {link["record_id"]: link for link in links}
    for cluster in clusters:
        for member in cluster.members:
            if member == cluster.kept:
                continue
            link = unused_links.pop(member, None)
            if link is None or not _stands_for(link, cluster):
                values = {"record_id": member, "kept_id": cluster.kept, "matched_on": cluster.matched_on}
                writer.record("duplicates", values, link)
    for link in unused_links.values():
        writer.retract("duplicates", link, "It is no longer taken for a duplicate.")


def _stands_for(link: DuplicateRow, cluster: Cluster) -> bool:
    return link["kept_id"] == cluster.kept and stored_list(link["matched_on"]) == cluster.matched_on


def count_records(reader: Reader) -> tuple[int, int]:
    """Count the records from databases and registers, and the papers that they are."""
    counts: dict[int, int] = reader.pairs(_COUNT_RECORDS)
    return counts.popitem()


def count_duplicates_among(reader: Reader, record_ids: Iterable[int]) -> int:
    """Count the duplicates from databases and registers among these records, and read no others."""
    query = f"{_COUNT_RECORDS} and id in (select value from json_each(?))"
    counts: dict[int, int] = reader.pairs(query, json.dumps(list(record_ids)))
    records, papers = counts.popitem()
    return records - papers


def shown_cluster(cluster: Cluster, records: Mapping[int, Record]) -> ImportedCluster:
    """Return a cluster as a result shows it."""
    return {
        "kept_id": record_ref(cluster.kept),
        "member_ids": [record_ref(member) for member in cluster.members],
        "title": records[cluster.kept].title[:TITLE_CHARACTERS_SHOWN],
        "matched_on": cluster.matched_on,
        "conflicting_dois": cluster.conflicting_dois,
    }


def shown_pair(pair: PossibleDuplicate, records: Mapping[int, Record]) -> ImportedPossibleDuplicate:
    """Return two possible duplicates as a result shows them."""
    first, second = pair.indices
    return {
        "ids": [record_ref(first), record_ref(second)],
        "title": records[first].title[:TITLE_CHARACTERS_SHOWN],
        "reason": pair.reason,
        "records": [_summary(records[first]), _summary(records[second])],
    }


def _summary(record: Record) -> dict[str, str]:
    """Return the fields that a record has, cut short and without its abstract."""
    fields = asdict(record)
    del fields["abstract"]
    if not isinstance(record.authors, str):
        fields["authors"] = "; ".join(record.authors[:_AUTHORS_SHOWN])
    return {name: value[:_FIELD_CHARACTERS_SHOWN] for name, value in fields.items() if value}
