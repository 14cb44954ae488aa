"""Take running heads, page numbers and manuscript line numbers off the pages, and learn the page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise

from zotero_fulltext.extract.lines import CAPTION, Line, Page

_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"(?<![\w.,])([A-Za-z]?)(\d{1,5})(?![\w,]|\.\d)")
_VALUE = re.compile(r"\W{0,2}[\d.,]+(?: ?\([^a-z]*\))?\W?")
_MARGIN = 0.14
_Place = tuple[str, int, int]


def remove_furniture(pages: list[Page]) -> list[list[Line]]:
    """Remove the furniture from each page's lines and return it, page by page."""
    edges = [_edge_rows(page) for page in pages]
    seen: dict[_Place, dict[int, Line]] = defaultdict(dict)
    for line in (line for sides in edges for rows in sides for row in rows for line in row):
        seen[_place(line)][line.page] = line

    def recurs(line: Line) -> bool:
        text, turn, y = _place(line)
        places = [seen[key] for near in (y - 1, y, y + 1) if (key := (text, turn, near)) in seen]
        # Counting nearby pages only lets a book's heads change with its chapters.
        nearby = range(line.page - 6, line.page + 7)
        repeats = {n for place in places for n in nearby if n in place and _same_but_for_page(line, place[n])}
        return len(repeats) >= (2 if len(pages) < 7 else 3) and not _reads_as_content(line, pages[line.page - 1])

    furniture = [
        [line for rows in sides for line in _peeled(rows, page, recurs)]
        for page, sides in zip(pages, edges, strict=True)
    ]
    if not any(page.is_picture or len(page.lines) > len(lines) for page, lines in zip(pages, furniture, strict=True)):
        # Nothing would be left, so this is the text. Only a scan has nothing but its stamps.
        furniture = [[line for line in lines if line.text.isdecimal()] for lines in furniture]
    for page, lines, numbers in zip(pages, furniture, _line_numbers(pages), strict=True):
        gone = {id(line) for line in lines + numbers}
        page.lines = [line for line in page.lines if id(line) not in gone]
    return furniture


def _reads_as_content(line: Line, page: Page) -> bool:
    """A caption, a numbered heading or a full-sized sentence, clear of the page's very edge."""
    if CAPTION.match(line.text):
        return True
    if line.turn or not 0.075 < line.y / page.height < 0.9:
        return False
    is_heading = line.size >= 13 and line.text[0].isalpha() and line.text[-1].isdigit()
    return is_heading or (line.size >= 10 and line.text.endswith(".") and line.text.count(" ") >= 4)


def _peeled(rows: list[list[Line]], page: Page, recurs: Callable[[Line], bool]) -> list[Line]:
    """The recurring lines of one margin, up to the first row with anything else in it."""
    peeled: list[list[Line]] = []
    for row in rows:
        # Many pieces in a row are the repeated header of a long table, unless at the paper's very edge.
        may_go = len(row) <= 4 or not 0.05 < row[0].y / page.height < 0.95
        recurring = [line for line in row if may_go and recurs(line)]
        if len(recurring) < len(row):
            # Cells of a table's row recur too, but that row has the next one close by.
            is_in_table = any(0.5 < abs(other.y - row[0].y) / other.size < 1.9 for other in page.lines if other.size)
            peeled.append([] if is_in_table and len(row) > 2 else recurring)
            break
        peeled.append(recurring)
    gone = {id(line) for row in peeled for line in row}
    kept = [line for line in page.lines if id(line) not in gone]
    removed = []
    for line in (line for row in reversed(peeled) for line in row):
        if len(line.text) > 20 and any(_is_next_line(line, other) for other in kept):
            kept.append(line)
        else:
            removed.append(line)
    return removed


def _is_next_line(line: Line, other: Line) -> bool:
    """Furniture stands apart. A line set close to the text, in its style, belongs to it however often it recurs."""
    close = 0 < abs(line.y - other.y) < 1.6 * line.size and abs(line.x0 - other.x0) < 2 * line.size
    return close and (line.size, line.font, line.turn) == (other.size, other.font, other.turn)


def _place(line: Line) -> _Place:
    return "".join(_NUMBER.sub("#", line.text).split()), line.turn, round(line.y / 4)


def _same_but_for_page(line: Line, other: Line) -> bool:
    """Rows of a long table also differ in their numbers alone, but theirs do not count along with the pages."""
    if line.text.endswith(".") and line.text.count(" ") >= 5:
        return line.text == other.text  # A sentence carries no page number.
    pairs = list(zip(_NUMBER.findall(line.text), _NUMBER.findall(other.text), strict=False))
    if pairs and line.text == other.text and line is not other and _VALUE.fullmatch(line.text):
        return False  # A lone number that stays the same is a table's value.
    return all(a == b or int(a[-9:]) - int(b[-9:]) == line.page - other.page for a, b in pairs)


def _edge_rows(page: Page) -> list[list[list[Line]]]:
    """For each margin, its rows of lines from the outside in."""
    upright = sorted((line for line in page.lines if not line.turn), key=lambda line: line.y)
    top = [line for line in upright if line.y < _MARGIN * page.height]
    bottom = [line for line in reversed(upright) if line.y > (1 - _MARGIN) * page.height]
    turned = [(line.y if line.turn == 1 else -line.y, line) for line in page.lines if line.turn % 2]
    turned.sort(key=lambda pair: pair[0])
    left = [line for x, line in turned if x < 0.08 * page.width]
    right = [line for x, line in reversed(turned) if x > 0.92 * page.width]
    return [_rows(side)[:5] for side in (top, bottom, left, right)]


def _rows(lines: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in lines:
        if rows and abs(line.y - rows[-1][0].y) < 0.5 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _line_numbers(pages: list[Page]) -> list[list[Line]]:
    """A manuscript numbers most of its pages, from near the start. A column of years does neither."""
    found = [column for page in pages if (column := _counting_column(page))]
    if len(found) < max(2, len(pages) / 4) or int(found[0][0].text) >= 200:
        return [[] for _ in pages]
    edge = max(line.x1 for column in found for line in column) + 1
    return [
        [line for line in page.lines if line.text.isdecimal() and line.x1 < edge and not line.turn] for page in pages
    ]


def _counting_column(page: Page) -> list[Line]:
    """A column of consecutive numbers left of all else, each beside at most one line of text."""
    numbers = [line for line in page.lines if line.text.isdecimal() and line.x1 < 0.15 * page.width and not line.turn]
    if len(numbers) < 10:
        return []
    numbers.sort(key=lambda line: line.y)
    counting = sum(int(b.text) - int(a.text) == 1 for a, b in pairwise(numbers))
    others = [line for line in page.lines if not line.text.isdecimal() and not line.turn]
    edge = max(line.x1 for line in numbers)
    clear = sum(line.x0 < edge for line in others) <= 4
    long = sum(line.width > 0.5 * page.width for line in others)
    steps = Counter(round(b.y - a.y) for a, b in pairwise(numbers))
    every_line = len(others) < 1.3 * len(numbers) + 6 and max(steps.values()) > 0.3 * len(numbers)
    return numbers if counting >= 0.9 * (len(numbers) - 1) and clear and every_line and long >= 3 else []


def printed_labels(furniture: list[list[Line]]) -> list[str | None]:
    """The number in each page's margins that counts along with the pages."""
    repeats = Counter(text for lines in furniture for text in {line.text for line in lines})
    changing = [" ; ".join(line.text for line in lines if repeats[line.text] == 1) for lines in furniture]
    found = [[(m[1], int(m[2]) - index) for m in _PAGE_NUMBER.finditer(text)] for index, text in enumerate(changing)]
    votes = Counter(series for page in found for series in set(page))
    labels: list[str | None] = []
    for index, page in enumerate(found):
        best = max(page, key=votes.__getitem__, default=None)
        labels.append(f"{best[0]}{best[1] + index}" if best and votes[best] >= 2 else None)
    if votes and (common := votes.most_common(1)[0])[1] >= max(2, 0.5 * len(found)):
        prefix, first = common[0]
        labels = [label or (f"{prefix}{first + i}" if first + i > 0 else None) for i, label in enumerate(labels)]
    return labels
