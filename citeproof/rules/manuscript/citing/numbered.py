"""Find citations by number: `[2, 4–6]`, `²` and `(2)`. The same forms also write intervals, powers and lists."""

import re
from collections.abc import Collection, Iterator, Sequence

from citeproof.model.draft import Citation, Cited, Paragraph

_LIST = r"[1-9]\d{0,2}(?:\ ?(?:[,;]|[-–—−‐‑]{1,2})\ ?[1-9]\d{0,2})*"
_PAGES = r"(?:,\ pp?\.\ ?[\d–-]+)?"
_IN_BRACKETS = re.compile(rf"\[({_LIST}(?:\][-–]\[[1-9]\d{{0,2}})?){_PAGES}\]", re.VERBOSE)
_IN_PARENTHESES = re.compile(rf"(?<!\w)\((?:refs?\.\ )?({_LIST}){_PAGES}\)", re.VERBOSE)
_RAISED_NUMBER = "[¹²³⁴-⁹][⁰¹²³⁴-⁹]{0,2}"
_RAISED = re.compile(
    rf"""
    (?<![⁰¹²³⁴-⁹⁻⁺]) {_RAISED_NUMBER} (?: [,;⁻–˒-]\ ? {_RAISED_NUMBER} )*
    (?! [⁺⁻] | \w )   # Neither the charge of Ca²⁺ nor the isotope of ¹⁸F.
    """,
    re.VERBOSE,
)
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻˒", "0123456789-,")
_RANGE = re.compile(r"(\d+)(?:[\] ]*[-–—−‐‑]+[\[ ]*(\d+))?")
_LONGEST_RANGE = 100
_LOOKBACK = 60

_SQUARED = re.compile(r"(?:(?<![^\W\d])(?:[^\W\d]|[cdkmµμ]m|ft|[Cc]hi|[Tt]au|[Ee]ta|ηp))$")
"""A symbol or a unit, after which a raised 2 or 3 is a power."""
_POWER_OF_TEN = re.compile(r"(?<![\d.,])10$")
_VALUE = re.compile(r"(?<![\w.-])(?!(?:19|20)\d\d\b)(\d+(?:\.\d+)?)(%?)(?: [a-z]{1,8})? ?$")
_NAME_OF_A_SPREAD = re.compile(r"\b(?:CI|CrI|IQR|SD|SEM?|[Rr]ange|interval|scale|[Ee]q(?:uation|\.)?)[,:=]? ?(?:of )?$")
_SPREADS_ANNOUNCED = re.compile(r"[(\[](?:SD|SEM?|%)[)\]]")
_BEFORE_AN_ITEM = re.compile(r"(?:^|[:;,.]|\b(?:and|or|were|was|to|if))\s*$")
_SECOND_ITEM = re.compile(r"[^.]{1,300}(?:[,;]|\band|\bor) \(2\) \w")
_AUTHORS = re.compile(r"et al\.,? ?$")


def numbered_citations(paragraphs: Sequence[Paragraph], listed: Collection[int], others: int) -> list[list[Citation]]:
    """Return each paragraph's citations by number. `listed` are the numbers of the reference list.

    Parentheses count only if the draft cites by them more than in any other way; `others` counts its other citations.
    """
    found = [[*_in_brackets(paragraph, listed), *_raised(paragraph.text)] for paragraph in paragraphs]
    in_parentheses = [list(_in_parentheses(paragraph, listed)) for paragraph in paragraphs]
    if sum(map(len, in_parentheses)) > sum(map(len, found)) + others:
        return [first + second for first, second in zip(found, in_parentheses, strict=True)]
    return found


def _numbers(written: str) -> list[int]:
    """Return the numbers of a list with its ranges filled in, or none if a range is no range of references."""
    numbers: list[int] = []
    for first, last in _RANGE.findall(written.translate(_LOWERED)):
        span = range(int(first), int(last or first) + 1)
        if not 0 < len(span) <= _LONGEST_RANGE:
            return []
        numbers += span
    return numbers


def _citation(found: re.Match[str], numbers: list[int]) -> Citation:
    return Citation(found.start(), found.end(), tuple(Cited(f"[{number}]", number=number) for number in numbers))


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - _LOOKBACK, 0) : found.start()]


def _in_brackets(paragraph: Paragraph, listed: Collection[int]) -> Iterator[Citation]:
    for found in _IN_BRACKETS.finditer(paragraph.text):
        numbers = _numbers(found[1])
        if numbers and not _is_spread(found, numbers, paragraph, listed):
            yield _citation(found, numbers)


def _in_parentheses(paragraph: Paragraph, listed: Collection[int]) -> Iterator[Citation]:
    for found in _IN_PARENTHESES.finditer(paragraph.text):
        numbers = _numbers(found[1])
        before = _before(found)
        after = paragraph.text[found.end() : found.end() + 2]
        is_first_item = numbers == [1] and _SECOND_ITEM.match(paragraph.text, found.end())
        begins_item = is_first_item or _BEFORE_AN_ITEM.search(before)
        is_item = begins_item and re.match(r" \w", after) and not _AUTHORS.search(before)
        # In `31 (26) had`, the second number is a percentage.
        is_share = before.rstrip()[-1:].isdigit() and _VALUE.search(before) and after[:1] not in (".", "")
        if not numbers or is_item or is_share or not any(number in listed for number in numbers):
            continue
        if not _is_spread(found, numbers, paragraph, listed):
            yield _citation(found, numbers)


def _is_spread(found: re.Match[str], numbers: list[int], paragraph: Paragraph, listed: Collection[int]) -> bool:
    """Return whether the bracket is the interval or the SD of the value before it, as in `12 [8–15]`."""
    before = _before(found)
    if _NAME_OF_A_SPREAD.search(before):
        return True
    value = _VALUE.search(before)
    if value is None:
        return False
    has_two_limits = len(re.findall(r"\d+", found[1])) == 2
    if has_two_limits and numbers[0] <= float(value[1]) <= numbers[-1]:
        return True
    follows_directly = before.rstrip()[-1].isdigit()
    if follows_directly and paragraph.cell and paragraph.cell.column > 1:
        return True
    if _SPREADS_ANNOUNCED.search(before) and not value[2]:
        return True
    return follows_directly and bool(listed) and not all(number in listed for number in numbers)


def _raised(text: str) -> Iterator[Citation]:
    for found in _RAISED.finditer(text):
        before = _before(found)
        is_power = _POWER_OF_TEN.search(before) or (found[0] in ("²", "³") and _SQUARED.search(before))
        numbers = _numbers(found[0])
        if numbers and before.strip() and not is_power:
            yield _citation(found, numbers)
