"""Make one row that names each column out of a header of several lines or levels."""

from zotero_fulltext.extract.tables.cells import Cell, Row, extents, is_number, left_of, reads_on, right_of, text_of

_MOST_LEVELS = 5


def header_depth(rows: list[Row]) -> int:
    """How many rows the header takes: none, if the table seems to start with its values."""
    sample = rows[1:14]
    numeric = [
        2 * sum(map(is_number, column)) >= max(sum(map(bool, column)), 1) for column in zip(*sample, strict=True)
    ]
    body = [cell[0] for row in rows[len(rows) // 2 :][:10] for cell in row[1:] if cell]
    body_is_bold = 2 * sum(line.bold for line in body) > len(body)
    if _holds_data(rows[0], numeric) and rows[0][0] and not all(cell[0].bold for cell in rows[0] if cell):
        return 0
    depth = 1
    while depth < min(_MOST_LEVELS, len(rows) - 1) and _is_heading(rows[depth], rows[:depth], numeric, body_is_bold):
        depth += 1
    return depth


def _holds_data(row: Row, numeric: list[bool]) -> bool:
    return any(is_numeric and is_number(cell) for cell, is_numeric in zip(row[1:], numeric[1:], strict=False))


def _is_heading(row: Row, above: list[Row], numeric: list[bool], body_is_bold: bool) -> bool:
    filled = [k for k, cell in enumerate(row) if cell and k]
    named = {k: cell for level in above for k, cell in enumerate(level) if cell}
    if not filled:
        return bool(row[0]) and 0 in named and row[0][0].text[0] in "(["
    has_stub = bool(row[0]) and 0 in named and not reads_on(named[0][-1], row[0][0])
    unnamed = [k for k in filled if not above[-1][k]]
    is_bold = not body_is_bold and all(cell[0].bold for cell in (*row, *above[-1]) if cell)
    if numbers := [row[k] for k in filled if is_number(row[k])]:
        # Years, doses or time points under a common heading.
        are_plain = all(len(cell) == 1 and cell[0].text.isdecimal() for cell in numbers)
        return not has_stub and any(k not in named for k in filled) and are_plain and (is_bold or not row[0])
    over_numbers = 2 * sum(numeric[k] for k in filled) >= len(filled)
    if has_stub:
        return len([k for k in unnamed if k not in named]) >= (1 if is_bold else 2) and (over_numbers or is_bold)
    if (
        len(filled) == 1
        and len(above) > 1
        and not is_bold
        and not reads_on(named.get(filled[0], row[filled[0]])[-1], row[filled[0]][0])
    ):
        return False
    if row[0] and 0 not in named:
        return bool(unnamed) and (over_numbers or is_bold)
    return over_numbers or is_bold or any(k not in named for k in filled)


def merge_header(rows: list[Row], depth: int) -> list[Row]:
    """A heading over several columns is repeated in each of them, where its reach is clear."""
    if depth <= 1:
        return rows
    spans = extents(rows[depth - 1 :])
    header = [list(cell) for cell in rows[depth - 1]]
    for level in reversed(rows[: depth - 1]):
        below = [list(cell) for cell in header]
        taken = reach = 0
        # A level with a heading in nearly every column is only the first line of the next.
        is_wrapped = len(level) > 6 and sum(map(bool, level)) > 0.85 * len(level)
        for k, cell in enumerate(level):
            if cell:
                free = _free_columns(level, below, k, taken)
                covered = _covered(cell, k, free, below, spans, reach) if k and not is_wrapped else [k]
                for column in covered:
                    header[column] = cell + header[column]
                taken, reach = covered[-1], len(covered) if len(covered) > 1 else reach
    return [header, *rows[depth:]]


def _free_columns(level: Row, below: Row, k: int, taken: int) -> range:
    """The columns about `k` that have a heading below this level and none in it."""
    first = last = k
    while first - 1 > taken and below[first - 1]:
        first -= 1
    while last + 1 < len(level) and below[last + 1] and not level[last + 1]:
        last += 1
    return range(first, last + 1)


def _until_repeated(columns: range, names: dict[int, str]) -> list[int]:
    """A heading that comes a second time opens the next group."""
    group: dict[str, int] = {}
    for column in columns:
        if names[column] in group:
            break
        group[names[column]] = column
    return list(group.values())


def _covered(
    cell: Cell, k: int, free: range, below: Row, spans: list[tuple[float, float] | None], reach: int
) -> list[int]:
    """The columns under a heading. `reach` is how many the heading before it has."""
    x0, x1, size = left_of(cell), right_of(cell), cell[0].size
    edges = {column: span for column in free if (span := spans[column])}
    if k not in edges or not below[k] or len(edges) < len(free):
        return [k]
    sticks_out = x1 > edges[k][1] + size or x0 < edges[k][0] - size
    if below[k][0].y - cell[-1].y < 1.35 * size and not sticks_out:
        return [k]
    names = {column: text_of(below[column]) for column in free}
    if min(abs(x0 - edges[k][0]), abs(x0 - left_of(below[k]))) < 0.15 * size:
        covered = _until_repeated(range(k, free[-1] + 1), names)
        # Columns at the table's end, such as a P value, often belong to no group.
        return covered[:reach] if reach and covered[-1] == len(below) - 1 else covered
    for last in free[free.index(k) :]:
        if abs(x1 - right_of(below[last])) < 0.05 * size:
            return _until_repeated(range(last, free[0] - 1, -1), names)[::-1]
    best = [k]
    for first in range(free[0], min(k + 1, free[-1]) + 1):
        for last in range(max(k, first + len(best)), free[-1] + 1):
            left, right = edges[first][0], edges[last][1]
            is_centred = abs(left + right - x0 - x1) / 2 < 0.6 * size + 0.05 * (right - left)
            if is_centred and len({names[column] for column in range(first, last + 1)}) > last - first:
                best = list(range(first, last + 1))
    return best
