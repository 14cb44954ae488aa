"""Record, under one reviewer's name, the screening decisions that were made in another program."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, get_args

from citeproof.importers.decisions import UNNAMED, DecisionRow, is_under_name
from citeproof.model.people import ImportedDecisions, RowLeftOut, WhyLeftOut
from citeproof.model.states import BY_HAND, Stage, Verdict
from citeproof.review.papers import find_paper_id
from citeproof.review.people.matching import match_record
from citeproof.review.records import record_ref
from citeproof.review.screening.decisions import Decision, decisions_on, save_decision
from citeproof.review.screening.ways_in import ways_of
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.written_votes import WrittenVote, read_vote
from citeproof.store.review_file import ReviewFile, Writer
from citeproof_shared.errors import UserError
from citeproof_shared.folding import title_key

NO_REASON = "No reason given"
_SHOWN_CHARACTERS = 120


@dataclass(frozen=True)
class Screener:
    """Whose decisions a file holds, and at which stage."""

    reviewer: str
    stage: Stage
    name_in_file: str | None = None
    decision: Verdict | None = None
    """The decision on every row, for a file that is one list and holds none itself."""


class _Vote(NamedTuple):
    row: DecisionRow
    decision: Verdict
    reason: str


def import_decisions(file: ReviewFile, rows: Sequence[DecisionRow], screener: Screener) -> ImportedDecisions:
    """Record the decisions, all or nothing, and name every row that gives none."""
    if not rows:
        raise UserError("invalid_export", "The file holds no record. Export it again.")
    row_reviewer = _whose_rows(rows, screener)
    if row_reviewer and title_key(row_reviewer) == title_key(screener.name_in_file or ""):
        screener = replace(screener, name_in_file=None)  # It has chosen the rows, and names no column.
    name = _whose_votes(rows, screener)
    left_out = []
    by_record: dict[int, list[_Vote]] = defaultdict(list)
    outcomes: Counter[str] = Counter()
    with file.writing() as writer:
        if not writer.column("select 1 from current_imports limit 1"):
            raise UserError("invalid_input", "The review has no records to match. Import them first, with --source.")
        for row in rows:
            if row_reviewer and title_key(row.reviewer) != title_key(row_reviewer):
                left_out.append(_left_out(row, "other_reviewer"))
                continue
            vote, reason = _vote_of(row, name, screener)
            if vote == "maybe" or vote == "blank":
                left_out.append(_left_out(row, vote))
            elif row.stage and title_key(row.stage) != title_key(screener.stage):
                left_out.append(_left_out(row, "other_stage"))
            elif isinstance(match := match_record(writer, row), int):
                by_record[match].append(_Vote(row, vote, reason))
            else:
                left_out.append(_left_out(row, match))
        for kept_id, votes in by_record.items():
            left_out += _record(writer, kept_id, votes, screener, outcomes)
    whys = Counter(row["why"] for row in left_out)
    return {
        "reviewer": screener.reviewer,
        "stage": screener.stage,
        "name_in_file": row_reviewer or name or None,
        "rows": len(rows),
        "recorded": outcomes["recorded"],
        "changed": outcomes["changed"],
        "already_recorded": outcomes["already_recorded"],
        "without_reason": outcomes["without_reason"],
        "left_out_counts": {why: whys[why] for why in get_args(WhyLeftOut)},
        "left_out": sorted(left_out, key=lambda row: row["line"]),
    }


def _whose_rows(rows: Sequence[DecisionRow], screener: Screener) -> str:
    """Return the reviewer's name in a table that says whose each row is. It is empty if the table does not."""
    names = {title_key(row.reviewer): row.reviewer for row in rows if row.reviewer}
    for wanted in (screener.name_in_file or "", screener.reviewer):
        if title_key(wanted) in names:
            return names[title_key(wanted)]
    if len(names) > 1:
        raise _name_needed(names.values())
    return next(iter(names.values()), "")


def _name_needed(names: Iterable[str]) -> UserError:
    listed = ", ".join(name[:_SHOWN_CHARACTERS] for name in names)
    return UserError("invalid_name_in_file", f"The file has decisions under: {listed}. Give one as --name-in-file.")


def _whose_votes(rows: Sequence[DecisionRow], screener: Screener) -> str:
    """Return the name or the heading under which the file has the reviewer's decisions."""
    names = list(dict.fromkeys(name for row in rows for name in row.votes))
    if screener.decision:
        if any(read_vote(cell) not in (None, ("blank", "")) for row in rows for cell in row.votes.values()):
            raise UserError("invalid_decision", "The file holds decisions of its own. Leave out --decision.")
        return UNNAMED
    if not names:
        raise UserError(
            "invalid_decision",
            "The file holds no decisions. Name their column with --name-in-file. For one list, as Covidence exports "
            "them, give --decision. Rayyan leaves them out unless the export includes Decisions.",
        )
    wanted = screener.name_in_file or screener.reviewer
    fitting = [name for name in names if title_key(name) == title_key(wanted)]
    fitting = fitting or [name for name in names if is_under_name(name, wanted)]
    if not fitting and not screener.name_in_file:
        fitting = names
    if len(fitting) != 1:
        raise _name_needed(names)
    if "exclu" in title_key(fitting[0]) and "inclu" not in title_key(fitting[0]):
        raise UserError("invalid_name_in_file", "Under that heading, yes may mean to exclude. Use a column Decision.")
    return fitting[0]


def _vote_of(row: DecisionRow, name: str, screener: Screener) -> tuple[WrittenVote, str]:
    cell = screener.decision or row.votes.get(name, "")
    found = read_vote(cell)
    if found is None:
        raise UserError(
            "invalid_export",
            f'Line {row.line}: "{cell[:_SHOWN_CHARACTERS]}" is no decision. Write include, exclude or maybe, or leave '
            "it blank. Nothing was imported.",
        )
    vote, reason = found
    if vote == "not_retrieved" and screener.stage != "full_text":
        raise UserError("invalid_stage", f"Line {row.line}: not retrieved is a decision for --stage full_text.")
    return vote, reason or row.own_reasons.get(name, row.reason)


def _record(
    writer: Writer, kept_id: int, votes: Sequence[_Vote], screener: Screener, outcomes: Counter[str]
) -> list[RowLeftOut]:
    """Record what these rows say of one paper, and count that in `outcomes`. Return the rows that are left out."""
    decision = votes[0].decision
    if any(vote.decision != decision for vote in votes):
        return [_left_out(vote.row, "contradictory") for vote in votes]
    reasons = [vote.reason for vote in votes if vote.reason and decision == "exclude"]
    paper_ref = record_ref(kept_id)
    on_paper = decisions_on(writer, find_paper_id(writer, PaperRef.parse(paper_ref)))
    own = [row for row in on_paper if row["stage"] == screener.stage and row["reviewer"] == screener.reviewer]
    is_same = bool(own) and all(row["decision"] == decision for row in own)
    ways = ways_of(writer, [row["id"] for row in own]) if own else {}
    is_protected = any(row["consensus"] or ways[row["id"]] in BY_HAND for row in own)
    if is_same and (is_protected or not reasons or own[0]["reason"] == reasons[0]):
        outcomes["already_recorded"] += len(votes)
        return []
    if is_protected:
        return [_left_out(vote.row, "decided_here") for vote in votes]

    reason = reasons[0] if reasons else None
    if decision == "exclude" and reason is None:
        reason = NO_REASON
        outcomes["without_reason"] += 1
    save_decision(writer, Decision(paper_ref, screener.stage, decision, reason, screener.reviewer))
    outcomes["changed" if own else "recorded"] += 1
    outcomes["already_recorded"] += len(votes) - 1
    return []


def _left_out(row: DecisionRow, why: WhyLeftOut) -> RowLeftOut:
    name = row.title or row.doi or row.pmid or row.paper_ref
    return {"line": row.line, "record": name[:_SHOWN_CHARACTERS], "why": why}
