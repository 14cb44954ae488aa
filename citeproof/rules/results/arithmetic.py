"""Check a result's numbers against each other. Each may be off by its rounding, and methods differ, so only a gross
disagreement counts."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citeproof.model.flags import Flag, make_flag
from citeproof.rules.arm_effects import FIELDS_OF_MEASURE, effect_of_arms
from citeproof.rules.conversions import Interval
from citeproof.rules.effects import written
from citeproof.rules.numbers import read_numbers
from citeproof.rules.results.derivations import USUAL_LEVEL
from citeproof.rules.results.intervals import ANOTHER_TEST, RoundedEstimate, two_sided_z
from citeproof.rules.results.sheet import Key, Sheet, decimals_of, half_unit

_ESTIMATE = Key("effect_estimate")
_LOWER = Key("ci_lower")
_UPPER = Key("ci_upper")
_P = Key("p_value")

_CELL_REACH = 30
"""How many characters after a count its percentage may stand."""
_LEAST_GAP_TO_FLAG = 0.5
"""In percentage points. A smaller gap hardly moves a result, so it is only remarked on."""
_SENTENCE_REACH = 200
_FOOTNOTE_REACH = 2500
_METHOD_MARGIN = 0.1
"""The share by which an unadjusted effect may differ from the arms' own, as a stratified or conditional one does."""
_GROSS_FACTOR = 1.5
"""An effect without an interval, which may be adjusted, may differ from the arms' own by this factor."""
_SE_FACTOR = 2
"""Two standard errors within this factor of each other count as the same."""
_FEWEST_TO_TELL_SE = 16
"""In a smaller arm, an SE is too near its SD to tell them apart."""
_LARGEST_DIFFERENCE = 4
"""In SDs. Two groups that lie further apart hardly overlap, which few treatments achieve."""

_END_OF_CELL = re.compile(r"[|\n]")
NO_SIMPLE_SHARE = re.compile(r"kaplan|cumulative incidence|weighted (?:perc|prop|%)", re.IGNORECASE)
_ADJUSTED = re.compile(r"(?<!un)adjusted|multivaria|\ba[ORH]R\b", re.IGNORECASE)
_LESS = re.compile(r"(?:[<≤⩽]=?|less than|below) ?$")
_MORE = re.compile(r"(?:[>≥⩾]=?|greater than|above) ?$")


class _Disagreement(NamedTuple):
    keys: Sequence[Key]
    """The numbers that disagree. There are none if the fault is surely the entry's."""
    sentence: str


def arithmetic_flags(sheet: Sheet, per: int | None) -> list[Flag]:
    """Return the flags of numbers that cannot all be right. `per` is the scale of a risk difference."""
    flags = []
    found = [*_percentages(sheet), *_interval(sheet), *_p_value(sheet), *_effect_and_arms(sheet, per or 1)]
    if found:
        are_supported = all(each.keys and sheet.are_supported(each.keys) for each in found)
        is_as_printed = sheet.passages[0].is_found and are_supported
        opening = "The paper's own numbers disagree." if is_as_printed else "These numbers disagree."
        flags.append(make_flag("numbers_disagree", " ".join([opening, *(each.sentence for each in found)])))
    if reason := _why_sd_is_an_se(sheet):
        flags.append(
            make_flag("sd_may_be_se", f"The SDs are so small that they are probably standard errors. {reason}")
        )
    return flags


def _percentages(sheet: Sheet) -> Iterator[_Disagreement]:
    """Compare each arm's events and n with its percentage, whether that was entered or stands beside the count."""
    all_events = sum(arm.events or 0 for arm in sheet.entry.arms)
    for index, arm in enumerate(sheet.entry.arms):
        printed = _percentage(sheet, index)
        if arm.events is None or arm.n is None or printed is None:
            continue
        percent, rounding = printed
        # Some papers cut digits off instead of rounding, and some give a share of the row instead of the column.
        shares = [100 * arm.events / total for total in (arm.n, all_events) if total]
        if any(abs(share - percent) <= 2 * rounding for share in shares):
            continue
        if NO_SIMPLE_SHARE.search(sheet.around(Key("events", index), _FOOTNOTE_REACH)):
            continue
        sentence = _wrong_share(arm.events, arm.n, percent)
        if abs(shares[0] - percent) < _LEAST_GAP_TO_FLAG:
            sheet.remark(Key("events", index), sentence)
            continue
        keys = [Key(field, index) for field in ("events", "n", "percent")]
        yield _Disagreement([key for key in keys if key in sheet.numbers], f"{arm.name}: {sentence}")


def _wrong_share(events: int, n: int, percent: float) -> str:
    """Say that a count is not this percentage of n, and of which smaller n it would be."""
    sentence = f"{events} of {n} is {100 * events / n:.1f}%, not {written(percent)}%."
    fitting_n = round(100 * events / percent) if percent else 0
    if 0 < fitting_n < n:
        return f"{sentence} A row with missing data has a smaller n, here about {fitting_n}."
    return sentence


def _percentage(sheet: Sheet, index: int) -> tuple[float, float] | None:
    """Return an arm's percentage and its rounding."""
    entered = sheet.entry.arms[index].percent
    if entered is not None:
        return entered, sheet.rounding(Key("percent", index))
    events = Key("events", index)
    if sheet.status(events) not in ("bound", "printed"):
        return None
    passage, verdict = sheet.prints[events]
    start, end = verdict.span
    rest_of_cell = _END_OF_CELL.split(sheet.after(events, _CELL_REACH))[0]
    if ")" not in rest_of_cell:
        return None
    readings = read_numbers(passage.match.text, start, end + rest_of_cell.index(")") + 1, sheet.headings(events))
    for reading in readings:
        if reading.role == "percent" and reading.result == readings[0].result and reading.comparison == "=":
            return float(reading.value), half_unit(decimals_of(reading.value))
    return None


def _bounds(sheet: Sheet, key: Key) -> Interval:
    """Return the least and the most that a rounded number can be."""
    value = sheet.numbers[key]["value"]
    return value - sheet.rounding(key), value + sheet.rounding(key)


def _rounded(sheet: Sheet) -> RoundedEstimate:
    effect = sheet.entry.effect
    lower, estimate, upper = (_bounds(sheet, key) for key in (_LOWER, _ESTIMATE, _UPPER))
    return RoundedEstimate(lower, estimate, upper, effect.is_ratio, effect.ci_level or USUAL_LEVEL)


def _has_interval(sheet: Sheet) -> bool:
    effect = sheet.entry.effect
    return effect.effect_measure != "other" and all(key in sheet.numbers for key in (_ESTIMATE, _LOWER, _UPPER))


def _interval(sheet: Sheet) -> Iterator[_Disagreement]:
    """Check that the estimate lies near the middle of its interval."""
    if _has_interval(sheet) and _rounded(sheet).is_lopsided:
        sentence = f"In {sheet.entry.effect.describe()}, the estimate is far from the interval's middle."
        yield _Disagreement((_LOWER, _ESTIMATE, _UPPER), sentence)


def _z_of_p(sheet: Sheet) -> Interval | None:
    """Return the least and the most z that the p value allows. It may be printed as a bound."""
    if _P not in sheet.prints or ANOTHER_TEST.search(sheet.around(_P, _SENTENCE_REACH)):
        return None
    least, most = _bounds(sheet, _P)
    if sheet.entry.p_value == 0 or _LESS.search(sheet.before(_P, _CELL_REACH)):
        least = 0
    elif _MORE.search(sheet.before(_P, _CELL_REACH)):
        most = 1
    return two_sided_z(most), two_sided_z(least)


def _p_value(sheet: Sheet) -> Iterator[_Disagreement]:
    """Compare the p value with the one that the estimate and its interval give."""
    z_of_p = _z_of_p(sheet)
    if z_of_p is None or not _has_interval(sheet):
        return
    p = _rounded(sheet).other_p(z_of_p)
    if p is not None:
        given = written(sheet.numbers[_P]["value"])
        sentence = f"{sheet.entry.effect.describe()} gives a p of about {p:.1g}, not {given}."
        yield _Disagreement((_ESTIMATE, _LOWER, _UPPER, _P), sentence)


def _effect_and_arms(sheet: Sheet, per: int) -> Iterator[_Disagreement]:
    """Compare an effect that is not known to be adjusted with the one that the arms' own numbers give."""
    entry = sheet.entry
    measure = entry.effect.effect_measure or ""
    if sheet.pair is None or entry.is_adjusted or _ESTIMATE not in sheet.numbers:
        return
    of_arms = effect_of_arms(measure, *(entry.arms[index] for index in sheet.pair))
    if of_arms is None:
        return
    keys = [_ESTIMATE, *sheet.keys_of_pair(*FIELDS_OF_MEASURE[measure])]
    rounding = sum(sheet.rounding(key) for key in keys if key.field not in ("n", "events"))
    if measure == "smd":
        if _is_not_standardised(sheet, of_arms.estimate):
            yield _Disagreement([], "The estimate is the plain difference of the arms' means, which is an MD.")
    elif sentence := _other_effect(sheet, of_arms.estimate * per, rounding):
        yield _Disagreement(keys, f"The arms give {measure.upper()} {sentence}")


def _is_not_standardised(sheet: Sheet, standardised: float) -> bool:
    """Return whether an SMD is the difference of the arms' means, and far from that difference in SDs."""
    plain = effect_of_arms("md", *(sheet.entry.arms[index] for index in sheet.pair or ()))
    estimate = sheet.numbers[_ESTIMATE]["value"]
    rounding = sum(sheet.rounding(key) for key in (_ESTIMATE, *sheet.keys_of_pair("mean")))
    is_plain = plain is not None and abs(estimate - plain.estimate) <= rounding
    return is_plain and abs(estimate - standardised) > 2 * rounding + abs(standardised)


def _other_effect(sheet: Sheet, expected: float, rounding: float) -> str | None:
    """Say how the arms' effect differs from the entered estimate, if rounding and method do not explain that."""
    estimate = sheet.numbers[_ESTIMATE]["value"]

    def fits(value: float) -> bool:
        return abs(estimate - value) <= 2 * rounding + _METHOD_MARGIN * abs(value)

    if fits(expected):
        return None
    is_reversed = fits(1 / expected if sheet.entry.effect.is_ratio else -expected)
    if sheet.entry.is_adjusted is None and not _is_beyond_adjustment(sheet, expected, is_reversed=is_reversed):
        return None
    difference = f"{expected:.3g}, not {written(estimate)}."
    if is_reversed:
        return f"{difference} The effect seems to be that of the comparator against the intervention."
    return f"{difference} If the effect is adjusted, set adjusted."


def _is_beyond_adjustment(sheet: Sheet, expected: float, *, is_reversed: bool) -> bool:
    """Return whether the arms' effect differs from the entered one by more than an unmentioned adjustment would."""
    effect = sheet.entry.effect
    if _ADJUSTED.search(sheet.around(_ESTIMATE, _SENTENCE_REACH)):
        return False
    # A difference of means is often one of changes, printed beside final values.
    if effect.effect_measure == "md" and not is_reversed:
        return False
    if effect.ci_lower is not None and effect.ci_upper is not None:
        return not effect.ci_lower <= expected <= effect.ci_upper
    estimate = sheet.numbers[_ESTIMATE]["value"]
    return is_reversed or (effect.is_ratio and not 1 / _GROSS_FACTOR < estimate / expected < _GROSS_FACTOR)


def _why_sd_is_an_se(sheet: Sheet) -> str | None:
    """Return the reason to take the entered SDs of two arms for standard errors, if there is one."""
    if sheet.pair is None:
        return None
    treated, control = (sheet.entry.arms[index] for index in sheet.pair)
    if treated.mean is None or control.mean is None or not treated.sd or not control.sd:
        return None
    statuses = {sheet.status(key) for key in sheet.keys_of_pair("sd")}
    are_large = min(treated.n or 0, control.n or 0) >= _FEWEST_TO_TELL_SE
    if not are_large or not statuses <= {"bound", "printed", "from_figure"}:
        return None
    se_if_errors = math.hypot(treated.sd, control.sd)
    return _why_errors_fit(sheet, treated.mean - control.mean, se_if_errors, is_called_sd="bound" in statuses)


def _why_errors_fit(sheet: Sheet, difference: float, se_if_errors: float, *, is_called_sd: bool) -> str | None:
    """Say what speaks for the standard error that the difference has if the spreads are standard errors."""
    reported_se = _reported_se(sheet, difference)
    if reported_se is not None:
        fits_as_errors = 1 / _SE_FACTOR < reported_se / se_if_errors < _SE_FACTOR
        return "The result's interval or p value fits them only as such." if fits_as_errors else None
    in_sds = abs(difference) / (se_if_errors / math.sqrt(2))
    if not is_called_sd and in_sds > _LARGEST_DIFFERENCE:
        return f"The means lie {in_sds:.0f} SDs apart."
    return None


def _reported_se(sheet: Sheet, difference: float) -> float | None:
    """Return the standard error of a difference of means that its interval, or else its exact p value, implies."""
    if sheet.entry.effect.effect_measure == "md" and _has_interval(sheet):
        return sum(_rounded(sheet).standard_errors) / 2
    z_of_p = _z_of_p(sheet)
    # A large p may be of another comparison, such as that of changes.
    if z_of_p is None or z_of_p[0] < 1 or math.isinf(z_of_p[1]):
        return None
    return abs(difference) / (sum(z_of_p) / 2)
