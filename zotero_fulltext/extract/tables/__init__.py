"""Find the tables of a page and set their lines in a grid."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from zotero_fulltext.extract.lines import CAPTION, RIGHT_TO_LEFT, Line
from zotero_fulltext.extract.tables.cells import Cell, Row, baselines, is_number, is_rule, is_value
from zotero_fulltext.extract.tables.columns import column_borders, merge_strays
from zotero_fulltext.extract.tables.fusions import part_tight_rows, split_fused
from zotero_fulltext.extract.tables.header import header_depth, merge_header
from zotero_fulltext.extract.tables.regions import find_regions
from zotero_fulltext.extract.tables.rows import group_rows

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
    lines, done = part_tight_rows(lines), 0
    for region in find_regions(lines, body_size):
        own = lines[region.start : region.end]
        before = lines[max(region.start - _CAPTION_REACH, 0) : region.start]
        if table := _table(own, region.steps, before, body_size):
            result += [*lines[done : region.start], table, *filter(is_rule, own)]
            done = region.end
    return [*result, *lines[done:]]


def names_table(line: Line) -> bool:
    return bool(CAPTION.match(line.text) and _TABLE_WORD.match(line.text))


def _table(lines: list[Line], steps: list[tuple[Cell, Cell]], before: list[Line], body_size: float) -> Table | None:
    first = steps[0][0][0]
    text = "".join([line.text for line in lines])
    if len(lines) < 4 or (not text.isascii() and RIGHT_TO_LEFT.search(text)):
        return None  # Such text falls into pieces at every number, and a grid would set them in reverse.
    has_caption = any(names_table(line) and -2 * line.size < first.y - line.y < 9 * line.size for line in before)
    if not has_caption and _is_formula(lines):
        return None
    stand_ins = {id(line): _stand_in(line, first.turn) for line in lines if line.turn != first.turn}
    placed = [stand_ins.get(id(line), line) for line in lines if not is_rule(line)]
    rows = _grid(placed, steps, {id(line) for line in stand_ins.values()})
    if sum(sum(map(bool, row)) > 1 for row in rows) < 2 or not (
        has_caption or _looks_tabular(rows, len(steps), body_size)
    ):
        return None
    depth = header_depth(rows)
    merge_strays(rows, depth)
    if len(rows[0]) < 2:
        return None
    rows = merge_header(rows, depth)
    if stand_ins:
        originals = {id(stand_ins[id(line)]): line for line in lines if id(line) in stand_ins}
        rows = [[[originals.get(id(line), line) for line in cell] for cell in row] for row in rows]
    return Table(first.page, rows)


def _grid(lines: list[Line], steps: list[tuple[Cell, Cell]], turned: set[int]) -> list[Row]:
    levels = baselines([line for line in lines if id(line) not in turned])
    if len(levels) < 2:
        return []
    if parted := split_fused(levels):
        lines = [cell for line in lines for cell in parted.get(id(line), [line])]
        levels = baselines([line for line in lines if id(line) not in turned])
        steps = [step for step in steps if not any(id(line) in parted for cell in step for line in cell)]
    if not (borders := column_borders(levels, steps)):
        return []
    return group_rows(lines, borders)


def _stand_in(line: Line, turn: int) -> Line:
    """A narrow line at the foot of one that is set on end, as the headings of narrow columns often are."""
    x, y = (line.y, -line.x0) if (line.turn - turn) % 4 == 1 else (line.size - line.y, line.x1)
    return replace(line, turn=turn, x0=x - 0.7 * line.size, x1=x, y=y)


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


def _looks_tabular(rows: list[Row], steps: int, body_size: float) -> bool:
    """Without a caption, it takes a regular grid to tell a table from a figure's labels or from loose prose."""
    columns = len(rows[0])
    full = [row for row in rows if sum(map(bool, row)) > 1]
    cells = [cell for row in full for cell in row if cell]
    if len(full) < 0.3 * len(rows) or len(cells) < 0.4 * columns * len(full):
        return False
    valued = sum(any(map(is_number, row[1:])) for row in full)
    # Two columns of paragraphs or references are level too, but are drawn one after the other.
    if 2 * steps < len(full) and 2 * valued < len(full):
        return False
    if valued < 2 and len(full) < 6 - min(columns + valued, 4):
        return False
    # Loosely justified prose also falls into pieces, but they start in mid-sentence.
    reads_on = sum(cell[0].text[0].islower() for cell in cells) > 0.5 * len(cells)
    if (reads_on or len(full) < 3) and all(abs(cell[0].size - body_size) < 0.3 for cell in cells):
        return False
    stacked = [pair for column in zip(*full, strict=True) for pair in pairwise(cell[0] for cell in column if cell)]
    return sum(_are_aligned(a, b) for a, b in stacked) >= 0.6 * max(len(stacked), 0.4 * len(cells))


def _are_aligned(a: Line, b: Line) -> bool:
    left, right = a.x0 - b.x0, a.x1 - b.x1
    is_flush = min(abs(left), abs(right), abs(left + right) / 2) < 0.2 * a.size
    return is_flush or (a.overlaps(b) and (is_value(a) or is_value(b)))
