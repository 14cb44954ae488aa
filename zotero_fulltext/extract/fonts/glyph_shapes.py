"""Tell by a glyph's shape whether it is the character that it claims to be, and if not, which sign it is."""

import string
from functools import cache, lru_cache

import pymupdf
from pymupdf import mupdf

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.fonts.shape_grid import Shape
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

# The standard fonts, whose glyphs are the models: Times, Helvetica and Symbol.
_FACES = ("tiro", "tiit", "tibo", "tibi", "helv", "heit", "hebo", "symb")
SIGNS = "<>=+−±×÷≤≥≈∼≠′°·→←↑↓∞†‡§©®"
_GREEK = "αβγδεηθκλμπρστφχψωΔΣΦΩ"
_PUNCTUATION = "()[]/.,%*•"
_READABLE = SIGNS + _GREEK + _PUNCTUATION
# What a glyph must not resemble as well, if it is to be read as one of those.
_OTHERS = string.ascii_letters + string.digits + "!#$&:;?@^_|∑∈≡≅↔⊂⊃⊆⊇∧∨∓≪≫≲≳ζινξυ"
# Other forms of a character, or the numbers under which the standard fonts have it.
_DRAWN_AS = {
    "μ": "µ",
    "Δ": "\u2206",
    "Ω": "\u2126",
    "·": "⋅",
    "∼": "~",
    "≤": "⩽≦",
    "≥": "⩾≧",
    "*": "∗",
    "ε": "ϵ",
    "φ": "ϕ",
}
# In Times New Roman and Computer Modern the plus stands on the minus. The standard fonts keep them apart.
_JOINED_PLUS_MINUS = (Rectangle(0, 0, 0.6, 0.04), Rectangle(0, 0.31, 0.6, 0.35), Rectangle(0.28, 0, 0.32, 0.64))
# No shape tells apart the characters of one of these groups.
_LOOK_ALIKE = ("pρ", "yγ", "Tτ", "AΔ", "vν", "uυ", "iι", "kκ", "x×", "‐–—−", "'‘’′´", "·⋅∙•", "∑Σ")
_BRACKETS_AND_BARS = "()[]{}/|"
_NEAREST_MODELS = 100
_CANDIDATES = 10

# Likenesses, from 0 to 1.
_CERTAIN = 0.9
_SURE_OF_A_COMPARISON = 0.85  # The head of an arrow comes close.
SURE = 0.8
_PLAUSIBLE = 0.72
_TIE = 0.02
LEAD = 0.05
"""By how much one character must be more alike than another to be preferred."""

_EM_DASH_EMS = 0.85
# These are so like the sign that only their height on the line tells them from it.
_STAND_INS_FOR_DEGREE = ("0", "o", "O", "8", "u")
_STAND_INS_FOR_CHI = ("x", "v", "c", "w", None)
_DEGREE_MIN_RISE_EMS = 0.25
_DEGREE_MIN_ASPECT = 0.88
_CHI_MIN_DEPTH_EMS = 0.12
_SMALL_CAPITAL_EMS = 0.62
_PRIME_MIN_EMS = 0.4
_PRIME_MAX_EMS = 0.62
_PRIME_MIN_RISE_EMS = 0.02
_PRIME_MAX_RISE_EMS = 0.15


@lru_cache(maxsize=4096)
def read_shape(shape: Shape | None, claim: str | None) -> str:
    """Return the claim if the shape bears it out, else the sign that it plainly is, else the unmapped glyph's mark."""
    if shape is None:
        return claim or " "
    if claim in _STAND_INS_FOR_DEGREE and _is_degree(shape):
        return "°"
    if claim in _STAND_INS_FOR_CHI and _is_chi(shape):
        return "χ"
    if not claim:
        return _plain_sign(shape, 0)
    if any(shape.likeness_in_place(model) >= _CERTAIN for model in _models(claim)):
        return claim
    claim_likeness = likeness_to(shape, claim)
    if claim_likeness >= _CERTAIN:
        return claim
    best_likeness, best = _ranked(shape)[0]
    if claim_likeness >= _PLAUSIBLE and not _refutes(best, best_likeness, claim, claim_likeness):
        return claim
    sign = _plain_sign(shape, claim_likeness)
    return claim if _look_alike(claim, sign) else sign


def is_best_match(shape: Shape, character: str) -> bool:
    """Return whether the shape is like this character, and not clearly more like any other."""
    if not has_model(character):
        return False
    best_likeness, _ = _ranked(shape)[0]
    return _best_likeness(shape, character) >= max(_PLAUSIBLE, best_likeness - LEAD)


def has_model(character: str) -> bool:
    """Return whether it is known what this character looks like."""
    return bool(character and _models(character))


def _plain_sign(shape: Shape, claim_likeness: float) -> str:
    """Return the sign that the shape is clearly most like, or the unmapped glyph's mark."""
    if _is_prime(shape):
        return "′"
    ranked = _ranked(shape)
    if _best_likeness(shape, "×") >= max(_CERTAIN, ranked[0][0] - _TIE):
        # Without serifs the letter has the sign's shape, but fonts rarely misreport their letters.
        ranked = [(likeness, character) for likeness, character in ranked if character not in "xXχ"]
    (best_likeness, best), (second_likeness, _) = ranked[:2]
    has_clear_lead = best_likeness >= max(second_likeness, claim_likeness) + LEAD
    needed = _SURE_OF_A_COMPARISON if best in "<>≤≥" else SURE
    if best not in _READABLE or best_likeness < needed or not has_clear_lead:
        return UNMAPPED_GLYPH
    if best == "−" and shape.extent > _EM_DASH_EMS:
        return "—"
    return best


def _look_alike(character: str, other: str) -> bool:
    is_other_form = character in _DRAWN_AS.get(other, "")
    return is_other_form or any(character in group and other in group for group in _LOOK_ALIKE)


@lru_cache(maxsize=256)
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
    for character in _READABLE + _OTHERS:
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
        and likeness_to(shape, "/") >= SURE
    )


def _is_degree(shape: Shape) -> bool:
    """Return whether the shape is a small round ring high above the line. A raised zero is narrower."""
    rise = shape.middle - shape.extent / 2
    return rise > _DEGREE_MIN_RISE_EMS and shape.aspect > _DEGREE_MIN_ASPECT and _best_likeness(shape, "°") >= _CERTAIN


def _is_chi(shape: Shape) -> bool:
    """Return whether the shape is a cross that reaches below the line, and more so than it is a y."""
    depth = shape.extent / 2 - shape.middle
    if depth < _CHI_MIN_DEPTH_EMS:
        return False
    likeness = _best_likeness(shape, "χ")
    return likeness >= _CERTAIN and likeness > _best_likeness(shape, "y") + LEAD


def _refutes(rival: str, rival_likeness: float, claim: str, claim_likeness: float) -> bool:
    """Return whether the shape is so much more like `rival` that the claim must be wrong.

    A letter in an odd face may well look more like another letter, but hardly like a sign.
    """
    is_letter_or_digit = rival.isascii() and rival.isalnum()
    if is_letter_or_digit or _look_alike(claim, rival):
        return False
    lead = LEAD if rival in SIGNS + _GREEK else 3 * LEAD
    return rival_likeness >= max(claim_likeness + lead, SURE - LEAD)


def _best_likeness(shape: Shape, character: str) -> float:
    return max(map(shape.likeness_in_place, _models(character)), default=0.0)


def likeness_to(shape: Shape, claim: str) -> float:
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
    """Return the shapes of a character, or of the letters of a ligature, in the standard fonts."""
    fonts = standard_fonts()
    if not character.isalnum() or not character.isascii():
        fonts = [*fonts, _mathematical_font()]
    shapes = [Shape.of_bars(_JOINED_PLUS_MINUS)] if character == "±" else []
    for font in fonts:
        for form in (character, *_DRAWN_AS.get(character, "")):
            glyphs = [mupdf.fz_encode_character(font, ord(letter)) for letter in form]
            if all(glyphs):
                shapes.append(Shape.of_row(font, glyphs))
    return [shape for shape in shapes if shape]


@cache
def standard_fonts() -> list[mupdf.FzFont]:
    """Return the fonts whose glyphs are the models."""
    return [pymupdf.Font(face).this for face in _FACES]


@cache
def _mathematical_font() -> mupdf.FzFont:
    """Return the font that MuPDF falls back on for mathematics, which has the rarer signs."""
    _, font = mupdf.fz_encode_character_with_fallback(standard_fonts()[0], ord("⩾"), 0, 0)
    return font
