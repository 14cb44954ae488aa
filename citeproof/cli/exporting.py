"""`citeproof export`."""

from pathlib import Path
from typing import Annotated, cast

import typer

from citeproof.api.export_files import SUFFIXES, Export, ExportChoice, Format, Subject, make_export
from citeproof.cli.outputs import OutputOption, place, places, print_head_hash, print_written, script_places, warn
from citeproof.cli.records import Review, Reviewer, reviews_of
from citeproof.model.exports import BundlePart, ExportedFiles, ExportedPapers, Figure
from citeproof.review.screening.record_lists import Selection
from citeproof_shared.commands import ConfigOption, JsonOption, Options, save_bytes
from citeproof_shared.errors import UserError


def export(
    context: typer.Context,
    review_id: Review,
    output: OutputOption = None,
    records: Annotated[Selection | None, typer.Option(help="Write these papers, as RIS or CSV.")] = None,
    excluded_studies: Annotated[
        bool, typer.Option("--excluded-studies", help="Write the table of full-text exclusions, as Markdown or CSV.")
    ] = False,
    figure: Annotated[Figure | None, typer.Option(help="Write only this kind of figure, as SVG, PDF or PNG.")] = None,
    file_format: Annotated[
        Format | None,
        typer.Option(
            "--format",
            help="docx writes a Word document; svg, pdf and png, every figure; r, a script that repeats the analyses; "
            "robvis and metafor, CSV for R; candidates, the included papers that the library lacks. "
            "[default: by the file's ending]",
        ),
    ] = None,
    outcome: Annotated[str | None, typer.Option(help="Limit figures and files for R to this outcome.")] = None,
    reviewer: Reviewer = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
    studies: Annotated[
        bool, typer.Option("--studies", help="Write the table of study characteristics, as Markdown or CSV.")
    ] = False,
) -> None:
    """Write a review's audit record, Word document, papers, figures or files for R, replacing files of that name."""
    options = Options.of(context, config, as_json)
    if sum(map(bool, (records, excluded_studies, studies, figure))) > 1:
        raise UserError("invalid_input", "Give only one of --records, --excluded-studies, --studies and --figure.")
    subject: Subject | None = records or figure
    if excluded_studies:
        subject = "excluded_studies"
    elif studies:
        subject = "studies"

    choice = ExportChoice(subject, file_format or _format_of(output), outcome, reviewer)
    made = make_export(reviews_of(context, options).open(review_id), choice)
    if made.form == "r":
        targets = script_places(output, review_id, list(made.files))
    elif "files" in made.result:
        targets = places(output, review_id, list(made.files))
    else:
        targets = [place(output, f"{review_id}-{name}") for name in made.files]
    for target, content in zip(targets, made.files.values(), strict=True):
        save_bytes(target, content)

    if "files" in made.result:
        _tell_of_files(made, targets, options.as_json)
    elif "records" in made.result:
        _tell_of_papers(made, targets[0], options.as_json)
    else:
        _tell_of_bundle(made, targets[0], options.as_json)


def _format_of(output: Path | None) -> Format | None:
    """Return the format that a file's ending stands for."""
    ending = output.suffix.lower() if output else ""
    return next((form for form, suffix in SUFFIXES.items() if suffix == ending), None)


def _tell_of_bundle(made: Export, target: Path, as_json: bool) -> None:
    bundle = cast(BundlePart, made.result)
    if as_json:
        fields = ("format", "chars", "phase", "head_hash", "history_intact")
        print_written(target, {field: bundle.get(field) for field in fields})
        return
    print(f"Wrote {target}")
    print_head_hash(bundle["head_hash"])
    if not bundle["history_intact"]:
        print("The review was edited outside CiteProof; the file says where.")


def _tell_of_papers(made: Export, target: Path, as_json: bool) -> None:
    papers = cast(ExportedPapers, made.result)
    if as_json:
        print_written(target, papers, format=made.form)
        return
    print(f"Wrote {papers['records']} paper(s) to {target}")
    warn(papers["warnings"])


def _tell_of_files(made: Export, targets: list[Path], as_json: bool) -> None:
    files = cast(ExportedFiles, made.result)
    if as_json:
        print_written(targets[0], files, outputs=targets, format=made.form)
        return
    for target in targets:
        print(f"Wrote {target}")
    print_head_hash(files["head_hash"])
    warn(files["warnings"])
