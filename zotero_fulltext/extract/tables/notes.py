"""Put a table's notes after it. Some programs draw them first, which would give them to the table before.

An em is the font's size.
"""

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.paragraphs import Block, Paragraph
from zotero_fulltext.extract.tables import Table

_UNDER_EMS = 3
_LARGER_POINTS = 0.6


def place_notes(blocks: list[Block]) -> list[Block]:
    """Return the blocks of one page, with each note that is drawn before its table moved behind it."""
    result: list[Block] = []
    for block in blocks:
        notes = _notes_of(block, result) if isinstance(block, Table) else []
        if notes:
            result = [earlier for earlier in result if not any(earlier is note for note in notes)]
        result += [block, *notes]
    return result


def _notes_of(table: Table, earlier: list[Block]) -> list[Paragraph]:
    """Return the earlier blocks that follow each other right under the table, in type no larger than its own."""
    lines = [line for row in table.rows for cell in row for line in cell]
    last = max(lines, key=lambda line: line.y)
    paragraphs = [block for block in earlier if isinstance(block, Paragraph) and not block.is_caption]
    alike = [each for each in paragraphs if _may_be_note(each.lines[0], last, lines)]
    notes = []
    bottom = last.y
    for paragraph in sorted(alike, key=lambda paragraph: paragraph.lines[0].y):
        if paragraph.lines[0].y - bottom > _UNDER_EMS * last.size:
            break
        notes.append(paragraph)
        bottom = paragraph.lines[-1].y
    return notes


def _may_be_note(line: Line, last: Line, table_lines: list[Line]) -> bool:
    is_under = line.turn == last.turn and line.y > last.y
    return is_under and line.size < last.size + _LARGER_POINTS and any(map(line.overlaps, table_lines))
