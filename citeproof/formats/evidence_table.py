"""The evidence table. Every form of it tells a quote proved in the library from one checked against supplied text."""

from citeproof.formats.tables import csv_table, markdown_table
from citeproof.model.findings import ShownEvidence, TableFormat
from citeproof.model.flags import flag_codes, flag_labels
from citeproof.model.proofs import ShownFinding

HEADER = (
    "Study",
    "Design",
    "N",
    "Population",
    "Intervention",
    "Comparator",
    "Outcome",
    "Effect",
    "Source quote",
    "Checks",
)
_CSV_COLUMNS = (
    "paper_ref",
    "study_design",
    "sample_size",
    "population",
    "intervention",
    "comparator",
    "outcome",
    "result_label",
    "timepoint",
    "effect_measure",
    "effect_estimate",
    "ci_lower",
    "ci_upper",
    "ci_level",
    "quote",
    "quote_verified",
    "numbers_not_in_quote",
    "signs_inferred",
    "source_kind",
    "attachment_key",
    "page",
    "page_label",
    "section",
    "zotero_url",
    "identity",
    "notes",
    "quote_warnings",
    "study",
    "evidence_id",
    "model_read",
    "needs_checking",
    "flags",
)


def render(rows: list[ShownEvidence], table_format: TableFormat) -> str | list[ShownEvidence]:
    """Return the table as text, or for the format `json` the rows themselves."""
    if table_format == "json":
        return rows
    if table_format == "csv":
        return csv_table(_CSV_COLUMNS, map(_csv_row, rows))
    return markdown_table(HEADER, map(cells, rows))


def _csv_row(row: ShownEvidence) -> list[object]:
    source: dict[str, object] = {**row["source"]} if row["source"] else {}
    fields: dict[str, object] = {
        **row,
        **source,
        "source_kind": source.get("kind"),
        "quote_verified": str(row["quote_verified"]).lower(),
        "model_read": str(bool(source.get("model_read"))).lower(),
        "needs_checking": str(row["needs_checking"]).lower(),
        "flags": flag_codes(row["flags"]),
    }
    values = [fields.get(column) for column in _CSV_COLUMNS]
    return ["; ".join(value) if isinstance(value, list) else value for value in values]


def cells(row: ShownEvidence) -> list[object]:
    """Return the row's cells under `HEADER`."""
    study = row["paper_ref"]
    if row["study"] not in (None, study):
        study = f"{row['study']} ({study})"
    outcome = row["outcome"]
    if details := result_details(row):
        outcome += f" ({'; '.join(details)})"
    return [
        study,
        row["study_design"],
        row["sample_size"],
        row["population"],
        row["intervention"],
        row["comparator"],
        outcome,
        row["effect"],
        row["quote"],
        checks(row),
    ]


def result_details(row: ShownEvidence) -> list[str]:
    """Return the label and the time point that tell a result from others of its outcome."""
    details = [detail for detail in (row["result_label"], row["timepoint"]) if detail]
    return list(dict.fromkeys(details))


def proof_summary(row: ShownFinding) -> str:
    """Sum up the checks of any finding, such as `quote verified (library, p. 12)`."""
    return "; ".join(_describe_proof(row) + _describe_flags(row))


def checks(row: ShownEvidence) -> str:
    """Sum up the checks of an evidence row, those of its numbers too."""
    parts = _describe_proof(row)
    if row["numbers_not_in_quote"]:
        parts.append(f"numbers not in quote: {', '.join(row['numbers_not_in_quote'])}")
    if row["signs_inferred"]:
        parts.append(f"signs inferred: {', '.join(row['signs_inferred'])}")
    return "; ".join(parts + _describe_flags(row))


def _describe_proof(row: ShownFinding) -> list[str]:
    source = row["source"]
    if source is None:
        return ["no quote"]
    verdict = "verified" if row["quote_verified"] else "NOT verified"
    if source["kind"] != "library":
        return [f"quote {verdict} (supplied text only)"]
    page = f", p. {source['page_label']}" if row["quote_verified"] else ""
    parts = [f"quote {verdict} (library{page})"]
    if source["identity"] in ("unconfirmed", "mismatch"):
        parts.append(f"identity {source['identity']}")
    return parts + [f"warning: {warning}" for warning in row["quote_warnings"]]


def _describe_flags(row: ShownFinding) -> list[str]:
    if not row["needs_checking"]:
        return []
    return [f"needs checking: {', '.join(flag_labels(row['flags']))}"]
