"""Find the tables of a page and set their lines in a grid.

Throughout this package `y` grows down the page, and a distance in ems is a multiple of the font size.
"""

from dataclasses import dataclass

from zotero_fulltext.extract.artwork import NO_ARTWORK, Artwork
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.captioning import Captions, names_table
from zotero_fulltext.extract.tables.cells import Row, Step, is_rule
from zotero_fulltext.extract.tables.fusions import split_tight_rows
from zotero_fulltext.extract.tables.grid import set_in_grid
from zotero_fulltext.extract.tables.lookalikes import has_right_to_left_text, is_formula
from zotero_fulltext.extract.tables.regions import find_regions
from zotero_fulltext.extract.tables.scrambled import unscramble

__all__ = ["Table", "names_table", "split_tables"]

_MIN_LINES = 4  # Two rows of two cells.
_CAPTION_SEARCH_LINES = 8
_CAPTION_ABOVE_EMS = 9
_CAPTION_BELOW_EMS = 2


@dataclass
class Table:
    """A grid of cells, each of which is a list of the PDF's lines."""

    page: int
    """The page on which it starts."""
    rows: list[Row]
    """All of one length. The first is the header, where a heading over several columns stands in each."""


def split_tables(lines: list[Line], body_size: float, artwork: Artwork = NO_ARTWORK) -> list[Line | Table]:
    """Return the page's lines in their order, with each table in place of its lines."""
    lines = split_tight_rows(lines, artwork)
    captions = Captions(lines)

    def make_table(area: list[Line]) -> bool:
        return any(isinstance(piece, Table) for piece in _with_tables(area, captions, artwork, body_size))

    lines = unscramble(lines, captions, artwork, body_size, make_table)
    return _with_tables(lines, captions, artwork, body_size)


def _with_tables(lines: list[Line], captions: Captions, artwork: Artwork, body_size: float) -> list[Line | Table]:
    result: list[Line | Table] = []
    done = 0
    for region in find_regions(lines, body_size):
        inside = lines[region.start : region.end]
        before = lines[max(region.start - _CAPTION_SEARCH_LINES, 0) : region.start]
        table = _build_table(inside, region.steps, before, artwork, body_size)
        if table:
            result += lines[done : region.start]
            result.append(table)
            result += [line for line in inside if is_rule(line)]
            done = region.end
    result += lines[done:]
    return result


def _build_table(
    lines: list[Line], steps: list[Step], before: list[Line], artwork: Artwork, body_size: float
) -> Table | None:
    """Return the table that a region's lines make, or None if they are something else."""
    if len(lines) < _MIN_LINES or has_right_to_left_text(lines):
        return None
    first_cell, _ = steps[0]
    first = first_cell[0]
    has_caption = _has_caption(first, before)
    if not has_caption and is_formula(lines):
        return None

    rows = set_in_grid(lines, steps, artwork, body_size, is_sure=has_caption)
    return Table(first.page, rows) if rows else None


def _has_caption(first: Line, before: list[Line]) -> bool:
    """Return whether one of the lines drawn before a table is a caption that stands near its first line."""
    for line in before:
        height_above = first.y - line.y
        is_near = -_CAPTION_BELOW_EMS * line.size < height_above < _CAPTION_ABOVE_EMS * line.size
        if is_near and names_table(line):
            return True
    return False
