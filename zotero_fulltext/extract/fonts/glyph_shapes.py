"""Tell by a glyph's shape whether it is the character that it claims to be, and if not, which sign it is."""

import math
import string
from dataclasses import dataclass
from functools import cache, lru_cache

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_GRID, _ROW_BITS = 24, 32
_INK = b"0" * 64 + b"1" * 192
_FACES = ("tiro", "tiit", "tibo", "tibi", "helv", "heit", "hebo", "symb")
_SIGNS = "<>=+−±×÷≤≥≈∼≠′°·→←↑↓∞†‡§©®"
_GREEK = "αβγδηθλμπρστφχψωΔΣΦΩ"
# What a glyph must not resemble as well, if it is to be read as a sign.
_OTHERS = string.ascii_letters + string.digits + "!#$%&()*,./:;?@[]^_{|}•∑∈≡≅↔⊂⊃⊆⊇∧∨εζικνξυ"
# The standard fonts have these shapes under another number.
_DRAWN_AS = {"μ": "µ", "Δ": "∆", "Ω": "Ω", "·": "⋅", "∼": "~"}
_LOOK_ALIKE = {"pρ", "yγ", "Tτ", "AΔ", "vν", "uυ", "iι", "kκ", "x×"}
_CANDIDATES = 10
_SURE, _PLAUSIBLE, _LEAD = 0.8, 0.72, 0.05


@dataclass(frozen=True, slots=True)
class Shape:
    """Ink on a small grid, a bit for each cell, and how it sits on the line in ems."""

    ink: int
    near: int
    around: int
    parts: int
    middle: float
    extent: float

    @classmethod
    def of(cls, font: mupdf.FzFont, glyph: int) -> "Shape | None":
        """None for a glyph without ink."""
        outline = mupdf.fz_outline_glyph(font, glyph, mupdf.FzMatrix())
        if not outline.m_internal:
            return None
        box = mupdf.ll_fz_bound_path(outline.m_internal, None, mupdf.fz_identity)
        width, height = box.x1 - box.x0, box.y1 - box.y0
        if width <= 0 or height <= 0:
            return None
        # Stretching evens out narrow and wide faces. Its limit keeps a bar from becoming a block.
        across, up = _GRID / max(width, 0.55 * height), _GRID / max(height, 0.55 * width)
        x, y = (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2
        matrix = mupdf.FzMatrix(across, 0, 0, up, _ROW_BITS / 2 - across * x, _ROW_BITS / 2 - up * y)
        pixmap = mupdf.fz_new_pixmap(mupdf.FzColorspace(), _ROW_BITS, _ROW_BITS, mupdf.FzSeparations(), 1)
        mupdf.fz_clear_pixmap(pixmap)
        device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
        mupdf.fz_fill_path(device, outline, 0, matrix, mupdf.FzColorspace(), None, 1, mupdf.FzColorParams())
        mupdf.fz_close_device(device)
        ink = int(bytes(mupdf.fz_pixmap_samples_memoryview(pixmap)).translate(_INK), 2) or 1
        return cls(ink, _grown(ink), _grown(_grown(ink)), _parts(ink), y, max(width, height))

    def likeness(self, other: "Shape") -> float:
        """From 0 to 1, whatever the size and the weight of the strokes."""
        return min(self._covered_by(other), other._covered_by(self))

    def likeness_in_place(self, other: "Shape") -> float:
        """A comma and a prime, or a degree sign and an o, differ only in height and size."""
        shift = abs(self.middle - other.middle) - 0.13
        growth = abs(math.log(self.extent / other.extent)) - 0.45
        return self.likeness(other) - 2 * max(shift, 0) - max(growth, 0) - 0.1 * (self.parts != other.parts)

    def _covered_by(self, other: "Shape") -> float:
        on, near, around = ((self.ink & ink).bit_count() for ink in (other.ink, other.near, other.around))
        return (0.2 * on + 0.4 * near + 0.4 * around) / self.ink.bit_count()


def _parts(ink: int) -> int:
    """How many separate marks there are: all that tells ≤ from < in some faces."""
    count = 0
    while ink:
        part, before = ink & -ink, 0
        while part != before:
            part, before = _grown(part) & ink, part
        ink, count = ink ^ part, count + 1
    return count


def _grown(ink: int) -> int:
    ink |= ink << 1 | ink >> 1
    return ink | ink << _ROW_BITS | ink >> _ROW_BITS


@lru_cache(maxsize=4096)
def read_shape(shape: Shape | None, claim: str | None) -> str:
    """The claim if the shape bears it out, else the sign that it plainly is, else the mark of an unmapped glyph."""
    if shape is None:
        return claim or " "
    claimed = _as_claimed(shape, claim) if claim else 0.0
    if claim and claimed >= 0.9:
        return claim
    (best, sign), (second, _) = _ranked(shape)[:2]
    if claim and claimed >= _PLAUSIBLE and not _refutes(sign, best, claim, claimed):
        return claim
    if _is_prime(shape):
        return "′"
    is_plain = sign in _SIGNS + _GREEK and best >= _SURE and best >= max(second, claimed) + _LEAD
    if is_plain and sign == "−" and shape.extent > 0.85:
        return "—"
    return sign if is_plain else UNMAPPED_GLYPH


def _ranked(shape: Shape) -> list[tuple[float, str]]:
    """The likest characters first. A rough comparison picks those that are worth a close one."""
    characters, outlines = _all_models()
    differences = [(shape.near ^ near).bit_count() for near in outlines]
    nearest = sorted(range(len(characters)), key=differences.__getitem__)
    candidates = list(dict.fromkeys(characters[i] for i in nearest[:100]))[:_CANDIDATES]
    return sorted(((_best(shape, character), character) for character in candidates), reverse=True)


@cache
def _all_models() -> tuple[list[str], list[int]]:
    models = [(character, model.near) for character in _SIGNS + _GREEK + _OTHERS for model in _models(character)]
    return [character for character, _ in models], [near for _, near in models]


def _is_prime(shape: Shape) -> bool:
    """Mathematical fonts draw it as a short slash that floats above the line, for the typesetter to raise."""
    floats = 0.02 < shape.middle - shape.extent / 2 < 0.15
    return floats and 0.4 < shape.extent < 0.62 and shape.parts == 1 and _as_claimed(shape, "/") >= _SURE


def _refutes(rival: str, likeness: float, claim: str, claimed: float) -> bool:
    """A letter in an odd face may well look more like another letter, but hardly like a sign."""
    if (rival.isascii() and rival.isalnum()) or claim + rival in _LOOK_ALIKE:
        return False
    return likeness >= max(claimed + (_LEAD if rival in _SIGNS + _GREEK else 3 * _LEAD), _SURE - _LEAD)


def _best(shape: Shape, character: str) -> float:
    return max(map(shape.likeness_in_place, _models(character)), default=0.0)


def _as_claimed(shape: Shape, claim: str) -> float:
    if not _models(claim):
        return 1.0
    if not claim.isalnum() and claim not in "()[]{}/|":
        return _best(shape, claim)
    # Small capitals, old-style figures and tall brackets are what they claim, wherever they sit.
    capitals = _models(claim.upper()) if claim.isascii() and shape.extent < 0.62 else []
    return max(map(shape.likeness, _models(claim) + capitals))


@cache
def _models(character: str) -> list[Shape]:
    forms = character + _DRAWN_AS.get(character, "")
    glyphs = [(font.this, mupdf.fz_encode_character(font.this, ord(form))) for font in _fonts() for form in forms]
    return [shape for font, glyph in glyphs if glyph and (shape := Shape.of(font, glyph))]


@cache
def _fonts() -> list[pymupdf.Font]:
    return [pymupdf.Font(face) for face in _FACES]
