"""The imported records, and which of them are one paper. A paper's records go by the id of the one that is kept."""

from collections.abc import Collection

from citeproof.rules.dedup import Record, find_duplicates
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, stored_list

_FILLED_IN = (
    "title",
    "authors",
    "year",
    "journal",
    "volume",
    "issue",
    "pages",
    "doi",
    "pmid",
    "abstract",
    "keywords",
    "url",
)
_COLUMNS = {"record": "id", "doi": "doi", "pmid": "pmid", "title": "title_alias"}


def named_records(reader: Reader, ref: PaperRef) -> dict[int, int]:
    """For each paper that goes by this name, by its kept record: the first of its records that does."""
    query = f"select kept_id, id from current_records where {_COLUMNS[ref.kind]} = ? order by id desc"
    return reader.pairs(query, ref.alias if ref.kind == "title" else ref.value)


def members(reader: Reader, kept_id: int) -> list[Row]:
    """The kept record first."""
    return reader.rows(
        "select * from current_records where id in "
        "(select ?1 union select record_id from current_duplicates where kept_id = ?1) order by id != ?1, id",
        kept_id,
    )


def compared(row: Row) -> Record:
    texts = {name: str(row[name] or "") for name in Record.__dataclass_fields__ if name in row}
    authors = stored_list(texts.pop("authors"))
    return Record(**texts, authors=authors[0] if len(authors) == 1 else tuple(authors))


def are_one_paper(one: Row, other: Row) -> bool:
    return compared(one) == compared(other) or bool(find_duplicates([compared(one), compared(other)]).clusters)


def successors(reader: Reader, record_id: int, *, only_copies: bool = False) -> dict[int, int]:
    """For a withdrawn record, by kept record: its newest exact copy, or else its duplicates."""
    (gone,) = reader.rows("select * from records where id = ?", record_id)
    papers = sorted({kept for name in names_of([gone]) for kept in named_records(reader, name)})
    candidates = sorted((row for kept in papers for row in members(reader, kept)), key=lambda row: row["id"])
    copies = [row for row in candidates if compared(row) == compared(gone)][-1:]
    found = copies if copies or only_copies else [row for row in candidates if are_one_paper(gone, row)]
    return {row["kept_id"]: row["id"] for row in found}


def names_of(records: Collection[Row]) -> list[PaperRef]:
    """The surest kind first."""
    names = [PaperRef(kind, row[kind]) for kind in ("doi", "pmid") for row in records if row[kind]]
    return list(
        dict.fromkeys(names + [name for row in records if (name := PaperRef.of_title(row["title"], row["year"]))])
    )


def best_name(reader: Reader, records: list[Row]) -> str:
    """A DOI or PMID, if no other paper has it."""
    own = (name for name in names_of(records) if name.kind != "title" and len(named_records(reader, name)) == 1)
    return str(next(own, f"record:{records[0]['id']}"))


def described(reader: Reader, kept_id: int) -> Row:
    """The kept record, with what it lacks taken from its duplicates."""
    records = members(reader, kept_id)
    fields = {
        name: next((row[name] for row in records if row[name] not in (None, "", "[]")), None) for name in _FILLED_IN
    }
    lists = {name: stored_list(fields[name]) for name in ("authors", "keywords")}
    return {
        "paper_ref": best_name(reader, records),
        "record_id": kept_id,
        **fields | lists,
        "ris_type": records[0]["ris_type"],
        "sources": list(dict.fromkeys(row["source"] for row in records)),
    }


def held_papers(reader: Reader) -> dict[int, bool]:
    """Each kept record's id, and whether the paper was found by other methods alone."""
    return reader.pairs("select kept_id, min(source_kind = 'other') from current_records group by kept_id")


def kept_records(reader: Reader) -> dict[int, int]:
    """By the id of each paper that has a record."""
    return reader.pairs(
        "select coalesce(merged_into, papers.id), kept_id from papers join current_records r on r.id = papers.record_id"
    )
