"""Tell which letters a ligature joins, by its name, its width and its shape."""

from zotero_fulltext.extract.fonts.glyph_shapes import LEAD, SURE, likeness_to
from zotero_fulltext.extract.fonts.pdf_fonts import PdfFont
from zotero_fulltext.extract.fonts.shape_grid import Shape
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

LIGATURES = ("fi", "fl", "ff", "ffi", "ffl", "ft", "ti", "tt", "tti", "tf", "Th")
WIDEST_LETTER_EMS = {"f": 0.395, "t": 0.45, "T": 0.8}
"""The letters that ligatures begin with. A glyph that is wider than this may be the whole ligature."""

# Likenesses, from 0 to 1. All ligatures are much alike, so a small lead has to do.
_UNMISTAKABLE = 0.95
_ALIKE = 0.85
_SMALL_LEAD = 0.01
_RARITY = {"ft": 0.02, "tf": 0.02}
# A ligature's width, as a share of that of its letters.
_MIN_WIDTH_SHARE = 0.84
_MAX_WIDTH_SHARE = 1.07


def read_ligature(font: PdfFont, code: int, first: str, named: str) -> str:
    """Return the letters of a glyph that begins with `first`, or nothing if it is no ligature.

    `named` is what the glyph's name says. Letters that cannot be told are one unmapped glyph.
    """
    shape = font.shape(code)
    if shape is None:
        return ""
    if len(named) > 1 and named.startswith(first) and likeness_to(shape, named) >= SURE:
        return named
    likenesses = {letters: likeness_to(shape, letters) for letters in LIGATURES if letters.startswith(first)}
    needed = max(_ALIKE, likeness_to(shape, first) + LEAD) if first else _ALIKE
    if max(likenesses.values()) < needed:
        return ""
    best_likeness, best = _clear_best(font, code, shape, likenesses)
    # Any dense mark is somewhat like a ligature.
    is_ligature = first or _width_of(font, code, best) or best_likeness >= _UNMISTAKABLE
    return best if is_ligature else UNMAPPED_GLYPH


def _clear_best(font: PdfFont, code: int, shape: Shape, likenesses: dict[str, float]) -> tuple[float, str]:
    """Return the likeness and the letters of the ligature that leads among those that fit, if one does."""
    fitting = [letters for letters in likenesses if _has_width(font, code, letters) and _has_ending(shape, letters)]
    scores = [(likenesses[letters] - _RARITY.get(letters, 0), letters) for letters in fitting]
    scores.sort(reverse=True)
    runner_up = scores[1][0] if len(scores) > 1 else 0
    if not scores or scores[0][0] < max(_ALIKE, runner_up + _SMALL_LEAD):
        return 0, UNMAPPED_GLYPH
    return scores[0]


def ligature_likeness(shape: Shape) -> float:
    """Return how like the likeliest ligature a shape is, from 0 to 1."""
    return max(likeness_to(shape, letters) for letters in LIGATURES)


def _width_of(font: PdfFont, code: int, letters: str) -> float:
    """Return the width of these letters in the font's other glyphs, or 0 if it lacks one of them."""
    total = 0.0
    for letter in letters:
        widths = [font.advance(other) for other in font.codes_for(letter) if other != code]
        if not any(widths):
            return 0.0
        total += min(width for width in widths if width)
    return total


def _has_width(font: PdfFont, code: int, letters: str) -> bool:
    """Return whether the glyph is about as wide as these letters, or the font lacks one of them."""
    width = _width_of(font, code, letters)
    return not width or _MIN_WIDTH_SHARE < font.advance(code) / width < _MAX_WIDTH_SHARE


def _has_ending(shape: Shape, letters: str) -> bool:
    """Return whether the shape ends in a tall stem just if the last letter has one."""
    if letters.endswith(("i", "ft")):
        return not shape.ends_in_a_tall_stem()
    if letters.endswith(("l", "f")):
        return shape.ends_in_a_tall_stem()
    return True
