"""Which column of a table holds which field, and how a row's cells become an entry."""

import re
import unicodedata
from collections import defaultdict
from itertools import chain

from citeproof.importers.fields import Entry
from citeproof.importers.tagged import WOS_FIELDS, is_from_medline
from citeproof_shared.folding import title_key

Columns = dict[str, list[int]]
"""For each of our fields, the positions of the columns that may hold it, likeliest first."""

# Each field's headings as `title_key` writes them, in order of preference.
# The two-letter tags of Web of Science, Ovid and RIS follow them.
_HEADINGS = {
    "title": "title articletitle documenttitle itemtitle primarytitle papertitle studytitle publictitle "
    "scientifictitle brieftitle officialtitle titles titel titre titulo originaltitle t1",
    "authors": "authors authornames author authorfullnames authorname authorlist contributors creators creator "
    "firstauthor autoren autor auteurs autores af au a1",
    "year": "year publicationyear publishedyear pubyear yearpublished yearofpublication jahr annee ano publicationdate "
    "pubdate datepublished dateofpublication date coverdate firstposted dateregistration yr y1",
    "journal": "journal sourcetitle publicationtitle journalbook journaltitle journalname secondarytitle pubtitle "
    "publication periodical venue zeitschrift revue revista source jn jf t2",
    "volume": "volume journalvolume vol vo",
    "issue": "issue journalissue issuenumber ip",
    "pages": "pages pagination pagestart startpage firstpage",
    "last_page": "pageend endpage lastpage",
    "article_number": "artno articlenumber",
    "doi": "doi itemdoi digitalobjectidentifier doilink doiurl do",
    "pmid": "pmid pubmedid medlinepmid pubmed",
    "abstract": "abstract abstractnote abstracts briefsummary summary zusammenfassung resume resumen resumo n2",
    "keywords": "keywords authorkeywords manualtags",
    "url": "url link documenturl studyurl fulltextlink plink webaddress",
    "type": "itemtype documenttype referencetype publicationtype",
    "accession": "accessionnumber eid pui centralid utuniquewosid nctnumber trialid key",
    "citation": "citation",
    "note": "extra notes",
    "database": "shortdbname source",
    "database_id": "externalid an",
    "springer": "bookseriestitle",
}
_HEADINGS_BY_FIELD = {
    field: headings.split() + WOS_FIELDS.get(field, "").lower().split() for field, headings in _HEADINGS.items()
}
_KNOWN_HEADINGS = set(chain.from_iterable(_HEADINGS_BY_FIELD.values()))
_MAX_HEADING_CHARACTERS = 59
_LIKE_TITLE_HEADING = re.compile(r"tit|^ti$", re.IGNORECASE | re.MULTILINE)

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


def known_headings(cells: list[str]) -> set[str]:
    """Return the known headings among the cells, or none unless a title's is one of them."""
    headings = {title_key(cell) for cell in cells if len(cell) <= _MAX_HEADING_CHARACTERS}
    if headings.isdisjoint(_HEADINGS_BY_FIELD["title"]):
        return set()
    return headings & _KNOWN_HEADINGS


def is_header(row: list[str]) -> bool:
    """Return whether the row has a title's heading and another. A quick search first rules out most rows."""
    short_cells = [cell for cell in row if len(cell) <= _MAX_HEADING_CHARACTERS]
    if not _LIKE_TITLE_HEADING.search("\n".join(short_cells)):
        return False
    return len(known_headings(row)) > 1


def find_columns(heading_keys: list[str]) -> Columns:
    """Return the columns of each field, given a header row as `title_key` writes it."""
    positions = defaultdict(list)
    for position, key in enumerate(heading_keys):
        positions[key].append(position)
    columns: Columns = {}
    for field, headings in _HEADINGS_BY_FIELD.items():
        columns[field] = []
        for heading in headings:
            columns[field] += positions.get(heading, ())
    return columns


def filled_cells(row: list[str], positions: list[int]) -> list[str]:
    """Return the row's cells at these positions, except those that are blank or past its end."""
    return [row[i] for i in positions if i < len(row) and row[i].strip()]


def row_as_entry(line: int, row: list[str], columns: Columns) -> Entry:
    """Return a row's values by our names for the fields, without the formatting that a spreadsheet adds."""
    values: dict[str, list[str]] = {}
    for field, positions in columns.items():
        values[field] = [_FORMULA_GUARD.sub(r"\1", cell) for cell in filled_cells(row, positions)]
    if values["authors"]:
        values["authors"] = _split_authors(values["authors"][0], is_from_springer=bool(columns["springer"]))
    if values["database"] == ["MED"] or is_from_medline(values["database"]):
        values["pmid"] += values["database_id"]
    for field in _NUMERIC_FIELDS:
        may_have_thousands = field in _FIELDS_WITH_THOUSANDS
        values[field] = [_whole_number(cell, may_have_thousands=may_have_thousands) for cell in values[field]]
    if citation := _CITATION.search("".join(values["citation"])):
        volume, issue, pages = citation.groups("")
        values["volume"].append(volume)
        values["issue"].append(issue)
        values["pages"].append(pages)
    return Entry(line, values)


def _split_authors(cell: str, *, is_from_springer: bool) -> list[str]:
    """Split a cell that has an author on each line. A list with semicolons is split later, as in any format."""
    authors = [cell] if ";" in cell else cell.split("\n")
    if is_from_springer and len(authors) == 1:  # SpringerLink puts nothing between the names.
        return _BETWEEN_GLUED_NAMES.split(cell)
    return authors


def _whole_number(cell: str, *, may_have_thousands: bool) -> str:
    """Return the digits of a number that a spreadsheet has formatted, such as `2 020,00`. Any other cell stays."""
    normalized = unicodedata.normalize("NFKC", cell).strip()
    number = _DECIMAL_ZEROS.sub("", normalized)
    if may_have_thousands and _GROUPED_NUMBER.fullmatch(number):
        return re.sub(r"\D", "", number)
    return number if number.isdigit() else cell
