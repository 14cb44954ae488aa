"""Make the Arabic, Persian and Hebrew lines of a page again, from the places of their characters.

Producers draw the parts of such a line in any order, and MuPDF turns each part round, with its ligatures and digits.
A row is what is drawn on one baseline before anything is drawn on another. An em is the font's size.
"""

import re
import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import filterfalse, groupby
from typing import TypeVar

import pymupdf

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.bidi import Step, kinds_of, reading_order
from zotero_fulltext.extract.clusters import ALEF, Clusters
from zotero_fulltext.extract.lines import MARKUP, RIGHT_TO_LEFT, Line, Page, Run
from zotero_fulltext.extract.placed_line import character_runs
from zotero_fulltext.extract.runs import line_from_runs

# One such character alone is more likely a symbol that its font misnames.
_RIGHT_TO_LEFT_WORD = re.compile(f"{RIGHT_TO_LEFT.pattern}{{2}}")
_ARABIC_NUMBER = re.compile("[٠-٩]+(?:[٫٬][٠-٩]+)*")
_MIRROR_IMAGES = str.maketrans("()[]{}<>≤≥«»", ")(][}{><≥≤»«")
_COMPARISONS = "<>≤≥"
_OPENING_BRACKETS = "(["
_BRACKETS = "()[]"

_SAME_BASELINE_EMS = 0.3
_SCRIPT_SHIFT_EMS = 0.7
_SCRIPT_SIZE_SHARE = 0.92
_WORD_GAP_EMS = 0.15
_CELL_GAP_EMS = 0.75

_Placed = TypeVar("_Placed", Line, Run)
_Reading = tuple[list[Run], list[Step]]
"""The glyphs of a line from left to right, and the order in which they are read."""


def put_in_reading_order(page: Page, source: pymupdf.Page) -> None:
    """Replace the rows that have right-to-left text, and note on the page if the order of one cannot be had."""
    if not page.places or not _has_right_to_left_word(page.lines):
        return
    (drawn,) = page.places.lines_in([Rectangle(0, 0, page.width, page.height)])
    rows = _rows(page.lines)
    readings = _readings(rows, character_runs(drawn, 0), page, source)
    bracket_votes = sum(_bracket_votes(*reading) for row in readings.values() for reading in row)
    page.lines = []
    for index, row in enumerate(rows):
        if index not in readings:
            page.lines += row
            continue
        for glyphs, steps in readings[index]:
            has_comparison = any(step.is_leftward and glyphs[step.place].text in _COMPARISONS for step in steps)
            if has_comparison and not bracket_votes:
                page.is_order_unknown = True
            page.lines.append(_line(glyphs, steps, page.number, names_mirror_images=bracket_votes < 0))


def _has_right_to_left_word(lines: list[Line]) -> bool:
    return any(_RIGHT_TO_LEFT_WORD.search(line.text) for line in lines if not line.text.isascii())


def _readings(
    rows: list[list[Line]], characters: list[Run], page: Page, source: pymupdf.Page
) -> dict[int, list[_Reading]]:
    """Return the new lines of each right-to-left row, by the row's index.

    A row is replaced only by the very same characters, so hidden text cannot come back, nor a repair be undone.
    """
    clusters = Clusters(characters, source)
    drawn_rows: dict[str, deque[list[Run]]] = defaultdict(deque)
    for drawn in _rows(characters):
        glyphs = clusters.from_the_left(drawn)
        drawn_rows[_inventory(glyph.text for glyph in glyphs)].append(glyphs)
    page_kinds = Counter(kinds_of([character.text for character in characters]))
    is_page_right_to_left = page_kinds["R"] > page_kinds["L"]

    readings = {}
    for index, row in enumerate(rows):
        if not _has_right_to_left_word(row):
            continue
        alike = drawn_rows[_inventory(line.text for line in row)]
        if alike and not row[0].turn:
            readings[index] = _read_row(alike.popleft(), page, is_page_right_to_left)
            continue
        page.is_order_unknown = True
        for line in row:
            line.text = _ARABIC_NUMBER.sub(lambda number: number[0][::-1], line.text)
    return readings


def _rows(items: list[_Placed]) -> list[list[_Placed]]:
    """Group the lines or characters that follow each other on one baseline, or are raised or lowered from it."""
    rows: list[list[_Placed]] = []
    largest = None
    for item in items:
        if largest is None or not _is_level(item, largest):
            rows.append([])
            largest = item
        elif item.size > largest.size:
            largest = item
        rows[-1].append(item)
    return rows


def _is_level(item: _Placed, other: _Placed) -> bool:
    smaller, larger = sorted((item.size, other.size))
    is_mark = item.x0 == item.x1
    may_be_raised = is_mark or smaller < _SCRIPT_SIZE_SHARE * larger
    reach = _SCRIPT_SHIFT_EMS if may_be_raised else _SAME_BASELINE_EMS
    return abs(item.y - other.y) < reach * larger


def _inventory(texts: Iterable[str]) -> str:
    """Return the characters of these texts, sorted, without the alefs and vowel marks that MuPDF drops or repeats."""
    plain = unicodedata.normalize("NFKD", MARKUP.sub("", "".join(texts)))
    unmarked = filterfalse(unicodedata.combining, re.sub(rf"[\s\\{ALEF}]", "", plain))
    return "".join(sorted(unmarked))


def _read_row(glyphs: list[Run], page: Page, is_page_right_to_left: bool) -> list[_Reading]:
    """Part a row at its wide gaps, and return the pieces in the order in which they are read."""
    is_right_to_left = _reads_from_the_right(glyphs, is_page_right_to_left)
    readings = []
    for piece in _pieces(glyphs):
        texts = [glyph.text for glyph in piece]
        kinds = kinds_of(texts)
        if "R" in kinds:
            is_piece_right_to_left = _reads_from_the_right(piece, is_right_to_left)
        else:
            is_piece_right_to_left = is_right_to_left and "L" not in kinds
            # A cell that shows `3.1 ± 12.4` does not say from which side it is read.
            if is_piece_right_to_left and re.search("N.* .*N", kinds):
                page.is_order_unknown = True
        readings.append((piece, reading_order(texts, is_right_to_left=is_piece_right_to_left)))
    return readings[::-1] if is_right_to_left else readings


def _reads_from_the_right(glyphs: list[Run], otherwise: bool) -> bool:
    """Return the direction of the script that has most of the letters and both ends, or else `otherwise`."""
    letters = re.sub("[^RL]", "", kinds_of([glyph.text for glyph in glyphs]))
    if letters and letters[0] == letters[-1] and 2 * letters.count(letters[0]) > len(letters):
        return letters[0] == "R"
    return otherwise


def _pieces(glyphs: list[Run]) -> list[list[Run]]:
    """Part the glyphs at the gaps between cells or columns, and put one space between the words of each piece."""
    pieces: list[list[Run]] = []
    previous = None
    follows_space = False
    for glyph in glyphs:
        if glyph.text.isspace():
            follows_space = True
            continue
        if previous is None or glyph.x0 - previous.x1 >= _CELL_GAP_EMS * glyph.size:
            pieces.append([])
        elif follows_space or glyph.x0 - previous.x1 > _WORD_GAP_EMS * glyph.size:
            pieces[-1].append(replace(max(previous, glyph, key=lambda run: run.size), text=" "))
        pieces[-1].append(glyph)
        previous = glyph
        follows_space = False
    return pieces


def _bracket_votes(glyphs: list[Run], steps: list[Step]) -> int:
    """Count the mirrored brackets that are named for their meaning, less those that are named for their looks.

    Producers differ in this. A bracket opens if it has a space before it and none after it.
    """
    texts = [" ", *(glyphs[step.place].text for step in steps), " "]
    votes = 0
    for index, step in enumerate(steps):
        before, glyph, after = texts[index : index + 3]
        if step.is_leftward and glyph in _BRACKETS and (before == " ") != (after == " "):
            opens = before == " "
            votes += 1 if opens == (glyph in _OPENING_BRACKETS) else -1
    return votes


def _line(glyphs: list[Run], steps: list[Step], page: int, *, names_mirror_images: bool) -> Line:
    """Return the line that these glyphs make, read in this order."""
    runs = []
    for _, alike in groupby(steps, key=lambda step: _look(glyphs[step.place])):
        run_steps = list(alike)
        text = ""
        for step in run_steps:
            glyph = glyphs[step.place].text
            text += glyph.translate(_MIRROR_IMAGES) if step.is_leftward and names_mirror_images else glyph
        # The spaces are in the text already, so the runs are given no places that could add more.
        runs.append(replace(glyphs[run_steps[0].place], text=text, x0=0, x1=0))
    return replace(line_from_runs(runs, page, 0), x0=glyphs[0].x0, x1=glyphs[-1].x1, runs=())


def _look(glyph: Run) -> tuple[str, float, int]:
    return glyph.font, glyph.size, round(glyph.y)
