"""Write the pieces of a document as a Word file, through python-docx."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm
from docx.table import _Row
from docx.text.paragraph import Paragraph as WordParagraph

from citeproof.formats.figures.conversion import as_png, size_in_inches
from citeproof.formats.figures.svg import showable
from citeproof.formats.word import layout
from citeproof.formats.word.own_files import fingerprint
from citeproof.formats.word.pieces import (
    CaptionedFigure,
    CaptionedTable,
    Cell,
    Inline,
    Mention,
    Note,
    Paragraph,
    Raised,
)
from citeproof_shared.progress import announce

_LONGEST_PROPERTY = 255
_LONGEST_UNBROKEN_CELL = 400
"""A row with a longer text may run over a page's end. Word would cut off one that is taller than a page."""
_MOST_ROWS_KEPT_TOGETHER = 10
_HEADER_SHADE = "E7E6E6"
_WORD_2013 = "15"
"""With the template's older mode, Word opens the file in compatibility mode."""


def word_file(
    title: str, text: Sequence[Paragraph], tables: Sequence[CaptionedTable], figures: Sequence[CaptionedFigure]
) -> bytes:
    """Return a file with the text, then the tables on landscape pages, then the figures."""
    writer = _Writer(title, tables, figures)
    for paragraph in text:
        writer.add_paragraph(paragraph)
    if tables:
        writer.begin_chapter("Tables", layout.WIDE_PAGE)
    for table in tables:
        writer.add_table(table)
    if figures:
        announce("Drawing the figures")
        page, _ = layout.figure_page([picture.svg for picture in figures[0].pictures])
        writer.begin_chapter("Figures", page)
    for figure in figures:
        writer.add_figure(figure)
    return writer.content()


class _Writer:
    """A Word document, to which pieces are added in order."""

    def __init__(self, title: str, tables: Sequence[CaptionedTable], figures: Sequence[CaptionedFigure]) -> None:
        self._document = docx.Document()
        self._numbers = {table.key: ("Table", number) for number, table in enumerate(tables, 1)}
        self._numbers |= {figure.key: ("Figure", number) for number, figure in enumerate(figures, 1)}
        layout.set_styles(self._document)
        # python-docx looks a style up anew for each paragraph, which takes most of the time of a long table.
        self._style_ids = {style.name: style.style_id for style in self._document.styles}
        self._describe(title)

        self._page = layout.TEXT_PAGE
        (section,) = self._document.sections
        self._page.apply(section)
        (footer,) = section.footer.paragraphs
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        _add_field(footer, "PAGE", "1")

    def _describe(self, title: str) -> None:
        properties = self._document.core_properties
        properties.title = _writable(title)[:_LONGEST_PROPERTY]
        properties.author = properties.comments = ""
        properties.created = properties.modified = datetime.now(UTC)
        for setting in self._document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
            setting.set(qn("w:val"), _WORD_2013)

    def content(self) -> bytes:
        """Return the file."""
        self._document.core_properties.identifier = fingerprint(self._document.part.blob)
        output = io.BytesIO()
        self._document.save(output)
        return output.getvalue()

    def begin_chapter(self, name: str, page: layout.Page) -> None:
        """Begin a chapter on a new page of this kind."""
        self._begin_section(page)
        self.add_paragraph(Paragraph([name], "Heading 1"))

    def _begin_section(self, page: layout.Page) -> None:
        self._page = page
        page.apply(self._document.add_section())

    def add_paragraph(self, paragraph: Paragraph) -> None:
        """Add a heading, or running text."""
        self._fill(self._document.add_paragraph(), paragraph.parts, paragraph.style)

    def _fill(self, paragraph: WordParagraph, content: Cell, style: str) -> None:
        """Write the parts with a space between them. A footnote's mark follows its text at once."""
        paragraph._p.style = self._style_ids[style]
        for index, part in enumerate(filter(None, _parts(content))):
            if index and not isinstance(part, Raised):
                paragraph.add_run(" ")
            if isinstance(part, Mention):
                kind, number = self._numbers[part.key]
                _add_field(paragraph, f"REF {_bookmark(kind, number)} \\h \\* MERGEFORMAT", f"{kind} {number}")
                continue
            run = paragraph.add_run(_writable(_text(part)))
            if isinstance(part, Note):
                run.font.highlight_color = WD_COLOR_INDEX.YELLOW
            elif isinstance(part, Raised):
                run.font.superscript = True

    def _add_caption(self, key: str, content: Cell, part_name: str = "", *, is_first: bool = True) -> WordParagraph:
        """Add a caption whose number Word keeps in step, and which a cross-reference can name."""
        kind, number = self._numbers[key]
        caption = self._document.add_paragraph()
        if is_first:
            identity = str(list(self._numbers).index(key))
            caption._p.append(_element("bookmarkStart", id=identity, name=_bookmark(kind, number)))
            caption.add_run(f"{kind} ")
            _add_field(caption, f"SEQ {kind} \\* ARABIC", str(number))
            caption._p.append(_element("bookmarkEnd", id=identity))
        else:
            _add_field(caption, f"REF {_bookmark(kind, number)} \\h", f"{kind} {number}")
        caption.add_run(f"{part_name}. ")
        for run in caption.runs:
            run.bold = True
        self._fill(caption, content, "Caption")
        return caption

    def add_table(self, table: CaptionedTable) -> None:
        """Add a table whose header row is repeated on each page, with its caption above and its footnotes below."""
        self._add_caption(table.key, table.caption).paragraph_format.keep_with_next = True
        columns = [list(map(_cell_text, column)) for column in zip(table.header, *table.rows, strict=True)]
        grid = self._document.add_table(rows=0, cols=len(columns), style="Table Grid")
        grid.autofit = False
        for column, width in zip(grid.columns, layout.column_widths(columns, self._page.text_width), strict=True):
            column.width = Mm(width)

        header = grid.add_row()
        self._fill_row(header, table.header, "Table Heading")
        header._tr.get_or_add_trPr().append(_element("tblHeader"))
        for cell in header.cells:
            cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", color="auto", fill=_HEADER_SHADE))
        for cells in table.rows:
            self._fill_row(grid.add_row(), cells, "Table Text")
        # A header stays with its first row, and a short table on one page.
        for row in grid.rows if len(table.rows) <= _MOST_ROWS_KEPT_TOGETHER else [header]:
            for cell in row.cells:
                cell.paragraphs[0].paragraph_format.keep_with_next = True
        for footnote in table.footnotes:
            self._fill(self._document.add_paragraph(), footnote, "Table Note")

    def _fill_row(self, row: _Row, cells: Sequence[Cell], style: str) -> None:
        if all(len(_cell_text(content)) <= _LONGEST_UNBROKEN_CELL for content in cells):
            row._tr.get_or_add_trPr().append(_element("cantSplit"))
        for cell, content in zip(row.cells, cells, strict=True):
            self._fill(cell.paragraphs[0], content, style)

    def add_figure(self, figure: CaptionedFigure) -> None:
        """Add each picture of a figure, with the caption below it."""
        page, scale = layout.figure_page([picture.svg for picture in figure.pictures])
        if page != self._page:
            self._begin_section(page)
        count = len(figure.pictures)
        for number, picture in enumerate(figure.pictures, 1):
            holder = self._document.add_paragraph(style="Figure")
            holder.alignment = WD_ALIGN_PARAGRAPH.CENTER
            holder.paragraph_format.keep_with_next = True
            width, _ = size_in_inches(picture.svg)
            shape = holder.add_run().add_picture(io.BytesIO(as_png(picture.svg)), width=Inches(width * scale))
            shape._inline.docPr.set("descr", _writable(picture.alt_text))
            part_name = f", part {number} of {count}" if count > 1 else ""
            self._add_caption(figure.key, figure.caption, part_name, is_first=number == 1)


def _parts(content: Cell) -> Sequence[Inline]:
    return [content] if isinstance(content, str) else content


def _text(part: str | Note | Raised) -> str:
    if isinstance(part, Note):
        return f"[{part.text}]"
    return part if isinstance(part, str) else part.text


def _cell_text(content: Cell) -> str:
    return " ".join(_text(part) for part in _parts(content) if not isinstance(part, Mention))


def _writable(text: str) -> str:
    """Return a text that XML can hold, with one kind of line break."""
    return showable("\n".join(text.splitlines()))


def _bookmark(kind: str, number: int) -> str:
    return f"_Ref{kind}{number}"


def _element(tag: str, /, **attributes: str) -> Any:
    """Make an element for which python-docx has no method. lxml's types would let no other kind of element hold it."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _add_field(paragraph: WordParagraph, instruction: str, shown: str) -> None:
    """Add a field with its present value. Only CiteProof's own words may go into the instruction."""
    code = _element("instrText")
    code.text = instruction
    for element in (_element("fldChar", fldCharType="begin"), code, _element("fldChar", fldCharType="separate")):
        paragraph.add_run()._r.append(element)
    paragraph.add_run(shown)
    paragraph.add_run()._r.append(_element("fldChar", fldCharType="end"))
