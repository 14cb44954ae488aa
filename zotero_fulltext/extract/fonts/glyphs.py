"""Turn the characters that a PDF reports into the ones that it draws, or mark them as unknown."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import takewhile

import pymupdf

from zotero_fulltext.extract.fonts.glyph_outlines import DrawnGlyphs, findings_for
from zotero_fulltext.extract.fonts.symbol_tables import GLYPH_NAMES, SYMBOL_PRIVATE_USE, family_of
from zotero_fulltext.extract.spans import Span, SpanLine
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff\ud800-\uf8ff\ufffe\uffff\U000f0000-\U0010ffff]")
_DIFFERENCES = re.compile(r"/Differences\s*\[(.*?)\]", re.DOTALL)
_CODE_OR_NAME = re.compile(r"(\d+)|/([^\s/]+)")
_ORIGINAL_CODE = re.compile(r"C(\d{1,3})")
# Page-layout programs leave their tab and indent marks in the text layer.
_LAYOUT_MARKS = dict.fromkeys("\t\n\r", " ") | dict.fromkeys("\x07\x08\u200b\ufeff", "")
# No symbol font spells a word or a number.
_PLAIN_TEXT = re.compile(r"[A-Za-z]{4}|\d\d\d|\d\.\d|^(?:f[fil]|ff[il]) ?$")
# Such as `TimesNewRoman`, `Galliard-Bold` or `AdvOT863180fb+01`.
_TEXT_FAMILY = re.compile(
    r"""
    (?! .* (?:Gre?e?k|Math|thItal|Sym|Pi|Exp|Orn) )
    (?: Times | Arial | Helvetica | Calibri | Minion | Myriad  # A well-known family,
      | .* (?: Ital(?:ic)? | Bold | [.-](?:I|It|B|BI)          # the italic or bold of any family,
             | \+01                                            # or the part of one that holds its accented letters.
           ) $
    )
    """,
    re.VERBOSE,
)
# A font that claims one of these is believed until it is caught out, since looking costs another run of the page.
_LIKELY_SIGNS = frozenset("<>=+±×°©*%|()[]")
_LATIN = re.compile("[!-~\xa1-\xac\xae-\u024f€‰]")

symbol_family = cache(family_of)


class GlyphRepair:
    """Repairs the spans of one page."""

    def __init__(
        self, page: pymupdf.Page, lines: list[SpanLine], read_without_codes: Callable[[], list[SpanLine]]
    ) -> None:
        self._page = page
        self._lines = lines
        self._read_without_codes = read_without_codes
        self._names: dict[str, dict[int, str] | None] = {}
        self._findings = findings_for(page.parent)
        self.text_fonts = self._findings.text_fonts
        """The fonts whose printable characters need no repair."""

    def repair(self, text: str, font: str) -> str:
        """Return the characters that are drawn for text that has a Unicode value in the PDF, right or wrong."""
        if not symbol_family(font):
            if _PLAIN_TEXT.search(text):
                self.text_fonts.add(font)
            if self._is_text_font(font):
                return _NOT_TEXT.sub(lambda match: self._repair_character(match[0], font), text)
        return "".join([self._repair_character(character, font) for character in text])

    def _repair_character(self, reported: str, font: str) -> str:
        family = symbol_family(font)
        if family and reported in family.characters:
            return family.characters[reported]
        if family and family.doubtful and family.doubtful.match(reported):
            drawn = self._drawn.read(font, reported)
            return drawn if drawn and drawn != reported else UNMAPPED_GLYPH
        if _NOT_TEXT.match(reported):
            return self._repair_non_text(reported, font)
        if self._is_believed(reported, font):
            return reported
        drawn = self._drawn.read(font, reported)
        if drawn and drawn != reported:
            self._findings.untruthful_fonts.add(font)
            return drawn
        self._findings.truthful.add((font, reported))
        return reported

    def _repair_non_text(self, reported: str, font: str) -> str:
        """Return what is drawn for a control character, or for one in a private use area."""
        if reported in SYMBOL_PRIVATE_USE and "symbol" in font.lower():
            return SYMBOL_PRIVATE_USE[reported]
        if reported in _LAYOUT_MARKS:
            return _LAYOUT_MARKS[reported]
        return self._drawn.read(font, reported) or UNMAPPED_GLYPH

    def _is_believed(self, reported: str, font: str) -> bool:
        """Return whether the character can be taken as it is reported, without a look at its glyph."""
        if not _LATIN.match(reported) or (font, reported) in self._findings.truthful or self._is_text_font(font):
            return True
        return reported in _LIKELY_SIGNS and font not in self._findings.untruthful_fonts

    def _is_text_font(self, font: str) -> bool:
        return font in self.text_fonts or font not in self._symbol_fonts

    @cached_property
    def _symbol_fonts(self) -> set[str]:
        """The fonts of this page that set nothing but lone characters. The others are added to `text_fonts`."""
        known = self.text_fonts
        spans = [span for line in self._lines for span in line["spans"] if span["font"] not in known]
        fonts = {span["font"] for span in spans}
        with_words = {span["font"] for span in spans if _PLAIN_TEXT.search(span["text"])}
        for font in fonts:
            if (font in with_words or _TEXT_FAMILY.match(font)) and not symbol_family(font):
                self.text_fonts.add(font)
        return fonts - self.text_fonts

    @cached_property
    def _drawn(self) -> DrawnGlyphs:
        return DrawnGlyphs(self._page, self._findings)

    def decode(self, line: SpanLine, span: Span) -> str:
        """Return the characters that are drawn for a span with codes.

        In such a span the font's own codes stand in for characters that have no Unicode value.
        """
        font = span["font"]
        characters = []
        for character, without_code in zip(span["text"], self._text_without_codes(line, span), strict=True):
            if character == without_code:
                characters.append(self.repair(character, font))
            else:
                characters.append(self._from_code(ord(character), font))
        return "".join(characters)

    def _text_without_codes(self, line: SpanLine, span: Span) -> str:
        """Return the span's text with the mark of an unmapped glyph for each code.

        MuPDF also flags the sound characters that follow a code. Reading without codes tells them apart.
        """
        text = span["text"]
        all_codes = UNMAPPED_GLYPH * len(text)
        if max(text, default="") < " ":
            return all_codes
        spans = line["spans"]
        line_text = self._lines_without_codes.get(spans[0]["origin"], "")
        if len(line_text) != sum(len(other["text"]) for other in spans):
            return all_codes
        before = takewhile(lambda other: other is not span, spans)
        start = sum(len(other["text"]) for other in before)
        return line_text[start : start + len(text)]

    @cached_property
    def _lines_without_codes(self) -> dict[tuple[float, float], str]:
        """The text of each line of the page, by the point at which it starts."""
        texts = {}
        for line in self._read_without_codes():
            spans = line["spans"]
            texts[spans[0]["origin"]] = "".join([span["text"] for span in spans])
        return texts

    def _from_code(self, code: int, font: str) -> str:
        """Return the character for a font's own code, by the glyph's name or else by its shape."""
        named = self._from_name(code, font)
        if named != UNMAPPED_GLYPH:
            return named
        return self._drawn.read(font, code) or UNMAPPED_GLYPH

    def _from_name(self, code: int, font: str) -> str:
        if font not in self._names:
            self._names[font] = self._glyph_names(font)
        names = self._names[font]
        if names is None:
            return UNMAPPED_GLYPH
        name = names.get(code, "")
        family = symbol_family(font)
        if family and not names:
            return family.characters.get(chr(code), UNMAPPED_GLYPH)
        # A subset font renumbers its glyphs, but a name such as C24 keeps the code in the full font.
        original = _ORIGINAL_CODE.fullmatch(name)
        if family and original:
            return family.characters.get(chr(int(original[1])), UNMAPPED_GLYPH)
        return GLYPH_NAMES.get(name, UNMAPPED_GLYPH)

    def _glyph_names(self, font: str) -> dict[int, str] | None:
        """Return the names of a font's glyphs by their codes, or None if the codes mean nothing."""
        names: dict[int, str] = {}
        for xref, _, font_type, base_font, *_ in self._page.get_fonts():
            without_subset_prefix = base_font.split("+", 1)[-1]
            if not without_subset_prefix.startswith(font) and not base_font.startswith(font):
                continue
            if font_type == "Type0":
                return None
            for code, name in _named_codes(self._page.parent, xref):
                # A code on which two subsets disagree has no name.
                names[code] = name if names.get(code, name) == name else ""
        return names


def _named_codes(document: pymupdf.Document, font_xref: int) -> Iterator[tuple[int, str]]:
    """Yield each code and glyph name that a font's encoding lists, as in `/Differences [1 /C21 /C0]`."""
    kind, encoding = document.xref_get_key(font_xref, "Encoding")
    if kind == "xref":
        encoding_xref = int(encoding.split()[0])
        encoding = document.xref_object(encoding_xref, compressed=True)
    differences = _DIFFERENCES.search(encoding)
    if not differences:
        return
    code = 0
    for number, name in _CODE_OR_NAME.findall(differences[1]):
        if number:
            code = int(number)
        else:
            yield code, name
            code += 1
