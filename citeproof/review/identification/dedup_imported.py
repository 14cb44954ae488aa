"""Deduplicate the imported records, and let a reviewer overrule that."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

from citeproof.model.states import PairDecision
from citeproof.review.identification import dedup_supplied
from citeproof.review.identification.searches import read_removals, save_removals
from citeproof.review.papers import conflict_warnings, find_record, link_papers, merge_conflicts
from citeproof.review.records import compared, members, successors
from citeproof.review.results import Cap, applying, paging
from citeproof.rules.dedup import Cluster, Doubt, Record, find_duplicates
from citeproof.rules.dedup.verdicts import Verdict, apply_reviewer_decisions, are_consistent
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.prisma import Removals
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, ReviewFile, Writer, stored_list
from citeproof_shared.errors import UserError

METHOD = f"{dedup_supplied.METHOD}; on the imported records"
# Only whether there is an abstract counts, and a large review's would fill the memory.
_FIELDS = "id, doi, pmid, title, year, authors, journal, volume, issue, pages, substr(abstract, 1, 1) as abstract"
_AFTER_SPLIT = (
    "Each decision and finding stays with the record that it was first recorded for. Check those of both papers, and "
    "run review_verify, which finds any quote that is now under the wrong paper."
)
_STATE = "select group_concat(id) from current_imports"
# What other methods have found again is no duplicate in PRISMA's first column.
_COUNTED = "select count(*), count(distinct kept_id) from current_records where source_kind != 'other'"
_CLUSTERS_SHOWN, _DOUBTS_SHOWN = 50, 50


def deduplicate_records(file: ReviewFile, offset: int = 0) -> Row:
    """The search runs before the file is locked. `offset` pages through the clusters and the doubts."""
    with file.reading() as reader:
        records, state = (
            _records(reader.rows(f"select {_FIELDS} from current_records order by id")),
            reader.column(_STATE),
        )
    if not records:
        raise UserError("invalid_papers", "This review has no imported records. Use records_import, or give papers.")
    ids, found = list(records), find_duplicates(list(records.values()))
    clusters = [replace(c, kept=ids[c.kept], members=[ids[i] for i in c.members]) for c in found.clusters]
    with file.writing() as writer:
        if writer.column(_STATE) != state:
            raise UserError("records_changed", "The records changed while they were compared. Call this again.")
        verdicts = _verdicts(writer)
        clusters = apply_reviewer_decisions(verdicts, clusters, records)
        _save(writer, clusters, writer.rows("select * from current_duplicates"))
        link_papers(writer)
        removals, warnings = _count(writer)
        conflicts = merge_conflicts(writer)
    kept = {member: cluster.kept for cluster in clusters for member in cluster.members}
    doubts = _still_open(
        (replace(d, indices=(ids[d.indices[0]], ids[d.indices[1]])) for d in found.doubts), kept, verdicts
    )
    mixed = [f"record:{cluster.kept}" for cluster in clusters if cluster.conflicting_dois]
    caution = f"{len(mixed)} cluster(s) hold different DOIs: {', '.join(mixed[:20])}. Check that each is one paper."
    page, cap = paging(offset, _CLUSTERS_SHOWN, max(len(clusters), len(doubts))), Cap()
    return {
        "records_checked": len(records),
        "unique_records": len(records) - len(kept) + len(clusters),
        "duplicates_removed": removals.duplicates_removed,
        "clusters": [_shown_cluster(cluster, records) for cluster in clusters[offset:][:_CLUSTERS_SHOWN]],
        "cluster_count": len(clusters),
        "possible_duplicates": [_shown_doubt(doubt, records) for doubt in doubts[offset:][:_DOUBTS_SHOWN]],
        "possible_duplicate_count": len(doubts),
        "merge_conflicts": cap(conflicts),
        **page | {"truncated": page["truncated"] or cap.truncated},
        "recorded": True,
        "method": METHOD,
        "warnings": warnings + applying({caution: mixed}) + conflict_warnings(conflicts),
    }


def decide_pair(file: ReviewFile, first: PaperRef, second: PaperRef, choice: PairDecision, reason: str | None) -> Row:
    """It takes effect at once, on these two papers alone."""
    with file.writing() as writer:
        (kept_a, a), (kept_b, b) = _record(writer, first, "record_a"), _record(writer, second, "record_b")
        if a == b:
            raise UserError("invalid_record_b", "record_a and record_b are one record. Name each as record:<id>.")
        pair = {"record_a": min(a, b), "record_b": max(a, b)}
        earlier = writer.row(
            "select * from current_dedup_decisions where record_a = ? and record_b = ?", *pair.values()
        )
        saved = writer.record("dedup_decisions", pair | {"decision": choice, "reason": reason}, earlier)
        records = _records(members(writer, kept_a) + members(writer, kept_b))
        verdicts = [verdict for verdict in _verdicts(writer) if {*verdict[:2]} <= records.keys()]
        if not are_consistent(verdicts):
            raise UserError(
                "contradicting_decisions",
                "Earlier decisions on these records say the opposite by way of a third. Change one of them first; "
                "review_history lists them under the kind dedup_decision.",
            )
        links = writer.rows("select * from current_duplicates where kept_id in (?, ?)", kept_a, kept_b)
        clusters = apply_reviewer_decisions(verdicts, _stored_clusters(links), records)
        before = _duplicates_among(writer, records)
        _save(writer, clusters, links)
        link_papers(writer, records)
        removals, warnings = _count_on(writer, _duplicates_among(writer, records) - before)
        conflicts = merge_conflicts(writer)
        has_rows = writer.row(
            "select 1 from papers where record_id in (select value from json_each(?))", str(list(records))
        )
        warnings += [_AFTER_SPLIT] * bool(has_rows and choice == "split" and kept_a == kept_b)
    return {
        "dedup_decision_id": saved["id"],
        "decision": choice,
        "updated": earlier is not None,
        "clusters": [_shown_cluster(cluster, records) for cluster in clusters],
        "duplicates_removed": removals and removals.duplicates_removed,
        "merge_conflicts": Cap()(conflicts),
        "warnings": warnings
        + conflict_warnings(conflicts)
        + ["Call dedup_papers to record the count."] * (not removals),
    }


def carry_over(writer: Writer, first_new_id: int) -> None:
    """Decisions on withdrawn records pass to their copies among the records that were just imported."""
    for row in writer.rows("select * from current_dedup_decisions"):
        pair = []
        for record in (row["record_a"], row["record_b"]):
            is_current = writer.row("select 1 from current_records where id = ?", record)
            copies = [] if is_current else successors(writer, record, only_copies=True).values()
            pair.append(next((copy for copy in copies if copy >= first_new_id), record))
        moved = {"record_a": min(pair), "record_b": max(pair)}
        taken = writer.row("select 1 from current_dedup_decisions where record_a = ? and record_b = ?", *moved.values())
        if pair[0] != pair[1] and not taken:
            writer.record("dedup_decisions", moved, row)


def decision_log(reader: Reader) -> list[Row]:
    columns = "id as dedup_decision_id, record_a, record_b, decision, reason, updated_at"
    return reader.rows(f"select {columns} from current_dedup_decisions order by id")


def _record(reader: Reader, ref: PaperRef, argument: str) -> tuple[int, int]:
    if (found := find_record(reader, ref, argument)) is None:
        raise UserError(f"invalid_{argument}", f"{argument} is no imported record. Take it from dedup_papers.")
    return found


def _records(rows: Iterable[Row]) -> dict[int, Record]:
    return {row["id"]: compared(row) for row in rows}


def _verdicts(reader: Reader) -> list[Verdict]:
    rows = reader.rows(
        "select record_a, record_b, decision = 'merge' from current_dedup_decisions d where "
        "(select count(*) from current_records r where r.id in (d.record_a, d.record_b)) = 2 order by id"
    )
    return [Verdict(*row.values()) for row in rows]


def _stored_clusters(links: Sequence[Row]) -> list[Cluster]:
    clusters: dict[int, Cluster] = {}
    for link in links:
        kept = link["kept_id"]
        clusters.setdefault(kept, Cluster(kept, [kept], stored_list(link["matched_on"]), False)).members.append(
            link["record_id"]
        )
    return list(clusters.values())


def _save(writer: Writer, clusters: Sequence[Cluster], links: Sequence[Row]) -> None:
    """In place of `links`. Only what differs is written."""
    earlier = {link["record_id"]: link for link in links}
    for cluster in clusters:
        for member in (member for member in cluster.members if member != cluster.kept):
            link = earlier.pop(member, None)
            if not link or (link["kept_id"], stored_list(link["matched_on"])) != (cluster.kept, cluster.matched_on):
                writer.record(
                    "duplicates", {"record_id": member, "kept_id": cluster.kept, "matched_on": cluster.matched_on}, link
                )
    for link in earlier.values():
        writer.retract("duplicates", link, "It is no longer taken for a duplicate.")


def _count(writer: Writer) -> tuple[Removals, list[str]]:
    ((checked, unique),) = writer.pairs(_COUNTED).items()
    earlier = read_removals(writer)
    counts = {"duplicates_removed": checked - unique, "method": METHOD, "records_checked": checked}
    removals = Removals(**(asdict(earlier) if earlier else {}) | counts)
    return removals, save_removals(writer, removals)["warnings"]


def _duplicates_among(reader: Reader, records: Iterable[int]) -> int:
    among = reader.pairs(f"{_COUNTED} and id in (select value from json_each(?))", str(list(records)))
    return int(sum(checked - unique for checked, unique in among.items()))


def _count_on(writer: Writer, more: int) -> tuple[Removals | None, list[str]]:
    """A count that was given by hand, or is of other records, is left as it is."""
    if (earlier := read_removals(writer)) is None or earlier.method != METHOD:
        return None, []
    removals = replace(earlier, duplicates_removed=max(earlier.duplicates_removed + more, 0))
    return removals, save_removals(writer, removals)["warnings"]


def _still_open(doubts: Iterable[Doubt], kept: dict[int, int], verdicts: Sequence[Verdict]) -> list[Doubt]:
    def papers(pair: Iterable[int]) -> frozenset[int]:
        return frozenset(kept.get(record, record) for record in pair)

    settled, still_open = {papers(verdict[:2]) for verdict in verdicts}, dict[frozenset[int], Doubt]()
    for doubt in doubts:
        if len(pair := papers(doubt.indices)) == 2 and pair not in settled:
            still_open.setdefault(pair, doubt)
    return list(still_open.values())


def _shown_cluster(cluster: Cluster, records: dict[int, Record]) -> Row:
    return {
        "kept_id": f"record:{cluster.kept}",
        "member_ids": [f"record:{member}" for member in cluster.members],
        "title": records[cluster.kept].title[:200],
        "matched_on": cluster.matched_on,
        "conflicting_dois": cluster.conflicting_dois,
    }


def _shown_doubt(doubt: Doubt, records: dict[int, Record]) -> Row:
    def summary(record: Record) -> Row:
        authors = record.authors if isinstance(record.authors, str) else "; ".join(record.authors[:3])
        fields = asdict(record) | {"authors": authors, "abstract": ""}
        return {name: value[:300] for name, value in fields.items() if value}

    return {
        "ids": [f"record:{number}" for number in doubt.indices],
        "title": records[doubt.indices[0]].title[:200],
        "reason": doubt.reason,
        "records": [summary(records[number]) for number in doubt.indices],
    }
