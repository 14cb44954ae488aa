"""Write records as RIS, as CSV under Zotero's own headings, as candidates for Zotero, and as a table of exclusions."""

import json
from collections.abc import Sequence

from citeproof.formats.labels import STAGE_NAMES
from citeproof.formats.tables import csv_table, markdown_table
from citeproof.model.identification import DescribedRecord
from citeproof.model.screening import ListedRecord
from citeproof_shared.author_lists import split_authors
from citeproof_shared.people import inverted, parse_name

_ITEM_TYPES = {"CHAP": "bookSection", "CONF": "conferencePaper", "BOOK": "book", "THES": "thesis", "RPRT": "report"}
# The columns of the CSV that hold one field of the record as it is.
_PLAIN_COLUMNS = {
    "Publication Year": "year",
    "Title": "title",
    "Publication Title": "journal",
    "DOI": "doi",
    "Url": "url",
    "Abstract Note": "abstract",
    "Pages": "pages",
    "Issue": "issue",
    "Volume": "volume",
    "PMID": "pmid",
    "Paper Ref": "paper_ref",
    "Decision": "decision",
    "Stage": "stage",
    "Reason": "reason",
}
_END_OF_RIS_RECORD = "ER  - \r\n\r\n"


def ris(records: Sequence[ListedRecord]) -> str:
    """Return the records as RIS. Every value stands on one line, so that none can forge a tag."""
    lines = []
    for record in records:
        for tag, value in _ris_fields(record):
            if value:
                one_line = " ".join(str(value).split())
                lines.append(f"{tag}  - {one_line}\r\n")
        lines.append(_END_OF_RIS_RECORD)
    return "".join(lines)


def _ris_fields(record: ListedRecord) -> list[tuple[str, object]]:
    first_page, _, last_page = (record["pages"] or "").partition("-")
    authors = [("AU", inverted(author)) for author in record["authors"]]
    keywords = [("KW", keyword) for keyword in record["keywords"]]
    accession = f"PMID: {record['pmid']}" if record["pmid"] else None
    return [
        ("TY", record["ris_type"]),
        ("TI", record["title"]),
        *authors,
        ("PY", record.get("year")),
        ("T2", record.get("journal")),
        ("VL", record.get("volume")),
        ("IS", record.get("issue")),
        ("SP", first_page),
        ("EP", last_page),
        ("DO", record["doi"]),
        ("UR", record["url"]),
        ("AB", record["abstract"]),
        *keywords,
        ("AN", accession),
        ("M2", accession),  # Zotero fills its PMID field from this tag, and takes AN for a place in an archive.
        ("N1", _outcome_note(record)),
    ]


def _outcome_note(record: ListedRecord) -> str:
    """Return a note such as `CiteProof pmid:12: excluded at full text. Wrong population`."""
    note = f"CiteProof {record['paper_ref']}: {record['decision']}"
    if record["stage"]:
        note += f" at {STAGE_NAMES[record['stage']]}"
    if record["reason"]:
        note += f". {record['reason']}"
    return note


def zotero_csv(records: Sequence[ListedRecord]) -> str:
    """Return the records as CSV, under the headings of Zotero's own export and some for the screening outcome."""
    header = ["Item Type", "Author", *_PLAIN_COLUMNS, "Manual Tags", "Sources"]
    return csv_table(header, map(_csv_row, records))


def _csv_row(record: ListedRecord) -> list[object]:
    item_type = _ITEM_TYPES.get(record["ris_type"], "journalArticle")
    authors = "; ".join(map(inverted, record["authors"]))
    plain_cells = [record.get(field) for field in _PLAIN_COLUMNS.values()]
    return [item_type, authors, *plain_cells, "; ".join(record["keywords"]), "; ".join(record["sources"])]


def candidates(records: Sequence[DescribedRecord]) -> str:
    """Return the records as JSON Lines, as `zotero-fulltext zotero-write plan` reads them."""
    return "".join(json.dumps(_candidate(record)) + "\n" for record in records)


def _candidate(record: DescribedRecord) -> dict[str, object]:
    url = record["url"]
    if not url and record["pmid"]:
        url = f"https://pubmed.ncbi.nlm.nih.gov/{record['pmid']}/"
    fields = {
        "doi": record["doi"],
        "title": record["title"],
        "authors": record["authors"],
        "year": record["year"],
        "venue": record["journal"],
        "url": url,
    }
    return {name: value for name, value in fields.items() if value}


def exclusions_table(records: Sequence[ListedRecord], table_format: str) -> str:
    """Return the reports that were excluded at full text, by author and year, as CSV or Markdown."""
    header = ("Study", "Title", "Journal", "Reference", "Reason for exclusion")
    rows = []
    for record in records:
        study = short_name(record["authors"], record["year"])
        rows.append((study, record["title"], record["journal"], record["paper_ref"], record["reason"]))
    rows.sort(key=lambda row: row[0].casefold())
    if table_format == "csv":
        return csv_table(header, rows)
    return f"# Reports excluded at full text\n\n{markdown_table(header, rows)}\n"


def short_name(authors: Sequence[str], year: object) -> str:
    """Return the first author's family name and the year, such as `King 2020`."""
    names = split_authors(authors[:1])  # An export may have put the whole list into one entry.
    surname = parse_name(names[0]).family if names else ""
    return f"{surname} {year or ''}".strip()
