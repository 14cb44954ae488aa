"""What the SVG figures share. SVG does not wrap lines, so they are measured and broken here."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
SIZE, LEADING = 13, 17
BOLD, QUIET, ALARMING = 'font-weight="bold"', 'fill="#555"', 'fill="#a3320b"'
# Widths in hundredths of the font size, rounded up from those that these fonts share.
_WIDTHS = {
    character: width
    for width, characters in {
        23: "ijl'",
        28: " !,./:;I[\\]ft|",
        36: '"()-`r{}*',
        50: "Jcksvxyz^",
        56: "0123456789#$?L_abdeghnopqu",
        62: "+<=>~FTZ",
        67: "&ABEKPSVXY",
        73: "CDHNRUw",
        84: "GOQMm",
        102: "%W@",
    }.items()
    for character in characters
}
_NOT_SHOWN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def showable(text: str) -> str:
    """Without the characters that XML forbids, or that would turn the rest of a line round."""
    return _NOT_SHOWN.sub("", text)


def escaped(text: str) -> str:
    return escape(showable(text), {'"': "&quot;"})


def figure(title: str, width: int, height: int, parts: Iterable[str]) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'font-family="{FONT}" font-size="{SIZE}" role="img">',
            f"<title>{escaped(title)}</title>",
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            *parts,
            "</svg>",
        ]
    )


def paragraph(text: str, x: float, top: float, room: float, style: str = "") -> list[str]:
    """An element for each line, LEADING apart. It leaves room for the wider fonts of a system without these."""
    lines = wrapped(text.split(), room / (1.3 if style == BOLD else 1.15), SIZE)
    return [
        f'<text x="{x:g}" y="{top + SIZE + i * LEADING:g}" {style}>{escaped(line)}</text>'
        for i, line in enumerate(lines)
    ]


def text_width(text: str, size: float) -> float:
    return sum(map(_width, unicodedata.normalize("NFD", text))) * size / 100


def _width(character: str) -> int:
    if character in _WIDTHS:
        return _WIDTHS[character]
    category = unicodedata.category(character)
    if category in ("Mn", "Cf"):
        return 0
    return 125 if category == "So" else 64 if category == "Ll" else 80 if category == "Lu" else 100


def wrapped(words: Iterable[str], room: float, size: float) -> list[str]:
    """A word is split only if it is wider than a whole line."""
    lines: list[str] = []
    for word in words:
        for i, piece in enumerate(_pieces(word, room, size)):
            if lines and not i and text_width(f"{lines[-1]} {piece}", size) <= room:
                lines[-1] += f" {piece}"
            else:
                lines.append(piece)
    return lines


def _pieces(word: str, room: float, size: float) -> Iterator[str]:
    start, width = 0, 0.0
    for i, character in enumerate(word):
        step = text_width(character, size)
        if width + step > room and i > start:
            yield word[start:i]
            start, width = i, 0.0
        width += step
    yield word[start:]
