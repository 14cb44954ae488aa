"""Derive the numbers that a paper does not print, and recognise those that the caller has computed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from citeproof.rules import conversions
from citeproof.rules.arm_effects import FIELDS_OF_MEASURE, effect_of_arms
from citeproof.rules.effects import written
from citeproof.rules.entry import Arm
from citeproof.rules.results.sheet import Key, Sheet, decimals_of, half_unit, with_numbers

USUAL_LEVEL = 95
"""In percent. An interval whose level was not entered is taken to have this one."""
_SIGNIFICANT_DIGITS = 10
"""A derived value is cut to this many, so that it is the same on every machine."""
_MOST_DECIMALS_PRINTED = 3
_MOST_LOPSIDED = 0.1
"""A mean that lies further than this share of its interval's width from the middle is no arithmetic mean."""
_SOURCE_FIELDS = {"events": "percent", "sd": "se"}
"""What a caller most often computes each of these from."""
_SKEWED = " The data look skewed, so this is a poor estimate."


@dataclass(frozen=True)
class _Derivation:
    """A value that follows from other numbers of the result."""

    key: Key
    value: float
    rule: str
    inputs: Sequence[Key]
    message: str
    is_wanted: bool = False
    """Whether it is added where the caller has not entered it."""


def derive(sheet: Sheet) -> None:
    """Add the numbers that follow from the printed ones. An entered number keeps its value."""
    _find_sources(sheet)
    for index in range(len(sheet.entry.arms)):
        for rule in (_of_counts, _of_spreads, _of_median):
            for derivation in rule(sheet, index):
                _apply(sheet, derivation)
    for rule_of_result in (_sum_of_arms, _effect_of_arms, _level_of_computed_limits):
        for derivation in rule_of_result(sheet):
            _apply(sheet, derivation)


def _apply(sheet: Sheet, derivation: _Derivation) -> None:
    key = derivation.key
    message = derivation.message
    is_supported = sheet.are_supported(derivation.inputs)
    if key not in sheet.numbers and derivation.is_wanted:
        value = _cut(derivation.value)
        if not is_supported:
            message += " It rests on a number that is flagged."
    elif is_supported and _may_be_computed(sheet, key) and _rounds_to(derivation.value, sheet.numbers[key]["value"]):
        value = sheet.numbers[key]["value"]
    else:
        return
    number = sheet.add(key, value, "derived")
    number["rule"] = derivation.rule
    number["message"] = message


def _may_be_computed(sheet: Sheet, key: Key) -> bool:
    """Return whether an entered number may be the caller's own sum.

    A count may also be printed as something else by chance, as 45 is in `45% of 100`. An estimate that is printed as
    another measure stays a conflict, because an odds ratio often rounds to the risk ratio.
    """
    status = sheet.status(key)
    return status == "missing" or (status == "conflict" and key.field in ("events", "sample_size"))


def _cut(value: float) -> float:
    return value if isinstance(value, int) else float(f"{value:.{_SIGNIFICANT_DIGITS}g}")


def _rounds_to(exact: float, entered: float) -> bool:
    """Return whether a value rounds to an entered one, which counts as having two significant digits at least."""
    if isinstance(exact, int):
        return exact == entered
    magnitude = math.floor(math.log10(abs(entered))) if entered else -1
    decimals = max(decimals_of(entered), 1 - magnitude)
    return abs(exact - entered) <= half_unit(decimals) or math.isclose(exact, entered)


def _find_sources(sheet: Sheet) -> None:
    """Add the printed percentage or SE from which the caller has computed a number, if it was not entered too."""
    for decimals in range(_MOST_DECIMALS_PRINTED, -1, -1):
        arms = list(sheet.entry.arms)
        sought = []
        for index, arm in enumerate(sheet.entry.arms):
            for field, source in _SOURCE_FIELDS.items():
                is_unexplained = _may_be_computed(sheet, Key(field, index)) and Key(source, index) not in sheet.numbers
                if is_unexplained and arm.n:
                    value = round(_source_value(field, getattr(arm, field), arm.n), decimals)
                    arms[index] = with_numbers(arms[index], {field: None, source: value})
                    sought.append(Key(source, index))
        if not sought:
            return
        trial = Sheet(replace(sheet.entry, arms=tuple(arms)), sheet.passages)
        for key in sought:
            is_percentage = key.field == "percent" and trial.after(key, 2).lstrip().startswith("%")
            if trial.status(key) == "bound" or (trial.status(key) == "printed" and is_percentage):
                sheet.numbers[key] = trial.numbers[key]
                sheet.numbers[key]["message"] = "It was not entered, but is the print behind an entered number."
                sheet.prints[key] = trial.prints[key]


def _source_value(field: str, value: float, n: int) -> float:
    return 100 * value / n if field == "events" else value / math.sqrt(n)


def _keys(index: int, *fields: str) -> list[Key]:
    return [Key(field, index) for field in fields]


def _of_counts(sheet: Sheet, index: int) -> Iterator[_Derivation]:
    arm = sheet.arm(index)
    if arm.n is None or arm.percent is None:
        return
    events = Key("events", index)
    percent = Key("percent", index)
    if arm.events is not None:
        inputs = _keys(index, "events", "n")
        yield _Derivation(percent, 100 * arm.events / arm.n, "percent_from_events", inputs, f"{arm.events} of {arm.n}.")

    share = f"{written(arm.percent)}% of {arm.n}"
    counts = conversions.counts_with_percent(arm.percent, sheet.rounding(percent), arm.n)
    if len(counts) == 1:
        message = f"Only {counts[0]} rounds to {share}."
        inputs = _keys(index, "percent", "n")
        yield _Derivation(events, counts[0], "events_from_percent", inputs, message, is_wanted=True)
    elif not sheet.are_supported([events]):
        fitting = f"Any count from {counts[0]} to {counts[-1]}" if counts else "No count"
        sheet.remark(percent, f"{fitting} rounds to {share}, so events is not derived.")


def _of_spreads(sheet: Sheet, index: int) -> Iterator[_Derivation]:
    arm = sheet.arm(index)
    if arm.n is None:
        return
    sd = Key("sd", index)
    if arm.se is not None:
        if arm.sd is not None:
            inputs = _keys(index, "sd", "n")
            yield _Derivation(Key("se", index), arm.sd / math.sqrt(arm.n), "se_from_sd", inputs, "SD / √n.")
        if arm.percent is None or arm.mean is not None:
            value = conversions.sd_from_se(arm.se, arm.n)
            yield _Derivation(sd, value, "sd_from_se", _keys(index, "se", "n"), "SE × √n.", is_wanted=True)
    if sheet.are_supported([sd]) or arm.mean is None or arm.ci_lower is None or arm.ci_upper is None or arm.n < 2:
        return
    off_centre = abs(arm.mean - (arm.ci_lower + arm.ci_upper) / 2) - 2 * sheet.rounding(Key("mean", index))
    if off_centre > _MOST_LOPSIDED * (arm.ci_upper - arm.ci_lower):
        sheet.remark(Key("mean", index), "The mean is not in the middle of its interval, so sd is not derived.")
        return
    level = sheet.entry.effect.ci_level or USUAL_LEVEL
    value = conversions.sd_from_interval(arm.ci_lower, arm.ci_upper, arm.n, level)
    message = f"From the interval of the mean, taken as a {written(level)}% t interval."
    yield _Derivation(sd, value, "sd_from_ci", _keys(index, "ci_lower", "ci_upper", "n"), message, is_wanted=True)


def _of_median(sheet: Sheet, index: int) -> Iterator[_Derivation]:
    arm = sheet.arm(index)
    estimate = _estimate_from_median(arm)
    if estimate is None:
        return
    given = [field for field in ("median", "q1", "q3", "min", "max", "n") if getattr(arm, field) is not None]
    message = f"Estimated from {', '.join(given)}, by the formulae of Luo, Wan and Shi."
    if estimate.is_skewed:
        message += _SKEWED
    for field, value in (("mean", estimate.mean), ("sd", estimate.sd)):
        rule = f"{field}_from_median"
        yield _Derivation(Key(field, index), value, rule, _keys(index, *given), message, is_wanted=True)


def _estimate_from_median(arm: Arm) -> conversions.MeanAndSd | None:
    if arm.median is None or arm.n is None or arm.n < conversions.FEWEST_FOR_A_MEDIAN:
        return None
    quartiles = None if arm.q1 is None or arm.q3 is None else (arm.q1, arm.q3)
    extremes = None if arm.min is None or arm.max is None else (arm.min, arm.max)
    if quartiles and extremes:
        return conversions.from_five_numbers(arm.median, quartiles, extremes, arm.n)
    if quartiles:
        return conversions.from_median_and_quartiles(arm.median, quartiles, arm.n)
    return conversions.from_median_and_range(arm.median, extremes, arm.n) if extremes else None


def _sum_of_arms(sheet: Sheet) -> Iterator[_Derivation]:
    sizes = [arm.n or 0 for arm in sheet.entry.arms]
    if len(sizes) > 1 and all(sizes):
        inputs = [Key("n", index) for index in range(len(sizes))]
        yield _Derivation(Key("sample_size"), sum(sizes), "sum_of_arms", inputs, " + ".join(map(str, sizes)) + ".")


def _effect_of_arms(sheet: Sheet) -> Iterator[_Derivation]:
    """Yield the estimate that two arms give, with its normal interval. A risk difference comes on both scales."""
    entered = sheet.entry.effect
    if sheet.pair is None or sheet.entry.is_adjusted:
        return
    effect = effect_of_arms(entered.effect_measure, *map(sheet.arm, sheet.pair))
    if effect is None:
        return
    inputs = sheet.keys_of_pair(*FIELDS_OF_MEASURE[entered.effect_measure or ""])
    spreads = sheet.keys_of_pair("n", "sd") if entered.effect_measure == "md" else []
    z = conversions.z_of_level(entered.ci_level or USUAL_LEVEL)
    message = "Computed from the arms' numbers."
    for scale in (1, 100) if entered.effect_measure == "rd" else (1,):
        yield _Derivation(Key("effect_estimate"), effect.estimate * scale, "effect_from_arms", inputs, message)
        for field, limit in (("ci_lower", effect.limit(-z)), ("ci_upper", effect.limit(z))):
            if limit is not None:
                yield _Derivation(Key(field), limit * scale, "effect_from_arms", inputs + spreads, message)


def _level_of_computed_limits(sheet: Sheet) -> Iterator[_Derivation]:
    level = sheet.entry.effect.ci_level
    limits = [Key("ci_lower"), Key("ci_upper")]
    if level and all(sheet.status(limit) == "derived" for limit in limits):
        yield _Derivation(Key("ci_level"), level, "effect_from_arms", limits, "That of the computed limits.")
