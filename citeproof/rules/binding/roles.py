"""Compare an entered number with one printed number: whether it is that number, and whether in that role."""

from decimal import Decimal

from citeproof.rules.binding.verdicts import PrintedStatus, Verdict
from citeproof.rules.effects import measure_name, written
from citeproof.rules.entry import EnteredNumber, Entry
from citeproof.rules.numbers import Reading, Role
from citeproof.rules.numbers.terms import DIFFERENCES, RATIOS

_VALUE: tuple[Role, ...] = ("quantity", "percent", "estimate")
_ROLES: dict[str, tuple[tuple[Role, ...], tuple[Role, ...]]] = {
    "sample_size": (("n", "denominator"), ("count", "bracketed")),
    "n": (("n", "denominator"), ("count", "bracketed")),
    "events": (("count",), ("n", "bracketed")),
    "percent": (("percent",), ("bracketed", "estimate")),
    "mean": (("mean",), _VALUE),
    "median": (("median",), _VALUE),
    "sd": (("sd",), ("spread", "bracketed", "quantity")),
    "se": (("se",), ("spread", "bracketed", "quantity")),
    "q1": (("q1",), ("low", "quantity", "percent")),
    "q3": (("q3",), ("high", "quantity", "percent")),
    "min": (("min",), ("low", "quantity", "percent")),
    "max": (("max",), ("high", "quantity", "percent")),
    "effect_estimate": (("estimate",), ("quantity", "percent", "mean", "median", "n")),
    "ci_lower": (("lower",), ("low", "quantity", "percent")),
    "ci_upper": (("upper",), ("high", "quantity", "percent")),
    "ci_level": (("level",), ()),
    "p_value": (("p",), ("bracketed",)),
}
"""For each field, the roles that bind it and the roles that leave it open. Any other known role is a conflict."""

PRINTED_AS: dict[Role, str] = {
    "estimate": "an estimate",
    "lower": "the lower limit of a confidence interval",
    "upper": "the upper limit of a confidence interval",
    "level": "the level of a confidence interval",
    "p": "a p value",
    "count": "a count",
    "denominator": "the total that a count is out of",
    "n": "a number of people or events",
    "percent": "a percentage",
    "mean": "a mean",
    "sd": "a standard deviation",
    "se": "a standard error",
    "spread": "the spread of another value",
    "bracketed": "the spread or percentage of another value",
    "median": "a median",
    "q1": "the lower end of an interquartile range",
    "q3": "the upper end of an interquartile range",
    "iqr": "the width of an interquartile range",
    "min": "the lower end of a range",
    "max": "the upper end of a range",
    "low": "the lower end of an interval",
    "high": "the upper end of an interval",
    "statistic": "a test statistic",
    "year": "a year",
    "dose": "a dose",
    "quantity": "a quantity with a unit",
    "time": "a time point",
    "citation": "the year of a citation",
    "label": "part of a name or label",
}
_OPPOSITE_END: dict[Role, Role] = {
    "lower": "upper",
    "upper": "lower",
    "low": "high",
    "high": "low",
    "q1": "q3",
    "q3": "q1",
    "min": "max",
    "max": "min",
}
_OF_AN_ESTIMATE: tuple[Role, ...] = ("estimate", "lower", "upper")
_VALUE_FIELDS = ("mean", "median", "percent", "events", "n", "sample_size")
_EFFECT_FIELDS = ("effect_estimate", "ci_lower", "ci_upper")


def judge(entry: Entry, number: EnteredNumber, reading: Reading) -> Verdict | None:
    """Return what a printed number says of an entered one, or None if it is another number.

    A number without a sign may state a negative entry, unless a number of its result has a written sign.
    """
    entered = Decimal(repr(number.value))
    printed = next((value for value in _on_each_scale(entry, number, reading) if abs(value) == abs(entered)), None)
    if printed is None:
        return None
    is_sign_inferred = printed != entered
    if is_sign_inferred and (entered > 0 or reading.is_result_signed):
        return None

    # With a minus, the upper limit of a fall is the lower limit of the change.
    role = _OPPOSITE_END.get(reading.role, reading.role) if is_sign_inferred else reading.role
    status, printed_as = _compare_roles(entry, number, reading, role)
    size = written(float(reading.value))
    message = f"{size} is printed as {printed_as}." if status == "conflict" else ""
    if is_sign_inferred and status != "conflict" and reading.direction != "down":
        status = "conflict"
        message = f"{size} is printed without a minus, and the words do not say that it is a decrease."
    printed_value = None if printed == reading.value else float(reading.value)
    return Verdict(
        number, status, reading.span, message, is_sign_inferred=is_sign_inferred, printed_value=printed_value
    )


def other_measure(entered: str | None, named: set[str]) -> str | None:
    """Return the words for the named measures of the entered one's kind, if the entered one can be none of them."""
    kind = RATIOS if entered in RATIOS else DIFFERENCES
    alike = sorted(measure for measure in named if measure in kind and measure != "difference")
    if entered not in kind or any(measure == entered or _may_be_the_same(measure, entered) for measure in alike):
        return None
    return " or ".join(map(with_article, alike)) or None


def _is_of_effect(number: EnteredNumber) -> bool:
    return number.arm is None and number.field in _EFFECT_FIELDS


def _on_each_scale(entry: Entry, number: EnteredNumber, reading: Reading) -> list[Decimal]:
    """Return the ways to enter a printed number. A risk difference may be a proportion or a percentage."""
    if entry.effect.effect_measure != "rd" or not _is_of_effect(number):
        return [reading.value]
    if reading.role in ("level", "p"):
        return [reading.value]
    if reading.is_percent:
        return [reading.value, reading.value / 100]
    if reading.measure in ("rd", "difference"):
        return [reading.value, reading.value / 100, reading.value * 100]
    return [reading.value]


def _compare_roles(entry: Entry, number: EnteredNumber, reading: Reading, role: Role) -> tuple[PrintedStatus, str]:
    """Return the status that the printed role gives, with the words for that role."""
    if role == "unknown":
        return "printed", ""
    printed_as = PRINTED_AS[reading.role]
    if number.arm is not None and role in _OF_AN_ESTIMATE and reading.measure in RATIOS and not reading.is_carried_over:
        return "conflict", "a ratio between groups" if role == "estimate" else "a limit of a ratio between groups"

    binding, _ = _ROLES[number.field]
    if role not in binding:
        return ("printed" if _is_left_open(entry, number, reading, role) else "conflict"), printed_as
    if _is_of_effect(number):
        return _compare_measures(entry.effect.effect_measure, reading)
    # `p < 0.001` does not say that p is 0.001, but that is how such a p is entered.
    return ("bound" if reading.comparison == "=" else "printed"), printed_as


def _is_left_open(entry: Entry, number: EnteredNumber, reading: Reading, role: Role) -> bool:
    """Return whether a number in another role than its field's may still be what was entered."""
    _, open_roles = _ROLES[number.field]
    if _is_of_effect(number):
        if entry.effect.is_ratio and not reading.is_carried_over:
            return role in open_roles and role in ("low", "high")  # A ratio has no unit.
        is_of_any_kind = entry.effect.effect_measure == "other"
        return role in open_roles or (is_of_any_kind and role in ("statistic", "count"))
    if role in open_roles:
        return True
    if role not in ("mean", "median", "estimate") or number.field not in _VALUE_FIELDS:
        return False
    is_mean_percentage = number.field == "percent" and reading.is_percent
    may_be_one_of_two = number.field == "events" and reading.measure == "difference"  # No difference: 12 vs 15.
    return reading.is_carried_over or is_mean_percentage or may_be_one_of_two


def _compare_measures(entered: str | None, reading: Reading) -> tuple[PrintedStatus, str]:
    """Return the status of an estimate or a limit that is printed in its role, by the measure that it is printed as."""
    printed = reading.measure
    if printed is None or printed == entered or (printed == "difference" and entered in DIFFERENCES):
        return "bound", ""
    is_same_kind = (printed in RATIOS) == (entered in RATIOS)
    if "other" in (printed, entered) or (reading.is_carried_over and not is_same_kind):
        return "printed", ""

    if is_same_kind and _may_be_the_same(printed, entered):
        return "printed", ""
    limit = "" if reading.role == "estimate" else "a limit of "
    return "conflict", f"{limit}{with_article(printed)}"


def _may_be_the_same(printed: str, entered: str | None) -> bool:
    """Return whether two measures of one kind may be one: RR also stands for a rate ratio, and a mean for a share."""
    if printed == "md":
        return entered != "smd"
    return printed == "ratio" or (printed, entered) in (("rr", "irr"), ("rd", "md"))


def with_article(measure: str) -> str:
    """Return `an odds ratio` for `or`."""
    name = measure if measure in ("ratio", "difference") else measure_name(measure)
    return f"an {name}" if name[0] in "aeiou" else f"a {name}"
