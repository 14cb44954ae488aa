"""The imported records, and which of them are one paper. A paper's records go by the id of the one that is kept."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypedDict, TypeVar

from citeproof.model.identification import DescribedRecord
from citeproof.review.title_refs import has_rival
from citeproof.rules.dedup import Record, find_duplicates
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.title_signs import SignDifference
from citeproof.store.review_file import Reader, stored_list
from citeproof.store.rows import CurrentRecordRow, RecordRow

_T = TypeVar("_T")
_COLUMN_BY_KIND = {"record": "id", "doi": "doi", "pmid": "pmid"}
_EMPTY_CELLS = (None, "", "[]")


def record_ref(record_id: int) -> str:
    """Return the paper_ref that names one imported record."""
    return f"record:{record_id}"


def named_records(reader: Reader, ref: PaperRef) -> dict[int, int]:
    """Find the papers that go by this name. Each one's kept record leads to its first record with the name."""
    if ref.kind == "title":
        return {row["kept_id"]: row["id"] for row in _records_titled(reader, ref)}
    column = _COLUMN_BY_KIND[ref.kind]
    return reader.pairs(f"select kept_id, id from current_records where {column} = ? order by id desc", ref.value)


class _TitledRecord(TypedDict):
    kept_id: int
    id: int
    title: str


def _records_titled(reader: Reader, ref: PaperRef) -> list[_TitledRecord]:
    """Return the records with this title and its signs, or else those where one side has lost a sign. Newest first."""
    query = "select kept_id, id, title from current_records where title_alias = ? order by id desc"
    by_difference = defaultdict(list)
    for row in reader.select(_TitledRecord, query, ref.alias):
        by_difference[ref.sign_difference(row["title"])].append(row)
    if by_difference[SignDifference.NONE]:
        return by_difference[SignDifference.NONE]
    # A record that has lost its sign cannot stand for both `HER2+` and `HER2−`.
    return [] if has_rival(reader, ref) else by_difference[SignDifference.LOST]


def members(reader: Reader, kept_id: int) -> list[CurrentRecordRow]:
    """Return all the records of one paper, the kept one first."""
    return reader.select(
        CurrentRecordRow,
        """
        select * from current_records
        where id in (select ?1 union select record_id from current_duplicates where kept_id = ?1)
        order by id != ?1, id
        """,
        kept_id,
    )


def compared(row: Mapping[str, object]) -> Record:
    """Return a stored record in the form that deduplication compares, with those of its fields that the row has."""
    texts = {name: str(row[name] or "") for name in Record.__dataclass_fields__ if name in row}
    authors = stored_list(texts.pop("authors"))
    if len(authors) == 1:
        return Record(**texts, authors=authors[0])
    return Record(**texts, authors=tuple(authors))


def are_one_paper(one: RecordRow, other: RecordRow) -> bool:
    """Return whether two records are alike, or would be merged as duplicates."""
    first = compared(one)
    second = compared(other)
    return first == second or bool(find_duplicates([first, second]).clusters)


def successors(reader: Reader, record_id: int, *, only_copies: bool = False) -> dict[int, int]:
    """Find what takes the place of a withdrawn record: its newest exact copy, or else its duplicates.

    Each is returned under the id of its paper's kept record.
    """
    (withdrawn,) = reader.select(RecordRow, "select * from records where id = ?", record_id)
    candidates = _records_sharing_a_name(reader, withdrawn)
    copies = [row for row in candidates if compared(row) == compared(withdrawn)]
    found = copies[-1:]
    if not found and not only_copies:
        found = [row for row in candidates if are_one_paper(withdrawn, row)]
    return {row["kept_id"]: row["id"] for row in found}


def _records_sharing_a_name(reader: Reader, record: RecordRow) -> list[CurrentRecordRow]:
    """Return all the records of the papers that have this record's DOI, PMID or title, oldest first."""
    kept_ids: set[int] = set()
    for name in names_of([record]):
        kept_ids.update(named_records(reader, name))
    rows = []
    for kept_id in kept_ids:
        rows += members(reader, kept_id)
    return sorted(rows, key=lambda row: row["id"])


def names_of(records: Collection[RecordRow]) -> list[PaperRef]:
    """Return each name that these records give their paper: DOIs first, then PMIDs, then titles."""
    names = [PaperRef("doi", row["doi"]) for row in records if row["doi"]]
    names += [PaperRef("pmid", row["pmid"]) for row in records if row["pmid"]]
    for row in records:
        title = PaperRef.of_title(row["title"], row["year"])
        if title:
            names.append(title)
    return list(dict.fromkeys(names))


def best_name(reader: Reader, records: Sequence[RecordRow]) -> str:
    """Return the paper's DOI or PMID if no other paper has it, or else the reference of its first record."""
    for name in names_of(records):
        if name.kind != "title" and len(named_records(reader, name)) == 1:
            return str(name)
    return record_ref(records[0]["id"])


def described(reader: Reader, kept_id: int) -> DescribedRecord:
    """Return the kept record, with what it lacks taken from its duplicates."""
    records = members(reader, kept_id)
    return {
        "paper_ref": best_name(reader, records),
        "record_id": kept_id,
        "title": _first_filled(row["title"] for row in records),
        "authors": stored_list(_first_filled(row["authors"] for row in records)),
        "year": _first_filled(row["year"] for row in records),
        "journal": _first_filled(row["journal"] for row in records),
        "volume": _first_filled(row["volume"] for row in records),
        "issue": _first_filled(row["issue"] for row in records),
        "pages": _first_filled(row["pages"] for row in records),
        "doi": _first_filled(row["doi"] for row in records),
        "pmid": _first_filled(row["pmid"] for row in records),
        "abstract": _first_filled(row["abstract"] for row in records),
        "keywords": stored_list(_first_filled(row["keywords"] for row in records)),
        "url": _first_filled(row["url"] for row in records),
        "ris_type": records[0]["ris_type"],
        "sources": list(dict.fromkeys(row["source"] for row in records)),
    }


def _first_filled(cells: Iterable[_T]) -> _T | None:
    for cell in cells:
        if cell not in _EMPTY_CELLS:
            return cell
    return None


def held_papers(reader: Reader) -> dict[int, bool]:
    """Return, by each kept record's id, whether its paper was found by other methods alone."""
    return reader.pairs("select kept_id, min(source_kind = 'other') from current_records group by kept_id")


def kept_records(reader: Reader) -> dict[int, int]:
    """Return the id of each paper's kept record, by the paper's id. A paper without a record is left out."""
    return reader.pairs(
        "select coalesce(merged_into, papers.id), kept_id from papers join current_records r on r.id = papers.record_id"
    )
