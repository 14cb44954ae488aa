"""Set the lines of one table in rows and columns, under one row of headings."""

from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from zotero_fulltext.extract.artwork import Artwork
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Cell, Row, Step, baselines, filled_count, is_number, is_rule
from zotero_fulltext.extract.tables.columns import column_borders, merge_strays
from zotero_fulltext.extract.tables.fusions import split_cells
from zotero_fulltext.extract.tables.gridlines import Gridlines
from zotero_fulltext.extract.tables.header import header_depth, may_be_headings, merge_header
from zotero_fulltext.extract.tables.lookalikes import looks_tabular
from zotero_fulltext.extract.tables.rows import group_rows
from zotero_fulltext.extract.tables.turned import stand_ins


@dataclass
class Table:
    """A grid of cells, each of which is a list of the PDF's lines."""

    page: int
    """The page on which it starts."""
    rows: list[Row]
    """All of one length. The first is the header, where a heading over several columns stands in each."""
    starts_with_values: bool = False
    """Whether its first row is no header, as in a form or in the later part of a long table."""


def set_in_grid(
    lines: list[Line], steps: list[Step], artwork: Artwork, body_size: float, *, is_sure: bool
) -> Table | None:
    """Return the table that these lines make, if they make one.

    Unless it `is_sure` that they are a table's, as under a caption, they must also look like one.
    """
    first_cell, _ = steps[0]
    placed, originals = _in_one_direction(lines, first_cell[0].turn)
    gridlines = Gridlines.around(placed, artwork)
    rows = _build_grid(placed, steps, gridlines, artwork, stand_in_ids=set(originals))
    rows_of_several_cells = sum(filled_count(row) > 1 for row in rows)
    if rows_of_several_cells < 2:
        return None
    if not is_sure and not looks_tabular(rows, len(steps), body_size):
        return None

    depth = max(header_depth(rows, gridlines), _depth_of_turned_headings(rows, originals))
    merge_strays(rows, depth)
    if len(rows[0]) < 2:
        return None
    rows = merge_header(rows, depth, gridlines)
    if originals:
        rows = [[_with_originals(cell, originals) for cell in row] for row in rows]
    return Table(lines[0].page, rows, starts_with_values=depth == 0 and not may_be_headings(rows[0]))


def _build_grid(
    lines: list[Line], steps: list[Step], gridlines: Gridlines, artwork: Artwork, stand_in_ids: set[int]
) -> list[Row]:
    """Return the lines in rows and columns, or nothing if they have no columns. Stand-ins set no column borders."""
    levels = baselines([line for line in lines if id(line) not in stand_in_ids])
    if len(levels) < 2:
        return []
    fused = split_cells(levels, gridlines, artwork)
    if fused:
        lines = [piece for line in lines for piece in fused.get(id(line), [line])]
        levels = baselines([line for line in lines if id(line) not in stand_in_ids])
        steps = [(left, right) for left, right in steps if fused.keys().isdisjoint(map(id, left + right))]
    borders = column_borders(levels, steps, gridlines)
    if not borders:
        return []
    return group_rows(lines, borders, artwork)


def _in_one_direction(lines: list[Line], turn: int) -> tuple[list[Line], dict[int, Line]]:
    """Return the lines without rules and with a stand-in for each turned one, and the turned ones by stand-in `id`."""
    lines = [line for line in lines if not is_rule(line)]
    turned = [line for line in lines if line.turn != turn]
    if not turned:
        return lines, {}
    stand_in_by_id = dict(zip(map(id, turned), stand_ins(turned, turn), strict=True))
    placed = [stand_in_by_id.get(id(line), line) for line in lines]
    return placed, {id(stand_in_by_id[id(line)]): line for line in turned}


def _depth_of_turned_headings(rows: list[Row], originals: dict[int, Line]) -> int:
    """Return how many rows there are down to one of headings on end, or 0 if no such row comes before the values."""
    for depth, row in enumerate(rows[:-1] if originals else [], 1):
        cells = [cell for cell in row[1:] if cell]
        if sum(id(cell[-1]) in originals for cell in cells) > 1:
            return depth
        if any(map(is_number, cells)):
            break
    return 0


def _with_originals(cell: Cell, originals: dict[int, Line]) -> Cell:
    """Return the cell with each stand-in replaced by the line that it stood for, in the order in which those read."""
    result: Cell = []
    for are_stand_ins, run in groupby(cell, key=lambda line: id(line) in originals):
        if are_stand_ins:
            result += sorted((originals[id(line)] for line in run), key=attrgetter("y"))
        else:
            result += run
    return result
