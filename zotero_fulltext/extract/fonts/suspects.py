"""Find the few glyphs that a font reports wrongly though it sets words, and the spaces that have ink."""

import string
from collections.abc import Iterator
from functools import cached_property

from zotero_fulltext.extract.fonts.glyph_readings import FontReader
from zotero_fulltext.extract.fonts.glyph_shapes import likeness_to
from zotero_fulltext.extract.fonts.ligature_shapes import WIDEST_LETTER_EMS, read_ligature
from zotero_fulltext.extract.fonts.pdf_fonts import PdfFont
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

# The signs on which a number's meaning depends, and what producers report in their place.
_SIGNS = "<>=+−±×≤≥‡£$#¼³þ¥"
# TeX's mathematical italic has no point of its own, and draws its point and its comma for these.
_INSTEAD_OF_A_POINT = ":;"
# A font with more shared characters has small capitals, or is traced from a scan.
_MAX_SHARED_BY_MISTAKE = 20
_SPACES = " \xa0"
# A glyph that is less like its sign than this, from 0 to 1, is something else.
_REMOTE_LIKENESS = 0.55


class Suspects:
    """Checks the likeliest glyphs of one font to be wrong. Letters are too many and too various to be checked."""

    def __init__(self, reader: FontReader) -> None:
        self._reader = reader
        self._font = reader.font
        self._misreported: dict[int, str] = {}

    def misreported(self, characters: str, *, sets_words: bool) -> dict[int, str]:
        """Return what each wrongly reported code draws, at least for these characters.

        In a font that sets no words only spaces are checked, since its other characters are all read later.
        """
        wanted = characters if sets_words else _SPACES
        for said in [said for said in self._unchecked if said in wanted]:
            for code in self._unchecked.pop(said):
                self._check(code, said)
        return self._misreported

    def _check(self, code: int, said: str) -> None:
        if not self._font.may_be_used(code) or not self._font.has_ink(code):
            return
        drawn = self._reader.read(code, said)
        is_merely_odd = drawn == UNMAPPED_GLYPH and not self._is_surely_wrong(code, said)
        if drawn != said and not is_merely_odd:
            self._misreported[code] = drawn

    def _is_surely_wrong(self, code: int, said: str) -> bool:
        """Return whether a glyph that cannot be read is at any rate not the character that it is reported as."""
        if said in WIDEST_LETTER_EMS:
            return bool(read_ligature(self._font, code, said, ""))
        shape = self._font.shape(code)
        return said in _SPACES or (shape is not None and said in _SIGNS and likeness_to(shape, said) < _REMOTE_LIKENESS)

    @cached_property
    def _unchecked(self) -> dict[str, list[int]]:
        """The codes that are still to be checked, by the character that they are reported as."""
        font = self._font
        if not font.has_shapes or not (font.is_embedded or font.has_map):
            return {}
        shared = {said for said, codes in font.codes.items() if len(codes) > 1}
        suspects = {said for said in _likely_wrong(font, shared) if said.isprintable() or said in _SPACES}
        suspects.discard("-")  # A hyphen is often as long as a minus.
        # A control character is read later, unless it takes its place to tell which glyph it stands for.
        suspects.update(said for said in shared if not said.isprintable())
        return {said: font.codes[said] for said in suspects & font.codes.keys()}


def _likely_wrong(font: PdfFont, shared: set[str]) -> Iterator[str]:
    """Yield the characters that a font may report for other glyphs. It reports each of `shared` for several."""
    yield from _SIGNS + _SPACES
    if "." not in font.codes:
        yield from _INSTEAD_OF_A_POINT
    yield from map(font.characters.__getitem__, font.codes_left_out())
    has_variants = len(shared) > _MAX_SHARED_BY_MISTAKE
    yield from (said for said in shared if said.isascii() and not (has_variants and said.isalnum()))
    if font.is_type3 and not font.has_map:
        yield from font.codes.keys() - set(string.ascii_letters + string.digits)
    for letter, widest in WIDEST_LETTER_EMS.items():
        if any(font.advance(code) > widest for code in font.codes_for(letter)):
            yield letter
