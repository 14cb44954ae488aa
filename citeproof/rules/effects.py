"""An extracted result: which values make sense, how it is written, and whether a quote states its numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any

from citeproof.rules.quotes.numerals import Numeral, numerals
from citeproof_shared.errors import UserError

_MEASURES = {
    "rr": ("risk ratio", "relative risk"),
    "or": ("odds ratio",),
    "hr": ("hazard ratio",),
    "irr": ("incidence rate ratio", "rate ratio"),
    "rom": ("ratio of means",),
    "rd": ("risk difference", "absolute risk difference"),
    "md": ("mean difference", "difference in means", "weighted mean difference", "wmd"),
    "smd": ("standardised mean difference", "standardized mean difference", "cohen s d", "hedges g", "hedges s g"),
    "other": (),
}
_RATIOS = ("rr", "or", "hr", "irr", "rom")
_NUMBERS_IN_A_RESULT = 4
"""The estimate, the confidence level and the two limits."""
_MAX_SHOWN = 60
"""How many characters of a wrong argument an error repeats."""


def measure_code(name: str) -> str:
    """Return the code of an effect measure, such as `rr` for "Risk Ratio"."""
    plain = " ".join(re.findall(r"[a-z]+", name.lower()))
    for code, names in _MEASURES.items():
        if plain == code or plain in names:
            return code
    raise UserError(
        "invalid_effect_measure", f"effect_measure must be one of: {', '.join(_MEASURES)}; got {name[:_MAX_SHOWN]!r}."
    )


def measure_name(code: str) -> str:
    """Return the usual name of an effect measure, such as "risk ratio" for `rr`."""
    names = _MEASURES.get(code)
    return names[0] if names else "other measures"


def written(number: float) -> str:
    """Write the number with every digit that was entered, and no other: 0.8, 24, 0.00001."""
    return f"{Decimal(repr(number)).normalize():f}"


@dataclass(frozen=True)
class NumberCheck:
    """How the numbers of an effect compare with a quote. Both lists hold names of `Effect`'s fields."""

    not_in_quote: list[str]
    signs_inferred: list[str]
    """The fields that were entered as negative, and that the quote states without a sign."""


@dataclass(frozen=True)
class Effect:
    """The numbers of one extracted result. Any may be missing."""

    sample_size: int | None = None
    effect_measure: str | None = None
    effect_estimate: float | None = None
    ci_lower: float | None = None
    ci_upper: float | None = None
    ci_level: float | None = None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Effect":
        """Return the effect in a row, which may have other keys too."""
        return cls(**{field.name: row[field.name] for field in fields(cls)})

    @property
    def is_ratio(self) -> bool:
        """Whether the measure is a ratio, for which 1 means no effect."""
        return self.effect_measure in _RATIOS

    @property
    def values(self) -> dict[str, float]:
        """The estimate and the limits that were entered, by the names of their fields."""
        values = {"effect_estimate": self.effect_estimate, "ci_lower": self.ci_lower, "ci_upper": self.ci_upper}
        return {name: value for name, value in values.items() if value is not None}

    def validate(self) -> None:
        """Raise a `UserError` if the numbers cannot be a result."""
        if self.effect_measure is None and self.values:
            raise UserError("invalid_effect_measure", "Give effect_measure with effect_estimate, ci_lower or ci_upper.")
        self._validate_interval()
        for name, value in self.values.items():
            if self.is_ratio and value <= 0:
                raise UserError(
                    f"invalid_{name}", f"{name} must be above zero for a ratio. Enter it, not its logarithm."
                )
        if self.ci_level is not None and not 1 < self.ci_level < 100:
            raise UserError("invalid_ci_level", "ci_level is a percentage between 1 and 100, such as 95.")

    def _validate_interval(self) -> None:
        if self.ci_lower is None and self.ci_upper is None:
            return
        if self.ci_lower is None or self.ci_upper is None:
            raise UserError("invalid_ci", "Give both ci_lower and ci_upper, or neither.")
        if self.ci_lower > self.ci_upper:
            raise UserError("invalid_ci", "ci_lower is above ci_upper. Check their order and their signs.")
        if self.effect_estimate is not None and not self.ci_lower <= self.effect_estimate <= self.ci_upper:
            raise UserError("invalid_ci", "effect_estimate lies outside ci_lower to ci_upper. Check all three.")

    def describe(self) -> str:
        """Write the effect as in `MD -24 (95% CI -31 to -17)`. A level that was not entered is not made up."""
        if not self.values:
            return ""
        measure = self.effect_measure.upper() if self.effect_measure else ""
        parts = ["Effect" if self.effect_measure == "other" else measure]
        if self.effect_estimate is not None:
            parts.append(written(self.effect_estimate))
        if self.ci_lower is not None and self.ci_upper is not None:
            level = "" if self.ci_level is None else f"{written(self.ci_level)}% "
            parts.append(f"({level}CI {written(self.ci_lower)} to {written(self.ci_upper)})")
        return " ".join(parts)

    def check_against(self, quote: str) -> NumberCheck:
        """Return which of the entered numbers the quote does not state.

        An unsigned number can stand for a negative entry ("fell by 24"), unless the effect has a written sign.
        """
        stated = numerals(quote)
        not_in_quote = []
        signs_inferred = []
        if self.sample_size is not None and self.sample_size not in _counts(stated):
            not_in_quote.append("sample_size")

        may_infer_sign = not self._has_written_sign(stated)
        unused = [numeral for numeral in stated if numeral.unit != "level"]
        for name, value in self.values.items():
            numeral = _find_numeral(value, unused, may_infer_sign)
            if numeral is None:
                not_in_quote.append(name)
                continue
            unused.remove(numeral)  # Each number in the quote vouches for one entry.
            if value < 0 and not numeral.sign:
                signs_inferred.append(name)

        if self.ci_level is not None and self.ci_level not in _percentages(stated):
            not_in_quote.append("ci_level")
        return NumberCheck(not_in_quote, signs_inferred)

    def _has_written_sign(self, stated: list[Numeral]) -> bool:
        """Return whether the quote gives a sign to any number of this result."""
        sizes = {_size(value) for value in self.values.values()}
        for start, numeral in enumerate(stated):
            # An estimate's limits follow it, after their level, and count even if they were not entered.
            result = stated[start : start + _NUMBERS_IN_A_RESULT]
            if numeral.size in sizes and any(each.sign for each in result):
                return True
        return False


def _find_numeral(value: float, stated: list[Numeral], may_infer_sign: bool) -> Numeral | None:
    """Return the first numeral that states this value."""
    if value > 0:
        signs = {0, 1}
    elif value < 0:
        signs = {-1, 0} if may_infer_sign else {-1}
    else:
        signs = {-1, 0, 1}
    size = _size(value)
    for numeral in stated:
        if numeral.size == size and numeral.sign in signs:
            return numeral
    return None


def _size(value: float) -> Decimal:
    """Return the value without its sign, in the digits that were entered."""
    return abs(Decimal(repr(value)))


def _counts(stated: list[Numeral]) -> set[Decimal]:
    """Return the numbers that could be a sample size."""
    return {numeral.size for numeral in stated if numeral.sign >= 0 and not numeral.unit}


def _percentages(stated: list[Numeral]) -> set[float]:
    return {float(numeral.size) for numeral in stated if numeral.unit in ("percent", "level")}
