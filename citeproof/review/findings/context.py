"""Find what a finding's row cannot tell by itself: its study, and whether it is edited, doubled or retracted."""

from collections import Counter
from collections.abc import Sequence

from citeproof.kinds.base import FindingKind, RowContext, Shown, Stored
from citeproof.library import Library
from citeproof.model.flags import Flagged
from citeproof.review.findings.paper_facts import paper_facts
from citeproof.store.review_file import Reader
from citeproof.store.rows import FindingRow


def row_contexts(
    reader: Reader, library: Library | None, kind: FindingKind[Stored, Shown], rows: Sequence[Stored]
) -> dict[int, RowContext]:
    """Return the context of each row, by its id. Rows that a merge has doubled must be given together."""
    papers = {row["paper_id"]: row["paper_ref"] for row in rows}
    facts = paper_facts(reader, library, papers)
    studies = {paper_id: _study(reader, paper_id) for paper_id in papers}
    rows_by_key = Counter(_key(row, kind.key_columns) for row in rows)
    contexts = {}
    for row in rows:
        paper = facts[row["paper_id"]]
        is_in_zotero = any(item.attachment_key == row["attachment_key"] for item in paper.items)
        contexts[row["id"]] = RowContext(
            study=studies[row["paper_id"]],
            is_edited=reader.is_edited(kind.table, row["id"]),
            is_doubled=rows_by_key[_key(row, kind.key_columns)] > 1,
            is_retracted=paper.is_retracted,
            is_retraction_lifted=is_in_zotero and not paper.is_retracted,
        )
    return contexts


def show_rows(
    reader: Reader, library: Library | None, kind: FindingKind[Stored, Shown], rows: Sequence[Stored]
) -> list[Shown]:
    """Return the rows as tools and exports give them, with all their flags."""
    contexts = row_contexts(reader, library, kind, rows)
    return [kind.show(row, contexts[row["id"]]) for row in rows]


def flag_rows(
    reader: Reader, library: Library | None, kind: FindingKind[Stored, Shown], rows: Sequence[Stored]
) -> dict[int, Flagged]:
    """Return all the flags of each row, by its id."""
    contexts = row_contexts(reader, library, kind, rows)
    return {row["id"]: kind.flags(row, contexts[row["id"]]) for row in rows}


def _study(reader: Reader, paper_id: int) -> str | None:
    names: list[str] = reader.column("select study from current_study_links where paper_id = ? order by id", paper_id)
    return names[-1] if names else None


def _key(row: FindingRow, key_columns: Sequence[str]) -> tuple[object, ...]:
    return row["paper_id"], *(row.get(column) for column in key_columns)
