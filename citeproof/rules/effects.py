"""An extracted result: which values make sense, how it is written, and whether a quote states its numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from citeproof.rules.quotes.numerals import numerals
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


def measure_code(name: str) -> str:
    plain = " ".join(re.findall(r"[a-z]+", name.lower()))
    for code, names in _MEASURES.items():
        if plain == code or plain in names:
            return code
    raise UserError(
        "invalid_effect_measure", f"effect_measure must be one of: {', '.join(_MEASURES)}; got {name[:60]!r}."
    )


def measure_name(code: str) -> str:
    return next(iter(_MEASURES.get(code, ())), "other measures")


def written(number: float) -> str:
    """Every digit that was entered, and no other: 0.8, 24, 0.00001."""
    return f"{Decimal(repr(number)).normalize():f}"


@dataclass(frozen=True)
class NumberCheck:
    not_in_quote: list[str]
    signs_inferred: list[str]


@dataclass(frozen=True)
class Effect:
    sample_size: int | None = None
    effect_measure: str | None = None
    effect_estimate: float | None = None
    ci_lower: float | None = None
    ci_upper: float | None = None
    ci_level: float | None = None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Effect":
        return cls(**{name: row[name] for name in cls.__dataclass_fields__})

    @property
    def is_ratio(self) -> bool:
        return self.effect_measure in _RATIOS

    def validate(self) -> None:
        estimate, lower, upper = self.effect_estimate, self.ci_lower, self.ci_upper
        if self.effect_measure is None and self.values:
            raise UserError("invalid_effect_measure", "Give effect_measure with effect_estimate, ci_lower or ci_upper.")
        if (lower is None) != (upper is None):
            raise UserError("invalid_ci", "Give both ci_lower and ci_upper, or neither.")
        if lower is not None and upper is not None:
            if lower > upper:
                raise UserError("invalid_ci", "ci_lower is above ci_upper. Check their order and their signs.")
            if estimate is not None and not lower <= estimate <= upper:
                raise UserError("invalid_ci", "effect_estimate lies outside ci_lower to ci_upper. Check all three.")
        for name, value in self.values.items():
            if self.is_ratio and value <= 0:
                raise UserError(
                    f"invalid_{name}", f"{name} must be above zero for a ratio. Enter it, not its logarithm."
                )
        if self.ci_level is not None and not 1 < self.ci_level < 100:
            raise UserError("invalid_ci_level", "ci_level is a percentage between 1 and 100, such as 95.")

    def describe(self) -> str:
        """Such as `MD -24 (95% CI -31 to -17)`. A level that was not entered is not made up."""
        if not self.values:
            return ""
        parts = ["Effect" if self.effect_measure == "other" else (self.effect_measure or "").upper()]
        if self.effect_estimate is not None:
            parts.append(written(self.effect_estimate))
        if self.ci_lower is not None and self.ci_upper is not None:
            level = "" if self.ci_level is None else f"{written(self.ci_level)}% "
            parts.append(f"({level}CI {written(self.ci_lower)} to {written(self.ci_upper)})")
        return " ".join(parts)

    def check_against(self, quote: str) -> NumberCheck:
        """An unsigned number can stand for a negative entry ("fell by 24"), unless the effect has a written sign."""
        stated = numerals(quote)
        values, unused = self.values, [numeral for numeral in stated if numeral.unit != "level"]
        sizes = {abs(Decimal(repr(value))) for value in values.values()}
        # An estimate's limits follow it, after their level, and count even if they were not entered.
        any_sign_written = any(n.sign for i, own in enumerate(stated) if own.size in sizes for n in stated[i : i + 4])
        missing: list[str] = []
        inferred: list[str] = []
        counts = {n.size for n in stated if n.sign >= 0 and not n.unit}
        if self.sample_size is not None and self.sample_size not in counts:
            missing.append("sample_size")
        for name, value in values.items():
            signs = {-1} if value < 0 else {0, 1} if value > 0 else {-1, 0, 1}
            signs |= {0} if not any_sign_written else set()
            # Each number in the quote vouches for one entry.
            numeral = next((n for n in unused if n.size == abs(Decimal(repr(value))) and n.sign in signs), None)
            if numeral is None:
                missing.append(name)
            else:
                unused.remove(numeral)
                inferred += [name] * (value < 0 and not numeral.sign)
        levels = {float(n.size) for n in stated if n.unit in ("percent", "level")}
        if self.ci_level is not None and self.ci_level not in levels:
            missing.append("ci_level")
        return NumberCheck(missing, inferred)

    @property
    def values(self) -> dict[str, float]:
        values = {"effect_estimate": self.effect_estimate, "ci_lower": self.ci_lower, "ci_upper": self.ci_upper}
        return {name: value for name, value in values.items() if value is not None}
