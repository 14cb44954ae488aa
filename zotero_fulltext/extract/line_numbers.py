"""Find the line numbers of a manuscript: on every line or every fifth, on either side or between the columns."""

from collections import Counter
from itertools import pairwise

from zotero_fulltext.extract.lines import Line, Page

_OUTER = 0.15


def line_numbers(pages: list[Page]) -> list[list[Line]]:
    """A manuscript numbers most of its pages, from near the start. A column of years does neither."""
    columns = [_number_columns(page) for page in pages]
    found = [(page, c) for page, own in zip(pages, columns, strict=True) for c in own if _counts_lines(c, page)]
    if len({page.number for page, _ in found}) < max(2, len(pages) / 4) or int(found[0][1][0].text) >= 200:
        return [[] for _ in pages]
    places = {(round(line.x1), line.size, line.font) for _, column in found for line in column}

    def belongs(column: list[Line], page: Page) -> bool:
        """Also on a page with too few lines to tell by itself."""
        line = column[-1]
        in_place = any((round(line.x1) + shift, line.size, line.font) in places for shift in range(-6, 7))
        return in_place and (_is_outermost(column, page) or _counts_lines(column, page))

    return [
        [line for column in own if belongs(column, page) for line in column]
        for page, own in zip(pages, columns, strict=True)
    ]


def _number_columns(page: Page) -> list[list[Line]]:
    numbers = [line for line in page.lines if line.text.isdecimal() and len(line.text) < 6 and not line.turn]
    columns: list[list[Line]] = []
    for line in sorted(numbers, key=lambda line: (line.size, line.x0)):
        if columns and line.size == columns[-1][-1].size and line.overlaps(columns[-1][-1]):
            columns[-1].append(line)
        else:
            columns.append([line])
    return [sorted(column, key=lambda line: line.y) for column in columns]


def _is_outermost(column: list[Line], page: Page) -> bool:
    return column[-1].x1 < _OUTER * page.width or column[-1].x0 > (1 - _OUTER) * page.width


def _counts_lines(column: list[Line], page: Page) -> bool:
    """The numbers rise evenly, stand clear of all else, and keep pace with the lines of prose beside them."""
    if len(column) < 3:
        return False
    values = [int(line.text) for line in column]
    step, times = Counter(b - a for a, b in pairwise(values)).most_common(1)[0]
    if step not in (1, 5, 10) or times < 0.85 * (len(column) - 1) or times * step < 9 or values[1] % step:
        return False
    left, right = min(line.x0 for line in column), max(line.x1 for line in column)
    others = [line for line in page.lines if not line.text.isdecimal() and not line.turn]
    level = [line for line in others if column[0].y - 2 < line.y < column[-1].y + 2]
    if sum(line.x0 < right and left < line.x1 for line in level) > (4 if _is_outermost(column, page) else 0):
        return False
    reach = 0.2 * page.width
    beside = [line for line in level if line.x0 < right + reach and left - reach < line.x1]
    prose = sum(line.width > 0.3 * page.width for line in beside)
    rows = len({round(line.y) for line in beside if (line.x0 > left) == (left < 0.75 * page.width)})
    counted = times * step + 1
    # Numbered questions and references each start afresh, where a manuscript's sentences run on from line to line.
    is_list = all(line.text[0].isupper() and line.text[-1] in ".?" for line in beside if line.width > 0.2 * page.width)
    if step == 1 and is_list:
        return False
    if step > 1:
        return prose >= 0.5 * counted and rows < 1.5 * counted
    # The numbers of a reference list or of a table's rows skip the lines on which an entry runs over.
    spacings = Counter(round(b.y - a.y) for a, b in pairwise(column))
    is_regular = rows < 1.15 * counted + 2 and max(spacings.values()) > 0.3 * len(column)
    return (
        is_regular and prose >= 3 and len(level) < 2.5 * counted and (_is_outermost(column, page) or prose > times / 2)
    )
