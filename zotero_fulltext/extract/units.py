"""Find the thin spaces of a quantity such as `5 mL min⁻¹`, which are too narrow for MuPDF to see.

An em is the font's size.
"""

import re
from itertools import pairwise
from statistics import median

from zotero_fulltext.extract.placed_line import Edit, Glyph, gap_ems

UNIT = r"""
    (?: [kmMµμnpcd]? (?: mol | Eq | Gy | Hz | Pa | Da | eV | cal | bar | [gLlmMVWJUN] )
      | mmHg | min(?:utes)? | h(?:ours?|a|r)? | [mµμn]?s | d(?:ays?)? | weeks? | months? | y(?:ears?|r)
      | IU | K | rpm | ppm | psi | °C
    )
"""
"""A pattern for `re.VERBOSE`. It matches such as `mg`, `μL`, `kJ` and `min`."""

_QUANTITY = re.compile(
    rf"""
    (?<![\w/-]) (?<!<su[bp]>) (?:
        \d+ (?:[.,]\d+)? {UNIT}{{1,3}} \b                                        # 5mg
      | {UNIT}{{2,3}} (?=<sup>[-−–][ ]?\d)                                           # mLmin<sup>−1</sup>
    )
    | (?<=\d</sup>) {UNIT} \b                                                    # kg<sup>−1</sup>min
    """,
    re.VERBOSE,
)
_ONE_UNIT = re.compile(UNIT, re.VERBOSE)
_TAG_CHARS = len("</sup>")
# By this much a thin space is wider than the usual gap between the line's letters.
_THIN_SPACE_EMS = 0.075


def may_lack_thin_space(text: str) -> bool:
    """Return whether a unit touches a number or another unit."""
    return bool(_fused_quantities(text))


def thin_spaces(text: str, glyphs: dict[int, Glyph]) -> list[Edit]:
    """Return an edit for each gap in a quantity that is wider than the gaps between letters."""
    quantities = _fused_quantities(text)
    touching = [gap_ems(left, right) for left, right in pairwise(glyphs.values()) if right.offset == left.offset + 1]
    if not quantities or not touching:
        return []
    # A short cell has too few gaps to tell its usual one, and a thin space must not pass for that.
    usual_gap = max(median(sorted(touching)[: len(touching) // 2 + 1]), 0) if len(touching) > 1 else 0
    edits = []
    for quantity in quantities:
        for offset in range(*quantity.span()):
            follows_tag = text.endswith("</sup>", 0, offset)
            left = glyphs.get(offset - 1 - _TAG_CHARS if follows_tag else offset - 1)
            right = glyphs.get(offset)
            if left and right and _ONE_UNIT.match(text, offset) and gap_ems(left, right) > usual_gap + _THIN_SPACE_EMS:
                edits.append(Edit(offset, offset, " "))
    return edits


def _fused_quantities(text: str) -> list[re.Match[str]]:
    found = _QUANTITY.finditer(text)
    return [match for match in found if text.endswith(">", 0, match.start()) or not _ONE_UNIT.fullmatch(match[0])]
