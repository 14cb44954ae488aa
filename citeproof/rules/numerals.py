"""Read the numbers that a passage states, in digits or in English words."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from citeproof.rules.marks import DASHES, RAISED, citation_marks, raised_content

_THIN = "\u2009\u200a\u202f\xa0\u2007"
_NUMBER = re.compile(
    rf"(?P<digits>\d+(?:[.,·∙⋅]\d+|[ {_THIN}]\d{{3}}(?!\d))*|(?<![\w.)\]%])[.·]\d+)"
    r"(?:(?: ?[x×·*] ?10(?=\^))?(?P<power>\^\{[^}]*\})|[eE](?P<e>[-+]?\d{1,3})(?!\w))?|\^\{[^}]*\}"
)
_SIGN = re.compile(r"(?P<before>\S?)(?P<space> ?)(?P<sign>[-−—+])(?P<after> ?)$")
_DOT_DECIMAL = re.compile(r"\d[.·](?:\d{1,2}|\d{4,})(?!\d)|(?<![1-9])0[.·]\d|(?<!\w)\.\d")
_COMMA_DECIMAL = re.compile(r"(?<![\d.,])\d+,(?:\d{1,2}|\d{4,})(?![\d.]\d|\d)|(?<![\d.,])0,\d")
_FOREIGN = re.compile(
    r"\b(?:de|da|do|dos|em|foi|foram|com|el|los|las|del|fue|con|und|der|die|von|mit|les|des|une|di)\b"
)
_ROW = re.compile(r"\d \d+ \d")

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: i for i, word in enumerate(_SMALL.split())} | {w: 10 * i for i, w in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000, "billion": 1_000_000_000}
_UNDER_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])})\b)?|{_SMALL.replace(' ', '|')})\b"
)
_UNDER_1000 = rf"(?:(?:{_UNDER_100}|a)[- ]hundred\b(?:(?: and)?[- ]{_UNDER_100})?|{_UNDER_100})"
_IN_WORDS = re.compile(
    rf"\b(?:(?:{_UNDER_1000}|a) (?:thousand|million)\b(?:,?(?: and)? {_UNDER_1000})?|{_UNDER_1000})", re.IGNORECASE
)
_SCALE_AFTER = re.compile(r" (thousand|million|billion)\b")


@dataclass(frozen=True)
class Numeral:
    size: Decimal
    sign: int = 0
    """-1 or 1 if a sign is written, otherwise 0."""
    is_percent: bool = False


def numerals(text: str) -> list[Numeral]:
    """Citation marks, exponents and the digits of names (`COVID-19`, `I²`) state no number."""
    text = _plain(text)
    style = _Style(text)
    found = [Numeral(Decimal(_value_of_words(match[0]))) for match in _IN_WORDS.finditer(text)]
    for match in _NUMBER.finditer(text):
        before, after = text[max(match.start() - 12, 0) : match.start()], text[match.end() : match.end() + 12]
        if not match["digits"] or (re.search(r"[A-Za-zα-ω]-?$", before) and match["digits"].isdigit()):
            continue
        sizes = list(style.read(match["digits"]))
        signs = [_sign(before), *[0] * (len(sizes) - 1)]
        last = _raised_to_power(sizes.pop(), match)
        if last is not None and (scale := _SCALE_AFTER.match(after)):
            found.append(Numeral(last * _SCALES[scale[1]], signs[-1]))
        found += map(Numeral, sizes, signs)
        found += [] if last is None else [Numeral(last, signs[-1], after.lstrip().startswith("%"))]
    return found


def _plain(text: str) -> str:
    for start, end, _ in reversed(list(citation_marks(text))):
        text = f"{text[:start]} ; {text[end:]}"
    text = re.sub(RAISED, lambda match: f"^{{{raised_content(match[0]).replace('}', '')}}}", text)
    text = re.sub(r"<sub>[^<]*</sub>|[₀-₉]+", " ", html.unescape(text))
    text = re.sub(r"</?[a-z]+>|(?<!\d)[*_]|[*_](?!\d)|[`\\\xad\u200b-\u200f\u2060\ufeff]", "", text)
    text = re.sub(f"(?![−—])[{DASHES}]", "-", text).replace("+/-", "±").replace("+/−", "±")
    text = re.sub(r"(?<=\d-)\s*\n\s*", "", text)
    return re.sub(rf"(?!(?<=\d)[{_THIN}]\d{{3}}(?!\d))\s+", " ", text)


def _sign(before: str) -> int:
    match = _SIGN.search(before)
    if not match or match["sign"] == "—":
        return 0
    left, is_close = match["before"], not match["after"]
    if left.isdigit() or left in ("%", ")", "]", "}"):
        is_sign = bool(match["space"]) and is_close  # Otherwise a range or a sum.
    elif is_close or match["sign"] == "−":
        is_sign = True
    else:
        is_sign = left in set("(=,;:[|<>") or bool(re.search(r"\b(?:to|CI) .{2}$", before))
    return 0 if not is_sign else 1 if match["sign"] == "+" else -1


def _raised_to_power(size: Decimal, match: re.Match[str]) -> Decimal | None:
    exponent = (match["e"] or (match["power"] or "")[2:-1]).replace("−", "-").replace(" ", "")
    if not re.fullmatch(r"[-+]?\d{1,3}", exponent):
        return None if re.search(r"\d", exponent) else size
    if match["e"] or match.start("power") > match.end("digits"):
        return size.scaleb(int(exponent))
    return Decimal(1).scaleb(int(exponent)) if size == 10 else None


def _value_of_words(words: str) -> int:
    total = group = 0
    for word in re.findall(r"[a-z]+", words.lower()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _VALUES.get(word, 0)
    return total + group


class _Style:
    """`1,204` and `1.204` each have two readings. The rest of the passage decides."""

    def __init__(self, text: str) -> None:
        self._has_dot_decimals = bool(_DOT_DECIMAL.search(text))
        continental = bool(_COMMA_DECIMAL.search(text)) or len(_FOREIGN.findall(text)) > 0
        self._decimal_comma = continental and not self._has_dot_decimals
        self._is_row = bool(_ROW.search(re.sub(r"\b\d{1,3}(?: \d{3}){2,}\b", "", text)))

    def read(self, digits: str) -> Iterator[Decimal]:
        """The one number that these digits are, or the several of a list or a row."""
        digits = re.sub("[·∙⋅]", ".", digits)
        if " " in digits and (self._is_row or not re.fullmatch(r"[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?", digits)):
            yield from (number for piece in digits.split(" ") for number in self.read(piece))
            return
        digits = re.sub(f"[ {_THIN}]", "", digits)
        if self._decimal_comma and re.fullmatch(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?", digits):
            yield Decimal(digits.replace(".", "").replace(",", "."))
        elif re.fullmatch(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?", digits):
            yield Decimal(digits.replace(",", ""))
        elif "," in digits:
            yield from (number for piece in digits.split(",") for number in self.read(piece))
        else:
            yield Decimal("NaN")  # A date or a version: 12.03.2020.
