"""Which pairs are worth comparing. Each record meets a bounded number of others."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from rapidfuzz.distance import Indel

from citeproof.rules.dedup.entries import Entry

_WHOLE = 24
"""In a block up to this size every pair is compared."""
_NEIGHBOURS = 3
"""In a larger block, each entry is compared with this many that follow it."""
_EDGE = 24
"""Letters at the start or the end of a title that make a block."""


def candidate_pairs(entries: Sequence[Entry]) -> set[tuple[int, int]]:
    """Positions in `entries`, lower first. They must be sorted by `Entry.order`, which makes neighbours alike."""
    exact: list[Callable[[Entry], Hashable]] = [
        lambda entry: entry.doi,
        lambda entry: entry.pmid,
        lambda entry: entry.title.key,
        lambda entry: entry.title.key and (entry.title.key, entry.year, entry.author),
        lambda entry: entry.source.first_page and (entry.source.volume, entry.source.first_page, entry.author),
    ]
    loose: list[Callable[[Entry], Hashable]] = [
        lambda entry: entry.author and (entry.author, entry.year),
        lambda entry: entry.source.first_page and (entry.source.volume, entry.source.first_page),
        lambda entry: entry.title.letters[:_EDGE],
        lambda entry: entry.title.letters[-_EDGE:],
    ]
    pairs = {pair for key in exact for block in _blocks(entries, key) for pair in _pairs(block)}
    titles = [entry.title.letters for entry in entries]
    for key in loose:
        for block in _blocks(entries, key):
            pairs.update(pair for pair in _pairs(block) if _close(titles[pair[0]], titles[pair[1]]))
    return pairs


def _blocks(entries: Sequence[Entry], key: Callable[[Entry], Hashable]) -> Iterator[list[int]]:
    blocks = defaultdict(list)
    for position, entry in enumerate(entries):
        if value := key(entry):
            blocks[value].append(position)
    return (block for block in blocks.values() if len(block) > 1)


def _pairs(block: list[int]) -> Iterator[tuple[int, int]]:
    reach = _WHOLE if len(block) <= _WHOLE else _NEIGHBOURS
    return ((first, second) for at, first in enumerate(block) for second in block[at + 1 : at + 1 + reach])


def _close(a: str, b: str) -> bool:
    return bool(a and b) and (a in b or b in a or Indel.normalized_similarity(a, b, score_cutoff=0.8) > 0)
