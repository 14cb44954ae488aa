"""A claim: one sentence of the report, judged against one paper."""

from collections.abc import Sequence

from citeproof.kinds.base import NO_CONTEXT, CardText, FindingKind, RowContext
from citeproof.kinds.stored_numbers import stored_flags
from citeproof.kinds.stored_proof import shown_proof
from citeproof.model.findings import ShownClaim
from citeproof.rules.results.sheet import Passage
from citeproof.rules.results.statements import statement_flags
from citeproof.rules.results.statuses import CheckedNumbers
from citeproof.store.rows import ClaimRow


class ClaimKind(FindingKind[ClaimRow, ShownClaim]):
    """The claims of the report."""

    name = "claim"
    title = "Claims"
    activity = "claim checks"
    table = "claims"
    row_type = ClaimRow
    key_columns = ("claim_key",)
    internal_columns = ("claim_key",)
    summary_columns = ("paper_ref", "claim_text", "label")
    order = "id"
    entered_columns = ("claim_text", "label", "reason")
    where_id_is_shown = "claim_id from claim_record or review_history"

    def recorded_numbers(self, row: ClaimRow) -> CheckedNumbers:
        return CheckedNumbers(flags=stored_flags(row["number_flags"]))

    def check_numbers(self, row: ClaimRow, passages: Sequence[Passage]) -> CheckedNumbers:
        if row["label"] == "unsupported":
            return CheckedNumbers()
        return CheckedNumbers(flags=statement_flags(str(row["claim_text"]), passages[0].match))

    def show(self, row: ClaimRow, context: RowContext = NO_CONTEXT) -> ShownClaim:
        return {
            "claim_id": row["id"],
            "claim_text": row["claim_text"],
            "paper_ref": row["paper_ref"],
            "label": row["label"],
            "reason": row["reason"],
            "source_kind": row["source_kind"],
            **shown_proof(row),
            "updated_at": row["updated_at"],
            **self.flags(row, context),
            "sign_offs": list(context.sign_offs),
        }

    def card_text(self, shown: ShownClaim) -> CardText:
        # A claim that the paper does not bear out is rightly recorded as such, so it is a remark and no flag.
        label = shown["label"]
        remarks: dict[str, str] = {label: shown["reason"]} if label in ("unsupported", "partial") else {}
        return CardText(str(shown["claim_text"]), label.capitalize(), {"Reason": shown["reason"]}, remarks)


CLAIMS = ClaimKind()
