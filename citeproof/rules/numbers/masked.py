"""A passage with a sign in the place of each number, so that a pattern can describe a form such as `# (# to #)`."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from citeproof.rules.numbers.readings import Role
from citeproof.rules.numbers.terms import PERCENTAGE_POINTS
from citeproof.rules.quotes.numerals import Numeral, Placed, place_numerals
from citeproof.rules.quotes.plain import PlainText

_PERCENTAGE_POINTS = re.compile(PERCENTAGE_POINTS)
_COMMA_PAIR = re.compile(r"(?P<sign>[-−+]? ?)(?P<first>0|[1-9]\d*),(?P<second>[1-9]\d*(?:\.\d+)?)")
_OPENING_BRACKET = re.compile(r"[^\d(\[]{0,16}[(\[] ?(?:(?:IQR|range|CI)[ :,=]{0,2})?")
_NOT_SPOKEN = re.compile(r"[#@†‡§¶∗]|\^\{[a-z*,]{1,9}\}|(?<= ); ")


@dataclass(eq=False)
class Slot:
    """A number while its role is being worked out."""

    span: tuple[int, int]
    """Where it stands in the source."""
    index: int
    """Where its sign stands in the masked text."""
    value: Decimal
    is_signed: bool
    is_percent: bool = False
    role: Role = "unknown"
    unscaled: Decimal | None = None
    """The 1.2 of `1.2 million`."""
    parts: list["Slot"] = field(default_factory=list)
    """The numbers that belong to it, if it is the value of a result."""
    measure: str | None = None
    is_carried_over: bool = False

    @property
    def is_whole(self) -> bool:
        """Whether it is written as a number of things is: without a sign, decimals or a percent sign."""
        return self.value.as_tuple().exponent == 0 and not self.is_signed and not self.is_percent

    def part(self, *roles: Role) -> "Slot | None":
        """Return the first number that belongs to it in one of these roles."""
        return next((part for part in self.parts if part.role in roles), None)


class Masked:
    """A passage in which `#` is a number that has no role yet, and `@` is one that has."""

    def __init__(self, source: str, expects_interval: bool | None = None) -> None:
        plain = PlainText(source)
        found = sorted(place_numerals(plain), key=lambda placed: placed.start)
        found = [placed for placed in found if placed.numeral.size.is_finite()]
        if expects_interval and len(found) == 1 and plain.text.strip().startswith(("(", "[")):
            found = _split_pair(plain.text, found[0]) or found
        elif expects_interval is not False:  # Under `n (%)`, `5 (2,8)` has a decimal comma.
            found = _with_pairs_split(plain.text, found)

        self.slots: list[Slot] = []
        self.text = ""
        copied = 0
        for numeral, start, end in found:
            value = _signed(numeral)
            if numeral.unit == "thousands or more":
                self.slots[-1].unscaled = value
                continue
            self.text += _words(plain.text[copied:start])
            slot = Slot(plain.source_span(start, end), len(self.text), value, bool(numeral.sign))
            slot.is_percent = bool(_PERCENTAGE_POINTS.match(plain.text, end))
            self.slots.append(slot)
            self.text += "#"
            copied = end
        self.text += _words(plain.text[copied:])
        self.by_index = {slot.index: slot for slot in self.slots}

    def mark_read(self) -> None:
        """Write `@` for each number that now has a role."""
        characters = list(self.text)
        for slot in self.slots:
            if slot.role != "unknown":
                characters[slot.index] = "@"
        self.text = "".join(characters)

    def between(self, first: Slot, second: Slot) -> str:
        """Return the text between two numbers."""
        return self.text[first.index + 1 : second.index]


def _words(text: str) -> str:
    """Return the text between two numbers, without the marks of footnotes and line breaks."""
    return re.sub(" {2,}", " ", _NOT_SPOKEN.sub("", text))


def _with_pairs_split(text: str, found: list[Placed]) -> list[Placed]:
    """Read the brackets of `100 (60,152)` as two limits. They are so if the value before them lies between them."""
    split = found[:1]
    for value, placed in pairwise(found):
        pair = _split_pair(text, placed)
        is_bracketed = _OPENING_BRACKET.fullmatch(text, value.end, placed.start) and text.startswith(
            (")", "]"), placed.end
        )
        has_decimal_comma = "," in text[value.start : value.end] and value.numeral.size.as_tuple().exponent != 0
        holds_value = pair and _signed(pair[0].numeral) <= _signed(value.numeral) <= pair[1].numeral.size
        split += pair if holds_value and is_bracketed and not has_decimal_comma else [placed]
    return split


def _split_pair(text: str, placed: Placed) -> list[Placed]:
    """Return the two rising numbers that `60,152` may be, or none."""
    pair = _COMMA_PAIR.fullmatch(text, placed.start, placed.end)
    if not pair:
        return []
    low = Numeral(Decimal(pair["first"]), placed.numeral.sign)
    high = Numeral(Decimal(pair["second"]))
    if _signed(low) > high.size:
        return []
    return [Placed(low, placed.start, pair.end("first")), Placed(high, *pair.span("second"))]


def _signed(numeral: Numeral) -> Decimal:
    return -numeral.size if numeral.sign < 0 else numeral.size
