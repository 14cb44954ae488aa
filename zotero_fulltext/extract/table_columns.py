"""Find the columns of a table."""

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.table_cells import Cell, Row, baselines, extents, is_value, left_of, right_of, shape

_BULLETS = frozenset("•●▪■◦‣►▶·")
_MOST_CANDIDATES = 400
# Two neighbours: the left edge of the first, the gap between them, and the right edge of the second.
_Pair = tuple[float, float, float, float]


def column_borders(lines: list[Line], steps: list[tuple[Cell, Cell]]) -> list[float]:
    """Gutters: the places that separate the most cells and cut through the fewest."""
    pairs: list[_Pair] = []
    members: dict[int, Line] = {}
    for row in baselines(lines):
        if len(row) > 1:
            members.update((id(line), line) for line in row)
            pairs += [(a.x0, a.x1, b.x0, b.x1) for a, b in pairwise(row) if not _is_bullet(a, b)]
    for left, right in steps:
        if len(left) + len(right) > 2 or abs(left[0].y - right[0].y) > 0.4 * left[0].size:
            members.update((id(line), line) for line in (left[-1], *right))
            if all(abs(line.y - right[0].y) > 0.4 * line.size for line in left):
                pairs.append((left[-1].x0, left[-1].x1, left_of(right), right_of(right)))
    pairs = sorted((pair for pair in pairs if pair[1] < pair[2]), key=lambda pair: pair[0])
    starts = [pair[0] for pair in pairs]
    borders: list[float] = []
    for x in _gutters(pairs, list(members.values())):
        place = bisect_right(borders, x)
        low = borders[place - 1] if place else float("-inf")
        high = borders[place] if place < len(borders) else float("inf")
        # A border counts only if some row has a whole cell on each side of it.
        nearby = pairs[bisect_right(starts, low) : bisect_left(starts, x)]
        if any(a1 <= x <= b0 and b1 < high for _, a1, b0, b1 in nearby):
            borders.insert(place, x)
    return borders


def _is_bullet(line: Line, following: Line) -> bool:
    return line.text in _BULLETS and following.x0 - line.x1 < 2 * line.size and len(following.text) > 3


def _gutters(pairs: list[_Pair], lines: list[Line]) -> list[float]:
    """The best come first."""
    events = [event for _, a1, b0, _ in pairs for event in ((a1, 1, 0), (b0, -1, 0))]
    events += [event for line in lines for event in ((line.x0, 0, 1), (line.x1, 0, -1))]
    events.sort()
    candidates = []
    gaps = cuts = 0
    for (x, gap, cut), (following, _, _) in pairwise(events):
        gaps, cuts = gaps + gap, cuts + cut
        if following - x > 0.5 and gaps > 1.5 * cuts:
            candidates.append((cuts, -gaps, (x + following) / 2))
    return [x for _, _, x in sorted(candidates)[:_MOST_CANDIDATES]]


def column_of(line: Line, borders: list[float]) -> int:
    """A cell that spans columns goes in the first."""
    return bisect_right(borders, line.x0 + min((line.x1 - line.x0) / 2, line.size))


def split_fused(rows: list[Row]) -> None:
    """Part two cells that stand so close that they were read as one line, where the second's column is left empty."""
    spans = extents(rows)
    for k, (own, other) in enumerate(pairwise(spans)):
        if not own or not other:
            continue
        fused = [row for row in rows if row[k] and not row[k + 1] and row[k][0].x1 > other[0] > row[k][0].x0]
        if not fused:
            continue
        shapes = Counter(shape(row[k + 1][0].text) for row in rows if row[k + 1] and is_value(row[k + 1][0]))
        for row in fused:
            if row[k][0].x1 < other[1] + row[k][0].size and (parts := _parted(row[k][0], other[0], shapes)):
                row[k][0], row[k + 1] = parts[0], [parts[1]]


def _parted(line: Line, edge: float, shapes: Counter[str]) -> tuple[Line, Line] | None:
    """The line cut at the space nearest to `edge` that leaves a value like the others of the column beyond it."""
    text = line.text
    cuts = [
        (abs(line.x0 + line.width * (i + 1) / len(text) - edge), i)
        for i, character in enumerate(text)
        if character == " " and shapes[shape(text[i + 1 :])] and _is_whole(text[:i], text[i + 1 :])
    ]
    if not cuts or min(cuts)[0] > 2 * line.size:
        return None
    i = min(cuts)[1]
    x = line.x0 + line.width * i / len(text)
    return replace(line, text=text[:i], x1=x), replace(line, text=text[i + 1 :], x0=x)


def _is_whole(head: str, tail: str) -> bool:
    """Not a cut after a sign, within brackets or markup, or at the space in 12 000."""
    is_grouped = head[-1].isdigit() and tail[:3].isdigit() and not tail[3:4].isdigit() and "." not in head[-4:]
    is_closed = head.count("(") == head.count(")") and head.count("<su") == head.count("</su")
    return is_closed and not is_grouped and (head[-1].isalnum() or head[-1] in ")]%*" or head.endswith("</sup>"))


def merge_strays(rows: list[Row], heads: int) -> None:
    """A heading or a value that is centred over several columns must not make a column of its own."""
    k = 0
    while k + 1 < len(rows[0]):
        filled = [[i for i, row in enumerate(rows) if row[column]] for column in (k, k + 1)]
        only_heading = any(not found or found[-1] < heads for found in filled)
        unnamed = k > 0 and any(found and found[0] >= heads and 4 * len(found) < len(rows) for found in filled)
        if (only_heading or unnamed) and set(filled[0]).isdisjoint(filled[1]):
            for row in rows:
                row[k : k + 2] = [row[k] + row[k + 1]]
        else:
            k += 1
