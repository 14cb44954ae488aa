"""Make one row that names each column out of a header of several lines or levels."""

from typing import NamedTuple

from zotero_fulltext.extract.tables.cells import (
    Cell,
    Extent,
    Row,
    extents,
    filled_count,
    is_all_bold,
    is_number,
    left_of,
    reads_on,
    right_of,
    text_of,
)

_MAX_HEADER_ROWS = 5
_NUMERIC_SAMPLE_ROWS = 13
_BOLD_SAMPLE_ROWS = 10

# A header row of this many columns, with a heading in nearly every one, is only the first line of the next.
_WIDE_HEADER_COLUMNS = 7
_NEARLY_FULL_SHARE = 0.85

_WRAPPED_HEADING_EMS = 1.35
_FLUSH_LEFT_EMS = 0.15
_FLUSH_RIGHT_EMS = 0.05
# A centred heading may be off centre by the sum of these two.
_OFF_CENTRE_EMS = 0.6
_OFF_CENTRE_SHARE = 0.05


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


def header_depth(rows: list[Row]) -> int:
    """Return how many rows the header takes: none, if the table seems to start with its values."""
    numeric = _numeric_columns(rows)
    first = rows[0]
    if _holds_data(first, numeric) and first[0] and not is_all_bold(first):
        return 0
    body_is_bold = _is_body_bold(rows)
    limit = min(_MAX_HEADER_ROWS, len(rows) - 1)
    depth = 1
    while depth < limit and _is_header_row(rows[depth], rows[:depth], numeric, body_is_bold):
        depth += 1
    return depth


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
    filled = [column for column in range(1, len(row)) if row[column]]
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
    return all(len(cell) == 1 and cell[0].text.isdecimal() for cell in numbers)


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
        return looks_like_header and fills_a_gap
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


def merge_header(rows: list[Row], depth: int) -> list[Row]:
    """Return the rows with the first `depth` merged into one.

    A heading over several columns is repeated in each of them, where it is clear which they are.
    """
    if depth <= 1:
        return rows
    lowest = depth - 1
    spans = extents(rows[lowest:])
    header = [list(cell) for cell in rows[lowest]]
    for upper in reversed(rows[:lowest]):
        header = _add_upper_row(upper, header, spans)
    return [header, *rows[depth:]]


def _add_upper_row(upper: Row, below: Row, spans: list[Extent | None]) -> Row:
    """Return the header `below`, with each heading of the row above put before those of the columns under it."""
    header = list(below)
    is_first_line = len(upper) >= _WIDE_HEADER_COLUMNS and filled_count(upper) > _NEARLY_FULL_SHARE * len(upper)
    last_taken = 0
    group_size = 0
    for own, heading in enumerate(upper):
        if not heading:
            continue
        if own == 0 or is_first_line:
            covered = [own]
        else:
            free = _free_columns(upper, below, own, last_taken)
            covered = _columns_under(heading, own, free, below, spans, group_size)
        for column in covered:
            header[column] = heading + header[column]
        last_taken = covered[-1]
        if len(covered) > 1:
            group_size = len(covered)
    return header


def _free_columns(upper: Row, below: Row, own: int, last_taken: int) -> range:
    """Return the columns around `own` that have a heading in `below` and none in the row above it."""
    first = own
    while first - 1 > last_taken and below[first - 1]:
        first -= 1
    end = own + 1
    while end < len(upper) and below[end] and not upper[end]:
        end += 1
    return range(first, end)


def _columns_under(
    heading: Cell, own: int, free: range, below: Row, spans: list[Extent | None], group_size: int
) -> list[int]:
    """Return the columns under a heading that stands in column `own`, whether it is set left, right or centred.

    `group_size` is how many columns the last heading over several had, or 0.
    """
    edges = {}
    for column in free:
        span = spans[column]
        if span is None:
            return [own]
        edges[column] = span
    if not below[own] or _wraps_into(heading, below[own], edges[own]):
        return [own]

    size = heading[0].size
    left = left_of(heading)
    right = right_of(heading)
    names = {column: text_of(below[column]) for column in free}
    column_left, _ = edges[own]
    indent = min(abs(left - column_left), abs(left - left_of(below[own])))
    if indent < _FLUSH_LEFT_EMS * size:
        covered = _until_repeated(range(own, free.stop), names)
        # Columns at the table's end, such as a P value, often belong to no group.
        if group_size and covered[-1] == len(below) - 1:
            return covered[:group_size]
        return covered
    for last in range(own, free.stop):
        if abs(right - right_of(below[last])) < _FLUSH_RIGHT_EMS * size:
            leftwards = range(last, free.start - 1, -1)
            return _until_repeated(leftwards, names)[::-1]
    return _centred_columns(heading, own, free, edges, names)


def _wraps_into(heading: Cell, below: Cell, column: Extent) -> bool:
    """Return whether the heading keeps to its column and is set so close above `below` that they are one."""
    size = heading[0].size
    left, right = column
    sticks_out = right_of(heading) > right + size or left_of(heading) < left - size
    return not sticks_out and below[0].y - heading[-1].y < _WRAPPED_HEADING_EMS * size


def _until_repeated(columns: range, names: dict[int, str]) -> list[int]:
    """Return the columns up to a heading that comes a second time, and so opens the next group."""
    group: dict[str, int] = {}
    for column in columns:
        if names[column] in group:
            break
        group[names[column]] = column
    return list(group.values())


def _centred_columns(
    heading: Cell, own: int, free: range, edges: dict[int, Extent], names: dict[int, str]
) -> list[int]:
    """Return the longest run of differently named columns over which the heading is centred."""
    size = heading[0].size
    heading_left = left_of(heading)
    heading_right = right_of(heading)
    best = [own]
    last_start = min(own + 1, free[-1])
    for first in range(free.start, last_start + 1):
        for last in range(max(own, first + len(best)), free.stop):
            left, _ = edges[first]
            _, right = edges[last]
            off_centre = abs(left + right - heading_left - heading_right) / 2
            if off_centre < _OFF_CENTRE_EMS * size + _OFF_CENTRE_SHARE * (right - left):
                group = range(first, last + 1)
                if len({names[column] for column in group}) == len(group):
                    best = list(group)
    return best
