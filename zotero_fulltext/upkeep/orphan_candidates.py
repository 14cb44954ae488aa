"""The items proposed as parents for unattached PDFs, and what the user has decided about each."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from citeproof_shared.errors import UserError
from citeproof_shared.files import retry_while_locked, write_atomically
from zotero_fulltext.text.format_version import refuse_newer

FORMAT_VERSION = 1
Status = Literal["pending", "skipped", "resolved"]
IdentityRule = Literal["doi_exact", "title_author_or_year"]
"""What shows that the PDF is the item's paper."""

_FILE_NAME = "orphans.json"


class OrphanCandidate(BaseModel):
    """An unattached PDF and an item that it seems to belong to. It holds no path, so it can go to an MCP client."""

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
    confidence_tier: Literal["high"]
    identity_rule: IdentityRule
    status: Status
    occurrence_count: int
    first_detected_at: str
    last_detected_at: str


class Entry(OrphanCandidate):
    """A candidate as it is stored, with the PDF's path and the note on its status."""

    orphan_path: str
    note: str = ""

    @property
    def pair(self) -> tuple[str, str]:
        """Return what identifies the entry: the PDF's hash and the item's key."""
        return self.orphan_sha256, self.candidate_parent_key


class Ledger(BaseModel):
    """The content of `orphans.json` in the output folder."""

    format_version: int = FORMAT_VERSION
    read_paths: list[str] = []
    """The unattached PDFs that have had their turn, the latest last."""
    candidates: list[Entry] = []


def read_ledger(root: Path) -> Ledger:
    """Return the stored ledger, or an empty one. A damaged file is refused, not replaced, as it holds decisions."""
    try:
        record = json.loads(retry_while_locked((root / _FILE_NAME).read_bytes))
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
    """Store the ledger. Call it only under the output folder's lock."""
    text = json.dumps(ledger.model_dump(), indent=1)
    write_atomically(root / _FILE_NAME, text.encode("utf-8"))
