"""Deduplicate the imported records, and let a reviewer overrule that."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypedDict

from citeproof.model.identification import ImportedDedupResult, LoggedPairDecision, PairDecisionResult
from citeproof.model.states import PairDecision
from citeproof.review.identification import dedup_supplied
from citeproof.review.identification.clusters import (
    count_duplicates_among,
    count_records,
    save_clusters,
    shown_cluster,
    shown_pair,
    stored_clusters,
)
from citeproof.review.identification.searches import read_removals, save_removals
from citeproof.review.papers import conflict_warnings, find_record, link_papers, merge_conflicts
from citeproof.review.records import compared, members, record_ref, successors
from citeproof.review.results import Cap, paging
from citeproof.rules.dedup import Cluster, PossibleDuplicate, Record, find_duplicates
from citeproof.rules.dedup.verdicts import Verdict, apply_reviewer_decisions, are_consistent
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.prisma import Removals
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof.store.rows import DedupDecisionRow, DuplicateRow, StoredRow
from citeproof_shared.errors import UserError
from citeproof_shared.progress import announce

METHOD = f"{dedup_supplied.METHOD}; on the imported records"
"""Review files hold this sentence, so it is never reworded. Only `_is_count_of_imported_records` recognises it."""

_PAGE_SIZE = 50
"""So many clusters are shown at a time, and so many possible duplicates."""
_AFTER_SPLIT = (
    "Each decision and finding stays with the record that it was first recorded for. Check those of both papers, and "
    "run review_verify, which finds any quote that is now under the wrong paper."
)
# Only whether there is an abstract counts, and a large review's abstracts would fill the memory.
_RECORDS_TO_COMPARE = """
    select id, doi, pmid, title, year, authors, journal, volume, issue, pages, substr(abstract, 1, 1) as abstract
    from current_records order by id
"""


def deduplicate_records(file: ReviewFile, offset: int = 0) -> ImportedDedupResult:
    """Merge the review's duplicates and record their count. `offset` pages through the lists of the result."""
    # The records are compared before the file is locked.
    with file.reading() as reader:
        records = _by_id(reader.select(StoredRow, _RECORDS_TO_COMPARE))
        imports_compared = _import_ids(reader)
    if not records:
        raise UserError("invalid_papers", "This review has no imported records. Use records_import, or give papers.")
    announce(f"Comparing {len(records)} records")
    clusters, pairs = _find_duplicates(records)
    with file.writing() as writer:
        if _import_ids(writer) != imports_compared:
            raise UserError("records_changed", "The records changed while they were compared. Call this again.")
        verdicts = _verdicts(writer)
        clusters = apply_reviewer_decisions(verdicts, clusters, records)
        save_clusters(writer, clusters, writer.select(DuplicateRow, "select * from current_duplicates"))
        link_papers(writer)
        removals = _count_removals(writer)
        is_only_paging = offset > 0 and removals == read_removals(writer)
        warnings = [] if is_only_paging else save_removals(writer, removals)["warnings"]
        conflicts = merge_conflicts(writer)
    pairs = _undecided_pairs(pairs, clusters, verdicts)
    merged_away = sum(len(cluster.members) - 1 for cluster in clusters)
    page = paging(offset, _PAGE_SIZE, max(len(clusters), len(pairs)))
    cap = Cap()
    return {
        "records_checked": len(records),
        "unique_records": len(records) - merged_away,
        "duplicates_removed": removals.duplicates_removed,
        "clusters": [shown_cluster(cluster, records) for cluster in clusters[offset:][:_PAGE_SIZE]],
        "cluster_count": len(clusters),
        "possible_duplicates": [shown_pair(pair, records) for pair in pairs[offset:][:_PAGE_SIZE]],
        "possible_duplicate_count": len(pairs),
        "merge_conflicts": cap(conflicts),
        "truncated": page["truncated"] or cap.truncated,
        "next_offset": page["next_offset"],
        "recorded": True,
        "method": METHOD,
        "warnings": warnings + _doi_warnings(clusters) + conflict_warnings(conflicts),
    }


def possible_duplicates(reader: Reader) -> list[PossibleDuplicate]:
    """Compare the records as `deduplicate_records` does, but write nothing. Decided pairs are among the result."""
    _, pairs = _find_duplicates(_by_id(reader.select(StoredRow, _RECORDS_TO_COMPARE)))
    return pairs


def still_open(reader: Reader, pairs: Iterable[PossibleDuplicate]) -> list[PossibleDuplicate]:
    """Return those of these possible duplicates that wait for a reviewer."""
    clusters = stored_clusters(reader.select(DuplicateRow, "select * from current_duplicates"))
    return _undecided_pairs(pairs, clusters, _verdicts(reader))


def _by_id(rows: Iterable[StoredRow]) -> dict[int, Record]:
    return {row["id"]: compared(row) for row in rows}


def _import_ids(reader: Reader) -> list[int]:
    """Return what tells one set of records from another, since an import's records never change."""
    return reader.column("select id from current_imports order by id")


def _find_duplicates(records: Mapping[int, Record]) -> tuple[list[Cluster], list[PossibleDuplicate]]:
    """Return the clusters and the possible duplicates, with the records' ids in place of their positions."""
    ids = list(records)
    found = find_duplicates(list(records.values()))
    clusters = []
    for cluster in found.clusters:
        member_ids = [ids[position] for position in cluster.members]
        clusters.append(replace(cluster, kept=ids[cluster.kept], members=member_ids))
    pairs = []
    for pair in found.doubts:
        first, second = pair.indices
        pairs.append(replace(pair, indices=(ids[first], ids[second])))
    return clusters, pairs


def _count_removals(reader: Reader) -> Removals:
    """Count the duplicates anew. What was removed on other grounds stays as it was recorded."""
    records, papers = count_records(reader)
    duplicates = records - papers
    earlier = read_removals(reader)
    if earlier is None:
        return Removals(duplicates, METHOD, records)
    return replace(earlier, duplicates_removed=duplicates, method=METHOD, records_checked=records)


def _undecided_pairs(
    pairs: Iterable[PossibleDuplicate], clusters: Sequence[Cluster], verdicts: Sequence[Verdict]
) -> list[PossibleDuplicate]:
    """Return the first possible duplicate for each two papers that are neither merged nor decided by a reviewer."""
    kept_ids: dict[int, int] = {}
    for cluster in clusters:
        kept_ids.update(dict.fromkeys(cluster.members, cluster.kept))

    def papers_of(*record_ids: int) -> frozenset[int]:
        return frozenset(kept_ids.get(record_id, record_id) for record_id in record_ids)

    seen = {papers_of(verdict.first, verdict.second) for verdict in verdicts}
    undecided = []
    for pair in pairs:
        papers = papers_of(*pair.indices)
        if len(papers) == 2 and papers not in seen:
            seen.add(papers)
            undecided.append(pair)
    return undecided


def _doi_warnings(clusters: Sequence[Cluster]) -> list[str]:
    conflicting = [record_ref(cluster.kept) for cluster in clusters if cluster.conflicting_dois]
    if not conflicting:
        return []
    named = ", ".join(conflicting[: dedup_supplied.CLUSTERS_NAMED_IN_A_WARNING])
    return [f"{len(conflicting)} cluster(s) hold different DOIs: {named}. Check that each is one paper."]


def decide_pair(
    file: ReviewFile, first: PaperRef, second: PaperRef, choice: PairDecision, reason: str | None
) -> PairDecisionResult:
    """Record that two records are one paper, or two. It takes effect at once, on these two papers alone."""
    with file.writing() as writer:
        kept_a, record_a = _imported_record(writer, first, "record_a")
        kept_b, record_b = _imported_record(writer, second, "record_b")
        if record_a == record_b:
            raise UserError("invalid_record_b", "record_a and record_b are one record. Name each as record:<id>.")
        pair = _ordered_pair(record_a, record_b)
        earlier = _decision_on(writer, pair)
        values = {**pair, "decision": choice, "reason": reason}
        saved = writer.record_as(DedupDecisionRow, "dedup_decisions", values, earlier)

        records = _by_id(members(writer, kept_a) + members(writer, kept_b))
        duplicates_before = count_duplicates_among(writer, records)
        clusters = _regroup(writer, records, kept_a, kept_b)
        more_duplicates = count_duplicates_among(writer, records) - duplicates_before
        duplicates_removed, warnings = _add_to_count(writer, more_duplicates)
        conflicts = merge_conflicts(writer)
        if choice == "split" and kept_a == kept_b and _have_papers(writer, records):
            warnings.append(_AFTER_SPLIT)
    warnings += conflict_warnings(conflicts)
    if duplicates_removed is None:
        warnings.append("Call dedup_papers to record the count.")
    cap = Cap()
    return {
        "dedup_decision_id": saved["id"],
        "decision": choice,
        "updated": earlier is not None,
        "clusters": [shown_cluster(cluster, records) for cluster in clusters],
        "duplicates_removed": duplicates_removed,
        "merge_conflicts": cap(conflicts),
        "warnings": warnings,
    }


def _imported_record(reader: Reader, ref: PaperRef, argument: str) -> tuple[int, int]:
    """Do as `find_record` does, but refuse a paper without a record."""
    found = find_record(reader, ref, argument)
    if found is None:
        raise UserError(f"invalid_{argument}", f"{argument} is no imported record. Take it from dedup_papers.")
    return found


class _Pair(TypedDict):
    record_a: int
    record_b: int


def _ordered_pair(one: int, other: int) -> _Pair:
    """Return two records as a decision stores them, the older first."""
    return {"record_a": min(one, other), "record_b": max(one, other)}


def _decision_on(reader: Reader, pair: _Pair) -> DedupDecisionRow | None:
    query = "select * from current_dedup_decisions where record_a = ? and record_b = ?"
    return reader.select_one(DedupDecisionRow, query, pair["record_a"], pair["record_b"])


class _DecidedPair(_Pair):
    decision: PairDecision


def _verdicts(reader: Reader) -> list[Verdict]:
    """Return the reviewers' decisions on pairs of which neither record is withdrawn, oldest first."""
    rows = reader.select(
        _DecidedPair,
        """
        select record_a, record_b, decision from current_dedup_decisions d
        where (select count(*) from current_records r where r.id in (d.record_a, d.record_b)) = 2 order by id
        """,
    )
    return [Verdict(row["record_a"], row["record_b"], row["decision"] == "merge") for row in rows]


def _regroup(writer: Writer, records: Mapping[int, Record], kept_a: int, kept_b: int) -> list[Cluster]:
    """Apply the reviewers' decisions to the records of two papers, and return the clusters that result."""
    verdicts = [verdict for verdict in _verdicts(writer) if verdict.first in records and verdict.second in records]
    if not are_consistent(verdicts):
        raise UserError(
            "contradicting_decisions",
            "Earlier decisions on these records say the opposite by way of a third. Change one of them first; "
            "review_history lists them under the kind dedup_decision.",
        )
    links = writer.select(DuplicateRow, "select * from current_duplicates where kept_id in (?, ?)", kept_a, kept_b)
    clusters = apply_reviewer_decisions(verdicts, stored_clusters(links), records)
    save_clusters(writer, clusters, links)
    link_papers(writer, records)
    return clusters


def _add_to_count(writer: Writer, more_duplicates: int) -> tuple[int | None, list[str]]:
    """Change the recorded count of duplicates, and return it with warnings.

    A count that was given by hand, or is of other records, is left as it is, and None is returned for it.
    """
    earlier = read_removals(writer)
    if earlier is None or not _is_count_of_imported_records(earlier):
        return None, []
    duplicates = max(earlier.duplicates_removed + more_duplicates, 0)
    saved = save_removals(writer, replace(earlier, duplicates_removed=duplicates))
    return duplicates, saved["warnings"]


def _is_count_of_imported_records(removals: Removals) -> bool:
    """Return whether `deduplicate_records` made this count. A review file has no other sign of that than its method."""
    return removals.method == METHOD


def _have_papers(reader: Reader, record_ids: Iterable[int]) -> bool:
    """Return whether anything was ever recorded about one of these records."""
    query = "select 1 from papers where record_id in (select value from json_each(?))"
    return bool(reader.column(query, json.dumps(list(record_ids))))


def carry_over(writer: Writer, first_new_id: int) -> None:
    """Pass the decisions on withdrawn records to their copies among the records that were just imported."""
    for decision in writer.select(DedupDecisionRow, "select * from current_dedup_decisions"):
        record_a = _record_or_new_copy(writer, decision["record_a"], first_new_id)
        record_b = _record_or_new_copy(writer, decision["record_b"], first_new_id)
        pair = _ordered_pair(record_a, record_b)
        if record_a != record_b and _decision_on(writer, pair) is None:
            writer.record("dedup_decisions", pair, decision)


def _record_or_new_copy(reader: Reader, record_id: int, first_new_id: int) -> int:
    """Return the id of a withdrawn record's copy among the new records. Any other record stays itself."""
    is_current = reader.column("select 1 from current_records where id = ?", record_id)
    if is_current:
        return record_id
    for copy_id in successors(reader, record_id, only_copies=True).values():
        if copy_id >= first_new_id:
            return copy_id
    return record_id


def decision_log(reader: Reader) -> list[LoggedPairDecision]:
    """Return every decision to merge or split, oldest first."""
    columns = "id as dedup_decision_id, record_a, record_b, decision, reason, updated_at"
    return reader.select(LoggedPairDecision, f"select {columns} from current_dedup_decisions order by id")
