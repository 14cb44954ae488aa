"""The characteristics of the studies: a line for each study, and a column for each field."""

from collections.abc import Mapping, Sequence

from citeproof.formats.evidence_table import proof_summary
from citeproof.formats.tables import csv_table, markdown_table
from citeproof.model.exports import StudyLine
from citeproof.model.findings import ShownCharacteristic, TableFormat
from citeproof_shared.folding import normalize_name


def study_lines(
    rows: Sequence[ShownCharacteristic], without_rows: Sequence[str], names: Mapping[str, str]
) -> list[StudyLine]:
    """Gather the rows by study. Each paper of `without_rows` gets an empty line, so that no study is left out.

    `names` has what a paper's study is called, by its paper_ref. A field is spelled as it was first recorded.
    """
    spellings: dict[str, str] = {}
    for row in sorted(rows, key=lambda row: row["characteristic_id"]):
        spellings.setdefault(normalize_name(row["field"]), row["field"])

    def empty_line(study: str) -> StudyLine:
        return {"study": study, "paper_refs": [], "fields": {field: [] for field in spellings.values()}}

    lines: dict[str, StudyLine] = {}
    for row in rows:
        ref = row["paper_ref"]
        study = row["study"] or ref
        line = lines.setdefault(study, empty_line(names.get(ref, study)))
        line["fields"][spellings[normalize_name(row["field"])]].append(row)
        if ref not in line["paper_refs"]:
            line["paper_refs"].append(ref)
    empty = [empty_line(names.get(ref, ref)) | {"paper_refs": [ref]} for ref in without_rows]
    return sorted([*lines.values(), *empty], key=lambda line: line["study"].casefold())


def render(lines: list[StudyLine], table_format: TableFormat) -> str | list[StudyLine]:
    """Return the table as text, or for the format `json` the lines themselves."""
    if table_format == "json":
        return lines
    return as_csv(lines) if table_format == "csv" else as_markdown(lines)


def as_markdown(lines: Sequence[StudyLine]) -> str:
    """Write the table with each value's proof beside it."""
    return markdown_table(header(lines), map(cells, lines))


def as_csv(lines: Sequence[StudyLine]) -> str:
    """Write the table with two columns for each field: its value, and the state of its proof."""
    columns = ["study", "paper_refs"]
    for field in _fields(lines):
        columns += [field, f"{field} (checks)"]
    return csv_table(columns, map(_csv_cells, lines))


def header(lines: Sequence[StudyLine]) -> list[str]:
    """Return the headings of `cells`."""
    return ["Study", *_fields(lines)]


def cells(line: StudyLine) -> list[str]:
    """Return the study, and each of its values with the state of its proof."""
    texts = [line["study"]]
    for rows in line["fields"].values():
        texts.append("; ".join(f"{row['value']} [{_checks(row, line)}]" for row in rows))
    return texts


def _fields(lines: Sequence[StudyLine]) -> list[str]:
    return list(lines[0]["fields"]) if lines else []


def _csv_cells(line: StudyLine) -> list[str]:
    texts = [line["study"], "; ".join(line["paper_refs"])]
    for rows in line["fields"].values():
        texts.append(" | ".join(str(row["value"]) for row in rows))
        texts.append(" | ".join(_checks(row, line) for row in rows))
    return texts


def _checks(row: ShownCharacteristic, line: StudyLine) -> str:
    """Sum up a value's proof. In a study of several reports, say which one gives it."""
    summary = proof_summary(row)
    return f"{row['paper_ref']}: {summary}" if len(line["paper_refs"]) > 1 else summary
