"""Part the tables or panels that stand one under the other, so that no value falls under another table's heading."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import pairwise

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.captioning import is_note, is_panel_title
from zotero_fulltext.extract.tables.cells import baselines, is_number
from zotero_fulltext.extract.tables.lookalikes import lines_up
from zotero_fulltext.extract.tables.ruling import Ruling

Level = list[Line]

# What stands for a value, or only says what kind of value follows. The headings above it still name the columns.
_NO_HEADING = re.compile(
    r"""
      n\.?/?[adrse]\.? | ref(?:\.|erence|erent)? | yes
    | \(?n\ ?=.*                                                                     # `n = 40`
    | (?: \W | \d | mean | median | sd | sem? | iqr | range | ci | to | no? )+       # `Mean (SD)` or `n (%)`
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MAX_HEADING_CHARS = 60
_HEADING_REACH_EMS = 1
_DATA_SHARE = 0.4  # With fewer rows of numbers, a row of words is nothing unusual.
_HEADER_LEVELS = 6
_COMPARED_ROWS = 8
_ROW_GAP_QUANTILE = 0.7
_BLANK_STRIP_RATIO = 1.3  # To the usual distance between two rows.
_MIN_EMPTY_BAND_EMS = 0.45  # The lines of a double rule are closer.


def stacked_starts(lines: list[Line], ruling: Ruling) -> list[int]:
    """Return the position of each line that begins a further table, with a header of its own."""
    if any(line.turn != lines[0].turn for line in lines):
        return []
    breaks = _Stack(baselines(lines), ruling).breaks()
    if not breaks:
        return []
    parts = [bisect_left(breaks, line.y) for line in lines]
    if parts != sorted(parts):
        return []  # Lines that are drawn across a break belong to one table.
    return [i for i, (before, part) in enumerate(pairwise(parts), 1) if part > before]


class _Stack:
    """The levels of what may be several tables. A row here is a level of several cells."""

    def __init__(self, levels: list[Level], ruling: Ruling) -> None:
        self._levels = levels
        self._ruling = ruling
        self._rows = [i for i, level in enumerate(levels) if len(level) > 1]

    @cached_property
    def _data(self) -> set[int]:
        return {i for i in self._rows if _is_data(self._levels[i])}

    @cached_property
    def _row_gap(self) -> float:
        gaps = sorted(map(self._gap_over, range(1, len(self._levels))))
        return gaps[int(_ROW_GAP_QUANTILE * len(gaps))]

    @cached_property
    def _are_rows_ruled(self) -> bool:
        bands_with_data = set(map(self._band, self._data))
        return 2 * len(bands_with_data) > len(self._data)

    def breaks(self) -> list[float]:
        """Return the heights at which one table ends and the next begins."""
        heights = []
        header = 0
        for number in range(2, len(self._rows) - 1):
            above = self._rows[number - 1]
            row = self._rows[number]
            if number - header < 2 or any(is_number([line]) for line in self._levels[row][1:]):
                continue
            if self._follows_end(header, number) or self._heads_numbers(header, number):
                heights.append(self._widest_gap(above, row))
                header = number
        return heights

    def _follows_end(self, header: int, number: int) -> bool:
        """Return whether a closing rule or a note ends the table above this row, and the row is unlike its body."""
        above = self._rows[number - 1]
        row = self._rows[number]
        if not self._has_note(above, row) and not self._has_empty_band(above, row):
            return False
        level = self._levels[row]
        first_header = self._levels[self._rows[header]]
        if [line.text for line in level] == [line.text for line in first_header]:
            return True
        earlier = [self._levels[i] for i in self._rows[max(header, number - _COMPARED_ROWS) : number]]
        return _has_other_columns(level, earlier) or (self._is_bold(above, row) and _names_columns(level[1:]))

    def _heads_numbers(self, header: int, number: int) -> bool:
        """Return whether the row is one of headings between rows of numbers, and is set off from those."""
        above = self._rows[number - 1]
        row = self._rows[number]
        end_of_header = self._rows[min(number + 2, len(self._rows) - 1)]
        is_between_rules = self._band(above) < self._band(row) < self._band(end_of_header)
        is_set_off = (
            self._is_bold(above, row)
            or any(is_panel_title(level[0]) for level in self._levels[above + 1 : row + 1])
            or self._has_note(above, row)
            or self._has_empty_band(above, row)
            or self._has_blank_strip(above, row)
            or (is_between_rules and not self._are_rows_ruled)
        )
        if not is_set_off or len(self._data) < _DATA_SHARE * len(self._rows):
            return False
        recent = self._rows[max(header, number - _HEADER_LEVELS) : number]
        data_below = [i for i in self._rows[number : number + _HEADER_LEVELS] if i in self._data]
        if self._data.isdisjoint(recent) or not data_below:
            return False
        return _stands_over_numbers(self._levels[row], self._levels[data_below[0]])

    def _is_bold(self, above: int, row: int) -> bool:
        return all(line.bold for line in self._levels[row]) and not self._levels[above][-1].bold

    def _has_note(self, above: int, row: int) -> bool:
        return any(is_note(level[0]) for level in self._levels[above + 1 : row])

    def _band(self, i: int) -> int:
        return self._ruling.band_of(self._levels[i][0])

    def _gap_over(self, i: int) -> float:
        return self._levels[i][0].y - self._levels[i - 1][0].y

    def _has_empty_band(self, above: int, row: int) -> bool:
        """Return whether the rule that closes one table is followed by the rule that opens the next."""
        for upper, lower in pairwise(range(above, row + 1)):
            borders = self._ruling.borders[self._band(upper) : self._band(lower)]
            if borders and borders[-1] - borders[0] > _MIN_EMPTY_BAND_EMS * self._levels[lower][0].size:
                return True
        return False

    def _has_blank_strip(self, above: int, row: int) -> bool:
        return max(map(self._gap_over, range(above + 1, row + 1))) > _BLANK_STRIP_RATIO * self._row_gap

    def _widest_gap(self, above: int, row: int) -> float:
        lower = max(range(above + 1, row + 1), key=self._gap_over)
        return self._levels[lower][0].y - self._gap_over(lower) / 2


def _is_data(level: Level) -> bool:
    """Return whether most cells after the first are numbers."""
    numbers = sum(is_number([line]) for line in level[1:])
    return 2 * numbers >= len(level) - 1


def _has_other_columns(level: Level, earlier: list[Level]) -> bool:
    """Return whether most of the level's cells after the first line up with no cell of the earlier rows."""
    cells = [line for row in earlier for line in row]
    aligned = sum(any(lines_up(line, cell) for cell in cells) for line in level[1:])
    return 2 * aligned < len(level) - 1


def _stands_over_numbers(level: Level, data: Level) -> bool:
    """Return whether the level has a heading over most of the numbers in a row of data."""
    headings = [line for line in level if line.x0 > data[0].x1]
    numbers = [line for line in data[1:] if is_number([line])]
    reach = _HEADING_REACH_EMS * data[0].size
    named = 0
    for number in numbers:
        named += any(line.x0 - reach < number.x1 and number.x0 < line.x1 + reach for line in headings)
    return 2 * named > len(numbers) and _names_columns(headings)


def _names_columns(headings: list[Line]) -> bool:
    """Return whether most of the lines are names, and different ones."""
    texts = [line.text for line in headings]
    if any(len(text) > _MAX_HEADING_CHARS for text in texts):
        return False
    names = {text for text in texts if not _NO_HEADING.fullmatch(text) and not text[0].islower()}
    return 2 * len(names) > len(texts)
