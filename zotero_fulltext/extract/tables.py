"""Find the tables of a page and set their lines in a grid."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from zotero_fulltext.extract.lines import CAPTION, RIGHT_TO_LEFT, Line

_VALUE = re.compile(r"[-−–+<>≤≥±~(\[ ]*\.?\d")
_MARKER = re.compile(r"[^\w\s]|\[?\(?\d{1,3}(?:\.\d{1,2})*[.)\]]?|\(?[a-z][.)]|\(?[ivx]+[.)]|<sup>.{1,3}</sup>")
_NEARBY = 14
Cell = list[Line]


@dataclass
class Table:
    page: int
    rows: list[list[Cell]]


def split_tables(lines: list[Line], body_size: float) -> list[Line | Table]:
    """The page's lines in their order, with each table in place of its lines."""
    result: list[Line | Table] = []
    done = 0
    for start, end in _regions(lines, body_size):
        if table := _table(lines[start:end], body_size):
            result += [*lines[done:start], table]
            done = end
    return [*result, *lines[done:]]


def _is_prose(line: Line, body_size: float) -> bool:
    return abs(line.size - body_size) < 0.3 and line.width > 15 * line.size and line.text.count(" ") >= 4


def _regions(lines: list[Line], body_size: float) -> list[tuple[int, int]]:
    """Stretches of lines that have neighbours on their baseline, with the odd line between them."""
    prose = [_is_prose(line, body_size) for line in lines]
    paired = [False] * len(lines)
    by_height = sorted(range(len(lines)), key=lambda i: (lines[i].turn, lines[i].y))
    for rank, i in enumerate(by_height):
        for j in by_height[rank + 1 : rank + 12]:
            a, b = lines[i], lines[j]
            if b.y - a.y > 0.35 * a.size:
                break
            # Two columns of prose share baselines too, but are drawn far apart.
            related = abs(i - j) <= _NEARBY or (_is_value(a) and _is_value(b))
            if related and not (prose[i] and prose[j]) and a.beside(b):
                paired[i] = paired[j] = True
    regions: list[tuple[int, int]] = []
    for i in (i for i, line in enumerate(lines) if paired[i] and not CAPTION.match(line.text)):
        if regions and _bridges(lines, prose, regions[-1][1], i):
            regions[-1] = (regions[-1][0], i + 1)
        else:
            regions.append((i, i + 1))
    return [(start, _with_wrapped_end(lines, end)) for start, end in regions]


def _bridges(lines: list[Line], prose: list[bool], start: int, end: int) -> bool:
    last, following = lines[start - 1], lines[end]
    between = lines[start:end]
    return (
        len(between) <= _NEARBY
        and last.turn == following.turn
        and abs(last.size - following.size) < 0.25 * last.size
        and following.y - last.y < (5 + 1.5 * len(between)) * last.size
        and sum(prose[start:end]) < 2
        and not any(CAPTION.match(line.text) for line in between)
    )


def _with_wrapped_end(lines: list[Line], end: int) -> int:
    """The last cell's further lines have no neighbours."""
    while end < len(lines):
        last, line = lines[end - 1], lines[end]
        if not (0 < line.y - last.y < 1.4 * last.size and line.size == last.size and line.overlaps(last)):
            break
        if line.x0 < last.x0 - 2 * last.size:
            break
        end += 1
    return end


def _is_value(line: Line) -> bool:
    return len(line.text) < 25 and bool(_VALUE.match(line.text))


def _table(lines: list[Line], body_size: float) -> Table | None:
    if any(RIGHT_TO_LEFT.search(line.text) for line in lines):
        return None  # Such text falls into pieces at every number, and a grid would set them in reverse.
    baselines = _baselines(lines)
    full = [row for row in baselines if len(row) > 1 and not (len(row) == 2 and _is_list_item(row))]
    if len(full) < 2 or len(full) < 0.2 * len(baselines):
        return None
    borders = _column_borders(full)
    if not borders:
        return None
    valued = sum(any(_is_value(line) for line in row[1:]) for row in full)
    # Loosely justified prose also falls into pieces, but they start in mid-sentence.
    reads_on = sum(line.text[0].islower() for row in full for line in row) > 0.5 * sum(map(len, full))
    if reads_on and all(abs(line.size - body_size) < 0.3 for line in lines):
        return None
    if valued < 2 and (len(full) < 3 or len(borders) < 2):
        return None
    column = {id(line): _column(line, borders) for line in lines}
    rows = []
    for group in _group_rows(lines, baselines, column):
        cells: list[Cell] = [[] for _ in range(len(borders) + 1)]
        for line in group:
            cells[column[id(line)]].append(line)
        rows.append(cells)
    return Table(lines[0].page, rows)


def _is_list_item(row: list[Line]) -> bool:
    return bool(_MARKER.fullmatch(row[0].text)) and not _is_value(row[1])


def _baselines(lines: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if rows and line.y - rows[-1][0].y < 0.4 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.x0) for row in rows]


def _column_borders(rows: list[list[Line]]) -> list[float]:
    """Gutters: the places that separate cells in the most rows and cut through the fewest."""
    events: list[tuple[float, int, int]] = []
    for row in rows:
        for a, b in pairwise(row):
            if a.x1 < b.x0:
                events += [(a.x1, 1, 0), (b.x0, -1, 0)]
        for line in row:
            events += [(line.x0, 0, 1), (line.x1, 0, -1)]
    events.sort()
    candidates = []
    gaps = cuts = 0
    for (x, gap, cut), (following, _, _) in pairwise(events):
        gaps, cuts = gaps + gap, cuts + cut
        if following - x > 0.5 and gaps > 2 * cuts:
            candidates.append((cuts, -gaps, (x + following) / 2))
    spans = sorted((line.x0, line.x1) for row in rows for line in row)
    starts = [x0 for x0, _ in spans]
    borders: list[float] = []
    for _, _, x in sorted(candidates)[:400]:
        place = bisect_right(borders, x)
        left = borders[place - 1] if place else spans[0][0] - 1
        right = borders[place] if place < len(borders) else float("inf")
        # A border counts only if some row has a whole cell on each side of it.
        if (
            _holds_cell(spans, starts, left, x)
            and _holds_cell(spans, starts, x, right)
            and _parts(rows, left, x, right)
        ):
            borders.insert(place, x)
    return borders


def _holds_cell(spans: list[tuple[float, float]], starts: list[float], left: float, right: float) -> bool:
    return any(x1 <= right for _, x1 in spans[bisect_right(starts, left) : bisect_right(starts, right)])


def _parts(rows: list[list[Line]], left: float, x: float, right: float) -> bool:
    return any(left < a.x0 and a.x1 <= x <= b.x0 and b.x1 < right for row in rows for a, b in pairwise(row))


def _column(line: Line, borders: list[float]) -> int:
    """A cell that spans columns goes in the first."""
    return bisect_right(borders, line.x0 + min(line.width / 2, line.size))


def _group_rows(lines: list[Line], baselines: list[list[Line]], column: dict[int, int]) -> list[list[Line]]:
    """Baselines joined into rows. A PDF draws a wrapped cell to its end, then goes back up for the next."""
    level = {id(line): i for i, row in enumerate(baselines) for line in row}
    continues: Counter[int] = Counter()
    for a, b in pairwise(lines):
        upper, lower = level[id(b)], level[id(a)]
        if column[id(b)] > column[id(a)] and abs(lower - upper) <= _NEARBY:
            continues.update(range(min(upper, lower) + 1, max(upper, lower) + 1))
        elif column[id(b)] == column[id(a)] and 0 < b.y - a.y < 1.5 * a.size and (column[id(a)] or b.text[0].islower()):
            continues.update(range(lower + 1, upper + 1))
    groups: list[list[Line]] = []
    for i, row in enumerate(baselines):
        if groups and continues[i] and not _has_own_values(row, groups[-1], column):
            groups[-1] += row
        else:
            groups.append(list(row))
    return groups


def _has_own_values(row: list[Line], above: list[Line], column: dict[int, int]) -> bool:
    """Numbers under numbers make a new row, even beside a cell that spans several rows."""
    closed = {
        column[id(line)]: _is_value(line) and (line.text[-1].isdigit() or line.text[-1] in ")]%>*") for line in above
    }
    fresh = [line for line in row if closed.get(column[id(line)]) and _is_value(line) and line.text[0] not in "([±"]
    return len(fresh) > 0.4 * len(row)
