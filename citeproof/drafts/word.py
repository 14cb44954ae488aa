"""Read a Word file as it would be with all its tracked changes accepted."""

from dataclasses import dataclass, field

from docx.oxml.ns import qn

from citeproof.drafts.blocks import FORMULA, Block, Cell, Content, Reading, Table, joined
from citeproof.drafts.field_codes import cited_works, is_bibliography
from citeproof.model.draft import Citation, WordText
from citeproof_shared.word.content import MOST_COLUMNS, NOTE_KINDS, text_of, within
from citeproof_shared.word.package import Element, WordPart, is_on, open_word, value
from citeproof_shared.word.styles import Styles, whole_number

_RUN = qn("w:r")
_PARAGRAPH = qn("w:p")
_TABLE = qn("w:tbl")
_NOT_SHOWN = ("w:rPr/w:vanish", "w:rPr/w:strike", "w:rPr/w:dstrike")
_FORMULA_PARTS = [qn(f"m:{name}") for name in ("f", "nary", "rad", "m", "eqArr")]


def read(data: bytes) -> Reading:
    """Return the text of a Word file, with its tables, text boxes, footnotes and endnotes."""
    file = open_word(data)
    styles = Styles(file)
    body = _PartReader(file.document, styles)
    reading = Reading(body.content(file.document.root))

    notes: dict[str, Block] = {}
    for kind, part in (("footnote", file.footnotes), ("endnote", file.endnotes)):
        if part:
            reader = _PartReader(part, styles)
            notes |= {f"{kind} {note.get(qn('w:id'))}": joined(reader.content(note)) for note in part.root}
    reading.footnotes = {label: notes[label] for label in body.note_labels if label in notes}
    if next(file.document.root.iter(qn("w:altChunk")), None) is not None:
        reading.warnings.append("Text that is embedded from another file was not read. Save the draft again in Word.")
    return reading


@dataclass
class _Field:
    """A field that has begun. Its code may be spread over many runs, and its text over many paragraphs."""

    block: Block
    start: int
    code: list[str] = field(default_factory=list)


class _PartReader:
    """Reads the paragraphs of one part in order."""

    def __init__(self, part: WordPart, styles: Styles) -> None:
        self._part = part
        self._styles = styles
        self._run_indices = {run: index for index, run in enumerate(part.root.iter(_RUN))}
        self._fields: list[_Field] = []
        self._text_boxes: list[Element] = []
        self.note_labels: list[str] = []

    def content(self, container: Element) -> Content:
        """Return the paragraphs and tables of a body, a cell, a note or a text box."""
        content: Content = []
        block = Block()
        for element in within(container, _PARAGRAPH, _TABLE):
            if element.tag == _TABLE:
                content += [block, self._table(element)]
                block = Block()
                continue
            self._inline(element, block)
            if is_on(element, "w:pPr/w:rPr/w:del") or is_on(element, "w:pPr/w:rPr/w:moveFrom"):
                continue  # Without its mark, a paragraph runs on into the next.
            block.label = self._styles.next_number(element)
            if block.kind != "reference":
                block.kind = self._styles.kind(element)
            if not self._styles.is_skipped(element):
                content.append(block)
            content += self._read_text_boxes()
            block = Block()
        return [*content, block, *self._read_text_boxes()]

    def _read_text_boxes(self) -> Content:
        boxes = self._text_boxes
        self._text_boxes = []
        return [part for box in boxes for part in self.content(box)]

    def _table(self, element: Element) -> Table:
        table = Table()
        for row in within(element, qn("w:tr")):
            if is_on(row, "w:trPr/w:del"):
                continue
            cells = [self._cell(cell) for cell in within(row, qn("w:tc")) if not is_on(cell, "w:tcPr/w:cellDel")]
            if skipped := whole_number(value(row, "w:trPr/w:gridBefore"), 0):
                cells.insert(0, Cell(Block(), min(skipped, MOST_COLUMNS)))
            table.rows.append(cells)
            if is_on(row, "w:trPr/w:tblHeader") and len(table.rows) == (table.header_rows or 0) + 1:
                table.header_rows = len(table.rows)
        if table.header_rows == len(table.rows):
            table.header_rows = None
        return table

    def _cell(self, element: Element) -> Cell:
        columns = whole_number(value(element, "w:tcPr/w:gridSpan"), 1)
        return Cell(joined(self.content(element)), min(max(columns, 1), MOST_COLUMNS))

    def _inline(self, parent: Element, block: Block) -> None:
        for element in within(parent, _RUN, qn("w:fldSimple"), qn("m:oMath"), qn("m:oMathPara")):
            if element.tag == _RUN:
                self._run(element, block)
            elif element.tag == qn("w:fldSimple"):
                self._fields.append(_Field(block, block.length, [element.get(qn("w:instr")) or ""]))
                self._inline(element, block)
                self._end_field(block)
            elif element.tag == qn("m:oMath"):
                _write_equation(element, block)

    def _run(self, run: Element, block: Block) -> None:
        is_shown = not any(is_on(run, path) for path in _NOT_SHOWN)
        for index, child in enumerate(run):
            if child.tag == qn("w:fldChar"):
                self._field_mark(child.get(qn("w:fldCharType")), block)
            elif child.tag == qn("w:instrText") and self._fields:
                self._fields[-1].code.append(child.text or "")
            elif not is_shown:
                continue
            elif child.tag in NOTE_KINDS:
                self.note_labels.append(f"{NOTE_KINDS[child.tag]} {child.get(qn('w:id'))}")
                block.mark_note(self.note_labels[-1])
            elif text := text_of(child):
                self._write(text, block, run, index)
            else:
                self._text_boxes += within(child, qn("w:txbxContent"))

    def _write(self, text: str, block: Block, run: Element, child_index: int) -> None:
        start = block.length
        block.write(text, is_raised=self._styles.is_raised(run))
        block.word_texts.append(WordText(start, block.length, self._part.name, self._run_indices[run], child_index))
        if self._fields and is_bibliography("".join(self._fields[0].code)):
            block.kind = "reference"

    def _field_mark(self, kind: str | None, block: Block) -> None:
        if kind == "begin":
            self._fields.append(_Field(block, block.length))
        elif kind == "end":
            self._end_field(block)

    def _end_field(self, block: Block) -> None:
        if not self._fields:
            return
        ended = self._fields.pop()
        if works := cited_works("".join(ended.code)):
            start = ended.start if ended.block is block else 0
            block.citations.append(Citation(start, block.length, works))


def _write_equation(equation: Element, block: Block) -> None:
    """Write a statistic that was typed as an equation, such as I² = 45%. A real formula is not prose."""
    if next(equation.iter(*_FORMULA_PARTS), None) is not None:
        block.write(FORMULA)
        return
    for text in within(equation, qn("m:t")):
        is_raised = next(text.iterancestors(qn("m:sup")), None) is not None
        block.write(text.text or "", is_raised=is_raised)
