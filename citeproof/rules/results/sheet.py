"""A result's numbers with their statuses, and the print around each."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import NamedTuple

from citeproof.model.numbers import CheckedNumber, NumberStatus
from citeproof.rules.binding.passages import bind
from citeproof.rules.binding.verdicts import Verdict
from citeproof.rules.entry import Arm, Entry
from citeproof.rules.quotes.match import Match
from citeproof_shared.struck import without_struck

MAIN_QUOTE_FAILED = "The main quote is not verified."
_DECIMALS = re.compile(r"[.,·∙⋅](\d+)$")


class Key(NamedTuple):
    """Names one number of a result."""

    field: str
    arm: int | None = None

    def __str__(self) -> str:
        return self.field if self.arm is None else f"arms[{self.arm}].{self.field}"


@dataclass(frozen=True)
class Passage:
    """One quote of a row, in the text where it stands."""

    quote_index: int
    match: Match
    page_at: Callable[[int], int] | None = None
    """Gives the page of an offset, for a text that has pages."""
    is_found: bool = True
    """Whether `match` is of the source. If not, it is of the quote as the caller typed it."""

    @classmethod
    def as_typed(cls, quote_index: int, quote: str) -> "Passage":
        """Return a quote that has no place in a source."""
        text = without_struck(quote)
        return cls(quote_index, Match(text, [(0, len(text))]), is_found=False)


class Print(NamedTuple):
    """Where a number is printed."""

    passage: Passage
    verdict: Verdict


class Sheet:
    """The numbers of one result. It starts with what the quotes print, and derived numbers are added to it."""

    def __init__(self, entry: Entry, passages: Sequence[Passage]) -> None:
        self.entry = entry
        self.passages = passages
        self.numbers: dict[Key, CheckedNumber] = {}
        self.prints: dict[Key, Print] = {}
        self.remarks: list[str] = []
        """What is worth a warning and no flag, such as why a count could not be derived."""
        verdicts = bind(entry, [passage.match for passage in passages])
        for number in entry.numbers:
            key = Key(number.field, number.arm)
            self.add(key, number.value, "missing")
            if number in verdicts:
                index, verdict = verdicts[number]
                self._place(key, Print(passages[index], verdict))

    def add(self, key: Key, value: float, status: NumberStatus) -> CheckedNumber:
        """Enter a number that has no place in a quote."""
        arm_name = None if key.arm is None else self.entry.arms[key.arm].name
        self.numbers[key] = unplaced(key.field, arm_name, value, status)
        self.prints.pop(key, None)
        return self.numbers[key]

    def _place(self, key: Key, place: Print) -> None:
        passage, verdict = place
        self.prints[key] = place
        number = self.numbers[key]
        number["status"] = verdict.status
        number["message"] = verdict.message
        number["quote_index"] = passage.quote_index
        number["sign_inferred"] = verdict.is_sign_inferred
        if verdict.status != "conflict" and not self.passages[0].is_found:
            number["status"] = "printed"
            number["message"] = MAIN_QUOTE_FAILED
        if passage.is_found:
            number["page"] = passage.page_at(verdict.span[0]) if passage.page_at else None
            number["row"] = verdict.row
            number["column"] = verdict.column
            number["span"] = list(verdict.span)
            number["heading_span"] = list(verdict.heading_span) if verdict.heading_span else None

    def remark(self, key: Key, sentence: str) -> None:
        """Say something beside one of an arm's numbers that the caller should know, and that is no flag."""
        number = self.numbers[key]
        number["message"] = f"{number['message']} {sentence}".strip()
        self.remarks.append(f"{number['arm']}: {sentence}")

    def status(self, key: Key) -> NumberStatus | None:
        """Return a number's status, or None if it was neither entered nor derived."""
        return self.numbers[key]["status"] if key in self.numbers else None

    def are_supported(self, keys: Iterable[Key]) -> bool:
        """Return whether each of these numbers is printed as it was entered, or is derived."""
        return all(self.status(key) in ("bound", "printed", "derived") for key in keys)

    def arm(self, index: int) -> Arm:
        """Return an arm with the numbers that have been added to it."""
        values = {key.field: number["value"] for key, number in self.numbers.items() if key.arm == index}
        return with_numbers(self.entry.arms[index], values)

    @property
    def pair(self) -> tuple[int, int] | None:
        """The indexes of the intervention and of the comparator, if there is just one of each."""
        roles = [arm.role for arm in self.entry.arms]
        if sorted(roles) != ["comparator", "intervention"]:
            return None
        return roles.index("intervention"), roles.index("comparator")

    def keys_of_pair(self, *fields: str) -> list[Key]:
        """Return the keys of these numbers of the intervention and of the comparator."""
        return [Key(field, index) for index in self.pair or () for field in fields]

    def rounding(self, key: Key) -> float:
        """Return half a unit of a number's last digit. The print can have zeros at its end that the entry lacks."""
        value = self.numbers[key]["value"]
        decimals = decimals_of(value)
        printed = _DECIMALS.search(self._digits(key))
        # The comma of 1,000 parts thousands.
        if printed and abs(value) < 1000 and self.prints[key].verdict.printed_value is None:
            decimals = max(decimals, len(printed[1]))
        return half_unit(decimals)

    def _digits(self, key: Key) -> str:
        if key not in self.prints:
            return ""
        passage, verdict = self.prints[key]
        return passage.match.text[slice(*verdict.span)]

    def before(self, key: Key, characters: int) -> str:
        """Return the text before a number's print. One that is not printed has none."""
        if key not in self.prints:
            return ""
        passage, verdict = self.prints[key]
        start = verdict.span[0]
        return passage.match.text[max(start - characters, 0) : start]

    def after(self, key: Key, characters: int) -> str:
        """Return the text after a number's print. One that is not printed has none."""
        if key not in self.prints:
            return ""
        passage, verdict = self.prints[key]
        end = verdict.span[1]
        return passage.match.text[end : end + characters]

    def headings(self, key: Key) -> str:
        """Return the heading of a number's column and the label of its row, one a line."""
        if key not in self.prints:
            return ""
        verdict = self.prints[key].verdict
        return "\n".join(filter(None, (verdict.column, verdict.row)))

    def around(self, key: Key, characters: int) -> str:
        """Return a number's headings, and the text on both sides of its print."""
        return f"{self.headings(key)}\n{self.before(key, characters)} {self.after(key, characters)}"


def with_numbers(arm: Arm, values: Mapping[str, float | None]) -> Arm:
    """Return the arm with other values in these fields."""
    fields = asdict(arm)
    fields.update(values)
    return Arm(**fields)


def unplaced(field: str, arm_name: str | None, value: float, status: NumberStatus) -> CheckedNumber:
    """Return a number that has no place in a quote."""
    return {
        "field": field,
        "arm": arm_name,
        "value": value,
        "status": status,
        "message": "",
        "rule": None,
        "page": None,
        "row": None,
        "column": None,
        "quote_index": None,
        "span": None,
        "heading_span": None,
        "sign_inferred": False,
    }


def decimals_of(value: float | Decimal) -> int:
    """Return how many decimals a number was written with. A float keeps no zeros at its end."""
    exact = value if isinstance(value, Decimal) else Decimal(repr(value)).normalize()
    return max(-int(exact.as_tuple().exponent), 0)


def half_unit(decimals: int) -> float:
    """Return the most that rounding to this many decimals can change a number."""
    return float(Decimal(5).scaleb(-decimals - 1))
