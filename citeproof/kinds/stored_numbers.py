"""Read the numbers that an evidence row stores: the entry, and what the check of it found."""

import re
from dataclasses import asdict
from decimal import Decimal
from typing import cast

from citeproof.model.flags import Flag
from citeproof.model.numbers import CheckedNumber, NumberStatus, ShownArm
from citeproof.rules.direction import states_decrease
from citeproof.rules.effects import Effect
from citeproof.rules.entry import Arm, Entry
from citeproof.rules.results.risk_difference import rescaled
from citeproof.rules.results.sheet import unplaced
from citeproof.rules.results.statuses import CheckedNumbers, crosses_zero
from citeproof.store.review_file import stored_list, stored_objects
from citeproof.store.rows import EvidenceRow

_PARTED_MINUS = re.compile(r"(?<=[^\W\d]|[.≤≥≈]) ?[-–—] (?=\.?\d)")  # difference - 0.5


def entry_of(row: EvidenceRow) -> Entry:
    """Return the result as it was entered, with a risk difference on the scale that it was entered on."""
    effect = Effect.of(row)
    return Entry(
        outcome=row["outcome"],
        effect=rescaled(effect, Decimal(row["entered_per"])) if row["entered_per"] else effect,
        arms=arms_of(row),
        p_value=row["p_value"],
        result_label=row["result_label"],
        timepoint=row["timepoint"],
        subgroup=row["subgroup"],
        intervention=row["intervention"],
        comparator=row["comparator"],
        unit=row["unit"],
        value_kind=row["value_kind"],
        is_adjusted=None if row["adjusted"] is None else bool(row["adjusted"]),
    )


def arms_of(row: EvidenceRow) -> tuple[Arm, ...]:
    """Return the arms as they were entered."""
    return tuple(Arm(**arm) for arm in stored_objects(row["arms"]))


def stored_flags(cell: str | None) -> list[Flag]:
    """Return the flags that a cell holds."""
    return cast("list[Flag]", stored_objects(cell))


def recorded_numbers(row: EvidenceRow) -> CheckedNumbers:
    """Return what the check found when the row was recorded."""
    if row["numbers"] is None:
        return _without_statuses(row)
    return CheckedNumbers(
        cast("list[CheckedNumber]", stored_objects(row["numbers"])),
        stored_list(row["numbers_not_in_quote"]),
        stored_list(row["signs_inferred"]),
        stored_flags(row["number_flags"]),
    )


def _without_statuses(row: EvidenceRow) -> CheckedNumbers:
    """Return what a row of format 5 or earlier says of its numbers. Nothing was known of their roles."""
    not_in_quote = stored_list(row["numbers_not_in_quote"])
    not_in_quote += [name for name in _against_a_parted_minus(row) if name not in not_in_quote]
    signs_inferred = stored_list(row["signs_inferred"])
    numbers = []
    for number in entry_of(row).numbers:
        is_sign_inferred = number.field in signs_inferred
        status: NumberStatus = "printed"
        if number.field in not_in_quote:
            status = "missing"
        elif is_sign_inferred and not _words_give_the_sign(row):
            status = "conflict"
        numbers.append(unplaced(number.field, None, number.value, status))
        numbers[-1]["sign_inferred"] = is_sign_inferred
    return CheckedNumbers(numbers, not_in_quote, signs_inferred)


def _against_a_parted_minus(row: EvidenceRow) -> list[str]:
    """Return the fields of a row of format 4 or earlier that contradict a minus with a space after it.

    Such a dash was then often taken for punctuation, so the row does not list these fields itself.
    """
    quote = str(row["quote"])
    if row["quote_flags"] is not None or not _PARTED_MINUS.search(quote):
        return []
    effect = Effect.of(row)
    try:
        missing = effect.check_against(quote).not_in_quote
        missing_anyway = effect.check_against(_PARTED_MINUS.sub(" ", quote)).not_in_quote
    except ArithmeticError:  # An edit outside CiteProof can leave anything in a cell.
        return []
    return [name for name in missing if name not in missing_anyway]


def _words_give_the_sign(row: EvidenceRow) -> bool:
    """Return whether the quote says that the value went down. No word can say that of just one limit."""
    return states_decrease(str(row["quote"])) and not crosses_zero(Effect.of(row))


def shown_arms(arms: tuple[Arm, ...], numbers: list[CheckedNumber]) -> list[ShownArm]:
    """Return the arms with their derived numbers filled in. One that was entered keeps its value."""
    shown = []
    for arm in arms:
        fields = asdict(arm)
        rules = {}
        for number in numbers:
            if number["arm"] == arm.name and number["status"] == "derived":
                rules[number["field"]] = number["rule"]
                if fields[number["field"]] is None:
                    fields[number["field"]] = number["value"]
        shown.append(cast(ShownArm, {**fields, "derived": rules}))
    return shown
