"""What a reviewer is to screen next."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from citeproof.library import Library
from citeproof.model.states import Stage
from citeproof.review.identification.searches import read_removals
from citeproof.review.papers import conflict_warnings, merge_conflicts, titles, with_all_names
from citeproof.review.protocol import read_protocol
from citeproof.review.records import described, held_papers, kept_records, members
from citeproof.review.results import Cap, applying, paging
from citeproof.review.screening.agreement import HOW_TO_SETTLE, Votes, is_open_conflict, stage_votes
from citeproof.review.studies import PRIMARY
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.history import Row
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError

_CRITERIA = (
    *("population", "intervention", "comparator", "outcomes", "study_designs"),
    *("inclusion_criteria", "exclusion_criteria", "languages", "year_min", "year_max"),
)
_AUTHORS_SHOWN, _LONGEST_ABSTRACT = 6, 20_000


class _Waiting(NamedTuple):
    kept_id: int | None
    paper_id: int | None = None
    votes: Votes | None = None


def screening_next(
    reader: Reader, library: Library, reviewer: str, stage: Stage, *, conflicts: bool, limit: int, offset: int
) -> Row:
    """Nothing is reserved: the same records come again until they are decided."""
    records, protocol, cap = kept_records(reader), read_protocol(reader), Cap()
    if conflicts:
        contested = [votes for votes in stage_votes(reader, stage) if is_open_conflict(votes)]
        papers = [next(iter(votes.values()))["paper_id"] for votes in contested]
        waiting = [_Waiting(records.get(paper), paper, votes) for paper, votes in zip(papers, contested, strict=True)]
    elif stage == "full_text":
        waiting = [_Waiting(records.get(paper), paper) for paper in _sought(reader, reviewer)]
    else:
        waiting = list(_unscreened(reader, reviewer, records))
    describer = _Describer(reader)
    page = [describer.whole(one) for one in waiting[offset:][:limit]]
    merged = merge_conflicts(reader)
    result = {
        "reviewer": reviewer,
        "stage": stage,
        "criteria": {name: protocol[name] for name in _CRITERIA if protocol.get(name)},
        "records": page,
        "count": len(page),
        "remaining": len(waiting),
        **paging(offset, len(page), len(waiting)),
        "warnings": _warnings(reader, stage, protocol) + conflict_warnings(merged),
        "next_step": _next_step(stage, conflicts, bool(waiting)),
    }
    if conflicts:
        result["merge_conflicts"] = cap(merged)
    if stage == "full_text":
        result["library"] = _holdings(reader, library, list(map(describer.named, waiting)), page, cap)
    return result | {"truncated": result["truncated"] or cap.truncated}


def _decided(reader: Reader, reviewer: str, stage: Stage) -> set[int]:
    """Two decisions that a merge has set against each other are none."""
    own = "select paper_id from current_screening where reviewer = ? and stage = ?"
    return set(reader.column(f"{own} group by 1 having count(distinct decision) = 1", reviewer, stage))


def _unscreened(reader: Reader, reviewer: str, records: dict[int, int]) -> Iterator[_Waiting]:
    """Also the papers without a record that another reviewer has screened."""
    decided, in_full = _decided(reader, reviewer, "title_abstract"), _decided(reader, reviewer, "full_text")
    done, read = ({records.get(paper) for paper in papers} for papers in (decided, in_full))
    for kept_id, is_other in held_papers(reader).items():
        if kept_id not in done and not (is_other and kept_id in read):
            yield _Waiting(kept_id)
    screened = reader.column(
        "select distinct paper_id from current_screening where stage = 'title_abstract' order by 1"
    )
    yield from (_Waiting(None, paper) for paper in screened if paper not in records and paper not in decided)


def _sought(reader: Reader, reviewer: str) -> list[int]:
    """By the consensus if there is one, else by the reviewer's own vote, else by that of `primary`."""
    outcomes: dict[int, dict[int, str]] = defaultdict(dict)
    for row in reader.rows(
        "select * from current_screening where stage = 'title_abstract' and reviewer in (?, ?) order by decision desc",
        reviewer,
        PRIMARY,
    ):
        outcomes[row["paper_id"]].setdefault(
            0 if row["consensus"] else 1 if row["reviewer"] == reviewer else 2, row["decision"]
        )
    sought = {paper for paper, by_rank in outcomes.items() if by_rank[min(by_rank)] == "include"}
    query = "select paper_id from current_screening where stage = 'full_text' and source_kind = 'other'"
    return sorted((sought | (set(reader.column(query)) - outcomes.keys())) - _decided(reader, reviewer, "full_text"))


class _Describer:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._titles = reader, titles(reader)

    def named(self, one: _Waiting) -> Row:
        if one.kept_id:
            return described(self._reader, one.kept_id)
        (paper_ref,) = self._reader.column("select paper_ref from papers where id = ?", one.paper_id)
        return {
            "paper_ref": paper_ref,
            "record_id": None,
            "title": self._titles.get(one.paper_id or 0),
            "abstract": None,
        }

    def whole(self, one: _Waiting) -> Row:
        record = {name: value for name, value in self.named(one).items() if name not in ("ris_type", "url")}
        if len(authors := record.get("authors", ())) > _AUTHORS_SHOWN:
            record["authors"] = [*authors[:_AUTHORS_SHOWN], "et al."]
        if len(record["abstract"] or "") > _LONGEST_ABSTRACT:
            record |= {
                "abstract": record["abstract"][:_LONGEST_ABSTRACT].rpartition(" ")[0],
                "abstract_truncated": True,
            }
        if one.votes:
            record["votes"] = [
                {name: vote[name] for name in ("reviewer", "decision", "reason")} for vote in one.votes.values()
            ]
        return record


def _holdings(reader: Reader, library: Library, waiting: list[Row], page: list[Row], cap: Cap) -> Row:
    """For all that wait, not just this page, so that the missing papers can be looked for at once."""
    names = [(paper["paper_ref"], name) for paper in waiting for name in _own_names(reader, paper)]
    try:
        refs = [(paper_ref, ref) for paper_ref, name in names if (ref := _looked_up(reader, name))]
        keys = library.holdings([ref for _, ref in refs])
    except UserError as error:
        for record in page:
            record |= {"in_library": None, "attachment_keys": []}
        return {"connected": False, "note": error.message, "held_count": None, "to_find_count": None, "to_find": []}
    held: dict[str, list[str]] = defaultdict(list)
    for (paper_ref, _), own in zip(refs, keys, strict=True):
        held[paper_ref] += [key for key in own if key not in held[paper_ref]]
    for record in page:
        record |= {"in_library": bool(held[record["paper_ref"]]), "attachment_keys": held[record["paper_ref"]]}
    missing = [
        {name: paper.get(name) for name in ("paper_ref", "title", "year", "doi")}
        for paper in waiting
        if not held[paper["paper_ref"]]
    ]
    return {
        "connected": True,
        "note": "A paper is held if its PDF is indexed. After adding some, run `zotero-fulltext convert-new`.",
        "held_count": len(waiting) - len(missing),
        "to_find_count": len(missing),
        "to_find": cap(missing),
    }


def _own_names(reader: Reader, paper: Row) -> list[str]:
    records = members(reader, paper["record_id"]) if paper["record_id"] else []
    return [f"record:{record['id']}" for record in records] or [paper["paper_ref"]]


def _looked_up(reader: Reader, name: str) -> PaperRef | None:
    """A name that fits several records, or a withdrawn one, must not stop the whole queue."""
    ref = PaperRef.parse(name)
    try:
        return with_all_names(reader, ref)
    except UserError:
        return None


def _warnings(reader: Reader, stage: Stage, protocol: Row) -> list[str]:
    has_records = reader.row("select 1 from current_imports limit 1")
    return applying(
        {
            "No records are imported, so only papers that someone has screened are known. Use records_import.": (
                stage == "title_abstract" and not has_records
            ),
            "The records are not deduplicated. Call dedup_papers first.": has_records and not read_removals(reader),
            "The protocol has no criteria. Add them with protocol_record.": not any(map(protocol.get, _CRITERIA)),
        }
    )


def _next_step(stage: Stage, conflicts: bool, has_any: bool) -> str:
    if not has_any:
        return "Nothing is waiting here. review_status names the next step."
    if conflicts:
        return HOW_TO_SETTLE
    reading = "Read each paper by its attachment_keys. " * (stage == "full_text")
    return f"{reading}Record the decisions with screening_record_many, then call this again."
