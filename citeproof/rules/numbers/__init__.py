"""Read the numbers of a sentence or a table's cell, each with its role and the result that it belongs to.

The numbers are masked (`masked`), take roles from their neighbours (`grammar`), are gathered into results
(`results`), and are then named (`naming`) by words such as `mean (SD)` in the sentence or the table (`legends`).
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from citeproof.rules.numbers.grammar import apply_forms
from citeproof.rules.numbers.legends import FormLine, Legend, read_form_line, read_legends
from citeproof.rules.numbers.masked import Masked, Slot
from citeproof.rules.numbers.naming import OWN_LINES, name_lone_number, name_result, names_directly
from citeproof.rules.numbers.readings import Direction, Reading, Role
from citeproof.rules.numbers.results import FIRST_ENDS, SECOND_ENDS, SENTENCE_END, SPREADS, VALUES, gather_results
from citeproof.rules.numbers.terms import DIFFERENCES, RATIOS
from citeproof.rules.numbers.wording import direction_in_heading, direction_in_words, direction_of_comparison
from citeproof_shared.struck import without_struck

__all__ = ["Reading", "Role", "read_numbers"]

_STRUCK_REACH = 2000
"""How many characters beyond a passage are searched for the tildes that strike it out."""
_LEGEND_REACH = 400
"""How many characters from a value its legend may stand, within the sentence."""
_COMPARISON = re.compile(r"(?:(?P<sign>[<>≤≥⩽⩾]=?)|\b(?P<word>less|greater) than) ?$")
_COMPARISONS = {"<=": "≤", ">=": "≥", "⩽": "≤", "⩾": "≥", "less": "<", "greater": ">"}
_NEXT_IN_LIST = re.compile(r"(?:\b(?:and|vs\.?|versus|than|compared (?:with|to))|,) $")
_OPEN_BRACKET = re.compile(r"[(\[][^()\[\]]*$")


def read_numbers(text: str, start: int, end: int, form: str = "") -> list[Reading]:
    """Return the numbers of `text[start:end]` in their order. The text is Markdown, and spans are of all of it.

    `form` is what a table says of a cell: its heading, row label, caption and footnotes, nearest first, one a line.
    Struck-out text, citation marks and the digits of names state no number.
    """
    lines = [read_form_line(line) for line in form.splitlines()]
    masked = Masked(_accepted(text, start, end), _expects_interval(lines))
    apply_forms(masked)
    heads = gather_results(masked)
    _name(masked, heads, lines)

    readings: list[Reading] = []
    for head, direction in zip(heads, _directions(masked, heads, lines), strict=True):
        readings.extend(_readings(masked, head, direction, lines, start))
    return sorted(readings, key=lambda reading: reading.span)


def _accepted(text: str, start: int, end: int) -> str:
    """Return the passage with spaces for what is struck out."""
    first = max(start - _STRUCK_REACH, 0)
    around = text[first : end + _STRUCK_REACH]
    if "~~" not in around:
        return text[start:end]
    return without_struck(around)[start - first : end - first]


def _expects_interval(form: list[FormLine]) -> bool | None:
    """Return whether a table says that its cell has an interval, or None if it does not say."""
    for line in form:
        if line.legends:
            return any(legend.interval or legend.value in ("median", "estimate") for legend in line.legends)
    return None


def _name(masked: Masked, heads: list[Slot], form: list[FormLine]) -> None:
    """Name each result by the legend before it in its sentence, by one after it, and by the table's lines."""
    legends = read_legends(masked.text)
    starts = [legend.start for legend in legends]
    for head in heads:
        if head.role not in (*VALUES, "low"):
            continue
        position = bisect_right(starts, head.index)
        before = [each for each in legends[max(position - 1, 0) : position] if _may_name(masked, head, each)]
        is_named = _name_by_legends(masked, head, before, legends[position : position + 1], form)
        if not is_named and len(heads) == 1:
            name_lone_number(head, form)


def _name_by_legends(
    masked: Masked, head: Slot, before: list[Legend], following: list[Legend], form: list[FormLine]
) -> bool:
    """Name a result that has a spread or an interval, or that a legend leads up to. Return whether it is such."""
    gap = masked.text[before[0].end : head.index] if before else ""
    head.is_carried_over = bool(before) and not names_directly(gap)
    if head.part(*FIRST_ENDS, *SPREADS) or head.role == "low":
        after = [each for each in following if _is_trailing(masked, head, each)]
        name_result(head, [before, after], form)
        return True
    if before and (names_directly(gap) or _continues_list(gap)):
        name_result(head, [before], [])
        return True
    return False


def _may_name(masked: Masked, head: Slot, legend: Legend) -> bool:
    """Return whether a legend before a value may speak of it. `No difference was seen (5 vs 6)` names neither."""
    if not _reaches(masked, legend.end, head.index):
        return False
    if legend.measure not in DIFFERENCES or head.part(*FIRST_ENDS):
        return True
    return names_directly(masked.text[legend.end : head.index])


def _reaches(masked: Masked, start: int, end: int) -> bool:
    return end - start <= _LEGEND_REACH and not SENTENCE_END.search(masked.text, start, end + 1)


def _is_trailing(masked: Masked, head: Slot, legend: Legend) -> bool:
    """Return whether a legend after a value speaks of it, as in `5.2 ± 1.1 (mean ± SD)`."""
    has_no_numbers = re.match(r"[^#@()]{0,40}\)(?! ?[#@])", masked.text[legend.start : legend.start + _LEGEND_REACH])
    return bool(has_no_numbers) and bool(legend.value) and _reaches(masked, head.index, legend.start)


def _continues_list(gap: str) -> bool:
    """Return whether the next number goes on from the one that was named, as the 7 of `median stay was 5 vs 7` does."""
    named = re.split("[#@]", gap)[0]
    return named != gap and names_directly(named) and ";" not in gap and bool(_NEXT_IN_LIST.search(gap))


def _readings(masked: Masked, head: Slot, direction: Direction, form: list[FormLine], offset: int) -> Iterator[Reading]:
    members = [head, *head.parts]
    in_percent = _in_percent(head, form)
    roles = _roles_with_limits_in_order(members)
    for slot in members:
        reading = Reading(
            span=(offset + slot.span[0], offset + slot.span[1]),
            value=slot.value,
            role=roles[slot],
            result=offset + head.span[0],
            is_signed=slot.is_signed,
            is_result_signed=any(each.is_signed for each in members),
            measure=head.measure,
            is_carried_over=head.is_carried_over,
            comparison=_comparison(masked.text, slot.index),
            is_percent=slot.is_percent or slot.role == "percent" or slot in in_percent,
            direction=direction,
        )
        yield reading
        if slot.unscaled is not None:
            is_value = slot.role in ("unknown", "n", "count", "denominator")
            yield replace(reading, value=slot.unscaled, role="quantity" if is_value else reading.role)


def _in_percent(head: Slot, form: list[FormLine]) -> list[Slot]:
    """Return a value with the ends of its intervals if any of them, or the table, says that they are in percent."""
    scaled = [head, *(each for each in head.parts if each.role in (*FIRST_ENDS, *SECOND_ENDS))]
    is_difference = head.role == "estimate" and head.measure not in RATIOS
    table_says_so = is_difference and any(line.has_percent for line in form)
    return scaled if table_says_so or any(each.is_percent for each in scaled) else []


def _roles_with_limits_in_order(members: list[Slot]) -> dict[Slot, Role]:
    """Return each number's role. The lower limit of `31 to 17 minutes less` is 17."""
    roles = {slot: slot.role for slot in members}
    for first, second in pairwise(members):
        if first.role in FIRST_ENDS and second.role in SECOND_ENDS and first.value > second.value:
            roles[first] = second.role
            roles[second] = first.role
    return roles


def _directions(masked: Masked, heads: list[Slot], form: list[FormLine]) -> Iterator[Direction]:
    """Yield the direction of each result. That of `fell by 12 with tea and by 4 with placebo` goes on to the 4."""
    latest: Slot | None = None
    latest_direction: Direction = ""
    for head in heads:
        direction = _direction(masked, head, form)
        if latest and not direction and head.role in VALUES and _reaches(masked, latest.index, head.index):
            gap = masked.between(latest, head).removesuffix("by ")
            direction = latest_direction if _NEXT_IN_LIST.search(gap) and not _OPEN_BRACKET.search(gap) else ""
        if direction:
            latest = head
            latest_direction = direction
        yield direction


def _direction(masked: Masked, head: Slot, form: list[FormLine]) -> Direction:
    if head.role not in (*VALUES, *FIRST_ENDS):
        return ""
    directions = [direction_in_words(masked.text, head.index)]
    if head.measure in DIFFERENCES:
        directions.append(direction_of_comparison(masked.text, head.index))
    directions += [direction_in_heading(line.text) for line in form[:OWN_LINES]]
    return next(filter(None, directions), "")


def _comparison(text: str, index: int) -> str:
    written = _COMPARISON.search(text, max(index - len("greater than "), 0), index)
    if not written:
        return "="
    sign = written["sign"] or written["word"]
    return _COMPARISONS.get(sign, sign)
