"""Give each number of a result its status, from what its quotes print."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from citeproof.model.flags import Flag
from citeproof.model.numbers import CheckedNumber, NumberStatus
from citeproof.rules.binding.passages import bind
from citeproof.rules.binding.verdicts import Verdict
from citeproof.rules.entry import EnteredNumber, Entry
from citeproof.rules.quotes.match import Match
from citeproof_shared.struck import without_struck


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


@dataclass(frozen=True)
class CheckedNumbers:
    """What the check of a row's numbers found."""

    numbers: list[CheckedNumber] = field(default_factory=list)
    not_in_quote: list[str] = field(default_factory=list)
    """The names of the entered numbers that no quote states, such as `ci_lower` or `arms[0].events`."""
    signs_inferred: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    """The flags that no one number's status gives."""


def number_name(number: EnteredNumber) -> str:
    """Return the argument that a number was entered as, such as `ci_lower` or `arms[0].events`."""
    return number.field if number.arm is None else f"arms[{number.arm}].{number.field}"


def check_numbers(entry: Entry, passages: Sequence[Passage], figure_page: int | None = None) -> CheckedNumbers:
    """Compare each entered number with the quotes, of which the main one comes first."""
    verdicts = bind(entry, [passage.match for passage in passages])
    numbers: dict[EnteredNumber, CheckedNumber] = {}
    for number in entry.numbers:
        if number in verdicts:
            index, verdict = verdicts[number]
            numbers[number] = _stated(entry, verdict, passages[index], is_main_found=passages[0].is_found)
        elif figure_page is not None:
            numbers[number] = _unplaced(entry, number, "from_figure") | {"page": figure_page}
        else:
            numbers[number] = _unplaced(entry, number, "missing")
    written = entry.effect.check_against(" … ".join(passage.match.found for passage in passages))
    for number, checked in numbers.items():
        is_of_effect = number.arm is None and number.field != "p_value"
        if is_of_effect and checked["status"] == "missing" and number.field not in written.not_in_quote:
            checked["status"] = "printed"
            checked["sign_inferred"] = number.field in written.signs_inferred
    return CheckedNumbers(
        list(numbers.values()),
        [number_name(number) for number, checked in numbers.items() if checked["status"] == "missing"],
        [number_name(number) for number, checked in numbers.items() if checked["sign_inferred"]],
    )


def _unplaced(entry: Entry, number: EnteredNumber, status: NumberStatus) -> CheckedNumber:
    return {
        "field": number.field,
        "arm": None if number.arm is None else entry.arms[number.arm].name,
        "value": number.value,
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


def _stated(entry: Entry, verdict: Verdict, passage: Passage, *, is_main_found: bool) -> CheckedNumber:
    checked = _unplaced(entry, verdict.number, verdict.status)
    checked["message"] = verdict.message
    checked["quote_index"] = passage.quote_index
    checked["sign_inferred"] = verdict.is_sign_inferred
    if verdict.status != "conflict" and not is_main_found:
        checked["status"] = "printed"
        checked["message"] = "The main quote is not verified."
    if not passage.is_found:
        return checked
    checked["page"] = passage.page_at(verdict.span[0]) if passage.page_at else None
    checked["row"] = verdict.row
    checked["column"] = verdict.column
    checked["span"] = list(verdict.span)
    checked["heading_span"] = list(verdict.heading_span) if verdict.heading_span else None
    return checked
