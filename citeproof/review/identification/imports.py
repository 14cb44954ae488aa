"""Take search exports into the review, and tie each to its search."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from citeproof.importers import MAX_RECORDS, Export, Reference, too_many
from citeproof.model.states import SourceKind
from citeproof.review.identification.dedup_imported import carry_over
from citeproof.review.identification.searches import clear_removals, date_warnings, read_removals, search_log
from citeproof.review.papers import conflict_warnings, link_papers, merge_conflicts
from citeproof.review.records import members
from citeproof.review.results import Cap, applying
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

ZOTERO = "zotero"


@dataclass(frozen=True)
class Origin:
    """The search that the records came from. A blank query or date is not known."""

    source: str
    query: str = ""
    date_run: str = ""
    source_kind: SourceKind | None = None


def import_records(file: ReviewFile, origin: Origin, exports: Sequence[tuple[str, Export]]) -> Row:
    """All or nothing. Each export comes with its name."""
    if sum(len(export.references) for _, export in exports) > MAX_RECORDS:
        raise too_many()
    warnings = date_warnings(origin.date_run) if origin.date_run else []
    with file.writing() as writer:
        new, files = _unseen(writer, exports)
        count = sum(len(export.references) for _, export in new.values())
        search = None
        if count:
            search, changes = _take_in(writer, origin, new, files, count)
            warnings += changes
        (total,) = writer.column("select count(*) from current_records")
    for shown, (name, export) in zip(files, exports, strict=True):
        repeated = [f"{name} is in the review already, so nothing was added."] * shown["already_imported"]
        warnings += repeated or [f"{name}: {warning}" for warning in export.warnings]
    cap = Cap()
    return {
        "imported": count,
        "files": cap(files),
        "search": search,
        "records_in_review": total,
        "warnings": cap(warnings),
        "truncated": cap.truncated,
        "next_step": "Import every other export, then call dedup_papers with only the review_id.",
    }


def _unseen(reader: Reader, exports: Sequence[tuple[str, Export]]) -> tuple[dict[int, tuple[str, Export]], list[Row]]:
    """By position. A collection grows, so there it is each item that is taken only once."""
    seen, new, files = set(reader.column("select sha256 from current_imports")), dict[int, tuple[str, Export]](), []
    for position, (name, export) in enumerate(exports):
        references = export.references
        if export.format == ZOTERO:
            own = "select id from current_imports where format = ? and name = ?"
            query = f"select accession from records where import_id in ({own})"
            known = set(reader.column(query, ZOTERO, name))
            references = [reference for reference in references if reference.accession not in known]
        elif export.sha256 in seen:
            references = []
        seen.add(export.sha256)
        new |= {position: (name, replace(export, references=references))} if references else {}
        counts = {"records": len(export.references), "imported": len(references), "already_imported": not references}
        files.append({"name": name, "format": export.format, "import_id": None, **counts})
    return new, files


def _take_in(
    writer: Writer, origin: Origin, new: dict[int, tuple[str, Export]], files: list[Row], count: int
) -> tuple[Row, list[str]]:
    earlier = _logged_search(writer, origin, count)
    values = {name: value for name, value in asdict(origin).items() if value and (not earlier or not earlier[name])}
    sets_hits = earlier is None or _has_counted_hits(writer, earlier)
    values |= {"hits": count + (earlier["hits"] if earlier else 0)} if sets_hits else {}
    if earlier is None:
        values = {
            "query": "",
            "date_run": "",
            "source_kind": "database",
            "source_key": normalize_name(origin.source),
        } | values
    search = writer.record("searches", values, earlier) if values or earlier is None else earlier
    (first_id,) = writer.column("select coalesce(max(id), 0) + 1 from records")
    for position, (name, export) in new.items():
        facts = {"name": name, "format": export.format, "sha256": export.sha256, "records": len(export.references)}
        saved = writer.add_records(
            {"search_id": search["id"], "sets_hits": sets_hits, **facts}, map(_row, export.references)
        )
        files[position]["import_id"] = saved["id"]
    carry_over(writer, first_id)
    link_papers(writer)
    # A count from another program still holds when its deduplicated file is imported against the logged hits.
    removals = read_removals(writer)
    is_outdated = removals and (
        removals.records_checked is not None or (sets_hits and search["source_kind"] != "other")
    )
    logged = next(row for row in search_log(writer) if row["search_id"] == search["id"])
    cautions = {
        f"The search is logged with {logged['hits']} hits, but {logged['records_imported']} records are imported. "
        "Import the rest, or correct the hits with prisma_record_search.": logged["hits"] != logged["records_imported"],
        "The search's query or date is not known. Add them with prisma_record_search, under the same source.": (
            not search["query"] or not search["date_run"]
        ),
        "No query was given, so the records were added to the hits of this source's logged search. If they are from "
        "another, retract this import and give its query.": sets_hits and search["query"] and not origin.query,
        f"The search is logged as {search['source_kind']}. Change that with prisma_record_search.": (
            origin.source_kind not in (None, search["source_kind"])
        ),
    }
    warnings = (
        applying(cautions)
        + (clear_removals(writer) if is_outdated else [])
        + conflict_warnings(merge_conflicts(writer))
    )
    return logged | {"query": logged["query"][:200], "logged_now": earlier is None}, warnings


def _logged_search(reader: Reader, origin: Origin, count: int) -> Row | None:
    """The one that all that is given fits, or of several the one that lacks just so many records."""
    rows = reader.rows(
        """
        select *, hits - (select total(records) from current_imports where search_id = s.id) as lacking
        from current_searches s
        where source_key = ?1 and (?2 = '' or query in ('', ?2)) and (?3 = '' or date_run in ('', ?3))
        """,
        normalize_name(origin.source),
        origin.query,
        origin.date_run,
    )
    exact = [row for row in rows if (row["query"], row["date_run"]) == (origin.query, origin.date_run)]
    for fitting in (
        exact,
        rows,
        [row for row in rows if row["lacking"] == count],
        [row for row in rows if row["lacking"] > 0],
    ):
        if len(fitting) == 1:
            return fitting[0]
    if rows:
        raise UserError(
            "ambiguous_search",
            f"{len(rows)} searches of this source are logged. Give the query and the date of the one that is meant.",
        )
    return None


def _has_counted_hits(reader: Reader, search: Row) -> bool:
    """Whether its hits are nobody's statement, but the count of what was imported. Databases export in batches."""
    (counted,) = reader.column(
        "select sum(records) from current_imports where search_id = ? and sets_hits", search["id"]
    )
    return bool(counted == search["hits"])


def _row(reference: Reference) -> Row:
    title = PaperRef.of_title(reference.title, reference.year)
    return {name: getattr(reference, name) for name in Reference.__slots__} | {
        "title_alias": title.alias if title else ""
    }


def after_withdrawal(writer: Writer, kind: str, row: Row) -> list[str]:
    """A search takes its imports along, and an import the hits that it logged. Decisions pass to a duplicate."""
    if kind == "search":
        for own in writer.rows("select * from current_imports where search_id = ?", row["id"]):
            writer.retract("imports", own, "Its search was retracted.")
    elif row["sets_hits"] and (search := writer.row("select * from current_searches where id = ?", row["search_id"])):
        left = {"hits": search["hits"] - row["records"]}
        if not left["hits"]:
            writer.retract("searches", search, "Its import was retracted.")
        elif _has_counted_hits(writer, search | left):
            writer.record("searches", left, search)
    gone = "not in (select id from current_records)"
    for paper in writer.rows(f"select * from papers where record_id is not null and record_id {gone}"):
        kept = writer.column("select kept_id from current_duplicates where record_id = ?", paper["record_id"])
        for survivor in members(writer, (kept or [paper["record_id"]])[0])[:1]:
            writer.save("papers", {"record_id": survivor["id"]}, paper)
    for link in writer.rows(f"select * from current_duplicates where record_id {gone} or kept_id {gone}"):
        writer.retract("duplicates", link, "One of its records was retracted.")
    link_papers(writer)
    return clear_removals(writer) if kind == "import" or row["source_kind"] != "other" else []


def import_log(reader: Reader) -> list[Row]:
    return reader.rows(
        "select id as import_id, search_id, name, format, records, sha256, updated_at from current_imports order by id"
    )
