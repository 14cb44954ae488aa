"""Find the text that may be hidden, from its colour and size and the shapes around it. Nothing is drawn for that."""

from collections import defaultdict
from functools import lru_cache

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.placed import PlacedText
from zotero_fulltext.extract.spans import HIDDEN, OPAQUE, WHITE, Shape, Span, SpanLine
from zotero_fulltext.extract.text_layer import TextLayer, overlap
from zotero_fulltext.extract.visibility.pixels import channels, is_faint

# Text is tiny if its size and the width of its characters are both below these. Small print has 4 points.
_TINY_POINTS = 1.6
_TINY_WIDTH_POINTS = 1.0
# The part of a line, above its baseline, that a shape must reach to hide any of it.
_CORE_TOP_EMS = 0.5
_CORE_BOTTOM_EMS = 0.05
_HIGHEST_BADGE_EMS = 3
_COVERING_ALPHA = 200
_DARK = 64
_MOST_LINES_TO_SORT_OUT = 7  # For more, a look at the page costs less than one at each character.


class Backdrop:
    """The shapes of a page that touch each of its lines."""

    def __init__(self, text: PlacedText) -> None:
        self.under: dict[int, list[Shape]] = defaultdict(list)
        """The shapes that were drawn before a line, by the line's index."""
        self.over: dict[int, list[Shape]] = defaultdict(list)
        """Those that were drawn after it, unless they are translucent."""
        shapes = [shape for shape in text.layer.shapes if not shape["stroked"]]
        if not shapes:
            return
        for direction in text.directions:
            reach = _CORE_TOP_EMS * direction.largest_size
            for shape in shapes:
                box = shape["bbox"]
                left, top, right, bottom = Rectangle(*box).turned(direction.turn) if direction.turn else box
                for _, y, _, _, size, index in direction.lines_within(left, top, right, bottom + reach):
                    if y - _CORE_TOP_EMS * size < bottom and top < y - _CORE_BOTTOM_EMS * size:
                        self._add(shape, index)

    def _add(self, shape: Shape, index: int) -> None:
        if index >= shape["lines_before"]:
            self.under[index].append(shape)
        elif not 0 < shape["alpha"] < _COVERING_ALPHA:
            self.over[index].append(shape)


def suspect_lines(text: PlacedText, backdrop: Backdrop) -> set[int]:
    """Mark the spans that are surely hidden, and return the indices of the lines that need a look at the page."""
    layer = text.layer
    suspects = set()
    plain_colour = 0
    for index, line in enumerate(layer.lines):
        under = backdrop.under.get(index)
        for span in line["spans"]:
            # Most spans of a page are in one colour, which needs to be judged once.
            if span["color"] == plain_colour and span["alpha"] == OPAQUE and span["size"] >= _TINY_POINTS and not under:
                continue
            if not span["text"].strip():
                continue
            if _is_tiny(span, text.places[index].turn):
                text.hide(span)
            elif not _may_be_faint(span, under or []):
                plain_colour = plain_colour if under else span["color"]
            elif under or index in backdrop.over or any(overlap(area, span["bbox"]) for area in layer.outlined):
                suspects.add(index)
            else:
                text.hide(span)
    for area in layer.veiled:
        suspects.update(index for index, line in enumerate(layer.lines) if overlap(area, line["bbox"]))
    suspects |= _overpainted_lines(text, backdrop)
    return {index for index in suspects if not all(span["char_flags"] & HIDDEN for span in layer.lines[index]["spans"])}


def _overpainted_lines(text: PlacedText, backdrop: Backdrop) -> set[int]:
    """Return the lines with a character that a later shape touches. Many a shape only stands at a line's end."""
    if len(backdrop.over) > _MOST_LINES_TO_SORT_OUT:
        return set(backdrop.over)
    lines = set()
    for character in text.characters(backdrop.over):
        if character.has_own_ink and character.line not in lines:
            core = character.core
            if any(overlap(core, shape["bbox"]) for shape in backdrop.over[character.line]):
                lines.add(character.line)
    return lines


def is_plain_print(line: SpanLine, layer: TextLayer) -> bool:
    """Return whether the line is dark, opaque and painted straight on the page, so that only a cover could hide it."""
    if any(overlap(area, line["bbox"]) for area in layer.veiled):
        return False
    return all(span["alpha"] == OPAQUE and max(channels(span["color"])) < _DARK for span in line["spans"])


def _is_tiny(span: Span, turn: int) -> bool:
    if span["size"] >= _TINY_POINTS:
        return False
    x0, top, x1, bottom = Rectangle(*span["bbox"]).turned(turn)
    # The size and height that a bitmap font reports have nothing to do with its letters.
    is_squashed = bottom - top < span["size"] / 2 and not span["font"].startswith("Type3")
    return is_squashed or x1 - x0 < _TINY_WIDTH_POINTS * len(span["text"])


def _may_be_faint(span: Span, under: list[Shape]) -> bool:
    """Return whether the span may have the colour of what lies under it. A picture is taken to be white."""
    for shape in reversed(under):
        if shape["alpha"] != OPAQUE:
            colours = (shape["color"], WHITE) if shape["alpha"] else (WHITE,)
            if any(is_faint_on(span["color"], span["alpha"], colour) for colour in colours):
                return True
        elif is_faint_on(span["color"], span["alpha"], shape["color"]):
            return True
        elif _is_band(shape, span) and _lies_on(span, shape):
            return False
    return is_faint_on(span["color"], span["alpha"], WHITE)


def _is_band(shape: Shape, span: Span) -> bool:
    """Return whether the shape may be taken to fill its box: it is a rectangle, or a badge that fits the text."""
    _, top, _, bottom = shape["bbox"]
    return shape["isrect"] or bottom - top < _HIGHEST_BADGE_EMS * span["size"]


def _lies_on(span: Span, shape: Shape) -> bool:
    """Return whether the span's middle line is inside the shape from end to end."""
    x0, y0, x1, y1 = span["bbox"]
    left, top, right, bottom = shape["bbox"]
    slack = span["size"] / 2
    if x1 - x0 < y1 - y0 and len(span["text"]) > 2:  # The span is turned.
        return left < (x0 + x1) / 2 < right and top < y0 + slack and y1 - slack < bottom
    return top < (y0 + y1) / 2 < bottom and left < x0 + slack / 2 and x1 - slack < right


@lru_cache(maxsize=1024)
def is_faint_on(colour: int, alpha: int, background: int) -> bool:
    """Return whether text of this colour and opacity cannot be told from a background of that colour."""
    return is_faint(colour, alpha, channels(background))
