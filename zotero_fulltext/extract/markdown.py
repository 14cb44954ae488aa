"""Write blocks as Markdown, noting the page of every character and the place of every line."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from zotero_fulltext.extract.geometry import Box, shown_box, shown_direction
from zotero_fulltext.extract.hyphenation import Joiner
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.paragraphs import Block, Paragraph
from zotero_fulltext.extract.parted_numbers import with_whole_numbers
from zotero_fulltext.extract.tables import Table
from zotero_fulltext.text.store import AREA, BOX, PageMap

_LOOKS_LIKE_MARKUP = re.compile(r"[#|>]|```|~~~")
_IMAGE_NAME_DIGITS = 24
_SAME_PAGE = 0


@dataclass(frozen=True)
class Crop:
    """A picture of a figure or an equation, and where it stands on its page."""

    page: int
    kind: str
    box: Box
    png: bytes

    @property
    def name(self) -> str:
        """The name of its file, which is made from its content."""
        digest = hashlib.sha256(self.png).hexdigest()
        return f"{digest[:_IMAGE_NAME_DIGITS]}.png"


class Writer:
    """Writes one paper, and fills `page_map` and `boxes` as it goes."""

    def __init__(self, pages: list[Page], labels: list[str | None]) -> None:
        self.page_map = PageMap([], [], labels)
        self.boxes = bytearray()
        self._pages = pages
        self._joiner = Joiner(
            [line.text + " " if line.ends_in_space else line.text for page in pages for line in page.lines]
        )
        self._parts: list[str] = []
        self._length = 0
        self._page = 0

    def write(self, blocks: Sequence[Block | Crop]) -> str:
        """Return the Markdown of these blocks, with an empty line between them."""
        for block in blocks:
            if isinstance(block, Table):
                self._write_table(block)
            elif isinstance(block, Crop):
                self._write_crop(block)
            else:
                self._write_paragraph(block)
            self._put("\n\n")
        markdown = "".join(self._parts).removesuffix("\n")
        return markdown.replace("\xad", "-")

    def _write_crop(self, crop: Crop) -> None:
        start = self._length
        self._put(f"![{crop.kind}](../../images/{crop.name})", crop.page)
        self.boxes += BOX.pack(start, self._length, crop.page, AREA, *crop.box)

    def _write_paragraph(self, paragraph: Paragraph) -> None:
        first = paragraph.lines[0]
        if paragraph.level:
            self._put("#" * paragraph.level + " ", first.page)
        elif _LOOKS_LIKE_MARKUP.match(first.text):
            self._put("\\", first.page)
        self._write_lines(paragraph.lines)

    def _write_table(self, table: Table) -> None:
        for number, row in enumerate(table.rows):
            is_header = number == 0
            if not is_header:
                self._put("\n")
            page = next((cell[0].page for cell in row if cell), _SAME_PAGE)
            self._put("| ", page)
            for column, cell in enumerate(row, 1):
                if cell:
                    self._write_lines(cell, in_cell=True)
                self._put(" | " if column < len(row) else " |")
            if is_header:
                self._put("\n|" + "---|" * len(row))

    def _write_lines(self, lines: list[Line], *, in_cell: bool = False) -> None:
        previous = ""
        for line, following in zip_longest(lines, lines[1:]):
            text = with_whole_numbers(line.text, previous)
            previous = text
            if following:
                text = self._joiner.ending(text, following.text, ends_in_space=line.ends_in_space)
            if in_cell:
                text = text.replace("|", "\\|")
            start = self._length
            self._put(text, line.page)
            page = self._pages[line.page - 1]
            self.boxes += BOX.pack(start, self._length, line.page, shown_direction(line, page), *shown_box(line, page))

    def _put(self, text: str, page: int = _SAME_PAGE) -> None:
        """Add text that stands on this page."""
        if page not in (_SAME_PAGE, self._page):
            self._page = page
            self.page_map.offsets.append(self._length)
            self.page_map.pages.append(page)
        self._parts.append(text)
        self._length += len(text)
