"""Read raised text in its several spellings, and decide which of it is a citation or footnote mark."""

import re
from collections.abc import Iterator

DASHES = r"\-‐‑‒–—―−⁃˗﹣－"
"""Every kind of dash, for use inside a character class."""
_RAISED_CHARACTERS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿ"
RAISED = (
    r"<sup>[^<]{0,200}</sup>"
    rf"|[{_RAISED_CHARACTERS}]+(?:[,˒–][{_RAISED_CHARACTERS}]+)*"  # ¹²˒¹³
    r"|\^\{[^{}]{1,60}\}"  # ^{-4}
    r"|\^\([^()]{1,60}\)"  # ^(-4)
    rf"|\^[\w,+{DASHES}]{{1,20}}\^(?!\d)"  # ^12,13^
    rf"|\^[+{DASHES}]?(?:\d+(?:\.\d+)?|[^\W\d_]+)"  # ^-4
)
"""A pattern for raised text, which means the same with and without `re.VERBOSE`."""
NOTE_SIGNS = r"(?:\\?[a-h*∗†‡§¶#][, ]{0,2}){1,6}"
"""A pattern for the marks of footnotes, such as `a,b` or `†`."""

_LOOKBACK = 60
"""How many characters before a possible mark help to decide whether it is one."""
_USUAL_POWERS = ("2", "3", "4")
_TO_BASELINE = str.maketrans(_RAISED_CHARACTERS + "˒", "0123456789+−=()n,")

_SEPARATOR = rf"\s?[{DASHES},;]\s?"
_NUMBERS = rf"[1-9]\d{{0,2}}(?:(?:{_SEPARATOR}|[ \u2009])[1-9]\d{{0,2}}){{0,40}}"  # 12, 14–16
_BRACKETS = rf"\[[ *]{{0,2}}{_NUMBERS}[ *]{{0,2}}\]"  # [12, 14–16]
_BRACKETED = rf"{_BRACKETS}(?:(?:{_SEPARATOR})?{_BRACKETS}){{0,40}}"  # [12], [14]–[16]
_POSSIBLE_MARK = re.compile(
    rf"""
    (?P<raised>
        (?:<sup>\d{{1,3}}</sup>[,–](?=<sup>\d)){{0,40}}  # <sup>12</sup>,<sup>13</sup> is one mark.
        (?:{RAISED})
    )
    |{_BRACKETED}
    |[†‡]+
    """,
    re.VERBOSE,
)
_REFERENCE_NUMBERS = re.compile(rf"{_NUMBERS}[,)]?|{_BRACKETED}|\({_NUMBERS}\)")
_NOTE = re.compile(NOTE_SIGNS)
_DASH = re.compile(f"[{DASHES}]")
_SUP_TAG = re.compile("</?sup>")
_NUMBER_OR_SIGN = re.compile(r"\d+|[^\s\[\](),;]")

# Each of the patterns below is matched at the end of the text before a possible mark.
_SUBSCRIPT = re.compile(r"<sub>[^<]*</sub>$")
_VARIABLE = re.compile(r"(?<![\w'’])[a-zα-ωµÅ]$", re.IGNORECASE)
_SQUARED_OR_CUBED = re.compile(
    r"""
    (?:
        (?<![^\W\d])(?:
            [cdkmnµμ]m|ms|[mµμ]v|ft|yd|mi|mol|min|sec|meters?|metres?|inch  # A unit
            |chi|eta|tau|rho|phi|omega|sigma|ηp|adjr                        # A statistic
            |age|height|time                                                # A covariate
            |sin|cos|tan|log                                                # A function
        )
        |\([^()]*[-+−/*×][^()]*\)                                           # (a + b)
    )$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_YEAR_OR_NAME = re.compile(
    r"""
    (?:
        (?<![\d.,])(?:19|20)\d\d           # 2019
        |[A-Z]{2}[A-Za-z]*(?!10$)\d{1,2}   # HER2
        |[A-Za-z]{2}-\d{1,2}               # COVID-19
    )$
    """,
    re.VERBOSE,
)
_BEFORE_SPREAD = re.compile(r"(?:\bCI|IQR|range|interval|quartiles?|scale|\|)\W{0,3}$", re.IGNORECASE)
_QUANTITY = re.compile(r"(\d+(?:\.\d+)?) ?(?:%|[^\s\d]{1,12})$")


def raised_content(raised: str) -> str:
    """Return `6` for `<sup>6</sup>`, `⁶`, `^6`, `^{6}`, `^(6)` and `^6^`."""
    if raised.startswith("<"):
        return raised[len("<sup>") : -len("</sup>")]
    if raised.startswith(("^{", "^(")):
        return raised[2:-1]
    if raised.startswith("^"):
        return raised.strip("^")
    return raised.translate(_TO_BASELINE)


def citation_marks(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and bare content of each mark that a quote may leave out. In doubt, it is not one."""
    for match in _POSSIBLE_MARK.finditer(text):
        start, end = match.span()
        before = text[max(start - _LOOKBACK, 0) : start]
        content = match[0]
        if match["raised"]:
            content = _SUP_TAG.sub("", raised_content(content)).strip()
            is_mark = _is_raised_mark(content, before, after=text[end : end + 1])
        elif content.startswith("["):
            is_mark = _is_bracketed_mark(content, before.rstrip(" \xa0"))
        else:
            is_mark = True  # A dagger.
        if is_mark:
            items = _NUMBER_OR_SIGN.findall(_DASH.sub("-", content))
            yield start, end, ",".join(items)


def _is_raised_mark(content: str, before: str, after: str) -> bool:
    """Return whether raised text is a citation or footnote mark, and not an exponent or part of a name."""
    previous = before[-1:]
    if after.isupper() and not previous.isalnum() and previous != ".":
        return False  # An isotope: ¹⁸F.
    base = _SUBSCRIPT.sub("", before.rstrip(" *_"))
    if _NOTE.fullmatch(content):
        return not (content.isalpha() and _VARIABLE.search(base))
    if not _REFERENCE_NUMBERS.fullmatch(content):
        return False
    return content[0] in "[(" or not _may_be_exponent(content, base)


def _may_be_exponent(numbers: str, base: str) -> bool:
    """Return whether raised numbers may be a power of what `base` ends with."""
    if base[-1:].isdigit():
        return base.endswith("10") or not _YEAR_OR_NAME.search(base)
    if _VARIABLE.search(base):
        cites_after_capital = len(numbers) > 1 and base[-1].isupper()  # Vitamin D¹²
        return numbers.isdigit() and not cites_after_capital
    return numbers in _USUAL_POWERS and bool(_SQUARED_OR_CUBED.search(base))


def _is_bracketed_mark(content: str, before: str) -> bool:
    """Return whether numbers in brackets are a citation. They may also be a spread: `5 [1]`, `5 days [3-7]`."""
    if before.endswith(("=", "∈")):
        return False
    if before[-1:].isdigit() and not _YEAR_OR_NAME.search(before):
        return False
    numbers = re.findall(r"\d+", content)
    may_be_range = len(numbers) == 2 and content.count("[") == 1
    if not may_be_range:
        return True
    if _BEFORE_SPREAD.search(before):
        return False
    quantity = _QUANTITY.search(before)
    if not quantity:
        return True
    low, high = map(int, numbers)
    return not low <= float(quantity[1]) <= high
