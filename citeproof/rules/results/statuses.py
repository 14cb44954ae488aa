"""Give each number of a result its status, from what its quotes print and what follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from citeproof.model.flags import Flag
from citeproof.model.numbers import CheckedNumber
from citeproof.rules.effects import Effect
from citeproof.rules.entry import Entry
from citeproof.rules.results.arithmetic import arithmetic_flags
from citeproof.rules.results.derivations import derive
from citeproof.rules.results.risk_difference import entered_per
from citeproof.rules.results.sheet import Key, Passage, Sheet, unplaced

CROSSES_ZERO = "The interval crosses zero only by a minus that the quote does not write."


@dataclass(frozen=True)
class CheckedNumbers:
    """What the check of a row's numbers found."""

    numbers: list[CheckedNumber] = field(default_factory=list)
    not_in_quote: list[str] = field(default_factory=list)
    """The names of the entered numbers that no quote states, such as `ci_lower` or `arms[0].events`."""
    signs_inferred: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    """The flags that no one number's status gives."""
    remarks: list[str] = field(default_factory=list)
    """What is worth a warning and no flag, such as why a count could not be derived."""
    entered_per: int | None = None
    """What a risk difference was entered out of, such as 100 for a percentage."""

    def unconfirmed(self) -> "CheckedNumbers":
        """Return the numbers as they stand once their quote cannot be found: none is bound, and none has a place."""
        numbers = []
        for number in self.numbers:
            if number["span"] is None:
                numbers.append(number)
                continue
            status = "printed" if number["status"] == "bound" else number["status"]
            bare = unplaced(number["field"], number["arm"], number["value"], status)
            bare["message"] = number["message"] or "Its quote was not found again."
            bare["sign_inferred"] = number["sign_inferred"]
            numbers.append(bare)
        return replace(self, numbers=numbers)


def check_numbers(entry: Entry, passages: Sequence[Passage], figure_page: int | None = None) -> CheckedNumbers:
    """Compare each entered number with the quotes, of which the main one comes first, and with the others."""
    sheet = Sheet(entry, passages)
    written = entry.effect.check_against(" … ".join(passage.match.found for passage in passages))
    _doubt_signs_across_zero(sheet)
    derive(sheet)
    not_in_quote = []
    for key, number in sheet.numbers.items():
        if number["status"] == "missing" and figure_page is not None:
            number["status"] = "from_figure"
            number["page"] = figure_page
        # A percentage does not state a sample size, so such a conflict has always been listed here.
        is_unstated = number["status"] == "conflict" and str(key) in written.not_in_quote
        if number["status"] == "missing" or is_unstated:
            not_in_quote.append(str(key))
    per = entered_per(sheet)
    return CheckedNumbers(
        numbers=[sheet.numbers[key] for key in sorted(sheet.numbers, key=_arm_order)],
        not_in_quote=not_in_quote,
        signs_inferred=[str(key) for key, number in sheet.numbers.items() if number["sign_inferred"]],
        flags=arithmetic_flags(sheet, per),
        remarks=sheet.remarks,
        entered_per=per,
    )


def _arm_order(key: Key) -> int:
    return -1 if key.arm is None else key.arm


def crosses_zero(effect: Effect) -> bool:
    """Return whether the interval of an effect that has a negative number also reaches above zero."""
    return isinstance(effect.ci_upper, int | float) and effect.ci_upper > 0


def _doubt_signs_across_zero(sheet: Sheet) -> None:
    """Make a conflict of a minus that the words give to only a part of an interval, which no word can do."""
    if not crosses_zero(sheet.entry.effect):
        return
    for key, number in sheet.numbers.items():
        if key.arm is None and number["sign_inferred"] and number["status"] != "conflict":
            number["status"] = "conflict"
            number["message"] = CROSSES_ZERO
