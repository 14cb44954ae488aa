"""Find the words in another type that open a stretch of a paragraph, and cut the paragraph there.

An em is the font's size.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from zotero_fulltext.extract.body import Body
from zotero_fulltext.extract.lines import MARKUP, Line, Run
from zotero_fulltext.extract.runs import font_and_style
from zotero_fulltext.extract.whole_lines import runs_of

_LETTER = re.compile(r"[^\W\d]")
_TAG_OR_CHARACTER = re.compile(rf"{MARKUP.pattern}|.")
_CLOSING_MARKS = ".:?—–："
_SENTENCE_ENDINGS = (".", "?", "!", "”", "]", "</sup>", "。")
_MAX_LINES = 3
_MAX_CHARS = 160
_SAMPLE_LINES = 8
_WIDE_GAP_EMS = 0.7
# A repaired ligature adds letters to a line that its runs do not have.
_MAX_ADDED_LETTERS = 4


class Place(NamedTuple):
    """A place in a paragraph, between two words."""

    line: int
    offset: int
    """In the line's text. It is 0 at a line's start."""
    left: float = 0
    """Where the words before it end."""
    right: float = 0
    """Where the words after it begin."""


class LeadIn(NamedTuple):
    """Words in another type than the text that follows them."""

    start: Place
    end: Place
    font: str
    is_bold: bool
    is_set_apart: bool
    """Whether a wide gap or the end of a line follows it."""


class _Stretch(NamedTuple):
    """A run that has letters, and where it is in its paragraph."""

    line: int
    run: int
    font: str


def lead_ins(lines: list[Line], body: Body, *, within_lines: bool) -> list[LeadIn]:
    """Return the lead-ins that open the paragraph or a line after a sentence's end, or with `within_lines` any."""
    in_other_font = [i for i, line in enumerate(lines) if line.runs or line.font != body.font]
    suspects = [i for i in in_other_font if within_lines or _may_open(lines, i, body)]
    if not suspects:
        return []
    text_font = _text_font(lines, body)
    found: list[LeadIn] = []
    for i in suspects:
        stretches = list(_stretches(lines, i))
        for position in _openings(stretches, i, text_font, within_lines=within_lines):
            lead_in = _lead_in(lines, stretches, position, text_font)
            if lead_in and (not found or found[-1].end < lead_in.start):
                found.append(lead_in)
    return found


def cut(lines: list[Line], start: Place, end: Place) -> list[Line]:
    """Return the lines between two places. A line that is cut keeps the extent of the words that it keeps."""
    kept = lines[start.line : end.line]
    if end.offset:
        last = lines[end.line]
        kept.append(replace(last, text=last.text[: end.offset].rstrip(), x1=end.left, runs=()))
    if start.offset:
        kept[0] = replace(kept[0], text=kept[0].text[start.offset :], x0=start.right, runs=())
    return kept


def _may_open(lines: list[Line], i: int, body: Body) -> bool:
    """Return whether this line may begin a sentence, and its first letters are not in the running text's font."""
    line = lines[i]
    if line.text[0].islower() or (i and not lines[i - 1].text.endswith(_SENTENCE_ENDINGS)):
        return False
    first = runs_of(line)[0]
    return first.font != body.font or not first.text[0].isalpha()


def _font(run: Run) -> str:
    """Return the name of the run's font. `Times+fb` is the part of `Times` that has the ligatures."""
    name, _ = font_and_style(run.font, run.flags)
    return name.partition("+")[0]


def _text_font(lines: list[Line], body: Body) -> str:
    """Return the running text's font if the paragraph has words in it, and otherwise the paragraph's commonest."""
    characters: Counter[str] = Counter()
    for line in lines[:_SAMPLE_LINES]:
        for run in runs_of(line):
            characters[_font(run)] += len(run.text)
        if body.font in characters:
            return body.font
    font, _ = characters.most_common(1)[0]
    return font


def _stretches(lines: list[Line], first: int) -> Iterator[_Stretch]:
    """Yield the runs with letters of this line and the next few."""
    for i, line in enumerate(lines[first : first + _MAX_LINES + 1], first):
        for index, run in enumerate(runs_of(line)):
            if _LETTER.search(run.text):
                yield _Stretch(i, index, _font(run))


def _openings(stretches: list[_Stretch], line: int, text_font: str, *, within_lines: bool) -> Iterator[int]:
    """Yield the position of each stretch of this line that leaves the text's font."""
    for position, stretch in enumerate(stretches):
        if stretch.line != line or (position and not within_lines):
            return
        follows_text = position == 0 or stretches[position - 1].font == text_font
        if follows_text and stretch.font != text_font:
            yield position


def _lead_in(lines: list[Line], stretches: list[_Stretch], position: int, text_font: str) -> LeadIn | None:
    """Return the lead-in that begins with this stretch and ends where the text's font comes back."""
    first = stretches[position]
    resumed = next((stretch for stretch in stretches[position:] if stretch.font == text_font), None)
    if not resumed:
        return None
    start = _place(lines, first) if position else Place(first.line, 0)
    end = _place(lines, _first_after_marks(lines[resumed.line], resumed))
    if not start or not end or end <= start or not _follows_sentence(lines, start):
        return None
    if sum(len(line.text) for line in cut(lines, start, end)) > _MAX_CHARS:
        return None
    is_set_apart = not end.offset or end.right - end.left > _WIDE_GAP_EMS * lines[end.line].size
    run = runs_of(lines[first.line])[first.run]
    _, style = font_and_style(run.font, run.flags)
    return LeadIn(start, end, first.font, style.bold, is_set_apart)


def _follows_sentence(lines: list[Line], place: Place) -> bool:
    if place.offset:
        return lines[place.line].text[: place.offset].rstrip().endswith(_SENTENCE_ENDINGS)
    if place.line == 0:
        return True
    line = lines[place.line]
    previous = lines[place.line - 1]
    stops_short = previous.width < line.width - line.first_word_width - line.size
    return stops_short or previous.text.endswith(_SENTENCE_ENDINGS)


def _first_after_marks(line: Line, stretch: _Stretch) -> _Stretch:
    """Go back from a stretch over the runs in its font, which may be a number or a bracket with no letter."""
    runs = runs_of(line)
    index = stretch.run
    while index and _font(runs[index - 1]) == stretch.font:
        index -= 1
    return stretch._replace(run=index)


def _place(lines: list[Line], stretch: _Stretch) -> Place | None:
    """Return the place where the stretch begins, or None if that is within a word."""
    line = lines[stretch.line]
    runs = runs_of(line)
    before = runs[: stretch.run]
    letters = sum(map(str.isalnum, "".join([run.text for run in before])))
    if not letters:
        return Place(stretch.line, 0)
    offset = _word_start_after(line.text, letters)
    if not offset:
        return None
    return Place(stretch.line, offset, before[-1].x1, runs[stretch.run].x0)


def _word_start_after(text: str, letters: int) -> int:
    """Return the offset of the first word that begins after this many letters and digits, or 0 if none is near."""
    seen = 0
    open_tags = 0
    for match in _TAG_OR_CHARACTER.finditer(text):
        offset = match.start()
        character = match[0]
        is_after_break = offset > 0 and text[offset - 1] in " —："
        if seen >= letters and is_after_break and not open_tags and character not in _CLOSING_MARKS + " ":
            return offset
        if len(character) > 1:
            open_tags += -1 if character.startswith("</") else 1
        elif character.isalnum():
            seen += 1
        if seen > letters + _MAX_ADDED_LETTERS:
            break
    return 0
