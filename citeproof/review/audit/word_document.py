"""Gather the Word document: the methods, results, tables and figures that the record holds."""

from collections.abc import Mapping
from dataclasses import replace

from citeproof.formats.analysis_wording import worded_analysis, worded_failure
from citeproof.formats.labels import Labels
from citeproof.formats.report.attention import concerns
from citeproof.formats.word.figures import figures
from citeproof.formats.word.material import Material, Report
from citeproof.formats.word.methods import methods
from citeproof.formats.word.open_points import before_you_submit, open_points
from citeproof.formats.word.pieces import Paragraph
from citeproof.formats.word.results import results
from citeproof.formats.word.tables import tables
from citeproof.formats.word.writer import word_file
from citeproof.formats.wording import ReaderWording, Wording
from citeproof.library import Library
from citeproof.model.exports import ExportedDocument
from citeproof.review.audit.bundle import gather
from citeproof.review.audit.history import edits
from citeproof.review.audit.report import count_for_display
from citeproof.review.audit.status import summarise
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.labels import paper_labels
from citeproof.review.records import described, kept_records
from citeproof.review.results import Cap
from citeproof.review.screening.prisma import ReviewerFlow
from citeproof.review.synthesis.summary import all_syntheses
from citeproof.store.review_file import Reader


def word_document(reader: Reader, library: Library, reviewer: str | None) -> ExportedDocument:
    """Write the document. Its warnings count what its first chapter lists."""
    material = _gather(reader, library, reviewer)
    title = material.record["review"]["title"]
    text = [Paragraph([title], "Title"), *before_you_submit(material), *methods(material), *results(material)]
    content = word_file(title, text, list(tables(material)), list(figures(material)))
    warnings = [f"{concern.heading}: {len(concern.points)} point(s)." for concern in open_points(material)]
    warnings.append("Resolve the highlighted notes, and the chapter 'Before you submit'.")
    return {
        "files": {"review.docx": content},
        "head_hash": material.record["history"]["head_hash"],
        "warnings": warnings,
    }


def _gather(reader: Reader, library: Library, reviewer: str | None) -> Material:
    counted = count_for_display(reader, reviewer)
    contexts = RowContexts(reader, library)
    syntheses = all_syntheses(reader, contexts, counted.reviewer)
    status = summarise(reader, counted, Cap(None), contexts, syntheses)
    record = gather(reader, counted, status, contexts=contexts, syntheses=syntheses)

    # More papers make more names alike, so the labels of all assessed papers serve only the lists of reports.
    assessed_refs = {paper_id: report.paper_ref for paper_id, report in counted.reports.items() if report.full_text}
    words = ReaderWording(paper_labels(reader, library, counted.studies, also=assessed_refs))
    labels = _worded_labels(paper_labels(reader, library, counted.studies), words)
    outside_edits = [] if record["history"]["intact"] else edits(reader)
    found = concerns(record, status, outside_edits, [], labels, [], words=words)

    record["syntheses"] = [worded_analysis(analysis, words) for analysis in record["syntheses"]]
    record["failed_syntheses"] = [worded_failure(analysis, words) for analysis in record["failed_syntheses"]]
    status["synthesis"]["warnings"] = [words.message(warning) for warning in status["synthesis"]["warnings"]]
    if counted.reviewer is None:
        return Material(record, status, labels, flow=None, included=[], excluded=[], concerns=found)

    assessed = _assessed_reports(reader, counted, assessed_refs, words.labels)
    included = [report for report in assessed if report.decision == "include"]
    excluded = [report for report in assessed if report.decision == "exclude"]
    return Material(record, status, labels, counted.flow, included, excluded, found)


def _worded_labels(labels: Labels, words: Wording) -> Labels:
    """Name each paper as the analyses do, so that a letter means the same paper throughout the document."""
    return {
        ref: replace(label, name=words.study(label.name), study=label.study and words.study(label.study))
        for ref, label in labels.items()
    }


def _assessed_reports(
    reader: Reader, counted: ReviewerFlow, paper_refs: Mapping[int, str], labels: Labels
) -> list[Report]:
    """Return the papers that have a decision at full text, by name."""
    record_ids = kept_records(reader)
    reports = []
    for paper_id, paper_ref in paper_refs.items():
        decided = counted.reports[paper_id]
        journal = described(reader, record_ids[paper_id])["journal"] if paper_id in record_ids else None
        reports.append(Report(labels[paper_ref], paper_ref, journal, decided.full_text, decided.full_text_reason))
    return sorted(reports, key=lambda report: str(report.label).casefold())
