"""Tables in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from citeproof.rules.effects import written

_MARKDOWN = re.compile(r"[\\|`*]|(?<!\w)_|_(?!\w)|(?<=\])[(\[]|<(?=[A-Za-z/!?])|&(?=#?\w+;)")


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(markdown_text, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def fenced(text: str, language: str = "") -> str:
    """A block that no run of backticks inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def csv_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    csv.writer(output).writerows([_csv_cell(cell) for cell in row] for row in (header, *rows))
    return output.getvalue()


def plain_text(cell: object) -> str:
    return "" if cell is None else written(cell) if isinstance(cell, float) else str(cell)


def markdown_text(cell: object) -> str:
    """On one line, with no markup that would act."""
    entities = {"<": "&lt;", "&": "&amp;"}
    text = _MARKDOWN.sub(lambda match: entities.get(match[0], f"\\{match[0]}"), " ".join(plain_text(cell).split()))
    for mark in "~$":  # A pair of these strikes text out, or makes a formula of it.
        text = text.replace(mark, f"\\{mark}") if text.count(mark) > 1 else text
    return text


def _csv_cell(cell: object) -> str:
    """A spreadsheet would run text that starts like a formula. A negative number stays a number."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else plain_text(cell)
