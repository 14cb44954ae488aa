"""Find the stretches of a page's lines that may be tables.

Most PDFs draw a table cell by cell, so its mark is a step to the right: from one stack of lines to another beside it.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from zotero_fulltext.extract.lines import CAPTION, Line
from zotero_fulltext.extract.tables.cells import Cell, is_rule, is_value, left_of, right_of

_MARKER = re.compile(r"[^\w\s]|\[?\(?\d{1,3}(?:\.\d{1,2})*[.)\]]?|\(?[a-z][.)]|\(?[ivx]+[.)]|<sup>.{1,3}</sup>")
_NEARBY = 14


@dataclass
class Region:
    start: int
    end: int
    steps: list[tuple[Cell, Cell]]
    """Pairs of cells that were drawn one after the other, side by side."""


def find_regions(lines: list[Line], body_size: float) -> list[Region]:
    steps = _steps(lines, body_size)
    if len(steps) < 2 and all(end - start < 6 for start, end in steps.values()):
        return []
    captions = _caption_lines(lines)
    in_cell = [False] * len(lines)
    for i, (start, end) in list(steps.items()):
        if i in captions or i - 1 in captions:
            del steps[i]
        else:
            in_cell[start:end] = [True] * (end - start)
    for i in _level_values(lines, in_cell):
        in_cell[i] = True
    regions: list[Region] = []
    for i in (i for i, is_in in enumerate(in_cell) if is_in and i not in captions):
        if not regions or not _extends(regions[-1], i, lines, captions, body_size):
            regions.append(Region(i, i, []))
        region = regions[-1]
        region.end = i + 1
        if i in steps and i > region.start:
            region.steps.append((lines[max(steps[i][0], region.start) : i], lines[i : steps[i][1]]))
    regions = [region for region in regions if region.steps]
    floor = 0
    for region, ceiling in zip(regions, [other.start for other in regions[1:]] + [len(lines)], strict=False):
        _add_top_headings(region, lines, floor, captions)
        while region.end < ceiling and _wraps_last_row(
            lines[max(region.start, region.end - 20) : region.end], lines[region.end]
        ):
            region.end += 1
        floor = region.end
    return regions


def _is_prose(line: Line, body_size: float) -> bool:
    return abs(line.size - body_size) < 0.3 and _is_long(line)


def _is_long(line: Line) -> bool:
    return line.x1 - line.x0 > 15 * line.size and line.text.count(" ") >= 4 and not is_rule(line)


def _steps(lines: list[Line], body_size: float) -> dict[int, tuple[int, int]]:
    """For each line that opens a cell to the right of another: where that one starts, and where this one ends."""
    steps: dict[int, tuple[int, int]] = {}
    rightward = [i for i, (a, b) in enumerate(pairwise(lines), 1) if b.x0 > a.x1 - 1 and a.turn == b.turn]
    loose = _loose_words(lines, rightward)
    for i in rightward:
        if i in loose:
            continue
        a, b = lines[i - 1], lines[i]
        if b.y > a.y + 0.9 * a.size:
            continue
        start, end = i - 1, i + 1
        while start and lines[start - 1].x1 < b.x0 and _is_under(lines[start - 1], lines[start]):
            start -= 1
        while end < len(lines) and lines[end].x0 > a.x1 and (end in loose or _is_under(lines[end - 1], lines[end])):
            end += 1
        top, bottom = lines[start].y, lines[end - 1].y
        if bottom < top - 0.9 * a.size and not _spans_rows(lines[start:i], b, lines[end : end + 1]):
            continue
        if i - start > 1 or end - i > 1 or a.size > 1.6 * b.size:
            if _are_text_columns(lines[start:i], lines[i:end], start in steps, body_size):
                continue
            # What stands far above the second cell is part of the first only if it is set close.
            for k in range(start + 1, i):
                if lines[k].y < b.y - 3 * a.size and lines[k].y - lines[k - 1].y > 1.5 * a.size:
                    start = k
        steps[i] = (start, end)
    return {i: span for i, span in steps.items() if not _opens_list_item(lines, i, steps)}


def _spans_rows(label: Cell, line: Line, following: list[Line]) -> bool:
    """A label halfway down its rows is drawn before the first of them."""
    size = line.size
    is_near = len(label) < 4 and abs(label[0].size - size) < 0.3 and label[0].y - line.y < 10 * size
    return (
        is_near
        and any(line.beside(other) and other.x0 > line.x1 for other in following)
        and not any(map(_is_long, label))
    )


def _is_under(above: Line, line: Line) -> bool:
    if above.turn != line.turn:
        return False
    size = above.size
    return 0.5 * size < line.y - above.y < 2.3 * size and abs(line.size - size) < 0.07 * size and above.overlaps(line)


def _loose_words(lines: list[Line], rightward: list[int]) -> set[int]:
    """Justified text falls into pieces too, but evenly spaced ones that end flush with the line above or below."""
    runs: list[list[int]] = []
    for i in rightward:
        a, b = lines[i - 1], lines[i]
        if abs(a.y - b.y) < 0.1 and b.x0 - a.x1 < 6 * a.size and not (is_value(a) and is_value(b)):
            if runs and runs[-1][-1] == i - 1:
                runs[-1].append(i)
            else:
                runs.append([i])
    loose: set[int] = set()
    for run in runs:
        if len(run) > 2 and _MARKER.fullmatch(lines[run[0] - 1].text):
            del run[0]
        first, last = lines[run[0] - 1], lines[run[-1]]
        gaps = [lines[i].x0 - lines[i - 1].x1 for i in run]
        if max(gaps) - min(gaps) < 0.5 * first.size and any(
            abs(other.x1 - last.x1) < 0.3 * last.size
            and abs(other.x0 - first.x0) < 2 * last.size
            and abs(other.y - last.y) < 2.3 * last.size
            for other in lines[max(run[0] - 3, 0) : run[0] - 1] + lines[run[-1] + 1 : run[-1] + 2]
        ):
            loose.update(run)
    return loose


def _are_text_columns(left: Cell, right: Cell, in_row: bool, body_size: float) -> bool:
    """The step from the foot of a column of text to the head of the next, or from a drop capital to its text."""
    before, after = (
        sum(map(_is_long, cell[:30])) if abs(cell[len(cell) // 2].size - body_size) < 0.3 else 0
        for cell in (left, right)
    )
    if left[-1].size > 1.6 * right[0].size and len(left[-1].text) == 1:
        return True
    if before and abs(right[0].size - body_size) > 0.3 and left[-1].y - right[0].y > left[-1].size:
        return True
    if after and abs(left[-1].size - body_size) > 0.3:
        return True
    if before and not in_row and (after or (before > 1 and right[0].text[0].islower())):
        return True
    return before > 8 or after > 20 or (min(before, after) > 0 and max(before, after) > 5)


def _opens_list_item(lines: list[Line], i: int, steps: dict[int, tuple[int, int]]) -> bool:
    """A number or bullet, its text, and nothing else in the row."""
    marker, line = lines[i - 1], lines[i]
    if len(marker.text) > 14 or i - 1 in steps or line.x0 - marker.x1 > 3 * line.size:
        return False
    return steps[i][1] not in steps and not is_value(line) and bool(_MARKER.fullmatch(marker.text))


def _caption_lines(lines: list[Line]) -> set[int]:
    found: set[int] = set()
    for start in [i for i, line in enumerate(lines) if CAPTION.match(line.text)]:
        is_cell = start and lines[start - 1].beside(lines[start]) and lines[start - 1].x1 < lines[start].x0
        if is_cell or start in found:
            continue
        end = start + 1
        is_label = len(lines[start].text) < 14
        if is_label and end < len(lines) and lines[start].beside(lines[end]):
            end += 1
        while end < len(lines) and _wraps_caption(lines[start], lines[end - 1], lines[end : end + 2]):
            end += 1
        found.update(range(start, end))
    return found


def _wraps_caption(first: Line, last: Line, coming: list[Line]) -> bool:
    line, following = coming[0], coming[-1]
    if not 0 < line.y - last.y < 1.55 * last.size or line.x0 > last.x1 or line.x1 < first.x0:
        return False
    if following.x0 > line.x1 and abs(following.y - line.y) < 0.9 * line.size:
        return line.text[0].islower() and line.font == last.font
    if last is first and len(first.text) < 14:
        return True
    return abs(line.size - last.size) < 0.3 and (line.text[0].islower() or line.font == last.font or last is first)


def _level_values(lines: list[Line], in_cell: list[bool]) -> list[int]:
    """Numbers side by side are cells in whatever order they are drawn."""
    values = sorted((line.turn, line.y, i) for i, line in enumerate(lines) if not in_cell[i] and is_value(line))
    return [k for (_, _, i), (_, _, j) in pairwise(values) if lines[i].beside(lines[j]) for k in (i, j)]


def _extends(region: Region, i: int, lines: list[Line], captions: set[int], body_size: float) -> bool:
    """Whether the cell that starts at `i` belongs to the region, along with the lines that lie between."""
    last, line = lines[region.end - 1], lines[i]
    if last.turn != line.turn or i - region.end > 3 * _NEARBY:
        return False
    if i == region.end and abs(line.y - last.y) < 3 * last.size:
        return True
    between = [other for other in lines[region.end : i] if other.turn == line.turn]
    recent = [other for other in lines[max(region.start, region.end - 60) : region.end] if other.turn == line.turn]
    size = max(other.size for other in recent[-3:])
    if len(between) > _NEARBY or not captions.isdisjoint(range(region.end, i)):
        return False
    if all(abs(size - other.size) > 0.25 * size for other in lines[i : i + 2]):
        return False
    if abs(size - line.size) > 0.3 and _is_prose(line, body_size):
        return False
    left, right, bottom = left_of(recent), right_of(recent), max(other.y for other in recent)
    if line.y < last.y - 3 * size and (line.x0 > right or line.x1 < left):
        # A jump to another part of the page, unless the table is drawn column by column.
        returns = sum(b.x1 < a.x0 and b.y > a.y for a, b in pairwise(recent))
        if returns >= 3 and not is_value(line):
            return False
    if line.y > bottom:
        # The first cell of a tall row may stand well below the row's top.
        heights = sorted(other.y for other in between + lines[i : i + 60] if bottom < other.y <= line.y)
        if any(b - a > 5 * size for a, b in pairwise([bottom, *heights])):
            return False
    long = [other for other in between if _is_long(other) and other.x0 < left + 0.2 * (right - left)]
    if any(other.y > max(line.y, bottom) + 6 * size for other in long):
        return False
    in_other_type = any(abs(other.size - size) > 0.3 and _is_prose(other, body_size) for other in long)
    return not in_other_type and sum(other.width > 0.6 * (right - left) for other in long) < 2


def _wraps_last_row(latest: list[Line], line: Line) -> bool:
    """In a table drawn baseline by baseline, the last line of the last row may have no neighbour."""
    if not line.text[0].islower() or line.width > 0.5 * (right_of(latest) - left_of(latest)):
        return False
    return any(
        _is_under(above, line)
        and line.y - above.y < 1.35 * line.size
        and line.width < above.width + 4 * line.size
        and not is_value(above)
        for above in latest
    )


def _add_top_headings(region: Region, lines: list[Line], floor: int, captions: set[int]) -> None:
    """A heading over several columns or rows has a line to itself, and so has no neighbour."""
    turn = lines[region.start].turn
    top = [line for line in lines[region.start : min(region.end, region.start + 40)] if line.turn == turn]
    left, right, height = left_of(top), right_of(top), min(line.y for line in top[:12])
    first = top[0]
    edge = first.x0
    while region.start > floor and region.start - 1 not in captions:
        line = lines[region.start - 1]
        size = line.size
        if abs(size - first.size) > 0.6 or line.width > 0.7 * (right - left):
            return
        if line.turn != turn:
            if turn or line.turn != 1 or not (left < line.y < right + size and -size < height + line.x0 < 4 * size):
                return
            height, edge = min(height, -line.x0), line.y
        elif line.x1 < edge and height - 0.5 * size < line.y < height + 8 * size:
            if _is_long(line) or left - line.x0 > 20 * size:
                return
        elif line.x0 > left + 3 * size and line.x1 < right + 2 * size and -2.6 * size < line.y - height < 3 * size:
            before = lines[max(region.start - 2, 0)]
            if _is_long(before) and 0 < line.y - before.y < 1.4 * size:
                return
            height = min(height, line.y)
        else:
            return
        region.start -= 1
