"""Find the tables of a page and set their lines in a grid."""

import re
from dataclasses import dataclass
from itertools import pairwise

from zotero_fulltext.extract.lines import CAPTION, RIGHT_TO_LEFT, Line
from zotero_fulltext.extract.table_cells import Row, is_value
from zotero_fulltext.extract.table_columns import column_borders, merge_strays, split_fused
from zotero_fulltext.extract.table_header import header_depth, merge_header
from zotero_fulltext.extract.table_regions import Region, find_regions
from zotero_fulltext.extract.table_rows import group_rows

_TABLE_WORD = re.compile(r"(?:Supplementary |Appendix )?(?:T|Quadro|表)", re.IGNORECASE)
_EQUATION_NUMBER = re.compile(r"\([A-Z]?\.?\d{1,3}(?:\.\d{1,2})?[a-z]?\)")
_FORMULA_PIECE = re.compile(r"[\u239b-\u23b3∑∏∫√]|^[(){}\[\]=]$|^= | =$")
_CAPTION_REACH = 8


@dataclass
class Table:
    page: int
    """The page on which it starts."""
    rows: list[Row]
    """All of one length. The first is the header, where a heading over several columns stands in each."""


def split_tables(lines: list[Line], body_size: float) -> list[Line | Table]:
    """The page's lines in their order, with each table in place of its lines."""
    result: list[Line | Table] = []
    done = 0
    for region in find_regions(lines, body_size):
        if table := _table(lines, region, body_size):
            result += [*lines[done : region.start], table]
            done = region.end
    return [*result, *lines[done:]]


def names_table(line: Line) -> bool:
    return bool(CAPTION.match(line.text) and _TABLE_WORD.match(line.text))


def _table(page: list[Line], region: Region, body_size: float) -> Table | None:
    lines = page[region.start : region.end]
    if len(lines) < 4 or RIGHT_TO_LEFT.search("".join([line.text for line in lines])):
        return None  # Such text falls into pieces at every number, and a grid would set them in reverse.
    has_caption = any(
        names_table(line) and -2 * line.size < lines[0].y - line.y < 9 * line.size
        for line in page[max(region.start - _CAPTION_REACH, 0) : region.start]
    )
    if not has_caption and _is_formula(lines):
        return None
    if not (borders := column_borders(lines, region.steps)):
        return None
    rows = group_rows(lines, borders)
    full = [row for row in rows if sum(map(bool, row)) > 1]
    if len(full) < 2 or not (has_caption or _looks_tabular(rows, full, lines, body_size)):
        return None
    depth = header_depth(rows)
    split_fused(rows[depth:])
    merge_strays(rows, depth)
    return Table(lines[0].page, merge_header(rows, depth)) if len(rows[0]) > 1 else None


def _is_formula(lines: list[Line]) -> bool:
    pieces = sum(bool(_FORMULA_PIECE.search(line.text)) for line in lines[:60])
    numbered = sum(
        bool(_EQUATION_NUMBER.fullmatch(line.text)) and line.x0 - before.x1 > 2 * line.size and not is_value(before)
        for before, line in pairwise(lines[:60])
    )
    is_equation = (
        numbered > 0 and 2 * sum("=" in line.text for line in lines[:60]) >= numbered and len(lines) < 12 * numbered
    )
    return is_equation or pieces > 0.12 * min(len(lines), 60)


def _looks_tabular(rows: list[Row], full: list[Row], lines: list[Line], body_size: float) -> bool:
    """Without a caption, it takes a regular grid to tell a table from a figure's labels or from loose prose."""
    columns = len(rows[0])
    cells = [cell for row in full for cell in row if cell]
    valued = sum(any(cell and is_value(cell[0]) for cell in row[1:]) for row in full)
    if len(full) < 0.4 * len(rows) or len(cells) < 0.4 * columns * len(full):
        return False
    if valued < 2 and len(full) < (2 if columns > 3 or (valued and columns > 2) else 3 if columns > 2 else 4):
        return False
    # Loosely justified prose also falls into pieces, but they start in mid-sentence.
    reads_on = sum(cell[0].text[0].islower() for cell in cells) > 0.5 * len(cells)
    if reads_on and all(abs(line.size - body_size) < 0.3 for line in lines):
        return False
    stacked = [pair for column in zip(*full, strict=True) for pair in pairwise(cell[0] for cell in column if cell)]
    return sum(_are_aligned(a, b) for a, b in stacked) >= 0.6 * max(len(stacked), 0.4 * len(cells))


def _are_aligned(a: Line, b: Line) -> bool:
    left, right = a.x0 - b.x0, a.x1 - b.x1
    is_flush = min(abs(left), abs(right), abs(left + right) / 2) < 0.2 * a.size
    return is_flush or (is_value(a) and is_value(b) and a.overlaps(b))
