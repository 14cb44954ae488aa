"""Take in the votes and sign-offs that a co-author made in a packet.

A file may come twice, late, or after a fuller one. So each import leaves a receipt of when its answers were given,
and an answer is taken only if the review has nothing newer on its subject.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

from citeproof.kinds import KINDS
from citeproof.library import Library
from citeproof.model.people import AnswersResult, ChangedRow
from citeproof.review.papers import find_paper_id, find_record
from citeproof.review.people.signing import ROW_CHANGED, Recorder, Signing, sign_off
from citeproof.review.screening.decisions import Decision, save_decision
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader, ReviewFile, Writer, stored_objects
from citeproof.store.rows import ScreeningRow
from citeproof_shared.errors import UserError

T = TypeVar("T")
Subject = tuple[str, int]
"""What an answer is about: a stage and a paper's id, or a kind of finding and a row's id."""

_DECIDED_SINCE = "This reviewer's decision on it was changed after the packet was written."


@dataclass(frozen=True)
class Answer(Generic[T]):
    """A vote or a sign-off, and when the person gave it, by their own clock."""

    given: T
    decided_at: datetime


@dataclass(frozen=True)
class Answers:
    """The content of an answer file."""

    review_id: str
    head_hash: str
    reviewer: str
    votes: Sequence[Answer[Decision]]
    sign_offs: Sequence[Answer[Signing]]


class _Taken(NamedTuple):
    """An entry of a receipt. It is about a stage and a vote's id, or a kind of finding and a row's id."""

    about: str
    row_id: int
    decided_at: str


def import_answers(file: ReviewFile, library: Library, answers: Answers, record: Recorder) -> AnswersResult:
    """Record a file's answers, all or nothing. Those about a row that has changed since are left out, and named."""
    from_packet = replace(file, author=replace(file.author, way_in="packet"))
    with from_packet.writing() as writer:
        intake = _Intake(writer, answers.reviewer, _packet_entry(writer, answers))
        for index, vote in enumerate(answers.votes):
            with _naming(f"votes[{index}]"):
                intake.take_vote(vote)
        for index, signed in enumerate(answers.sign_offs):
            with _naming(f"sign_offs[{index}]"):
                intake.take_sign_off(signed, lambda given: sign_off(writer, library, given, record)["warnings"])
        return intake.finish()


def _packet_entry(reader: Reader, answers: Answers) -> int:
    """Return the history entry at which the packet was written. Only its own review, or a copy, has that entry."""
    entries = reader.column("select id from history where hash = ?", answers.head_hash)
    if entries:
        return int(entries[0])
    if answers.review_id != reader.review_id:
        problem = f"These answers are for the review {answers.review_id}. Import them there."
    else:
        problem = "The packet was written from a later or another copy of this review. Import the answers there."
    raise UserError("other_review", f"{problem} Nothing was imported.")


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(error.code, f"{place}: {error.message} Nothing was imported.") from error


class _Intake:
    """One import of a reviewer's answers. `since` is the history entry at which their packet was written."""

    def __init__(self, writer: Writer, reviewer: str, since: int) -> None:
        self._writer = writer
        self._reviewer = reviewer
        self._imported = _imported_since(writer, reviewer, since)
        self._decided_otherwise = _decided_otherwise_since(writer, reviewer, since)
        self._own_votes: dict[Subject, list[ScreeningRow]] = defaultdict(list)
        for row in writer.select(ScreeningRow, "select * from current_screening where reviewer = ?", reviewer):
            self._own_votes[row["stage"], row["paper_id"]].append(row)
        self._votes_in_file: dict[Subject, Decision] = {}
        self._taken: list[_Taken] = []
        self._votes_taken = 0
        self._repeated = 0
        self._changed: list[ChangedRow] = []
        self._warnings: list[str] = []

    def take_vote(self, answer: Answer[Decision]) -> None:
        """Record a vote, unless it was imported before or something newer is known."""
        vote = answer.given
        paper_id = _known_paper(self._writer, PaperRef.parse(vote.paper_ref))
        if paper_id is None:
            self._leave_vote(vote, "Its record has been withdrawn, or its reference now fits several papers.")
            return
        subject = (vote.stage, paper_id)
        if twin := self._votes_in_file.get(subject):
            if twin.decision != vote.decision:
                self._leave_vote(vote, f"It is now one paper with {twin.paper_ref}, on which the file votes otherwise.")
            return
        if paper_id:
            self._votes_in_file[subject] = vote
        own = self._own_votes[subject]
        stands = bool(own) and all((row["decision"], row["reason"]) == (vote.decision, vote.reason) for row in own)
        if self._was_imported(subject, answer.decided_at):
            self._repeated += 1
            if not stands:
                self._leave_vote(vote, _DECIDED_SINCE)
        elif subject in self._decided_otherwise and not stands:
            self._leave_vote(vote, _DECIDED_SINCE)
        else:
            saved, _, warnings = save_decision(self._writer, vote)
            self._taken.append(_Taken(vote.stage, saved["id"], answer.decided_at.isoformat()))
            self._votes_taken += 1
            self._warnings += warnings
            self._votes_in_file[vote.stage, saved["paper_id"]] = vote

    def take_sign_off(self, answer: Answer[Signing], sign: Callable[[Signing], list[str]]) -> None:
        """Have `sign` record a sign-off, unless it was imported before or something newer is known."""
        signing = answer.given
        subject = (signing.kind, signing.row_id)
        if self._was_imported(subject, answer.decided_at):
            self._repeated += 1
            query = "select 1 from current_sign_offs where kind = ? and row_id = ? and reviewer = ?"
            if not self._writer.column(query, *subject, self._reviewer):
                self._leave_sign_off(signing, "This sign-off was imported before, and has lapsed since.")
            return
        if subject in self._decided_otherwise:
            self._leave_sign_off(signing, _DECIDED_SINCE)
            return
        try:
            warnings = sign(signing)
        except UserError as error:
            if error.code != ROW_CHANGED:
                raise
            self._leave_sign_off(signing, error.message)
            return
        self._taken.append(_Taken(signing.kind, signing.row_id, answer.decided_at.isoformat()))
        self._warnings += [f"{signing.kind} {signing.row_id}: {warning}" for warning in warnings]

    def finish(self) -> AnswersResult:
        """Leave a receipt if anything was taken, and return the result."""
        sign_offs_taken = len(self._taken) - self._votes_taken
        if self._taken:
            times = [taken._asdict() for taken in self._taken]
            receipt = {"reviewer": self._reviewer, "votes": self._votes_taken, "sign_offs": sign_offs_taken}
            self._writer.record("answer_files", {**receipt, "decision_times": times})
        return {
            "reviewer": self._reviewer,
            "votes_recorded": self._votes_taken,
            "sign_offs_recorded": sign_offs_taken,
            "already_imported": self._repeated,
            "changed_since": self._changed,
            "warnings": self._warnings,
        }

    def _was_imported(self, subject: Subject, decided_at: datetime) -> bool:
        """Return whether this answer, or a later one on its subject, was in an earlier file."""
        return subject in self._imported and decided_at <= self._imported[subject]

    def _leave_vote(self, vote: Decision, why: str) -> None:
        self._changed.append({"kind": "screening", "id": None, "paper_ref": vote.paper_ref, "why": why})

    def _leave_sign_off(self, signing: Signing, why: str) -> None:
        query = f"select paper_ref from {KINDS[signing.kind].table} where id = ?"
        (paper_ref,) = self._writer.column(query, signing.row_id)
        self._changed.append({"kind": signing.kind, "id": signing.row_id, "paper_ref": paper_ref, "why": why})


def _known_paper(reader: Reader, ref: PaperRef) -> int | None:
    """Return the paper's id, which is 0 if it has only a record so far, or None if the reference leads nowhere now."""
    try:
        has_record = find_record(reader, ref) is not None
    except UserError as error:
        if error.code == "ambiguous_paper_ref" or _was_imported_as_record(reader, ref):
            return None
        raise
    paper_id = find_paper_id(reader, ref)
    if has_record or paper_id:
        return paper_id
    if _was_imported_as_record(reader, ref):
        return None
    raise UserError("invalid_paper_ref", f"This review has no paper {ref}.")


def _was_imported_as_record(reader: Reader, ref: PaperRef) -> bool:
    """Return whether any record has this name, even a withdrawn one."""
    column = {"record": "id", "doi": "doi", "pmid": "pmid", "title": "title_alias"}[ref.kind]
    value = ref.alias if ref.kind == "title" else ref.value
    return bool(reader.column(f"select 1 from records where {column} = ? limit 1", value))


def _papers_of_votes(reader: Reader, reviewer: str) -> Mapping[int, int]:
    """Return the present paper of each of the reviewer's votes, withdrawn or not, by the vote's id."""
    query = """
        select s.id, coalesce(p.merged_into, p.id) from screening s join papers p on p.id = s.paper_id
        where reviewer = ?
    """
    return reader.pairs(query, reviewer)


def _imported_since(reader: Reader, reviewer: str, since: int) -> dict[Subject, datetime]:
    """Return when the newest imported answer on each subject was given. What the packet could know is left out."""
    query = """
        select decision_times from answer_files
        where reviewer = ? and id in (select row_id from history where table_name = 'answer_files' and id > ?)
    """
    papers = _papers_of_votes(reader, reviewer)
    newest: dict[Subject, datetime] = {}
    for cell in reader.column(query, reviewer, since):
        for taken in (_Taken(**entry) for entry in stored_objects(cell)):
            subject = (taken.about, taken.row_id if taken.about in KINDS else papers[taken.row_id])
            decided_at = datetime.fromisoformat(taken.decided_at)
            newest[subject] = max(decided_at, newest.get(subject, decided_at))
    return newest


def _decided_otherwise_since(reader: Reader, reviewer: str, since: int) -> set[Subject]:
    """Return the subjects on which the reviewer's vote or sign-off was changed since, other than by a packet."""
    changed = "id in (select row_id from history where table_name = ? and id > ? and way_in != 'packet')"
    papers = _papers_of_votes(reader, reviewer)
    stages = reader.pairs(
        f"select id, stage from screening where reviewer = ? and {changed}", reviewer, "screening", since
    )
    subjects: set[Subject] = {(stage, papers[vote_id]) for vote_id, stage in stages.items()}
    query = f"select kind, row_id from sign_offs where reviewer = ? and {changed}"
    subjects.update((row["kind"], row["row_id"]) for row in reader.rows(query, reviewer, "sign_offs", since))
    return subjects
