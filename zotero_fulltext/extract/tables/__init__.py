"""Find the tables of a page and set their lines in a grid.

Throughout this package `y` grows down the page, and a distance in ems is a multiple of the font size.
"""

import re
from dataclasses import dataclass, replace

from zotero_fulltext.extract.lines import CAPTION, RIGHT_TO_LEFT, Line
from zotero_fulltext.extract.tables.cells import Row, Step, baselines, filled_count, is_rule
from zotero_fulltext.extract.tables.columns import column_borders, merge_strays
from zotero_fulltext.extract.tables.fusions import split_fused, split_tight_rows
from zotero_fulltext.extract.tables.header import header_depth, merge_header
from zotero_fulltext.extract.tables.lookalikes import is_formula, looks_tabular
from zotero_fulltext.extract.tables.regions import find_regions
from zotero_fulltext.extract.tables.rows import group_rows
from zotero_fulltext.text.captions import TABLE_STEMS, TABLE_WORDS

# It takes fewer prefixes than `captions.PREFIXES`. To take them all would change the converted text.
_TABLE_WORD = re.compile(rf"(?:Supplementary |Appendix )?(?:{TABLE_WORDS}|{TABLE_STEMS})", re.IGNORECASE)
_MIN_LINES = 4  # Two rows of two cells.
_CAPTION_SEARCH_LINES = 8
_CAPTION_ABOVE_EMS = 9
_CAPTION_BELOW_EMS = 2
_STAND_IN_WIDTH_EMS = 0.7


@dataclass
class Table:
    """A grid of cells, each of which is a list of the PDF's lines."""

    page: int
    """The page on which it starts."""
    rows: list[Row]
    """All of one length. The first is the header, where a heading over several columns stands in each."""


def split_tables(lines: list[Line], body_size: float) -> list[Line | Table]:
    """Return the page's lines in their order, with each table in place of its lines."""
    lines = split_tight_rows(lines)
    result: list[Line | Table] = []
    done = 0
    for region in find_regions(lines, body_size):
        inside = lines[region.start : region.end]
        before = lines[max(region.start - _CAPTION_SEARCH_LINES, 0) : region.start]
        table = _build_table(inside, region.steps, before, body_size)
        if table:
            result += lines[done : region.start]
            result.append(table)
            result += [line for line in inside if is_rule(line)]
            done = region.end
    result += lines[done:]
    return result


def names_table(line: Line) -> bool:
    """Return whether the line begins like a table's caption, as `Table 2` does and `Figure 2` does not."""
    return bool(CAPTION.match(line.text) and _TABLE_WORD.match(line.text))


def _build_table(lines: list[Line], steps: list[Step], before: list[Line], body_size: float) -> Table | None:
    """Return the table that a region's lines make, or None if they are something else."""
    if len(lines) < _MIN_LINES or _has_right_to_left_text(lines):
        return None
    first_cell, _ = steps[0]
    first = first_cell[0]
    has_caption = _has_caption(first, before)
    if not has_caption and is_formula(lines):
        return None

    placed, originals = _in_one_direction(lines, first.turn)
    rows = _build_grid(placed, steps, stand_in_ids=set(originals))
    rows_of_several_cells = sum(filled_count(row) > 1 for row in rows)
    if rows_of_several_cells < 2:
        return None
    if not has_caption and not looks_tabular(rows, len(steps), body_size):
        return None

    depth = header_depth(rows)
    merge_strays(rows, depth)
    if len(rows[0]) < 2:
        return None
    rows = merge_header(rows, depth)
    if originals:
        rows = [_with_originals(row, originals) for row in rows]
    return Table(first.page, rows)


def _has_right_to_left_text(lines: list[Line]) -> bool:
    """Return whether there is such text, which falls into pieces at every number that a grid would set in reverse."""
    text = "".join([line.text for line in lines])
    return not text.isascii() and bool(RIGHT_TO_LEFT.search(text))


def _has_caption(first: Line, before: list[Line]) -> bool:
    """Return whether one of the lines drawn before a table is a caption that stands near its first line."""
    for line in before:
        height_above = first.y - line.y
        is_near = -_CAPTION_BELOW_EMS * line.size < height_above < _CAPTION_ABOVE_EMS * line.size
        if is_near and names_table(line):
            return True
    return False


def _build_grid(lines: list[Line], steps: list[Step], stand_in_ids: set[int]) -> list[Row]:
    """Return the lines in rows and columns, or nothing if they have no columns. Stand-ins set no column borders."""
    levels = baselines([line for line in lines if id(line) not in stand_in_ids])
    if len(levels) < 2:
        return []
    fused = split_fused(levels)
    if fused:
        lines = [piece for line in lines for piece in fused.get(id(line), [line])]
        levels = baselines([line for line in lines if id(line) not in stand_in_ids])
        steps = [(left, right) for left, right in steps if fused.keys().isdisjoint(map(id, left + right))]
    borders = column_borders(levels, steps)
    if not borders:
        return []
    return group_rows(lines, borders)


def _in_one_direction(lines: list[Line], turn: int) -> tuple[list[Line], dict[int, Line]]:
    """Return the lines without rules and with a stand-in for each turned one, and the turned ones by stand-in `id`."""
    placed = []
    originals = {}
    for line in lines:
        if is_rule(line):
            continue
        if line.turn == turn:
            placed.append(line)
        else:
            stand_in = _stand_in(line, turn)
            placed.append(stand_in)
            originals[id(stand_in)] = line
    return placed, originals


def _stand_in(line: Line, turn: int) -> Line:
    """Return a narrow line at the foot of one that is set on end, as the headings of narrow columns often are."""
    reads_upwards = (line.turn - turn) % 4 == 1
    if reads_upwards:
        right = line.y
        foot = -line.x0
    else:
        right = line.size - line.y
        foot = line.x1
    return replace(line, turn=turn, x0=right - _STAND_IN_WIDTH_EMS * line.size, x1=right, y=foot)


def _with_originals(row: Row, originals: dict[int, Line]) -> Row:
    """Return the row with each stand-in replaced by the line that it stood for."""
    return [[originals.get(id(line), line) for line in cell] for cell in row]
