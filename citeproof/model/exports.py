"""The whole record as one document, and the other files that are made from a review."""

from typing import Literal, TypedDict

from citeproof.model.findings import (
    BiasSummary,
    ShownCharacteristic,
    ShownClaim,
    ShownEvidence,
    ShownJudgement,
    TableFormat,
)
from citeproof.model.history import ChainState, Contribution, Retraction
from citeproof.model.identification import (
    LoggedImport,
    LoggedPairDecision,
    LoggedSearch,
    MergeConflict,
    RemovalCounts,
)
from citeproof.model.manuscript import DoiCheck
from citeproof.model.prisma import PrismaCounts
from citeproof.model.proofs import SourceChange
from citeproof.model.protocol import Amendment, Protocol, ReviewDescription
from citeproof.model.results import Page, Result
from citeproof.model.screening import ListedDecision, PairAgreement, StudyLink
from citeproof.model.sign_offs import PeopleStatus
from citeproof.model.status import Phase
from citeproof.model.synthesis import Analysis, FailedAnalysis, SummaryRow

BundleFormat = Literal["markdown", "json"]
Figure = Literal["prisma", "bias", "forest", "funnel"]
ImageFormat = Literal["pdf", "png"]


class RecordedChain(ChainState):
    """The state of the history, with advice on its head hash."""

    note: str


class Omitted(TypedDict):
    """How many rows a bundle leaves out, because a tool's result has a limit."""

    screening: int
    claims: int


class RecordedBias(BiasSummary):
    """The summary of the risk of bias, with every judgement."""

    judgements: list[ShownJudgement]


class AuditRecord(TypedDict):
    """All that a review has recorded. As JSON, it is the audit bundle."""

    format_version: int
    review: ReviewDescription
    phase: Phase
    warnings: list[str]
    merge_conflicts: list[MergeConflict]
    history: RecordedChain
    omitted: Omitted
    protocol: Protocol
    amendments: list[Amendment]
    searches: list[LoggedSearch]
    imports: list[LoggedImport]
    dedup_decisions: list[LoggedPairDecision]
    dedup: RemovalCounts | None
    prisma: PrismaCounts
    flow_diagram: str
    screening: list[ListedDecision]
    agreement: list[PairAgreement]
    study_links: list[StudyLink]
    evidence: list[ShownEvidence]
    included_without_rows: list[str]
    risk_of_bias: RecordedBias
    included_without_rob: list[str]
    claims: list[ShownClaim]
    doi_checks: list[DoiCheck]
    source_changes: list[SourceChange]
    retracted_records: list[Retraction]
    contributions: list[Contribution]
    people: PeopleStatus
    characteristics: list[ShownCharacteristic]
    included_without_characteristics: list[str]
    syntheses: list[Analysis]
    failed_syntheses: list[FailedAnalysis]
    summary_of_findings: list[SummaryRow]


class StudyLine(TypedDict):
    """One study, under every field that any study has. Each of its reports can give a value for a field."""

    study: str
    paper_refs: list[str]
    fields: dict[str, list[ShownCharacteristic]]


class StudyTable(Result, Page):
    """The result of `study_table`. The table is a list in the format `json`, and otherwise text."""

    format: TableFormat
    row_count: int
    total: int
    table: str | list[StudyLine]
    values_needing_checking: int


class BundlePart(Result, Page):
    """The result of `export_bundle`."""

    format: BundleFormat
    content: str
    chars: int
    total_chars: int
    suggested_filename: str
    omitted: Omitted
    phase: Phase
    head_hash: str
    history_intact: bool


class ReportFacts(TypedDict):
    """What an audit report holds."""

    rows: int
    rows_with_images: int
    rows_needing_checking: int
    needs_attention: int
    head_hash: str
    history_intact: bool
    warnings: list[str]


class Report(Result, ReportFacts):
    """An audit report. `content` is its HTML."""

    content: str


class ExportedPapers(Result):
    """A list of papers, as the content of one file."""

    content: str
    records: int
    warnings: list[str]


class ExportedFiles(Result):
    """Figures, or tables for R. `files` has each content by a name such as `bias-rob2.svg`."""

    files: dict[str, str]
    head_hash: str
    warnings: list[str]


class ExportedImages(Result):
    """Figures as PDF or PNG. `files` has the bytes of each by a name such as `bias-rob2.png`."""

    files: dict[str, bytes]
    head_hash: str
    warnings: list[str]


class ExportedDocument(Result):
    """A Word document. `files` has its bytes by the name `review.docx`."""

    files: dict[str, bytes]
    head_hash: str
    warnings: list[str]


class SavedExport(Result):
    """The result of `export_create`. `facts` is what the export says of itself, such as its head hash and warnings."""

    files: list[str]
    folder: str
    bytes: int
    format: str
    facts: dict[str, object]
