"""Take running heads, page numbers and manuscript line numbers off the pages, and learn the page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise

from zotero_fulltext.extract.lines import CAPTION, Line, Page

_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"(?<![\w.,])([A-Za-z]?)(\d{1,5})(?![\w,]|\.\d)")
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
        return len(repeats) >= (2 if len(pages) < 7 else 3) and not CAPTION.match(line.text)

    furniture = []
    for page, sides in zip(pages, edges, strict=True):
        removed = [line for rows in sides for line in _peeled(rows, page, recurs)]
        gone = {id(line) for line in removed + _line_numbers(page)}
        page.lines = [line for line in page.lines if id(line) not in gone]
        furniture.append(removed)
    return furniture


def _peeled(rows: list[list[Line]], page: Page, recurs: Callable[[Line], bool]) -> list[Line]:
    """The recurring lines of one margin, up to the first row with anything else in it."""
    peeled: list[list[Line]] = []
    for row in rows:
        # Many pieces in a row are the repeated header of a long table, unless at the paper's very edge.
        may_go = len(row) <= 4 or not 0.05 < row[0].y / page.height < 0.95
        peeled.append([line for line in row if may_go and recurs(line)])
        if len(peeled[-1]) < len(row):
            break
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
    pairs = zip(_NUMBER.findall(line.text), _NUMBER.findall(other.text), strict=False)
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


def _line_numbers(page: Page) -> list[Line]:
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
