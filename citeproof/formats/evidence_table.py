"""The evidence table. Every form of it tells a quote proved in the library from one checked against supplied text."""

from collections.abc import Sequence

from citeproof.formats.number_text import describe_arms, describe_derived, describe_statuses
from citeproof.formats.tables import csv_table, markdown_table
from citeproof.model.findings import ShownEvidence, TableFormat
from citeproof.model.flags import describe_flags, flag_codes, is_open
from citeproof.model.proofs import ShownFinding, ShownProof
from citeproof.model.sign_offs import describe_sign_offs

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
    "subgroup",
    "unit",
    "value_kind",
    "adjusted",
    "p_value",
    "arms",
    "derived",
    "number_statuses",
    "extra_quotes",
    "figure_page",
    "signed_off",
    "confirmed_flags",
)
NOT_REPORTED = "not reported in the paper, by the reviewer's word"


def render(rows: list[ShownEvidence], table_format: TableFormat) -> str | list[ShownEvidence]:
    """Return the table as text, or for the format `json` the rows themselves."""
    if table_format == "json":
        return rows
    if table_format == "csv":
        return csv_table(_CSV_COLUMNS, map(_csv_row, rows))
    return markdown_table(*header_and_lines(rows))


def header_and_lines(rows: Sequence[ShownEvidence]) -> tuple[list[str], list[list[object]]]:
    """Return the table for a person. After `HEADER` come those further columns in which any row has something."""
    further = {
        "Arms": [_arms_cell(row) for row in rows],
        "Numbers": [describe_statuses(row["numbers"]) for row in rows],
        "Extra quotes": [_extra_quotes_cell(row) for row in rows],
    }
    header = list(HEADER)
    lines = [cells(row) for row in rows]
    for heading, column in further.items():
        if any(column):
            header.append(heading)
            for line, text in zip(lines, column, strict=True):
                line.append(text)
    return header, lines


def _arms_cell(row: ShownEvidence) -> str:
    arms = describe_arms(row["arms"])
    return f"{arms}; unit: {row['unit']}" if arms and row["unit"] else arms


def _extra_quotes_cell(row: ShownEvidence) -> str:
    return "; ".join(f"{extra['quote']} [{'; '.join(_describe_proof(extra))}]" for extra in row["extra_quotes"])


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
        "signed_off": describe_sign_offs(row["sign_offs"]),
        "confirmed_flags": flag_codes(flag for flag in row["flags"] if not is_open(flag)),
        "adjusted": None if row["adjusted"] is None else str(row["adjusted"]).lower(),
        "arms": describe_arms(row["arms"]),
        "derived": describe_derived(row["numbers"]),
        "number_statuses": describe_statuses(row["numbers"]),
        "extra_quotes": _extra_quotes_cell(row),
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
    """Return what tells a result from others of its outcome, such as its label and its time point."""
    details = [detail for detail in (row["result_label"], row["timepoint"], row["subgroup"]) if detail]
    if row["value_kind"] == "change":
        details.append("change from baseline")
    if row["adjusted"]:
        details.append("adjusted")
    return list(dict.fromkeys(details))


def proof_summary(row: ShownFinding) -> str:
    """Sum up the checks of any finding, such as `quote verified (library, p. 12)`."""
    proof = [NOT_REPORTED] if is_not_reported(row) else _describe_proof(row)
    return "; ".join(proof + _describe_flags(row))


def is_not_reported(row: ShownFinding) -> bool:
    """Return whether the row says that the paper is silent, in place of a quote."""
    return bool(row.get("not_reported")) and row["quote"] is None


def checks(row: ShownEvidence) -> str:
    """Sum up the checks of an evidence row, those of its numbers too."""
    parts = _describe_proof(row)
    if row["numbers_not_in_quote"]:
        parts.append(f"numbers not in quote: {', '.join(row['numbers_not_in_quote'])}")
    if row["signs_inferred"]:
        parts.append(f"signs inferred: {', '.join(row['signs_inferred'])}")
    return "; ".join(parts + _describe_flags(row))


def _describe_proof(row: ShownProof) -> list[str]:
    source = row["source"]
    if source is None:
        return ["no quote"]
    verdict = "verified" if row["quote_verified"] else "NOT verified"
    if source["kind"] != "library":
        return [f"quote {verdict} (supplied text only)"]
    place = f"p. {source['page_label']}" if source["page_label"] else source["section"]
    page = f", {place}" if row["quote_verified"] and place else ""
    parts = [f"quote {verdict} (library{page})"]
    if source["identity"] in ("unconfirmed", "mismatch"):
        parts.append(f"identity {source['identity']}")
    return parts + [f"warning: {warning}" for warning in row["quote_warnings"]]


def _describe_flags(row: ShownFinding) -> list[str]:
    return list(filter(None, [describe_flags(row), describe_sign_offs(row["sign_offs"])]))
