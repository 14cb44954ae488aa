"""Find the lines in the margins of one page, and tell which of them are the paper's content all the same.

An em is the font's size.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from zotero_fulltext.extract.lines import CAPTION, Line, Page
from zotero_fulltext.text.captions import FIGURE_WORDS, TABLE_WORDS

# A spaced-out `TABLE` stands apart from its number.
_CAPTION_WORD = re.compile(f"{TABLE_WORDS}|{FIGURE_WORDS}", re.IGNORECASE)
# Such as `p < 0.05`, `mean` or `Ibid`.
_TABLE_NOTE = re.compile(r"\b[pP] ?[<≤=] ?0?[.,·]\d|\bmean\b|\b[Ii]bid\b")

# Shares of the page's height, from the top.
_TOP_MARGIN = 0.14
_BOTTOM_MARGIN = 1 - _TOP_MARGIN
_TABLE_TOP = 0.05
_TABLE_BOTTOM = 0.95
_TEXT_TOP = 0.075
_TEXT_BOTTOM = 0.9
_BOLD_HEADING_TOP = 0.1
_BOLD_HEADING_BOTTOM = 0.5
# Shares of the page's width, from the left: for turned lines, and for upright ones.
_LEFT_MARGIN = 0.09
_RIGHT_MARGIN = 0.91
_LEFT_EDGE = 0.08
_RIGHT_EDGE = 0.92

_MAX_ROWS = 5
_SAME_ROW_EMS = 0.5
_PROSE_LINE_CHARS = 45
_MAX_LINES_BESIDE_TEXT = 20
_LEVEL_POINTS = 2

_SLIDE_TITLE_POINTS = 20
_HEADING_POINTS = 13
_BOLD_HEADING_POINTS = 11
_SENTENCE_POINTS = 10
_SENTENCE_MIN_SPACES = 4

_HEAD_MAX_PIECES = 4
_TABLE_ROW_MIN_CELLS = 3
_COLUMN_MIN_CELLS = 3
_CELL_MAX_CHARS = 34
_NEXT_ROW_EMS = 1.9
_FIRST_CELL_EMS = 2.3
_COLUMN_DEPTH_EMS = 6
_MIN_REPEATED_HEADINGS = 2

Row = list[Line]
"""Lines on one baseline."""


class Margins(NamedTuple):
    """The rows in each margin of a page, from the outside in. Those at the sides are of turned lines."""

    top: list[Row]
    bottom: list[Row]
    left: list[Row]
    right: list[Row]


def margins_of(page: Page) -> Margins:
    """Return the outermost rows in each of the page's margins."""
    top_limit = _TOP_MARGIN * page.height
    bottom_limit = _BOTTOM_MARGIN * page.height
    upright = [line for line in page.lines if not (line.turn or top_limit <= line.y <= bottom_limit)]
    upright.sort(key=lambda line: line.y)
    top = [line for line in upright if line.y < top_limit]
    bottom = [line for line in reversed(upright) if line.y > bottom_limit]
    sideways = [line for line in page.lines if line.turn % 2]
    sideways.sort(key=_distance_from_left)
    left = [line for line in sideways if _distance_from_left(line) < _LEFT_MARGIN * page.width]
    right = [line for line in reversed(sideways) if _distance_from_left(line) > _RIGHT_MARGIN * page.width]
    return Margins(_first_rows(top), _first_rows(bottom), _first_rows(left), _first_rows(right))


def _distance_from_left(sideways: Line) -> float:
    return sideways.y if sideways.turn == 1 else -sideways.y


def _first_rows(lines: list[Line]) -> list[Row]:
    rows: list[Row] = []
    for line in lines:
        if rows and abs(line.y - rows[-1][0].y) < _SAME_ROW_EMS * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows[:_MAX_ROWS]


def lines_beside_text(page: Page) -> list[Line]:
    """Return the lines to the left or right of all the prose, in a corner or at the very edge, and in no table."""
    upright = [line for line in page.lines if not line.turn]
    prose = [line for line in upright if len(line.text) > _PROSE_LINE_CHARS]
    left = min([line.x0 for line in prose], default=_LEFT_EDGE * page.width)
    right = max([line.x1 for line in prose], default=_RIGHT_EDGE * page.width)
    outside = [line for line in upright if line.x1 < left or line.x0 > right]
    outermost = [line for line in outside if _is_in_corner_or_at_edge(line, page)]
    return [
        line
        for line in outermost[:_MAX_LINES_BESIDE_TEXT]
        if not reads_as_content(line, page) and not _is_among_cells(line, page)
    ]


def _is_in_corner_or_at_edge(line: Line, page: Page) -> bool:
    if not _TOP_MARGIN < line.y / page.height < _BOTTOM_MARGIN:
        return True
    edge = _LEFT_EDGE * page.width
    return line.x1 <= edge or page.width - line.x0 <= edge


def _is_among_cells(line: Line, page: Page) -> bool:
    """Return whether enough short lines are level with this one to make a table's row."""
    level = [other for other in page.lines if abs(other.y - line.y) < _LEVEL_POINTS]
    short = [other for other in level if len(other.text) <= _PROSE_LINE_CHARS]
    return len(short) >= _TABLE_ROW_MIN_CELLS


def reads_as_content(line: Line, page: Page) -> bool:
    """Return whether a line is part of the paper, however often it recurs.

    That is a caption, a table's note or a slide's title; or a numbered heading or a sentence, clear of the very edge.
    """
    if CAPTION.match(line.text) or _CAPTION_WORD.fullmatch(line.text) or _TABLE_NOTE.search(line.text):
        return True
    if line.turn:
        return False
    if line.size >= _SLIDE_TITLE_POINTS:
        return True
    height = line.y / page.height
    if not _TEXT_TOP < height < _TEXT_BOTTOM:
        return False
    is_bold_heading = (
        line.bold and line.size >= _BOLD_HEADING_POINTS and _BOLD_HEADING_TOP < height < _BOLD_HEADING_BOTTOM
    )
    is_heading = line.size >= _HEADING_POINTS or is_bold_heading
    if is_heading and line.text[0].isalpha() and any(map(str.isdigit, line.text)):
        return True
    is_sentence = line.text.endswith(".") and line.text.count(" ") >= _SENTENCE_MIN_SPACES
    return is_sentence and line.size >= _SENTENCE_POINTS


def is_table_header(row: Row, page: Page) -> bool:
    """Return whether a row looks like the header of a table, which is never at the paper's very edge."""
    if len(row) == 1 or not _TABLE_TOP < row[0].y / page.height < _TABLE_BOTTOM:
        return False
    return len(row) > _HEAD_MAX_PIECES or _has_columns_below(row, page)


def _has_columns_below(row: Row, page: Page) -> bool:
    """Return whether each piece of the row has a column of short lines close beneath it."""
    first = row[0]
    if first.turn or first.y > page.height / 2:
        return False
    em = first.size or 1
    below = [line for line in page.lines if _SAME_ROW_EMS < (line.y - first.y) / em < _COLUMN_DEPTH_EMS]
    cells = [line for line in below if len(line.text) <= _CELL_MAX_CHARS]
    for head in row:
        baselines = [cell.y for cell in cells if cell.overlaps(head)]
        if len(baselines) < _COLUMN_MIN_CELLS or min(baselines) - first.y >= _FIRST_CELL_EMS * first.size:
            return False
    return True


def headings_repeated_from(previous: Page, lines: list[Line]) -> list[Line]:
    """Return those of a page's lines that repeat the header of a table which starts amid the previous page.

    Several of them stand there side by side, in the same columns and all equally far further down.
    """
    at_top = {line.text: line for line in lines if not line.turn and line.y < _TOP_MARGIN * previous.height}
    if len(at_top) < _MIN_REPEATED_HEADINGS:
        return []
    by_drop: dict[int, list[Line]] = defaultdict(list)
    for twin in previous.lines:
        line = at_top.get(twin.text)
        if not line or twin.y < line.y + line.size or not _is_in_text_area(twin, previous):
            continue
        if twin.size == line.size and abs(twin.x0 - line.x0) < _LEVEL_POINTS:
            by_drop[round(twin.y - line.y)].append(line)
    headings = max(by_drop.values(), key=len, default=[])
    if all(line.overlaps(headings[0]) for line in headings):
        return []
    return [line for line in lines if any(line.text == heading.text for heading in headings)]


def _is_in_text_area(line: Line, page: Page) -> bool:
    """Return whether the line stands between the top and bottom margins, or in the top one under a caption."""
    height = line.y / page.height
    if height > _TOP_MARGIN:
        return height < _BOTTOM_MARGIN
    return any(other.y < line.y and CAPTION.match(other.text) for other in page.lines)


def is_table_row(row: Row, page: Page) -> bool:
    """Return whether a row has several cells, and another row close above or below it."""
    if len(row) < _TABLE_ROW_MIN_CELLS:
        return False
    distances = (abs(line.y - row[0].y) / line.size for line in page.lines if line.size)
    return any(_SAME_ROW_EMS < distance < _NEXT_ROW_EMS for distance in distances)
