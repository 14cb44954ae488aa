"""How the cells of a row, or any values that are labelled like columns, become an entry."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from citeproof.importers.fields import Entry, author_lines
from citeproof.importers.headings import Layout, layout_of
from citeproof.importers.tagged import Values, is_from_medline

_NUMERIC_FIELDS = ("pmid", "year", "volume", "issue", "pages", "last_page", "article_number")
_FIELDS_WITH_THOUSANDS = ("pmid", "year")
"""In pages, `101,103` is two numbers."""
_DECIMAL_ZEROS = re.compile(r"[.,]0{1,2}$")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:[ ,.'’]\d{3})+")
_FORMULA_GUARD = re.compile(r"""^(?:'(?=[=+@-])|="(.*)"$)""")
"""What keeps a spreadsheet from reading a cell as a formula or a number: `'=A` or `="0123"`."""
# PubMed's citation, such as `2020 Feb;12(3):45-67.`
_CITATION = re.compile(
    r"""
    \d{4} [^;.]* ;
    ( [^(:.]* )                # the volume
    (?: \( ([^)]*) \) )?       # the issue
    (?: : ([^. ]+) )?          # the pages
    """,
    re.VERBOSE,
)
_BETWEEN_GLUED_NAMES = re.compile(
    r"""
      (?<=[^\W\dA-Z]{2}) (?<!\bMac) (?=[A-Z]\S*[ ])                  # Jane McKay|Bo Li
    | (?<=[ ][A-Z][a-z]) (?<![ ](?:Mc|De|Di|La|Le)) (?=[A-Z]\S*[ ])  # Bo Li|José Smith
    """,
    re.VERBOSE,
)
_FIELDS_TAKEN_FOR_DATES = ("volume", "issue", "pages")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:]+)?")
"""What Excel makes of `3-4`. It cannot be told whether the day or the month came first."""
_TURNED_INTO_DATE = "volume(s), issue(s) or page range(s) were turned into dates by a spreadsheet, and were left out"
_TRIAL_DESCRIPTION = {"condition": "Condition", "intervention": "Intervention", "outcome": "Primary outcome"}
"""The fields that stand in for a registered trial's abstract, each with its label there."""
_HINTS = ("note", "database", "database_id", "citation", "springer", "trial", *_TRIAL_DESCRIPTION)
"""The fields that a record lacks. Their columns count as used only in a row where they give it something."""


def filled_cells(row: Sequence[str], positions: Sequence[int]) -> list[str]:
    """Return the row's cells at these positions, except those that are blank or past its end."""
    return [row[i] for i in positions if i < len(row) and row[i].strip()]


def labelled_entry(line: int, labelled: Mapping[str, Sequence[str]]) -> Entry:
    """Return the entry for values that each have a heading as their label. A label may have several."""
    cells = ["; ".join(values) for values in labelled.values()]
    return row_as_entry(line, cells, layout_of(tuple(labelled)))


def row_as_entry(line: int, row: Sequence[str], layout: Layout) -> Entry:
    """Return a row's values by our names for the fields, without the formatting that a spreadsheet adds."""
    values: Values = {}
    for field, positions in layout.columns.items():
        values[field] = [_FORMULA_GUARD.sub(r"\1", cell) for cell in filled_cells(row, positions)]
    if values["authors"]:
        values["authors"] = author_lines(values["authors"][0])
    if layout.columns["springer"] and len(values["authors"]) == 1:  # SpringerLink puts nothing between the names.
        values["authors"] = _BETWEEN_GLUED_NAMES.split(values["authors"][0])
    values["keywords"] = [keywords.replace("|", ";") for keywords in values["keywords"]]
    for field in _NUMERIC_FIELDS:
        may_have_thousands = field in _FIELDS_WITH_THOUSANDS
        values[field] = [_whole_number(cell, may_have_thousands=may_have_thousands) for cell in values[field]]
    doubts = [_TURNED_INTO_DATE] if _drop_dates(values) else []
    used_hints = _apply_hints(values)
    return Entry(line, values, columns=_columns_used(row, layout, used_hints), doubts=doubts)


def _drop_dates(values: Values) -> bool:
    """Remove the numbers that a spreadsheet has turned into dates, and return whether there were any."""
    has_dropped = False
    for field in _FIELDS_TAKEN_FOR_DATES:
        if any(map(_DATE.fullmatch, values[field])):
            values[field] = []
            has_dropped = True
    return has_dropped


def _apply_hints(values: Values) -> list[str]:
    """Complete the values from the columns that are no field of a record, and return those that gave something."""
    used = []
    if values["database_id"] and (values["database"] == ["MED"] or is_from_medline(values["database"])):
        values["pmid"] += [_whole_number(cell, may_have_thousands=True) for cell in values["database_id"]]
        used += ["database", "database_id"]
    if any("PMID" in note for note in values["note"]):
        used.append("note")
    if citation := _CITATION.search("".join(values["citation"])):
        volume, issue, pages = citation.groups("")
        values["volume"].append(volume)
        values["issue"].append(issue)
        values["pages"].append(pages)
        used.append("citation")
    if values["trial"] and not values["abstract"]:
        described = [field for field in _TRIAL_DESCRIPTION if values[field]]
        parts = [f"{_TRIAL_DESCRIPTION[field]}: {values[field][0]}" for field in described]
        values["abstract"] = [" ".join(parts).replace("<br>", " ")]
        used += described
    return used


def _columns_used(row: Sequence[str], layout: Layout, used_hints: list[str]) -> dict[str, bool]:
    """Say of each heading whether it is used. A field takes its first filled column, or else its likeliest."""
    is_used = dict.fromkeys(layout.headings, False)
    for position in range(layout.width, len(row)):
        if row[position].strip():
            is_used[f"column {position + 1}"] = False
    for field, positions in layout.columns.items():
        if not positions or (field in _HINTS and field not in used_hints):
            continue
        filled = [i for i in positions if i < len(row) and row[i].strip()]
        taken = filled if field == "keywords" else filled[:1]
        for position in taken or positions[:1]:
            is_used[layout.headings[position]] = True
    return is_used


def _whole_number(cell: str, *, may_have_thousands: bool) -> str:
    """Return the digits of a number that a spreadsheet has formatted, such as `2 020,00`. Any other cell stays."""
    normalized = unicodedata.normalize("NFKC", cell).strip()
    number = _DECIMAL_ZEROS.sub("", normalized)
    if may_have_thousands and _GROUPED_NUMBER.fullmatch(number):
        return re.sub(r"\D", "", number)
    return number if number.isdigit() else cell
