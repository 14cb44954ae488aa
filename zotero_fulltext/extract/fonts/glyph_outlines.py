"""Find the glyph that a page draws for a suspect character, and read it by its shape."""

import re
import sys
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Any

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.fonts.glyph_shapes import Shape, read_shape
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

Said = str | int
"""The character that the PDF reports, or the font's own code if it reports none."""

_Glyphs = dict[Said, dict[tuple[int, int], mupdf.FzFont]]
"""The glyphs drawn for each reported character: by the font's address and the glyph's number, the font itself."""

_NAME_LENGTH = 24  # PyMuPDF cuts a span's font name short, to no less than this.
_SUBSET_PREFIX = re.compile(r"^.{6}\+", re.DOTALL)  # Such as `ABCDEF+`.


@dataclass
class Findings:
    """What is known of one document's fonts. Looking at a glyph means running its page again, so it is done once."""

    text_fonts: set[str] = field(default_factory=set)
    """The fonts that set words, and so are no symbol fonts."""
    truthful: set[tuple[str, str]] = field(default_factory=set)
    """Each font and character that was seen to be drawn as it is reported."""
    untruthful_fonts: set[str] = field(default_factory=set)
    """The fonts that were seen to draw another character than they report."""
    readings: dict[tuple[tuple[int, ...], str, Said], str | None] = field(default_factory=dict)
    """What is drawn, by the numbers of the font's objects, its name and the reported character."""


def findings_for(document: pymupdf.Document) -> Findings:
    """Return what is known of this document's fonts."""
    # It is kept on the document, to end with it: a document takes no weak reference.
    findings: Findings = vars(document).setdefault("_font_findings", Findings())
    return findings


class DrawnGlyphs:
    """The glyphs of one page."""

    def __init__(self, page: pymupdf.Page, findings: Findings) -> None:
        self._page = page
        self._readings = findings.readings
        self._glyphs: dict[str, _Glyphs] = {}

    def read(self, font: str, said: Said) -> str | None:
        """Return the character that this font draws where it reports `said`.

        Return None if there is no outline to go by: the font is not embedded, or is a bitmap font.
        """
        # Subsets of a font share its name but number their glyphs each in its own way.
        subsets = tuple(xref for xref, name in self._font_names if font in name)
        if not subsets:
            subsets = (-self._page.number,)  # The reading then holds for this page alone.
        key = subsets, font, said
        if key not in self._readings:
            self._readings[key] = self._read_outlines(font, said)
        return self._readings[key]

    def _read_outlines(self, font: str, said: Said) -> str | None:
        if font not in self._glyphs:
            self._glyphs[font] = self._find_glyphs(font)
        glyphs = self._glyphs[font]
        drawn = glyphs.get(said, {})
        readings = {_read_glyph(face, glyph, said) for (_, glyph), face in drawn.items()}
        if len(readings) > 1:
            return UNMAPPED_GLYPH
        if readings:
            return readings.pop()
        if said == ord(" ") and glyphs:
            return " "  # Nothing is drawn: MuPDF inferred this space, and flagged it like the code beside it.
        return None

    @cached_property
    def _font_names(self) -> list[tuple[int, str]]:
        """The object number and the name of each of the page's fonts."""
        return [(xref, name) for xref, _, _, name, *_ in self._page.get_fonts()]

    @cached_property
    def _texts(self) -> "_TextCollector":
        collector = _TextCollector()
        mupdf.fz_run_page_contents(self._page.this, collector, mupdf.FzMatrix(), mupdf.FzCookie())
        mupdf.fz_close_device(collector)
        return collector

    def _find_glyphs(self, font: str) -> _Glyphs:
        glyphs: _Glyphs = {}
        for full_name, spans in self._texts.spans.items():
            if not _is_name_of(font, full_name):
                continue
            for span in map(mupdf.FzTextSpan, spans):
                face = span.font()
                if not _has_own_outlines(face):
                    continue
                for said, glyph in _reported_glyphs(span):
                    drawn = glyphs.setdefault(said, {})
                    drawn[face.m_internal_value(), glyph] = face
        return glyphs


def _is_name_of(font: str, full_name: str) -> bool:
    """Return whether `font` is what PyMuPDF calls the font with this full name."""
    name = _SUBSET_PREFIX.sub("", full_name)
    if len(font) >= _NAME_LENGTH:
        return name.startswith(font)
    return name == font


class _TextCollector(mupdf.FzDevice2):  # type: ignore[misc]
    """A MuPDF device that keeps the spans of text that a page paints, by the full name of their font."""

    def __init__(self) -> None:
        super().__init__()
        self.use_virtual_fill_text()
        self.spans: dict[str, list[Any]] = {}
        self._owners: list[mupdf.FzText] = []

    def fill_text(self, _context: object, text: Any, *_paint: object) -> None:
        self._owners.append(mupdf.FzText(mupdf.ll_fz_keep_text(text)))  # A span lives only as long as its text.
        span = text.head
        while span:
            self.spans.setdefault(mupdf.ll_fz_font_name(span.font), []).append(span)
            span = span.next


def _has_own_outlines(font: mupdf.FzFont) -> bool:
    """Return whether the font is neither a Type 3 font nor a stand-in for one that is not embedded."""
    return not mupdf.ll_fz_font_t3_procs(font.m_internal) and not font.m_internal.flags.ft_substitute


def _reported_glyphs(span: mupdf.FzTextSpan) -> list[tuple[Said, int]]:
    """Return what is reported for each glyph of the span, and the glyph's number. Ligatures are left out."""
    items = [span.items(i) for i in range(span.m_internal.len)]
    glyphs: list[tuple[Said, int]] = []
    for item, following in zip_longest(items, items[1:]):
        if item.gid <= 0 or not 0 <= item.ucs <= sys.maxunicode:
            continue
        if following is not None and following.gid < 0:
            continue  # The further letters of a ligature follow it as items with no glyph.
        if item.ucs == ord(UNMAPPED_GLYPH):
            glyphs.append((item.cid, item.gid))
        else:
            glyphs.append((chr(item.ucs), item.gid))
    return glyphs


def _read_glyph(font: mupdf.FzFont, glyph: int, said: Said) -> str:
    claim = said if isinstance(said, str) and said.isprintable() else None
    try:
        has_outline = bool(mupdf.fz_outline_glyph(font, glyph, mupdf.FzMatrix()).m_internal)
    except mupdf.FzErrorBase:
        has_outline = False
    # A glyph that cannot be loaded must not pass for a blank one.
    if not has_outline:
        return claim or UNMAPPED_GLYPH
    return read_shape(Shape.of(font, glyph), claim)
