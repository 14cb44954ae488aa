"""Record and list screening decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from citeproof.model.states import SourceKind, Stage, Verdict
from citeproof.review.papers import JOINED, ensure_paper, find_paper_id, titles
from citeproof.review.results import Cap, applying, paging
from citeproof.review.studies import PRIMARY
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof_shared.errors import UserError


@dataclass(frozen=True)
class Decision:
    paper_ref: str
    stage: Stage
    decision: Verdict
    reason: str | None = None
    reviewer: str = PRIMARY
    title: str | None = None
    source_kind: SourceKind | None = None
    consensus: bool = False


def record_decision(file: ReviewFile, decision: Decision) -> Row:
    with file.writing() as writer:
        row, earlier = _save(writer, decision)
        counts, warnings = _stage_counts(writer, decision.reviewer, decision.stage), _warnings(writer, row)
    return {
        "decision_id": row["id"],
        "updated": earlier is not None,
        **{name: row[name] for name in ("paper_ref", "stage", "reviewer", "decision")},
        "previous_decision": earlier and earlier["decision"],
        "stage_counts": counts,
        "warnings": warnings,
    }


def _stage_counts(reader: Reader, reviewer: str, stage: Stage) -> dict[str, int]:
    """Of papers. Only those that a merge has joined can have two votes, so only their rows are read."""
    votes = reader.pairs("select decision, votes from vote_tallies where reviewer = ? and stage = ?", reviewer, stage)
    doubled = reader.pairs(
        f"select decision, count(*) - count(distinct head) from ({JOINED}) p cross join screening on paper_id = p.id "
        "where reviewer = ? and stage = ? and retracted_at is null group by decision",
        reviewer,
        stage,
    )
    return {verdict: votes.get(verdict, 0) - doubled.get(verdict, 0) for verdict in get_args(Verdict)}


def record_decisions(file: ReviewFile, decisions: Sequence[Decision]) -> Row:
    """All or nothing."""
    rows: list[Row] = []
    inserted = 0
    indices: dict[int, int] = {}
    with file.writing() as writer:
        for index, decision in enumerate(decisions):
            try:
                row, earlier = _save(writer, decision)
                if (first := indices.setdefault(row["id"], index)) != index:
                    raise UserError(
                        "repeated_decision",
                        f"It repeats the paper, stage and reviewer of decisions[{first}]. Send one.",
                    )
            except UserError as error:
                raise UserError(error.code, f"decisions[{index}]: {error.message} Nothing was written.") from error
            rows.append(row)
            inserted += earlier is None
        warnings = [f"decisions[{i}]: {warning}" for i, row in enumerate(rows) for warning in _warnings(writer, row)]
    cap = Cap()
    return {
        "count": len(rows),
        "inserted_count": inserted,
        "updated_count": len(rows) - inserted,
        "warning_count": len(warnings),
        "warnings": cap(warnings),
        "truncated": cap.truncated,
    }


def _save(writer: Writer, given: Decision) -> tuple[Row, Row | None]:
    ref = PaperRef.parse(given.paper_ref)
    if given.decision == "not_retrieved" and given.stage != "full_text":
        raise UserError("invalid_decision", "decision not_retrieved is for stage full_text. Use include or exclude.")
    if given.decision == "exclude" and not given.reason:
        raise UserError("invalid_reason", "reason is required to exclude. Name the criterion that the paper fails.")
    if given.consensus and given.reviewer != PRIMARY:
        raise UserError("invalid_consensus", "consensus is recorded under the reviewer primary. Leave out either.")
    paper, position = ensure_paper(writer, ref), writer.head()[0] + 1
    rows = writer.rows("select * from current_screening where paper_id = ? order by position", paper.id)
    # After a merge there may be several, and a new decision replaces them all.
    own = [row for row in rows if (row["stage"], row["reviewer"]) == (given.stage, given.reviewer)]
    earlier = own[0] if own else None
    values = {
        **{name: getattr(given, name) for name in ("stage", "reviewer", "decision", "reason")},
        "title": given.title or (earlier and earlier["title"]),
        "source_kind": given.source_kind or (rows[-1]["source_kind"] if rows else None),
        "position": position,
    }
    # A call that is only retried, or only adds a title, neither settles a conflict nor opens one again.
    if earlier is None or given.consensus or any(row["decision"] != given.decision for row in own):
        is_shared = any(row["stage"] == given.stage and row["reviewer"] != PRIMARY for row in rows)
        is_consensus = given.consensus or (earlier is not None and given.reviewer == PRIMARY and is_shared)
        values |= {"consensus": is_consensus, "decision_position": position}
    if earlier is None and not given.consensus:
        values["first_decision"] = given.decision
    for twin in own[1:]:
        writer.record("screening", values, twin)
    saved = writer.record("screening", paper.columns | values, earlier)
    return saved | {"paper_id": paper.id, "paper_ref": paper.ref}, earlier


def _warnings(reader: Reader, row: Row) -> list[str]:
    rows = reader.rows("select * from current_screening where paper_id = ? order by position", row["paper_id"])
    own = {other["stage"]: other["decision"] for other in rows if other["reviewer"] == row["reviewer"]}
    if "full_text" not in own:
        return []
    agreed = [
        r["decision"] for r in rows if r["stage"] == "title_abstract" and r["consensus"] and row["stage"] == "full_text"
    ]
    routes = reader.column(
        "select source_kind from papers p join current_records r on r.id = p.record_id "
        "where coalesce(merged_into, p.id) = ?",
        row["paper_id"],
    )
    is_other = set(routes or [rows[-1]["source_kind"]]) == {"other"}
    is_sought = "include" in (*agreed, own.get("title_abstract", "include" if is_other else None))
    message = (
        f"{row['paper_ref']} has no title/abstract include from {row['reviewer']}. Record one, or give source_kind "
        "'other' if it was not found in a database or register."
        if row["stage"] == "full_text"
        else f"{row['paper_ref']} is excluded at title/abstract, but has a full-text decision. Retract or mend one."
    )
    return applying({message: not is_sought})


def list_decisions(
    reader: Reader, filters: Row, ref: PaperRef | None = None, limit: int | None = None, offset: int = 0
) -> Row:
    """Newest first. `filters` holds the wanted value of a column, or None for any."""
    wanted = filters | {"paper_id": ref and find_paper_id(reader, ref)}
    wanted = {column: value for column, value in wanted.items() if value is not None}
    matching = f"current_screening where {' and '.join(['1', *(f'{column} = ?' for column in wanted)])}"
    (total,) = reader.column(f"select count(*) from {matching}", *wanted.values())
    rows = reader.rows(
        "select id as decision_id, paper_id, paper_ref, stage, reviewer, decision, reason, title, source_kind, "
        f"consensus, first_decision, updated_at from {matching} order by position desc limit ? offset ?",
        *wanted.values(),
        limit or -1,
        offset,
    )
    known = titles(reader)
    for row in rows:
        row.update(title=known.get(row.pop("paper_id")), consensus=bool(row["consensus"]))
    return {"records": rows, "count": len(rows), "total": total, **paging(offset, len(rows), total)}


def reviewers(reader: Reader) -> list[str]:
    return reader.column("select distinct reviewer from current_screening order by reviewer")
