"""A result's arms and the statuses of its numbers, in words for a table's cell."""

from collections.abc import Iterable
from typing import get_args

from citeproof.formats.tables import plain_text
from citeproof.model.numbers import CheckedNumber, NumberStatus, ShownArm
from citeproof.rules.entry import ArmField

_FIELD_NAMES = {
    "sample_size": "sample size",
    "effect_estimate": "estimate",
    "ci_lower": "lower limit",
    "ci_upper": "upper limit",
    "ci_level": "interval level",
    "p_value": "p",
    "sd": "SD",
    "se": "SE",
    "q1": "Q1",
    "q3": "Q3",
}


def field_name(field: str) -> str:
    """Return a number's field as a reader calls it, such as `lower limit`."""
    return _FIELD_NAMES.get(field, field)


def describe_arms(arms: Iterable[ShownArm]) -> str:
    """Write the arms, as in `Tea (intervention): n 120, events 31; Water (comparator): n 120, events 29`."""
    return "; ".join(map(_describe_arm, arms))


def _describe_arm(arm: ShownArm) -> str:
    values = []
    for field in get_args(ArmField):
        value = arm.get(field)
        if value is not None:
            remark = " (derived)" if field in arm["derived"] else ""
            values.append(f"{field_name(field)} {plain_text(value)}{remark}")
    name = f"{arm['name']} ({arm['role']})"
    return f"{name}: {', '.join(values)}" if values else name


def describe_statuses(numbers: list[CheckedNumber]) -> str:
    """Name the numbers of each status, as in `bound: Tea events 31, Tea n 120; missing: estimate 0.9`."""
    parts = []
    for status in get_args(NumberStatus):
        names = [_describe_number(number) for number in numbers if number["status"] == status]
        if names:
            parts.append(f"{status}: {', '.join(names)}")
    return "; ".join(parts)


def describe_derived(numbers: Iterable[CheckedNumber]) -> str:
    """Name each derived number with its rule."""
    return "; ".join(_describe_number(number) for number in numbers if number["status"] == "derived")


def _describe_number(number: CheckedNumber) -> str:
    text = f"{field_name(number['field'])} {plain_text(number['value'])}"
    if number["arm"]:
        text = f"{number['arm']} {text}"
    return f"{text} ({number['rule']})" if number["rule"] else text
