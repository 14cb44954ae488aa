"""Read one glyph of a font. Its name, its code and the document's other fonts suggest characters; its shape decides."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from pymupdf import mupdf

from zotero_fulltext.extract.fonts.glyph_shapes import SURE, has_model, is_best_match, likeness_to, read_shape
from zotero_fulltext.extract.fonts.ligature_shapes import WIDEST_LETTER_EMS, ligature_likeness, read_ligature
from zotero_fulltext.extract.fonts.pdf_fonts import PdfFont, Said
from zotero_fulltext.extract.fonts.shape_grid import Shape
from zotero_fulltext.extract.fonts.symbol_tables import ENCODINGS
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_LIGATURE_CHARACTERS = "ﬀﬁﬂﬃﬄ"
_SIZE_OR_STYLE = re.compile(r"\..*|oldstyle$|small$")  # As in `one.tf` or `zerooldstyle`.
_PRIVATE_COPIES_OF_ASCII = (range(0xF021, 0xF07F), range(0xF721, 0xF77F))
# Latin, Greek and Cyrillic letters, then punctuation, signs and ligatures.
_LOOKED_UP = (
    *range(0x21, 0x7F),
    *range(0xA1, 0x180),
    *range(0x391, 0x460),
    *range(0x2010, 0x2266),
    *range(0xFB00, 0xFB05),
)

# Likenesses, from 0 to 1.
_SOMEWHAT = 0.68
_IDENTICAL = 0.95
_TRUST = 0.1
"""What the font's own word adds to a likeness, beside a guess from a code."""
_MAX_TWINS_A_FONT = 256
_SAME_WIDTH_EMS = 0.003
# A font follows an encoding if at most this share of its glyphs are unlike their characters.
_MISFIT_SHARE = 0.3
_MIN_GLYPHS_TO_FIT = 6
_ENCODED_CODES = 256


class FontReader:
    """Reads the glyphs of one font, each once."""

    def __init__(self, font: PdfFont) -> None:
        self.font = font
        self._readings: dict[int, str] = {}

    def read(self, code: int, said: Said, others: Iterable["FontReader"] = ()) -> str:
        """Return the characters that the glyph with this code draws, or the unmapped glyph's mark.

        `others` read the document's other fonts.
        """
        if code not in self._readings:
            claim = said if isinstance(said, str) and said.isprintable() and said != " " else None
            try:
                self._readings[code] = self._read(code, said, claim, others)
            except mupdf.FzErrorBase:
                # A glyph that cannot be loaded must not pass for a blank one.
                self._readings[code] = claim or UNMAPPED_GLYPH
        return self._readings[code]

    def _read(self, code: int, said: Said, claim: str | None, others: Iterable["FontReader"]) -> str:
        shape = self.font.shape(code)
        if shape is None:
            return claim or " "
        if claim in WIDEST_LETTER_EMS:
            ligature = read_ligature(self.font, code, claim, _spelt_out(self._named(code)))
            if ligature:
                return ligature
        if claim and self._bears_out(code, shape, claim):
            return claim
        suggested = self._best_suggestion(code, said, shape, others)
        if claim and claim.lower() == suggested.lower():
            return claim
        return _spelt_out(suggested) or self._read_unprompted(code, shape, claim)

    def _bears_out(self, code: int, shape: Shape, claim: str) -> bool:
        """Return whether the glyph is the character that it is reported as."""
        if read_shape(shape, claim) == claim:
            return not self._is_coded_otherwise(code, shape, claim)
        # A capital or a small capital is reported as the letter that was typed.
        return claim.islower() and _likeness(shape, claim.upper()) >= _IDENTICAL

    def _read_unprompted(self, code: int, shape: Shape, claim: str | None) -> str:
        """Return what a glyph is by its shape alone. An italic ligature is much like a Greek letter."""
        sign = read_shape(shape, claim)
        is_in_doubt = sign.isalpha() and ligature_likeness(shape) >= likeness_to(shape, sign)
        if sign == UNMAPPED_GLYPH or is_in_doubt:
            return read_ligature(self.font, code, "", "") or sign
        return sign

    def _is_coded_otherwise(self, code: int, shape: Shape, claim: str) -> bool:
        """Return whether the claim is merely a Type 3 font's code, to which its encoding gives another character."""
        if not self.font.is_type3 or self.font.has_map or ord(claim) != code:
            return False
        meanings = {encoding.get(claim, claim) for encoding in self._fitting_encodings}
        return bool(meanings) and all(other != claim and _may_be(shape, other) for other in meanings)

    def _best_suggestion(self, code: int, said: Said, shape: Shape, others: Iterable["FontReader"]) -> str:
        """Return the character that something suggests for a glyph and that its shape bears out best, or nothing."""
        named = [self._named(code)]
        proven = _meanings(code, self._fitting_encodings)
        # Ligatures are too much alike for a code that may be chance to choose between them.
        guessed = [character for character in _meanings(code, ENCODINGS) if character not in _LIGATURE_CHARACTERS]
        if isinstance(said, int) or not said.isprintable() or said == " ":
            named += [self._own_characters.get(self.font.glyphs[code], ""), _copied_character(said)]
            proven += self._twins(code, shape, others)
        elif not self.font.is_type3:
            guessed = [character for character in guessed if not (character.isascii() and character.isalnum())]
        return _best_of(shape, said, named, proven, guessed)

    def _named(self, code: int) -> str:
        """Return the characters that the glyph's name stands for, as in `greaterequal` or `f_f_i`, or nothing."""
        parts = _SIZE_OR_STYLE.sub("", self.font.glyph_name(code)).split("_")
        values = [mupdf.fz_unicode_from_glyph_name_strict(part) or _value_in_name(part) for part in parts]
        named = "".join(map(chr, values))
        return named if named.isprintable() and not named.isspace() else ""

    @cached_property
    def _own_characters(self) -> dict[int, str]:
        """The character of each glyph, by the map in the font's program."""
        if self.font.is_type3:
            return {}
        face = self.font.face
        characters = {
            mupdf.ll_fz_encode_character(face.m_internal, value): chr(value) for value in reversed(_LOOKED_UP)
        }
        return {glyph: character for glyph, character in characters.items() if character.isprintable()}

    @cached_property
    def _fitting_encodings(self) -> list[dict[str, str]]:
        """The encodings that most of the font's unmapped glyphs follow, and that no other outdoes."""
        font = self.font
        has_only_codes = font.is_type3 and not font.has_map
        unmapped = [code for code in range(_ENCODED_CODES) if has_only_codes or code not in font.characters]
        inked = [code for code in unmapped if font.has_glyph(code) and font.has_ink(code)]
        if len(inked) < _MIN_GLYPHS_TO_FIT:
            return []
        fitting: list[dict[str, str]] = []
        allowed = int(_MISFIT_SHARE * len(inked))
        for encoding in ENCODINGS:
            misfits = (code for code in inked if not self._is_like(code, encoding.get(chr(code), "")))
            count = len(list(islice(misfits, allowed + 1)))
            if count < allowed:
                allowed = count
                fitting = []
            if count == allowed:
                fitting.append(encoding)
        return fitting

    def _is_like(self, code: int, character: str) -> bool:
        shape = self.font.shape(code)
        return shape is not None and has_model(character) and likeness_to(shape, character) >= SURE

    def _twins(self, code: int, shape: Shape, others: Iterable["FontReader"]) -> Iterable[str]:
        """Yield what the same glyph is in other fonts of the document: a font is often embedded more than once."""
        width = self.font.advance(code)
        for other in others:
            if other is self or not other.font.has_shapes:
                continue
            for other_code, other_width, said in other._widths:
                if abs(other_width - width) > _SAME_WIDTH_EMS or not other.font.has_ink(other_code):
                    continue
                twin = other.font.shape(other_code)
                if twin and shape.likeness_in_place(twin) >= _IDENTICAL:
                    yield said

    @cached_property
    def _widths(self) -> list[tuple[int, float, str]]:
        """The code, width and character of each glyph that has one."""
        mapped = islice(self.font.codes.items(), _MAX_TWINS_A_FONT)
        return [(codes[0], self.font.advance(codes[0]), said) for said, codes in mapped if said.isprintable()]


def _best_of(shape: Shape, said: Said, named: list[str], proven: list[str], guessed: list[str]) -> str:
    """Return the suggested character that the shape bears out best, or nothing.

    A name may be wrong, so it needs a closer likeness than what other glyphs have proven. A guess needs the closest.
    """
    scores = {}
    for character in sorted({*named, *proven, *guessed}):
        if character in ("", said):
            continue
        likeness = _likeness(shape, character)
        is_vouched_for = character in proven or (character in named and likeness >= SURE)
        if is_vouched_for and _may_be(shape, character):
            scores[character] = likeness + _TRUST
        elif character in guessed and is_best_match(shape, character):
            scores[character] = likeness
    best = max(scores, key=scores.__getitem__, default="")
    if not best or ligature_likeness(shape) > max(scores[best], SURE):
        return ""
    return best


def _may_be(shape: Shape, character: str) -> bool:
    """Return whether the shape is somewhat like this character, and not plainly another."""
    is_undisputed = read_shape(shape, character) in (character, UNMAPPED_GLYPH)
    return is_undisputed and likeness_to(shape, character) >= _SOMEWHAT


def _likeness(shape: Shape, character: str) -> float:
    return likeness_to(shape, character) if has_model(character) else SURE


def _meanings(code: int, encodings: Iterable[dict[str, str]]) -> list[str]:
    meanings = {encoding.get(chr(code), "") for encoding in encodings}
    return sorted(meanings - {"", " ", UNMAPPED_GLYPH})


def _copied_character(said: Said) -> str:
    """Return the character that a private use area has a copy of in this place, or nothing."""
    if isinstance(said, str) and any(ord(said) in area for area in _PRIVATE_COPIES_OF_ASCII):
        return chr(ord(said) & 0xFF)
    return ""


def _value_in_name(name: str) -> int:
    """Return the value in a name such as `uni2265`, or 0."""
    return int(name[3:], 16) if re.fullmatch("uni[0-9A-F]{4}", name) else 0


def _spelt_out(character: str) -> str:
    """Return the letters of a ligature, and the Greek letter for the micro sign."""
    return unicodedata.normalize("NFKC", character) if character in _LIGATURE_CHARACTERS + "µ" else character
