"""What the text of a table's cell says about its place."""

import re

from zotero_fulltext.extract.lines import MARKUP, Line

Cell = list[Line]
Row = list[Cell]

_VALUE = re.compile(r"[-−–+<>≤≥±~(\[$€£ ]*[.·]?\d")
_NUMBER = re.compile(r"[-−–+<>≤≥]? ?[.·]?\d(?:[.,·]?\d)*")
_RAISED = re.compile(r"<sup>.*?</sup>|[*†‡§]")
_LETTERS = re.compile(r"[^\W\d].*[^\W\d]")
_OPEN_END = re.compile(r"(?:[-‐–−\xad,;/±=&(+×]|\b(?:and|or|of|to|in|with|for|the|by|at|per))$")


def is_value(line: Line) -> bool:
    return len(line.text) < 32 and bool(_VALUE.match(line.text))


def is_rule(line: Line) -> bool:
    """A rule between rows that is set as a run of dots or dashes."""
    return len(line.text) > 20 and not line.text.strip(". _-–—─")


def is_number(cell: Cell) -> bool:
    """Figures without words: `12 (40%)`, but not `95% CI` or `12 months`."""
    return bool(cell) and is_value(cell[0]) and not _LETTERS.search(_RAISED.sub("", cell[0].text).replace(" to ", ""))


def shape(text: str) -> str:
    """The same for `12 (4.5)` and `−3.1 (10)*`."""
    return _NUMBER.sub("0", _RAISED.sub("", text)).replace(" ", "")


def is_unfinished(line: Line) -> bool:
    text = line.text
    is_open = text.count("(") + text.count("[") > text.count(")") + text.count("]")
    return len(text) > 1 and (is_open or bool(_OPEN_END.search(text[-6:])))


def reads_on(above: Line, line: Line) -> bool:
    return line.text[0].islower() or line.text[0] in "([±" or is_unfinished(above)


def text_of(cell: Cell) -> str:
    """For comparing cells, however they are wrapped."""
    return re.sub(r"[\s\xad-]", "", MARKUP.sub("", "".join(line.text for line in cell))).casefold()


def left_of(cell: Cell) -> float:
    return cell[0].x0 if len(cell) == 1 else min(line.x0 for line in cell)


def right_of(cell: Cell) -> float:
    return cell[0].x1 if len(cell) == 1 else max(line.x1 for line in cell)


def baselines(lines: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if rows and line.y - rows[-1][0].y < 0.4 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.x0) for row in rows]


def extents(rows: list[Row]) -> list[tuple[float, float] | None]:
    """Where each column's text begins and ends, leaving out cells that reach into the next column."""
    columns = [[cell for cell in column if cell] for column in zip(*rows, strict=True)]
    result: list[tuple[float, float] | None] = []
    limit = float("inf")
    for cells in reversed(columns):
        if not cells:
            result.append(None)
            continue
        spans = [(left_of(cell), right_of(cell)) for cell in cells]
        spans = [span for span in spans if span[1] < limit] or spans
        result.append((min(x0 for x0, _ in spans), max(x1 for _, x1 in spans)))
        limit = sorted(x0 for x0, _ in spans)[len(spans) // 2]
    return result[::-1]
