"""Read plain text, whose paragraphs end at empty lines or, if it has none, with their lines."""

import re

from citeproof.drafts.assembly import CAPTION
from citeproof.drafts.blocks import Block, Cell, Reading, Table
from citeproof.drafts.pandoc_tables import with_pipe_tables
from citeproof.drafts.reference_list import REFERENCE_HEADING

_EMPTY_LINE = re.compile(r"\n[ \t]*\n")
_RULE = re.compile(r"[\s|:+=_-]{3,}")
_BULLET = re.compile(r"\s*[•*-]\s+(?=[^\W\d])")
_SENTENCE_END = re.compile(r"""[.!?:]["”)\]⁰¹²³⁴-⁹⁻,]*(?: ?\[[^\[\]]{1,60}\])?\s*$""")
_SHORTEST_WRAPPED_LINE = 40
_LONGEST_WRAPPED_LINE = 130
_NUMBER_OF_AN_ITEM = re.compile(r"[\[(]?\d+[.)\]]|\[\d+\]|[•*-]")


def read(text: str) -> Reading:
    """Return the paragraphs of a text. Lines with tabs or bars between their cells are a table."""
    reading = Reading()
    stretches = _EMPTY_LINE.split(with_pipe_tables(text).strip("\n"))
    for stretch in stretches:
        lines = [line for line in stretch.split("\n") if line.strip() and not _RULE.fullmatch(line)]
        _read_lines(lines, reading, has_empty_lines=len(stretches) > 1)
    return reading


def _read_lines(lines: list[str], reading: Reading, *, has_empty_lines: bool) -> None:
    rows = [_cells(line) for line in lines]
    has_table = sum(map(bool, rows)) > 1
    current: Block | Table | None = None
    for index, line in enumerate(lines):
        if has_table and rows[index]:
            if not isinstance(current, Table):
                current = Table()
                reading.content.append(current)
            current.rows.append(rows[index])
        elif isinstance(current, Block) and _goes_on(lines[index - 1], line, has_empty_lines):
            current.wrap()
            current.flow(line)
        else:
            current = Block()
            current.flow(line)
            reading.content.append(current)


def _cells(line: str) -> list[Cell]:
    """Return the cells of a line, or none if its only tab indents it or follows the number of an item."""
    texts = line.strip().strip("|").split("|") if "|" in line else line.split("\t")
    filled = [text.strip() for text in texts if text.strip()]
    is_item = len(filled) == 2 and _NUMBER_OF_AN_ITEM.fullmatch(filled[0])
    if len(filled) < 2 or is_item:
        return []
    return [Cell(Block.of(text.strip())) for text in texts]


def _goes_on(previous: str, line: str, has_empty_lines: bool) -> bool:
    """Return whether a line belongs to the paragraph of the line before it."""
    if REFERENCE_HEADING.fullmatch(previous) or REFERENCE_HEADING.fullmatch(line) or _BULLET.match(line):
        return False
    has_ended = bool(_SENTENCE_END.search(previous[-_LONGEST_WRAPPED_LINE:]))
    if has_ended and CAPTION.match(line):
        return False
    if has_empty_lines:
        return True
    return not has_ended and _SHORTEST_WRAPPED_LINE <= len(previous) <= _LONGEST_WRAPPED_LINE
