"""Find the lines of a table in a text, and split them into cells."""

import re
from dataclasses import dataclass

from citeproof.rules.tables.model import Piece, Span

_MAX_ROWS = 150
"""How many lines are read above a place, and below it."""
_MAX_COLUMNS = 40
_LONGEST_LINE = 5000
"""In characters. A longer line is no row."""

_LONGEST_VALUE = 200
"""In characters."""

BAR = re.compile(r"(?<!\\)\|")
_TAB = re.compile("\t")
_SHORTEST_RULE = 3
"""In dashes for a cell. A row of single dashes may be a row of missing values."""
_MARKUP = re.compile(r"<sup>[^<]{0,40}</sup>|</?[a-z]+ ?/?>|[*_\\]")
_VALUE = re.compile(
    r"""
    (?! \(\d\d?\)\ [A-Z][a-z] )                    # `(2) Income` heads a model's column.
    (?: (?:[pP]|a?[OHR]R|S?MD|CI|SD|SE) [ =:]* )?  # OR 1.2
    [-−–+±<>≤≥=~(\[$£€ ]* [.·]? \d
    (?: [^a-zA-Zµμ]                                # Digits and signs,
      | \b(?:to|and|of|vs|[pPn]|CI|SD|SEM?|IQR)\b  # the words that join them,
      | (?<=[\d)\]])[a-h]\b | (?<=\d)[eE](?=[-−+\d]) | x(?=\ ?10)
    )*
    (?: (?<=[(\[]) .* | (?<=\)) [ ,;].* | (?<=\(\d\ ) .* )?   # and any remark in or after brackets.
    """,
    re.VERBOSE,
)
_NO_VALUE = re.compile(
    r"(?i)[\W_]*(?:n[./ ]{0,2}[adres]|not \w+|ref\w*|yes|no|none|nil)?[\W_]*",
)


@dataclass(frozen=True)
class Grid:
    """The lines of a table."""

    span: Span
    rows: list[list[Piece]]


def grid_at(text: str, offset: int) -> Grid | None:
    """Return the table whose line holds this offset. Its cells are parted by bars, or else by tabs."""
    line = line_at(text, offset)
    if line is None:
        return None
    separator = BAR if BAR.search(line.text) else _TAB
    if not _is_row(line, separator):
        return None
    lines = [*reversed(_further_lines(text, line, separator, -1)), line, *_further_lines(text, line, separator, 1)]
    is_framed = line.text.lstrip().startswith("|") and line.text.rstrip().endswith("|")
    if len(lines) == 1 and not is_framed:
        return None
    rows = [
        split_cells(each, separator)[:_MAX_COLUMNS]
        for each in lines
        if each.text.strip("| \t") and not _is_rule(each.text)
    ]
    return Grid((lines[0].span[0], lines[-1].span[1]), rows) if rows else None


def is_value(cell: str) -> bool:
    """Return whether a cell holds numbers, and is no label such as `12 weeks`."""
    return bool(_VALUE.fullmatch(" ".join(_MARKUP.sub("", cell[:_LONGEST_VALUE]).split())))


def is_words(cell: str) -> bool:
    """Return whether a cell holds neither numbers nor a mark for their absence, such as `NA`."""
    return not is_value(cell) and not _NO_VALUE.fullmatch(_MARKUP.sub("", cell)[:40])


def line_at(text: str, offset: int) -> Piece | None:
    """Return the line that holds this offset, unless it is too long for a row."""
    if not 0 <= offset <= len(text):
        return None
    earliest = max(offset - _LONGEST_LINE, 0)
    start = max(text.rfind("\n", earliest, offset) + 1, earliest)
    end = text.find("\n", offset, offset + _LONGEST_LINE)
    if end < 0:
        end = min(len(text), offset + _LONGEST_LINE)
    return Piece(text[start:end], (start, end)) if end - start < _LONGEST_LINE else None


def _further_lines(text: str, line: Piece, separator: re.Pattern[str], step: int) -> list[Piece]:
    """Return the rows above the line (a step of -1) or below it (1), the nearest first."""
    lines: list[Piece] = []
    while len(lines) < _MAX_ROWS:
        next_line = line_at(text, line.span[0] - 1 if step < 0 else line.span[1] + 1)
        if next_line is None or not _is_row(next_line, separator):
            break
        # A caption may have a bar too: `Table 1 | Baseline`.
        if line.text.startswith("|") and not next_line.text.lstrip().startswith("|"):
            break
        lines.append(next_line)
        line = next_line
    return lines


def _is_row(line: Piece, separator: re.Pattern[str]) -> bool:
    if separator is _TAB:
        return "\t" in line.text.strip() or line.text.count("\t") > 1
    return bool(BAR.search(line.text)) or _is_rule(line.text)


def _is_rule(line: str) -> bool:
    has_dashes = "-" * _SHORTEST_RULE in line or "|-|" in line or ":-" in line
    return has_dashes and not line.strip("|:+- \t\r")


def split_cells(line: Piece, separator: re.Pattern[str]) -> list[Piece]:
    """Return a line's cells without the spaces around them."""
    cells = []
    start = line.span[0]
    for written in separator.split(line.text):
        cell_start = start + len(written) - len(written.lstrip())
        cell = written.strip()
        cells.append(Piece(cell, (cell_start, cell_start + len(cell))))
        start += len(written) + 1
    if separator is BAR and not cells[0].text:
        del cells[0]
        if len(cells) > 1 and not cells[-1].text:
            del cells[-1]
    return cells
