"""The one door from the review record to Zotero and its converted library. It only reads."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from citeproof.library.identity import identity_of, papers_of
from citeproof.model.states import Identity
from citeproof.model.status import LibraryState
from citeproof.rules.paper_ref import PaperRef
from citeproof_shared.errors import UserError
from citeproof_shared.locator import SourceLocator
from zotero_fulltext.config import load_config, output_root
from zotero_fulltext.index import inventory
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.generation import Generation, current_generation
from zotero_fulltext.index.labels import label_key
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.page_images.painter import Painter
from zotero_fulltext.page_images.types import Excerpt, Highlight, Image
from zotero_fulltext.sources.pdf_files import PdfFault, PdfLocator
from zotero_fulltext.text.earlier import EarlierTexts
from zotero_fulltext.text.quality import UNMAPPED_GLYPH
from zotero_fulltext.zotero.collections import read_collected
from zotero_fulltext.zotero.items import Details, Item

__all__ = [
    "UNMAPPED_GLYPH",
    "Document",
    "Excerpt",
    "Highlight",
    "Image",
    "Item",
    "Library",
    "LibraryPdf",
    "Painter",
    "PdfFault",
    "Pdfs",
    "place_in_words",
]

ItemFields = dict[str, list[str]]
"""The values of each field of a Zotero item, as an importer gives those of a record."""

_LONGEST_OPENING = 12_000
"""A locator without a chunk names a paper's opening text, which has at most this many characters."""
_COLLECTIONS_NAMED = 10
_SUREST_FIRST = ("confirmed", "unconfirmed", "mismatch")


@dataclass(frozen=True)
class LibraryPdf:
    """A PDF of the library, and whether it is the paper that was asked for."""

    document: Document
    identity: Identity
    why: str
    """Why the identity is not confirmed. A confirmed one has an empty text."""

    @property
    def key(self) -> str:
        """Zotero's key of the attachment."""
        return self.document.paper.item.attachment_key

    @property
    def is_readable(self) -> bool:
        """Whether the text is usable. A scan with only a stamp or a cover sheet is not, nor is an undecodable font."""
        return self.document.paper.quality != "unusable"

    @property
    def is_whole_paper(self) -> bool:
        """Whether a quote that is not in this file is thereby not in the paper, as it is not with a supplement."""
        return self.document.paper.is_whole_paper

    def earlier_text(self, content_sha256: str) -> str | None:
        """Return the text with this hash, if an earlier version made it of this very PDF and it is still kept."""
        return EarlierTexts(self.document.store.root).text(self.document.paper.pdf_sha256, content_sha256)


class Pdfs:
    """Finds the files behind the library's PDFs, for one pass over a review."""

    def __init__(self, config: Path | None) -> None:
        self._config = config
        self._locator: PdfLocator | None = None
        self.unavailable: str | None = None
        """Why Zotero could not be asked, once that has happened."""

    @property
    def warnings(self) -> list[str]:
        """What a user should know if Zotero could not be asked."""
        if not self.unavailable:
            return []
        return [f"The PDFs themselves were not compared, only their converted text. {self.unavailable}"]

    def find(self, copy: LibraryPdf) -> Path | PdfFault | None:
        """Return the file, or what is wrong with it. Return None if Zotero cannot be asked."""
        if self.unavailable:
            return None
        if self._locator is None:
            self._locator = PdfLocator(copy.document.store.root, self._config)
        try:
            return self._locator.pdf(copy.document.paper)
        except PdfFault as fault:
            return fault
        except UserError as error:
            self.unavailable = error.message
            return None


@dataclass(frozen=True)
class Library:
    """The converted library that a config file describes. Each call reads its current index."""

    config: Path | None = None

    @classmethod
    def checked(cls, config: Path | None) -> "Library":
        """Return the library, but refuse a config file that was named and cannot be used."""
        library = cls(config)
        if config:
            library.check()
        return library

    def check(self) -> None:
        """Refuse a config file that cannot be used."""
        output_root(self.config)

    def status(self) -> LibraryState:
        """Say whether the index can be read, and how many PDFs it has."""
        try:
            with self._generation() as generation:
                return {"connected": True, "pdfs": generation.paper_count(), "note": generation.fallback}
        except UserError as error:
            return {"connected": False, "pdfs": 0, "note": error.message}

    def index_version(self) -> tuple[str, str]:
        """Return a key that changes whenever the index does."""
        with self._generation() as generation:
            return generation.id, generation.sha256

    def passage(self, locator: SourceLocator, ref: PaperRef) -> tuple[LibraryPdf, range]:
        """Return the PDF that a locator leads to, and the numbers of its chunks. A stale locator is refused."""
        chunk = locator.chunk_index
        needed_hash = locator.content_sha256 if chunk is None else locator.chunk_sha256
        if not needed_hash:
            raise UserError(
                "invalid_source_locator",
                "source_locator lacks its hash. Pass it exactly as the full-text server gave it.",
            )
        with self._generation() as generation:
            pdf = _library_pdf(generation, generation.paper(locator.attachment_key), ref)
        pdf.document.check(chunk, locator.chunk_sha256, locator.content_sha256)
        if chunk is not None:
            return pdf, range(chunk, chunk + 1)
        end = min(locator.char_end or _LONGEST_OPENING, _LONGEST_OPENING)
        return pdf, range(pdf.document.chunk_at(end - 1) + 1)

    def copies(self, ref: PaperRef) -> list[LibraryPdf]:
        """Return every PDF of the paper, the surest first."""
        with self._generation() as generation:
            pdfs = [_library_pdf(generation, paper, ref) for paper in papers_of(generation, ref)]
        return sorted(pdfs, key=_uncertainty)

    def has_item_without_text(self, ref: PaperRef) -> bool:
        """Return whether Zotero has an item with the paper's DOI or PMID, but no readable text of it."""
        identifiers = [form for form in ref.forms or [ref] if form.kind in ("doi", "pmid")]
        with self._generation() as generation:
            return any(inventory.textless_ids(generation.db, form.kind, form.value) for form in identifiers)

    def is_from_annotations(self, text: str, quoted: str) -> bool:
        """Return whether a text and its quoted part come from notes or highlights. Without a library, none does."""
        with suppress(UserError), self._generation() as generation:
            return inventory.is_from_annotations(generation.db, text, quoted)
        return False

    def attachment(self, key: str, pdf_sha256: str, ref: PaperRef) -> LibraryPdf | None:
        """Return the PDF with this key, or else the same file under another."""
        with self._generation() as generation:
            papers = generation.papers("attachment_key", key) or generation.papers_with_pdf(pdf_sha256)
            pdfs = [_library_pdf(generation, paper, ref) for paper in papers]
        return min(pdfs, key=_uncertainty, default=None)

    def pdf_with_key(self, key: str) -> LibraryPdf | None:
        """Return the PDF with this key, without comparing it with any paper."""
        with self._generation() as generation:
            papers = generation.papers("attachment_key", key)
            return LibraryPdf(generation.document(papers[0]), "unconfirmed", "It was not compared.") if papers else None

    def present_texts(self, cited: Iterable[tuple[str, str]]) -> dict[str, str]:
        """Return the hash of each PDF's present text by the PDF's own. Each is cited by its key and that hash.

        A PDF that the library no longer has is left out, and so are all where no library can be read.
        """
        texts = {}
        with suppress(UserError), self._generation() as generation:
            for key, pdf_sha256 in cited:
                for paper in generation.papers("attachment_key", key) or generation.papers_with_pdf(pdf_sha256):
                    texts[paper.pdf_sha256] = paper.content_sha256
        return texts

    def pdfs(self) -> Pdfs:
        """Start a pass over the files behind the PDFs."""
        return Pdfs(self.config)

    def items(self, refs: Sequence[PaperRef]) -> list[list[Item]]:
        """Return Zotero's items of each paper. Where no library can be read, no paper has any."""
        try:
            with self._generation() as generation:
                return [[paper.item for paper in papers_of(generation, ref)] for ref in refs]
        except UserError:
            return [[] for _ in refs]

    def all_items(self) -> list[Item]:
        """Return the item of every converted PDF."""
        with self._generation() as generation:
            return [paper.item for paper in generation.all_papers().values()]

    def holdings(self, refs: Sequence[PaperRef]) -> list[list[str]]:
        """Return the attachment keys of each paper, without supplements and what is plainly another paper."""
        keys = []
        with self._generation() as generation:
            for ref in refs:
                papers = [paper for paper in papers_of(generation, ref) if paper.identity_status != "possible_mismatch"]
                papers.sort(key=lambda paper: not paper.has_pages)
                keys.append([paper.item.attachment_key for paper in papers if paper.is_whole_paper])
        return keys

    def collection(self, wanted: str) -> tuple[str, list[ItemFields]]:
        """Return a collection's full path, and each item in it or below it. This reads Zotero, not the index."""
        try:
            items = read_collected(load_config(self.config).require_zotero())
        except (UserError, OSError) as error:
            raise UserError(
                "zotero_unavailable", "Zotero cannot be read; `zotero-fulltext check-setup` says why."
            ) from error
        found: dict[tuple[str, str], dict[str, ItemFields]] = {}
        for item, details in items:
            for collection in _collections_named(wanted, details):
                found.setdefault(collection, {})[item.parent_key] = _item_fields(item, details)
        if not found:
            raise UserError("invalid_collection", "No collection of that name has any item. Give its path or key.")
        if len(found) > 1:
            listed = "; ".join(f"{path} ({key})" for path, key in list(found)[:_COLLECTIONS_NAMED])
            raise UserError(
                "invalid_collection", f"Several collections have that name: {listed}. Give its path or key."
            )
        (path, _), fields_by_item = found.popitem()
        return path, list(fields_by_item.values())

    @contextmanager
    def _generation(self) -> Iterator[Generation]:
        try:
            root = output_root(self.config)
        except UserError as error:
            # Its own message holds local paths.
            raise UserError(
                error.code, "The library's config file cannot be used; `zotero-fulltext convert-new` says why."
            ) from error
        with current_generation(root) as generation:
            yield generation


def place_in_words(document: Document, page_label: str | None, section: str | None) -> str:
    """Return `on page 4`, or for a file without pages `in data.xlsx, under "Outcomes"`."""
    if page_label is not None:
        return f"on page {page_label}"
    file = f"in {document.paper.item.file_name}"
    return f'{file}, under "{section}"' if section else file


def _collections_named(wanted: str, details: Details) -> Iterator[tuple[str, str]]:
    """Yield the path and key of each collection around an item that goes by this key, or this end of its path."""
    wanted_key = label_key("collection", wanted)
    for names, keys in details.collections:
        for depth, key in enumerate(keys, 1):
            path = [details.library, *names[:depth]]
            spellings = [key, *("/".join(path[start:]) for start in range(len(path)))]
            if any(label_key("collection", spelling) == wanted_key for spelling in spellings):
                yield "/".join(path), key


def _item_fields(item: Item, details: Details) -> ItemFields:
    authors = [creator for creator in details.creators if creator[0] == "author"] or details.creators
    fields = details.fields
    url = fields.get("url", "")
    return {
        "year": [item.year],
        "doi": [item.doi],
        "pmid": [item.pmid],
        **{name: [fields.get(name, "")] for name in ("volume", "issue", "pages", "abstract")},
        "title": [item.title or f"Untitled Zotero item {item.parent_key}"],
        "authors": [", ".join(filter(None, (family, given))) for _, given, family in authors],
        "journal": [fields.get("venue", "")],
        "url": [url] if url.startswith("http") else [],
        "type": [details.item_type],
        "accession": [item.parent_key],
    }


def _uncertainty(pdf: LibraryPdf) -> tuple[bool, bool, int]:
    """Return a key that puts another paper's file last, and a PDF, which can show the page, before other files."""
    return pdf.identity == "mismatch", not pdf.document.paper.has_pages, _SUREST_FIRST.index(pdf.identity)


def _library_pdf(generation: Generation, paper: IndexedPdf, ref: PaperRef) -> LibraryPdf:
    identity, why = identity_of(generation, paper, ref)
    return LibraryPdf(generation.document(paper), identity, why)
