"""Find the stretches of a page's lines that may be tables, by gathering the cells that stand close together."""

from dataclasses import dataclass
from itertools import pairwise

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.captioning import Captions
from zotero_fulltext.extract.tables.cells import OTHER_SIZE_POINTS, SAME_SIZE_POINTS, Step, is_value, left_of, right_of
from zotero_fulltext.extract.tables.steps import StepBounds, find_steps, is_long, is_under

_MIN_LINES_OF_ONE_STEP = 6  # A single step may be a table of two columns that is drawn column by column.

_MAX_LINES_BETWEEN = 14
_MAX_LINES_BETWEEN_IN_ANY_DIRECTION = 42
_CONTEXT_LINES = 60
_NEXT_ROW_EMS = 3
_OTHER_SIZE_SHARE = 0.25
_ROW_BY_ROW_RETURNS = 3  # So many returns to the left show that a table is drawn row by row.
MAX_BLANK_EMS = 5
"""The tallest blank strip within a table."""
_FAR_BELOW_EMS = 6
# A line of prose starts in the first part of a table's width, and covers the second.
_PROSE_START_SHARE = 0.2
_PROSE_WIDTH_SHARE = 0.6

_LAST_ROW_LINES = 20
_WRAP_LEADING_EMS = 1.35
_WRAP_OVERHANG_EMS = 4

_TOP_LINES = 40
_FIRST_ROW_LINES = 12
_TURNED_HEADING_ABOVE_EMS = 4
_STUB_ABOVE_EMS = 0.5
_STUB_BELOW_EMS = 8
_STUB_ASIDE_EMS = 20
_GROUP_HEADING_INDENT_EMS = 3
_GROUP_HEADING_OVERHANG_EMS = 2
_GROUP_HEADING_ABOVE_EMS = 2.6
_GROUP_HEADING_BELOW_EMS = 3
_PROSE_LEADING_EMS = 1.4


@dataclass
class Region:
    """The lines of a page from `start` up to `end`, which may be a table."""

    start: int
    end: int
    steps: list[Step]
    """Pairs of cells that were drawn one after the other, side by side."""

    @property
    def turn(self) -> int:
        """The direction of its first cell. Headings may stand on end."""
        first_cell, _ = self.steps[0]
        return first_cell[0].turn


def find_regions(lines: list[Line], body_size: float, page_captions: Captions | None = None) -> list[Region]:
    """Return the regions that may be tables, in the order of the lines. They do not overlap."""
    steps = find_steps(lines, body_size)
    if len(steps) < 2 and all(end - start < _MIN_LINES_OF_ONE_STEP for start, end in steps.values()):
        return []
    captions = (page_captions or Captions(lines)).positions_in(lines)
    steps = {i: bounds for i, bounds in steps.items() if i not in captions and i - 1 not in captions}
    regions = _gather_cells(lines, steps, captions, body_size)

    previous_end = 0
    for region, following in pairwise([*regions, Region(len(lines), len(lines), [])]):
        _add_top_headings(region, lines, previous_end, captions)
        while region.end < following.start and _next_line_wraps_last_row(region, lines):
            region.end += 1
        previous_end = region.end
    return regions


def _gather_cells(lines: list[Line], steps: StepBounds, captions: set[int], body_size: float) -> list[Region]:
    """Group the lines that are in cells into regions, and return those that have a step."""
    regions: list[Region] = []
    for i in sorted(_cell_lines(lines, steps) - captions):
        if not regions or not _extends(regions[-1], i, lines, captions, body_size):
            regions.append(Region(i, i, []))
        region = regions[-1]
        region.end = i + 1
        if i in steps and i > region.start:
            start, end = steps[i]
            left = lines[max(start, region.start) : i]
            region.steps.append((left, lines[i:end]))
    return [region for region in regions if region.steps]


def _cell_lines(lines: list[Line], steps: StepBounds) -> set[int]:
    """Return the lines on either side of a step, and numbers side by side, in whatever order those are drawn."""
    in_cell: set[int] = set()
    for start, end in steps.values():
        in_cell.update(range(start, end))
    values = [(line.turn, line.y, i) for i, line in enumerate(lines) if i not in in_cell and is_value(line)]
    for (_, _, i), (_, _, j) in pairwise(sorted(values)):
        if lines[i].beside(lines[j]):
            in_cell.update((i, j))
    return in_cell


def _extends(region: Region, i: int, lines: list[Line], captions: set[int], body_size: float) -> bool:
    """Return whether the cell that starts at `i` belongs to the region, along with the lines that lie between."""
    last = lines[region.end - 1]
    line = lines[i]
    if last.turn != line.turn:
        return False
    if i == region.end and abs(line.y - last.y) < _NEXT_ROW_EMS * last.size:
        return True
    if i - region.end > _MAX_LINES_BETWEEN_IN_ANY_DIRECTION or not captions.isdisjoint(range(region.end, i)):
        return False
    between = _in_direction(lines[region.end : i], line.turn)
    if len(between) > _MAX_LINES_BETWEEN:
        return False

    recent_start = max(region.start, region.end - _CONTEXT_LINES)
    recent = _in_direction(lines[recent_start : region.end], line.turn)
    size = max(other.size for other in recent[-3:])
    coming = lines[i : i + _CONTEXT_LINES]
    if all(abs(size - other.size) > _OTHER_SIZE_SHARE * size for other in coming[:2]):
        return False
    return not (
        _is_prose_in_other_size(line, size, body_size)
        or _jumps_away(recent, line, size)
        or any(line.y < lines[k].y < last.y and lines[k].overlaps(line) for k in captions)
        or _is_below_blank(recent, line, between + coming, size)
        or _has_prose_between(recent, line, between, size, body_size)
    )


def _in_direction(lines: list[Line], turn: int) -> list[Line]:
    return [line for line in lines if line.turn == turn]


def _is_prose_in_other_size(line: Line, table_size: float, body_size: float) -> bool:
    """Return whether the line is the paper's running text, and the table is set in another size."""
    is_body_size = abs(line.size - body_size) < SAME_SIZE_POINTS
    return is_body_size and abs(line.size - table_size) > SAME_SIZE_POINTS and is_long(line)


def _jumps_away(recent: list[Line], line: Line, size: float) -> bool:
    """Return whether the line is up in another part of the page, and not the next column of a table drawn by column."""
    goes_back_up = line.y < recent[-1].y - _NEXT_ROW_EMS * size
    if not goes_back_up:
        return False
    is_aside = line.x0 > right_of(recent) or line.x1 < left_of(recent)
    if not is_aside or is_value(line):
        return False
    returns = sum(after.x1 < before.x0 and after.y > before.y for before, after in pairwise(recent))
    return returns >= _ROW_BY_ROW_RETURNS


def _is_below_blank(recent: list[Line], line: Line, nearby: list[Line], size: float) -> bool:
    """Return whether a blank strip parts the line from the table above.

    The first cell of a tall row may stand well below the row's top, so the nearby lines may fill the strip.
    """
    bottom = max([other.y for other in recent])
    if line.y <= bottom:
        return False
    heights = sorted([other.y for other in nearby if bottom < other.y <= line.y])
    return any(lower - upper > MAX_BLANK_EMS * size for upper, lower in pairwise([bottom, *heights]))


def _has_prose_between(recent: list[Line], line: Line, between: list[Line], size: float, body_size: float) -> bool:
    """Return whether the lines drawn between the table and `line` hold prose, and not just long row labels."""
    long_lines = [other for other in between if is_long(other)]
    if not long_lines:
        return False
    left = left_of(recent)
    width = right_of(recent) - left
    bottom = max(other.y for other in [line, *recent])
    wide_lines = 0
    for other in long_lines:
        if other.x0 >= left + _PROSE_START_SHARE * width:
            continue
        if other.y > bottom + _FAR_BELOW_EMS * size or _is_prose_in_other_size(other, size, body_size):
            return True
        if other.width > _PROSE_WIDTH_SHARE * width:
            wide_lines += 1
    return wide_lines >= 2


def _next_line_wraps_last_row(region: Region, lines: list[Line]) -> bool:
    """Return whether the line after the region ends one of its last cells.

    In a table drawn baseline by baseline, the last line of the last row may have no neighbour.
    """
    line = lines[region.end]
    if not line.text[0].islower():
        return False
    latest = lines[max(region.start, region.end - _LAST_ROW_LINES) : region.end]
    table_width = right_of(latest) - left_of(latest)
    if line.width > table_width / 2:
        return False
    return any(
        is_under(above, line)
        and line.y - above.y < _WRAP_LEADING_EMS * line.size
        and line.width < above.width + _WRAP_OVERHANG_EMS * line.size
        and not is_value(above)
        for above in latest
    )


def _add_top_headings(region: Region, lines: list[Line], previous_end: int, captions: set[int]) -> None:
    """Move the region's start back over the headings drawn before it.

    A heading over several columns or rows has a line to itself, and so has no neighbour.
    """
    top = _TableTop(lines[region.start : min(region.end, region.start + _TOP_LINES)])
    while region.start > previous_end and region.start - 1 not in captions:
        line = lines[region.start - 1]
        before = lines[max(region.start - 2, 0)]
        if not top.take_heading(line, before):
            return
        region.start -= 1


class _TableTop:
    """The upper edge of a table, which moves as headings are added to it."""

    def __init__(self, lines: list[Line]) -> None:
        self._first = lines[0]
        lines = _in_direction(lines, self._first.turn)
        self._left = left_of(lines)
        self._right = right_of(lines)
        self._top = min(line.y for line in lines[:_FIRST_ROW_LINES])
        self._first_cell_left = self._first.x0

    def take_heading(self, line: Line, before: Line) -> bool:
        """Take in the line if it is a heading, and return whether it is. `before` was drawn before it."""
        size = line.size
        if abs(size - self._first.size) > OTHER_SIZE_POINTS:
            return False
        if line.turn != self._first.turn:
            return self._take_turned_heading(line)
        is_in_first_rows = self._top - _STUB_ABOVE_EMS * size < line.y < self._top + _STUB_BELOW_EMS * size
        if is_in_first_rows and line.x1 < self._first_cell_left:
            # It heads the column of row labels.
            return not is_long(line) and self._left - line.x0 <= _STUB_ASIDE_EMS * size
        return self._take_group_heading(line, before)

    def _take_turned_heading(self, line: Line) -> bool:
        """Take in a heading that reads upwards from the top of an upright table."""
        if self._first.turn != 0 or line.turn != 1:
            return False
        size = line.size
        x = line.y
        foot = -line.x0
        is_over_table = self._left < x < self._right + size
        is_at_top = -size < self._top - foot < _TURNED_HEADING_ABOVE_EMS * size
        if not (is_over_table and is_at_top):
            return False
        self._top = min(self._top, foot)
        self._first_cell_left = x
        return True

    def _take_group_heading(self, line: Line, before: Line) -> bool:
        """Take in a heading over several columns of values, unless it is the last line of a paragraph."""
        size = line.size
        is_indented = line.x0 > self._left + _GROUP_HEADING_INDENT_EMS * size
        is_within_table = line.x1 < self._right + _GROUP_HEADING_OVERHANG_EMS * size
        is_at_top = -_GROUP_HEADING_ABOVE_EMS * size < line.y - self._top < _GROUP_HEADING_BELOW_EMS * size
        if not (is_indented and is_within_table and is_at_top):
            return False
        if is_long(before) and 0 < line.y - before.y < _PROSE_LEADING_EMS * size:
            return False
        self._top = min(self._top, line.y)
        return True
