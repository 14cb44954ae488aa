"""Which papers match a query and how well, from the index alone.

FTS5's own `bm25()` visits every mention in every matching paper, which takes too long for a common word. Here each
paper's level for a stem was settled when it was indexed, and a term costs one pass over its list of papers.
"""

import math
import sqlite3
from dataclasses import dataclass, field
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
_Levels = NDArray[np.int8]
"""For each row id, how much the paper says of a term: one of `LEVELS`, or `_ABSENT`."""

FIELD_WEIGHTS = {"title": 1.2, "creators": 0.6, "citation_key": 2.0}
_ABSENT = -1
# These two are indexed by level, so `_ABSENT` takes the last value.
_LEVEL_SCORES = np.array([0.3, 1.0, 1.3, 1.55, 1.75, 1.9, 2.0, 0.0])
_TYPICAL_MENTIONS = np.array([1, 1, 3, 6, 12, 24, 100, 0])
_MIN_WEIGHT = 1.0
"""By rarity alone, one stray rare word of a question would outweigh all its common words in one sentence."""

_PROXIMITY_SCORE = 2.0
"""More than frequency and a title word can add, so that one close mention outranks any number of scattered ones."""
_NEAR_WORDS = 10
_MAX_PAIRED_TERMS = 5
_MAX_MENTIONS_COMPARED = 300_000
"""About 10 ms. Terms that are commoner than this allows are compared only in the passages of the best papers."""
_STEMMED_MENTION_COST = 2.5
"""Comparing a mention of a stem takes this many times as long as comparing one of an exact word."""

_MAX_CACHED_LOOKUPS = 20_000
_COMMON_TERM_PAPERS = 2000
"""A term that more papers have is a common one."""
_MAX_STOP_WORD_COST = 10_000
"""The cost is the number of a phrase's stop words, times the papers that have its other words."""


@dataclass(frozen=True)
class Ranked:
    """Which papers match a query, and their scores. A higher score is better."""

    matches: Mask
    scores: Scores
    weights: dict[Term, float]
    """How rare each term that ranks is in the library."""
    absent: list[Term]
    """The terms that no paper has."""
    filtered_out: list[Term] = field(default_factory=list)
    """The terms that only papers outside the search have."""


@lru_cache(maxsize=1)
def _lookup_cache(_checksum: str) -> dict[object, NDArray[np.uint8]]:
    """Return the cache of the generation with this checksum. Asking for another generation's drops it."""
    return {}


class Ranker:
    """Looks papers up in one generation, and scores them.

    Given the generation's checksum, it caches its lookups, since the next page or search shares many.
    """

    def __init__(self, db: sqlite3.Connection, checksum: str = "") -> None:
        self._db = db
        self._cache = _lookup_cache(checksum) if checksum else {}
        self._size = db.execute("select coalesce(max(id), 0) + 1 from papers").fetchone()[0]
        self._paper_count = db.execute("select count(*) from papers").fetchone()[0]

    def selected(self, query: str, *parameters: object) -> Mask:
        """Return the rows whose `id` an SQL query gives."""
        packed = self._cache.get((query, parameters))
        if packed is not None:
            return np.unpackbits(packed, count=self._size).astype(np.bool_)
        # The ids come as one string, which is much faster than a tuple for each.
        (ids,) = self._db.execute(f"select group_concat(id) from ({query})", parameters).fetchone()
        mask = np.zeros(self._size, dtype=np.bool_)
        if ids:
            mask[np.fromstring(ids, dtype=np.int64, sep=",")] = True
        if len(self._cache) > _MAX_CACHED_LOOKUPS:
            self._cache.clear()
        self._cache[query, parameters] = np.packbits(mask)
        return mask

    def matching(self, table: str, expression: str) -> Mask:
        """Return the rows of an FTS5 table that match the expression."""
        return self.selected(f"select rowid as id from {table} where {table} match ?", expression)

    def rank(self, query: Query, among: Mask, *, with_fields: bool) -> Ranked:
        """Match and score the papers in `among`. With `with_fields`, a term may also stand in their metadata."""
        matches = among.copy() if query.needs_all else np.zeros_like(among)
        scores = np.zeros(self._size)
        weights: dict[Term, float] = {}
        levels: dict[Term, _Levels] = {}
        absent = []
        filtered_out = []
        for term in (*query.terms, *query.hints):
            field_scores = self._field_scores(term) if with_fields else np.zeros(self._size)
            found = field_scores > 0
            if term in query.telling:
                term_levels = np.maximum.reduce([self._levels(spelling) for spelling in term.spellings])
                found |= term_levels != _ABSENT
                weight = self._weight(int(found.sum()))
                scores += weight * (_LEVEL_SCORES[term_levels] + field_scores)
                levels[term] = term_levels
                weights[term] = weight
            else:
                found |= self._having(term)
            if term not in query.terms:
                continue  # A hint only ranks.
            if query.needs_all:
                matches &= found
            else:
                matches |= found & among
            if not found.any():
                absent.append(term)
            elif not (found & among).any():
                filtered_out.append(term)
        scores += self._proximity_scores(levels, weights, matches)
        return Ranked(matches, scores, weights, absent, filtered_out)

    def _weight(self, papers: int) -> float:
        """Return the weight of a term that so many papers have. It grows with BM25's inverse document frequency."""
        odds_against = (self._paper_count - papers + 0.5) / (papers + 0.5)
        return _MIN_WEIGHT + math.log(1 + odds_against)

    def _levels(self, term: Term) -> _Levels:
        """Return each paper's level for one spelling. A phrase is mentioned at most as often as its rarest word."""
        content_words = [word for word in term.words if word not in STOP_WORDS]
        if not content_words:
            content_words = [term.words[0]]
        stems = set(map(stem, content_words))
        levels: _Levels = np.minimum.reduce([self._stem_levels(root) for root in stems])
        papers = (levels != _ABSENT).sum()
        if term.is_any_form or not papers:
            return levels
        # A common term says little, and looking for it in the body and the references apart takes twice as long.
        stop_words = len(term.words) - len(content_words)
        is_common = papers > _COMMON_TERM_PAPERS
        is_costly = is_common and (len(term.words) == 1 or stop_words * papers > _MAX_STOP_WORD_COST)
        if term.is_small or is_costly:
            return np.where(self._having(term), levels, _ABSENT)
        expression = term.expression
        in_body = self.matching("words", f"body : ({expression})")
        in_references = self.matching("words", f"refs : ({expression})")
        levels_without_body = np.where(in_references, 0, _ABSENT)
        return np.where(in_body, levels, levels_without_body).astype(np.int8)

    def _having(self, term: Term) -> Mask:
        """Return which papers have this spelling anywhere in their text."""
        if not term.is_small or len(term.words) == 1:
            return self.matching("words", term.expression)
        pair_tokens = [f'"{pair_token(first, second)}"' for first, second in pairwise(term.words)]
        with_all_pairs = self.matching("impacts", " AND ".join(pair_tokens))
        if len(pair_tokens) > 1 and with_all_pairs.any():
            # Only the positions tell whether the pairs follow each other.
            return self.matching("words", term.expression)
        return with_all_pairs

    def _stem_levels(self, root: str) -> _Levels:
        levels = np.full(self._size, _ABSENT, dtype=np.int8)
        for level in LEVELS:
            at_level = self.matching("impacts", f'"{impact_token(root, level)}"')
            levels[at_level] = level
        return levels

    def _field_scores(self, term: Term) -> Scores:
        """Return what each paper gains by having the term in its title, creators or citation key."""
        expression = term.in_any_spelling
        scores = np.zeros(self._size)
        for column, weight in FIELD_WEIGHTS.items():
            scores += weight * self.matching("fields", f"{column} : ({expression})")
        return scores

    def _proximity_scores(self, levels: dict[Term, _Levels], weights: dict[Term, float], matches: Mask) -> Scores:
        """Return what each paper gains by the pairs of the rarest terms that stand close together in its body."""
        present = [term for term in weights if not term.is_small and (levels[term] > 0).any()]
        rarest = sorted(present, key=lambda term: -weights[term])[:_MAX_PAIRED_TERMS]
        pairs = sorted(combinations(rarest, 2), key=lambda pair: -weights[pair[0]] - weights[pair[1]])
        scores = np.zeros(self._size)
        budget = float(_MAX_MENTIONS_COMPARED)
        for first, second in pairs:
            with_both = (levels[first] > 0) & (levels[second] > 0)
            cost = sum(_comparison_cost(term, levels[term], with_both) for term in (first, second))
            if cost > budget or not (with_both & matches).any():
                continue
            budget -= cost
            near = self.matching("words", f"body : NEAR({first.expression} {second.expression}, {_NEAR_WORDS})")
            pair_weight = weights[first] + weights[second]
            scores += near * _PROXIMITY_SCORE * pair_weight / (len(rarest) - 1)
        return scores


def _comparison_cost(term: Term, levels: _Levels, with_both: Mask) -> float:
    """Estimate how many of a term's mentions FTS5 goes through to find it near another term."""
    if term.stemmed:
        # The forms of a stem are merged for the whole library before any paper is looked at.
        return _STEMMED_MENTION_COST * float(_TYPICAL_MENTIONS[levels].sum())
    return float(_TYPICAL_MENTIONS[levels[with_both]].sum())
