"""Measure the body of a table, under which its header is laid out."""

import math
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from zotero_fulltext.extract.tables.cells import Extent, Row, filled_count, left_of, right_of

_SAMPLE_ROWS = 30
_ALIGNED_POINTS = 0.5


class Values(NamedTuple):
    """Where the values of one column stand. Values that are all equally wide are flush with neither side."""

    left: float
    right: float
    is_flush_left: bool
    is_flush_right: bool


class Body(NamedTuple):
    """The measures of the rows under a header."""

    columns: list[Values]
    row_gap: float
    """The usual distance from the last baseline of a row to the first of the next."""
    leading: float
    """The usual distance between the lines of a cell, or 0 if none is wrapped."""


def measure_body(rows: list[Row], depth: int) -> Body:
    """Measure the rows after the first `depth`, leaving out cells that reach into another column."""
    sample = rows[depth : depth + _SAMPLE_ROWS]
    full_rows = [row for row in sample if filled_count(row) > 1]
    spans_by_column = [_spans(number, full_rows, rows) for number in range(len(rows[0]))]
    usual_lefts = [median_low([left for left, _ in spans]) for spans in spans_by_column]
    usual_rights = [median_low([right for _, right in spans]) for spans in spans_by_column]
    lows = [-math.inf, *usual_rights[:-1]]
    highs = [*usual_lefts[1:], math.inf]

    columns = []
    for spans, low, high in zip(spans_by_column, lows, highs, strict=True):
        contained = [(left, right) for left, right in spans if low < left and right < high]
        columns.append(_values(contained or spans))
    return Body(columns, _row_gap(sample), _leading(full_rows))


def _spans(number: int, full_rows: list[Row], rows: list[Row]) -> list[Extent]:
    """Return the extents of a column's values. If it has none, that of its lowest line stands in for them."""
    cells = [row[number] for row in full_rows if row[number]]
    if not cells:
        cells = [row[number][-1:] for row in rows if row[number]][-1:]
    return [(left_of(cell), right_of(cell)) for cell in cells] or [(0.0, 0.0)]


def _values(spans: list[Extent]) -> Values:
    lefts, rights = zip(*spans, strict=True)
    share_left = max(lefts) - min(lefts) < _ALIGNED_POINTS
    share_right = max(rights) - min(rights) < _ALIGNED_POINTS
    return Values(min(lefts), max(rights), share_left and not share_right, share_right and not share_left)


def _leading(rows: list[Row]) -> float:
    drops = [cell[1].y - cell[0].y for row in rows for cell in row if len(cell) > 1]
    return median_low(drops) if drops else 0.0


def _row_gap(rows: list[Row]) -> float:
    heights = [[line.y for cell in row for line in cell] for row in rows if any(row)]
    gaps = [min(lower) - max(upper) for upper, lower in pairwise(heights)]
    return median_low(gaps) if gaps else 0.0
