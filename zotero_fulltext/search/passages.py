"""Find a query's terms in one paper, and rank its passages."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

from zotero_fulltext.index.document import Document
from zotero_fulltext.index.tokens import stream
from zotero_fulltext.search.query import Query, Term
from zotero_fulltext.text.chunks import Span

_WINDOW_CHARACTERS = 220
"""About a long sentence."""
_MAX_PAIR_GAP_CHARACTERS = 12
"""Two terms of the query that are no further apart than this follow each other."""

# What a term adds to a passage's relevance, as a multiple of its weight.
_IN_WINDOW = 1.0
_IN_ORDER = 0.4
"""Added where the query's next term follows it."""
_IN_CHUNK = 0.4
_REPEATED = 0.15
"""The most that further mentions in the chunk can add."""

_REFERENCES_FACTOR = 0.25
"""A passage of the reference list keeps this share of its relevance."""
_UNRANKED_WEIGHT = 0.01
"""The weight of a term that the library's ranking gave none, such as a stop word."""
_TITLE_WORD_FACTOR = 0.15
"""A word of the title names the paper and says little of where the answer stands, so it keeps this share."""

Match = tuple[int, int, int]
"""Start and end, and the term's number."""
_Piece = tuple[int, Span]
"""A chunk's index, and a part of that chunk which lies in the searched text and on one side of the references."""


@dataclass(frozen=True)
class Passage:
    """A stretch of a paper that has some of the query's terms."""

    chunk_index: int
    span: Span
    """The chunk, or what of it lies within the section and on one side of the references' border."""
    relevance: float
    core: Span
    """Where the terms stand closest, in the stream of `span`. A phrase may run on into the next chunk."""


class Reading:
    """Where the terms stand in a paper's text, or in some stretches of it."""

    def __init__(self, document: Document, query: Query, within: list[Span] | None = None) -> None:
        self._document = document
        self._query = query
        if within is None:
            within = [(0, len(document.text))]
        self._pieces = _split_into_pieces(document, within)
        streams = _streams(document, self._pieces)
        self._tokens = "".join(streams)
        self._starts = list(accumulate(map(len, streams), initial=0))
        """Where each piece starts in `_tokens`, and where the last one ends."""
        self._places = self._find(query.telling)
        if not self._places:
            self._places = self._find(query.terms)

    def matches(self) -> bool:
        """Return whether the searched text as a whole matches the query."""
        if not self._query.needs_all:
            return bool(self._places)
        return all(term in self._places or term.find(self._tokens) for term in self._query.terms)

    def best(self, weights: dict[Term, float]) -> Passage | None:
        """Return the most relevant passage, if any has a term. Only the pieces that could still win are scored."""
        term_weights = self._term_weights(weights)
        bounds = self._upper_bounds(term_weights)
        promising = sorted(range(len(bounds)), key=bounds.__getitem__, reverse=True)
        if all(term.is_small for term in self._places):
            # Stop words stand everywhere, so any passage will do for them.
            promising = promising[:1]
        best = None
        for piece in promising:
            if not bounds[piece] or (best and best.relevance >= bounds[piece]):
                break
            passage = self._passage(piece, term_weights)
            if best is None or passage.relevance > best.relevance:
                best = passage
        return best

    def answers(self, count: int) -> list[Passage]:
        """Return the best passages of so many different chunks, by the terms that are rare within this paper."""
        term_weights = self._weights_within_paper()
        bounds = self._upper_bounds(term_weights)
        best: list[Passage] = []
        for piece in sorted(range(len(bounds)), key=bounds.__getitem__, reverse=True):
            if not bounds[piece] or (len(best) == count and best[-1].relevance >= bounds[piece]):
                break
            best = _best_of_each_chunk([*best, self._passage(piece, term_weights)])[:count]
        return best

    def missing(self) -> list[Term]:
        """Return the query's terms that the searched text lacks."""
        return [term for term in self._query.terms if term not in self._places and not term.find(self._tokens)]

    def passages(self) -> list[Passage]:
        """Return a passage for each chunk that matches by itself, best first."""
        term_weights = self._term_weights({})
        bounds = self._upper_bounds(term_weights)
        required = self._required_places()
        pieces_by_chunk = defaultdict(list)
        for piece, (chunk, _) in enumerate(self._pieces):
            pieces_by_chunk[chunk].append(piece)
        found = []
        for pieces in pieces_by_chunk.values():
            with_terms = [piece for piece in pieces if bounds[piece]]
            if with_terms and all(self._places_in(places, pieces[0], pieces[-1]) for places in required):
                passages = [self._passage(piece, term_weights) for piece in with_terms]
                found.append(max(passages, key=lambda passage: passage.relevance))
        return sorted(found, key=lambda passage: (-passage.relevance, passage.chunk_index))

    def _find(self, terms: tuple[Term, ...]) -> dict[Term, list[Span]]:
        """Return the places of each of these terms that the text has."""
        found = {}
        for term in terms:
            if places := term.find(self._tokens):
                found[term] = places
        return found

    def _required_places(self) -> list[list[Span]]:
        """Return the places of each term that a chunk must have in order to match."""
        if not self._query.needs_all:
            return []
        return [self._places[term] if term in self._places else term.find(self._tokens) for term in self._query.terms]

    def _places_in(self, places: list[Span], first_piece: int, last_piece: int) -> list[Span]:
        """Return those of the places that start in this run of pieces."""
        first = bisect_left(places, (self._starts[first_piece],))
        past_last = bisect_left(places, (self._starts[last_piece + 1],))
        return places[first:past_last]

    def _term_weights(self, library_weights: dict[Term, float]) -> list[float]:
        """Return the weight of each term that was found.

        Its rarity in the library says which paper is meant. Without that, its rarity in the paper says which passage.
        """
        if library_weights:
            return [library_weights.get(term, _UNRANKED_WEIGHT) for term in self._places]
        return [math.log(2 + len(self._pieces) / len(places)) for places in self._places.values()]

    def _weights_within_paper(self) -> list[float]:
        """Return each found term's inverse document frequency, with the paper's pieces as the documents."""
        title = stream(self._document.paper.item.title)
        weights = []
        for term, places in self._places.items():
            pieces_with_term = len({bisect_right(self._starts, start) for start, _ in places})
            weight = math.log((len(self._pieces) + 1) / (pieces_with_term + 0.5))
            if term.find(title):
                weight *= _TITLE_WORD_FACTOR
            weights.append(weight)
        return weights

    def _upper_bounds(self, term_weights: list[float]) -> list[float]:
        """Return the highest relevance that each piece could have, which is 0 if it has no term."""
        best_closeness = _IN_WINDOW
        if len(term_weights) > 1:
            best_closeness += _IN_ORDER
        bounds = [0.0] * len(self._pieces)
        for weight, places in zip(term_weights, self._places.values(), strict=True):
            mentions_by_next_piece = Counter(bisect_right(self._starts, start) for start, _ in places)
            for next_piece, mentions in mentions_by_next_piece.items():
                bounds[next_piece - 1] += weight * (best_closeness + _frequency_score(mentions))
        for piece, bound in enumerate(bounds):
            if bound and self._is_in_references(piece):
                bounds[piece] = bound * _REFERENCES_FACTOR
        return bounds

    def _is_in_references(self, piece: int) -> bool:
        _, (offset, _) = self._pieces[piece]
        return any(start <= offset < end for start, end in self._document.part("references"))

    def _passage(self, piece: int, term_weights: list[float]) -> Passage:
        """Score one piece by how close its terms stand, and by how often it has them."""
        matches: list[Match] = []
        frequency_scores = []
        for term, all_places in enumerate(self._places.values()):
            places = self._places_in(all_places, piece, piece)
            if places:
                matches += [(start, end, term) for start, end in places]
                frequency_scores.append(term_weights[term] * _frequency_score(len(places)))
        closeness, (start, end) = _best_window(sorted(matches), term_weights)
        relevance = closeness + sum(frequency_scores)
        if self._is_in_references(piece):
            relevance *= _REFERENCES_FACTOR
        chunk, span = self._pieces[piece]
        piece_start = self._starts[piece]
        return Passage(chunk, span, relevance, core=(start - piece_start, end - piece_start))


def _best_of_each_chunk(passages: list[Passage]) -> list[Passage]:
    """Return the most relevant of these passages in each chunk, best first."""
    by_chunk: dict[int, Passage] = {}
    for passage in sorted(passages, key=lambda passage: -passage.relevance):
        by_chunk.setdefault(passage.chunk_index, passage)
    return list(by_chunk.values())


def _frequency_score(mentions: int) -> float:
    """Return what a term adds by being mentioned so often in a piece. Each further mention adds less."""
    return _IN_CHUNK + _REPEATED * (1 - 1 / mentions)


def _split_into_pieces(document: Document, stretches: list[Span]) -> list[_Piece]:
    """Cut the stretches at the borders of the chunks and of the references."""
    reference_borders = list(chain.from_iterable(document.part("references")))
    pieces = []
    for stretch_start, stretch_end in stretches:
        for chunk in range(document.chunk_at(stretch_start), document.chunk_at(stretch_end) + 1):
            chunk_start, chunk_end = document.chunks[chunk]
            start = max(chunk_start, stretch_start)
            end = min(chunk_end, stretch_end)
            if start >= end:
                continue
            for border in reference_borders:
                if start < border < end:
                    pieces.append((chunk, (start, border)))
                    start = border
            pieces.append((chunk, (start, end)))
    return pieces


def _streams(document: Document, pieces: list[_Piece]) -> list[str]:
    """Return the stream of each piece, in a form that can be joined to the next."""
    streams: list[str] = []
    previous_end = 0
    for _, (start, end) in pieces:
        if streams and document.text[previous_end:start].strip():
            # No query has this token, so no phrase runs over text that is left out.
            streams[-1] += "_ "
        streams.append(stream(document.text[start:end]) + " ")
        previous_end = end
    return streams


def _best_window(matches: list[Match], term_weights: list[float]) -> tuple[float, Span]:
    """Slide a window over the matches, and return its highest score and its span there.

    A term counts once, and more where the query's next term follows it.
    """
    leads_pair = [
        next_term == term + 1 and next_start - end <= _MAX_PAIR_GAP_CHARACTERS
        for (_, end, term), (next_start, _, next_term) in pairwise(matches)
    ]
    # For each term: how often the window has it, and how often it leads a pair there.
    mentions: dict[int, int] = defaultdict(int)
    pairs = [0] * len(term_weights)
    best_score = -1.0
    best_span = (0, 0)
    first = 0
    for last, (start, end, term) in enumerate(matches):
        mentions[term] += 1
        if last and leads_pair[last - 1]:
            pairs[term - 1] += 1
        while first < last:
            first_start, _, first_term = matches[first]
            is_too_far = start - first_start > _WINDOW_CHARACTERS
            # A term that comes again is of no use at the window's start, unless it leads a pair.
            is_redundant = mentions[first_term] > 1 and not leads_pair[first]
            if not (is_too_far or is_redundant):
                break
            mentions[first_term] -= 1
            if leads_pair[first]:
                pairs[first_term] -= 1
            first += 1
        score = sum(
            term_weights[other] * (_IN_WINDOW + _IN_ORDER if pairs[other] else _IN_WINDOW)
            for other, count in mentions.items()
            if count
        )
        if score > best_score:
            best_score = score
            best_span = (matches[first][0], end)
    return best_score, best_span
