"""The calls of the screens Screening and Conflicts.

Each write names what the page had seen. It does nothing if the review already says what is wanted, so a retry writes
once, and it is refused if the review says something else by now.
"""

import heapq
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from citeproof.api.arguments import Name, PaperRefText, Reason, Stage, Verdict
from citeproof.model.screening import QueuedRecord, QueueOrder, ShownVote
from citeproof.model.sign_offs import WAY_IN_WORDS
from citeproof.model.states import BY_HAND
from citeproof.review.papers import find_paper_id, titles
from citeproof.review.screening.agreement import Votes, is_open_conflict, stage_votes
from citeproof.review.screening.backlog import Decided, Waiting, queued_record, read_backlog
from citeproof.review.screening.decisions import decisions_on
from citeproof.review.screening.queue import screening_next
from citeproof.review.screening.ways_in import ways_of
from citeproof.review.studies import PRIMARY
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader
from citeproof.store.rows import ScreeningRow
from citeproof.workbench.base import CHANGED_MEANWHILE, DeskBase
from citeproof.workbench.criteria import reasons_of, terms_of
from citeproof.workbench.replies import Conflicts, OwnDecision, Queue, Saved
from citeproof_shared.errors import UserError
from citeproof_shared.validation import checked

_RECORDS_AHEAD = 30
_CONFLICTS_SHOWN = 100
_DECISIONS_SHOWN = 20
_DECISION_WORDS = {"include": "included", "exclude": "excluded", "not_retrieved": "marked as not retrieved"}


class Choice(BaseModel):
    """A decision with its reason."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    decision: Verdict
    reason: Reason = None


class NamedChoice(Choice):
    """One reviewer's side of a conflict."""

    reviewer: str


class ScreeningDesk(DeskBase):
    """Votes, and the conflicts between them."""

    @checked
    def queue(
        self,
        stage: Stage,
        order: QueueOrder = "imported",
        skip: list[PaperRefText] | None = None,
        limit: Annotated[int, Field(ge=1, le=10**9)] = _RECORDS_AHEAD,
    ) -> Queue:
        """Return the reviewer's next records, other than those in `skip`, which they have put aside."""
        skipped = set(skip or ())
        with self._reading() as reader:
            queue = screening_next(
                reader,
                self._library,
                self.reviewer,
                stage,
                conflicts=False,
                limit=limit + len(skipped),
                offset=0,
                order=order,
            )
            query = "select coalesce(sum(votes), 0) from vote_tallies where reviewer = ? and stage = ?"
            (decided,) = reader.column(query, self.reviewer, stage)
        records: list[QueuedRecord] = [record for record in queue["records"] if record["paper_ref"] not in skipped]
        return {
            "records": self._with_titles(records[:limit]),
            "remaining": queue["remaining"],
            "decided": decided,
            "criteria": queue["criteria"],
            "terms": terms_of(queue["criteria"]),
            "reasons": reasons_of(queue["criteria"]),
            "progress": queue.get("progress"),
        }

    @checked
    def decided(self, stage: Stage, words: Name = None) -> list[OwnDecision]:
        """Return the last decisions under the reviewer's name, on the papers whose titles have all these words."""
        wanted = (words or "").casefold().split()
        with self._reading() as reader:
            decided = read_backlog(reader, self.reviewer, stage).decided
            known_titles = titles(reader) if wanted else {}
            found = [
                paper_id
                for paper_id in decided
                if all(word in known_titles.get(paper_id, "").casefold() for word in wanted)
            ]
            last = heapq.nlargest(_DECISIONS_SHOWN, found, key=lambda paper_id: decided[paper_id].row_id)
            listed = [_own_decision(reader, paper_id, decided[paper_id]) for paper_id in last]
        self._with_titles([each["record"] for each in listed])
        return listed

    @checked
    def vote(
        self,
        paper_ref: PaperRefText,
        stage: Stage,
        wanted: Choice | None = None,
        seen: Choice | None = None,
        overwrite: bool = False,
    ) -> Saved:
        """Change the reviewer's vote from `seen` to `wanted`. None is no vote.

        `overwrite` is for a person who was told of another vote under their name, and still wants this one.
        """
        with self._locked() as (writer, review):
            own = [row for row in _decisions(writer, paper_ref, stage) if row["reviewer"] == self.reviewer]
            present = {Choice(decision=row["decision"], reason=row["reason"]) for row in own}
            is_as_wanted = present == ({wanted} if wanted else set())
            # A person who repeats what came by another way makes it their own.
            if is_as_wanted and all(way in BY_HAND for way in ways_of(writer, [row["id"] for row in own]).values()):
                return {"warnings": []}
            # Votes that a merge has set against each other are in the queue again, for the reviewer to replace.
            is_undecided = len({choice.decision for choice in present}) != 1
            if not (is_as_wanted or (wanted and is_undecided) or overwrite or present == {seen}):
                raise UserError(CHANGED_MEANWHILE, f"Meanwhile it was {_in_words(own[0])} under your name.")
            if wanted:
                saved = review.screening_record(paper_ref, stage, wanted.decision, wanted.reason, self.reviewer)
                return {"warnings": saved["warnings"]}
            for row in own:
                review.record_retract("screening", row["id"], "The reviewer took it back.")
        return {"warnings": []}

    @checked
    def conflicts(self, stage: Stage) -> Conflicts:
        """Return the first open conflicts of a stage, with their votes."""
        with self._reading() as reader:
            queue = screening_next(
                reader, self._library, self.reviewer, stage, conflicts=True, limit=_CONFLICTS_SHOWN, offset=0
            )
            came = {each["paper_ref"]: _not_by_hand(reader, each["paper_ref"], stage) for each in queue["records"]}
        return {
            "records": self._with_titles(queue["records"]),
            "came": came,
            "remaining": queue["remaining"],
            "criteria": queue["criteria"],
            "terms": terms_of(queue["criteria"]),
            "reasons": reasons_of(queue["criteria"]),
        }

    @checked
    def settle(self, paper_ref: PaperRefText, stage: Stage, wanted: Choice, seen: list[NamedChoice]) -> Saved:
        """Record the consensus on a paper, unless its votes are no longer those in `seen`."""
        outcome = NamedChoice(reviewer=PRIMARY, decision=wanted.decision, reason=wanted.reason)
        warnings = []
        with self._locked() as (writer, review):
            votes = _votes(writer, paper_ref, stage)
            is_saved = outcome in _sides(votes) and votes[PRIMARY]["consensus"] and not is_open_conflict(votes)
            if not is_saved:
                if set(_sides(votes)) != set(seen):
                    raise UserError(CHANGED_MEANWHILE, "The votes on this paper have changed. Look at them again.")
                saved = review.screening_record(paper_ref, stage, wanted.decision, wanted.reason, consensus=True)
                warnings = saved["warnings"]
            sides = _sides(_votes(writer, paper_ref, stage))
        shown: list[ShownVote] = [
            {"reviewer": side.reviewer, "decision": side.decision, "reason": side.reason} for side in sides
        ]
        return {"warnings": warnings, "votes": shown}

    def _with_titles(self, records: list[QueuedRecord]) -> list[QueuedRecord]:
        """Give Zotero's title to each paper that the review knows by its DOI or PMID alone."""
        untitled = [record for record in records if not record["title"]]
        if untitled:
            refs = [PaperRef.parse(record["paper_ref"]) for record in untitled]
            for record, items in zip(untitled, self._library.items(refs), strict=True):
                record["title"] = items[0].title if items else None
        return records


def _own_decision(reader: Reader, paper_id: int, decided: Decided) -> OwnDecision:
    (reason,) = reader.column("select reason from screening where id = ?", decided.row_id)
    way_in = ways_of(reader, [decided.row_id])[decided.row_id]
    return {
        "record": queued_record(reader, Waiting(decided.kept_id, paper_id)),
        "choice": {"decision": decided.decision, "reason": reason},
        "came": None if way_in in BY_HAND else WAY_IN_WORDS[way_in],
    }


def _not_by_hand(reader: Reader, paper_ref: str, stage: Stage) -> dict[str, str]:
    """Return how each vote on a paper came that no person entered, by the name that it stands under."""
    rows = _decisions(reader, paper_ref, stage)
    ways = ways_of(reader, [row["id"] for row in rows])
    return {row["reviewer"]: WAY_IN_WORDS[ways[row["id"]]] for row in rows if ways[row["id"]] not in BY_HAND}


def _decisions(reader: Reader, paper_ref: str, stage: Stage) -> list[ScreeningRow]:
    paper_id = find_paper_id(reader, PaperRef.parse(paper_ref))
    return [row for row in decisions_on(reader, paper_id) if row["stage"] == stage]


def _votes(reader: Reader, paper_ref: str, stage: Stage) -> Votes:
    """Return a paper's votes as the queue of conflicts has them."""
    papers = stage_votes(reader, stage, find_paper_id(reader, PaperRef.parse(paper_ref)))
    return papers[0] if papers else {}


def _sides(votes: Votes) -> list[NamedChoice]:
    return [
        NamedChoice(reviewer=name, decision=vote["decision"], reason=vote["reason"]) for name, vote in votes.items()
    ]


def _in_words(row: ScreeningRow) -> str:
    words = _DECISION_WORDS[row["decision"]]
    return f"{words} as “{row['reason']}”" if row["reason"] else words
