"""Look for every recorded quote again, in the library as it is now. Nothing that was stored about it is trusted."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from citeproof.library import Library, LibraryPdf, PdfFault, Pdfs
from citeproof.review.findings.proof import Proof, prove_in_copy
from citeproof.review.findings.stored_proof import recorded_start
from citeproof.review.papers import names_of_paper
from citeproof.rules.effects import Effect
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.quotes.match import Quote, Source
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, stored_list
from citeproof_shared.errors import UserError

Status = Literal[
    "unchanged", "found_again", "pdf_changed", "found_in_library", "supplied_only", "never_verified",
    "numbers_flagged",
    "quote_vanished", "paper_removed", "pdf_missing", "other_paper", "not_in_paper", "numbers_differ", "not_checked",
]  # fmt: skip
QUOTING = {"evidence": "evidence", "claim": "claims", "rob": "risk_of_bias"}
"""The kinds of row that hold a quote, and their tables."""
_FAULTS: dict[str, Status] = {
    "source_removed": "paper_removed",
    "source_missing": "pdf_missing",
    "source_changed": "pdf_changed",
}


@dataclass(frozen=True)
class Recheck:
    status: Status
    holds: bool
    """Whether the record is still right about this quote. It is right about one that it calls not verified."""
    note: str
    copy: LibraryPdf | None = None
    proof: Proof | None = None
    pdf: Path | None = None


def recheck_quotes(reader: Reader, library: Library, pdfs: Pdfs) -> Iterator[list[tuple[str, Row, Recheck]]]:
    """A paper at a time, so that only its text is held: the kind of each row, the row, and what was found."""
    papers: dict[int, list[tuple[str, Row]]] = defaultdict(list)
    for kind, table in QUOTING.items():
        # Under the paper that it was recorded for, whose names may differ from those of one it is merged into.
        owners = reader.pairs(f"select id, paper_id from {table}")
        for row in reader.rows(f"select * from current_{table} where quote is not null order by id"):
            papers[owners[row["id"]]].append((kind, row))
    for paper_id, rows in papers.items():
        paper = _Paper(library, pdfs, *(names_of_paper(reader, own) for own in (paper_id, rows[0][1]["paper_id"])))
        yield [(kind, row, _with_numbers(row, paper.recheck(row))) for kind, row in rows]


class _Paper:
    def __init__(self, library: Library, pdfs: Pdfs, ref: PaperRef, merged_into: PaperRef) -> None:
        self._library, self._pdfs, self._ref, self._merged_into = library, pdfs, ref, merged_into
        self._sources: dict[str, Source] = {}
        self._files: dict[str, Path | PdfFault | None] = {}
        self._attachments: dict[tuple[str, str], LibraryPdf | None] = {}

    def recheck(self, row: Row) -> Recheck:
        is_proved = row["quote_verified"] == 1 and row["source_kind"] == "library"
        try:
            found = self._search(row)
        except UserError as error:
            return Recheck("not_checked", False, error.message) if is_proved else _unproved(row, None)
        if found is None:
            gone = "The library no longer has this paper. Restore it in Zotero, and run `zotero-fulltext convert-new`."
            return Recheck("paper_removed", False, gone) if is_proved else _unproved(row, None)
        copy, proof = found
        file = self._file(copy)
        if isinstance(file, PdfFault):
            if is_proved:
                return Recheck(_FAULTS[file.code], False, file.message)
            if file.code != "source_missing":  # Its text is of a file that the library no longer has.
                return _unproved(row, None)
            file = None
        return replace(_proved(row, *found) if is_proved else _unproved(row, found), copy=copy, proof=proof, pdf=file)

    def _search(self, row: Row) -> tuple[LibraryPdf, Proof] | None:
        """In the PDF that was cited, then in the paper's others."""
        own, quote = self._cited(row), Quote(str(row["quote"]))
        others = [copy for copy in self._copies if own is None or copy.key != own.key]
        failed = []
        for copy in [own, *others] if own else others:
            if copy.key not in self._sources:
                self._sources[copy.key] = Source(copy.document.text)
            proof = prove_in_copy(copy, self._sources[copy.key], quote, recorded_start(row, copy.document))
            if proof.verified:
                return copy, proof
            failed.append((copy, proof))
        return max(failed[: 1 if own else None], key=lambda pair: pair[1].likeness, default=None)

    def _cited(self, row: Row) -> LibraryPdf | None:
        if row["source_kind"] != "library":
            return None
        if (cited := (row["attachment_key"], row["pdf_sha256"])) not in self._attachments:
            self._attachments[cited] = self._library.attachment(*cited, self._ref)
        return self._attachments[cited]

    @cached_property
    def _copies(self) -> list[LibraryPdf]:
        held = self._library.copies(self._ref) or self._library.copies(self._merged_into)
        return [copy for copy in held if copy.identity != "mismatch"]

    def _file(self, copy: LibraryPdf) -> Path | PdfFault | None:
        if copy.key not in self._files:
            self._files[copy.key] = self._pdfs.find(copy)
        return self._files[copy.key]


def _proved(row: Row, copy: LibraryPdf, proof: Proof) -> Recheck:
    """Of a quote that the record calls verified in the library."""
    is_same_pdf = proof.source["pdf_sha256"] == row["pdf_sha256"]
    if copy.identity == "mismatch":
        changed = "" if is_same_pdf else "The PDF has changed. "
        return Recheck("other_paper", False, f"{changed}{copy.why} Mend the item in Zotero, or retract the row.")
    if not proof.verified:
        if is_same_pdf:
            cause = (
                "The PDF is the same, but its new conversion differs. Quote that, or go back to the earlier extractor"
            )
        elif copy.key == row["attachment_key"]:
            cause = "The PDF has changed"
        else:
            cause = "The cited PDF is no longer in the library, which has others of this paper. Restore it in Zotero"
        return Recheck("quote_vanished", False, f"The quote has vanished. {cause}. {proof.note}")
    where = f"on page {proof.source['page_label']}"
    if not is_same_pdf:
        return Recheck("pdf_changed", True, f"The PDF has changed. The quote stands in the present one too, {where}.")
    if proof.source["sha256"] != row["source_sha256"]:
        return Recheck("found_again", True, f"The PDF was converted anew, and the quote was found again {where}.")
    return Recheck("unchanged", True, proof.note)


def _unproved(row: Row, found: tuple[LibraryPdf, Proof] | None) -> Recheck:
    """Of a quote that failed, or that was checked against supplied text."""
    if found and found[1].verified:
        return Recheck("found_in_library", True, f"{found[1].note} Record the row again to store that proof.")
    if row["quote_verified"] != 1:
        return Recheck("never_verified", True, f"Recorded as NOT verified. {row['quote_note']}")
    if found and found[0].is_readable and not row["source_is_supplement"]:
        return Recheck(
            "not_in_paper", False, f"Its source was only supplied, and the library now has the paper. {found[1].note}"
        )
    why = "It was declared a supplement" if row["source_is_supplement"] else "The library has no readable copy"
    return Recheck("supplied_only", True, f"It was checked against supplied text only. {why}.")


def _with_numbers(row: Row, recheck: Recheck) -> Recheck:
    if "effect_estimate" not in row or recheck.proof is None or recheck.proof.match is None:
        return recheck
    missing = ["a value that is no number"]
    with suppress(ArithmeticError):  # An edit outside CiteProof can leave anything in a cell.
        found = Effect.of(row).check_against(recheck.proof.match.found).not_in_quote
        missing = [name for name in found if name not in stored_list(row["numbers_not_in_quote"])]
    if not missing:
        flagged = ", ".join(stored_list(row["numbers_not_in_quote"]))
        note = f"{recheck.note} As recorded, it does NOT state: {flagged}."
        return (
            replace(recheck, status="numbers_flagged", note=note)
            if flagged and recheck.status in ("unchanged", "found_again")
            else recheck
        )
    note = f"The quote stands in the paper, but does not state: {', '.join(missing)}."
    return replace(recheck, status="numbers_differ", holds=False, note=note)
