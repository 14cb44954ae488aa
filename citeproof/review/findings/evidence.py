"""Record extracted results with their proof, and tabulate them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from decimal import Decimal

from citeproof.formats.evidence_table import render
from citeproof.kinds.evidence import EVIDENCE
from citeproof.kinds.stored_numbers import arms_of
from citeproof.kinds.stored_proof import count_sources
from citeproof.library import Library
from citeproof.model.findings import EvidenceCounts, EvidenceResult, EvidenceTable, TableFormat
from citeproof.model.flags import Flagged, flag_codes
from citeproof.model.states import ValueKind
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.proof import Proof, Prover, QuoteRequest
from citeproof.review.findings.recording import SavedFinding, save_finding
from citeproof.review.findings.stored_proof import SOURCE_CHANGED, proof_columns
from citeproof.review.papers import find_paper_id
from citeproof.review.results import Cap, paging
from citeproof.review.studies import NOT_INCLUDED, Studies, is_included
from citeproof.rules.effects import Effect
from citeproof.rules.entry import Arm, Entry
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.results.limits import validate_entry
from citeproof.rules.results.risk_difference import rescaled
from citeproof.rules.results.sheet import Passage
from citeproof.rules.results.statuses import CROSSES_ZERO, CheckedNumbers, check_numbers, crosses_zero
from citeproof.store.review_file import Reader, ReviewFile, stored_list
from citeproof.store.rows import EvidenceRow
from citeproof_shared.errors import UserError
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
    if extraction.figure_region:
        _validate_region(extraction.figure_region, extraction.figure_page)
    prover = Prover(file, library, citation)
    proof = prover.prove()
    _validate_page(extraction.figure_page, proof)
    extra_proofs = [prover.prove_anywhere(quote) for quote in extraction.extra_quotes]
    numbers = check_numbers(entry, _passages(citation, proof, extra_proofs), extraction.figure_page)
    if any(number["status"] == "conflict" for number in numbers.numbers):
        # The same row may stand in two tables, under other headings.
        for later in prover.later_places(proof):
            checked = check_numbers(entry, _passages(citation, later, extra_proofs), extraction.figure_page)
            if not checked.flags and not later.flag_codes and _count_bound(checked) > _count_bound(numbers):
                proof = later
                numbers = checked
    stored_effect = _on_stored_scale(effect, numbers.entered_per)
    values = {
        **asdict(finding),
        **asdict(stored_effect),
        **_extraction_columns(extraction, citation, extra_proofs),
        "entered_per": numbers.entered_per,
        "numbers": numbers.numbers,
        "number_flags": numbers.flags,
        "numbers_not_in_quote": numbers.not_in_quote,
        "signs_inferred": numbers.signs_inferred,
        "result_key": finding.key,
    }
    with file.writing() as writer:
        saved = save_finding(writer, library, EVIDENCE, values, citation, proof)
        is_paper_included = is_included(writer, saved.row["paper_id"])

    warnings = saved.reply["warnings"] + _warnings(saved, stored_effect, numbers)
    if not is_paper_included:
        warnings.append(NOT_INCLUDED)
    return {
        "evidence_id": saved.row["id"],
        "outcome": finding.outcome,
        "result_label": finding.result_label,
        **saved.reply,
        "numbers_not_in_quote": numbers.not_in_quote,
        "signs_inferred": numbers.signs_inferred,
        "effect": stored_effect.describe(),
        **EVIDENCE.details(saved.row, numbers.numbers),
        "rows_for_paper": len(saved.rows_of_paper),
        "warnings": warnings,
    }


def _count_bound(numbers: CheckedNumbers) -> int:
    return sum(number["status"] == "bound" for number in numbers.numbers)


def _validate_region(region: list[float], page: int | None) -> None:
    left, top, right, bottom = region
    if page is None:
        raise UserError("invalid_figure_page", "Give figure_page with figure_region.")
    if left >= right or top >= bottom:
        raise UserError("invalid_figure_region", "figure_region is left, top, right and bottom, in this order.")


def _validate_page(page: int | None, proof: Proof) -> None:
    if page is None or proof.document is None or page <= proof.document.paper.page_count:
        return
    if not proof.document.paper.has_pages:
        raise UserError("invalid_figure_page", "The quote is from a file without pages. Quote the figure's own PDF.")
    raise UserError(
        "invalid_figure_page",
        f"The PDF has {proof.document.paper.page_count} page(s). figure_page counts them from 1, whatever they print.",
    )


def _passages(citation: QuoteRequest, proof: Proof, extra_proofs: Sequence[Proof]) -> list[Passage]:
    """Return the quotes that numbers are looked for in. An extra quote that failed is left out."""
    passages = [proof.passage(0) or Passage.as_typed(0, citation.quote)]
    for index, extra_proof in enumerate(extra_proofs, 1):
        if passage := extra_proof.passage(index):
            passages.append(passage)
    return passages


def _on_stored_scale(effect: Effect, entered_per: int | None) -> Effect:
    """Return the effect, with a risk difference as a proportion."""
    if entered_per is None:
        return effect
    stored = rescaled(effect, 1 / Decimal(entered_per))
    if any(abs(value) > 1 for value in stored.values.values()):
        raise UserError(
            "invalid_effect_estimate",
            "A risk difference cannot pass 100 percentage points. If it is out of more people, give a unit such as "
            '"per 1000".',
        )
    return stored


def _extraction_columns(
    extraction: Extraction, citation: QuoteRequest, extra_proofs: Sequence[Proof]
) -> dict[str, object]:
    extra_quotes = []
    for quote, proof in zip(extraction.extra_quotes, extra_proofs, strict=True):
        extra_quotes.append(proof_columns(replace(citation, quote=quote, locator=None), proof))
    arms = [_given(asdict(arm)) for arm in extraction.arms]
    return {**asdict(extraction), "arms": arms, "extra_quotes": extra_quotes}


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
    warnings = _replacement_warnings(saved.replaced, saved.row) if saved.replaced else []
    if numbers.not_in_quote:
        warnings.append(f"Not written in the quote: {', '.join(numbers.not_in_quote)}.")
    if any(name.startswith("arms") for name in numbers.not_in_quote):
        warnings.append("If a number stands elsewhere in the paper, add that passage to extra_quotes.")
    if numbers.signs_inferred and crosses_zero(effect):
        warnings.append(f"{CROSSES_ZERO} Check its direction.")
    if numbers.entered_per:
        scale = "a proportion" if numbers.entered_per == 1 else f"per {numbers.entered_per}"
        warnings.append(f"The risk difference was read as {scale}, and is stored as {effect.describe()}.")
    warnings += numbers.remarks
    # The reply to every kind of finding warns of a changed PDF already.
    if saved.reply["source_changed"] and saved.row["source_kind"] == "supplied":
        warnings.append(SOURCE_CHANGED)
    return warnings


def _replacement_warnings(replaced: EvidenceRow, row: EvidenceRow) -> list[str]:
    """Say where the row that was replaced may have been another result, and not a mistaken form of this one."""
    before = _what_it_is_about(replaced)
    now = _what_it_is_about(row)
    differing = [name for name in before if normalize_name(before[name]) != normalize_name(now[name])]
    warnings = []
    for name in differing:
        verb = "were" if name == "arms" else "was"
        warnings.append(
            f"This replaced the row whose {name} {verb} {before[name] or 'not given'}. "
            "To keep both, record each with its own result_label."
        )
    if "arms" not in differing and set(arms_of(replaced)) != set(arms_of(row)):
        warnings.append("This replaced the row whose arms had other numbers. The history keeps them.")
    return warnings


def _what_it_is_about(row: EvidenceRow) -> dict[str, str | None]:
    return {
        "timepoint": row["timepoint"],
        "intervention": row["intervention"],
        "comparator": row["comparator"],
        "arms": " and ".join(sorted(f"{arm.name} ({arm.role})" for arm in arms_of(row))),
        "value_kind": row["value_kind"],
        "adjusted": None if row["adjusted"] is None else str(bool(row["adjusted"])).lower(),
    }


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
        "rows_numbers_not_in_quote": sum(
            "numbers_not_in_quote" in flag_codes(flags[row["id"]]["flags"]) for row in rows
        ),
        "rows_signs_inferred": sum(bool(stored_list(row["signs_inferred"])) for row in rows),
        "rows_source_library": sources["quotes_source_library"],
        "rows_source_supplied": sources["quotes_source_supplied"],
        "rows_needing_checking": sum(flags[row["id"]]["needs_checking"] for row in rows),
    }
