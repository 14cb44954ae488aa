"""CSV and TSV, whose columns are known by their headings."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from citeproof.importers.fields import FILLER, Entry, too_many, unreadable
from citeproof.importers.tagged import WOS_FIELDS, is_from_medline
from citeproof_shared.errors import UserError
from citeproof_shared.folding import title_key

# In order of preference. The two-letter tags of Web of Science, Ovid and RIS follow them.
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
_COLUMNS = {field: [*own.split(), *WOS_FIELDS.get(field, "").lower().split()] for field, own in _HEADINGS.items()}
_KNOWN = {heading for own in _COLUMNS.values() for heading in own}
_CITATION = re.compile(r"\d{4}[^;.]*;([^(:.]*)(?:\(([^)]*)\))?(?::([^. ]+))?")
_LINE = re.compile(r".*\n|.+")
_GUARDED = re.compile(r"""^(?:'(?=[=+@-])|="(.*)"$)""")
_DECIMAL_ZEROS, _GROUPED = re.compile(r"[.,]0{1,2}$"), re.compile(r"\d{1,3}(?:[ ,.'’]\d{3})+")
_TOTAL = re.compile(r"(?:grand )?(?:total|sum|summe|count)\W*", re.IGNORECASE)
_LISTS_FIELDS = re.compile(r":|field|search|export|column|query", re.IGNORECASE)
_HEADING_LIKE = re.compile(r"tit|^ti$", re.IGNORECASE | re.MULTILINE)
_SURELY_FILLER = re.compile(r"\d+\.|```\w*|link to .*https?://.*", re.IGNORECASE)
_GLUED_NAMES = re.compile(
    r"(?<=[^\W\dA-Z]{2})(?<!\bMac)(?=[A-Z]\S* )|(?<= [A-Z][a-z])(?<! (?:Mc|De|Di|La|Le))(?=[A-Z]\S* )"
)
_LONGEST_PREAMBLE = 200
Rows = list[tuple[int, list[str]]]


class Header(NamedTuple):
    line: int
    delimiter: str
    is_sideways: bool = False
    """Embase can write a row for each field."""


def find_header(opening: str) -> Header | None:
    """The first line with a title's heading and another. Failing that, one that lists fields or has only the title."""
    lines, weak = opening.split("\n")[:_LONGEST_PREAMBLE], None
    csv.field_size_limit(2**31 - 1)
    for number, line in enumerate(lines, 1):
        for delimiter in ",\t;|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            known = _headings(cells)
            if len(known) > 1 and (title_key(cells[0]) in known or not _LISTS_FIELDS.search(cells[0])):
                return Header(number, delimiter)
            if known:
                is_sideways = any(
                    re.match(f'"?AUTHOR NAMES"?{re.escape(delimiter)}', other) for other in lines[number:]
                )
                weak = weak or Header(number, delimiter, is_sideways)
    return weak


def _headings(cells: list[str]) -> set[str]:
    """Those that are known, if a title's is among them."""
    names = {title_key(cell) for cell in cells if len(cell) < 60} & _KNOWN
    return set() if names.isdisjoint(_COLUMNS["title"]) else names


def read(text: str, header: Header, most: int, strays: list[int]) -> Iterator[Entry]:
    """Files may have been joined, so each further header starts a new table."""
    rows = [(line, row) for line, row in _rows(text, header, most) if any(map(str.strip, row))]
    rows = _turned(rows) if header.is_sideways else rows
    again = (i for i, (_, row) in enumerate(rows) if i and (row == rows[0][1] or _is_header(row)))
    for start, end in pairwise([0, *again, len(rows)]):
        yield from _table(
            rows[start][1], rows[start + 1 : end], strays, is_ended=end < len(rows) or text.endswith("\n")
        )


def _is_header(row: list[str]) -> bool:
    return bool(_HEADING_LIKE.search("\n".join(cell for cell in row if len(cell) < 60))) and len(_headings(row)) > 1


def _table(headings: list[str], body: Rows, strays: list[int], *, is_ended: bool) -> Iterator[Entry]:
    names = list(map(title_key, headings))
    columns = {
        field: [i for own in known for i, name in enumerate(names) if name == own] for field, known in _COLUMNS.items()
    }
    width = max(i for i, name in enumerate(names) if name) + 1
    for line, row in body:
        filled, is_last = [cell.strip() for cell in row if cell.strip()], line == body[-1][0]
        if len(filled) == 1 < width and FILLER.fullmatch(filled[0]):
            if _SURELY_FILLER.fullmatch(filled[0]):
                continue
            if len(row) < width or not _has(row, columns["title"] + columns["pmid"]):
                strays.append(line)
                continue
        if is_last and _TOTAL.fullmatch(filled[0]) and not any(map(str.isalpha, "".join(filled[1:]))):
            raise unreadable(line, "the row seems to be a total, and no record", "Delete it")
        if any(map(str.strip, row[len(headings) :])):
            raise unreadable(line, "the row has more cells than the header. A quotation mark may be missing")
        is_cut = is_last and not is_ended and all(len(other) >= width for _, other in body[:-1])
        if len(row) < width and (len(filled) == 1 or is_cut):
            raise unreadable(
                line, "the row has fewer cells than the header", "Complete it, or delete it if it is no record"
            )
        yield _entry(line, row, columns)


def _has(row: list[str], columns: list[int]) -> bool:
    return any(row[i].strip() for i in columns if i < len(row))


def _entry(line: int, row: list[str], columns: dict[str, list[int]]) -> Entry:
    values = {field: [_GUARDED.sub(r"\1", row[i]) for i in own if _has(row, [i])] for field, own in columns.items()}
    values["authors"] = [
        name for listed in values["authors"][:1] for name in ([listed] if ";" in listed else listed.split("\n"))
    ]
    if columns["springer"] and len(values["authors"]) == 1:  # SpringerLink puts nothing between the names.
        values["authors"] = _GLUED_NAMES.split(values["authors"][0])
    if values["database"] == ["MED"] or is_from_medline(values["database"]):
        values["pmid"] += values["database_id"]
    for field in ("pmid", "year", "volume", "issue", "pages", "last_page", "article_number"):
        values[field] = [_whole_number(cell, grouped=field in ("pmid", "year")) for cell in values[field]]
    if cited := _CITATION.search("".join(values["citation"])):
        for field, value in zip(("volume", "issue", "pages"), cited.groups(""), strict=True):
            values[field].append(value)
    return Entry(line, values)


def _whole_number(cell: str, *, grouped: bool) -> str:
    """As a spreadsheet may have formatted it. In pages, `101,103` is two of them."""
    plain = _DECIMAL_ZEROS.sub("", unicodedata.normalize("NFKC", cell).strip())
    if grouped and _GROUPED.fullmatch(plain):
        return re.sub(r"\D", "", plain)
    return plain if plain.isdigit() else cell


def _rows(text: str, header: Header, most: int) -> Rows:
    """Each with the line on which it starts."""

    def lines() -> Iterator[str]:
        return islice((line[0] for line in _LINE.finditer(text)), header.line - 1, None)

    def parsed(*, strict: bool) -> Rows:
        rows, line, filled = Rows(), header.line, 0
        reader = csv.reader(lines(), delimiter=header.delimiter, strict=strict, skipinitialspace=True)
        try:
            for row in reader:
                rows.append((line, row))
                line, filled = header.line + reader.line_num, filled + any(row)
                if filled > most + 1 and not header.is_sideways:
                    raise too_many()
        except csv.Error:
            raise unreadable(line, "a quotation mark in this row is not closed or not doubled") from None
        return rows

    tabs = next(lines()).rstrip().count("\t")
    # Web of Science quotes nothing, so that a title may start with a quotation mark.
    if (
        header.delimiter == "\t"
        and all(line.count("\t") >= tabs for line in lines() if line.strip())
        and not _is_quoted(lines())
    ):
        if text.count("\n") > most + header.line:
            raise too_many()
        return [(number, line.rstrip("\n").split("\t")) for number, line in enumerate(lines(), header.line)]
    try:
        return parsed(strict=True)
    except UserError:
        # Some databases do not double their quotation marks, which is harmless while each row keeps its shape.
        with suppress(UserError):
            rows = [(line, row) for line, row in parsed(strict=False) if row]
            if (
                len({len(row) for _, row in rows}) == 1
                and len(rows) == sum(bool(line.strip("\n")) for line in lines())
                and text.endswith("\n")
            ):
                return rows
        raise


def _is_quoted(lines: Iterator[str]) -> bool:
    """Whether every cell that starts with a quotation mark is quoted as CSV quotes."""
    cells = (cell for line in lines if '"' in line for cell in line.rstrip("\n").split("\t") if cell.startswith('"'))
    return all(len(cell) > 1 and cell.endswith('"') and '"' not in cell[1:-1].replace('""', "") for cell in cells)


def _turned(rows: Rows) -> Rows:
    records: list[tuple[int, dict[str, str]]] = []
    for line, (name, *cells) in rows:
        if name == rows[0][1][0]:
            records.append((line, {}))
        records[-1][1][name] = "; ".join(filter(None, cells))
    headings = list(dict.fromkeys(name for _, record in records for name in record))
    return [(0, headings), *((line, [record.get(name, "") for name in headings]) for line, record in records)]
