"""Tell by a glyph's shape whether it is the character that it claims to be, and if not, which sign it is."""

import math
import string
from dataclasses import dataclass
from functools import cache, lru_cache

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.text.quality import UNMAPPED_GLYPH

# A glyph is drawn on a square of this many cells a side, in the middle of a larger one.
_GRID = 24
_ROW_BITS = 32
_MIN_ASPECT_RATIO = 0.55
# A cell has ink if the glyph covers a quarter of it.
_COVERAGE_TO_BIT = b"0" * 64 + b"1" * 192
# The standard fonts, whose glyphs are the models: Times, Helvetica and Symbol.
_FACES = ("tiro", "tiit", "tibo", "tibi", "helv", "heit", "hebo", "symb")
_SIGNS = "<>=+−±×÷≤≥≈∼≠′°·→←↑↓∞†‡§©®"
_GREEK = "αβγδηθλμπρστφχψωΔΣΦΩ"
# What a glyph must not resemble as well, if it is to be read as a sign.
_OTHERS = string.ascii_letters + string.digits + "!#$%&()*,./:;?@[]^_{|}•∑∈≡≅↔⊂⊃⊆⊇∧∨εζικνξυ"
# The standard fonts have these shapes under another number.
_DRAWN_AS = {"μ": "µ", "Δ": "∆", "Ω": "Ω", "·": "⋅", "∼": "~"}
_LOOK_ALIKE = {"pρ", "yγ", "Tτ", "AΔ", "vν", "uυ", "iι", "kκ", "x×"}
_BRACKETS_AND_BARS = "()[]{}/|"
_NEAREST_MODELS = 100
_CANDIDATES = 10

# Likenesses, from 0 to 1.
_CERTAIN = 0.9
_SURE = 0.8
_PLAUSIBLE = 0.72
_LEAD = 0.05
"""By how much one character must be more alike than another to be preferred."""

# How much a cell of ink counts for lying on the other shape's ink, within one cell of it, and within two.
_ON_WEIGHT = 0.2
_NEAR_WEIGHT = 0.4
_AROUND_WEIGHT = 0.4

# What two glyphs of one character may differ by, and what a greater difference costs in likeness.
_FREE_SHIFT_EMS = 0.13
_FREE_LOG_SIZE_RATIO = 0.45
_PENALTY_PER_EM = 2
_PARTS_PENALTY = 0.1

_EM_DASH_EMS = 0.85
_SMALL_CAPITAL_EMS = 0.62
_PRIME_MIN_EMS = 0.4
_PRIME_MAX_EMS = 0.62
_PRIME_MIN_RISE_EMS = 0.02
_PRIME_MAX_RISE_EMS = 0.15


@dataclass(frozen=True, slots=True)
class Shape:
    """Ink on a small grid, a bit for each cell, and how it sits on the line in ems."""

    ink: int
    near: int
    """The cells within one of the ink."""
    around: int
    """The cells within two of the ink."""
    parts: int
    """How many separate marks there are."""
    middle: float
    """The height of its centre above the baseline."""
    extent: float
    """Its width or its height, whichever is greater."""

    @classmethod
    def of(cls, font: mupdf.FzFont, glyph: int) -> "Shape | None":
        """Return the shape of a font's glyph, or None if it has no ink."""
        outline = mupdf.fz_outline_glyph(font, glyph, mupdf.FzMatrix())
        if not outline.m_internal:
            return None
        box = mupdf.ll_fz_bound_path(outline.m_internal, None, mupdf.fz_identity)
        width = box.x1 - box.x0
        height = box.y1 - box.y0
        if width <= 0 or height <= 0:
            return None
        # Stretching evens out narrow and wide faces. Its limit keeps a bar from becoming a block.
        x_scale = _GRID / max(width, _MIN_ASPECT_RATIO * height)
        y_scale = _GRID / max(height, _MIN_ASPECT_RATIO * width)
        centre_x = (box.x0 + box.x1) / 2
        centre_y = (box.y0 + box.y1) / 2
        x_shift = _ROW_BITS / 2 - x_scale * centre_x
        y_shift = _ROW_BITS / 2 - y_scale * centre_y
        ink = _draw(outline, mupdf.FzMatrix(x_scale, 0, 0, y_scale, x_shift, y_shift))
        near = _grown(ink)
        return cls(ink, near, _grown(near), _count_parts(ink), centre_y, max(width, height))

    def likeness(self, other: "Shape") -> float:
        """Return how alike the shapes are, from 0 to 1, whatever the size and the weight of the strokes."""
        return min(self._covered_by(other), other._covered_by(self))

    def likeness_in_place(self, other: "Shape") -> float:
        """Return the likeness, less penalties for another height, size or number of parts.

        A comma and a prime, or a degree sign and an o, differ only in height and size.
        """
        shift = abs(self.middle - other.middle) - _FREE_SHIFT_EMS
        growth = abs(math.log(self.extent / other.extent)) - _FREE_LOG_SIZE_RATIO
        likeness = self.likeness(other)
        if shift > 0:
            likeness -= _PENALTY_PER_EM * shift
        if growth > 0:
            likeness -= growth
        if self.parts != other.parts:
            likeness -= _PARTS_PENALTY
        return likeness

    def _covered_by(self, other: "Shape") -> float:
        """Return the share of this shape's ink that lies on or close to the other's."""
        on = (self.ink & other.ink).bit_count()
        near = (self.ink & other.near).bit_count()
        around = (self.ink & other.around).bit_count()
        return (_ON_WEIGHT * on + _NEAR_WEIGHT * near + _AROUND_WEIGHT * around) / self.ink.bit_count()


def _draw(outline: mupdf.FzPath, matrix: mupdf.FzMatrix) -> int:
    """Fill the outline on the grid, and return a bit for each cell."""
    pixmap = mupdf.fz_new_pixmap(mupdf.FzColorspace(), _ROW_BITS, _ROW_BITS, mupdf.FzSeparations(), 1)
    mupdf.fz_clear_pixmap(pixmap)
    device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
    mupdf.fz_fill_path(device, outline, 0, matrix, mupdf.FzColorspace(), None, 1, mupdf.FzColorParams())
    mupdf.fz_close_device(device)
    coverage = bytes(mupdf.fz_pixmap_samples_memoryview(pixmap))
    ink = int(coverage.translate(_COVERAGE_TO_BIT), 2)
    return max(ink, 1)  # Likeness is divided by the amount of ink.


def _count_parts(ink: int) -> int:
    """Count the separate marks: all that tells ≤ from < in some faces."""
    count = 0
    while ink:
        # Start from the lowest bit, and spread through the ink until the part stops growing.
        part = ink & -ink
        before = 0
        while part != before:
            before = part
            part = _grown(part) & ink
        ink ^= part
        count += 1
    return count


def _grown(ink: int) -> int:
    """Return the ink, spread by one cell in every direction."""
    ink |= ink << 1 | ink >> 1
    return ink | ink << _ROW_BITS | ink >> _ROW_BITS


@lru_cache(maxsize=4096)
def read_shape(shape: Shape | None, claim: str | None) -> str:
    """Return the claim if the shape bears it out, else the sign that it plainly is, else the unmapped glyph's mark."""
    if shape is None:
        return claim or " "
    claim_likeness = _likeness_to_claim(shape, claim) if claim else 0.0
    if claim and claim_likeness >= _CERTAIN:
        return claim
    ranked = _ranked(shape)
    best_likeness, best = ranked[0]
    if claim and claim_likeness >= _PLAUSIBLE and not _refutes(best, best_likeness, claim, claim_likeness):
        return claim
    if _is_prime(shape):
        return "′"
    second_likeness, _ = ranked[1]
    has_clear_lead = best_likeness >= max(second_likeness, claim_likeness) + _LEAD
    if best not in _SIGNS + _GREEK or best_likeness < _SURE or not has_clear_lead:
        return UNMAPPED_GLYPH
    if best == "−" and shape.extent > _EM_DASH_EMS:
        return "—"
    return best


def _ranked(shape: Shape) -> list[tuple[float, str]]:
    """Return some characters with their likeness to the shape, the most alike first."""
    # A rough comparison picks those that are worth a close one.
    characters, outlines = _all_models()
    differences = [(shape.near ^ near).bit_count() for near in outlines]
    nearest = sorted(range(len(characters)), key=differences.__getitem__)
    distinct = dict.fromkeys(characters[i] for i in nearest[:_NEAREST_MODELS])
    candidates = list(distinct)[:_CANDIDATES]
    scored = [(_best_likeness(shape, character), character) for character in candidates]
    return sorted(scored, reverse=True)


@cache
def _all_models() -> tuple[list[str], list[int]]:
    """Return the character of every model, and in the same order its thickened ink."""
    characters = []
    outlines = []
    for character in _SIGNS + _GREEK + _OTHERS:
        for model in _models(character):
            characters.append(character)
            outlines.append(model.near)
    return characters, outlines


def _is_prime(shape: Shape) -> bool:
    """Return whether the shape is a prime as mathematical fonts draw it.

    That is a short slash that floats above the line, for the typesetter to raise.
    """
    rise = shape.middle - shape.extent / 2
    return (
        _PRIME_MIN_RISE_EMS < rise < _PRIME_MAX_RISE_EMS
        and _PRIME_MIN_EMS < shape.extent < _PRIME_MAX_EMS
        and shape.parts == 1
        and _likeness_to_claim(shape, "/") >= _SURE
    )


def _refutes(rival: str, rival_likeness: float, claim: str, claim_likeness: float) -> bool:
    """Return whether the shape is so much more like `rival` that the claim must be wrong.

    A letter in an odd face may well look more like another letter, but hardly like a sign.
    """
    is_letter_or_digit = rival.isascii() and rival.isalnum()
    if is_letter_or_digit or claim + rival in _LOOK_ALIKE:
        return False
    lead = _LEAD if rival in _SIGNS + _GREEK else 3 * _LEAD
    return rival_likeness >= max(claim_likeness + lead, _SURE - _LEAD)


def _best_likeness(shape: Shape, character: str) -> float:
    return max(map(shape.likeness_in_place, _models(character)), default=0.0)


def _likeness_to_claim(shape: Shape, claim: str) -> float:
    """Return how like the claimed character the shape is. A character that has no model is believed."""
    models = _models(claim)
    if not models:
        return 1.0
    if not claim.isalnum() and claim not in _BRACKETS_AND_BARS:
        return _best_likeness(shape, claim)
    # Small capitals, old-style figures and tall brackets are what they claim, wherever they sit.
    if claim.isascii() and shape.extent < _SMALL_CAPITAL_EMS:
        models = models + _models(claim.upper())
    return max(map(shape.likeness, models))


@cache
def _models(character: str) -> list[Shape]:
    """Return the shapes of this character in the standard fonts."""
    forms = character + _DRAWN_AS.get(character, "")
    shapes = []
    for font in _standard_fonts():
        for form in forms:
            glyph = mupdf.fz_encode_character(font.this, ord(form))
            shape = Shape.of(font.this, glyph) if glyph else None
            if shape:
                shapes.append(shape)
    return shapes


@cache
def _standard_fonts() -> list[pymupdf.Font]:
    return [pymupdf.Font(face) for face in _FACES]
