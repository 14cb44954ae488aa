"""The items proposed as parents for loose PDFs, and what the user has decided about each."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from citeproof_shared.errors import UserError
from citeproof_shared.files import retry_while_locked, write_atomically
from zotero_fulltext.text.format_version import refuse_newer

FORMAT_VERSION = 1
Status = Literal["pending", "skipped", "resolved"]


class OrphanCandidate(BaseModel):
    """It holds no path, so that it can go to an MCP client."""

    orphan_sha256: str
    orphan_safe_folder_id: str
    orphan_page_count: int
    candidate_parent_key: str
    candidate_item_type: str
    candidate_title: str
    candidate_creators: str
    candidate_year: str
    candidate_doi: str
    candidate_citation_key: str
    candidate_had_stale_attachment: bool
    title_score: int
    author_evidence: bool
    year_evidence: bool
    observed_dois: list[str]
    confidence_tier: str
    identity_rule: str
    status: Status
    occurrence_count: int
    first_detected_at: str
    last_detected_at: str


class Entry(OrphanCandidate):
    orphan_path: str
    note: str = ""

    @property
    def pair(self) -> tuple[str, str]:
        return self.orphan_sha256, self.candidate_parent_key


class Ledger(BaseModel):
    format_version: int = FORMAT_VERSION
    read_paths: list[str] = []
    """The loose PDFs that have had their turn, the latest last."""
    candidates: list[Entry] = []


def read_ledger(root: Path) -> Ledger:
    """A damaged file is refused, not replaced, because it holds decisions."""
    try:
        record = json.loads(retry_while_locked((root / "orphans.json").read_bytes))
        refuse_newer(record, FORMAT_VERSION)
        return Ledger.model_validate(record)
    except (FileNotFoundError, NotADirectoryError):
        return Ledger()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(
            "operation_unavailable",
            "orphans.json in the output folder cannot be read. Restore it, or delete it and run "
            "`zotero-fulltext find-orphan-parents`, which forgets the earlier decisions.",
        ) from error


def write_ledger(root: Path, ledger: Ledger) -> None:
    """Only under the output folder's lock."""
    write_atomically(root / "orphans.json", json.dumps(ledger.model_dump(), indent=1).encode("utf-8"))
