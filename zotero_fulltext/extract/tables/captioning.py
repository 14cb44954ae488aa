"""Find the captions among a page's lines, which mark what stands under them as a table."""

import re

from zotero_fulltext.extract.lines import CAPTION, Line
from zotero_fulltext.extract.tables.cells import SAME_SIZE_POINTS, left_of, right_of
from zotero_fulltext.text.captions import PREFIXES, TABLE_STEMS, TABLE_WORDS

# Such as `Table` or `Supplemental Table`.
_TABLE_LABEL = re.compile(rf"(?:(?:{PREFIXES}) )?(?:{TABLE_WORDS}|{TABLE_STEMS})", re.IGNORECASE)
_CAPTION_START = re.compile(f"{CAPTION.pattern}|{_TABLE_LABEL.pattern}$", re.IGNORECASE)
CONTINUED = re.compile(
    r"""
    \b(?: cont(?:inue[ds]|inuation|inuação|inuación|inúa|inua|'?d)?    # `Table 1 (cont'd)`
        | suite | Fortsetzung
    )\b
    | 续
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Such as `Panel B: Children`, `(b) Women` or `B. Secondary outcomes`.
_PANEL_TITLE = re.compile(r"(?:Panel|PANEL|Part) [A-Z\d]{1,3}\b|\(?[A-Ha-h]\) |[A-H][.:] [A-Z][a-z]")
_NOTE_START = re.compile(r"(?:Notes?|Abbreviations?|Source)[:.]")
_NOTE_MIN_SPACES = 5
_MAX_CONTINUED_NOTE_CHARS = 59
_MAX_LABEL_CHARS = 13  # A bare `Table 12.` is shorter, and a caption with its title is longer.
_MAX_CAPTIONS = 50
_CELL_SEARCH_LINES = 200
_MAX_WORD_GAP_EMS = 2
_CAPTION_LEADING_EMS = 1.55
_SAME_ROW_EMS = 0.9
_ABOVE_TABLE_EMS = 6
_BELOW_TOP_EMS = 2


def names_table(line: Line) -> bool:
    """Return whether the line begins like a table's caption, as `Table 2` does and `Figure 2` does not."""
    return bool(CAPTION.match(line.text) and _TABLE_LABEL.match(line.text))


def is_continued_note(text: str) -> bool:
    """Return whether the text only says that a table goes on, as `(Continued on next page)` does."""
    return len(text) <= _MAX_CONTINUED_NOTE_CHARS and bool(CONTINUED.search(text))


def is_panel_title(line: Line) -> bool:
    """Return whether the line names one lettered part of a table."""
    return bool(_PANEL_TITLE.match(line.text))


def is_note(line: Line) -> bool:
    """Return whether a line that has a level to itself is a table's note, and not the label of a group of rows."""
    is_sentence = line.text.endswith(".") and line.text.count(" ") >= _NOTE_MIN_SPACES
    return is_sentence or bool(_NOTE_START.match(line.text))


class Captions:
    """The captions of one page."""

    def __init__(self, lines: list[Line]) -> None:
        self._ids: set[int] = set()
        self._of_tables: list[list[Line]] = []
        starts = [i for i, line in enumerate(lines) if _CAPTION_START.match(line.text)]
        for start in starts:
            label_end = _end_of_label(lines, start)
            if label_end is None or lines[start] in self or _is_cell(lines, start):
                continue
            end = _end_of_caption(lines, label_end - 1)
            self._ids.update(map(id, lines[start:end]))
            if _TABLE_LABEL.match(lines[start].text):
                self._of_tables.append(lines[start:end])
        self.table_count = len(self._of_tables)

    def __contains__(self, line: object) -> bool:
        return id(line) in self._ids

    def positions_in(self, lines: list[Line]) -> set[int]:
        """Return where the captions' lines are among these lines of the page."""
        if not self._ids:
            return set()
        return {i for i, line in enumerate(lines) if id(line) in self._ids}

    def over(self, lines: list[Line]) -> list[list[Line]]:
        """Return the captions of tables that stand just above these lines, whenever they were drawn."""
        if not self._of_tables:
            return []
        turn = lines[-1].turn
        lines = [line for line in lines if line.turn == turn]
        top = min([line.y for line in lines])
        left = left_of(lines)
        right = right_of(lines)
        found = []
        for caption in self._of_tables[:_MAX_CAPTIONS]:
            last = caption[-1]
            is_near = -_BELOW_TOP_EMS * last.size < top - last.y < _ABOVE_TABLE_EMS * last.size
            if is_near and last.turn == turn and left_of(caption) < right and left < right_of(caption):
                found.append(caption)
        return found


def _end_of_label(lines: list[Line], start: int) -> int | None:
    """Return where the label of a caption ends, if one starts here. A spaced-out `TABLE` stands apart from its `2`."""
    first = lines[start]
    if CAPTION.match(first.text):
        return start + 1
    for number in lines[start + 1 : start + 2]:
        if _is_next_word(first, number) and CAPTION.match(f"{first.text} {number.text}"):
            return start + 2
    return None


def _is_next_word(before: Line, line: Line) -> bool:
    """Return whether the line goes on from the one before it, in loosely set text."""
    return before.beside(line) and 0 < line.x0 - before.x1 < _MAX_WORD_GAP_EMS * before.size


def _is_cell(lines: list[Line], i: int) -> bool:
    """Return whether line `i` stands to the right of the line before it, where `Table 2` is a cell and no caption."""
    before = lines[i - 1]
    return i > 0 and before.beside(lines[i]) and before.x1 < lines[i].x0 and not CAPTION.match(before.text)


def _end_of_caption(lines: list[Line], start: int) -> int:
    first = lines[start]
    end = start + 1
    is_label = len(first.text) <= _MAX_LABEL_CHARS
    if is_label and end < len(lines) and first.beside(lines[end]):
        end += 1
        while end < len(lines) and _is_next_word(lines[end - 1], lines[end]):
            end += 1
    while end < len(lines) and _continues_caption(first, lines[end - 1], lines[end : end + 2]):
        if _has_cell_beside(lines[end], lines[end - 1], lines[end + 1 : end + _CELL_SEARCH_LINES]):
            break
        end += 1
    return end


def _has_cell_beside(line: Line, above: Line, later: list[Line]) -> bool:
    """Return whether the line shares the room under the line above with another, as the headings of a table do."""
    if 2 * line.width > above.width or line.text[0].islower():
        return False
    return any(line.beside(other) and other.overlaps(above) for other in later)


def _continues_caption(first: Line, last: Line, coming: list[Line]) -> bool:
    """Return whether the first of the coming lines belongs to the caption that runs from `first` to `last`."""
    line = coming[0]
    following = coming[-1]
    is_next_line = 0 < line.y - last.y < _CAPTION_LEADING_EMS * last.size
    if not is_next_line or line.x0 > last.x1 or line.x1 < first.x0:
        return False
    is_lower_case = line.text[0].islower()
    is_same_font = line.font == last.font
    has_neighbour = following.x0 > line.x1 and abs(following.y - line.y) < _SAME_ROW_EMS * line.size
    if has_neighbour:
        return is_lower_case and is_same_font
    is_second_line = last is first
    if is_second_line and len(first.text) <= _MAX_LABEL_CHARS:
        return True
    is_same_size = abs(line.size - last.size) < SAME_SIZE_POINTS
    return is_same_size and (is_lower_case or is_same_font or is_second_line)
