"""The search log, and the count of what was removed before screening."""

import re
from dataclasses import asdict
from datetime import date

from citeproof.model.states import SourceKind
from citeproof.review.results import applying
from citeproof.rules.prisma import Flow, Removals, Search
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name


def record_search(
    file: ReviewFile, source: str, query: str, date_run: str, hits: int, source_kind: SourceKind | None = None
) -> Row:
    """The same source, query and date are one search, so a retried call cannot count twice.

    An import may have logged it without its query or date, which are then filled in.
    """
    warnings = date_warnings(date_run)
    key = {"source_key": normalize_name(source), "query": query, "date_run": date_run}
    with file.writing() as writer:
        row = earlier = writer.row(
            "select * from current_searches where source_key = ? and query in ('', ?) and date_run in ('', ?) "
            "order by query = '' or date_run = ''",
            *key.values(),
        )
        values = key | {"hits": hits, "source_kind": source_kind or (earlier["source_kind"] if earlier else "database")}
        cleared = []
        if row is None or not values.items() <= row.items():
            row = writer.record("searches", values if earlier else {"source": source} | values, earlier)
            if _screened_hits(row) != _screened_hits(earlier):
                cleared = clear_removals(writer)
        flow = Flow(searches(writer), None, [])
    return {
        "search_id": row["id"],
        "updated": earlier is not None,
        "source_kind": row["source_kind"],
        "records_identified": flow.main.identified,
        "records_by_source": flow.main.by_source(),
        "records_by_other_methods": flow.other.identified,
        "searches_recorded": flow.search_count,
        "warnings": warnings + cleared,
    }


def _screened_hits(search: Row | None) -> int | None:
    """What other methods find does not pass through deduplication."""
    return None if search is None or search["source_kind"] == "other" else int(search["hits"])


def date_warnings(date_run: str) -> list[str]:
    """Refuses what is no date."""
    return applying({f"date_run ({date_run}) is in the future. Check it.": _date(date_run) > date.today()})


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else "")
    except ValueError:
        raise UserError(
            "invalid_date_run", f"date_run must be a real date written as YYYY-MM-DD; got {text[:40]!r}."
        ) from None


def clear_removals(writer: Writer, why: str = "the searches changed") -> list[str]:
    """The count belonged to another set of records. Returns the warning, if there was a count."""
    row = writer.row("select * from current_dedup")
    if row is None:
        return []
    writer.retract("dedup", row, f"{why.capitalize()}.")
    return [
        f"The deduplication record ({row['duplicates_removed']} duplicates) was cleared, because {why}. "
        "Record it again with dedup_papers or prisma_record_dedup."
    ]


def record_removals(file: ReviewFile, removals: Removals) -> Row:
    with file.writing() as writer:
        return save_removals(writer, removals)


def save_removals(writer: Writer, removals: Removals) -> Row:
    flow = Flow(searches(writer), removals, [])
    if flow.to_screen < 0:
        what = "duplicates_removed" + " with the other removals" * (removals.total > removals.duplicates_removed)
        raise UserError(
            "invalid_duplicates_removed",
            f"{what} ({removals.total}) exceeds the {flow.main.identified} hits recorded from databases and "
            "registers. Log every search with prisma_record_search first.",
        )
    earlier = read_removals(writer)
    row = writer.record("dedup", asdict(removals), writer.row("select * from current_dedup"))
    dropped = earlier.total - earlier.duplicates_removed if earlier else 0
    cautions = {
        partial_warning(flow): not flow.is_deduplicated,
        f"This replaced a record that also had {dropped} removed by automation or for other reasons. If that still "
        "holds, give it again with prisma_record_dedup.": dropped and removals.total == removals.duplicates_removed,
    }
    return {
        "dedup_id": row["id"],
        **{name: value for name, value in asdict(removals).items() if name != "records_checked"},
        "records_identified": flow.main.identified,
        "records_after_dedup": flow.after_dedup,
        "records_to_screen": flow.to_screen,
        "warnings": applying(cautions),
    }


def partial_warning(flow: Flow) -> str:
    return (
        f"records_checked is {flow.removals.records_checked}, but the searches total {flow.main.identified} hits. "
        "Import every export, or give dedup_papers every record in one call, "
        "or record the whole count with prisma_record_dedup."
    )


def search_log(reader: Reader) -> list[Row]:
    return reader.rows(
        "select id as search_id, source, source_kind, query, date_run, hits, "
        "(select sum(records) from current_imports where search_id = s.id) as records_imported "
        "from current_searches s order by id"
    )


def searches(reader: Reader) -> list[Search]:
    return [Search(r["source"], r["source_kind"], r["hits"], r["records_imported"] or 0) for r in search_log(reader)]


def read_removals(reader: Reader) -> Removals | None:
    row = reader.row(f"select {', '.join(Removals.__dataclass_fields__)} from current_dedup")
    return Removals(**row) if row else None
