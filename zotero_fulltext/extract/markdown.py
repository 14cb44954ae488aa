"""Write blocks as Markdown, noting the page of every character and the place of every line."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from zotero_fulltext.extract.geometry import Box, shown_box, shown_direction
from zotero_fulltext.extract.hyphenation import Joiner
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.paragraphs import Block, Paragraph
from zotero_fulltext.extract.tables import Table
from zotero_fulltext.text.store import AREA, BOX, PageMap

_LOOKS_LIKE_MARKUP = re.compile(r"[#|>]|```|~~~")


@dataclass(frozen=True)
class Crop:
    page: int
    kind: str
    box: Box
    png: bytes

    @property
    def name(self) -> str:
        return f"{hashlib.sha256(self.png).hexdigest()[:24]}.png"


class Writer:
    def __init__(self, pages: list[Page], labels: list[str | None]) -> None:
        self.page_map = PageMap([], [], labels)
        self.boxes = bytearray()
        self._pages = pages
        self._joiner = Joiner(line.text for page in pages for line in page.lines)
        self._parts: list[str] = []
        self._length = self._page = 0

    def write(self, blocks: Sequence[Block | Crop]) -> str:
        for block in blocks:
            if isinstance(block, Table):
                self._table(block)
            elif isinstance(block, Crop):
                start = self._length
                self._put(f"![{block.kind}](../../images/{block.name})", block.page)
                self.boxes += BOX.pack(start, self._length, block.page, AREA, *block.box)
            else:
                self._paragraph(block)
            self._put("\n\n")
        return "".join(self._parts)[:-1].replace("\xad", "-")

    def _paragraph(self, paragraph: Paragraph) -> None:
        first = paragraph.lines[0]
        if paragraph.level:
            self._put("#" * paragraph.level + " ", first.page)
        elif _LOOKS_LIKE_MARKUP.match(first.text):
            self._put("\\", first.page)
        self._lines(paragraph.lines)

    def _table(self, table: Table) -> None:
        for number, row in enumerate(table.rows):
            self._put("\n" * bool(number))
            self._put("| ", next((cell[0].page for cell in row if cell), 0))
            for column, cell in enumerate(row, 1):
                self._lines(cell, in_cell=True)
                self._put(" | " if column < len(row) else " |")
            if not number:
                self._put("\n|" + "---|" * len(row))

    def _lines(self, lines: list[Line], *, in_cell: bool = False) -> None:
        if not lines:
            return
        texts = [line.text for line in lines]
        texts[:-1] = map(self._joiner.ending, texts, texts[1:])
        for line, text in zip(lines, texts, strict=True):
            start, page = self._length, self._pages[line.page - 1]
            self._put(text.replace("|", "\\|") if in_cell else text, line.page)
            self.boxes += BOX.pack(start, self._length, line.page, shown_direction(line, page), *shown_box(line, page))

    def _put(self, text: str, page: int = 0) -> None:
        if page and page != self._page:
            self._page = page
            self.page_map.offsets.append(self._length)
            self.page_map.pages.append(page)
        self._parts.append(text)
        self._length += len(text)
