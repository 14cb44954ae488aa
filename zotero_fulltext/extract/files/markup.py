"""Read the text that a tree of HTML shows. EPUB, JATS and Markdown are read by way of it too."""

import re
from collections.abc import Iterator

from zotero_fulltext.extract.files.blocks import Block, Cell, Inline, Paragraph, Reading, Table, text_of
from zotero_fulltext.extract.files.css import Look, Style, is_removed
from zotero_fulltext.extract.files.formulas import write_mathml
from zotero_fulltext.extract.files.opening import Element

_NOT_TEXT = frozenset(
    "title script style template noscript noembed noframes iframe object canvas video audio svg map "  # noqa: SIM905
    "select datalist textarea input rp rt nav".split()
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption "  # noqa: SIM905
    "figure footer form header hr legend li main ol p pre section summary table td th tr ul".split()
)
_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row", "table-cell")
_SIGN = re.compile(r"[^\w\s]|[α-ω]")
"""The alternative text of a picture that stands for one character, as old journals set their minus signs."""
_MOST_SPANNED = 1000
_LONGEST_CELL = 3000
"""In characters. A table with more in one cell lays out a page."""


class MarkupReader:
    """Adds the blocks of one tree to a reading."""

    def __init__(self, reading: Reading, styles: dict[Element, Style]) -> None:
        self._reading = reading
        self._styles = styles
        self._blocks = reading.blocks
        self._inline = Inline()

    def read(self, root: Element) -> None:
        """Read the whole tree."""
        self._element(root, Look())
        self._end_paragraph()

    def _look(self, element: Element, inherited: Look) -> Look | None:
        """Return how an element looks, or None if it shows no text."""
        if element.tag in _NOT_TEXT or element.get("role") == "navigation":
            return None
        style = self._styles.get(element, {})
        if is_removed(element, style):
            self._reading.has_hidden_text |= any(map(str.strip, element.itertext()))
            return None
        return inherited.within(element, style)

    def _element(self, element: Element, inherited: Look) -> None:
        look = self._look(element, inherited)
        tag = str(element.tag)
        display = self._styles.get(element, {}).get("display", "")
        if look is None:
            self._inline.gap()
        elif tag == "br":
            self._inline.write(" ")
        elif tag == "img":
            self._picture(element, look)
        elif tag in ("math", "mml:math"):
            self._formula(element, look)
        elif tag in _HEADINGS:
            self._end_paragraph()
            self._blocks.append(Paragraph(self._line(element, look), _HEADINGS[tag]))
        elif tag == "table" and not _lays_out_a_page(element):
            self._end_paragraph()
            self._table(element, look)
        elif tag in _BLOCKS or display in _BLOCK_DISPLAYS:
            self._end_paragraph()
            self._content(element, look, parts_children=display in ("flex", "grid"))
            self._end_paragraph()
        else:
            if display.startswith("inline-"):
                self._inline.gap()
            self._content(element, look, parts_children=display in ("inline-flex", "inline-grid"))

    def _content(self, element: Element, look: Look, *, parts_children: bool = False) -> None:
        self._write(element.text, look)
        for child in element:
            if parts_children:
                self._inline.write(" ")
            self._element(child, look)
            self._write(child.tail, look)

    def _write(self, text: str | None, look: Look) -> None:
        if not text:
            return
        if look.is_shown:
            self._inline.write(text, look.script, is_struck=look.is_struck)
        else:
            self._reading.has_hidden_text |= not text.isspace()
            self._inline.write(" ")

    def _picture(self, element: Element, look: Look) -> None:
        alternative = element.get("alt", "").strip()
        if _SIGN.fullmatch(alternative):
            self._write(alternative, look)
        else:
            self._inline.gap()

    def _formula(self, element: Element, look: Look) -> None:
        if look.is_shown:
            self._reading.has_math = True
            self._inline.gap()
            write_mathml(element, self._inline, look.script)
            self._inline.gap()

    def _end_paragraph(self) -> None:
        if text := self._inline.take():
            self._blocks.append(Paragraph(text))

    def _line(self, element: Element, look: Look) -> str:
        """Return all that an element holds as one line."""
        outer = self._blocks
        inner: list[Block] = []
        self._blocks = inner
        self._content(element, look)
        self._end_paragraph()
        self._blocks = outer
        return text_of(inner)

    def _table(self, table: Element, look: Look) -> None:
        for caption in table.iterfind("caption"):
            self._element(caption, look)
        rows = []
        header_rows = 0
        for row, row_look in self._shown(table, look, ("tr",)):
            cells = list(self._shown(row, row_look, ("td", "th")))
            rows.append([self._cell(cell, cell_look) for cell, cell_look in cells])
            is_header = any(cell.tag == "th" for cell, _ in cells[1:]) or _is_in(row, "thead")
            if is_header and header_rows == len(rows) - 1:
                header_rows += 1
        self._blocks.append(Table(rows, header_rows))

    def _shown(self, parent: Element, look: Look, tags: tuple[str, ...]) -> Iterator[tuple[Element, Look]]:
        """Yield the nearest descendants with these tags that are shown. A table's foot comes last."""
        for child in sorted(parent, key=lambda child: child.tag == "tfoot"):
            child_look = self._look(child, look)
            if child_look and child.tag in tags:
                yield child, child_look
            elif child_look:
                yield from self._shown(child, child_look, tags)

    def _cell(self, cell: Element, look: Look) -> Cell:
        rows = _MOST_SPANNED if cell.get("rowspan") == "0" else _span(cell.get("rowspan", ""))
        return Cell(self._line(cell, look), _span(cell.get("colspan", "")), rows)


def _is_in(row: Element, tag: str) -> bool:
    parent = row.getparent()
    return parent is not None and parent.tag == tag


def _span(written: str) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", written)
    return min(max(int(digits[1]), 1), _MOST_SPANNED) if digits else 1


def _lays_out_a_page(table: Element) -> bool:
    """Return whether a table only arranges other things, which are then read one after another."""
    if table.get("role") == "presentation" or table.find(".//tr") is None:
        return True
    if table.find("thead") is not None:
        return False
    if next(table.iterdescendants("table", "h1", "h2", "h3"), None) is not None:
        return True
    return any(sum(map(len, cell.itertext())) > _LONGEST_CELL for cell in table.iter("td"))
