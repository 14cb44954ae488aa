"""Choose quotes from a converted paper, and read what a report highlights for them."""

import json
import random
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path

import pymupdf

from zotero_fulltext.index.document import Document

KINDS = ("sentence", "fragment", "across columns or pages", "table row", "ellipsis", "several sentences")
Marks = list[tuple[int, list[float]]]
"""Each rectangle with its page."""
_SENTENCE = re.compile(r"(?:(?<=[.?] )|^)[^\W\da-z][^\n|]{40,500}?[a-z)%]{2}\.(?= [A-Z]|$)", re.MULTILINE)


def quotes(document: Document, chance: random.Random, count: int) -> Iterator[tuple[str, str]]:
    """The kinds in turn, as far as the paper has them."""
    text, boxes = document.text, document.line_boxes()
    found = [match for match in _SENTENCE.finditer(text) if not document.outline.in_references(match.start())]
    jumps = [b.start for a, b in pairwise(boxes) if b.page != a.page or b.y1 < a.y0]
    sentences = [match[0] for match in found]
    long = [words for sentence in sentences if len(words := sentence.split(" ")) > 15]
    pools = (
        sentences,
        [" ".join(words[3:12]) for words in long],
        [match[0] for match in found if any(match.start() < jump < match.end() for jump in jumps)],
        [row.strip("| ") for row in re.findall(r"^\|.*\d.*\|$", text, re.MULTILINE) if 25 < len(row) < 600],
        [" ".join([*words[:5], "...", *words[-5:]]) for words in long],
        [text[a.start() : b.end()] for a, b in zip(found, found[2:], strict=False) if b.end() - a.start() < 900],
    )
    kinds = [(kind, pool) for kind, pool in zip(KINDS, pools, strict=True) if pool]
    for i in range(count if kinds else 0):
        kind, pool = kinds[i % len(kinds)]
        yield kind, chance.choice(pool)


class _Report(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.marks: dict[str, Marks] = {}
        self._own: Marks = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag == "article":
            self._own = self.marks.setdefault(values["id"], [])
        elif tag == "img":
            self._own += [(int(values["data-page"]), edges) for edges in json.loads(values["data-rectangles"])]


def highlighted(report: Path) -> dict[str, Marks]:
    """By the row's anchor, such as `evidence-7`."""
    parser = _Report()
    parser.feed(report.read_text("utf-8"))
    return parser.marks


def letters(text: str) -> str:
    """Signs are left out, because the PDF's own are often wrong."""
    return "".join(re.findall(r"[a-z0-9]", unicodedata.normalize("NFKD", re.sub("</?su[bp]>", "", text)).lower()))


def read_under(pdf: Path, marks: Marks) -> str:
    """The characters whose middles lie in the rectangles, as bare PyMuPDF reads them."""
    found = (
        c for page, (x0, y0, x1, y1) in marks for c, x, y in _centres(pdf, page) if x0 <= x <= x1 and y0 <= y <= y1
    )
    return "".join(found)


@cache
def _centres(pdf: Path, number: int) -> list[tuple[str, float, float]]:
    with pymupdf.open(pdf) as document:
        page = document[number - 1]
        a, b, c, d, e, f = page.rotation_matrix
        lines = (line for block in page.get_text("rawdict", flags=0)["blocks"] for line in block["lines"])
        boxes = ((char["c"], *char["bbox"]) for line in lines for span in line["spans"] for char in span["chars"])
        middles = ((text, (x0 + x1) / 2, (y0 + y1) / 2) for text, x0, y0, x1, y1 in boxes)
        return [(text, a * x + c * y + e, b * x + d * y + f) for text, x, y in middles]
