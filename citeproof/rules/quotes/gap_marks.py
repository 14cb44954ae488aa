"""Compare the marks that a skeleton leaves in its gaps although they can carry meaning: stars and empty cells."""

import re

from citeproof.rules.quotes.skeleton import CELL, DASH, Skeleton
from citeproof.rules.tables.grid import BAR

_LONGEST_GAP = 200
"""How many characters of a gap are read."""
_EMPHASIS = re.compile(r"(?<![\w*)\]%\\>^])(\*{1,3})(?=[^\s*])(?:\\\*|[^*]){1,300}?(?<=[^\s\\])\1")
_STARS = re.compile(r"(?:\\?[*∗])+")
_STARS_AFTER_NUMBER = re.compile(r"(?<=[\d)\]%])(?:<sup>| (?=[\\*∗]+(?:[\s|,;)]|$)))?((?:\\?[*∗])++)(?!\w)")


def first_misplaced_mark(source: Skeleton, start: int, part: Skeleton) -> int | None:
    """Return the position in `part` where it adds significance stars or moves an empty cell, or None."""
    added = _first_added_stars(source, start, part)
    return _first_moved_cell(source, start, part) if added is None else added


def _first_added_stars(source: Skeleton, start: int, part: Skeleton) -> int | None:
    """Return where the quote has stars after a number that the source has not, or not as many."""
    if not _STARS.search(part.text):
        return None
    unemphasised = _EMPHASIS.sub(lambda emphasis: "_" * len(emphasis[0]), part.text)
    for stars in _STARS_AFTER_NUMBER.finditer(unemphasised):
        position = part.position_after(stars.start() - 1)
        written = _gap_text(source, start + position)
        possible_counts = {_count_stars(written), *map(_count_stars, _STARS.findall(written))}
        if "\\*" in written:
            possible_counts.add(written.count("\\*"))  # The others close bold text.
        if _count_stars(stars[1]) not in possible_counts:
            return position
    return None


def _count_stars(text: str) -> int:
    return text.count("*") + text.count("∗")


def _first_moved_cell(source: Skeleton, start: int, part: Skeleton) -> int | None:
    """Return where the quote has an empty cell that stands elsewhere in the source's row.

    An empty cell that is only left out, or only added, is typography.
    """
    if "|" not in part.text:
        return None
    added = []
    is_any_dropped = False
    for position, gap in enumerate(part.gaps):
        if not (gap | source.gaps[start + position]) & CELL or gap >= DASH:
            continue
        is_first = position == 0
        is_last = position == len(part.chars)
        quoted = _empty_cells(part, position, is_first, is_last)
        written = _empty_cells(source, start + position, is_first, is_last)
        if quoted is None or written is None:
            continue
        if quoted > written:
            added.append(position)
        is_any_dropped |= quoted < written
    return added[0] if added and is_any_dropped else None


def _empty_cells(skeleton: Skeleton, position: int, is_first: bool, is_last: bool) -> int | None:
    """Count the empty cells in a gap, as far as they are of the quoted row. Return None between two quoted rows."""
    lines = _gap_text(skeleton, position).split("\n")
    if is_first:
        lines = lines[-1:]
    elif is_last:
        lines = lines[:1]
    if len(lines) > 1:
        return None
    return max(len(BAR.findall(lines[0])) - 1, 0)


def _gap_text(skeleton: Skeleton, position: int) -> str:
    start, end = skeleton.gap_span(position)
    return skeleton.text[start : min(end, start + _LONGEST_GAP)]
