"""The papers of a review. Every row refers to a paper by its id, so that its names can be joined later.

An imported record gets a paper when something is first recorded about it. Papers whose records are duplicates are
linked by `merged_into`, which the `current_` views follow. No row is moved, so a merge can be undone.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from citeproof.review.records import are_one_paper, best_name, members, named_records, names_of, successors
from citeproof.rules.names import surnames
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, Writer, stored_list
from citeproof_shared.errors import UserError

_CANDIDATES_SHOWN = 10
# Where a paper may have one row only. Two decisions or studies clash only if they differ.
_KEYS = {
    "screening": ("screening", "stage, reviewer", "decision"),
    "study_link": ("study_links", "paper_ref", "study"),
    "evidence": ("evidence", "result_key", "id"),
    "claim": ("claims", "claim_key", "id"),
    "rob": ("risk_of_bias", "outcome_key, domain", "id"),
}
JOINED = """
    select id, merged_into as head from papers where merged_into is not null
    union select merged_into, merged_into from papers where merged_into is not null
"""
"""The papers that share their rows with another, each with the one that they show under."""
HOW_TO_RESOLVE = "Withdraw one row of each with record_retract, record the decision anew, or split with dedup_decide."


@dataclass(frozen=True)
class Paper:
    id: int
    ref: str
    """These two are as the `current_` views show them."""
    columns: Row
    """For a new row. They name the very record that was meant, with which the row stays if a merge is undone."""


def find_record(reader: Reader, ref: PaperRef, argument: str = "paper_ref") -> tuple[int, int] | None:
    """The kept record of the paper that is meant, and the one that was named."""
    found = named_records(reader, ref)
    if len(found) > 1:
        shown = (members(reader, kept)[0] for kept in sorted(found)[:_CANDIDATES_SHOWN])
        listed = "; ".join(f"record:{row['id']} ({row['title'][:80]})" for row in shown)
        raise UserError(
            "ambiguous_paper_ref",
            f"{argument} fits {len(found)} papers: {listed}. Use one of these references. If they are one paper, "
            "run dedup_papers, or merge them with dedup_decide.",
        )
    if not found and ref.kind == "record":
        # A paper keeps its name when its record is withdrawn and another takes its place.
        query = "select kept_id, id from current_records where id in (select record_id from papers where paper_ref = ?)"
        found = reader.pairs(query, str(ref))
    if not found and ref.kind == "record":
        raise UserError("invalid_paper_ref", f"This review has no {ref}. Take {argument} from screening_next.")
    return next(iter(found.items()), None)


def find_paper_id(reader: Reader, ref: PaperRef) -> int:
    """0, which no row has, for a paper that nothing is recorded about."""
    return _paper_id(reader, ref, find_record(reader, ref))


def _paper_id(reader: Reader, ref: PaperRef, record: tuple[int, int] | None) -> int:
    own = "select coalesce(merged_into, id) from papers where"
    if record:
        query = "record_id in (select ?1 union select record_id from current_duplicates where kept_id = ?1)"
        ids = reader.column(f"{own} {query}", record[0])
    else:
        ids = reader.column(f"{own} id in (select paper_id from paper_aliases where alias = ?)", ref.alias)
    return int(ids[0]) if ids else 0


def ensure_paper(writer: Writer, ref: PaperRef) -> Paper:
    record = find_record(writer, ref)
    head = writer.row("select * from papers where id = ?", _paper_id(writer, ref, record))
    record_id = record[1] if record else None
    own = writer.row("select * from papers where record_id = ? order by id", record_id) if record_id else head
    if own is None:
        named = writer.rows("select * from records where id = ?", record_id)
        name = PaperRef.parse(best_name(writer, named)) if ref.kind == "record" else ref
        own = writer.save(
            "papers", {"paper_ref": str(name), "record_id": record_id, "merged_into": head and head["id"]}
        )
        writer.save("paper_aliases", {"alias": name.alias, "paper_id": own["id"]})
    head = head or own
    return Paper(head["id"], head["paper_ref"], {"paper_id": own["id"], "paper_ref": own["paper_ref"]})


def with_all_names(reader: Reader, ref: PaperRef) -> PaperRef:
    """So that the library knows the paper by any name. Its duplicates give only the kinds that its record lacks."""
    if (record := find_record(reader, ref)) is None:
        return ref
    records = members(reader, record[0])
    named = next(row for row in records if row["id"] == record[1])
    own = names_of([named])
    names = own + [name for name in names_of(records) if name.kind not in {form.kind for form in own}]
    forms = tuple(replace(name, is_shared=_is_shared(reader, name, record[0], named)) for name in names)
    return replace(ref, forms=forms, surnames=tuple(surnames(stored_list(named["authors"]))))


def names_of_paper(reader: Reader, paper_id: int) -> PaperRef:
    """By its own record where it has one, since its DOI may have come to fit several."""
    own_record = "(select r.id from current_records r where r.id = record_id) as id"
    (paper,) = reader.rows(f"select paper_ref, {own_record} from papers where papers.id = ?", paper_id)
    ref = PaperRef("record", str(paper["id"])) if paper["id"] else PaperRef.parse(paper["paper_ref"])
    try:
        return with_all_names(reader, ref)
    except UserError:
        return ref


def _is_shared(reader: Reader, name: PaperRef, kept_id: int, record: Row) -> bool:
    """With a paper that is plainly another, not with a duplicate that has yet to be merged."""
    others = (members(reader, kept)[0] for kept in named_records(reader, name) if kept != kept_id)
    return any(not are_one_paper(record, other) for other in others)


def link_papers(writer: Writer, among: Collection[int] | None = None) -> None:
    """Call it whenever the records or their duplicates have changed; with `among`, only those of these records."""
    affected = """
        where papers.id in (
            select id from papers where record_id is null
            union select id from papers where record_id in (select value from json_each(?))
            union select p.id from imports i cross join records r on import_id = i.id
                cross join papers p on record_id = r.id where i.retracted_at is not null
        )
    """
    papers = writer.rows(
        "select papers.*, (select kept_id from current_records r where r.id = record_id) as kept_id from papers "
        f"{'' if among is None else affected} order by 1",
        *([] if among is None else [str(list(among))]),
    )
    heads: dict[int, int] = {}
    for paper in papers:
        kept_id, record_id = (paper["kept_id"], paper["record_id"]) if paper["kept_id"] else _found_again(writer, paper)
        head = heads.setdefault(kept_id, paper["id"]) if kept_id else paper["id"]
        links = {"record_id": record_id, "merged_into": None if head == paper["id"] else head}
        if not links.items() <= paper.items():
            writer.save("papers", links, paper)


def _found_again(reader: Reader, paper: Row) -> tuple[int, int | None]:
    """The kept and the own record of a paper that was named before its record came, or whose record was withdrawn."""
    if paper["record_id"]:
        found = successors(reader, paper["record_id"])
    else:
        found = named_records(reader, PaperRef.parse(paper["paper_ref"]))
    return next(iter(found.items())) if len(found) == 1 else (0, paper["record_id"])


def merge_conflicts(reader: Reader) -> list[Row]:
    """Rows that a merge has brought under one paper, and of which only one can stand."""
    conflicts = []
    for kind, (table, key, value) in _KEYS.items():
        shown = "stage, reviewer, group_concat(decision) as decisions," if kind == "screening" else ""
        for row in reader.rows(
            f"select paper_ref, {shown} group_concat(id) as ids from current_{table} "
            f"where id in (select t.id from ({JOINED}) p cross join {table} t on t.paper_id = p.id "
            "where t.retracted_at is null) "
            f"group by paper_id, {key} having count(distinct {value}) > 1"
        ):
            lists = {"ids": list(map(int, row["ids"].split(",")))}
            conflicts.append(
                {"kind": kind} | row | lists | ({"decisions": row["decisions"].split(",")} if shown else {})
            )
    return conflicts


def conflict_warnings(conflicts: list[Row]) -> list[str]:
    named = ", ".join(dict.fromkeys(conflict["paper_ref"] for conflict in conflicts[:_CANDIDATES_SHOWN]))
    return [f"Merged papers have {len(conflicts)} conflict(s) between their rows: {named}. {HOW_TO_RESOLVE}"] * bool(
        conflicts
    )


def titles(reader: Reader) -> dict[int, str]:
    """The title that was last given for each paper, by any reviewer, or else its record's."""
    recorded = (
        "select coalesce(merged_into, p.id), title from papers p join records r on r.id = record_id "
        "where title != '' order by merged_into is null"
    )
    given = "select paper_id, title from current_screening where title is not null order by position"
    return reader.pairs(recorded) | reader.pairs(given)
