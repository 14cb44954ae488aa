"""CSV files and plain text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice

from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.files.blocks import Block, Cell, Paragraph, Reading, Table, line_of
from zotero_fulltext.extract.files.opening import MOST_TEXT_BYTES, decoded
from zotero_fulltext.extract.files.sheets import blocks_of
from zotero_fulltext.extract.files.writing import MOST_CELLS
from zotero_fulltext.text.outline import parts_named

_DELIMITERS = "\t;,|"
"""The earlier one wins a tie, since a comma may as well be a decimal comma."""
_SAMPLE_ROWS = 200
_STATED_DELIMITER = re.compile(r'"?sep=([^\n"])"?[;,]*\n', re.IGNORECASE)
_LINE_END = re.compile(r"\r*\n|\r")
_NUMBER_WITH_COMMA = re.compile(r"[-−]?\d+,\d+")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_RULE = re.compile(r"[|:+ ]*-{3}[-|:+ ]*")
_MARKED_HEADING = re.compile(r"(#{1,6}) ([^a-z].*)")
_MOST_WORDS_IN_A_HEADING = 5


def read_csv(data: bytes) -> Reading:
    """Return the tables of a CSV file. Every cell stays as it is written."""
    text = _LINE_END.sub("\n", decoded(data))
    csv.field_size_limit(MOST_TEXT_BYTES)
    if stated := _STATED_DELIMITER.match(text):
        text = text[stated.end() :]
    delimiter = stated[1] if stated else _delimiter(text)
    if text.count(delimiter) + text.count("\n") > MOST_CELLS:
        raise UnreadablePdf("too_large")
    rows = [[Cell(line_of(cell)) for cell in row] for row in _with_corner(list(_rows(text, delimiter)))]
    first_column = min((column for row in rows for column, cell in enumerate(row) if cell.text), default=0)
    return Reading(blocks_of([row[first_column:] for row in rows]))


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _with_corner(rows: list[list[str]]) -> list[list[str]]:
    """Return the rows with an empty first heading, if the header has none for the rows' names, as R writes it."""
    body = [row for row in rows[1:] if row]
    if not body or len(rows[0]) < 2 or not rows[0][0].strip():
        return rows
    is_short = all(len(row) == len(rows[0]) + 1 and row[-1].strip() for row in body)
    return [["", *rows[0]], *rows[1:]] if is_short else rows


def _delimiter(text: str) -> str:
    """Return the delimiter that gives most rows one number of cells."""

    def regular_rows(delimiter: str) -> int:
        rows = islice(_rows(text, delimiter), _SAMPLE_ROWS)
        # A row that is one number with a comma speaks for nothing.
        widths = Counter(
            len(row) for row in rows if len(row) > 1 and not _NUMBER_WITH_COMMA.fullmatch(delimiter.join(row))
        )
        return max(widths.values(), default=0)

    return max(_DELIMITERS, key=regular_rows)


def read_plain(data: bytes) -> Reading:
    """Return the paragraphs of a text. Lines of cells between tabs or bars are tables."""
    blocks: list[Block] = []
    lines = _LINE_END.split(decoded(data))
    for kind, group in groupby(lines, key=_kind_of_line):
        if kind == "text":
            blocks += _paragraphs([line_of(line) for line in group])
        elif kind == "tabs":
            blocks.append(_table(_with_corner([line.split("\t") for line in group])))
        elif kind == "bars":
            blocks.append(_table([line.strip()[1:].split("|") for line in group if not _RULE.fullmatch(line)]))
    return Reading(blocks)


def _kind_of_line(line: str) -> str:
    if not line.strip():
        return "empty"
    if line.lstrip().startswith("|"):
        return "bars"
    return "tabs" if "\t" in line.strip() else "text"


def _table(rows: list[list[str]]) -> Block:
    if len(rows) == 1:
        return Paragraph(line_of(" ".join(rows[0])))
    return Table([[Cell(line_of(cell)) for cell in row] for row in rows])


def _paragraphs(lines: list[str]) -> list[Block]:
    """Return some lines as a paragraph, after the heading that they may begin with. They keep their line breaks."""
    first, *rest = lines
    if marked := _MARKED_HEADING.fullmatch(first):
        heading = Paragraph(marked[2], len(marked[1]))
    elif rest and _UNDERLINE.fullmatch(rest[0]):
        heading = Paragraph(first, 1 if rest.pop(0).startswith("=") else 2)
    elif _names_a_part(first) and not (rest and rest[0][:1].islower()):
        heading = Paragraph(first, 2)
    else:
        return [Paragraph("\n".join(filter(None, lines)))]
    return [heading, Paragraph("\n".join(filter(None, rest)))]


def _names_a_part(line: str) -> bool:
    return len(line.split()) <= _MOST_WORDS_IN_A_HEADING and line[-1:].isalpha() and bool(parts_named(line))
