"""Tell on which scale a risk difference was entered, so that it can be stored as a proportion."""

import re
from dataclasses import replace
from decimal import Decimal

from citeproof.rules.arm_effects import effect_of_arms
from citeproof.rules.effects import Effect
from citeproof.rules.results.sheet import Key, Sheet

PERCENT = 100
_REACH = 45
"""How many characters from a number its unit may stand: `-0.5 (95% CI -1.2 to 0.3) percentage points`."""
_PER_MANY = re.compile(r"(?:\bper|/) ?(1[ ,]?0[0 ,]{1,7})(?<=0)(?!\d)")  # per 100 000
_IN_PERCENT = re.compile(r"(?<![89]\d)(?<![89]\d )(?<!9\d\.\d)%|percent|\bpp\b", re.IGNORECASE)  # But not a 95% CI.
_END_OF_CELL = re.compile(r"[|\n]")


def entered_per(sheet: Sheet) -> int | None:
    """Return what the entered risk difference is out of: 1 for a proportion, 100 for a percentage, or 1000 and so on.

    Another measure has no such scale.
    """
    effect = sheet.entry.effect
    if effect.effect_measure != "rd" or not effect.values:
        return None
    keys = [Key(field) for field in effect.values]
    for key in keys:
        printed = sheet.prints[key].verdict.printed_value if key in sheet.prints else None
        if printed:
            return 1 if abs(printed) > abs(sheet.numbers[key]["value"]) else PERCENT

    for wording in (sheet.entry.unit or "", *_wordings(sheet, keys[0])):
        if per_many := _PER_MANY.search(wording):
            return int(re.sub(r"\D", "", per_many[1]))
    if any(abs(value) > 1 for value in effect.values.values()):
        return PERCENT
    if by_arms := _scale_of_arms(sheet):
        return by_arms
    is_percent = any(_IN_PERCENT.search(wording) for wording in (sheet.entry.unit or "", *_wordings(sheet, keys[0])))
    return PERCENT if is_percent else 1


def _wordings(sheet: Sheet, key: Key) -> list[str]:
    """Return the words that may give a number's unit: those after it in its cell, and its column's heading."""
    column = sheet.numbers[key]["column"] or ""
    return [_END_OF_CELL.split(sheet.after(key, _REACH))[0], column]


def _scale_of_arms(sheet: Sheet) -> int | None:
    """Return the scale on which the arms' own difference and its interval are nearer to the entered ones."""
    of_arms = effect_of_arms("rd", *map(sheet.arm, sheet.pair)) if sheet.pair else None
    if of_arms is None:
        return None
    effect = sheet.entry.effect
    if effect.ci_lower is not None and effect.ci_upper is not None:
        entered = effect.ci_upper - effect.ci_lower
        expected = 4 * (of_arms.se or 0)
    else:
        entered = abs(effect.effect_estimate or 0)
        expected = abs(of_arms.estimate)
    if not entered or not expected:
        return None
    return PERCENT if entered > expected * PERCENT**0.5 else 1


def rescaled(effect: Effect, factor: Decimal) -> Effect:
    """Return the effect with its estimate and its limits multiplied, in decimal arithmetic so that no digit changes."""

    def times(value: float | None) -> float | None:
        return None if value is None else float(Decimal(repr(value)) * factor)

    return replace(
        effect,
        effect_estimate=times(effect.effect_estimate),
        ci_lower=times(effect.ci_lower),
        ci_upper=times(effect.ci_upper),
    )
