"""Read what may be a page number in a running head: `276`, `S276`, `S-124`, `124-3` or `xii`."""

import re
from typing import Literal, NamedTuple

_ARABIC = re.compile(
    r"""
    (?<![\w.,])                    # No part of `1,276` or `2.76`.
    (?P<prefix>
        [A-Za-z] | [A-Z]{2}        # `e12`
      | [A-Za-z] [-‐–]             # `S-124`
      | [A-Z]{2,4} [-‐–]           # `III-5`
      | [A-Z]? \d{1,7} [-‐–]       # `124-3`
      | ^ S [ ] (?=\d+$)           # `S 124`
    )?
    (?P<digits> \d{1,5} )
    (?! [\w,] | \.\d )
    """,
    re.VERBOSE,
)
_PLAIN_ARABIC = re.compile(r"(?<![\w.,])\d{1,5}(?![\w,]|\.\d)")
# A numeral in capitals after a word numbers a heading, as in `Appendix II`, so it has to stand alone.
_ROMAN = re.compile(
    r"""
    ^ \W* (?: [Pp]age [ ] )? (?P<alone> [ivxlc]+ | [IVXLC]+ ) (?: [ ]of[ ]\w+ )? \W* $   # `- xii -`
  | ^ (?P<first> [ivxlc]+ ) [ ]                                                         # `xii Preface`
  | [ ] (?P<last> [ivxlc]+ ) $                                                          # `Preface xiii`
    """,
    re.VERBOSE,
)
_TENS = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc")
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_HIGHEST_ROMAN = 399

Numerals = Literal["arabic", "roman", "ROMAN"]


class PageNumber(NamedTuple):
    """A number, and the way in which it is printed."""

    prefix: str
    numerals: Numerals
    value: int

    def __str__(self) -> str:
        if self.numerals == "arabic":
            return f"{self.prefix}{self.value}"
        if self.numerals == "roman":
            return _roman(self.value)
        return _roman(self.value).upper()


def _roman(value: int) -> str:
    hundreds, rest = divmod(value, 100)
    tens, units = divmod(rest, 10)
    return "c" * hundreds + _TENS[tens] + _UNITS[units]


_ROMAN_VALUES = {_roman(value): value for value in range(1, _HIGHEST_ROMAN + 1)}


def page_numbers(text: str) -> list[PageNumber]:
    """Return every reading of the text's numbers, those with a prefix first. `3-12` may be page 3 of 12, too."""
    numbers = []
    for match in _ARABIC.finditer(text):
        if match["prefix"]:
            numbers.append(PageNumber(match["prefix"].strip(), "arabic", int(match["digits"])))
    numbers += [PageNumber("", "arabic", int(digits)) for digits in _PLAIN_ARABIC.findall(text)]
    roman = roman_number(text)
    if roman:
        numbers.append(roman)
    return numbers


def roman_number(text: str) -> PageNumber | None:
    """Return the Roman numeral that the text is, or that it begins or ends with."""
    match = _ROMAN.search(text)
    if not match:
        return None
    numeral = match["alone"] or match["first"] or match["last"]
    value = _ROMAN_VALUES.get(numeral.lower())
    if not value:
        return None
    return PageNumber("", "roman" if numeral.islower() else "ROMAN", value)


def in_arabic(text: str) -> str:
    """Return the text with its Roman page number, if it has one, in digits."""
    roman = roman_number(text)
    if not roman:
        return text
    return re.sub(rf"\b{roman}\b", str(roman.value), text, count=1)
