"""Read the numbers that a passage states, in digits or in English words."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from citeproof.rules.quotes.superscripts import DASHES, RAISED, citation_marks, raised_content

_THIN = "\u2009\u200a\u202f\xa0\u2007"
_NUMBER = re.compile(
    rf"(?P<digits>\d+(?:[.,·∙⋅]\d+|[ {_THIN}]\d{{3}}(?!\d))*|(?<![\w.)\]%])[.·]\d+)"
    r"(?:(?: ?[x×·*] ?10)? ?(?P<power>\^\{[^}]{0,200}\})|[eE](?P<e>[-−+]?\d{1,3})(?!\w))?|\^\{[^}]{0,200}\}"
)
_SIGN = re.compile(r"(?P<before>\S?)(?P<space> ?)(?P<sign>[-−—+])(?P<after> ?)(?:(?:US)?[$£€¥₹] ?)?$")
_VALUE_IS_DUE = re.compile(r"(?:[(=,;:\[|<>]|\b(?:to|CI|was|were|is|of|by|from|and)|^) ?$")
_NAME = re.compile(r"[A-Za-zα-ω]-?$")
_RANGE_WITH_UNIT = re.compile(r"\d ?(?:[a-zµμ/]{1,6}|°[CF]?)-$")
_OPEN_RANGE = re.compile(r"(?:[(\[]|CI:?) ?-?[\d.]+ ?$")
_PERCENT = re.compile(r" ?(?:%|per ?cent|CI\b)")
_LEVEL = re.compile(r" ?%?[ -]?(?:Cr?I|UI|(?i:confid|credib))")
_DOT_DECIMAL = re.compile(r"\d[.·](?:\d{1,2}|\d{4,})(?!\d)|(?<![1-9])0[.·]\d|(?<!\w)\.\d")
_COMMA_DECIMAL = re.compile(r"(?<![\d.,])\d+,(?:\d{1,2}|\d{4,})(?![\d.]\d|\d)|(?<![\d.,])0,\d")
_PAIR = re.compile(r"(\bF ?\(\d+,|\bCI:? ?[1-9]\d*,)(?=\d{1,3}\))")
_ENGLISH = re.compile(
    r"\b(?:the|of|and|with|were|was|had|who|we|to|for|patients|participants|from|at)\b", re.IGNORECASE
)
_FOREIGN = re.compile(
    r"\b(?:de|da|do|dos|em|foi|foram|com|e|y|el|los|las|del|fue|con|und|der|die|von|mit|les|des|une|di|participantes)\b"
)
_ROW = re.compile(r"\d \d+ \d")

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: i for i, word in enumerate(_SMALL.split())} | {w: 10 * i for i, w in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000, "billion": 1_000_000_000}
_NUMBER_WORDS = frozenset({*_VALUES, *_SCALES})
_UNDER_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])})\b)?|{_SMALL.replace(' ', '|')})\b"
)
_UNDER_1000 = rf"(?:(?:{_UNDER_100}|a)[- ]hundred\b(?:(?: and)?[- ]{_UNDER_100})?|{_UNDER_100})"
IN_WORDS = re.compile(
    rf"\b(?:(?:{_UNDER_1000}|a) (?:thousand|million)\b(?:,?(?: and)? {_UNDER_1000})?|{_UNDER_1000})", re.IGNORECASE
)
_SCALE_AFTER = re.compile(r" (thousand|million|billion)\b")


@dataclass(frozen=True)
class Numeral:
    size: Decimal
    sign: int = 0
    """-1 or 1 if a sign is written, otherwise 0."""
    unit: Literal["", "percent", "level", "thousands or more"] = ""


def numerals(text: str) -> list[Numeral]:
    """Citation marks, exponents and the digits of names (`COVID-19`, `I²`) state no number."""
    text = _plain(text)
    style = _Style(text)
    found = [Numeral(Decimal(value_of_words(match[0]))) for match in IN_WORDS.finditer(text)]
    for match in _NUMBER.finditer(text):
        before, after = text[max(match.start() - 24, 0) : match.start()], text[match.end() : match.end() + 12]
        is_percent, scale = bool(_PERCENT.match(after)), _SCALE_AFTER.match(after)
        is_name = _NAME.search(before) and not is_percent and not _RANGE_WITH_UNIT.search(before)
        if not match["digits"] or (is_name and match["digits"].isdigit()):
            continue
        *sizes, size = style.read(match["digits"])
        signs = [_sign(before, after), *[0] * len(sizes)]
        found += map(Numeral, sizes, signs)
        if (last := _raised_to_power(size, match)) is None:
            continue
        if scale:
            found.append(Numeral(last * _SCALES[scale[1]], signs[-1]))
        if is_percent:
            found.append(Numeral(last, signs[-1], "level" if last >= 80 and _LEVEL.match(after) else "percent"))
        else:
            found.append(Numeral(last, signs[-1], "thousands or more" if scale else ""))
    return found


def splits_a_number(text: str, offset: int) -> bool:
    """Whether this place lies within a number that is written with words: `two| hundred`, `5| million`."""
    if text[offset - 1 : offset].isdigit():
        return bool(_SCALE_AFTER.match(re.sub(r"\s+", " ", text[offset : offset + 20])))
    near = text[max(offset - 12, 0) : offset + 12].lower().replace("-", " ").replace(",", " ").split()
    if _NUMBER_WORDS.isdisjoint(near):
        return False
    before, after = (
        re.sub(r"\s+", " ", side) for side in (text[max(offset - 40, 0) : offset], text[offset : offset + 40])
    )
    return any(words.start() < len(before) < words.end() for words in IN_WORDS.finditer(before + after))


def _plain(text: str) -> str:
    pieces, done = [], 0
    for start, end, _ in citation_marks(text):
        pieces += [text[done:start], " ; "]
        done = end
    text = re.sub(RAISED, _braced, "".join(pieces) + text[done:])
    text = re.sub(r"<sub>(\d+%)</sub>|<sub>[^<]{0,200}</sub>|[₀-₉]+", r" \1", html.unescape(text))
    text = re.sub(r"<br ?/?>", " ; ", text)
    text = re.sub(r"</?[a-z]+>|(?<!\d)[*_]|[*_](?! ?\d)|[`\\\xad\u200b-\u200f\u2060\ufeff]", "", text)
    text = re.sub(f"(?![−—])[{DASHES}]", "-", text).replace("+/-", "±").replace("+/−", "±")
    text = re.sub(r"(?<=\d-)[ \t]{0,9}\r?\n\s*", "", _PAIR.sub(r"\1 ", text))
    text = re.sub(r"(?<![\w)])minus (?=[\d.$£€])", "−", text.replace("plus or minus", "±"))
    return re.sub(rf"(?!(?<=\d)[{_THIN}]\d{{3}}(?!\d))\s+", " ", text)


def _braced(raised: re.Match[str]) -> str:
    content = raised_content(raised[0]).replace("}", "")
    return "−" if re.fullmatch(f"[{DASHES}]", content) else f"^{{{content}}}"


def _sign(before: str, after: str) -> int:
    match = _SIGN.search(before)
    if not match or _RANGE_WITH_UNIT.search(before):
        return 0
    left, lead, is_close = match["before"], before[: match.start("sign")], not match["after"]
    if match["sign"] == "—":
        is_sign = bool(_VALUE_IS_DUE.search(lead)) and (bool(match["space"]) or not left.isalpha())
    elif left.isdigit() or left in ("%", ")", "]", "}", "°"):
        # Some publishers set a space after every minus sign, and others write ranges with one.
        is_range = _OPEN_RANGE.search(lead) and after[:1] in (")", "]", ";", ",")
        is_sign = bool(match["space"]) and (is_close or (match["sign"] == "−" and not is_range))
    else:
        is_sign = is_close or match["sign"] == "−" or bool(_VALUE_IS_DUE.search(lead))
    return 0 if not is_sign else 1 if match["sign"] == "+" else -1


def _raised_to_power(size: Decimal, match: re.Match[str]) -> Decimal | None:
    exponent = (match["e"] or (match["power"] or "")[2:-1]).replace("−", "-").replace(" ", "")
    if not re.fullmatch(r"[-+]?\d{1,3}", exponent):
        return None if size == 10 and re.search(r"\d", exponent) else size
    if match["e"] or "10" in match.string[match.end("digits") : match.start("power")]:
        return size.scaleb(int(exponent))
    # Nobody raises 412 or 0.45 to a power; that is a footnote.
    return Decimal(1).scaleb(int(exponent)) if size == 10 else size if len(match["digits"]) > 2 else None


def value_of_words(words: str) -> int:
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
        english, foreign = len(_ENGLISH.findall(text)), len(_FOREIGN.findall(text))
        self._decimal_comma = not _DOT_DECIMAL.search(text)
        by_language = foreign > english + 1 or (foreign and not english and not text.isascii())
        self._continental = self._decimal_comma and (by_language or (not english and _COMMA_DECIMAL.search(text)))
        self._is_row = bool(_ROW.search(re.sub(r"\b\d{1,3}(?: \d{3}){2,}\b", "", text)))

    def read(self, digits: str) -> Iterator[Decimal]:
        """The one number that these digits are, or the several of a list or a row."""
        digits = re.sub("[·∙⋅]", ".", digits)
        if " " in digits and (self._is_row or not re.fullmatch(r"[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?", digits)):
            yield from (number for piece in digits.split(" ") for number in self.read(piece))
            return
        digits = re.sub(f"[ {_THIN}]", "", digits)
        only_a_decimal = self._decimal_comma and _COMMA_DECIMAL.match(digits)
        if (self._continental or only_a_decimal) and re.fullmatch(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?", digits):
            yield Decimal(digits.replace(".", "").replace(",", "."))
        elif re.fullmatch(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?", digits):
            yield Decimal(digits.replace(",", ""))
        elif "," in digits:
            yield from (number for piece in digits.split(",") for number in self.read(piece))
        else:
            yield Decimal("NaN")  # A date or a version: 12.03.2020.
