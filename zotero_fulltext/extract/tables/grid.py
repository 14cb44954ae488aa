"""Set the lines of one table in rows and columns, under one row of headings."""

from dataclasses import replace

from zotero_fulltext.extract.artwork import Artwork
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Row, Step, baselines, filled_count, is_rule
from zotero_fulltext.extract.tables.columns import column_borders, merge_strays
from zotero_fulltext.extract.tables.fusions import split_fused
from zotero_fulltext.extract.tables.header import header_depth, merge_header
from zotero_fulltext.extract.tables.lookalikes import looks_tabular
from zotero_fulltext.extract.tables.rows import group_rows

_STAND_IN_WIDTH_EMS = 0.7


def set_in_grid(
    lines: list[Line], steps: list[Step], artwork: Artwork, body_size: float, *, is_sure: bool
) -> list[Row]:
    """Return the header and the rows that these lines make, or nothing if they make no table.

    Unless it `is_sure` that they are a table's, as under a caption, they must also look like one.
    """
    first_cell, _ = steps[0]
    placed, originals = _in_one_direction(lines, first_cell[0].turn)
    rows = _build_grid(placed, steps, artwork, stand_in_ids=set(originals))
    rows_of_several_cells = sum(filled_count(row) > 1 for row in rows)
    if rows_of_several_cells < 2:
        return []
    if not is_sure and not looks_tabular(rows, len(steps), body_size):
        return []

    depth = header_depth(rows)
    merge_strays(rows, depth)
    if len(rows[0]) < 2:
        return []
    rows = merge_header(rows, depth)
    if originals:
        rows = [_with_originals(row, originals) for row in rows]
    return rows


def _build_grid(lines: list[Line], steps: list[Step], artwork: Artwork, stand_in_ids: set[int]) -> list[Row]:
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
    return group_rows(lines, borders, artwork)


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
