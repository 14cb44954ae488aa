"""Learn where the characters and words of a page stand, once its lines are read. That is dear, so ask only in doubt."""

from collections.abc import Sequence
from itertools import groupby

import pymupdf

from zotero_fulltext.extract.artwork import Rectangle, Word
from zotero_fulltext.extract.spans import HAS_CODES, LEFT_OUT, SpanLine
from zotero_fulltext.extract.text_layer import (
    WITH_CODES,
    WITH_SHAPES,
    WITHOUT_CODES,
    TextLayer,
    bounding_box,
    lines_with_chars,
    overlap,
)

# MuPDF's text of a page takes about half a megabyte. It is kept within these limits, and otherwise made again.
_MOST_PAGES_TO_KEEP = 60
_MOST_LINES_AND_SHAPES_TO_KEEP = 3000


class CharacterPlaces:
    """The characters that one page shows, each with its place."""

    def __init__(self, page: pymupdf.Page) -> None:
        self._document = page.parent
        self._index = page.number
        self._text_page: pymupdf.TextPage | None = None
        self._with_actual_text = True
        self._left_out: set[tuple[int, int]] = set()
        """The index of the line, and the offset in it, of each character that is hidden or drawn twice."""
        self._left_out_boxes: list[tuple[float, float, float, float]] = []

    @classmethod
    def of(cls, layer: TextLayer, marks: int) -> "CharacterPlaces":
        """Return the places of a layer's text. `marks` has all the marks that were put on its spans."""
        places = cls(layer.page)
        places._with_actual_text = layer.with_actual_text
        is_small = len(layer.lines) + len(layer.shapes) <= _MOST_LINES_AND_SHAPES_TO_KEEP
        if is_small and layer.page.parent.page_count <= _MOST_PAGES_TO_KEEP:
            places._text_page = layer.text_page
        if marks & LEFT_OUT:
            places._left_out = _left_out_of(layer.lines)
            places._left_out_boxes = [layer.lines[index]["bbox"] for index in {index for index, _ in places._left_out}]
        return places

    def lines(self) -> list[SpanLine]:
        """Return the page's lines. A font's own code stands in for a character that has no Unicode value."""
        return self._shown_lines(self._text_with_codes())

    def lines_in(self, areas: Sequence[Rectangle]) -> list[list[SpanLine]]:
        """Return for each area the lines with at least the characters that touch it, and with no codes."""
        found = self._lines_in(self._text_with_codes(), areas)
        spans = (span for lines in found for line in lines for span in line["spans"])
        if any(span["char_flags"] & HAS_CODES for span in spans):
            return self._lines_in(self._read_again(WITHOUT_CODES), areas)
        return found

    def words(self) -> list[Word]:
        """Return the page's words."""
        if self._left_out:
            return [word for line in self.lines() for word in _words(line)]
        # MuPDF finds them several times faster, but leaves nothing out.
        words = self._text_with_codes().extractWORDS()
        return [Word(text, Rectangle(x0, y0, x1, y1)) for x0, y0, x1, y1, text, *_ in words]

    def _text_with_codes(self) -> pymupdf.TextPage:
        return self._text_page or self._read_again(WITH_CODES)

    def _read_again(self, flags: int) -> pymupdf.TextPage:
        # A shape ends the line before it, so without the shapes the lines would have other indices.
        page = self._document.load_page(self._index)
        return TextLayer(page, flags | WITH_SHAPES, with_actual_text=self._with_actual_text).text_page

    def _lines_in(self, text_page: pymupdf.TextPage, areas: Sequence[Rectangle]) -> list[list[SpanLine]]:
        if not any(overlap(area, box) for area in areas for box in self._left_out_boxes):
            return [lines_with_chars(text_page, area) for area in areas]
        # Only a reading of the whole page gives the index of a line.
        lines = self._shown_lines(text_page)
        return [lines for _ in areas]

    def _shown_lines(self, text_page: pymupdf.TextPage) -> list[SpanLine]:
        lines = lines_with_chars(text_page)
        if self._left_out:
            for index, line in enumerate(lines):
                start = 0
                for span in line["spans"]:
                    chars = span["chars"]
                    span["chars"] = [char for i, char in enumerate(chars, start) if (index, i) not in self._left_out]
                    start += len(chars)
        return lines


def _left_out_of(lines: list[SpanLine]) -> set[tuple[int, int]]:
    """Return the line's index and the offset in it of each character that is marked to be left out."""
    left_out: set[tuple[int, int]] = set()
    for index, line in enumerate(lines):
        start = 0
        for span in line["spans"]:
            end = start + len(span["text"])
            if span["char_flags"] & LEFT_OUT:
                left_out.update((index, offset) for offset in range(start, end))
            start = end
    return left_out


def _words(line: SpanLine) -> list[Word]:
    chars = [char for span in line["spans"] for char in span["chars"]]
    groups = [list(group) for is_space, group in groupby(chars, key=lambda char: char["c"].isspace()) if not is_space]
    return [Word("".join(char["c"] for char in word), bounding_box(char["bbox"] for char in word)) for word in groups]
