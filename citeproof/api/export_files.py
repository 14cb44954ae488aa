"""Choose an export and make its files. The commands and the tool that saves an export both start here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, cast, get_args

from citeproof.api.exports import Exports
from citeproof.model.exports import BundlePart, ExportedFiles, ExportedPapers, Figure, Report
from citeproof.review.screening.record_lists import Selection
from citeproof_shared.errors import UserError

Format = Literal["markdown", "json", "ris", "csv", "svg", "pdf", "png", "robvis", "metafor", "candidates", "docx", "r"]
Subject = Literal["report", "studies", "excluded_studies", Selection, Figure]
"""What an export holds. Without one, the format decides, and without that it is the audit bundle."""

SUFFIXES: dict[Format, str] = {
    "markdown": ".md",
    "json": ".json",
    "ris": ".ris",
    "csv": ".csv",
    "svg": ".svg",
    "pdf": ".pdf",
    "png": ".png",
    "candidates": ".jsonl",
    "docx": ".docx",
    "r": ".r",
}
_FIGURE_FORMATS = ("svg", "pdf", "png")
_FINDINGS_FORMATS = (*_FIGURE_FORMATS, "robvis", "metafor", "r")
_OF_THE_CONTENT = ("ok", "content", "files", "format", "truncated", "next_offset", "suggested_filename")


@dataclass(frozen=True)
class Export:
    """An export that is ready to be written."""

    form: Format | Literal["html"]
    files: dict[str, bytes]
    """Each file's content, by a name such as `bias-rob2.svg`."""
    result: Mapping[str, object]
    """The result of the method that made it."""

    @property
    def facts(self) -> dict[str, object]:
        """What the result says of the files, without their content."""
        return {name: value for name, value in self.result.items() if name not in _OF_THE_CONTENT}


@dataclass(frozen=True)
class ExportChoice:
    """Which export is wanted."""

    subject: Subject | None = None
    form: Format | None = None
    outcome: str | None = None
    reviewer: str | None = None

    @property
    def figure(self) -> Figure | None:
        """The one kind of figure that is wanted, if the subject is one."""
        return cast(Figure, self.subject) if self.subject in get_args(Figure) else None

    @property
    def is_of_findings(self) -> bool:
        """Whether figures or tables for R are wanted."""
        return bool(self.figure) or (self.subject is None and self.form in _FINDINGS_FORMATS)


def make_export(review: Exports, choice: ExportChoice) -> Export:
    """Make the files of an export. A format that does not suit the subject is refused."""
    if choice.form == "docx" and choice.subject:
        raise UserError("invalid_format", "The Word document holds every table and figure. Ask for docx alone.")
    if choice.outcome and not choice.is_of_findings:
        raise UserError(
            "invalid_input", f"An outcome goes with a figure, or with a format of: {', '.join(_FINDINGS_FORMATS)}."
        )
    if choice.is_of_findings:
        return _findings(review, choice)
    if choice.subject == "report":
        return _report(review, choice)
    if choice.subject in ("studies", "excluded_studies"):
        return _table_of_studies(review, choice)
    if choice.subject or choice.form in ("ris", "csv"):
        return _papers(review, choice)
    if choice.form == "docx":
        document = review.export_docx(choice.reviewer)
        return Export("docx", document["files"], document)
    if choice.form == "candidates":
        return _one_file("candidates", "candidates", review.export_candidates(choice.reviewer))
    form: Literal["markdown", "json"] = "json" if choice.form == "json" else "markdown"
    return _one_file("audit-bundle", form, review.export_record(form, choice.reviewer))


def _findings(review: Exports, choice: ExportChoice) -> Export:
    if choice.figure and choice.form not in (None, *_FIGURE_FORMATS):
        raise UserError("invalid_format", "A figure is written as svg, pdf or png.")
    if choice.form in ("pdf", "png"):
        images = review.export_images(choice.form, choice.figure, choice.outcome, choice.reviewer)
        return Export(choice.form, images["files"], images)
    if choice.form == "robvis":
        return _named_files("robvis", review.export_robvis(choice.outcome, choice.reviewer))
    if choice.form == "r":
        return _named_files("r", review.export_r(choice.outcome, choice.reviewer))
    if choice.form == "metafor":
        return _named_files("metafor", review.export_metafor(choice.outcome, choice.reviewer))
    return _named_files("svg", review.export_figures(choice.figure, choice.outcome, choice.reviewer))


def _report(review: Exports, choice: ExportChoice) -> Export:
    if choice.form:
        raise UserError("invalid_format", "The report is one HTML page. Leave the format out.")
    report: Report = review.export_report(choice.reviewer)
    return Export("html", {"report.html": report["content"].encode("utf-8", "replace")}, report)


def _table_of_studies(review: Exports, choice: ExportChoice) -> Export:
    form = choice.form or "markdown"
    if form not in ("markdown", "csv"):
        raise UserError("invalid_format", "A table of studies is written as markdown or csv.")
    if choice.subject == "studies":
        return _named_files(form, review.export_studies(form, choice.reviewer))
    return _one_file("excluded-studies", form, review.export_exclusions(form, choice.reviewer))


def _papers(review: Exports, choice: ExportChoice) -> Export:
    form = choice.form or "ris"
    if form not in ("ris", "csv"):
        raise UserError("invalid_format", "A list of papers is written as ris or csv.")
    selection = cast(Selection, choice.subject or "all")
    return _one_file(selection, form, review.export_papers(selection, form, choice.reviewer))


def _one_file(name: str, form: Format, result: BundlePart | ExportedPapers) -> Export:
    return Export(form, {name + SUFFIXES[form]: _as_bytes(form, result["content"])}, result)


def _named_files(form: Format, result: ExportedFiles) -> Export:
    return Export(form, {name: _as_bytes(form, content) for name, content in result["files"].items()}, result)


def _as_bytes(form: Format, content: str) -> bytes:
    # Without the byte order mark, Excel reads a CSV file in the local code page.
    return content.encode("utf-8-sig" if form == "csv" else "utf-8", "replace")
