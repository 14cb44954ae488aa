"""Sort out text that was drawn on top of other text, or into a gap of a line that was drawn at another time.

Bold is faked by drawing words several times, which must not make 1515 of 15. Some programs draw a line's numbers or
signs after the rest of the page, and a correction is drawn last of all. An em is the font's size.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from zotero_fulltext.extract.lines import RIGHT_TO_LEFT
from zotero_fulltext.extract.placed import Character, Place, PlacedText, mark_with_followers, place_of_part
from zotero_fulltext.extract.spans import AFTER_INSERT, COVERED, LEFT_OUT, STARTS_CELL, SURPLUS, Span, SpanLine

_SAME_LEVEL_EMS = 0.55
_OVERLAP_EMS = 0.2
_OVERPRINT_SHIFT_EMS = 0.12
_WORD_GAP_EMS = 0.4
_CELL_GAP_EMS = 0.75
# Text at the end of a line belongs to it, though drawn apart, if it is this short and the line is this long.
_LONGEST_INSERT_EMS = 4
_SHORTEST_HOST_EMS = 8
_STACKED_EMS = 4
_DROP_CAPITAL_RATIO = 1.5


class Piece(NamedTuple):
    """Spans of one line that follow each other with nothing left out between them."""

    line: SpanLine
    spans: list[Span]
    place: Place


def mark_overlays(text: PlacedText) -> list[list[int]]:
    """Mark the characters that are drawn twice, and the gaps that other text fills.

    Return the indices of the lines that meet out of their order, for each height at which some do.
    """
    tangles = []
    for level in _levels(text.from_the_top):
        meetings = _meetings(level)
        overlapping = {place.line for pair in meetings if _may_overlay(*pair) for place in pair}
        if overlapping:
            characters = text.characters(overlapping)
            _mark_overprints(characters)
            _mark_filled_gaps(characters)
        if overlapping or any(right.line != left.line + 1 for left, right in meetings):
            tangles.append(sorted(place.line for place in level))
    return tangles


def _meetings(level: list[Place]) -> list[tuple[Place, Place]]:
    """Return each line that begins inside a line to its left, or close behind it, after that line."""
    meetings = []
    reach = level[0]
    for place in level[1:]:
        if place.x0 - reach.x1 < _CELL_GAP_EMS * place.size:
            meetings.append((reach, place))
        if place.x1 > reach.x1:
            reach = place
    return meetings


def _may_overlay(left: Place, right: Place) -> bool:
    """Return whether two lines overlap, other than as an exponent over an index does."""
    overlap = left.x1 - right.x0
    if overlap < _OVERLAP_EMS * right.size:
        return False
    is_on_same_baseline = abs(right.y - left.y) < _OVERPRINT_SHIFT_EMS * right.size
    return is_on_same_baseline or right.line != left.line + 1 or right.x1 < left.x1 - _OVERLAP_EMS * right.size


def pieces_in_order(text: PlacedText, tangles: list[list[int]]) -> Iterable[tuple[SpanLine, list[Span], Place]]:
    """Return the page's visible text in the order of drawing, but with what was drawn into a line in its place.

    The marks must have been applied.
    """
    if not text.marks and not tangles:
        # Most pages are such, and plain tuples are made several times faster than pieces.
        return zip(text.layer.lines, [line["spans"] for line in text.layer.lines], text.places, strict=True)
    by_line = [_pieces(line, place) for line, place in zip(text.layer.lines, text.places, strict=True)]
    for lines in tangles:
        pieces = [piece for index in lines for piece in by_line[index]]
        if any(RIGHT_TO_LEFT.search(span["text"]) for piece in pieces for span in piece.spans):
            continue
        for chain in _chains(pieces):
            host = _host(chain, pieces, text.places)
            if host:
                _gather(chain, host, by_line)
        _move_corrections(lines, text, by_line)
    return [piece for pieces in by_line for piece in pieces]


def _levels(places: list[Place]) -> Iterator[list[Place]]:
    """Yield the lines that share a height, from left to right, wherever there are several."""
    level: list[Place] = []
    top = Place(-1, 0, 0, 0, 0, 0)
    for place in places:
        size = place.size if place.size > top.size else top.size  # The highest may be a small exponent.
        if place.y - top.y > _SAME_LEVEL_EMS * size or place.turn != top.turn:
            if len(level) > 1:
                yield sorted(level, key=_left_end)
            level = []
            top = place
        level.append(place)
    if len(level) > 1:
        yield sorted(level, key=_left_end)


def _left_end(text: Place | Character) -> float:
    return text.x0


def _mark_overprints(characters: list[Character]) -> None:
    """Mark each character that stands where the same one was drawn before."""
    earlier: dict[tuple[str, int], list[Character]] = defaultdict(list)
    repeats = set()
    for character in characters:
        if character.marks & LEFT_OUT or not character.has_own_ink:
            continue
        column = round(character.x0 / character.em)
        neighbours = [other for step in (-1, 0, 1) for other in earlier[character.text, column + step]]
        if any(_is_repeat(character, other) for other in neighbours):
            repeats.add(character)
        else:
            earlier[character.text, column].append(character)
    mark_with_followers(characters, repeats - _of_other_words(characters, repeats), SURPLUS)


def _of_other_words(characters: list[Character], repeats: set[Character]) -> set[Character]:
    """Return the repeats in lines that also put new characters on old ones, as 0.98 does on 0.50."""
    kept = [each for each in characters if each.has_own_ink and not each.marks & LEFT_OUT and each not in repeats]
    clashes = [(one, other) for one, other in pairwise(sorted(kept, key=_left_end)) if _clash(one, other)]
    lines = {max(one.line, other.line) for one, other in clashes}
    return {character for character in repeats if character.line in lines}


def _clash(one: Character, other: Character) -> bool:
    is_level = abs(one.y - other.y) < _OVERPRINT_SHIFT_EMS * one.em
    return one.line != other.line and is_level and other.middle < one.x1 and one.text.isalnum() and other.text.isalnum()


def _is_repeat(character: Character, earlier: Character) -> bool:
    shift = _OVERPRINT_SHIFT_EMS * character.em
    half_width = (character.x1 - character.x0) / 2
    is_same_place = abs(character.x0 - earlier.x0) < min(shift, half_width) and abs(character.y - earlier.y) < shift
    return is_same_place and abs(character.em - earlier.em) < shift


def _mark_filled_gaps(characters: list[Character]) -> None:
    """Mark each gap between two characters of a line in which one of another line stands."""
    inked = [index for index, each in enumerate(characters) if each.has_own_ink and not each.marks & LEFT_OUT]
    by_place = sorted([characters[index] for index in inked], key=_left_end)
    # Lines that run across each other, as a row of dots and the text above it may, fill no gaps.
    crossing = {frozenset((one.line, other.line)) for one, other in pairwise(by_place) if other.middle < one.x1}
    for start, end in pairwise(inked):
        before = characters[start]
        after = characters[end]
        slack = _OVERLAP_EMS * before.em
        if before.line != after.line or after.x0 - before.x1 < slack / 2:
            continue
        first = bisect_left(by_place, before.x1 - slack, key=_left_end)
        last = bisect_left(by_place, after.x0, key=_left_end)
        lines_inside = {other.line for other in by_place[first:last] if other.x1 < after.x0 + slack} - {before.line}
        if any(frozenset((line, before.line)) not in crossing for line in lines_inside):
            after.marks |= AFTER_INSERT
            for between in characters[start:end]:
                if between.text.isspace():
                    between.marks |= SURPLUS


def _pieces(line: SpanLine, place: Place) -> list[Piece]:
    """Return the line without what is left out, in as many pieces as that, inserts and rules make of it."""
    groups: list[list[Span]] = [[]]
    for span in line["spans"]:
        if span["char_flags"] & (LEFT_OUT | AFTER_INSERT | STARTS_CELL):
            groups.append([])
        if not span["char_flags"] & LEFT_OUT:
            groups[-1].append(span)
    if len(groups) == 1:
        return [Piece(line, line["spans"], place)]
    with_text = [spans for spans in groups if any(span["text"].strip() for span in spans)]
    return [Piece(line, spans, place_of_part(spans, place)) for spans in with_text]


def _chains(pieces: list[Piece]) -> list[list[Piece]]:
    """Return the groups of pieces that stand next to each other as the words of a line do, from left to right."""
    chains: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.place.x0):
        if chains and _are_neighbours(chains[-1][-1].place, piece.place):
            chains[-1].append(piece)
        else:
            chains.append([piece])
    return [chain for chain in chains if len(chain) > 1]


def _are_neighbours(left: Place, right: Place) -> bool:
    size = min(left.size, right.size)
    is_drop_capital = left.size > _DROP_CAPITAL_RATIO * right.size and right.x1 - right.x0 > _LONGEST_INSERT_EMS * size
    return not is_drop_capital and -_WORD_GAP_EMS * size < right.x0 - left.x1 < _CELL_GAP_EMS * size


def _host(chain: list[Piece], level: list[Piece], places: list[Place]) -> Piece | None:
    """Return the piece whose line the others were drawn into, or None if they may be neighbouring cells or columns."""
    in_order = [piece for piece in level if any(piece is member for member in chain)]
    strands = [[in_order[0]]]
    for earlier, later in pairwise(in_order):
        if later.place.line - earlier.place.line <= 1 and later.place.x0 > earlier.place.x0:
            strands[-1].append(later)
        else:
            strands.append([later])
    host = max(strands, key=_width)
    inserts = [piece for strand in strands if strand is not host for piece in strand]
    left = host[0].place.x0
    right = host[-1].place.x1
    if any(left < piece.place.x0 < host[-1].place.x0 for piece in inserts):
        return host[0]
    size = host[0].place.size
    is_tight = all(b.place.x0 - a.place.x1 < _WORD_GAP_EMS * size for a, b in pairwise(chain))
    is_short = all(_width([piece]) < _LONGEST_INSERT_EMS * size for piece in inserts)
    is_long = right - left > _SHORTEST_HOST_EMS * size
    if inserts and is_tight and is_short and is_long and not any(_is_in_column(each, places) for each in inserts):
        return host[0]
    return None


def _is_in_column(piece: Piece, places: list[Place]) -> bool:
    """Return whether the piece was drawn next to one that stands right above or below it, as a table's cells may be."""
    place = piece.place
    for other in places[max(place.line - 1, 0) : place.line + 2]:
        is_stacked = _SAME_LEVEL_EMS * place.size < abs(other.y - place.y) < _STACKED_EMS * place.size
        if (
            is_stacked
            and other.x0 < place.x1
            and place.x0 < other.x1
            and other.x1 - other.x0 < _SHORTEST_HOST_EMS * place.size
        ):
            return True
    return False


def _width(pieces: list[Piece]) -> float:
    return sum(piece.place.x1 - piece.place.x0 for piece in pieces)


def _gather(chain: list[Piece], host: Piece, by_line: list[list[Piece]]) -> None:
    """Move all the pieces of the chain to the line of their host."""
    for piece in chain:
        home = by_line[piece.place.line]
        home[:] = [other for other in home if other is not piece]
    gathered = by_line[host.place.line] + chain
    by_line[host.place.line] = sorted(gathered, key=lambda piece: piece.place.x0)


def _move_corrections(lines: list[int], text: PlacedText, by_line: list[list[Piece]]) -> None:
    """Move each piece that stands on text which was painted over to that text's line."""
    for index in lines:
        line = text.layer.lines[index]
        covered = [span for span in line["spans"] if span["char_flags"] & COVERED]
        if not covered:
            continue
        old = place_of_part(covered, text.places[index])
        for later in lines:
            if later > index:
                moved = [piece for piece in by_line[later] if piece.place.x0 < old.x1 and old.x0 < piece.place.x1]
                by_line[later] = [piece for piece in by_line[later] if not any(piece is each for each in moved)]
                by_line[index] = sorted(by_line[index] + moved, key=lambda piece: piece.place.x0)
