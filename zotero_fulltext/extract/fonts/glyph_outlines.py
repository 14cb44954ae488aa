"""Find the glyph that a page draws for a suspect character, and read it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.fonts.glyph_readings import FontReader
from zotero_fulltext.extract.fonts.pdf_fonts import PdfFont, Said, fonts_of
from zotero_fulltext.extract.fonts.suspects import Suspects
from zotero_fulltext.extract.upright import UprightPage
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

Point = tuple[float, float]


@dataclass
class Findings:
    """What is known of one document's fonts, so that each glyph is looked at once."""

    text_fonts: set[str] = field(default_factory=set)
    """The fonts that set words, and so are no symbol fonts."""
    truthful: set[tuple[str, str]] = field(default_factory=set)
    """Released, and no longer filled: `readings` tells subsets of one name apart."""
    untruthful_fonts: set[str] = field(default_factory=set)
    """The fonts that were seen to draw another character than they report."""
    readings: dict[tuple[tuple[int, ...], str, Said], str | None] = field(default_factory=dict)
    """What is drawn, by the numbers of the font's objects, its name and the reported character."""
    fonts: dict[int, PdfFont | None] = field(default_factory=dict)
    """Each font by the number of its object, or None for one that is damaged."""
    readers: dict[PdfFont, FontReader] = field(default_factory=dict)
    """The reader of each font."""
    suspects: dict[PdfFont, Suspects] = field(default_factory=dict)
    """What has been checked of each font before its text is read."""


def findings_for(document: pymupdf.Document) -> Findings:
    """Return what is known of this document's fonts."""
    # It is kept on the document, to end with it: a document takes no weak reference.
    findings: Findings = vars(document).setdefault("_font_findings", Findings())
    return findings


def unload_fonts(document: pymupdf.Document) -> None:
    """Let go of the document's fonts, of which a book may have thousands. What was learnt of their glyphs stays."""
    for font in findings_for(document).readers:
        font.unload()


class DrawnGlyphs:
    """The glyphs of one page."""

    def __init__(self, page: pymupdf.Page, findings: Findings) -> None:
        self._page = page
        self._findings = findings

    @cached_property
    def readers(self) -> dict[str, list[FontReader]]:
        """The readers of the page's fonts by name. Subsets of a font share its name, but not its codes."""
        known = self._findings.readers
        readers: dict[str, list[FontReader]] = {}
        for font in fonts_of(self._page, self._findings.fonts):
            if font not in known:
                known[font] = FontReader(font)
                self._findings.suspects[font] = Suspects(known[font])
            readers.setdefault(font.name, []).append(known[font])
        return readers

    def read(self, font: str, said: Said) -> str | None:
        """Return the character that this font draws where it reports `said`.

        Return None if there is no shape to go by: the font is not embedded, or has no such glyph.
        """
        readers = self.readers.get(font, [])
        key = tuple(reader.font.number for reader in readers), font, said
        if key in self._findings.readings:
            return self._findings.readings[key]
        readings = {
            (reader, code): reader.read(code, said, self._findings.readers.values())
            for reader in readers
            if reader.font.has_shapes
            for code in reader.font.codes_for(said)
        }
        distinct = set(readings.values())
        if len(distinct) > 1:
            # Which of the glyphs is meant can differ from page to page.
            distinct = {drawn for (reader, code), drawn in readings.items() if self.places(reader, code)}
            return distinct.pop() if len(distinct) == 1 else UNMAPPED_GLYPH
        self._findings.readings[key] = distinct.pop() if distinct else None
        return self._findings.readings[key]

    def places(self, reader: FontReader, code: int) -> list[Point]:
        """Return where the glyph with this code starts, each time that the page draws it. This runs the page again."""
        return self._texts.places(reader.font.address()).get(code, [])

    @cached_property
    def _texts(self) -> "_TextCollector":
        collector = _TextCollector()
        UprightPage(self._page).run(collector)
        mupdf.fz_close_device(collector)
        return collector


class _TextCollector(mupdf.FzDevice2):  # type: ignore[misc]
    """A MuPDF device that keeps the text that a page paints."""

    def __init__(self) -> None:
        super().__init__()
        self.use_virtual_fill_text()
        self._spans: dict[int, list[tuple[mupdf.FzTextSpan, tuple[float, ...]]]] = {}
        self._places: dict[int, dict[int, list[Point]]] = {}
        self._owners: list[mupdf.FzText] = []

    def fill_text(self, _context: object, text: Any, matrix: mupdf.fz_matrix, *_paint: object) -> None:
        self._owners.append(mupdf.FzText(mupdf.ll_fz_keep_text(text)))  # A span lives only as long as its text.
        to_page = (matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f)
        span = text.head
        while span:
            self._spans.setdefault(int(span.font.this), []).append((mupdf.FzTextSpan(span), to_page))
            span = span.next

    def places(self, address: int) -> dict[int, list[Point]]:
        """Return where the glyphs of the font at this address start, by their codes."""
        if address not in self._places:
            places = self._places[address] = {}
            for span, to_page in self._spans.get(address, []):
                a, b, c, d, e, f = to_page
                for item in map(span.items, range(span.m_internal.len)):
                    x = item.x
                    y = item.y
                    places.setdefault(item.cid, []).append((a * x + c * y + e, b * x + d * y + f))
        return self._places[address]
