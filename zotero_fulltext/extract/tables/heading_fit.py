"""Score how well a line of a table's header fits over a run of columns, where nothing drawn says which they are."""

import re
from dataclasses import dataclass, field

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Cell

_SAME_ROW_EMS = 0.25

# How far a line may be out of place for a misfit of 1. For a centred line the last two add up.
_FLUSH_LEFT_EMS = 0.2
_FLUSH_RIGHT_EMS = 0.08
_OFF_CENTRE_EMS = 0.4
_OFF_CENTRE_SHARE = 0.02
_EXACTLY_CENTRED_EMS = 0.1

# Scores and costs are on the scale of a squared misfit.
_MAX_COST_IN_PLACE = 1.5  # A line need not be aligned with the columns that it touches.
_COST_OF_NO_ALIGNMENT = 2.5
_TIE_BREAK = 0.05
_COST_OF_A_P_VALUE = 0.8  # In the last column it more often compares the groups than belongs to one.
_COST_OF_ROW_LABELS = 1.5
_COST_OF_PARTING_A_GROUP = 2.5
_COST_OF_LEAVING_A_COLUMN = 5.0

_P_VALUE = re.compile(r"p(?:value)?\W*\w?")


@dataclass
class Column:
    """A column, with the lines of the header that it has been given so far."""

    left: float
    right: float
    """Both edges take in the values and the column's own headings."""
    is_flush_left: bool
    is_flush_right: bool
    """Both are said of its values."""
    lines: Cell = field(default_factory=list)
    """From the top down."""
    group: range = range(0)
    """The columns of its highest line."""
    name: str = ""
    """The text of its lines, without spaces or capitals."""

    @property
    def middle(self) -> float:
        """Halfway between its edges."""
        return (self.left + self.right) / 2

    def overlap(self, line: Line) -> float:
        """Return the width that it shares with the line, or the distance between them as a negative number."""
        return min(self.right, line.x1) - max(self.left, line.x0)

    def is_level_with(self, other: "Column") -> bool:
        """Return whether the headings of two columns share a top, a middle or a foot, as the cells of one row do."""
        if not self.lines or not other.lines:
            return False
        top = self.lines[0].y - other.lines[0].y
        foot = self.lines[-1].y - other.lines[-1].y
        return min(abs(top), abs(foot), abs(top + foot) / 2) < _SAME_ROW_EMS * self.lines[0].size


def alignment_score(line: Line, run: range, touched: range, columns: list[Column], gain: float) -> float:
    """Return the `gain` for each column after the first, less the cost of the line's misfit with them.

    A run with which the line is not aligned at all gets a low score, but one that other evidence can outweigh.
    """
    misfit = _misfit(line, run, columns)
    cost = misfit**2
    if len(run) == 1 or run in (touched, columns[run.start].group):
        cost = min(cost, _MAX_COST_IN_PLACE)
    unaligned = _TIE_BREAK * (len(run) - misfit) - _COST_OF_NO_ALIGNMENT
    return max(gain * (len(run) - 1) - cost, unaligned)


def extent_cost(line: Line, run: range, touched: range, columns: list[Column]) -> float:
    """Return what speaks against the places where the run starts and ends."""
    first = columns[run.start]
    last = columns[run.stop - 1]
    cost = 0.0
    if run.start == 0 and 0 not in touched:
        cost += _COST_OF_ROW_LABELS
    if len(run) > 1 and last is columns[-1] and _is_only_p_value(last, columns):
        cost += _COST_OF_A_P_VALUE
    if first.lines and first.group.start < run.start:
        cost += _COST_OF_PARTING_A_GROUP
    if last.lines and last.group.stop > run.stop:
        cost += _COST_OF_PARTING_A_GROUP
    for number in touched:
        if number not in run:
            overlap_ems = columns[number].overlap(line) / line.size
            cost += _COST_OF_LEAVING_A_COLUMN * min(overlap_ems, 1)
    return cost


def _is_only_p_value(column: Column, columns: list[Column]) -> bool:
    return bool(_P_VALUE.fullmatch(column.name)) and sum(other.name == column.name for other in columns) == 1


def _misfit(line: Line, run: range, columns: list[Column]) -> float:
    """Return how badly the line is aligned with these columns, whether it is set left, right or centred."""
    first = columns[run.start]
    last = columns[run.stop - 1]
    size = line.size
    middle = (line.x0 + line.x1) / 2
    # Where the cells end is not known. Their text may fill them, be centred in them, or be set to one side.
    middles = [(first.left + last.right) / 2, (first.middle + last.middle) / 2]
    if last.is_flush_left and run.stop < len(columns):
        middles.append((first.left + columns[run.stop].left - size) / 2)
    if first.is_flush_right and run.start > 0:
        middles.append((columns[run.start - 1].right + size + last.right) / 2)
    tolerance = _OFF_CENTRE_EMS * size + _OFF_CENTRE_SHARE * (last.right - first.left)
    misfits = [abs(middle - other) / tolerance for other in middles]

    # A centred line that is as wide as its column shares both edges with it, and is flush with neither.
    if first.is_flush_left or abs(middle - first.middle) > _EXACTLY_CENTRED_EMS * size:
        edges = [first.left, *(below.x0 for below in first.lines[:1])]
        misfits += [abs(line.x0 - edge) / (_FLUSH_LEFT_EMS * size) for edge in edges]
    if last.is_flush_right or abs(middle - last.middle) > _EXACTLY_CENTRED_EMS * size:
        misfits.append(abs(line.x1 - last.right) / (_FLUSH_RIGHT_EMS * size))
    return min(misfits)
