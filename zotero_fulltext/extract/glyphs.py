"""Turn the characters that a PDF reports into the ones that it draws, or mark them as unknown."""

import re
from functools import cache

import pymupdf

from zotero_fulltext.conversions import UNMAPPED_GLYPH
from zotero_fulltext.extract.symbol_fonts import GLYPH_NAMES, SYMBOL_PRIVATE_USE, family_of

NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\uf8ff\ufffe\uffff]")
_DIFFERENCES = re.compile(r"/Differences\s*\[(.*?)\]", re.DOTALL)
_ORIGINAL_CODE = re.compile(r"C(\d{1,3})")
# Page-layout programs leave their tab and indent marks in the text layer.
_LAYOUT_MARKS = dict.fromkeys("\t\n\r", " ") | dict.fromkeys("\x07\x08", "")

symbol_family = cache(family_of)


class GlyphRepair:
    """Repairs the spans of one page."""

    def __init__(self, page: pymupdf.Page) -> None:
        self._page = page
        self._names: dict[str, dict[int, str]] = {}

    def repair(self, text: str, font: str, *, is_code: bool) -> str:
        """`is_code` says that the PDF gave no Unicode, so that `text` holds the font's own character codes."""
        if is_code:
            return "".join(self._from_code(ord(c), font) for c in text)
        if family := symbol_family(font):
            text = "".join(
                family.characters.get(c) or (UNMAPPED_GLYPH if family.doubtful and family.doubtful.match(c) else c)
                for c in text
            )
        known = _LAYOUT_MARKS | SYMBOL_PRIVATE_USE if "symbol" in font.lower() else _LAYOUT_MARKS
        return NOT_TEXT.sub(lambda match: known.get(match[0], UNMAPPED_GLYPH), text)

    def _from_code(self, code: int, font: str) -> str:
        if font not in self._names:
            self._names[font] = self._glyph_names(font)
        name = self._names[font].get(code)
        if name is None:
            return UNMAPPED_GLYPH
        # A subset font renumbers its glyphs, but a name such as C24 keeps the code in the full font.
        original, family = _ORIGINAL_CODE.fullmatch(name), symbol_family(font)
        if original and family:
            return family.characters.get(chr(int(original[1])), UNMAPPED_GLYPH)
        return GLYPH_NAMES.get(name, UNMAPPED_GLYPH)

    def _glyph_names(self, font: str) -> dict[int, str]:
        """Names by code. Where two subsets of the font on this page disagree, the code has no name."""
        document = self._page.parent
        names: dict[int, str] = {}
        for xref, _, _, base_font, *_ in self._page.get_fonts():
            if not base_font.split("+", 1)[-1].startswith(font) and not base_font.startswith(font):
                continue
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
