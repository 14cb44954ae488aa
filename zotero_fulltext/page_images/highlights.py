"""Find where a passage of the Markdown stands in the PDF."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypedDict

import pymupdf
from rapidfuzz.distance import Levenshtein

from zotero_fulltext.page_images.types import Rectangle
from zotero_fulltext.text.store import AREA, LineBox

_NOT_PRINTED = re.compile(r"</?su[bp]>|~~|\\(?=[<!|~])|\s")
_WHITE = 0xFFFFFF
_SMALLEST_LEGIBLE_POINTS = 2
_UPWARDS = 1
_LEFTWARDS = 2
_DOWNWARDS = 3


class _Letter(NamedTuple):
    """A character, and its extent along its line."""

    text: str
    low: float
    high: float
    is_faint: bool = False
    """Whether it is white, unpainted or tiny, and so may be hidden."""


class _PdfCharacter(TypedDict):
    """A character as PyMuPDF describes it, on the page before its rotation."""

    c: str
    origin: tuple[float, float]
    bbox: tuple[float, float, float, float]


class _PdfSpan(TypedDict):
    """Characters of one style, as PyMuPDF describes them."""

    size: float
    color: int
    alpha: int
    chars: list[_PdfCharacter]


class Finder:
    """Finds the passages of one conversion in its open PDF."""

    def __init__(self, document: pymupdf.Document, markdown: str, boxes: Iterable[LineBox]) -> None:
        self._document = document
        self._markdown = markdown
        self._boxes = list(boxes)

    def rectangles(self, start: int, end: int) -> list[Rectangle]:
        """Return a rectangle for each printed line that `markdown[start:end]` touches, in reading order."""
        rectangles = []
        for box in self._boxes:
            if box.start >= end or box.end <= start or box.direction == AREA:
                continue
            offsets = self._printed_offsets(box)
            first = bisect_left(offsets, start)
            last = bisect_left(offsets, end)
            if first >= last:
                continue
            if last - first == len(offsets):
                rectangles.append(Rectangle(box.page, box.x0, box.y0, box.x1, box.y1))
            else:
                text = "".join(self._markdown[offset] for offset in offsets)
                rectangles.append(_part_of_line(box, self._letters(box, text), text, first, last))
        return rectangles

    def _printed_offsets(self, box: LineBox) -> list[int]:
        """Return where the line's characters stand in the Markdown, without its spaces and its markup."""
        not_printed: set[int] = set()
        for markup in _NOT_PRINTED.finditer(self._markdown, box.start, box.end):
            not_printed.update(range(*markup.span()))
        return [offset for offset in range(box.start, box.end) if offset not in not_printed]

    def _letters(self, box: LineBox, text: str) -> list[_Letter]:
        """Return the line's letters in reading order: the PDF's own, or else those of the text in even steps."""
        drawn = _letters_in_pdf(self._document[box.page - 1], box)
        choices = [drawn]
        if len(drawn) > len(text):
            # The text leaves out what is hidden. White on a dark band is not, so the closest spelling decides.
            inked = [letter for letter in drawn if not letter.is_faint]
            choices += [inked, _uncovered(inked)]
        choices = [_in_reading_order(box, choice) for choice in choices]
        letters = min(choices, key=lambda choice: Levenshtein.distance(text, _spelling(choice)))
        if not len(text) / 2 <= len(letters) <= 2 * len(text):
            return _evenly_spaced(box, text)
        return letters


def _spelling(letters: list[_Letter]) -> str:
    return "".join(letter.text for letter in letters)


def _in_reading_order(box: LineBox, letters: list[_Letter]) -> list[_Letter]:
    """Sort the letters along the line. Those of a ligature share a place, and keep their order."""
    if _runs_backwards(box):
        return sorted(letters, key=lambda letter: -letter.high)
    return sorted(letters, key=lambda letter: letter.low)


def _uncovered(drawn: list[_Letter]) -> list[_Letter]:
    """Return the letters over whose middle no later one is drawn, to the nearest point."""
    taken: set[int] = set()
    uncovered = []
    for letter in reversed(drawn):
        if round((letter.low + letter.high) / 2) not in taken:
            uncovered.append(letter)
            taken.update(range(round(letter.low), round(letter.high)))
    return uncovered[::-1]


def _is_vertical(box: LineBox) -> bool:
    return box.direction in (_UPWARDS, _DOWNWARDS)


def _runs_backwards(box: LineBox) -> bool:
    """Return whether the line is read towards smaller coordinates."""
    return box.direction in (_UPWARDS, _LEFTWARDS)


def _extent(box: LineBox, area: LineBox | pymupdf.Rect) -> tuple[float, float]:
    """Return where an area begins and ends along the line."""
    if _is_vertical(box):
        return area.y0, area.y1
    return area.x0, area.x1


def _letters_in_pdf(page: pymupdf.Page, box: LineBox) -> list[_Letter]:
    """Return the letters whose origin lies in the box, in the order in which they are drawn."""
    one_point_all_round = pymupdf.Rect(-1, -1, 1, 1)
    shown = pymupdf.Rect(box.x0, box.y0, box.x1, box.y1) + one_point_all_round
    unrotated = shown * page.derotation_matrix
    line_height = min(shown.width, shown.height)
    x0, y0, x1, y1 = unrotated
    rotation = page.rotation_matrix
    letters = []
    for span in _spans(page, clip=unrotated + one_point_all_round * line_height):
        is_faint = span["color"] == _WHITE or not span["alpha"] or span["size"] < _SMALLEST_LEGIBLE_POINTS
        for character in span["chars"]:
            x, y = character["origin"]
            if y0 <= y < y1 and x0 <= x < x1 and not character["c"].isspace():
                low, high = _extent(box, pymupdf.Rect(character["bbox"]) * rotation)
                for letter in unicodedata.normalize("NFKC", character["c"]):
                    letters.append(_Letter(letter, low, high, is_faint))
    return letters


def _spans(page: pymupdf.Page, clip: pymupdf.Rect) -> Iterator[_PdfSpan]:
    content = page.get_text("rawdict", flags=pymupdf.TEXT_MEDIABOX_CLIP, clip=clip)
    for block in content["blocks"]:
        for line in block["lines"]:
            yield from line["spans"]


def _evenly_spaced(box: LineBox, text: str) -> list[_Letter]:
    low, high = _extent(box, box)
    width = (high - low) / len(text)
    places = range(len(text))
    if _runs_backwards(box):
        places = places[::-1]
    return [
        _Letter(letter, low + place * width, low + (place + 1) * width)
        for letter, place in zip(text, places, strict=True)
    ]


def _part_of_line(box: LineBox, letters: list[_Letter], text: str, start: int, end: int) -> Rectangle:
    """Return the part of the box that holds `text[start:end]`."""
    right_to_left = sum(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
    if right_to_left > len(text) / 2:
        letters = letters[::-1]
    places = _align(text, letters)
    first = places[start] if start > 0 else 0
    last = places[end - 1] if end < len(text) else len(letters) - 1
    chosen = letters[first : last + 1]
    low = min(letter.low for letter in chosen)
    high = max(letter.high for letter in chosen)
    if _is_vertical(box):
        return Rectangle(box.page, box.x0, low, box.x1, high)
    return Rectangle(box.page, low, box.y0, high, box.y1)


def _align(text: str, letters: list[_Letter]) -> list[int]:
    """Return, for each character of the text, the number of the letter that stands for it.

    The page and the text differ by dropped hyphens, joined accents and repaired signs.
    """
    places = []
    for run in Levenshtein.opcodes(text, _spelling(letters)):
        for offset in range(run.src_end - run.src_start):
            place = run.dest_start if run.tag == "delete" else run.dest_start + offset
            places.append(min(place, len(letters) - 1))
    return places
