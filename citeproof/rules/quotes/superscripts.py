"""Raised text in its several spellings, and which of it is a citation or footnote mark."""

import re
from collections.abc import Iterator

DASHES = r"\-‐‑‒–—―−⁃˗﹣－"
"""For use inside a character class."""
_RAISED_CHARACTERS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿ"
RAISED = (
    rf"<sup>[^<]{{0,200}}</sup>|[{_RAISED_CHARACTERS}]+(?:[,˒–][{_RAISED_CHARACTERS}]+)*"
    rf"|\^\{{[^{{}}]{{1,60}}\}}|\^\([^()]{{1,60}}\)|\^[\w,+{DASHES}]{{1,20}}\^(?!\d)"
    rf"|\^[+{DASHES}]?(?:\d+(?:\.\d+)?|[^\W\d_]+)"
)
NOTE_SIGNS = r"(?:[a-h*∗†‡§¶#][, ]{0,2}){1,6}"

_LOWERED = str.maketrans(_RAISED_CHARACTERS + "˒", "0123456789+−=()n,")
_SEPARATOR = rf"\s?[{DASHES},;]\s?"
_NUMBERS = rf"[1-9]\d{{0,2}}(?:(?:{_SEPARATOR}|[ \u2009])[1-9]\d{{0,2}}){{0,40}}"
_BRACKETS = rf"\[[ *]{{0,2}}{_NUMBERS}[ *]{{0,2}}\]"
_BRACKETED = rf"{_BRACKETS}(?:(?:{_SEPARATOR})?{_BRACKETS}){{0,40}}"
_CANDIDATE = re.compile(rf"(?P<raised>(?:<sup>\d{{1,3}}</sup>[,–](?=<sup>\d)){{0,40}}(?:{RAISED}))|{_BRACKETED}|[†‡]+")
_CITED = re.compile(rf"{_NUMBERS}[,)]?|{_BRACKETED}|\({_NUMBERS}\)")
_NOTE = re.compile(NOTE_SIGNS)
_VARIABLE = re.compile(r"(?<![\w'’])[a-zα-ωµÅ]$", re.IGNORECASE)
# What is squared or cubed in papers: a unit, a statistic, a covariate, a function, or a sum in brackets.
_BASE = re.compile(
    r"(?:(?<![^\W\d])(?:[cdkmnµμ]m|ms|[mµμ]v|ft|yd|mi|mol|min|sec|meters?|metres?|inch|chi|eta|tau|rho|phi|omega|sigma"
    r"|ηp|adjr|age|height|time|sin|cos|tan|log)|\([^()]*[-+−/*×][^()]*\))$",
    re.IGNORECASE,
)
_YEAR_OR_NAME = re.compile(r"(?:(?<![\d.,])(?:19|20)\d\d|[A-Z]{2}[A-Za-z]*(?!10$)\d{1,2}|[A-Za-z]{2}-\d{1,2})$")
_BEFORE_SPREAD = re.compile(r"(?:\bCI|IQR|range|interval|quartiles?|scale|\|)\W{0,3}$", re.IGNORECASE)
_QUANTITY = re.compile(r"(\d+(?:\.\d+)?) ?(?:%|[^\s\d]{1,12})$")


def raised_content(raised: str) -> str:
    """`6` for `<sup>6</sup>`, `⁶`, `^6`, `^{6}`, `^(6)` and `^6^`."""
    if raised.startswith("<"):
        return raised[5:-6]
    if raised.startswith("^"):
        return raised[2:-1] if raised[1] in "{(" else raised.strip("^")
    return raised.translate(_LOWERED)


def citation_marks(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and bare content of each mark that a quote may leave out. In doubt, it is not one."""
    for match in _CANDIDATE.finditer(text):
        before = text[max(match.start() - 60, 0) : match.start()]
        if match["raised"]:
            content = re.sub("</?sup>", "", raised_content(match[0])).strip()
            is_mark = _is_raised_mark(content, before, text[match.end() : match.end() + 1])
        else:
            content = match[0]
            is_mark = content[0] != "[" or _is_bracketed_mark(content, before.rstrip(" \xa0"))
        if is_mark:
            yield match.start(), match.end(), ",".join(re.findall(r"\d+|[^\s\[\](),;]", _hyphens(content)))


def _hyphens(text: str) -> str:
    return re.sub(f"[{DASHES}]", "-", text)


def _is_raised_mark(content: str, before: str, after: str) -> bool:
    if after.isupper() and not before[-1:].isalnum() and before[-1:] != ".":
        return False  # An isotope: ¹⁸F.
    base = re.sub(r"<sub>[^<]*</sub>$", "", before.rstrip(" *_"))
    if _NOTE.fullmatch(content):
        return not (content.isalpha() and _VARIABLE.search(base))
    if not _CITED.fullmatch(content):
        return False
    if content[0] in "[(":
        return True
    if base[-1:].isdigit():
        return bool(_YEAR_OR_NAME.search(base)) and not base.endswith("10")
    if _VARIABLE.search(base):
        return not content.isdigit() or (len(content) > 1 and base[-1].isupper())
    return not (content in ("2", "3", "4") and _BASE.search(base))


def _is_bracketed_mark(content: str, before: str) -> bool:
    """Brackets also hold a value's spread: `5 [1]`, `5 days [3-7]`."""
    if before.endswith(("=", "∈")) or (before[-1:].isdigit() and not _YEAR_OR_NAME.search(before)):
        return False
    numbers = [int(number) for number in re.findall(r"\d+", content)]
    if len(numbers) != 2 or content.count("[") > 1:
        return True
    quantity = _QUANTITY.search(before)
    return not _BEFORE_SPREAD.search(before) and not (quantity and numbers[0] <= float(quantity[1]) <= numbers[1])
