"""Make a model's reading a paper's text. The slow work holds no lock, and only its end touches the index."""

import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now
from zotero_fulltext.config import Config, load_config
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.generation import open_document
from zotero_fulltext.index.lock import writing_to
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.index.writer import IndexWriter
from zotero_fulltext.sources.listing import list_files
from zotero_fulltext.sources.pdf_files import PdfLocator
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.sync.index_update import IndexUpdate
from zotero_fulltext.text.recipes import ModelMethod, Recipe
from zotero_fulltext.text.store import Extraction

_LOCK_WAIT_SECONDS = 600
"""An hour's work is not given up because another command is running."""
_LOCK_RETRY_SECONDS = 1


class Reconversion(BaseModel):
    """How a paper's text has changed."""

    ok: bool
    attachment_key: str
    previous_extraction_tool: str
    new_extraction_tool: str
    previous_char_count: int
    new_char_count: int
    reconverted_at: str


@dataclass(frozen=True)
class PaperToReread:
    """An indexed paper for a model to read again. Its PDF is the one that was converted."""

    config: Config
    originals: PdfLocator
    document: Document
    pdf: Path

    @classmethod
    def named(cls, config_file: Path | None, key: str) -> "PaperToReread":
        """Return the paper with this attachment key, or refuse if its PDF is gone or has changed."""
        config = load_config(config_file)
        document = open_document(config.output_root, key)
        document.check_has_pages()
        locator = PdfLocator(config.output_root, config_file)
        return cls(config, locator, document, locator.pdf(document.paper))

    def recipe(self, method: ModelMethod) -> Recipe:
        """Return the recipe of the new text. It keeps the languages of OCR, for a later return to another extractor."""
        return Recipe(method, self.document.paper.recipe.ocr)

    def adopt(self, method: ModelMethod, extraction: Extraction) -> Reconversion:
        """Publish the extraction as the paper's text, waiting if another command holds the output folder's lock."""
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while True:
            try:
                return self.outcome(self._publish(self.recipe(method), extraction))
            except UserError as error:
                if error.code != "already_running" or time.monotonic() > deadline:
                    raise
                time.sleep(_LOCK_RETRY_SECONDS)

    def outcome(self, after: IndexedPdf) -> Reconversion:
        """Compare the paper as it was with the paper as it is now."""
        before = self.document.paper
        return Reconversion(
            ok=True,
            attachment_key=before.item.attachment_key,
            previous_extraction_tool=before.extraction_tool,
            new_extraction_tool=after.extraction_tool,
            previous_char_count=before.char_count,
            new_char_count=after.char_count,
            reconverted_at=now(),
        )

    def _publish(self, recipe: Recipe, extraction: Extraction) -> IndexedPdf:
        config = self.config
        paper = self.document.paper
        key = paper.item.attachment_key
        with writing_to(config.output_root) as scratch, closing(IndexWriter(config.output_root, scratch)) as writer:
            attachments = list_files(config, scratch)
            diff = LibraryDiff(config, attachments, writer.papers, writer.failures)
            update = IndexUpdate(diff, writer)
            self.originals.pdf(paper)  # This refuses a PDF that has changed while the model was reading.
            update.store.save(paper.pdf_sha256, recipe, extraction)
            update.take(key, paper.pdf_sha256, recipe)
            update.publish()
            return update.papers[key]
