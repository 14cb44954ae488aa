"""Put each caption before its table, and join the parts of a table that runs over several pages."""

import math
import re
from typing import NamedTuple

from zotero_fulltext.extract.lines import CAPTION, Line
from zotero_fulltext.extract.paragraphs import Block, Paragraph
from zotero_fulltext.extract.tables import Table
from zotero_fulltext.extract.tables.captioning import CONTINUED, is_continued_note, names_table
from zotero_fulltext.extract.tables.cells import left_of, right_of
from zotero_fulltext.extract.tables.continued import add_rows, further_rows, is_group_label, is_heading_again

_CONTINUED_WITHIN_CHARS = 30
_MAX_PARAGRAPHS_BETWEEN = 30
_UNNUMBERED = re.compile(r"Table[:.] +[A-Z]")
# `Table 1 Baseline values`, but not `Table 1 shows`.
_TITLED = re.compile(r"\S+ ?\S+\s+(?:- )?[A-Z\d]")

_CAPTION_ABOVE_EMS = 10
_CAPTION_UNDER_EMS = 16
_ASIDE_WEIGHT = 10  # Under a table, a distance to the side counts this many times.
_TITLE_ABOVE_LABEL_EMS = 0.5
_TITLE_UNDER_LABEL_EMS = 2.6


class _Candidate(NamedTuple):
    """A caption near a table, both by their numbers on the page. The likeliest sorts first."""

    is_under: bool
    distance: float
    table: int
    caption: int


def place_captions(blocks: list[Block]) -> list[Block]:
    """Return the blocks of one page, with each table's caption just before it.

    A caption may be drawn at any time, so it is matched to its table by where it stands.
    """
    tables = [block for block in blocks if isinstance(block, Table) and len(block.rows) > 1]
    if not tables:
        return blocks
    blocks = _with_whole_captions(blocks)
    captions = [block for block in blocks if isinstance(block, Paragraph) and _is_table_caption(block)]
    matches = _match_captions(tables, captions)
    caption_of = {id(tables[table]): captions[caption] for table, caption in matches.items()}
    moved = {id(caption) for caption in caption_of.values()}
    result: list[Block] = []
    for block in blocks:
        if id(block) in caption_of:
            result.append(caption_of[id(block)])
        if id(block) not in moved:
            result.append(block)
    return result


def _match_captions(tables: list[Table], captions: list[Paragraph]) -> dict[int, int]:
    """Return the number of each table's caption, by the number of the table."""
    candidates = []
    for table_number, table in enumerate(tables):
        for caption_number, (is_under, distance) in enumerate(_distances(table, captions)):
            limit = _CAPTION_UNDER_EMS if is_under else _CAPTION_ABOVE_EMS
            if distance < limit:
                candidates.append(_Candidate(is_under, distance, table_number, caption_number))
    candidates.sort()

    above = [candidate for candidate in candidates if not candidate.is_under]
    # Of the tables over a caption, only the nearest may have it.
    under: dict[int, _Candidate] = {}
    for candidate in candidates:
        if candidate.is_under:
            under.setdefault(candidate.caption, candidate)
    # A caption between two tables belongs to the lower, unless the page's captions all stand under their tables.
    either_side = _match_in_order([*above, *under.values()])
    only_under = _match_in_order(list(under.values()))
    return max(either_side, only_under, key=len)


def _match_in_order(candidates: list[_Candidate]) -> dict[int, int]:
    matches: dict[int, int] = {}
    for candidate in candidates:
        if candidate.table not in matches and candidate.caption not in matches.values():
            matches[candidate.table] = candidate.caption
    return matches


def _is_table_caption(paragraph: Paragraph) -> bool:
    first = paragraph.lines[0]
    if not names_table(first):
        return bool(_UNNUMBERED.match(first.text))
    if paragraph.is_caption or CONTINUED.search(first.text[:_CONTINUED_WITHIN_CHARS]):
        return True
    return bool(_TITLED.match(first.text))


def _with_whole_captions(blocks: list[Block]) -> list[Block]:
    """Join each caption's label to its title. `Table 1` often stands on a line of its own, in another font."""
    result: list[Block] = []
    for block in blocks:
        last = result[-1] if result else None
        if isinstance(last, Paragraph) and isinstance(block, Paragraph) and _is_title_of(last, block.lines[0]):
            last.lines += block.lines
        else:
            result.append(block)
    return result


def _is_title_of(label: Paragraph, line: Line) -> bool:
    """Return whether `label` is a bare `Table 1`, and the line stands beside it or just under it."""
    first = label.lines[0]
    if len(label.lines) > 1 or line.turn != first.turn or not names_table(first):
        return False
    if not CAPTION.fullmatch(first.text.rstrip(".: ")):
        return False
    return -_TITLE_ABOVE_LABEL_EMS < _in_ems(line.y - first.y, first) < _TITLE_UNDER_LABEL_EMS


def _in_ems(points: float, line: Line) -> float:
    return points / line.size if line.size else points


def _distances(table: Table, captions: list[Paragraph]) -> list[tuple[bool, float]]:
    """Return whether each caption stands under the table, and how far off it is in ems."""
    outer_rows = table.rows[:3] + table.rows[-2:]
    lines = [line for row in outer_rows for cell in row for line in cell]
    turn = lines[-1].turn
    lines = [line for line in lines if line.turn == turn]
    left = left_of(lines)
    right = right_of(lines)
    top = min(line.y for line in lines)
    bottom = max(line.y for line in lines)

    distances = []
    for caption in captions:
        first = caption.lines[0]
        last = caption.lines[-1]
        aside = max(left_of(caption.lines) - right, left - right_of(caption.lines), 0)
        is_under = first.y > bottom
        if first.turn != turn:
            gap = math.inf
        elif is_under:
            gap = first.y - bottom + _ASIDE_WEIGHT * aside
        else:
            gap = max(top - last.y, first.y - top, 0) + aside
        distances.append((is_under, _in_ems(gap, first)))
    return distances


def join_continued(blocks: list[Block]) -> list[Block]:
    """Return the blocks with the parts of each table joined. Whatever stood between the parts then follows it."""
    result: list[Block] = []
    between: list[Paragraph] = []
    growing: _GrowingTable | None = None
    for block in blocks:
        if isinstance(block, Paragraph):
            between.append(block)
            continue
        others = growing.take(block, between) if growing else None
        if others is not None:
            result += others
        elif len(block.rows) == 1:
            between.append(Paragraph([line for cell in block.rows[0] for line in cell]))
            continue
        else:
            growing = _GrowingTable(block, _label(between[-1]) if between else "")
            result += [*between, block]
        between = []
    return [_with_header(block) if isinstance(block, Table) else block for block in result + between]


class _GrowingTable:
    """A table to which the parts on later pages are added."""

    def __init__(self, table: Table, label: str) -> None:
        self._rows = table.rows
        self._latest_part = Table(table.page, list(table.rows))
        self._label = label

    def take(self, part: Table, between: list[Paragraph]) -> list[Paragraph] | None:
        """Add the part if it goes on with the table, and then return the paragraphs before it that are no rows."""
        if len(between) > _MAX_PARAGRAPHS_BETWEEN:
            return None
        latest = self._latest_part
        header = self._rows[0]
        between = [paragraph for paragraph in between if not is_heading_again(paragraph, header, part.page)]
        labels = [paragraph for paragraph in between if is_group_label(paragraph, latest.rows, part.rows)]
        others = [paragraph for paragraph in between if paragraph not in labels]
        if not _may_continue(latest, part, others, self._label):
            return None
        rows = further_rows(header, latest.rows, part.rows)
        if not rows:
            return None
        add_rows(self._rows, [paragraph.lines for paragraph in labels], rows)
        self._latest_part = Table(part.page, [header, *rows])
        return others


def _with_header(table: Table) -> Table:
    """Return the table with an empty header if it has none, so that no value passes for a heading."""
    if not table.starts_with_values:
        return table
    return Table(table.page, [[[] for _ in table.rows[0]], *table.rows])


def _label(paragraph: Paragraph) -> str:
    """Return `table2` for the caption of Table 2, and nothing for other paragraphs."""
    match = CAPTION.match(paragraph.lines[0].text)
    if not match or not _is_table_caption(paragraph):
        return ""
    return "".join(match[0].split()).casefold()


def _may_continue(part: Table, table: Table, between: list[Paragraph], label: str) -> bool:
    """Return whether only the page's end lies between the two parts, or a caption says that the table goes on."""
    if table.page == part.page:
        # It goes on in the page's next column.
        return bool(between) and all(is_continued_note(paragraph.text) for paragraph in between)
    if table.page != part.page + 1:
        return False
    captions = [paragraph for paragraph in between if _is_table_caption(paragraph)]
    if not captions:
        return all(is_continued_note(paragraph.text) for paragraph in between)
    if label:
        return all(_label(caption) == label for caption in captions)
    return all(CONTINUED.search(caption.text) for caption in captions)
