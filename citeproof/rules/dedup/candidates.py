"""Choose the pairs that are worth comparing. Each record meets a bounded number of others.

A *block* is the entries that share a key, such as a DOI. Only entries of one block are paired.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from rapidfuzz.distance import Indel

from citeproof.rules.dedup.entries import Entry

_SMALL_BLOCK = 24
"""In a block up to this size every pair is compared."""
_NEIGHBOURS = 3
"""In a larger block, each entry is compared with this many that follow it."""
_TITLE_END_LETTERS = 24
"""Letters at the start or the end of a title that make a block."""
_MIN_TITLE_SIMILARITY = 0.8

_BlockKey = Callable[[Entry], Hashable]
"""Gives an entry's key, or an empty value if the entry belongs in no block."""


def _title_year_author(entry: Entry) -> Hashable:
    if not entry.title.key:
        return None
    return entry.title.key, entry.year, entry.author


def _volume_page_author(entry: Entry) -> Hashable:
    if not entry.source.first_page:
        return None
    return entry.source.volume, entry.source.first_page, entry.author


def _author_year(entry: Entry) -> Hashable:
    author = entry.author
    return (author, entry.year) if author else None


def _volume_page(entry: Entry) -> Hashable:
    if not entry.source.first_page:
        return None
    return entry.source.volume, entry.source.first_page


_STRONG_KEYS: tuple[_BlockKey, ...] = (
    lambda entry: entry.doi,
    lambda entry: entry.pmid,
    lambda entry: entry.title.key,
    _title_year_author,
    _volume_page_author,
)
_WEAK_KEYS: tuple[_BlockKey, ...] = (
    _author_year,
    _volume_page,
    lambda entry: entry.title.letters[:_TITLE_END_LETTERS],
    lambda entry: entry.title.letters[-_TITLE_END_LETTERS:],
)
"""A pair that shares only such a key must have similar titles too."""


def candidate_pairs(entries: Sequence[Entry]) -> set[tuple[int, int]]:
    """Return pairs of positions in `entries`, lower first.

    The entries must be sorted by `Entry.order`, which makes neighbours alike.
    """
    pairs: set[tuple[int, int]] = set()
    for key in _STRONG_KEYS:
        pairs.update(_pairs_within_blocks(entries, key))
    titles = [entry.title.letters for entry in entries]
    for key in _WEAK_KEYS:
        for first, second in _pairs_within_blocks(entries, key):
            if _are_similar(titles[first], titles[second]):
                pairs.add((first, second))
    return pairs


def _pairs_within_blocks(entries: Sequence[Entry], key: _BlockKey) -> Iterator[tuple[int, int]]:
    blocks = defaultdict(list)
    for position, entry in enumerate(entries):
        if value := key(entry):
            blocks[value].append(position)
    for block in blocks.values():
        if len(block) == 1:
            continue
        reach = _SMALL_BLOCK if len(block) <= _SMALL_BLOCK else _NEIGHBOURS
        for following, first in enumerate(block, start=1):
            for second in block[following : following + reach]:
                yield first, second


def _are_similar(a: str, b: str) -> bool:
    if not a or not b:
        return False
    if a in b or b in a:
        return True
    return Indel.normalized_similarity(a, b, score_cutoff=_MIN_TITLE_SIMILARITY) > 0
