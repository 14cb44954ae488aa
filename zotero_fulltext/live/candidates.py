"""Papers that someone proposes to add, as people and programs write them down."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from citeproof_shared.author_lists import split_authors
from citeproof_shared.errors import UserError
from citeproof_shared.files import read_typed
from citeproof_shared.folding import bare_doi, storable
from citeproof_shared.people import given_and_family
from zotero_fulltext.live.items import Wanted
from zotero_fulltext.live.metadata import new_item

MOST_BYTES = 100_000_000
_SPACE = re.compile(r"[\s\ufeff\x1a]*")


@dataclass(frozen=True)
class Candidate:
    doi: str = ""
    title: str = ""
    authors: tuple[str, ...] = ()
    year: str = ""
    venue: str = ""
    url: str = ""
    pdf_url: str = ""
    pdf_path: str = ""

    @classmethod
    def of(cls, fields: dict[str, Any], folder: Path) -> "Candidate":
        """A relative `pdf_path` starts at `folder`. Raises ValueError."""
        fields = {name.strip().lower(): value for name, value in fields.items()}
        texts = {name: _text(name, fields.get(name)) for name in cls.__dataclass_fields__ if name != "authors"}
        texts["doi"] = bare_doi(texts["doi"]) or texts["doi"]
        texts["pdf_path"] = texts["pdf_path"] and str(folder / os.path.expanduser(texts["pdf_path"]))
        return cls(**texts, authors=tuple(filter(None, _authors(fields.get("authors")))))

    @property
    def fault(self) -> str | None:
        """Why it cannot be added as it stands."""
        if self.doi and not bare_doi(self.doi):
            return "Its doi is not a DOI."
        return None if self.doi or self.title else "It has neither a doi nor a title."

    def wanted(self, despite: tuple[str, ...]) -> Wanted:
        fields = {"title": self.title, "date": self.year, "publicationTitle": self.venue, "url": self.url}
        item = new_item("journalArticle", self.doi, list(map(given_and_family, self.authors)), **fields)
        return Wanted(self.doi, item if self.title else None, despite)


def read_candidates(path: Path) -> tuple[list[Candidate], list[str]]:
    """And the names of the fields that were not used."""
    candidates, unused = [], set[str]()
    for number, row in enumerate(json_objects(path, "invalid_input"), 1):
        unused |= {name.strip().lower() for name in row} - Candidate.__dataclass_fields__.keys()
        try:
            candidates.append(Candidate.of(row, path.absolute().parent))
        except ValueError as error:
            raise UserError("invalid_input", f"{path}, candidate {number}: {error} Nothing was planned.") from error
    return candidates, sorted(unused)


def json_objects(path: Path, code: str) -> list[dict[str, Any]]:
    """Of a JSON list, or of JSON Lines."""
    try:
        values = list(_values(read_typed(path, MOST_BYTES)))
    except OSError as error:
        raise UserError(code, f"{path} cannot be read ({error.strerror}). Check its name.") from error
    except json.JSONDecodeError as error:
        raise UserError(
            code, f"{path}, line {error.lineno}, column {error.colno} is not JSON: {error.msg}. Mend it."
        ) from error
    except (ValueError, RecursionError) as error:
        raise UserError(code, f"{path} cannot be used: {error}") from error
    if len(values) == 1 and isinstance(values[0], dict) and isinstance(values[0].get("candidates"), list):
        values = values[0]["candidates"]
    rows = [row for value in values for row in (value if isinstance(value, list) else [value])]
    if not rows or not all(isinstance(row, dict) for row in rows):
        raise UserError(code, f'{path} must hold objects such as {{"doi": "10.1234/abc"}}, in a list or one to a line.')
    return rows


def _values(text: str) -> Iterator[Any]:
    decoder, offset = json.JSONDecoder(), 0
    while (space := _SPACE.match(text, offset)) and space.end() < len(text):
        value, offset = decoder.raw_decode(text, space.end())
        yield value


def _text(name: str, value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, str | int | None) or isinstance(value, bool):
        raise ValueError(f"{name} must be text.")
    text = storable("" if value is None else str(value)).strip()
    return text if name == "pdf_path" else " ".join(text.split())


def _authors(value: object) -> list[str]:
    """Return the names in a list of authors, or in one text that lists them all."""
    if isinstance(value, str):
        return [_text("authors", name) for name in split_authors(value.split("\n"))]
    listed = value if isinstance(value, list) else [value]
    return [_joined_name(author) if isinstance(author, dict) else _text("authors", author) for author in listed]


def _joined_name(author: dict[str, object]) -> str:
    """Return `Family, Given` for a name in parts, as CSL and Zotero give it. A lone family name keeps its comma."""
    family = _text("authors", author.get("family") or author.get("lastName") or author.get("name") or None)
    given = _text("authors", author.get("given") or author.get("firstName") or None)
    if not family:
        raise ValueError('each of authors must be a name, or have "family" and "given".')
    return f"{family}, {given}".strip()
