"""Word files, as they are shown with all tracked changes accepted. Comments, headers and footers are left out."""

import re

from docx.oxml.ns import qn

from citeproof_shared.errors import UserError
from citeproof_shared.word import content
from citeproof_shared.word.content import MOST_COLUMNS, NOTE_KINDS, within
from citeproof_shared.word.package import Element, find, is_on, open_word, value
from citeproof_shared.word.styles import Styles, whole_number
from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.files.blocks import Block, Cell, Inline, Paragraph, Reading, Script, Table, text_of
from zotero_fulltext.extract.files.colours import BLACK, WHITE, blends_in, from_hex
from zotero_fulltext.extract.files.formulas import write_word_formula
from zotero_fulltext.extract.files.opening import open_archive, refuse_locked_office_file

_Properties = dict[object, Element]

_RUN = qn("w:r")
_TABLE = qn("w:tbl")
_FORMULA = qn("m:oMath")
_TEXT_BOX = qn("w:txbxContent")
_PICTURES = (qn("w:object"), qn("w:drawing"), qn("w:pict"))
_SCRIPTS: dict[str, Script] = {"superscript": "sup", "subscript": "sub"}
_SMALLEST_TEXT_HALF_POINTS = 5
_LEAST_RISE_HALF_POINTS = 4
_MARKERS = {"black": BLACK, "white": WHITE}
_NO_FILL = ("", "AUTO", "FFFFFF")
# A short line without a full stop, that is no caption.
_MAY_BE_HEADING = re.compile(r"(?!(?:\w+ )?e?(?:table|fig))(?=.*[^\W\d]{3}).{3,100}(?<![.,;])", re.IGNORECASE)
_MAIN_HEADING_LEVEL = 2


def read(data: bytes) -> Reading:
    """Return the text of a Word file, with its tables, text boxes, footnotes and endnotes."""
    refuse_locked_office_file(data)
    open_archive(data)
    try:
        file = open_word(data)
    except UserError as error:
        raise UnreadablePdf("corrupt") from error
    reader = _Reader(Styles(file))
    reading = reader.reading
    reading.blocks = reader.blocks(file.document.root)
    # Many authors make their headings by hand.
    if not any(isinstance(block, Paragraph) and block.level > 1 for block in reading.blocks):
        reading.blocks = [reader.as_heading_if_bold(block) for block in reading.blocks]

    notes: dict[tuple[str, str | None], Element] = {}
    for kind, part in (("footnote", file.footnotes), ("endnote", file.endnotes)):
        if part:
            notes |= {(kind, note.get(qn("w:id"))): note for note in part.root}
    cited = [(number, notes[label]) for label, number in reader.note_numbers.items() if label in notes]
    if cited:
        reading.blocks.append(Paragraph("Notes", _MAIN_HEADING_LEVEL))
    for number, note in cited:
        reading.blocks.append(Paragraph(f"<sup>{number}</sup> {text_of(reader.blocks(note))}"))
    reading.is_damaged = next(file.document.root.iter(qn("w:altChunk")), None) is not None
    return reading


class _Reader:
    """Reads the paragraphs and tables of a file in order."""

    def __init__(self, styles: Styles) -> None:
        self.reading = Reading()
        self.note_numbers: dict[tuple[str, str | None], int] = {}
        self._styles = styles
        self._text_boxes: list[Element] = []
        self._bold_paragraphs: set[Paragraph] = set()
        self._is_all_bold = True

    def blocks(self, container: Element) -> list[Block]:
        """Return the paragraphs and tables of a body, a cell, a note or a text box."""
        blocks: list[Block] = []
        inline = Inline()
        for element in within(container, qn("w:p"), _TABLE):
            if element.tag == _TABLE:
                blocks += [Paragraph(inline.take()), self._table(element)]
                continue
            self._is_all_bold = True
            self._write_paragraph(element, inline)
            if is_on(element, "w:pPr/w:rPr/w:del") or is_on(element, "w:pPr/w:rPr/w:moveFrom"):
                continue  # Without its mark, a paragraph runs on into the next.
            paragraph = Paragraph(inline.take(), self._styles.heading_level(element))
            if self._is_all_bold:
                self._bold_paragraphs.add(paragraph)
            blocks.append(paragraph)
            boxes = self._text_boxes
            self._text_boxes = []
            blocks += [block for box in boxes for block in self.blocks(box)]
        return [*blocks, Paragraph(inline.take())]

    def as_heading_if_bold(self, block: Block) -> Block:
        """Return a short paragraph in bold as a heading, and any other block as it is."""
        if isinstance(block, Table) or block.level or block not in self._bold_paragraphs:
            return block
        return Paragraph(block.text, _MAIN_HEADING_LEVEL) if _MAY_BE_HEADING.fullmatch(block.text) else block

    def _write_paragraph(self, paragraph: Element, inline: Inline) -> None:
        for element in within(paragraph, _RUN, _FORMULA):
            if element.tag == _RUN:
                self._write_run(element, paragraph, inline)
            else:
                self.reading.has_math = True
                write_word_formula(element, inline)

    def _write_run(self, run: Element, paragraph: Element, inline: Inline) -> None:
        properties = self._styles.run_properties(run, paragraph)
        if self._is_hidden(properties, paragraph):
            self.reading.has_hidden_text |= any(content.text_of(child).strip() for child in run)
            if not _is_set(properties, "w:vanish"):
                inline.write(" ")  # Text that blends in or is tiny still takes up room.
            return
        is_struck = _is_set(properties, "w:strike") or _is_set(properties, "w:dstrike")
        is_symbols = _setting(properties, "w:rFonts", "w:ascii") == "Symbol"
        for child in run:
            if child.tag in NOTE_KINDS:
                label = (NOTE_KINDS[child.tag], child.get(qn("w:id")))
                inline.gap()
                inline.write(str(self.note_numbers.setdefault(label, len(self.note_numbers) + 1)), "sup")
            elif text := content.text_of(child):
                if is_symbols and child.tag == qn("w:t"):
                    text = content.in_symbol_font(text)
                inline.write(text, _script(properties), is_struck=is_struck)
                self._is_all_bold &= text.isspace() or _is_set(properties, "w:b")
            else:
                self._text_boxes += within(child, _TEXT_BOX)
                if child.tag in _PICTURES:
                    inline.gap()

    def _is_hidden(self, properties: _Properties, paragraph: Element) -> bool:
        size = whole_number(_setting(properties, "w:sz"), _SMALLEST_TEXT_HALF_POINTS)
        if _is_set(properties, "w:vanish") or size < _SMALLEST_TEXT_HALF_POINTS:
            return True
        colour = from_hex(_setting(properties, "w:color"))
        marker = _setting(properties, "w:highlight")
        if marker not in ("", "none"):
            # Automatic text turns white on dark shading, but stays black under a marker.
            return blends_in(colour or BLACK, _MARKERS.get(marker))
        shading = _setting(properties, "w:shd", "w:fill")
        if shading.upper() not in _NO_FILL:
            return blends_in(colour, from_hex(shading))
        return blends_in(colour, WHITE) and not self._may_have_background(paragraph)

    def _may_have_background(self, paragraph: Element) -> bool:
        """Return whether the paragraph, its cell, its table or its page is coloured, or it stands in a text box."""
        owners = self._styles.with_styles(paragraph, "w:pPr/w:pStyle")
        for ancestor in paragraph.iterancestors():
            if ancestor.tag == _TEXT_BOX or find(ancestor, "w:background") is not None:
                return True
            if ancestor.tag == _TABLE:
                owners += self._styles.with_styles(ancestor, "w:tblPr/w:tblStyle")[1:]
            owners += [*ancestor.iterfind(qn("w:tcPr")), *ancestor.iterfind(qn("w:tblPr"))]
        # The shading of another run colours only that run.
        holders = [holder for owner in owners for holder in owner.iter() if holder.tag != qn("w:rPr")]
        fills = [shading.get(qn("w:fill"), "") for holder in holders for shading in holder.iterfind(qn("w:shd"))]
        return any(fill.upper() not in _NO_FILL for fill in fills)

    def _table(self, element: Element) -> Table:
        rows: list[list[Cell]] = []
        header_rows = 0
        above: dict[int, tuple[list[Cell], int]] = {}
        """For each column, the row and the place in it of the cell that a merged cell would continue."""
        for row in within(element, qn("w:tr")):
            if is_on(row, "w:trPr/w:del"):
                continue
            column = min(whole_number(value(row, "w:trPr/w:gridBefore"), 0), MOST_COLUMNS)
            cells = [Cell("")] * column
            latest = {}
            for cell in within(row, qn("w:tc")):
                if is_on(cell, "w:tcPr/w:cellDel"):
                    continue
                width = min(max(whole_number(value(cell, "w:tcPr/w:gridSpan"), 1), 1), MOST_COLUMNS)
                if _continues(cell, "w:vMerge") and column in above:
                    owner, place = latest[column] = above[column]
                    owner[place] = owner[place]._replace(rows=owner[place].rows + 1)
                elif _continues(cell, "w:hMerge") and cells:
                    cells[-1] = cells[-1]._replace(columns=cells[-1].columns + width)
                else:
                    latest[column] = (cells, len(cells))
                    cells.append(Cell(text_of(self.blocks(cell)), width))
                column += width
            above = latest
            rows.append(cells)
            if is_on(row, "w:trPr/w:tblHeader") and header_rows == len(rows) - 1:
                header_rows += 1
        return Table(rows, header_rows if header_rows < len(rows) else 0)


def _continues(cell: Element, merge: str) -> bool:
    path = f"w:tcPr/{merge}"
    return find(cell, path) is not None and value(cell, path) != "restart"


def _setting(properties: _Properties, tag: str, attribute: str = "w:val") -> str:
    element = properties.get(qn(tag))
    return "" if element is None else element.get(qn(attribute), "")


def _is_set(properties: _Properties, tag: str) -> bool:
    return qn(tag) in properties and _setting(properties, tag) not in ("0", "false", "off")


def _script(properties: _Properties) -> Script:
    """Return whether a run is raised or lowered, as a superscript or by hand."""
    if whole_number(_setting(properties, "w:position"), 0) >= _LEAST_RISE_HALF_POINTS:
        return "sup"
    return _SCRIPTS.get(_setting(properties, "w:vertAlign"), "")
