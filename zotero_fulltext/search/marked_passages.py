"""Find the passage of a paper that a reader has highlighted.

Zotero reads a file in its own way, and lets the reader edit the marked words. So they only lead to the passage, whose
words are then taken from the converted text.
"""

import math
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from zotero_fulltext.index.document import Document
from zotero_fulltext.index.tokens import UNSPACED_CHARACTER, source_offsets, stream
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.store import LineBox
from zotero_fulltext.zotero.annotations import Annotation

_TELLING_LETTERS = 20
"""Fewer letters could stand anywhere by chance, so they must be found exactly, and on the highlight's own page."""
_LEAST_SIMILARITY = 85
_MAX_COMPARED_LETTERS = 5000
"""A longer highlight is found only exactly, because the time to compare grows with the square of its length."""
_SHORTEST_RUN = 4
"""A passage that differs from the highlight begins and ends with this many letters that they share."""
_MAX_REPEATS = 200
_LEFT_EDGE_WEIGHT = 0.1
"""A highlight's top tells its line, and its left edge only the column."""
_MAX_WORD_CHARACTERS = 40
_TOKEN = re.compile(r"\S+")


@dataclass(frozen=True)
class MarkedPassage:
    """Where a highlight stands in the converted text."""

    span: Span
    is_exact: bool
    """Whether its letters and digits are those of the highlight."""
    is_first_of_several: bool = False
    """Whether the words are repeated in a file without pages, where nothing tells which place was marked."""


class _Letters:
    """The letters and digits of a stretch of text, folded, without the spaces on which two readings of a PDF differ."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._start = start
        self._text = text[start:end]
        tokens = list(_TOKEN.finditer(stream(self._text)))
        self.letters = "".join(token[0] for token in tokens)
        self._stream_starts = [token.start() for token in tokens]
        self._letter_starts = [0, *accumulate(len(token[0]) for token in tokens)]
        self._source_offset = source_offsets(self._text)

    def exactly(self, wanted: str) -> list[Span]:
        """Return the places of these letters. Those that cut through no word are taken if there are any."""
        places = [match.span() for match in re.finditer(re.escape(wanted), self.letters)]
        borders = set(self._letter_starts)
        whole_words = [place for place in places if borders.issuperset(place)]
        return [self._span(*place) for place in (whole_words or places)[:_MAX_REPEATS]]

    def nearly(self, wanted: str) -> Span | None:
        """Return the place that is most like these letters, if it is like enough."""
        if not _TELLING_LETTERS <= len(wanted) <= min(_MAX_COMPARED_LETTERS, len(self.letters)):
            return None
        best = fuzz.partial_ratio_alignment(wanted, self.letters, score_cutoff=_LEAST_SIMILARITY)
        if best is None:
            return None
        # That window is as long as the highlight, so it may lack the passage's ends or take in its neighbours.
        margin = len(wanted) * (100 - _LEAST_SIMILARITY) // 100
        start = max(best.dest_start - margin, 0)
        window = self.letters[start : best.dest_end + margin]
        blocks = Levenshtein.opcodes(wanted, window).as_matching_blocks()
        runs = [block for block in blocks if block.size >= _SHORTEST_RUN]
        return self._span(start + runs[0].b, start + runs[-1].b + runs[-1].size) if runs else None

    def _span(self, start: int, end: int) -> Span:
        return self._offset(start), self._offset(end - 1) + 1

    def _offset(self, letter: int) -> int:
        token = bisect_right(self._letter_starts, letter) - 1
        return self._start + self._source_offset(self._stream_starts[token] + letter - self._letter_starts[token])


class MarkedPassages:
    """Finds the highlights of one paper."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._by_page: dict[int | None, _Letters] = {}

    def find(self, highlight: Annotation) -> MarkedPassage | None:
        """Return the passage: on the highlight's page if it is there, and exactly if it is so."""
        wanted = "".join(stream(highlight.text).split())
        if not wanted:
            return None
        own_page = highlight.page if self.document.paper.has_pages else None
        pages = [own_page]
        if own_page and len(wanted) >= _TELLING_LETTERS:
            pages.append(None)
        for page in pages:
            letters = self._letters(page)
            if places := letters.exactly(wanted):
                span = self._whole_words(self._nearest(places, highlight))
                return MarkedPassage(span, is_exact=True, is_first_of_several=own_page is None and len(places) > 1)
            if place := letters.nearly(wanted):
                return MarkedPassage(self._whole_words(place), is_exact=False)
        return None

    def _letters(self, page: int | None) -> _Letters:
        """Return the letters of a page and of the next, on to which a highlight may run. None gives the whole text."""
        if page not in self._by_page:
            text = self.document.text
            page_map = self.document.conversion.page_map
            runs = [(0, len(text))]
            if page is not None:
                spans = zip(page_map.offsets, [*page_map.offsets[1:], len(text)], page_map.pages, strict=False)
                runs = [(start, end) for start, end, number in spans if number in (page, page + 1)] or [(0, 0)]
            self._by_page[page] = _Letters(text, runs[0][0], runs[-1][1])
        return self._by_page[page]

    def _nearest(self, places: list[Span], highlight: Annotation) -> Span:
        """Choose among the repeats of the marked words, by the page and the line where each begins."""
        page_map = self.document.conversion.page_map
        on_page = [place for place in places if page_map.page_at(place[0]) == highlight.page] or places
        corner = highlight.corner
        if len(on_page) == 1 or corner is None:
            return on_page[0]
        return min(on_page, key=lambda place: self._distance(place[0], *corner))

    def _distance(self, offset: int, left: float, top: float) -> float:
        """Return about how far a character is from a point of its page."""
        for box in self._boxes:
            if box.start <= offset < box.end:
                x = box.x0 + (box.x1 - box.x0) * (offset - box.start) / (box.end - box.start)
                return abs(box.y0 - top) + _LEFT_EDGE_WEIGHT * abs(x - left)
        return math.inf

    @cached_property
    def _boxes(self) -> list[LineBox]:
        return self.document.line_boxes()

    def _whole_words(self, span: Span) -> Span:
        """Widen a span to the spaces around it, so that no number loses its sign, its digits or its per cent."""
        text = self.document.text
        start, end = span
        while start > max(span[0] - _MAX_WORD_CHARACTERS, 0) and _is_inside_word(text, start):
            start -= 1
        while end < min(span[1] + _MAX_WORD_CHARACTERS, len(text)) and _is_inside_word(text, end):
            end += 1
        return start, end


def _is_inside_word(text: str, offset: int) -> bool:
    """Return whether the characters on both sides of an offset belong to one word."""
    pair = text[offset - 1 : offset + 1]
    return not any(character.isspace() or UNSPACED_CHARACTER.match(character) for character in pair)
