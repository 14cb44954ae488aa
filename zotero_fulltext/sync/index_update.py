"""The papers of the index while a sync changes them."""

from citeproof_shared.stamps import sha256_text
from zotero_fulltext.index.papers import Failure, IndexedPdf
from zotero_fulltext.index.writer import IndexWriter
from zotero_fulltext.sources.pdf_identity import check_identity
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.text.chunks import chunk_spans
from zotero_fulltext.text.recipes import Recipe
from zotero_fulltext.text.store import Conversion


class IndexUpdate:
    def __init__(self, comparison: LibraryDiff, draft: IndexWriter) -> None:
        self.attachments, self.store, self.papers = comparison.attachments, comparison.store, draft.papers
        self._comparison, self._draft = comparison, draft
        self.failures = {key: Failure("pending") for key in self.attachments.keys() - self.papers.keys()}
        """Why a PDF's present text is not in the index, as last found out."""
        self.failures |= {key: failure for key, failure in draft.failures.items() if key in self.attachments}

    def remove(self, key: str) -> None:
        self._draft.remove(key)

    def take(self, key: str, pdf_sha256: str, recipe: Recipe) -> None:
        """Index a conversion that is in the store."""
        if found := self.store.find(pdf_sha256, recipe):
            self.failures.pop(key, None)
            self._index(key, pdf_sha256, recipe, *found)
        else:
            self.fail(key, "crashed")

    def fail(self, key: str, reason: str) -> None:
        """An unplugged drive or a half-synced file must not cost a paper the text that it had."""
        self.failures[key] = self._comparison.failure(key, reason)
        paper = self.papers.get(key)
        if paper and (paper.pdf_state is not None or not self._comparison.is_up_to_date(paper)):
            self.update(key)

    def update(self, key: str) -> None:
        """Keep a paper's text under today's metadata, or set the paper aside if that text is gone."""
        paper = self.papers[key]
        if (markdown := self.store.text(paper.content_sha256)) is None:
            self._draft.set_aside(key)
            self.failures.setdefault(key, Failure("text_lost"))
        else:
            self._index(key, paper.pdf_sha256, paper.recipe, markdown, self._draft.contents.layout(key)[0])

    def compact(self) -> None:
        self._draft.compact()

    def publish(self) -> tuple[bool, str]:
        """Whether anything had to be published, and the generation that is now current."""
        self._draft.set_failures(self.failures)
        published = self._draft.publish()
        self.failures = dict(self._draft.failures)
        return published, self._draft.contents.id

    def _index(self, key: str, pdf_sha256: str, recipe: Recipe, markdown: str, conversion: Conversion) -> None:
        attachment, comparison = self.attachments[key], self._comparison
        content_sha256, chunks = sha256_text(markdown), chunk_spans(markdown)
        paper = IndexedPdf(
            item=attachment.item,
            identity_status=check_identity(attachment, markdown, conversion, comparison.config),
            pdf_sha256=pdf_sha256,
            content_sha256=content_sha256,
            recipe=recipe,
            rules=comparison.rules,
            pdf_state=None if key in self.failures else comparison.pdf_states[key],
            text_state=self.store.text_state(content_sha256),
            char_count=len(markdown),
            word_count=len(markdown.split()),
            shortcoming=conversion.shortcoming,
            page_count=len(conversion.page_map.labels),
            quality=conversion.quality.label,
            extraction_tool=conversion.extraction_tool,
            chunk_count=len(chunks),
            details=attachment.details.fingerprint,
        )
        if paper != self.papers.get(key):
            self._draft.put(paper, attachment.details, markdown, conversion, chunks)
