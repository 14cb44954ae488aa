"""Rank the items by how close their vectors are to that of a question, or of another item."""

import threading
from functools import lru_cache

import numpy as np

from citeproof_shared.errors import UserError
from citeproof_shared.folding import storable
from zotero_fulltext.index import inventory
from zotero_fulltext.index.generation import Generation
from zotero_fulltext.index.vectors import VECTORS, file_state, read_vectors
from zotero_fulltext.search.filters import Filters
from zotero_fulltext.search.items import ItemSearch, titles_of
from zotero_fulltext.search.ranking import Mask, Ranked
from zotero_fulltext.search.sentence_model import SentenceModel, Vector
from zotero_fulltext.zotero.listed_items import item_name, unique_name

_NO_VECTOR = -1
_ALWAYS_HITS = "Hits by meaning are the nearest that the library has, and may be about something else."
_lock = threading.Lock()
_sentence_model = lru_cache(maxsize=1)(SentenceModel)


class _Space:
    """The stored vectors, matched with the papers of one generation."""

    def __init__(self, generation: Generation) -> None:
        self.vectors = read_vectors(generation.store.root)
        self.row_of_item = {name: row for row, name in enumerate(self.vectors.names)}
        query = """select id, coalesce(nullif(parent_key, ''), attachment_key), json_extract(record, '$.item.group_id')
            from papers"""
        names = {paper: unique_name(key, group_id) for paper, key, group_id in generation.db.execute(query)}
        self.row_of_paper = np.full(max(names, default=0) + 1, _NO_VECTOR)
        """For each paper's id, the row of its item's vector."""
        self.row_of_paper[list(names)] = [self.row_of_item.get(name, _NO_VECTOR) for name in names.values()]


@lru_cache(maxsize=1)
def _remembered(_checksum: str, _vectors_state: str) -> list[_Space]:
    """Return the place for the space of this generation and these vectors. Asking for another drops it."""
    return []


def _space_of(generation: Generation) -> _Space:
    with _lock:
        remembered = _remembered(generation.sha256, file_state(generation.store.root / VECTORS))
        if not remembered:
            remembered.append(_Space(generation))
        return remembered[0]


class Closeness:
    """How close each item is to a question, or to the item that `similar_to` names, as the cosine of their vectors."""

    def __init__(self, generation: Generation, question: str, similar_to: str) -> None:
        self._generation = generation
        self._space = _space_of(generation)
        self._own_row = self._row_of(similar_to) if similar_to else _NO_VECTOR
        self._papers_without_vector = 0
        vectors = self._space.vectors
        if similar_to:
            target: Vector = vectors.matrix[self._own_row]
        else:
            target = _sentence_model(vectors.model).vector(storable(question))
        # Unlike a matrix product, this starts no threads. The last value is the one that `_NO_VECTOR` picks.
        self._cosines = np.append(np.einsum("ij,j", vectors.matrix, target), -np.inf)

    def rank(self, among: Mask) -> Ranked:
        """Score the papers in `among` by their items. The item that they are compared with is left out."""
        rows = self._space.row_of_paper
        has_vector = rows != _NO_VECTOR
        self._papers_without_vector = int((among & ~has_vector).sum())
        return Ranked(among & has_vector & (rows != self._own_row), self._cosines[rows], weights={}, absent=[])

    def notices(self, filters: Filters, least_cosine: float) -> list[str]:
        """Return what the hits leave out. That includes the items without text which are at least this close."""
        notices = [_ALWAYS_HITS]
        if count := self._papers_without_vector:
            notices.append(
                f"{count} files have no vector yet, and were not searched. Run `zotero-fulltext convert-new`."
            )
        if close := self._close_items_without_text(filters, least_cosine):
            titles = titles_of(self._generation.db, close, len(close))
            notices.append(f"Items without readable text are as close: {titles}. list_items gives their records.")
        return notices

    def _close_items_without_text(self, filters: Filters, least_cosine: float) -> list[int]:
        """Return the ids of those that pass the filters, the closest first."""
        db = self._generation.db
        if not inventory.is_listed(db):
            return []
        rows, parameters = ItemSearch(None, filters, has_text=False).select(db).rows()
        cosines = {}
        for item_id, name in db.execute(f"select r.id, r.name from {rows}", parameters):
            row = self._space.row_of_item.get(name, _NO_VECTOR)
            if row not in (_NO_VECTOR, self._own_row) and self._cosines[row] >= least_cosine:
                cosines[item_id] = self._cosines[row]
        return sorted(cosines, key=lambda item_id: -cosines[item_id])

    def _row_of(self, key: str) -> int:
        """Return the row of the vector of the item that has this key, or that has a file with it."""
        db = self._generation.db
        key = storable(key)
        names = [item_name(paper.item) for paper in self._generation.papers("attachment_key", key)]
        if not names and inventory.is_listed(db):
            names = [name for (name,) in db.execute("select name from items where key in (?1, upper(?1))", (key,))]
        if not names:
            raise UserError("invalid_similar_to", "No item or indexed file has that key. Take it from a hit.")
        if names[0] not in self._space.row_of_item:
            raise UserError("meaning_unavailable", "That item has no vector yet. Run `zotero-fulltext convert-new`.")
        return self._space.row_of_item[names[0]]
