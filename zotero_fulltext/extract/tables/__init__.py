"""Find the tables of a page and set their lines in a grid.

Throughout this package `y` grows down the page, and a distance in ems is a multiple of the font size.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from zotero_fulltext.extract.artwork import NO_ARTWORK, Artwork
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.captioning import Captions, names_table
from zotero_fulltext.extract.tables.cells import Step, has_many_values, is_rule
from zotero_fulltext.extract.tables.edges import own_lines
from zotero_fulltext.extract.tables.fusions import split_tight_rows
from zotero_fulltext.extract.tables.grid import Table, set_in_grid
from zotero_fulltext.extract.tables.lone_row import with_lone_row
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

_Piece = TypeVar("_Piece")


def split_tables(lines: list[Line], body_size: float, artwork: Artwork = NO_ARTWORK) -> list[Line | Table]:
    """Return the page's lines in their order, with each table in place of its lines.

    A table of one row may be the end of the last page's. `join_continued` makes it text again if it is not.
    """
    lines = split_tight_rows(lines, artwork)
    finder = _Finder(Captions(lines), artwork, body_size)
    runs = unscramble(lines, finder.captions, artwork, body_size, finder.finds_table)
    pieces = [piece for run in runs for piece in finder.split(run)]
    return with_lone_row(pieces, finder.captions)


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
            verdict = self._judge(region, lines, is_sure=is_sure)
            if not verdict:
                continue
            ruling, has_caption = verdict
            start, end = own_lines(lines, region, done, self.captions, ruling)
            others = _without(lines[done:start] + lines[end:], taken_ids)
            header = turned_header(lines[start:end], others, region.turn)
            own = _without(lines[start:end], taken_ids)
            pieces = self._tables(header + own, region.steps, ruling, is_sure=has_caption)
            if pieces:
                result += lines[done:start]
                result += pieces
                done = end
                taken_ids.update(map(id, header))
        result += lines[done:]
        return _without(result, taken_ids)

    def _judge(self, region: Region, lines: list[Line], *, is_sure: bool) -> tuple[Ruling, bool] | None:
        """Return the region's ruling and whether it is surely a table, or nothing if it cannot be one."""
        inside = lines[region.start : region.end]
        if len(inside) < _MIN_LINES:
            return None
        has_caption = is_sure or _has_caption(region, lines, self.captions)
        # Two columns of references have a step or two, and so has a list of captions where a line is set loosely.
        may_be_chance = len(region.steps) <= _MAX_CHANCE_STEPS
        if may_be_chance and not has_caption and not has_many_values(inside):
            return None
        if has_right_to_left_text(inside) or (not has_caption and is_formula(inside)):
            return None
        ruling = Ruling([line for line in inside if line.turn == region.turn], self.artwork)
        if has_caption and not is_sure and may_be_chance and not ruling.borders:
            return None if is_formula(inside) else (ruling, False)
        return ruling, has_caption

    def _tables(self, lines: list[Line], steps: list[Step], ruling: Ruling, *, is_sure: bool) -> list[Line | Table]:
        """Return the tables that a region's lines make, with the lines between them, or nothing if they make none."""
        if len(lines) < _MIN_LINES:
            return []
        starts = stacked_starts(lines, ruling)
        if starts:
            parts = [lines[start:end] for start, end in pairwise([0, *starts, len(lines)])]
            return [piece for part in parts for piece in self.split(part, is_sure=is_sure)]
        table = set_in_grid(lines, steps, self.artwork, self.body_size, is_sure=is_sure)
        return [table, *filter(is_rule, lines)] if table else []


def _without(pieces: list[_Piece], ids: set[int]) -> list[_Piece]:
    return [piece for piece in pieces if id(piece) not in ids] if ids else pieces


def _has_caption(region: Region, lines: list[Line], captions: Captions) -> bool:
    """Return whether a caption stands over the region, or is drawn just before it and stands near its first cell."""
    first_cell, _ = region.steps[0]
    for line in lines[max(region.start - _CAPTION_SEARCH_LINES, 0) : region.start]:
        height_above = first_cell[0].y - line.y
        is_near = -_CAPTION_BELOW_EMS * line.size < height_above < _CAPTION_ABOVE_EMS * line.size
        if is_near and names_table(line):
            return True
    return bool(captions.over(lines[region.start : region.end]))
