"""Find the columns that each line of a table's header stands over.

The header is read from its lowest line up. A rule or a shaded cell that encloses a line settles its columns. For the
other lines every possible run of columns gets a score, and the lines of one baseline share out the columns.
"""

import math
import re
from typing import NamedTuple

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.body import Body
from zotero_fulltext.extract.tables.cells import Extent, Row, baselines, is_number, is_unfinished, reads_on, text_of
from zotero_fulltext.extract.tables.gridlines import Gridlines
from zotero_fulltext.extract.tables.heading_fit import Column, alignment_score, extent_cost

_MAX_REACH_COLUMNS = 12  # On each side of a heading that no rule marks out.
_SAME_TIER_EMS = 0.9  # Lines closer in height than this are not one above the other.
_NEARLY_ALL_SHARE = 0.75  # Lines in so many of the columns are the first lines of wrapped headings.
_TOUCH_EMS = 0.15
_WRAPPED_EMS = 1.35
_WRAPPED_PHRASE_EMS = 1.8
_TIGHTER_THAN_ROWS_EMS = 0.15
_SAME_LEADING_EMS = 0.1
_CELL_PADDING_EMS = 1.2

# These are on the scale of the scores in `heading_fit`. A gain is for each column after the first.
_GAIN = 0.6
_GAIN_OVER_RULE = 3.0
_GAIN_IF_WRAPPED = -0.2
# Both are given if the headings under a line are the same as under its neighbour.
_BONUS_IF_REPEATED = 2.5
_GAIN_IF_REPEATED = 0.5
_COST_OF_THE_FAR_SIDE = 0.8
_COST_OF_A_HEADED_COLUMN = 2.5
_COST_OF_SHARING_A_COLUMN = 8.0

_DIGITS = re.compile(r"[\d.,]+")


class _Choice(NamedTuple):
    """Columns that a line may stand over."""

    columns: range
    score: float = 0.0
    pattern: tuple[str, ...] = ()
    """The headings under it without their numbers, if it is over several."""


class _Setting(NamedTuple):
    """What stands around a line of the header."""

    line: Line
    touched: range
    """The columns that it is at least partly over."""
    near: range
    """Those, or else the columns on both sides of it."""
    taken: set[int]
    """The columns that have another line at about its height."""
    reach: range
    """The near columns, and those beside them that are free for it."""
    underlined: range
    """The columns over which a rule runs between it and the headings below."""
    is_wrapped: bool
    """Whether it seems to be the start of the heading below."""


def column_headings(lines: list[Line], body: Body, gridlines: Gridlines) -> Row:
    """Return the lines over each column, from the top down."""
    header = _Header(lines, body, gridlines)
    for level in reversed(baselines(lines)):
        choices = [header.choices(line) for line in level]
        for line, columns in reversed(list(zip(level, _share_out(choices), strict=True))):
            header.place(line, columns)
    return [column.lines for column in header.columns]


def _share_out(choices_by_line: list[list[_Choice]]) -> list[range]:
    """Return the columns of each line of one baseline, such that the scores add up to the most."""
    paths: list[tuple[float, list[_Choice]]] = [(0.0, [])]
    for choices in choices_by_line:
        extended = []
        for choice in choices:
            totals = [total + _score_after(path, choice) for total, path in paths]
            best = max(totals)
            _, path = paths[totals.index(best)]
            extended.append((best, [*path, choice]))
        paths = extended
    _, best_path = max(paths, key=lambda path: path[0])
    return [choice.columns for choice in best_path]


def _score_after(path: list[_Choice], choice: _Choice) -> float:
    """Return the score of a choice, given those for the lines to its left."""
    if not path:
        return choice.score
    previous = path[-1]
    shared = previous.columns.stop - choice.columns.start
    if shared > 0:
        return choice.score - _COST_OF_SHARING_A_COLUMN * shared
    if choice.pattern and choice.pattern == previous.pattern:
        return choice.score + _BONUS_IF_REPEATED + _GAIN_IF_REPEATED * len(choice.pattern)
    return choice.score


class _Header:
    """The columns of a table, while the lines of its header are given to them."""

    def __init__(self, lines: list[Line], body: Body, gridlines: Gridlines) -> None:
        self.columns = [Column(*values) for values in body.columns]
        self._row_gap = body.row_gap
        self._leading = body.leading
        self._lines = lines
        self._gridlines = gridlines
        self._claims = {id(line): self._touched(line) for line in lines}
        """The columns that each line has been given, or touches as long as it has none."""

    def place(self, line: Line, columns: range) -> None:
        """Put the line on top of the headings of these columns."""
        self._claims[id(line)] = columns
        text = text_of([line])
        for column in self.columns[columns.start : columns.stop]:
            column.lines.insert(0, line)
            column.group = columns
            column.name = text + column.name
        if len(columns) == 1 and len(self._touched(line)) <= 1:
            column = self.columns[columns.start]
            column.left = min(column.left, line.x0)
            column.right = max(column.right, line.x1)

    def choices(self, line: Line) -> list[_Choice]:
        """Return the runs of columns that the line may stand over."""
        if self._gridlines.upright:
            walled = self._within(self._gridlines.walls(line))
            if len(walled) == 1:
                return [_Choice(walled)]
        setting = self._setting(line)
        settled = self._settled_columns(setting)
        if settled:
            return [_Choice(settled)]

        reach = setting.reach
        underlined = setting.underlined
        gain = _GAIN_IF_WRAPPED if setting.is_wrapped else _GAIN
        if underlined and underlined.start > 0:
            # Several headings share one rule, and all the columns under it.
            gain = _GAIN_OVER_RULE
            reach = range(max(reach.start, underlined.start), min(reach.stop, underlined.stop))
        barred = setting.taken.difference(setting.touched)
        runs = [run for run in self._runs(setting.near, reach) if len(run) == 1 or barred.isdisjoint(run)]
        return [self._scored(setting, run, gain) for run in runs]

    def _setting(self, line: Line) -> _Setting:
        touched = _run_of([number for number in self._touched(line) if self._has_room(number, line)])
        near = touched or self._flanking(line)
        taken = self._taken_beside(line)
        underlined = self._underlined(line, near)
        is_first_line = len(touched) == 1 and len(taken) > _NEARLY_ALL_SHARE * len(self.columns)
        is_wrapped = not underlined and (is_first_line or self._wraps(line, touched))
        reach = self._reach(near, taken, is_wide=len(touched) > 1)
        return _Setting(line, touched, near, taken, reach, underlined, is_wrapped)

    def _settled_columns(self, setting: _Setting) -> range | None:
        """Return the line's columns if what is drawn or the close setting of its lines leaves no doubt."""
        line = setting.line
        if len(setting.reach) == 1 and not setting.underlined:
            return setting.reach
        column = self.columns[setting.near.start]
        if setting.is_wrapped and self._is_close_above(line, column) and setting.taken.isdisjoint(column.group):
            return column.group

        cells = [] if setting.is_wrapped else self._drawn_cells(line, setting.reach)
        if setting.underlined and setting.taken.isdisjoint(setting.underlined):
            cells.append(setting.underlined)
        cells = [cell for cell in cells if len(cell) < len(self.columns)]
        if cells:
            return min(cells, key=len)
        # A title or the heading of the row labels, however long, is not repeated.
        is_alone_at_left = not setting.taken and setting.near.start == 0 and line.x0 < column.left + line.size
        return range(1) if is_alone_at_left else None

    def _is_close_above(self, line: Line, column: Column) -> bool:
        """Return whether the line is nearer to the column's headings than the table's rows are to each other."""
        return bool(column.lines) and column.lines[0].y - line.y < self._row_gap - _TIGHTER_THAN_ROWS_EMS * line.size

    def _touched(self, line: Line) -> range:
        least = min(_TOUCH_EMS * line.size, line.width / 2)
        left = line.x0 + least
        right = line.x1 - least
        return _run_of([i for i, column in enumerate(self.columns) if column.left < right and left < column.right])

    def _has_room(self, number: int, line: Line) -> bool:
        """Return whether the line is clear above the headings that a column has so far, or is a part of them."""
        lines = self.columns[number].lines
        return not lines or lines[0].y - line.y >= _SAME_TIER_EMS * line.size or lines[0].overlaps(line)

    def _flanking(self, line: Line) -> range:
        """Return the columns on both sides of a line that stands over a gutter."""
        after = sum(2 * column.middle < line.x0 + line.x1 for column in self.columns)
        return range(max(after - 1, 0), min(after + 1, len(self.columns)))

    def _within(self, extent: Extent) -> range:
        left, right = extent
        return _run_of([number for number, column in enumerate(self.columns) if left < column.middle < right])

    def _taken_beside(self, line: Line) -> set[int]:
        taken: set[int] = set()
        for other in self._lines:
            if other is line or abs(other.y - line.y) >= _SAME_TIER_EMS * line.size:
                continue
            taken.update(self._claims[id(other)] or self._nearest(other))
        return taken

    def _nearest(self, line: Line) -> range:
        """Return the column that a line over a gutter most likely belongs to. A cell reaches away from a flush edge."""
        flanking = self._flanking(line)
        value_columns = [self.columns[number] for number in flanking if number > 0]
        if any(column.is_flush_right for column in value_columns):
            return flanking[-1:]
        if any(column.is_flush_left for column in value_columns):
            return flanking[:1]
        number = max(flanking, key=lambda number: self.columns[number].overlap(line))
        return range(number, number + 1)

    def _underlined(self, line: Line, near: range) -> range:
        tops = [self.columns[number].lines[0].y for number in near if self.columns[number].lines]
        if not tops:
            return range(0)
        overhang = min(line.size, line.width / 2)
        for rule in self._gridlines.level_between(line.y, min(tops)):
            if rule.x0 < line.x0 + overhang and line.x1 - overhang < rule.x1:
                return self._within((rule.x0, rule.x1))
        return range(0)

    def _wraps(self, line: Line, touched: range) -> bool:
        """Return whether the line seems to be the start of the heading under it."""
        if not touched or not self.columns[touched.start].lines:
            return False
        column = self.columns[touched.start]
        if touched.stop > column.group.stop:
            return False
        below = column.lines[0]
        if not below.overlaps(line):
            return False
        drop_ems = (below.y - line.y) / line.size
        if len(below.text) > 1 and reads_on(line, below):
            is_led_like_cells = abs(drop_ems - self._leading / line.size) < _SAME_LEADING_EMS
            return drop_ems < _WRAPPED_PHRASE_EMS or is_led_like_cells or is_unfinished(line)
        return drop_ems < _WRAPPED_EMS and not is_number([below])

    def _reach(self, near: range, taken: set[int], *, is_wide: bool) -> range:
        below = [self.columns[number] for number in near if self.columns[number].lines]

        def is_free(number: int) -> bool:
            if number in taken or not 0 <= number < len(self.columns):
                return False
            column = self.columns[number]
            if column.lines:
                return any(map(column.is_level_with, below))
            if is_wide and not below:
                return True
            # A column without any heading may come under that of the values to its left, or under a group's.
            may_take_bare_column = near.start > 0 and (number > near.start or bool(below))
            return may_take_bare_column and not self._has_own_line(number)

        start = near.start
        while near.start - start < _MAX_REACH_COLUMNS and is_free(start - 1):
            start -= 1
        stop = near.stop
        while stop - near.stop < _MAX_REACH_COLUMNS and is_free(stop):
            stop += 1
        return range(start, stop)

    def _has_own_line(self, number: int) -> bool:
        """Return whether some line of the header stands over this column and no other."""
        return range(number, number + 1) in self._claims.values()

    def _drawn_cells(self, line: Line, reach: range) -> list[range]:
        """Return the columns of each cell over several that is drawn around the line, and in which it is aligned."""
        padding = _CELL_PADDING_EMS * line.size
        left_wall, right_wall = self._gridlines.walls(line)
        if math.isinf(left_wall):
            left_wall = self.columns[0].left - padding
        if math.isinf(right_wall):
            right_wall = self.columns[-1].right + padding
        cells = []
        for left, right in [(left_wall, right_wall), *self._gridlines.pieces_at(line)]:
            columns = self._within((left, right))
            before = line.x0 - left
            after = right - line.x1
            is_aligned = min(before, abs(before - after) / 2) < padding
            if is_aligned and len(columns) > 1 and reach.start <= columns.start and columns.stop <= reach.stop:
                cells.append(columns)
        return cells

    def _runs(self, near: range, reach: range) -> list[range]:
        """Return the runs within reach that hold a near column. A heading that comes again opens the next group."""
        runs = [range(number, number + 1) for number in near]
        for start in range(reach.start, near.stop):
            lowest_lines: dict[str, Line] = {}
            for number in range(start, reach.stop):
                column = self.columns[number]
                lowest = column.lines[-1] if column.lines else None
                comes_again = lowest and lowest_lines.setdefault(column.name, lowest) is not lowest
                if comes_again and (start < near.start or number >= near.stop):
                    break
                if number > start and number >= near.start:
                    runs.append(range(start, number + 1))
        return runs

    def _scored(self, setting: _Setting, run: range, gain: float) -> _Choice:
        line = setting.line
        columns = self.columns[run.start : run.stop]
        first = columns[0]
        last = columns[-1]
        if setting.is_wrapped and run == first.group:
            score = 0.0
        else:
            score = alignment_score(line, run, setting.touched, self.columns, gain)
        score -= extent_cost(line, run, setting.touched, self.columns)

        if not setting.touched:
            if self._nearest(line).start not in run:
                score -= _COST_OF_THE_FAR_SIDE
            is_lowest = not first.lines and not last.lines
            if is_lowest and len(run) > 1 and sum(map(self._has_own_line, run)) == 1:
                score -= _COST_OF_A_HEADED_COLUMN

        is_over_several = first.lines and last.lines and first.group != last.group
        pattern = tuple(_DIGITS.sub("0", column.name) for column in columns) if is_over_several else ()
        return _Choice(run, score, pattern)


def _run_of(numbers: list[int]) -> range:
    """Return the run from the first of these columns to the last."""
    return range(numbers[0], numbers[-1] + 1) if numbers else range(0)
