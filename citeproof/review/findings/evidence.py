"""Record extracted results with their proof, and tabulate them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from citeproof.formats.evidence_table import TableFormat, render
from citeproof.library import Library
from citeproof.review.findings.proof import QuoteRequest, prove
from citeproof.review.findings.stored_proof import (
    SOURCE_CHANGED,
    note_source,
    proof_columns,
    proof_reply,
    shown_proof,
    source_counts,
)
from citeproof.review.papers import ensure_paper, find_paper_id
from citeproof.review.results import Cap, applying, paging
from citeproof.review.studies import NOT_INCLUDED, Studies, is_included
from citeproof.rules.effects import Effect
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, ReviewFile, stored_list
from citeproof_shared.folding import normalize_name


@dataclass(frozen=True)
class Finding:
    """What a result is about. With its paper, `outcome` and `result_label` name the row."""

    outcome: str
    study_design: str
    result_label: str | None = None
    population: str | None = None
    intervention: str | None = None
    comparator: str | None = None
    timepoint: str | None = None
    notes: str | None = None

    @property
    def key(self) -> str:
        return f"{normalize_name(self.outcome)}\n{normalize_name(self.result_label)}"


def record_evidence(
    file: ReviewFile, library: Library, finding: Finding, effect: Effect, citation: QuoteRequest
) -> Row:
    """A quote that fails is stored and flagged. Input that makes no sense is refused, and nothing is written."""
    effect.validate()
    proof = prove(file, library, citation)
    # The source's own spelling decides: it shows which digits are a citation mark, and which dash is a sign.
    numbers = effect.check_against(proof.match.found if proof.match else citation.quote)
    checks = {"numbers_not_in_quote": numbers.not_in_quote, "signs_inferred": numbers.signs_inferred}
    values = asdict(finding) | asdict(effect) | proof_columns(citation, proof) | checks | {"result_key": finding.key}
    with file.writing() as writer:
        paper = ensure_paper(writer, citation.paper)
        rows = writer.rows("select * from current_evidence where paper_id = ?", paper.id)
        earlier = next((row for row in rows if row["result_key"] == finding.key), None)
        saved = writer.record("evidence", paper.columns | values, earlier)
        reply = proof_reply(proof, note_source(writer, paper.id, proof))
        counts = is_included(writer, paper.id)
    cautions = {
        f"This replaced the row whose timepoint was {(earlier and earlier['timepoint']) or 'not given'}. To keep both, "
        "record each with its own result_label.": earlier
        and normalize_name(earlier["timepoint"]) != normalize_name(finding.timepoint),
        f"Not written in the quote: {', '.join(numbers.not_in_quote)}.": numbers.not_in_quote,
        "The interval crosses zero only by a minus that the quote does not write. Check its direction.": (
            numbers.signs_inferred and (effect.ci_upper or 0) > 0
        ),
        SOURCE_CHANGED: reply["source_changed"] and SOURCE_CHANGED not in reply["warnings"],
        NOT_INCLUDED: not counts,
    }
    return {
        "evidence_id": saved["id"],
        "updated": earlier is not None,
        **{name: saved[name] for name in ("paper_ref", "outcome", "result_label")},
        **reply,
        **checks,
        "effect": effect.describe(),
        "rows_for_paper": len(rows) + (earlier is None),
        "warnings": reply["warnings"] + applying(cautions),
    }


def evidence_table(
    reader: Reader, table_format: TableFormat, ref: PaperRef | None = None, limit: int | None = None, offset: int = 0
) -> Row:
    """The counts are of all the rows asked for, whichever page is shown."""
    stored, studies, cap = stored_evidence(reader), Studies(reader), Cap()
    without_rows = studies.lacking({row["paper_id"] for row in stored})
    only = ref and find_paper_id(reader, ref)
    rows = [row for row in stored if only in (None, row["paper_id"])]
    shown = [shown_evidence(row, studies) for row in rows[offset:][:limit]]
    page = paging(offset, len(shown), len(rows))
    return {
        "format": table_format,
        "row_count": len(shown),
        "total": len(rows),
        "table": render(shown, table_format),
        "included_without_rows": cap(without_rows),
        "included_without_rows_count": len(without_rows),
        **check_counts(rows),
        **page,
        "truncated": page["truncated"] or cap.truncated,
    }


def stored_evidence(reader: Reader) -> list[Row]:
    return reader.rows("select * from current_evidence order by paper_ref, id")


def check_counts(rows: Sequence[Row]) -> Row:
    return {
        "rows_quote_not_verified": sum(row["quote_verified"] != 1 for row in rows),
        "rows_numbers_not_in_quote": sum(bool(stored_list(row["numbers_not_in_quote"])) for row in rows),
        "rows_signs_inferred": sum(bool(stored_list(row["signs_inferred"])) for row in rows),
        **source_counts(rows, "rows"),
    }


def shown_evidence(row: Row, studies: Studies) -> Row:
    effect = Effect.of(row)
    return {
        "evidence_id": row["id"],
        "paper_ref": row["paper_ref"],
        "study": studies.name(row["paper_id"]),
        **{name: row[name] for name in Finding.__dataclass_fields__},
        **asdict(effect),
        "effect": effect.describe(),
        **shown_proof(row),
        **{name: stored_list(row[name]) for name in ("numbers_not_in_quote", "signs_inferred")},
        "updated_at": row["updated_at"],
    }
