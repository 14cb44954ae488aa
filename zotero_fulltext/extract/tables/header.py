"""Make one row that names each column out of a header of several lines or levels."""

import re
from collections.abc import Sequence
from itertools import chain, compress, pairwise, starmap
from typing import NamedTuple

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.tables.body import measure_body
from zotero_fulltext.extract.tables.cells import (
    Cell,
    Row,
    baselines,
    filled_count,
    is_all_bold,
    is_number,
    left_of,
    reads_on,
    right_of,
)
from zotero_fulltext.extract.tables.gridlines import NO_GRIDLINES, Gridlines
from zotero_fulltext.extract.tables.spanning import column_headings

_MAX_HEADER_ROWS = 5
_MAX_RULED_HEADER_ROWS = 8
_MAX_HEADER_LINES = 300
_NUMERIC_SAMPLE_ROWS = 13
_BOLD_SAMPLE_ROWS = 10
_NUMERIC_HEADING = re.compile(r"[<>≤≥]? ?\d+(?: ?[-–] ?\d+|\+)?")  # Such as `2019`, `5–12` or `≥ 65`.
_MIN_NEWLY_NAMED_SHARE = 0.33  # Of a row of numbers, if they are headings under a common one.
_LINKING_SIGNS = frozenset(["-", "–", "±", "to"])
_FULL_RULE_SHARE = 0.85  # Of the table's width.


class _RowSigns(NamedTuple):
    """What speaks for and against a row's being part of the header."""

    filled: list[int]
    """The columns after the first in which it has a cell."""
    newly_named: int
    """How many of those have no heading yet."""
    has_row_label: bool
    """Its first cell stands under a heading, and does not continue it."""
    is_bold: bool
    """Whether the row is bold like the row above, while the table's body is not."""


def header_depth(rows: list[Row], gridlines: Gridlines = NO_GRIDLINES) -> int:
    """Return how many rows the header takes: none, if the table seems to start with its values.

    The header reaches down to the first rule across the table, unless values stand above that. Some tables also rule
    off the levels of their header, so the rows after the rule are judged by what they say.
    """
    numeric = _numeric_columns(rows)
    ruled_depths = _ruled_depths(rows, gridlines)
    if _is_form(rows) or (_is_row_of_values(rows[0], numeric) and 1 not in ruled_depths):
        return 0
    body_is_bold = _is_body_bold(rows)
    depth = _depth_by_rules(rows, ruled_depths, numeric)
    limit = min(_MAX_HEADER_ROWS, len(rows) - 1)
    while depth < limit and _is_header_row(rows[depth], rows[:depth], numeric, body_is_bold):
        is_last_rule = ruled_depths[-1:] == [depth]
        if is_last_rule and not _completes_header(rows[depth], rows[:depth], numeric):
            break
        depth += 1
    return depth


def _is_form(rows: list[Row]) -> bool:
    """Return whether the first row is a name and its value like the next: `Name:` or in bold, and then plain text."""
    for name, value, *_ in rows[:2]:
        if not name or not value or value[0].bold or value[-1].text.endswith(":"):
            return False
        if not name[-1].text.endswith(":") and not (name[0].bold and len(rows[0]) == 2):
            return False
    return True


def _is_row_of_values(row: Row, numeric: list[bool]) -> bool:
    """Return whether a table's first row has a label and values. Words over a number in one cell are two headings."""
    if not row[0] or is_all_bold(row) or not _holds_data(row, numeric):
        return False
    in_numeric_columns = compress(row[1:], numeric[1:])
    return all(len(cell) <= 1 or is_number(cell) for cell in in_numeric_columns)


def _ruled_depths(rows: list[Row], gridlines: Gridlines) -> list[int]:
    """Return how many rows stand above each rule that runs across the upper part of the table."""
    if not gridlines.level:
        return []
    row_lines = [list(chain(*row)) for row in rows[: _MAX_RULED_HEADER_ROWS + 1]]
    left = min(map(left_of, row_lines))
    right = max(map(right_of, row_lines))
    depths = []
    for depth, (above, below) in enumerate(pairwise(row_lines), 1):
        rules = gridlines.level_between(max([line.y for line in above]), min([line.y for line in below]))
        if _run_across(rules, left + below[0].size, right):
            depths.append(depth)
    return depths


def _run_across(rules: Sequence[Rectangle], left: float, right: float) -> bool:
    """Return whether the rules start in the first column and cover most of the table's width."""
    starts_at_left = any(rule.x0 < left < rule.x1 for rule in rules)
    length = sum(min(rule.x1, right) - max(rule.x0, left) for rule in rules)
    return starts_at_left and length > _FULL_RULE_SHARE * (right - left)


def _depth_by_rules(rows: list[Row], ruled_depths: list[int], numeric: list[bool]) -> int:
    """Return the depth down to the first rule, or to a later one as long as most columns are still without a name."""
    depth = 1
    for ruled in ruled_depths:
        is_mostly_named = 2 * len(_lowest_headings(rows[:depth])) > len(rows[0])
        if ruled != ruled_depths[0] and is_mostly_named:
            break
        if any(_is_body_row(rows[i], rows[:i], numeric) for i in range(depth, ruled)):
            break
        depth = ruled
    return depth


def _is_body_row(row: Row, above: list[Row], numeric: list[bool]) -> bool:
    """Return whether a row is one of values, even though no rule parts it from the header."""
    headings = _lowest_headings(above)
    filled = _filled_columns(row)
    newly_named = len(set(filled) - headings.keys())
    has_row_label = bool(row[0]) and 0 in headings and not reads_on(headings[0][-1], row[0][0])
    if _holds_data(row, numeric):
        return has_row_label or newly_named < _MIN_NEWLY_NAMED_SHARE * len(filled)
    if not filled:
        is_plain_under_bold = is_all_bold(above[-1]) and not is_all_bold(row)
        return has_row_label or (0 not in headings and is_plain_under_bold)
    is_over_numbers = any(numeric[column] for column in filled)
    looks_like_header = newly_named > 0 or is_over_numbers or is_all_bold(row) or _continues(row, above[-1])
    return bool(row[0]) and not looks_like_header


def _completes_header(row: Row, above: list[Row], numeric: list[bool]) -> bool:
    """Return whether a row under the header's rule names new columns, or gives the units of several."""
    filled = _filled_columns(row)
    newly_named = len(set(filled) - _lowest_headings(above).keys())
    if newly_named > 1:
        return True
    return not row[0] and len(filled) > 1 and all(numeric[column] for column in filled)


def _filled_columns(row: Row) -> list[int]:
    """Return the columns after the first in which the row has a cell."""
    return [column for column in range(1, len(row)) if row[column]]


def _continues(row: Row, above: Row) -> bool:
    """Return whether the wording of half of the row's cells, or more, goes on from the cells above them."""
    stacked = [(upper[-1], cell[0]) for upper, cell in zip(above, row, strict=True) if upper and cell]
    return bool(stacked) and 2 * sum(starmap(reads_on, stacked)) >= len(stacked)


def _numeric_columns(rows: list[Row]) -> list[bool]:
    """Return, for each column, whether at least half of its cells under the first row are numbers."""
    sample = rows[1 : 1 + _NUMERIC_SAMPLE_ROWS]
    numeric = []
    for column in zip(*sample, strict=True):
        numbers = sum(map(is_number, column))
        numeric.append(numbers > 0 and 2 * numbers >= filled_count(column))
    return numeric


def _is_body_bold(rows: list[Row]) -> bool:
    """Return whether most values in the middle of the table are bold, so that bold type marks no heading."""
    middle = len(rows) // 2
    sample = rows[middle : middle + _BOLD_SAMPLE_ROWS]
    is_bold = [cell[0].bold for row in sample for cell in row[1:] if cell]
    return 2 * sum(is_bold) > len(is_bold)


def _holds_data(row: Row, numeric: list[bool]) -> bool:
    """Return whether the row has a number in a column of numbers."""
    return any(is_numeric and is_number(cell) for cell, is_numeric in zip(row[1:], numeric[1:], strict=False))


def _is_header_row(row: Row, above: list[Row], numeric: list[bool], body_is_bold: bool) -> bool:
    """Return whether the row belongs to the header, as the rows above it do."""
    headings = _lowest_headings(above)
    filled = _filled_columns(row)
    first_cell = row[0]
    starts_under_heading = bool(first_cell) and 0 in headings
    if not filled:
        # A unit in brackets, under the heading of the first column.
        return starts_under_heading and first_cell[0].text[0] in "(["
    signs = _RowSigns(
        filled,
        newly_named=len(set(filled) - headings.keys()),
        has_row_label=starts_under_heading and not reads_on(headings[0][-1], first_cell[0]),
        is_bold=not body_is_bold and is_all_bold(row + above[-1]),
    )
    numbers = [row[column] for column in filled if is_number(row[column])]
    if numbers:
        return _are_numbers_headings(numbers, first_cell, signs)
    if len(above) > 1 and _is_lone_label(row, signs, headings):
        return False
    return _are_words_headings(row, above, numeric, signs)


def _are_numbers_headings(numbers: list[Cell], first_cell: Cell, signs: _RowSigns) -> bool:
    """Return whether a row's numbers are years, doses or time points under a common heading."""
    if signs.has_row_label or signs.newly_named == 0:
        return False
    if first_cell and not signs.is_bold:
        return False
    return all(len(cell) == 1 and _NUMERIC_HEADING.fullmatch(cell[0].text) for cell in numbers)


def _are_words_headings(row: Row, above: list[Row], numeric: list[bool], signs: _RowSigns) -> bool:
    """Return whether a row without numbers names its columns."""
    is_over_numbers = 2 * sum(numeric[column] for column in signs.filled) >= len(signs.filled)
    looks_like_header = is_over_numbers or signs.is_bold
    if signs.has_row_label:
        needed = 1 if signs.is_bold else 2
        return looks_like_header and signs.newly_named >= needed
    names_first_column = bool(row[0]) and not any(upper[0] for upper in above)
    if names_first_column:
        fills_a_gap = any(not above[-1][column] for column in signs.filled)
        return fills_a_gap and (looks_like_header or _continues(row, above[-1]))
    return looks_like_header or signs.newly_named > 0


def _lowest_headings(header_rows: list[Row]) -> dict[int, Cell]:
    """Return the lowest heading of each column that has one."""
    headings = {}
    for row in header_rows:
        for column, cell in enumerate(row):
            if cell:
                headings[column] = cell
    return headings


def _is_lone_label(row: Row, signs: _RowSigns, headings: dict[int, Cell]) -> bool:
    """Return whether the row is one plain cell over the values, which does not continue the heading above it."""
    if signs.has_row_label or signs.is_bold or len(signs.filled) != 1:
        return False
    column = signs.filled[0]
    cell = row[column]
    heading = headings.get(column, cell)
    return not reads_on(heading[-1], cell[0])


def may_be_headings(row: Row) -> bool:
    """Return whether a first row of numbers may be years, ages or doses that head their columns."""
    cells = [cell for cell in row[1:] if cell]
    return len(cells) > 1 and all(_NUMERIC_HEADING.fullmatch(cell[0].text) for cell in cells)


def merge_header(rows: list[Row], depth: int, gridlines: Gridlines = NO_GRIDLINES) -> list[Row]:
    """Return the rows with the first `depth` merged into one. A heading over several columns is repeated in each."""
    lines = [line for row in rows[:depth] for cell in row for line in cell]
    if not lines or len(lines) > _MAX_HEADER_LINES or not all(line.size for line in lines):
        return rows
    if depth == 1 and _names_each_column(rows[0]):
        return rows
    headings = column_headings(lines, measure_body(rows, depth), gridlines)
    _head_both_ends(headings, rows[depth:])
    return [headings, *rows[depth:]]


def _head_both_ends(headings: Row, body: list[Row]) -> None:
    """Give the heading over a column of dashes or `±` signs to the numbers on both sides, if they have none."""
    for column in range(2, len(headings) - 1):
        own = headings[column]
        signs = [row[column][0].text for row in body if row[column]]
        if not own or len(signs) < len(body) / 2 or not _LINKING_SIGNS.issuperset(signs):
            continue
        sides = (column - 1, column + 1)
        if all(_lacks_own_heading(side, headings, own, body) for side in sides):
            for side in sides:
                headings[side] = own


def _lacks_own_heading(column: int, headings: Row, common: Cell, body: list[Row]) -> bool:
    """Return whether the column has values, and no heading but the common one stands right over any of them."""
    values = [row[column][0] for row in body if row[column]]
    lines = [line for line in headings[column] if line not in common]
    return bool(values) and not any(line.overlaps(value) for line in lines for value in values)


def _names_each_column(row: Row) -> bool:
    """Return whether every column of values has a heading, and all start on one baseline, so that none spans."""
    cells = row[1:]
    return all(cells) and len(baselines([cell[0] for cell in cells])) == 1
