"""The cells of a table: what their text says about their place, and where their edges are."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from zotero_fulltext.extract.lines import MARKUP, Line

Cell = list[Line]
Row = list[Cell]
Step = tuple[Cell, Cell]
"""Two cells that were drawn one after the other, side by side."""
Extent = tuple[float, float]
"""A left and a right edge."""

SAME_BASELINE_EMS = 0.4
SAME_SIZE_POINTS = 0.3
OTHER_SIZE_POINTS = 0.6
"""Type that differs by more than this from a table's is no part of it."""
CONTINUATION_SIGNS = "([±"
"""A line that starts with one of these adds to the line above, as an interval does to its estimate."""

_REMEMBERED_TEXTS = 1024  # Several rules ask about each cell of a table.
_MAX_VALUE_CHARS = 31
_MIN_VALUES_SHARE = 0.1
_MIN_RULE_CHARS = 21
_VALUE = re.compile(r"[-−–+<>≤≥±~(\[$€£ ]*[.·]?\d")
_NUMBER = re.compile(r"[-−–+<>≤≥]? ?[.·]?\d(?:[.,·]?\d)*")
_NOTE_MARKS = re.compile(r"<sup>.*?</sup>|[*†‡§]")
_TWO_LETTERS = re.compile(r"[^\W\d].*[^\W\d]")
_SPACES_AND_HYPHENS = re.compile(r"[\s\xad-]")
_OPEN_END = re.compile(
    r"""
    (?: [-‐–−\xad,;/±=&(+×]                              # `12.5 ±`
      | \b(?:and|or|of|to|in|with|for|the|by|at|per)     # `Change in`
    )$
    """,
    re.VERBOSE,
)
_LIST_MARKER = re.compile(r"[^\w\s%]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]")
_JOINS_RIGHT = re.compile(r"(?:[±=<>≤≥×,;:]|\b(?:to|vs\.))$")
_JOINS_LEFT = re.compile(r"[(\[±=×]|to ")
_BASELINE = attrgetter("y")
_LEFT_EDGE = attrgetter("x0")
_OPEN_END_CHARS = 6  # More than the longest of those words.


def is_value(line: Line) -> bool:
    """Return whether the line is short and starts with a number, perhaps after a sign or a bracket."""
    text = line.text
    if len(text) > _MAX_VALUE_CHARS or text[0].isalpha():
        return False
    return text[0].isdecimal() or _VALUE.match(text) is not None


def has_many_values(lines: list[Line]) -> bool:
    """Return whether more of the lines are values than among references or justified prose."""
    return sum(map(is_value, lines)) >= _MIN_VALUES_SHARE * len(lines)


def is_rule(line: Line) -> bool:
    """Return whether the line is a rule between rows, set as a run of dots or dashes."""
    return len(line.text) >= _MIN_RULE_CHARS and not line.text.strip(". _-–—─")


def is_number(cell: Cell) -> bool:
    """Return whether the cell holds figures without words: `12 (40%)`, but not `95% CI` or `12 months`."""
    if not cell or not is_value(cell[0]):
        return False
    return _has_no_words(cell[0].text)


@lru_cache(maxsize=_REMEMBERED_TEXTS)
def _has_no_words(text: str) -> bool:
    return not _TWO_LETTERS.search(_NOTE_MARKS.sub("", text).replace(" to ", ""))


def shape(text: str) -> str:
    """Return the text with each number as 0, so that `12 (4.5)` and `−3.1 (10)*` are the same."""
    unmarked = _NOTE_MARKS.sub("", text)
    return _NUMBER.sub("0", unmarked).replace(" ", "")


def is_unfinished(line: Line) -> bool:
    """Return whether the line leaves a bracket open, or ends in a sign or a word that needs something after it."""
    text = line.text
    if len(text) <= 1:
        return False
    opened = text.count("(") + text.count("[")
    closed = text.count(")") + text.count("]")
    return opened > closed or _OPEN_END.search(text[-_OPEN_END_CHARS:]) is not None


def reads_on(above: Line, line: Line) -> bool:
    """Return whether the wording shows that `line` continues the line above."""
    initial = line.text[0]
    return initial.islower() or initial in CONTINUATION_SIGNS or is_unfinished(above)


def is_list_marker(text: str) -> bool:
    """Return whether the text is a bullet, or a number or letter that counts an item, as `3.` or `(a)` does."""
    return _LIST_MARKER.fullmatch(text) is not None


def is_one_phrase(left: str, right: str) -> bool:
    """Return whether two texts side by side belong together, as `12.5` and `± 3` or `(1.2,` and `3.4)` do."""
    is_bracket_open = left.count("(") + left.count("[") > left.count(")") + left.count("]")
    if left.endswith(")") and right.startswith("("):
        return is_bracket_open
    return is_bracket_open or _JOINS_RIGHT.search(left) is not None or _JOINS_LEFT.match(right) is not None


def text_of(cell: Cell) -> str:
    """Return the cell's text in a form that is the same however the cell is wrapped."""
    text = MARKUP.sub("", "".join(line.text for line in cell))
    return _SPACES_AND_HYPHENS.sub("", text).casefold()


def filled_count(cells: Sequence[Cell]) -> int:
    """Return how many of the cells are not empty."""
    return len(cells) - cells.count([])


def is_all_bold(cells: Sequence[Cell]) -> bool:
    """Return whether every cell that is not empty starts in bold."""
    return all(cell[0].bold for cell in cells if cell)


def left_of(cell: Cell) -> float:
    """Return the left edge of the lines."""
    if len(cell) == 1:
        return cell[0].x0
    return min([line.x0 for line in cell])


def right_of(cell: Cell) -> float:
    """Return the right edge of the lines."""
    if len(cell) == 1:
        return cell[0].x1
    return max([line.x1 for line in cell])


def baselines(lines: list[Line]) -> list[list[Line]]:
    """Group the lines into levels, each on one baseline: from the top down, and each from left to right."""
    levels: list[list[Line]] = []
    level: list[Line] = []
    height = -math.inf
    for line in sorted(lines, key=_BASELINE):
        if line.y - height < SAME_BASELINE_EMS * line.size:
            level.append(line)
        else:
            level = [line]
            levels.append(level)
            height = line.y
    for level in levels:
        level.sort(key=_LEFT_EDGE)
    return levels


def extents(rows: list[Row]) -> list[Extent | None]:
    """Return where each column's text begins and ends, leaving out cells that reach into the next column."""
    columns = list(zip(*rows, strict=True))
    from_the_right: list[Extent | None] = []
    next_column_start = math.inf
    for column in reversed(columns):
        spans = [(left_of(cell), right_of(cell)) for cell in column if cell]
        if not spans:
            from_the_right.append(None)
            continue
        contained = [(left, right) for left, right in spans if right < next_column_start]
        if contained:
            spans = contained
        lefts = sorted(left for left, _ in spans)
        rightmost = max(right for _, right in spans)
        from_the_right.append((lefts[0], rightmost))
        next_column_start = lefts[len(lefts) // 2]
    return from_the_right[::-1]
