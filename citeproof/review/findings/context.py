"""Find what a finding's row cannot tell by itself, such as its study or that its paper is retracted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from citeproof.kinds.base import NO_CONTEXT, FindingKind, RowContext, Shown, Stored
from citeproof.kinds.stored_proof import proof_flags
from citeproof.library import Library
from citeproof.model.flags import Flagged, flag_codes
from citeproof.review.findings.paper_facts import PaperFacts, paper_facts
from citeproof.review.findings.recheck import Recheck, is_proved_in_library, recheck_rows
from citeproof.review.findings.sign_offs import SignOffs
from citeproof.review.studies import study_names
from citeproof.store.review_file import Reader
from citeproof.store.rows import FindingRow


class RowContexts:
    """Finds the contexts of rows in one state of a review, and looks each paper up only once.

    Rows that a merge has doubled must be given together. Without a library, only the review's own record counts.
    With `signed_by`, the rows are as if nobody else had signed them off.
    """

    def __init__(self, reader: Reader, library: Library | None = None, signed_by: str | None = None) -> None:
        self._signed_by = signed_by
        self._reader = reader
        self.library = library
        self._studies = study_names(reader)
        self._facts: dict[int, PaperFacts] = {}
        self._reread: dict[tuple[str, int], RowContext] = {}
        """What the present text says of each row that was looked at, by its kind and id."""

    def papers(self, papers: Mapping[int, str]) -> dict[int, PaperFacts]:
        """Return what is known about these papers, which are given and returned by id."""
        unknown = {paper_id: ref for paper_id, ref in papers.items() if paper_id not in self._facts}
        self._facts |= paper_facts(self._reader, self.library, unknown)
        return {paper_id: self._facts[paper_id] for paper_id in papers}

    def of(self, kind: FindingKind[Stored, Shown], rows: Sequence[Stored]) -> dict[int, RowContext]:
        """Return the context of each row, by its id."""
        facts = self.papers({row["paper_id"]: row["paper_ref"] for row in rows})
        rows_by_key = Counter(_key(row, kind.key_columns) for row in rows)
        self._look_at_present_texts(kind, rows)
        contradicted = kind.sibling_flags(self._reader, rows)
        sign_offs = SignOffs(self._reader, kind, self._signed_by)
        contexts = {}
        for row in rows:
            paper = facts[row["paper_id"]]
            is_in_zotero = any(item.attachment_key == row["attachment_key"] for item in paper.items)
            context = replace(
                self._reread[kind.name, row["id"]],
                study=self._studies.get(row["paper_id"]),
                is_edited=self._reader.is_edited(kind.table, row["id"]),
                is_doubled=rows_by_key[_key(row, kind.key_columns)] > 1,
                is_retracted=paper.is_retracted,
                is_retraction_lifted=is_in_zotero and not paper.is_retracted,
                sibling_flags=(contradicted[row["id"]],) if row["id"] in contradicted else (),
            )
            contexts[row["id"]] = sign_offs.added_to(context, row)
        return contexts

    def _look_at_present_texts(self, kind: FindingKind[Stored, Shown], rows: Sequence[Stored]) -> None:
        """Look again for the quotes whose stored proof may be out of date, although their PDF is the same."""
        unseen = [row for row in rows if (kind.name, row["id"]) not in self._reread]
        for row in unseen:
            self._reread[kind.name, row["id"]] = NO_CONTEXT
        if self.library is None:
            return
        outdated = _outdated_rows(self.library, unseen)
        if not outdated:
            return
        for paper in recheck_rows(self._reader, self.library, None, [(kind, outdated)]):
            for checked in paper:
                self._reread[kind.name, checked.row["id"]] = checked.recheck.added_to(NO_CONTEXT)

    def add_recheck(self, kind_name: str, row_id: int, recheck: Recheck) -> None:
        """Give a row, from now on, the flags that a new look for its quote has found."""
        self._reread[kind_name, row_id] = recheck.added_to(self._reread.get((kind_name, row_id), NO_CONTEXT))

    def show(self, kind: FindingKind[Stored, Shown], rows: Sequence[Stored]) -> list[Shown]:
        """Return the rows as tools and exports give them, with all their flags."""
        contexts = self.of(kind, rows)
        return [kind.show(row, contexts[row["id"]]) for row in rows]

    def flags(self, kind: FindingKind[Stored, Shown], rows: Sequence[Stored]) -> dict[int, Flagged]:
        """Return all the flags of each row, by its id."""
        contexts = self.of(kind, rows)
        return {row["id"]: kind.flags(row, contexts[row["id"]]) for row in rows}


def _outdated_rows(library: Library, rows: Sequence[FindingRow]) -> list[FindingRow]:
    proved = [row for row in rows if is_proved_in_library(row)]
    if not proved:
        return []
    texts = library.present_texts({(row["attachment_key"] or "", row["pdf_sha256"] or "") for row in proved})
    return [row for row in proved if _may_be_outdated(row, texts.get(row["pdf_sha256"] or ""))]


def _may_be_outdated(row: FindingRow, present_sha256: str | None) -> bool:
    """Return whether the row's PDF has another text now, or may have its reference list in another place.

    A row of format 4 or earlier was checked by milder rules.
    """
    if present_sha256 is None:
        return False
    if row["quote_flags"] is None:
        return True
    return present_sha256 != row["source_sha256"] or "reference_list" in flag_codes(proof_flags(row))


def _key(row: FindingRow, key_columns: Sequence[str]) -> tuple[object, ...]:
    return row["paper_id"], *(row.get(column) for column in key_columns)
