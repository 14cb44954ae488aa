"""Where each line and character of a text layer stands, and the marks that the checks of a page put on them.

Places are on axes turned so that the text reads left to right. An em is the font's size.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby
from operator import attrgetter, or_
from typing import NamedTuple

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.spans import HIDDEN, Char, Span, SpanLine
from zotero_fulltext.extract.text_layer import TextLayer, bounding_box

# Text at a steeper slant counts as set on end, as the headings of narrow columns are.
_COS_25_DEGREES = 0.9
_COS_45_DEGREES = 0.7
_COS_2_DEGREES = 0.999
# Every letter and digit has ink in its core, and no neighbouring line has. A sign may stand above or below that.
_CORE_EMS = (0.55, 0.05)
_FULL_HEIGHT_EMS = (0.8, 0.2)
_SIDE_SHARE = 0.15
_NO_WIDTH_EMS = 0.02


class Place(NamedTuple):
    """Where a line or a part of one stands. Places sort by their direction, and then from the top down."""

    turn: int
    y: float
    """The baseline."""
    x0: float
    x1: float
    size: float
    line: int
    """The index of its line in the text layer."""


@dataclass(slots=True, eq=False)
class Character:
    """One character in its place."""

    text: str
    turn: int
    y: float
    x0: float
    x1: float
    em: float
    line: int
    span: Span
    char: Char
    is_slanted: bool
    marks: int
    """Our own bits of `char_flags`."""

    @property
    def middle(self) -> float:
        """The point half way along its baseline."""
        return (self.x0 + self.x1) / 2

    @property
    def has_own_ink(self) -> bool:
        """Whether it is neither a space nor without width, as an accent or the second half of a ligature is."""
        return self.x1 - self.x0 > _NO_WIDTH_EMS * self.em and not self.text.isspace()

    @property
    def core(self) -> Rectangle:
        """The area of the upright page in which it must leave ink, and its neighbours hardly any."""
        if self.is_slanted:
            return Rectangle(*self.char["bbox"])
        above, below = _CORE_EMS if self.text.isalnum() else _FULL_HEIGHT_EMS
        side = _SIDE_SHARE * (self.x1 - self.x0)
        area = Rectangle(self.x0 + side, self.y - above * self.em, self.x1 - side, self.y + below * self.em)
        return area.turned(-self.turn % 4)


class Direction:
    """The lines of a page that run one way, from the top down."""

    def __init__(self, places: list[Place]) -> None:
        self.turn = places[0].turn
        self.largest_size = max([place.size for place in places])
        self._places = places
        self._baselines = [place.y for place in places]

    def lines_within(self, left: float, top: float, right: float, bottom: float) -> list[Place]:
        """Return the lines whose baseline runs through this area, which is on their own axes."""
        start = bisect_left(self._baselines, top)
        end = bisect_right(self._baselines, bottom, start)
        if start == end:
            return []
        return [place for place in self._places[start:end] if place.x0 < right and left < place.x1]


class PlacedText:
    """The places of a page's lines, and on demand those of their characters."""

    def __init__(self, layer: TextLayer) -> None:
        self.layer = layer
        self.places = [place_of(line, index) for index, line in enumerate(layer.lines)]
        self.from_the_top = sorted(self.places)
        self.marks = 0
        """All the marks that have been applied to any text."""
        self._characters: dict[int, list[Character]] = {}

    @cached_property
    def directions(self) -> list[Direction]:
        """The lines by the way in which they run."""
        return [Direction(list(places)) for _, places in groupby(self.from_the_top, key=attrgetter("turn"))]

    def characters(self, lines: Iterable[int]) -> list[Character]:
        """Return the characters of the lines with these indices, in the order of drawing."""
        indices = sorted(lines)
        unread = [index for index in indices if index not in self._characters]
        if unread:
            for index, line in zip(unread, self.layer.with_chars(unread), strict=True):
                self._characters[index] = self._read_characters(index, line)
        return [character for index in indices for character in self._characters[index]]

    def hide(self, span: Span) -> None:
        """Mark a whole span as hidden, before any characters are read."""
        span["char_flags"] |= HIDDEN
        self.marks |= HIDDEN

    def apply_marks(self) -> None:
        """Cut the layer's spans where the marks on their characters change, and put the marks in their flags."""
        for index, characters in self._characters.items():
            marks = reduce(or_, [character.marks for character in characters], 0)
            if marks:
                self.marks |= marks
                groups = groupby(characters, key=lambda character: (id(character.span), character.marks))
                self.layer.lines[index]["spans"] = [_span_of(list(group)) for _, group in groups]
        self._characters.clear()

    def _read_characters(self, index: int, line_with_chars: SpanLine) -> list[Character]:
        line = self.layer.lines[index]
        turn = self.places[index].turn
        is_slanted = max(map(abs, line["dir"])) < _COS_2_DEGREES
        characters = []
        for span, with_chars in zip(line["spans"], line_with_chars["spans"], strict=True):
            marks = span["char_flags"] & HIDDEN
            for char in with_chars["chars"]:
                x0, x1, y = turned_place(char, turn)
                # A bitmap font may report a size that has nothing to do with its letters.
                em = max(span["size"], x1 - x0)
                characters.append(Character(char["c"], turn, y, x0, x1, em, index, span, char, is_slanted, marks))
        return characters


def mark_with_followers(characters: list[Character], chosen: set[Character], marks: int) -> None:
    """Mark the chosen characters, each with the spaces and accents that follow it on its line."""
    leader = None
    for character in characters:
        if character.has_own_ink or character in chosen:
            leader = character
        if leader in chosen and leader is not None and leader.line == character.line:
            character.marks |= marks


def place_of(line: SpanLine, index: int) -> Place:
    """Return the place of the line with this index."""
    spans = line["spans"]
    # A line may begin or end with an exponent, but hardly does both.
    main = spans[-1] if spans[-1]["size"] > spans[0]["size"] else spans[0]
    rightward = line["dir"][0]
    # A single sign is slanted to make another of it, as a × is made of a +, and stays on its line.
    if rightward > _COS_25_DEGREES or (rightward > _COS_45_DEGREES and _is_one_character(spans)):
        left, _, right, _ = line["bbox"]
        return Place(0, main["origin"][1], left, right, main["size"], index)
    turn = _turn_of_rotated_text(*line["dir"])
    _, _, y = turned_place(main, turn)
    area = Rectangle(*line["bbox"]).turned(turn)
    return Place(turn, y, area.x0, area.x1, main["size"], index)


def _is_one_character(spans: list[Span]) -> bool:
    return sum(len(span["text"].strip()) for span in spans) <= 1


def place_of_part(spans: list[Span], line: Place) -> Place:
    """Return the place of some of a line's spans."""
    lefts, rights, baselines = zip(*(turned_place(span, line.turn) for span in spans), strict=True)
    return line._replace(y=baselines[0], x0=min(lefts), x1=max(rights), size=spans[0]["size"])


def turned_place(text: Span | Char, turn: int) -> tuple[float, float, float]:
    """Return the left end, right end and baseline of some text, turned so that it reads left to right."""
    left, top, right, bottom = text["bbox"]
    x, y = text["origin"]
    if turn == 0:
        return left, right, y
    if turn == 1:
        return -bottom, -top, x
    if turn == 2:
        return -right, -left, -y
    return top, bottom, -x


def _turn_of_rotated_text(dx: float, dy: float) -> int:
    """Return by how many quarter turns anticlockwise text is turned, given that it does not run to the right."""
    if dx < -_COS_25_DEGREES:
        return 2
    return 1 if dy < 0 else 3


def _span_of(characters: list[Character]) -> Span:
    """Return the part of a span that these characters make, with their marks."""
    first = characters[0]
    span = first.span.copy()
    span["char_flags"] |= first.marks
    if len(characters) < len(span["text"]):
        span["text"] = "".join([character.text for character in characters])
        span["origin"] = first.char["origin"]
        span["bbox"] = bounding_box(character.char["bbox"] for character in characters)
    return span
