"""What the SVG figures share. SVG does not wrap lines, so they are measured and broken here."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Literal
from xml.sax.saxutils import escape

Anchor = Literal["start", "middle", "end"]

FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
SIZE = 13
"""The font size, in pixels."""
LEADING = 17
"""From one baseline to the next, in pixels."""
BOLD = 'font-weight="bold"'
QUIET = 'fill="#555"'
ALARMING = 'fill="#a3320b"'

# Widths are in hundredths of the font size, rounded up from those that these fonts share.
_CHARACTERS_BY_WIDTH = {
    23: "ijl'",
    28: " !,./:;I[\\]ft|",
    36: '"()-`r{}*',
    50: "Jcksvxyz^",
    56: "0123456789#$?L_abdeghnopqu",
    62: "+−<=>~FTZ†‡²",
    67: "&ABEKPSVXY",
    73: "CDHNRUw",
    84: "GOQMm",
    102: "%W@",
}
_WIDTHS = {character: width for width, characters in _CHARACTERS_BY_WIDTH.items() for character in characters}
_WIDTHS_BY_CATEGORY = {
    "Mn": 0,  # An accent
    "Cf": 0,  # An invisible mark
    "Ll": 64,  # A lower-case letter
    "Lu": 80,  # A capital
    "So": 125,  # A symbol, such as an emoji
}
_FULL_WIDTH = 100
# How much wider the text may be on a system without these fonts.
_FALLBACK_FONT_FACTOR = 1.15
_BOLD_FALLBACK_FONT_FACTOR = 1.3
_SPACE_BETWEEN_WORDS = re.compile(r"(?<! [=<]) (?![=<] )")
_NOT_SHOWN = re.compile(
    r"""
    [\x00-\x08\x0e-\x1f\x7f-\x9f]       # Control characters, other than white space
    | [\u202a-\u202e\u2066-\u2069]      # Those that change the direction of writing
    | [\ud800-\udfff\ufffe\uffff]       # Lone surrogates and non-characters
    """,
    re.VERBOSE,
)


def showable(text: str) -> str:
    """Return the text without the characters that XML forbids, or that would turn the rest of a line round."""
    return _NOT_SHOWN.sub("", text)


def escaped(text: str) -> str:
    """Return the text as it can stand in an element or an attribute."""
    return escape(showable(text), {'"': "&quot;"})


def figure(title: str, width: int, height: int, parts: Iterable[str], *, has_links: bool = False) -> str:
    """Return a whole SVG document with these elements on a white ground."""
    role = "group" if has_links else "img"  # A screen reader does not look inside an image.
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'font-family="{FONT}" font-size="{SIZE}" role="{role}">',
            f"<title>{escaped(title)}</title>",
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            *parts,
            "</svg>",
        ]
    )


def paragraph(text: str, x: float, top: float, room: float, style: str = "", anchor: Anchor = "start") -> list[str]:
    """Return an element for each line of a text, LEADING apart. It leaves room for a wider font than ours."""
    attributes = style if anchor == "start" else f'{style} text-anchor="{anchor}"'
    elements = []
    for number, line in enumerate(wrapped(_words(text), room / _font_factor(style), SIZE)):
        baseline = top + SIZE + number * LEADING
        elements.append(f'<text x="{x:g}" y="{baseline:g}" {attributes}>{escaped(line)}</text>')
    return elements


def _words(text: str) -> list[str]:
    """Split a text where a line may end. A statement such as `p < 0.001` stays together."""
    one_line = " ".join(text.split())
    return _SPACE_BETWEEN_WORDS.split(one_line) if one_line else []


def room_for(text: str, style: str = "") -> int:
    """Return the room in which `paragraph` keeps a text on one line."""
    return math.floor(text_width(text, SIZE) * _font_factor(style)) + 1


def _font_factor(style: str) -> float:
    return _BOLD_FALLBACK_FONT_FACTOR if style == BOLD else _FALLBACK_FONT_FACTOR


def link(target: str, name: str, box: str, parts: Iterable[str]) -> str:
    """Make elements a link to a place in the page. `box` has the attributes of the rectangle that takes the click."""
    area = f'<rect class="area" {box} fill="none" pointer-events="all"/>'
    return f'<a href="#{escaped(target)}"><title>{escaped(name)}</title>{area}{"".join(parts)}</a>'


def text_width(text: str, size: float) -> float:
    """Estimate how wide a text is at this font size."""
    hundredths = sum(map(_width, unicodedata.normalize("NFD", text)))
    return hundredths * size / 100


def _width(character: str) -> int:
    if character in _WIDTHS:
        return _WIDTHS[character]
    return _WIDTHS_BY_CATEGORY.get(unicodedata.category(character), _FULL_WIDTH)


def wrapped(words: Iterable[str], room: float, size: float) -> list[str]:
    """Break words into lines that are at most `room` wide. A word is split only if it is wider than a whole line."""
    lines: list[str] = []
    for word in words:
        start, *rest = _pieces(word, room, size)
        if lines and text_width(f"{lines[-1]} {start}", size) <= room:
            lines[-1] += f" {start}"
        else:
            lines.append(start)
        lines += rest
    return lines


def _pieces(word: str, room: float, size: float) -> Iterator[str]:
    """Split a word into pieces that each fit a line."""
    start = 0
    width = 0.0
    for position, character in enumerate(word):
        character_width = text_width(character, size)
        if width + character_width > room and position > start:
            yield word[start:position]
            start = position
            width = 0.0
        width += character_width
    yield word[start:]
