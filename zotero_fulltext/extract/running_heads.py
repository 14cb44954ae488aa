"""Take running heads, page numbers and manuscript line numbers off the pages, and learn the page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby, islice, pairwise

from zotero_fulltext.extract.line_numbers import line_numbers
from zotero_fulltext.extract.lines import CAPTION, Line, Page

_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"(?<![\w.,])([A-Za-z]?)(\d{1,5})(?![\w,]|\.\d)")
_VALUE = re.compile(r"\W{0,2}[\d.,]+(?: ?\([^a-z]*\))?\W?")
_TABLE_NOTE = re.compile(r"\b[pP] ?[<≤=] ?0?[.,·]\d|\bmean\b|\b[Ii]bid\b")
_MARGIN = 0.14
_Place = tuple[str, int, int]


def remove_furniture(pages: list[Page]) -> list[list[Line]]:
    """Remove the furniture from each page's lines and return it, page by page."""
    _remove(pages, line_numbers(pages))
    edges = [_edge_rows(page) for page in pages]
    seen: dict[_Place, dict[int, Line]] = defaultdict(dict)
    for line in (line for sides in edges for rows in sides for row in rows for line in row):
        seen[_place(line)][line.page] = line

    def recurs(line: Line) -> bool:
        text, turn, y = _place(line)
        places = [seen[key] for near in (y - 1, y, y + 1) if (key := (text, turn, near)) in seen]
        # Counting nearby pages only lets a book's heads change with its chapters.
        nearby = (n for n in range(line.page - 6, line.page + 7) for place in places if n in place)
        repeats = (n for n in nearby if any(n in place and _same_but_for_page(line, place[n]) for place in places))
        wanted = 2 if len(pages) < 7 else 3
        return len(list(islice(groupby(repeats), wanted))) == wanted and not _reads_as_content(
            line, pages[line.page - 1]
        )

    furniture = [
        [line for rows in sides for line in _peeled(rows, page, recurs)]
        for page, sides in zip(pages, edges, strict=True)
    ]
    for lines, *more in zip(furniture, _beside_the_text(pages), _lone_heads(edges, furniture), strict=True):
        lines.extend({id(line): line for found in more for line in found if line not in lines}.values())
    if not any(page.is_picture or len(page.lines) > len(lines) for page, lines in zip(pages, furniture, strict=True)):
        # Nothing would be left, so this is the text. Only a scan has nothing but its stamps.
        furniture = [[line for line in lines if line.text.isdecimal()] for lines in furniture]
    _remove(pages, furniture)
    return furniture


def _remove(pages: list[Page], unwanted: list[list[Line]]) -> None:
    for page, lines in zip(pages, unwanted, strict=True):
        if gone := {id(line) for line in lines}:
            page.lines = [line for line in page.lines if id(line) not in gone]


def _lone_heads(edges: list[list[list[list[Line]]]], furniture: list[list[Line]]) -> list[list[Line]]:
    """In a short paper the head of the odd pages has no twin, but it stands where the others do and counts along."""
    known = Counter(key for lines in furniture for key in {key for line in lines for key in _page_counts(line)})
    found: list[list[Line]] = []
    for (top, bottom, *_), lines in zip(edges, furniture, strict=True):
        rows = [rows[0] for rows in (top, bottom) if rows and len(rows[0]) <= 3 and _stands_apart(rows)]
        # Where the number was found by its recurrence, so was all else that recurs.
        rows = [row for row in rows if not any(line in lines for line in row)]
        numbered = [row for row in rows if any(known[key] >= 2 for line in row for key in _page_counts(line))]
        found.append([line for row in numbered for line in row if line.size == row[0].size and len(line.text) < 120])
    return found


def _stands_apart(rows: list[list[Line]]) -> bool:
    """A page number may be level with the first line of the text, which is then no head."""
    return len(rows) == 1 or abs(rows[1][0].y - rows[0][0].y) > 2.2 * rows[0][0].size


def _page_counts(line: Line) -> list[tuple[int, float, int]]:
    """For a number at either end of the line: the line's height and size, and how far it runs ahead of the page."""
    ends = {line.text.partition(" ")[0], line.text.rpartition(" ")[2]}
    return [(round(line.y), line.size, int(end) - line.page) for end in ends if end.isdecimal() and len(end) < 6]


def _beside_the_text(pages: list[Page]) -> list[list[Line]]:
    """Heads and page numbers in a side margin, level with the text. They must recur on a good share of the pages."""
    seen: dict[tuple[_Place, bool], list[Line]] = defaultdict(list)
    for page in pages:
        for line in _outside_lines(page):
            seen[_place(line), line.x0 < page.width / 2].append(line)
    found: dict[int, list[Line]] = defaultdict(list)
    for lines in seen.values():
        alike = {id(line): line for a, b in pairwise(lines) if _same_but_for_page(a, b) for line in (a, b)}
        if len({line.page for line in alike.values()}) >= max(3, 0.3 * len(pages)):
            for line in alike.values():
                found[line.page].append(line)
    return [found[page.number] for page in pages]


def _outside_lines(page: Page) -> list[Line]:
    """Short lines to the left or right of all the prose, in a corner or at the very edge, and in no table's row."""
    prose = [line for line in page.lines if len(line.text) > 45 and not line.turn]
    left = min([line.x0 for line in prose], default=0.08 * page.width)
    right = max([line.x1 for line in prose], default=0.92 * page.width)
    outside = [
        line
        for line in page.lines
        if (line.x1 < left or line.x0 > right)
        and not line.turn
        and not (_MARGIN < line.y / page.height < 1 - _MARGIN and line.x1 > 0.08 * page.width < page.width - line.x0)
    ]
    return [
        line
        for line in outside[:20]
        if not _reads_as_content(line, page)
        and sum(abs(other.y - line.y) < 2 and len(other.text) <= 45 for other in page.lines) <= 2
    ]


def _reads_as_content(line: Line, page: Page) -> bool:
    """A caption, a table's note or a slide's title; or a numbered heading or a sentence, clear of the very edge."""
    if CAPTION.match(line.text) or _TABLE_NOTE.search(line.text) or (line.size >= 20 and not line.turn):
        return True
    if line.turn or not 0.075 < line.y / page.height < 0.9:
        return False
    is_prominent = line.size >= 13 or (line.bold and line.size >= 11 and 0.1 < line.y / page.height < 0.5)
    is_heading = is_prominent and line.text[0].isalpha() and any(map(str.isdigit, line.text))
    return is_heading or (line.size >= 10 and line.text.endswith(".") and line.text.count(" ") >= 4)


def _peeled(rows: list[list[Line]], page: Page, recurs: Callable[[Line], bool]) -> list[Line]:
    """The recurring lines of one margin, up to the first row with anything else in it."""
    peeled: list[list[Line]] = []
    for row in rows:
        # A long table's header recurs too, but is never at the paper's very edge.
        is_header = len(row) > 4 or (len(row) > 1 and _heads_columns(row, page))
        may_go = not is_header or not 0.05 < row[0].y / page.height < 0.95
        recurring = [line for line in row if may_go and recurs(line)]
        if len(recurring) < len(row):
            # Cells of a table's row recur too, but that row has the next one close by.
            near = (0.5 < abs(other.y - row[0].y) / other.size < 1.9 for other in page.lines if other.size)
            peeled.append([] if len(row) > 2 and recurring and any(near) else recurring)
            break
        peeled.append(recurring)
    gone = {id(line) for row in peeled for line in row}
    kept = [line for line in page.lines if id(line) not in gone] if gone else []
    removed = []
    for line in (line for row in reversed(peeled) for line in row):
        if len(line.text) > 20 and any(_is_next_line(line, other) for other in kept if other.size == line.size):
            kept.append(line)
        else:
            removed.append(line)
    return removed


def _heads_columns(row: list[Line], page: Page) -> bool:
    """Each of its pieces has a column of short lines close beneath it."""
    first = row[0]
    if first.turn or first.y > page.height / 2:
        return False
    below = [line for line in page.lines if 0.5 < (line.y - first.y) / (first.size or 1) < 6 and len(line.text) < 35]
    columns = [[line.y for line in below if line.overlaps(head)] for head in row]
    return all(len(column) >= 3 and min(column) - first.y < 2.3 * first.size for column in columns)


def _is_next_line(line: Line, other: Line) -> bool:
    """Furniture stands apart. A line set close to the text, in its style, belongs to it however often it recurs."""
    close = 0 < abs(line.y - other.y) < 1.6 * line.size and abs(line.x0 - other.x0) < 2 * line.size
    return close and (line.size, line.font, line.turn) == (other.size, other.font, other.turn)


def _place(line: Line) -> _Place:
    return _masked(line.text), line.turn, round(line.y / 4)


@lru_cache(maxsize=1024)
def _masked(text: str) -> str:
    return "".join(_NUMBER.sub("#", text).split())


def _same_but_for_page(line: Line, other: Line) -> bool:
    """Rows of a long table also differ in their numbers alone, but theirs do not count along with the pages."""
    if line.text.endswith(".") and line.text.count(" ") >= 5:
        return line.text == other.text  # A sentence carries no page number.
    pairs = list(zip(_NUMBER.findall(line.text), _NUMBER.findall(other.text), strict=False))
    if pairs and line.text == other.text and line is not other and line.size < 13 and _VALUE.fullmatch(line.text):
        return False  # A lone number that stays the same is a table's value, unless as large as a logo.
    return all(a == b or int(a[-9:]) - int(b[-9:]) == line.page - other.page for a, b in pairs)


def _edge_rows(page: Page) -> list[list[list[Line]]]:
    """For each margin, its rows of lines from the outside in."""
    upright = sorted((line for line in page.lines if not line.turn), key=lambda line: line.y)
    top = [line for line in upright if line.y < _MARGIN * page.height]
    bottom = [line for line in reversed(upright) if line.y > (1 - _MARGIN) * page.height]
    turned = [(line.y if line.turn == 1 else -line.y, line) for line in page.lines if line.turn % 2]
    turned.sort(key=lambda pair: pair[0])
    left = [line for x, line in turned if x < 0.09 * page.width]
    right = [line for x, line in reversed(turned) if x > 0.91 * page.width]
    return [_rows(side)[:5] for side in (top, bottom, left, right)]


def _rows(lines: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in lines:
        if rows and abs(line.y - rows[-1][0].y) < 0.5 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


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
        # What follows the last numbered page is often a supplement, with no place in the volume.
        last = max(i for i, page in enumerate(found) if common[0] in page)
        for i in range(max(1 - first, 0), last):
            labels[i] = labels[i] or f"{prefix}{first + i}"
    return labels
