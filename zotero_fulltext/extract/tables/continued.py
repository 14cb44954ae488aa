"""Fit the rows of a table's next part to those before it, across the end of a page or a column."""

import math
import re

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.paragraphs import Paragraph
from zotero_fulltext.extract.tables.captioning import is_continued_note, is_note, names_table
from zotero_fulltext.extract.tables.cells import (
    SAME_SIZE_POINTS,
    Cell,
    Extent,
    Row,
    extents,
    filled_count,
    is_all_bold,
    is_number,
    is_unfinished,
    text_of,
)

# What a short note has and a label has not: `SD = standard deviation`, `CI, confidence interval.` or an address.
_NOTE_SIGN = re.compile(r"[a-zA-Z]{2} ?[=:] ?\S|;|\.$")
_LATEST_ROWS = 3
_MAX_DRIFT_POINTS = 12  # The widths of the columns may be fitted to each page.
# A cell with so many times the characters of the longest heading is no heading.
_WORDY_CELL_RATIO = 2
_MIN_WORDY_CELL_CHARS = 30
_MAX_LABEL_LINES = 3
_MAX_LABEL_CHARS = 80
_LABEL_INDENT_EMS = 2
_LABEL_GAP_EMS = 3.2


def further_rows(header: Row, part: list[Row], rows: list[Row]) -> list[Row]:
    """Return what `rows` add to a table with this header and latest part: nothing, unless the columns clearly agree."""
    if list(map(text_of, header)) == list(map(text_of, rows[0])):
        return rows[1:]
    places = _corresponding_columns(part, rows)
    if not places:
        return []
    placed = []
    for row in rows:
        cell_at = dict(zip(places, row, strict=True))
        placed.append([cell_at.get(column, []) for column in range(len(header))])
    if not _starts_with_data(placed[0], part[-_LATEST_ROWS:], header):
        return []
    return placed


def _starts_with_data(first: Row, latest: list[Row], header: Row) -> bool:
    """Return whether a part's first row is no header. Another header, however like the first, may name other things."""
    if not any(first[1:]) or _finishes(latest[-1], first):
        return True
    if is_all_bold(header):
        return not is_all_bold(first)
    if _longest(first) > max(_WORDY_CELL_RATIO * _longest(header), _MIN_WORDY_CELL_CHARS):
        return True
    if any(map(is_number, header[1:])):
        return False
    for row in latest:
        for cell, earlier in zip(first[1:], row[1:], strict=True):
            if is_number(cell) and is_number(earlier):
                return True
    return False


def _longest(row: Row) -> int:
    return max(len(text_of(cell)) for cell in row)


def _finishes(last: Row, first: Row) -> bool:
    """Return whether the first row of a part is the rest of the row that the page's end has cut."""
    pairs = [(upper, lower) for upper, lower in zip(last, first, strict=True) if lower]
    if not all(upper for upper, _ in pairs):
        return False
    if any(_has_open_bracket(upper) and not _has_open_bracket(upper + lower) for upper, lower in pairs):
        return True
    if len(pairs) == filled_count(last) or not any(first[1:]):
        return False
    return all(_goes_on(upper, lower) for upper, lower in pairs)


def _has_open_bracket(cell: Cell) -> bool:
    text = text_of(cell)
    return text.count("(") + text.count("[") > text.count(")") + text.count("]")


def _goes_on(upper: Cell, lower: Cell) -> bool:
    """Return whether the lower cell starts in the middle of a phrase that the upper one began."""
    begins_phrase = not upper[0].text[0].islower() and not is_number(upper)
    return is_unfinished(upper[-1]) or (begins_phrase and lower[0].text[0].islower())


def add_rows(table: list[Row], labels: list[Cell], rows: list[Row]) -> None:
    """Add the labels of groups that stood between two parts of a table, and then the rows of the later part."""
    for label in labels:
        table.append([label] + [[] for _ in table[0][1:]])
    if labels or not _finishes(table[-1], rows[0]):
        table += rows
        return
    table[-1] = [upper + lower for upper, lower in zip(table[-1], rows[0], strict=True)]
    table += rows[1:]


def is_heading_again(paragraph: Paragraph, header: Row, page: int) -> bool:
    """Return whether a paragraph on this page is one of the headings, repeated too far above the rows to join them."""
    return paragraph.lines[0].page == page and text_of(paragraph.lines) in map(text_of, header)


def is_group_label(paragraph: Paragraph, part: list[Row], next_part: list[Row]) -> bool:
    """Return whether the paragraph is set as the last row of one part or the first of the next, and holds a label."""
    first = paragraph.lines[0]
    text = paragraph.text
    if len(paragraph.lines) > _MAX_LABEL_LINES or len(text) > _MAX_LABEL_CHARS or not text[0].isalpha():
        return False
    if is_continued_note(text) or is_note(first) or names_table(first) or _NOTE_SIGN.search(text):
        return False
    last_row = [line for cell in part[-1] for line in cell]
    first_row = [line for cell in next_part[0] for line in cell]
    if first.page == last_row[0].page:
        return _is_next_row(first, last_row[0], gap=first.y - max(line.y for line in last_row))
    return _is_next_row(first, first_row[0], gap=min(line.y for line in first_row) - paragraph.lines[-1].y)


def _is_next_row(label: Line, first_cell: Line, gap: float) -> bool:
    size = label.size
    is_flush = label.x0 < first_cell.x0 + _LABEL_INDENT_EMS * size
    return is_flush and abs(first_cell.size - size) < SAME_SIZE_POINTS and 0 < gap < _LABEL_GAP_EMS * size


def _corresponding_columns(part: list[Row], rows: list[Row]) -> list[int]:
    """Return the column of `part` that each column of `rows` lies under, if that is one and no other."""
    before = extents(part)
    after = extents(rows)
    if not before[0] or not after[0]:
        return []
    # Facing pages may have different margins, but a shift is safe only if no column is missing.
    if len(before) == len(after):
        in_order = list(range(len(before)))
        for shift in (0.0, before[0][0] - after[0][0]):
            if [_nearest_column(span, shift, before) for span in after if span] == in_order:
                return in_order
        return []
    overlaps = [_overlapping_columns(span, before) for span in after if span]
    places = [columns[0] for columns in overlaps if len(columns) == 1]
    each_has_its_own = len(set(places)) == len(after)
    return places if each_has_its_own and 2 * len(after) > len(before) else []


def _nearest_column(span: Extent, shift: float, columns: list[Extent | None]) -> int | None:
    """Return the column that shares most width with the shifted span, or else one that nearly touches it."""
    left = span[0] + shift
    right = span[1] + shift
    shared = [min(right, column[1]) - max(left, column[0]) if column else -math.inf for column in columns]
    most = max(shared)
    return shared.index(most) if most > -_MAX_DRIFT_POINTS else None


def _overlapping_columns(span: Extent, columns: list[Extent | None]) -> list[int]:
    left, right = span
    return [number for number, column in enumerate(columns) if column and column[0] < right and left < column[1]]
