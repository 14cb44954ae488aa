"""Put together the lines that justification has pulled so far apart that their words look like table cells.

An em is the font's size.
"""

from dataclasses import replace
from itertools import pairwise

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.whole_lines import runs_of

_LINES_AHEAD = 12
_SAME_BASELINE_POINTS = 0.1
_EQUAL_GAPS_EMS = 0.45
_VERY_WIDE_GAP_EMS = 6
_NEXT_LINE_EMS = 1.4
_NEARBY_LINE_EMS = 4
# How far the ends of a loose line may lie from those of the prose around it.
_RIGHT_OVERHANG_POINTS = 1
_RIGHT_SHORTFALL_EMS = 0.4
_INDENT_EMS = 2.1


def close_loose_lines(lines: list[Line]) -> list[Line]:
    """Join the pieces of each loose line. It has equal gaps, and is as wide as the prose above or below it."""
    result: list[Line] = []
    count = len(lines)
    start = 0
    while start < count:
        first = lines[start]
        end = start + 1
        while end < count and abs(lines[end].y - first.y) < _SAME_BASELINE_POINTS and lines[end].x0 > lines[end - 1].x1:
            end += 1
        if end == start + 1:
            result.append(first)
        else:
            row = lines[start:end]
            neighbours = result[-1:] + lines[end : end + _LINES_AHEAD]
            if _is_loose(row, neighbours):
                result.append(_joined(row))
            else:
                result += row
        start = end
    return result


def _joined(row: list[Line]) -> Line:
    main = max(row, key=lambda piece: len(piece.text))
    text = " ".join(piece.text for piece in row)
    mixed = any(piece.mixed or piece.font != main.font for piece in row)
    runs = [run for piece in row for run in runs_of(piece)]
    last = row[-1]
    return replace(main, text=text, x0=row[0].x0, x1=last.x1, mixed=mixed, runs=runs, ends_in_space=last.ends_in_space)


def _is_loose(row: list[Line], neighbours: list[Line]) -> bool:
    """Return whether the pieces on this baseline are one line of prose."""
    first = row[0]
    last = row[-1]
    prose = [line for line in neighbours if _is_prose_of_same_width(line, first, last)]
    if not prose:
        return False
    gaps = [right.x0 - left.x1 for left, right in pairwise(row)]
    if max(gaps) - min(gaps) > _EQUAL_GAPS_EMS * first.size:
        return False
    if any(piece.size != first.size or piece.turn != first.turn for piece in row):
        return False
    # Figures, or very wide gaps, are more likely a table's unless the prose comes right up to them.
    for line in prose:
        has_four_words = line.text.count(" ") >= 3
        if has_four_words and abs(line.y - first.y) < _NEXT_LINE_EMS * first.size:
            return True
    if max(gaps) >= _VERY_WIDE_GAP_EMS * first.size:
        return False
    words = [piece for piece in row if any(map(str.isalpha, piece.text))]
    return 2 * len(words) > len(row)


def _is_prose_of_same_width(line: Line, first: Line, last: Line) -> bool:
    """Return whether `line` has three words or more, lies nearby, and reaches from `first` to `last`."""
    return (
        -_RIGHT_OVERHANG_POINTS < line.x1 - last.x1 < _RIGHT_SHORTFALL_EMS * first.size
        and abs(line.x0 - first.x0) < _INDENT_EMS * first.size
        and 0 < abs(line.y - first.y) < _NEARBY_LINE_EMS * first.size
        and line.size == first.size
        and line.text.count(" ") >= 2
    )
