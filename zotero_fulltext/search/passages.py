"""Find a query's terms in one paper, and rank its passages."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from zotero_fulltext.index.document import Document
from zotero_fulltext.index.tokens import stream
from zotero_fulltext.search.query import Query, Term
from zotero_fulltext.text.chunks import Span

_WINDOW = 220
"""In characters: a long sentence."""
_IN_WINDOW, _IN_CHUNK, _IN_ORDER, _REPEATED = 1.0, 0.4, 0.4, 0.15
_IN_REFERENCES = 0.25
_NEXT_WORD = 12

Match = tuple[int, int, int]
"""Start and end, and the term's number."""


@dataclass(frozen=True)
class Passage:
    chunk_index: int
    span: Span
    """The chunk, or what of it lies within the section and on one side of the references' border."""
    relevance: float
    core: Span
    """Where the terms stand closest, in the stream of `span`. A phrase may run on into the next chunk."""


class Reading:
    """Where the terms stand in a paper's text, or in some stretches of it."""

    def __init__(self, document: Document, query: Query, within: list[Span] | None = None) -> None:
        self._document, self._query = document, query
        self._pieces = list(_pieces(document, [(0, len(document.text))] if within is None else within))
        # No phrase runs from one stretch into another.
        gaps = [document.text[a[1][1] : b[1][0]].strip() and "_ " for a, b in pairwise(self._pieces)]
        texts = (document.text[start:end] for _, (start, end) in self._pieces)
        streams = [f"{stream(text)} {gap}" for text, gap in zip(texts, [*gaps, ""], strict=False)]
        self._tokens, self._starts = "".join(streams), list(accumulate(map(len, streams), initial=0))
        self._places = {term: places for term in query.telling if (places := term.find(self._tokens))}
        if not self._places:
            self._places = {term: places for term in query.terms if (places := term.find(self._tokens))}

    def matches(self) -> bool:
        if not self._query.needs_all:
            return bool(self._places)
        return all(term in self._places or term.find(self._tokens) for term in self._query.terms)

    def best(self, weights: dict[Term, float]) -> Passage | None:
        """Looks closely only at the pieces that could still win."""
        worth, best = self._worth(weights), None
        promising = sorted(enumerate(self._ceilings(worth)), key=lambda pair: -pair[1])
        # Small words stand everywhere, so any passage will do for them.
        for piece, ceiling in promising[: 1 if all(term.is_small for term in self._places) else None]:
            if not ceiling or (best and best.relevance >= ceiling):
                break
            passage = self._passage(piece, worth)
            best = passage if best is None or passage.relevance > best.relevance else best
        return best

    def passages(self) -> list[Passage]:
        """The chunks that match by themselves, best first."""
        worth, by_chunk = self._worth({}), dict[int, list[int]]()
        for piece, (chunk, _) in enumerate(self._pieces):
            by_chunk.setdefault(chunk, []).append(piece)
        places = [self._places.get(term) or term.find(self._tokens) for term in self._query.terms]
        found, ceilings = [], self._ceilings(worth)
        for pieces in by_chunk.values():
            held = [piece for piece in pieces if ceilings[piece]]
            if held and (not self._query.needs_all or all(self._in(spans, pieces[0], pieces[-1]) for spans in places)):
                found.append(max((self._passage(piece, worth) for piece in held), key=lambda p: p.relevance))
        return sorted(found, key=lambda passage: (-passage.relevance, passage.chunk_index))

    def _in(self, spans: list[Span], first: int, last: int) -> list[Span]:
        return spans[bisect_left(spans, (self._starts[first],)) : bisect_left(spans, (self._starts[last + 1],))]

    def _worth(self, weights: dict[Term, float]) -> list[float]:
        """The library's rarity says which paper is meant. Without it, the paper's own says which passage."""
        return [
            weights.get(term, 0.01) if weights else math.log(2 + len(self._pieces) / len(places))
            for term, places in self._places.items()
        ]

    def _ceilings(self, worth: list[float]) -> list[float]:
        """The most that each piece could be worth."""
        close, ceilings = _IN_WINDOW + _IN_ORDER * (len(worth) > 1), [0.0] * len(self._pieces)
        for value, places in zip(worth, self._places.values(), strict=True):
            for following, mentions in Counter(bisect_right(self._starts, start) for start, _ in places).items():
                ceilings[following - 1] += value * (close + _spread(mentions))
        return [most and most * self._standing(piece) for piece, most in enumerate(ceilings)]

    def _standing(self, piece: int) -> float:
        return _IN_REFERENCES if self._document.outline.in_references(self._pieces[piece][1][0]) else 1

    def _passage(self, piece: int, worth: list[float]) -> Passage:
        chunk, span = self._pieces[piece]
        own = [self._in(places, piece, piece) for places in self._places.values()]
        closeness, (start, end) = _closest(sorted((*p, term) for term, places in enumerate(own) for p in places), worth)
        relevance = closeness + sum(value * _spread(len(places)) for value, places in zip(worth, own, strict=True))
        relevance *= self._standing(piece)
        return Passage(chunk, span, relevance, (start - self._starts[piece], end - self._starts[piece]))


def _spread(mentions: int) -> float:
    return _IN_CHUNK + _REPEATED * (1 - 1 / mentions) if mentions else 0


def _pieces(document: Document, stretches: list[Span]) -> Iterator[tuple[int, Span]]:
    borders = [border for span in document.outline.references for border in span]
    for low, high in stretches:
        for chunk in range(document.chunk_at(low), document.chunk_at(high) + 1):
            start, end = max(document.chunks[chunk][0], low), min(document.chunks[chunk][1], high)
            cuts = [start, *(border for border in borders if start < border < end), end]
            yield from ((chunk, span) for span in pairwise(cuts) if start < end)


def _closest(matches: list[Match], worth: list[float]) -> tuple[float, Span]:
    """The window that is worth most. A term counts once, and more where the query's next term follows it."""
    best, core = -1.0, (0, 0)
    seen, followed, first = Counter[int](), Counter[int](), 0
    follows = [b[2] == a[2] + 1 and b[0] - a[1] <= _NEXT_WORD for a, b in pairwise(matches)]
    for last, (start, end, term) in enumerate(matches):
        seen[term] += 1
        if last and follows[last - 1]:
            followed[term - 1] += 1
        # A term that comes again is of no use at the window's start, unless it leads a pair.
        while first < last and (
            start - matches[first][0] > _WINDOW or (seen[matches[first][2]] > 1 and not follows[first])
        ):
            seen[matches[first][2]] -= 1
            followed[matches[first][2]] -= follows[first]
            first += 1
        value = sum(worth[t] * (_IN_WINDOW + _IN_ORDER * bool(followed[t])) for t, n in seen.items() if n)
        if value > best:
            best, core = value, (matches[first][0], end)
    return best, core
