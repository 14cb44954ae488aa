"""The search log, and the count of what was removed before screening."""

import re
from dataclasses import asdict, fields
from datetime import date

from citeproof.model.identification import LoggedSearch, RemovalCounts, RemovalsResult, SearchResult
from citeproof.model.states import SourceKind
from citeproof.rules.prisma import Flow, Removals, Search
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof.store.rows import DedupRow, SearchRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

_QUERY_CHARACTERS_SHOWN = 200
_DATE_CHARACTERS_SHOWN = 40
# `date.fromisoformat` takes other forms too, such as 20240131.
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def record_search(
    file: ReviewFile, source: str, query: str, date_run: str, hits: int, source_kind: SourceKind | None = None
) -> SearchResult:
    """Log a search. The same source, query and date are one search, so a retried call cannot count twice.

    An import may have logged it without its query or date, which are then filled in.
    """
    warnings = date_warnings(date_run)
    source_key = normalize_name(source)
    with file.writing() as writer:
        earlier = _find_search(writer, source_key, query, date_run)
        if not source_kind:
            source_kind = earlier["source_kind"] if earlier else "database"
        values = {"query": query, "date_run": date_run, "hits": hits, "source_kind": source_kind}
        if earlier is None:
            search = writer.record_as(SearchRow, "searches", {"source": source, "source_key": source_key, **values})
        elif values.items() <= earlier.items():
            search = earlier
        else:
            search = writer.record_as(SearchRow, "searches", values, earlier)
        if _hits_to_deduplicate(search) != _hits_to_deduplicate(earlier):
            warnings += clear_removals(writer)
        flow = Flow(searches(writer), None, [])
    return {
        "search_id": search["id"],
        "updated": earlier is not None,
        "source_kind": search["source_kind"],
        "records_identified": flow.main.identified,
        "records_by_source": flow.main.by_source(),
        "records_by_other_methods": flow.other.identified,
        "searches_recorded": flow.search_count,
        "warnings": warnings,
    }


def _find_search(reader: Reader, source_key: str, query: str, date_run: str) -> SearchRow | None:
    """Return the search with this query and date, or else one that lacks them."""
    return reader.select_one(
        SearchRow,
        """
        select * from current_searches where source_key = ? and query in ('', ?) and date_run in ('', ?)
        order by query = '' or date_run = ''
        """,
        source_key,
        query,
        date_run,
    )


def _hits_to_deduplicate(search: SearchRow | None) -> int | None:
    """Return a search's hits, unless it is by other methods, whose finds do not pass through deduplication."""
    if search is None or search["source_kind"] == "other":
        return None
    return int(search["hits"])


def date_warnings(date_run: str) -> list[str]:
    """Warn of a date in the future, and refuse what is no date."""
    day = _parse_date(date_run)
    if day is None:
        shown = date_run[:_DATE_CHARACTERS_SHOWN]
        raise UserError("invalid_date_run", f"date_run must be a real date written as YYYY-MM-DD; got {shown!r}.")
    if day > date.today():
        return [f"date_run ({date_run}) is in the future. Check it."]
    return []


def _parse_date(text: str) -> date | None:
    if not _DATE.fullmatch(text):
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def clear_removals(writer: Writer, why: str = "the searches changed") -> list[str]:
    """Withdraw the count of removals, which belonged to another set of records. Return a warning if there was one."""
    row = _dedup_row(writer)
    if row is None:
        return []
    writer.retract("dedup", row, f"{why.capitalize()}.")
    return [
        f"The deduplication record ({row['duplicates_removed']} duplicates) was cleared, because {why}. "
        "Record it again with dedup_papers or prisma_record_dedup."
    ]


def record_removals(file: ReviewFile, removals: Removals) -> RemovalsResult:
    """Record what was removed before screening, in place of any earlier count."""
    with file.writing() as writer:
        return save_removals(writer, removals)


def save_removals(writer: Writer, removals: Removals) -> RemovalsResult:
    """Do as `record_removals` does, within a write that has begun."""
    flow = Flow(searches(writer), removals, [])
    if flow.to_screen < 0:
        raise _more_than_the_hits(removals, flow.main.identified)
    earlier = read_removals(writer)
    row = writer.record_as(DedupRow, "dedup", asdict(removals), _dedup_row(writer))
    warnings = []
    if not flow.is_deduplicated:
        warnings.append(partial_warning(flow))
    if earlier and _other_removals(earlier) and not _other_removals(removals):
        warnings.append(
            f"This replaced a record that also had {_other_removals(earlier)} removed by automation or for other "
            "reasons. If that still holds, give it again with prisma_record_dedup."
        )
    return {
        "dedup_id": row["id"],
        "duplicates_removed": removals.duplicates_removed,
        "method": removals.method,
        "removed_by_automation": removals.removed_by_automation,
        "removed_for_other_reasons": removals.removed_for_other_reasons,
        "records_identified": flow.main.identified,
        "records_after_dedup": flow.after_dedup,
        "records_to_screen": flow.to_screen,
        "warnings": warnings,
    }


def _dedup_row(reader: Reader) -> DedupRow | None:
    return reader.select_one(DedupRow, "select * from current_dedup")


def _other_removals(removals: Removals) -> int:
    """Count the records that were removed, but not as duplicates."""
    return removals.total - removals.duplicates_removed


def _more_than_the_hits(removals: Removals, hits: int) -> UserError:
    what = "duplicates_removed"
    if _other_removals(removals) > 0:
        what += " with the other removals"
    return UserError(
        "invalid_duplicates_removed",
        f"{what} ({removals.total}) exceeds the {hits} hits recorded from databases and registers. "
        "Log every search with prisma_record_search first.",
    )


def partial_warning(flow: Flow) -> str:
    """Return the warning that deduplication did not see every record that the searches found."""
    return (
        f"records_checked is {flow.removals.records_checked}, but the searches total {flow.main.identified} hits. "
        "Import every export, or give dedup_papers every record in one call, "
        "or record the whole count with prisma_record_dedup."
    )


def search_log(reader: Reader) -> list[LoggedSearch]:
    """Return every search in the order in which it was logged."""
    return reader.select(
        LoggedSearch,
        """
        select id as search_id, source, source_kind, query, date_run, hits,
            (select sum(records) from current_imports where search_id = s.id) as records_imported
        from current_searches s order by id
        """,
    )


def with_short_query(search: LoggedSearch) -> LoggedSearch:
    """Return a search with only the start of its query, which may run to pages."""
    return {**search, "query": search["query"][:_QUERY_CHARACTERS_SHOWN]}


def searches(reader: Reader) -> list[Search]:
    """Return the searches in the form that the PRISMA flow counts."""
    return [
        Search(search["source"], search["source_kind"], search["hits"], search["records_imported"] or 0)
        for search in search_log(reader)
    ]


def read_removals(reader: Reader) -> Removals | None:
    """Return what was removed before screening, or None if that is not recorded."""
    columns = ", ".join(field.name for field in fields(Removals))
    counts = reader.select_one(RemovalCounts, f"select {columns} from current_dedup")
    return Removals(**counts) if counts else None
