"""Bibliographic records as an assistant passes them on from an export."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from citeproof.rules.dedup import Record
from citeproof.server.arguments import MAX_TEXT, NumberAsText, shown_as


def _names(value: object) -> object:
    """All the names may come as one text, and a name in parts, as CSL and Zotero give it."""

    def name(author: Any) -> Any:
        if not isinstance(author, dict):
            return author
        parts = [author.get(key) for key in ("family", "lastName", "name", "literal", "given", "firstName")]
        return ", ".join(str(part) for part in parts if part)

    return [name(author) for author in (value if isinstance(value, list) else [value]) if author]


Cell = Annotated[str, Field(max_length=MAX_TEXT), NumberAsText, shown_as("string")]


class CitedPaper(BaseModel):
    """Exports have many more fields, which are passed over."""

    title: Cell = ""
    authors: Annotated[list[Cell], BeforeValidator(_names)] = []
    first_author: Cell = ""
    year: Annotated[Cell, shown_as("integer")] = ""
    doi: Cell = ""

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        # A spreadsheet makes 12345678.0 of a PMID.
        whole = {k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in fields.items()}
        return {name.lower(): value for name, value in whole.items() if value is not None}

    def record(self) -> Record:
        return Record(authors=tuple(self.authors), **self.model_dump(exclude={"id", "authors"}))


class ExportedRecord(CitedPaper):
    id: Annotated[int | Cell | None, shown_as("string")] = None
    pmid: Cell = ""
    journal: Cell = ""
    volume: Cell = ""
    issue: Cell = ""
    pages: Cell = ""
    abstract: Cell = ""
