"""Find the library's files of a paper, and decide whether a file is the paper that a reference names."""

from dataclasses import replace

from citeproof.model.states import Identity
from citeproof.rules.paper_ref import MAIN_TITLE_LETTERS, PaperRef
from citeproof_shared.folding import title_key
from zotero_fulltext.index.generation import Generation
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.zotero.items import Item

_TITLE_LETTERS_SHOWN = 120
_NOT_MATCHED = "The {file} could not be matched to its Zotero item by DOI or title. Check that it is that paper."


def papers_of(generation: Generation, ref: PaperRef) -> list[IndexedPdf]:
    """Return the indexed PDFs whose items go by any of a paper's names, and are not plainly another paper."""
    if ref.forms:
        by_key = {paper.item.attachment_key: paper for form in ref.forms for paper in papers_of(generation, form)}
        candidates = list(by_key.values())
    elif ref.kind == "title":
        candidates = _papers_titled(generation, title_key(ref.value))
    elif ref.kind == "record":
        return []
    else:
        return generation.papers(ref.kind, ref.value)
    return [paper for paper in candidates if ref.compare(paper.item) != "mismatch"]


def _papers_titled(generation: Generation, key: str) -> list[IndexedPdf]:
    """Return the PDFs with this title, or else those of which it could be the title without its subtitle."""
    papers = generation.papers("title_key", key)
    if papers or len(key) < MAIN_TITLE_LETTERS:
        return papers
    return generation.papers_with_title_from(key)


def identity_of(generation: Generation, paper: IndexedPdf, ref: PaperRef) -> tuple[Identity, str]:
    """Decide whether a PDF is the paper that a reference names, and say why not."""
    item = paper.item
    file = "PDF" if paper.has_pages else "file"
    if paper.is_named_as_notes:
        return "mismatch", (
            f"{item.file_name} is named like a reader's notes. If the paper's authors wrote it, rename it, or list "
            f"{item.attachment_key} under manually_accepted_attachment_keys in the library's config."
        )
    if not item.parent_key:
        return "unconfirmed", "The PDF has no parent item in Zotero, so it cannot be compared with paper_ref."
    identity = ref.compare(item)
    if identity == "unconfirmed" and _belongs_to_another(generation, paper, ref):
        identity = "mismatch"
    name = _item_name(item)
    if identity != "mismatch" and _is_only_about_the_paper(generation, paper, ref):
        return "mismatch", (
            f"{item.file_name} may be someone's notes: the library has the paper itself as another file. If it is a "
            "supplement, name it after that file, as smith_supplement.docx is named after smith.pdf."
        )
    if identity == "mismatch":
        return identity, f"The {file} is of another paper than paper_ref: {name}."
    if paper.identity_status == "possible_mismatch":
        return "mismatch", (
            f"The {file} attached to {name} is plainly another paper. Attach the right one in Zotero, or list "
            f"{item.attachment_key} under manually_accepted_attachment_keys in the library's config."
        )
    if identity == "unconfirmed":
        record = "the file's own record" if item.in_folder else "Zotero's record"
        return identity, f"paper_ref cannot be compared with {record} of {name}. Check that they are one paper."
    if _is_title_ambiguous(generation, paper, ref):
        return "unconfirmed", f"Several papers have the title and year of {name}. Name it by its DOI or its record."
    if paper.identity_status == "unverified":
        if item.in_folder:
            return "unconfirmed", f"Nothing in {item.file_name} confirms that it is of {name}. Check that it is."
        return "unconfirmed", _NOT_MATCHED.format(file=file)
    return identity, ""


def _is_only_about_the_paper(generation: Generation, paper: IndexedPdf, ref: PaperRef) -> bool:
    """Return whether a folder's file has at most the title in common with a paper that the library has whole."""
    item = paper.item
    if not item.in_folder or item.doi or paper.is_whole_paper:
        return False
    items = {other.item.parent_key for other in papers_of(generation, ref) if other.is_whole_paper}
    return bool(items) and item.parent_key not in items


def _is_title_ambiguous(generation: Generation, paper: IndexedPdf, ref: PaperRef) -> bool:
    """Return whether a bare title also fits an item with opposite signs, or with none of this PDF's authors."""
    if ref.kind != "title" or ref.forms:
        return False
    with_signs = replace(ref, written=paper.item.title)
    with_authors = replace(ref, forms=(with_signs,), surnames=tuple(paper.item.surnames))
    return any(with_authors.compare(other.item) == "mismatch" for other in papers_of(generation, ref))


def _belongs_to_another(generation: Generation, paper: IndexedPdf, ref: PaperRef) -> bool:
    """Return whether the library knows an identifier that this PDF's item lacks as that of another work."""
    if ref.kind == "title" and not ref.forms:
        return False
    owners = papers_of(generation, ref)
    return bool(owners) and not any(_is_same_work(owner, paper) for owner in owners)


def _item_name(item: Item) -> str:
    title = f'"{item.title[:_TITLE_LETTERS_SHOWN]}"'
    detail = item.doi or item.year
    return f"{title} ({detail})" if detail else title


def _is_same_work(one: IndexedPdf, other: IndexedPdf) -> bool:
    return one.pdf_sha256 == other.pdf_sha256 or title_key(one.item.title) == title_key(other.item.title)
