"""The pages and styles of the Word document, and the sizes of what stands on them. Lengths are in millimetres."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from docx.document import Document
from docx.enum.section import WD_ORIENTATION
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml.ns import qn
from docx.section import Section
from docx.shared import Mm, Pt, RGBColor

from citeproof.formats.figures.conversion import size_in_inches
from citeproof.formats.figures.svg import text_width

_FONT = "Arial"
_MM_IN_AN_INCH = 25.4
_MM_IN_A_POINT = _MM_IN_AN_INCH / 72
_TABLE_POINTS = 9
_ROOM_FOR_A_CAPTION = 40
"""This much height is kept free for a caption, and for the heading above the first figure."""
_LEAST_UPRIGHT_SCALE = 0.6
"""A figure that is shrunk further has text of under 6 points, and goes on a landscape page if it is larger there."""
_CELL_PADDING = 6
"""Both margins of a cell, and a little for bold letters."""
_WIDEST_WHOLE_WORD = 40
"""A column makes room for a word up to this width. Word breaks a longer one."""


class Page(NamedTuple):
    """The size of a page, and its margin on every side."""

    width: int
    height: int
    margin: int

    @property
    def text_width(self) -> int:
        """The room between the margins."""
        return self.width - 2 * self.margin

    def apply(self, section: Section) -> None:
        """Give a section such pages."""
        section.orientation = WD_ORIENTATION.LANDSCAPE if self.width > self.height else WD_ORIENTATION.PORTRAIT
        section.page_width = Mm(self.width)
        section.page_height = Mm(self.height)
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(self.margin)
        section.footer_distance = Mm(self.margin / 2)


TEXT_PAGE = Page(210, 297, 25)
FIGURE_PAGE = Page(210, 297, 15)
WIDE_PAGE = Page(297, 210, 15)


class _Look(NamedTuple):
    """A paragraph style. Its lengths are in points."""

    size: float
    space_before: int
    space_after: int
    is_bold: bool = False


_LOOKS = {
    "Normal": _Look(10.5, 0, 0),
    "Body Text": _Look(10.5, 0, 8),
    "List Bullet": _Look(10.5, 0, 8),
    "Title": _Look(18, 0, 12, is_bold=True),
    "Heading 1": _Look(14, 16, 6, is_bold=True),
    "Heading 2": _Look(11.5, 12, 4, is_bold=True),
    "Caption": _Look(10, 14, 6),
    "Figure": _Look(10, 14, 0),
    "Table Text": _Look(_TABLE_POINTS, 2, 2),
    "Table Heading": _Look(_TABLE_POINTS, 2, 2, is_bold=True),
    "Table Note": _Look(8.5, 3, 0),
}


def set_styles(document: Document) -> None:
    """Make the styles plain and black, as journals ask."""
    styles = document.styles
    for name, look in _LOOKS.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # The template's theme fonts would win over a named one, and its title has a blue rule.
        for element in style.element.xpath("w:rPr/w:rFonts | w:pPr/w:pBdr"):
            element.getparent().remove(element)
        style.font.name = _FONT
        style.font.size = Pt(look.size)
        style.font.bold = look.is_bold
        style.font.color.rgb = RGBColor(0, 0, 0)
        style.paragraph_format.space_before = Pt(look.space_before)
        style.paragraph_format.space_after = Pt(look.space_after)
        style.paragraph_format.line_spacing = 1.15 if name in ("Body Text", "List Bullet") else 1
    for language in styles.element.xpath("w:docDefaults//w:lang"):
        language.set(qn("w:val"), "en-GB")


def figure_page(svgs: Sequence[str]) -> tuple[Page, float]:
    """Return the page for the parts of one figure, and the one scale at which they all fit it."""
    upright = min(_scale(svg, FIGURE_PAGE) for svg in svgs)
    sideways = min(_scale(svg, WIDE_PAGE) for svg in svgs)
    if upright < min(sideways, _LEAST_UPRIGHT_SCALE):
        return WIDE_PAGE, sideways
    return FIGURE_PAGE, upright


def _scale(svg: str, page: Page) -> float:
    width, height = (inches * _MM_IN_AN_INCH for inches in size_in_inches(svg))
    room = page.height - 2 * page.margin - _ROOM_FOR_A_CAPTION
    return min(1, page.text_width / width, room / height)


def column_widths(columns: Sequence[Sequence[str]], room: float) -> list[float]:
    """Share the room among columns of these texts. Each gets that of its longest word, and the wordier get more."""
    least = [_least_width(column) for column in columns]
    spare = room - sum(least)
    if spare <= 0:
        return [width * room / sum(least) for width in least]
    needs = [math.sqrt(sum(map(len, column))) * math.sqrt(max(map(len, column))) for column in columns]
    return [width + spare * need / sum(needs) for width, need in zip(least, needs, strict=True)]


def _least_width(column: Sequence[str]) -> float:
    longest = max((word for text in column for word in text.split()), key=len, default="")
    return min(text_width(longest, _TABLE_POINTS * _MM_IN_A_POINT), _WIDEST_WHOLE_WORD) + _CELL_PADDING
