"""From a passage of the Markdown back to where it stands in the PDF."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import pymupdf
from rapidfuzz.distance import Levenshtein

from zotero_fulltext.page_images.types import Rectangle
from zotero_fulltext.text.store import AREA, LineBox

_NOT_PRINTED = re.compile(r"</?su[bp]>|\\(?=[<!|])|\s")


class _Letter(NamedTuple):
    text: str
    low: float
    high: float
    """Its extent along its line."""


class Finder:
    """Of one conversion of one open PDF."""

    def __init__(self, document: pymupdf.Document, markdown: str, boxes: Iterable[LineBox]) -> None:
        self._document, self._markdown, self._boxes = document, markdown, list(boxes)

    def rectangles(self, start: int, end: int) -> list[Rectangle]:
        """One for each printed line that `markdown[start:end]` touches, in reading order."""
        found = []
        for box in (box for box in self._boxes if box.start < end and start < box.end and box.direction != AREA):
            cuts = (max(start, box.start), min(end, box.end), box.end)
            before, through, whole = (_NOT_PRINTED.sub("", self._markdown[box.start : cut]) for cut in cuts)
            if not before and through == whole:
                found.append(Rectangle(box.page, *box[4:]))
            elif before != through:
                found.append(_part(box, self._letters(box, whole), whole, len(before), len(through)))
        return found

    def _letters(self, box: LineBox, text: str) -> list[_Letter]:
        """In reading order. Where the PDF has no letters there, those of the text in even steps."""
        axis, area = box.direction % 2, pymupdf.Rect(box[4:]) + pymupdf.Rect(-1, -1, 1, 1)
        page = self._document[box.page - 1]
        turn, unturned = page.rotation_matrix, area * page.derotation_matrix
        x0, y0, x1, y1 = unturned
        around = unturned + pymupdf.Rect(-1, -1, 1, 1) * min(area.width, area.height)
        blocks, letters = page.get_text("rawdict", flags=pymupdf.TEXT_MEDIABOX_CLIP, clip=around)["blocks"], []
        for line in (line for block in blocks for line in block["lines"]):
            for letter in (letter for span in line["spans"] for letter in span["chars"]):
                x, y = letter["origin"]
                if y0 <= y < y1 and x0 <= x < x1 and not letter["c"].isspace():
                    shown = pymupdf.Rect(letter["bbox"]) * turn
                    letters += [
                        _Letter(c, shown[axis], shown[axis + 2]) for c in unicodedata.normalize("NFKC", letter["c"])
                    ]
        is_backwards = box.direction in (1, 2)
        if len(text) / 2 <= len(letters) <= 2 * len(text):
            # The letters of a ligature share a place, and keep their order.
            return sorted(letters, key=lambda letter: -letter.high if is_backwards else letter.low)
        low, step = box[4 + axis], (box[6 + axis] - box[4 + axis]) / len(text)
        places = range(len(text))[:: -1 if is_backwards else 1]
        return [_Letter(c, low + i * step, low + (i + 1) * step) for c, i in zip(text, places, strict=True)]


def _part(box: LineBox, letters: list[_Letter], text: str, first: int, last: int) -> Rectangle:
    """The page and the text differ by dropped hyphens, joined accents and mended signs, so they are aligned."""
    if sum(unicodedata.bidirectional(c) in ("R", "AL") for c in text) > len(text) / 2:
        letters = letters[::-1]
    places = [0] * len(text)
    for run in Levenshtein.opcodes(text, "".join(letter.text for letter in letters)):
        for i in range(run.src_start, run.src_end):
            places[i] = min(run.dest_start + (i - run.src_start) * (run.tag != "delete"), len(letters) - 1)
    chosen = letters[places[first] if first else 0 : places[last - 1] + 1 if last < len(text) else None]
    low, high = min(letter.low for letter in chosen), max(letter.high for letter in chosen)
    return Rectangle(box.page, *((box.x0, low, box.x1, high) if box.direction % 2 else (low, box.y0, high, box.y1)))
