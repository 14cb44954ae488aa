"""Close the gaps of letter-spaced words and formulas, such as `R E S U L T S` and `p = 0 . 0 5`.

An em is the font's size.
"""

import re
from collections.abc import Container
from itertools import groupby, pairwise
from statistics import median

from zotero_fulltext.extract.lines import MAIN_SECTION
from zotero_fulltext.extract.placed_line import Edit, Glyph, gap_ems

# Three or more characters that each stand alone. A ligature counts as one.
_SINGLES = re.compile(r"(?<!\S)(?:ff?[il]|ff|\S)(?: (?:ff?[il]|ff|\S)(?!\S)){2,}")
_SIGN_OF_TRACKING = re.compile(r"\d [.·] \d|[=<>≤≥±] (?:\d (?:, )?|\. )\d|\d \d %|(?:[^\W\d] ){3}[^\W\d]")
_SPACED_DECIMAL = re.compile(r"\d [.·] \d")
# Such as `p = 0.0 5` or `n = 1 20`, in prose. Three digits after a space are thousands.
_SPLIT_NUMBER = re.compile(r"(?:[=<≤≥±] ?\d+|\d\.\d+)(?P<space> )\d\d?(?=[),;%]|\.(?!\d)| [a-z])")
_VOWEL = re.compile("[aeiouyáéíóúаеиоуыяαεηιου]")
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_MIN_WORD_CHARS = 4
# Word gaps are wider than letter gaps by a space, which is at least this wide.
_SPACE_EMS = 0.14
_MAX_TRACKING_EMS = 0.6
_STRAY_GAP_EMS = 0.2
_SAME_BASELINE_EMS = 0.05
_OPERATORS = "=<>≤≥±×"


def may_be_tracked(text: str) -> bool:
    """Return whether the text has single characters that could be a letter-spaced word or number."""
    return any(_SIGN_OF_TRACKING.search(singles[0]) for singles in _SINGLES.finditer(text))


def tracking_gaps(text: str, glyphs: dict[int, Glyph], words: Container[str]) -> list[Edit]:
    """Return an edit for each space that only letter-spacing has made. `words` are the paper's, in lower case."""
    edits = []
    for singles in _SINGLES.finditer(text):
        if not _SIGN_OF_TRACKING.search(singles[0]):
            continue
        spaces = [offset for offset in range(*singles.span()) if text[offset] == " "]
        if not all(offset - 1 in glyphs and offset + 1 in glyphs for offset in spaces):
            continue
        narrow = _letter_gaps(spaces, glyphs)
        groups = _groups(spaces, narrow)
        spelt = [text[group[0] - 1 : group[-1] + 2] for group in groups]
        is_typed = any(glyphs[offset + 1].follows_drawn_space for offset in narrow)
        has_word_gaps = _has_wider_gap(text, narrow, glyphs)
        if any(_is_word_or_number(letters, words, is_typed, has_word_gaps) for letters in spelt):
            edits += [Edit(offset, offset + 1, "") for offset in narrow if not _is_beside_operator(text, offset)]
    return edits


def may_have_split_number(text: str) -> bool:
    """Return whether one or two digits follow a value, with only a space between."""
    return bool(_SPLIT_NUMBER.search(text))


def gaps_in_numbers(text: str, glyphs: dict[int, Glyph]) -> list[Edit]:
    """Return an edit for each gap between digits that is no drawn space, and narrower than the line's word gaps."""
    edits = []
    for number in _SPLIT_NUMBER.finditer(text):
        offset = number.start("space")
        left = glyphs.get(offset - 1)
        right = glyphs.get(offset + 1)
        if not left or not right or right.follows_drawn_space or not _is_level(left, right):
            continue
        if 0 < gap_ems(left, right) < _STRAY_GAP_EMS and _has_wider_gap(text, [offset], glyphs):
            edits.append(Edit(offset, offset + 1, ""))
    return edits


def _letter_gaps(spaces: list[int], glyphs: dict[int, Glyph]) -> list[int]:
    """Return the spaces that are about as narrow as the narrowest. Where some are mere gaps, only those count."""
    level = [offset for offset in spaces if _is_level(glyphs[offset - 1], glyphs[offset + 1])]
    undrawn = [offset for offset in level if not glyphs[offset + 1].follows_drawn_space]
    widths = {offset: gap_ems(glyphs[offset - 1], glyphs[offset + 1]) for offset in undrawn or level}
    if not widths:
        return []
    # Kerning narrows a few gaps, so the narrowest alone is no measure.
    ordered = sorted(widths.values())
    tracking = median(ordered[: len(ordered) // 2 + 1])
    widest = min(tracking + _SPACE_EMS, _MAX_TRACKING_EMS)
    return [offset for offset, width in widths.items() if 0 < width < widest]


def _is_level(left: Glyph, right: Glyph) -> bool:
    return abs(left.place.y - right.place.y) < _SAME_BASELINE_EMS * left.place.size


def _groups(spaces: list[int], narrow: list[int]) -> list[list[int]]:
    """Return the narrow spaces of each word."""
    is_narrow = set(narrow).__contains__
    return [list(group) for is_in_word, group in groupby(spaces, key=is_narrow) if is_in_word]


def _has_wider_gap(text: str, narrow: list[int], glyphs: dict[int, Glyph]) -> bool:
    """Return whether all other spaces of the line are drawn or wider, so that these are not its word gaps."""
    if not narrow:
        return False
    widest = max(gap_ems(glyphs[offset - 1], glyphs[offset + 1]) for offset in narrow)
    others = []
    for left, right in pairwise(glyphs.values()):
        if text[left.offset + 1 : right.offset] == " " and left.offset + 1 not in narrow:
            others.append(right.follows_drawn_space or gap_ems(left, right) > widest + _SPACE_EMS / 2)
    return bool(others) and 2 * sum(others) > len(others)


def _is_word_or_number(spaced: str, words: Container[str], is_typed: bool, has_word_gaps: bool) -> bool:
    """Return whether these characters belong together. Panel labels, scale points and bases do not."""
    if _SPACED_DECIMAL.search(spaced):
        return True
    word = spaced.replace(" ", "").lower().strip(".,:;()")
    if not word.isalpha():
        return has_word_gaps and not is_typed and not word.startswith(("012", "123"))
    if len(word) < _MIN_WORD_CHARS or word in _ALPHABET:
        return False
    if word in words or MAIN_SECTION.fullmatch(word):
        return True
    is_pronounceable = bool(_VOWEL.search(word)) and not set(word) <= set("acgtu")
    return not is_typed and is_pronounceable and (has_word_gaps or len(word) > _MIN_WORD_CHARS)


def _is_beside_operator(text: str, offset: int) -> bool:
    return text[offset - 1] in _OPERATORS or text[offset + 1] in _OPERATORS
