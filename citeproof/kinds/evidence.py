"""An evidence row: one result of a paper, whose numbers must stand in its quote."""

import re
from collections.abc import Mapping
from typing import cast

from citeproof.kinds.base import NO_CONTEXT, CardText, FindingKind, RowContext
from citeproof.kinds.stored_numbers import arms_of, recorded_numbers, shown_arms
from citeproof.kinds.stored_proof import shown_extra_quote, shown_proof, with_proof
from citeproof.model.findings import ResultDetails, ShownEvidence
from citeproof.model.flags import Flag, flag_codes, make_flag
from citeproof.rules.direction import states_decrease
from citeproof.rules.effects import Effect, written
from citeproof.store.review_file import stored_json, stored_list, stored_objects
from citeproof.store.rows import EvidenceRow, FindingRow

_NUMBER_NAMES = {
    "sample_size": "sample size",
    "effect_estimate": "estimate",
    "ci_lower": "lower limit",
    "ci_upper": "upper limit",
    "ci_level": "interval level",
}

_PARTED_MINUS = re.compile(r"(?<=[^\W\d]|[.≤≥≈]) ?[-–—] (?=\.?\d)")  # difference - 0.5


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
    where_id_is_shown = "evidence_id from evidence_table as json"

    def extra_quotes(self, row: EvidenceRow) -> list[FindingRow]:
        return [with_proof(row, proof) for proof in stored_objects(row["extra_quotes"])]

    def own_flags(self, row: EvidenceRow) -> list[Flag]:
        flags = []
        numbers = recorded_numbers(row).numbers
        if conflicts := [number["message"] for number in numbers if number["status"] == "conflict"]:
            flags.append(make_flag("number_conflict", " ".join(conflicts)))
        if any(number["status"] == "from_figure" for number in numbers):
            flags.append(make_flag("from_figure"))
        if missing := self.numbers_recorded_missing(row):
            flags.append(make_flag("numbers_not_in_quote", f"Not in the quote: {_list_numbers(row, missing)}."))
        inferred = stored_list(row["signs_inferred"])
        if inferred and not _words_give_the_sign(row):
            flags.append(make_flag("sign_inferred", f"The quote writes no minus for: {_list_numbers(row, inferred)}."))
        return flags

    def numbers_missing(self, row: EvidenceRow, printed: str) -> list[str]:
        return Effect.of(row).check_against(printed).not_in_quote

    def numbers_recorded_missing(self, row: EvidenceRow) -> list[str]:
        stored = stored_list(row["numbers_not_in_quote"])
        return stored + [name for name in _against_a_parted_minus(row) if name not in stored]

    def show(self, row: EvidenceRow, context: RowContext = NO_CONTEXT) -> ShownEvidence:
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
            **self.details(row),
            **shown_proof(row),
            "numbers_not_in_quote": stored_list(row["numbers_not_in_quote"]),
            "signs_inferred": stored_list(row["signs_inferred"]),
            "updated_at": row["updated_at"],
            **self.flags(row, context),
        }

    def details(self, row: EvidenceRow) -> ResultDetails:
        """Return the row's arms, extra quotes and checked numbers, and what kind of values they are."""
        numbers = recorded_numbers(row).numbers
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
            facts["Minus taken from the words"] = _list_numbers(shown, shown["signs_inferred"])
        return CardText(heading, with_true_minus, facts)


def crosses_zero(effect: Effect) -> bool:
    """Return whether the interval of an effect that has a negative number also reaches above zero."""
    return isinstance(effect.ci_upper, int | float) and effect.ci_upper > 0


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


def _list_numbers(row: Mapping[str, object], fields: list[str]) -> str:
    """Write these fields with their values, such as `estimate -12.5, sample size 240`."""
    parts = []
    for field in fields:
        value = row.get(field)
        number = written(value) if isinstance(value, float) else value
        parts.append(f"{_NUMBER_NAMES.get(field, field)} {number}")
    return ", ".join(parts)


EVIDENCE = EvidenceKind()
