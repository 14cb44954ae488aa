"""What `citeproof export` and `citeproof report` write. Each method returns the content, and writes no file."""

from collections.abc import Callable
from typing import Annotated, Literal

from citeproof.api.arguments import Choice, OptionalReviewer, OptionalText
from citeproof.api.base import ReviewBase, tool
from citeproof.formats import record_files
from citeproof.formats.figures.conversion import as_pdf, as_png
from citeproof.model.exports import (
    BundleFormat,
    BundlePart,
    ExportedDocument,
    ExportedFiles,
    ExportedImages,
    ExportedPapers,
    Figure,
    ImageFormat,
    Report,
)
from citeproof.review.audit.bundle import export_bundle
from citeproof.review.audit.figures import FigureExporter, Files
from citeproof.review.screening.record_lists import Selection, included_but_lacking, selected_records


class Exports(ReviewBase):
    """The files that are made from a review. `reviewer` names whose decisions count."""

    @tool
    def export_report(self, reviewer: OptionalReviewer = None, images: bool = True) -> Report:
        """Make the audit report, one HTML page that shows every quote on its PDF page."""
        from citeproof.review.audit.report import audit_report  # Only this needs the template engine.

        with self._reading() as reader:
            page, facts = audit_report(reader, self._library, reviewer, with_images=images)
        return {"ok": True, "content": page, **facts}

    @tool
    def export_docx(self, reviewer: OptionalReviewer = None) -> ExportedDocument:
        """Write a Word document with the methods, results, tables and figures that the record holds."""
        from citeproof.review.audit.word_document import word_document  # It loads python-docx.

        with self._reading() as reader:
            return word_document(reader, self._library, reviewer)

    @tool
    def export_record(
        self, format: Annotated[BundleFormat, Choice] = "markdown", reviewer: OptionalReviewer = None
    ) -> BundlePart:
        """Make the audit bundle as `export_bundle` does, but with every row, however many there are."""
        with self._reading() as reader:
            return export_bundle(reader, format, reviewer, library=self._library)

    @tool
    def export_papers(
        self,
        selection: Annotated[Selection, Choice] = "all",
        format: Annotated[Literal["ris", "csv"], Choice] = "ris",
        reviewer: OptionalReviewer = None,
    ) -> ExportedPapers:
        """List the included, the excluded or all papers, for a reference manager or a spreadsheet."""
        with self._reading() as reader:
            rows, warnings = selected_records(reader, selection, reviewer)
        content = record_files.ris(rows) if format == "ris" else record_files.zotero_csv(rows)
        return {"content": content, "records": len(rows), "warnings": warnings}

    @tool
    def export_exclusions(
        self, format: Annotated[Literal["markdown", "csv"], Choice] = "markdown", reviewer: OptionalReviewer = None
    ) -> ExportedPapers:
        """Make the table of the papers that were excluded at full text, with their reasons."""
        with self._reading() as reader:
            excluded, warnings = selected_records(reader, "excluded", reviewer)
        rows = [row for row in excluded if row["stage"] == "full_text"]
        return {"content": record_files.exclusions_table(rows, format), "records": len(rows), "warnings": warnings}

    @tool
    def export_studies(
        self, format: Annotated[Literal["markdown", "csv"], Choice] = "markdown", reviewer: OptionalReviewer = None
    ) -> ExportedFiles:
        """Make the table of the studies' characteristics as `study_table` does, but with every study."""
        return self._export_findings(lambda exporter: exporter.studies(format), None, reviewer)

    @tool
    def export_candidates(self, reviewer: OptionalReviewer = None) -> ExportedPapers:
        """List the included papers that the library lacks, as `zotero-fulltext zotero-write plan` reads them."""
        with self._reading() as reader:
            rows, warnings = included_but_lacking(reader, self._library, reviewer)
        return {"content": record_files.candidates(rows), "records": len(rows), "warnings": warnings}

    @tool
    def export_figures(
        self,
        figure: Annotated[Figure | None, Choice] = None,
        outcome: OptionalText = None,
        reviewer: OptionalReviewer = None,
    ) -> ExportedFiles:
        """Draw the PRISMA flow, the risk of bias and the forest and funnel plots as SVG, or only one kind."""
        return self._export_findings(lambda exporter: exporter.figures(figure), outcome, reviewer)

    @tool
    def export_images(
        self,
        format: Annotated[ImageFormat, Choice] = "png",
        figure: Annotated[Figure | None, Choice] = None,
        outcome: OptionalText = None,
        reviewer: OptionalReviewer = None,
    ) -> ExportedImages:
        """Draw the figures of `export_figures` as PNG of print resolution, or as PDF."""
        drawn = self.export_figures(figure, outcome, reviewer)
        convert = as_pdf if format == "pdf" else as_png
        files = {f"{name.removesuffix('.svg')}.{format}": convert(svg) for name, svg in drawn["files"].items()}
        return {"files": files, "head_hash": drawn["head_hash"], "warnings": drawn["warnings"]}

    @tool
    def export_robvis(self, outcome: OptionalText = None, reviewer: OptionalReviewer = None) -> ExportedFiles:
        """Write the risk-of-bias judgements as CSV for the R package robvis."""
        return self._export_findings(FigureExporter.robvis, outcome, reviewer)

    @tool
    def export_metafor(self, outcome: OptionalText = None, reviewer: OptionalReviewer = None) -> ExportedFiles:
        """Write the evidence rows as CSV for the R package metafor."""
        return self._export_findings(FigureExporter.metafor, outcome, reviewer)

    @tool
    def export_r(self, outcome: OptionalText = None, reviewer: OptionalReviewer = None) -> ExportedFiles:
        """Write an R script that repeats each analysis in metafor, and the CSV file that it reads."""
        return self._export_findings(FigureExporter.r_script, outcome, reviewer)

    def _export_findings(
        self, make: Callable[[FigureExporter], Files], outcome: str | None, reviewer: str | None
    ) -> ExportedFiles:
        with self._reading() as reader:
            files = make(FigureExporter(reader, self._library, reviewer, outcome))
            _, head_hash = reader.head()
        return {"files": files.contents, "head_hash": head_hash, "warnings": files.warnings}
