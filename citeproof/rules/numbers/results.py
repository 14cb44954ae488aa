"""Gather the numbers of a passage into results: a value with its own interval, spread, share and p."""

import re
from itertools import pairwise

from citeproof.rules.numbers.masked import Masked, Slot
from citeproof.rules.numbers.readings import Role

FIRST_ENDS: tuple[Role, ...] = ("lower", "q1", "min", "low")
SECOND_ENDS: tuple[Role, ...] = ("upper", "q3", "max", "high")
SPREADS: tuple[Role, ...] = ("sd", "se", "spread", "iqr", "bracketed")
VALUES: tuple[Role, ...] = ("unknown", "quantity", "percent", "count", "n", "estimate", "mean", "median")
_SHARES: tuple[Role, ...] = ("count", "denominator", "percent")

_VALUES_IN_REACH = 6
"""How many values back an interval's own value is looked for."""
_LONGEST_GAP = 120
"""In characters, between a value and the next of its parts."""
_SHARE_GAP = re.compile(
    r"""
    (?:\ ?%|\ per\ ?cent)? [)\]]? (?:\ [A-Za-z-]+){0,3} \ ?[(\[]\ ?(?:n\ ?=\ ?)?  # 12 patients (8%)
    | %?[)\]]? (?:\ ?/\ ?|(?:\ \w+)?\ (?:out\ )?of\ (?:\w+\ )?)                   # 12 of 150
    | %?\ ?[,;=]\ ?                                                               # 12/150, 8%
    """,
    re.VERBOSE,
)
_LIST_GAP = re.compile(r"[^\s,]{0,8}(?: \w{1,8})?[)\]]?(?:,|,? and|,? vs\.?|,? versus) [(\[]?(?:@%? CI:? )?")
_BRACKET_GAP = re.compile(r"[^(\[,;]{0,24}[(\[][^(\[]{0,40}")
SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\bal)(?<!\b[A-Za-z])(?<!\bFig)(?<!\b[Nn]o)[.!?](?= [A-Z#@])|[。|]")


def gather_results(masked: Masked) -> list[Slot]:
    """Return the first number of each result, with the others as its `parts`. Every number is in one result."""
    _read_dashes_as_ranges(masked)
    heads: list[Slot] = []
    latest: list[Slot] = []  # The values that later numbers may belong to.
    slots = masked.slots
    for position, slot in enumerate(slots):
        if position and _ends_result(masked.between(slots[position - 1], slot)):
            latest = []
        if slot.role in SECOND_ENDS or slot.role == "level" or slot in heads[-1:]:
            continue

        members = _with_its_interval(slots, position)
        owner = _owner(masked, position, latest)
        if owner:
            owner.parts += members
        elif slot.role == "low" and not _stands_alone(masked):
            heads += _as_separate_values(members)
        else:
            slot.parts = [member for member in members if member is not slot]
            heads.append(slot)
            if slot.role in VALUES:
                latest = [*latest[1 - _VALUES_IN_REACH :], slot]
    return heads + _left_over(slots, heads)


def _left_over(slots: list[Slot], heads: list[Slot]) -> list[Slot]:
    gathered = set(heads).union(*(head.parts for head in heads))
    return [slot for slot in slots if slot not in gathered]


def _as_separate_values(pair: list[Slot]) -> list[Slot]:
    """Take back the roles of two numbers that look like an interval, but have no value."""
    for slot in pair:
        slot.role = "percent" if slot.is_percent else "unknown"
    return pair


def _ends_result(gap: str) -> bool:
    return len(gap) > _LONGEST_GAP or bool(SENTENCE_END.search(gap.replace("|", " ") + "#"))


def _stands_alone(masked: Masked) -> bool:
    """Return whether the passage is only an interval, as a table's cell may be."""
    return len(masked.slots) == len(("low", "high"))


def _read_dashes_as_ranges(masked: Masked) -> None:
    """Take the dash of `0.65 -0.98` for a range, since a minus would put the limits out of order."""
    for first, second in pairwise(masked.slots):
        if first.role not in FIRST_ENDS:
            continue
        has_no_join = not masked.between(first, second).strip(" %")
        if has_no_join and second.value < first.value <= -second.value:
            second.value = -second.value
            second.is_signed = False


def _with_its_interval(slots: list[Slot], position: int) -> list[Slot]:
    """Return the number, and if it opens an interval, that interval's other end and level too."""
    slot = slots[position]
    if slot.role not in FIRST_ENDS:
        return [slot]
    members = slots[position : position + 2]
    if position and slots[position - 1].role == "level":
        members.append(slots[position - 1])
    return members


def _owner(masked: Masked, position: int, latest: list[Slot]) -> Slot | None:
    """Return the value to which the number at this position belongs, if there is one."""
    if not latest:
        return None
    slot = masked.slots[position]
    previous = masked.slots[position - 1]
    value = latest[-1]
    if slot.role in FIRST_ENDS:
        return _owner_of_interval(masked, position, latest)
    if slot.role in SPREADS or slot.role == "p":
        return None if value.part(slot.role) else value

    follows_value = previous is value or previous in value.parts
    is_new_share = slot.role in _SHARES and slot.role != value.role and not value.part(slot.role)
    if (
        follows_value
        and is_new_share
        and value.role in _SHARES
        and _SHARE_GAP.fullmatch(masked.between(previous, slot))
    ):
        return value
    return None


def _owner_of_interval(masked: Masked, position: int, latest: list[Slot]) -> Slot | None:
    """Return the value whose interval opens at this position. As a rule it is the nearest that lies within it."""
    first, second = masked.slots[position : position + 2]
    free = [value for value in latest if not value.part(first.role)]

    # In `1.2 and 1.5 (95% CI 1.0-1.6 and 1.2-1.9)`, the intervals come in the order of the values.
    listed = _count_listed_intervals(masked, position)
    if 1 < listed <= len(free) and _lies_within(free[-listed], first, second):
        return free[-listed]

    gap = masked.between(latest[-1], first)
    is_in_its_brackets = latest[-1] in free and bool(_BRACKET_GAP.fullmatch(gap))
    for value in reversed(free):
        is_in_reach = first.role != "low" or value is free[-1]
        if is_in_reach and _lies_within(value, first, second):
            return value
    is_plainly_an_interval = first.role != "low" or not re.search("[,;]", masked.between(first, second))
    return latest[-1] if is_in_its_brackets and is_plainly_an_interval and latest[-1].role != "n" else None


def _count_listed_intervals(masked: Masked, position: int) -> int:
    """Return how many intervals follow one another from this position, with no value between them."""
    slots = [slot for slot in masked.slots[position : position + 3 * _VALUES_IN_REACH] if slot.role != "level"]
    count = 1
    for end, start in zip(slots[1::2], slots[2::2], strict=False):
        if start.role not in FIRST_ENDS or not _LIST_GAP.fullmatch(masked.between(end, start)):
            break
        count += 1
    return count


def _lies_within(value: Slot, first: Slot, second: Slot) -> bool:
    """Return whether the value or its percentage lies in the interval. A fall may be printed without its minus."""
    low, high = sorted((first.value, second.value))
    share = value.part("percent") or value
    return low <= share.value <= high or (not share.is_signed and low <= -share.value <= high)
