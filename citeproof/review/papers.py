"""The papers of a review. Every row refers to a paper by its id, so that its names can be joined later.

An imported record gets a paper when something is first recorded about it. Papers whose records are duplicates are
linked by `merged_into` to the first of them, their head, which the `current_` views follow. No row is moved, so a
merge can be undone.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypedDict

from citeproof.kinds import KINDS
from citeproof.model.identification import MergeConflict
from citeproof.model.states import Stage
from citeproof.review.records import (
    are_one_paper,
    best_name,
    members,
    named_records,
    names_of,
    record_ref,
    successors,
)
from citeproof.review.title_refs import claim, paper_by_title, stored_alias, with_known_signs
from citeproof.rules.names import surnames
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader, Writer, stored_list
from citeproof.store.rows import PaperRow, RecordRow
from citeproof_shared.errors import UserError

JOINED = """
    select id, merged_into as head from papers where merged_into is not null
    union select merged_into, merged_into from papers where merged_into is not null
"""
"""The papers that share their rows with another, each with the one that they show under."""
HOW_TO_RESOLVE = "Withdraw one row of each with record_retract, record the decision anew, or split with dedup_decide."

_PAPERS_NAMED_IN_A_MESSAGE = 10
_TITLE_CHARACTERS_IN_A_MESSAGE = 80
_NO_PAPER = 0
"""No row has this id, so a query for it finds nothing."""


class PaperColumns(TypedDict):
    """The two columns by which a row refers to its paper."""

    paper_id: int
    paper_ref: str


@dataclass(frozen=True)
class Paper:
    """A paper that rows can be recorded for. `id` and `ref` are as the `current_` views show them."""

    id: int
    ref: str
    columns: PaperColumns
    """For a new row. They name the very record that was meant, with which the row stays if a merge is undone."""
    warnings: tuple[str, ...] = ()
    """What the caller should be told about how the reference was understood."""


def find_record(reader: Reader, ref: PaperRef, argument: str = "paper_ref") -> tuple[int, int] | None:
    """Return the ids of the paper's kept record and of the record that was named, or None if it has no record."""
    found = named_records(reader, ref)
    if len(found) > 1:
        raise _ambiguous(reader, sorted(found), argument)
    if not found and ref.kind == "record":
        # A paper keeps its name when its record is withdrawn and another takes its place.
        query = "select kept_id, id from current_records where id in (select record_id from papers where paper_ref = ?)"
        found = reader.pairs(query, str(ref))
        if not found:
            raise UserError("invalid_paper_ref", f"This review has no {ref}. Take {argument} from screening_next.")
    return next(iter(found.items()), None)


def _ambiguous(reader: Reader, kept_ids: Sequence[int], argument: str) -> UserError:
    candidates = []
    for kept_id in kept_ids[:_PAPERS_NAMED_IN_A_MESSAGE]:
        record = members(reader, kept_id)[0]
        title = record["title"][:_TITLE_CHARACTERS_IN_A_MESSAGE]
        candidates.append(f"{record_ref(record['id'])} ({title})")
    return UserError(
        "ambiguous_paper_ref",
        f"{argument} fits {len(kept_ids)} papers: {'; '.join(candidates)}. Use one of these references. "
        "If they are one paper, run dedup_papers, or merge them with dedup_decide.",
    )


def find_paper_id(reader: Reader, ref: PaperRef) -> int:
    """Return the paper's id, or 0, which no row has, if nothing is recorded about it."""
    return _head_id(reader, ref, find_record(reader, ref))


def _head_id(reader: Reader, ref: PaperRef, record: tuple[int, int] | None) -> int:
    """Find the paper by its record if it has one, or else by its name."""
    select = "select coalesce(merged_into, id) from papers where"
    if record:
        kept_id, _ = record
        its_records = "select ?1 union select record_id from current_duplicates where kept_id = ?1"
        ids = reader.column(f"{select} record_id in ({its_records})", kept_id)
    elif ref.kind == "title":
        ids = reader.column(f"{select} id = ?", paper_by_title(reader, ref))
    else:
        ids = reader.column(f"{select} id in (select paper_id from paper_aliases where alias = ?)", ref.alias)
    return int(ids[0]) if ids else _NO_PAPER


def ensure_paper(writer: Writer, ref: PaperRef) -> Paper:
    """Return the paper that a reference names, and add it if nothing is recorded about it yet."""
    select = "select id as paper_id, paper_ref from papers where"
    record = find_record(writer, ref)
    head = writer.select_one(PaperColumns, f"{select} id = ?", _head_id(writer, ref, record))
    if record:
        _, record_id = record
        own = writer.select_one(PaperColumns, f"{select} record_id = ? order by id", record_id)
    else:
        record_id = None
        own = head
    if own is None:
        own = _add_paper(writer, ref, record_id, head)
    if head is None:
        head = own
    warnings = claim(writer, ref, own["paper_id"])
    return Paper(head["paper_id"], head["paper_ref"], own, tuple(warnings))


def _add_paper(writer: Writer, ref: PaperRef, record_id: int | None, head: PaperColumns | None) -> PaperColumns:
    name = ref
    if ref.kind == "record":
        records = writer.select(RecordRow, "select * from records where id = ?", record_id)
        name = PaperRef.parse(best_name(writer, records))
    merged_into = head["paper_id"] if head else None
    saved = writer.save("papers", {"paper_ref": str(name), "record_id": record_id, "merged_into": merged_into})
    writer.save("paper_aliases", {"alias": stored_alias(name), "paper_id": saved["id"]})
    return {"paper_id": saved["id"], "paper_ref": saved["paper_ref"]}


def with_all_names(reader: Reader, ref: PaperRef) -> PaperRef:
    """Add the names and authors of the paper's records to a reference, so that the library knows it by any of them.

    Its duplicates give only the kinds of name that the named record lacks.
    """
    found = find_record(reader, ref)
    if found is None:
        return ref
    kept_id, record_id = found
    records = members(reader, kept_id)
    record = next(row for row in records if row["id"] == record_id)
    names = names_of([record])
    own_kinds = {name.kind for name in names}
    names += [name for name in names_of(records) if name.kind not in own_kinds]
    forms = [replace(name, is_shared=_is_shared(reader, name, kept_id, record)) for name in names]
    authors = stored_list(record["authors"])
    return replace(ref, forms=tuple(forms), surnames=tuple(surnames(authors)))


class _PaperName(TypedDict):
    paper_ref: str
    current_record_id: int | None


def names_of_paper(reader: Reader, paper_id: int) -> PaperRef:
    """Return a paper's reference with all its names.

    It goes by the paper's own record where there is one, since its DOI may have come to fit several.
    """
    (paper,) = reader.select(
        _PaperName,
        """
        select paper_ref, (select r.id from current_records r where r.id = record_id) as current_record_id
        from papers where papers.id = ?
        """,
        paper_id,
    )
    if paper["current_record_id"]:
        ref = PaperRef("record", str(paper["current_record_id"]))
    else:
        ref = PaperRef.parse(paper["paper_ref"])
    try:
        return with_all_names(reader, ref)
    except UserError:
        return ref


def _is_shared(reader: Reader, name: PaperRef, kept_id: int, record: RecordRow) -> bool:
    """Return whether a plainly different paper has this name too. A duplicate that is yet to be merged is none."""
    for other_id in named_records(reader, name):
        if other_id != kept_id and not are_one_paper(record, members(reader, other_id)[0]):
            return True
    return False


class _PaperToLink(PaperRow):
    kept_id: int | None
    """None if the paper has no record, or only a withdrawn one."""


# The papers of the given records, and all those that have no current record.
_AFFECTED_PAPERS = """
    select id from papers where record_id is null
    union select id from papers where record_id in (select value from json_each(?))
    union select p.id from imports i cross join records r on import_id = i.id
        cross join papers p on record_id = r.id where i.retracted_at is not null
"""


def link_papers(writer: Writer, among: Collection[int] | None = None) -> None:
    """Tie each paper to its record, and merge the papers whose records are duplicates.

    Call it whenever the records or their duplicates have changed. `among` names the records, if only some have.
    """
    heads: dict[int, int] = {}
    for paper in _papers_to_link(writer, among):
        kept_id, record_id = _present_record(writer, paper)
        merged_into = None
        if kept_id in heads:
            merged_into = heads[kept_id]
        elif kept_id:
            heads[kept_id] = paper["id"]
        if record_id != paper["record_id"] or merged_into != paper["merged_into"]:
            writer.save("papers", {"record_id": record_id, "merged_into": merged_into}, paper)


def _papers_to_link(reader: Reader, among: Collection[int] | None) -> list[_PaperToLink]:
    select = "select papers.*, (select kept_id from current_records r where r.id = record_id) as kept_id from papers"
    if among is None:
        return reader.select(_PaperToLink, f"{select} order by 1")
    query = f"{select} where papers.id in ({_AFFECTED_PAPERS}) order by 1"
    return reader.select(_PaperToLink, query, json.dumps(list(among)))


def _present_record(reader: Reader, paper: _PaperToLink) -> tuple[int | None, int | None]:
    """Return the ids of a paper's kept record and of its own.

    They are looked for anew if the paper was named before its record came, or if its record was withdrawn.
    """
    if paper["kept_id"]:
        return paper["kept_id"], paper["record_id"]
    if paper["record_id"]:
        found = successors(reader, paper["record_id"])
    else:
        ref = with_known_signs(reader, PaperRef.parse(paper["paper_ref"]), paper["id"])
        found = named_records(reader, ref)
    if len(found) == 1:
        return found.popitem()
    return None, paper["record_id"]


class _UniqueKey(NamedTuple):
    """The columns for which a paper may have only one row. Two rows conflict if they differ in `value_column`."""

    kind: str
    table: str
    columns: tuple[str, ...]
    value_column: str


_DECISION_KEY = _UniqueKey("screening", "screening", ("stage", "reviewer"), "decision")
_KEYS = (
    _UniqueKey("study_link", "study_links", ("paper_ref",), "study"),
    # Two findings conflict whatever they say.
    *(_UniqueKey(name, kind.table, kind.key_columns, "id") for name, kind in KINDS.items()),
)


class _ConflictingRows(TypedDict):
    paper_ref: str
    ids: str


class _ConflictingDecisions(_ConflictingRows):
    stage: Stage
    reviewer: str
    decisions: str


def merge_conflicts(reader: Reader) -> list[MergeConflict]:
    """Return the rows that a merge has brought under one paper, and of which only one can stand."""
    conflicts = _decision_conflicts(reader)
    for key in _KEYS:
        for row in reader.select(_ConflictingRows, _conflict_query(key)):
            conflicts.append({"kind": key.kind, "paper_ref": row["paper_ref"], "ids": _ids(row)})
    return conflicts


def _decision_conflicts(reader: Reader) -> list[MergeConflict]:
    query = _conflict_query(_DECISION_KEY, "stage", "reviewer", "group_concat(decision) as decisions")
    return [
        {
            "kind": _DECISION_KEY.kind,
            "paper_ref": row["paper_ref"],
            "stage": row["stage"],
            "reviewer": row["reviewer"],
            "decisions": row["decisions"].split(","),
            "ids": _ids(row),
        }
        for row in reader.select(_ConflictingDecisions, query)
    ]


def _conflict_query(key: _UniqueKey, *more_columns: str) -> str:
    """Return a query that reads only the rows of merged papers, so that it stays fast as a review grows."""
    columns = ", ".join(["paper_ref", *more_columns, "group_concat(id) as ids"])
    return f"""
        select {columns} from current_{key.table}
        where id in (
            select t.id from ({JOINED}) p cross join {key.table} t on t.paper_id = p.id where t.retracted_at is null
        )
        group by paper_id, {", ".join(key.columns)} having count(distinct {key.value_column}) > 1
    """


def _ids(rows: _ConflictingRows) -> list[int]:
    return [int(row_id) for row_id in rows["ids"].split(",")]


def conflict_warnings(conflicts: list[MergeConflict]) -> list[str]:
    """Return one warning for all these conflicts, or none if there are none."""
    if not conflicts:
        return []
    papers = dict.fromkeys(conflict["paper_ref"] for conflict in conflicts[:_PAPERS_NAMED_IN_A_MESSAGE])
    named = ", ".join(papers)
    return [f"Merged papers have {len(conflicts)} conflict(s) between their rows: {named}. {HOW_TO_RESOLVE}"]


def titles(reader: Reader) -> dict[int, str]:
    """Return, by paper, the title that any reviewer last gave it, or else that of its record."""
    return _titles(reader, "true")


def title_of(reader: Reader, paper_id: int) -> str | None:
    """Return one paper's title as `titles` gives it, without reading the others."""
    return _titles(reader, "paper_id = ?", paper_id).get(paper_id)


def _titles(reader: Reader, condition: str, *parameters: object) -> dict[int, str]:
    of_records = reader.pairs(
        f"""
        select coalesce(merged_into, p.id) as paper_id, title from papers p join records r on r.id = record_id
        where title != '' and {condition} order by merged_into is null
        """,
        *parameters,
    )
    query = f"select paper_id, title from current_screening where title is not null and {condition} order by position"
    return of_records | reader.pairs(query, *parameters)
