"""Order the pieces of a page by where they stand: column by column, and from the top down.

The page is cut at a gutter, and at whatever crosses that gutter, and then each part in the same way.
An em is the font's size.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import floor
from statistics import mode

from zotero_fulltext.extract.body import Body
from zotero_fulltext.extract.lines import CAPTION, RIGHT_TO_LEFT, Line
from zotero_fulltext.extract.tables import Table

Piece = Line | Table

_WORD = re.compile(r"[^\W\d]{4}")

_WIDE_LINE_EMS = 10
_SAME_ROW_EMS = 0.5
_SCRIPT_SHIFT_EMS = 0.9
_WORD_GAP_EMS = 0.75
_FORMULA_GAP_EMS = 2
_FORMULA_STEP_EMS = 2
# As a multiple of the leading. A longer step leaves room for a line that is drawn at another time.
_NEXT_LINE_STEPS = 1.5
_TITLE_SIZE_RATIO = 1.5
_DROP_CAPITAL_SIZE_RATIO = 1.8
# Fewer wide lines, none of them within a sentence, may be headings in the margin.
_MIN_COLUMN_LINES = 4
_SIDEBAR_WIDTH_SHARE = 0.7
_MAX_GUTTERS_TRIED = 6
_MAX_CUTS_DEEP = 5


@dataclass(slots=True)
class _Unit:
    """Pieces that keep the order in which they are drawn. On a right-to-left page, `x` is mirrored."""

    pieces: list[Piece]
    x0: float
    x1: float
    y: float
    """The baseline of the first piece."""
    bottom: float
    """The lowest baseline."""
    size: float
    wide_lines: int
    is_column: bool
    """Whether it shows by itself that it stands in a column, as a table, a caption or a line of prose does."""
    is_title: bool

    def add(self, other: "_Unit") -> None:
        self.pieces += other.pieces
        self.x0 = min(self.x0, other.x0)
        self.x1 = max(self.x1, other.x1)
        self.bottom = max(self.bottom, other.bottom)
        self.wide_lines += other.wide_lines
        self.is_column = self.is_column or other.is_column


_Parts = list[list[_Unit]]


def by_position(pieces: list[Piece], body: Body) -> list[Piece]:
    """Return the pieces in the order in which a reader takes them. Those turned against the rest come last."""
    turn = main_turn(pieces)
    upright = [piece for piece in pieces if lines_of(piece)[0].turn == turn]
    turned = [piece for piece in pieces if lines_of(piece)[0].turn != turn]
    units = _units(upright, body)
    if reads_right_to_left(upright):
        units = [replace(unit, x0=-unit.x1, x1=-unit.x0) for unit in units]
    units.sort(key=lambda unit: unit.y)
    return [piece for unit in _ordered(units, _MAX_CUTS_DEEP) for piece in unit.pieces] + turned


def main_turn(pieces: list[Piece]) -> int:
    """Return the way in which most of the lines outside tables are turned."""
    turns = Counter([piece.turn for piece in pieces if isinstance(piece, Line)])
    return max(turns, key=turns.__getitem__, default=0)


def reads_right_to_left(pieces: list[Piece]) -> bool:
    """Return whether most of the text is in lines of a script that is written from the right."""
    texts = [piece.text for piece in pieces if isinstance(piece, Line)]
    right_to_left = [text for text in texts if not text.isascii() and RIGHT_TO_LEFT.search(text)]
    return 2 * sum(map(len, right_to_left)) > sum(map(len, texts))


def is_wide(line: Line) -> bool:
    """Return whether the line is as wide as a narrow column."""
    return line.x1 - line.x0 > _WIDE_LINE_EMS * line.size


def is_running(line: Line) -> bool:
    """Return whether the line is wide and begins with no capital, as one within a sentence does."""
    first = line.text[0]
    return first.isalpha() and not first.isupper() and is_wide(line)


def has_word(line: Line) -> bool:
    """Return whether the line has four letters in a row, which a formula seldom has."""
    return bool(_WORD.search(line.text))


def lines_of(piece: Piece) -> list[Line]:
    """Return the lines of a table, or a line by itself."""
    if isinstance(piece, Line):
        return [piece]
    return [line for row in piece.rows for cell in row for line in cell]


def _units(pieces: list[Piece], body: Body) -> list[_Unit]:
    """Cut the drawn order wherever it jumps."""
    units: list[_Unit] = []
    previous = None
    body = replace(body, leading=min(body.leading, _leading_by_position(pieces, body)))
    for piece in pieces:
        unit = _unit(piece, body)
        if isinstance(previous, Line) and isinstance(piece, Line) and _carries_on(units[-1], previous, piece, body):
            units[-1].add(unit)
        else:
            units.append(unit)
        previous = piece
    return units


def _leading_by_position(pieces: list[Piece], body: Body) -> float:
    """Return the commonest step between lines that are flush left. The order of drawing may have skipped lines."""
    starts = sorted((round(line.x0), line.y) for line in pieces if isinstance(line, Line) and body.sets(line))
    steps = [round((y - above) / body.size, 1) for (x_above, above), (x, y) in pairwise(starts) if x == x_above]
    return mode([step for step in steps if step >= 1] or [body.leading])


def _unit(piece: Piece, body: Body) -> _Unit:
    lines = lines_of(piece)
    first = lines[0]
    is_float = isinstance(piece, Table) or bool(CAPTION.match(first.text))
    return _Unit(
        [piece],
        x0=min(line.x0 for line in lines),
        x1=max(line.x1 for line in lines),
        y=first.y,
        bottom=max(line.y for line in lines),
        size=first.size,
        wide_lines=int(is_float or is_wide(first)),
        is_column=is_float or is_running(first),
        is_title=first.size > _TITLE_SIZE_RATIO * body.size and is_wide(first),
    )


def _carries_on(unit: _Unit, last: Line, line: Line, body: Body) -> bool:
    """Return whether a line is more of the line, formula or paragraph that is drawn just before it."""
    em = max(line.size, last.size, 1)
    step = (line.y - last.y) / em
    gap = max(line.x0 - unit.x1, unit.x0 - line.x1) / em
    if len(last.text) == 1 and last.text.isupper() and last.size > _DROP_CAPITAL_SIZE_RATIO * line.size:
        return gap < _WORD_GAP_EMS and -1 < step < _SAME_ROW_EMS
    if abs(step) < _SCRIPT_SHIFT_EMS:
        return _is_more_of_row(unit, last, line, gap)
    if not has_word(line) or not has_word(last):
        return gap < _WORD_GAP_EMS and abs(step) < _FORMULA_STEP_EMS and not line.text.endswith(".")
    return line.overlaps(last) and 0 < step < _NEXT_LINE_STEPS * body.leading and abs(line.size - last.size) < 1


def _is_more_of_row(unit: _Unit, last: Line, line: Line, gap: float) -> bool:
    """Return whether a line is close to the one that it is level with. `gap` is its distance from the unit, in ems."""
    # Beside a wide line, more than a space may be a gutter.
    if is_wide(last) or is_wide(line):
        return max(line.x0 - last.x1, last.x0 - line.x1) < _WORD_GAP_EMS * min(line.size, last.size)
    return gap < (_WORD_GAP_EMS if unit.wide_lines else _FORMULA_GAP_EMS)


def _ordered(units: list[_Unit], cuts_left: int) -> list[_Unit]:
    """Return in reading order the units that are sorted from the top down."""
    parts = _cut_at_best_gutter(units) if cuts_left else []
    if not parts:
        return _row_by_row(units)
    return [unit for part in parts for unit in _ordered(part, cuts_left - 1)]


def _cut_at_best_gutter(units: list[_Unit]) -> _Parts:
    """Return the parts in reading order, cut at the gutter that the fewest units cross. Without one there are none."""
    wide = [unit for unit in units if unit.wide_lines]
    starts: Counter[int] = Counter()
    for unit in wide:
        starts[floor(unit.x0)] += unit.wide_lines
    gutters = []
    for right, _ in starts.most_common(_MAX_GUTTERS_TRIED):
        ends = [unit.x1 for unit in wide if unit.x1 < right]
        if ends:
            left = max(ends)
            crossings = sum(unit.wide_lines for unit in wide if unit.x0 < left and unit.x1 > right)
            gutters.append((crossings, left, right))
    for _, left, right in sorted(gutters):
        parts = _cut(units, left, right)
        if len(parts) > 1:
            return parts
    return []


def _cut(units: list[_Unit], left: float, right: float) -> _Parts:
    """Return the columns on either side of this gutter, and what stands across the page between them."""
    parts: _Parts = []
    across: list[_Unit] = []

    def is_crossed(band: list[_Unit]) -> bool:
        # A title heads all the columns under it, though it may not reach over them.
        return all(unit.is_title for unit in band) or any(unit.x0 < left and unit.x1 > right for unit in band)

    for is_across, bands in groupby(_bands(units), key=is_crossed):
        band = [unit for level in bands for unit in level]
        first = [unit for unit in band if unit.x0 < left]
        second = [unit for unit in band if unit.x0 >= left]
        if not is_across and _are_columns(first, second):
            columns = [second, first] if _is_sidebar(first, second) else [first, second]
            parts += [across, *columns]
            across = []
        else:
            across += band
    parts.append(across)
    return [part for part in parts if part]


def _bands(units: list[_Unit]) -> _Parts:
    """Return the units in groups, from the top down, with a gap right across the page between two groups."""
    bands: _Parts = []
    bottom = 0.0
    for unit in units:
        if bands and unit.y - _SAME_ROW_EMS * unit.size < bottom:
            bands[-1].append(unit)
            bottom = max(bottom, unit.bottom)
        else:
            bands.append([unit])
            bottom = unit.bottom
    return bands


def _is_sidebar(first: list[_Unit], second: list[_Unit]) -> bool:
    """Return whether the first of two columns is much narrower, and in smaller type. It is then read last."""
    if _width(first) >= _SIDEBAR_WIDTH_SHARE * _width(second):
        return False
    return _commonest_size(first) < _commonest_size(second)


def _width(units: list[_Unit]) -> float:
    return max(unit.x1 - unit.x0 for unit in units)


def _commonest_size(units: list[_Unit]) -> float:
    return mode([unit.size for unit in units for _ in unit.pieces])


def _are_columns(first: list[_Unit], second: list[_Unit]) -> bool:
    """Return whether two sides are read one after the other, and not across as a label and its text are."""
    if not second:
        return False
    if sum(unit.wide_lines for unit in first) >= _MIN_COLUMN_LINES:
        return True
    return any(unit.is_column for unit in first) and any(unit.wide_lines for unit in second)


def _row_by_row(units: list[_Unit]) -> list[_Unit]:
    rows: _Parts = []
    for unit in units:
        if rows and unit.y - rows[-1][0].y < _SAME_ROW_EMS * unit.size:
            rows[-1].append(unit)
        else:
            rows.append([unit])
    return [unit for row in rows for unit in sorted(row, key=lambda unit: unit.x0)]
