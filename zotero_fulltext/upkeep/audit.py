"""Report the comparison that a sync acts on. Nothing here writes."""

import os
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal, get_args

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now, sha256_file
from zotero_fulltext.config import Config
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.papers import Failure, IndexedPdf
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.zotero.attachments import Attachment, read_attachments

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
_UNREADABLE = {
    "zotero_busy": "Zotero's database kept changing while it was read. Ask again when Zotero has synced.",
    "zotero_unreadable": "Zotero's database is missing or damaged. Run `zotero-fulltext check-setup`.",
}


@dataclass(frozen=True)
class Finding:
    attachment_key: str
    title: str
    path: str | None
    statuses: list[Status]
    reason: str | None
    """A key of REASONS: why the PDF's present text is not in the index, or not wholly."""


@dataclass(frozen=True)
class Audit:
    snapshot_time: str
    generation_id: str | None
    published_at: str | None
    inventory_error: str | None
    """Why Zotero could not be read. It holds no path."""
    findings: list[Finding]
    notices: list[str]

    def counts(self) -> dict[str, int]:
        found = Counter(status for finding in self.findings for status in finding.statuses)
        return {status: found[status] for status in get_args(Status)}

    def summary(self) -> dict[str, Any]:
        """Every indexed text has its PDF's hash, so no source is of unknown provenance."""
        return {
            "snapshot_time": self.snapshot_time,
            "attachments_compared": None if self.inventory_error else len(self.findings),
            "counts": self.counts(),
            "counts_overlap": True,
            "inventory_available": not self.inventory_error,
            "inventory_error": self.inventory_error,
            "source_provenance_unknown": 0,
            "unindexed_reasons": self.reasons(indexed=False),
            "incomplete_reasons": self.reasons(indexed=True),
        }

    def reasons(self, *, indexed: bool) -> dict[str, int]:
        own = (f.reason for f in self.findings if f.reason and ("unindexed" not in f.statuses) == indexed)
        return dict(Counter(own).most_common())


@dataclass(frozen=True)
class Published:
    """The papers of the index, or none if there is no index yet."""

    papers: dict[str, IndexedPdf]
    failures: dict[str, Failure]
    generation_id: str | None
    published_at: str | None
    notices: list[str]

    @classmethod
    def read(cls, config: Config) -> "Published":
        try:
            with current_generation(config.output_root) as index:
                return cls(index.all_papers(), index.failures(), index.id, index.published_at, index.notices())
        except UserError as error:
            if error.code != "index_not_published":
                raise
            return cls({}, {}, None, None, [error.message])


class Hasher:
    """Reads PDFs to tell a changed one from one that was moved or touched, but only so many unless `full`."""

    def __init__(self, *, full: bool) -> None:
        self._bytes_left = float("inf") if full else _MOST_BYTES_HASHED

    def sha256(self, attachment: Attachment) -> str | None:
        path = attachment.path
        try:
            if path is None or not os.path.isfile(path) or (size := path.stat().st_size) > self._bytes_left:
                return None
            self._bytes_left -= size
            return sha256_file(path)
        except OSError:
            return None


def audit_library(config: Config, *, full: bool = False) -> Audit:
    """`full` also hashes the files that look unchanged."""
    index, started, attachments, trouble = Published.read(config), now(), [], None
    try:
        attachments = read_attachments(config.zotero_data_directory, config.linked_attachments)
    except UserError as error:
        trouble = _UNREADABLE[error.code]
    except OSError as error:
        trouble = f"Zotero's database cannot be copied: {error.strerror}. Run `zotero-fulltext check-setup`."
    comparison, hasher = LibraryDiff(config, attachments, index.papers, index.failures), Hasher(full=full)
    departed: Status = "membership_unchecked" if trouble else "orphaned_index"
    findings = [_finding(comparison, key, departed, hasher, full) for key in comparison.all_keys()]
    return Audit(started, index.generation_id, index.published_at, trouble, findings, index.notices)


def _finding(comparison: LibraryDiff, key: str, departed: Status, hasher: Hasher, full: bool) -> Finding:
    paper, attachment = comparison.papers.get(key), comparison.attachments.get(key)
    statuses: list[Status] = []
    reason = paper.shortcoming if paper else "pending"
    if attachment is None:
        statuses.append(departed)
    else:
        reason = comparison.absence(key) or comparison.known_failure(key) or reason
        statuses += [] if paper else ["unindexed"]
        if comparison.absence(key):
            statuses.append("missing_source")
        elif paper and (full or not comparison.is_same_file(paper)):
            sha256 = hasher.sha256(attachment)
            statuses += [] if sha256 == paper.pdf_sha256 else ["source_changed" if sha256 else "source_unchecked"]
        if paper and (not comparison.has_same_metadata(paper) or paper.rules != comparison.rules):
            statuses.append("metadata_changed")
    if paper:
        statuses += [fault] if (fault := comparison.text_fault(paper, rehash=full)) else []
        statuses = statuses or ["current"]
        statuses += ["unverified_indexed"] if paper.is_doubtful else []
    path = str(attachment.path) if attachment and attachment.path else None
    return Finding(key, comparison.item(key).title, path, statuses, reason)
