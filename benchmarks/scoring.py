"""Score a paper's converted text against its publisher's JATS XML.

sentences  body sentences of 60 to 400 characters, without a citation or formula, found whole and rightly spaced
numbers    those with a decimal, a percentage or a comparison, with every sign and digit in place
rows       table rows of three or more filled cells, one with a digit, found on one line and in order
columns    those rows as Markdown table rows, with every value in its own cell and in the right column
"""

import html
import re
import unicodedata
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

METRICS = ("sentences", "numbers", "rows", "columns")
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
Row = dict[int, str]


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


def paragraphs(node: ET.Element) -> Iterator[ET.Element]:
    for child in node:
        if child.tag in NOT_PROSE or child.get("sec-type") in ("supplementary-material", "associated-data"):
            continue
        if child.tag == "p":
            yield child
        yield from paragraphs(child)


def table_rows(table: ET.Element) -> list[Row]:
    """Body rows as {column: text}; a cell that spans columns gets a negative one, since any place will do."""
    header = {id(row) for head in table.iter("thead") for row in head}
    taken: set[tuple[int, int]] = set()
    rows = []
    for y, tr in enumerate(table.iter("tr")):
        row, x = {}, 0
        for cell in tr:
            while (y, x) in taken:
                x += 1
            width, height = int(cell.get("colspan") or 1), int(cell.get("rowspan") or 1)
            taken |= {(y + dy, x + dx) for dy in range(height) for dx in range(width)}
            if value := squeezed(plain(text_of(cell, in_cell=True))):
                row[x if width == 1 else -1 - x] = value
        values = list(row.values())
        if (
            id(tr) not in header
            and len(row) >= 3
            and UNUSABLE not in "".join(values)
            and re.search(r"\d", "".join(values[1:]))
        ):
            rows.append(row)
    return rows


def truth(xml: Path) -> tuple[list[str], list[list[Row]]]:
    source = re.sub(
        rb"&(?!amp;|lt;|gt;|quot;)\w+;",
        lambda m: html.unescape(m[0].decode()).encode("ascii", "xmlcharrefreplace"),
        xml.read_bytes(),
    )
    article = ET.fromstring(source)
    found = (
        s for p in paragraphs(next(article.iter("body"))) for s in SENTENCE_END.split(" ".join(text_of(p).split()))
    )
    sentences = list(dict.fromkeys(s for s in found if 60 <= len(s) <= 400 and UNUSABLE not in s))
    translated = {id(t) for sub in article.iter("sub-article") for t in sub.iter("table")}
    return sentences, [table_rows(t) for t in article.iter("table") if id(t) not in translated]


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
    pipe_rows = {}
    for line in lines:
        cells = (
            {i: v for i, c in enumerate(re.split(r"(?<!\\)\|", line)) if (v := squeezed(plain(c)))}
            if "|" in line
            else {}
        )
        pipe_rows[tuple(cells.values())] = list(cells)
    return {
        "sentences": [(s, worded(plain(s)) in words) for s in sentences],
        "numbers": [(s, numbered(plain(s)) in digits) for s in sentences if NUMERIC.search(s)],
        "rows": [(" | ".join(r.values()), squeezed("".join(r.values())) in flat) for t in tables for r in t],
        "columns": [
            (" | ".join(r.values()), ok) for t in tables for r, ok in zip(t, in_columns(t, pipe_rows), strict=True)
        ],
    }
