"""The one way into a converted library, for tools, commands and programs.

The server makes each read tool from the method of its name. The parameters are its input schema, the docstring is its
description, and the model in the return annotation is its output schema.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded, is_same_place
from citeproof_shared.validation import checked
from zotero_fulltext import config
from zotero_fulltext.api import images, listing
from zotero_fulltext.api.annotations import AnnotationList, list_annotations
from zotero_fulltext.api.arguments import (
    MAX_CHARS,
    AttachmentKey,
    ChunkIndex,
    CitationKeys,
    Count,
    Detail,
    Filter,
    Label,
    Limit,
    ListLimit,
    Offset,
    Passages,
    Region,
    Seconds,
    Section,
    Sha256,
    SimilarTo,
    Stemming,
    Translator,
    Words,
    Year,
)
from zotero_fulltext.api.bibtex import Bibliography, export_entries
from zotero_fulltext.api.converting import conversion_result, parse_folders, parse_keys
from zotero_fulltext.api.guide import Guide, Topic, read_guide
from zotero_fulltext.api.items import CitationKeyLookup, ItemContexts, find_by_citation_key, find_item
from zotero_fulltext.api.methods import Result, size_limited, tool_method
from zotero_fulltext.api.outlines import PaperOutline
from zotero_fulltext.api.replies import Chunk, SearchResults
from zotero_fulltext.api.status import Auditor, LibraryStatus, OrphanCandidates
from zotero_fulltext.api.timeouts import TimeoutCandidate, TimeoutCandidates
from zotero_fulltext.index.generation import current_generation, open_document
from zotero_fulltext.search.query import LibraryMode, Mode, Query
from zotero_fulltext.sync import failed_attempts, timeouts
from zotero_fulltext.text.recipes import Extractor
from zotero_fulltext.upkeep import orphan_candidates
from zotero_fulltext.zotero.annotations import Kind

if TYPE_CHECKING:
    from zotero_fulltext.sources.pdf_files import PdfLocator


class Library:
    """A Zotero library's converted text and its index.

    There is a method for each read tool of the server, with the tool's name and arguments. It returns the tool's result
    as a plain dict, or raises `UserError` with the tool's code. Each call reads the newest index, and there is nothing
    to close.
    """

    @checked
    def __init__(
        self,
        config_path: str | Path | None = None,
        *,
        output_root: str | Path | None = None,
        bibtex_endpoint: str | None = None,
    ) -> None:
        """Open the library of a config file. Without one, the config is looked for as the commands do.

        `output_root` names the output folder directly, which is enough for searching and reading. `bibtex_endpoint` is
        the address of Better BibTeX, if it does not answer on Zotero's own server.
        """
        named_file = Path(config_path) if config_path else None
        self.config_path = config.find_config(named_file)
        self.output_root = expanded(output_root) if output_root else config.output_root(named_file)
        self._bibtex_endpoint = bibtex_endpoint
        self._auditor = Auditor(self.output_root, self.config_path)

    @tool_method
    @size_limited
    def search_fulltext(
        self,
        query: Words = "",
        limit: Limit = 10,
        search_mode: LibraryMode = "all_terms",
        author: Filter = "",
        title: Filter = "",
        citation_key: Filter = "",
        year_from: Year = None,
        year_to: Year = None,
        stemming: Stemming = False,
        collection: Label = "",
        tag: Label = "",
        library: Label = "",
        section: Section = "",
        offset: Offset = 0,
        passages: Passages = 0,
        detail: Detail = "full",
        similar_to: SimilarTo = "",
    ) -> SearchResults:
        """Search the text, titles, creators and citation keys of all papers for whole words, ignoring case and
        accents. Gives one hit per file, at its best passage. The mode question ranks by word stems and closeness, and
        needs only one word to match. With author, title or citation_key the query is optional, and searches the text
        alone. If all_terms finds nothing, question_results has the best hits of question. The mode meaning and
        similar_to compare abstracts, if the user has set that up.
        """
        from zotero_fulltext.search.filters import Filters
        from zotero_fulltext.search.run import Search, search

        filters = Filters(author, title, citation_key, year_from, year_to, collection, tag, library)
        request = Search.parse(
            query,
            search_mode,
            filters,
            stemming=stemming,
            section=section,
            passages=passages,
            is_brief=detail == "brief",
            similar_to=similar_to,
        )
        with current_generation(self.output_root) as generation:
            page = search(generation, request, limit, offset)
            return SearchResults.of(request.mode, page, detail)

    @tool_method
    @size_limited
    def search_within_fulltext(
        self,
        attachment_key: AttachmentKey,
        query: Words,
        search_mode: Mode = "all_terms",
        limit: Limit = 10,
        stemming: Stemming = False,
        section: Section = "",
        offset: Offset = 0,
        detail: Detail = "full",
    ) -> SearchResults:
        """Search the text of one file. Gives its matching chunks, best first."""
        from zotero_fulltext.search.run import Search, search_within

        request = Search.parse(query, search_mode, stemming=stemming, section=section, is_brief=detail == "brief")
        document = open_document(self.output_root, attachment_key)
        page = search_within(document, request, limit, offset)
        return SearchResults.of(search_mode, page, detail)

    @tool_method
    @size_limited
    def get_fulltext_chunk(
        self,
        attachment_key: AttachmentKey,
        max_chars: Annotated[int, Field(ge=1, le=MAX_CHARS)] = MAX_CHARS,
        chunk_index: ChunkIndex = None,
        chunk_sha256: Sha256 = None,
        content_sha256: Sha256 = None,
        page: Annotated[int | None, Field(ge=1, description="Physical page, in place of chunk_index.")] = None,
    ) -> Chunk:
        """Read one chunk of a paper, the chunk in which a page begins, or with neither its opening text. With
        chunk_sha256 (content_sha256 otherwise), text that has changed since answers stale_locator. Follow
        next_chunk_index to read on.
        """
        if content_sha256 and not chunk_sha256 and chunk_index is not None:
            raise UserError("invalid_content_sha256", "content_sha256 cannot vouch for one chunk. Add chunk_sha256.")
        document = open_document(self.output_root, attachment_key)
        document.check(chunk_index, chunk_sha256 or None, content_sha256 or None)
        return Chunk.of(document, chunk_index, max_chars, page)

    @tool_method
    @size_limited
    def get_outline(self, attachment_key: AttachmentKey) -> PaperOutline:
        """A paper's sections and tables, each with its physical pages and the chunks that hold it."""
        return PaperOutline.of(open_document(self.output_root, attachment_key))

    @checked
    def get_page_image(
        self,
        attachment_key: AttachmentKey,
        page: Annotated[int | None, Field(ge=1, description="Physical page.")] = None,
        chunk_index: ChunkIndex = None,
        chunk_sha256: Sha256 = None,
        text: Annotated[str, Field(max_length=6000, description="Copied exactly from a chunk.")] = "",
        region: Region = None,
    ) -> images.PageImage:
        """See a page of the PDF, to read a figure, a hard table or a marked glyph. With chunk_index or text, only
        where that passage stands: on page, or else on the first of its pages. region enlarges a part of a page.
        """
        document = open_document(self.output_root, attachment_key)
        document.check(chunk_index, chunk_sha256 or None, None)
        return images.draw_page(self._pdf_locator, document, page, chunk_index, text, region)

    @checked
    def get_passage_image(
        self, attachment_key: AttachmentKey, image_link: Annotated[str, Field(min_length=1, max_length=500)]
    ) -> images.PassageImage:
        """See a figure or equation, by an entry of a chunk's image_links."""
        document = open_document(self.output_root, attachment_key)
        return images.read_linked_image(document, image_link.strip())

    @tool_method
    @size_limited
    def get_item_context(
        self, parent_key: str = "", attachment_key: str = "", doi: Annotated[str, Field(max_length=1000)] = ""
    ) -> ItemContexts:
        """The Zotero record (abstract, venue, tags, collections, retraction) and extraction facts of one file, or of
        each file of an item. Give exactly one argument.
        """
        return find_item(self.output_root, parent_key.strip(), attachment_key.strip(), doi.strip())

    @tool_method
    @size_limited
    def lookup_citation_key(self, citation_key: Annotated[str, Field(max_length=256)]) -> CitationKeyLookup:
        """Find the items with exactly this citation key, case included. Several are ambiguous. in_library says whether
        the user has the item; found, only whether a file of it is indexed.
        """
        return find_by_citation_key(self.output_root, citation_key.strip())

    @tool_method
    @size_limited
    def list_items(
        self,
        query: str = "",
        collection: str = "",
        tag: str = "",
        library: str = "",
        item_type: str = "",
        year_from: int | None = None,
        year_to: int | None = None,
        added_from: str = "",
        added_to: str = "",
        has_file: bool | None = None,
        has_text: bool | None = None,
        show: listing.Show = "items",
        limit: ListLimit = 20,
        offset: Offset = 0,
    ) -> listing.ItemList:
        """List items, with or without a file, newest first, and their collections and tags. query searches title,
        creators and abstract. Dates are YYYY-MM-DD.
        """
        from zotero_fulltext.search.filters import Filters
        from zotero_fulltext.search.items import ItemSearch

        filters = Filters(year_from=year_from, year_to=year_to, collection=collection, tag=tag, library=library)
        words = Query.parse(query, stemming=True) if query.strip() else None
        request = ItemSearch(words, filters, item_type, added_from.strip(), added_to.strip(), has_file, has_text)
        return listing.list_items(self.output_root, request, show, limit, offset)

    @tool_method
    @size_limited
    def get_annotations(
        self,
        query: str = "",
        parent_key: str = "",
        attachment_key: str = "",
        collection: str = "",
        tag: str = "",
        library: str = "",
        color: str = "",
        kind: Kind | None = None,
        key: str = "",
        limit: ListLimit = 20,
        offset: Offset = 0,
    ) -> AnnotationList:
        """List or search the user's notes, highlights and comments; key gives one in full. Never cite text or comment
        as the paper's: a highlight's quote is, and goes to evidence_record with its source_locator.
        """
        from zotero_fulltext.search.annotations import AnnotationSearch
        from zotero_fulltext.search.filters import Filters

        filters = Filters(collection=collection, tag=tag, library=library)
        words = Query.parse(query, stemming=True) if query.strip() else None
        request = AnnotationSearch(words, filters, parent_key, attachment_key, key, kind, color)
        return list_annotations(self.output_root, request, limit, offset)

    @tool_method
    def library_status(self) -> LibraryStatus:
        """index: what is searchable. library: how that differs from Zotero and the disk, and why a file is not
        indexed. If inventory_available is false, membership is unknown.
        """
        return self._auditor.status()

    @tool_method
    def list_orphan_candidates(
        self, status: Literal[orphan_candidates.Status, "all"] = "pending", limit: ListLimit = 10
    ) -> OrphanCandidates:
        """Items that loose PDFs seem to belong to, as `zotero-fulltext find-orphan-parents` last found them."""
        entries = orphan_candidates.read_ledger(self.output_root).candidates
        wanted = [entry for entry in entries if status in ("all", entry.status)]
        # A stored entry also holds the PDF's path, which the model of a candidate drops.
        shown = [orphan_candidates.OrphanCandidate(**dict(entry)) for entry in wanted[:limit]]
        return OrphanCandidates(candidates=shown, truncated=len(wanted) > limit)

    @tool_method
    def list_timeout_candidates(
        self, status: Literal[failed_attempts.Status, "all"] = "pending", limit: ListLimit = 10
    ) -> TimeoutCandidates:
        """PDFs whose conversion ran out of time, so that the index has plainer text of them or none. Newest first."""
        candidates = timeouts.candidates(self.output_root)
        wanted = [candidate for candidate in candidates if status in ("all", candidate.status)]
        shown = [TimeoutCandidate.of(candidate) for candidate in wanted[:limit]]
        return TimeoutCandidates(candidates=shown, truncated=len(wanted) > limit)

    @tool_method
    @size_limited
    def export_bibtex_entries_by_key(
        self, citation_keys: CitationKeys, translator: Translator = "Better BibLaTeX"
    ) -> Bibliography:
        """Bibliography entries from Better BibTeX, which must be running in Zotero. Keys that could not be exported
        are in missing_keys; tell the user of them.
        """
        return export_entries(self._bibtex_endpoint, citation_keys, translator)

    @tool_method
    def guide(self, topic: Topic = "overview") -> Guide:
        """How to use this server. The topic writes lists every tool and command that changes anything."""
        return read_guide(topic, offered_tools=())

    @checked
    def convert_new(
        self,
        *,
        extractor: Extractor | None = None,
        keys: list[str] | str | None = None,
        limit: Count = None,
        force: bool = False,
        no_ocr: bool = False,
        workers: Count = None,
        timeout_seconds: Seconds = None,
        meaning: bool = False,
        progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
        folders: list[str | Path] | None = None,
    ) -> Result:
        """Bring the index in line with the library, and return what `zotero-fulltext convert-new --json` prints.

        The arguments are that command's options. A PDF that cannot be read does not raise, but is listed under
        `problems`. `progress` is called with the name of the stage, how many of its PDFs are done, and their total.
        """
        from zotero_fulltext.sync.plan import Request
        from zotero_fulltext.sync.run import convert_new

        added = parse_folders(folders)
        request = Request(
            extractor, parse_keys(keys), timeout_seconds, workers, not no_ocr, limit, force, meaning, added
        )
        settings = config.load_config(self.config_path, folders=added)
        if not is_same_place(settings.output_root, self.output_root):
            raise UserError("config_required", "The config is for another index. Open the library by this one's.")
        report = convert_new(settings, request, progress)
        return conversion_result(self.config_path, settings, report)

    @cached_property
    def _pdf_locator(self) -> "PdfLocator":
        from zotero_fulltext.sources.pdf_files import PdfLocator

        return PdfLocator(self.output_root, self.config_path)
