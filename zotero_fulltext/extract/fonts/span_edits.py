"""Change single characters of a page's spans, where it takes their places on the page to know which."""

from collections.abc import Iterable
from functools import cached_property

from zotero_fulltext.extract.character_places import CharacterPlaces
from zotero_fulltext.extract.fonts.glyph_outlines import DrawnGlyphs, Point
from zotero_fulltext.extract.fonts.glyph_readings import FontReader
from zotero_fulltext.extract.spans import Char, Span, SpanLine

# Two runs of a page compute a place by different routes, so places are compared on a grid of this many cells a point.
_CELLS_PER_POINT = 10
_Cell = tuple[int, int]


class PlacedCharacters:
    """Finds the characters of a span among those of its page."""

    def __init__(self, places: CharacterPlaces) -> None:
        self._places = places

    def of(self, span: Span) -> list[Char]:
        """Return one for each character of the span's text, or none if the page has no such text there."""
        text = span["text"]
        for line, start in self._starts.get(span["origin"], ()):
            characters = line[start : start + len(text)]
            if "".join([character["c"] for character in characters]) == text:
                return characters
        return []

    @cached_property
    def _starts(self) -> dict[Point, list[tuple[list[Char], int]]]:
        """Each character's line and its index in it, by the point at which it starts."""
        starts: dict[Point, list[tuple[list[Char], int]]] = {}
        for line in self._places.lines():
            characters = [character for span in line["spans"] for character in span["chars"]]
            for i, character in enumerate(characters):
                starts.setdefault(character["origin"], []).append((characters, i))
        return starts


class SpanEdits:
    """Edits that wait until all are known, because a span's characters are found by its text as it was read."""

    def __init__(self) -> None:
        self._edits: dict[int, tuple[Span, list[str]]] = {}

    def pieces(self, span: Span) -> list[str]:
        """Return the list, to be changed, of what takes the place of each character of the span."""
        if id(span) not in self._edits:
            self._edits[id(span)] = span, list(span["text"])
        return self._edits[id(span)][1]

    def apply(self) -> None:
        """Change the spans."""
        for span, pieces in self._edits.values():
            span["text"] = "".join(pieces)


def correct_glyphs(
    lines: list[SpanLine],
    misreported: dict[FontReader, dict[int, str]],
    drawn: DrawnGlyphs,
    placed: PlacedCharacters,
    edits: SpanEdits,
) -> None:
    """Replace each character that a misreported glyph draws. The same character may be right elsewhere in its span.

    `misreported` has what is drawn by each such code of each font.
    """
    for reader, readings in misreported.items():
        font = reader.font
        reported = {font.characters[code] for code in readings}
        spans = [span for line in lines for span in line["spans"] if span["font"] == font.name]
        suspects = [span for span in spans if not reported.isdisjoint(span["text"])]
        if not suspects:
            continue
        at_places = {
            (font.characters[code], cell): reading
            for code, reading in readings.items()
            for place in drawn.places(reader, code)
            for cell in _cells_around(place)
        }
        if not at_places:
            continue
        for span in suspects:
            for i, reading in _readings_in(placed.of(span), reported, at_places):
                edits.pieces(span)[i] = reading


def _readings_in(
    characters: list[Char], reported: set[str], at_places: dict[tuple[str, _Cell], str]
) -> Iterable[tuple[int, str]]:
    """Yield the index of each of these characters that a misreported glyph draws, and what it draws."""
    for i, character in enumerate(characters):
        if character["c"] in reported:
            reading = at_places.get((character["c"], _cell(character["origin"])))
            if reading and not _is_spelt_out(characters[i + 1 : i + 2]):
                yield i, reading


def _is_spelt_out(following: list[Char]) -> bool:
    """Return whether a letter with no width follows: the PDF has given the rest of a ligature as its actual text."""
    for character in following:
        x0, y0, x1, y1 = character["bbox"]
        return character["c"].isalpha() and (x0 == x1 or y0 == y1)
    return False


def _cell(point: Point) -> _Cell:
    return round(point[0] * _CELLS_PER_POINT), round(point[1] * _CELLS_PER_POINT)


def _cells_around(point: Point) -> list[_Cell]:
    column, row = _cell(point)
    return [(column + dx, row + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
