"""Gather a table's lines into rows.

The order of drawing is the best witness: a cell is drawn to its end, then the next one to its right. It tells a wrapped
cell from a new row however the cells are aligned. Heights and wording mend what is drawn in another order.
"""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Cell, Row, baselines, is_unfinished, is_value, reads_on, shape
from zotero_fulltext.extract.tables.columns import column_of

_Sweep = dict[int, Cell]
"""Cells by column."""


@dataclass
class _Spacing:
    row_gap: float
    """The usual distance from the last baseline of a row to the first of the next."""
    widths: dict[int, float]

    def is_tight(self, above: Line, line: Line) -> bool:
        return line.y - above.y < min(self.row_gap - 0.12 * line.size, 1.75 * line.size)

    def is_full(self, above: Line, line: Line, column: int) -> bool:
        """The first word of `line` had no room on the line above."""
        return above.width + line.first_word_width + line.size > 0.9 * self.widths[column]

    def wraps(self, above: Line, line: Line, column: int) -> bool:
        if line.y - above.y < 0.6 * line.size:
            return True
        if above.bold != line.bold or above.text[-1] == ":":
            return self.is_tight(above, line) and reads_on(above, line)
        if self.is_tight(above, line):
            return True
        return is_unfinished(above) or (reads_on(above, line) and self.is_full(above, line, column))


def group_rows(lines: list[Line], borders: list[float]) -> list[Row]:
    stacks = _stacks(lines, borders)
    if _is_drawn_by_column(stacks):
        stacks = _stacks([line for level in baselines(lines) for line in level], borders)
    sweeps = _sweeps(stacks)
    spacing = _spacing(sweeps, lines[0].size)
    sweeps = [part for sweep in sweeps for part in _split_parallel(sweep, spacing)]
    heights = sorted(_anchor(sweep) for sweep in sweeps)
    sweeps = _merge_level([part for sweep in sweeps for part in _split_strays(sweep, spacing, heights)])
    sweeps = _merge_wrapped(sweeps, spacing)
    return [[sweep.get(column, []) for column in range(len(borders) + 1)] for sweep in sweeps]


def _is_drawn_by_column(stacks: list[tuple[int, Cell]]) -> bool:
    """The order of such a table says nothing of its rows. One tall row is drawn alike, but is not full of numbers."""
    if sum(b < a for (a, _), (b, _) in pairwise(stacks)) > 1:
        return False
    return sum(is_value(line) for column, cell in stacks if column for line in cell[1:]) > 3


def _stacks(lines: list[Line], borders: list[float]) -> list[tuple[int, Cell]]:
    stacks: list[tuple[int, Cell]] = []
    for line in lines:
        column = column_of(line, borders)
        if stacks:
            own, cell = stacks[-1]
            last = cell[-1]
            # The lines of a centred cell that spans columns start in different ones.
            step, size = line.y - last.y, last.size
            is_centred = 0.6 * size < step < 1.3 * size and abs(last.x0 + last.x1 - line.x0 - line.x1) < size
            if is_centred or (column == own and -0.9 * size < step < 3 * size):
                cell.append(line)
                continue
        stacks.append((column, [line]))
    return stacks


def _sweeps(stacks: list[tuple[int, Cell]]) -> list[_Sweep]:
    """Runs of cells drawn from left to right."""
    sweeps: list[_Sweep] = []
    previous, top, bottom = 0, 0.0, 0.0
    for i, (column, cell) in enumerate(stacks):
        reach = 0.75 * cell[0].size
        goes_on = bool(sweeps) and column > previous
        if goes_on and cell[0].y > bottom + reach:
            goes_on = len(sweeps[-1]) > 1 and _hangs(stacks, i, bottom + reach)
        elif goes_on and cell[-1].y < top - reach:
            # Only a cell that spans rows is drawn before cells that stand above it.
            goes_on = len(sweeps[-1]) <= 3 and _leaves_free(stacks, i, previous, top)
        if goes_on:
            sweeps[-1][column] = cell
            top, bottom = min(top, cell[0].y), max(bottom, cell[-1].y)
        else:
            sweeps.append({column: cell})
            top, bottom = cell[0].y, cell[-1].y
        previous = column
    return sweeps


def _hangs(stacks: list[tuple[int, Cell]], i: int, bottom: float) -> bool:
    """A cell that spans rows stands lower than the row it is drawn with, and what follows goes back up."""
    height = stacks[i][1][-1].y
    for count, ((before, _), (column, cell)) in enumerate(pairwise(stacks[i : i + 20])):
        if cell[0].y < bottom or column <= before:
            is_between_rows = height < bottom + 0.4 * cell[0].size and column < stacks[i][0] and count < 2
            return cell[0].y < height + 0.7 * cell[0].size or is_between_rows
    return False


def _leaves_free(stacks: list[tuple[int, Cell]], i: int, column: int, height: float) -> bool:
    """Whether the cells from `i` on come down to `height` without taking `column`."""
    for other, cell in stacks[i : i + 300]:
        if other == column:
            return False
        if cell[-1].y > height - 0.75 * cell[0].size:
            return True
    return False


def _spacing(sweeps: list[_Sweep], size: float) -> _Spacing:
    widths: dict[int, float] = {}
    for sweep in sweeps:
        for column, cell in sweep.items():
            for line in cell if len(sweep) > 1 else cell[-1:]:
                widths[column] = max(widths.get(column, 0), line.x1 - line.x0)
    gaps = sorted(gap for a, b in pairwise(sweeps) if (gap := _top(b) - _bottom(a)) > 0.8 * size)
    return _Spacing(gaps[len(gaps) // 3] if gaps else 1.3 * size, widths)


def _top(sweep: _Sweep) -> float:
    return min([cell[0].y for cell in sweep.values()])


def _bottom(sweep: _Sweep) -> float:
    return max([cell[-1].y for cell in sweep.values()])


def _anchor(sweep: _Sweep) -> float:
    """A height within the row, even if some of its cells span further rows."""
    return min([cell[-1].y for cell in sweep.values()])


def _split_parallel(sweep: _Sweep, spacing: _Spacing) -> list[_Sweep]:
    """Several rows drawn column by column."""
    if sum(len(cell) > 1 for cell in sweep.values()) < 2:
        return [sweep]
    if min(map(len, sweep.values())) == 1 and not any(is_value(line) for cell in sweep.values() for line in cell[1:]):
        return [sweep]
    columns = {id(line): column for column, cell in sweep.items() for line in cell}
    order = {key: i for i, key in enumerate(columns)}
    parts: list[_Sweep] = []
    for level in baselines([line for cell in sweep.values() for line in cell]):
        row: _Sweep = {}
        for line in level:
            row.setdefault(columns[id(line)], []).append(line)
        if not parts or _has_own_values(row, parts[-1], min(sweep), spacing) or _is_set_off(row, parts[-1], sweep):
            parts.append(row)
        else:
            _add(parts[-1], row)
    for part in parts:
        for cell in part.values():
            cell.sort(key=lambda line: order[id(line)])
    return parts


def _is_set_off(row: _Sweep, above: _Sweep, sweep: _Sweep) -> bool:
    """Every column starts afresh on one baseline, below a strip of white."""
    if len(row) < len(sweep) or _top(row) - _bottom(above) < 1.6 * next(iter(row.values()))[0].size:
        return False
    return all(column in above and not reads_on(above[column][-1], cell[0]) for column, cell in row.items())


def _has_own_values(row: _Sweep, above: _Sweep, first: int, spacing: _Spacing) -> bool:
    """Numbers under numbers make a new row, unless they are of another kind and have no label: an interval, say."""
    fresh = [(above[k][-1], cell[0]) for k, cell in row.items() if k in above and is_value(cell[0])]
    fresh = [(a, b) for a, b in fresh if is_value(a) and not reads_on(a, b) and not a.text[-1].isalpha()]
    has_label = first in row and not (first in above and spacing.wraps(above[first][-1], row[first][0], first))
    if has_label and not fresh and first in above and len(above) == 1:
        return len(row) > 1 and all(is_value(cell[0]) for k, cell in row.items() if k != first)
    if len(fresh) <= 0.4 * len(row):
        return False
    return has_label or any(shape(a.text) == shape(b.text) for a, b in fresh)


def _split_strays(sweep: _Sweep, spacing: _Spacing, heights: list[float]) -> list[_Sweep]:
    """Take out what only happens to stand above or below a cell, such as the label of a group of rows."""
    strays: list[_Sweep] = []
    for column, cell in list(sweep.items()):
        if len(cell) == 1:
            continue
        pieces = [[cell[0]]]
        for above, line in pairwise(cell):
            if spacing.wraps(above, line, column):
                pieces[-1].append(line)
            else:
                pieces.append([line])
        if len(pieces) == 1:
            continue
        others = {k: other for k, other in sweep.items() if k != column}
        if not others:
            return [{column: piece} for piece in pieces]
        top, bottom, reach = _top(others), _bottom(others), 0.6 * cell[0].size
        is_centred = abs(cell[0].y + cell[-1].y - top - bottom) < reach
        while column == min(sweep) and len(pieces) > 1 and pieces[0][-1].y < top - reach and not is_centred:
            strays.append({column: pieces.pop(0)})
        for i, piece in enumerate(pieces[1:], 1):
            if piece[0].y > bottom + reach and _starts_row(pieces[i - 1][-1], piece[0], heights, spacing):
                strays += [{column: rest} for rest in pieces[i:]]
                del pieces[i:]
                break
        sweep[column] = [line for piece in pieces for line in piece]
    return [*strays, sweep]


def _starts_row(above: Line, line: Line, heights: list[float], spacing: _Spacing) -> bool:
    place = bisect_left(heights, line.y - 0.2 * line.size)
    is_level_with_row = place < len(heights) and heights[place] < line.y + 0.2 * line.size
    is_like = is_value(above) and shape(above.text) == shape(line.text)
    return (is_level_with_row and not reads_on(above, line)) or is_like


def _add(sweep: _Sweep, other: _Sweep) -> None:
    for column, cell in other.items():
        sweep.setdefault(column, []).extend(cell)


def _merge_level(sweeps: list[_Sweep]) -> list[_Sweep]:
    """Parts of one row that were drawn at different times."""
    merged: list[_Sweep] = []
    level = float("-inf")
    for height, sweep in sorted(((_anchor(sweep), sweep) for sweep in sweeps), key=lambda pair: pair[0]):
        size = next(iter(sweep.values()))[0].size
        if height - level < 0.4 * size or (
            merged and merged[-1].keys().isdisjoint(sweep) and _top(sweep) - level < 0.7 * size
        ):
            _add(merged[-1], sweep)
        else:
            merged.append(sweep)
            level = height
    return merged


def _merge_wrapped(sweeps: list[_Sweep], spacing: _Spacing) -> list[_Sweep]:
    """Some PDFs draw a table baseline by baseline, so that each further line of a row looks like a row."""
    is_cellwise = sum(map(_goes_back_up, sweeps[1:])) > min(0.1 * len(sweeps), 2)
    fullest = max(map(len, sweeps))
    gaps = sorted(_top(b) - _bottom(a) for a, b in pairwise(sweeps) if 0 in b and len(b) > 0.7 * fullest)
    spacing = _Spacing(gaps[len(gaps) // 2] if gaps else spacing.row_gap, spacing.widths)
    merged = sweeps[:1]
    for sweep in sweeps[1:]:
        if (len(sweep) == 1 or not is_cellwise) and _continues(merged[-1], sweep, spacing):
            _add(merged[-1], sweep)
        else:
            merged.append(sweep)
    return merged


def _goes_back_up(sweep: _Sweep) -> bool:
    return any(len(a) > 1 and a[-1].y > b[0].y + 0.8 * b[0].size for a, b in pairwise(sweep.values()))


def _continues(above: _Sweep, row: _Sweep, spacing: _Spacing) -> bool:
    if not row.keys() <= above.keys():
        return False
    signs = sure = 0
    for column, cell in row.items():
        last, line = above[column][-1], cell[0]
        step = line.y - last.y
        is_tight = step < spacing.row_gap - 0.15 * line.size
        if not 0 < step < (2.1 if is_tight else 1.6) * line.size:
            return False
        is_sure = line.text[0] in "([±" or is_unfinished(last)
        if is_value(line) and (
            shape(last.text) == shape(line.text) or not (is_sure or (is_tight and not is_value(last)))
        ):
            return False
        follows = is_sure or (line.text[0].islower() and " " in last.text and spacing.is_full(last, line, column))
        if column == 0 and not (follows or is_tight):
            return False
        signs += follows or is_tight
        sure += is_sure or (follows and is_tight)
    return 2 * signs >= len(row) and (len(row) < len(above) or sure >= max(len(row) - 1, 1))
