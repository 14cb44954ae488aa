"""Part the cells of a table that stand so close that they were read as one line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from zotero_fulltext.extract.lines import MARKUP, Line
from zotero_fulltext.extract.tables.cells import is_value

_NUMBER = r"(?:[<>≤≥] ?)?[-−–+]?[.·]?\d(?:[.,·/–-]?\d| \d{3}(?![\d.,·]))*%?"
_MARKS = r"(?:[*†‡§]| ?<sup>[^<]*</sup>)*"
# A number with all that belongs to it. The space in 12 000 is part of the number.
_LAST_VALUE = re.compile(rf"(?:^| ){_NUMBER}{_MARKS}(?: ?± ?{_NUMBER})?(?: ?\([^()]*\)| ?\[[^\[\]]*\])?{_MARKS}$")
_VALUE_ENDS = frozenset("0123456789)]%*†‡§>")
_ENDS_IN_VALUES = re.compile(r"[\d)\]%*>] [-−–<]?[.·]?\d[^a-z]*(?:<sup>\w</sup>)?$")
_FEWEST_VALUES = _FEWEST_ROWS = 3
_WANTS_MORE = re.compile(r"(?:[-−–=<>≤≥±×+/,;:~]|\b(?:to|and|of|or|vs\.?))$")


def part_tight_rows(lines: list[Line]) -> list[Line]:
    """Where no row has its cells apart: three or more lines, flush right, that end in as many values each."""
    runs: list[list[tuple[int, list[str]]]] = []
    for i, line in enumerate(lines):
        if line.text[-1] in _VALUE_ENDS and _ENDS_IN_VALUES.search(line.text, max(len(line.text) - 40, 0)):
            pieces = _label_and_values(line.text)
            if len(pieces) <= _FEWEST_VALUES:
                continue
            before, earlier = runs[-1][-1] if runs else (-9, [])
            is_next = i - before < 4 and len(pieces) == len(earlier) and 0 < line.y - lines[before].y < 4 * line.size
            if is_next and abs(line.x1 - lines[before].x1) < 1.5 * line.size:
                runs[-1].append((i, pieces))
            else:
                runs.append([(i, pieces)])
    parted = {i: cells for run in runs if len(run) >= _FEWEST_ROWS for i, cells in _in_columns(run, lines)}
    return [cell for i, line in enumerate(lines) for cell in parted.get(i, (line,))] if parted else lines


def _label_and_values(text: str) -> list[str]:
    values: list[str] = []
    while match := _LAST_VALUE.search(text, max(len(text) - 60, 0)):
        if _WANTS_MORE.search(text[: match.start()]):
            break
        values.append(match[0].strip())
        text = text[: match.start()]
    is_whole = text.count("(") == text.count(")") and text.count("<su") == text.count("</su")
    return [text, *reversed(values)] if is_whole else []


def _in_columns(run: list[tuple[int, list[str]]], lines: list[Line]) -> Iterator[tuple[int, list[Line]]]:
    """The widths of single letters are not known, so the values share their room by their lengths."""
    lengths = [max(len(MARKUP.sub("", pieces[c])) for _, pieces in run) + 1 for c in range(1, len(run[0][1]))]
    right, size = max(lines[i].x1 for i, _ in run), lines[run[0][0]].size
    bare = [lines[i].x0 for i, pieces in run if not pieces[0]]
    left = min(bare) if bare else max(right - 0.5 * size * sum(lengths), max(lines[i].x0 for i, _ in run) + 2 * size)
    edges = [left + (right - left) * done / sum(lengths) for done in accumulate(lengths, initial=0)]
    for i, (label, *values) in run:
        line, gap = lines[i], 0.2 * min(end - start for start, end in pairwise(edges))
        cells = [replace(line, text=v, x0=edges[c], x1=edges[c + 1] - gap) for c, v in enumerate(values)]
        yield i, [replace(line, text=label, x1=left - gap), *cells] if label else cells


def split_fused(levels: list[list[Line]]) -> dict[int, list[Line]]:
    """By each such line's `id`, its cells. It must hold one value for each column of the fullest row that it covers."""
    model = max(levels, key=len)
    parted = {}
    for level in (level for level in levels if len(level) < len(model)):
        for line in (line for line in level if " " in line.text):
            covered = [cell for cell in model if cell.overlaps(line)]
            cells = _cells(line, covered) if len(covered) > 1 else []
            # A long label may just end in a number. Other values in its row show that it does not.
            if len(cells) > 2 or (cells and any(map(is_value, level))):
                parted[id(line)] = cells
    return parted


def _cells(line: Line, columns: list[Line]) -> list[Line]:
    text, cells = line.text, []
    scale = line.width / len(text)
    for column in reversed(columns[1:]):
        match = _LAST_VALUE.search(text, max(len(text) - 60, 0))
        if not match or not match.start() or _WANTS_MORE.search(text[: match.start()]):
            return []
        x0, x1 = line.x0 + scale * match.start(), line.x0 + scale * len(text)
        if x0 > column.x1 + line.size or x1 < column.x0 - line.size:
            return []
        # The widths of single letters are not known, so the column says where the value stands.
        middle = (column.x0 + column.x1) / 2
        half = min(x1 - x0, column.width) / 2
        cells.append(replace(line, text=match[0][1:], x0=middle - half, x1=middle + half))
        text = text[: match.start()]
    if (match := _LAST_VALUE.search(text)) and is_value(line) and match.start():
        return []  # More values than columns, so there is no telling which goes where.
    if text.count("(") != text.count(")") or text.count("<su") != text.count("</su"):
        return []
    end = min(line.x0 + scale * len(text), columns[0].x1)
    return [replace(line, text=text, x1=end), *reversed(cells)]
