"""Rewrite Pandoc's grid, simple and multiline tables as pipe tables, which the Markdown parser knows."""

import re
from itertools import pairwise

_GRID_RULE = re.compile(r"\s*\+(?:[-=:]+\+)+\s*")
_COLUMN_RULE = re.compile(r"\s*-{2,}(?: +-{2,})+\s*")
_FULL_RULE = re.compile(r"\s*-{5,}\s*")
_MOST_HEADER_LINES = 6

Row = list[str]


def with_pipe_tables(text: str) -> str:
    """Return the text with a pipe table in place of each table of another kind."""
    lines = text.split("\n")
    done: list[str] = []
    index = 0
    while index < len(lines):
        if _GRID_RULE.fullmatch(lines[index]):
            index = _rewrite_grid(lines, index, done)
        elif _COLUMN_RULE.fullmatch(lines[index]):
            index = _rewrite_aligned(lines, index, done)
        else:
            done.append(lines[index])
            index += 1
    return "\n".join(done)


def _rewrite_grid(lines: list[str], start: int, done: list[str]) -> int:
    """Add the grid table that begins at this line to `done`, and return the index of the line after it."""
    end = start
    while end < len(lines) and lines[end].lstrip().startswith(("+", "|")):
        end += 1
    table = lines[start:end]
    rules = [line for line in table if _GRID_RULE.fullmatch(line)]
    borders = sorted({corner.start() for rule in rules for corner in re.finditer(r"\+", rule)})
    header: list[Row] = []
    rows: list[Row] = []
    pending: list[Row] = []
    for line in [*table, rules[0]]:
        if not re.search(r"\+[-=:]{2,}\+", line):
            pending.append(_grid_cells(line, borders, repeats_spans=not header and "=" in "".join(rules)))
            continue
        if pending:
            rows.append(_merged(pending))
        pending = []
        if "=" in line and not header:
            header = rows
            rows = []
    done += _pipe_table(_merged(header), rows, len(borders) - 1)
    return end


def _grid_cells(line: str, borders: list[int], *, repeats_spans: bool) -> Row:
    """Return a text for each column. A cell that spans columns stands in the first, or as a heading in each."""
    if line.count("|") == len(borders):
        return line.strip().split("|")[1:-1]  # Wide characters shift the bars.
    bars = [index for index, border in enumerate(borders[:-1]) if index == 0 or line[border : border + 1] == "|"]
    cells = []
    for first, following in pairwise([*bars, len(borders) - 1]):
        end = borders[following] if following < len(borders) - 1 else None
        text = line[borders[first] + 1 : end].rstrip("| ")
        cells += [text, *[text if repeats_spans else ""] * (following - first - 1)]
    return cells


def _rewrite_aligned(lines: list[str], rule: int, done: list[str]) -> int:
    """Add the table whose columns this line of dashes marks to `done`, and return the index of the line after it."""
    starts = [dashes.start() for dashes in re.finditer("-+", lines[rule])]
    header_lines: list[str] = []
    while done and done[-1].strip() and len(header_lines) < _MOST_HEADER_LINES:
        header_lines.insert(0, done.pop())
    has_top_rule = bool(header_lines and _FULL_RULE.fullmatch(header_lines[0]))
    if has_top_rule:
        del header_lines[0]

    end = rule + 1
    while end < len(lines) and not _ends_table(lines[end], may_have_gaps=has_top_rule):
        end += 1
    body = lines[rule + 1 : end]
    if has_top_rule and any(not line.strip() for line in body):
        groups = [group.split("\n") for group in re.split(r"\n\s*\n", "\n".join(body))]
    else:
        groups = [[line] for line in body]
    rows = [_merged([_aligned_cells(line, starts) for line in group]) for group in groups]
    done += _pipe_table(_merged([_aligned_cells(line, starts) for line in header_lines]), rows, len(starts))
    return end + 1


def _ends_table(line: str, *, may_have_gaps: bool) -> bool:
    if not line.strip():
        return not may_have_gaps
    return bool(_FULL_RULE.fullmatch(line) or _COLUMN_RULE.fullmatch(line))


def _aligned_cells(line: str, starts: list[int]) -> Row:
    """Cut a line at its columns, but never inside a word or a number."""
    cuts = [line.rfind(" ", 0, start + 1) + 1 if start < len(line) else len(line) for start in starts[1:]]
    return [line[start:end] for start, end in pairwise([0, *cuts, len(line)])]


def _merged(lines: list[Row]) -> Row:
    """Join the lines of one row, column by column."""
    return [" ".join(" ".join(column).split()) for column in zip(*lines, strict=True)]


def _pipe_table(header: Row, rows: list[Row], columns: int) -> list[str]:
    lines = [header or [""] * columns, ["---"] * columns, *rows]
    return ["", *("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines), ""]
