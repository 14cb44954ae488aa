"""Make a draft of what a reader found: tell captions and references from prose, and number the paragraphs."""

import re
from collections.abc import Iterator

from citeproof.drafts.blocks import MAX_CHARACTERS, Block, Cell, Content, Reading, Table, too_long
from citeproof.drafts.reference_list import with_references_marked
from citeproof.model.draft import CellPlace, Draft, DraftFormat, Paragraph

CAPTION = re.compile(
    r"""
    \s* (?i: (?:supplementary\ )? (?:table|figure|fig\.) ) \s* [A-Z]?\d+[a-z]?
    (?: \s*[:|–—] | \.(?!\d) | \s+[A-Z] | \s*$ )   # But not `Table 2 shows`.
    """,
    re.VERBOSE,
)
_FIGURE = re.compile(r"\s*(?:supplementary )?fig", re.IGNORECASE)
_BEGINS_WITH_NUMBER = re.compile(r"\W*\d[\d.,]*(?:$|\s*[(\[/%±])")
_MOST_HEADER_ROWS = 3


def assemble(draft_format: DraftFormat, reading: Reading) -> Draft:
    """Return the draft. Its footnotes follow the rest."""
    content = [part for part in reading.content if _has_text(part)]
    for part in content:
        if isinstance(part, Block) and part.kind == "text" and CAPTION.match(part.text):
            part.kind = "caption"
    content = with_references_marked(content)
    for label, note in reading.footnotes.items():
        note.kind = "footnote"
        note.label = label
        if note.text:
            content.append(note)

    paragraphs: list[Paragraph] = []
    for index, part in enumerate(content):
        if isinstance(part, Block):
            paragraphs.append(part.paragraph(index + 1))
        else:
            paragraphs += _cells(part, index + 1, _caption_of(content, index))
    if sum(len(paragraph.text) for paragraph in paragraphs) > MAX_CHARACTERS:
        raise too_long()
    return Draft(draft_format, tuple(paragraphs), tuple(reading.bibliographies), tuple(dict.fromkeys(reading.warnings)))


def _has_text(part: Block | Table) -> bool:
    if isinstance(part, Block):
        return bool(part.text)
    return any(cell.block.text for row in part.rows for cell in row)


def _caption_of(content: Content, index: int) -> str:
    """Return the caption before a table, or the one after it where captions follow their tables."""
    before = _caption_at(content, index - 1)
    after = _caption_at(content, index + 1)
    follows_another_table = index >= 2 and isinstance(content[index - 2], Table)
    if after and follows_another_table:
        return after
    return before or after


def _caption_at(content: Content, index: int) -> str:
    part = content[index] if 0 <= index < len(content) else None
    if isinstance(part, Block) and part.kind == "caption" and not _FIGURE.match(part.text):
        return part.text
    return ""


def _cells(table: Table, number: int, caption: str) -> Iterator[Paragraph]:
    """Yield each cell that has text. A row without a label has that of the row above."""
    rows = [row for row in table.rows if any(cell.block.text for cell in row)]
    header_rows = _header_rows(rows) if table.header_rows is None else table.header_rows
    headings: dict[int, list[str]] = {}
    label = ""
    for row_number, row in enumerate(rows, 1):
        is_header = row_number <= header_rows
        if not is_header:
            label = row[0].block.text or label
        column = 1
        for cell in row:
            if text := cell.block.text:
                heading = " / ".join(headings.get(column, ()))
                place = CellPlace(row_number, column, label, heading, caption, is_header, cell.columns)
                yield cell.block.paragraph(number, place)
            if text and is_header:
                for spanned in range(column, column + cell.columns):
                    headings.setdefault(spanned, []).append(text)
            column += cell.columns


def _header_rows(rows: list[list[Cell]]) -> int:
    """Count the first row, and each row of words under a heading that spans columns."""
    count = min(1, len(rows) - 1)
    while 0 < count < min(_MOST_HEADER_ROWS, len(rows) - 1):
        has_span = any(cell.columns > 1 for cell in rows[count - 1])
        has_values = any(_BEGINS_WITH_NUMBER.match(cell.block.text) for cell in rows[count])
        if has_values or not has_span:
            break
        count += 1
    return count
