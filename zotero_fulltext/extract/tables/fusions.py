"""Part the cells of a table that stand so close that they were read as one line."""

import re
from dataclasses import replace

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import is_value

_NUMBER = r"(?:[<>≤≥] ?)?[-−–+]?[.·]?\d(?:[.,·/–-]?\d| \d{3}(?![\d.,·]))*%?"
_MARKS = r"(?:[*†‡§]| ?<sup>[^<]*</sup>)*"
# A number with all that belongs to it. The space in 12 000 is part of the number.
_LAST_VALUE = re.compile(rf"(?:^| ){_NUMBER}{_MARKS}(?: ?± ?{_NUMBER})?(?: ?\([^()]*\)| ?\[[^\[\]]*\])?{_MARKS}$")
_WANTS_MORE = re.compile(r"(?:[-−–=<>≤≥±×+/,;:~]|\b(?:to|and|of|or|vs\.?))$")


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
