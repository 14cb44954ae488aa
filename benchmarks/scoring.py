"""Score a paper's converted text against its publisher's JATS XML.

sentences  body sentences of 60 to 400 characters, without a citation or formula, found whole and rightly spaced
numbers    those with a decimal, a percentage or a comparison, with every sign and digit in place
rows       table rows of three or more filled cells, one with a digit, found on one line and in order
columns    those rows as Markdown table rows, with every value in its own cell and in the right column
headings   the columns of those rows, in tables with a <thead>, whose values stand under their own heading
sections   the titles of the body's first- and second-level sections that are Markdown headings

A column's own heading is every <thead> cell over it, from the top down, and nothing else: so one that spans columns is
in each, and a column without a heading has an empty one. Only a title across the whole table may be left out. Most of
the column's rows that are found as table rows must stand under it. A column with no such row is wrong.
"""

import html
import re
import unicodedata
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

METRICS = ("sentences", "numbers", "rows", "columns", "headings", "sections")
UNUSABLE = "\0"
_SAME: dict[str, str | None] = (
    dict.fromkeys("‐‑‒–—―−⁃˗", "-")
    | dict.fromkeys("‘’‚′ʼ`´", "'")
    | dict.fromkeys("“”„″", '"')
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u2061\u2062*∗_\\#", None)
    | {"∼": "~", "∙": "·", "⋅": "·", "⩽": "≤", "⩾": "≥", "∆": "δ"}
)
SAME = str.maketrans(_SAME)
FLOATS = {"table-wrap", "table-wrap-group", "fig", "fig-group", "supplementary-material", "fn"}
NESTED = FLOATS | {"disp-quote", "boxed-text", "def-list"}
NOT_PROSE = FLOATS | {"caption", "ack", "ref-list", "fn-group", "glossary"}
NOT_TEXT = {"inline-formula", "disp-formula", "math", "inline-graphic", "graphic", "ext-link", "uri"}
SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\bal\.)(?<!\bvs\.)(?<!e\.g\.)(?<!i\.e\.)(?<!Fig\.)(?<!\b[A-Z]\.)\s+(?=[A-Z])")
NUMERIC = re.compile(r"\d[.·]\d|\d ?%|[<>=≤≥±] ?[-−–]?\.?\d")
SECTION_NUMBER = re.compile(r"^(?:\d+(?:\.\d+)*\.?|[ivx]+\.|[a-z]\.)\s+")
Row = dict[int, str]


class Cell(NamedTuple):
    columns: range
    text: str


class PipeRow(NamedTuple):
    """The filled cells of a Markdown table's row, and those of the header above it."""

    cells: Row
    header: Row


def plain(text: str) -> str:
    text = re.sub(r"</?(?:sup|sub|u|mark|b|i)>|~~|`|<!--.*?-->", "", text).replace("<br>", " ").replace("|", " ")
    text = re.sub(r"\]\((?:https?|mailto)[^)]*\)", "]", text)
    text = re.sub("[\xad\ufffe]\\s*", "", html.unescape(text)).replace("´", "'")
    return unicodedata.normalize("NFKC", text).casefold().translate(SAME).replace("''", '"')


def squeezed(text: str) -> str:
    return re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", "", re.sub(r"\s+", "", text))


def worded(text: str) -> str:
    text = re.sub(r"\s+", " ", re.sub(r"(?<=[^\W\d])-\s*(?=[^\W\d])", "", text))
    return re.sub(r" (?![^\W\d])|(?<![^\W\d]) ", "", text)


def numbered(text: str) -> str:
    return squeezed(re.sub(r"(?<=\d)\s+(?=\d)(?!\d{3}\b)|(?<=\d[.·])[^\S\n]+(?=\d)|(?<=\d)\s+(?=[.·]\d)", "§", text))


def text_of(node: ET.Element, in_cell: bool = False) -> str:
    parts = [node.text or ""]
    for child in node:
        tag = child.tag.rsplit("}", 1)[-1]
        if tag in NOT_TEXT or (tag in ("xref", "list") and not in_cell):
            parts.append(UNUSABLE)
        elif tag in NESTED and not in_cell:
            parts.append(" ")
        else:
            inner = text_of(child, in_cell)
            parts.append(f" {inner} " if tag in ("break", "p") else inner)
        parts.append(child.tail or "")
    return "".join(parts)


def is_appended(node: ET.Element) -> bool:
    return node.get("sec-type") in ("supplementary-material", "associated-data")


def paragraphs(node: ET.Element) -> Iterator[ET.Element]:
    for child in node:
        if child.tag in NOT_PROSE or is_appended(child):
            continue
        if child.tag == "p":
            yield child
        yield from paragraphs(child)


def table_cells(table: ET.Element) -> tuple[list[list[Cell]], list[list[Cell]]]:
    """The filled cells of each row of the header, and of the body."""
    header_rows = {id(row) for head in table.iter("thead") for row in head}
    taken: set[tuple[int, int]] = set()
    header: list[list[Cell]] = []
    body: list[list[Cell]] = []
    for y, tr in enumerate(table.iter("tr")):
        row = []
        x = 0
        for cell in tr:
            while (y, x) in taken:
                x += 1
            width = int(cell.get("colspan") or 1)
            height = int(cell.get("rowspan") or 1)
            taken |= {(y + dy, x + dx) for dy in range(height) for dx in range(width)}
            if value := squeezed(plain(text_of(cell, in_cell=True))):
                row.append(Cell(range(x, x + width), value))
        part = header if id(tr) in header_rows else body
        part.append(row)
    return header, body


def table_rows(table: ET.Element) -> list[Row]:
    """Body rows as {column: text}; a cell that spans columns gets a negative one, since any place will do."""
    _, body = table_cells(table)
    rows = []
    for cells in body:
        row = {columns.start if len(columns) == 1 else -1 - columns.start: text for columns, text in cells}
        values = list(row.values())
        if len(row) >= 3 and UNUSABLE not in "".join(values) and re.search(r"\d", "".join(values[1:])):
            rows.append(row)
    return rows


def read_article(xml: Path) -> ET.Element:
    source = re.sub(
        rb"&(?!amp;|lt;|gt;|quot;)\w+;",
        lambda m: html.unescape(m[0].decode()).encode("ascii", "xmlcharrefreplace"),
        xml.read_bytes(),
    )
    return ET.fromstring(source)


def own_tables(article: ET.Element) -> list[ET.Element]:
    translated = {id(t) for sub in article.iter("sub-article") for t in sub.iter("table")}
    return [t for t in article.iter("table") if id(t) not in translated]


def truth(xml: Path) -> tuple[list[str], list[list[Row]]]:
    article = read_article(xml)
    found = (
        s for p in paragraphs(next(article.iter("body"))) for s in SENTENCE_END.split(" ".join(text_of(p).split()))
    )
    sentences = list(dict.fromkeys(s for s in found if 60 <= len(s) <= 400 and UNUSABLE not in s))
    return sentences, [table_rows(t) for t in own_tables(article)]


def read_pipe_rows(lines: list[str]) -> dict[tuple[str, ...], list[PipeRow]]:
    """The Markdown's table rows by their values. A header holds until the next, since a chunk may end in a table."""
    rows = defaultdict(list)
    header: Row = {}
    for line, following in pairwise([*lines, ""]):
        if "|" not in line:
            continue
        texts = [squeezed(plain(cell)) for cell in re.split(r"(?<!\\)\|", line)]
        cells = {place: text for place, text in enumerate(texts) if text}
        if following.startswith("|---"):
            header = cells
        rows[tuple(cells.values())].append(PipeRow(cells, header))
    return rows


def judge_headings(table: ET.Element, pipe_rows: dict[tuple[str, ...], list[PipeRow]]) -> list[tuple[str, bool]]:
    """Each column's heading, and whether the column's values stand under it."""
    header, _ = table_cells(table)
    if not any(header):
        return []
    rows = table_rows(table)
    columns = sorted({column for row in rows for column in row if column >= 0})
    verdicts = []
    for column in columns:
        cells = [cell for row in header for cell in row if column in cell.columns]
        heading = "".join(cell.text for cell in cells)
        if UNUSABLE in heading:
            continue
        without_title = "".join(cell.text for cell in cells if not set(columns) <= set(cell.columns))
        found = [headings_over(row, column, pipe_rows) for row in rows if column in row]
        votes = [heading in seen or without_title in seen for seen in found if seen]
        verdicts.append((" > ".join(cell.text for cell in cells), 2 * sum(votes) > len(votes)))
    return verdicts


def headings_over(row: Row, column: int, pipe_rows: dict[tuple[str, ...], list[PipeRow]]) -> list[str]:
    """The heading over one value of the row, in each place where the Markdown has that row."""
    position = list(row).index(column)
    return [header.get(list(cells)[position], "") for cells, header in pipe_rows.get(tuple(row.values()), [])]


def bare_title(title: str) -> str:
    return squeezed(SECTION_NUMBER.sub("", plain(title).strip())).strip(".:")


def judge_sections(article: ET.Element, lines: list[str]) -> list[tuple[str, bool]]:
    """Each section's title, and whether it is a heading. Numbers and end stops aside, a heading counts once."""
    headings = Counter(bare_title(line) for line in lines if re.match("#+ ", line))
    first_level = [sec for sec in next(article.iter("body")).findall("sec") if not is_appended(sec)]
    second_level = [inner for sec in first_level for inner in sec.findall("sec") if not is_appended(inner)]
    verdicts = []
    for section in first_level + second_level:
        title = "".join(text_of(node) for node in section.findall("title"))
        bare = bare_title(title)
        if bare and UNUSABLE not in bare:
            verdicts.append((title, headings[bare] > 0))
            headings[bare] -= 1
    return verdicts


def in_columns(table: list[Row], pipe_rows: dict[tuple[str, ...], list[int]]) -> list[bool]:
    """A row is right when each value sits where most of its column's values sit, and no two columns share a place."""
    placed = [dict(zip(row, pipe_rows.get(tuple(row.values()), []), strict=False)) for row in table]
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for row in placed:
        for column, place in row.items():
            if column >= 0:
                votes[column][place] += 1
    home: dict[int, int] = {}
    for column in sorted(votes, key=lambda c: -max(votes[c].values())):
        place = votes[column].most_common(1)[0][0]
        if place not in home.values():
            home[column] = place
    return [bool(row) and all(c < 0 or home.get(c) == place for c, place in row.items()) for row in placed]


def judge(xml: Path, text: str) -> dict[str, list[tuple[str, bool]]]:
    sentences, tables = truth(xml)
    whole = plain(text)
    words, digits = worded(whole), numbered(whole)
    lines = re.split("[\n\f]", text)
    flat = "\n".join(squeezed(plain(line)) for line in lines)
    pipe_rows = read_pipe_rows(lines)
    places = {values: list(rows[-1].cells) for values, rows in pipe_rows.items()}
    article = read_article(xml)
    return {
        "sentences": [(s, worded(plain(s)) in words) for s in sentences],
        "numbers": [(s, numbered(plain(s)) in digits) for s in sentences if NUMERIC.search(s)],
        "rows": [(" | ".join(r.values()), squeezed("".join(r.values())) in flat) for t in tables for r in t],
        "columns": [
            (" | ".join(r.values()), ok) for t in tables for r, ok in zip(t, in_columns(t, places), strict=True)
        ],
        "headings": [verdict for table in own_tables(article) for verdict in judge_headings(table, pipe_rows)],
        "sections": judge_sections(article, lines),
    }
