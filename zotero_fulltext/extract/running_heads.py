"""Take running heads, page numbers and manuscript line numbers off the pages.

A running head here is any line that recurs in a margin: at the top, at the foot or at a side. An em is the font's size.
"""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise

from zotero_fulltext.extract.line_numbers import line_numbers
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.margins import (
    Margins,
    Row,
    headings_repeated_from,
    is_table_header,
    is_table_row,
    lines_beside_text,
    margins_of,
    reads_as_content,
)
from zotero_fulltext.extract.page_numbers import in_arabic, page_numbers, roman_number

_NUMBER = re.compile(r"\d+")
# Such as `120`, `<0.05` or `12 (3.4)*`.
_VALUE = re.compile(r"\W{0,2}[\d.,]+(?: ?\([^a-z]*\))?\W?")
_COMPARED_DIGITS = 9
_HEIGHT_BAND_POINTS = 4
_SENTENCE_MIN_SPACES = 5
_LOGO_POINTS = 13

# Counting nearby pages only lets a book's heads change with its chapters.
_NEARBY_PAGES = 6
_MIN_REPEATS = 3
_SHORT_PAPER_PAGES = 6
_SHORT_PAPER_MIN_REPEATS = 2
_SIDE_HEAD_PAGE_SHARE = 0.3

_LONE_HEAD_MAX_PIECES = 3
_LONE_HEAD_MAX_CHARS = 119
_LONE_HEAD_GAP_EMS = 2.2
_MIN_NUMBERED_PAGES = 2

_TEXT_LINE_CHARS = 20
_NEXT_LINE_EMS = 1.6
_INDENT_EMS = 2

_Place = tuple[str, int, int]
"""A line's text without its numbers and spaces, its turn, and the band of heights that it is in."""
_Numbering = tuple[int, float, int]
"""The height and size of a line, and how far a number in it runs ahead of the page's own."""


def remove_running_heads(pages: list[Page]) -> list[list[Line]]:
    """Remove the running heads and line numbers from each page's lines, and return the running heads page by page."""
    _remove(pages, line_numbers(pages))
    margins = [margins_of(page) for page in pages]
    heads = _without_table_headers(pages, _recurring_heads(pages, margins))
    side_heads = _side_heads(pages)
    lone_heads = _lone_heads(margins, heads)
    for found, at_side, lone in zip(heads, side_heads, lone_heads, strict=True):
        others = {id(line): line for line in at_side + lone if line not in found}
        found.extend(others.values())
    if not _leaves_content(pages, heads):
        # Nothing would be left, so this is the text.
        heads = [[line for line in found if line.text.isdecimal()] for found in heads]
    _remove(pages, heads)
    return heads


def _leaves_content(pages: list[Page], heads: list[list[Line]]) -> bool:
    """Return whether any page has more than its heads. Only a scan has nothing but its stamps."""
    return any(page.is_picture or len(page.lines) > len(found) for page, found in zip(pages, heads, strict=True))


def _remove(pages: list[Page], unwanted: list[list[Line]]) -> None:
    for page, lines in zip(pages, unwanted, strict=True):
        if lines:
            page.lines = _without(page.lines, lines)


def _without(lines: list[Line], unwanted: list[Line]) -> list[Line]:
    unwanted_ids = {id(line) for line in unwanted}
    return [line for line in lines if id(line) not in unwanted_ids]


class _MarginLines:
    """The lines in the margins of all pages, by their place."""

    def __init__(self, margins: list[Margins]) -> None:
        is_short_paper = len(margins) <= _SHORT_PAPER_PAGES
        self._min_repeats = _SHORT_PAPER_MIN_REPEATS if is_short_paper else _MIN_REPEATS
        self._by_place: dict[_Place, dict[int, Line]] = defaultdict(dict)
        for page_margins in margins:
            for rows in page_margins:
                for row in rows:
                    for line in row:
                        self._by_place[_place(line)][line.page] = line

    def recurs(self, line: Line) -> bool:
        """Return whether enough nearby pages have this line at much the same height, but for its page number."""
        text, turn, band = _place(line)
        nearby = range(line.page - _NEARBY_PAGES, line.page + _NEARBY_PAGES + 1)
        pages_with_line = set()
        for near_band in (band, band - 1, band + 1):
            by_page = self._by_place.get((text, turn, near_band))
            if not by_page:
                continue
            for number in nearby:
                if number in by_page and _is_same_but_for_page(line, by_page[number]):
                    pages_with_line.add(number)
                    if len(pages_with_line) == self._min_repeats:
                        return True
        return False


def _recurring_heads(pages: list[Page], margins: list[Margins]) -> list[list[Line]]:
    """Return each page's lines that recur in the same place in a margin."""
    margin_lines = _MarginLines(margins)
    heads = []
    for page, page_margins in zip(pages, margins, strict=True):
        found: list[Line] = []
        for rows in page_margins:
            recurring = _recurring_lines(rows, page, margin_lines)
            if recurring:
                found += _apart_from_text(recurring, page)
        heads.append(found)
    return heads


def _without_table_headers(pages: list[Page], heads: list[list[Line]]) -> list[list[Line]]:
    """Return each page's recurring lines without the headings that a long table repeats on each of its pages."""
    result = heads[:1]
    headings: list[Line] = []
    for previous, found in zip(pages, heads[1:], strict=False):
        places = set(map(_place, headings))
        headings = [line for line in found if _place(line) in places] + headings_repeated_from(previous, found)
        result.append(_without(found, headings))
    return result


def _recurring_lines(rows: list[Row], page: Page, margin_lines: _MarginLines) -> list[Line]:
    """Return the recurring lines of one margin, up to the first row with anything else in it, the inmost row first."""
    found: list[Line] = []
    for row in rows:
        recurring = [line for line in row if margin_lines.recurs(line) and not reads_as_content(line, page)]
        # The header of a long table recurs too, and so do some cells of its rows.
        if not recurring or is_table_header(row, page):
            break
        if len(recurring) < len(row):
            return found if is_table_row(row, page) else recurring + found
        found = recurring + found
    return found


def _apart_from_text(recurring: list[Line], page: Page) -> list[Line]:
    """Return the lines that stand apart. One set close to the text, in its style, is text however often it recurs."""
    if all(len(line.text) <= _TEXT_LINE_CHARS for line in recurring):
        return recurring
    sizes = {line.size for line in recurring}
    text = _without([line for line in page.lines if line.size in sizes], recurring)
    apart = []
    for line in recurring:
        is_long = len(line.text) > _TEXT_LINE_CHARS
        alike = (other for other in text if other.size == line.size)
        if is_long and any(_is_next_line(line, other) and not _interrupts(line, other) for other in alike):
            text.append(line)
        else:
            apart.append(line)
    return apart


def _is_next_line(line: Line, other: Line) -> bool:
    """Return whether two lines of one size are in the same font, and one stands right under the other."""
    return (
        0 < abs(line.y - other.y) < _NEXT_LINE_EMS * line.size
        and abs(line.x0 - other.x0) < _INDENT_EMS * line.size
        and line.font == other.font
        and line.turn == other.turn
    )


def _interrupts(line: Line, other: Line) -> bool:
    """Return whether a line stops short over one that is within a sentence, and so is not that sentence's start."""
    has_room = line.x1 + other.first_word_width + _INDENT_EMS * line.size < other.x1
    return line.y < other.y and has_room and other.text[0].islower()


def _side_heads(pages: list[Page]) -> list[list[Line]]:
    """Return the heads and page numbers in a side margin, level with the text. They must recur on many pages."""
    by_place: dict[tuple[_Place, bool], list[Line]] = defaultdict(list)
    for page in pages:
        for line in lines_beside_text(page):
            is_on_left = line.x0 < page.width / 2
            by_place[_place(line), is_on_left].append(line)
    min_pages = max(_MIN_REPEATS, _SIDE_HEAD_PAGE_SHARE * len(pages))
    by_page: dict[int, list[Line]] = defaultdict(list)
    for lines in by_place.values():
        alike: dict[int, Line] = {}
        for line, later in pairwise(lines):
            if _is_same_but_for_page(line, later):
                alike[id(line)] = line
                alike[id(later)] = later
        if len({line.page for line in alike.values()}) >= min_pages:
            for line in alike.values():
                by_page[line.page].append(line)
    return [by_page[page.number] for page in pages]


def _lone_heads(margins: list[Margins], heads: list[list[Line]]) -> list[list[Line]]:
    """Return the heads that do not recur, but stand where the others do and count along with them.

    In a short paper the head of the odd pages has no twin.
    """
    page_counts: Counter[_Numbering] = Counter()
    for page_margins, found in zip(margins, heads, strict=True):
        outermost = page_margins.top[:1] + page_margins.bottom[:1]
        numerals = [row[0] for row in outermost if _is_roman_numeral(row)]
        page_counts.update(_numberings(found + numerals))
    known = {numbering for numbering, count in page_counts.items() if count >= _MIN_NUMBERED_PAGES}
    lone_heads = []
    for page_margins, found in zip(margins, heads, strict=True):
        at_top = _lone_head(page_margins.top, found, known)
        at_bottom = _lone_head(page_margins.bottom, found, known)
        lone_heads.append(at_top + at_bottom)
    return lone_heads


def _lone_head(rows: list[Row], found: list[Line], known: set[_Numbering]) -> list[Line]:
    """Return the outermost row of a margin, if it has a page number in one of the known places."""
    if not rows or len(rows[0]) > _LONE_HEAD_MAX_PIECES:
        return []
    row = rows[0]
    first = row[0]
    # A page number may be level with the first line of the text, which is then no head.
    if len(rows) > 1 and abs(rows[1][0].y - first.y) <= _LONE_HEAD_GAP_EMS * first.size:
        return []
    # Where the number was found by its recurrence, so was all else that recurs.
    if any(line in found for line in row):
        return []
    places = {(height, size) for height, size, _ in known}
    # Front matter is counted apart from the pages that follow it.
    is_front_matter = _is_roman_numeral(row) and (round(first.y), first.size) in places
    if not is_front_matter and known.isdisjoint(_numberings(row)):
        return []
    return [line for line in row if line.size == first.size and len(line.text) <= _LONE_HEAD_MAX_CHARS]


def _is_roman_numeral(row: Row) -> bool:
    return len(row) == 1 and row[0].text.isalpha() and roman_number(row[0].text) is not None


def _numberings(lines: list[Line]) -> set[_Numbering]:
    """Return a numbering for each number that stands at either end of one of these lines."""
    numberings = set()
    for line in lines:
        words = line.text.split(" ")
        for word in (words[0], words[-1]):
            for number in page_numbers(word):
                if str(number) == word:
                    numberings.add((round(line.y), line.size, number.value - line.page))
    return numberings


def _place(line: Line) -> _Place:
    return _masked(line.text), line.turn, round(line.y / _HEIGHT_BAND_POINTS)


@lru_cache(maxsize=1024)
def _masked(text: str) -> str:
    """Return the text with `#` for each number, and without spaces."""
    return "".join(_NUMBER.sub("#", in_arabic(text)).split())


@lru_cache(maxsize=1024)
def _numbers(text: str) -> list[str]:
    return _NUMBER.findall(in_arabic(text))


def _is_same_but_for_page(line: Line, other: Line) -> bool:
    """Return whether each number of two like lines is the same in both, or counts along with the pages.

    Rows of a long table also differ in their numbers alone, but theirs do not count along.
    """
    if line is other:
        return True
    if line.text.endswith(".") and line.text.count(" ") >= _SENTENCE_MIN_SPACES:
        return line.text == other.text  # A sentence carries no page number.
    if line.text == other.text:
        # A lone number that stays the same is a table's value, unless as large as a logo.
        is_value = _VALUE.fullmatch(line.text) and _NUMBER.search(line.text)
        return not is_value or line.size >= _LOGO_POINTS
    pages_apart = line.page - other.page
    for number, other_number in zip(_numbers(line.text), _numbers(other.text), strict=False):
        difference = int(number[-_COMPARED_DIGITS:]) - int(other_number[-_COMPARED_DIGITS:])
        if number != other_number and difference != pages_apart:
            return False
    return True
