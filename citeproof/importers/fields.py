"""One record, from the values that any format gives for it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from citeproof_shared.author_lists import split_authors
from citeproof_shared.errors import UserError
from citeproof_shared.folding import DOI_PREFIX, bare_doi

MAX_RECORDS = 500_000
MAX_RECORD_CHARACTERS = 10_000_000
"""No reader holds much more of a text than this at a time."""
FILLER = re.compile(
    r"""
      \W* (?: \d+ | record[ ]\#?\d+ (?:[ ]of[ ]\d+)? ) \W*       # `12.` or `Record #12 of 80`
    | ```\w*                                                    # a Markdown fence
    | (?: link[ ]to[ ] | provider: | content: | database: | tagformat: ) .*
    """,
    re.IGNORECASE | re.VERBOSE,
)
"""The lines that vendors put between records."""

_YEAR = re.compile(
    r"""
    (?<!\d) ( 1[5-9]\d\d | 2[01]\d\d )
    (?: [01]\d (?:[0-3]\d)? )?  # a month and a day, as in `20190301`
    (?!\d)
    """,
    re.VERBOSE,
)
_DOI = re.compile(rf"(?<![\d.]){DOI_PREFIX}(?:/|%2[fF])\S+")
_DOI_LINK = re.compile(r"doi[.-]org[\w.:-]*/(\S+)", re.IGNORECASE)
"""A link to doi.org, also by way of a library's proxy, such as `doi-org.proxy.example.edu/`."""
_OPENING_BRACKETS = {")": "(", "]": "[", ">": "<"}
# Such as `123`, `PMID: 123`, `123.0` or `123 [a remark]`.
_PMID = re.compile(
    r"""
    (?: (?:pmid|pubmed|medline|nlm) \W{0,3} )?
    0* ( [1-9]\d{0,8} )
    (?: [.,]0+ )?
    (?: [ ]\[.* )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PMID_LINK = re.compile(
    r"""
    (?: pubmed\.ncbi\.nlm\.nih\.gov/
      | nih\.gov/pubmed/ (?:\?term=)?
      | [?&]D=(?:med|prem)\w* & \S*? AN=  # Ovid's link to MEDLINE, such as `&D=medl&NEWS=N&AN=123`
    )
    (\d{1,9}) \b
    """,
    re.VERBOSE,
)
_PMID_NOTE = re.compile(
    r"""
    (?: (?:Publisher|Place|Number|Citation[ ]Key|_eprint): [ ] .{0,300}? [ ] )?
    PMID: [ ]? (\d{1,9}) \b
    """,
    re.VERBOSE,
)
"""A PMID at a note's start, or among Zotero's lines of `Name: value`. Elsewhere it may be that of a comment."""
_DASH = re.compile("[-–]")
_DASH_WITH_SPACES = re.compile(" ?(?:--|[-–]) ?")
_BLANK_VALUES = frozenset(["", "n/a", "null", "nan", "#n/a", "[no abstract available]", "[no author name available]"])
_RIS_TYPES = {
    "chap": "CHAP",
    "section": "CHAP",
    "incoll": "CHAP",
    "inbook": "CHAP",
    "conf": "CONF",
    "proceed": "CONF",
    "cpaper": "CONF",
    "book": "BOOK",
    "thes": "THES",
    "dissert": "THES",
    "rprt": "RPRT",
    "techreport": "RPRT",
}
"""By a part of any format's name for the type. The first that fits decides, so `book section` is a chapter."""


class Entry(NamedTuple):
    """One record as a reader found it, with the line on which it starts."""

    line: int
    values: Mapping[str, Sequence[str]]
    """By our name for the field: the authors in order, and for the rest the candidates, likeliest first."""
    may_be_cut: bool = False
    columns: Mapping[str, bool] = {}
    """The file's own name for each of the record's columns, tags or elements, and whether it is used."""
    doubts: Sequence[str] = ()
    """What the user should check. Each is worded to follow a count, as in `3 record(s) have no title`."""


@dataclass(frozen=True, slots=True)
class Reference:
    """One record with a single clean value for each field."""

    line: int
    title: str
    authors: list[str]
    year: int | None
    journal: str
    volume: str
    issue: str
    pages: str
    doi: str
    pmid: str
    abstract: str
    keywords: list[str]
    url: str
    ris_type: str
    accession: str
    """What its database calls it."""


def unreadable(line: int, what: str, remedy: str = "Correct it there, or export it again") -> UserError:
    """Return the error that refuses a file for what stands on this line."""
    return UserError("invalid_export", f"Line {line}: {what}. {remedy}.")


def another_format(line: int, name: str) -> UserError:
    """Return the error that refuses a file in which a second format begins, as when files were joined."""
    return unreadable(line, f"another format ({name}) begins", "Import it apart")


def too_many() -> UserError:
    """Return the error that refuses a file with too many records."""
    return UserError("import_too_large", f"One import takes at most {MAX_RECORDS:,} records. Import it in parts.")


def too_long(line: int) -> UserError:
    """Return the error that refuses a file for a record, or a line, that does not end."""
    return unreadable(line, f"no record ends within {MAX_RECORD_CHARACTERS:,} characters from here")


def line_at(text: str, offset: int) -> int:
    """Return the number, from 1, of the line on which this offset lies."""
    return text.count("\n", 0, offset) + 1


def taken(given: Mapping[str, Sequence[str]], fields: Mapping[str, str]) -> dict[str, list[str]]:
    """Return a record's values by our names for the fields.

    `fields` has a format's own names for each of ours, in order of preference and with spaces between them.
    """
    values = {}
    for our_name, their_names in fields.items():
        candidates: list[str] = []
        for name in their_names.split():
            candidates += given.get(name, ())
        values[our_name] = candidates
    return values


def names_in(fields: Mapping[str, str], others: str = "") -> frozenset[str]:
    """Return all of a format's own names in a table for `taken`, and these others."""
    return frozenset(" ".join([*fields.values(), others]).split())


def author_lines(text: str) -> list[str]:
    """Return the lines of a text that has an author on each. A list with semicolons stays whole."""
    return [text] if ";" in text else text.split("\n")


def reference(entry: Entry) -> Reference:
    """Choose and clean a value for each field. Refuse a record that has too little to tell which paper it is."""
    values = _without_blanks(entry.values)
    first = {name: candidates[0] for name, candidates in values.items()}
    links = values.get("url", [])
    authors = values.get("authors", [])
    record = Reference(
        line=entry.line,
        title=first.get("title", ""),
        authors=split_authors([authors[0].replace("|", ";")]) if len(authors) == 1 else authors,
        year=_year(values.get("year", [])),
        journal=first.get("journal", ""),
        volume=first.get("volume", ""),
        issue=first.get("issue", ""),
        pages=_pages(first),
        doi=_doi(values.get("doi", []), links),
        pmid=_pmid(values.get("pmid", []), links, values.get("note", [])),
        abstract=first.get("abstract", ""),
        keywords=_keywords(values.get("keywords", [])),
        url=first.get("url", "").partition(" ")[0],
        ris_type=_ris_type(first.get("type", "")),
        accession=first.get("accession", ""),
    )
    has_citation = record.authors and (record.year or record.journal)
    if not (record.title or record.doi or record.pmid or record.abstract or has_citation):
        raise unreadable(entry.line, "the record has no title, DOI, PMID or abstract", "Complete it, or delete it")
    return record


def _without_blanks(given: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Return the values with single spaces, and without those that say nothing. No field is left with an empty list."""
    values: dict[str, list[str]] = {}
    for name, candidates in given.items():
        for candidate in candidates:
            text = " ".join(candidate.split())
            if text.lower() not in _BLANK_VALUES:
                values.setdefault(name, []).append(text)
    return values


def _year(candidates: list[str]) -> int | None:
    for candidate in candidates:
        if found := _YEAR.search(candidate):
            return int(found[1])
    return None


def _pages(fields: Mapping[str, str]) -> str:
    """Return the range of pages with a plain hyphen, or else the article's number."""
    pages = fields.get("pages", "")
    last_page = fields.get("last_page", "")
    if not pages:
        pages = fields.get("article_number", "")
    elif last_page not in ("", "+") and not _DASH.search(pages):
        pages = f"{pages}-{last_page}"
    return _DASH_WITH_SPACES.sub("-", pages)


def _doi(candidates: list[str], links: list[str]) -> str:
    """Return the first DOI in the DOI field, or else in a link to doi.org."""
    for candidate in candidates:
        if doi := _doi_in(candidate):
            return doi
    for link in links:
        found = _DOI_LINK.search(unquote(link))
        doi = _doi_in(found[1]) if found else ""
        if doi:
            return doi
    return ""


def _doi_in(text: str) -> str:
    """Return the text's DOI in lower case, without whatever stands before or after it. It is empty if there is none."""
    found = _DOI.search(text.replace("\\_", "_"))
    if not found:
        return ""
    doi = bare_doi(found[0].removesuffix("[doi]").rstrip("\"'/"))
    if not doi:
        return ""
    # A DOI may end in a bracket, but only in one that it has opened.
    last = doi[-1]
    if last in _OPENING_BRACKETS and doi.count(last) > doi.count(_OPENING_BRACKETS[last]):
        doi = doi[:-1]
    return doi.lower()


def _pmid(candidates: list[str], links: list[str], notes: list[str]) -> str:
    """Return the first PMID in the PMID field, or else in a link, or else in a note."""
    for candidate in candidates:
        if found := _PMID.fullmatch(candidate) or _PMID_LINK.search(candidate):
            return found[1]
    for link in links:
        if found := _PMID_LINK.search(link):
            return found[1]
    for note in notes:
        # A note that starts with a number may be `123 [a link to PubMed]`.
        found = _PMID_LINK.search(note) if note[0].isdigit() else _PMID_NOTE.match(note)
        if found:
            return found[1]
    return ""


def _keywords(values: list[str]) -> list[str]:
    """Return the single keywords. One value may list several, with semicolons between them."""
    keywords = map(str.strip, re.split("[;；]", ";".join(values)))
    return [keyword for keyword in keywords if keyword]


def _ris_type(type_name: str) -> str:
    lowered = type_name.lower()
    for part_of_name, ris_type in _RIS_TYPES.items():
        if part_of_name in lowered:
            return ris_type
    return "JOUR"
