"""What one reviewer has decided at one stage, and what waits for them.

The first call reads every decision. Later ones read only the papers that the history names since then, so they also
follow what another program has recorded.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict, TypeVar

from citeproof.model.screening import QueuedRecord
from citeproof.model.states import SourceKind, Stage, Verdict
from citeproof.review.papers import title_of
from citeproof.review.records import described, held_papers
from citeproof.review.screening.agreement import Votes
from citeproof.review.screening.memory import RECORD_TABLES, Memory
from citeproof.review.studies import PRIMARY
from citeproof.store.review_file import Reader

T = TypeVar("T")

_BACKLOGS_REMEMBERED = 8


class Waiting(NamedTuple):
    """A paper in the queue. It has a kept record, an id of its own, or both."""

    kept_id: int | None
    paper_id: int | None = None
    votes: Votes | None = None


class Decided(NamedTuple):
    """A reviewer's present decision on a paper. `row_id` sorts them by when each paper was first decided."""

    row_id: int
    kept_id: int | None
    decision: Verdict


class _Row(TypedDict):
    id: int
    paper_id: int
    kept_id: int | None
    stage: Stage
    reviewer: str
    decision: Verdict
    consensus: int
    source_kind: SourceKind | None


@dataclass(frozen=True)
class Backlog:
    """A reviewer's work at one stage, at one point of the history. It is never changed, so threads may share it."""

    head: tuple[int, str]
    records: Sequence[Waiting] = ()
    """At title and abstract, every imported paper."""
    by_other_methods: frozenset[int] = frozenset()
    """The kept records of the papers that were found by other methods alone."""
    passed: Mapping[int, int | None] = field(default_factory=dict)
    """By paper, the kept records that need no decision any more."""
    due: Mapping[int, Waiting] = field(default_factory=dict)
    """The papers that wait because of a decision: all at full text, and before it those that were not imported."""
    decided: Mapping[int, Decided] = field(default_factory=dict)

    def waiting(self) -> list[Waiting]:
        """Return the papers that lack the reviewer's decision: the imported ones in their order, then the others."""
        passed = set(self.passed.values())
        imported = [paper for paper in self.records if paper.kept_id not in passed]
        return imported + [self.due[paper_id] for paper_id in sorted(self.due)]


_backlogs: Memory[Backlog] = Memory(_BACKLOGS_REMEMBERED)


def read_backlog(reader: Reader, reviewer: str, stage: Stage) -> Backlog:
    """Return the reviewer's backlog as the review now stands."""

    def update(known: Backlog | None) -> Backlog:
        if known and _can_catch_up(reader, known):
            return _with_papers(reader, known, reviewer, stage, _papers_decided_since(reader, known))
        all_papers = reader.column("select id from papers where merged_into is null")
        return _with_papers(reader, _untouched(reader, stage), reviewer, stage, all_papers)

    return _backlogs.renew((reader.review_id, reviewer, stage), update)


def _can_catch_up(reader: Reader, backlog: Backlog) -> bool:
    """Return whether the history goes on from the backlog's, and has changed neither the records nor their papers."""
    if not reader.column("select 1 from history where id = ? and hash = ?", *backlog.head):
        return False
    entry_id, _ = backlog.head
    query = """
        select 1 from history not indexed
        where id > ? and (table_name in (?, ?, 'searches') or table_name = 'papers' and before is not null) limit 1
    """
    return not reader.column(query, entry_id, *RECORD_TABLES)


def _papers_decided_since(reader: Reader, backlog: Backlog) -> list[int]:
    """Return the papers on which anyone has recorded, changed or withdrawn a decision."""
    entry_id, _ = backlog.head
    query = """
        select distinct coalesce(merged_into, p.id)
        from history h not indexed cross join screening s on s.id = row_id cross join papers p on p.id = s.paper_id
        where h.id > ? and table_name = 'screening'
    """
    return reader.column(query, entry_id)


def _untouched(reader: Reader, stage: Stage) -> Backlog:
    """Return the backlog as it would be without any decision."""
    if stage == "full_text":
        return Backlog(reader.head())
    held = held_papers(reader)
    by_other_methods = frozenset(kept_id for kept_id, is_other in held.items() if is_other)
    return Backlog(reader.head(), [Waiting(kept_id) for kept_id in held], by_other_methods)


def _with_papers(reader: Reader, backlog: Backlog, reviewer: str, stage: Stage, paper_ids: Sequence[int]) -> Backlog:
    """Return the backlog with these papers read anew."""
    passed = _without(backlog.passed, paper_ids)
    due = _without(backlog.due, paper_ids)
    decided = _without(backlog.decided, paper_ids)
    for paper_id, rows in _rows_by_paper(reader, paper_ids).items():
        kept_id = rows[0]["kept_id"]
        own = _own_decision(rows, reviewer, stage)
        if own:
            decided[paper_id] = own
        # A paper from other methods may begin at full text.
        if own or (kept_id in backlog.by_other_methods and _own_decision(rows, reviewer, "full_text")):
            passed[paper_id] = kept_id
        elif _is_due(rows, reviewer, stage):
            due[paper_id] = Waiting(kept_id, paper_id)
    return Backlog(reader.head(), backlog.records, backlog.by_other_methods, passed, due, decided)


def _without(by_paper: Mapping[int, T], paper_ids: Sequence[int]) -> dict[int, T]:
    rest = dict(by_paper)
    for paper_id in paper_ids:
        rest.pop(paper_id, None)
    return rest


def _rows_by_paper(reader: Reader, paper_ids: Sequence[int]) -> dict[int, list[_Row]]:
    """Return everyone's decisions on each of these papers that has any."""
    query = """
        select s.id, paper_id, stage, reviewer, decision, consensus, source_kind, (
            select kept_id from papers p join current_records r on r.id = p.record_id
            where coalesce(merged_into, p.id) = +s.paper_id
        ) as kept_id
        from current_screening s where paper_id in (select value from json_each(?))
    """
    by_paper = defaultdict(list)
    for row in reader.select(_Row, query, json.dumps(paper_ids)):
        by_paper[row["paper_id"]].append(row)
    return by_paper


def _own_decision(rows: Sequence[_Row], reviewer: str, stage: Stage) -> Decided | None:
    """Return the reviewer's decision on a paper. Two that a merge has set against each other are none."""
    own = [row for row in rows if row["reviewer"] == reviewer and row["stage"] == stage]
    if len({row["decision"] for row in own}) != 1:
        return None
    return Decided(min(row["id"] for row in own), own[0]["kept_id"], own[0]["decision"])


def _is_due(rows: Sequence[_Row], reviewer: str, stage: Stage) -> bool:
    """Return whether the decisions on a paper put it in the queue.

    At title and abstract, that is a paper which someone has screened and nobody has imported. At full text, it is one
    that passed screening or came by other methods.
    """
    screened = [row for row in rows if row["stage"] == "title_abstract"]
    if stage == "title_abstract":
        return bool(screened) and screened[0]["kept_id"] is None
    outcome = _screening_outcome(screened, reviewer)
    if outcome:
        return outcome == "include"
    return any(row["stage"] == "full_text" and row["source_kind"] == "other" for row in rows)


def _screening_outcome(screened: Sequence[_Row], reviewer: str) -> Verdict | None:
    """Return the title/abstract decision that counts: the consensus, else the reviewer's own, else that of `primary`.

    Of two decisions that a merge has set against each other, the include counts.
    """

    def precedence(row: _Row) -> tuple[int, bool, bool]:
        is_own_vote = row["reviewer"] == reviewer and not row["consensus"]
        return row["consensus"], is_own_vote, row["decision"] == "include"

    candidates = [row for row in screened if row["reviewer"] in (reviewer, PRIMARY)]
    return max(candidates, key=precedence)["decision"] if candidates else None


def queued_record(reader: Reader, paper: Waiting) -> QueuedRecord:
    """Return what is known of a waiting paper, in full."""
    if paper.kept_id is None:
        (paper_ref,) = reader.column("select paper_ref from papers where id = ?", paper.paper_id)
        title = title_of(reader, paper.paper_id) if paper.paper_id else None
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
