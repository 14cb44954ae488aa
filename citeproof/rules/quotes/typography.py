"""Decide which differences in spaces, dashes and raising are typography, and where a quote may start and end.

Throughout, `quoted` is a gap of the quote, and `written` is the source's gap in the same place. `skeleton` explains
the bits of a gap.
"""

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
"""Signs that change the meaning of the number after them."""
_CURRENCIES = frozenset("$£€¥₹")
_PER_CENT = ("%", "‰")
_NUMBER_PUNCTUATION = (DECIMAL_POINT, NUMBER_COMMA)
_NUMBER_GOES_ON = re.compile(r"[/:',]\d|[x·]10")
_THOUSANDS_DIGITS = 3
_LONGEST_ITEM = 400
"""How many characters are read to tell a list's dash from a minus sign at the start of a wrapped line."""
_BULLET = re.compile(r"(?:\A|[.:;] ?\n|\n\n|^ {0,8}[-#].*\n) {0,8}- \Z", re.MULTILINE)
_TWO_HANGUL_SYLLABLES = re.compile("[가-힣]{2}")
"""Korean attaches particles and endings to its words, so a quote may start or end between two syllables."""

_SEPARATES_DIGITS = SPACE | EDGE | RISE
_SPACED_MINUS = MINUS | SPACE | SPACE_AFTER
_NEVER_A_HYPHEN = MINUS | LONG | RISE | SPACE | CELL_AFTER


def same_gap(quoted: int, written: int, left: str, right: str) -> bool:
    """Return whether two gaps mean the same between these two characters."""
    if (quoted | written) & (RISE | EXPONENT_END) and _raising_differs(quoted, written, left, right):
        return False
    if quoted >= DASH and written >= DASH:
        return not _starts_number(right) or _same_dashes_before_number(quoted, written, left)
    if quoted >= DASH:
        return _is_only_a_hyphen(quoted, written, left, right)
    if written >= DASH:
        return _is_only_a_hyphen(written, quoted, left, right)
    if _is_numeric(left) and _is_numeric(right):
        return _same_gap_between_digits(quoted, written)
    if is_letter(left) and is_letter(right):
        space_differs = (quoted ^ written) & SPACE
        at_shifted_text = (quoted | written) & (EDGE | RISE)
        return not space_differs or bool(at_shifted_text)
    return True


def _raising_differs(quoted: int, written: int, left: str, right: str) -> bool:
    """Return whether the quote raises or flattens text in a way that changes a number."""
    differing = quoted ^ written
    if differing & EXPONENT_END:
        return True
    if differing & RISE and left.isdigit():
        return True
    # A raised number may be typed flat, but not set apart as a number of its own.
    is_raised_and_attached = written & (SPACE | RISE) == RISE
    is_flat_and_apart = quoted & (SPACE | RISE) == SPACE
    return is_raised_and_attached and is_flat_and_apart and right.isdigit()


def _same_gap_between_digits(quoted: int, written: int) -> bool:
    """Return whether both gaps join the digits into one number, or both separate them."""
    groups_thousands = (quoted | written) & (THIN | CELL) == THIN
    if groups_thousands:
        return True
    return bool(quoted & _SEPARATES_DIGITS) == bool(written & _SEPARATES_DIGITS)


def _same_dashes_before_number(quoted: int, written: int, left: str) -> bool:
    """Return whether the dashes of both gaps read alike: as the number's sign, as a range, or as an empty cell."""
    dashes = quoted // DASH
    if dashes != written // DASH:
        # An em dash may be typed as two hyphens: `large--412 patients`.
        is_typed_em_dash = (quoted, written) == (2 * DASH, DASH | LONG)
        return is_typed_em_dash and is_letter(left)
    if (quoted | written) & CELL_AFTER:
        return bool(quoted & written & SPACE_AFTER)  # A dash alone in its cell is not the next cell's sign.
    follows_number = left.isdigit() or left in "%)"
    if not follows_number or dashes > 1:
        return True
    could_be_sign_or_range = written & _SPACED_MINUS == _SPACED_MINUS
    return could_be_sign_or_range or _is_sign(quoted) == _is_sign(written)


def _is_sign(gap: int) -> bool:
    """Return whether a dash between two numbers is the sign of the second.

    It is if it stands apart from the first and close to the second.
    """
    return bool(gap & CELL) or gap & (SPACE | SPACE_AFTER) == SPACE


def _is_only_a_hyphen(with_dash: int, without_dash: int, left: str, right: str) -> bool:
    """Return whether a dash may be left out: only inside a word, never where it could be a sign or a range."""
    if with_dash & _NEVER_A_HYPHEN or with_dash // DASH > 1:
        return False
    space_after_dash = with_dash & SPACE_AFTER
    space_instead = without_dash & SPACE
    if is_letter(right) and (is_letter(left) or left.isdigit()):
        return not (space_after_dash and space_instead)  # `ER- tumours` are not `ER tumours`.
    if is_letter(left) and right.isdigit():
        return not (space_after_dash or space_instead)  # `COVID-19` is `COVID19`.
    return False


def starts_cleanly(source: Skeleton, start: int, quoted: int) -> bool:
    """Return whether a quote may start at this position: it cuts no word or number, and drops or adds no sign.

    `quoted` is the gap that the quote opens with, which may hold a sign.
    """
    written = source.gaps[start]
    left = source.chars[start - 1 : start]
    first = source.chars[start]
    is_number = _starts_number(first)

    if is_number and left in _CURRENCIES and not written & (CELL | DASH):
        # The sign of `−$500` stands before the currency.
        return quoted < DASH and starts_cleanly(source, start - 1, 0)
    if quoted >= DASH:
        return _may_start_with_dash(quoted, written, left, first)
    if written >= DASH:
        return _may_start_after_dash(written, left, first) or _follows_bullet(source, start)
    if written & CELL:
        return True
    if is_number and _drops_start_of_number(source, start, quoted):
        return False
    if written & (SPACE | FALL):
        return True
    return _may_start_without_space(source, start, left, first)


def _may_start_with_dash(quoted: int, written: int, left: str, first: str) -> bool:
    """Return whether the source has the dash that the quote opens with, and means the same by it."""
    if written < DASH:
        return False
    if _is_in_word(left) and not written & SPACE:
        return False  # The dash is a hyphen or a range.
    if written & CELL_AFTER and not quoted & SPACE_AFTER:
        return False  # The dash is in the cell before.
    if not _starts_number(first):
        return True
    if left.isdigit():
        return _is_sign(written)
    return left not in _QUALIFIERS


def _may_start_after_dash(written: int, left: str, first: str) -> bool:
    """Return whether a quote may leave out the dash that stands before it."""
    if _starts_number(first):
        if written & CELL_AFTER:
            return True
        # Even a dash that stands loose may be a minus. Only an em dash closed up to a word is surely not.
        return written & (LONG | SPACE) == LONG and is_letter(left)
    if written & (SPACE | LONG | FALL):
        return True
    is_hyphen = _is_in_word(left) and _is_in_word(first)
    return not is_hyphen


def _follows_bullet(source: Skeleton, start: int) -> bool:
    """Return whether the dash before this position opens an item of a list."""
    _, offset = source.gap_span(start)
    before = source.text[max(offset - _LONGEST_ITEM, 0) : offset]
    return bool(_BULLET.search(before))


def _drops_start_of_number(source: Skeleton, start: int, quoted: int) -> bool:
    """Return whether the number at this position is incomplete without what stands before it.

    Examples are the `5` of `<5` or `minus 5`, the `480` of `12 480`, the `10` of `3/10`, and an exponent.
    """
    if source.chars[start - 1 : start] in _QUALIFIERS:
        return True
    if source.gaps[start] & RISE and not quoted & RISE:
        return True
    if source.chars.endswith("minus", 0, start):
        return True
    return _number_goes_on(source, start - 1) or _separates_thousands(source, start)


def _may_start_without_space(source: Skeleton, start: int, left: str, first: str) -> bool:
    """Return whether a quote may start at a character that touches the one before it."""
    if left == "'" and is_letter(first):
        # An opening quotation mark may be left out, but not the start of `can't`.
        before_mark = source.chars[max(start - 2, 0) : start - 1]
        return bool(source.gaps[start - 1] & SPACE) or not is_letter(before_mark)
    if left == "+" and _starts_number(first):
        return False
    if _TWO_HANGUL_SYLLABLES.fullmatch(left + first):
        return True
    return not (_is_in_word(left) and _is_in_word(first))


def ends_cleanly(source: Skeleton, end: int, quoted: int) -> bool:
    """Return whether a quote may end before this position: it cuts no word, number or range.

    `quoted` is the gap that the quote closes with.
    """
    written = source.gaps[end]
    last = source.chars[end - 1]
    right = source.chars[end : end + 1]

    if (written ^ quoted) & EXPONENT_END:
        return False
    if written & RISE and _carries_raised_text(last, written):
        return False
    if quoted >= DASH:
        return _may_end_with_dash(written, right)
    if written >= DASH:
        return _may_end_before_dash(written, last, right)
    if written & CELL:
        return True
    if last.isdigit() and (right in _PER_CENT or _number_goes_on(source, end) or _separates_thousands(source, end)):
        return False
    if written & (SPACE | FALL):
        return True
    return _may_end_without_space(source, end, last, right)


def _carries_raised_text(last: str, written: int) -> bool:
    """Return whether the raised text after this character belongs to it."""
    if not written & SPACE:
        return _is_in_word(last)
    # Some PDFs leave a space between a number and its exponent.
    return last.isdigit() and not written & CELL


def _may_end_with_dash(written: int, right: str) -> bool:
    """Return whether the source has the dash that the quote closes with, and it belongs to nothing after it."""
    if written < DASH:
        return False
    return bool(written & (SPACE_AFTER | LONG)) or not _is_in_word(right)


def _may_end_before_dash(written: int, last: str, right: str) -> bool:
    """Return whether a quote may leave out the dash that stands after it."""
    ends_with_number = last.isdigit() or last == "%"
    if ends_with_number and _is_numeric(right):
        return _is_sign(written)  # Otherwise it is a range.
    return bool(written & (SPACE | LONG)) or not _is_in_word(last)


def _may_end_without_space(source: Skeleton, end: int, last: str, right: str) -> bool:
    """Return whether a quote may end at a character that touches the one after it."""
    if right == "'" and is_letter(last):
        # A closing quotation mark may be left out, but not the end of `can't`.
        after_mark = source.chars[end + 1 : end + 2]
        return bool(source.gaps[end + 1]) or not is_letter(after_mark)
    if not _is_in_word(last) or _TWO_HANGUL_SYLLABLES.fullmatch(last + right):
        return True
    return not _is_in_word(right) and right not in ("+", *_PER_CENT)


def _number_goes_on(source: Skeleton, position: int) -> bool:
    """Return whether the sign at this position ties the digit before it to what follows, as in `3/10` or `2 × 10⁶`."""
    chars = source.chars
    if position < 1 or not chars[position - 1].isdigit():
        return False
    if chars.startswith("10", position) and source.gaps[position + 2] & RISE:
        return True  # An asterisk for times is not in the skeleton.
    if not _NUMBER_GOES_ON.match(chars, position):
        return False
    is_punctuation = chars[position] in ":,'" and source.gaps[position + 1] != 0
    return not is_punctuation


def _separates_thousands(source: Skeleton, position: int) -> bool:
    """Return whether the gap before this position may be the space of `12 480`."""
    if source.gaps[position] != SPACE:
        return False
    has_leading_group = 0 < _digits_before(source, position) <= _THOUSANDS_DIGITS
    return has_leading_group and _digits_from(source, position) == _THOUSANDS_DIGITS


def _digits_before(source: Skeleton, position: int) -> int:
    """Count the unbroken digits that end before this position, up to one more than a group of thousands has."""
    start = position
    earliest = max(position - _THOUSANDS_DIGITS - 1, 0)
    while start > earliest and source.chars[start - 1].isdigit():
        start -= 1
        if source.gaps[start]:
            break
    return position - start


def _digits_from(source: Skeleton, position: int) -> int:
    """Count the unbroken digits that start at this position, up to one more than a group of thousands has."""
    end = position
    latest = min(position + _THOUSANDS_DIGITS + 1, len(source.chars))
    while end < latest and source.chars[end].isdigit():
        end += 1
        if source.gaps[end]:
            break
    return end - position


def _is_numeric(character: str) -> bool:
    return character.isdigit() or character in _NUMBER_PUNCTUATION


def _starts_number(character: str) -> bool:
    return character.isdigit() or character in _NUMBER_PUNCTUATION or character in _CURRENCIES


def _is_in_word(character: str) -> bool:
    return is_letter(character) or _is_numeric(character)
