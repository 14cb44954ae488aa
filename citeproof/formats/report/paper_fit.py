"""Choose how a table or a figure is printed, so that its text stays large enough to read."""

import re

from citeproof.formats.blocks import Table
from citeproof.formats.figures.svg import SIZE

_CHARACTERS_ON_A_LINE = 112
"""Of a table's text on A4 paper."""
_LONGEST_SHORT_CELL = 20
"""A longer one is prose, whose column is at least this wide."""
_LONGEST_BRIEF_CELL = 11
_CHARACTERS_BETWEEN_COLUMNS = 2

# In points. Both fit on A4 and on US Letter.
_UPRIGHT_PAGE = (515, 680)
_SIDEWAYS_PAGE = (710, 480)
_LEAST_FONT_SIZE = 7
_SVG_SIZE = re.compile(r'width="(\d+)" height="(\d+)"')


def cell_class(cell: str) -> str | None:
    """Return a cell's class. A short cell stays on one line of a screen, and a brief one on paper too."""
    if len(cell) <= _LONGEST_BRIEF_CELL:
        return "short brief"
    return "short" if len(cell) <= _LONGEST_SHORT_CELL else None


def is_too_wide(table: Table) -> bool:
    """Return whether a table's columns cannot stand side by side on paper. Its rows are then printed as lists."""
    width = 0
    for heading, *cells in zip(table.header, *table.rows, strict=False):
        longest_word = max(map(len, heading.split()), default=0)
        width += max([longest_word, *map(_least_width, cells)]) + _CHARACTERS_BETWEEN_COLUMNS
    return width > _CHARACTERS_ON_A_LINE


def _least_width(cell: str) -> int:
    if len(cell) > _LONGEST_SHORT_CELL:
        return _LONGEST_SHORT_CELL
    return max([min(len(cell), _LONGEST_BRIEF_CELL), *map(len, cell.split())])


def is_sideways(svg: str) -> bool:
    """Return whether a figure's text would be too small on an upright page, and is larger on one that is turned."""
    size = _SVG_SIZE.search(svg)
    if size is None:
        return False
    width, height = int(size[1]), int(size[2])
    upright, sideways = (min(room[0] / width, room[1] / height) for room in (_UPRIGHT_PAGE, _SIDEWAYS_PAGE))
    return upright * SIZE < _LEAST_FONT_SIZE and sideways > upright
