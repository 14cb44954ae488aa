"""What the index records about each PDF."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

from zotero_fulltext.zotero.attachments import Item

IdentityStatus = Literal["verified", "manual_accepted", "unverified", "possible_mismatch"]

REASONS = {
    "missing": "The file is missing. Download it in Zotero, or reconnect its drive.",
    "no_linked_folder": "The file is linked relative to a base folder. Set linked_attachments in the config.",
    "unreadable": "The file cannot be read. Check its permissions, and that it is available offline.",
    "empty": "The file is empty. Download it again.",
    "corrupt": "The file is corrupt or is not a PDF. Download it again.",
    "encrypted": "The PDF is encrypted with a password. Attach a copy without one.",
    "timeout": "Converting took too long. Run convert-new with a larger --timeout-seconds.",
    "crashed": "The converter crashed on this PDF. It is tried again at each run; attaching another copy may help.",
    "no_text": "The PDF has no text layer, so only its metadata is searchable. Run OCR on it.",
    "partly_scanned": "Most pages are pictures without a text layer, so little of it is searchable. Run OCR on it.",
    "damaged": "The PDF is corrupt or cut short, so only part of its text may be indexed. Download it again.",
}


@dataclass(frozen=True)
class Paper:
    item: Item
    identity_status: IdentityStatus
    pdf_sha256: str
    content_sha256: str
    recipe: str
    rules: str
    """A hash of the rules and settings behind `identity_status`."""
    pdf_state: str | None
    """Tells without reading it that the PDF is unchanged. None while the text has outlived its PDF."""
    text_state: str | None
    """The same for the Markdown file."""
    char_count: int
    word_count: int
    shortcoming: str | None
    """A key of REASONS."""

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Paper":
        fields = json.loads(text)
        return cls(**fields | {"item": Item(**fields["item"])})


@dataclass(frozen=True)
class Failure:
    reason: str
    pdf_state: str
