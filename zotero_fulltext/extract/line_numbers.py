"""Find the line numbers of a manuscript: on every line or every fifth, on either side or between the columns."""

from collections import Counter
from itertools import pairwise

from zotero_fulltext.extract.lines import Line, Page

_MAX_DIGITS = 5
_MAX_FIRST_NUMBER = 199
_MIN_NUMBERED_PAGES = 2
_MIN_NUMBERED_PAGE_SHARE = 0.25
_MAX_DRIFT_POINTS = 6

_STEPS = (1, 5, 10)
_MIN_NUMBERS = 3
_MIN_EVEN_STEP_SHARE = 0.85
_MIN_COUNTED_LINES = 10
_LEVEL_POINTS = 2
_MAX_LINES_ACROSS_MARGIN = 4

# Shares of the page's width.
_MARGIN_SHARE = 0.15
_RIGHT_SIDE_SHARE = 0.75
_BESIDE_SHARE = 0.2
_SENTENCE_WIDTH_SHARE = 0.2
_PROSE_WIDTH_SHARE = 0.3

# What may stand beside the numbers, for each line that they count: where only some lines are numbered,
_SPARSE_MIN_PROSE = 0.5
_SPARSE_MAX_ROWS = 1.5
# and where all are.
_DENSE_MAX_ROWS = 1.15
_DENSE_MAX_LINES = 2.5
_SPARE_ROWS = 2
_MIN_PROSE_LINES = 3
_MIN_EVEN_SPACING_SHARE = 0.3

_Column = list[Line]
"""Numbers of one size that stand under each other, from the top down."""
_Place = tuple[int, float, str]
"""The right edge, size and font of a number."""


def line_numbers(pages: list[Page]) -> list[list[Line]]:
    """Return the line numbers of each page. They are all empty unless the paper is a numbered manuscript."""
    columns_by_page = [_number_columns(page) for page in pages]
    counting: list[_Column] = []
    for page, columns in zip(pages, columns_by_page, strict=True):
        counting += [column for column in columns if _counts_lines(column, page)]
    if not _is_numbered_manuscript(counting, len(pages)):
        return [[] for _ in pages]

    places = {(round(line.x1), line.size, line.font) for column in counting for line in column}
    numbers_by_page = []
    for page, columns in zip(pages, columns_by_page, strict=True):
        numbers: list[Line] = []
        for column in columns:
            # In the margin it is enough to stand where the others do, as on a page with too few lines to tell.
            if _is_at_one_of(places, column[-1]) and (_is_in_margin(column, page) or _counts_lines(column, page)):
                numbers += column
        numbers_by_page.append(numbers)
    return numbers_by_page


def _is_numbered_manuscript(counting: list[_Column], page_count: int) -> bool:
    """Return whether many pages are numbered, from near the start. A column of years is neither."""
    numbered_pages = {column[0].page for column in counting}
    if len(numbered_pages) < max(_MIN_NUMBERED_PAGES, _MIN_NUMBERED_PAGE_SHARE * page_count):
        return False
    return int(counting[0][0].text) <= _MAX_FIRST_NUMBER


def _is_at_one_of(places: set[_Place], line: Line) -> bool:
    shifts = range(-_MAX_DRIFT_POINTS, _MAX_DRIFT_POINTS + 1)
    return any((round(line.x1) + shift, line.size, line.font) in places for shift in shifts)


def _number_columns(page: Page) -> list[_Column]:
    numbers = [line for line in page.lines if line.text.isdecimal() and len(line.text) <= _MAX_DIGITS and not line.turn]
    numbers.sort(key=lambda line: (line.size, line.x0))
    columns: list[_Column] = []
    previous = None
    for line in numbers:
        if previous and line.size == previous.size and line.overlaps(previous):
            columns[-1].append(line)
        else:
            columns.append([line])
        previous = line
    return [sorted(column, key=lambda line: line.y) for column in columns]


def _is_in_margin(column: _Column, page: Page) -> bool:
    last = column[-1]
    return last.x1 < _MARGIN_SHARE * page.width or last.x0 > (1 - _MARGIN_SHARE) * page.width


def _counts_lines(column: _Column, page: Page) -> bool:
    """Return whether the numbers rise evenly, stand clear of all else, and keep pace with the prose beside them."""
    if len(column) < _MIN_NUMBERS:
        return False
    values = [int(line.text) for line in column]
    steps = Counter(later - earlier for earlier, later in pairwise(values))
    step, even_steps = steps.most_common(1)[0]
    if step not in _STEPS or values[1] % step:
        return False
    counted = even_steps * step + 1
    if even_steps < _MIN_EVEN_STEP_SHARE * steps.total() or counted < _MIN_COUNTED_LINES:
        return False

    text = _TextAlongside(column, page)
    is_in_margin = _is_in_margin(column, page)
    allowed_across = _MAX_LINES_ACROSS_MARGIN if is_in_margin else 0
    if text.count_across() > allowed_across:
        return False
    if step > 1:
        return text.count_prose() >= _SPARSE_MIN_PROSE * counted and text.count_rows() < _SPARSE_MAX_ROWS * counted
    if not is_in_margin and text.count_prose() <= even_steps / 2:
        return False
    return _numbers_every_line(column, text, counted)


def _numbers_every_line(column: _Column, text: "_TextAlongside", counted: int) -> bool:
    """Return whether numbers that rise by one belong to the lines of prose, and not to a list or a table."""
    if text.is_list() or text.count_prose() < _MIN_PROSE_LINES:
        return False
    if len(text.level) >= _DENSE_MAX_LINES * counted:
        return False
    # The numbers of a reference list or of a table's rows skip the lines on which an entry runs over.
    if text.count_rows() >= _DENSE_MAX_ROWS * counted + _SPARE_ROWS:
        return False
    spacings = Counter(round(below.y - above.y) for above, below in pairwise(column))
    return max(spacings.values()) > _MIN_EVEN_SPACING_SHARE * len(column)


class _TextAlongside:
    """The text of a page that is level with a column of numbers."""

    def __init__(self, column: _Column, page: Page) -> None:
        self._page_width = page.width
        self._left = min(line.x0 for line in column)
        self._right = max(line.x1 for line in column)
        top = column[0].y - _LEVEL_POINTS
        bottom = column[-1].y + _LEVEL_POINTS
        self.level = [line for line in page.lines if top < line.y < bottom and not (line.turn or line.text.isdecimal())]
        reach = _BESIDE_SHARE * page.width
        self._beside = [line for line in self.level if line.x0 < self._right + reach and self._left - reach < line.x1]

    def count_across(self) -> int:
        """Count the lines that run across the column."""
        return sum(line.x0 < self._right and self._left < line.x1 for line in self.level)

    def count_prose(self) -> int:
        """Count the wide lines beside the column."""
        return sum(line.width > _PROSE_WIDTH_SHARE * self._page_width for line in self._beside)

    def count_rows(self) -> int:
        """Count the baselines on the side that the column numbers: its right, unless it is at the page's right."""
        if self._left < _RIGHT_SIDE_SHARE * self._page_width:
            numbered = [line for line in self._beside if line.x0 > self._left]
        else:
            numbered = [line for line in self._beside if line.x0 <= self._left]
        return len({round(line.y) for line in numbered})

    def is_list(self) -> bool:
        """Return whether each line is a sentence, as numbered questions are. A manuscript's sentences run on."""
        wide = [line for line in self._beside if line.width > _SENTENCE_WIDTH_SHARE * self._page_width]
        return all(line.text[0].isupper() and line.text[-1] in ".?" for line in wide)
