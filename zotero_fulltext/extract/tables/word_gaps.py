"""Cut the lines of a table at the gaps between their words that are gutters, by the exact places of the words."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

from zotero_fulltext.extract.artwork import Artwork, Word
from zotero_fulltext.extract.lines import MARKUP, Line
from zotero_fulltext.extract.tables.cells import Extent, baselines, is_list_marker, is_one_phrase
from zotero_fulltext.extract.tables.gridlines import Gridlines

_LETTER_MIDDLE_EMS = 0.35  # Above the baseline.
_ON_LINE_EMS = 0.55
_USUAL_SPACE_EMS = 0.28
_WIDE = 1.2  # Times a space. Those of bold type are up to 1.15 times as wide.
_CLEARLY_WIDE = 1.4
_ALIKE_EMS = 0.05
_MIN_JUSTIFIED_SPACES = 3
_MIN_SPACES_OF_PROSE = 4
_DOUBLE_SPACE_EMS = 0.03  # Two spaces that are typed in a row may take this much more than their width.
_GAPS_PER_CUT = 1.5  # A gutter is open in this many rows for each line that it cuts through.
# These hold where the gutter is shown mostly by other gaps between words.
_MIN_ROWS_ALONE = 3
_GAPS_PER_CUT_ALONE = 2.5
_PLACES_IN_GAP = (0.5, 0.15, 0.85)  # As shares of its width.
_MAX_LINES = 3000
# A word in lower case, a sign or a bracket, but not `(n = 54)`, which is often the second line of a heading.
_STARTS_NO_CELL = re.compile(r"[a-z]{2}|\((?![nN] ?=)|[=±]")
_ENDS_NUMBER = re.compile(r"\d[%)\]*†‡]*$")
_STARTS_NUMBER = re.compile(r"[-−–+<>]?[.·]?\d")
_SPACE = re.compile(" ")


class _Gap(NamedTuple):
    """The room between two words of a line."""

    line: Line
    position: int
    """Of the space in the line's text."""
    left: float
    right: float

    @property
    def ems(self) -> float:
        return (self.right - self.left) / self.line.size

    @property
    def halves(self) -> tuple[str, str]:
        """The line's text before the gap and after it."""
        return self.line.text[: self.position], self.line.text[self.position + 1 :]

    @property
    def follows_count(self) -> bool:
        """Whether the line has only a whole number before it, and a letter after it."""
        before, after = self.halves
        return before.isdecimal() and after[:1].isalpha()

    @property
    def parts_numbers(self) -> bool:
        before, after = self.halves
        return bool(_ENDS_NUMBER.search(before) and _STARTS_NUMBER.match(after))


def cut_at_gutters(lines: list[Line], gridlines: Gridlines, artwork: Artwork) -> dict[int, list[Line]]:
    """Return the cells of each line that runs across a gutter, by the line's `id`. The lines all have one turn.

    A gap is a gutter if an upright rule passes through it, or if it is wider than a space and goes on in other rows.
    """
    if len(lines) > _MAX_LINES:
        return {}
    gaps = _word_gaps(lines, artwork)
    space = _space_ems(gaps)
    wide = []
    for _, gaps_of_line in groupby(gaps, key=lambda gap: id(gap.line)):
        wide += _wide_gaps(list(gaps_of_line), space)
    channels = _Channels(lines, wide)
    cuts = {id(gap) for gap in wide if channels.is_gutter(gap, is_clear=gap.ems > _CLEARLY_WIDE * space)}
    cuts_by_line: dict[int, list[_Gap]] = {}
    for gap in gaps:
        if id(gap) in cuts or any(gap.left < x < gap.right for x in gridlines.uprights_at(gap.line)):
            cuts_by_line.setdefault(id(gap.line), []).append(gap)
    return {line_id: _pieces(line_cuts) for line_id, line_cuts in cuts_by_line.items()}


def _word_gaps(lines: list[Line], artwork: Artwork) -> list[_Gap]:
    """Return the gaps in the lines, each line's from left to right."""
    words = [Word(word.text, word.box.turned(lines[0].turn)) for word in artwork.words]
    words.sort(key=_height)
    heights = [_height(word) for word in words]
    gaps = []
    for line in lines:
        if " " not in line.text or not line.size:
            continue
        middle = line.y - _LETTER_MIDDLE_EMS * line.size
        slack = _ON_LINE_EMS * line.size
        level = words[bisect_left(heights, middle - slack) : bisect_right(heights, middle + slack)]
        own = [word for word in level if line.x0 < (word.box.x0 + word.box.x1) / 2 < line.x1]
        gaps += _gaps_between(sorted(own, key=lambda word: word.box.x0), line)
    return gaps


def _height(word: Word) -> float:
    return (word.box.y0 + word.box.y1) / 2


def _gaps_between(words: list[Word], line: Line) -> list[_Gap]:
    """Pair the gaps between a line's words with the spaces of its text, which has been repaired and marked up."""
    spaces = [match.start() for match in _SPACE.finditer(line.text)]
    neighbours = list(pairwise(words))
    if len(spaces) == len(neighbours):
        pairs = zip(spaces, neighbours, strict=True)
        return [_Gap(line, index, word.box.x1, following.box.x0) for index, (word, following) in pairs]

    if _ink_length(line.text) != sum(_ink_length(word.text) for word in words):
        return []
    space_after = {_ink_length(line.text[:index]): index for index in spaces}
    gaps = []
    length = 0
    for word, following in neighbours:
        length += _ink_length(word.text)
        if length in space_after:
            gaps.append(_Gap(line, space_after.pop(length), word.box.x1, following.box.x0))
    return gaps


def _ink_length(text: str) -> int:
    return len("".join(MARKUP.sub("", text).split()))


def _space_ems(gaps: list[_Gap]) -> float:
    """Return the usual width of those gaps that are surely spaces."""
    before_no_cell = [gap for gap in gaps if _STARTS_NO_CELL.match(gap.line.text, gap.position + 1)]
    widths = [gap.ems for gap in before_no_cell if not gap.follows_count]
    return median_low(widths) if widths else _USUAL_SPACE_EMS


def _wide_gaps(gaps: list[_Gap], space: float) -> list[_Gap]:
    """Return the gaps of one line that are wider than its spaces. Those of a justified line are all alike."""
    usual = median_low([gap.ems for gap in gaps])
    alike = [gap for gap in gaps if abs(gap.ems - usual) < _ALIKE_EMS]
    has_plain_space = any(_STARTS_NO_CELL.match(gap.line.text, gap.position + 1) for gap in alike)
    is_prose = len(alike) >= _MIN_SPACES_OF_PROSE and not any(gap.parts_numbers for gap in alike)
    if len(alike) >= _MIN_JUSTIFIED_SPACES and (has_plain_space or is_prose):
        space = max(space, usual)
    return [gap for gap in gaps if gap.ems > _WIDE * space and _may_part_cells(gap, space)]


def _may_part_cells(gap: _Gap, space: float) -> bool:
    """Return whether the gap is none of those that are often widened inside a cell."""
    before, after = gap.halves
    if _STARTS_NO_CELL.match(after) and not gap.follows_count and gap.ems < 2 * space + _DOUBLE_SPACE_EMS:
        return False
    return not is_list_marker(before) and not is_one_phrase(before, after)


class _Channels:
    """How many of a table's baselines are open at a place, and how many have ink there."""

    def __init__(self, lines: list[Line], wide: list[_Gap]) -> None:
        levels = baselines(lines)
        between = [(line.x1, following.x0) for level in levels for line, following in pairwise(level)]
        in_rows = [line for level in levels if len(level) > 1 for line in level]
        cut_ids = {id(gap.line) for gap in wide}
        alone = [level[0] for level in levels if len(level) == 1 and id(level[0]) in cut_ids]
        self._labels_end = min(line.x1 for line in lines)
        self._between_lines = _Stretches(between)
        self._between_words = _Stretches([(gap.left, gap.right) for gap in wide])
        self._lines = _Stretches([(line.x0, line.x1) for line in in_rows + alone])

    def is_gutter(self, gap: _Gap, *, is_clear: bool) -> bool:
        """Return whether the gap goes on through most rows. One that `is_clear` may do so by other gaps like it."""
        _, after = gap.halves
        may_stand_alone = is_clear and not _STARTS_NO_CELL.match(after)
        for share in _PLACES_IN_GAP:
            x = gap.left + share * (gap.right - gap.left)
            between_lines = self._between_lines.count_at(x)
            between_words = self._between_words.count_at(x)
            open_rows = between_lines + between_words
            cut = self._lines.count_at(x) - between_words
            is_after_number = gap.parts_numbers or (is_clear and gap.follows_count and gap.line.x0 > self._labels_end)
            if is_after_number and open_rows >= _MIN_ROWS_ALONE and open_rows > cut:
                return True
            # The room after a short cell is open too. Words must reach a column that starts in another row.
            if not self._lines.has_start_in(x, gap.line.x1):
                continue
            if between_lines > max(_GAPS_PER_CUT * cut, 1):
                return True
            if may_stand_alone and open_rows >= max(_MIN_ROWS_ALONE, _GAPS_PER_CUT_ALONE * cut):
                return True
        return False


class _Stretches:
    """Counts the extents that hold a place."""

    def __init__(self, extents: list[Extent]) -> None:
        self._starts = sorted(left for left, right in extents if left < right)
        self._ends = sorted(right for left, right in extents if left < right)

    def has_start_in(self, left: float, right: float) -> bool:
        return bisect_left(self._starts, left) < bisect_left(self._starts, right)

    def count_at(self, x: float) -> int:
        return bisect_left(self._starts, x) - bisect_left(self._ends, x)


def _pieces(cuts: list[_Gap]) -> list[Line]:
    """Return the parts of a line between its cuts. A raised or lowered part is never cut."""
    line = cuts[0].line
    pieces = []
    start = 0
    left = line.x0
    for cut in cuts:
        text = line.text[start : cut.position].strip()
        if text and text.count("<su") == text.count("</su"):
            pieces.append(replace(line, text=text, x0=left, x1=cut.left))
            start = cut.position + 1
            left = cut.right
    return [*pieces, replace(line, text=line.text[start:].strip(), x0=left)]
