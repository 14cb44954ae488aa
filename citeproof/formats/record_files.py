"""Records as RIS, and as CSV under the headings of Zotero's own."""

import json
from collections.abc import Iterator, Sequence

from citeproof.formats.labels import STAGE_NAMES
from citeproof.formats.tables import csv_table, markdown_table
from citeproof.store.history import Row
from citeproof_shared.author_lists import split_authors
from citeproof_shared.people import inverted, parse_name

_ITEM_TYPES = {"CHAP": "bookSection", "CONF": "conferencePaper", "BOOK": "book", "THES": "thesis", "RPRT": "report"}


def ris(records: Sequence[Row]) -> str:
    """Every value stands on one line, so that none can forge a tag."""
    lines = (
        f"{tag}  - {' '.join(str(value).split())}"
        for record in records
        for tag, value in _tags(record)
        if value or tag == "ER"
    )
    return "".join(line + "\r\n" * (1 + line.startswith("ER")) for line in lines)


def _tags(record: Row) -> Iterator[tuple[str, object]]:
    first_page, _, last_page = (record["pages"] or "").partition("-")
    yield "TY", record["ris_type"]
    yield "TI", record["title"]
    yield from (("AU", inverted(author)) for author in record["authors"])
    yield from zip(("PY", "T2", "VL", "IS"), map(record.get, ("year", "journal", "volume", "issue")), strict=True)
    yield from (
        ("SP", first_page),
        ("EP", last_page),
        ("DO", record["doi"]),
        ("UR", record["url"]),
        ("AB", record["abstract"]),
    )
    yield from (("KW", keyword) for keyword in record["keywords"])
    yield "AN", record["pmid"] and f"PMID: {record['pmid']}"
    yield "N1", _note(record)
    yield "ER", ""


def _note(record: Row) -> str:
    outcome = record["decision"] + (f" at {STAGE_NAMES[record['stage']]}" if record["stage"] else "")
    return f"CiteProof {record['paper_ref']}: {outcome}" + (f". {record['reason']}" if record["reason"] else "")


def zotero_csv(records: Sequence[Row]) -> str:
    plain = {
        "Publication Year": "year", "Title": "title", "Publication Title": "journal", "DOI": "doi", "Url": "url",
        "Abstract Note": "abstract", "Pages": "pages", "Issue": "issue", "Volume": "volume", "PMID": "pmid",
        "Paper Ref": "paper_ref", "Decision": "decision", "Stage": "stage", "Reason": "reason",
    }  # fmt: skip
    rows = (
        [
            _ITEM_TYPES.get(record["ris_type"], "journalArticle"),
            "; ".join(map(inverted, record["authors"])),
            *map(record.get, plain.values()),
            *("; ".join(record[name]) for name in ("keywords", "sources")),
        ]
        for record in records
    )
    return csv_table(["Item Type", "Author", *plain, "Manual Tags", "Sources"], rows)


def candidates(records: Sequence[Row]) -> str:
    """JSON Lines, as `zotero-fulltext zotero-write plan` reads them."""
    lines = []
    for record in records:
        url = record["url"] or (record["pmid"] and f"https://pubmed.ncbi.nlm.nih.gov/{record['pmid']}/")
        fields = {name: record[name] for name in ("doi", "title", "authors", "year")} | {
            "venue": record["journal"],
            "url": url,
        }
        lines.append(json.dumps({name: value for name, value in fields.items() if value}) + "\n")
    return "".join(lines)


def exclusions_table(records: Sequence[Row], table_format: str) -> str:
    header = ("Study", "Title", "Journal", "Reference", "Reason for exclusion")
    rows = sorted(
        ([short_name(r["authors"], r["year"]), r["title"], r["journal"], r["paper_ref"], r["reason"]] for r in records),
        key=lambda row: row[0].casefold(),
    )
    if table_format == "csv":
        return csv_table(header, rows)
    return f"# Reports excluded at full text\n\n{markdown_table(header, rows)}\n"


def short_name(authors: Sequence[str], year: object) -> str:
    """Return the first author's family name and the year, such as `King 2020`."""
    names = split_authors(authors[:1])
    surname = parse_name(names[0]).family if names else ""
    return f"{surname} {year or ''}".strip()
