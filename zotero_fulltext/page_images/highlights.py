"""Find where a passage of the Markdown stands in the PDF."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypedDict

import pymupdf
from rapidfuzz.distance import Levenshtein

from zotero_fulltext.page_images.types import Rectangle
from zotero_fulltext.text.store import AREA, LineBox

_NOT_PRINTED = re.compile(r"</?su[bp]>|\\(?=[<!|])|\s")
_UPWARDS = 1
_LEFTWARDS = 2
_DOWNWARDS = 3


class _Letter(NamedTuple):
    """A character, and its extent along its line."""

    text: str
    low: float
    high: float


class _PdfCharacter(TypedDict):
    """A character as PyMuPDF describes it, on the page before its rotation."""

    c: str
    origin: tuple[float, float]
    bbox: tuple[float, float, float, float]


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
            text = self._printed(box.start, box.end)
            before_passage = self._printed(box.start, start)
            through_passage = self._printed(box.start, min(end, box.end))
            if not before_passage and through_passage == text:
                rectangles.append(Rectangle(box.page, box.x0, box.y0, box.x1, box.y1))
            elif before_passage != through_passage:
                letters = self._letters(box, text)
                rectangles.append(_part_of_line(box, letters, text, len(before_passage), len(through_passage)))
        return rectangles

    def _printed(self, start: int, end: int) -> str:
        """Return a stretch of the Markdown without its spaces and its markup."""
        return _NOT_PRINTED.sub("", self._markdown[start:end])

    def _letters(self, box: LineBox, text: str) -> list[_Letter]:
        """Return the line's letters in reading order: the PDF's own, or else those of the text in even steps."""
        letters = _letters_in_pdf(self._document[box.page - 1], box)
        if not len(text) / 2 <= len(letters) <= 2 * len(text):
            return _evenly_spaced(box, text)
        # The letters of a ligature share a place, and keep their order.
        if _runs_backwards(box):
            return sorted(letters, key=lambda letter: -letter.high)
        return sorted(letters, key=lambda letter: letter.low)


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
    for character in _characters(page, clip=unrotated + one_point_all_round * line_height):
        x, y = character["origin"]
        if y0 <= y < y1 and x0 <= x < x1 and not character["c"].isspace():
            low, high = _extent(box, pymupdf.Rect(character["bbox"]) * rotation)
            for letter in unicodedata.normalize("NFKC", character["c"]):
                letters.append(_Letter(letter, low, high))
    return letters


def _characters(page: pymupdf.Page, clip: pymupdf.Rect) -> Iterator[_PdfCharacter]:
    content = page.get_text("rawdict", flags=pymupdf.TEXT_MEDIABOX_CLIP, clip=clip)
    for block in content["blocks"]:
        for line in block["lines"]:
            for span in line["spans"]:
                yield from span["chars"]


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
    printed = "".join(letter.text for letter in letters)
    places = []
    for run in Levenshtein.opcodes(text, printed):
        for offset in range(run.src_end - run.src_start):
            place = run.dest_start if run.tag == "delete" else run.dest_start + offset
            places.append(min(place, len(letters) - 1))
    return places
