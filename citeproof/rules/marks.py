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
_NUMBERS = rf"[1-9]\d{{0,2}}(?:{_SEPARATOR}[1-9]\d{{0,2}}){{0,40}}"
_BRACKETED = rf"\[{_NUMBERS}\](?:(?:{_SEPARATOR})?\[{_NUMBERS}\]){{0,40}}"
_CANDIDATE = re.compile(f"(?P<raised>{RAISED})|{_BRACKETED}")
_CITED = re.compile(rf"{_NUMBERS}[,)]?|{_BRACKETED}|\({_NUMBERS}\)")
_NOTE = re.compile(NOTE_SIGNS)
# What can carry an exponent: a variable, a unit, a function, or a sum in brackets.
_BASE = re.compile(
    r"(?:(?<![^\W\d])(?:[a-zα-ωµÅ]|[cdkmnµμ]m|ft|yd|mi|mol|min|sec|chi|eta|tau|rho|phi|omega|sigma|sin|cos|tan|log"
    r"|meters?|metres?|inch|adjr)|\([^()]*[-+−/*×][^()]*\))$",
    re.IGNORECASE,
)
_YEAR_OR_NAME = re.compile(r"(?:(?<![\d.,])(?:19|20)\d\d|[A-Z]{2}[A-Za-z]*-?(?!10$)\d{1,2})$")
_SPREAD = re.compile(r"(?:\bCI|IQR|\bSD|range|interval|quartiles?|scale)\W{0,3}$", re.IGNORECASE)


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
            content = raised_content(match[0]).strip()
            is_mark = _is_raised_mark(content, before, text[match.end() : match.end() + 1])
        else:
            content, is_mark = match[0], _is_bracketed_mark(match[0], before.rstrip(" \xa0"))
        if is_mark:
            yield match.start(), match.end(), re.sub(r"[\s\[\]()]", "", re.sub(f"[{DASHES}]", "-", content))


def _is_raised_mark(content: str, before: str, after: str) -> bool:
    if after.isalpha() and after.isupper() and not before[-1:].isalnum() and before[-1:] != ".":
        return False  # An isotope: ¹⁸F.
    if _NOTE.fullmatch(content):
        return not (content.isalpha() and _BASE.search(before))
    if not _CITED.fullmatch(content):
        return False
    base = re.sub(r"<sub>[^<]*</sub>$", "", before.rstrip(" *_"))
    if content[0] in "[(":
        return True
    if base[-1:].isdigit():
        return bool(_YEAR_OR_NAME.search(base))
    return not (content.isdigit() and _BASE.search(base) and (len(content) == 1 or not base.endswith(")")))


def _is_bracketed_mark(content: str, before: str) -> bool:
    """After a number, brackets hold its spread: `5 [3-7]`."""
    if _SPREAD.search(before) or before.endswith(("=", "∈")):
        return False
    if before.endswith("%"):
        return content[1:-1].isdigit()
    return not before[-1:].isdigit() or bool(_YEAR_OR_NAME.search(before))
