"""The one door from the review record to Zotero and its converted library. It only reads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from citeproof.model.states import Identity
from citeproof.rules.paper_ref import MAIN_TITLE_LETTERS, PaperRef
from citeproof_shared.errors import UserError
from citeproof_shared.folding import title_key
from citeproof_shared.locator import SourceLocator
from zotero_fulltext.config import load_config, output_root
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.generation import Generation, current_generation
from zotero_fulltext.index.labels import label_key
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.page_images.painter import Painter
from zotero_fulltext.page_images.types import Excerpt, Highlight
from zotero_fulltext.sources.pdf_files import PdfFault, PdfLocator
from zotero_fulltext.text.quality import UNMAPPED_GLYPH
from zotero_fulltext.zotero.collections import read_collected
from zotero_fulltext.zotero.items import Details, Item

__all__ = ["UNMAPPED_GLYPH", "Document", "Excerpt", "Highlight", "Library", "LibraryPdf", "Painter", "PdfFault", "Pdfs"]

_LONGEST_OPENING = 12_000


@dataclass(frozen=True)
class LibraryPdf:
    """A PDF of the library, and whether it is the paper that was asked for."""

    document: Document
    identity: Identity
    why: str
    """Empty when the identity is confirmed."""

    @property
    def key(self) -> str:
        return self.document.paper.item.attachment_key

    @property
    def is_readable(self) -> bool:
        """Not a scan that has at most a stamp or a cover sheet as text, nor a font that nobody can decode."""
        return self.document.paper.quality != "unusable"


class Pdfs:
    """The files behind the copies, for one pass over a review."""

    def __init__(self, config: Path | None) -> None:
        self._config = config
        self._originals: PdfLocator | None = None
        self.unavailable: str | None = None
        """Why Zotero could not be asked, once that has happened."""

    @property
    def warnings(self) -> list[str]:
        said = f"The PDFs themselves were not compared, only their converted text. {self.unavailable}"
        return [said] if self.unavailable else []

    def find(self, copy: LibraryPdf) -> Path | PdfFault | None:
        if not self.unavailable:
            self._originals = self._originals or PdfLocator(copy.document.store.root, self._config)
            try:
                return self._originals.pdf(copy.document.paper)
            except PdfFault as fault:
                return fault
            except UserError as error:
                self.unavailable = error.message
        return None


@dataclass(frozen=True)
class Library:
    config: Path | None = None

    def check(self) -> None:
        """Refuse a config file that cannot be used."""
        output_root(self.config)

    def status(self) -> dict[str, object]:
        try:
            with self._generation() as generation:
                return {"connected": True, "pdfs": generation.paper_count(), "note": generation.fallback}
        except UserError as error:
            return {"connected": False, "pdfs": 0, "note": error.message}

    def passage(self, locator: SourceLocator, ref: PaperRef) -> tuple[LibraryPdf, range]:
        """The paper that a locator leads to, and the numbers of its chunks. A stale locator is refused."""
        if not (locator.content_sha256 if locator.chunk_index is None else locator.chunk_sha256):
            raise UserError(
                "invalid_source_locator",
                "source_locator lacks its hash. Pass it exactly as the full-text server gave it.",
            )
        with self._generation() as generation:
            copy = _copy(generation, generation.paper(locator.attachment_key), ref)
        copy.document.check(locator.chunk_index, locator.chunk_sha256, locator.content_sha256)
        if locator.chunk_index is not None:
            return copy, range(locator.chunk_index, locator.chunk_index + 1)
        end = min(locator.char_end or _LONGEST_OPENING, _LONGEST_OPENING)
        return copy, range(copy.document.chunk_at(end - 1) + 1)

    def copies(self, ref: PaperRef) -> list[LibraryPdf]:
        """Every PDF of the paper, the surest first."""
        with self._generation() as generation:
            copies = [_copy(generation, paper, ref) for paper in _papers_of(generation, ref)]
        return sorted(copies, key=_doubt)

    def attachment(self, key: str, pdf_sha256: str, ref: PaperRef) -> LibraryPdf | None:
        """The PDF with this key, or else the same file under another."""
        with self._generation() as generation:
            papers = generation.papers("attachment_key", key) or generation.papers_with_pdf(pdf_sha256)
            return min((_copy(generation, paper, ref) for paper in papers), key=_doubt, default=None)

    def pdfs(self) -> Pdfs:
        return Pdfs(self.config)

    def items(self, refs: Sequence[PaperRef]) -> list[list[Item]]:
        """Zotero's records of each paper, as far as a library can be read."""
        try:
            with self._generation() as generation:
                return [[paper.item for paper in _papers_of(generation, ref)] for ref in refs]
        except UserError:
            return [[] for _ in refs]

    def holdings(self, refs: Sequence[PaperRef]) -> list[list[str]]:
        """The attachment keys of each paper, but for PDFs that are plainly another."""
        with self._generation() as generation:
            found = [_papers_of(generation, ref) for ref in refs]
        return [[p.item.attachment_key for p in papers if p.identity_status != "possible_mismatch"] for papers in found]

    def collection(self, wanted: str) -> tuple[str, list[dict[str, list[str]]]]:
        """Its full path, and the fields of each item in it or below it. This reads Zotero, not the index."""
        try:
            items = read_collected(load_config(self.config).zotero_data_directory)
        except (UserError, OSError) as error:
            raise UserError(
                "zotero_unavailable", "Zotero cannot be read; `zotero-fulltext check-setup` says why."
            ) from error
        found: dict[tuple[str, str], dict[str, dict[str, list[str]]]] = {}
        wanted_key = label_key("collection", wanted)
        for item, details in items:
            for names, keys in details.collections:
                for depth, key in enumerate(keys, 1):
                    path = [details.library, *names[:depth]]
                    own = {
                        label_key("collection", name) for name in (key, *("/".join(path[i:]) for i in range(depth + 1)))
                    }
                    if wanted_key in own:
                        found.setdefault(("/".join(path), key), {})[item.parent_key] = _fields(item, details)
        if len(found) != 1:
            several = (
                f"Several collections have that name: {'; '.join(f'{path} ({key})' for path, key in list(found)[:10])}."
            )
            raise UserError(
                "invalid_collection",
                f"{several if found else 'No collection of that name has any item.'} Give its path or key.",
            )
        (((path_name, _), fields),) = found.items()
        return path_name, list(fields.values())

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


def _fields(item: Item, details: Details) -> dict[str, list[str]]:
    people = [person for person in details.creators if person[0] == "author"] or details.creators
    return {
        **{name: [getattr(item, name)] for name in ("year", "doi", "pmid")},
        **{name: [details.fields.get(name, "")] for name in ("volume", "issue", "pages", "abstract")},
        "title": [item.title or f"Untitled Zotero item {item.parent_key}"],
        "authors": [", ".join(filter(None, (family, given))) for _, given, family in people],
        "journal": [details.fields.get("venue", "")],
        "url": [url] if (url := details.fields.get("url", "")).startswith("http") else [],
        "type": [details.item_type],
        "accession": [item.parent_key],
    }


def _papers_of(generation: Generation, ref: PaperRef) -> list[IndexedPdf]:
    if ref.forms:
        named = {p.item.attachment_key: p for form in ref.forms for p in _papers_of(generation, form)}
        return [paper for paper in named.values() if ref.compare(paper.item) != "mismatch"]
    if ref.kind == "record":
        return []
    if ref.kind == "title":
        key = title_key(ref.value)
        titled = generation.papers("title_key", key)
        titled = titled or (generation.papers_with_title_from(key) if len(key) >= MAIN_TITLE_LETTERS else [])
        return [paper for paper in titled if ref.compare(paper.item) != "mismatch"]
    return generation.papers(ref.kind, ref.value)


def _doubt(copy: LibraryPdf) -> int:
    return ("confirmed", "unconfirmed", "mismatch").index(copy.identity)


def _copy(generation: Generation, paper: IndexedPdf, ref: PaperRef) -> LibraryPdf:
    return LibraryPdf(generation.document(paper), *_identity(generation, paper, ref))


def _identity(generation: Generation, paper: IndexedPdf, ref: PaperRef) -> tuple[Identity, str]:
    item = paper.item
    name = f'"{item.title[:120]}"' + (f" ({item.doi or item.year})" if item.doi or item.year else "")
    if not item.parent_key:
        return "unconfirmed", "The PDF has no parent item in Zotero, so it cannot be compared with paper_ref."
    identity = ref.compare(item)
    if identity == "unconfirmed" and (ref.forms or ref.kind != "title"):
        # The item lacks this kind of identifier, but the library may know whose it is.
        owners = _papers_of(generation, ref)
        if owners and not any(_is_same_work(owner, paper) for owner in owners):
            identity = "mismatch"
    if identity == "mismatch":
        return identity, f"The PDF is of another paper than paper_ref: {name}."
    if paper.identity_status == "possible_mismatch":
        return "mismatch", (
            f"The PDF attached to {name} is plainly another paper. Attach the right one in Zotero, or list "
            f"{item.attachment_key} under manually_accepted_attachment_keys in the library's config."
        )
    if identity == "unconfirmed":
        return identity, f"paper_ref cannot be compared with Zotero's record of {name}. Check that they are one paper."
    return identity, ""


def _is_same_work(one: IndexedPdf, other: IndexedPdf) -> bool:
    return one.pdf_sha256 == other.pdf_sha256 or title_key(one.item.title) == title_key(other.item.title)
