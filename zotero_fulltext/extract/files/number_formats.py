"""Write a number as Excel shows it in a format such as `0.0%`, `#,##0;(#,##0)` or `[<0.001]"<0.001";0.000`."""

import operator
import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(
    r"""
    "[^"]*" | \\. | [_*].     # text, an escaped character, a space and a filling
    | \[[^\]]*\]              # a colour, a condition or a currency
    | general | e[-+] | .
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+(?:[eE][-+]?\d{1,3})?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_FRACTION = re.compile(r"(?P<whole>[#0,]+ +)?[?#0]+/(?P<denominator>[?#0]{1,4}|[1-9]\d{0,3})")
_CLOCK = re.compile(r"(?P<elapsed>\[)?(?P<units>(?:h+|m+|s+)\]?(?::(?:m+|s+))*)(?:\.(?P<decimals>0{1,3}))?")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_UNITS_IN_NEXT = {"h": 24, "m": 60, "s": 60}
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)

Tokens = list[str]


def shown_number(value: float, number_format: str) -> str:
    """Return the number as its format shows it. Without one, it has all the fifteen digits that Excel keeps."""
    number = Decimal(f"{value:.15g}")
    if not number.is_finite():
        return str(value)
    tokens, has_own_sign = _section_for(number, _sections(number_format))
    text = _written(abs(number), tokens).strip()
    has_digits = any(token in _DIGITS or token.lower() in ("general", "@") for token in tokens)
    needs_sign = number < 0 and not has_own_sign and has_digits and re.search("[1-9]", text)
    return f"-{text}" if needs_sign else text


def shown_date(moment: datetime, number_format: str) -> str:
    """Return a date with its year first, since Excel's order varies by country. It is as exact as its format."""
    code = _time_code(number_format)
    if _CLOCK.fullmatch(code):
        return shown_time(moment - datetime.combine(moment, time()), number_format)
    if "h" in code:
        return moment.isoformat(" ", "seconds" if "s" in code else "minutes")
    if "d" in code or "y" not in code:
        return moment.date().isoformat()
    return f"{moment:%Y-%m}" if "m" in code else str(moment.year)


def shown_time(duration: timedelta, number_format: str) -> str:
    """Return a time as a format such as `mm:ss.0` or `[h]:mm` shows it. Any other gives it on a clock of 24 hours."""
    clock = _CLOCK.fullmatch(_time_code(number_format))
    if clock is None:
        return shown_time(duration, "[hh]:mm:ss")
    seconds = _rounded(Decimal(f"{abs(duration.total_seconds()):.3f}"), len(clock["decimals"] or ""))
    parts: list[str] = []
    for unit in clock["units"].replace("]", "").split(":"):
        count = int(seconds) // _SECONDS[unit[0]]
        if parts or not clock["elapsed"]:
            count %= _UNITS_IN_NEXT[unit[0]]
        parts.append(str(count).zfill(len(unit)))
    _, point, decimals = f"{seconds:f}".partition(".")
    sign = "-" if duration < timedelta() else ""
    return f"{sign}{':'.join(parts)}{point}{decimals}"


def _time_code(number_format: str) -> str:
    """Return a format without its texts, colours and language."""
    tokens = _sections(number_format.lower())[0]
    return "".join(token for token in tokens if len(token) == 1 or re.fullmatch(r"\[[hms]+\]", token)).strip()


def hides_text(number_format: str) -> bool:
    """Return whether a format shows no text, as `;;;` does."""
    sections = _sections(number_format)
    return len(sections) > 3 and not sections[3]


@lru_cache(maxsize=1024)
def _sections(number_format: str) -> list[Tokens]:
    sections: list[Tokens] = [[]]
    for token in _TOKEN.findall(number_format or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section_for(number: Decimal, sections: list[Tokens]) -> tuple[Tokens, bool]:
    """Return the section that shows this number, and whether it has its own way of showing that it is negative."""
    conditions = [_CONDITION.search("".join(token for token in tokens if token[0] == "[")) for tokens in sections]
    if not any(conditions):
        if number < 0 and len(sections) > 1:
            # Where only a colour tells a negative number, the text needs the sign.
            return sections[1], bool(re.search(r"[-−–‒(▲△▼↓]", "".join(map(_literal, sections[1]))))
        return sections[2 if number == 0 and len(sections) > 2 else 0], False
    for index, (tokens, condition) in enumerate(zip(sections, conditions, strict=True)):
        if condition:
            applies = _COMPARISONS[condition[1]](number, Decimal(condition[2]))
        else:
            applies = number < 0 or index != 1 or len(sections) == 2
        if applies:
            return tokens, bool(re.match(r"[-−–‒(]", "".join(map(_literal, tokens))))
    return ["General"], False


def _written(number: Decimal, tokens: Tokens) -> str:
    number *= 100 ** tokens.count("%")
    places = [index for index, token in enumerate(tokens) if token in _DIGITS or token == "."]
    if not any(token in _DIGITS for token in tokens):
        return "".join(_general(number) if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    if fraction := _FRACTION.fullmatch("".join(tokens).replace("\\", "")):
        return _as_fraction(number, fraction["denominator"], has_whole=bool(fraction["whole"]))
    end = places[-1] + 1
    while tokens[end : end + 1] == [","]:
        number /= 1000
        end += 1
    body = tokens[places[0] : places[-1] + 1]
    marks = [index for index, token in enumerate(body) if token.lower() in ("e+", "e-")]
    digits = _scientific(number, body, marks[0]) if marks else _fixed(number, body)
    return "".join([*map(_literal, tokens[: places[0]]), digits, *map(_literal, tokens[end:])])


def _general(number: Decimal) -> str:
    return f"{float(number):.15G}" if number and not -9 <= number.adjusted() < 15 else f"{number.normalize():f}"


def _fixed(number: Decimal, tokens: Tokens) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole_tokens = tokens[:point]
    decimal_places = "".join(token for token in tokens[point:] if token in _DIGITS)
    whole, _, decimals = f"{_rounded(number, len(decimal_places)):f}".partition(".")
    whole = whole.lstrip("0").zfill(whole_tokens.count("0"))
    if "," in whole_tokens:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
    else:
        whole = _between_literals(whole, whole_tokens)
    decimals = decimals.rstrip("0").ljust(decimal_places.rfind("0") + 1, "0")
    return f"{whole}.{decimals}" if decimals else whole


def _between_literals(digits: str, tokens: Tokens) -> str:
    """Fill the places of a format such as `00-00` from the right."""
    text = ""
    for token in reversed(tokens):
        if token in _DIGITS:
            text = digits[-1:] + text
            digits = digits[:-1]
        else:
            text = _literal(token) + text
    return digits + text


def _scientific(number: Decimal, tokens: Tokens, mark: int) -> str:
    whole, _, decimals = "".join(token for token in tokens[:mark] if token in (*_DIGITS, ".")).partition(".")
    step = max(len(whole), 1)
    exponent = number.adjusted() // step * step if number else 0
    if _rounded(number.scaleb(-exponent), len(decimals)) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else tokens[mark][1].strip("-")
    power = str(abs(exponent)).zfill(tokens[mark:].count("0"))
    return f"{_fixed(number.scaleb(-exponent), tokens[:mark])}{tokens[mark][0]}{sign}{power}"


def _as_fraction(number: Decimal, places: str, *, has_whole: bool) -> str:
    if places[0] in _DIGITS:
        numerator, denominator = Fraction(number).limit_denominator(10 ** len(places) - 1).as_integer_ratio()
    else:
        denominator = int(places)
        numerator = int(_rounded(number * denominator, 0))
    whole, rest = divmod(numerator, denominator)
    if has_whole and not rest:
        return str(whole)
    return f"{whole} {rest}/{denominator}" if has_whole and whole else f"{numerator}/{denominator}"


def _rounded(number: Decimal, decimals: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-decimals), context=_EXACT)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)
