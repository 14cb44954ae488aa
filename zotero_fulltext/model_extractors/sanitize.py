"""Turn a model's answer into Markdown of our kind, which can pass for nothing but text, headings and tables."""

import re
from html.parser import HTMLParser

_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
"""Any but the tab and the line feed, and the surrogates, which cannot be stored."""
_CODE_FENCE = re.compile(
    r"""
    ^[ \t]* `{3,} [ \t]* (?:[A-Za-z]+[ \t]*)? $\n?  # on a line of its own: ```latex
    | `{3,}                                         # within a line: ```$x=5$```
    """,
    re.MULTILINE | re.VERBOSE,
)
_HTML_TABLE = re.compile(r"<table\b.*?</table>", re.DOTALL | re.IGNORECASE)
_LITERAL_LESS_THAN = re.compile(
    r"""
    <(?!  # as in "<LOD" or "a<b", since what follows is neither
        /?(?:table|thead|tbody|tfoot|caption|colgroup|col|tr|td|th|sup|sub|br|p|div|ul|ol|li|span|math|strong|em|[abiu])
        (?:\s+[\w-]+\s*=[^<>]* | \s*/?)>  # a known tag, with attributes or without,
        | !--                             # nor a comment
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_IMAGE_ANCHOR_OR_COMMENT = re.compile(
    r"""
    !\[[^\]\n]*\] \([^)\n]*\)  # ![](a.jpeg)
    | </?span\b[^<>]*>         # <span id="page-1-0">
    | <!--.*?-->
    """,
    re.DOTALL | re.VERBOSE,
)
_LINK = re.compile(
    r"""
    \[ (?P<label> (?:\\.|[^\]\\\n])* ) \]  # [\[1\]]
    \( (?:\#|https?:) [^)\s]* \)           # (#page-3-0)
    """,
    re.VERBOSE,
)
_ESCAPED_BRACKET = re.compile(r"\\([\[\]()])")
_HEADING = re.compile(r"(?P<hashes>#{1,6})\s+(?P<title>.*)")
_HEADER_RULE = re.compile(
    r"""
    \|? (?:\s*:?-+:?\s*\|)+  # |:--|--:|
    (?:\s*:?-+:?\s*)?        # The last bar may be missing.
    """,
    re.VERBOSE,
)
_FORMULA = re.compile(r"\$(?!\s)[^$]+(?<!\s)\$(?!\d)")
"""Inline LaTeX such as `$|d|$`, but not what lies between the prices in `$5 to $6`."""
_BAR = re.compile(r"(?<!\\)\|")
_LAST_BAR = re.compile(r"(?<!\\)\|$")
_LINE_BREAK_TAG = re.compile(r"<br ?/?>")

_HIGHEST_HEADING_LEVEL = 2
"""Level 1 is for the paper's title alone."""
# A cell can claim to span any number of rows or columns, and each costs memory.
_WIDEST_SPAN = 50
_MOST_SPAN_DIGITS = 3


def sanitize_answer(answer: str, *, headings: bool) -> str:
    """Return the answer as paragraphs, pipe tables and headings. Without `headings`, a line like one stays text."""
    text = _CONTROL_CHARACTER.sub("\ufffd", answer.replace("\r\n", "\n"))
    text = _CODE_FENCE.sub("", text)
    text = _HTML_TABLE.sub(lambda table: f"\n\n{_html_table_to_pipes(table[0])}\n\n", text)
    text = _IMAGE_ANCHOR_OR_COMMENT.sub("", text)
    text = _LINK.sub(lambda link: _ESCAPED_BRACKET.sub(r"\1", link["label"]), text)
    # What is left of a comment or an image must not pass for one of our own marks or links.
    text = text.replace("<!--", "\\<!--").replace("![", "\\![")
    written = []
    for block in _split_blocks(text, headings):
        written.append(_write_table(block) if _is_table(block) else _write_prose(block))
    return "\n\n".join(written)


def _split_blocks(text: str, headings: bool) -> list[list[str]]:
    """Return the lines in blocks, which end at a blank line, at a heading, and where table rows begin or end."""
    blocks: list[list[str]] = [[]]
    for line in map(str.strip, text.split("\n")):
        heading = _HEADING.fullmatch(line)
        block = blocks[-1]
        changes_kind = bool(block) and line.startswith("|") != block[0].startswith("|")
        if not line or heading or changes_kind:
            blocks.append([])
        if heading and headings:
            blocks[-1].append(_write_heading(heading))
            blocks.append([])
        elif line:
            blocks[-1].append(_escape_start(line, "#"))
    return [block for block in blocks if block]


def _write_heading(heading: re.Match[str]) -> str:
    level = max(len(heading["hashes"]), _HIGHEST_HEADING_LEVEL)
    title = heading["title"].strip("* ")
    return f"{'#' * level} {title}"


def _escape_start(line: str, mark: str) -> str:
    return f"\\{line}" if line.startswith(mark) else line


def _is_table(lines: list[str]) -> bool:
    """Return whether a block is a table. A lone formula such as `|x - 1| = 3` is none."""
    if len(lines) < 2 or not lines[0].startswith("|"):
        return False
    return lines[0].endswith("|") or _HEADER_RULE.fullmatch(lines[1]) is not None


def _write_prose(lines: list[str]) -> str:
    return "\n".join(_escape_start(line, "|") for line in lines)


def _write_table(lines: list[str]) -> str:
    """Return a pipe table with one header rule, and rows that are all as wide as the widest."""
    # Only the second line can be the rule: further down, dashes are values.
    if _HEADER_RULE.fullmatch(lines[1]):
        lines = [lines[0], *lines[2:]]
    narrowest = min(len(_split_cells(line)) for line in lines)
    rows = [_split_row(line, narrowest) for line in lines]
    width = max(len(row) for row in rows)
    written = []
    for row in rows:
        padding = [""] * (width - len(row))
        written.append(f"| {' | '.join(row + padding)} |")
    written.insert(1, "|" + "---|" * width)
    return "\n".join(written)


def _split_row(line: str, narrowest: int) -> list[str]:
    """Return a row's cells. The bars of `$|d|$` part none, if without them the row is as wide as the narrowest."""
    with_whole_formulas = _FORMULA.sub(lambda formula: _BAR.sub(r"\\|", formula[0]), line)
    cells = _split_cells(with_whole_formulas)
    return cells if len(cells) == narrowest else _split_cells(line)


def _split_cells(line: str) -> list[str]:
    between_outer_bars = _LAST_BAR.sub("", line[1:])
    return [_single_spaced(_LINE_BREAK_TAG.sub(" ", cell)) for cell in _BAR.split(between_outer_bars)]


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _html_table_to_pipes(html: str) -> str:
    """Return the text outside the table's cells, such as its caption, and then its rows as a pipe table."""
    parser = _TableParser()
    parser.feed(_LITERAL_LESS_THAN.sub("&lt;", html))
    parser.close()
    rows = sorted({row for row, _ in parser.cells})
    last_column = max((column for _, column in parser.cells), default=0)
    lines = []
    for row in rows:
        cells = [parser.cell_text(row, column) for column in range(last_column + 1)]
        lines.append(f"|{'|'.join(cells)}|")
    if lines:
        lines.insert(1, "|---|")
    caption = _single_spaced("".join(parser.outside))
    return caption + "\n\n" + "\n".join(lines)


class _TableParser(HTMLParser):
    """Reads an HTML table's cells. One that spans several leaves the others empty, so every value keeps its column."""

    def __init__(self) -> None:
        super().__init__()
        self.cells: dict[tuple[int, int], list[str]] = {}
        """The pieces of each cell's text, by row and column."""
        self.outside: list[str] = []
        self._row = 0
        self._pieces = self.outside
        """Where text goes now: into the open cell, or outside."""

    def cell_text(self, row: int, column: int) -> str:
        """Return a cell's text, or a space if it has none."""
        text = "".join(self.cells.get((row, column), ()))
        return text if text else " "

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self._row += 1
        elif tag in ("td", "th"):
            self._open_cell(height=_span(attrs, "rowspan"), width=_span(attrs, "colspan"))
        elif tag in ("sup", "sub"):
            self._pieces.append(f"<{tag}>")
        elif tag in ("br", "p", "div", "li"):
            self._pieces.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("sup", "sub"):
            self._pieces.append(f"</{tag}>")
        elif tag in ("td", "th"):
            self._pieces = self.outside

    def handle_data(self, data: str) -> None:
        self._pieces.append(re.sub(r"\s+", " ", data).replace("|", "\\|"))

    def _open_cell(self, height: int, width: int) -> None:
        """Begin a cell in the row's first free column, and reserve the places that it spans."""
        first_column = 0
        while (self._row, first_column) in self.cells:
            first_column += 1
        for row in range(self._row, self._row + height):
            for column in range(first_column, first_column + width):
                self.cells.setdefault((row, column), [])
        self._pieces = self.cells[self._row, first_column]


def _span(attributes: list[tuple[str, str | None]], wanted: str) -> int:
    """Return how many rows or columns a cell spans, by the attribute `wanted`. It is at least one."""
    span = 1
    for name, value in attributes:
        if name == wanted and value and value.isdecimal():
            span = int(value[:_MOST_SPAN_DIGITS])
    return min(max(span, 1), _WIDEST_SPAN)
