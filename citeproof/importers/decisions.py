"""Read the screening decisions in an export of Rayyan, Covidence or ASReview, or in a spreadsheet."""

import re
from collections.abc import Iterator, Mapping, Sequence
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
from citeproof.rules.written_votes import read_vote
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normal_title, title_key

UNNAMED = ""
"""Stands for the reviewer where a file does not say whose decision it holds."""

# Headings are given without case, spaces or punctuation.
_DECISION_HEADINGS = (
    *("decision", "screeningdecision", "finaldecision", "verdict", "vote", "label", "labelincluded", "finalincluded"),
    *("include", "included", "inclusion", "includeexclude", "includeyn", "includeyesno", "relevant", "eligible"),
)
_REASON_HEADINGS = ("reason", "reasons", "exclusionreason", "exclusionreasons", "reasonforexclusion")
_REVIEWER_HEADINGS = ("reviewer", "reviewername", "screener", "screenedby", "reviewedby", "decidedby", "rater")
_PLAIN_VOTES = ("include", "included", "exclude", "excluded")
_REASON_WORDS = ("reason", "reasons", "for", "exclusion")
_POSSESSIVE = re.compile(r"['’]s\b")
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
    own_reasons: dict[str, str] = field(default_factory=dict)
    """The reason for each of `votes` that has a column of reasons to itself."""
    reviewer: str = ""
    """Whose row it is, in a table that has a row for each vote."""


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
    body = [row for row in rows if row.filled() and row.cells != header]
    decision_columns = _decision_columns(header, body, column)
    reason_columns = _own_reason_columns(header, decision_columns)
    for row in body:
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
            found = replace(
                found,
                votes=votes,
                reason=reason,
                stage=by_key.get("stage", ""),
                own_reasons={heading: cells[index] for heading, index in reason_columns.items()},
                reviewer=_reviewer_of(by_key),
            )
        yield replace(found, paper_ref=_own_ref(by_key) or found.paper_ref)


def _decision_columns(header: Sequence[str], body: Sequence[Row], column: str) -> dict[str, int]:
    """Return the place of each column of decisions by its heading. One is known by that, or by what it holds."""
    places = []
    for index, heading in enumerate(header):
        if not title_key(heading) or (_is_for_reasons(heading) and title_key(heading) != title_key(column)):
            continue
        if title_key(heading) in _DECISION_HEADINGS or is_under_name(heading, column) or _holds_votes(body, index):
            places.append(index)
    columns = {header[index].strip(): index for index in places}
    if len(columns) < len(places):
        raise UserError("invalid_export", "Two columns of decisions have the same heading. Rename one.")
    return columns


def _holds_votes(body: Sequence[Row], index: int) -> bool:
    """Return whether a column has only votes. Yes and no alone may answer any question, and do not show that."""
    cells = {row.cells[index].strip() for row in body if index < len(row.cells)} - {""}
    return all(map(read_vote, cells)) and any(cell.lower() in _PLAIN_VOTES for cell in cells)


def is_under_name(heading: str, name: str) -> bool:
    """Return whether a heading is this name, alone or as in `Decision (Ana)`."""
    return title_key(name) in {title_key(heading), title_key(_name_in(heading))} - {""}


def _name_in(heading: str) -> str:
    """Return a heading's words without those for a decision or a reason, such as `ana` of `Ana's decision`."""
    words = normal_title(_POSSESSIVE.sub("", heading)).split()
    return " ".join(word for word in words if word not in (*_DECISION_HEADINGS, *_REASON_WORDS))


def _own_reason_columns(header: Sequence[str], decision_columns: Mapping[str, int]) -> dict[str, int]:
    """Return the column of reasons that belongs to each column of decisions. A single usual one is shared by all."""
    places = [index for index, heading in enumerate(header) if _is_for_reasons(heading)]
    if len(places) == 1 and title_key(header[places[0]]) in _REASON_HEADINGS:
        return {}
    own = {}
    for heading, index in decision_columns.items():
        name = _name_in(heading)
        named = [place for place in places if name and _name_in(header[place]) == name]
        if named:
            own[heading] = named[0]
        elif index + 1 in places:
            own[heading] = index + 1
    return own


def _is_for_reasons(heading: str) -> bool:
    return "reason" in title_key(heading)


def _reviewer_of(by_key: dict[str, str]) -> str:
    """Return the name in a column such as Reviewer, unless that column holds the reviewer's votes."""
    cell = _first_filled(by_key, _REVIEWER_HEADINGS)
    return "" if read_vote(cell) else cell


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
