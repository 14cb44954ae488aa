"""Write blocks as Markdown, noting the page of every character."""

import re
from collections.abc import Iterator
from itertools import pairwise

from zotero_fulltext.conversions import PageMap
from zotero_fulltext.extract.flow import Block, Paragraph
from zotero_fulltext.extract.joining import Joiner
from zotero_fulltext.extract.tables import Table

_LOOKS_LIKE_MARKUP = re.compile(r"[#|>]|```|~~~")


def write_markdown(blocks: list[Block], joiner: Joiner, labels: list[str | None]) -> tuple[str, PageMap]:
    parts: list[str] = []
    page_map = PageMap([], [], labels)
    length = 0
    for block in blocks:
        pieces = [(block.page, _table(block, joiner))] if isinstance(block, Table) else _paragraph(block, joiner)
        for page, piece in pieces:
            if not page_map.pages or page_map.pages[-1] != page:
                page_map.offsets.append(length)
                page_map.pages.append(page)
            parts.append(piece.replace("\xad", "-"))
            length += len(piece)
        parts.append("\n\n")
        length += 2
    return "".join(parts)[:-1], page_map


def _paragraph(paragraph: Paragraph, joiner: Joiner) -> Iterator[tuple[int, str]]:
    lines = paragraph.lines
    if paragraph.level:
        yield lines[0].page, "#" * paragraph.level + " "
    elif _LOOKS_LIKE_MARKUP.match(lines[0].text):
        yield lines[0].page, "\\"
    for line, following in pairwise(lines):
        yield line.page, joiner.ending(line.text, following.text)
    yield lines[-1].page, lines[-1].text


def _table(table: Table, joiner: Joiner) -> str:
    rows = [[joiner.join([line.text for line in cell]).replace("|", "\\|") for cell in row] for row in table.rows]
    written = [f"| {' | '.join(row)} |" for row in rows]
    written.insert(1, "|" + "---|" * len(rows[0]))
    return "\n".join(written)
