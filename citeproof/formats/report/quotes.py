"""Show a paper's converted text as the paper prints it: raised and lowered, struck out, and in rows."""

import re
from typing import NamedTuple

from markupsafe import Markup, escape

from citeproof.formats.blocks import Table
from citeproof.formats.figures.svg import showable
from citeproof.rules.quotes.match import Match
from citeproof.rules.tables.grid import grid_at
from citeproof.rules.tables.model import Piece
from citeproof.rules.tables.reading import table_at

_MARKUP = re.compile(
    r"""
    \\(?P<escaped>[|\#>`~*_])
    | (?P<rule> \s* (?:\|\ ?:?-{3,}:?\ ?){1,100} \|? | \s* :?-{3,}:? (?:\ ?\|\ ?:?-{3,}:?){1,100} \|? )  # |---|---|
    | (?P<line_break> <br\ ?/?> | \n(?=\|) )
    | (?P<bar> (?<!\S)\|(?!\S) )
    | <(?P<opens>su[bp])> | </(?P<closes>su[bp])>
    | ~~(?P<struck>\S(?:[^~]*\S)?)~~
    | (?<!\S)\*\*(?P<bold>\w[^*\n]*(?<=\S))\*\*     # The stars of `0.31**` stay.
    | (?P<heading> (?:^|(?<=\n))\#{2,6}\ )
    """,
    re.VERBOSE,
)
_CONTEXT_CHARACTERS = 400
_MOST_HEADER_ROWS = 3
"""In a table of words, every row looks like a row of headings."""
_BAR = Markup('<span class="bar" role="separator"></span>')


def as_printed(text: object) -> Markup:
    """Write converted text as HTML. All but its few marks is escaped, and every element is closed."""
    source = showable(str(text))
    pieces = []
    open_tags: list[str] = []
    copied = 0
    for mark in _MARKUP.finditer(source):
        pieces += [escape(source[copied : mark.start()]), _element(mark, open_tags)]
        copied = mark.end()
    pieces.append(escape(source[copied:]))
    pieces += [Markup("</{}>").format(tag) for tag in reversed(open_tags)]
    return Markup("").join(pieces)


def as_plain(text: str) -> str:
    """Write converted text where no element can stand. What is raised follows a caret, so that 10³ is not 103."""
    return as_printed(text.replace("<sup>", "^")).striptags()


def _element(mark: re.Match[str], open_tags: list[str]) -> Markup:
    if mark["escaped"]:
        return escape(mark["escaped"])
    if mark["line_break"]:
        return Markup(" <br>")
    if mark["bar"]:
        return _BAR
    if mark["struck"]:
        return Markup("<s>{}</s>").format(as_printed(mark["struck"]))
    if mark["bold"]:
        return as_printed(mark["bold"])
    if mark["opens"]:
        open_tags.append(mark["opens"])
        return Markup("<{}>").format(mark["opens"])
    if mark["closes"] and open_tags:
        return Markup("</{}>").format(open_tags.pop())
    return Markup("")


class TableExcerpt(NamedTuple):
    """The quoted rows of a table, with its caption and its header."""

    caption: str
    header: list[list[str]]
    rows: list[list[str]]

    @property
    def under_one_header(self) -> Table:
        """The same with one heading for each column."""
        width = max(map(len, self.header + self.rows))
        headings = [" ".join(cell for row in self.header for cell in row[at : at + 1]) for at in range(width)]
        return Table(list(map(as_plain, headings)), [row + [""] * (width - len(row)) for row in self.rows])


def table_excerpt(match: Match) -> TableExcerpt | None:
    """Return the rows that a quote lies in, if it starts or ends in a table that has a header."""
    for offset in (match.spans[0][0], match.spans[-1][1] - 1):
        table = table_at(match.text, offset)
        grid = grid_at(match.text, offset)
        if table is None or grid is None or not table.header:
            continue
        header = table.header if len(table.header) <= _MOST_HEADER_ROWS else table.header[:1]
        quoted = [row for row in grid.rows if row not in header and _is_quoted(row, match)]
        if quoted:
            caption = table.caption.text if table.caption else ""
            return TableExcerpt(caption, list(map(_texts, header)), list(map(_texts, quoted)))
    return None


def _is_quoted(row: list[Piece], match: Match) -> bool:
    return any(start < cell.span[1] and cell.span[0] < end for cell in row for start, end in match.spans)


def _texts(row: list[Piece]) -> list[str]:
    return [cell.text for cell in row]


class Surroundings(NamedTuple):
    """A quote as its source has it, between the words before it and after it."""

    before: str
    quoted: str
    after: str


def surroundings(match: Match) -> Surroundings:
    """Return a quote within its paragraph, or within as many of its whole words as are near."""
    text = match.text
    start, end = match.spans[0][0], match.spans[-1][1]
    before = text[max(start - _CONTEXT_CHARACTERS, 0) : start]
    if "\n\n" in before:
        before = before.rpartition("\n\n")[2]
    elif start > _CONTEXT_CHARACTERS:
        before = "… " + before.partition(" ")[2]
    after = text[end : end + _CONTEXT_CHARACTERS]
    if "\n\n" in after:
        after = after.partition("\n\n")[0]
    elif end + _CONTEXT_CHARACTERS < len(text):
        after = after.rpartition(" ")[0] + " …"
    return Surroundings(before, text[start:end], after)
