"""Record extracted results with their proof, and tabulate them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from citeproof.formats.evidence_table import render
from citeproof.kinds.evidence import EVIDENCE, crosses_zero
from citeproof.kinds.stored_proof import count_sources
from citeproof.library import Library
from citeproof.model.findings import EvidenceCounts, EvidenceResult, EvidenceTable, TableFormat
from citeproof.model.flags import Flagged
from citeproof.model.states import ValueKind
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.proof import Prover, QuoteRequest
from citeproof.review.findings.recording import SavedFinding, save_finding
from citeproof.review.findings.stored_proof import SOURCE_CHANGED, proof_columns
from citeproof.review.papers import find_paper_id
from citeproof.review.results import Cap, paging
from citeproof.review.studies import NOT_INCLUDED, Studies, is_included
from citeproof.rules.effects import Effect
from citeproof.rules.entry import Arm, Entry
from citeproof.rules.entry_limits import validate_entry
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.statuses import CheckedNumbers, Passage, check_numbers
from citeproof.store.review_file import Reader, ReviewFile, stored_list
from citeproof.store.rows import EvidenceRow
from citeproof_shared.folding import normalize_name


@dataclass(frozen=True)
class Finding:
    """What a result is about. With its paper, `outcome`, `result_label` and `subgroup` name the row."""

    outcome: str
    study_design: str
    result_label: str | None = None
    population: str | None = None
    intervention: str | None = None
    comparator: str | None = None
    timepoint: str | None = None
    notes: str | None = None
    subgroup: str | None = None
    unit: str | None = None
    value_kind: ValueKind | None = None
    adjusted: bool | None = None

    @property
    def key(self) -> str:
        """The outcome, the label and any subgroup, whatever their case and spacing."""
        key = f"{normalize_name(self.outcome)}\n{normalize_name(self.result_label)}"
        return f"{key}\n{normalize_name(self.subgroup)}" if self.subgroup else key


@dataclass(frozen=True)
class Extraction:
    """What was taken from the paper besides an effect and its quote."""

    arms: tuple[Arm, ...] = ()
    p_value: float | None = None
    extra_quotes: tuple[str, ...] = ()
    figure_page: int | None = None
    figure_region: list[float] | None = None


_EFFECT_ALONE = Extraction()


def record_evidence(
    file: ReviewFile,
    library: Library,
    finding: Finding,
    effect: Effect,
    citation: QuoteRequest,
    extraction: Extraction = _EFFECT_ALONE,
) -> EvidenceResult:
    """Check and store one result. Input that makes no sense is refused, and nothing is written."""
    entry = _entry(finding, effect, extraction)
    validate_entry(entry)
    prover = Prover(file, library, citation)
    proof = prover.prove()
    extra_proofs = [prover.prove_anywhere(quote) for quote in extraction.extra_quotes]
    passages = [proof.passage(0) or Passage.as_typed(0, citation.quote)]
    for index, extra_proof in enumerate(extra_proofs, 1):
        if passage := extra_proof.passage(index):
            passages.append(passage)
    numbers = check_numbers(entry, passages, extraction.figure_page)
    values = {
        **asdict(finding),
        **asdict(effect),
        **asdict(extraction),
        "arms": [_given(asdict(arm)) for arm in extraction.arms],
        "extra_quotes": [
            proof_columns(replace(citation, quote=quote, locator=None), extra_proof)
            for quote, extra_proof in zip(extraction.extra_quotes, extra_proofs, strict=True)
        ],
        "numbers": numbers.numbers,
        "number_flags": numbers.flags,
        "numbers_not_in_quote": numbers.not_in_quote,
        "signs_inferred": numbers.signs_inferred,
        "result_key": finding.key,
    }
    with file.writing() as writer:
        saved = save_finding(writer, library, EVIDENCE, values, citation, proof)
        is_paper_included = is_included(writer, saved.row["paper_id"])

    warnings = saved.reply["warnings"] + _warnings(saved, effect, numbers)
    if not is_paper_included:
        warnings.append(NOT_INCLUDED)
    return {
        "evidence_id": saved.row["id"],
        "outcome": finding.outcome,
        "result_label": finding.result_label,
        **saved.reply,
        "numbers_not_in_quote": numbers.not_in_quote,
        "signs_inferred": numbers.signs_inferred,
        "effect": effect.describe(),
        **EVIDENCE.details(saved.row),
        "rows_for_paper": len(saved.rows_of_paper),
        "warnings": warnings,
    }


def _entry(finding: Finding, effect: Effect, extraction: Extraction) -> Entry:
    return Entry(
        outcome=finding.outcome,
        effect=effect,
        arms=extraction.arms,
        p_value=extraction.p_value,
        result_label=finding.result_label,
        timepoint=finding.timepoint,
        subgroup=finding.subgroup,
        intervention=finding.intervention,
        comparator=finding.comparator,
        unit=finding.unit,
        value_kind=finding.value_kind,
        is_adjusted=finding.adjusted,
    )


def _given(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def _warnings(saved: SavedFinding[EvidenceRow], effect: Effect, numbers: CheckedNumbers) -> list[str]:
    warnings = []
    replaced = saved.replaced
    if replaced and normalize_name(replaced["timepoint"]) != normalize_name(saved.row["timepoint"]):
        warnings.append(
            f"This replaced the row whose timepoint was {replaced['timepoint'] or 'not given'}. "
            "To keep both, record each with its own result_label."
        )
    if numbers.not_in_quote:
        warnings.append(f"Not written in the quote: {', '.join(numbers.not_in_quote)}.")
    if numbers.signs_inferred and crosses_zero(effect):
        warnings.append("The interval crosses zero only by a minus that the quote does not write. Check its direction.")
    # The reply to every kind of finding warns of a changed PDF already.
    if saved.reply["source_changed"] and saved.row["source_kind"] == "supplied":
        warnings.append(SOURCE_CHANGED)
    return warnings


def evidence_table(
    reader: Reader,
    table_format: TableFormat,
    ref: PaperRef | None = None,
    limit: int | None = None,
    offset: int = 0,
    library: Library | None = None,
) -> EvidenceTable:
    """Tabulate one page of the evidence rows. The counts are of all the rows asked for, whichever page is shown."""
    rows = stored_evidence(reader)
    without_rows = Studies(reader).lacking({row["paper_id"] for row in rows})
    if ref:
        paper_id = find_paper_id(reader, ref)
        rows = [row for row in rows if row["paper_id"] == paper_id]
    contexts = RowContexts(reader, library).of(EVIDENCE, rows)
    flags = {row["id"]: EVIDENCE.flags(row, contexts[row["id"]]) for row in rows}
    shown = [EVIDENCE.show(row, contexts[row["id"]]) for row in rows[offset:][:limit]]
    page = paging(offset, len(shown), len(rows))
    cap = Cap()
    return {
        "ok": True,
        "format": table_format,
        "row_count": len(shown),
        "total": len(rows),
        "table": render(shown, table_format),
        "included_without_rows": cap(without_rows),
        "included_without_rows_count": len(without_rows),
        **check_counts(rows, flags),
        **page,
        "truncated": page["truncated"] or cap.truncated,
    }


def stored_evidence(reader: Reader) -> list[EvidenceRow]:
    """Return the evidence rows that are not withdrawn, by paper."""
    return EVIDENCE.stored(reader)


def check_counts(rows: Sequence[EvidenceRow], flags: Mapping[int, Flagged] | None = None) -> EvidenceCounts:
    """Count the rows by what their checks found. Without `flags`, a row has those that it can tell by itself."""
    flags = flags or {row["id"]: EVIDENCE.flags(row) for row in rows}
    sources = count_sources(rows)
    return {
        "rows_quote_not_verified": sum(row["quote_verified"] != 1 for row in rows),
        "rows_numbers_not_in_quote": sum(bool(stored_list(row["numbers_not_in_quote"])) for row in rows),
        "rows_signs_inferred": sum(bool(stored_list(row["signs_inferred"])) for row in rows),
        "rows_source_library": sources["quotes_source_library"],
        "rows_source_supplied": sources["quotes_source_supplied"],
        "rows_needing_checking": sum(flags[row["id"]]["needs_checking"] for row in rows),
    }
