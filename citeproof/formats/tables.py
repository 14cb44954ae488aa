"""Tables in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from citeproof.rules.effects import written

_MARKDOWN = re.compile(
    r"""
    [\\|`*]
    | (?<!\w) _ | _ (?!\w)      # Emphasis, but not snake_case.
    | (?<=\]) [(\[]             # The second half of a link.
    | < (?=[A-Za-z/!?])         # A tag, but not p<0.05.
    | & (?=\#?\w+;)             # An entity.
    """,
    re.VERBOSE,
)
_ENTITIES = {"<": "&lt;", "&": "&amp;"}
_FORMULA_STARTS = ("=", "+", "-", "@")


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Write a Markdown table whose cells are all plain text."""
    rule = "|" + "---|" * len(header)
    return "\n".join([_markdown_row(header), rule, *map(_markdown_row, rows)])


def _markdown_row(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(markdown_text, cells))} |"


def fenced(text: str, language: str = "") -> str:
    """Write a code block that no run of backticks inside it can close."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def csv_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Write a CSV file in which no cell is a formula."""
    output = io.StringIO()
    writer = csv.writer(output)
    for row in (header, *rows):
        writer.writerow(map(_csv_cell, row))
    return output.getvalue()


def plain_text(cell: object) -> str:
    """Write a value for a person. None is empty, and a number has just the digits that were entered."""
    if cell is None:
        return ""
    return written(cell) if isinstance(cell, float) else str(cell)


def markdown_text(cell: object) -> str:
    """Write a value on one line, with no markup that would act."""
    one_line = " ".join(plain_text(cell).split())
    text = _MARKDOWN.sub(_escape, one_line)
    for mark in "~$":  # A pair of these strikes text out, or makes a formula of it.
        if text.count(mark) > 1:
            text = text.replace(mark, f"\\{mark}")
    return text


def _escape(mark: re.Match[str]) -> str:
    return _ENTITIES.get(mark[0], f"\\{mark[0]}")


def _csv_cell(cell: object) -> str:
    """Guard text that a spreadsheet would run as a formula. A negative number stays a number."""
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return plain_text(cell)
