"""Check the numbers of one statement against each other. Each may be off by its rounding."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from citeproof.rules.conversions import Interval
from citeproof.rules.manuscript.numbers.listing import listed_numbers, read_statement
from citeproof.rules.manuscript.numbers.model import Disagreement, ListedNumber, Statement
from citeproof.rules.manuscript.numbers.values import WHOLE, is_whole, last_place
from citeproof.rules.numbers import Role
from citeproof.rules.numbers.terms import DIFFERENCES, PEOPLE, RATIOS, UNIT
from citeproof.rules.results.arithmetic import NO_SIMPLE_SHARE
from citeproof.rules.results.derivations import USUAL_LEVEL
from citeproof.rules.results.intervals import ANOTHER_TEST, RoundedEstimate, two_sided_z

Parts = dict[Role, ListedNumber]
"""The numbers of one result, by their roles."""

_WORDS_REACH = 40
_LARGEST_FLOAT_EXPONENT = 100
_COUNTED = rf"(?:{PEOPLE}|(?:stud(?:y|ies)|trials?|RCTs?|reports?|records?|articles?|papers?)\b)"
_OUT_OF = re.compile(rf"(?: {_COUNTED})?(?: ?\([\d.]+ ?%\))? (?:out )?of (?:the |all |these )?")
_NAMES_WHAT_IS_COUNTED = re.compile(rf"(?: [\w-]+){{0,2}}? {_COUNTED}| ?[(\[,] ?[\d.]+ ?%")
_HOLDS_MEMBERS = re.compile(r"(?: [\w-]+){0,3}? (?:each|per)\b")
_IS_A_MEASURE = re.compile(rf"[ -]?(?:{UNIT}|(?:second|minute|hour|day|week|month|year)s?\b|[×x] ?\d)")
"""In `12 of 5 mg` the second number is no total."""
_PERCENT_FOLLOWS = re.compile(r" ?[(\[] ?[\d.]+ ?%")
_OPENS_WITH_TOTAL = re.compile(r"\W*(?:Of|Among|Out of) (?:the |all |these |a total of )?")
_NARROWS = re.compile(r"[\d;]|\b(?:whom|which|these|those|them)\b|,.*\b(?:of|in|among)\b")


def disagreements(statement: Statement) -> list[Disagreement]:
    """Return the statement's numbers that cannot all be right, such as a count and its percentage."""
    numbers = [
        number for number in listed_numbers(statement) if abs(number.reading.value.adjusted()) < _LARGEST_FLOAT_EXPONENT
    ]
    sentence = read_statement(statement)
    words = " ".join([sentence.words, statement.row, statement.column, statement.caption])
    results: dict[int, Parts] = {}
    for number in numbers:
        results.setdefault(number.reading.result, {}).setdefault(number.role, number)
    _add_opening_total(sentence.words, list(results.values()))
    levels = {
        each.result: float(each.value)
        for result in sentence.results
        for each in result.readings
        if each.role == "level"
    }

    found = list(_counts_above_totals(sentence.words, numbers))
    for start, parts in results.items():
        if not NO_SIMPLE_SHARE.search(words):
            found += _share(parts)
        value = next((number for number in parts.values() if number.span[0] == start), None)
        if value and value.role not in ("lower", "upper") and "lower" in parts and "upper" in parts:
            found += _estimate(parts.get("percent", value), parts, levels.get(start, USUAL_LEVEL), words)
    return found


def _counts_above_totals(text: str, numbers: list[ListedNumber]) -> Iterator[Disagreement]:
    """Yield each `92 of 55`. With a slash, only a percentage shows that it is no blood pressure."""
    wholes = [number for number in numbers if _may_be_count(number)]
    for count, total in pairwise(wholes):
        gap = text[count.span[1] : total.span[0]]
        after = text[total.span[1] : total.span[1] + _WORDS_REACH]
        if gap.strip() == "/":
            is_share = bool(_PERCENT_FOLLOWS.match(after))
        else:
            is_bare = gap.startswith((" of ", " out of ")) and not _IS_A_MEASURE.match(after)
            is_counted = is_bare or _NAMES_WHAT_IS_COUNTED.match(after) or "out of" in gap or not after.strip(" .")
            is_share = bool(_OUT_OF.fullmatch(gap) and is_counted) and not _HOLDS_MEMBERS.match(after)
        if is_share and count.reading.value > total.reading.value:
            yield _above_total(count, total)


def _may_be_count(number: ListedNumber) -> bool:
    reading = number.reading
    return reading.role in (*WHOLE, "unknown") and is_whole(reading) and not reading.is_signed


def _above_total(count: ListedNumber, total: ListedNumber) -> Disagreement:
    return Disagreement("count_above_total", (count, total), f"{count.text} is more than its total of {total.text}.")


def _add_opening_total(text: str, results: list[Parts]) -> None:
    """Give the count of `Of 55 patients, 22 (40%) died` its total. Later counts may be of a part of them."""
    opening = _OPENS_WITH_TOTAL.match(text)
    if not opening or len(results) < len(("total", "count")):
        return
    total = next(iter(results[0].values()))
    share = results[1]
    if total.span[0] == opening.end() and _may_be_count(total) and set(share) == {"count", "percent"}:
        start = min(number.span[0] for number in share.values())
        gap = text[total.span[1] : start]
        following = text[start : start + _WORDS_REACH]
        if gap.endswith(", ") and not _NARROWS.search(gap) and not re.search(r"\) (?:\w+ )?(?:of|in) ", following):
            share["denominator"] = total


def _share(parts: Parts) -> Iterator[Disagreement]:
    """Compare a count and its total with their percentage. Some authors cut digits off instead of rounding."""
    if not {"count", "denominator", "percent"} <= set(parts):
        return
    count = parts["count"]
    total = parts["denominator"]
    percent = parts["percent"]
    if count.reading.value > total.reading.value:
        yield _above_total(count, total)
    elif total.reading.value and percent.reading.comparison == "=":
        share = 100 * count.reading.value / total.reading.value
        if abs(share - percent.reading.value) >= last_place(percent.reading.value):
            shown = share.quantize(min(last_place(percent.reading.value), Decimal("0.1")))
            message = f"{count.text} of {total.text} is {shown}%, not {percent.text}%."
            yield Disagreement("wrong_percentage", _in_order(count, total, percent), message)


def _estimate(value: ListedNumber, parts: Parts, level: float, words: str) -> Iterator[Disagreement]:
    """Check that an estimate lies in its interval and, where its measure is known, near the middle and as p says."""
    lower = parts["lower"]
    upper = parts["upper"]
    numbers = _in_order(value, lower, upper)
    interval = f"{lower.text} to {upper.text}"
    reading = value.reading
    is_ratio = reading.measure in RATIOS
    rounded = RoundedEstimate(_bounds(lower), _bounds(value), _bounds(upper), is_ratio, level)
    if rounded.estimate[1] < rounded.lower[0] or rounded.estimate[0] > rounded.upper[1]:
        is_fall = not reading.is_signed and lower.reading.value <= -reading.value <= upper.reading.value
        if value.role not in WHOLE and not (is_fall and reading.direction == "down"):
            yield Disagreement("outside_interval", numbers, f"{value.text} lies outside its interval of {interval}.")
        return

    is_difference = reading.measure in DIFFERENCES and "treatment effect" not in words.lower()  # It may be a ratio.
    is_known = (is_ratio and rounded.lower[0] > 0 and reading.value > 0) or is_difference
    if not is_known or reading.is_carried_over:
        return
    if rounded.is_lopsided:
        yield Disagreement("lopsided_interval", numbers, f"{value.text} is far from the middle of {interval}.")
    elif (
        "p" in parts and not ANOTHER_TEST.search(words) and not re.search(r"I(?:²|2|<sup>2|\^)", words[value.span[0] :])
    ):
        p = parts["p"]
        other = rounded.other_p(_z_of_p(p)) if p.span > upper.span else None
        if other is not None:
            message = f"{value.text} with an interval of {interval} gives a p of about {other:.1g}, not {p.text}."
            yield Disagreement("wrong_p", (*numbers, p), message)


def _bounds(number: ListedNumber) -> Interval:
    """Return the least and the most that a rounded number can be."""
    value = number.reading.value
    return float(value - last_place(value) / 2), float(value + last_place(value) / 2)


def _z_of_p(p: ListedNumber) -> Interval:
    least, most = _bounds(p)
    if p.reading.comparison in "<≤":
        least = 0
    elif p.reading.comparison in ">≥":
        most = 1
    return two_sided_z(most), two_sided_z(least)


def _in_order(*numbers: ListedNumber) -> tuple[ListedNumber, ...]:
    return tuple(sorted(numbers, key=lambda number: number.span))
