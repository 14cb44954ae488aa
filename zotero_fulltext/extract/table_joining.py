"""Put each caption before its table, and join the parts of a table that runs over several pages."""

import re

from zotero_fulltext.extract.flow import Block, Paragraph
from zotero_fulltext.extract.lines import CAPTION, Line
from zotero_fulltext.extract.table_cells import Row, extents, is_number, left_of, right_of, text_of
from zotero_fulltext.extract.tables import Table, names_table

_CONTINUED = re.compile(
    r"\b(?:cont(?:inued|inuation|inuação|inuación|inúa|inua|'?d)?|suite|Fortsetzung)\b|续", re.IGNORECASE
)
_UNNUMBERED = re.compile(r"Table[:.] +[A-Z]")
_MOST_BETWEEN = 30


def place_captions(blocks: list[Block]) -> list[Block]:
    """The blocks of one page. A caption may be drawn at any time, so it is matched to its table by where it stands."""
    tables = [block for block in blocks if isinstance(block, Table)]
    if not tables:
        return blocks
    blocks = _with_whole_captions(blocks)
    captions = [block for block in blocks if isinstance(block, Paragraph) and _is_table_caption(block)]
    matches = sorted(
        (distance, i, j)
        for i, table in enumerate(tables)
        for j, distance in enumerate(_distances(table, captions))
        if distance < 6
    )
    chosen: dict[int, Paragraph] = {}
    moved: set[int] = set()
    for _, i, j in matches:
        if id(tables[i]) not in chosen and id(captions[j]) not in moved:
            chosen[id(tables[i])] = captions[j]
            moved.add(id(captions[j]))
    result: list[Block] = []
    for block in blocks:
        if id(block) in chosen:
            result.append(chosen[id(block)])
        if id(block) not in moved:
            result.append(block)
    return result


def _is_table_caption(paragraph: Paragraph) -> bool:
    first = paragraph.lines[0]
    if names_table(first):
        return paragraph.is_caption or len(paragraph.lines) == 1
    return bool(_UNNUMBERED.match(first.text))


def _with_whole_captions(blocks: list[Block]) -> list[Block]:
    """`Table 1` often stands on a line of its own, in another font than the title under it."""
    result: list[Block] = []
    for block in blocks:
        last = result[-1] if result else None
        if isinstance(last, Paragraph) and isinstance(block, Paragraph) and _is_title_of(last, block.lines[0]):
            last.lines += block.lines
        else:
            result.append(block)
    return result


def _is_title_of(label: Paragraph, line: Line) -> bool:
    first = label.lines[0]
    is_bare = len(label.lines) == 1 and names_table(first) and CAPTION.fullmatch(first.text.rstrip(".: "))
    return bool(is_bare) and line.turn == first.turn and -0.5 < (line.y - first.y) / (first.size or 1) < 2.6


def _distances(table: Table, captions: list[Paragraph]) -> list[float]:
    """In font sizes. A caption under a table counts as further off than one over it or beside it."""
    lines = [line for row in table.rows[:3] + table.rows[-2:] for cell in row for line in cell]
    left, right = left_of(lines), right_of(lines)
    top, bottom = min(line.y for line in lines), max(line.y for line in lines)
    distances = []
    for caption in captions:
        first, last = caption.lines[0], caption.lines[-1]
        size = first.size or 1
        aside = max(left_of(caption.lines) - right, left - right_of(caption.lines), 0) / size
        if first.turn != lines[0].turn:
            distances.append(float("inf"))
        elif first.y > bottom:
            distances.append(3 + aside + (first.y - bottom) / size / 4)
        else:
            distances.append(aside + max(top - last.y, first.y - top, 0) / size / 2)
    return distances


def join_continued(blocks: list[Block]) -> list[Block]:
    """Whatever stood between the parts of a table then follows it."""
    result: list[Block] = []
    between: list[Paragraph] = []
    whole = part = None
    for block in blocks:
        if isinstance(block, Paragraph):
            between.append(block)
        elif whole and part and (rows := _further_rows(whole.rows[0], part, block, between)):
            whole.rows += rows
            part, between = block, []
            continue
        else:
            whole, part, between = block, Table(block.page, list(block.rows)), []
        result.append(block)
    return result


def _further_rows(header: Row, part: Table, table: Table, between: list[Paragraph]) -> list[Row]:
    """What `table` adds to the one whose latest part is `part`: nothing, unless it clearly continues it."""
    if table.page != part.page + 1 or len(table.rows[0]) != len(header) or len(between) > _MOST_BETWEEN:
        return []
    captions = [paragraph.lines[0].text for paragraph in between if _is_table_caption(paragraph)]
    if not all(_CONTINUED.search(p.text) for p in between if _is_table_caption(p)):
        return []
    is_announced = bool(captions)
    if not is_announced and any(len(p.text) > 40 and not _CONTINUED.search(p.text) for p in between):
        return []
    if list(map(text_of, table.rows[0])) == list(map(text_of, header)):
        return table.rows[1:]
    is_adjacent = is_announced or all(_CONTINUED.search(paragraph.text) for paragraph in between)
    return table.rows if is_adjacent and _starts_with_data(table, part, header) and _line_up(part, table) else []


def _starts_with_data(table: Table, part: Table, header: Row) -> bool:
    """Another header, however like the first, may name other things."""
    first = table.rows[0]
    if any(is_number(cell) for cell in header[1:]):
        return False
    if not any(first[1:]):
        return True
    if all(cell[0].bold for cell in header if cell):
        return not all(cell[0].bold for cell in first if cell)
    return any(is_number(a) and is_number(b) for a, b in zip(first[1:], part.rows[-1][1:], strict=True))


def _line_up(part: Table, table: Table) -> bool:
    """Each column lies under its own and no other. Facing pages may have different margins."""
    before = [span for span in extents(part.rows) if span]
    after = [span for span in extents(table.rows) if span]
    if not len(before) == len(after) == len(table.rows[0]):
        return False
    return any(
        all(
            (a0 < b1 + shift and b0 + shift < a1) == (i == j)
            for i, (a0, a1) in enumerate(before)
            for j, (b0, b1) in enumerate(after)
        )
        for shift in (0, before[0][0] - after[0][0])
    )
