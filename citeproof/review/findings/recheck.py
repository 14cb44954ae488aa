"""Look for every recorded quote again, in the library as it is now. Nothing that was stored about it is trusted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from citeproof.kinds import KINDS, AnyKind
from citeproof.kinds.base import RowContext
from citeproof.kinds.stored_proof import of_extra_quote
from citeproof.library import Library, LibraryPdf, PdfFault, Pdfs
from citeproof.model.flags import Flag, flag_labels, make_flag
from citeproof.model.proofs import RecheckStatus
from citeproof.review.findings.proof import Proof, proof_of_match, prove_in_copy
from citeproof.review.findings.stored_proof import first_offset, recorded_start
from citeproof.review.papers import names_of_paper
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.quotes.match import Match, Quote, Source
from citeproof.rules.quotes.respelled import RespelledSource
from citeproof.rules.results.sheet import Passage
from citeproof.rules.results.statuses import CheckedNumbers
from citeproof.store.review_file import Reader
from citeproof.store.rows import FindingRow
from citeproof_shared.errors import UserError
from citeproof_shared.progress import counted

_STATUS_OF_FAULT: dict[str, RecheckStatus] = {
    "source_removed": "paper_removed",
    "source_missing": "pdf_missing",
    "source_changed": "pdf_changed",
}
_READ_DIFFERENTLY = (
    "The quote stood in an earlier conversion of this PDF, which may have misread the page or held hidden text."
)
_PAPER_REMOVED = "The library no longer has this paper. Restore it in Zotero, and run `zotero-fulltext convert-new`."


@dataclass(frozen=True)
class Recheck:
    """What became of one recorded quote."""

    status: RecheckStatus
    holds: bool
    """Whether the record is still right about this quote. It is right about one that it calls not verified."""
    note: str
    copy: LibraryPdf | None = None
    proof: Proof | None = None
    pdf: Path | None = None
    extras: tuple["Recheck", ...] = ()
    """What became of each of the row's extra quotes."""
    numbers: CheckedNumbers | None = None
    """What the present text says of the row's numbers, if that is known."""

    def passage(self, quote_index: int) -> Passage | None:
        """Return the quote in the present text, if it stands there."""
        return self.proof.passage(quote_index) if self.proof else None

    def added_to(self, context: RowContext) -> RowContext:
        """Return a row's context with the flags that this check has raised."""
        flags = self._text_flags
        is_found_in_same_pdf = self.status in ("unchanged", "found_again", "numbers_flagged")
        for position, extra in enumerate(self.extras, 1):
            flags += [of_extra_quote(flag, position) for flag in extra._text_flags]
        if not self.holds:
            flags.append(make_flag("not_rechecked" if self.status == "not_checked" else "recheck_failed"))
        elif self.status == "read_differently":
            flags.append(make_flag("text_corrected"))
        elif self.status == "other_paper":
            flags.append(make_flag("other_paper"))
        return replace(
            context,
            recheck_flags=tuple(flags),
            is_outside_references=is_found_in_same_pdf and all(flag["code"] != "reference_list" for flag in flags),
            numbers=self.numbers,
        )

    @property
    def _text_flags(self) -> list[Flag]:
        return [make_flag(code) for code in self.proof.flag_codes] if self.proof else []


class RecheckedRow(NamedTuple):
    """A finding, and what became of its quote."""

    kind: str
    row: FindingRow
    recheck: Recheck


class _Attempt(NamedTuple):
    """The search for a quote in one PDF."""

    pdf: LibraryPdf
    proof: Proof


def recheck_quotes(reader: Reader, library: Library, pdfs: Pdfs) -> Iterator[list[RecheckedRow]]:
    """Check every finding that has a quote. They come a paper at a time, so that only one paper's text is held."""
    quoted = []
    for kind in KINDS.values():
        query = f"select * from current_{kind.table} where quote is not null order by id"
        quoted.append((kind, reader.select(FindingRow, query)))
    return recheck_rows(reader, library, pdfs, quoted)


def recheck_rows(
    reader: Reader, library: Library, pdfs: Pdfs | None, quoted: Iterable[tuple[AnyKind, Iterable[FindingRow]]]
) -> Iterator[list[RecheckedRow]]:
    """Check these rows of each kind, a paper at a time. Without `pdfs`, only the converted text is looked at."""
    rows_by_paper: dict[int, list[tuple[AnyKind, FindingRow]]] = defaultdict(list)
    for kind, rows_of_kind in quoted:
        # A row goes under the paper that it was recorded for. The one that it is merged into may have other names.
        recorded_for = reader.pairs(f"select id, paper_id from {kind.table}")
        for row in rows_of_kind:
            rows_by_paper[recorded_for[row["id"]]].append((kind, row))
    for paper_id, rows in counted(rows_by_paper.items(), "Checking the quotes of each paper"):
        _, first_row = rows[0]
        merged_into = names_of_paper(reader, first_row["paper_id"])
        checker = _PaperChecker(library, pdfs, names_of_paper(reader, paper_id), merged_into)
        yield [RecheckedRow(kind.name, row, checker.recheck(kind, row)) for kind, row in rows]


class _PaperChecker:
    """Checks the quotes of one paper, and reads each of its PDFs once."""

    def __init__(self, library: Library, pdfs: Pdfs | None, ref: PaperRef, merged_into: PaperRef) -> None:
        self._library = library
        self._pdfs = pdfs
        self._ref = ref
        self._merged_into = merged_into
        self._sources: dict[str, Source] = {}
        self._respelled: dict[str, RespelledSource] = {}
        self._earlier: dict[str, Source] = {}
        self._files: dict[str, Path | PdfFault | None] = {}
        self._cited_pdfs: dict[tuple[str, str], LibraryPdf | None] = {}

    def recheck(self, kind: AnyKind, row: FindingRow) -> Recheck:
        quotes = [row, *kind.extra_quotes(row)]
        checks = [self._recheck_quote(quote) for quote in quotes]
        recheck = _of_row(kind, row, checks)
        if is_proved_in_library(row) and recheck.status in ("quote_vanished", "numbers_differ"):
            recheck = self._recheck_by_earlier_text(kind, quotes, checks) or recheck
        if recheck.holds and recheck.copy and self._is_doubted_since(row, recheck.copy):
            note = f"{recheck.copy.why} That check is stricter than when the row was recorded. {recheck.note}"
            return replace(recheck, status="other_paper", note=note)
        return recheck

    def _recheck_quote(self, row: FindingRow) -> Recheck:
        return self._recheck_proved(row) if is_proved_in_library(row) else self._recheck_unproved(row)

    def _is_doubted_since(self, row: FindingRow, pdf: LibraryPdf) -> bool:
        """Return whether a row of format 4 or earlier cites this very PDF, which only now counts as another paper."""
        paper = pdf.document.paper
        if row["quote_flags"] is not None or not is_proved_in_library(row) or paper.pdf_sha256 != row["pdf_sha256"]:
            return False
        return paper.identity_status == "possible_mismatch" and self._ref.compare(paper.item) != "mismatch"

    def _recheck_by_earlier_text(
        self, kind: AnyKind, quotes: Sequence[FindingRow], checks: Sequence[Recheck]
    ) -> Recheck | None:
        """Let a row hold that was true of the text which it cites, if only our reading of its PDF has changed."""
        row = quotes[0]
        passages = []
        respelled = []
        for index, (quote, check) in enumerate(zip(quotes, checks, strict=True)):
            earlier = self._earlier_match(quote, check.copy) if check.copy and is_proved_in_library(quote) else None
            if earlier is None and (index == 0 or not check.holds):
                return None
            if passage := (Passage(index, earlier) if earlier else check.passage(index)):
                passages.append(passage)
            respelled.append(self._respelled_quote(check, earlier) if earlier else check)
        _, misrecorded = _check_numbers(kind, row, passages)
        if misrecorded:
            return None
        recheck = _of_row(kind, row, respelled)
        if recheck.holds:
            return recheck
        difference = recheck.proof.note if recheck.proof and not recheck.proof.verified else recheck.note
        return replace(recheck, status="read_differently", holds=True, note=f"{_READ_DIFFERENTLY} {difference}")

    def _respelled_quote(self, check: Recheck, earlier: Match) -> Recheck:
        """Look for a quote that has vanished in the spelling that the present text may give it."""
        pdf = check.copy
        if pdf is None or check.status != "quote_vanished":
            return check
        match = self._respelled.setdefault(pdf.key, RespelledSource(self._source(pdf))).find(earlier.found)
        if match is None:
            return check
        proof = proof_of_match(pdf, match)
        where = proof.where[:1].upper() + proof.where[1:]
        note = f"The PDF was converted anew. {where} the quote now reads: {match.found}"
        return Recheck("found_again", True, note, pdf, proof, check.pdf)

    def _earlier_match(self, row: FindingRow, pdf: LibraryPdf) -> Match | None:
        """Return the quote's place in the text that the row cites, if that is an earlier text of this PDF."""
        if pdf.document.paper.pdf_sha256 != row["pdf_sha256"]:
            return None
        content_sha256 = str(row["source_sha256"])
        if content_sha256 not in self._earlier:
            self._earlier[content_sha256] = Source(pdf.earlier_text(content_sha256) or "")
        source = self._earlier[content_sha256]
        quote = Quote(str(row["quote"]))
        return source.find(quote, first_offset(row["quote_spans"])) or source.find(quote)

    def _recheck_proved(self, row: FindingRow) -> Recheck:
        """Check a quote that the record calls verified in the library."""
        try:
            attempt = self._search(row)
        except UserError as error:
            return Recheck("not_checked", False, error.message)
        if attempt is None:
            return Recheck("paper_removed", False, _PAPER_REMOVED)
        file = self._file(attempt.pdf)
        if isinstance(file, PdfFault):
            return Recheck(_STATUS_OF_FAULT[file.code], False, file.message)
        return replace(_judge_proved(row, attempt), copy=attempt.pdf, proof=attempt.proof, pdf=file)

    def _recheck_unproved(self, row: FindingRow) -> Recheck:
        """Check a quote that failed, or that was checked against supplied text."""
        try:
            attempt = self._search(row)
        except UserError:
            attempt = None
        if attempt is None:
            return _judge_unproved(row, None)
        file = self._file(attempt.pdf)
        if isinstance(file, PdfFault):
            if file.code != "source_missing":  # The text is of a file that the library no longer has.
                return _judge_unproved(row, None)
            file = None
        return replace(_judge_unproved(row, attempt), copy=attempt.pdf, proof=attempt.proof, pdf=file)

    def _search(self, row: FindingRow) -> _Attempt | None:
        """Look in the PDF that was cited, then in the paper's others. Without any PDF, return None."""
        quote = Quote(str(row["quote"]))
        cited = self._cited_pdf(row)
        candidates = self._paper_pdfs
        if cited:
            candidates = [cited, *(pdf for pdf in candidates if pdf.key != cited.key)]
        struck = []
        failures = []
        for pdf in candidates:
            proof = prove_in_copy(pdf, self._source(pdf), quote, recorded_start(row, pdf.document))
            if not proof.verified:
                failures.append(_Attempt(pdf, proof))
            elif "struck_text" in proof.flag_codes:
                struck.append(_Attempt(pdf, proof))
            else:
                return _Attempt(pdf, proof)
        if struck:
            return struck[0]
        if cited:
            return failures[0]
        return max(failures, key=lambda failure: (failure.pdf.is_whole_paper, failure.proof.likeness), default=None)

    def _cited_pdf(self, row: FindingRow) -> LibraryPdf | None:
        if row["source_kind"] != "library":
            return None
        cited = (row["attachment_key"] or "", row["pdf_sha256"] or "")
        if cited not in self._cited_pdfs:
            self._cited_pdfs[cited] = self._library.attachment(*cited, self._ref)
        pdf = self._cited_pdfs[cited]
        return replace(pdf, identity="unconfirmed") if pdf and self._is_doubted_since(row, pdf) else pdf

    @cached_property
    def _paper_pdfs(self) -> list[LibraryPdf]:
        pdfs = self._library.copies(self._ref) or self._library.copies(self._merged_into)
        return [pdf for pdf in pdfs if pdf.identity != "mismatch"]

    def _source(self, pdf: LibraryPdf) -> Source:
        if pdf.key not in self._sources:
            self._sources[pdf.key] = Source(pdf.document.text)
        return self._sources[pdf.key]

    def _file(self, pdf: LibraryPdf) -> Path | PdfFault | None:
        if self._pdfs is None:
            return None
        if pdf.key not in self._files:
            self._files[pdf.key] = self._pdfs.find(pdf)
        return self._files[pdf.key]


def is_proved_in_library(row: FindingRow) -> bool:
    """Return whether the record calls the row's quote verified in a PDF of the library."""
    return row["quote_verified"] == 1 and row["source_kind"] == "library"


def _judge_proved(row: FindingRow, attempt: _Attempt) -> Recheck:
    pdf, proof = attempt
    is_same_pdf = pdf.document.paper.pdf_sha256 == row["pdf_sha256"]
    if pdf.identity == "mismatch":
        changed = "" if is_same_pdf else "The PDF has changed. "
        return Recheck("other_paper", False, f"{changed}{pdf.why} Correct the item in Zotero, or retract the row.")
    if not proof.verified:
        cause = _why_vanished(is_same_pdf=is_same_pdf, is_same_attachment=pdf.key == row["attachment_key"])
        return Recheck("quote_vanished", False, f"The quote has vanished. {cause} {proof.note}")
    where = proof.where
    if not is_same_pdf:
        return Recheck("pdf_changed", True, f"The PDF has changed. The quote stands in the present one too, {where}.")
    if proof.source["sha256"] != row["source_sha256"]:
        return Recheck("found_again", True, f"The PDF was converted anew, and the quote was found again {where}.")
    return Recheck("unchanged", True, proof.note)


def _why_vanished(*, is_same_pdf: bool, is_same_attachment: bool) -> str:
    if is_same_pdf:
        return "The PDF is the same, but its new conversion differs. Quote that, or go back to the earlier extractor."
    if is_same_attachment:
        return "The PDF has changed."
    return "The cited PDF is no longer in the library, which has others of this paper. Restore it in Zotero."


def _judge_unproved(row: FindingRow, attempt: _Attempt | None) -> Recheck:
    if attempt and attempt.proof.verified:
        return Recheck("found_in_library", True, f"{attempt.proof.note} Record the row again to store that proof.")
    if row["quote_verified"] != 1:
        return Recheck("never_verified", True, f"Recorded as NOT verified. {row['quote_note']}")
    if row["source_is_supplement"]:
        return Recheck(
            "supplied_only", True, "It was checked against supplied text only. It was declared a supplement."
        )
    if attempt and attempt.pdf.is_readable and attempt.pdf.is_whole_paper:
        note = f"Its source was only supplied, and the library now has the paper. {attempt.proof.note}"
        return Recheck("not_in_paper", False, note)
    return Recheck(
        "supplied_only", True, "It was checked against supplied text only. The library has no readable copy."
    )


def _of_row(kind: AnyKind, row: FindingRow, checks: Sequence[Recheck]) -> Recheck:
    """Join the checks of a row's quotes, of which the main one comes first, and check its numbers against them."""
    main, *extras = checks
    recheck = replace(main, extras=tuple(extras))
    for position, extra in enumerate(extras, 1):
        if recheck.holds and not extra.holds:
            recheck = replace(recheck, status=extra.status, holds=False, note=f"Extra quote {position}: {extra.note}")

    is_all_there = main.passage(0) is not None and all(extra.holds for extra in extras)
    if is_all_there and not any(extra.status == "supplied_only" for extra in extras):
        passages = [passage for index, check in enumerate(checks) if (passage := check.passage(index))]
        return _with_numbers(kind, row, recheck, passages)
    if recheck.holds and main.status != "found_again":
        return recheck
    return replace(recheck, numbers=kind.recorded_numbers(row).unconfirmed())


def _check_numbers(
    kind: AnyKind, row: FindingRow, passages: Sequence[Passage]
) -> tuple[CheckedNumbers | None, list[str]]:
    """Return what the passages say of the row's numbers, and those about which the record is wrong."""
    try:
        checked = kind.check_numbers(row, passages)
        return checked, kind.misrecorded(row, checked, passages[0])
    except (ArithmeticError, TypeError):  # An edit outside CiteProof can leave anything in a cell.
        return None, ["a value that is no number"]


def _with_numbers(kind: AnyKind, row: FindingRow, recheck: Recheck, passages: Sequence[Passage]) -> Recheck:
    """Check the row's numbers in the paper's wording of its quotes."""
    checked, misrecorded = _check_numbers(kind, row, passages)
    recheck = replace(recheck, numbers=checked)
    if checked is None or misrecorded:
        note = f"The quote stands in the paper, but does not state: {', '.join(misrecorded)}."
        return replace(recheck, status="numbers_differ", holds=False, note=note)

    recorded = kind.recorded_numbers(row)
    still_missing = [name for name in checked.not_in_quote if name in recorded.not_in_quote]
    if still_missing and recheck.status in ("unchanged", "found_again"):
        note = f"{recheck.note} As recorded, it does NOT state: {', '.join(still_missing)}."
        recheck = replace(recheck, status="numbers_flagged", note=note)
    earlier_labels = flag_labels(kind.number_flags(row, recorded))
    gained = [label for label in flag_labels(kind.number_flags(row, checked)) if label not in earlier_labels]
    if gained:
        recheck = replace(
            recheck, note=f"{recheck.note} Its numbers are flagged since it was recorded: {', '.join(gained)}."
        )
    return recheck
