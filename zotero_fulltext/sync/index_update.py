"""The papers of the index while a sync changes them."""

from collections import defaultdict

from citeproof_shared.stamps import sha256_text
from zotero_fulltext.index.papers import Failure, IndexedPdf, fingerprint_of
from zotero_fulltext.index.writer import IndexWriter
from zotero_fulltext.sources.listing import Listing
from zotero_fulltext.sources.pdf_identity import check_identity
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.text.chunks import chunk_spans
from zotero_fulltext.text.earlier import EarlierTexts
from zotero_fulltext.text.recipes import VERSION, Recipe
from zotero_fulltext.text.store import Conversion


class IndexUpdate:
    """Puts stored conversions into the next generation, and keeps the reason for each PDF that is left out."""

    def __init__(self, comparison: LibraryDiff, draft: IndexWriter, listing: Listing | None = None) -> None:
        """With a `listing`, the items of its folders are made from the texts that are indexed."""
        self._listing = listing
        self._has_learned = False
        self._diff = comparison
        self._writer = draft
        self.attachments = comparison.attachments
        self.store = comparison.store
        self.papers = draft.papers
        unindexed = self.attachments.keys() - self.papers.keys()
        self.failures = {key: Failure("pending") for key in unindexed}
        """Why a PDF's present text is not in the index, as last found out."""
        for key, failure in draft.failures.items():
            if key in self.attachments:
                self.failures[key] = failure
        self._outdated_texts: dict[str, set[str]] = defaultdict(set)
        """The hashes of the texts that an earlier version's extractors made, by the hash of their PDF."""
        for paper in self.papers.values():
            if paper.recipe.version < VERSION and not paper.recipe.is_by_model:
                self._outdated_texts[paper.pdf_sha256].add(paper.content_sha256)

    def remove(self, key: str) -> None:
        """Take a paper out of the index."""
        self._writer.remove(key)

    def take(self, key: str, pdf_sha256: str, recipe: Recipe) -> None:
        """Index a conversion that is in the store."""
        stored = self.store.find(pdf_sha256, recipe)
        if stored is None:
            self.fail(key, "crashed")
            return
        markdown, conversion = stored
        self.failures.pop(key, None)
        self._index(key, pdf_sha256, recipe, markdown, conversion)

    def fail(self, key: str, reason: str) -> None:
        """Record why a PDF cannot be indexed, by a key of `REASONS`.

        The paper keeps the text that it had, since an unplugged drive or a half-synced file must not cost it that.
        """
        self.failures[key] = self._diff.failure(key, reason)
        paper = self.papers.get(key)
        if paper is None:
            return
        is_marked_as_without_pdf = paper.pdf_state is None
        if not is_marked_as_without_pdf or not self._diff.is_up_to_date(paper):
            self.update(key)

    def update(self, key: str) -> None:
        """Keep a paper's text under today's metadata, or set the paper aside if that text is gone."""
        paper = self.papers[key]
        markdown = self.store.text(paper.content_sha256)
        if markdown is None:
            self._writer.set_aside(key)
            self.failures.setdefault(key, Failure("text_lost"))
            return
        conversion, _ = self._writer.contents.layout(key)
        self._index(key, paper.pdf_sha256, paper.recipe, markdown, conversion)

    def compact(self) -> None:
        """Make the index smaller, if much has been written to it."""
        self._writer.compact()

    def publish(self) -> tuple[bool, str]:
        """Publish any changes. Return whether there were some, and the id of the generation that is now current."""
        self._apply_learned()
        self._writer.set_failures(self.failures)
        published = self._writer.publish()
        self.failures = dict(self._writer.failures)
        return published, self._writer.contents.id

    def _apply_learned(self) -> None:
        """Give the items, and the supplements that are indexed already, what the folders' papers say of themselves."""
        if not self._listing or not self._has_learned:
            return
        for file in self._listing.folders.files():
            key = file.item.attachment_key
            has_changed = file != self.attachments[key]
            self.attachments[key] = file
            if has_changed and key in self.papers:
                self.update(key)
        self._has_learned = False
        self._listing.folders.save()
        self._writer.set_inventory(self._listing.inventory())

    def _index(self, key: str, pdf_sha256: str, recipe: Recipe, markdown: str, conversion: Conversion) -> None:
        """Write the paper to the index, unless it is there exactly so."""
        if self._listing and self.attachments[key].item.in_folder:
            self.attachments[key] = self._listing.folders.learn(self.attachments[key], markdown, conversion)
            self._has_learned = True
        attachment = self.attachments[key]
        content_sha256 = sha256_text(markdown)
        chunks = chunk_spans(markdown)
        paper = IndexedPdf(
            item=attachment.item,
            identity_status=check_identity(attachment, markdown, conversion, self._diff.config),
            pdf_sha256=pdf_sha256,
            content_sha256=content_sha256,
            recipe=recipe,
            rules=self._diff.rules,
            pdf_state=None if key in self.failures else self._diff.pdf_states[key],
            text_state=self.store.text_state(content_sha256),
            char_count=len(markdown),
            word_count=len(markdown.split()),
            shortcoming=conversion.shortcoming,
            page_count=len(conversion.page_map.labels),
            quality=conversion.quality.label,
            extraction_tool=conversion.extraction_tool,
            chunk_count=len(chunks),
            details=fingerprint_of(attachment.details),
        )
        if paper != self.papers.get(key):
            self._keep_replaced_texts(paper)
            self._writer.put(paper, attachment.details, markdown, conversion, chunks)

    def _keep_replaced_texts(self, paper: IndexedPdf) -> None:
        """Keep what an earlier version made of this PDF, under whichever key, since a review may quote it."""
        for content_sha256 in self._outdated_texts[paper.pdf_sha256] - {paper.content_sha256}:
            if markdown := self.store.text(content_sha256):
                EarlierTexts(self.store.root).keep(paper.pdf_sha256, markdown)
