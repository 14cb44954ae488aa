"""Split the cells of a table that stand so close that they were read as one line."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from zotero_fulltext.extract.artwork import NO_ARTWORK, Artwork
from zotero_fulltext.extract.lines import MARKUP, Line
from zotero_fulltext.extract.tables.cells import Extent, has_many_values, is_value
from zotero_fulltext.extract.tables.gridlines import Gridlines
from zotero_fulltext.extract.tables.word_gaps import cut_at_gutters

_NUMBER = r"""
    (?:[<>≤≥][ ]?)? [-−–+]? [.·]?\d
    (?: [.,·/–-]?\d
      | [ ]\d{3}(?![\d.,·])     # the space in 12 000 is part of the number
    )*
    %?
"""
_NOTE_MARKS = r"(?: [*†‡§] | [ ]?<sup>[^<]*</sup> )*"
# A number with all that belongs to it, such as `12.5* ± 0.3 (40%)`.
_LAST_VALUE = re.compile(
    rf"""
    (?:^|[ ]) {_NUMBER} {_NOTE_MARKS}
    (?: [ ]?±[ ]? {_NUMBER} )?
    (?: [ ]?\([^()]*\) | [ ]?\[[^\[\]]*\] )?
    {_NOTE_MARKS} $
    """,
    re.VERBOSE,
)
_LAST_VALUE_CHARS = 60
# These two are quick tests that spare most lines the pattern above.
_VALUE_ENDS = frozenset("0123456789)]%*†‡§>")
_ENDS_IN_VALUES = re.compile(
    r"""
    [\d)\]%*>] [ ]              # the end of one value, as in `0.76 (0.79) 0.44`
    [-−–<]?[.·]?\d                # the next
    (?: [^a-z] | to[ ] )*       # and no words after it, other than in an interval
    (?:<sup>\w</sup>)? $
    """,
    re.VERBOSE,
)
_ENDS_IN_VALUES_CHARS = 40
# The number after `10.25 to` or `10.25 ±` is not a value of its own.
_OPEN_END = re.compile(r"(?:[-−–=<>≤≥±×+/,;:~]|\b(?:to|and|of|or|vs\.?))$")

# A word in lower case seldom starts a cell, unless after a number.
_SPACE_BEFORE_CELL = re.compile(r"(?<=\d) | (?![a-z]{2})")
_NUMBER_AND_WORD = re.compile(r"\d+ [^\W\d]{2}")

_MIN_VALUES = 3
_MIN_ROWS = 3
_MAX_LINES_TO_NEXT_ROW = 3
_NEXT_ROW_EMS = 4
_FLUSH_RIGHT_EMS = 1.5
_CHARACTER_WIDTH_EMS = 0.5
_MIN_LABEL_WIDTH_EMS = 2
_NUMBERED_WORDS_SHARE = 0.25  # Of the levels.
_MIN_CELLS_OF_WORDS = 3  # A level of prose or references seldom falls into so many pieces.
_FLUSH_POINTS = 1
_HEADER_LEVELS = 4
_ESTIMATE_EMS = 0.6  # How far off a place may be that is estimated by counting characters.
_GAP_SHARE = 0.2  # Of the narrowest column.


class _TightRow(NamedTuple):
    """A line that holds a whole row: a label, which may be empty, and its values."""

    position: int
    """Among the page's lines."""
    line: Line
    label: str
    values: list[str]


def split_tight_rows(lines: list[Line], artwork: Artwork = NO_ARTWORK) -> list[Line]:
    """Return the lines, with those split into cells that are the rows of a table in which no cells stand apart.

    Such rows are three or more lines, flush right, that end in as many values each.
    """
    cells_at: dict[int, list[Line]] = {}
    for run in _runs_of_tight_rows(lines):
        if len(run) >= _MIN_ROWS:
            cells_at.update(_split_run(run))
    if not cells_at:
        return lines
    result: list[Line] = []
    for position, line in enumerate(lines):
        result += cells_at.get(position, [line])
    return result


def _runs_of_tight_rows(lines: list[Line]) -> list[list[_TightRow]]:
    runs: list[list[_TightRow]] = []
    for position, line in enumerate(lines):
        text = line.text
        if text[-1] not in _VALUE_ENDS or text.count(" ") < _MIN_VALUES - 1:
            continue
        if not _ENDS_IN_VALUES.search(text, max(len(text) - _ENDS_IN_VALUES_CHARS, 0)):
            continue
        label, values = _label_and_values(text)
        if len(values) < _MIN_VALUES or not _is_balanced(label):
            continue
        row = _TightRow(position, line, label, values)
        if runs and _is_next_row(runs[-1][-1], row):
            runs[-1].append(row)
        else:
            runs.append([row])
    return runs


def _is_next_row(above: _TightRow, row: _TightRow) -> bool:
    size = row.line.size
    return (
        row.position - above.position <= _MAX_LINES_TO_NEXT_ROW
        and len(row.values) == len(above.values)
        and 0 < row.line.y - above.line.y < _NEXT_ROW_EMS * size
        and abs(row.line.x1 - above.line.x1) < _FLUSH_RIGHT_EMS * size
    )


def _last_value(text: str) -> re.Match[str] | None:
    """Match the value that ends the text, with the space before it, unless it is the second half of something."""
    match = _LAST_VALUE.search(text, max(len(text) - _LAST_VALUE_CHARS, 0))
    if match and _OPEN_END.search(text[: match.start()]):
        return None
    return match


def _label_and_values(text: str) -> tuple[str, list[str]]:
    values: list[str] = []
    while match := _last_value(text):
        values.append(match[0].strip())
        text = text[: match.start()]
    return text, values[::-1]


def _is_balanced(text: str) -> bool:
    """Return whether the text closes each of its round brackets and of its raised or lowered parts."""
    return text.count("(") == text.count(")") and text.count("<su") == text.count("</su")


def _split_run(run: list[_TightRow]) -> dict[int, list[Line]]:
    """Return the cells of each row, by the row's position."""
    edges = _value_edges(run)
    columns = list(pairwise(edges))
    gap = _GAP_SHARE * min(right - left for left, right in columns)
    cells_at = {}
    for row in run:
        cells = []
        if row.label:
            cells.append(replace(row.line, text=row.label, x1=edges[0] - gap))
        for value, (left, right) in zip(row.values, columns, strict=True):
            cells.append(replace(row.line, text=value, x0=left, x1=right - gap))
        cells_at[row.position] = cells
    return cells_at


def _value_edges(run: list[_TightRow]) -> list[float]:
    """Return the edges of the columns of values.

    The widths of single letters are not known, so the values share their room by their lengths.
    """
    lengths = []
    for column in zip(*(row.values for row in run), strict=True):
        longest = max(len(MARKUP.sub("", value)) for value in column)
        lengths.append(longest + 1)  # With the space before it.
    total = sum(lengths)
    right = max(row.line.x1 for row in run)
    unlabelled_starts = [row.line.x0 for row in run if not row.label]
    if unlabelled_starts:
        left = min(unlabelled_starts)
    else:
        size = run[0].line.size
        after_labels = max(row.line.x0 for row in run) + _MIN_LABEL_WIDTH_EMS * size
        left = max(right - _CHARACTER_WIDTH_EMS * size * total, after_labels)
    return [left + (right - left) * done / total for done in accumulate(lengths, initial=0)]


def split_cells(levels: list[list[Line]], gridlines: Gridlines, artwork: Artwork) -> dict[int, list[Line]]:
    """Return the cells of each line of a table that is several cells run together, by the line's `id`.

    To read where the words stand costs another run of the page, so it is done only if a line seems to be such a one.
    """
    cells_by_id = split_fused(levels)
    lines = [line for level in levels for line in level]
    if any(map(gridlines.runs_through, lines)) or _may_have_fused_cells(levels, lines, gridlines):
        cells_by_id.update(cut_at_gutters(lines, gridlines, artwork))
    return cells_by_id


def _may_have_fused_cells(levels: list[list[Line]], lines: list[Line], gridlines: Gridlines) -> bool:
    fullest = max(levels, key=len)
    if not has_many_values(lines):
        rows = [level for level in levels if _MIN_CELLS_OF_WORDS <= len(level) < len(fullest)]
        return any(_may_cross_a_gutter(row, fullest, gridlines) for row in rows)
    if any(map(_holds_two_values, lines)) or _has_column_of_numbered_words(levels):
        return True
    return _may_have_fused_level(levels, fullest, gridlines)


def _may_have_fused_level(levels: list[list[Line]], fullest: list[Line], gridlines: Gridlines) -> bool:
    """Return whether a level other than a group's label seems to run over the gutters of the fullest one."""
    for number, level in enumerate(levels):
        line = level[0]
        is_whole_header_row = number < _HEADER_LEVELS and line.x1 > fullest[-1].x0
        is_label = len(level) == 1 and line.x0 < fullest[0].x1 and not is_whole_header_row
        if level is not fullest and not is_label and _may_cross_a_gutter(level, fullest, gridlines):
            return True
    return False


def _has_column_of_numbered_words(levels: list[list[Line]]) -> bool:
    """Return whether many rows have a cell after the first like `85 Wales`, which may be a count and a name."""
    count = sum(any(_NUMBER_AND_WORD.match(line.text) for line in level[1:]) for level in levels)
    return count >= max(_MIN_ROWS, _NUMBERED_WORDS_SHARE * len(levels))


def _holds_two_values(line: Line) -> bool:
    text = line.text
    if text[-1] not in _VALUE_ENDS or " " not in text or not _ENDS_IN_VALUES.search(text):
        return False
    label, values = _label_and_values(text)
    return len(values) > 1 and _is_balanced(label)


def _may_cross_a_gutter(level: list[Line], fullest: list[Line], gridlines: Gridlines) -> bool:
    """Return whether a line of the level runs over several cells of the fullest one, with a space between each two.

    A heading over several columns may do so too. It seldom fills them or has values beside it, and is often underlined.
    """
    starts = [cell.x0 for cell in fullest]
    ends = [cell.x1 for cell in fullest]
    for line in level:
        if " " not in line.text:
            continue
        first = bisect_right(ends, line.x0)
        last = bisect_left(starts, line.x1) - 1
        if last <= first:
            continue
        slack = _ESTIMATE_EMS * line.size
        fills_them = line.x0 < starts[first] + slack and line.x1 > ends[last] - slack
        is_among_values = first > 0 and 2 * sum(map(is_value, level)) > len(level) > 2
        gutters = list(zip(ends[first:last], starts[first + 1 : last + 1], strict=True))
        is_flush = min(abs(line.x0 - starts[first]), abs(line.x1 - ends[last])) < _FLUSH_POINTS
        is_in_body_row = is_flush and len(level) >= _MIN_CELLS_OF_WORDS and line.y > fullest[0].y
        is_likely = (fills_them or is_among_values or is_in_body_row) and not gridlines.underlines(line, starts[0])
        if is_likely and _has_spaces_in(line, gutters):
            return True
    return False


def _has_spaces_in(line: Line, gutters: list[Extent]) -> bool:
    """Return whether the line would have a space in each gutter, and start a cell at one, with letters of one width."""
    text = MARKUP.sub("", line.text)
    places = {i: line.x0 + line.width * (i + 0.5) / len(text) for i, char in enumerate(text) if char == " "}
    slack = _ESTIMATE_EMS * line.size
    starts_cell = False
    for left, right in gutters:
        spaces = [i for i, x in places.items() if left - slack < x < right + slack]
        if not spaces:
            return False
        starts_cell = starts_cell or any(_SPACE_BEFORE_CELL.match(text, i) for i in spaces)
    return starts_cell


def split_fused(levels: list[list[Line]]) -> dict[int, list[Line]]:
    """Return the cells of each line that is several cells run together, by the line's `id`.

    Such a line must hold one value for each column of the fullest row that it covers.
    """
    fullest = max(levels, key=len)
    cells_by_id = {}
    for level in levels:
        if len(level) == len(fullest):
            continue
        for line in level:
            if " " not in line.text:
                continue
            covered = [cell for cell in fullest if cell.overlaps(line)]
            if len(covered) < 2:
                continue
            cells = _split_over(line, covered)
            # A long label may just end in a number. Other values in its row show that it does not.
            if len(cells) > 2 or (cells and any(map(is_value, level))):
                cells_by_id[id(line)] = cells
    return cells_by_id


def _split_over(line: Line, columns: list[Line]) -> list[Line]:
    """Return one piece of the line for each of the columns, or nothing if its values do not fit them."""
    text = line.text
    character_width = line.width / len(text)
    values: list[Line] = []
    for column in reversed(columns[1:]):
        match = _last_value(text)
        if not match or match.start() == 0:
            return []
        left = line.x0 + character_width * match.start()
        right = line.x0 + character_width * len(text)
        if left > column.x1 + line.size or right < column.x0 - line.size:
            return []
        # The widths of single letters are not known, so the column says where the value stands.
        middle = (column.x0 + column.x1) / 2
        half_width = min(right - left, column.width) / 2
        values.append(replace(line, text=match[0][1:], x0=middle - half_width, x1=middle + half_width))
        text = text[: match.start()]

    further = _LAST_VALUE.search(text)
    if further and further.start() > 0 and is_value(line):
        return []  # More values than columns, so there is no telling which goes where.
    if not _is_balanced(text):
        return []
    end = min(line.x0 + character_width * len(text), columns[0].x1)
    return [replace(line, text=text, x1=end), *reversed(values)]
