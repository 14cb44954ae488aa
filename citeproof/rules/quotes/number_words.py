"""Read numbers that are written in English words."""

import re
from collections.abc import Iterator
from decimal import Decimal

_UNDER_20 = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = dict(zip(_UNDER_20, range(20), strict=True)) | dict(zip(_TENS, range(20, 100, 10), strict=True))
SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000, "billion": 1_000_000_000}
_NUMBER_WORDS = frozenset({*_VALUES, *SCALES})

_ANY_UNIT = "|".join(_UNDER_20[1:10])
_ANY_UNDER_20 = "|".join(_UNDER_20)
_ANY_TEN = "|".join(_TENS)
_UNDER_100 = rf"(?:(?:{_ANY_TEN})(?:[- ](?:{_ANY_UNIT})\b)?|{_ANY_UNDER_20})\b"  # forty-two
_HUNDREDS = rf"(?:{_UNDER_100}|a)[- ]hundred\b(?:(?: and)?[- ]{_UNDER_100})?"  # two hundred and forty-two
_UNDER_1000 = rf"(?:{_HUNDREDS}|{_UNDER_100})"
_THOUSANDS = rf"(?:{_UNDER_1000}|a) (?:thousand|million)\b(?:,?(?: and)? {_UNDER_1000})?"  # a thousand and one
IN_WORDS = re.compile(rf"\b(?:{_THOUSANDS}|{_UNDER_1000})", re.IGNORECASE)
SCALE_AFTER_DIGITS = re.compile(r" (thousand|million|billion)\b")
_WITH_DECIMALS_OR_PARTS = re.compile(
    rf"""
    (?P<whole>(?-x:{IN_WORDS.pattern}))
    (?: \ point (?P<decimals>(?:\ (?:zero|{_ANY_UNIT})\b){{1,9}})                      # one point five
      | (?P<parts>[- ](?:half|(?:third|quarter|fourth|fifth|tenth)s?)\b(?!-))         # two thirds
    )?
    """,
    re.VERBOSE | re.IGNORECASE,
)

_WHITE_SPACE = re.compile(r"\s+")

# How many characters next to a place are read, to tell whether it lies within a number.
_WORD_REACH = 12
_SCALE_REACH = 20
_NUMBER_REACH = 40


def numbers_in_words(text: str) -> Iterator[tuple[Decimal, int, int]]:
    """Yield the value, start and end of each number in words. A fraction, such as `two thirds`, is passed over."""
    for match in _WITH_DECIMALS_OR_PARTS.finditer(text):
        if match["parts"]:
            continue
        digits = str(value_of_words(match["whole"]))
        if match["decimals"]:
            digits += "." + "".join(str(value_of_words(word)) for word in match["decimals"].split())
        yield Decimal(digits), match.start(), match.end()


def value_of_words(words: str) -> int:
    """Return 242 for `two hundred and forty-two`."""
    total = 0
    group = 0  # What has been read since the last thousand or million.
    for word in re.findall(r"[a-z]+", words.lower()):
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in SCALES:
            total += max(group, 1) * SCALES[word]
            group = 0
        else:
            group += _VALUES.get(word, 0)
    return total + group


def splits_a_number(text: str, offset: int) -> bool:
    """Return whether this place lies within a number that is written with words: `two| hundred`, `5| million`."""
    if text[offset - 1 : offset].isdigit():
        after = _WHITE_SPACE.sub(" ", text[offset : offset + _SCALE_REACH])
        return bool(SCALE_AFTER_DIGITS.match(after))

    # Most places have no number word near them, which is quicker to see than to run the pattern.
    near = text[max(offset - _WORD_REACH, 0) : offset + _WORD_REACH]
    near_words = near.lower().replace("-", " ").replace(",", " ").split()
    if _NUMBER_WORDS.isdisjoint(near_words):
        return False

    before = _WHITE_SPACE.sub(" ", text[max(offset - _NUMBER_REACH, 0) : offset])
    after = _WHITE_SPACE.sub(" ", text[offset : offset + _NUMBER_REACH])
    return any(number.start() < len(before) < number.end() for number in IN_WORDS.finditer(before + after))
