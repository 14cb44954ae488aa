"""Put each caption before its table, and join the parts of a table that runs over several pages."""

import re

from zotero_fulltext.extract.lines import CAPTION, Line
from zotero_fulltext.extract.paragraphs import Block, Paragraph
from zotero_fulltext.extract.tables import Table, names_table
from zotero_fulltext.extract.tables.cells import Row, extents, is_number, left_of, right_of, text_of

_CONTINUED = re.compile(
    r"\b(?:cont(?:inued|inuation|inuação|inuación|inúa|inua|'?d)?|suite|Fortsetzung)\b|续", re.IGNORECASE
)
_UNNUMBERED = re.compile(r"Table[:.] +[A-Z]")
_TITLED = re.compile(r"\S+ ?\S+\s+(?:- )?[A-Z\d]")
_MOST_BETWEEN = 30


def place_captions(blocks: list[Block]) -> list[Block]:
    """The blocks of one page. A caption may be drawn at any time, so it is matched to its table by where it stands."""
    tables = [block for block in blocks if isinstance(block, Table)]
    if not tables:
        return blocks
    blocks = _with_whole_captions(blocks)
    captions = [block for block in blocks if isinstance(block, Paragraph) and _is_table_caption(block)]
    near = sorted(
        (is_under, distance, i, j)
        for i, table in enumerate(tables)
        for j, (is_under, distance) in enumerate(_distances(table, captions))
        if distance < (16 if is_under else 10)
    )
    nearest_above = {j: i for is_under, _, i, j in reversed(near) if is_under}
    near = [(is_under, distance, i, j) for is_under, distance, i, j in near if not is_under or nearest_above[j] == i]
    # A caption between two tables belongs to the lower, unless the page's captions all stand under their tables.
    matches = max(_matches(near), _matches([match for match in near if match[0]]), key=len)
    chosen = {id(tables[i]): captions[j] for i, j in matches.items()}
    moved = {id(caption) for caption in chosen.values()}
    result: list[Block] = []
    for block in blocks:
        if id(block) in chosen:
            result.append(chosen[id(block)])
        if id(block) not in moved:
            result.append(block)
    return result


def _matches(near: list[tuple[bool, float, int, int]]) -> dict[int, int]:
    matches: dict[int, int] = {}
    for _, _, table, caption in near:
        if table not in matches and caption not in matches.values():
            matches[table] = caption
    return matches


def _is_table_caption(paragraph: Paragraph) -> bool:
    first = paragraph.lines[0]
    if names_table(first):
        return paragraph.is_caption or bool(_CONTINUED.search(first.text[:30]) or _TITLED.match(first.text))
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


def _distances(table: Table, captions: list[Paragraph]) -> list[tuple[bool, float]]:
    """Whether each caption stands under the table, and how far off it is in font sizes."""
    lines = [line for row in table.rows[:3] + table.rows[-2:] for cell in row for line in cell]
    turn = lines[-1].turn
    lines = [line for line in lines if line.turn == turn]
    left, right = left_of(lines), right_of(lines)
    top, bottom = min(line.y for line in lines), max(line.y for line in lines)
    distances = []
    for caption in captions:
        first, last = caption.lines[0], caption.lines[-1]
        aside = max(left_of(caption.lines) - right, left - right_of(caption.lines), 0)
        is_under = first.y > bottom
        gap = first.y - bottom + 10 * aside if is_under else max(top - last.y, first.y - top, 0) + aside
        distances.append((is_under, gap / (first.size or 1) if first.turn == turn else float("inf")))
    return distances


def join_continued(blocks: list[Block]) -> list[Block]:
    """Whatever stood between the parts of a table then follows it."""
    result: list[Block] = []
    between: list[Paragraph] = []
    whole = part = None
    label = ""
    for block in blocks:
        if isinstance(block, Paragraph):
            between.append(block)
        elif (
            whole
            and part
            and _may_continue(part, block, between, label)
            and (rows := _further_rows(whole, part, block))
        ):
            whole.rows += rows
            part, between = Table(block.page, [whole.rows[0], *rows]), []
            continue
        else:
            label = _label(between[-1]) if between else ""
            whole, part, between = block, Table(block.page, list(block.rows)), []
        result.append(block)
    return result


def _label(paragraph: Paragraph) -> str:
    """`table2` for the caption of Table 2, and nothing for other paragraphs."""
    match = CAPTION.match(paragraph.lines[0].text)
    return "".join(match[0].split()).casefold() if match and _is_table_caption(paragraph) else ""


def _may_continue(part: Table, table: Table, between: list[Paragraph], label: str) -> bool:
    """Only the page's end may lie between the parts, unless a caption says that the table goes on."""
    if table.page != part.page + 1 or len(between) > _MOST_BETWEEN:
        return False
    if captions := [paragraph for paragraph in between if _is_table_caption(paragraph)]:
        return all(_label(c) == label if label else _CONTINUED.search(c.text) for c in captions)
    return all(len(paragraph.text) < 60 and _CONTINUED.search(paragraph.text) for paragraph in between)


def _further_rows(whole: Table, part: Table, table: Table) -> list[Row]:
    """What `table` adds to `whole`, whose latest part is `part`: nothing, unless the columns clearly correspond."""
    header = whole.rows[0]
    if list(map(text_of, table.rows[0])) == list(map(text_of, header)):
        return table.rows[1:]
    if not (places := _places(part, table)):
        return []
    rows = [[row[places.index(k)] if k in places else [] for k in range(len(header))] for row in table.rows]
    return rows if _starts_with_data(rows[0], part.rows[-3:], header) else []


def _starts_with_data(first: Row, latest: list[Row], header: Row) -> bool:
    """Another header, however like the first, may name other things."""
    if not any(first[1:]):
        return True
    if all(cell[0].bold for cell in header if cell):
        return not all(cell[0].bold for cell in first if cell)
    if any(is_number(cell) for cell in header[1:]):
        return False
    return any(is_number(a) and is_number(b) for row in latest for a, b in zip(first[1:], row[1:], strict=True))


def _places(part: Table, table: Table) -> list[int]:
    """The column of `part` that each column of `table` lies under, if that is one and no other."""
    before, after = extents(part.rows), extents(table.rows)
    if not (before[0] and after[0]):
        return []
    # Facing pages may have different margins, but a shift is safe only if no column is missing.
    for shift in (0, before[0][0] - after[0][0]) if len(before) == len(after) else (0,):
        under = [
            [
                k
                for k, own in enumerate(before)
                if own and span and own[0] < span[1] + shift and span[0] + shift < own[1]
            ]
            for span in after
        ]
        places = [found[0] for found in under if len(found) == 1]
        if len(set(places)) == len(after) > len(before) / 2:
            return places
    return []
