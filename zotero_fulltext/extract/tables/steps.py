"""Find where a page's text steps from one cell to the next.

Most PDFs draw a table cell by cell, so its mark is a step to the right: from one stack of lines to another beside it.
"""

import re
from itertools import pairwise

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import SAME_SIZE_POINTS, Cell, is_rule, is_value

StepBounds = dict[int, tuple[int, int]]
"""For each line that opens a cell to the right of another: where that other cell starts, and where its own ends."""

_LIST_MARKER = re.compile(
    r"""
      [^\w\s]                                   # a bullet
    | \[?\(?\d{1,3}(?:\.\d{1,2})*[.)\]]?        # `[12]`, `3.` or `2.1`
    | \(?[a-z][.)]                              # `(a)`
    | \(?[ivx]+[.)]                             # `iv.`
    | <sup>.{1,3}</sup>                         # a footnote's mark
    """,
    re.VERBOSE,
)
_MAX_MARKER_CHARS = 14
_MARKER_GAP_EMS = 3

_LONG_LINE_EMS = 15
_LONG_LINE_SPACES = 4
_PROSE_SAMPLE_LINES = 30
# A stack with more lines of prose than this is a column of text: on the left, on the right, or beside other prose.
_MAX_PROSE_LINES_LEFT = 8
_MAX_PROSE_LINES_RIGHT = 20
_MAX_PROSE_LINES_BOTH = 5
_DROP_CAPITAL_RATIO = 1.6

OVERLAP_POINTS = 1
_OFF_LEVEL_EMS = 0.9  # How far above or below its neighbour a cell of the same row may stand.
_MIN_LEADING_EMS = 0.5
_CLOSE_LEADING_EMS = 1.5
_MAX_LEADING_EMS = 2.55  # Word sets double-spaced lines of Calibri 2.44 apart.
_NEIGHBOUR_EMS = 2.3
_SAME_SIZE_SHARE = 0.07
_FAR_ABOVE_EMS = 3
_MAX_SPANNING_LABEL_LINES = 3
_SPANNING_LABEL_DROP_EMS = 10

_EXACT_BASELINE_POINTS = 0.1
_MAX_WORD_GAP_EMS = 6
_EVEN_GAPS_EMS = 0.5
_FLUSH_RIGHT_EMS = 0.3
_INDENT_EMS = 2


def find_steps(lines: list[Line], body_size: float) -> StepBounds:
    """Return the steps from cell to cell, without those in justified prose, between text columns or in lists."""
    rightward = [
        i
        for i, (before, line) in enumerate(pairwise(lines), 1)
        if line.x0 > before.x1 - OVERLAP_POINTS and before.turn == line.turn
    ]
    loose = _loose_words(lines, rightward)
    steps: StepBounds = {}
    for i in rightward:
        before = lines[i - 1]
        line = lines[i]
        slack = _OFF_LEVEL_EMS * before.size
        if i in loose or line.y > before.y + slack:
            continue
        start, end = _cell_bounds(lines, i, loose)
        is_wholly_above = lines[end - 1].y < lines[start].y - slack
        if is_wholly_above and not _spans_rows(lines[start:i], line, lines[end : end + 1]):
            continue
        has_several_lines = end - start > 2
        if has_several_lines or before.size > _DROP_CAPITAL_RATIO * line.size:
            if _are_text_columns(lines[start:i], lines[i:end], start in steps, body_size):
                continue
            start = _start_of_close_lines(lines, start, i)
        steps[i] = (start, end)
    return {i: bounds for i, bounds in steps.items() if not _opens_list_item(lines, i, steps)}


def is_long(line: Line) -> bool:
    """Return whether the line is as wide, and has as many words, as a line of prose."""
    is_wide = line.x1 - line.x0 > _LONG_LINE_EMS * line.size
    return is_wide and line.text.count(" ") >= _LONG_LINE_SPACES and not is_rule(line)


def is_under(above: Line, line: Line) -> bool:
    """Return whether `line` stands where the next line of the same cell would, in the same size."""
    size = above.size
    return (
        above.turn == line.turn
        and _MIN_LEADING_EMS * size < line.y - above.y < _MAX_LEADING_EMS * size
        and abs(line.size - size) < _SAME_SIZE_SHARE * size
        and above.overlaps(line)
    )


def _cell_bounds(lines: list[Line], i: int, loose: set[int]) -> tuple[int, int]:
    """Return where the stack of lines before line `i` starts, and where the stack that line `i` opens ends."""
    gap_start = lines[i - 1].x1
    gap_end = lines[i].x0
    start = i - 1
    while start and lines[start - 1].x1 < gap_end and is_under(lines[start - 1], lines[start]):
        start -= 1
    end = i + 1
    while end < len(lines) and lines[end].x0 > gap_start:
        if end not in loose and not is_under(lines[end - 1], lines[end]):
            break
        end += 1
    return start, end


def _start_of_close_lines(lines: list[Line], start: int, i: int) -> int:
    """Return where the cell before line `i` starts. What stands far above that line is part of it only if set close."""
    size = lines[i - 1].size
    far_above = lines[i].y - _FAR_ABOVE_EMS * size
    for k in range(i - 1, start, -1):
        height = lines[k].y
        if height < far_above and height - lines[k - 1].y > _CLOSE_LEADING_EMS * size:
            return k
    return start


def _spans_rows(label: Cell, line: Line, following: list[Line]) -> bool:
    """Return whether the label stands halfway down its rows, and is drawn before `line`, which opens the first."""
    first = label[0]
    if len(label) > _MAX_SPANNING_LABEL_LINES:
        return False
    return (
        abs(first.size - line.size) < SAME_SIZE_POINTS
        and first.y - line.y < _SPANNING_LABEL_DROP_EMS * line.size
        and any(line.beside(other) and other.x0 > line.x1 for other in following)
        and not any(map(is_long, label))
    )


def _loose_words(lines: list[Line], rightward: list[int]) -> set[int]:
    """Return the lines that are pieces of justified text: evenly spaced, and flush with the line above or below."""
    loose: set[int] = set()
    for run in _runs_on_one_baseline(lines, rightward):
        if len(run) > 2 and _LIST_MARKER.fullmatch(lines[run[0] - 1].text):
            del run[0]
        start = run[0] - 1
        gaps = [lines[i].x0 - lines[i - 1].x1 for i in run]
        is_even = max(gaps) - min(gaps) < _EVEN_GAPS_EMS * lines[start].size
        if is_even and _is_flush_with_neighbour(lines, start, run[-1] + 1):
            loose.update(run)
    return loose


def _runs_on_one_baseline(lines: list[Line], rightward: list[int]) -> list[list[int]]:
    """Return the runs of lines that each follow the one before as a word follows a word."""
    runs: list[list[int]] = []
    for i in rightward:
        before = lines[i - 1]
        line = lines[i]
        is_level = abs(before.y - line.y) < _EXACT_BASELINE_POINTS
        is_next_word = is_level and line.x0 - before.x1 < _MAX_WORD_GAP_EMS * before.size
        if not is_next_word or (is_value(before) and is_value(line)):
            continue
        if runs and runs[-1][-1] == i - 1:
            runs[-1].append(i)
        else:
            runs.append([i])
    return runs


def _is_flush_with_neighbour(lines: list[Line], start: int, end: int) -> bool:
    """Return whether `lines[start:end]` together have the edges of one of the two lines before or the line after."""
    left = lines[start].x0
    last = lines[end - 1]
    size = last.size
    for other in lines[max(start - 2, 0) : start] + lines[end : end + 1]:
        if (
            abs(other.x1 - last.x1) < _FLUSH_RIGHT_EMS * size
            and abs(other.x0 - left) < _INDENT_EMS * size
            and abs(other.y - last.y) < _NEIGHBOUR_EMS * size
        ):
            return True
    return False


def _are_text_columns(left: Cell, right: Cell, in_row: bool, body_size: float) -> bool:
    """Return whether the step is from one column of text to the next, or from a drop capital to its text.

    `in_row` says that a step has led to the left stack too.
    """
    foot = left[-1]
    head = right[0]
    if foot.size > _DROP_CAPITAL_RATIO * head.size and len(foot.text) == 1:
        return True
    prose_left = _count_prose_lines(left, body_size)
    prose_right = _count_prose_lines(right, body_size)
    if prose_right:
        if prose_right > _MAX_PROSE_LINES_RIGHT or abs(foot.size - body_size) > SAME_SIZE_POINTS:
            return True
        if prose_left and (not in_row or max(prose_left, prose_right) > _MAX_PROSE_LINES_BOTH):
            return True
    if not prose_left:
        return False
    goes_back_up = foot.y - head.y > foot.size
    if goes_back_up and abs(head.size - body_size) > SAME_SIZE_POINTS:
        return True
    continues_sentence = prose_left > 1 and head.text[0].islower()
    return (continues_sentence and not in_row) or prose_left > _MAX_PROSE_LINES_LEFT


def _count_prose_lines(stack: Cell, body_size: float) -> int:
    middle = stack[len(stack) // 2]
    if abs(middle.size - body_size) < SAME_SIZE_POINTS:
        return sum(map(is_long, stack[:_PROSE_SAMPLE_LINES]))
    return 0


def _opens_list_item(lines: list[Line], i: int, steps: StepBounds) -> bool:
    """Return whether the step to line `i` is from a number or a bullet to its text, with nothing else in the row."""
    marker = lines[i - 1]
    line = lines[i]
    if len(marker.text) > _MAX_MARKER_CHARS or i - 1 in steps:
        return False
    if line.x0 - marker.x1 > _MARKER_GAP_EMS * line.size:
        return False
    _, end = steps[i]
    return end not in steps and not is_value(line) and bool(_LIST_MARKER.fullmatch(marker.text))
