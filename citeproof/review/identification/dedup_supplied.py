"""Find the duplicates among records that the caller supplies, and record their count."""

from collections.abc import Sequence

from citeproof.model.identification import SuppliedCluster, SuppliedDedupResult, SuppliedPossibleDuplicate
from citeproof.review.identification.searches import record_removals
from citeproof.review.results import Cap
from citeproof.rules.dedup import Cluster, PossibleDuplicate, Record, find_duplicates
from citeproof.rules.prisma import Removals
from citeproof.store.review_file import ReviewFile

METHOD = "dedup_papers: same DOI, PMID, or title with year and first author, and near matches; doubtful pairs kept"
"""Review files hold this sentence, so it is never reworded."""
TITLE_CHARACTERS_SHOWN = 200
CLUSTERS_NAMED_IN_A_WARNING = 20


def deduplicate(
    records: Sequence[Record], ids: Sequence[object], file: ReviewFile | None = None
) -> SuppliedDedupResult:
    """Find the duplicates, and save their count if a review is given. `ids` are the caller's names for the records."""
    found = find_duplicates(records)
    duplicate_of = _duplicate_of(found.clusters)
    removed = sorted(duplicate_of)
    warnings = []
    if file is not None:
        saved = record_removals(file, Removals(len(removed), METHOD, len(records)))
        warnings += saved["warnings"]
    warnings += _warnings(records, found.clusters)
    cap = Cap()
    return {
        "records_checked": len(records),
        "unique_records": len(records) - len(removed),
        "duplicates_removed": len(removed),
        "removed_indices": cap(removed),
        "duplicate_of": {str(index): duplicate_of[index] for index in removed},
        "clusters": [_shown_cluster(cluster, ids) for cluster in cap(found.clusters)],
        "possible_duplicates": [_shown_pair(pair, records, ids) for pair in cap(found.doubts)],
        "possible_duplicate_count": len(found.doubts),
        "truncated": cap.truncated,
        "recorded": file is not None,
        "method": METHOD,
        "warnings": warnings,
    }


def _duplicate_of(clusters: Sequence[Cluster]) -> dict[int, int]:
    """Return, for each record that is removed, the one that is kept in its place."""
    duplicate_of = {}
    for cluster in clusters:
        for member in cluster.members:
            if member != cluster.kept:
                duplicate_of[member] = cluster.kept
    return duplicate_of


def _warnings(records: Sequence[Record], clusters: Sequence[Cluster]) -> list[str]:
    warnings = []
    blank = [record for record in records if not (record.doi or record.pmid or record.title)]
    if blank:
        warnings.append(f"{len(blank)} record(s) have no doi, pmid or title, and were kept without being compared.")
    conflicting = [cluster for cluster in clusters if _has_conflicting_ids(cluster, records)]
    if conflicting:
        named = ", ".join(str(cluster.kept) for cluster in conflicting[:CLUSTERS_NAMED_IN_A_WARNING])
        warnings.append(
            f"{len(conflicting)} cluster(s) hold different DOIs or PMIDs (kept_index {named}). "
            "Check that each is one paper."
        )
    return warnings


def _has_conflicting_ids(cluster: Cluster, records: Sequence[Record]) -> bool:
    pmids = {records[member].pmid.strip() for member in cluster.members}
    pmids.discard("")
    return cluster.conflicting_dois or len(pmids) > 1


def _shown_cluster(cluster: Cluster, ids: Sequence[object]) -> SuppliedCluster:
    return {
        "kept_index": cluster.kept,
        "kept_id": ids[cluster.kept],
        "member_indices": cluster.members,
        "matched_on": cluster.matched_on,
        "conflicting_dois": cluster.conflicting_dois,
    }


def _shown_pair(pair: PossibleDuplicate, records: Sequence[Record], ids: Sequence[object]) -> SuppliedPossibleDuplicate:
    first, second = pair.indices
    return {
        "indices": [first, second],
        "ids": [ids[first], ids[second]],
        "title": records[first].title[:TITLE_CHARACTERS_SHOWN],
        "reason": pair.reason,
    }
