"""Find the tables that a PDF draws in another order than row by row, and redraw them in that order.

Whatever the order of its cells, a table is drawn in one go: between two paragraphs or captions.
"""

import math
from collections.abc import Callable
from itertools import groupby, pairwise
from statistics import median_low, mode

from zotero_fulltext.extract.artwork import Artwork
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.captioning import Captions
from zotero_fulltext.extract.tables.cells import (
    OTHER_SIZE_POINTS,
    SAME_SIZE_POINTS,
    baselines,
    has_many_values,
    is_number,
    is_value,
    reads_on,
)
from zotero_fulltext.extract.tables.lookalikes import has_right_to_left_text, is_formula
from zotero_fulltext.extract.tables.regions import MAX_BLANK_EMS
from zotero_fulltext.extract.tables.row_order import in_row_order
from zotero_fulltext.extract.tables.ruling import Ruling
from zotero_fulltext.extract.tables.side_by_side import split_at_labels, split_at_rules, split_under_captions
from zotero_fulltext.extract.tables.steps import OVERLAP_POINTS

_MIN_LINES = 6
_MAX_AREAS = 20
_PROSE_EMS = 15
_MAX_CELL_PROSE_LINES = 8
_LOWER_EMS = 0.5
# A table in row order goes back now and then, to a cell that spans rows, but less than once for so many rows.
_ROWS_PER_STEP_BACK = 2
_STACKED_VALUES_PER_ROW = 3
_MIN_ROWS = 3
_MIN_COLUMNS = 3
_LABELLED_ROW_SHARE = 0.6
_MIN_RULED_BANDS = 2


def unscramble(
    lines: list[Line], captions: Captions, artwork: Artwork, body_size: float, make_table: Callable[[list[Line]], bool]
) -> list[list[Line]]:
    """Return the page's lines with those of each table in row order, in runs. A panel of a plot is a run of its own.

    `make_table` says whether lines in row order look like a table. Those of a figure or a form keep their order.
    """
    result = list(lines)
    panels: list[list[Line]] = []
    for start, end in _stretches(lines, captions, body_size):
        if not _may_hold_table(lines[start:end], captions, artwork):
            continue
        for area in _areas(lines[start:end])[:_MAX_AREAS]:
            parts = split_under_captions(area, captions)
            if parts:
                result[start:end] = _with_area_replaced(result[start:end], parts[0] + parts[1])
            elif _is_scrambled(area):
                parts = split_at_rules(area, artwork)
            for part in filter(_is_scrambled, parts):
                tables = _reordered([part], captions, artwork, make_table)
                if not tables:
                    tables = _reordered(split_at_labels(part)[:_MAX_AREAS], captions, artwork, make_table)
                    panels += tables
                for table in tables:
                    result[start:end] = _with_area_replaced(result[start:end], table)
    if not panels:
        return [result]
    panel_of = {id(line): number for number, panel in enumerate(panels) for line in panel}
    return [list(run) for _, run in groupby(result, key=lambda line: panel_of.get(id(line)))]


def _may_hold_table(stretch: list[Line], captions: Captions, artwork: Artwork) -> bool:
    """Return whether lines of the stretch may stand side by side, with a caption, rules or values to mark a table."""
    if all(line.y - before.y > line.size for before, line in pairwise(stretch)):
        return False
    if captions.table_count or len(artwork.rules) + 2 * len(artwork.shading) > _MIN_RULED_BANDS:
        return True
    return has_many_values(stretch)


def _reordered(
    areas: list[list[Line]], captions: Captions, artwork: Artwork, make_table: Callable[[list[Line]], bool]
) -> list[list[Line]]:
    """Return those of the areas that are tables, each in row order."""
    tables = []
    for area in filter(_has_rows, areas):
        ruling = Ruling(area, artwork)
        has_caption = bool(captions.over(area))
        if has_caption or _is_regular(area, ruling):
            ordered = in_row_order(area, ruling)
            if has_caption or make_table(ordered):
                tables.append(ordered)
    return tables


def _stretches(lines: list[Line], captions: Captions, body_size: float) -> list[tuple[int, int]]:
    """Return the start and the end of each run of lines that lies between captions and paragraphs."""
    smallest = body_size - SAME_SIZE_POINTS
    largest = body_size + SAME_SIZE_POINTS
    # This runs for every line of a paper, so the width alone stands for `is_long`.
    is_prose = [smallest < line.size < largest and line.x1 - line.x0 > _PROSE_EMS * body_size for line in lines]
    breaks = [(i, i + 1) for i in captions.positions_in(lines)]
    start = 0
    for are_prose, run in groupby(is_prose):
        end = start + len(list(run))
        if are_prose and _is_paragraph(lines, start, end):
            breaks.append((start, end))
        start = end

    stretches = []
    start = 0
    for break_start, break_end in [*sorted(breaks), (len(lines), len(lines))]:
        if break_start - start >= _MIN_LINES:
            stretches.append((start, break_start))
        start = max(start, break_end)
    return stretches


def _is_paragraph(lines: list[Line], start: int, end: int) -> bool:
    """Return whether these long lines are running text. A wordy cell is short, and is drawn next to its neighbour."""
    if end - start == 1:
        return False
    if end - start > _MAX_CELL_PROSE_LINES:
        return True
    first = lines[start]
    reach = MAX_BLANK_EMS * first.size
    neighbours = lines[max(start - 2, 0) : start] + lines[end : end + 2]
    return not any(abs(other.y - first.y) < reach and not other.overlaps(first) for other in neighbours)


def _areas(stretch: list[Line]) -> list[list[Line]]:
    """Return the groups of lines that blank strips part. Each is in the order of drawing."""
    turns = [line.turn for line in stretch]
    turn = mode(turns) if any(turns) else 0
    lines = [line for line in stretch if line.turn == turn]
    area_at: dict[float, list[Line]] = {}
    areas: list[list[Line]] = []
    size = median_low([line.size for line in lines])
    above = -math.inf
    for y in sorted({line.y for line in lines}):
        if y - above > MAX_BLANK_EMS * size:
            areas.append([])
        area_at[y] = areas[-1]
        above = y
    for line in lines:
        area_at[line.y].append(line)
    return [_without_other_text(area) for area in areas if len(area) >= _MIN_LINES]


def _without_other_text(area: list[Line]) -> list[Line]:
    """Return the area without the larger text that was drawn before or after it, such as a section's heading."""
    size = median_low([line.size for line in area])
    if max(area[0].size, area[-1].size) < size + OTHER_SIZE_POINTS:
        return area
    own = [i for i, line in enumerate(area) if line.size < size + OTHER_SIZE_POINTS]
    return area[own[0] : own[-1] + 1]


def _is_scrambled(area: list[Line]) -> bool:
    """Return whether the drawing often goes back, or runs down the columns, instead of on to the next row."""
    new_rows = 0
    steps_back = 0
    stacked_values = 0
    for before, line in pairwise(area):
        if line.x0 > before.x1 - OVERLAP_POINTS:
            continue
        if line.y < before.y + _LOWER_EMS * before.size:
            steps_back += 1
        elif line.x1 < before.x0:
            new_rows += 1
        elif is_value(line) and is_value(before) and not reads_on(before, line):
            stacked_values += 1
    if new_rows == 0 or stacked_values > _STACKED_VALUES_PER_ROW * new_rows:
        return True
    if new_rows == 1 and _count_fresh_rows(area) > _MIN_ROWS:
        return True  # Its header is drawn across, and the rest down the columns.
    return _ROWS_PER_STEP_BACK * steps_back > new_rows


def _count_fresh_rows(area: list[Line]) -> int:
    """Return on how many levels every column has a line, and none of them goes on with a sentence."""
    levels = baselines(area)
    column_count = max(map(len, levels))
    full_levels = [level for level in levels if len(level) == column_count]
    return sum(not any(line.text[0].islower() for line in level) for level in full_levels)


def _has_rows(area: list[Line]) -> bool:
    """Return whether several levels have cells side by side, which are not the pieces of formulas."""
    row_count = sum(len(level) > 1 for level in baselines(area))
    return row_count >= _MIN_ROWS and not has_right_to_left_text(area) and not is_formula(area)


def _is_regular(area: list[Line], ruling: Ruling) -> bool:
    """Return whether labels with numbers, or rules around several columns, mark the rows as a table's."""
    levels = baselines(area)
    rows = [level for level in levels if len(level) > 1]
    if 2 * len(rows) < len(levels):
        return False
    labelled_rows = sum(map(_is_label_with_numbers, rows))
    if labelled_rows >= max(_MIN_ROWS, _LABELLED_ROW_SHARE * len(rows)):
        return True
    if sum(len(row) >= _MIN_COLUMNS for row in rows) < _MIN_ROWS:
        return False
    bands = [ruling.band_of(row[0]) for row in rows]
    return all(map(ruling.is_closed, bands)) and len(set(bands)) >= _MIN_RULED_BANDS


def _is_label_with_numbers(row: list[Line]) -> bool:
    label, *others = row
    numbers = sum(is_number([line]) for line in others)
    return not is_number([label]) and 2 * numbers > len(others)


def _with_area_replaced(stretch: list[Line], area: list[Line]) -> list[Line]:
    """Return the stretch with the area's lines together, in their new order. Headings set on end go before them."""
    ids = {id(line) for line in area}
    positions = [i for i, line in enumerate(stretch) if id(line) in ids]
    first = positions[0]
    end = positions[-1] + 1
    amid = [line for line in stretch[first:end] if id(line) not in ids]
    turned = [line for line in amid if line.turn != area[0].turn]
    others = [line for line in amid if line.turn == area[0].turn]
    return stretch[:first] + turned + area + others + stretch[end:]
