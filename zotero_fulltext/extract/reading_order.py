"""Keep the order in which a page is drawn, unless its text is drawn in an order in which nobody would read it.

The drawn order knows what positions cannot tell, such as whether a column goes on under a figure.
An em is the font's size.
"""

import re
from itertools import zip_longest

from zotero_fulltext.extract.body import SAME_SIZE_POINTS, Body
from zotero_fulltext.extract.forms import with_values_placed
from zotero_fulltext.extract.lines import CAPTION, Line, Page
from zotero_fulltext.extract.positions import (
    Piece,
    by_position,
    is_running,
    is_wide,
    lines_of,
    main_turn,
    reads_right_to_left,
)

# Such as `Results` or `2.1 Hats`.
_HEADING_START = re.compile(r"[\d. |]*[^\W\da-z][^\W\d]{2}")

# As a multiple of the leading.
_NEXT_LINE_STEPS = 1.15
_MIN_COLUMN_LINES = 3
_MIN_SMALL_PRINT_LINES = 10
_MAX_STACKS_COMPARED = 30
_MAX_HEADINGS_COMPARED = 20
_HEADING_MIN_SIZE_SHARE = 0.9
_HEADING_REACH_EMS = 3.5
_WIDEST_GAP_EMS = 5

_Stack = list[Line]
"""Wide lines of one size that are drawn down one column."""


def put_in_order(page: Page, pieces: list[Piece], body: Body) -> list[Piece]:
    """Return the page's lines and tables in reading order, and leave its own lines in that order too."""
    form = with_values_placed(pieces, body)
    if form:
        page.is_order_unknown = page.is_order_unknown or not form.is_sure
        pieces = form.pieces
    elif is_out_of_order(pieces, body):
        pieces = by_position(pieces, body)
    else:
        return pieces
    page.lines = [line for piece in pieces for line in lines_of(piece)]
    return pieces


def is_out_of_order(pieces: list[Piece], body: Body) -> bool:
    """Return whether the page's main text, or a heading over it, is drawn out of its turn."""
    turn = main_turn(pieces)
    lines = [piece for piece in pieces if isinstance(piece, Line) and piece.turn == turn]
    stacks = _main_stacks(lines, body)
    return _has_stack_out_of_turn(stacks, pieces, body) or _has_stray_heading(lines, stacks, body)


def _stacks(lines: list[Line]) -> list[_Stack]:
    stacks: list[_Stack] = []
    last = None
    for line in filter(is_wide, lines):
        if last and line.y > last.y and line.size == last.size and line.overlaps(last):
            stacks[-1].append(line)
        else:
            stacks.append([line])
        last = line
    return stacks


def _main_stacks(lines: list[Line], body: Body) -> list[_Stack]:
    """Return the stacks in the running text's type, or on a page without it in the size of the longest."""
    stacks = _stacks(lines)
    main = [stack for stack in stacks if body.sets(stack[0]) and any(line.font == body.font for line in stack)]
    if not main and any(len(stack) >= _MIN_SMALL_PRINT_LINES for stack in stacks):
        size = max(stacks, key=len)[0].size
        main = [stack for stack in stacks if stack[0].size == size]
    return [stack for stack in main if not CAPTION.match(stack[0].text)]


def _has_stack_out_of_turn(stacks: list[_Stack], pieces: list[Piece], body: Body) -> bool:
    """Return whether a stack stands above one that is drawn before it, or in an earlier column beside it."""
    moves_left = []
    for i, later in enumerate(stacks):
        top = later[0]
        for earlier in stacks[max(i - _MAX_STACKS_COMPARED, 0) : i]:
            bottom = earlier[-1]
            if abs(bottom.size - top.size) > SAME_SIZE_POINTS:
                continue
            if top.overlaps(bottom):
                if top.y < bottom.y - top.size / 2:
                    return True
            elif _is_beside(later, bottom, body):
                moves_left.append(top.x0 < bottom.x0)
    if not moves_left:
        return False
    if reads_right_to_left(pieces):
        return not all(moves_left)
    return any(moves_left)


def _is_beside(stack: _Stack, bottom: Line, body: Body) -> bool:
    """Return whether a column of text begins no lower than the end of another, or runs on a line further down.

    Lower than that begins the next row of a table, or the next section of the page.
    """
    top = stack[0]
    if top.y < bottom.y + top.size / 2:
        return len(stack) >= _MIN_COLUMN_LINES or any(map(is_running, stack))
    return top.y < bottom.y + _NEXT_LINE_STEPS * body.leading * top.size and is_running(top)


def _has_stray_heading(lines: list[Line], stacks: list[_Stack], body: Body) -> bool:
    """Return whether a line like a heading stands right over main text, but is drawn apart from it."""
    min_size = _HEADING_MIN_SIZE_SHARE * body.size
    strays = []
    for line, following in zip_longest(lines, lines[1:]):
        if (line.font != body.font or line.size > body.size + 1) and line.size >= min_size:
            is_followed = following and (_stands_over(line, following) or _is_more_of_line(line, following))
            if not is_followed and not line.mixed and _HEADING_START.match(line.text):
                strays.append(line)
    for heading in strays[:_MAX_HEADINGS_COMPARED]:
        for stack in stacks:
            if any(line.font != heading.font and _stands_over(heading, line) for line in stack):
                return True
    return False


def _is_more_of_line(heading: Line, line: Line) -> bool:
    return abs(line.y - heading.y) < heading.size and heading.x0 < line.x0 < heading.x1 + _WIDEST_GAP_EMS * line.size


def _stands_over(heading: Line, line: Line) -> bool:
    return 0 < line.y - heading.y < _HEADING_REACH_EMS * heading.size and line.overlaps(heading)
