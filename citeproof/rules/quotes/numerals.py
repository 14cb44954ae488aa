"""Read the numbers that a passage states, in digits or in English words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from citeproof.rules.quotes.number_words import SCALE_AFTER_DIGITS, SCALES, numbers_in_words
from citeproof.rules.quotes.plain import PlainText
from citeproof.rules.quotes.separators import THIN_SPACES, Separators
from citeproof.rules.quotes.superscripts import raised_content

# How many characters around a number help to decide its sign and its unit.
_CONTEXT_BEFORE = 24
_CONTEXT_AFTER = 12
LOWEST_CONFIDENCE_LEVEL = 80
"""In percent. A lower figure before `CI` is a result."""
_LONGEST_BASE = 2
"""In characters. Nobody raises 412 or 0.45 to a power; what is raised after those is a footnote."""

_NUMBER = re.compile(
    rf"""
    (?P<digits>
        \d+(?:[.,·∙⋅]\d+|[ {THIN_SPACES}]\d{{3}}(?!\d))*  # 1,204.5 or 12 480
        |(?<![\w.)\]%])[.·]\d+                            # .45
    )
    (?:
        (?:\ ?[x×·*]\ ?10)?\ ?(?P<power>\^\{{[^}}]{{0,200}}\}})  # × 10^{{6}}
        |[eE](?P<e>[-−+]?\d{{1,3}})(?!\w)                        # e-4
    )?
    |\^\{{[^}}]{{0,200}}\}}  # Other raised text is matched too, so that its digits are passed over.
    """,
    re.VERBOSE,
)
_EXPONENT = re.compile(r"[-+]?\d{1,3}")

# These are matched at the end of the text before a number.
_SIGN = re.compile(
    r"""
    (?P<left>\S?)
    (?P<space_before>\ ?)
    (?P<sign>[-−—+])
    (?P<space_after>\ ?)
    (?:(?:US)?[$£€¥₹]\ ?)?  # −$500
    $
    """,
    re.VERBOSE,
)
_VALUE_IS_DUE = re.compile(
    r"""
    (?: ^ | [(=,;:\[|<>≤≥≈]
      | \b (?: to | CI | was | were | is | of | by | from | and | between | than | vs\.? | versus
             | [SW]?MD | β | difference | change | coefficient
           )
    ) [ ]? $
    """,
    re.VERBOSE,
)
_NAME = re.compile(r"[A-Za-zα-ω]-?$")  # COVID-
_RANGE_WITH_UNIT = re.compile(r"\d ?(?:[a-zµμ/]{1,6}|°[CF]?)-$")  # 2 mg-
_OPEN_RANGE = re.compile(r"(?:[(\[]|CI:?) ?-?[\d.]+ ?$")  # (0.5

# These are matched at the start of the text after a number.
_PERCENT = re.compile(r" ?(?:%|per ?cent|CI\b)")
_LEVEL = re.compile(r" ?%?[ -]?(?:Cr?I|UI|(?i:confid|credib))")


@dataclass(frozen=True)
class Numeral:
    """A number as a passage states it."""

    size: Decimal
    sign: int = 0
    """-1 or 1 if a sign is written, otherwise 0."""
    unit: Literal["", "percent", "level", "thousands or more"] = ""


class Placed(NamedTuple):
    """A numeral, and where it stands with its sign in a plain text."""

    numeral: Numeral
    start: int
    end: int


def numerals(text: str) -> list[Numeral]:
    """Return the numbers that the text states: first those in words, then those in digits.

    Citation marks, exponents and the digits of names (`COVID-19`, `I²`) state no number.
    """
    return [placed.numeral for placed in place_numerals(PlainText(text))]


def place_numerals(plain: PlainText) -> list[Placed]:
    """Return what `numerals` does, with the place of each."""
    text = plain.text
    found = []
    for size, start, end in numbers_in_words(text):
        is_percent = bool(_PERCENT.match(text, end))
        found.append(Placed(Numeral(size, 0, "percent" if is_percent else ""), start, end))
    separators = Separators(text)
    for match in _NUMBER.finditer(text):
        if match["digits"]:
            found.extend(_read_digits(match, separators))
    return found


def _read_digits(match: re.Match[str], separators: Separators) -> Iterator[Placed]:
    """Yield the numbers of one run of digits, which may be a list or a table's row."""
    start, end = match.span()
    before = match.string[max(start - _CONTEXT_BEFORE, 0) : start]
    after = match.string[end : end + _CONTEXT_AFTER]
    is_percent = bool(_PERCENT.match(after))
    if match["digits"].isdigit() and not is_percent and _ends_with_name(before):
        return

    # A sign belongs to the first number of the run. A power and a unit belong to the last.
    sign, sign_length = _sign(before, after)
    *earlier, (last_size, last_start, _) = separators.read(match["digits"], start)
    for earlier_size, earlier_start, earlier_end in earlier:
        yield Placed(Numeral(earlier_size, sign), earlier_start - sign_length, earlier_end)
        sign = sign_length = 0
    size = _raise_to_power(last_size, match)
    if size is None:
        return

    start = last_start - sign_length
    if scale := SCALE_AFTER_DIGITS.match(after):
        end += scale.end()
        yield Placed(Numeral(size * SCALES[scale[1]], sign), start, end)
        yield Placed(Numeral(size, sign, "thousands or more"), start, end)
    elif not is_percent:
        yield Placed(Numeral(size, sign), start, end)
    elif size.is_finite() and size >= LOWEST_CONFIDENCE_LEVEL and _LEVEL.match(after):
        yield Placed(Numeral(size, sign, "level"), start, end)
    else:
        yield Placed(Numeral(size, sign, "percent"), start, end)


def _ends_with_name(before: str) -> bool:
    """Return whether digits after this text would be part of a name, such as `B12`."""
    return bool(_NAME.search(before)) and not _RANGE_WITH_UNIT.search(before)


def _sign(before: str, after: str) -> tuple[int, int]:
    """Return the sign of the number between these two texts, or 0, and how far before its digits the sign stands."""
    match = _SIGN.search(before)
    if not match or _RANGE_WITH_UNIT.search(before) or not _is_sign(match, after):
        return 0, 0
    sign = 1 if match["sign"] == "+" else -1
    return sign, len(before) - match.start("sign")


def _is_sign(match: re.Match[str], after: str) -> bool:
    """Return whether the dash or plus that `_SIGN` found is a sign, and not a range or punctuation."""
    left = match["left"]
    text_before = match.string[: match.start("sign")]
    is_apart_from_left = bool(match["space_before"])
    touches_number = not match["space_after"]
    is_true_minus = match["sign"] == "−"

    if match["sign"] == "—":
        touches_word = left.isalpha() and not is_apart_from_left
        return not touches_word and bool(_VALUE_IS_DUE.search(text_before))

    follows_number = left.isdigit() or left in ("%", ")", "]", "}", "°")
    if not follows_number:
        return touches_number or is_true_minus or bool(_VALUE_IS_DUE.search(text_before))
    if not is_apart_from_left:
        return False
    if touches_number:
        return True
    # Some publishers set a space after every minus sign, and others write ranges with one.
    is_range = _OPEN_RANGE.search(text_before) and after.startswith((")", "]", ";", ","))
    return is_true_minus and not is_range


def _raise_to_power(size: Decimal, match: re.Match[str]) -> Decimal | None:
    """Return the size with its exponent applied, or None for a power that is not worked out."""
    if match["e"]:
        exponent = match["e"]
    elif match["power"]:
        exponent = raised_content(match["power"])
    else:
        return size
    exponent = exponent.replace("−", "-").replace(" ", "")

    if not _EXPONENT.fullmatch(exponent):
        is_power_of_ten = size == 10 and re.search(r"\d", exponent)
        return None if is_power_of_ten else size
    if match["e"] or "10" in match.string[match.end("digits") : match.start("power")]:
        return size.scaleb(int(exponent))
    if size == 10:
        return Decimal(1).scaleb(int(exponent))
    is_footnote = len(match["digits"]) > _LONGEST_BASE
    return size if is_footnote else None
