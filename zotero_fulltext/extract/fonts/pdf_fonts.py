"""The fonts of a PDF as MuPDF has loaded them: which glyphs they have, and what each is reported as.

Nothing here runs a page. MuPDF's low-level calls are used where they are made for every font of every page.
"""

import ctypes
import re
import sys
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from statistics import median
from typing import Literal, SupportsInt

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.fonts.shape_grid import Shape
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

Said = str | int
"""The character that the PDF reports, or the font's own code if it reports none."""

_Pointer = object
"""A PDF object as the low-level calls take and return it, for which the binding has no class."""

_SUBSET_PREFIX = re.compile(r"^.{6}\+", re.DOTALL)  # Such as `ABCDEF+`.
_STANDARD_FONT = re.compile("Times|Helvetica|Arial|Courier|Symbol|ZapfDingbats")  # Every reader has these.
_SIMPLE_FONT_CODES = 256
_UNMAPPED = ord(UNMAPPED_GLYPH)
_SEVERAL_LETTERS = -1
# MuPDF reports a map's white space as a space, and goes by the encoding where a map gives another control character.
_REPORTED_AS = dict.fromkeys(range(8, 14), " ") | {_SEVERAL_LETTERS: ""}
_SPECIAL_VALUES = frozenset([*range(_SEVERAL_LETTERS, 32), *range(127, 160), _UNMAPPED])
# A Type 3 font may measure in any unit, such as the pixels of its bitmaps.
_MAX_USUAL_ADVANCE_EMS = 1.5
_MIN_USUAL_ADVANCE_EMS = 0.15
_TYPICAL_ADVANCE_EMS = 0.52


class PdfFont:
    """One font object. Each of its properties is worked out when it is first asked for."""

    def __init__(self, document: mupdf.PdfDocument, source: mupdf.PdfObj, resources: mupdf.PdfObj) -> None:
        self._document = document.m_internal  # Not kept alive, so that closing the document closes its file.
        self._source = source
        self._resources = resources
        self._shapes: dict[int, Shape | None] = {}
        self.number: int = source.pdf_to_num()
        with self._loaded() as loaded:
            self.name = _SUBSET_PREFIX.sub("", mupdf.ll_fz_font_name(loaded.font))
            """The name that its spans have. Subsets of a font share it."""
            self.is_type3 = bool(mupdf.ll_fz_font_t3_procs(loaded.font))
            self.is_embedded = self.is_type3 or bool(loaded.is_embedded)
            is_standard = bool(_STANDARD_FONT.match(self.name)) and not loaded.font.flags.ft_substitute
            self.has_shapes = self.is_embedded or is_standard
            """Whether its glyphs are its own, and not those of a stand-in for a font that is not embedded."""
            self.has_map = bool(loaded.to_unicode)
            """Whether the PDF says in a `ToUnicode` map which characters it draws."""

    @contextmanager
    def _loaded(self) -> Iterator[mupdf.pdf_font_desc]:
        resources = mupdf.pdf_resource_stack()
        resources.resources = self._resources.m_internal
        loaded = mupdf.ll_pdf_load_font(self._document, resources, self._source.m_internal)
        try:
            yield loaded
        finally:
            mupdf.ll_pdf_drop_font(loaded)

    def unload(self) -> None:
        """Let go of the font's program and its tables. They are loaded again when they are next asked for."""
        for name in ("face", "glyphs", "characters", "codes", "_map"):
            vars(self).pop(name, None)

    def address(self) -> int:
        """Return where the font's program is in memory for a page that is run now."""
        with self._loaded() as loaded:
            return int(loaded.font.this)

    @cached_property
    def face(self) -> mupdf.FzFont:
        """The font's program."""
        with self._loaded() as loaded:
            return mupdf.FzFont(mupdf.ll_fz_keep_font(loaded.font))

    @cached_property
    def glyphs(self) -> Sequence[int]:
        """The number of the glyph that each code draws. Number 0 stands for no glyph, except in a Type 3 font."""
        with self._loaded() as loaded:
            listed = _array(loaded.cid_to_gid, loaded.cid_to_gid_len, "H")
            return listed or range(_SIMPLE_FONT_CODES if self.is_type3 else loaded.font.glyph_count)

    def has_glyph(self, code: int) -> bool:
        """Return whether the code draws a glyph of the font's own."""
        if self.is_type3:
            return code in self._type3_codes
        return code < len(self.glyphs) and self.glyphs[code] > 0

    def may_be_used(self, code: int) -> bool:
        """Return whether the PDF gives this code a width. Many producers give one only to the codes that they use."""
        source = self._source.m_internal
        widths = mupdf.ll_pdf_dict_gets(source, "Widths")
        first_code = mupdf.ll_pdf_to_int(mupdf.ll_pdf_dict_gets(source, "FirstChar"))
        return not widths or bool(mupdf.ll_pdf_array_get_real(widths, code - first_code))

    @cached_property
    def _type3_codes(self) -> set[int]:
        drawings = self._source.pdf_dict_gets("CharProcs")
        return {code for code, name in self.listed_names.items() if drawings.pdf_dict_gets(name).m_internal}

    @cached_property
    def characters(self) -> dict[int, str]:
        """What MuPDF reports for each code that has a glyph and a meaning. It is empty for a spelt-out ligature."""
        with self._loaded() as loaded:
            by_encoding = _array(loaded.cid_to_ucs, loaded.cid_to_ucs_len, "H")
        glyphs = self.glyphs
        if self.is_type3:
            glyphs = [code in self._type3_codes for code in glyphs]
        values = {code: value for code, (value, glyph) in enumerate(zip(by_encoding, glyphs, strict=False)) if glyph}
        characters = {code: chr(value) for code, value in values.items() if 0 < value != _UNMAPPED}
        for code, value in self._map.items():
            if code >= len(glyphs) or not glyphs[code]:
                continue
            if value not in _SPECIAL_VALUES:
                characters[code] = chr(value)
            elif value in _REPORTED_AS:
                characters[code] = _REPORTED_AS[value]
            elif value == _UNMAPPED:
                characters.pop(code, None)
        return characters

    @cached_property
    def codes(self) -> dict[str, list[int]]:
        """The codes that MuPDF reports as each character."""
        codes: dict[str, list[int]] = {}
        for code, character in self.characters.items():
            codes.setdefault(character, []).append(code)
        codes.pop("", None)
        return codes

    def codes_for(self, said: Said) -> list[int]:
        """Return the codes that MuPDF reports as this character, or the code itself if it reports it as none."""
        if isinstance(said, str):
            return self.codes.get(said, [])
        return [said] if self.has_glyph(said) and self.is_unmapped(said) else []

    def is_unmapped(self, code: int) -> bool:
        """Return whether the font has this code, with or without a glyph, and no character for it."""
        return code < len(self.glyphs) and code not in self.characters

    def codes_left_out(self) -> set[int]:
        """Return the codes whose characters MuPDF has guessed: the map leaves them out, and there is no encoding."""
        if not self.has_map or self._source.pdf_dict_gets("Encoding").m_internal:
            return set()
        return self.characters.keys() - self._map.keys()

    @cached_property
    def _map(self) -> dict[int, int]:
        """The Unicode value of each code in the `ToUnicode` map."""
        if not self.has_map:
            return {}
        with self._loaded() as loaded:
            character_map = loaded.to_unicode
            # A range is its first code, its last code and its first value. A ligature is its code and an offset.
            ranges = _array(character_map.ranges, 3 * character_map.rlen, "H")
            ranges += _array(character_map.xranges, 3 * character_map.xlen, "I")
            ligatures = _array(character_map.mranges, 2 * character_map.mlen, "I")
        values = dict.fromkeys(ligatures[::2], _SEVERAL_LETTERS)
        for first, last, value in zip(ranges[::3], ranges[1::3], ranges[2::3], strict=True):
            codes = range(first, min(last + 1, len(self.glyphs)))
            values.update(zip(codes, range(value, sys.maxunicode), strict=False))
        return values

    @cached_property
    def listed_names(self) -> dict[int, str]:
        """The glyphs' names by their codes, as the encoding lists them in `/Differences [1 /C21 /C0]`."""
        names = {}
        differences = self._source.pdf_dict_getp("Encoding/Differences")
        code = 0
        for i in range(differences.pdf_array_len()):
            entry = differences.pdf_array_get(i)
            if entry.pdf_is_int():
                code = entry.pdf_to_int()
            elif 0 <= code < _SIMPLE_FONT_CODES:
                names[code] = entry.pdf_to_name()
                code += 1
        return names

    @property
    def is_composite(self) -> bool:
        """Whether its codes are mere numbers of glyphs, with no names."""
        return bool(self._source.pdf_dict_gets("DescendantFonts").m_internal)

    def glyph_name(self, code: int) -> str:
        """Return the glyph's name in the encoding, or else in the font's program."""
        if code in self.listed_names:
            return self.listed_names[code]
        name: str = mupdf.fz_get_glyph_name2(self.face, self.glyphs[code])
        return name

    def advance(self, code: int) -> float:
        """Return the glyph's width, in ems unless the font is a Type 3 font."""
        width: float = mupdf.fz_advance_glyph(self.face, self.glyphs[code], 0)
        return width

    def shape(self, code: int) -> Shape | None:
        """Return the shape of the glyph with this code, or None if it has no ink.

        Raise one of MuPDF's errors if the glyph cannot be loaded.
        """
        if code not in self._shapes:
            if self.is_type3:
                self._shapes[code] = Shape.of_type3(self.face, code, self._type3_to_ems)
            else:
                self._shapes[code] = Shape.of(self.face, self.glyphs[code])
        return self._shapes[code]

    def has_ink(self, code: int) -> bool:
        """Return whether the glyph with this code can be loaded and is not blank."""
        try:
            return self.shape(code) is not None
        except mupdf.FzErrorBase:
            return False

    @cached_property
    def _type3_to_ems(self) -> mupdf.FzMatrix:
        """The matrix that makes a Type 3 font's glyphs upright and one em high. The page may scale and flip them."""
        face = self.face
        advance = median(abs(mupdf.fz_advance_glyph(face, code, 0)) for code in self._type3_codes)
        is_in_ems = not advance or _MIN_USUAL_ADVANCE_EMS < advance < _MAX_USUAL_ADVANCE_EMS
        scale = 1 if is_in_ems else _TYPICAL_ADVANCE_EMS / advance
        boxes = [mupdf.fz_bound_glyph(face, code, mupdf.FzMatrix()) for code in self._type3_codes]
        is_flipped = face.m_internal.t3matrix.d < 0 and median(box.y0 + box.y1 for box in boxes) < 0
        return mupdf.FzMatrix(scale, 0, 0, -scale if is_flipped else scale, 0, 0)


def _array(start: SupportsInt | None, length: int, item: Literal["H", "I"]) -> list[int]:
    """Return one of MuPDF's arrays of unsigned shorts or ints, for which its binding has no reader."""
    if start is None or not length:
        return []
    address = int(getattr(start, "this", start))  # An array of structures is wrapped as its first.
    return array(item, ctypes.string_at(address, length * array(item).itemsize)).tolist()


def fonts_of(page: pymupdf.Page, known: dict[int, PdfFont | None]) -> list[PdfFont]:
    """Return the fonts that a page and its forms may use. `known` keeps the document's fonts by object number."""
    document = mupdf.pdf_specifics(page.parent.this)
    fonts: dict[PdfFont | None, None] = {}
    for resources in _resource_lists(page):
        for source in _values(resources, "Font"):
            number = mupdf.ll_pdf_to_num(source)
            # A font that is written into the list itself has no number.
            if not number or number not in known:
                known[number] = _load(document, source, resources)
            fonts[known[number]] = None
    return [font for font in fonts if font]


def _resource_lists(page: pymupdf.Page) -> Iterator[_Pointer]:
    """Yield the resources of a page, and those of the forms within it."""
    pdf_page = mupdf.pdf_page_from_fz_page(page.this)
    pending = [mupdf.ll_pdf_page_resources(pdf_page.m_internal)]
    seen = set()
    while pending:
        resources = pending.pop()
        yield resources
        for form in _values(resources, "XObject"):
            number = mupdf.ll_pdf_to_num(form)
            if number in seen:
                continue
            seen.add(number)
            inner = mupdf.ll_pdf_dict_gets(form, "Resources")
            inner_number = mupdf.ll_pdf_to_num(inner)
            if inner and (not inner_number or inner_number not in seen):
                seen.add(inner_number)
                pending.append(inner)


def _values(resources: _Pointer, kind: str) -> list[_Pointer]:
    listed = mupdf.ll_pdf_dict_gets(resources, kind)
    return [mupdf.ll_pdf_dict_get_val(listed, i) for i in range(mupdf.ll_pdf_dict_len(listed))]


def _load(document: mupdf.PdfDocument, source: _Pointer, resources: _Pointer) -> PdfFont | None:
    """Return the font, or None if it is damaged."""
    if not mupdf.ll_pdf_is_dict(source):
        return None
    try:
        return PdfFont(document, _kept(source), _kept(resources))
    except mupdf.FzErrorBase:
        return None


def _kept(pointer: _Pointer) -> mupdf.PdfObj:
    return mupdf.PdfObj(mupdf.ll_pdf_keep_obj(pointer))
