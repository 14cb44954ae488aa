"""CSV and TSV, whose columns are known by their headings."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from citeproof.formats.exports.fields import FILLER, Entry, too_many, unreadable
from citeproof.formats.exports.tagged import WOS_FIELDS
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
}
_COLUMNS = {field: [*own.split(), *WOS_FIELDS.get(field, "").lower().split()] for field, own in _HEADINGS.items()}
_KNOWN = {heading for own in _COLUMNS.values() for heading in own}
_CITATION = re.compile(r"\d{4}[^;.]*;([^(:.]*)(?:\(([^)]*)\))?(?::([^. ]+))?")
_LINE = re.compile(r".*\n|.+")
_GUARDED = re.compile(r"""^(?:'(?=[=+@-])|="(.*)"$)""")
_DECIMAL_ZEROS, _GROUPED = re.compile(r"[.,]0{1,2}$"), re.compile(r"\d{1,3}(?:[ ,.'’]\d{3})+")
_TOTAL = re.compile(r"(?:grand )?(?:total|sum|summe|count)\W*", re.IGNORECASE)
_LONGEST_PREAMBLE = 200
Rows = list[tuple[int, list[str]]]


class Header(NamedTuple):
    line: int
    delimiter: str
    is_sideways: bool = False
    """Embase can write a row for each field."""


def find_header(opening: str, *, is_alone: bool) -> Header | None:
    """The first line with a title's heading and another. With no other format in sight, the title will do."""
    lines, weak = opening.split("\n")[:_LONGEST_PREAMBLE], None
    csv.field_size_limit(2**31 - 1)
    for number, line in enumerate(lines, 1):
        for delimiter in ",\t;|":
            names = {
                title_key(cell[:60])
                for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            }
            if names.isdisjoint(_COLUMNS["title"]):
                continue
            if len(names & _KNOWN) > 1:
                return Header(number, delimiter)
            is_sideways = any(re.match(f'"?AUTHOR NAMES"?{re.escape(delimiter)}', other) for other in lines[number:])
            weak = weak or Header(number, delimiter, is_sideways)
    return weak if is_alone else None


def read(text: str, header: Header, most: int) -> Iterator[Entry]:
    rows = [(line, row) for line, row in _rows(text, header, most) if any(map(str.strip, row))]
    (_, headings), *body = _turned(rows) if header.is_sideways else rows
    names = list(map(title_key, headings))
    columns = {
        field: [i for own in known for i, name in enumerate(names) if name == own] for field, known in _COLUMNS.items()
    }
    width = max(i for i, name in enumerate(names) if name) + 1
    for line, row in body:
        filled = [cell.strip() for cell in row if cell.strip()]
        if row == headings or (
            len(filled) == 1 < width and FILLER.fullmatch(filled[0]) and not _has(row, columns["pmid"])
        ):
            continue
        if line == body[-1][0] and _TOTAL.fullmatch(filled[0]) and not any(map(str.isalpha, "".join(filled[1:]))):
            raise unreadable(line, "the row seems to be a total, and no record", "Delete it")
        if any(map(str.strip, row[len(headings) :])):
            raise unreadable(line, "the row has more cells than the header. A quotation mark may be missing")
        if len(row) < width and (
            len(filled) == 1
            or (line == body[-1][0] and all(len(r) >= width for _, r in body[:-1]) and not text.endswith("\n"))
        ):
            raise unreadable(
                line,
                "the row has fewer cells than the header. It is cut short, or is no record",
                "Complete it, or delete it",
            )
        yield _entry(line, row, columns)


def _has(row: list[str], columns: list[int]) -> bool:
    return any(row[i].strip() for i in columns if i < len(row))


def _entry(line: int, row: list[str], columns: dict[str, list[int]]) -> Entry:
    values = {field: [_GUARDED.sub(r"\1", row[i]) for i in own if _has(row, [i])] for field, own in columns.items()}
    values["authors"] = [
        name for listed in values["authors"][:1] for name in ([listed] if ";" in listed else listed.split("\n"))
    ]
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

    # Web of Science quotes nothing, so that a title may start with a quotation mark.
    if (
        header.delimiter == "\t"
        and len({line.count("\t") for line in lines() if line.strip()}) == 1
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
