"""Read the screening decisions in an export of Rayyan, Covidence or ASReview, or in a spreadsheet."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from citeproof.importers import spreadsheet, workbook
from citeproof.importers.archive import is_archive
from citeproof.importers.decoding import Text, check_encoding, encoded
from citeproof.importers.fields import MAX_RECORDS, Entry, reference, unreadable
from citeproof.importers.headings import layout_of
from citeproof.importers.recognition import read_entries
from citeproof.importers.spreadsheet_columns import row_as_entry
from citeproof.importers.table import Row
from citeproof_shared.errors import UserError
from citeproof_shared.folding import title_key

UNNAMED = ""
"""Stands for the reviewer where a file does not say whose decision it holds."""

# Headings are given without case, spaces or punctuation.
_DECISION_HEADINGS = (
    *("decision", "screeningdecision", "finaldecision", "verdict", "vote", "label", "labelincluded", "finalincluded"),
    *("include", "included", "inclusion", "includeexclude", "includeyn", "includeyesno", "relevant", "eligible"),
)
_REASON_HEADINGS = ("reason", "reasons", "exclusionreason", "exclusionreasons", "reasonforexclusion")
_REF_HEADINGS = ("paperref", "id", "recordid", "record")
_ASREVIEW_LABEL = "asreviewlabel"

# As in `RAYYAN-INCLUSION: {"Ana"=>"Included", "Bo"=>"Maybe"} | RAYYAN-EXCLUSION-REASONS: wrong population`.
_RAYYAN_VOTES = re.compile(r"RAYYAN-INCLUSION:\s*\{([^}]*)\}")
_RAYYAN_VOTE = re.compile(r'"([^"]*)"\s*=>\s*"?(\w*)')
_REASON_IN_NOTE = re.compile(
    r"""
      RAYYAN-EXCLUSION-REASONS: ( [^|]*? ) (?: \| | RAYYAN- | USER-NOTES: | $ )
    | Exclusion[ ]reason: ( [^;]* )        # Covidence
    """,
    re.VERBOSE,
)
_ASREVIEW_NOTE = re.compile(r"\bASReview_(relevant|irrelevant|not_seen)\b")
_OWN_NOTE = re.compile(r"\bCiteProof (\S+): ")
"""Our own RIS names each paper so."""


@dataclass(frozen=True)
class DecisionRow:
    """One record of the file, with what the file says was decided on it."""

    line: int
    title: str = ""
    year: int | None = None
    doi: str = ""
    pmid: str = ""
    paper_ref: str = ""
    votes: dict[str, str] = field(default_factory=dict)
    """Each decision as it is written, by the name of its reviewer or the heading of its column."""
    reason: str = ""
    stage: str = ""


def read_decisions(data: bytes, column: str, encoding: str | None = None) -> list[DecisionRow]:
    """Read a file's records with their decisions. In a table, the heading `column` stands over decisions too."""
    if encoding:
        check_encoding(encoding)
    if is_archive(data):
        return _read_workbook(data, column)
    text = encoded(data, encoding)
    if entries := _entries_unless_table(text):
        return [_from_entry(entry) for entry in entries]
    rows = spreadsheet.rows_from_header(text, _find_header, MAX_RECORDS)
    if rows is None:
        raise _no_header()
    return list(_read_table(rows, column, is_grid=False))


def _entries_unless_table(text: Text) -> Iterator[Entry] | None:
    # A table of decisions needs no Title column, and without one it is no search export.
    with suppress(UserError):
        format_name, entries = read_entries(text, [], MAX_RECORDS)
        if format_name != "csv":
            return entries
    return None


def _read_workbook(data: bytes, column: str) -> list[DecisionRow]:
    tables = workbook.tables(data, _find_header)
    if not tables:
        raise _no_header()
    sheets = {name: list(_read_table(rows, column, is_grid=True)) for name, rows in tables.items()}
    decided = [name for name, rows in sheets.items() if any(row.votes for row in rows)] or list(sheets)
    if len(decided) > 1:
        raise UserError("invalid_export", f"Several sheets may hold the decisions: {', '.join(decided)}. Keep one.")
    return sheets[decided[0]]


def _no_header() -> UserError:
    return UserError(
        "invalid_export", "It is not RIS, and no table with a column Title, DOI, PMID or Paper Ref. Export it as CSV."
    )


def _find_header(rows: list[Row]) -> Row | None:
    """Return the first row that has a heading by which papers are known, and preferably another cell too."""
    candidates = [row for row in rows if _names_papers(row.cells)]
    return next((row for row in candidates if len(row.filled()) > 1), candidates[0] if candidates else None)


def _names_papers(cells: Sequence[str]) -> bool:
    columns = layout_of(tuple(cells)).columns
    return any(columns[name] for name in ("title", "doi", "pmid")) or "paperref" in map(title_key, cells)


def _read_table(rows: Iterator[Row], column: str, *, is_grid: bool) -> Iterator[DecisionRow]:
    header = next(rows).cells
    layout = layout_of(tuple(header))
    keys = [title_key(heading) for heading in header]
    wanted = {*_DECISION_HEADINGS, title_key(column)} - {""}
    decision_columns = {heading.strip(): index for index, heading in enumerate(header) if keys[index] in wanted}
    if len(decision_columns) < sum(key in wanted for key in keys):
        raise UserError("invalid_export", "Two columns of decisions have the same heading. Rename one.")
    for row in rows:
        if not row.filled() or row.cells == header:
            continue
        if not is_grid and any(map(str.strip, row.cells[len(header) :])):
            raise unreadable(row.line, "the row has more cells than the header. A quotation mark may be missing")
        cells = [cell.strip() for cell in row.cells] + [""] * len(header)
        by_key = dict(zip(keys, cells, strict=False))
        found = _from_entry(row_as_entry(row.line, row.cells, layout))
        if _ASREVIEW_LABEL in by_key:
            # Any other column of labels is from before the records went into ASReview.
            votes = {by_key.get("asreviewusername", UNNAMED): by_key[_ASREVIEW_LABEL]}
            found = replace(found, votes=votes if by_key[_ASREVIEW_LABEL] else {})
        elif not found.votes and decision_columns:
            votes = {heading: cells[index] for heading, index in decision_columns.items()}
            reason = _first_filled(by_key, _REASON_HEADINGS) or found.reason
            found = replace(found, votes=votes, reason=reason, stage=by_key.get("stage", ""))
        yield replace(found, paper_ref=_own_ref(by_key) or found.paper_ref)


def _first_filled(by_key: dict[str, str], keys: Sequence[str]) -> str:
    return next((by_key[key] for key in keys if by_key.get(key)), "")


def _own_ref(by_key: dict[str, str]) -> str:
    """Return the row's paper_ref. A bare number in a column of ids is another program's, and is never taken."""
    cells = [by_key.get(key, "") for key in _REF_HEADINGS]
    return by_key.get("paperref") or next((cell for cell in cells if cell.lower().startswith("record:")), "")


def _from_entry(entry: Entry) -> DecisionRow:
    """Return the record's names, and the decisions that stand in its notes."""
    notes = " | ".join(" ".join(note.split()) for note in entry.values.get("note", ()))
    reason = _REASON_IN_NOTE.search(notes)
    own_ref = _OWN_NOTE.search(notes)
    row = DecisionRow(
        entry.line,
        paper_ref=own_ref[1] if own_ref else "",
        votes=_votes_in(notes),
        reason="".join(reason.groups("")).strip() if reason else "",
    )
    with suppress(UserError):  # A row that names no paper is listed as unmatched.
        record = reference(entry)
        row = replace(row, title=record.title, year=record.year, doi=record.doi, pmid=record.pmid)
    return row


def _votes_in(notes: str) -> dict[str, str]:
    """Return the decisions in a record's notes. One that has been through both programs has the votes of both."""
    rayyan = _RAYYAN_VOTES.findall(notes)
    votes = dict(_RAYYAN_VOTE.findall(rayyan[-1])) if rayyan else {}
    if label := _ASREVIEW_NOTE.search(notes):
        votes["ASReview"] = label[1]
    return votes
