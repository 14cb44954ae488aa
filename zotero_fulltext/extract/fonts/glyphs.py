"""Turn the characters that a PDF reports into the ones that it draws, or mark them as unknown."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import pymupdf

from zotero_fulltext.extract.fonts.glyph_outlines import DrawnGlyphs, findings_for
from zotero_fulltext.extract.fonts.symbol_tables import GLYPH_NAMES, SYMBOL_PRIVATE_USE, family_of
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff\ud800-\uf8ff\ufffe\uffff\U000f0000-\U0010ffff]")
_DIFFERENCES = re.compile(r"/Differences\s*\[(.*?)\]", re.DOTALL)
_ORIGINAL_CODE = re.compile(r"C(\d{1,3})")
# Page-layout programs leave their tab and indent marks in the text layer.
_LAYOUT_MARKS = dict.fromkeys("\t\n\r", " ") | dict.fromkeys("\x07\x08\u200b\ufeff", "")
# No symbol font spells a word or a number.
_PLAIN_TEXT = re.compile(r"[A-Za-z]{4}|\d\d\d|\d\.\d|^(?:f[fil]|ff[il]) ?$")
# A well-known family, the italic or bold of any family, or the part of one that holds its accented letters.
_TEXT_FAMILY = re.compile(
    r"(?!.*(?:Gre?e?k|Math|thItal|Sym|Pi|Exp|Orn))"
    r"(?:Times|Arial|Helvetica|Calibri|Minion|Myriad|.*(?:Ital(?:ic)?|Bold|[.-](?:I|It|B|BI)|\+01)$)"
)
# A font that claims one of these is believed until it is caught out, since looking costs another run of the page.
_LIKELY_SIGNS = frozenset("<>=+±×°©*%|()[]")
_LATIN = re.compile("[!-~\xa1-\xac\xae-\u024f€‰]")

symbol_family = cache(family_of)


class GlyphRepair:
    """Repairs the spans of one page."""

    def __init__(
        self, page: pymupdf.Page, lines: list[dict[str, Any]], read_without_codes: Callable[[], list[dict[str, Any]]]
    ) -> None:
        self._page = page
        self._lines = lines
        self._read_without_codes = read_without_codes
        self._names: dict[str, dict[int, str] | None] = {}
        self._findings = findings_for(page.parent)
        self.text_fonts = self._findings.text_fonts
        """The fonts whose printable characters need no repair."""

    def repair(self, text: str, font: str) -> str:
        """For text that has a Unicode value in the PDF, right or wrong."""
        family = symbol_family(font)
        if not family and _PLAIN_TEXT.search(text):
            self.text_fonts.add(font)
        if not family and self._sets_text(font):
            return _NOT_TEXT.sub(lambda match: self._character(match[0], font), text)
        return "".join([self._character(character, font) for character in text])

    def _character(self, said: str, font: str) -> str:
        family = symbol_family(font)
        if family and said in family.characters:
            return family.characters[said]
        if family and family.doubtful and family.doubtful.match(said):
            drawn = self._drawn.read(font, said)
            return drawn if drawn and drawn != said else UNMAPPED_GLYPH
        if _NOT_TEXT.match(said):
            if said in SYMBOL_PRIVATE_USE and "symbol" in font.lower():
                return SYMBOL_PRIVATE_USE[said]
            return _LAYOUT_MARKS[said] if said in _LAYOUT_MARKS else self._drawn.read(font, said) or UNMAPPED_GLYPH
        if not _LATIN.match(said) or (font, said) in self._findings.truthful or self._sets_text(font):
            return said
        if said in _LIKELY_SIGNS and font not in self._findings.untruthful_fonts:
            return said
        if (drawn := self._drawn.read(font, said) or said) == said:
            self._findings.truthful.add((font, said))
        else:
            self._findings.untruthful_fonts.add(font)
        return drawn

    def _sets_text(self, font: str) -> bool:
        return font in self.text_fonts or font not in self._symbol_fonts

    @cached_property
    def _symbol_fonts(self) -> set[str]:
        """The fonts of this page that set nothing but lone characters."""
        known = self.text_fonts
        spans = [span for line in self._lines for span in line["spans"] if span["font"] not in known]
        worded = {span["font"] for span in spans if _PLAIN_TEXT.search(span["text"])}
        worded.update(filter(_TEXT_FAMILY.match, {span["font"] for span in spans}))
        self.text_fonts.update(font for font in worded if not symbol_family(font))
        return {span["font"] for span in spans} - self.text_fonts

    @cached_property
    def _drawn(self) -> DrawnGlyphs:
        return DrawnGlyphs(self._page, self._findings)

    def decode(self, line: dict[str, Any], span: dict[str, Any]) -> str:
        """For a span in which the font's own codes stand in for characters that have no Unicode value."""
        text, font = span["text"], span["font"]
        strict = UNMAPPED_GLYPH * len(text)
        if max(text, default="") >= " ":
            # MuPDF also flags the sound characters that follow a code. Reading without codes tells them apart.
            before = line["spans"][: next(i for i, other in enumerate(line["spans"]) if other is span)]
            start = sum(len(other["text"]) for other in before)
            strict_line = self._strict_lines.get(line["spans"][0]["origin"], "")
            if len(strict_line) == sum(len(other["text"]) for other in line["spans"]):
                strict = strict_line[start : start + len(text)]
        return "".join(
            self.repair(c, font) if c == sound else self._from_code(ord(c), font)
            for c, sound in zip(text, strict, strict=True)
        )

    @cached_property
    def _strict_lines(self) -> dict[tuple[float, float], str]:
        spans = (line["spans"] for line in self._read_without_codes())
        return {line[0]["origin"]: "".join(span["text"] for span in line) for line in spans}

    def _from_code(self, code: int, font: str) -> str:
        named = self._from_name(code, font)
        return named if named != UNMAPPED_GLYPH else self._drawn.read(font, code) or UNMAPPED_GLYPH

    def _from_name(self, code: int, font: str) -> str:
        if font not in self._names:
            self._names[font] = self._glyph_names(font)
        names, family = self._names[font], symbol_family(font)
        if names is None:
            return UNMAPPED_GLYPH
        # A subset font renumbers its glyphs, but a name such as C24 keeps the code in the full font.
        original = _ORIGINAL_CODE.fullmatch(names.get(code, ""))
        if family and (original or not names):
            return family.characters.get(chr(int(original[1]) if original else code), UNMAPPED_GLYPH)
        return GLYPH_NAMES.get(names.get(code, ""), UNMAPPED_GLYPH)

    def _glyph_names(self, font: str) -> dict[int, str] | None:
        """Names by code, or None if the codes mean nothing. A code on which two subsets disagree has no name."""
        document = self._page.parent
        names: dict[int, str] = {}
        for xref, _, font_type, base_font, *_ in self._page.get_fonts():
            if not base_font.split("+", 1)[-1].startswith(font) and not base_font.startswith(font):
                continue
            if font_type == "Type0":
                return None
            kind, encoding = document.xref_get_key(xref, "Encoding")
            if kind == "xref":
                encoding = document.xref_object(int(encoding.split()[0]), compressed=True)
            listed = _DIFFERENCES.search(encoding)
            code = 0
            for number, name in re.findall(r"(\d+)|/([^\s/]+)", listed[1] if listed else ""):
                if number:
                    code = int(number)
                else:
                    names[code] = name if names.get(code, name) == name else ""
                    code += 1
        return names
