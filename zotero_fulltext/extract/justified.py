"""Put together the lines that justification has pulled so far apart that their words look like table cells."""

from dataclasses import replace
from itertools import pairwise

from zotero_fulltext.extract.lines import Line

_REACH = 12


def close_loose_lines(lines: list[Line]) -> list[Line]:
    """A loose line has equal gaps, and fills the measure of the prose above or below it."""
    result: list[Line] = []
    start = 0
    while start < len(lines):
        first, end = lines[start], start + 1
        while end < len(lines) and -0.1 < lines[end].y - first.y < 0.1 and lines[end].x0 > lines[end - 1].x1:
            end += 1
        if end == start + 1:
            result.append(first)
        elif _is_loose(row := lines[start:end], result[-1:], lines[end : end + _REACH]):
            main = max(row, key=lambda line: len(line.text))
            text, mixed = " ".join(line.text for line in row), any(p.mixed or p.font != main.font for p in row)
            result.append(replace(main, text=text, x0=first.x0, x1=row[-1].x1, mixed=mixed))
        else:
            result += row
        start = end
    return result


def _is_loose(row: list[Line], before: list[Line], after: list[Line]) -> bool:
    first, last = row[0], row[-1]
    prose = [line for line in before + after if _shares_measure(first, last, line)]
    if not prose:
        return False
    gaps = [b.x0 - a.x1 for a, b in pairwise(row)]
    if max(gaps) - min(gaps) > 0.45 * first.size or any((p.size, p.turn) != (first.size, first.turn) for p in row):
        return False
    # Figures, or very wide gaps, are more likely a table's unless the prose comes right up to them.
    if any(line.text.count(" ") >= 3 and abs(line.y - first.y) < 1.4 * first.size for line in prose):
        return True
    return max(gaps) < 6 * first.size and 2 * sum(any(map(str.isalpha, line.text)) for line in row) > len(row)


def _shares_measure(first: Line, last: Line, prose: Line) -> bool:
    return (
        -1 < prose.x1 - last.x1 < 0.4 * first.size
        and abs(prose.x0 - first.x0) < 2.1 * first.size
        and 0 < abs(prose.y - first.y) < 4 * first.size
        and prose.size == first.size
        and prose.text.count(" ") >= 2
    )
