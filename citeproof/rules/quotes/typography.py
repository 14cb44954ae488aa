"""Which differences in spaces, dashes and raising are typography, and where a quote may start and end."""

import re

from citeproof.rules.quotes.skeleton import (
    CELL,
    CELL_AFTER,
    DASH,
    DECIMAL_POINT,
    EDGE,
    EXPONENT_END,
    FALL,
    LONG,
    MINUS,
    NUMBER_COMMA,
    RISE,
    SPACE,
    SPACE_AFTER,
    THIN,
    Skeleton,
    is_letter,
)

_QUALIFIERS = frozenset("<>≤≥±~≈≠≪≫≮≯≰≱≲≳∓")
_CURRENCIES = frozenset("$£€¥₹")
_NUMBER_GOES_ON = re.compile(r"[/:',]\d|[x·]10")


def _is_numeric(character: str) -> bool:
    return character.isdigit() or character in (DECIMAL_POINT, NUMBER_COMMA)


def _is_in_word(character: str) -> bool:
    return _is_numeric(character) or is_letter(character)


def same_gap(quoted: int, written: int, left: str, right: str) -> bool:
    """Whether two gaps mean the same between these two characters."""
    differing = quoted ^ written
    if differing & EXPONENT_END or (differing & RISE and left.isdigit()):
        return False
    if written & RISE and not written & SPACE and quoted & (SPACE | RISE) == SPACE and right.isdigit():
        return False  # A raised number may be typed flat, but not set apart as a number of its own.
    if quoted >= DASH and written >= DASH:
        return not (_is_numeric(right) or right in _CURRENCIES) or _same_dashes_before_number(quoted, written, left)
    if quoted >= DASH or written >= DASH:
        return _is_only_a_hyphen(max(quoted, written), min(quoted, written), left, right)
    if _is_numeric(left) and _is_numeric(right):
        apart = SPACE | EDGE | RISE
        is_grouping = (quoted | written) & (THIN | CELL) == THIN
        return is_grouping or bool(quoted & apart) == bool(written & apart)
    if is_letter(left) and is_letter(right):
        return not differing & SPACE or bool((quoted | written) & (EDGE | RISE))
    return True


def _same_dashes_before_number(quoted: int, written: int, left: str) -> bool:
    if quoted // DASH != written // DASH:
        return False
    if (quoted | written) & CELL_AFTER:
        return bool(quoted & written & SPACE_AFTER)  # A dash alone in its cell is not the next cell's sign.
    if not (left.isdigit() or left in "%)") or quoted // DASH > 1:
        return True
    either = MINUS | SPACE | SPACE_AFTER
    return _is_sign(quoted) == _is_sign(written) or written & either == either


def _is_sign(gap: int) -> bool:
    """After a number, a dash is the next number's sign if it stands apart from the first and close to the second."""
    return bool(gap & CELL) or gap & (SPACE | SPACE_AFTER) == SPACE


def _is_only_a_hyphen(dashed: int, bare: int, left: str, right: str) -> bool:
    """Whether a dash may be left out: only inside a word, never where it could be a sign or a range."""
    if dashed & (MINUS | LONG | RISE | SPACE | CELL_AFTER) or dashed // DASH > 1:
        return False
    if is_letter(right) and (is_letter(left) or left.isdigit()):
        return not (dashed & SPACE_AFTER and bare & SPACE)
    return is_letter(left) and right.isdigit() and not dashed & SPACE_AFTER and not bare & SPACE


def starts_cleanly(source: Skeleton, start: int, quoted: int) -> bool:
    """`quoted` is the gap that the quote opens with, which may hold a sign."""
    chars, gap = source.chars, source.gaps[start]
    left, first = chars[start - 1 : start], chars[start]
    is_number = _is_numeric(first) or first in _CURRENCIES
    if is_number and left in _CURRENCIES and not gap & (CELL | DASH):
        return quoted < DASH and starts_cleanly(source, start - 1, 0)
    if quoted >= DASH:
        attached = _is_in_word(left) and not gap & SPACE
        if gap < DASH or attached or (gap & CELL_AFTER and not quoted & SPACE_AFTER):
            return False
        return not is_number or (_is_sign(gap) if left.isdigit() else left not in _QUALIFIERS)
    if gap >= DASH:
        if is_number:
            # Even a dash that stands loose may be a minus. Only an em dash closed up to a word is surely not.
            return bool(gap & CELL_AFTER) or (gap & (LONG | SPACE) == LONG and is_letter(left))
        return bool(gap & (SPACE | LONG | FALL)) or not (_is_in_word(left) and _is_in_word(first))
    if gap & CELL:
        return True
    if is_number and (left in _QUALIFIERS or (gap & RISE and not quoted & RISE) or _ends_a_number(source, start)):
        return False
    if gap & (SPACE | FALL):
        return True
    if left == "'" and is_letter(first):
        return bool(source.gaps[start - 1] & SPACE) or not is_letter(chars[max(start - 2, 0) : start - 1])
    return not (_is_in_word(left) and _is_in_word(first)) and not (left == "+" and is_number)


def _ends_a_number(source: Skeleton, start: int) -> bool:
    """The `480` of `12 480`, the `10` of `3/10` and the power of ten in `2 × 10⁶`."""
    chars = source.chars
    return chars.endswith("minus", 0, start) or _number_goes_on(source, start - 1) or _parts_thousands(source, start)


def _number_goes_on(source: Skeleton, position: int) -> bool:
    """Whether the sign at this position ties the digit before it to what follows."""
    chars = source.chars
    if position < 1 or not chars[position - 1].isdigit():
        return False
    if chars.startswith("10", position) and source.gaps[position + 2] & RISE:
        return True  # An asterisk for times is not in the skeleton.
    is_punctuation = chars[position : position + 1] in (":", ",", "'") and source.gaps[position + 1]
    return bool(_NUMBER_GOES_ON.match(chars, position)) and not is_punctuation


def _parts_thousands(source: Skeleton, position: int) -> bool:
    def digits(places: range) -> int:
        count = 0
        for i in places:
            if not (0 <= i < len(source.chars) and source.chars[i].isdigit()):
                break
            count += 1
            if source.gaps[i + (places.step > 0)]:
                break
        return count

    before = digits(range(position - 1, position - 5, -1))
    return source.gaps[position] == SPACE and 0 < before < 4 and digits(range(position, position + 4)) == 3


def _is_attached(gap: int, last: str) -> bool:
    """Some PDFs leave a space between a number and its exponent."""
    return not gap & SPACE or (last.isdigit() and not gap & CELL)


def ends_cleanly(source: Skeleton, end: int, quoted: int) -> bool:
    chars, gap = source.chars, source.gaps[end]
    last, right = chars[end - 1], chars[end : end + 1]
    if (gap ^ quoted) & EXPONENT_END or (gap & RISE and _is_in_word(last) and _is_attached(gap, last)):
        return False
    if quoted >= DASH:
        return gap >= DASH and (bool(gap & (SPACE_AFTER | LONG)) or not _is_in_word(right))
    if gap >= DASH:
        if (last.isdigit() or last == "%") and _is_numeric(right):
            return _is_sign(gap)
        return bool(gap & (SPACE | LONG)) or not _is_in_word(last)
    if gap & CELL:
        return True
    if last.isdigit() and (_number_goes_on(source, end) or _parts_thousands(source, end)):
        return False
    if gap & (SPACE | FALL):
        return True
    if right == "'" and is_letter(last):
        return bool(source.gaps[end + 1]) or not is_letter(chars[end + 1 : end + 2])
    return not (_is_in_word(last) and (_is_in_word(right) or right in ("+", "%", "‰")))
