"""Take search exports into the review, and tie each to its search."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from citeproof.importers import MAX_RECORDS, Export, Reference, too_many
from citeproof.model.identification import ImportedFile, ImportResult, LoggedImport, LoggedSearch, SearchOfImport
from citeproof.model.states import SourceKind
from citeproof.review.identification.dedup_imported import carry_over
from citeproof.review.identification.searches import (
    clear_removals,
    date_warnings,
    read_removals,
    search_log,
    with_short_query,
)
from citeproof.review.papers import conflict_warnings, link_papers, merge_conflicts
from citeproof.review.records import members
from citeproof.review.results import Cap
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof.store.rows import DuplicateRow, ImportRow, PaperRow, SearchRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

ZOTERO = "zotero"
"""The format of an import that is a Zotero collection."""

_IS_WITHDRAWN = "not in (select id from current_records)"


@dataclass(frozen=True)
class Origin:
    """The search that the records came from. A blank query or date is not known."""

    source: str
    query: str = ""
    date_run: str = ""
    source_kind: SourceKind | None = None


@dataclass
class _Incoming:
    """An export, with those of its references that the review lacks. It gets an id once they are saved."""

    name: str
    export: Export
    new_references: Sequence[Reference]
    import_id: int | None = None

    def summary(self) -> ImportedFile:
        return {
            "name": self.name,
            "format": self.export.format,
            "import_id": self.import_id,
            "records": len(self.export.references),
            "imported": len(self.new_references),
            "already_imported": not self.new_references,
            "columns_used": self.export.columns_used,
            "columns_not_used": self.export.columns_not_used,
        }

    def warnings(self) -> list[str]:
        if not self.new_references:
            return [f"{self.name} is in the review already, so nothing was added."]
        return [f"{self.name}: {warning}" for warning in self.export.warnings]


def import_records(file: ReviewFile, origin: Origin, exports: Sequence[tuple[str, Export]]) -> ImportResult:
    """Import exports, each with its name, as the records of one search. It is all or nothing."""
    if sum(len(export.references) for _, export in exports) > MAX_RECORDS:
        raise too_many()
    warnings = date_warnings(origin.date_run) if origin.date_run else []
    with file.writing() as writer:
        incoming = _find_new_references(writer, exports)
        count = sum(len(item.new_references) for item in incoming)
        search = None
        if count:
            search, search_warnings = _save(writer, origin, incoming, count)
            warnings += search_warnings
        (total,) = writer.column("select count(*) from current_records")
    for item in incoming:
        warnings += item.warnings()
    cap = Cap()
    return {
        "imported": count,
        "files": cap([item.summary() for item in incoming]),
        "search": search,
        "records_in_review": total,
        "warnings": cap(warnings),
        "truncated": cap.truncated,
        "next_step": "Import every other export, then call dedup_papers with only the review_id.",
    }


def _find_new_references(reader: Reader, exports: Sequence[tuple[str, Export]]) -> list[_Incoming]:
    """Take each file only once. A collection grows, so there it is each item that is taken only once."""
    seen_hashes = set(reader.column("select sha256 from current_imports"))
    incoming = []
    for name, export in exports:
        new: Sequence[Reference]
        if export.format == ZOTERO:
            seen_items = _imported_items(reader, name)
            new = [reference for reference in export.references if reference.accession not in seen_items]
        elif export.sha256 in seen_hashes:
            new = []
        else:
            new = export.references
        seen_hashes.add(export.sha256)
        incoming.append(_Incoming(name, export, new))
    return incoming


def _imported_items(reader: Reader, collection: str) -> set[str]:
    """Return the keys of the Zotero items that were imported from a collection."""
    its_imports = "select id from current_imports where format = ? and name = ?"
    return set(reader.column(f"select accession from records where import_id in ({its_imports})", ZOTERO, collection))


def _save(
    writer: Writer, origin: Origin, incoming: Sequence[_Incoming], count: int
) -> tuple[SearchOfImport, list[str]]:
    """Save the new references, of which there are `count`. Return their search, and warnings."""
    earlier = _find_search(writer, origin, count)
    sets_hits = earlier is None or _hits_are_counted(writer, earlier["id"], earlier["hits"])
    search = _log_search(writer, origin, earlier, count if sets_hits else 0)
    (first_new_id,) = writer.column("select coalesce(max(id), 0) + 1 from records")
    for item in incoming:
        if item.new_references:
            item.import_id = _save_import(writer, item, search["id"], sets_hits)
    carry_over(writer, first_new_id)
    link_papers(writer)
    logged = next(entry for entry in search_log(writer) if entry["search_id"] == search["id"])
    warnings = _search_warnings(logged, origin, sets_hits)
    if _outdates_removals(writer, search, sets_hits):
        warnings += clear_removals(writer)
    warnings += conflict_warnings(merge_conflicts(writer))
    return {**with_short_query(logged), "logged_now": earlier is None}, warnings


class _CandidateSearch(SearchRow):
    lacking: float
    """How many of its hits are not imported."""


def _find_search(reader: Reader, origin: Origin, count: int) -> SearchRow | None:
    """Return the logged search that fits all that is given, or of several the one that lacks just so many records."""
    candidates = reader.select(
        _CandidateSearch,
        """
        select *, hits - (select total(records) from current_imports where search_id = s.id) as lacking
        from current_searches s
        where source_key = ?1 and (?2 = '' or query in ('', ?2)) and (?3 = '' or date_run in ('', ?3))
        """,
        normalize_name(origin.source),
        origin.query,
        origin.date_run,
    )
    if not candidates:
        return None
    exact = [row for row in candidates if row["query"] == origin.query and row["date_run"] == origin.date_run]
    lacking_these = [row for row in candidates if row["lacking"] == count]
    lacking_any = [row for row in candidates if row["lacking"] > 0]
    for fitting in (exact, candidates, lacking_these, lacking_any):
        if len(fitting) == 1:
            return fitting[0]
    raise UserError(
        "ambiguous_search",
        f"{len(candidates)} searches of this source are logged. Give the query and the date of the one that is meant.",
    )


def _hits_are_counted(reader: Reader, search_id: int, hits: int) -> bool:
    """Return whether a search's hits are nobody's statement, but the count of what was imported.

    Databases export in batches, so each further import then adds to them.
    """
    (imported,) = reader.column("select sum(records) from current_imports where search_id = ? and sets_hits", search_id)
    return bool(imported == hits)


def _log_search(writer: Writer, origin: Origin, earlier: SearchRow | None, more_hits: int) -> SearchRow:
    """Log a new search, or fill in what an earlier one lacks and add to its hits."""
    given = {name: value for name, value in asdict(origin).items() if value}
    if earlier is None:
        defaults = {"query": "", "date_run": "", "source_kind": "database"}
        values = {**defaults, **given, "source_key": normalize_name(origin.source), "hits": more_hits}
        return writer.record_as(SearchRow, "searches", values)
    changes = {name: value for name, value in given.items() if not earlier.get(name)}
    if more_hits:
        changes["hits"] = earlier["hits"] + more_hits
    if not changes:
        return earlier
    return writer.record_as(SearchRow, "searches", changes, earlier)


def _save_import(writer: Writer, item: _Incoming, search_id: int, sets_hits: bool) -> int:
    """Save an export's new references, and return the import's id."""
    values = {
        "search_id": search_id,
        "sets_hits": sets_hits,
        "name": item.name,
        "format": item.export.format,
        "sha256": item.export.sha256,
        "records": len(item.new_references),
    }
    saved = writer.add_records(values, map(_record_columns, item.new_references))
    return int(saved["id"])


def _record_columns(reference: Reference) -> dict[str, object]:
    columns = {name: getattr(reference, name) for name in Reference.__slots__}
    title = PaperRef.of_title(reference.title, reference.year)
    columns["title_alias"] = title.alias if title else ""
    return columns


def _search_warnings(search: LoggedSearch, origin: Origin, sets_hits: bool) -> list[str]:
    warnings = []
    if search["hits"] != search["records_imported"]:
        warnings.append(
            f"The search is logged with {search['hits']} hits, but {search['records_imported']} records are imported. "
            "Import the rest, or correct the hits with prisma_record_search."
        )
    if not search["query"] or not search["date_run"]:
        warnings.append(
            "The search's query or date is not known. Add them with prisma_record_search, under the same source."
        )
    if sets_hits and search["query"] and not origin.query:
        warnings.append(
            "No query was given, so the records were added to the hits of this source's logged search. "
            "If they are from another, retract this import and give its query."
        )
    if origin.source_kind not in (None, search["source_kind"]):
        warnings.append(f"The search is logged as {search['source_kind']}. Change that with prisma_record_search.")
    return warnings


def _outdates_removals(reader: Reader, search: SearchRow, sets_hits: bool) -> bool:
    """Return whether an import for this search makes the recorded count of removals wrong.

    A count from another program still holds when its deduplicated file is imported against the logged hits.
    """
    removals = read_removals(reader)
    if removals is None:
        return False
    is_from_another_program = removals.records_checked is None
    if is_from_another_program:
        return sets_hits and search["source_kind"] != "other"
    return True


def after_withdrawal(writer: Writer, kind: str, row: Mapping[str, object]) -> list[str]:
    """Follow up the retraction of a search or an import, and return warnings.

    A search takes its imports along, and an import the hits that it logged. Decisions pass to a duplicate.
    """
    if kind == "search":
        for its_import in writer.select(ImportRow, "select * from current_imports where search_id = ?", row["id"]):
            writer.retract("imports", its_import, "Its search was retracted.")
    else:
        (withdrawn,) = writer.select(ImportRow, "select * from imports where id = ?", row["id"])
        _take_back_hits(writer, withdrawn)
    _move_papers_to_duplicates(writer)
    broken_links = f"select * from current_duplicates where record_id {_IS_WITHDRAWN} or kept_id {_IS_WITHDRAWN}"
    for link in writer.select(DuplicateRow, broken_links):
        writer.retract("duplicates", link, "One of its records was retracted.")
    link_papers(writer)
    if kind == "search" and row["source_kind"] == "other":
        return []
    return clear_removals(writer)


def _take_back_hits(writer: Writer, withdrawn: ImportRow) -> None:
    """Take the hits that an import logged from its search, and retract the search if it has no others."""
    if not withdrawn["sets_hits"]:
        return
    search = writer.select_one(SearchRow, "select * from current_searches where id = ?", withdrawn["search_id"])
    if search is None:
        return
    hits_left = search["hits"] - withdrawn["records"]
    if not hits_left:
        writer.retract("searches", search, "Its import was retracted.")
    elif _hits_are_counted(writer, search["id"], hits_left):
        writer.record("searches", {"hits": hits_left}, search)


def _move_papers_to_duplicates(writer: Writer) -> None:
    """Tie each paper whose record was withdrawn to a duplicate of that record, if one is left."""
    query = f"select * from papers where record_id is not null and record_id {_IS_WITHDRAWN}"
    for paper in writer.select(PaperRow, query):
        kept_ids = writer.column("select kept_id from current_duplicates where record_id = ?", paper["record_id"])
        kept_id = kept_ids[0] if kept_ids else paper["record_id"]
        survivors = members(writer, kept_id) if kept_id else []
        if survivors:
            writer.save("papers", {"record_id": survivors[0]["id"]}, paper)


def import_log(reader: Reader) -> list[LoggedImport]:
    """Return every import, oldest first."""
    columns = "id as import_id, search_id, name, format, records, sha256, updated_at"
    return reader.select(LoggedImport, f"select {columns} from current_imports order by id")
