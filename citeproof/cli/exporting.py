"""`citeproof export`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from citeproof.cli.records import Review, Reviewer, home_of
from citeproof.formats import record_files
from citeproof.review.bundle import export_bundle
from citeproof.review.record_lists import Selection, selected_records
from citeproof.store.history import Row
from citeproof.store.review_file import Reader
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json
from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from citeproof_shared.folding import loosely

Format = Literal["markdown", "json", "ris", "csv"]
_SUFFIXES: dict[Format, str] = {"markdown": ".md", "json": ".json", "ris": ".ris", "csv": ".csv"}


def export(
    context: typer.Context,
    review_id: Review,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A file or folder. [default: the current folder]"),
    ] = None,
    records: Annotated[Selection | None, typer.Option(help="Write these papers, as RIS or CSV.")] = None,
    excluded_studies: Annotated[
        bool, typer.Option("--excluded-studies", help="Write the table of full-text exclusions, as Markdown or CSV.")
    ] = False,
    file_format: Annotated[Format | None, typer.Option("--format", help="[default: by the file's ending]")] = None,
    reviewer: Reviewer = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a review's whole audit record, or its papers, to a file, replacing one of that name."""
    target, counted = Path(os.path.expanduser(output or ".")), loosely(reviewer) or None
    chosen = file_format or next((name for name, suffix in _SUFFIXES.items() if suffix == target.suffix.lower()), None)
    if records and excluded_studies:
        raise UserError("invalid_input", "Give only one of --records and --excluded-studies.")
    with home_of(context).review(review_id).reading() as reader:
        if excluded_studies:
            name, content, facts = _exclusions(reader, chosen or "markdown", counted)
        elif records or chosen in ("ris", "csv"):
            name, content, facts = _records(reader, records or "all", chosen or "ris", counted)
        else:
            bundle = export_bundle(reader, "json" if chosen == "json" else "markdown", counted)
            facts = {field: bundle[field] for field in ("format", "chars", "phase", "head_hash", "history_intact")}
            name, content = "audit-bundle", bundle["content"]
    target = (
        target / f"{review_id}-{name}{_SUFFIXES[facts['format']]}" if os.path.isdir(target) else target
    ).absolute()
    # Without the mark, Excel reads a CSV file in the local code page.
    _write(target, "\ufeff" * (facts["format"] == "csv") + content)
    if Options.of(context, config, as_json).as_json:
        print_json({"ok": True, "output": target, **facts})
    elif "records" in facts:
        print(f"Wrote {facts['records']} paper(s) to {target}")
        sys.stderr.writelines(f"{warning}\n" for warning in facts["warnings"])
    else:
        edited = "" if facts["history_intact"] else "\nThe review was edited outside CiteProof; the file says where."
        print(f"Wrote {target}\nHead hash, to keep elsewhere: {facts['head_hash']}{edited}")


def _records(reader: Reader, selection: Selection, chosen: Format, reviewer: str | None) -> tuple[str, str, Row]:
    if chosen not in ("ris", "csv"):
        raise UserError("invalid_format", "--records are written as ris or csv.")
    rows, warnings = selected_records(reader, selection, reviewer)
    content = record_files.ris(rows) if chosen == "ris" else record_files.zotero_csv(rows)
    return selection, content, {"format": chosen, "records": len(rows), "warnings": warnings}


def _exclusions(reader: Reader, chosen: Format, reviewer: str | None) -> tuple[str, str, Row]:
    if chosen not in ("markdown", "csv"):
        raise UserError("invalid_format", "--excluded-studies is written as markdown or csv.")
    rows, warnings = selected_records(reader, "excluded", reviewer)
    rows = [row for row in rows if row["stage"] == "full_text"]
    facts = {"format": chosen, "records": len(rows), "warnings": warnings}
    return "excluded-studies", record_files.exclusions_table(rows, chosen), facts


def _write(target: Path, content: str) -> None:
    if target.name.lower().endswith((".db", ".db-wal", ".db-shm", ".sqlite")):
        raise UserError("invalid_output", "--output names a database, which it would replace. Give it another ending.")
    try:
        write_atomically(target, content.encode("utf-8"))
    except OSError as error:
        raise UserError(
            "invalid_output", f"{target} cannot be written ({error.strerror}). Give --output another place."
        ) from error
