"""A study's characteristic: one field, such as its country or dose, with the value that a paper gives."""

from collections.abc import Sequence

from citeproof.kinds.base import NO_CONTEXT, CardText, FindingKind, RowContext
from citeproof.kinds.stored_numbers import stored_flags
from citeproof.kinds.stored_proof import shown_proof
from citeproof.model.findings import ShownCharacteristic
from citeproof.rules.results.sheet import Passage
from citeproof.rules.results.statements import statement_flags
from citeproof.rules.results.statuses import CheckedNumbers
from citeproof.store.rows import CharacteristicRow


class CharacteristicKind(FindingKind[CharacteristicRow, ShownCharacteristic]):
    """The characteristics of the studies."""

    name = "characteristic"
    title = "Study characteristics"
    activity = "study characteristics"
    table = "characteristics"
    row_type = CharacteristicRow
    key_columns = ("field_key",)
    internal_columns = ("field_key",)
    summary_columns = ("paper_ref", "field", "value")
    order = "paper_ref, id"
    entered_columns = ("field", "value")
    where_id_is_shown = "characteristic_id from study_record or review_history"

    def recorded_numbers(self, row: CharacteristicRow) -> CheckedNumbers:
        return CheckedNumbers(flags=stored_flags(row["number_flags"]))

    def check_numbers(self, row: CharacteristicRow, passages: Sequence[Passage]) -> CheckedNumbers:
        return CheckedNumbers(flags=statement_flags(str(row["value"]), passages[0].match))

    def show(self, row: CharacteristicRow, context: RowContext = NO_CONTEXT) -> ShownCharacteristic:
        return {
            "characteristic_id": row["id"],
            "paper_ref": row["paper_ref"],
            "study": context.study,
            "field": row["field"],
            "value": row["value"],
            "not_reported": bool(row["not_reported"]),
            **shown_proof(row),
            "updated_at": row["updated_at"],
            **self.flags(row, context),
            "sign_offs": list(context.sign_offs),
        }

    def card_text(self, shown: ShownCharacteristic) -> CardText:
        return CardText(str(shown["field"]), str(shown["value"]), {})


CHARACTERISTICS = CharacteristicKind()
