"""A risk-of-bias judgement: the grade of one domain of one paper."""

from citeproof.kinds.base import NO_CONTEXT, CardText, FindingKind, RowContext
from citeproof.kinds.stored_proof import shown_proof
from citeproof.model.findings import ShownJudgement
from citeproof.rules.bias import INSTRUMENTS, Judgement
from citeproof.store.rows import JudgementRow

NOT_REPORTED = "Not reported in the paper, by the reviewer's word. Nothing was checked."


class BiasKind(FindingKind[JudgementRow, ShownJudgement]):
    """The risk-of-bias judgements."""

    name = "rob"
    title = "Bias judgements"
    activity = "risk-of-bias judgements"
    table = "risk_of_bias"
    row_type = JudgementRow
    key_columns = ("outcome_key", "domain")
    internal_columns = ("outcome_key",)
    summary_columns = ("paper_ref", "outcome", "domain", "judgement")
    order = "paper_ref, outcome_key, domain"
    entered_columns = ("tool", "domain", "judgement", "rationale", "outcome")
    where_id_is_shown = "judgement_ids from rob_summary"

    def entered(self, row: JudgementRow) -> dict[str, object]:
        fields = super().entered(row)
        if row["not_reported"]:
            fields["quote"] = "not reported"
        return fields

    def show(self, row: JudgementRow, context: RowContext = NO_CONTEXT) -> ShownJudgement:
        return {
            "judgement_id": row["id"],
            "paper_ref": row["paper_ref"],
            "tool": row["tool"],
            "tool_version": row["tool_version"],
            "outcome": row["outcome"],
            "domain": row["domain"],
            "rationale": row["rationale"],
            "judgement": judgement_of(row),
            "not_reported": bool(row["not_reported"]),
            **shown_proof(row),
            "updated_at": row["updated_at"],
            **self.flags(row, context),
            "sign_offs": list(context.sign_offs),
        }

    def card_text(self, shown: ShownJudgement) -> CardText:
        instrument = INSTRUMENTS[shown["tool"]]
        domain = shown["domain"]
        name = instrument.domain_name(domain)
        heading = name.capitalize() if name == domain else f"{domain}: {name}"
        facts: dict[str, object] = {
            "Tool": f"{instrument.title} ({shown['tool_version']})",
            "For outcome": shown["outcome"],
            "Rationale": shown["rationale"],
        }
        if shown["not_reported"]:
            facts["Basis"] = NOT_REPORTED
        return CardText(heading, grade_name(shown["judgement"]), facts)


def judgement_of(row: JudgementRow) -> Judgement:
    """Return the row's grade, or its number of stars."""
    judgement = row["judgement"]
    return int(judgement) if judgement.isdecimal() else judgement


def grade_name(judgement: Judgement | None) -> str:
    """Return a judgement as a reader sees it, such as `Some concerns` or `3 stars`."""
    if judgement is None:
        return "Not judged"
    if isinstance(judgement, int):
        return "1 star" if judgement == 1 else f"{judgement} stars"
    return judgement.replace("_", " ").capitalize()


BIAS = BiasKind()
