"""Compare one number of a draft with one of its source: the value, the sign, and what each is printed as."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from citeproof.rules.binding.roles import other_measure
from citeproof.rules.claim_numbers import ABOUT, ABOVE, BELOW
from citeproof.rules.numbers import Reading, Role
from citeproof.rules.numbers.results import FIRST_ENDS, SECOND_ENDS, SPREADS
from citeproof.rules.numbers.terms import DIFFERENCES, RATIOS

Agreement = Literal[
    "same",
    "doubtful",  # It is no misquotation, or may be none, but it is not what the source prints.
    "other_value",
    "other_sign",
    "other_comparison",
    "other_role",
    "other_measure",
    "other_unit",
]
Part = Literal["value", "count", "total", "percent", "first end", "second end", "spread", "p"]

WHOLE: tuple[Role, ...] = ("count", "n", "denominator")
_PARTS: dict[Role, tuple[Part, ...]] = {
    **dict.fromkeys(FIRST_ENDS, ("first end",)),
    **dict.fromkeys(SECOND_ENDS, ("second end",)),
    **dict.fromkeys(SPREADS, ("spread",)),
    "bracketed": ("spread", "percent", "count"),
    "p": ("p",),
    "count": ("count",),
    "denominator": ("total",),
    "n": ("count", "total"),
    "percent": ("percent",),
    "unknown": ("value", "count", "total", "percent"),
}
_RIVAL_ROLES = (
    {"mean", "median"},
    {"sd", "se", "iqr"},
    {"lower", "q1", "min"},
    {"upper", "q3", "max"},
)
_NEAR_BOUND = Decimal("0.25")
"""`Over 900` speaks of a number that is higher by up to this share."""
_MOST_ADDED_ZEROS = 10
"""As a factor. A draft may write 3.0 for 3, but its 3.00 is another measurement."""
_SIDES = {"<": -1, "≤": -1, "=": 0, ">": 1, "≥": 1}
_UNIT_SPELLINGS = (("µ|μ|mc", "u"), (r"^(?:hours?|hrs?)$", "h"), (r"^(min|mo|[dwy](?=ay|ee|k|ea|r)).*", r"\1"))


def is_rounding(written: Decimal, exact: Decimal) -> bool:
    """Return whether a number is another, or that number rounded to fewer places. A half may go either way."""
    return abs(written - exact) <= last_place(written) / 2


def last_place(written: Decimal, before: str = "") -> Decimal:
    """Return the value of a number's last digit. After `about`, the zeros of 800 only hold places."""
    is_round = bool(before) and _is_about(before) and written == written.to_integral_value()
    exponent = int(written.as_tuple().exponent)
    if is_round and exponent >= 0:
        exponent = int(written.normalize().as_tuple().exponent)
    return Decimal(1).scaleb(exponent)


def is_whole(reading: Reading) -> bool:
    """Return whether a number is written without decimals."""
    return reading.value.as_tuple().exponent == 0


def parts_of(reading: Reading) -> set[Part]:
    """Return which parts of a result a number may be."""
    parts = set(_PARTS.get(reading.role, ("value",)))
    if reading.is_percent and "value" in parts:
        parts.add("percent")
    return parts


def may_be_one_part(ours: Reading, theirs: Reading) -> bool:
    """Return whether two numbers may be the same part of a result."""
    if not parts_of(ours) & parts_of(theirs):
        # A table says only in its heading that a mean is in percent.
        return ours.role == "percent" and theirs.role in ("mean", "median", "estimate") and theirs.measure not in RATIOS
    for one, other in ((ours, theirs), (theirs, ours)):
        if one.measure in RATIOS and not one.is_carried_over and one.role == "estimate":
            return other.role in ("estimate", "unknown") or other.is_carried_over
        if one.role in ("time", "dose") and other.role in ("mean", "median", "estimate", "statistic"):
            return False
    return True


def compare_values(ours: Reading, theirs: Reading, before: str, *, is_negated: bool = False) -> Agreement:
    """Return how a draft's number, which follows the words `before`, agrees with a printed one in value.

    `is_negated` says that one of them gives a fall with a minus, and the other with a word.
    """
    printed = -theirs.value if is_negated else theirs.value
    own_side = _SIDES[ours.comparison]
    printed_side = _SIDES[theirs.comparison]
    if ours.value == printed and last_place(ours.value) * _MOST_ADDED_ZEROS < last_place(printed) <= 1:
        return "doubtful"
    if ours.value == printed:
        return _compare_sides(own_side, printed_side, before)
    if ours.value == -printed:
        return "other_sign"
    is_exact = printed_side or (ours.role in WHOLE and printed != printed.to_integral_value())
    if not is_exact and abs(ours.value - printed) <= last_place(ours.value, before) / 2:
        is_true = not own_side or (ours.role != "p" and (printed - ours.value) * own_side > 0)
        if is_true and ours.value:
            return "same"
        return "doubtful"
    return "doubtful" if _is_compatible(ours, theirs, printed, before) else "other_value"


@lru_cache(maxsize=256)
def _is_about(before: str) -> bool:
    return bool(ABOUT.search(before))


@lru_cache(maxsize=256)
def _side_in_words(before: str) -> int:
    return bool(ABOVE.search(before)) - bool(BELOW.search(before))


def _compare_sides(own_side: int, printed_side: int, before: str) -> Agreement:
    if printed_side in (own_side, own_side or _side_in_words(before)):
        return "same"
    return "other_comparison"


def _is_compatible(ours: Reading, theirs: Reading, printed: Decimal, before: str) -> bool:
    """Return whether two values can both be right: a bound and a value within it, or a value and its rounding."""
    own_side = _SIDES[ours.comparison] or _side_in_words(before)
    printed_side = _SIDES[theirs.comparison]
    gap = printed - ours.value
    if own_side and gap * own_side > 0 and printed_side in (0, own_side):
        return ours.role == "p" or abs(gap) <= abs(ours.value) * _NEAR_BOUND
    if printed_side:
        return not own_side and gap * printed_side < 0
    if _is_about(before) and not ours.value % 5 and abs(gap) <= abs(ours.value) * _NEAR_BOUND / 2:
        return True
    return is_rounding(printed, ours.value)


def compare_roles(ours: Reading, theirs: Reading, measures: Callable[[], set[str]]) -> Agreement:
    """Return whether two numbers are printed as the same thing. `measures` gives those that the passage names."""
    is_named = not ours.is_carried_over and not theirs.is_carried_over
    if ours.role != theirs.role and any({ours.role, theirs.role} <= rivals for rivals in _RIVAL_ROLES):
        return "other_role" if is_named or ours.role not in ("mean", "median") else "doubtful"
    if ours.measure and theirs.measure:
        if other_measure(ours.measure, {theirs.measure}) and other_measure(theirs.measure, {ours.measure}):
            return "other_measure"
        kinds = {ours.measure in RATIOS, theirs.measure in RATIOS}
        is_difference = ours.measure in DIFFERENCES or theirs.measure in DIFFERENCES
        if len(kinds) > 1 and is_difference and is_named and "difference" not in (ours.measure, theirs.measure):
            return "other_measure"
    elif ours.measure in RATIOS and other_measure(ours.measure, measures()):
        return "doubtful"
    return "same"


def is_other_unit(ours: str | None, theirs: str | None) -> bool:
    """Return whether two numbers each have a unit, and not the same. What a unit is divided by is not compared."""
    return bool(ours and theirs and _plain_unit(ours) != _plain_unit(theirs))


def _plain_unit(unit: str) -> str:
    unit = unit.lower().split("/")[0].replace(" ", "")
    for spelling, usual in _UNIT_SPELLINGS:
        unit = re.sub(spelling, usual, unit)
    return unit.removesuffix("s") or unit
