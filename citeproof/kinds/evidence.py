"""An evidence row: one result of a paper, whose numbers must stand in its quote."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import cast

from citeproof.kinds.base import NO_CONTEXT, CardText, FindingKind, RowContext
from citeproof.kinds.stored_numbers import arms_of, entry_of, recorded_numbers, shown_arms
from citeproof.kinds.stored_proof import shown_extra_quote, shown_proof, with_proof
from citeproof.model.findings import ResultDetails, ShownEvidence
from citeproof.model.flags import Flag, flag_codes, make_flag
from citeproof.model.numbers import CheckedNumber
from citeproof.rules.effects import Effect, written
from citeproof.rules.results.arm_sizes import ArmSize, Sizes, size_conflict
from citeproof.rules.results.sheet import Key, Passage
from citeproof.rules.results.statuses import CheckedNumbers, check_numbers
from citeproof.store.review_file import Reader, stored_json, stored_objects
from citeproof.store.rows import EvidenceRow, FindingRow
from citeproof_shared.folding import normalize_name

_NUMBER_NAMES = {
    "sample_size": "sample size",
    "effect_estimate": "estimate",
    "ci_lower": "lower limit",
    "ci_upper": "upper limit",
    "ci_level": "interval level",
    "p_value": "p value",
}


class EvidenceKind(FindingKind[EvidenceRow, ShownEvidence]):
    """The results that were extracted from the papers."""

    name = "evidence"
    title = "Evidence"
    activity = "extracted results"
    table = "evidence"
    row_type = EvidenceRow
    key_columns = ("result_key",)
    internal_columns = ("result_key",)
    summary_columns = ("paper_ref", "outcome", "result_label")
    order = "paper_ref, id"
    entered_columns = (
        "outcome",
        "study_design",
        "result_label",
        "population",
        "intervention",
        "comparator",
        "timepoint",
        "notes",
        "subgroup",
        "unit",
        "value_kind",
        "p_value",
        "figure_page",
    )
    where_id_is_shown = "evidence_id from evidence_table as json"

    def extra_quotes(self, row: EvidenceRow) -> list[FindingRow]:
        return [with_proof(row, proof) for proof in stored_objects(row["extra_quotes"])]

    def entered(self, row: EvidenceRow) -> dict[str, object]:
        entry = entry_of(row)
        return {
            **super().entered(row),
            **asdict(entry.effect),
            "adjusted": entry.is_adjusted,
            "arms": stored_objects(row["arms"]),
            "extra_quotes": [extra["quote"] for extra in self.extra_quotes(row)],
            "figure_region": stored_json(row["figure_region"]),
        }

    def recorded_numbers(self, row: EvidenceRow) -> CheckedNumbers:
        return recorded_numbers(row)

    def check_numbers(self, row: EvidenceRow, passages: Sequence[Passage]) -> CheckedNumbers:
        return check_numbers(entry_of(row), passages, row["figure_page"])

    def number_flags(self, row: EvidenceRow, checked: CheckedNumbers) -> list[Flag]:
        flags = list(checked.flags)
        conflicts = [number for number in checked.numbers if number["status"] == "conflict"]
        if misplaced := [number for number in conflicts if not number["sign_inferred"]]:
            flags.append(make_flag("number_conflict", _explained(misplaced)))
        if unsigned := [number for number in conflicts if number["sign_inferred"]]:
            problem = f"The quote writes no minus for: {_listed(unsigned)}. {_explained(unsigned)}"
            flags.append(make_flag("sign_inferred", problem.strip()))
        if checked.not_in_quote:
            unstated = [number for number in checked.numbers if _is_listed(number, checked.not_in_quote)]
            flags.append(make_flag("numbers_not_in_quote", f"Not in the quote: {_listed(unstated)}."))
        if read_off := [number for number in checked.numbers if number["status"] == "from_figure"]:
            problem = f"Read from a figure on page {row['figure_page']}, and not checked: {_listed(read_off)}."
            flags.append(make_flag("from_figure", problem))
        return flags

    def misrecorded(self, row: EvidenceRow, checked: CheckedNumbers, main: Passage) -> list[str]:
        recorded = recorded_numbers(row)
        if row["numbers"] is None:
            # Such a row says only that its numbers are written in the quote, in whatever role.
            unwritten = Effect.of(row).check_against(main.match.found).not_in_quote
            return [name for name in unwritten if name in checked.not_in_quote and name not in recorded.not_in_quote]
        then = {(number["arm"], number["field"]): number for number in recorded.numbers}
        now = {(number["arm"], number["field"]): number for number in checked.numbers}
        entry = entry_of(row)
        names = []
        for number in entry.numbers:
            place: tuple[str | None, str] = (None if number.arm is None else entry.arms[number.arm].name, number.field)
            if place not in then or not _still_holds(then[place], now[place]):
                names.append(str(Key(number.field, number.arm)))
        for place, derived in now.items():
            if derived["status"] == "derived" and place in then and then[place]["value"] != derived["value"]:
                names.append(_name(derived))
        return names

    def sibling_flags(self, reader: Reader, rows: Sequence[EvidenceRow]) -> dict[int, Flag]:
        own_sizes = {row["id"]: _sizes(row) for row in rows}
        unbound = [row for row in rows if not all(size.is_bound for size in own_sizes[row["id"]].values())]
        by_subgroup: dict[tuple[int, str], dict[int, Sizes]] = defaultdict(dict)
        for paper_id in {row["paper_id"] for row in unbound}:
            for sibling in self.stored_for(reader, paper_id):
                by_subgroup[paper_id, normalize_name(sibling["subgroup"])][sibling["id"]] = _sizes(sibling)
        flags = {}
        for row in unbound:
            siblings = by_subgroup[row["paper_id"], normalize_name(row["subgroup"])]
            others = [sizes for row_id, sizes in siblings.items() if row_id != row["id"]]
            if problem := size_conflict(own_sizes[row["id"]], others):
                flags[row["id"]] = make_flag("arm_size_differs", problem)
        return flags

    def show(self, row: EvidenceRow, context: RowContext = NO_CONTEXT) -> ShownEvidence:
        checked = self.numbers(row, context)
        return {
            "evidence_id": row["id"],
            "paper_ref": row["paper_ref"],
            "study": context.study,
            "outcome": row["outcome"],
            "study_design": row["study_design"],
            "result_label": row["result_label"],
            "population": row["population"],
            "intervention": row["intervention"],
            "comparator": row["comparator"],
            "timepoint": row["timepoint"],
            "notes": row["notes"],
            "sample_size": row["sample_size"],
            "effect_measure": row["effect_measure"],
            "effect_estimate": row["effect_estimate"],
            "ci_lower": row["ci_lower"],
            "ci_upper": row["ci_upper"],
            "ci_level": row["ci_level"],
            "effect": Effect.of(row).describe(),
            **self.details(row, checked.numbers),
            **shown_proof(row),
            "numbers_not_in_quote": checked.not_in_quote,
            "signs_inferred": checked.signs_inferred,
            "updated_at": row["updated_at"],
            **self.flags(row, context),
            "sign_offs": list(context.sign_offs),
        }

    def details(self, row: EvidenceRow, numbers: list[CheckedNumber]) -> ResultDetails:
        """Return the row's arms, extra quotes and checked numbers, and what kind of values they are."""
        return {
            "subgroup": row["subgroup"],
            "unit": row["unit"],
            "value_kind": row["value_kind"],
            "adjusted": None if row["adjusted"] is None else bool(row["adjusted"]),
            "p_value": row["p_value"],
            "arms": shown_arms(arms_of(row), numbers),
            "extra_quotes": [shown_extra_quote(extra) for extra in self.extra_quotes(row)],
            "figure_page": row["figure_page"],
            "figure_region": cast("list[float] | None", stored_json(row["figure_region"])),
            "numbers": numbers,
        }

    def card_text(self, shown: ShownEvidence) -> CardText:
        heading = str(shown["outcome"])
        if shown["result_label"]:
            heading += f" ({shown['result_label']})"
        with_true_minus = re.sub(r"-(?=\d)", "−", shown["effect"])
        facts: dict[str, object] = {
            "Study design": shown["study_design"],
            "Sample size": shown["sample_size"],
            "Population": shown["population"],
            "Intervention": shown["intervention"],
            "Comparator": shown["comparator"],
            "Timepoint": shown["timepoint"],
            "Notes": shown["notes"],
        }
        if shown["signs_inferred"] and "sign_inferred" not in flag_codes(shown["flags"]):
            facts["Minus taken from the words"] = _listed(each for each in shown["numbers"] if each["sign_inferred"])
        return CardText(heading, with_true_minus, facts)


def _is_listed(number: CheckedNumber, not_in_quote: list[str]) -> bool:
    return number["status"] == "missing" or (number["arm"] is None and number["field"] in not_in_quote)


def _still_holds(then: CheckedNumber, now: CheckedNumber) -> bool:
    """Return whether a number is the one that was checked, and the quotes state it if they did so then."""
    unstated = ("missing", "from_figure")
    is_lost = now["status"] in unstated and then["status"] not in (*unstated, "conflict")
    return then["value"] == now["value"] and not is_lost


def _sizes(row: EvidenceRow) -> Sizes:
    """Return the arms' sizes, but for those that are flagged already."""
    sizes = {}
    for number in stored_objects(row["numbers"]):
        if number["field"] == "n" and number["status"] in ("bound", "printed"):
            sizes[normalize_name(number["arm"])] = ArmSize(number["arm"], number["value"], number["status"] == "bound")
    return sizes


def _name(number: CheckedNumber) -> str:
    """Return a number's name for a reader, such as `estimate` or `Placebo events`."""
    name = _NUMBER_NAMES.get(number["field"], number["field"])
    return name if number["arm"] is None else f"{number['arm']} {name}"


def _listed(numbers: Iterable[CheckedNumber]) -> str:
    """Write these numbers with their names, such as `estimate -12.5, Placebo n 240`."""
    parts = []
    for number in numbers:
        value = number["value"]
        parts.append(f"{_name(number)} {written(value) if isinstance(value, float) else value}")
    return ", ".join(parts)


def _explained(numbers: Iterable[CheckedNumber]) -> str:
    """Write what is wrong with these numbers. Of an arm's numbers in one cell, the first speaks for all."""
    by_place: dict[tuple[str | None, ...], CheckedNumber] = {}
    for number in numbers:
        place = (number["row"], number["column"]) if number["arm"] and number["column"] else (number["field"],)
        if number["message"]:
            by_place.setdefault((number["arm"], *place), number)
    return " ".join(f"For {_name(number)}: {number['message']}" for number in by_place.values())


EVIDENCE = EvidenceKind()
