"""Rank records by their words, with a linear support vector machine that learns from a reviewer's decisions.

The protocol counts as one include, and a sample of the undecided records as excludes, which most of them are. So the
same model gives an order before the first decision. docs/benchmarks.md says how its settings were chosen.
"""

import re
import threading
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from citeproof_shared.folding import UNSPACED, fold

_WORD = re.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]")
"""A word, or one character of a script that is written without spaces."""
_HASH_BUCKETS = 2**21
_PAIR_MULTIPLIER = 1_000_003
_MOST_TERMS = 2**17
"""A large review keeps only its commonest terms."""

_PRESUMED_EXCLUDES = 100
_MOST_INCLUDES_LEARNED = 500
_MOST_EXCLUDES_LEARNED = 1000
_INCLUDES_OUTWEIGH_EXCLUDES = 5
"""All the includes together weigh this many times as much as all the excludes, because a missed one costs more."""
_SVM_C = 0.3
_SVM_TOLERANCE = 0.1
_MODELS_REMEMBERED = 4

_fitting = threading.Lock()
"""liblinear has one random generator for all threads, so two fits at once would not be repeatable."""

Rows = NDArray[np.intp]


class RecordText(NamedTuple):
    """What the ranking reads of a record. Either part may be empty."""

    title: str
    abstract: str


class Ranker:
    """Holds a review's records as TF-IDF vectors of their word stems and pairs of stems."""

    def __init__(self, texts: Mapping[int, RecordText]) -> None:
        """Take at least one record, by its id."""
        self._ids = np.array(sorted(texts))
        # The title is counted twice, because it says most about a record.
        ordered = (texts[record_id] for record_id in self._ids)
        counts = _count_terms(f"{title} {title} {abstract}" for title, abstract in ordered)
        self._terms = _useful_terms(counts)
        counts = counts[:, self._terms]
        self._weighting = TfidfTransformer(sublinear_tf=True).fit(counts)
        self._vectors = self._weighting.transform(counts, copy=False)
        self._protocol_vector = lru_cache(_MODELS_REMEMBERED)(self._vector)
        self._known_scores = lru_cache(_MODELS_REMEMBERED)(self._scores)

    def order(
        self, waiting: Sequence[int], included: Sequence[int], excluded: Sequence[int], protocol: str
    ) -> list[int]:
        """Return the positions in `waiting`, the likeliest record's first. All three lists hold ids of records.

        Records that score the same keep their order, and so do all while there is nothing to learn from.
        """
        scores = self._known_scores(tuple(included), tuple(excluded), protocol)
        positions: list[int] = np.argsort(-scores[self._rows(waiting)], kind="stable").tolist()
        return positions

    def _scores(self, included: tuple[int, ...], excluded: tuple[int, ...], protocol: str) -> NDArray[np.float32]:
        """Fit the model, and score every record."""
        include_rows = self._rows(included)
        exclude_rows = self._rows(excluded)
        undecided_rows = np.delete(np.arange(len(self._ids)), np.concatenate([include_rows, exclude_rows]))
        includes = self._vectors[_spread(include_rows, _MOST_INCLUDES_LEARNED)]
        wanted = self._protocol_vector(protocol)
        if wanted.nnz:
            includes = sparse.vstack([includes, wanted])
        if not includes.nnz or not undecided_rows.size:
            return np.zeros(len(self._ids), np.float32)
        # The sample changes with the decisions, so that no record is held back for long by being in it.
        chance = np.random.default_rng(len(included) + len(excluded))
        presumed = chance.permutation(undecided_rows)[:_PRESUMED_EXCLUDES]
        excludes = self._vectors[np.concatenate([_spread(exclude_rows, _MOST_EXCLUDES_LEARNED), presumed])]
        return np.asarray(self._vectors @ _term_weights(includes, excludes))

    def _vector(self, text: str) -> sparse.csr_matrix:
        return self._weighting.transform(_count_terms([text])[:, self._terms])

    def _rows(self, record_ids: Sequence[int]) -> Rows:
        return np.searchsorted(self._ids, record_ids)


def _count_terms(texts: Iterable[str]) -> sparse.csr_matrix:
    """Count each text's stems, and in further columns its pairs. They are hashed, since there may be millions.

    scikit-learn's vectorizers make a string of every pair, which takes twice as long.
    """
    stemmer = Stemmer.Stemmer("english")

    @cache
    def stem_hash(word: str) -> int:
        return zlib.crc32(stemmer.stemWord(word).encode())

    columns = []
    for text in texts:
        stems = np.fromiter(map(stem_hash, _WORD.findall(fold(text))), np.int64)
        pairs = stems[:-1] * _PAIR_MULTIPLIER + stems[1:]
        columns.append(np.concatenate([stems % _HASH_BUCKETS, pairs % _HASH_BUCKETS + _HASH_BUCKETS], dtype=np.int32))
    row_starts = np.cumsum([0, *map(len, columns)])
    mentions = np.ones(row_starts[-1], np.float32)
    counts = sparse.csr_matrix((mentions, np.concatenate(columns), row_starts), (len(columns), 2 * _HASH_BUCKETS))
    counts.sum_duplicates()
    return counts


def _useful_terms(counts: sparse.csr_matrix) -> Rows:
    """Return the columns of the commonest terms, without the pairs that only one record has."""
    records_with_term = np.bincount(counts.indices, minlength=1)
    of_pairs = records_with_term[_HASH_BUCKETS:]
    of_pairs[of_pairs == 1] = 0
    used = np.flatnonzero(records_with_term)
    if not used.size:
        # Not one record has a word, and scikit-learn needs a column.
        return np.arange(1)
    commonest_first = np.argsort(-records_with_term[used], kind="stable")
    return np.sort(used[commonest_first[:_MOST_TERMS]])


def _spread(rows: Rows, most: int) -> Rows:
    """Return at most so many of the rows, at even steps from the first to the last."""
    if len(rows) <= most:
        return rows
    return rows[np.linspace(0, len(rows) - 1, most, dtype=int)]


def _term_weights(includes: sparse.csr_matrix, excludes: sparse.csr_matrix) -> NDArray[np.float32]:
    """Return how strongly each term speaks for including a record."""
    include_count = includes.shape[0]
    exclude_count = excludes.shape[0]
    # The weights average 1, so that C means the same however rare includes are.
    weight_of_excludes = (include_count + exclude_count) / (1 + _INCLUDES_OUTWEIGH_EXCLUDES)
    class_weight = {
        1: weight_of_excludes * _INCLUDES_OUTWEIGH_EXCLUDES / include_count,
        0: weight_of_excludes / exclude_count,
    }
    labels = np.repeat([1, 0], [include_count, exclude_count])
    model = LinearSVC(C=_SVM_C, class_weight=class_weight, dual=True, tol=_SVM_TOLERANCE, random_state=0)
    with _fitting, config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit(sparse.vstack([includes, excludes]), labels)
    return np.asarray(model.coef_[0], dtype=np.float32)
