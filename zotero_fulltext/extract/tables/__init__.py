"""Find the tables of a page and set their lines in a grid.

Throughout this package `y` grows down the page, and a distance in ems is a multiple of the font size.
"""

from dataclasses import dataclass
from itertools import pairwise

from zotero_fulltext.extract.artwork import NO_ARTWORK, Artwork
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.captioning import Captions, names_table
from zotero_fulltext.extract.tables.cells import Row, Step, is_rule
from zotero_fulltext.extract.tables.edges import own_lines
from zotero_fulltext.extract.tables.fusions import split_tight_rows
from zotero_fulltext.extract.tables.grid import set_in_grid
from zotero_fulltext.extract.tables.lookalikes import has_right_to_left_text, is_formula
from zotero_fulltext.extract.tables.regions import Region, find_regions
from zotero_fulltext.extract.tables.ruling import Ruling
from zotero_fulltext.extract.tables.scrambled import unscramble
from zotero_fulltext.extract.tables.stacked import stacked_starts
from zotero_fulltext.extract.tables.turned import turned_header

__all__ = ["Table", "names_table", "split_tables"]

_MIN_LINES = 4  # Two rows of two cells.
_MAX_CHANCE_STEPS = 2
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
    finder = _Finder(Captions(lines), artwork, body_size)
    runs = unscramble(lines, finder.captions, artwork, body_size, finder.finds_table)
    return [piece for run in runs for piece in finder.split(run)]


@dataclass
class _Finder:
    """Finds the tables among lines of one page that are in row order."""

    captions: Captions
    artwork: Artwork
    body_size: float

    def finds_table(self, lines: list[Line]) -> bool:
        return any(isinstance(piece, Table) for piece in self.split(lines))

    def split(self, lines: list[Line], *, is_sure: bool = False) -> list[Line | Table]:
        """Return the lines with each table in place of its own. It `is_sure` of the panels under one caption."""
        result: list[Line | Table] = []
        done = 0
        taken_ids: set[int] = set()  # Of the headings that were drawn apart from their tables.
        for region in find_regions(lines, self.body_size, self.captions):
            inside = lines[region.start : region.end]
            if len(inside) < _MIN_LINES or has_right_to_left_text(inside):
                continue
            first_cell, _ = region.steps[0]
            ruling = Ruling([line for line in inside if line.turn == first_cell[0].turn], self.artwork)
            # A list of captions, as of the supplements, has a step or two where a line is set loosely.
            is_substantial = len(region.steps) > _MAX_CHANCE_STEPS or bool(ruling.borders)
            has_caption = is_sure or (is_substantial and _has_caption(region, lines, self.captions))
            if not has_caption and is_formula(inside):
                continue
            start, end = own_lines(lines, region, done, self.captions, ruling)
            header = turned_header(
                lines[start:end],
                [line for line in lines[done:start] + lines[end:] if id(line) not in taken_ids],
                first_cell[0].turn,
            )
            own = [line for line in lines[start:end] if id(line) not in taken_ids]
            pieces = self._tables(header + own, region.steps, ruling, is_sure=has_caption)
            if pieces:
                result += lines[done:start]
                result += pieces
                done = end
                taken_ids.update(map(id, header))
        result += lines[done:]
        return [piece for piece in result if id(piece) not in taken_ids]

    def _tables(self, lines: list[Line], steps: list[Step], ruling: Ruling, *, is_sure: bool) -> list[Line | Table]:
        """Return the tables that a region's lines make, with the lines between them, or nothing if they make none."""
        if len(lines) < _MIN_LINES:
            return []
        starts = stacked_starts(lines, ruling)
        if starts:
            parts = [lines[start:end] for start, end in pairwise([0, *starts, len(lines)])]
            return [piece for part in parts for piece in self.split(part, is_sure=is_sure)]
        rows = set_in_grid(lines, steps, self.artwork, self.body_size, is_sure=is_sure)
        if not rows:
            return []
        return [Table(lines[0].page, rows), *filter(is_rule, lines)]


def _has_caption(region: Region, lines: list[Line], captions: Captions) -> bool:
    """Return whether a caption stands over the region, or is drawn just before it and stands near its first cell."""
    first_cell, _ = region.steps[0]
    for line in lines[max(region.start - _CAPTION_SEARCH_LINES, 0) : region.start]:
        height_above = first_cell[0].y - line.y
        is_near = -_CAPTION_BELOW_EMS * line.size < height_above < _CAPTION_ABOVE_EMS * line.size
        if is_near and names_table(line):
            return True
    return bool(captions.over(lines[region.start : region.end]))
