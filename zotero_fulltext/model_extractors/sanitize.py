"""A model's answer as Markdown of our kind, which can pass for nothing but text, headings and tables."""

import re
from html.parser import HTMLParser

_FENCE = re.compile(r"^[ \t]*`{3,}[ \t]*(?:[A-Za-z]+[ \t]*)?$\n?|`{3,}", re.MULTILINE)
_LESS_THAN = re.compile(
    r"<(?!/?(?:table|thead|tbody|tfoot|caption|colgroup|col|tr|td|th|sup|sub|br|p|div|ul|ol|li|span|math|strong|em|[abiu])"
    r"(?:\s+[\w-]+\s*=[^<>]*|\s*/?)>|!--)",
    re.IGNORECASE,
)
_FORMULA = re.compile(r"\$(?!\s)[^$]+(?<!\s)\$(?!\d)")
_BAR = re.compile(r"(?<!\\)\|")
_HTML_TABLE = re.compile(r"<table\b.*?</table>", re.DOTALL | re.IGNORECASE)
_PICTURE_OR_ANCHOR = re.compile(r"!\[[^\]\n]*\]\([^)\n]*\)|</?span\b[^<>]*>|<!--.*?-->", re.DOTALL)
_LINK = re.compile(r"\[((?:\\.|[^\]\\\n])*)\]\((?:#|https?:)[^)\s]*\)")
_RULE = re.compile(r"\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?\s*)?")
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_WIDEST_SPAN = 50


def tidied(answer: str, *, headings: bool) -> str:
    """Without `headings`, a line that looks like one stays text. Level 1 is for the paper's title alone."""
    text = _CONTROL.sub("\ufffd", answer.replace("\r\n", "\n"))
    text = _HTML_TABLE.sub(lambda table: f"\n\n{_pipe_table(table[0])}\n\n", _FENCE.sub("", text))
    text = _LINK.sub(lambda link: re.sub(r"\\([\[\]()])", r"\1", link[1]), _PICTURE_OR_ANCHOR.sub("", text))
    blocks: list[list[str]] = [[]]
    for line in map(str.strip, text.replace("<!--", "\\<!--").replace("![", "\\![").split("\n")):
        heading = _HEADING.fullmatch(line)
        if blocks[-1] and (not line or heading or line.startswith("|") != blocks[-1][0].startswith("|")):
            blocks.append([])
        if heading and headings:
            blocks[-1:] = [[f"{'#' * max(len(heading[1]), 2)} {heading[2].strip('* ')}"], []]
        elif line:
            blocks[-1].append("\\" * line.startswith("#") + line)
    return "\n\n".join(_table(block) if _is_table(block) else _prose(block) for block in blocks if block)


def _is_table(lines: list[str]) -> bool:
    """`|x - 1| = 3` is none."""
    return lines[0].startswith("|") and len(lines) > 1 and bool(_RULE.fullmatch(lines[1]) or lines[0].endswith("|"))


def _prose(lines: list[str]) -> str:
    return "\n".join("\\" * line.startswith("|") + line for line in lines)


def _table(lines: list[str]) -> str:
    """Only its second line can be the rule: further down, dashes are values."""
    lines = [line for number, line in enumerate(lines) if number != 1 or not _RULE.fullmatch(line)]
    # The bars of `$|d|$` part no cells, if the row is as wide as the narrowest without them.
    usual = min(len(_cells(line)) for line in lines)
    mended = (_FORMULA.sub(lambda formula: _BAR.sub(r"\\|", formula[0]), line) for line in lines)
    rows = [own if len(own := _cells(new)) == usual else _cells(old) for old, new in zip(lines, mended, strict=True)]
    width = max(map(len, rows))
    written = [f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows]
    return "\n".join([written[0], "|" + "---|" * width, *written[1:]])


def _cells(line: str) -> list[str]:
    cells = _BAR.split(re.sub(r"(?<!\\)\|$", "", line[1:]))
    return [" ".join(re.sub(r"<br ?/?>", " ", cell).split()) for cell in cells]


def _pipe_table(html: str) -> str:
    grid = _Grid()
    grid.feed(_LESS_THAN.sub("&lt;", html))
    grid.close()
    rows = sorted({row for row, _ in grid.cells})
    columns = range(max((column for _, column in grid.cells), default=0) + 1)
    lines = ["|" + "|".join("".join(grid.cells.get((row, c), ())) or " " for c in columns) + "|" for row in rows]
    return "\n\n".join(
        [" ".join("".join(grid.outside).split()), "\n".join([*lines[:1], "|---|", *lines[1:]] if lines else [])]
    )


class _Grid(HTMLParser):
    """A cell that spans several leaves the others empty, so that every value stays in its column."""

    def __init__(self) -> None:
        super().__init__()
        self.cells: dict[tuple[int, int], list[str]] = {}
        self.outside: list[str] = []
        self._row, self._open = 0, self.outside

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self._row += 1
        elif tag in ("td", "th"):
            spans = {name: int(value[:3]) for name, value in attrs if value and value.isdecimal()}
            height, width = (min(spans.get(name) or 1, _WIDEST_SPAN) for name in ("rowspan", "colspan"))
            column = next(c for c in range(len(self.cells) + 1) if (self._row, c) not in self.cells)
            for place in ((self._row + r, column + c) for r in range(height) for c in range(width)):
                self.cells.setdefault(place, [])
            self._open = self.cells[self._row, column]
        else:
            self._open.append(f"<{tag}>" if tag in ("sup", "sub") else " " * (tag in ("br", "p", "div", "li")))

    def handle_endtag(self, tag: str) -> None:
        self._open.append(f"</{tag}>" * (tag in ("sup", "sub")))
        self._open = self.outside if tag in ("td", "th") else self._open

    def handle_data(self, data: str) -> None:
        self._open.append(re.sub(r"\s+", " ", data).replace("|", "\\|"))
