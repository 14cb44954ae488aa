"""Gather a table's lines into rows.

The order of drawing is the best evidence. Heights and wording then correct what is drawn in another order.
"""

import math
from bisect import bisect_left
from itertools import pairwise

from zotero_fulltext.extract.artwork import NO_ARTWORK, Artwork
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import (
    SAME_BASELINE_EMS,
    Cell,
    Row,
    baselines,
    is_value,
    reads_on,
    shape,
)
from zotero_fulltext.extract.tables.drawing_order import rows_as_drawn
from zotero_fulltext.extract.tables.ruled_rows import fit_to_bands
from zotero_fulltext.extract.tables.ruling import Ruling
from zotero_fulltext.extract.tables.spacing import (
    BLANK_STRIP_EMS,
    SAME_LINE_EMS,
    Spacing,
    SparseRow,
    append_cells,
    bottom_of,
    font_size_of,
    height_of,
    measure_spacing,
    top_of,
)
from zotero_fulltext.extract.tables.wrapped_rows import merge_wrapped_rows

_NEW_VALUES_SHARE = 0.4
_LEVEL_WITH_ROW_EMS = 0.2
_NEARLY_LEVEL_EMS = 0.7
_FLUSH_EMS = 0.3
_SAME_LEADING_EMS = 0.25


def group_rows(lines: list[Line], borders: list[float], artwork: Artwork = NO_ARTWORK) -> list[Row]:
    """Return the lines as rows of cells, from the top down. `borders` are those between the columns."""
    ruling = Ruling(lines, artwork)
    drawn = rows_as_drawn(lines, borders, ruling)
    spacing = measure_spacing(drawn, lines[0].size, ruling)
    rows = [part for row in drawn for part in _split_stacked_rows(row, spacing)]
    heights = sorted(map(height_of, rows))
    rows = [part for row in rows for part in _split_strays(row, spacing, heights)]
    rows = _merge_level_rows(rows)
    rows = merge_wrapped_rows(rows, spacing)
    rows = fit_to_bands(rows, spacing)
    columns = range(len(borders) + 1)
    return [[row.get(column, []) for column in columns] for row in rows]


def _split_stacked_rows(drawn: SparseRow, spacing: Spacing) -> list[SparseRow]:
    """Split what was drawn as one row, if it is several rows drawn column by column."""
    if not _may_be_several_rows(drawn):
        return [drawn]
    lines = [line for cell in drawn.values() for line in cell]
    column_by_id = {id(line): column for column, cell in drawn.items() for line in cell}
    first_column = min(drawn)
    rows: list[SparseRow] = []
    for level in baselines(lines):
        row: SparseRow = {}
        for line in level:
            row.setdefault(column_by_id[id(line)], []).append(line)
        if not rows or _has_own_values(row, rows[-1], first_column, spacing) or _is_set_off(row, rows[-1], len(drawn)):
            rows.append(row)
        else:
            append_cells(rows[-1], row)

    drawing_order = {line_id: i for i, line_id in enumerate(column_by_id)}
    for row in rows:
        for cell in row.values():
            cell.sort(key=lambda line: drawing_order[id(line)])
    return rows


def _may_be_several_rows(row: SparseRow) -> bool:
    """Return whether several cells have further lines: either all of them, or with a value among those lines."""
    tall_cells = [cell for cell in row.values() if len(cell) > 1]
    if len(tall_cells) < 2:
        return False
    if len(tall_cells) == len(row):
        return True
    return any(is_value(line) for cell in tall_cells for line in cell[1:])


def _is_set_off(row: SparseRow, above: SparseRow, column_count: int) -> bool:
    """Return whether every column starts afresh on one baseline, below a blank strip."""
    if len(row) < column_count or top_of(row) - bottom_of(above) < BLANK_STRIP_EMS * font_size_of(row):
        return False
    return all(column in above and not reads_on(above[column][-1], cell[0]) for column, cell in row.items())


def _has_own_values(row: SparseRow, above: SparseRow, first_column: int, spacing: Spacing) -> bool:
    """Return whether the lines of one baseline are a new row by their values.

    Numbers under numbers make a new row, unless they are of another kind and have no label: an interval, say.
    """
    pairs = _values_under_values(row, above)
    has_label = first_column in row
    if has_label and first_column in above:
        has_label = not spacing.wraps(above[first_column][-1], row[first_column][0], first_column)
    is_under_lone_label = len(above) == 1 and first_column in above
    if has_label and is_under_lone_label and not pairs:
        others = [cell[0] for column, cell in row.items() if column != first_column]
        return bool(others) and all(map(is_value, others))
    if len(pairs) <= _NEW_VALUES_SHARE * len(row):
        return False
    return has_label or any(shape(upper.text) == shape(lower.text) for upper, lower in pairs)


def _values_under_values(row: SparseRow, above: SparseRow) -> list[tuple[Line, Line]]:
    """Return each finished value of the row above, paired with the new value that stands under it."""
    pairs = []
    for column, cell in row.items():
        lower = cell[0]
        if column not in above or not is_value(lower):
            continue
        upper = above[column][-1]
        if is_value(upper) and not reads_on(upper, lower) and not upper.text[-1].isalpha():
            pairs.append((upper, lower))
    return pairs


def _split_strays(row: SparseRow, spacing: Spacing, heights: list[float]) -> list[SparseRow]:
    """Make rows of what only happens to stand above or below a cell, such as the label of a group of rows.

    `row` loses those lines, and is returned last. `heights` are those of all the table's rows, in order.
    """
    strays: list[SparseRow] = []
    for column, cell in list(row.items()):
        if len(cell) == 1:
            continue
        pieces = _split_unwrapped(cell, column, spacing)
        if len(pieces) == 1:
            continue
        if len(row) == 1:
            return [{column: piece} for piece in pieces]
        start, end = _pieces_in_row(pieces, row, column, spacing, heights)
        for piece in pieces[:start] + pieces[end:]:
            strays.append({column: piece})
        row[column] = [line for piece in pieces[start:end] for line in piece]
    return [*strays, row]


def _split_unwrapped(cell: Cell, column: int, spacing: Spacing) -> list[Cell]:
    """Split the cell before each line that does not continue the line above."""
    pieces = [[cell[0]]]
    for above, line in pairwise(cell):
        if spacing.wraps(above, line, column):
            pieces[-1].append(line)
        else:
            pieces.append([line])
    return pieces


def _pieces_in_row(
    pieces: list[Cell], row: SparseRow, column: int, spacing: Spacing, heights: list[float]
) -> tuple[int, int]:
    """Return the start and the end of those pieces of the cell in `column` that belong with the row's other cells."""
    cell = row[column]
    others = dict(row)
    del others[column]
    top = top_of(others)
    bottom = bottom_of(others)
    slack = SAME_LINE_EMS * cell[0].size

    start = 0
    if column == min(row):
        while start < len(pieces) - 1 and pieces[start][-1].y < top - slack:
            above = pieces[start][-1]
            line = pieces[start + 1][0]
            is_centred = abs(pieces[start][0].y + cell[-1].y - top - bottom) < slack
            may_open_label = is_centred or _rises_above_row(above, line, column, spacing)
            if may_open_label and line.y - above.y < _leading_in(row) + _SAME_LEADING_EMS * line.size:
                break
            start += 1
    for end in range(start + 1, len(pieces)):
        line = pieces[end][0]
        if line.y <= bottom + slack:
            continue
        if spacing.opens_bracketed_row(line) or _starts_row(pieces[end - 1][-1], line, heights):
            return start, end
    return start, len(pieces)


def _leading_in(row: SparseRow) -> float:
    """Return the least distance between two lines of one of the row's cells."""
    drops = [line.y - above.y for cell in row.values() for above, line in pairwise(cell)]
    least = SAME_LINE_EMS * font_size_of(row)
    return min([drop for drop in drops if drop > least], default=math.inf)


def _rises_above_row(above: Line, line: Line, column: int, spacing: Spacing) -> bool:
    """Return whether a line above its row is the start of the row's label, and not the label of a group."""
    is_set_alike = above.bold == line.bold and above.italic == line.italic
    is_flush = abs(above.x0 - line.x0) < _FLUSH_EMS * line.size
    return spacing.is_bottom_aligned and is_set_alike and is_flush and spacing.is_full(above, line, column)


def _starts_row(above: Line, line: Line, heights: list[float]) -> bool:
    """Return whether the line stands level with another row, or is a second value like the one above."""
    slack = _LEVEL_WITH_ROW_EMS * line.size
    nearest = bisect_left(heights, line.y - slack)
    is_level_with_row = nearest < len(heights) and heights[nearest] < line.y + slack
    if is_level_with_row and not reads_on(above, line):
        return True
    return is_value(above) and shape(above.text) == shape(line.text)


def _merge_level_rows(rows: list[SparseRow]) -> list[SparseRow]:
    """Sort the rows from the top down, and merge the parts of one row that were drawn at different times."""
    merged: list[SparseRow] = []
    last_height = -math.inf
    heights = [height_of(row) for row in rows]
    for height, row in sorted(zip(heights, rows, strict=True), key=lambda pair: pair[0]):
        size = font_size_of(row)
        is_same_row = height - last_height < SAME_BASELINE_EMS * size
        if not is_same_row and merged and merged[-1].keys().isdisjoint(row):
            is_same_row = top_of(row) - last_height < _NEARLY_LEVEL_EMS * size
        if is_same_row:
            append_cells(merged[-1], row)
        else:
            merged.append(row)
            last_height = height
    return merged
