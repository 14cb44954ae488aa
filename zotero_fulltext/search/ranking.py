"""Which papers match a query and how well, from the index alone.

FTS5's own `bm25()` visits every mention in every matching paper, which takes too long for a common word. Here each
paper's level for a stem was settled when it was indexed, and a term costs one pass over its list of papers.
"""

import math
import sqlite3
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from zotero_fulltext.index.fts_tables import LEVELS, impact_token, pair_token
from zotero_fulltext.index.stems import stem
from zotero_fulltext.index.stop_words import STOP_WORDS
from zotero_fulltext.search.query import Query, Term

Mask = NDArray[np.bool_]
"""A value for each row id."""
Scores = NDArray[np.float64]

FIELD_WEIGHTS = {"title": 1.2, "creators": 0.6, "citation_key": 2.0}
_ABSENT = -1
# By level, and last for a paper without the term.
_WORTH = np.array([0.3, 1.0, 1.3, 1.55, 1.75, 1.9, 2.0, 0.0])
_MENTIONS = np.array([1, 1, 3, 6, 12, 24, 100, 0])
_LEAST_WEIGHT = 1.0
"""By rarity alone, one stray rare word of a question would outweigh all its common words in one sentence."""
_TOGETHER = 2.0
"""More than frequency and a title word can add, so that one close mention outranks any number of scattered ones."""
_NEAR_WORDS, _MOST_PAIRED_TERMS = 10, 5
_MOST_MENTIONS_COMPARED = 300_000
"""About 10 ms. Terms that are commoner than this allows are compared only in the passages of the best papers."""
_COST_OF_STEMS = 2.5
_MOST_REMEMBERED = 20_000
_MANY_PAPERS, _MOST_STOP_WORDS = 2000, 10_000
"""The latter counts a phrase's small words, times the papers that have its other words."""


@dataclass(frozen=True)
class Ranked:
    matches: Mask
    scores: Scores
    weights: dict[Term, float]
    """How rare each telling term is in the library."""
    absent: list[Term]
    """Those that no paper has."""


@lru_cache(maxsize=1)
def _remembered(_checksum: str) -> dict[object, NDArray[np.uint8]]:
    return {}


class Ranker:
    def __init__(self, db: sqlite3.Connection, checksum: str = "") -> None:
        """With the generation's checksum, lookups are remembered, since the next page or search shares many."""
        self._db, self._remembered = db, _remembered(checksum) if checksum else {}
        self._size = db.execute("select coalesce(max(id), 0) + 1 from papers").fetchone()[0]
        self._count = db.execute("select count(*) from papers").fetchone()[0]

    def selected(self, query: str, *parameters: object) -> Mask:
        """The rows whose `id` a query gives. They come as one string, which is much faster than a tuple for each."""
        if (packed := self._remembered.get((query, parameters))) is not None:
            return np.unpackbits(packed, count=self._size).astype(np.bool_)
        (ids,) = self._db.execute(f"select group_concat(id) from ({query})", parameters).fetchone()
        mask = np.zeros(self._size, dtype=np.bool_)
        if ids:
            mask[np.fromstring(ids, dtype=np.int64, sep=",")] = True
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.clear()
        self._remembered[query, parameters] = np.packbits(mask)
        return mask

    def matching(self, table: str, expression: str) -> Mask:
        return self.selected(f"select rowid as id from {table} where {table} match ?", expression)

    def rank(self, query: Query, among: Mask, *, with_fields: bool) -> Ranked:
        matches = among.copy() if query.needs_all else np.zeros_like(among)
        scores, weights, levels, absent = np.zeros(self._size), {}, {}, []
        for term in (*query.terms, *query.hints):
            is_telling = term in query.telling
            if is_telling:
                levels[term] = np.maximum.reduce(list(map(self._levels, term.spellings)))
            found = levels[term] != _ABSENT if is_telling else self._having(term)
            in_fields = self._in_fields(term) if with_fields else np.zeros(self._size)
            found |= in_fields > 0
            if term in query.terms:
                matches = matches & found if query.needs_all else matches | (found & among)
                absent += [] if found.any() else [term]
            if is_telling:
                papers = int(found.sum())
                weights[term] = _LEAST_WEIGHT + math.log(1 + (self._count - papers + 0.5) / (papers + 0.5))
                scores += weights[term] * (_WORTH[levels[term]] + in_fields)
        return Ranked(matches, scores + self._closeness(levels, weights, matches), weights, absent)

    def _levels(self, term: Term) -> NDArray[np.int8]:
        """A phrase is mentioned at most as often as its rarest word."""
        words = [word for word in term.words if word not in STOP_WORDS] or term.words[:1]
        levels: NDArray[np.int8] = np.minimum.reduce([self._stem_levels(root) for root in set(map(stem, words))])
        papers = (levels != _ABSENT).sum()
        if term.is_any_form or not papers:
            return levels
        # A common term says little, and looking for it in the body and the references apart takes twice as long.
        small_words = len(term.words) - len(words)
        is_costly = papers > _MANY_PAPERS and (len(term.words) == 1 or small_words * papers > _MOST_STOP_WORDS)
        if term.is_small or is_costly:
            return np.where(self._having(term), levels, _ABSENT)
        in_body, in_references = (self.matching("words", f"{part} : ({term.expression})") for part in ("body", "refs"))
        return np.where(in_body, levels, np.where(in_references, 0, _ABSENT)).astype(np.int8)

    def _having(self, term: Term) -> Mask:
        if not term.is_small or len(term.words) == 1:
            return self.matching("words", term.expression)
        paired = self.matching("impacts", " AND ".join(f'"{pair_token(*pair)}"' for pair in pairwise(term.words)))
        return self.matching("words", term.expression) if len(term.words) > 2 and paired.any() else paired

    def _stem_levels(self, root: str) -> NDArray[np.int8]:
        levels = np.full(self._size, _ABSENT, dtype=np.int8)
        for level in LEVELS:
            levels[self.matching("impacts", f'"{impact_token(root, level)}"')] = level
        return levels

    def _in_fields(self, term: Term) -> Scores:
        worth = np.zeros(self._size)
        for name, weight in FIELD_WEIGHTS.items():
            worth += weight * self.matching("fields", f"{name} : ({term.in_any_spelling})")
        return worth

    def _closeness(self, levels: dict[Term, NDArray[np.int8]], weights: dict[Term, float], matches: Mask) -> Scores:
        """For each pair of the rarest terms that stands together in the body."""
        present = [term for term in weights if not term.is_small and (levels[term] > 0).any()]
        rarest = sorted(present, key=lambda term: -weights[term])[:_MOST_PAIRED_TERMS]
        bonus, budget = np.zeros(self._size), float(_MOST_MENTIONS_COMPARED)
        for pair in sorted(combinations(rarest, 2), key=lambda pair: -weights[pair[0]] - weights[pair[1]]):
            both = (levels[pair[0]] > 0) & (levels[pair[1]] > 0)
            # The forms of a stem are merged for the whole library before any paper is looked at.
            cost = sum(
                _COST_OF_STEMS * _MENTIONS[levels[term]].sum() if term.stemmed else _MENTIONS[levels[term][both]].sum()
                for term in pair
            )
            if cost <= budget and (both & matches).any():
                budget -= cost
                near = self.matching("words", f"body : NEAR({pair[0].expression} {pair[1].expression}, {_NEAR_WORDS})")
                bonus += near * _TOGETHER * (weights[pair[0]] + weights[pair[1]]) / (len(rarest) - 1)
        return bonus
