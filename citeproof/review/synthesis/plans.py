"""The choices of an analysis, which are all that a review stores of it."""

import json
from dataclasses import dataclass
from typing import cast

from citeproof.model.synthesis import (
    MODELS_OF_COUNTS,
    RANDOM_EFFECTS,
    AnalysisChoices,
    Measure,
    RowChoices,
)
from citeproof.rules.pooling.effects import Method
from citeproof.store.review_file import Reader, stored_json
from citeproof.store.rows import SynthesisRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

BY_ROW = "subgroup"
BY_BIAS = "risk_of_bias"
"""Any other `subgroup_by` than these two is the field of a study characteristic."""
MEASURES_OF_COUNTS: tuple[Measure, ...] = ("rr", "or", "rd")


@dataclass(frozen=True)
class Plan:
    """Which rows are pooled, and how."""

    outcome: str
    method: Method
    rows: RowChoices
    subgroup_by: str | None = None
    higher_is_better: bool | None = None
    given_title: str | None = None

    @classmethod
    def of(cls, row: SynthesisRow) -> "Plan":
        """Return the plan that a row stores."""
        return cls(
            outcome=row["outcome"],
            method=Method(row["measure"], row["model"], bool(row["hartung_knapp"]), row["conventions"]),
            rows=cast(RowChoices, stored_json(row["row_choices"])),
            subgroup_by=row["subgroup_by"],
            higher_is_better=None if row["higher_is_better"] is None else bool(row["higher_is_better"]),
            given_title=row["title"],
        )

    @property
    def columns(self) -> dict[str, object]:
        """The cells that store it."""
        return {
            "outcome": self.outcome,
            "measure": self.method.measure,
            "model": self.method.model,
            "hartung_knapp": self.method.hartung_knapp,
            "conventions": self.method.conventions,
            "subgroup_by": self.subgroup_by,
            "higher_is_better": self.higher_is_better,
            "title": self.given_title,
            "row_choices": self.rows,
            "synthesis_key": self.key,
        }

    @property
    def filters(self) -> dict[str, list[str]]:
        """The names that a row may have, by its field. An empty list allows any."""
        return {
            "timepoint": self.rows["timepoint"],
            "result_label": self.rows["result_label"],
            "intervention": self.rows["intervention"],
            "comparator": self.rows["comparator"],
        }

    @property
    def question(self) -> str:
        """The outcome, time point, label and comparison, whatever their case, spacing and order."""
        names = [sorted({normalize_name(name) for name in wanted}) for wanted in self.filters.values()]
        return json.dumps([normalize_name(self.outcome), *names], ensure_ascii=False)

    @property
    def key(self) -> str:
        """What makes it the same analysis as another, which it then replaces."""
        parts = (self.question, self.method.measure, self.subgroup_by, self.given_title)
        return "\n".join(map(normalize_name, parts))

    @property
    def title(self) -> str:
        """The title that was given, or else the outcome with what chooses its rows."""
        if self.given_title:
            return self.given_title
        parts = [self.outcome]
        prefixes = {"result_label": "", "timepoint": "at ", "intervention": "", "comparator": "against "}
        for field, prefix in prefixes.items():
            if wanted := self.filters[field]:
                parts.append(prefix + " or ".join(wanted))
        if self.subgroup_by:
            parts.append(f"by {self.subgroup_by.replace('_', ' ')}")
        return ", ".join(parts)

    def shown(self, synthesis_id: int) -> AnalysisChoices:
        """Return the choices as the tools and the exports give them."""
        return {
            "synthesis_id": synthesis_id,
            "title": self.title,
            "outcome": self.outcome,
            "measure": self.method.measure,
            "model": self.method.model,
            "hartung_knapp": self.method.hartung_knapp,
            "conventions": self.method.conventions,
            "subgroup_by": self.subgroup_by,
            "higher_is_better": self.higher_is_better,
            "rows": self.rows,
        }

    def validate(self) -> None:
        """Raise a `UserError` if the model does not go with the other choices."""
        method = self.method
        if method.model == "peto" and method.measure != "or":
            raise UserError(
                "invalid_model", "Peto's method gives only an odds ratio. Use measure or, or another model."
            )
        if method.model in MODELS_OF_COUNTS and method.measure not in MEASURES_OF_COUNTS:
            raise UserError(
                "invalid_model", f"The model {method.model} pools counts as rr, or or rd. Use reml, dl, pm or common."
            )
        if method.model in MODELS_OF_COUNTS and self.rows["prefer"] == "reported":
            raise UserError("invalid_prefer", f"The model {method.model} needs the arms. Leave prefer out.")
        if method.hartung_knapp and method.model not in RANDOM_EFFECTS:
            raise UserError(
                "invalid_hartung_knapp", "hartung_knapp needs random effects. Use the model reml, dl, pm or mh_random."
            )


def grouping(name: str | None) -> str | None:
    """Return `subgroup_by` as it is stored, so that `Risk of bias` is no characteristic."""
    plain = normalize_name(name).replace(" ", "_").replace("-", "_")
    if plain in (BY_BIAS, "rob"):
        return BY_BIAS
    return BY_ROW if plain == BY_ROW else name


def stored_plans(reader: Reader) -> dict[int, Plan]:
    """Return the plans that are not withdrawn, by id."""
    rows = reader.select(SynthesisRow, "select * from current_syntheses order by id")
    return {row["id"]: Plan.of(row) for row in rows}
