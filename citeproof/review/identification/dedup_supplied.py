"""Find the duplicates among records that the caller supplies, and record their count."""

from collections.abc import Sequence

from citeproof.review.identification.searches import record_removals
from citeproof.review.results import Cap, applying
from citeproof.rules.dedup import Record, find_duplicates
from citeproof.rules.prisma import Removals
from citeproof.store.history import Row
from citeproof.store.review_file import ReviewFile

METHOD = "dedup_papers: same DOI, PMID, or title with year and first author, and near matches; doubtful pairs kept"


def deduplicate(records: Sequence[Record], ids: Sequence[object], file: ReviewFile | None = None) -> Row:
    """`ids` are the caller's own names for the records. The count is saved if a review is given."""
    found, cap = find_duplicates(records), Cap()
    kept_for = {i: cluster.kept for cluster in found.clusters for i in cluster.members if i != cluster.kept}
    saved = file and record_removals(file, Removals(len(kept_for), METHOD, len(records)))
    blank = sum(not (record.doi or record.pmid or record.title) for record in records)
    conflicting = [
        cluster.kept
        for cluster in found.clusters
        if cluster.conflicting_dois or len({records[i].pmid.strip() for i in cluster.members} - {""}) > 1
    ]
    cautions = {
        f"{blank} record(s) have no doi, pmid or title, and were kept without being compared.": blank,
        f"{len(conflicting)} cluster(s) hold different DOIs or PMIDs (kept_index {str(conflicting[:20])[1:-1]}). "
        "Check that each is one paper.": conflicting,
    }
    return {
        "records_checked": len(records),
        "unique_records": len(records) - len(kept_for),
        "duplicates_removed": len(kept_for),
        "removed_indices": cap(sorted(kept_for)),
        "duplicate_of": {str(removed): kept_for[removed] for removed in sorted(kept_for)},
        "clusters": [
            {
                "kept_index": cluster.kept,
                "kept_id": ids[cluster.kept],
                "member_indices": cluster.members,
                "matched_on": cluster.matched_on,
                "conflicting_dois": cluster.conflicting_dois,
            }
            for cluster in cap(found.clusters)
        ],
        "possible_duplicates": [
            {
                "indices": list(doubt.indices),
                "ids": [ids[i] for i in doubt.indices],
                "title": records[doubt.indices[0]].title[:200],
                "reason": doubt.reason,
            }
            for doubt in cap(found.doubts)
        ],
        "possible_duplicate_count": len(found.doubts),
        "truncated": cap.truncated,
        "recorded": bool(saved),
        "method": METHOD,
        "warnings": [*(saved["warnings"] if saved else []), *applying(cautions)],
    }
