"""Turn the characters that a PDF reports into the ones that it draws, or mark them as unknown."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import takewhile

import pymupdf

from zotero_fulltext.extract.character_places import CharacterPlaces
from zotero_fulltext.extract.fonts.drawn_signs import DrawnSigns
from zotero_fulltext.extract.fonts.glyph_outlines import DrawnGlyphs, findings_for
from zotero_fulltext.extract.fonts.glyph_readings import FontReader
from zotero_fulltext.extract.fonts.span_edits import PlacedCharacters, SpanEdits, correct_glyphs
from zotero_fulltext.extract.fonts.symbol_tables import GLYPH_NAMES, SYMBOL_PRIVATE_USE, family_of
from zotero_fulltext.extract.fonts.turned_signs import straighten_signs
from zotero_fulltext.extract.spans import Shape, Span, SpanLine
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff\ud800-\uf8ff\ufffe\uffff\U000f0000-\U0010ffff]")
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
_MAX_SIGNS_IN_A_SUBSET = 12
# What symbol fonts report for their signs. Brackets and ornaments vary too much for an odd one to be doubted.
_STAND_IN = re.compile(r"(?![*|()\[\]©®])[!-~\xa1-\xac\xae-\u024f€‰‡–]")

symbol_family = cache(family_of)


def _texts_by_font(lines: list[SpanLine]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        for span in line["spans"]:
            texts[span["font"]].append(span["text"])
    return texts


class GlyphRepair:
    """Repairs the spans of one page.

    A font that sets words has few wrong glyphs if any, and those are put right in `lines` at once. The characters of
    the other fonts are repaired one by one, as the reader asks.
    """

    def __init__(
        self,
        page: pymupdf.Page,
        lines: list[SpanLine],
        read_without_codes: Callable[[], list[SpanLine]],
        shapes: Sequence[Shape] = (),
        places: CharacterPlaces | None = None,
    ) -> None:
        self._read_without_codes = read_without_codes
        self._findings = findings_for(page.parent)
        self._drawn = DrawnGlyphs(page, self._findings)
        self.text_fonts = self._findings.text_fonts
        """The fonts whose printable characters need no repair."""
        texts = _texts_by_font(lines)
        self._note_text_fonts(texts)
        self._symbol_fonts = texts.keys() - self.text_fonts

        placed = PlacedCharacters(places or CharacterPlaces(page))
        edits = SpanEdits()
        correct_glyphs(lines, self._misreported(texts), self._drawn, placed, edits)
        DrawnSigns(page, shapes, placed, edits).restore(lines)
        edits.apply()
        straighten_signs(lines)

    def _note_text_fonts(self, texts: dict[str, list[str]]) -> None:
        """Add to `text_fonts` those of these fonts that set words or numbers, or are plainly made for that."""
        for font in texts.keys() - self.text_fonts:
            if not symbol_family(font) and (any(map(_PLAIN_TEXT.search, texts[font])) or self._is_named_alphabet(font)):
                self.text_fonts.add(font)

    def _is_named_alphabet(self, font: str) -> bool:
        """Return whether a font has the name of a text font, and more characters than a subset of signs would."""
        subsets = (reader.font for reader in self._drawn.readers.get(font, ()))
        return bool(_TEXT_FAMILY.match(font)) and any(len(subset.codes) > _MAX_SIGNS_IN_A_SUBSET for subset in subsets)

    def _misreported(self, texts: dict[str, list[str]]) -> dict[FontReader, dict[int, str]]:
        """Return what is drawn by the codes that have to be put right in their places, for each font with any."""
        misreported = {}
        for font in sorted(texts):
            characters = "".join(texts[font])
            for reader in self._drawn.readers.get(font, ()):
                suspects = self._findings.suspects[reader.font]
                readings = suspects.misreported(characters, sets_words=font in self.text_fonts)
                if readings:
                    misreported[reader] = readings
        return misreported

    def repair(self, text: str, font: str) -> str:
        """Return the characters that are drawn for text that has a Unicode value in the PDF, right or wrong."""
        if font not in self._symbol_fonts and not symbol_family(font):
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
        if reported.isspace() or font not in self._symbol_fonts:
            return reported
        drawn = self._drawn.read(font, reported) or reported
        if drawn == UNMAPPED_GLYPH and not self._may_misreport(reported, font):
            return reported
        if drawn != reported:
            self._findings.untruthful_fonts.add(font)
        return drawn

    def _may_misreport(self, reported: str, font: str) -> bool:
        """Return whether a glyph that is not like its character is likelier to be another than to be oddly cut."""
        if font in self._findings.untruthful_fonts:
            return bool(_STAND_IN.match(reported))
        return bool(_STAND_IN.match(reported)) and not _TEXT_FAMILY.match(font)

    def _repair_non_text(self, reported: str, font: str) -> str:
        """Return what is drawn for a control character, or for one in a private use area."""
        if reported in SYMBOL_PRIVATE_USE and "symbol" in font.lower():
            return SYMBOL_PRIVATE_USE[reported]
        drawn = self._drawn.read(font, reported)
        if reported in _LAYOUT_MARKS and drawn in (None, " "):
            return _LAYOUT_MARKS[reported]
        return drawn or UNMAPPED_GLYPH

    def decode(self, line: SpanLine, span: Span) -> str:
        """Return the characters that are drawn for a span with codes.

        In such a span the font's own codes stand in for characters that have no Unicode value.
        """
        font = span["font"]
        characters = []
        for i, character in enumerate(span["text"]):
            is_code = self._is_code(character, font)
            if is_code is None:
                is_code = character != self._text_without_codes(line, span)[i]
            characters.append(self._from_code(ord(character), font) if is_code else self.repair(character, font))
        return "".join(characters)

    def _is_code(self, character: str, font: str) -> bool | None:
        """Return whether a character of a span with codes is one, or None if the font allows both.

        MuPDF also flags the sound characters that follow a code, and the spaces that it infers.
        """
        readers = self._drawn.readers.get(font, ())
        code = ord(character)
        if character == " ":
            is_drawn = any(reader.font.codes_for(code) and self._drawn.places(reader, code) for reader in readers)
            return None if is_drawn else False
        fonts = [reader.font for reader in readers]
        may_be_code = any(subset.is_unmapped(code) for subset in fonts)
        may_be_sound = any(subset.codes_for(character) for subset in fonts)
        return None if may_be_code == may_be_sound else may_be_code

    def _text_without_codes(self, line: SpanLine, span: Span) -> str:
        """Return the span's text with the mark of an unmapped glyph for each code, from another run of the page."""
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
        subsets = [reader.font for reader in self._drawn.readers.get(font, ())]
        if any(subset.is_composite for subset in subsets):
            return UNMAPPED_GLYPH
        family = symbol_family(font)
        if family and not any(subset.listed_names for subset in subsets):
            return family.characters.get(chr(code), UNMAPPED_GLYPH)
        names = {subset.listed_names[code] for subset in subsets if code in subset.listed_names}
        if len(names) != 1:
            return UNMAPPED_GLYPH
        name = names.pop()
        # A subset font renumbers its glyphs, but a name such as C24 keeps the code in the full font.
        original = _ORIGINAL_CODE.fullmatch(name)
        if family and original:
            return family.characters.get(chr(int(original[1])), UNMAPPED_GLYPH)
        return GLYPH_NAMES.get(name, UNMAPPED_GLYPH)
