"""Tabulate the characteristics of the studies."""

from citeproof.formats.labels import study_names
from citeproof.formats.study_table import render, study_lines
from citeproof.kinds.characteristics import CHARACTERISTICS
from citeproof.library import Library
from citeproof.model.exports import StudyLine, StudyTable
from citeproof.model.findings import TableFormat
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.labels import paper_labels
from citeproof.review.results import paging
from citeproof.review.studies import Studies
from citeproof.store.review_file import Reader


def study_table(reader: Reader, library: Library, table_format: TableFormat, limit: int, offset: int) -> StudyTable:
    """Tabulate one page of the studies. Every page has the columns of the whole table."""
    lines = labelled_lines(reader, library, None)
    shown = lines[offset:][:limit]
    rows = [row for line in lines for rows_of_field in line["fields"].values() for row in rows_of_field]
    return {
        "ok": True,
        "format": table_format,
        "row_count": len(shown),
        "total": len(lines),
        "table": render(shown, table_format),
        "values_needing_checking": sum(row["needs_checking"] for row in rows),
        **paging(offset, len(shown), len(lines)),
    }


def labelled_lines(reader: Reader, library: Library, reviewer: str | None) -> list[StudyLine]:
    """Return a line for each study that is included or has a characteristic, under a name such as `Gnome 2021`."""
    studies = Studies(reader, reviewer)
    stored = CHARACTERISTICS.stored(reader)
    rows = RowContexts(reader, library).show(CHARACTERISTICS, stored)
    without_rows = studies.lacking({row["paper_id"] for row in stored})
    return study_lines(rows, without_rows, study_names(paper_labels(reader, library, studies)))
