"""Keep one vector for each item, once `convert-new --meaning` has asked for them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import sha256_text
from zotero_fulltext.config import Config
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.index.vectors import ENABLE_ADVICE, Vectors, read_vectors, write_vectors
from zotero_fulltext.search.sentence_model import SentenceModel, Vector, require_extra
from zotero_fulltext.search.snippets import prose
from zotero_fulltext.sync.model_files import obtain_model
from zotero_fulltext.text.outline import Outline
from zotero_fulltext.text.store import ConversionStore
from zotero_fulltext.zotero.listed_items import ListedItem, item_name

_STAGE = "Making vectors"
_OPENING_CHARACTERS = 2000
"""More than the model reads."""
_SOURCE_DIGITS = 12
_VECTORS_BETWEEN_SAVES = 500


@dataclass(frozen=True)
class _Source:
    """What an item's vector is made from: its title and abstract, or without an abstract the opening of its paper."""

    title: str
    abstract: str
    paper: IndexedPdf | None

    @property
    def fingerprint(self) -> str:
        """A hash that changes whenever the text may."""
        content_sha256 = self.paper.content_sha256 if self.paper else ""
        return sha256_text(f"{self.title}\n{self.abstract}\n{content_sha256}")[:_SOURCE_DIGITS]

    def text(self, store: ConversionStore) -> str:
        """Return the text for the model."""
        markdown = store.text(self.paper.content_sha256) if self.paper else None
        summary = _opening(markdown) if markdown else self.abstract[:_OPENING_CHARACTERS]
        return f"{self.title}. {summary}"


def enable_vectors(config: Config) -> None:
    """Take the config's model into use, downloading it if need be. The vectors of another model are dropped."""
    require_extra()
    try:
        stored = read_vectors(config.output_root).model
    except UserError as error:
        if error.code == "index_schema_unsupported":
            raise
    else:
        if stored.name == str(config.meaning_model) and stored.is_unchanged:
            return
    files = obtain_model(config.meaning_model)
    # The model is tried before it takes the place of one that works.
    dimensions = len(SentenceModel(files).vector("A trial."))
    write_vectors(config.output_root, Vectors(files, [], [], np.zeros((0, dimensions), dtype=np.float32)))


def update_vectors(
    config: Config,
    items: Iterable[ListedItem],
    papers: Iterable[IndexedPdf],
    threads: int,
    progress: Callable[[str, int, int], None],
) -> tuple[int, int]:
    """Bring the vectors in line with the items, and return how many there are and how many were made.

    The model is loaded only if there are any to make, and is never downloaded.
    """
    root = config.output_root
    stored = read_vectors(root)
    if stored.model.name != str(config.meaning_model):
        raise UserError("meaning_unavailable", f"meaning_model is not the model of the vectors. {ENABLE_ADVICE}")
    sources = _sources(items, papers)
    fingerprints = {name: source.fingerprint for name, source in sources.items()}
    vectors = {}
    for name, fingerprint, vector in zip(stored.names, stored.sources, stored.matrix, strict=True):
        if fingerprints.get(name) == fingerprint:
            vectors[name] = vector
    lacking = [name for name in sources if name not in vectors]
    if lacking:
        model = SentenceModel(stored.model, threads)
        store = ConversionStore(root)
        for done, name in enumerate(lacking, 1):
            vectors[name] = model.vector(sources[name].text(store))
            if done % _VECTORS_BETWEEN_SAVES == 0:
                _save(root, stored, vectors, fingerprints)
            progress(_STAGE, done, len(lacking))
    if lacking or len(vectors) < len(stored.names):
        _save(root, stored, vectors, fingerprints)
    return len(vectors), len(lacking)


def _sources(items: Iterable[ListedItem], papers: Iterable[IndexedPdf]) -> dict[str, _Source]:
    """Return the source of each item's vector, by the item's name."""
    main_papers: dict[str, IndexedPdf] = {}
    # A supplement is seldom known to be the item's paper, and often no PDF.
    for paper in sorted(papers, key=lambda paper: (paper.is_doubtful, not paper.has_pages, paper.item.attachment_key)):
        if paper.has_text and paper.identity_status != "possible_mismatch":
            main_papers.setdefault(item_name(paper.item), paper)
    sources = {}
    for listed in items:
        abstract = listed.abstract.strip()
        sources[listed.name] = _Source(listed.item.title, abstract, None if abstract else main_papers.get(listed.name))
    return sources


def _opening(markdown: str) -> str:
    """Return the text from the heading of the abstract on, or from the beginning if there is none."""
    abstract = Outline(markdown).part("abstract")
    start, _ = abstract[0] if abstract else (0, 0)
    return prose(markdown[start : start + _OPENING_CHARACTERS])


def _save(root: Path, stored: Vectors, vectors: dict[str, Vector], fingerprints: dict[str, str]) -> None:
    matrix = np.array(list(vectors.values()), dtype=np.float32).reshape(-1, stored.matrix.shape[1])
    write_vectors(root, Vectors(stored.model, list(vectors), [fingerprints[name] for name in vectors], matrix))
