"""Report the differences that a sync acts on. Nothing here writes."""

import os
from collections import Counter
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now, sha256_file
from zotero_fulltext.config import Config
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.papers import Failure, IndexedPdf
from zotero_fulltext.sources.listing import list_files
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.zotero.attachments import Attachment

Status = Literal[
    "current",
    "unindexed",
    "stale_markdown",
    "source_changed",
    "source_unchecked",
    "metadata_changed",
    "missing_source",
    "missing_markdown",
    "orphaned_index",
    "membership_unchecked",
    "unverified_indexed",
    "duplicate_key",
    "mapping_ambiguous",
]
"""The last two cannot arise here, and are counted as 0 for programs that read them."""

_MOST_BYTES_HASHED = 300_000_000
"""An audit that is not `full` reads no more than this, so that it stays quick when a whole library has moved."""
_INVENTORY_ERRORS = {
    "zotero_busy": "Zotero's database kept changing while it was read. Ask again when Zotero has synced.",
    "zotero_unreadable": "Zotero's database is missing or damaged. Run `zotero-fulltext check-setup`.",
}


@dataclass(frozen=True)
class Finding:
    """How one PDF stands in the index, in Zotero and on the disk."""

    attachment_key: str
    title: str
    path: str | None
    statuses: list[Status]
    reason: str | None
    """A key of REASONS: why the PDF's present text is not in the index, or not wholly."""
    file_name: str = ""
    """Empty for a PDF in Zotero."""


class AuditSummary(TypedDict):
    """The counts of an audit, without its findings."""

    snapshot_time: str
    attachments_compared: int | None
    counts: dict[str, int]
    counts_overlap: bool
    inventory_available: bool
    inventory_error: str | None
    source_provenance_unknown: int
    unindexed_reasons: dict[str, int]
    incomplete_reasons: dict[str, int]


@dataclass(frozen=True)
class Audit:
    """A finding for every PDF that Zotero or the index has."""

    snapshot_time: str
    generation_id: str | None
    published_at: str | None
    inventory_error: str | None
    """Why Zotero could not be read. It holds no path."""
    findings: list[Finding]
    notices: list[str]

    def counts(self) -> dict[str, int]:
        """Return how many PDFs have each status. One PDF can have several."""
        found = Counter(status for finding in self.findings for status in finding.statuses)
        return {status: found[status] for status in get_args(Status)}

    def summary(self) -> AuditSummary:
        """Return the counts by status and by reason."""
        return {
            "snapshot_time": self.snapshot_time,
            "attachments_compared": None if self.inventory_error else len(self.findings),
            "counts": self.counts(),
            "counts_overlap": True,
            "inventory_available": not self.inventory_error,
            "inventory_error": self.inventory_error,
            # Every indexed text has its PDF's hash, so no source is of unknown provenance.
            "source_provenance_unknown": 0,
            "unindexed_reasons": self.reasons(indexed=False),
            "incomplete_reasons": self.reasons(indexed=True),
        }

    def reasons(self, *, indexed: bool) -> dict[str, int]:
        """Return how many of the indexed PDFs, or of the others, have each reason. The commonest comes first."""
        counts: Counter[str] = Counter()
        for finding in self.findings:
            is_indexed = "unindexed" not in finding.statuses
            if finding.reason and is_indexed == indexed:
                counts[finding.reason] += 1
        return dict(counts.most_common())


@dataclass(frozen=True)
class PublishedIndex:
    """The papers and failures of the current generation."""

    papers: dict[str, IndexedPdf]
    failures: dict[str, Failure]
    generation_id: str | None
    published_at: str | None
    notices: list[str]

    @classmethod
    def read(cls, config: Config) -> "PublishedIndex":
        """Read the current generation. If there is no index yet, the result is empty and a notice says so."""
        try:
            with current_generation(config.output_root) as index:
                return cls(index.all_papers(), index.failures(), index.id, index.published_at, index.notices())
        except UserError as error:
            if error.code != "index_not_published":
                raise
            return cls(papers={}, failures={}, generation_id=None, published_at=None, notices=[error.message])


class PdfHasher:
    """Reads PDFs to tell a changed one from one that was moved or touched, but only so many bytes unless `full`."""

    def __init__(self, *, full: bool) -> None:
        self._bytes_left = float("inf") if full else _MOST_BYTES_HASHED

    def sha256(self, attachment: Attachment) -> str | None:
        """Return the PDF's hash, or None if it cannot be read or would take more bytes than are left."""
        path = attachment.path
        if path is None or not os.path.isfile(path):
            return None
        try:
            size = path.stat().st_size
            if size > self._bytes_left:
                return None
            self._bytes_left -= size
            return sha256_file(path)
        except OSError:
            return None


def audit_library(config: Config, *, full: bool = False) -> Audit:
    """Compare the index with Zotero and the disk. `full` also hashes the files that look unchanged."""
    index = PublishedIndex.read(config)
    started = now()
    attachments, inventory_error = _read_inventory(config)
    diff = LibraryDiff(config, attachments, index.papers, index.failures)
    auditor = _Auditor(diff, full=full, has_inventory=not inventory_error)
    findings = [auditor.finding(key) for key in diff.all_keys()]
    return Audit(started, index.generation_id, index.published_at, inventory_error, findings, index.notices)


def _read_inventory(config: Config) -> tuple[list[Attachment], str | None]:
    """Return Zotero's attachments, or none and the reason why they cannot be read."""
    try:
        return list_files(config), None
    except UserError as error:
        return [], _INVENTORY_ERRORS[error.code]
    except OSError as error:
        return [], f"Zotero's database cannot be copied: {error.strerror}. Run `zotero-fulltext check-setup`."


class _Auditor:
    """Gives each PDF its statuses and its reason."""

    def __init__(self, diff: LibraryDiff, *, full: bool, has_inventory: bool) -> None:
        self._diff = diff
        self._full = full
        self._has_inventory = has_inventory
        self._hasher = PdfHasher(full=full)

    def finding(self, key: str) -> Finding:
        paper = self._diff.papers.get(key)
        return Finding(
            attachment_key=key,
            title=self._diff.item(key).title,
            path=self._diff.path_text(key),
            statuses=self._indexed_statuses(key, paper) if paper else self._unindexed_statuses(key),
            reason=self._reason(key, paper),
            file_name=self._diff.item(key).file_name,
        )

    def _unindexed_statuses(self, key: str) -> list[Status]:
        if self._diff.absence(key) not in (None, "unsupported_type"):
            return ["unindexed", "missing_source"]
        return ["unindexed"]

    def _indexed_statuses(self, key: str, paper: IndexedPdf) -> list[Status]:
        diff = self._diff
        statuses: list[Status] = []
        if key not in diff.attachments:
            statuses.append("orphaned_index" if self._has_inventory else "membership_unchecked")
        else:
            if source_status := self._source_status(key, paper):
                statuses.append(source_status)
            if not diff.has_same_metadata(paper) or paper.rules != diff.rules:
                statuses.append("metadata_changed")
        if fault := diff.text_fault(paper, rehash=self._full):
            statuses.append(fault)
        if not statuses:
            statuses.append("current")
        if paper.is_doubtful:
            statuses.append("unverified_indexed")
        return statuses

    def _source_status(self, key: str, paper: IndexedPdf) -> Status | None:
        """Return how the PDF on the disk differs from the one that was converted, or None if it is the same."""
        if self._diff.absence(key):
            return "missing_source"
        if self._diff.is_same_file(paper) and not self._full:
            return None
        sha256 = self._hasher.sha256(self._diff.attachments[key])
        if sha256 is None:
            return "source_unchecked"
        return None if sha256 == paper.pdf_sha256 else "source_changed"

    def _reason(self, key: str, paper: IndexedPdf | None) -> str | None:
        if key in self._diff.attachments:
            if absence := self._diff.absence(key):
                return absence
            if failure := self._diff.known_failure(key):
                return failure
        return paper.shortcoming if paper else "pending"
