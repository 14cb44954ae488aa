"""Name the numbers of a result by the legends of its sentence or its table."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from citeproof.rules.numbers.legends import FormLine, Legend
from citeproof.rules.numbers.masked import Slot
from citeproof.rules.numbers.readings import Role
from citeproof.rules.numbers.results import FIRST_ENDS, SECOND_ENDS, SPREADS
from citeproof.rules.numbers.terms import RATIOS

_T = TypeVar("_T")
Sources = Sequence[Sequence[Legend]]
"""The legends of each place that speaks of a result, nearest first."""

OWN_LINES = 2
"""The first lines of a form are a cell's own heading and row label. The others speak of the whole table."""
_HIGHEST_BARE_RATIO = 30
"""Without an interval, a higher HR or RR is a heart rate or a respiratory rate."""
_SECOND_END = dict(zip(FIRST_ENDS, SECOND_ENDS, strict=True))
_UNNAMED: tuple[Role, ...] = ("unknown", "quantity", "percent")

# The text between a value's name and the value: `OR = `, `odds ratio for death was `.
_NAMES_NEXT_VALUE = re.compile(
    r"""
    (?: [^#@;]{0,120} (?: (?:day|week|month)\ @ | @[\ -](?:h|day|week|month|year) )?? [^#@;]{0,40}?
        (?: \b(?:was|were|is|of|being) | [=:] ) (?:\ (?:only|about|approximately|estimated\ at))?
      | (?:\W{0,3}(?:[A-Z]{1,4}|@\ ?%\ ?CI|adjusted)\b){0,2}
    ) [\ ,:=()\[\]$£€]{0,5}
    """,
    re.VERBOSE,
)


def names_directly(gap: str) -> bool:
    """Return whether a name that is followed by this text is the name of the next number."""
    return bool(_NAMES_NEXT_VALUE.fullmatch(gap))


def name_result(head: Slot, in_sentence: Sources, form: Sequence[FormLine]) -> None:
    """Give the roles that the legends decide to a result's value, spread and interval."""
    sources = [*in_sentence, *(line.legends for line in form)]
    if head.role == "low":
        _name_interval(head, head.parts[0], _agreed(_nearest(sources, "interval")))
        return
    if head.role not in _UNNAMED:
        _name_parts(head, [])
        return

    fitting = [[legend for legend in legends if _fits(legend, head)] for legends in sources]
    _name_value(head, fitting)
    _name_parts(head, fitting)

    bracketed = head.part("bracketed")
    is_said_to_be_percent = any(line.has_percent for line in form[:OWN_LINES]) and not any(fitting)
    if bracketed and is_said_to_be_percent and _may_be_share(head, bracketed):
        head.role = "count"
        bracketed.role = "percent"


def name_lone_number(slot: Slot, form: Sequence[FormLine]) -> None:
    """Give the only number of a cell the role that its own heading or row label names."""
    if slot.role != "unknown":
        return
    for line in form[:OWN_LINES]:
        role = line.heads
        legends = [legend for legend in line.legends if _fits(legend, slot)]
        if (role == "p" and not 0 <= slot.value <= 1) or (role in ("n", "count") and not slot.is_whole):
            role = None
        if role and (not legends or role in ("p", "lower", "upper")):
            slot.role = role
            return
        if len(legends) == 1:
            slot.role = legends[0].value or legends[0].spread or slot.role
            slot.measure = legends[0].measure
            return


def _fits(legend: Legend, head: Slot) -> bool:
    """Return whether a result has the shape that a legend describes."""
    interval = head.part(*FIRST_ENDS)
    spread = head.part(*SPREADS)
    if legend.value in ("count", "percent"):
        return _fits_share(legend, head)
    if legend.measure in RATIOS:
        return _fits_ratio(head)
    if interval and not spread:
        return bool(legend.interval) or not legend.spread
    if spread and spread.role == "spread":
        return bool(legend.spread) or not legend.interval
    if spread and not interval:
        return bool(legend.spread) or legend.interval in (None, "q1")
    return True


def _fits_share(legend: Legend, head: Slot) -> bool:
    if not head.parts:
        return head.is_whole or legend.value == "percent"
    bracketed = head.part("bracketed")
    if not bracketed:
        return False
    return _may_be_share(head, bracketed) if legend.value == "count" else _may_be_share(bracketed, head)


def _fits_ratio(head: Slot) -> bool:
    if head.role != "unknown" or head.value <= 0:
        return False
    if interval := head.part(*FIRST_ENDS):
        return interval.role in ("lower", "low")
    spread = head.part(*SPREADS)
    return (not spread or spread.role == "se") and head.value <= _HIGHEST_BARE_RATIO


def _may_be_share(count: Slot, percent: Slot) -> bool:
    return count.is_whole and 0 <= percent.value <= 100


def _name_value(head: Slot, sources: Sources) -> None:
    legends = _preferred(head, next((legends for legends in sources if any(each.value for each in legends)), []))
    role = _agreed(legend.value for legend in legends)
    if role:
        head.role = role
        head.measure = _agreed(legend.measure for legend in legends)
    elif head.part("sd", "spread") and not legends:
        head.role = "mean"
        head.is_carried_over = True
    elif head.part("q1", "iqr"):
        head.role = "median"
    elif head.part("lower") and head.role != "percent":
        head.role = "estimate"


def _name_parts(head: Slot, sources: Sources) -> None:
    """Name the spread and the interval by the legends that are about this kind of value."""
    is_named = head.role not in _UNNAMED
    own = [[each for each in legends if not is_named or each.value in (None, head.role)] for legends in sources]

    low = head.part("low")
    high = head.part("high")
    if low and high:
        interval = _agreed(_nearest(own, "interval"))
        _name_interval(low, high, "lower" if head.measure in RATIOS else interval)
        if head.role in ("unknown", "quantity") and low.role == "lower":
            head.role = "estimate"

    if spread := head.part("spread", "bracketed"):
        _name_spread(head, spread, own)


def _name_spread(head: Slot, spread: Slot, own: Sources) -> None:
    if spread.role == "bracketed" and head.role == "count" and own:
        spread.role = "percent"
    elif spread.role == "bracketed" and head.role == "percent" and _names_a_value(own):
        spread.role = "count" if spread.is_whole else spread.role
    elif head.role not in _UNNAMED or spread.role == "spread" or not head.is_whole:
        named = _agreed(_nearest([_preferred(head, legends) for legends in own], "spread"))
        is_iqr = head.role == "median" and _agreed(_nearest(own, "interval")) == "q1"
        spread.role = named or ("iqr" if is_iqr else spread.role)


def _names_a_value(sources: Sources) -> bool:
    return any(legend.value for legends in sources for legend in legends)


def _preferred(head: Slot, legends: Sequence[Legend]) -> Sequence[Legend]:
    """Return those of one line's legends that have just the parts of the result, or all if none has."""
    if head.part("spread"):
        exact = [legend for legend in legends if legend.has_plus_minus]
    elif head.part("bracketed"):
        exact = [legend for legend in legends if _has_one_number_in_brackets(legend)]
        exact = exact or [legend for legend in legends if legend.spread]
    elif interval := head.part(*FIRST_ENDS):
        exact = [legend for legend in legends if legend.interval and interval.role in ("low", legend.interval)]
    else:
        exact = []
    return exact or legends


def _has_one_number_in_brackets(legend: Legend) -> bool:
    return legend.value in ("count", "percent") or (legend.spread is not None and not legend.has_plus_minus)


def _name_interval(low: Slot, high: Slot, role: Role | None) -> None:
    if role:
        low.role = role
        high.role = _SECOND_END[role]


def _nearest(sources: Sources, part: str) -> list[Role]:
    """Return what the nearest place that names the spread, or the interval, calls it."""
    for legends in sources:
        roles = [legend.spread if part == "spread" else legend.interval for legend in legends]
        if any(roles):
            return [role for role in roles if role]
    return []


def _agreed(names: Iterable[_T | None]) -> _T | None:
    """Return the one name that is given, or None if there are several or none."""
    given = {name for name in names if name is not None}
    return given.pop() if len(given) == 1 else None
