"""`citeproof export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from citeproof.cli.outputs import OutputOption, place, places, warn
from citeproof.cli.records import Review, Reviewer, home_of, library_of
from citeproof.formats import record_files
from citeproof.library import Library
from citeproof.review.audit.bundle import export_bundle
from citeproof.review.audit.figures import Figure, FigureExporter, Files
from citeproof.review.screening.record_lists import Selection, included_but_lacking, selected_records
from citeproof.store.history import Row
from citeproof.store.review_file import Reader
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, save_text
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

Format = Literal["markdown", "json", "ris", "csv", "svg", "robvis", "metafor", "candidates"]
_SUFFIXES: dict[Format, str] = {
    "markdown": ".md",
    "json": ".json",
    "ris": ".ris",
    "csv": ".csv",
    "svg": ".svg",
    "candidates": ".jsonl",
}


def export(
    context: typer.Context,
    review_id: Review,
    output: OutputOption = None,
    records: Annotated[Selection | None, typer.Option(help="Write these papers, as RIS or CSV.")] = None,
    excluded_studies: Annotated[
        bool, typer.Option("--excluded-studies", help="Write the table of full-text exclusions, as Markdown or CSV.")
    ] = False,
    figure: Annotated[Figure | None, typer.Option(help="Write only this kind of figure, as SVG.")] = None,
    file_format: Annotated[
        Format | None,
        typer.Option(
            "--format",
            help="svg writes every figure; robvis and metafor, CSV for R; candidates, the included papers that the "
            "library lacks. [default: by the file's ending]",
        ),
    ] = None,
    outcome: Annotated[str | None, typer.Option(help="Limit figures and CSV for R to this outcome.")] = None,
    reviewer: Reviewer = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a review's whole audit record, papers, figures or tables for R, replacing files of that name."""
    options, counted = Options.of(context, config, as_json), normalize_name(reviewer) or None
    ending = output.suffix if output else ""
    form = file_format or next((name for name, suffix in _SUFFIXES.items() if suffix == ending.lower()), None)
    if [bool(records), excluded_studies, bool(figure)].count(True) > 1:
        raise UserError("invalid_input", "Give only one of --records, --excluded-studies and --figure.")
    if figure and form not in (None, "svg"):
        raise UserError("invalid_format", "--figure is written as svg.")
    is_of_findings = not (records or excluded_studies) and (figure or form in ("svg", "robvis", "metafor"))
    if outcome and not is_of_findings:
        raise UserError("invalid_input", "--outcome goes with --figure, or with --format svg, robvis or metafor.")
    with home_of(context).review(review_id).reading() as reader:
        if is_of_findings:
            found = FigureExporter(reader, library_of(options), counted, outcome)
            files = (
                found.robvis() if form == "robvis" else found.metafor() if form == "metafor" else found.figures(figure)
            )
            return _write_all(
                files, output, review_id, {"format": form or "svg", "head_hash": reader.head()[1]}, options
            )
        if form == "candidates" and not (records or excluded_studies):
            name, content, facts = _lacking(reader, library_of(options), counted)
        elif excluded_studies:
            name, content, facts = _exclusions(reader, form or "markdown", counted)
        elif records or form in ("ris", "csv"):
            name, content, facts = _records(reader, records or "all", form or "ris", counted)
        else:
            bundle = export_bundle(reader, "json" if form == "json" else "markdown", counted)
            facts = {field: bundle[field] for field in ("format", "chars", "phase", "head_hash", "history_intact")}
            name, content = "audit-bundle", bundle["content"]
    return _write_one(place(output, f"{review_id}-{name}{_SUFFIXES[facts['format']]}"), content, facts, options)


def _write_one(target: Path, content: str, facts: Row, options: Options) -> None:
    # Without the mark, Excel reads a CSV file in the local code page.
    save_text(target, "\ufeff" * (facts["format"] == "csv") + content)
    if options.as_json:
        print_json({"ok": True, "output": target, **facts})
    elif "records" in facts:
        print(f"Wrote {facts['records']} paper(s) to {target}")
        warn(facts["warnings"])
    else:
        edited = "" if facts["history_intact"] else "\nThe review was edited outside CiteProof; the file says where."
        print(f"Wrote {target}\nHead hash, to keep elsewhere: {facts['head_hash']}{edited}")


def _write_all(files: Files, output: Path | None, review_id: str, facts: Row, options: Options) -> None:
    targets = places(output, review_id, list(files.contents))
    for target, content in zip(targets, files.contents.values(), strict=True):
        save_text(target, content)
    if options.as_json:
        print_json({"ok": True, "output": targets[0], "outputs": targets, **facts, "warnings": files.warnings})
    else:
        print("\n".join(f"Wrote {target}" for target in targets))
        print(f"Head hash, to keep elsewhere: {facts['head_hash']}")
        warn(files.warnings)


def _records(reader: Reader, selection: Selection, form: Format, reviewer: str | None) -> tuple[str, str, Row]:
    if form not in ("ris", "csv"):
        raise UserError("invalid_format", "--records are written as ris or csv.")
    rows, warnings = selected_records(reader, selection, reviewer)
    content = record_files.ris(rows) if form == "ris" else record_files.zotero_csv(rows)
    return selection, content, {"format": form, "records": len(rows), "warnings": warnings}


def _lacking(reader: Reader, library: Library, reviewer: str | None) -> tuple[str, str, Row]:
    rows, warnings = included_but_lacking(reader, library, reviewer)
    return (
        "candidates",
        record_files.candidates(rows),
        {"format": "candidates", "records": len(rows), "warnings": warnings},
    )


def _exclusions(reader: Reader, form: Format, reviewer: str | None) -> tuple[str, str, Row]:
    if form not in ("markdown", "csv"):
        raise UserError("invalid_format", "--excluded-studies is written as markdown or csv.")
    rows, warnings = selected_records(reader, "excluded", reviewer)
    rows = [row for row in rows if row["stage"] == "full_text"]
    facts = {"format": form, "records": len(rows), "warnings": warnings}
    return "excluded-studies", record_files.exclusions_table(rows, form), facts
