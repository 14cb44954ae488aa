"""What a reviewer is to screen next."""

from collections.abc import Mapping
from typing import NamedTuple

from citeproof.library import Library
from citeproof.model.protocol import ProtocolField, ProtocolValue
from citeproof.model.screening import QueuedRecord, ScreeningQueue
from citeproof.model.states import Stage
from citeproof.review.identification.searches import read_removals
from citeproof.review.papers import conflict_warnings, merge_conflicts, titles
from citeproof.review.protocol import read_protocol
from citeproof.review.records import described, held_papers, kept_records
from citeproof.review.results import Cap, paging
from citeproof.review.screening.agreement import HOW_TO_SETTLE, Votes, is_open_conflict, stage_votes
from citeproof.review.screening.holdings import check_holdings
from citeproof.review.studies import PRIMARY
from citeproof.store.review_file import Reader
from citeproof.store.rows import ScreeningRow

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


class _Waiting(NamedTuple):
    """A paper in the queue. It has a kept record, an id of its own, or both."""

    kept_id: int | None
    paper_id: int | None = None
    votes: Votes | None = None


def screening_next(
    reader: Reader, library: Library, reviewer: str, stage: Stage, *, conflicts: bool, limit: int, offset: int
) -> ScreeningQueue:
    """Return a page of the papers that a reviewer has not decided, or of the open conflicts.

    Nothing is reserved: the same records come again until they are decided.
    """
    if conflicts:
        waiting = _in_conflict(reader, stage)
    elif stage == "full_text":
        waiting = _awaiting_full_text(reader, reviewer)
    else:
        waiting = _awaiting_screening(reader, reviewer)
    known_titles = titles(reader)
    records = [_shown(reader, paper, known_titles) for paper in waiting[offset:][:limit]]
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
    cap = Cap()
    if conflicts:
        result["merge_conflicts"] = cap(conflicts_of_merges)
    if stage == "full_text":
        all_records = [_record(reader, paper, known_titles) for paper in waiting]
        result["library"] = check_holdings(reader, library, all_records, records, cap)
    if cap.truncated:
        result["truncated"] = True
    return result


def _criteria(reader: Reader) -> dict[str, ProtocolValue]:
    protocol = read_protocol(reader)
    return {name: protocol[name] for name in _CRITERIA if protocol.get(name)}


def _in_conflict(reader: Reader, stage: Stage) -> list[_Waiting]:
    kept_ids = kept_records(reader)
    waiting = []
    for votes in stage_votes(reader, stage):
        if is_open_conflict(votes):
            any_vote = next(iter(votes.values()))
            paper_id = any_vote["paper_id"]
            waiting.append(_Waiting(kept_ids.get(paper_id), paper_id, votes))
    return waiting


def _decided(reader: Reader, reviewer: str, stage: Stage) -> set[int]:
    """Return the papers that a reviewer has decided. Two decisions that a merge has set against each other are none."""
    query = """
        select paper_id from current_screening where reviewer = ? and stage = ?
        group by 1 having count(distinct decision) = 1
    """
    return set(reader.column(query, reviewer, stage))


def _awaiting_screening(reader: Reader, reviewer: str) -> list[_Waiting]:
    """Return the imported papers that lack the reviewer's decision, then the others that someone has screened."""
    kept_ids = kept_records(reader)
    screened_papers = _decided(reader, reviewer, "title_abstract")
    screened_records = {kept_ids.get(paper_id) for paper_id in screened_papers}
    assessed_records = {kept_ids.get(paper_id) for paper_id in _decided(reader, reviewer, "full_text")}
    waiting = []
    for kept_id, is_by_other_methods in held_papers(reader).items():
        began_at_full_text = is_by_other_methods and kept_id in assessed_records
        if kept_id not in screened_records and not began_at_full_text:
            waiting.append(_Waiting(kept_id))
    query = "select distinct paper_id from current_screening where stage = 'title_abstract' order by 1"
    for paper_id in reader.column(query):
        if paper_id not in kept_ids and paper_id not in screened_papers:
            waiting.append(_Waiting(None, paper_id))
    return waiting


def _awaiting_full_text(reader: Reader, reviewer: str) -> list[_Waiting]:
    """Return the papers that passed screening, or came by other methods, and lack the reviewer's full-text decision."""
    outcomes = _screening_outcomes(reader, reviewer)
    sought = {paper_id for paper_id, row in outcomes.items() if row["decision"] == "include"}
    query = "select paper_id from current_screening where stage = 'full_text' and source_kind = 'other'"
    sought.update(paper_id for paper_id in reader.column(query) if paper_id not in outcomes)
    undecided = sought - _decided(reader, reviewer, "full_text")
    kept_ids = kept_records(reader)
    return [_Waiting(kept_ids.get(paper_id), paper_id) for paper_id in sorted(undecided)]


def _screening_outcomes(reader: Reader, reviewer: str) -> dict[int, ScreeningRow]:
    """Return the title/abstract decision that counts for each paper.

    It is the consensus if there is one, else the reviewer's own vote, else that of `primary`.
    """

    def precedence(row: ScreeningRow) -> int:
        if row["consensus"]:
            return 2
        return 1 if row["reviewer"] == reviewer else 0

    # Of two decisions that a merge has set against each other, the include comes first, and counts.
    query = """
        select * from current_screening where stage = 'title_abstract' and reviewer in (?, ?) order by decision desc
    """
    outcomes: dict[int, ScreeningRow] = {}
    for row in reader.select(ScreeningRow, query, reviewer, PRIMARY):
        best = outcomes.get(row["paper_id"])
        if best is None or precedence(row) > precedence(best):
            outcomes[row["paper_id"]] = row
    return outcomes


def _record(reader: Reader, paper: _Waiting, known_titles: Mapping[int, str]) -> QueuedRecord:
    """Return what is known of a waiting paper, in full."""
    if paper.kept_id is None:
        (paper_ref,) = reader.column("select paper_ref from papers where id = ?", paper.paper_id)
        title = known_titles.get(paper.paper_id) if paper.paper_id else None
        return {"paper_ref": paper_ref, "record_id": None, "title": title, "abstract": None}
    record = described(reader, paper.kept_id)
    return {
        "paper_ref": record["paper_ref"],
        "record_id": record["record_id"],
        "title": record["title"],
        "authors": record["authors"],
        "year": record["year"],
        "journal": record["journal"],
        "volume": record["volume"],
        "issue": record["issue"],
        "pages": record["pages"],
        "doi": record["doi"],
        "pmid": record["pmid"],
        "abstract": record["abstract"],
        "keywords": record["keywords"],
        "sources": record["sources"],
    }


def _shown(reader: Reader, paper: _Waiting, known_titles: Mapping[int, str]) -> QueuedRecord:
    """Return a waiting paper as a page shows it: cut to fit, and with the votes of its conflict."""
    record = _record(reader, paper, known_titles)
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
