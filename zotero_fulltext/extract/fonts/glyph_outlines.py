"""Find the glyph that a page draws for a doubtful character, and read it by its name or its shape."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.fonts.glyph_shapes import Shape, read_shape
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

Said = str | int
"""The character that the PDF reports, or the font's own code if it reports none."""

_NAME_LENGTH = 24  # PyMuPDF cuts a span's font name short, to no less than this.


@dataclass
class Findings:
    """What is known of one document's fonts. Looking at a glyph means running its page again, so it is done once."""

    text_fonts: set[str] = field(default_factory=set)
    truthful: set[tuple[str, str]] = field(default_factory=set)
    untruthful_fonts: set[str] = field(default_factory=set)
    readings: dict[tuple[tuple[int, ...], str, Said], str | None] = field(default_factory=dict)


def findings_for(document: pymupdf.Document) -> Findings:
    """Kept on the document, to end with it: a document takes no weak reference."""
    findings: Findings = vars(document).setdefault("_font_findings", Findings())
    return findings


class DrawnGlyphs:
    """The glyphs of one page."""

    def __init__(self, page: pymupdf.Page, findings: Findings) -> None:
        self._page = page
        self._readings = findings.readings
        self._glyphs: dict[str, dict[Said, dict[tuple[int, int], mupdf.FzFont]]] = {}

    def read(self, font: str, said: Said) -> str | None:
        """None if there is no outline to go by: the font is not embedded, or is a bitmap font."""
        # Subsets of a font share its name but number their glyphs each in its own way.
        key = tuple(xref for xref, _, _, name, *_ in self._fonts if font in name) or (-self._page.number,), font, said
        if key not in self._readings:
            glyphs = self._glyphs_of(font)
            readings = {_read_glyph(face, glyph, said) for (_, glyph), face in glyphs.get(said, {}).items()}
            if said == ord(" ") and glyphs and not readings:
                readings = {" "}  # Nothing is drawn: MuPDF inferred this space, and flagged it like the code beside it.
            self._readings[key] = UNMAPPED_GLYPH if len(readings) > 1 else next(iter(readings), None)
        return self._readings[key]

    @cached_property
    def _fonts(self) -> list[tuple[Any, ...]]:
        return list(self._page.get_fonts())

    @cached_property
    def _texts(self) -> "_TextCollector":
        collector = _TextCollector()
        mupdf.fz_run_page_contents(self._page.this, collector, mupdf.FzMatrix(), mupdf.FzCookie())
        mupdf.fz_close_device(collector)
        return collector

    def _glyphs_of(self, font: str) -> dict[Said, dict[tuple[int, int], mupdf.FzFont]]:
        if font not in self._glyphs:
            found = self._glyphs[font] = {}
            for full_name, spans in self._texts.spans.items():
                name = full_name[7:] if full_name[6:7] == "+" else full_name
                if name == font or (len(font) >= _NAME_LENGTH and name.startswith(font)):
                    for span in map(mupdf.FzTextSpan, spans):
                        face = span.font()
                        for said, glyph in _items(span) if _has_own_outlines(face) else ():
                            found.setdefault(said, {})[face.m_internal_value(), glyph] = face
        return self._glyphs[font]


class _TextCollector(mupdf.FzDevice2):  # type: ignore[misc]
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
    return not mupdf.ll_fz_font_t3_procs(font.m_internal) and not font.m_internal.flags.ft_substitute


def _items(span: mupdf.FzTextSpan) -> list[tuple[Said, int]]:
    """Without ligatures, whose further letters follow as items with no glyph."""
    items = [span.items(i) for i in range(span.m_internal.len)]
    return [
        (item.cid if item.ucs == ord(UNMAPPED_GLYPH) else chr(item.ucs), item.gid)
        for item, following in zip(items, [*items[1:], None], strict=False)
        if item.gid > 0 and 0 <= item.ucs <= 0x10FFFF and (following is None or following.gid >= 0)
    ]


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
