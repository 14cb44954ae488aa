"""Tell on which scale a risk difference was entered, so that it can be stored as a proportion."""

import re
from dataclasses import replace
from decimal import Decimal

from citeproof.rules.arm_effects import effect_of_arms
from citeproof.rules.effects import Effect
from citeproof.rules.results.sheet import Key, Sheet

PERCENT = 100
_REACH = 45
"""How many characters after a number its unit may end."""
_OWN_WORDS = re.compile(r"[^\d(\[;,.|\n]*(?:(?:(?<=per )|(?<=/))[\d, ]+)?")
"""The words after a number up to the next number or clause, such as `) percentage points` or ` fewer per 1000`."""
_PER_MANY = re.compile(r"(?:\bper|/) ?(1[ ,]?0[0 ,]{1,7})(?<=0)(?!\d)")  # per 100 000
_IN_PERCENT = re.compile(r"(?<![89]\d)(?<![89]\d )(?<!9\d\.\d)%|percent|\bpp\b", re.IGNORECASE)  # But not a 95% CI.
_SES_IN_AN_INTERVAL = 4
_BETWEEN_THE_SCALES = 10
"""A number that is this many times the arms' own is nearer to its percentage than to its proportion."""


def entered_per(sheet: Sheet) -> int | None:
    """Return what the entered risk difference is out of: 1 for a proportion, 100 for a percentage, or 1000 and so on.

    Another measure has no such scale.
    """
    effect = sheet.entry.effect
    if effect.effect_measure != "rd" or not effect.values:
        return None
    keys = [Key(field) for field in effect.values]
    if by_print := _scale_beside_print(sheet, keys):
        return by_print
    wording = _wording(sheet, keys)
    if per_many := _PER_MANY.search(wording):
        return int(re.sub(r"\D", "", per_many[1]))
    if any(abs(value) > 1 for value in effect.values.values()):
        return PERCENT
    return _scale_of_arms(sheet) or (PERCENT if _IN_PERCENT.search(wording) else 1)


def _scale_beside_print(sheet: Sheet, keys: list[Key]) -> int | None:
    """Return the scale of numbers that were entered on another than the printed one."""
    for key in keys:
        printed = sheet.prints[key].verdict.printed_value if key in sheet.prints else None
        if printed:
            return 1 if abs(printed) > abs(sheet.numbers[key]["value"]) else PERCENT
    return None


def _wording(sheet: Sheet, keys: list[Key]) -> str:
    """Return all that may give the unit: the entered one, the words after each number, and its column's heading."""
    lines = [sheet.entry.unit or ""]
    for key in keys:
        if own_words := _OWN_WORDS.match(sheet.after(key, _REACH)):
            lines.append(own_words[0])
        lines.append(sheet.numbers[key]["column"] or "")
    return "\n".join(lines)


def _scale_of_arms(sheet: Sheet) -> int | None:
    """Return the scale on which the arms' own difference and its interval are nearer to the entered ones."""
    of_arms = effect_of_arms("rd", *map(sheet.arm, sheet.pair)) if sheet.pair else None
    if of_arms is None:
        return None
    effect = sheet.entry.effect
    if effect.ci_lower is not None and effect.ci_upper is not None:
        entered = effect.ci_upper - effect.ci_lower
        expected = _SES_IN_AN_INTERVAL * of_arms.se if of_arms.se else 0
    else:
        entered = abs(effect.effect_estimate or 0)
        expected = abs(of_arms.estimate)
    if not entered or not expected:
        return None
    return PERCENT if entered > expected * _BETWEEN_THE_SCALES else 1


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
