"""From a passage of the Markdown back to where it stands in the PDF."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import pymupdf

from zotero_fulltext.conversions import LineBox
from zotero_fulltext.extract import Pdf
from zotero_fulltext.extract.document import opened

_NOT_PRINTED = re.compile(r"</?su[bp]>|\\(?=[<!|])|\s")


@dataclass(frozen=True)
class Rectangle:
    """On the physical page `page` as it is shown, in points from its top left."""

    page: int
    x0: float
    y0: float
    x1: float
    y1: float


def rectangles(pdf: Pdf, markdown: str, boxes: Iterable[LineBox], start: int, end: int) -> list[Rectangle]:
    """One for each printed line that `markdown[start:end]` touches, in reading order."""
    found = []
    with opened(pdf) as document:
        for box in (box for box in boxes if box.start < end and start < box.end):
            cuts = (max(start, box.start), min(end, box.end), box.end)
            first, last, total = (len(_NOT_PRINTED.sub("", markdown[box.start : cut])) for cut in cuts)
            if first == 0 and last == total:
                found.append(Rectangle(box.page, box.x0, box.y0, box.x1, box.y1))
            elif first < last:
                found.append(_part(box, _letter_spans(document[box.page - 1], box, total), first, last, total))
    return found


def _letter_spans(page: pymupdf.Page, box: LineBox, count: int) -> list[tuple[float, float]]:
    """Each letter's extent along the line, in reading order. Where the PDF has no letters there, even steps."""
    axis, area = box.direction % 2, pymupdf.Rect(box[4:]) + pymupdf.Rect(-1, -1, 1, 1)
    spans = []
    for block in page.get_text("rawdict", flags=pymupdf.TEXT_MEDIABOX_CLIP)["blocks"]:
        for line in block["lines"]:
            if not (pymupdf.Rect(line["bbox"]) * page.rotation_matrix).intersects(area):
                continue
            for letter in (letter for span in line["spans"] for letter in span["chars"] if not letter["c"].isspace()):
                if pymupdf.Point(letter["origin"]) * page.rotation_matrix in area:
                    shown = pymupdf.Rect(letter["bbox"]) * page.rotation_matrix
                    spans.append((shown[axis], shown[axis + 2]))
    if not count / 2 <= len(spans) <= 2 * count:
        low, step = box[4 + axis], (box[6 + axis] - box[4 + axis]) / count
        spans = [(low + i * step, low + (i + 1) * step) for i in range(count)]
    return sorted(spans, reverse=box.direction in (1, 2))


def _part(box: LineBox, letters: list[tuple[float, float]], first: int, last: int, total: int) -> Rectangle:
    # The page has one letter more where a hyphen was dropped at the line's end.
    scale = 1 if len(letters) - total in (0, 1) else len(letters) / total
    begin = int(first * scale)
    chosen = letters[begin : len(letters) if last == total else max(round(last * scale), begin + 1)]
    low, high = min(span[0] for span in chosen), max(span[1] for span in chosen)
    return Rectangle(box.page, *((box.x0, low, box.x1, high) if box.direction % 2 else (low, box.y0, high, box.y1)))
