"""The evidence table. Every form of it tells a quote proved in the library from one checked against supplied text."""

from typing import Literal

from citeproof.formats.tables import csv_table, markdown_table
from citeproof.store.history import Row

TableFormat = Literal["markdown", "csv", "json"]

HEADER = (
    *("Study", "Design", "N", "Population", "Intervention", "Comparator"),
    *("Outcome", "Effect", "Source quote", "Checks"),
)
_CSV_COLUMNS = (
    *("paper_ref", "study_design", "sample_size", "population", "intervention", "comparator", "outcome"),
    *("result_label", "timepoint", "effect_measure", "effect_estimate", "ci_lower", "ci_upper", "ci_level"),
    *("quote", "quote_verified", "numbers_not_in_quote", "signs_inferred", "source_kind"),
    *("attachment_key", "page", "page_label", "section", "zotero_url", "identity", "notes"),
    *("quote_warnings", "study", "evidence_id", "model_read"),
)


def render(rows: list[Row], table_format: TableFormat) -> str | list[Row]:
    if table_format == "json":
        return rows
    if table_format == "csv":
        return csv_table(_CSV_COLUMNS, map(_csv_row, rows))
    return markdown_table(HEADER, map(cells, rows))


def _csv_row(row: Row) -> list[object]:
    source = row["source"] or {}
    flat = row | source | {"source_kind": source.get("kind"), "quote_verified": str(row["quote_verified"]).lower()}
    flat["model_read"] = str(bool(source.get("model_read"))).lower()
    return ["; ".join(value) if isinstance(value := flat.get(name), list) else value for name in _CSV_COLUMNS]


def cells(row: Row) -> list[object]:
    detail = "; ".join(dict.fromkeys(row[name] for name in ("result_label", "timepoint") if row[name]))
    study = row["paper_ref"] if row["study"] in (None, row["paper_ref"]) else f"{row['study']} ({row['paper_ref']})"
    described = [study, *(row[name] for name in _CSV_COLUMNS[1:6])]
    return [*described, row["outcome"] + (f" ({detail})" if detail else ""), row["effect"], row["quote"], checks(row)]


def proof_summary(row: Row) -> str:
    """Such as `quote verified (library, p. 12)`."""
    source, verified = row["source"], row["quote_verified"]
    if source is None:
        return "no quote"
    where = "supplied text only" if source["kind"] == "supplied" else "library"
    page = f", p. {source['page_label']}" if verified and source["kind"] == "library" else ""
    found = [f"quote {'verified' if verified else 'NOT verified'} ({where}{page})"]
    if source.get("identity") in ("unconfirmed", "mismatch"):
        found.append(f"identity {source['identity']}")
    return "; ".join([*found, *(f"warning: {text}" for text in row["quote_warnings"] if source["kind"] == "library")])


def checks(row: Row) -> str:
    found = [proof_summary(row)]
    if row["numbers_not_in_quote"]:
        found.append(f"numbers not in quote: {', '.join(row['numbers_not_in_quote'])}")
    if row["signs_inferred"]:
        found.append(f"signs inferred: {', '.join(row['signs_inferred'])}")
    return "; ".join(found)
