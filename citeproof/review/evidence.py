"""Record extracted results with their proof, and tabulate them."""

import json
import unicodedata
from dataclasses import asdict, dataclass

from citeproof.formats.evidence_table import TableFormat, render
from citeproof.library import Library
from citeproof.review.papers import ensure_paper, find_paper, included_papers
from citeproof.review.proof import Citation, Proof, prove
from citeproof.review.reviews import MAX_LISTED
from citeproof.rules.effects import Effect, NumberCheck
from citeproof.rules.identity import PaperRef
from citeproof.store.history import Author, Row
from citeproof.store.home import Home
from citeproof.store.review_file import Writer, reading, writing
from citeproof_shared.stamps import now

_SOURCE_COLUMNS = {"kind": "source_kind", "length": "source_length", "sha256": "source_sha256"} | {
    name: name for name in ("attachment_key", "page", "page_label", "section", "zotero_url", "pdf_sha256", "identity")
}
_INTERNAL_COLUMNS = {"id", "paper_id", "result_key", "source_locator", "quote_spans", *_SOURCE_COLUMNS.values()}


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
        return f"{_loosely(self.outcome)}\n{_loosely(self.result_label)}"


def record_evidence(
    home: Home, library: Library, author: Author, review_id: str, finding: Finding, effect: Effect, citation: Citation
) -> Row:
    """A quote that fails is stored and flagged. Input that makes no sense is refused, and nothing is written."""
    path = home.path(review_id)
    effect.validate()
    proof = prove(library, citation)
    # The source's own spelling decides: it shows which digits are a citation mark, and which dash is a sign.
    numbers = effect.check_against(proof.match.found if proof.match else citation.quote)
    with writing(path, author) as writer:
        paper = ensure_paper(writer, citation.paper)
        earlier = writer.row("select * from evidence where paper_id = ? and result_key = ?", paper["id"], finding.key)
        naming = {"paper_id": paper["id"], "paper_ref": paper["paper_ref"], "result_key": finding.key}
        writer.save("evidence", naming | asdict(finding) | asdict(effect) | _checks(citation, proof, numbers), earlier)
        source_changed = _note_source(writer, paper["id"], proof)
        row_count = len(writer.rows("select id from evidence where paper_id = ?", paper["id"]))
        is_included = paper["id"] in included_papers(writer)
    cautions = {
        "The quote is not verified; the row was stored and flagged.": not proof.verified,
        f"Not written in the quote: {', '.join(numbers.not_in_quote)}.": numbers.not_in_quote,
        f"The quote gives no sign for {', '.join(numbers.signs_inferred)}; the minus is yours.": numbers.signs_inferred,
        "source_changed: this paper's source text differs from the one used before.": source_changed,
        "This paper is not among the studies included at full text.": not is_included,
    }
    return {
        "updated": earlier is not None,
        "paper_ref": paper["paper_ref"],
        "outcome": finding.outcome,
        "result_label": finding.result_label,
        "quote_verified": proof.verified,
        "quote_note": proof.note,
        "source": proof.source,
        "skipped_text": proof.match.skipped if proof.match else [],
        "closest_passage": proof.miss and proof.miss.passage,
        "first_difference": proof.miss and proof.miss.difference,
        "numbers_not_in_quote": numbers.not_in_quote,
        "signs_inferred": numbers.signs_inferred,
        "effect": effect.describe(),
        "source_changed": source_changed,
        "rows_for_paper": row_count,
        "warnings": [*proof.warnings, *_overwrite_warnings(earlier, finding), *(t for t, on in cautions.items() if on)],
    }


def _checks(citation: Citation, proof: Proof, numbers: NumberCheck) -> Row:
    return {
        "quote": citation.quote,
        "source_locator": citation.locator and citation.locator.model_dump(),
        "source_is_supplement": citation.is_supplement,
        "quote_verified": proof.verified,
        "quote_note": proof.note,
        "quote_spans": proof.match and proof.match.spans,
        "numbers_not_in_quote": numbers.not_in_quote,
        "signs_inferred": numbers.signs_inferred,
        **{column: proof.source.get(name) for name, column in _SOURCE_COLUMNS.items()},
        "updated_at": now(),
    }


def _note_source(writer: Writer, paper_id: int, proof: Proof) -> bool:
    """Whether this paper was checked before against other supplied text, or another file of this attachment."""
    key, sha256 = proof.source.get("attachment_key", ""), proof.source.get("pdf_sha256", proof.source["sha256"])
    seen = writer.rows("select sha256 from sources where paper_id = ? and attachment_key = ?", paper_id, key)
    if any(row["sha256"] == sha256 for row in seen):
        return False
    facts = {"attachment_key": key, "sha256": sha256, "length": proof.source["length"], "first_seen_at": now()}
    writer.save("sources", {"paper_id": paper_id, **facts})
    return bool(seen)


def _overwrite_warnings(earlier: Row | None, finding: Finding) -> list[str]:
    if earlier is None or _loosely(earlier["timepoint"]) == _loosely(finding.timepoint):
        return []
    return [
        f"This replaced the row whose timepoint was {earlier['timepoint'] or 'not given'}. "
        "To keep both, record each with its own result_label."
    ]


def _loosely(text: str | None) -> str:
    return " ".join(unicodedata.normalize("NFC", text or "").casefold().split())


def evidence_table(home: Home, review_id: str, table_format: TableFormat, ref: PaperRef | None = None) -> Row:
    with reading(home.path(review_id)) as reader:
        stored = reader.rows("select * from evidence order by paper_ref, id")
        included = included_papers(reader)
        only = ref and (find_paper(reader, ref) or {"id": None})
    with_rows = {row["paper_id"] for row in stored}
    without_rows = [paper_ref for paper_id, paper_ref in included.items() if paper_id not in with_rows]
    rows = [_shown(row) for row in stored if not only or row["paper_id"] == only["id"]]
    return {
        "format": table_format,
        "row_count": len(rows),
        "table": render(rows, table_format),
        "truncated": len(without_rows) > MAX_LISTED,
        "included_without_rows": without_rows[:MAX_LISTED],
        "included_without_rows_count": len(without_rows),
        "rows_quote_not_verified": sum(not row["quote_verified"] for row in rows),
        "rows_numbers_not_in_quote": sum(bool(row["numbers_not_in_quote"]) for row in rows),
        "rows_source_supplied": sum(row["source"]["kind"] == "supplied" for row in rows),
    }


def _shown(row: Row) -> Row:
    source = {name: row[column] for name, column in _SOURCE_COLUMNS.items()}
    return {name: value for name, value in row.items() if name not in _INTERNAL_COLUMNS} | {
        "effect": Effect(**{name: row[name] for name in Effect.__dataclass_fields__}).describe(),
        **{name: bool(row[name]) for name in ("quote_verified", "source_is_supplement")},
        **{name: json.loads(row[name]) for name in ("numbers_not_in_quote", "signs_inferred")},
        "source": source if source["kind"] == "library" else {k: v for k, v in source.items() if v is not None},
    }
