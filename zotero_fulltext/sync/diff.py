"""How the index differs from Zotero and the disk. A sync acts on this, and a dry run and an audit report it."""

from typing import Literal

from citeproof_shared.stamps import sha256_text
from zotero_fulltext.config import Config
from zotero_fulltext.index.papers import Failure, IndexedPdf, fingerprint_of
from zotero_fulltext.sources.listing import type_of
from zotero_fulltext.sources.pdf_identity import IDENTITY_SETTINGS, RULES_VERSION
from zotero_fulltext.sources.state import pdf_state
from zotero_fulltext.sync.failed_attempts import LASTING_FAILURES, LastingFailure
from zotero_fulltext.text.recipes import FAST, Recipe
from zotero_fulltext.text.store import ConversionStore
from zotero_fulltext.zotero.attachments import Attachment
from zotero_fulltext.zotero.items import Item

TextFault = Literal["missing_markdown", "stale_markdown"]
Absence = Literal["missing", "no_linked_folder", "unsupported_type"]

_RULES_HASH_DIGITS = 12


class LibraryDiff:
    """Compares Zotero's attachments with the indexed papers, by attachment key. It reads no PDF."""

    def __init__(
        self, config: Config, attachments: list[Attachment], papers: dict[str, IndexedPdf], failures: dict[str, Failure]
    ) -> None:
        self.config = config
        self.papers = papers
        self.failures = failures
        self.attachments = {attachment.item.attachment_key: attachment for attachment in attachments}
        self.store = ConversionStore(config.output_root)
        # These are taken before any PDF is read, so that a change during a run shows in the next one.
        self.pdf_states = {key: pdf_state(attachment.path) for key, attachment in self.attachments.items()}
        identity_settings = config.model_dump_json(include=IDENTITY_SETTINGS)
        self.rules = sha256_text(f"{RULES_VERSION} {identity_settings}")[:_RULES_HASH_DIGITS]

    def all_keys(self) -> list[str]:
        """Return the keys in Zotero or in the index. Those that Zotero no longer lists come first."""
        removed = self.papers.keys() - self.attachments.keys()
        return [*sorted(removed), *self.attachments]

    def item(self, key: str) -> Item:
        """Return an attachment's metadata from Zotero, or from the index if Zotero no longer lists it."""
        if key in self.attachments:
            return self.attachments[key].item
        return self.papers[key].item

    def path_text(self, key: str) -> str | None:
        """Return the PDF's path for a report, or None if Zotero gives none."""
        attachment = self.attachments.get(key)
        if attachment is None or attachment.path is None:
            return None
        return str(attachment.path)

    def first_recipe(self, key: str) -> Recipe | None:
        """Return the recipe by which a file is first converted, or None if its type cannot be indexed."""
        file_type = type_of(self.attachments[key])
        return Recipe.first_for(file_type) if file_type else None

    def readable_count(self) -> int:
        """Return how many of the files are of a type that can be indexed."""
        return sum(self.first_recipe(key) is not None for key in self.attachments)

    def absence(self, key: str) -> Absence | None:
        """Return why there is nothing to read on the disk, or None if there is."""
        if self.first_recipe(key) is None:
            return "unsupported_type"
        if self.pdf_states[key] is not None:
            return None
        attachment = self.attachments[key]
        if attachment.file_name and not attachment.path:
            return "no_linked_folder"
        return "missing"

    def failure(self, key: str, reason: str) -> Failure:
        """Return the record of a failure, which holds only for this state of the file and this extractor version."""
        return Failure(reason, f"{self.pdf_states[key]} {FAST}")

    def known_failure(self, key: str) -> str | None:
        """Return why this very file could not be converted before, or None if it has not failed."""
        recorded = self.failures.get(key)
        if recorded and recorded == self.failure(key, recorded.reason):
            return recorded.reason
        return None

    def lasting_failure(self, key: str) -> LastingFailure | None:
        """Return the known failure, if another try would end in the same way."""
        return LASTING_FAILURES.get(self.known_failure(key) or "")

    def is_same_file(self, paper: IndexedPdf) -> bool:
        """Return whether the PDF is known to be unchanged. One that was only moved, touched or away is not."""
        return paper.pdf_state is not None and paper.pdf_state == self.pdf_states[paper.item.attachment_key]

    def has_same_metadata(self, paper: IndexedPdf) -> bool:
        """Return whether the index has the metadata that Zotero has now."""
        attachment = self.attachments[paper.item.attachment_key]
        details = attachment.details
        has_same_details = paper.details == fingerprint_of(details) or paper.details == details.fingerprint
        return paper.item == attachment.item and has_same_details

    def is_up_to_date(self, paper: IndexedPdf) -> bool:
        """Return whether the text, the identity check and the metadata are current. The PDF is not checked."""
        has_same_text = paper.text_state == self.store.text_state(paper.content_sha256)
        return has_same_text and paper.rules == self.rules and self.has_same_metadata(paper)

    def text_fault(self, paper: IndexedPdf, *, rehash: bool = False) -> TextFault | None:
        """Return what is wrong with the paper's Markdown file. `rehash` reads it even if it looks unchanged."""
        state = self.store.text_state(paper.content_sha256)
        if state is None:
            return "missing_markdown"
        if state == paper.text_state and not rehash:
            return None
        if self.store.text(paper.content_sha256) is None:
            return "stale_markdown"
        return None
