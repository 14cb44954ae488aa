"""`citeproof export`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

from citeproof import api
from citeproof.cli.outputs import OutputOption, place, places, print_head_hash, print_written, warn
from citeproof.cli.records import Review, Reviewer, reviews_of
from citeproof.model.exports import BundleFormat, ExportedFiles, ExportedPapers, Figure
from citeproof.review.screening.record_lists import Selection
from citeproof_shared.commands import ConfigOption, JsonOption, Options, save_text
from citeproof_shared.errors import UserError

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
    studies: Annotated[
        bool, typer.Option("--studies", help="Write the table of study characteristics, as Markdown or CSV.")
    ] = False,
) -> None:
    """Write a review's whole audit record, papers, figures or tables for R, replacing files of that name."""
    options = Options.of(context, config, as_json)
    form = file_format or _format_of(output)
    if sum(map(bool, (records, excluded_studies, studies, figure))) > 1:
        raise UserError("invalid_input", "Give only one of --records, --excluded-studies, --studies and --figure.")
    if figure and form not in (None, "svg"):
        raise UserError("invalid_format", "--figure is written as svg.")
    if figure:
        form = "svg"
    is_of_findings = form in ("svg", "robvis", "metafor") and not (records or excluded_studies or studies)
    if outcome and not is_of_findings:
        raise UserError("invalid_input", "--outcome goes with --figure, or with --format svg, robvis or metafor.")

    exporter = _Exporter(reviews_of(context, options).open(review_id), reviewer, output, options.as_json)
    if excluded_studies:
        exporter.exclusions(form or "markdown")
    elif studies:
        exporter.studies(form or "markdown")
    elif records or form in ("ris", "csv"):
        exporter.papers(records or "all", form or "ris")
    elif form == "candidates":
        exporter.candidates()
    elif form and is_of_findings:
        exporter.findings(form, figure, outcome)
    else:
        exporter.bundle("json" if form == "json" else "markdown")


def _format_of(output: Path | None) -> Format | None:
    """Return the format that a file's ending stands for."""
    ending = output.suffix.lower() if output else ""
    return next((form for form, suffix in _SUFFIXES.items() if suffix == ending), None)


def _save_as(form: Format, target: Path, content: str) -> None:
    # Without the byte order mark, Excel reads a CSV file in the local code page.
    save_text(target, f"\ufeff{content}" if form == "csv" else content)


@dataclass(frozen=True)
class _Exporter:
    """Writes one export of a review, and says what it wrote."""

    review: api.Review
    reviewer: str | None
    output: Path | None
    as_json: bool

    def bundle(self, form: BundleFormat) -> None:
        bundle = self.review.export_record(form, self.reviewer)
        target = self._save("audit-bundle", form, bundle["content"])
        if self.as_json:
            fields = ("format", "chars", "phase", "head_hash", "history_intact")
            print_written(target, {field: bundle.get(field) for field in fields})
            return
        print(f"Wrote {target}")
        print_head_hash(bundle["head_hash"])
        if not bundle["history_intact"]:
            print("The review was edited outside CiteProof; the file says where.")

    def papers(self, selection: Selection, form: Format) -> None:
        if form not in ("ris", "csv"):
            raise UserError("invalid_format", "--records are written as ris or csv.")
        self._save_papers(selection, form, self.review.export_papers(selection, form, self.reviewer))

    def exclusions(self, form: Format) -> None:
        if form not in ("markdown", "csv"):
            raise UserError("invalid_format", "--excluded-studies is written as markdown or csv.")
        self._save_papers("excluded-studies", form, self.review.export_exclusions(form, self.reviewer))

    def studies(self, form: Format) -> None:
        if form not in ("markdown", "csv"):
            raise UserError("invalid_format", "--studies is written as markdown or csv.")
        self._save_files(form, self.review.export_studies(form, self.reviewer))

    def candidates(self) -> None:
        self._save_papers("candidates", "candidates", self.review.export_candidates(self.reviewer))

    def findings(self, form: Format, figure: Figure | None, outcome: str | None) -> None:
        if form == "robvis":
            result = self.review.export_robvis(outcome, self.reviewer)
        elif form == "metafor":
            result = self.review.export_metafor(outcome, self.reviewer)
        else:
            result = self.review.export_figures(figure, outcome, self.reviewer)
        self._save_files(form, result)

    def _save(self, name: str, form: Format, content: str) -> Path:
        target = place(self.output, f"{self.review.review_id}-{name}{_SUFFIXES[form]}")
        _save_as(form, target, content)
        return target

    def _save_papers(self, name: str, form: Format, result: ExportedPapers) -> None:
        target = self._save(name, form, result["content"])
        if self.as_json:
            print_written(target, result, format=form)
            return
        print(f"Wrote {result['records']} paper(s) to {target}")
        warn(result["warnings"])

    def _save_files(self, form: Format, result: ExportedFiles) -> None:
        targets = places(self.output, self.review.review_id, list(result["files"]))
        for target, content in zip(targets, result["files"].values(), strict=True):
            _save_as(form, target, content)
        if self.as_json:
            print_written(targets[0], result, outputs=targets, format=form)
            return
        for target in targets:
            print(f"Wrote {target}")
        print_head_hash(result["head_hash"])
        warn(result["warnings"])
