"""Find what a finding's row cannot tell by itself: its study, and whether it is edited, doubled or retracted."""

from collections import Counter
from collections.abc import Mapping, Sequence

from citeproof.kinds.base import FindingKind, RowContext, Shown, Stored
from citeproof.library import Library
from citeproof.model.flags import Flagged
from citeproof.review.findings.paper_facts import PaperFacts, paper_facts
from citeproof.review.studies import study_names
from citeproof.store.review_file import Reader
from citeproof.store.rows import FindingRow


class RowContexts:
    """Finds the contexts of rows in one state of a review, and looks each paper up only once.

    Rows that a merge has doubled must be given together. Without a library, only the review's own record counts.
    """

    def __init__(self, reader: Reader, library: Library | None = None) -> None:
        self._reader = reader
        self._library = library
        self._studies = study_names(reader)
        self._facts: dict[int, PaperFacts] = {}

    def papers(self, papers: Mapping[int, str]) -> dict[int, PaperFacts]:
        """Return what is known about these papers, which are given and returned by id."""
        unknown = {paper_id: ref for paper_id, ref in papers.items() if paper_id not in self._facts}
        self._facts |= paper_facts(self._reader, self._library, unknown)
        return {paper_id: self._facts[paper_id] for paper_id in papers}

    def of(self, kind: FindingKind[Stored, Shown], rows: Sequence[Stored]) -> dict[int, RowContext]:
        """Return the context of each row, by its id."""
        facts = self.papers({row["paper_id"]: row["paper_ref"] for row in rows})
        rows_by_key = Counter(_key(row, kind.key_columns) for row in rows)
        contexts = {}
        for row in rows:
            paper = facts[row["paper_id"]]
            is_in_zotero = any(item.attachment_key == row["attachment_key"] for item in paper.items)
            contexts[row["id"]] = RowContext(
                study=self._studies.get(row["paper_id"]),
                is_edited=self._reader.is_edited(kind.table, row["id"]),
                is_doubled=rows_by_key[_key(row, kind.key_columns)] > 1,
                is_retracted=paper.is_retracted,
                is_retraction_lifted=is_in_zotero and not paper.is_retracted,
            )
        return contexts

    def show(self, kind: FindingKind[Stored, Shown], rows: Sequence[Stored]) -> list[Shown]:
        """Return the rows as tools and exports give them, with all their flags."""
        contexts = self.of(kind, rows)
        return [kind.show(row, contexts[row["id"]]) for row in rows]

    def flags(self, kind: FindingKind[Stored, Shown], rows: Sequence[Stored]) -> dict[int, Flagged]:
        """Return all the flags of each row, by its id."""
        contexts = self.of(kind, rows)
        return {row["id"]: kind.flags(row, contexts[row["id"]]) for row in rows}


def _key(row: FindingRow, key_columns: Sequence[str]) -> tuple[object, ...]:
    return row["paper_id"], *(row.get(column) for column in key_columns)
