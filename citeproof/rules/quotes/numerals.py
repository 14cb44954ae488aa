"""Read the numbers that a passage states, in digits or in English words."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from citeproof.rules.quotes.number_words import IN_WORDS, SCALE_AFTER_DIGITS, SCALES, value_of_words
from citeproof.rules.quotes.separators import THIN_SPACES, Separators
from citeproof.rules.quotes.superscripts import DASHES, RAISED, citation_marks, raised_content

# How many characters around a number help to decide its sign and its unit.
_CONTEXT_BEFORE = 24
_CONTEXT_AFTER = 12
_LOWEST_CONFIDENCE_LEVEL = 80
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

# A subscript states no number, unless it is the level of `CI<sub>90%</sub>`.
_SUBSCRIPT = re.compile(r"<sub>(\d+%)</sub>|<sub>[^<]{0,200}</sub>|[₀-₉]+")
_MARKUP = re.compile(
    r"""
    </?[a-z]+>
    |(?<!\d)[*_]|[*_](?!\ ?\d)  # Emphasis, but not the asterisk of 3.2*10
    |[`\\\xad\u200b-\u200f\u2060\ufeff]
    """,
    re.VERBOSE,
)
_FULL_WIDTH = str.maketrans("０１２３４５６７８９＋％＝＜＞（）［］：；ｅＥＣＩ", "0123456789+%=<>()[]:;eECI")
# Elsewhere these two end a sentence, or part the items of a list.
_FULL_WIDTH_POINT = re.compile(r"(?<=\d)． ?(?=\d)|(?<=[＜＞＝≤≥（－])．(?=\d)")
_FULL_WIDTH_THOUSANDS_COMMA = re.compile(r"(?<=[０-９])(?<![０-９]{4})，(?=[０-９]{3}(?![０-９．]))")
_BREAK_AFTER_SIGN = re.compile(r"(?:(?<=−)|(?<=[(=|] -)|(?<=[(=|]-))<br ?/?>(?=\.?\d)")
_HYPHEN_OR_EN_DASH = re.compile(f"(?![−—])[{DASHES}]")
_FIRST_OF_PAIR = re.compile(r"(\bF ?\(\d+,|\bCI:? ?[1-9]\d*,)(?=\d{1,3}\))")  # F(2,45) or (95% CI 12,18)
_LINE_BREAK_IN_RANGE = re.compile(r"(?<=\d-)[ \t]{0,9}\r?\n\s*")
_MINUS_IN_WORDS = re.compile(r"(?<![\w)])minus (?=[\d.$£€])")
_SPACE_OUTSIDE_NUMBER = re.compile(rf"(?!(?<=\d)[{THIN_SPACES}]\d{{3}}(?!\d))\s+")


@dataclass(frozen=True)
class Numeral:
    """A number as a passage states it."""

    size: Decimal
    sign: int = 0
    """-1 or 1 if a sign is written, otherwise 0."""
    unit: Literal["", "percent", "level", "thousands or more"] = ""


def numerals(text: str) -> list[Numeral]:
    """Return the numbers that the text states: first those in words, then those in digits.

    Citation marks, exponents and the digits of names (`COVID-19`, `I²`) state no number.
    """
    text = _normalize(text)
    separators = Separators(text)
    found = [Numeral(Decimal(value_of_words(match[0]))) for match in IN_WORDS.finditer(text)]
    for match in _NUMBER.finditer(text):
        if match["digits"]:
            found.extend(_read_digits(match, separators))
    return found


def _read_digits(match: re.Match[str], separators: Separators) -> Iterator[Numeral]:
    """Yield the numbers of one run of digits, which may be a list or a table's row."""
    start, end = match.span()
    before = match.string[max(start - _CONTEXT_BEFORE, 0) : start]
    after = match.string[end : end + _CONTEXT_AFTER]
    is_percent = bool(_PERCENT.match(after))
    if match["digits"].isdigit() and not is_percent and _ends_with_name(before):
        return

    # A sign belongs to the first number of the run. A power and a unit belong to the last.
    sign = _sign(before, after)
    *earlier_sizes, last_size = separators.read(match["digits"])
    for earlier_size in earlier_sizes:
        yield Numeral(earlier_size, sign)
        sign = 0
    size = _raise_to_power(last_size, match)
    if size is None:
        return

    if scale := SCALE_AFTER_DIGITS.match(after):
        yield Numeral(size * SCALES[scale[1]], sign)
        yield Numeral(size, sign, "thousands or more")
    elif not is_percent:
        yield Numeral(size, sign)
    elif size.is_finite() and size >= _LOWEST_CONFIDENCE_LEVEL and _LEVEL.match(after):
        yield Numeral(size, sign, "level")
    else:
        yield Numeral(size, sign, "percent")


def _ends_with_name(before: str) -> bool:
    """Return whether digits after this text would be part of a name, such as `B12`."""
    return bool(_NAME.search(before)) and not _RANGE_WITH_UNIT.search(before)


def _normalize(text: str) -> str:
    """Return the text without markup, and with one spelling for raised text, signs and spaces."""
    text = _replace_citation_marks(text)
    text = re.sub(RAISED, _in_braces, text)
    text = _SUBSCRIPT.sub(r" \1", html.unescape(text))
    text = _BREAK_AFTER_SIGN.sub("", text)
    text = re.sub(r"<br ?/?>", " ; ", text)
    text = _in_half_width(_MARKUP.sub("", text))
    text = _HYPHEN_OR_EN_DASH.sub("-", text)
    text = text.replace("+/-", "±").replace("+/−", "±")
    text = _FIRST_OF_PAIR.sub(r"\1 ", text)
    text = _LINE_BREAK_IN_RANGE.sub("", text)
    text = text.replace("plus or minus", "±")
    text = _MINUS_IN_WORDS.sub("−", text)
    return _SPACE_OUTSIDE_NUMBER.sub(" ", text)


def _in_half_width(text: str) -> str:
    """Write the full-width digits and signs of Chinese and Japanese text as ordinary ones."""
    text = _FULL_WIDTH_THOUSANDS_COMMA.sub(",", text)
    return _FULL_WIDTH_POINT.sub(".", text).translate(_FULL_WIDTH)


def _replace_citation_marks(text: str) -> str:
    """Put a semicolon in the place of each mark, so that the numbers on its two sides stay apart."""
    pieces = []
    copied = 0
    for start, end, _ in citation_marks(text):
        pieces.append(text[copied:start])
        copied = end
    pieces.append(text[copied:])
    return " ; ".join(pieces)


def _in_braces(raised: re.Match[str]) -> str:
    """Spell raised text as `^{6}`. A raised dash alone is a minus sign."""
    content = raised_content(raised[0]).replace("}", "")
    if re.fullmatch(f"[{DASHES}]", content):
        return "−"
    return "^{" + content + "}"


def _sign(before: str, after: str) -> int:
    """Return -1 or 1 if the number between these two texts has a sign, and otherwise 0."""
    match = _SIGN.search(before)
    if not match or _RANGE_WITH_UNIT.search(before) or not _is_sign(match, after):
        return 0
    return 1 if match["sign"] == "+" else -1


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
