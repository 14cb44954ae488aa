"""Refuse a result whose numbers cannot be, with the remedy."""

from itertools import pairwise

from citeproof.rules.entry import Arm, Entry
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

_IN_RISING_ORDER = ("min", "q1", "median", "q3", "max")


def validate_entry(entry: Entry) -> None:
    """Raise a `UserError` if the entry cannot be a result."""
    entry.effect.validate()
    if entry.p_value is not None and not 0 <= entry.p_value <= 1:
        raise UserError("invalid_p_value", "p_value lies between 0 and 1. For p < 0.001, enter 0.001.")
    names = set()
    for index, arm in enumerate(entry.arms):
        name = normalize_name(arm.name)
        if name in names:
            raise UserError(
                "invalid_arms",
                f"arms[{index}] has the name of an earlier arm. Give each group once, under its own name. "
                "Another time point is another row, with its own result_label.",
            )
        names.add(name)
        if problem := _count_problem(arm) or _spread_problem(arm) or _order_problem(arm):
            raise UserError("invalid_arms", f"arms[{index}]: {problem}")


def _count_problem(arm: Arm) -> str | None:
    if arm.n is not None and arm.n < 1:
        return "n must be at least 1. Leave it out if the paper does not give it."
    if arm.events is not None and arm.events < 0:
        return "events cannot be negative. Enter the number of people who had the event."
    if arm.events is not None and arm.n is not None and arm.events > arm.n:
        return (
            "events is above n. Check whether they are swapped. events counts people; "
            "for events that recur, enter the rate ratio (irr) instead."
        )
    if arm.percent is not None and not 0 <= arm.percent <= 100:
        return "percent is the share of the arm with the event, from 0 to 100. Enter a percentage change as mean."
    return None


def _spread_problem(arm: Arm) -> str | None:
    for field, spread in (("sd", arm.sd), ("se", arm.se)):
        if spread is not None and spread < 0:
            return f"{field} cannot be negative. Enter it without a sign."
    if arm.ci_lower is None and arm.ci_upper is None:
        return None
    if arm.ci_lower is None or arm.ci_upper is None:
        return "give both ci_lower and ci_upper, or neither."
    if arm.ci_lower > arm.ci_upper:
        return "ci_lower is above ci_upper. Check their order and their signs."
    if arm.mean is not None and not arm.ci_lower <= arm.mean <= arm.ci_upper:
        return "mean lies outside ci_lower to ci_upper. The interval of a difference goes outside arms."
    return None


def _order_problem(arm: Arm) -> str | None:
    for fields in (_IN_RISING_ORDER, ("min", "mean", "max")):
        given = [field for field in fields if getattr(arm, field) is not None]
        for lower, higher in pairwise(given):
            if getattr(arm, lower) > getattr(arm, higher):
                return f"{lower} is above {higher}. Check their order and their signs."
    return None
