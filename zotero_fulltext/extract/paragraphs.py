"""Gather the lines of a page into paragraphs, each of which runs down one column.

An em is the font's size.
"""

import re
from dataclasses import dataclass
from itertools import zip_longest

from citeproof_shared.folding import UNSPACED
from zotero_fulltext.extract.body import Body
from zotero_fulltext.extract.lines import CAPTION, MAIN_SECTION, Line, Page
from zotero_fulltext.extract.reading_order import put_in_order
from zotero_fulltext.extract.tables import Table, split_tables
from zotero_fulltext.extract.whole_lines import runs_of, whole_lines

# Such as `• `, `[12] ` or `3. Smith`.
LIST_ITEM = re.compile(r"[•●▪■◦‣►▶]|\[\d{1,3}\] |\d{1,3}\. +[^\W\d]")
# Such as `.`, `?”`, `.<sup>12</sup>` or `. [3, 4]`.
_SENTENCE_END = re.compile(
    r"""
    [.?!:。！？]
    ["'”’)\]]*
    (?: [ ]? <sup>[^<]*</sup> | [ ]? \[ [\d,–\- ]+ \] )*  # Citation marks.
    $
    """,
    re.VERBOSE,
)
_SENTENCE_END_CHARS = 60
_ABBREVIATION = re.compile(r"\b(?:al|vs|e\.g|i\.e|Figs?|approx|cf|no|[A-Z])\.$")
_ABBREVIATION_CHARS = len("approx.")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SUBSECTION = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?\s+\|?\s*[A-Z]")
# `Table 2.` and `Table 2 Weights of` begin a caption, and `Table 2 shows` does not.
_CAPTION_START = re.compile(CAPTION.pattern + r"(?-i:\s*(?:$|[.:|—–]|[A-Z(]\w*(?:[ .-]|$)))", re.IGNORECASE)

# The step from one baseline to the next.
_MIN_STEP_EMS = 0.3
_FIRST_STEP_EMS = 1.3
# How far a step may exceed the paragraph's usual one: ever, in the middle of a sentence, and otherwise.
_MAX_EXTRA_STEP_EMS = 1.2
_MID_SENTENCE_EXTRA_STEP_EMS = 0.5
_EXTRA_STEP_EMS = 0.35
# How far the font's size may change from line to line: ever, and other than in the middle of a sentence.
_MAX_SIZE_CHANGE_SHARE = 0.12
_SIZE_CHANGE_POINTS = 0.45

_SHORT_RULE_CHARS = 5
_HYPHENATED_LINE_CHARS = 10
_RAGGED_EDGE_EMS = 1.5
_SHORT_LINE_SHARE = 0.7
_DISPLAY_SIZE_RATIO = 1.25
_TITLE_SIZE_RATIO = 1.5
_ACRONYM_CHARS = 5
_HEADING_MAX_LINES = 3
_INDENT_EMS = 0.5
_ALIGNED_EMS = 0.3
_FULL_LINE_EMS = 2


@dataclass
class Paragraph:
    """The lines of a paragraph or a heading."""

    lines: list[Line]
    level: int = 0
    """Above zero for a heading."""
    is_run_in: bool = False
    """Whether it is a heading that the page sets at the start of its paragraph."""
    is_note: bool = False
    """Whether it is a footnote, or a note on a table or a figure."""

    @property
    def text(self) -> str:
        """Its lines with a space between them. Hyphens at their ends are left as they are."""
        return " ".join([line.text for line in self.lines])

    @property
    def is_caption(self) -> bool:
        """Whether it begins as the caption of a table or a figure does."""
        return bool(_CAPTION_START.match(self.lines[0].text))


Block = Paragraph | Table


def page_blocks(page: Page, body: Body, *, reorder: bool = False) -> list[Block]:
    """Return the page's tables, and its pieces of paragraph: lines that follow each other down one column."""
    blocks: list[Block] = []
    # Tables are found in the order of drawing, which tells which lines share a cell.
    pieces = split_tables(page.lines, body.size, page.artwork)
    if reorder:
        pieces = put_in_order(page, pieces, body)
    pieces = whole_lines(pieces)
    paragraph = None
    for piece, following in zip_longest(pieces, pieces[1:]):
        if isinstance(piece, Table):
            blocks.append(piece)
            paragraph = None
        elif paragraph and _is_next_line(paragraph.lines, piece, following, body):
            paragraph.lines.append(piece)
        else:
            paragraph = Paragraph([piece])
            blocks.append(paragraph)
    return blocks


def ends_sentence(line: Line) -> bool:
    """Return whether the line ends with the end of a sentence, or with citation marks after one."""
    text = line.text
    if text[-1] == ".":
        return not _ABBREVIATION.search(text, len(text) - _ABBREVIATION_CHARS)
    return not text[-1].isalnum() and bool(_SENTENCE_END.search(text, len(text) - _SENTENCE_END_CHARS))


def unbreakable_width(line: Line) -> float:
    """Estimate the room that the start of this line would have needed on the line before."""
    if _is_unspaced(line):
        return line.size  # Text without spaces may be wrapped after any character.
    return line.first_word_width


def _is_unspaced(line: Line) -> bool:
    """Return whether the line is in a script that has no spaces between words."""
    return not line.text.isascii() and bool(_UNSPACED.search(line.text))


def _is_next_line(lines: list[Line], line: Line, following: Line | Table | None, body: Body) -> bool:
    """Return whether `line` is the next line of the paragraph that has these lines so far."""
    last = lines[-1]
    em = last.size or 1
    step = (line.y - last.y) / em
    usual_step = (last.y - lines[-2].y) / em if len(lines) > 1 else max(body.leading, _FIRST_STEP_EMS)
    is_close_below = _MIN_STEP_EMS < step < max(usual_step, body.leading) + _MAX_EXTRA_STEP_EMS
    if not is_close_below or not _may_share_paragraph(last, line):
        return False

    ended = ends_sentence(last)
    is_mid_sentence = (not ended and line.text[0].islower()) or _ends_in_hyphen(last)
    if is_mid_sentence and step < usual_step + _MID_SENTENCE_EXTRA_STEP_EMS:
        return True
    stops_short = _stops_short(lines, line)
    widest_step = usual_step + _EXTRA_STEP_EMS
    if not ended and not stops_short and step < widest_step and _is_unspaced(last) and _is_unspaced(line):
        return last.bold == line.bold  # There is no lower case to go by, and the font changes with every figure.
    if is_mid_sentence:
        return not stops_short
    if step > widest_step:
        return False
    return not _starts_paragraph(lines, line, following, body, ended=ended, stops_short=stops_short)


def _may_share_paragraph(last: Line, line: Line) -> bool:
    """Return whether the lines are in one column and of much the same size, and the first is not a ruled line."""
    if line.turn != last.turn or not line.overlaps(last):
        return False
    if abs(line.size - last.size) > _MAX_SIZE_CHANGE_SHARE * last.size:
        return False
    if last.text[0].isalnum() or len(last.text) <= _SHORT_RULE_CHARS:
        return True
    return any(map(str.isalnum, last.text))


def _ends_in_hyphen(line: Line) -> bool:
    return line.text[-1] in "-‐\xad" and len(line.text) > _HYPHENATED_LINE_CHARS


def _stops_short(lines: list[Line], line: Line) -> bool:
    """Return whether the paragraph's last line leaves ample room for the first word of `line`."""
    right_edge = line.x1
    for earlier in lines[-3:]:
        if earlier.x1 > right_edge:
            right_edge = earlier.x1
    room = right_edge - lines[-1].x1
    return room > unbreakable_width(line) + _RAGGED_EDGE_EMS * line.size


def _starts_paragraph(
    lines: list[Line], line: Line, following: Line | Table | None, body: Body, *, ended: bool, stops_short: bool
) -> bool:
    """Return whether a line that stands where the paragraph's next one would begins a new paragraph all the same.

    `ended` and `stops_short` say whether the paragraph's last line ends a sentence, and whether it leaves room.
    """
    last = lines[-1]
    if abs(line.size - last.size) > _SIZE_CHANGE_POINTS or _ends_heading(lines, line, body, stops_short):
        return True
    if not ended and not stops_short:
        return False
    if LIST_ITEM.match(line.text) or _stands_out(line, last):
        return True
    if ended and _is_indented(line, lines, following):
        return True
    if line.size > _DISPLAY_SIZE_RATIO * body.size:
        return False  # A title is broken where it looks best.
    return stops_short and (ended or last.width < _SHORT_LINE_SHARE * line.width)


def _ends_heading(lines: list[Line], line: Line, body: Body, stops_short: bool) -> bool:
    """Return whether these lines look like a heading that ends before `line`."""
    if len(lines) > _HEADING_MAX_LINES:
        return False
    if len(lines) < _HEADING_MAX_LINES and _starts_subheading(lines, line, body):
        return True
    if stops_short and _SUBSECTION.match(lines[0].text) and len(lines) == 1:
        return True
    if not _stands_out(lines[-1], line):
        return False
    # A run-in heading may leave only a short word of its text on its line, or of itself on the next.
    share_a_font = runs_of(lines[-1])[-1].font == runs_of(line)[0].font
    return stops_short or not (line.mixed or share_a_font)


def _starts_subheading(lines: list[Line], line: Line, body: Body) -> bool:
    """Return whether `line` is a subheading right under a heading, with which it often shares its font."""
    last = lines[-1]
    if last.mixed or (last.font == body.font and body.sets(last)):
        return False
    if _SUBSECTION.match(line.text):
        return True
    if len(lines) == 1 and MAIN_SECTION.fullmatch(last.text):
        return True
    is_in_capitals = lines[0].text.isupper() and last.text.isupper() and len(last.text) > _ACRONYM_CHARS
    is_heading = last.bold and last.size < _TITLE_SIZE_RATIO * body.size
    return is_heading and is_in_capitals and not line.text.isupper()


def _stands_out(line: Line, other: Line) -> bool:
    """Return whether all of `line` is in another font than `other`."""
    return not line.mixed and line.font != other.font


def _is_indented(line: Line, lines: list[Line], following: Line | Table | None) -> bool:
    """Return whether `line` is set off like a first line: inwards in prose, outwards in a list."""
    shift = line.x0 - lines[-1].x0
    if abs(shift) < _INDENT_EMS * line.size:
        return False
    if len(lines) > 1:
        return True
    if shift <= 0:
        return False
    first_line_is_full = lines[0].x1 > line.x1 - _FULL_LINE_EMS * line.size
    if first_line_is_full and LIST_ITEM.match(lines[0].text):
        return False  # The second line of an entry hangs under its number.
    next_is_aligned = isinstance(following, Line) and abs(following.x0 - line.x0) < _ALIGNED_EMS * line.size
    return not next_is_aligned
