"""A fact of a review's record, the claim that a draft's number states one, and how the two compare."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from citeproof.model.draft_check import FactKind
from citeproof.model.flags import FlagCode
from citeproof.rules.manuscript.numbers.values import compare_values, is_rounding
from citeproof.rules.numbers import Reading

Strength = Literal["sure", "likely", "possible"]
"""How surely a number is meant as a fact. With another value, a sure one differs, a likely one differs unless the
cited paper states it, and a possible one stays unknown."""

_ESTIMATE_AND_LIMITS = 3
_MORE_PLACES_SHOWN = 1
_LEAST_PLACES_SHOWN = 2
_SMALLEST_IN_FULL = 0.001


@dataclass(frozen=True)
class Origin:
    """Where in the record some facts stand."""

    kind: FactKind
    row_kind: str | None = None
    row_id: int | None = None
    paper_ref: str | None = None
    page: int | None = None
    flags: tuple[FlagCode, ...] = ()
    """Those of the row, or of the rows that an analysis rests on."""

    def fact(self, name: str, value: float | None) -> list["Fact"]:
        """Return the one fact with this value, or none if the record lacks it."""
        return [] if value is None else [Fact(name, value, self)]


@dataclass(frozen=True)
class Fact:
    """One number of the record."""

    name: str
    """What it is, in words, such as `records screened`."""
    value: float
    origin: Origin

    def shown(self, written: Decimal) -> str:
        """Write the value a little more exactly than the draft does."""
        if 0 < abs(self.value) < _SMALLEST_IN_FULL:
            return f"{self.value:.2g}"
        places = max(_MORE_PLACES_SHOWN - int(written.as_tuple().exponent), _LEAST_PLACES_SHOWN)
        return f"{self.value:z.{places}f}".rstrip("0").removesuffix(".")


@dataclass(frozen=True)
class Claim:
    """What a number of a draft is taken to state."""

    number: Reading
    facts: list[Fact]
    """It is right if it is any of them. The likeliest is first."""
    strength: Strength = "sure"
    rivals: Iterable[float] = ()
    """Values that a loosely worded sentence may mean. They neither match nor differ."""
    objection: str = ""
    """Why it is wrong whatever its value. Without facts, it is what the record lacks."""
    must_be_recorded: bool = False
    """Whether it is wrong without facts, as a result is that is said to be pooled and was not."""


@dataclass(frozen=True)
class Comparison:
    """How a claim stands to the record."""

    claim: Claim
    fact: Fact | None
    agreement: Literal["same", "other", "open"]


def compare(claim: Claim, before: str) -> Comparison:
    """Compare a claim with its facts. `before` holds the words before the number, which may say `about`."""
    if not claim.facts:
        return Comparison(claim, None, "other" if claim.must_be_recorded and claim.strength == "sure" else "open")
    agreements = [_agreement(claim.number, fact.value, before) for fact in claim.facts]
    if "same" in agreements and not claim.objection:
        return Comparison(claim, claim.facts[agreements.index("same")], "same")
    is_rival = any(_agreement(claim.number, value, before) == "same" for value in claim.rivals)
    is_open = is_rival or "open" in agreements or claim.strength == "possible"
    return Comparison(claim, claim.facts[0], "open" if is_open else "other")


def count_agreeing(claims: Iterable[Claim]) -> int:
    """Count the claims that are right."""
    return sum(compare(claim, "").agreement == "same" for claim in claims)


def lone_mistake(claims: list[Claim]) -> list[Claim]:
    """Return the one of an estimate and its limits that is wrong, if the two others show which result is meant."""
    wrong = [claim for claim in claims if not count_agreeing([claim])]
    is_exact = all(claim.number.value != round(claim.number.value) for claim in claims)
    return wrong if len(claims) == _ESTIMATE_AND_LIMITS and len(wrong) == 1 and is_exact else []


def weakened(claims: Iterable[Claim], strength: Strength = "possible") -> list[Claim]:
    """Return the claims with no more than this strength."""
    return [replace(claim, strength=strength) if claim.strength != "possible" else claim for claim in claims]


def _agreement(number: Reading, value: float, before: str) -> Literal["same", "other", "open"]:
    exact = Decimal(str(value))
    if number.comparison != "=":
        # The record is exact, so it shows whether `p < 0.05` is true.
        is_true = {"<": exact < number.value, "≤": exact <= number.value, ">": exact > number.value}
        return "same" if is_true.get(number.comparison, exact >= number.value) else "other"
    if is_rounding(number.value, exact):
        return "same"
    agreement = compare_values(number, replace(number, value=exact), before)
    if agreement == "same":
        return "same"
    is_sign_in_words = agreement == "other_sign" and not number.is_result_signed and bool(number.direction)
    return "open" if agreement == "doubtful" or is_sign_in_words else "other"
