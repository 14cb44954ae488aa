"""How the index differs from Zotero and the disk. A sync acts on this, and a dry run and an audit report it."""

from typing import Literal

from citeproof_shared.stamps import sha256_text
from zotero_fulltext.config import Config
from zotero_fulltext.index.papers import Failure, IndexedPdf
from zotero_fulltext.sources.pdf_identity import IDENTITY_SETTINGS, RULES_VERSION
from zotero_fulltext.sources.state import pdf_state
from zotero_fulltext.text.recipes import FAST
from zotero_fulltext.text.store import ConversionStore
from zotero_fulltext.zotero.attachments import Attachment
from zotero_fulltext.zotero.items import Item

TextFault = Literal["missing_markdown", "stale_markdown"]
# The same bytes would fail in the same way, so these are not tried again until the file changes.
_LASTING_FAILURES = frozenset({"empty", "corrupt", "encrypted"})


class LibraryDiff:
    """It reads no PDF."""

    def __init__(
        self, config: Config, attachments: list[Attachment], papers: dict[str, IndexedPdf], failures: dict[str, Failure]
    ) -> None:
        self.config, self.papers, self.failures = config, papers, failures
        self.attachments = {attachment.item.attachment_key: attachment for attachment in attachments}
        self.store = ConversionStore(config.output_root)
        # Taken before any PDF is read, so that a change during a run shows in the next one.
        self.pdf_states = {key: pdf_state(attachment.path) for key, attachment in self.attachments.items()}
        self.rules = sha256_text(f"{RULES_VERSION} {config.model_dump_json(include=IDENTITY_SETTINGS)}")[:12]

    def all_keys(self) -> list[str]:
        """Those that Zotero no longer lists come first."""
        return [*sorted(self.papers.keys() - self.attachments.keys()), *self.attachments]

    def item(self, key: str) -> Item:
        return (self.attachments.get(key) or self.papers[key]).item

    def absence(self, key: str) -> str | None:
        """The reason, if the PDF is not on the disk."""
        attachment = self.attachments[key]
        if self.pdf_states[key] is not None:
            return None
        return "missing" if attachment.path or not attachment.file_name else "no_linked_folder"

    def failure(self, key: str, reason: str) -> Failure:
        return Failure(reason, f"{self.pdf_states[key]} {FAST}")

    def known_failure(self, key: str) -> str | None:
        """The reason for which this very file could not be converted."""
        failure = self.failures.get(key)
        return failure.reason if failure and failure == self.failure(key, failure.reason) else None

    def lasting_failure(self, key: str) -> str | None:
        return reason if (reason := self.known_failure(key)) in _LASTING_FAILURES else None

    def is_same_file(self, paper: IndexedPdf) -> bool:
        """False says only that it may differ: it was moved, touched or away."""
        return paper.pdf_state is not None and paper.pdf_state == self.pdf_states[paper.item.attachment_key]

    def has_same_metadata(self, paper: IndexedPdf) -> bool:
        attachment = self.attachments[paper.item.attachment_key]
        return paper.item == attachment.item and paper.details == attachment.details.fingerprint

    def is_up_to_date(self, paper: IndexedPdf) -> bool:
        """In all but its PDF."""
        has_same_text = paper.text_state == self.store.text_state(paper.content_sha256)
        return has_same_text and paper.rules == self.rules and self.has_same_metadata(paper)

    def text_fault(self, paper: IndexedPdf, *, rehash: bool = False) -> TextFault | None:
        state = self.store.text_state(paper.content_sha256)
        if state is None:
            return "missing_markdown"
        is_whole = (state == paper.text_state and not rehash) or self.store.text(paper.content_sha256) is not None
        return None if is_whole else "stale_markdown"
