"""Decide what the points, commas and spaces between a passage's digits mean."""

import re
from collections.abc import Iterator
from decimal import Decimal

THIN_SPACES = "\u2009\u200a\u202f\xa0\u2007"
"""The narrow and non-breaking spaces that group thousands."""

# Decimals that cannot be read as thousands: they have more or fewer than three places, or begin with zero.
_POINT_DECIMAL = re.compile(
    r"""
    \d[.·](?:\d{1,2}|\d{4,})(?!\d)  # 1.85
    |(?<![1-9])0[.·]\d              # 0.805
    |(?<!\w)\.\d                    # .805
    """,
    re.VERBOSE,
)
_COMMA_DECIMAL = re.compile(
    r"""
    (?<![\d.,])\d+,(?:\d{1,2}|\d{4,})(?![\d.]\d|\d)  # 1,85
    |(?<![\d.,])0,\d                                 # 0,805
    """,
    re.VERBOSE,
)
_ENGLISH_WORD = re.compile(
    r"\b(?:the|of|and|with|were|was|had|who|we|to|for|patients|participants|from|at)\b", re.IGNORECASE
)
_CONTINENTAL_WORD = re.compile(
    r"\b(?:de|da|do|dos|em|foi|foram|com|e|y|el|los|las|del|fue|con|und|der|die|von|mit|les|des|une|di|participantes)\b"
)
_SPACED_MILLIONS = re.compile(r"\b\d{1,3}(?: \d{3}){2,}\b")  # 1 234 567
_THREE_NUMBERS_IN_A_ROW = re.compile(r"\d \d+ \d")

_SPACED_NUMBER = re.compile(r"[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?")  # 1 234.5
_CONTINENTAL_NUMBER = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?")  # 1.234,5
_ENGLISH_NUMBER = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?")  # 1,234.5 or 1,23,456


class Separators:
    """How one passage writes numbers. `1,204` and `1.204` each have two readings, and the rest of it decides."""

    def __init__(self, text: str) -> None:
        self._may_use_decimal_comma = not _POINT_DECIMAL.search(text)
        self._is_continental = self._may_use_decimal_comma and _looks_continental(text)
        self._is_table_row = bool(_THREE_NUMBERS_IN_A_ROW.search(_SPACED_MILLIONS.sub("", text)))

    def read(self, digits: str, start: int) -> Iterator[tuple[Decimal, int, int]]:
        """Yield the one number that these digits are, or the several of a list or a row, each with its span."""
        digits = re.sub("[·∙⋅]", ".", digits)
        if " " in digits and (self._is_table_row or not _SPACED_NUMBER.fullmatch(digits)):
            yield from self._read_pieces(digits, start, " ")
            return

        end = start + len(digits)
        closed_up = re.sub(f"[ {THIN_SPACES}]", "", digits)
        has_decimal_comma = self._may_use_decimal_comma and _COMMA_DECIMAL.match(closed_up)
        if (self._is_continental or has_decimal_comma) and _CONTINENTAL_NUMBER.fullmatch(closed_up):
            yield Decimal(closed_up.replace(".", "").replace(",", ".")), start, end
        elif _ENGLISH_NUMBER.fullmatch(closed_up):
            yield Decimal(closed_up.replace(",", "")), start, end
        elif "," in digits:
            yield from self._read_pieces(digits, start, ",")
        else:
            yield Decimal("NaN"), start, end  # A date or a version: 12.03.2020.

    def _read_pieces(self, digits: str, start: int, separator: str) -> Iterator[tuple[Decimal, int, int]]:
        for piece in digits.split(separator):
            yield from self.read(piece, start)
            start += len(piece) + len(separator)


def _looks_continental(text: str) -> bool:
    """Return whether the text seems to be in a language that writes `1.234,5`."""
    english_words = len(_ENGLISH_WORD.findall(text))
    continental_words = len(_CONTINENTAL_WORD.findall(text))
    if continental_words > english_words + 1:
        return True
    if english_words:
        return False
    if continental_words and not text.isascii():
        return True
    return bool(_COMMA_DECIMAL.search(text))
