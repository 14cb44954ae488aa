"""Record and list screening decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from citeproof.model.screening import DecisionList, DecisionResult, DecisionsResult, ListedDecision
from citeproof.model.states import KnownWayIn, SourceKind, Stage, Verdict
from citeproof.review.papers import JOINED, PaperColumns, ensure_paper, find_paper_id, titles
from citeproof.review.results import Cap, paging
from citeproof.review.screening.ways_in import override_warnings, ways_of
from citeproof.review.studies import PRIMARY
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof.store.rows import ScreeningRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

_NO_LIMIT = -1
"""SQLite takes a negative limit for none."""


@dataclass(frozen=True)
class Decision:
    """A screening decision that is to be recorded. With `consensus` it is the agreed outcome, and not a vote."""

    paper_ref: str
    stage: Stage
    decision: Verdict
    reason: str | None = None
    reviewer: str = PRIMARY
    title: str | None = None
    source_kind: SourceKind | None = None
    consensus: bool = False


def record_decision(file: ReviewFile, decision: Decision) -> DecisionResult:
    """Record or change one reviewer's decision on a paper at one stage."""
    with file.writing() as writer:
        saved, earlier, paper_warnings = save_decision(writer, decision)
        counts = _stage_counts(writer, saved["reviewer"], saved["stage"])
        warnings = [*paper_warnings, *_warnings(writer, saved)]
    return {
        "decision_id": saved["id"],
        "updated": earlier is not None,
        "paper_ref": saved["paper_ref"],
        "stage": saved["stage"],
        "reviewer": saved["reviewer"],
        "decision": saved["decision"],
        "previous_decision": earlier["decision"] if earlier else None,
        "stage_counts": counts,
        "warnings": warnings,
    }


def _stage_counts(reader: Reader, reviewer: str, stage: Stage) -> dict[Verdict, int]:
    """Count a reviewer's papers by decision. Only merged papers can have two votes, so only their rows are read."""
    votes = reader.pairs("select decision, votes from vote_tallies where reviewer = ? and stage = ?", reviewer, stage)
    repeated = reader.pairs(
        f"""
        select decision, count(*) - count(distinct head) from ({JOINED}) p cross join screening on paper_id = p.id
        where reviewer = ? and stage = ? and retracted_at is null group by decision
        """,
        reviewer,
        stage,
    )
    return {verdict: votes.get(verdict, 0) - repeated.get(verdict, 0) for verdict in get_args(Verdict)}


def record_decisions(file: ReviewFile, decisions: Sequence[Decision]) -> DecisionsResult:
    """Record several decisions, all or nothing."""
    with file.writing() as writer:
        rows, inserted, warnings = _save_all(writer, decisions)
        for index, row in enumerate(rows):
            warnings += [f"decisions[{index}]: {warning}" for warning in _warnings(writer, row)]
    cap = Cap()
    return {
        "count": len(rows),
        "inserted_count": inserted,
        "updated_count": len(rows) - inserted,
        "warning_count": len(warnings),
        "warnings": cap(warnings),
        "truncated": cap.truncated,
    }


def _save_all(writer: Writer, decisions: Sequence[Decision]) -> tuple[list[ScreeningRow], int, list[str]]:
    """Save the decisions. Return their rows, how many of those are new, and the warnings about their papers."""
    rows = []
    warnings = []
    inserted = 0
    index_by_row_id: dict[int, int] = {}
    for index, decision in enumerate(decisions):
        try:
            saved, earlier, paper_warnings = save_decision(writer, decision)
            first_index = index_by_row_id.setdefault(saved["id"], index)
            if first_index != index:
                message = f"It repeats the paper, stage and reviewer of decisions[{first_index}]. Send one."
                raise UserError("repeated_decision", message)
        except UserError as error:
            raise UserError(error.code, f"decisions[{index}]: {error.message} Nothing was written.") from error
        rows.append(saved)
        warnings += [f"decisions[{index}]: {warning}" for warning in paper_warnings]
        if earlier is None:
            inserted += 1
    return rows, inserted, warnings


def save_decision(writer: Writer, given: Decision) -> tuple[ScreeningRow, ScreeningRow | None, Sequence[str]]:
    """Save a decision. Return its row as the `current_` views show it, the row as it was before, and warnings."""
    ref = PaperRef.parse(given.paper_ref)
    given = replace(given, reviewer=normalize_name(given.reviewer))
    _check(given)
    paper = ensure_paper(writer, ref)
    last_entry_id, _ = writer.head()
    on_paper = decisions_on(writer, paper.id)
    # After a merge there may be several, and a new decision replaces them all.
    own = [row for row in on_paper if row["stage"] == given.stage and row["reviewer"] == given.reviewer]
    earlier = own[0] if own else None
    values = decision_columns(given, on_paper, own, position=last_entry_id + 1)
    altered = [row for row in own if (row["decision"], row["reason"]) != (given.decision, given.reason)]
    warnings = [*paper.warnings, *override_warnings(writer, altered, "replaced")]
    for row in own[1:]:
        writer.record("screening", values, row)
    saved = writer.record_as(ScreeningRow, "screening", {**paper.columns, **values}, earlier)
    saved["paper_id"] = paper.id
    saved["paper_ref"] = paper.ref
    return saved, earlier, warnings


def _check(given: Decision) -> None:
    """Refuse a decision that the counts could make no sense of."""
    _check_choice("stage", given.stage, get_args(Stage))
    _check_choice("decision", given.decision, get_args(Verdict))
    if given.source_kind:
        _check_choice("source_kind", given.source_kind, get_args(SourceKind))
    if not given.reviewer:
        raise UserError("invalid_reviewer", "reviewer must not be blank. Give a name, or leave it out for primary.")
    if given.decision == "not_retrieved" and given.stage != "full_text":
        raise UserError("invalid_decision", "decision not_retrieved is for stage full_text. Use include or exclude.")
    if given.decision == "exclude" and not given.reason:
        raise UserError("invalid_reason", "reason is required to exclude. Name the criterion that the paper fails.")
    if given.consensus and given.reviewer != PRIMARY:
        raise UserError("invalid_consensus", "consensus is recorded under the reviewer primary. Leave out either.")


def _check_choice(argument: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise UserError(f"invalid_{argument}", f"{argument} must be one of: {', '.join(choices)}.")


def decisions_on(reader: Reader, paper_id: int) -> list[ScreeningRow]:
    """Return everyone's decisions on a paper, the last changed one last."""
    return reader.select(ScreeningRow, "select * from current_screening where paper_id = ? order by position", paper_id)


def decision_columns(
    given: Decision, on_paper: Sequence[ScreeningRow], own: Sequence[ScreeningRow], position: int
) -> dict[str, object]:
    """Return the columns to write. `own` are those of the decisions on the paper that this one replaces."""
    earlier_title = own[0]["title"] if own else None
    earlier_source_kind = on_paper[-1]["source_kind"] if on_paper else None
    values: dict[str, object] = {
        "stage": given.stage,
        "reviewer": given.reviewer,
        "decision": given.decision,
        "reason": given.reason,
        "title": given.title or earlier_title,
        "source_kind": given.source_kind or earlier_source_kind,
        "position": position,
    }
    is_new = not own
    is_changed = any(row["decision"] != given.decision for row in own)
    # A call that is only retried, or only adds a title, neither settles a conflict nor opens one again.
    if is_new or is_changed or given.consensus:
        values["consensus"] = given.consensus or (is_changed and _change_is_consensus(given, on_paper))
        values["decision_position"] = position
    if is_new and not given.consensus:
        values["first_decision"] = given.decision
    return values


def _change_is_consensus(given: Decision, on_paper: Sequence[ScreeningRow]) -> bool:
    """Return whether a changed decision is the agreed outcome, because `primary` changes it after others have voted."""
    others_have_voted = any(row["stage"] == given.stage and row["reviewer"] != PRIMARY for row in on_paper)
    return given.reviewer == PRIMARY and others_have_voted


def _warnings(reader: Reader, saved: ScreeningRow) -> list[str]:
    """Warn if the reviewer now has a full-text decision on a paper whose full text was never sought."""
    on_paper = decisions_on(reader, saved["paper_id"])
    own = {row["stage"]: row["decision"] for row in on_paper if row["reviewer"] == saved["reviewer"]}
    if "full_text" not in own or own.get("title_abstract") == "include":
        return []
    if "title_abstract" not in own and _is_by_other_methods(reader, on_paper[-1]):
        return []
    paper_ref = saved["paper_ref"]
    if saved["stage"] != "full_text":
        return [f"{paper_ref} is excluded at title/abstract, but has a full-text decision. Retract or correct one."]
    agreed = [row["decision"] for row in on_paper if row["stage"] == "title_abstract" and row["consensus"]]
    if "include" in agreed:
        return []
    return [
        f"{paper_ref} has no title/abstract include from {saved['reviewer']}. Record one, or give source_kind "
        "'other' if it was not found in a database or register."
    ]


def _is_by_other_methods(reader: Reader, last_decision: ScreeningRow) -> bool:
    """Return whether other methods alone found a paper. Its records tell, or else the last decision on it."""
    source_kinds = reader.column(
        """
        select source_kind from papers p join current_records r on r.id = p.record_id
        where coalesce(merged_into, p.id) = ?
        """,
        last_decision["paper_id"],
    )
    if source_kinds:
        return all(kind == "other" for kind in source_kinds)
    return last_decision["source_kind"] == "other"


class _DecisionToList(PaperColumns):
    id: int
    stage: Stage
    reviewer: str
    decision: Verdict
    reason: str | None
    source_kind: SourceKind | None
    consensus: int
    first_decision: Verdict | None
    updated_at: str


def list_decisions(
    reader: Reader,
    filters: Mapping[str, object],
    ref: PaperRef | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> DecisionList:
    """List decisions, newest first. `filters` holds the wanted value of a column, or None for any."""
    wanted = {column: value for column, value in filters.items() if value is not None}
    if ref is not None:
        wanted["paper_id"] = find_paper_id(reader, ref)
    conditions = [f"{column} = ?" for column in wanted]
    where = " and ".join(["1", *conditions])
    (total,) = reader.column(f"select count(*) from current_screening where {where}", *wanted.values())
    query = f"""
        select id, paper_id, paper_ref, stage, reviewer, decision, reason, source_kind, consensus, first_decision,
            updated_at
        from current_screening where {where} order by position desc limit ? offset ?
    """
    rows = reader.select(_DecisionToList, query, *wanted.values(), limit or _NO_LIMIT, offset)
    known_titles = titles(reader)
    ways = ways_of(reader, [row["id"] for row in rows])
    page = paging(offset, len(rows), total)
    return {
        "records": [_listed(row, known_titles, ways[row["id"]]) for row in rows],
        "count": len(rows),
        "total": total,
        "truncated": page["truncated"],
        "next_offset": page["next_offset"],
    }


def _listed(row: _DecisionToList, known_titles: Mapping[int, str], way_in: KnownWayIn) -> ListedDecision:
    return {
        "decision_id": row["id"],
        "paper_ref": row["paper_ref"],
        "stage": row["stage"],
        "reviewer": row["reviewer"],
        "decision": row["decision"],
        "reason": row["reason"],
        "title": known_titles.get(row["paper_id"]),
        "source_kind": row["source_kind"],
        "consensus": bool(row["consensus"]),
        "first_decision": row["first_decision"],
        "updated_at": row["updated_at"],
        "way_in": way_in,
    }


def reviewers(reader: Reader) -> list[str]:
    """Return the names of all who have recorded a decision."""
    return reader.column("select distinct reviewer from current_screening order by reviewer")
