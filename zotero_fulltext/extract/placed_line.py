"""A line's text, with the place on the page of each of its characters."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

import pymupdf

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.character_places import CharacterPlaces
from zotero_fulltext.extract.lines import Line, Run
from zotero_fulltext.extract.spans import SpanLine

_INK_OR_TAG = re.compile(r"</?su[bp]>|(\S)")
_SCRIPT_SHIFT_EMS = 0.85
_OVERHANG_EMS = 0.1
_COS_45_DEGREES = 0.7


class Glyph(NamedTuple):
    """A character of a line's text, as it is drawn."""

    offset: int
    """Its index in the text."""
    place: Run
    follows_drawn_space: bool
    """Whether the PDF draws a space before it, and does not merely leave a gap."""


class Edit(NamedTuple):
    """A replacement for a part of a line's text."""

    start: int
    end: int
    text: str


def characters_near(lines: list[Line], places: CharacterPlaces) -> list[list[Run]]:
    """Return for each line the characters that are drawn along its baseline."""
    areas = []
    for line in lines:
        area = Rectangle(line.x0 - line.size, line.y - line.size, line.x1 + line.size, line.y + line.size)
        areas.append(area.turned(-line.turn % 4))
    characters = []
    for line, nearby in zip(lines, places.lines_in(areas), strict=True):
        level = [drawn for drawn in nearby if _reaches_across_baseline(drawn, line)]
        characters.append(character_runs(level, line.turn))
    return characters


def _reaches_across_baseline(drawn: SpanLine, line: Line) -> bool:
    box = Rectangle(*drawn["bbox"]).turned(line.turn)
    return box.y0 <= line.y <= box.y1


def character_runs(lines: list[SpanLine], turn: int) -> list[Run]:
    """Return a run for each character of those lines that have this turn, without the spaces that MuPDF infers."""
    runs = []
    for line in lines:
        rightward, _ = _turned(line["dir"], turn)
        if rightward <= _COS_45_DEGREES:
            continue
        for span in line["spans"]:
            flags = span["flags"] & pymupdf.TEXT_FONT_BOLD
            for char in span["chars"]:
                if char["synthetic"]:
                    continue
                _, _, lower_left, lower_right = char["quad"]
                start, _ = _turned(lower_left, turn)
                end, _ = _turned(lower_right, turn)
                _, y = _turned(char["origin"], turn)
                runs.append(Run(char["c"], span["font"], flags, span["size"], min(start, end), max(start, end), y))
    return runs


def _turned(point: tuple[float, float], turn: int) -> tuple[float, float]:
    """Return a point on the axes of the lines that have this turn."""
    if not turn:
        return point
    x, y = point
    return ((x, y), (-y, x), (-x, -y), (y, -x))[turn]


def glyphs_of(line: Line, characters: list[Run]) -> dict[int, Glyph]:
    """Return by their offsets those characters of the line's text that are found among the page's."""
    left = line.x0 - _OVERHANG_EMS * line.size
    right = line.x1 + _OVERHANG_EMS * line.size
    reach = _SCRIPT_SHIFT_EMS * line.size
    drawn = []
    follows_space = False
    for character in characters:
        if abs(character.y - line.y) > reach or not left <= character.x0 <= right:
            continue
        if not character.text.isspace():
            drawn.append((character, follows_space))
        follows_space = character.text.isspace()

    written = [match for match in _INK_OR_TAG.finditer(line.text) if match[1]]
    glyphs = {}
    for index, drawn_index in _aligned([match[1] for match in written], [run.text for run, _ in drawn]):
        offset = written[index].start()
        glyphs[offset] = Glyph(offset, *drawn[drawn_index])
    return glyphs


def _aligned(written: list[str], drawn: list[str]) -> list[tuple[int, int]]:
    """Pair the indexes of the same characters. Stretches that differ but are equally long are repaired symbols."""
    if written == drawn:
        return [(index, index) for index in range(len(written))]
    pairs: list[tuple[int, int]] = []
    for _, start, end, drawn_start, drawn_end in SequenceMatcher(None, written, drawn, autojunk=False).get_opcodes():
        if end - start == drawn_end - drawn_start:
            pairs += zip(range(start, end), range(drawn_start, drawn_end), strict=True)
    return pairs


def gap_ems(left: Glyph, right: Glyph) -> float:
    """Return the room between two glyphs, as a share of the font's size."""
    return (right.place.x0 - left.place.x1) / (max(left.place.size, right.place.size) or 1)


def edited(text: str, edits: list[Edit]) -> str:
    """Return the text with these edits. One that overlaps an earlier one is passed over."""
    result = ""
    copied = 0
    for edit in sorted(edits):
        if edit.start >= copied:
            result += text[copied : edit.start] + edit.text
            copied = edit.end
    return result + text[copied:]
