"""Read the numbers that an evidence row stores: the entry, and what the check of it found."""

from dataclasses import asdict
from typing import cast

from citeproof.model.flags import Flag
from citeproof.model.numbers import CheckedNumber, ShownArm
from citeproof.rules.effects import Effect
from citeproof.rules.entry import Arm, Entry
from citeproof.rules.statuses import CheckedNumbers
from citeproof.store.review_file import stored_list, stored_objects
from citeproof.store.rows import EvidenceRow


def entry_of(row: EvidenceRow) -> Entry:
    """Return the result as it was entered."""
    return Entry(
        outcome=row["outcome"],
        effect=Effect.of(row),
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


def recorded_numbers(row: EvidenceRow) -> CheckedNumbers:
    """Return what the check found when the row was recorded."""
    return CheckedNumbers(
        cast("list[CheckedNumber]", stored_objects(row["numbers"])),
        stored_list(row["numbers_not_in_quote"]),
        stored_list(row["signs_inferred"]),
        cast("list[Flag]", stored_objects(row["number_flags"])),
    )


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
