"""Papers that someone proposes to add, as people and programs write them down."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from citeproof_shared.author_lists import split_authors
from citeproof_shared.errors import UserError
from citeproof_shared.files import read_user_text
from citeproof_shared.folding import bare_doi, storable
from citeproof_shared.people import given_and_family
from zotero_fulltext.live.items import WantedPaper
from zotero_fulltext.live.metadata import new_item

MAX_BYTES = 100_000_000
# Files that were joined on Windows have byte order marks and end-of-file marks between their values.
_START_OF_VALUE = re.compile(r"[^\s\ufeff\x1a]")


@dataclass(frozen=True)
class Candidate:
    """A paper that is proposed for Zotero. A field that was not given is empty."""

    doi: str = ""
    title: str = ""
    authors: tuple[str, ...] = ()
    year: str = ""
    venue: str = ""
    url: str = ""
    pdf_url: str = ""
    pdf_path: str = ""

    @classmethod
    def of(cls, fields: Mapping[str, object], folder: Path) -> "Candidate":
        """Read a candidate from a JSON object, or raise ValueError. A relative `pdf_path` starts at `folder`."""
        fields = _by_plain_name(fields)
        texts = {name: _text(name, fields.get(name)) for name in cls.__dataclass_fields__ if name != "authors"}
        texts["doi"] = bare_doi(texts["doi"]) or texts["doi"]
        if texts["pdf_path"]:
            texts["pdf_path"] = str(folder / os.path.expanduser(texts["pdf_path"]))
        authors = tuple(name for name in _authors(fields.get("authors")) if name)
        return cls(**texts, authors=authors)

    @property
    def fault(self) -> str | None:
        """Why it cannot be added as it stands."""
        if self.doi and not bare_doi(self.doi):
            return "Its doi is not a DOI."
        if not self.doi and not self.title:
            return "It has neither a doi nor a title."
        return None

    def wanted(self, despite: tuple[str, ...]) -> WantedPaper:
        """Return the paper to ask Zotero for. `despite` has the keys of the items that are known to be other papers."""
        if not self.title:
            return WantedPaper(self.doi, None, despite)
        authors = [given_and_family(author) for author in self.authors]
        fields = {"title": self.title, "date": self.year, "publicationTitle": self.venue, "url": self.url}
        return WantedPaper(self.doi, new_item("journalArticle", self.doi, authors, **fields), despite)


def read_candidates(path: Path) -> tuple[list[Candidate], list[str]]:
    """Return the file's candidates, and the names of the fields that were not used."""
    candidates = []
    field_names: set[str] = set()
    for number, row in enumerate(json_objects(path, "invalid_input"), 1):
        field_names.update(_by_plain_name(row))
        try:
            candidates.append(Candidate.of(row, path.absolute().parent))
        except ValueError as error:
            raise UserError("invalid_input", f"{path}, candidate {number}: {error} Nothing was planned.") from error
    return candidates, sorted(field_names.difference(Candidate.__dataclass_fields__))


def json_objects(path: Path, code: str) -> list[dict[str, object]]:
    """Return the objects of a JSON list or of JSON Lines. Any other file is refused with this error code."""
    values = _read_values(path, code)
    match values:
        case [{"candidates": list() as wrapped}]:
            values = wrapped
    rows: list[object] = []
    for value in values:
        rows += value if isinstance(value, list) else [value]
    objects = [row for row in rows if isinstance(row, dict)]
    if not objects or len(objects) < len(rows):
        raise UserError(code, f'{path} must hold objects such as {{"doi": "10.1234/abc"}}, in a list or one to a line.')
    return objects


def _read_values(path: Path, code: str) -> list[object]:
    try:
        return list(_json_values(read_user_text(path, MAX_BYTES)))
    except OSError as error:
        raise UserError(code, f"{path} cannot be read ({error.strerror}). Check its name.") from error
    except json.JSONDecodeError as error:
        place = f"{path}, line {error.lineno}, column {error.colno}"
        raise UserError(code, f"{place} is not JSON: {error.msg}. Correct it.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(code, f"{path} cannot be used: {error}") from error


def _json_values(text: str) -> Iterator[object]:
    """Yield each of the JSON values that follow one another in the text."""
    decoder = json.JSONDecoder()
    offset = 0
    while start := _START_OF_VALUE.search(text, offset):
        value, offset = decoder.raw_decode(text, start.start())
        yield value


def _by_plain_name(fields: Mapping[str, object]) -> dict[str, object]:
    return {name.strip().lower(): value for name, value in fields.items()}


def _text(name: str, value: object) -> str:
    """Return a field's value on one line. A spreadsheet may have made 2020.0 of a year."""
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, str | int) or isinstance(value, bool):
        raise ValueError(f"{name} must be text.")
    text = storable(str(value)).strip()
    if name == "pdf_path":  # The spaces inside a file's name are part of it.
        return text
    return " ".join(text.split())


def _authors(value: object) -> list[str]:
    """Return the names in a list of authors, or in one text that lists them all."""
    if isinstance(value, str):
        return [_text("authors", name) for name in split_authors(value.split("\n"))]
    listed = value if isinstance(value, list) else [value]
    return [_joined_name(author) if isinstance(author, dict) else _text("authors", author) for author in listed]


def _joined_name(author: Mapping[str, object]) -> str:
    """Return `Family, Given` for a name in parts, as CSL and Zotero give it. A lone family name keeps its comma."""
    family = _name_part(author, "family", "lastName", "name")
    given = _name_part(author, "given", "firstName")
    if not family:
        raise ValueError('each of authors must be a name, or have "family" and "given".')
    return f"{family}, {given}".strip()


def _name_part(author: Mapping[str, object], *keys: str) -> str:
    """Return the first of these fields that is filled."""
    for key in keys:
        if author.get(key):
            return _text("authors", author[key])
    return ""
