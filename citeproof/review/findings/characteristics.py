"""Record the characteristics of a study, each with the proof of its quote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citeproof.kinds.characteristics import CHARACTERISTICS
from citeproof.library import Library
from citeproof.model.findings import CharacteristicsResult, RecordedCharacteristic
from citeproof.review.findings.proof import Proof, Prover, QuoteRequest
from citeproof.review.findings.recording import SavedFinding, save_finding
from citeproof.review.studies import NOT_INCLUDED, is_included
from citeproof.rules.not_reported import is_not_reported
from citeproof.rules.results.statements import statement_flags
from citeproof.store.review_file import ReviewFile
from citeproof.store.rows import CharacteristicRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name


@dataclass(frozen=True)
class Characteristic:
    """One field of a study, its value, and the words of the paper that give it."""

    field: str
    value: str
    quote: str | None = None

    @property
    def key(self) -> str:
        """The field, whatever its case and spacing, so that `Follow-up` and `follow_up` are one."""
        return normalize_name(self.field.replace("_", " ").replace("-", " "))


def record_characteristics(
    file: ReviewFile, library: Library, characteristics: Sequence[Characteristic], source: QuoteRequest
) -> CharacteristicsResult:
    """Check and store all the characteristics, or none. `source` names the paper, and its own quote is not used."""
    _validate(characteristics)
    prover = Prover(file, library, source)
    proofs = [_prove(prover, each) for each in characteristics]
    all_values = [_values(each, proof) for each, proof in zip(characteristics, proofs, strict=True)]
    saved = []
    with file.writing() as writer:
        for each, values, proof in zip(characteristics, all_values, proofs, strict=True):
            request = replace(source, quote=each.quote or "")
            saved.append(save_finding(writer, library, CHARACTERISTICS, values, request, proof))
        is_paper_included = is_included(writer, saved[0].row["paper_id"])

    warnings = [warning for each in saved for warning in each.reply["warnings"]]
    if not is_paper_included:
        warnings.append(NOT_INCLUDED)
    return {
        "paper_ref": saved[0].reply["paper_ref"],
        "characteristics": [_recorded(each) for each in saved],
        "rows_needing_checking": sum(each.reply["needs_checking"] for each in saved),
        "rows_for_paper": len(saved[-1].rows_of_paper),
        "warnings": list(dict.fromkeys(warnings)),
    }


def _validate(characteristics: Sequence[Characteristic]) -> None:
    keys = set()
    for index, each in enumerate(characteristics):
        if each.key in keys:
            raise UserError(
                "invalid_characteristics",
                f"characteristics[{index}] repeats an earlier field. Give each field once, with all its values.",
            )
        keys.add(each.key)
        if not _has_quote(each) and not is_not_reported(each.value):
            raise UserError(
                "invalid_characteristics",
                f'characteristics[{index}] needs a quote. If the paper is silent, give the value "not reported".',
            )


def _has_quote(characteristic: Characteristic) -> bool:
    return bool(characteristic.quote) and not is_not_reported(characteristic.quote)


def _prove(prover: Prover, characteristic: Characteristic) -> Proof | None:
    return prover.prove_anywhere(characteristic.quote or "") if _has_quote(characteristic) else None


def _values(characteristic: Characteristic, proof: Proof | None) -> dict[str, object]:
    return {
        "field": characteristic.field,
        "value": characteristic.value,
        "not_reported": is_not_reported(characteristic.value),
        "number_flags": statement_flags(characteristic.value, proof.match if proof else None),
        "field_key": characteristic.key,
    }


def _recorded(saved: SavedFinding[CharacteristicRow]) -> RecordedCharacteristic:
    row = saved.row
    reply = saved.reply
    return {
        "characteristic_id": row["id"],
        "field": row["field"],
        "value": row["value"],
        "not_reported": bool(row["not_reported"]),
        "updated": reply["updated"],
        "quote_verified": reply["quote_verified"],
        "quote_note": reply["quote_note"],
        "page": row["page"] if reply["quote_verified"] else None,
        "closest_passage": reply["closest_passage"],
        "flags": reply["flags"],
        "needs_checking": reply["needs_checking"],
    }
