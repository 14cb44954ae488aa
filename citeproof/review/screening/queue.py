"""What a reviewer is to screen next."""

from operator import attrgetter

from citeproof.library import Library
from citeproof.model.protocol import ProtocolField, ProtocolValue
from citeproof.model.screening import QueuedRecord, QueueOrder, ScreeningProgress, ScreeningQueue
from citeproof.model.states import Stage
from citeproof.review.identification.searches import read_removals
from citeproof.review.papers import conflict_warnings, merge_conflicts
from citeproof.review.protocol import read_protocol
from citeproof.review.records import kept_records
from citeproof.review.results import Cap, paging
from citeproof.review.screening.agreement import HOW_TO_SETTLE, is_open_conflict, stage_votes
from citeproof.review.screening.backlog import Waiting, queued_record, read_backlog
from citeproof.review.screening.holdings import check_holdings
from citeproof.review.screening.likely import likely_first, progress
from citeproof.store.review_file import Reader

_CRITERIA: tuple[ProtocolField, ...] = (
    "population",
    "intervention",
    "comparator",
    "outcomes",
    "study_designs",
    "inclusion_criteria",
    "exclusion_criteria",
    "languages",
    "year_min",
    "year_max",
)
_AUTHORS_SHOWN = 6
_ABSTRACT_CHARACTERS_SHOWN = 20_000


def screening_next(
    reader: Reader,
    library: Library,
    reviewer: str,
    stage: Stage,
    *,
    conflicts: bool,
    limit: int,
    offset: int,
    order: QueueOrder = "imported",
) -> ScreeningQueue:
    """Return a page of the papers that a reviewer has not decided, or of the open conflicts.

    Nothing is reserved: the same records come again until they are decided.
    """
    waiting, own_progress = _queue(reader, reviewer, stage, order, conflicts=conflicts)
    records = [_shown(reader, paper) for paper in waiting[offset : offset + limit]]
    page = paging(offset, len(records), len(waiting))
    criteria = _criteria(reader)
    conflicts_of_merges = merge_conflicts(reader)
    result: ScreeningQueue = {
        "reviewer": reviewer,
        "stage": stage,
        "criteria": criteria,
        "records": records,
        "count": len(records),
        "remaining": len(waiting),
        "truncated": page["truncated"],
        "next_offset": page["next_offset"],
        "warnings": _warnings(reader, stage, has_criteria=bool(criteria)) + conflict_warnings(conflicts_of_merges),
        "next_step": _next_step(stage, conflicts, has_any=bool(waiting)),
    }
    if own_progress:
        result["progress"] = own_progress
    cap = Cap()
    if conflicts:
        result["merge_conflicts"] = cap(conflicts_of_merges)
    if stage == "full_text":
        result["library"] = check_holdings(reader, library, waiting, records, cap)
    if cap.truncated:
        result["truncated"] = True
    return result


def _queue(
    reader: Reader, reviewer: str, stage: Stage, order: QueueOrder, *, conflicts: bool
) -> tuple[list[Waiting], ScreeningProgress | None]:
    """Return all the papers that wait, in order. A ranked queue comes with the reviewer's progress."""
    if conflicts:
        return _in_conflict(reader, stage), None
    backlog = read_backlog(reader, reviewer, stage)
    waiting = backlog.waiting()
    if order == "imported":
        return waiting, None
    decided = sorted(backlog.decided.values(), key=attrgetter("row_id"))
    return likely_first(reader, waiting, decided), progress(stage, decided, len(waiting))


def _criteria(reader: Reader) -> dict[str, ProtocolValue]:
    protocol = read_protocol(reader)
    return {name: protocol[name] for name in _CRITERIA if protocol.get(name)}


def _in_conflict(reader: Reader, stage: Stage) -> list[Waiting]:
    kept_ids = kept_records(reader)
    waiting = []
    for votes in stage_votes(reader, stage):
        if is_open_conflict(votes):
            any_vote = next(iter(votes.values()))
            paper_id = any_vote["paper_id"]
            waiting.append(Waiting(kept_ids.get(paper_id), paper_id, votes))
    return waiting


def _shown(reader: Reader, paper: Waiting) -> QueuedRecord:
    """Return a waiting paper as a page shows it: cut to fit, and with the votes of its conflict."""
    record = queued_record(reader, paper)
    authors = record.get("authors", [])
    if len(authors) > _AUTHORS_SHOWN:
        record["authors"] = [*authors[:_AUTHORS_SHOWN], "et al."]
    abstract = record["abstract"]
    if abstract and len(abstract) > _ABSTRACT_CHARACTERS_SHOWN:
        whole_words, _, _ = abstract[:_ABSTRACT_CHARACTERS_SHOWN].rpartition(" ")
        record["abstract"] = whole_words
        record["abstract_truncated"] = True
    if paper.votes:
        record["votes"] = [
            {"reviewer": vote["reviewer"], "decision": vote["decision"], "reason": vote["reason"]}
            for vote in paper.votes.values()
        ]
    return record


def _warnings(reader: Reader, stage: Stage, *, has_criteria: bool) -> list[str]:
    has_records = bool(reader.column("select 1 from current_imports limit 1"))
    warnings = []
    if stage == "title_abstract" and not has_records:
        warnings.append(
            "No records are imported, so only papers that someone has screened are known. Use records_import."
        )
    if has_records and read_removals(reader) is None:
        warnings.append("The records are not deduplicated. Call dedup_papers first.")
    if not has_criteria:
        warnings.append("The protocol has no criteria. Add them with protocol_record.")
    return warnings


def _next_step(stage: Stage, conflicts: bool, *, has_any: bool) -> str:
    if not has_any:
        return "Nothing is waiting here. review_status names the next step."
    if conflicts:
        return HOW_TO_SETTLE
    recording = "Record the decisions with screening_record_many, then call this again."
    if stage == "full_text":
        return f"Read each paper by its attachment_keys. {recording}"
    return recording
