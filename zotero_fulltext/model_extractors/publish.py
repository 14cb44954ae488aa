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
from zotero_fulltext.sources.pdf_files import PdfLocator
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.sync.index_update import IndexUpdate
from zotero_fulltext.text.recipes import ModelMethod, Recipe
from zotero_fulltext.text.store import Extraction
from zotero_fulltext.zotero.attachments import read_attachments

_LOCK_SECONDS = 600


class Reconversion(BaseModel):
    ok: bool
    attachment_key: str
    previous_extraction_tool: str
    new_extraction_tool: str
    previous_char_count: int
    new_char_count: int
    reconverted_at: str


@dataclass(frozen=True)
class Subject:
    """An indexed paper whose PDF is the one that was converted."""

    config: Config
    originals: PdfLocator
    document: Document
    pdf: Path

    @classmethod
    def named(cls, config_file: Path | None, key: str) -> "Subject":
        config = load_config(config_file)
        document, originals = open_document(config.output_root, key), PdfLocator(config.output_root, config_file)
        return cls(config, originals, document, originals.pdf(document.paper))

    def recipe(self, method: ModelMethod) -> Recipe:
        """It keeps the languages of OCR, for a later return to another extractor."""
        return Recipe(method, self.document.paper.recipe.ocr)

    def adopt(self, method: ModelMethod, extraction: Extraction) -> Reconversion:
        """An hour's work is not given up because another command is running."""
        deadline = time.monotonic() + _LOCK_SECONDS
        while True:
            try:
                return self.outcome(self._publish(self.recipe(method), extraction))
            except UserError as error:
                if error.code != "already_running" or time.monotonic() > deadline:
                    raise
                time.sleep(1)

    def outcome(self, after: IndexedPdf) -> Reconversion:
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
        config, paper = self.config, self.document.paper
        with writing_to(config.output_root) as scratch, closing(IndexWriter(config.output_root, scratch)) as draft:
            attachments = read_attachments(config.zotero_data_directory, config.linked_attachments, scratch)
            shelf = IndexUpdate(LibraryDiff(config, attachments, draft.papers, draft.failures), draft)
            self.originals.pdf(paper)  # It may have changed while the model was reading.
            shelf.store.save(paper.pdf_sha256, recipe, extraction)
            shelf.take(paper.item.attachment_key, paper.pdf_sha256, recipe)
            shelf.publish()
            return shelf.papers[paper.item.attachment_key]
