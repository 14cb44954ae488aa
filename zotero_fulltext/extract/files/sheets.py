"""Find the captions, tables and notes among the rows of a sheet or a CSV file."""

import re
from collections.abc import Iterator

from zotero_fulltext.extract.files.blocks import Block, Cell, Paragraph, Table
from zotero_fulltext.extract.files.writing import is_value
from zotero_fulltext.text import captions

Row = list[Cell]

_CAPTION = re.compile(rf"(?:(?:{captions.PREFIXES}) )?e?(?:{captions.TABLE_WORDS})\.? ?[A-Z]?\d", re.IGNORECASE)
_NO_VALUE = re.compile(r"\W*(?:n[./ ]{0,2}[adres]|not \w+|ref\w*|yes|no|none)?\W*", re.IGNORECASE)


def blocks_of(rows: list[Row]) -> list[Block]:
    """Return the rows as tables. A lone text above or below a table is a paragraph, and within one a group's label."""
    blocks: list[Block] = []
    for part in _parts(rows):
        wide = [index for index, row in enumerate(part) if _is_wide(row)]
        first, end = (wide[0], wide[-1] + 1) if wide else (0, 0)
        # A last row whose label is merged with the one above has a lone value.
        end = max([end, *(index + cell.rows for index in wide for cell in part[index])])
        blocks += [Paragraph(cell.text) for row in part[:first] for cell in row]
        blocks.append(Table(part[first:end]))
        blocks += [Paragraph(cell.text) for row in part[end:] for cell in row]
    return blocks


def _is_wide(row: Row) -> bool:
    """Return whether a row has a text beyond its first place."""
    return any(cell.text for cell in row[1:])


def _parts(rows: list[Row]) -> Iterator[list[Row]]:
    """Yield the rows of each table. Another begins at a caption, or at headings after an empty row below values."""
    start = 0
    latest_gap = None
    has_values = False
    covered_until = 0
    for index, row in enumerate(rows):
        texts = [cell.text for cell in row if cell.text]
        is_free = index >= covered_until
        covered_until = max([covered_until, *(index + cell.rows for cell in row)])
        cut = None
        if not texts:
            latest_gap = index if is_free else latest_gap
        elif len(texts) == 1 and is_free and _CAPTION.match(texts[0]):
            cut = index
        elif _is_wide(row):
            is_values = any(map(is_value, texts[1:]))
            if has_values and not is_values and not all(map(_NO_VALUE.fullmatch, texts[1:])):
                cut = latest_gap
            has_values |= is_values
            latest_gap = None
        if cut is not None:
            yield rows[start:cut]
            start = cut
            latest_gap = None
            has_values = False
    yield rows[start:]
